//! The questions about one system, and what has been found so far. There is a proof when none is left open.

use super::super::Checks;
use crate::base::{Id, Table};
use crate::explore::machines::{Links, Watch};
use crate::logic::{Map, OrderedMap, OrderedSet, Set, Term, Var};
use crate::outcome::{Code, Finding, Topic};
use crate::program::Formula;
use crate::program::machines::*;
use crate::system::machines::Plan;

pub struct Subject<'a> {
    pub ensemble: &'a Ensemble,
    pub plans: Table<InstanceId, Plan<'a>>,
    pub links: Links,
    pub checks: &'a Checks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Whether a step of the instance fails, its queue fills, or it comes to a standstill.
    Faults(InstanceId),
    Progress(InstanceId),
    /// By its position.
    Rule(usize),
    /// Whether a queue that can fill does so even while the outside waits.
    Overflow,
}

#[derive(Default)]
pub struct Examination {
    /// Each with what kept the last attempt from answering it.
    pub open: OrderedMap<Question, Vec<Finding>>,
    /// Faults whose runs were replayed.
    pub errors: Vec<Finding>,
    /// Faults that rest on a guess, so that there is neither a proof nor an error.
    pub doubted: Vec<Finding>,
    /// Set if some runs are cut at a full queue.
    pub cut: Option<Finding>,
    pub doubts_prose: bool,
    pub thorough: bool,
    pub has_prose: bool,
    /// The variables that some search depended on.
    pub tracked: Set<Var>,
    /// The parts that runs may pass. All others of an instance without faults are dead.
    pub passed: Set<(InstanceId, PartId)>,
    /// Whether those are from a search of the whole.
    pub is_covered: bool,
    pub overlaps: OrderedSet<(InstanceId, VertexId)>,
    /// The sets of loose variables that have been searched to an end, each with its instances and questions.
    pub loosened: Vec<(Vec<InstanceId>, Set<Var>, Vec<Question>)>,
    /// What the solver has said so far.
    pub answers: Map<Term, Option<bool>>,
    pub grounds: String,
    pub states: usize,
    pub spent: usize,
    pub timed_out: bool,
}

impl<'a> Subject<'a> {
    pub fn new(ensemble: &'a Ensemble, checks: &'a Checks, missing_is_else: bool) -> Self {
        let plans = Plan::all(ensemble, missing_is_else);
        Self { ensemble, links: Links::of(&plans), plans, checks }
    }

    pub fn everyone(&self) -> Vec<InstanceId> {
        self.plans.ids().collect()
    }

    pub fn rule(&self, question: Question) -> Option<&'a Rule> {
        if let Question::Rule(at) = question { self.ensemble.rules.get(at) } else { None }
    }

    /// Whether the rule that `error` is about says that something is never so.
    pub fn is_invariant(&self, error: &Finding) -> bool {
        self.ensemble.rules.iter().any(|rule| {
            matches!(&error.topic, Topic::Rule { formula, .. } if *formula == rule.written.text)
                && watch(&rule.formula).is_some_and(|own| own.is_fault)
        })
    }

    /// Whether a search that leaves out some orders can answer it.
    pub fn allows_reduction(&self, question: Question) -> bool {
        !matches!(question, Question::Progress(_))
            && self.rule(question).is_none_or(|rule| watch(&rule.formula).is_some())
    }

    /// `some`, and those that send to them.
    pub fn around(&self, some: &[InstanceId]) -> Vec<InstanceId> {
        self.links.closed(some.iter().flat_map(|&id| &self.links.senders[id]).chain(some).copied())
    }

    /// The instances that it is about.
    pub fn named_by(&self, question: Question) -> Vec<InstanceId> {
        let of_atom = |atom: &Atom| match atom {
            Atom::In(id, _) => vec![*id],
            Atom::Queued(id, _) => self.links.senders[*id].iter().copied().chain([*id]).collect(),
            Atom::Holds(term) => {
                let vars: Vec<Var> =
                    term.vars().into_iter().map(|var| var.flagged().unwrap_or(var)).collect();
                let owns = |own: &Instance| own.variables.iter().any(|own| vars.contains(&own.var));
                let owners =
                    self.ensemble.instances.iter().filter(|(_, own)| owns(own)).map(|own| own.0);
                let is_shared = self.ensemble.shared.iter().any(|(var, _)| vars.contains(var));
                owners.chain(self.links.sharers.iter().copied().filter(|_| is_shared)).collect()
            }
        };
        let mut named: Vec<InstanceId> = match question {
            Question::Faults(id) | Question::Progress(id) => {
                self.links.senders[id].iter().copied().chain([id]).collect()
            }
            Question::Rule(_) => {
                self.rule(question).iter().flat_map(|own| &own.atoms).flat_map(of_atom).collect()
            }
            Question::Overflow => self.everyone(),
        };
        named.extend(named.is_empty().then(|| InstanceId::new(0)));
        self.links.closed(named)
    }
}

/// The condition on one state that settles a rule of the form `never` or `possible`.
pub fn watch(formula: &Formula) -> Option<Watch> {
    let forbidden = formula.forbidden().filter(|own| own.is_timeless());
    let watched = forbidden.or(formula.goal())?;
    Some(Watch { formula: watched.clone(), is_fault: forbidden.is_some() })
}

impl Examination {
    pub fn new(subject: &Subject, doubts_prose: bool) -> Self {
        let has_progress = |id: &InstanceId| {
            subject.plans[*id].chart.parts.rows().any(|part| part.kind == PartKind::Progress)
        };
        let questions = (subject.plans.ids().map(Question::Faults))
            .chain(subject.plans.ids().filter(has_progress).map(Question::Progress))
            .chain((0..subject.ensemble.rules.len()).map(Question::Rule));
        Self {
            open: questions.map(|own| (own, Vec::new())).collect(),
            doubts_prose,
            thorough: subject.checks.thorough,
            ..Self::default()
        }
    }

    /// Whether further faults are still worth a search.
    pub fn wants_more(&self) -> bool {
        self.errors.is_empty() || self.thorough
    }

    pub fn is_settled(&self) -> bool {
        self.open.is_empty() && self.doubted.is_empty()
    }

    pub fn has_open_faults(&self) -> bool {
        self.open.keys().any(|own| matches!(own, Question::Faults(_)))
    }

    pub fn close(&mut self, question: Question) {
        self.open.shift_remove(&question);
    }

    /// Why there is no proof, each reason once.
    pub fn reasons(&self) -> Vec<Finding> {
        let mut seen = Set::default();
        let all = self.doubted.iter().chain(self.open.values().flatten());
        let mut reasons: Vec<Finding> =
            all.filter(|own| seen.insert(&own.message)).cloned().collect();
        if reasons.is_empty() && !self.open.is_empty() {
            let message = "the search reached its limit before it had seen all that matters";
            reasons.push(Finding::new(Code::Limit, message).help("raise `--effort`"));
        }
        reasons
    }
}
