//! A use case as a file has it, before its names and labels are looked up.

use rustc_hash::FxHashMap;

use crate::base::Diagnostic;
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
    /// Whether it is FOAM's text, in which a `#` that is nearly an annotation is a slip, and no prose.
    pub is_typed: bool,
    pub warnings: Vec<Diagnostic>,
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
    /// Where its label is wrong: the one that was written, and the one that its position gives it.
    pub aliases: Vec<String>,
    /// With its annotations, and with its line breaks, so that an error can name the right line.
    pub text: String,
    pub line: Option<usize>,
    /// The id of a use case that it includes by a link, and not by an annotation.
    pub include: Option<String>,
}

/// The position of a scenario, and that of a step in it.
pub type Place = (usize, usize);

/// The steps that each label may mean.
pub struct Labels<'w>(FxHashMap<&'w str, (Place, Option<Place>)>);

impl<'w> Labels<'w> {
    pub fn of(scenarios: &'w [Scenario]) -> Self {
        let mut all = FxHashMap::default();
        for (at, scenario) in scenarios.iter().enumerate() {
            for (position, step) in scenario.steps.iter().enumerate() {
                for label in step.aliases.iter().chain([&step.label]) {
                    let (first, second) =
                        all.entry(label.as_str()).or_insert(((at, position), None));
                    if *first != (at, position) {
                        second.get_or_insert((at, position));
                    }
                }
            }
        }
        Self(all)
    }

    /// The one step with `label`, for the `user` that names it.
    pub fn find(&self, label: &str, user: &str, all: &[Scenario]) -> Result<Place, Diagnostic> {
        let line = |(at, position): Place| all.get(at)?.steps.get(position)?.line;
        match self.0.get(label).or_else(|| self.0.get(label.to_lowercase().as_str())) {
            Some(&(only, None)) => Ok(only),
            Some(&(first, Some(second))) => {
                let lines = line(first).zip(line(second));
                let lines =
                    lines.map(|(a, b)| format!(", on lines {a} and {b}")).unwrap_or_default();
                Err(Diagnostic::new(format!(
                    "{user} names step `{label}`, which by label or by position is two steps{lines}"
                ))
                .help("number the steps in order, and give each branch a label of its own"))
            }
            None => Err(Diagnostic::new(format!(
                "{user} names step `{label}`, which this use case does not have"
            ))
            .help("write the label of one of its steps, such as `2` or `2a1`")),
        }
    }
}
