//! Which scenarios a path's inputs belong to, by meaning and not by text.

use crate::logic::{Set, Term, Var};
use crate::outcome::Match;
use crate::prove::contract::Contract;
use crate::solver::{Answer, Prover};

/// A set of initial states: those for which some values of `open` satisfy `condition`.
#[derive(Clone, PartialEq)]
pub struct InputSet {
    pub condition: Term,
    pub open: Vec<Var>,
}

impl InputSet {
    pub fn new(condition: Term, open: &[Var]) -> Self {
        let used: Set<Var> = if open.is_empty() {
            Default::default()
        } else {
            condition.vars().into_iter().collect()
        };
        Self { open: open.iter().filter(|var| used.contains(*var)).cloned().collect(), condition }
    }

    pub fn excluded(&self) -> Term {
        Term::exists(&self.open, &self.condition).negated()
    }
}

/// A path's inputs lie between these two, which are the same unless it has a loop.
pub struct Estimate {
    pub at_least: InputSet,
    pub at_most: InputSet,
}

pub struct Matching {
    /// `OutsidePrecondition` here may still turn out to be `Infeasible`.
    pub kind: Match,
    pub scenarios: Vec<usize>,
    /// Whether every valid input of the path is in the first of `scenarios`.
    pub within: bool,
}

fn have_same_parts(a: &Term, b: &Term) -> bool {
    Set::from_iter(a.conjuncts()) == Set::from_iter(b.conjuncts())
}

/// INVARIANT: `prover` assumes the valid inputs.
pub fn matching(prover: &mut Prover, contract: &Contract, path: &Estimate) -> Matching {
    let (least, most) = (&path.at_least.condition, &path.at_most.condition);
    let exact = least == most;
    let outcome = |kind, scenarios| Matching { kind, scenarios, within: false };
    let guard = |at: usize| {
        contract.scenarios.get(at).map_or(Term::bool(false), |scenario| scenario.guard.clone())
    };
    // One input of the path names the few scenarios that could hold them all.
    let mut met = if let Some(input) = contract.examples.satisfying(least) {
        if let Some(at) = contract.one_applying(&input).filter(|_| exact) {
            let missed = guard(at).both(&path.at_least.excluded());
            if path.at_least.open.is_empty() && have_same_parts(least, &guard(at))
                || !contract.examples.recalls(&missed)
                    && prover.probe(&Term::or([most.both(&guard(at).negated()), missed])).is_never()
            {
                return Matching { kind: Match::Exact, scenarios: vec![at], within: true };
            }
        }
        contract.applying(&input)
    } else {
        match prover.probe(least) {
            Answer::Example(model) => contract.applying_in(&model),
            Answer::Never(_) if exact || prover.probe(most).is_never() => {
                return outcome(Match::OutsidePrecondition, Vec::new());
            }
            _ => return outcome(Match::Unknown, Vec::new()),
        }
    };
    let (mut holders, mut certain) = (Vec::new(), true);
    for &at in &met {
        let outside = guard(at).negated();
        match prover.probe(&most.both(&outside)) {
            Answer::Never(_) => holders.push(at),
            Answer::Example(_) => {
                certain &= exact || prover.probe(&least.both(&outside)).example().is_some()
            }
            Answer::GaveUp => certain = false,
        }
    }
    for &at in holders
        .iter()
        .filter(|&&at| !contract.examples.recalls(&guard(at).both(&path.at_most.excluded())))
    {
        match prover.probe(&guard(at).both(&path.at_least.excluded())) {
            Answer::Never(_) => {
                return Matching { kind: Match::Exact, scenarios: vec![at], within: true };
            }
            Answer::Example(_) => {
                certain &= exact
                    || prover.probe(&guard(at).both(&path.at_most.excluded())).example().is_some()
            }
            Answer::GaveUp => certain = false,
        }
    }
    if let Some(&at) = holders.first() {
        return Matching {
            kind: if certain { Match::Part } else { Match::Unknown },
            scenarios: vec![at],
            within: true,
        };
    }
    let covered = contract.covered();
    const MOST_NAMED: usize = 50;
    while met.len() < MOST_NAMED {
        let others = Term::and(
            met.iter().map(|&at| guard(at).negated()).chain([least.clone(), covered.clone()]),
        );
        let more = prover
            .probe(&others)
            .example()
            .map(|model| contract.applying_in(&model))
            .unwrap_or_default();
        if more.iter().all(|at| met.contains(at)) {
            break;
        }
        met.extend(more);
    }
    met.sort_unstable();
    met.dedup();
    let kind = match prover.probe(&least.both(&covered.negated())) {
        Answer::Example(_) => Match::Unmatched,
        Answer::Never(_)
            if certain && (exact || prover.probe(&most.both(&covered.negated())).is_never()) =>
        {
            Match::Spans
        }
        _ => Match::Unknown,
    };
    outcome(kind, met)
}
