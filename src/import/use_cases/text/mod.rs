//! FOAM's text, in both dialects. Each line is given a meaning, or is only prose, or is an error.

mod labelled;
mod lines;
mod numbering;
mod preceding;

use lines::{Keyword, Row};

use super::annotations::{self, Marks};
use super::written::{Leaving, Line, Scenario, Written};

use crate::base::text::shortened;
use crate::base::{Diagnostic, Source};

/// What the next line belongs to, unless it starts something new.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Preceding,
    /// The last step of the last scenario, or its heading, whose line has this indent.
    Scenario(usize),
    Prose {
        /// Whether its heading is known to say nothing of other use cases.
        is_known: bool,
        /// Whether it stands clear of every step, so that no annotation in it can be a step's.
        is_apart: bool,
        /// The last number of the list in it, or 0.
        listed: usize,
    },
}

const UNKNOWN: Block = Block::Prose { is_known: false, is_apart: false, listed: 0 };
const HEADING: &str =
    "start a branch with a line such as `Variation: 2a Text` or `Extension: 2a Text`";

struct Reader {
    written: Written,
    block: Block,
    /// Under `Extensions:` or `Variations:`, a branch has only its label.
    section: Option<Leaving>,
    has_main_heading: bool,
    main: Option<usize>,
    primary: Option<bool>,
    /// The lines of `Preceding:` blocks, and whether each is a block's first.
    preceding: Vec<(String, usize, bool)>,
    errors: Vec<Diagnostic>,
}

/// Whether `source` starts as a use case does, or has steps and something that only FOAM has.
pub fn is_use_case(source: &Source) -> bool {
    let rows = lines::rows(&source.text);
    let is_sign = |&row: &Row| {
        has_annotation(row.text)
            || matches!(
                lines::heading(row),
                Some((Keyword::Main, "") | (Keyword::Preceding | Keyword::Branch(_), _))
            )
    };
    rows.first().is_some_and(|row| title(row.text).is_some())
        || rows.iter().any(|row| lines::label(row.text).is_some()) && rows.iter().any(is_sign)
}

fn has_annotation(text: &str) -> bool {
    if !text.contains('#') {
        return false;
    }
    let read = annotations::read(text, None, false, &mut Marks::default());
    !read.errors.is_empty() || read.annotations.iter().any(|(own, _)| own.is_formal())
}

fn title(text: &str) -> Option<(String, &str)> {
    let opening = text.split_at_checked(8).filter(|(own, _)| own.eq_ignore_ascii_case("use case"));
    let text = opening.map_or(text, |(_, rest)| rest.trim_start_matches([':', ' ', '\t']));
    let (id, rest) = lines::id(text)?;
    Some((id, rest.trim_start_matches(|c: char| c.is_whitespace() || ":.-–—".contains(c))))
}

/// The use case in `source`, as far as it can be read, and what is wrong with it.
pub fn read(source: &Source) -> (Option<Written>, Vec<Diagnostic>) {
    let rows = lines::rows(&source.text);
    let Some((first, (id, name))) = rows.first().and_then(|row| Some((*row, title(row.text)?)))
    else {
        let error = Diagnostic::new("the file does not start with the id and name of a use case")
            .in_file(&source.name)
            .on_line(Some(rows.first().map_or(1, |row| row.number)))
            .help("start it with a line such as `UC4: Borrow a book`");
        return (None, vec![error]);
    };
    let mut reader = Reader {
        written: Written {
            name: if name.is_empty() { id.clone() } else { name.to_owned() },
            id,
            file: source.name.clone(),
            line: Some(first.number),
            is_typed: true,
            ..Written::default()
        },
        block: UNKNOWN,
        section: None,
        has_main_heading: rows
            .iter()
            .any(|&row| matches!(lines::heading(row), Some((Keyword::Main, _)))),
        main: None,
        primary: None,
        preceding: Vec::new(),
        errors: Vec::new(),
    };
    reader.refuse_annotations(first);
    reader.warn_of_setting(first);
    let mut rest = rows.get(1..).unwrap_or_default().iter();
    while let Some(&row) = rest.next() {
        reader.row(row, rest.as_slice());
    }
    let Reader { mut written, mut errors, primary, main, preceding, .. } = reader;
    written.is_primary = primary.unwrap_or(true);
    errors.extend(preceding::read(&preceding, &mut written));
    if errors.is_empty() && main.is_none() {
        let error = Diagnostic::new(format!("`{}` has no main scenario", written.id));
        errors.push(error.on_line(written.line).help("write its steps as `1 Text`, `2 Text`"));
    }
    if errors.is_empty() {
        errors = numbering::settle(&mut written);
    }
    for said in errors.iter_mut().chain(&mut written.warnings) {
        said.file = Some(source.name.clone());
    }
    written.warnings.sort_by_key(|warning| warning.line);
    (Some(written), errors)
}

impl Reader {
    fn refuse(&mut self, row: Row, message: impl Into<String>, help: &str) {
        self.errors.push(Diagnostic::new(message).on_line(Some(row.number)).help(help));
    }

    fn warn(&mut self, row: Row, message: impl Into<String>, help: &str) {
        self.written.warnings.push(Diagnostic::new(message).on_line(Some(row.number)).help(help));
    }

    fn refuse_annotations(&mut self, row: Row) {
        if !has_annotation(row.text) {
            return;
        }
        let help = "move it to a step, with no blank line between; in prose, leave out its `#`";
        if matches!(self.block, Block::Prose { is_apart: true, .. }) && !row.follows_blank() {
            self.warn(row, "an annotation in a note has no effect", help);
        } else {
            self.refuse(row, "an annotation stands outside any step", help);
        }
    }

    /// Warns of a heading that has slid into a line of prose.
    fn warn_of_setting(&mut self, row: Row) {
        if let Some(word) = ["Preceding:", "Primary:"].iter().find(|own| row.text.contains(*own)) {
            let message = format!("`{word}` has no effect in the middle of a line");
            self.warn(row, message, "give it a line of its own");
        }
    }

    fn row(&mut self, row: Row, later: &[Row]) {
        let is_indented = matches!(self.block, Block::Scenario(indent) if row.indent > indent);
        if let Some((label, rest)) = lines::label(row.text) {
            return self.labelled(row, label, rest, later);
        }
        match lines::heading(row) {
            Some((Keyword::Prose, _)) if is_indented => self.go_on(row),
            Some((keyword, rest)) => self.heading(row, keyword, rest),
            None if self.is_second_title(row, later) => {
                self.refuse(
                    row,
                    "a second use case starts here",
                    "give each one a file of its own",
                );
                (self.main, self.has_main_heading, self.block) = (None, false, UNKNOWN);
            }
            None => self.unlabelled(row, is_indented),
        }
    }

    /// Whether `row` looks like a first line, and steps start again soon below it.
    fn is_second_title(&self, row: Row, later: &[Row]) -> bool {
        let mut labels = later.iter().take(50).filter_map(|row| lines::label(row.text));
        row.indent == 0
            && self.main.is_some()
            && title(row.text).is_some_and(|(id, _)| lines::is_like(&id, &self.written.id))
            && labels.next().is_some_and(|(label, _)| label == "1")
    }

    fn heading(&mut self, row: Row, keyword: Keyword, rest: &str) {
        match keyword {
            Keyword::Preceding => {
                self.block = Block::Preceding;
                self.refuse_annotations(row);
                self.preceding.push((rest.to_owned(), row.number, true));
            }
            Keyword::Primary => {
                self.block = UNKNOWN;
                let value = lines::truth(rest.split('(').next().unwrap_or_default().trim_end());
                self.refuse_annotations(row);
                if value.is_none() || self.primary.is_some_and(|old| Some(old) != value) {
                    let help = "write one line, `Primary: false` or `Primary: true`";
                    self.refuse(row, format!("`{}` cannot be read", shortened(row.text, 40)), help);
                }
                self.primary = value;
            }
            Keyword::Main => {
                self.start(row, None, String::new(), "");
                match lines::label(rest) {
                    Some((label, text)) => self.step(row, label, text),
                    None => self.go_on(Row { text: rest, distance: 0, ..row }),
                }
            }
            Keyword::Branch(leaving) | Keyword::Branches(leaving) => {
                let is_section = keyword == Keyword::Branches(leaving) || rest.is_empty();
                self.section = is_section.then_some(leaving);
                self.block = UNKNOWN;
                match lines::label(rest).filter(|(label, _)| lines::step_of(label) != label) {
                    Some((label, text)) => self.start(row, Some(leaving), label, text),
                    None if preceding::is_nothing(rest) => {}
                    None => {
                        self.refuse(row, "the branch has no label, such as `2a`", HEADING);
                        self.start(row, Some(leaving), String::new(), "");
                    }
                }
            }
            Keyword::Prose => {
                let is_apart = row.follows_blank() || !matches!(self.block, Block::Scenario(_));
                self.block = Block::Prose { is_known: true, is_apart, listed: 0 };
                self.refuse_annotations(Row { distance: 1, ..row });
                self.warn_of_setting(row);
            }
        }
    }

    fn start(&mut self, row: Row, leaving: Option<Leaving>, label: String, heading: &str) {
        if leaving.is_none() && self.main.replace(self.written.scenarios.len()).is_some() {
            let help = "give each use case a file of its own, and each branch a heading";
            self.refuse(row, "a second main scenario starts here", help);
        }
        self.block = Block::Scenario(row.indent);
        self.written.scenarios.push(Scenario {
            label,
            heading: heading.to_owned(),
            line: Some(row.number),
            // `numbering` finds the step.
            parent: leaving.map(|leaving| (leaving, 0, 0)),
            ..Scenario::default()
        });
    }

    fn step(&mut self, row: Row, label: String, text: &str) {
        self.block = Block::Scenario(row.indent);
        let step = Line { label, text: text.to_owned(), line: Some(row.number), ..Line::default() };
        if let Some(scenario) = self.written.scenarios.last_mut() {
            scenario.steps.push(step);
        }
    }

    /// Adds `row` to the text of the last step or heading.
    fn go_on(&mut self, row: Row) {
        let Some(scenario) = self.written.scenarios.last_mut() else { return };
        let text = scenario.steps.last_mut().map_or(&mut scenario.heading, |step| &mut step.text);
        text.extend(std::iter::repeat_n('\n', row.distance));
        text.push_str(row.text);
    }

    fn unlabelled(&mut self, row: Row, is_indented: bool) {
        let is_in_scenario = matches!(self.block, Block::Scenario(_));
        if is_in_scenario && self.hidden_step(row, is_indented) {
            return;
        }
        let is_branch = is_in_scenario && !is_indented && lines::announces_branch(row.text);
        if let Some(keyword) = lines::slip(row.text).or(is_branch.then_some("extension")) {
            let (first, rest) = keyword.split_at(1);
            let help = match keyword {
                "variation" | "extension" => HEADING.to_owned(),
                _ => format!("write `{}{rest}:`, or reword the line", first.to_uppercase()),
            };
            let message = format!("`{}` is nearly a heading", shortened(row.text, 40));
            self.refuse(row, message, &help);

            return self.start(row, Some(Leaving::Either), String::new(), "");
        }
        let is_adjacent = !row.follows_blank();
        let has_key = lines::key(row.text).is_some();
        let opening = row.text.split_whitespace().next().unwrap_or_default();
        if is_in_scenario && (is_indented || row.text.starts_with('#')) {
            self.go_on(row);
        } else if is_in_scenario
            && opening.starts_with(|c: char| c.is_ascii_digit())
            && !opening.ends_with(char::is_lowercase)
        {
            let help = "write a label as `2` or `2a1`; indent a line that continues a step";
            self.refuse(row, format!("`{}` is no label of a step", shortened(opening, 40)), help);
        } else if is_in_scenario && is_adjacent {
            self.go_on(row);
        } else if self.block == Block::Preceding
            && !has_key
            && (is_adjacent || row.indent > 0 || preceding::goes_on(&self.preceding, row.text))
        {
            self.refuse_annotations(row);
            self.preceding.push((row.text.to_owned(), row.number, false));
        } else {
            if is_in_scenario && !has_key {
                let help = "indent it if it continues the step, or start it with `Note:`";
                self.warn(row, "this text belongs to no step, and is taken as a note", help);
            }
            if has_key && row.indent == 0 || !matches!(self.block, Block::Prose { .. }) {
                self.block = UNKNOWN;
            }
            self.prose(row);
        }
    }

    fn prose(&mut self, row: Row) {
        self.refuse_annotations(row);
        self.warn_of_setting(row);
        if matches!(self.block, Block::Prose { is_known: false, .. })
            && let own = &self.written.id
            && let Some((_, id)) = lines::ids(row.text)
                .into_iter()
                .find(|(_, id)| lines::is_like(id, own) && !id.eq_ignore_ascii_case(own))
        {
            let help = format!(
                "write `Preceding: {id}` if it must have run before; to only mention it, use `Note:`"
            );
            self.warn(row, format!("this line names `{id}`, and is only prose"), &help);
        }
    }
}
