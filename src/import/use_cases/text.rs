//! FOAM's text, in both dialects. Each line is given a meaning, or is only prose, or is an error.

use super::annotations::{self, Marks};
use super::lines::{self, Keyword, Row};
use super::written::{Leaving, Line, Scenario, Written};
use super::{numbering, preceding};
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
        has_list: bool,
    },
}

const UNKNOWN: Block = Block::Prose { is_known: false, has_list: false };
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
        row.text.contains("#(")
            || matches!(
                lines::heading(row),
                Some((Keyword::Main, "") | (Keyword::Preceding | Keyword::Branch(_), _))
            )
    };
    rows.first().is_some_and(|row| title(row.text).is_some())
        || rows.iter().any(|row| lines::label(row.text).is_some()) && rows.iter().any(is_sign)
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
    let mut rest = rows.iter().skip(1);
    while let Some(&row) = rest.next() {
        let later = rest.clone();
        reader.row(row, || later.filter_map(|row| lines::label(row.text)).map(|own| own.0).next());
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
        let read = annotations::read(row.text, None, false, &mut Marks::default());
        if !read.errors.is_empty() || read.annotations.iter().any(|(own, _)| own.is_formal()) {
            let help = "move it to a step, with no blank line between; in prose, leave out its `#`";
            self.refuse(row, "an annotation stands outside any step", help);
        }
    }

    /// `next_label` gives the label of the next line that has one.
    fn row(&mut self, row: Row, next_label: impl FnOnce() -> Option<String>) {
        let is_indented = matches!(self.block, Block::Scenario(indent) if row.indent > indent);
        if let Some((label, rest)) = lines::label(row.text) {
            return self.labelled(row, label, rest, next_label);
        }
        match lines::heading(row) {
            Some((Keyword::Prose, _)) if is_indented => self.go_on(row),
            Some((keyword, rest)) => self.heading(row, keyword, rest),
            None => self.unlabelled(row, is_indented),
        }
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
                self.block = Block::Prose { is_known: true, has_list: false };
                self.refuse_annotations(row);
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
        if let Some(keyword) = lines::slip(row.text) {
            let (first, rest) = keyword.split_at(1);
            let help = format!("write `{}{rest}:`, or reword the line", first.to_uppercase());
            let message = format!("`{}` is nearly a heading", shortened(row.text, 40));
            self.refuse(row, message, &help);
            // The steps below it would only repeat the error.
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
        if matches!(self.block, Block::Prose { is_known: false, .. })
            && let Some((_, id)) = lines::ids_like(&self.written.id, row.text).first()
            && !id.eq_ignore_ascii_case(&self.written.id)
        {
            let help = format!(
                "write `Preceding: {id}` if it must have run before; to only mention it, use `Note:`"
            );
            self.warn(row, format!("this line names `{id}`, and is only prose"), &help);
        }
    }

    /// The label of the last scenario, and how many steps it has.
    fn open(&self) -> Option<(&str, usize)> {
        self.written.scenarios.last().map(|own| (own.label.as_str(), own.steps.len()))
    }

    /// Whether `label` is that of the last scenario's next step, by position or by its last label.
    fn is_next(&self, label: &str) -> bool {
        let Some(scenario) = self.written.scenarios.last() else { return false };
        let number =
            |label: &str| label.split_at(lines::branch_of(label).len()).1.parse::<usize>().ok();
        let after_last = scenario.steps.last().and_then(|step| number(&step.label)?.checked_add(1));
        lines::branch_of(label) == scenario.label
            && [Some(scenario.steps.len() + 1), after_last].contains(&number(label).or(Some(0)))
    }

    fn labelled(
        &mut self,
        row: Row,
        label: String,
        rest: &str,
        next_label: impl FnOnce() -> Option<String>,
    ) {
        let branch = lines::branch_of(&label);
        let (is_next, is_plain) = (self.is_next(&label), branch.is_empty());
        if branch == label {
            // Any step below it shows whether `3d` is a branch that lacks its keyword.
            let is_heading = next_label().is_some_and(|next| next == format!("{label}1"));
            return match (self.section, self.block) {
                (Some(leaving), Block::Scenario(indent)) if is_heading || row.indent <= indent => {
                    self.start(row, Some(leaving), label, rest);
                }
                (Some(leaving), Block::Prose { .. }) => self.start(row, Some(leaving), label, rest),
                (_, Block::Scenario(indent)) if !is_heading && row.indent > indent => {
                    self.go_on(row)
                }
                (_, Block::Prose { .. }) if !is_heading => self.prose(row),
                _ => {
                    let message =
                        format!("branch `{label}` is neither a variation nor an extension");
                    self.refuse(row, message, HEADING);
                    self.start(row, Some(Leaving::Either), label, rest);
                }
            };
        }
        let Block::Scenario(indent) = self.block else {
            return self.outside(row, label, rest, is_next);
        };
        let (open, count) = self.open().unwrap_or_default();
        let is_first = label.split_at(branch.len()).1 == "1";
        let is_lost = !self.errors.is_empty() && open.is_empty() && !is_plain;
        if is_plain && row.indent > indent && (count > 0 || !open.is_empty() && !is_first) {
            // An indented number is text, unless it is the very number that the next step needs.
            let is_text = !is_next || next_label().as_ref() == Some(&label);
            if !is_text && rest.starts_with(char::is_uppercase) {
                let help = "indent it like the step above, or reword it if it continues that step";
                self.warn(row, format!("this indented line is taken as step `{label}`"), help);
                return self.step(Row { indent, ..row }, label, rest);
            }
            if !is_text {
                let help =
                    "indent it like the step above if it is a step, or break the line elsewhere";
                self.warn(row, format!("`{label}` is taken as text, and not as a step"), help);
            }
            return self.go_on(row);
        }
        let is_stray = branch != open
            && (open.is_empty()
                || count > 0
                    && (is_first || is_plain && !self.counts_plainly() || row.follows_blank()));
        if is_stray && !is_lost {
            let message = format!("step `{label}` stands under no heading of its own");
            let help = if is_plain { "move it up into the main scenario" } else { HEADING };
            self.refuse(row, message, help);
            self.start(row, Some(Leaving::Either), branch.to_owned(), "");
        } else if is_first && is_plain && count > 0 && row.follows_blank() && !is_lost {
            self.start(row, None, String::new(), "");
        }
        self.step(row, label, rest);
    }

    /// Whether the last branch numbers its steps `1`, `2`.
    fn counts_plainly(&self) -> bool {
        let last = self.written.scenarios.last().and_then(|own| own.steps.last());
        last.is_some_and(|step| lines::branch_of(&step.label).is_empty())
    }

    /// A line with a step's label, where no scenario is being read.
    fn outside(&mut self, row: Row, label: String, rest: &str, is_next: bool) {
        let is_plain = lines::branch_of(&label).is_empty();
        let (is_known, has_list) = match self.block {
            Block::Prose { is_known, has_list } => (is_known, has_list && !row.follows_blank()),
            _ => (false, false),
        };
        let is_awaited = self.main.is_none() && !self.has_main_heading;
        if is_plain
            && is_awaited
            && (label == "1" && row.indent == 0 || row.follows_blank() || !is_known)
        {
            self.start(row, None, String::new(), "");
            self.step(row, label, rest);
        } else if is_next && row.follows_blank() {
            self.step(row, label, rest);
        } else if !is_plain
            || self.block == Block::Preceding
            || !has_list && label != "1" && (is_next || row.indent == 0 && self.main.is_some())
        {
            let help = format!("put it with the other steps of its scenario, or {HEADING}");
            self.refuse(row, format!("step `{label}` stands in a block of prose"), &help);
            self.start(row, Some(Leaving::Either), lines::branch_of(&label).to_owned(), "");
            self.step(row, label, rest);
        } else {
            if label == "1" {
                let help = "if these are steps, put them in a scenario; if not, list them with `-`";
                self.warn(row, "this numbered list is taken as prose, and not as steps", help);
                self.block = Block::Prose { is_known, has_list: true };
            }
            self.prose(row);
        }
    }
}
