//! The results of the commands that judge.

use num_bigint::BigUint;

use super::{Assumption, BoxRow, Finding, Severity, Values, Verdict};

/// What was found for one model.
#[derive(Clone, Debug)]
pub struct Report {
    pub results: Vec<Outcome>,
    /// Activities that are neither paired nor called.
    pub unpaired: Vec<String>,
    /// The solver's name and version.
    pub solver: String,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        Verdict::overall(self.results.iter().map(|result| result.verdict))
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.results.iter().flat_map(|result| &result.findings)
    }
}

/// What was found for one activity and its process.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub kind: Kind,
    /// For a system, the name of each instance and the id of its machine.
    pub instances: Vec<(String, String)>,
    /// For `check`, how many states were stored.
    pub states: Option<usize>,
    /// The activity's id and name.
    pub activity: Option<(String, String)>,
    pub process: Option<String>,
    pub verdict: Verdict,
    /// What the verdict rests on or lacks, as the end of a sentence.
    pub grounds: String,
    pub path_count: BigUint,
    pub scenarios: Vec<ScenarioRow>,
    /// Failing ones first.
    pub paths: Vec<PathRow>,
    pub loops: Vec<LoopRow>,
    pub assumptions: Vec<Assumption>,
    /// The steps in prose that change nothing on the user's word.
    pub prose_actions: usize,
    pub sampling: Option<Sampling>,
    pub findings: Vec<Finding>,
    /// Whether the clock, and not the solver's budget, ended a query.
    pub timed_out: bool,
    /// Whether parallel steps have so many orders that judging it again would take a while.
    pub has_many_orders: bool,
    /// Edits after which it is proved, the best first.
    pub repairs: Vec<super::Repair>,
    /// For a failing result without repairs, a sentence that says why, or where to get them.
    pub unrepaired: Option<String>,
    pub boxes: Vec<BoxRow>,
    /// The solver's queries, if they were asked for.
    pub queries: Vec<Query>,
    /// For `trace`, each trace if they were asked for.
    pub traces: super::Traces,
    /// For `check` and `trace`, how much of the activity was reached.
    pub reach: Option<Reach>,
    /// What was checked for each requirement that a rule or the postcondition names.
    pub evidence: Vec<super::Evidence>,
}

/// What a result is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Activity,
    /// A system of state machines. Its actions and flows are states and transitions.
    Machines,
    /// A set of use cases. Its actions and flows are steps and branches.
    UseCases,
}

/// One question to the solver.
#[derive(Clone, Debug)]
pub struct Query {
    pub topic: &'static str,
    /// Whether the answer was `unsat`.
    pub is_proved: bool,
    pub smt_lib: String,
}

#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// How many actions and how many flows there are.
    pub totals: [usize; 2],
    /// The id and the name of each that was not reached.
    pub missed: [Vec<(String, String)>; 2],
}

/// What `draft` wrote for one activity.
#[derive(Clone, Debug)]
pub struct Drafted {
    /// That of the activity.
    pub id: String,
    pub activity: String,
    pub process: String,
    /// Whether the names of the two pair them.
    pub is_paired: bool,
    /// The process in SOFL, or nothing if it has no draft.
    pub text: String,
    /// That of the activity against this text.
    pub verdict: Verdict,
    /// What it leaves open or rests on, as sentences.
    pub caveats: Vec<String>,
}

/// What `mutate` found for one activity.
#[derive(Clone, Debug, Default)]
pub struct Mutation {
    pub activity: String,
    pub process: String,
    /// Slips that the specification catches, that change no result, and that were not decided or tried.
    pub caught: usize,
    pub harmless: usize,
    pub undecided: usize,
    pub survivors: Vec<Survivor>,
}

/// A slip that changes a result and still passes.
#[derive(Clone, Debug)]
pub struct Survivor {
    pub node: String,
    pub slip: String,
    pub variable: String,
    pub scenarios: Vec<String>,
    pub given: Values,
    /// The variable's final value without the slip, and with it.
    pub results: [Values; 2],
}

impl Outcome {
    /// An outcome that says nothing yet.
    pub fn unknown(activity: Option<(String, String)>, process: Option<String>) -> Self {
        Self {
            kind: Kind::Activity,
            instances: Vec::new(),
            states: None,
            activity,
            process,
            verdict: Verdict::Unknown,
            grounds: String::new(),
            path_count: BigUint::ZERO,
            scenarios: Vec::new(),
            paths: Vec::new(),
            loops: Vec::new(),
            assumptions: Vec::new(),
            prose_actions: 0,
            sampling: None,
            findings: Vec::new(),
            timed_out: false,
            has_many_orders: false,
            repairs: Vec::new(),
            unrepaired: None,
            boxes: Vec::new(),
            queries: Vec::new(),
            traces: Default::default(),
            reach: None,
            evidence: Vec::new(),
        }
    }

    /// Puts the gravest findings first. Those that name no file are in `file`.
    pub(crate) fn arrange_findings(&mut self, file: &str) {
        self.findings.sort_by_key(|finding| finding.severity);
        for finding in &mut self.findings {
            finding.file.get_or_insert_with(|| file.to_owned());
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

#[derive(Clone, Debug, Default)]
pub struct ScenarioRow {
    pub id: String,
    pub guard: String,
    pub defining: String,
    pub paths: Vec<String>,
    /// The ids that label its parts.
    pub requirements: Vec<String>,
    /// An input of the scenario, if none of its inputs ends with the postcondition true.
    pub unmatched: Option<Values>,
}

#[derive(Clone, Debug)]
pub struct PathRow {
    pub id: String,
    /// The labels along it. A black box is one label.
    pub nodes: Vec<String>,
    /// The ids of its nodes and flows, those inside black boxes included.
    pub elements: Vec<String>,
    pub condition: String,
    pub matching: Match,
    pub scenarios: Vec<String>,
    pub verdict: Verdict,
    pub mismatch: Option<Mismatch>,
    pub derivations: Vec<Derivation>,
}

/// How a path's inputs lie among the scenarios' test conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Infeasible,
    OutsidePrecondition,
    Unmatched,
    Exact,
    Part,
    Spans,
    Unknown,
}

impl Match {
    pub fn name(self) -> &'static str {
        match self {
            Self::Infeasible => "infeasible",
            Self::OutsidePrecondition => "outside-precondition",
            Self::Unmatched => "unmatched",
            Self::Exact => "exact",
            Self::Part => "part",
            Self::Spans => "spans",
            Self::Unknown => "unknown",
        }
    }
}

/// A path's row in the reviewers' table.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub witness: Values,
    pub blame: String,
}

/// The Hoare proof of one path against one scenario.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub scenario: String,
    /// The precondition and the scenario's guard.
    pub test_condition: String,
    /// Each node, with the assertion that must hold before it.
    pub steps: Vec<(String, String)>,
    pub defining: String,
    /// Whether the test condition implies the first assertion, if the solver could tell.
    pub holds: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct LoopRow {
    pub node: String,
    pub label: String,
    /// The parts of the invariant, each checked.
    pub stated: Vec<String>,
    pub inferred: Vec<String>,
    /// Why it ends, if that was shown.
    pub ends: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Sampling {
    pub samples: usize,
    pub seed: u64,
    /// The ids of those that a completed run reached.
    pub paths: Vec<String>,
    pub scenarios: Vec<String>,
}

/// The scenarios of one process, with its gaps and overlaps as findings.
#[derive(Clone, Debug, Default)]
pub struct ScenarioListing {
    pub process: String,
    pub pre: String,
    pub scenarios: Vec<ScenarioRow>,
    pub findings: Vec<Finding>,
}
