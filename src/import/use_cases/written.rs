//! A use case as a file has it, before its names and labels are looked up.

use crate::model::Unread;

#[derive(Clone, Debug, Default)]
pub struct Written {
    /// `UC4`, or its name if it has no number.
    pub id: String,
    pub name: String,
    pub file: String,
    pub line: Option<usize>,
    pub is_primary: bool,
    /// The ids of other use cases, each with the line that names it.
    pub preceding: Vec<(String, Option<usize>)>,
    /// A branch comes after the scenario that has its step. Several main ones are a free choice.
    pub scenarios: Vec<Scenario>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    /// Such as `2a`. A main scenario has none.
    pub label: String,
    /// The heading's text, with its annotations.
    pub heading: String,
    pub line: Option<usize>,
    /// For a branch: how it leaves, the position of a scenario, and that of a step in it.
    pub parent: Option<(Leaving, usize, usize)>,
    pub steps: Vec<Line>,
    /// Where it goes if its last step has neither `goto` nor `abort`.
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    Variation,
    Extension,
    /// The file does not say which.
    Either,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// To what follows its parent step, or for a main scenario, to the end.
    #[default]
    Onwards,
    /// The use case ends, and has run.
    End,
    /// To a step, by the positions of its scenario and of itself, and to its variations too.
    Rejoins(usize, usize),
    /// The file says `End`, and the prose names this step.
    EndsOrRejoins(usize, usize),
}

/// One step.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Such as `2a1`, and unique in the use case.
    pub label: String,
    /// With its annotations, and with its line breaks, so that an error can name the right line.
    pub text: String,
    pub line: Option<usize>,
    /// The id of a use case that it includes by a link, and not by an annotation.
    pub include: Option<String>,
}
