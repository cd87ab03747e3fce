//! Sets of use cases, their texts, and every run in every order.

mod runs;

use std::collections::BTreeSet;
use std::fmt::Write;

pub use runs::Runs;

#[derive(Clone, Debug)]
pub struct Set(pub Vec<Case>);

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub is_primary: bool,
    pub preceding: BTreeSet<usize>,
    /// Those of a scenario are in a row, and the main one is first.
    pub steps: Vec<Step>,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub label: String,
    /// Each with its subject.
    pub tags: BTreeSet<(&'static str, &'static str)>,
    pub mark: Option<(usize, bool)>,
    pub include: Option<usize>,
    pub then: Then,
}

/// Where a step's point *out* leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Then {
    Next,
    End,
    /// To the same point of the branch's parent.
    Back(usize),
    Goto(usize),
    Abort,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub label: String,
    pub is_variation: bool,
    pub parent: usize,
    pub first: usize,
    pub guard: Option<Guard>,
}

/// It holds if all of one of its rows do, and each of those says what a mark must be.
#[derive(Clone, Debug)]
pub struct Guard(pub Vec<Vec<(usize, bool)>>);

impl Guard {
    fn holds(&self, marks: u32) -> bool {
        self.0
            .iter()
            .any(|row| row.iter().all(|&(mark, is_set)| (marks >> mark & 1 == 1) == is_set))
    }

    fn text(&self) -> String {
        let test =
            |&(mark, is_set): &(usize, bool)| format!("{}m{mark}", if is_set { "" } else { "!" });
        let rows = self.0.iter().map(|row| row.iter().map(test).collect::<Vec<_>>().join(" & "));
        rows.collect::<Vec<_>>().join(" | ")
    }
}

pub fn id(case: usize) -> String {
    format!("UC{}", case + 1)
}

impl Set {
    /// `cases`, and all that `more` leads to from them.
    fn closure(
        &self,
        cases: impl IntoIterator<Item = usize>,
        more: fn(&Case) -> Vec<usize>,
    ) -> BTreeSet<usize> {
        let (mut all, mut pending) = (BTreeSet::new(), Vec::from_iter(cases));
        while let Some(case) = pending.pop() {
            if all.insert(case) {
                pending.extend(more(&self.0[case]));
            }
        }
        all
    }

    pub fn with_predecessors(&self, cases: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        self.closure(cases, |case| case.preceding.iter().copied().collect())
    }

    /// What the scheduler has to run: everything, or with `each`, one primary use case at a time.
    pub fn schedules(&self, each: bool) -> Vec<BTreeSet<usize>> {
        let primary = (0..self.0.len()).filter(|&case| self.0[case].is_primary);
        match each {
            true => primary.map(|case| self.with_predecessors([case])).collect(),
            false => vec![self.with_predecessors(primary)],
        }
    }

    /// The tags in the text of the `scheduled` use cases, and of those that they include.
    pub fn tags(&self, scheduled: &BTreeSet<usize>) -> BTreeSet<(&'static str, &'static str)> {
        let included = |case: &Case| case.steps.iter().filter_map(|step| step.include).collect();
        let cases = self.closure(scheduled.iter().copied(), included).into_iter();
        cases.flat_map(|case| &self.0[case].steps).flat_map(|step| step.tags.clone()).collect()
    }

    pub fn text(&self, at: usize) -> String {
        let case = &self.0[at];
        let mut text = format!("{}: Do job {}\n", id(at), at + 1);
        if !case.is_primary {
            text += "\nPrimary: false\n";
        }
        if !case.preceding.is_empty() {
            let ids: Vec<String> = case.preceding.iter().copied().map(id).collect();
            writeln!(text, "\nPreceding: {}", ids.join(", ")).unwrap();
        }
        text += "\nMain scenario:\n";
        for (place, step) in case.steps.iter().enumerate() {
            let mut notes = Vec::new();
            if let Some(branch) = case.branches.iter().find(|branch| branch.first == place) {
                let kind = if branch.is_variation { "Variation" } else { "Extension" };
                writeln!(text, "\n{kind}: {} It is otherwise.", branch.label).unwrap();
                notes.extend(branch.guard.as_ref().map(|guard| format!("guard:{}", guard.text())));
            }
            notes.extend(step.tags.iter().map(|(name, subject)| format!("{name}:{subject}")));
            notes.extend(
                step.mark
                    .map(|(mark, sets)| format!("{}mark:m{mark}", if sets { "" } else { "un" })),
            );
            notes.extend(step.include.map(|other| format!("include:{}", id(other))));
            match step.then {
                Then::Goto(target) => notes.push(format!("goto:{}", case.steps[target].label)),
                Then::Abort => notes.push("abort".to_owned()),
                _ => {}
            }
            let notes: String = notes.iter().map(|note| format!(" #({note})")).collect();
            writeln!(text, "{} The clerk acts.{notes}", step.label).unwrap();
        }
        text
    }
}
