//! The results of `paths`, `tests` and `run`.

use num_bigint::BigUint;

use super::{Counterexample, Finding, Kind, Step, Values, Verdict, Witness};
use crate::logic::{Term, Type};

#[derive(Clone, Debug, Default)]
pub struct PathListing {
    pub kind: Kind,
    /// The activity's or the system's id and name.
    pub activity: (String, String),
    pub process: Option<String>,
    /// The outputs and `wr` stores of that process.
    pub results: Vec<(String, Type)>,
    pub path_count: BigUint,
    pub boxes: Vec<BoxRow>,
    /// The compressed graph as chains of labels, each after the guard that leads to it.
    pub chains: Vec<Vec<String>>,
    pub tests: Vec<TestPath>,
    pub coverage: CoverageRow,
    /// Whether the diagram meets its process, on any input. Only `tests` gives one.
    pub verdict: Option<Verdict>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct BoxRow {
    pub id: String,
    pub kind: &'static str,
    /// Ids and labels.
    pub nodes: Vec<(String, String)>,
    pub entries: usize,
    pub exits: usize,
}

#[derive(Clone, Debug)]
pub struct TestPath {
    /// The path of the compressed graph that it expands.
    pub path: Option<String>,
    pub steps: Vec<Step>,
    /// The targets that no earlier one covers, or the boundary that it is on.
    pub covers: Vec<String>,
    pub finished: bool,
    pub case: Option<TestCase>,
}

#[derive(Clone, Debug)]
pub struct TestCase {
    pub inputs: Values,
    pub witness: Witness,
    pub scenarios: Vec<String>,
    pub expected: Expected,
    /// What the diagram does instead, if it breaks the specification.
    pub fault: Option<String>,
    /// Whether the inputs lead here only if guards in prose come out so.
    pub rests_on_prose: bool,
}

/// What the specification demands on one input.
#[derive(Clone, Debug)]
pub struct Expected {
    /// The results that can have only one value.
    pub values: Values,
    /// What the other results must satisfy, beside their types.
    pub condition: Option<String>,
    /// The parts of that condition, with what their types say of those results.
    pub parts: Vec<Term>,
}

#[derive(Clone, Debug, Default)]
pub struct CoverageRow {
    pub criterion: &'static str,
    pub targets: BigUint,
    pub covered: usize,
    /// Each target's position and name, and why it is not covered.
    pub missed: Vec<(usize, String, String)>,
    /// For MC/DC, one for each condition of each guard.
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub id: String,
    pub condition: String,
    pub guard: String,
    /// The positions of a test in which the condition is true and of one in which it is false; or why there are none.
    pub tests: Result<[usize; 2], String>,
}

impl Pair {
    pub fn name(&self) -> String {
        format!("{}, `{}` in {}", self.id, self.condition, self.guard)
    }
}

/// One concrete run.
#[derive(Clone, Debug)]
pub struct RunReport {
    pub activity: String,
    pub run: Counterexample,
    pub finished: bool,
    /// Whether the postcondition is true, if there is one and the run ends.
    pub postcondition: Option<bool>,
    pub scenarios: Vec<String>,
    /// `Violated` or `Unknown`, unless the run is right.
    pub verdict: Option<Verdict>,
    pub findings: Vec<Finding>,
}

impl std::fmt::Display for CoverageRow {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let targets = crate::base::text::counted(&self.targets, "target");
        write!(f, "{} coverage: {} of {targets}", self.criterion, self.covered)
    }
}
