//! A verdict of `check` or `trace` together with what it rests on.

use super::{Assumption, Finding, Outcome, Reach, Verdict};

/// What `check` or `trace` found for one activity.
#[derive(Clone, Debug)]
pub struct Behaviour<E> {
    /// The activity's id and name.
    pub activity: (String, String),
    pub process: Option<String>,
    pub conclusion: Conclusion<E>,
    pub warnings: Vec<Finding>,
    pub assumptions: Vec<Assumption>,
    pub reach: Option<Reach>,
    /// Whether the clock, and not the solver's budget, ended a query.
    pub timed_out: bool,
}

impl<E> Behaviour<E> {
    /// As the reports show it. Findings that name no file are in `file`.
    pub fn shown(self, file: &str) -> Outcome {
        let mut outcome = Outcome {
            verdict: self.conclusion.verdict(),
            findings: [self.conclusion.findings(), &self.warnings].concat(),
            assumptions: self.assumptions,
            reach: self.reach,
            timed_out: self.timed_out,
            ..Outcome::unknown(Some(self.activity), self.process)
        };
        outcome.arrange_findings(file);
        outcome
    }
}

/// `E` is the evidence for a proof, which only the code that has done the work can make.
#[derive(Clone, Debug)]
pub enum Conclusion<E> {
    Holds(E),
    /// The errors, of which there is at least one. Thorough work adds what it leaves open.
    Fails(Vec<Finding>),
    /// The reasons why nothing is known.
    Open(Vec<Finding>),
}

impl<E> Conclusion<E> {
    /// Finding nothing is no proof: that takes `evidence`.
    pub fn new(errors: Vec<Finding>, reasons: Vec<Finding>, evidence: Option<E>) -> Self {
        match evidence {
            _ if !errors.is_empty() => Self::Fails(errors),
            Some(evidence) if reasons.is_empty() => Self::Holds(evidence),
            _ => Self::Open(reasons),
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Holds(_) => Verdict::Proved,
            Self::Fails(_) => Verdict::Violated,
            Self::Open(_) => Verdict::Unknown,
        }
    }

    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Holds(_) => &[],
            Self::Fails(findings) | Self::Open(findings) => findings,
        }
    }
}
