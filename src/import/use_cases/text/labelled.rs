//! A line that starts with a number: a step, a branch, an item of a list, or more of a sentence.

use super::lines::{self, Row};
use super::{Block, HEADING, Reader};
use crate::import::use_cases::written::Leaving;

impl Reader {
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

    pub(super) fn labelled(&mut self, row: Row, label: String, rest: &str, later: &[Row]) {
        let mut later = later.iter().filter_map(|row| lines::label(row.text)).map(|own| own.0);
        let branch = lines::branch_of(&label);
        let (is_next, is_plain) = (self.is_next(&label), branch.is_empty());
        if branch == label {
            let has_step = later.next().is_some_and(|next| next == format!("{label}1"));
            return self.bare_branch(row, label, rest, has_step);
        }
        let Block::Scenario(indent) = self.block else {
            return self.outside(row, label, rest, is_next);
        };
        let (open, count) = self.open().unwrap_or_default();
        let is_first = label.split_at(branch.len()).1 == "1";
        // After a heading that was refused, its steps would only repeat the error.
        let is_lost = !self.errors.is_empty() && open.is_empty() && !is_plain;
        if is_plain && row.indent > indent && (count > 0 || !open.is_empty() && !is_first) {
            // An indented number is text, unless the next step needs it and no later line has it.
            let is_text = !is_next || later.take(8).any(|own| own == label);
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

    /// Refuses a step whose label has something before it. As text, it would give its annotations
    /// to the step above. Returns whether `row` is such a step.
    pub(super) fn hidden_step(&mut self, row: Row, is_indented: bool) -> bool {
        let Some((label, rest)) = lines::hidden_label(row.text) else { return false };
        if !self.is_next(&label) && lines::branch_of(&label).is_empty() {
            return false;
        }
        let help = format!("if it is a step, start the line with `{label}`");
        if is_indented {
            self.warn(row, format!("`{label}` is taken as text, and not as a step"), &help);
            return false;
        }
        let message = format!("something stands before the label `{label}`");
        self.refuse(row, message, &format!("{help}; if not, indent it"));
        self.step(row, label, rest);
        true
    }

    /// A line that starts like `3d`, with no keyword. A step below it shows that it is a branch.
    fn bare_branch(&mut self, row: Row, label: String, rest: &str, has_step: bool) {
        match (self.section, self.block) {
            (_, Block::Scenario(indent)) if !has_step && row.indent > indent => self.go_on(row),
            (Some(leaving), _) => self.start(row, Some(leaving), label, rest),
            (None, Block::Prose { .. }) if !has_step => self.prose(row),
            (None, _) => {
                let message = format!("branch `{label}` is neither a variation nor an extension");
                self.refuse(row, message, HEADING);
                self.start(row, Some(Leaving::Either), label, rest);
            }
        }
    }

    /// Whether the last branch numbers its steps `1`, `2`.
    fn counts_plainly(&self) -> bool {
        let last = self.written.scenarios.last().and_then(|own| own.steps.last());
        last.is_some_and(|step| lines::branch_of(&step.label).is_empty())
    }

    /// A line with a step's label, where no scenario is being read.
    fn outside(&mut self, row: Row, label: String, rest: &str, is_next: bool) {
        let (is_plain, is_one) = (lines::branch_of(&label).is_empty(), label == "1");
        let (is_known, listed) = match self.block {
            Block::Prose { is_known, listed, .. } => (is_known, listed),
            _ => (false, 0),
        };
        let is_listed = label.parse() == Ok(listed + 1);
        let resumes = is_next && row.follows_blank();
        let starts = row.follows_blank() || is_one && (row.indent == 0 || !is_known);
        let may_be_step = is_next || row.indent == 0 && self.main.is_some();
        if is_plain && starts && self.main.is_none() && !self.has_main_heading {
            self.start(row, None, String::new(), "");
            self.step(row, label, rest);
        } else if resumes && (is_one || !is_listed) {
            self.step(row, label, rest);
        } else if !is_plain
            || resumes
            || self.block == Block::Preceding
            || !is_listed && may_be_step
        {
            let help = format!("put it with the other steps of its scenario, or {HEADING}");
            self.refuse(row, format!("step `{label}` stands in a block of prose"), &help);
            self.start(row, Some(Leaving::Either), lines::branch_of(&label).to_owned(), "");
            self.step(row, label, rest);
        } else {
            if is_one {
                let help = "if these are steps, put them in a scenario; if not, list them with `-`";
                self.warn(row, "this numbered list is taken as prose, and not as steps", help);
            }
            if let Block::Prose { listed, .. } = &mut self.block {
                *listed += usize::from(is_listed);
            }
            self.prose(row);
        }
    }
}
