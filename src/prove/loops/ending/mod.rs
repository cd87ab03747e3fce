//! Whether a loop ends, where no simple measure shows it.
//!
//! `pass.rs` has the rules that the solver checks. The other files guess what to apply them to.

mod argument;
mod clues;
mod courses;
mod endless;
mod farkas;
mod modest;
mod pass;
mod rates;
mod reason;
mod steering;
mod support;
mod trap;

use self::argument::{Argument, Then};
use self::endless::Hunt;
use self::pass::{Pass, is_at, place};
use self::steering::can_leave;
use self::support::{proposals, supported};
use super::horn::horn_proposals;
use super::houdini::proved_among;
use super::invariants::Invariants;
use super::proof::LoopProof;
use super::search::search_endless;
use super::termination::{Ends, depends_on_schedule};
use crate::logic::{Map, Term};
use crate::prove::runs::Runs;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, CutLoop, Hazard, Piece, Summary};

/// Nests of more loops are only taken loop by loop.
const MOST_HEADS: usize = 8;
/// The steps of one argument.
const STEPS: usize = 80;

/// The work on the loops that are not yet shown to end.
pub(super) struct Inquiry<'a> {
    task: Task<'a>,
    graph: &'a ControlGraph,
    summary: &'a Summary<'a>,
    hunts: Option<Vec<Hunt<'a>>>,
    /// The passes for which the last arguments found no measure.
    stuck: Vec<Pass>,
    /// The invariants with which it has first argued.
    tried: Option<Term>,
    /// The latest ones, with those that were proved here.
    known: Invariants,
}

impl<'a> Inquiry<'a> {
    pub fn new(task: Task<'a>, graph: &'a ControlGraph, summary: &'a Summary<'a>) -> Self {
        let (hunts, stuck, tried, known) = Default::default();
        Self { task, graph, summary, hunts, stuck, tried, known }
    }

    /// Even where a run need not end, a loop that does not may hide what a parallel branch does.
    pub fn matters(&self) -> bool {
        self.task.options.must_end || self.graph.postpones
    }

    /// Looks briefly for a run that never ends, and records it.
    fn finds_endless(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        endings: &[Option<Ends>],
    ) -> bool {
        const MOST_NESTS: usize = 4;
        if self.hunts.is_some() || !self.task.options.shortcuts.traps || !self.task.options.must_end
        {
            return false;
        }
        let open = || self.summary.cuts.iter().zip(endings).filter(|(_, ends)| ends.is_none());
        // A nest is taken whole, unless it is too large for that.
        let fits = |cut: &&CutLoop| Piece::loops(&cut.found.body).len() < MOST_HEADS;
        let widest = |(cut, _): (&CutLoop, _)| {
            self.summary.cuts.iter().filter(fits).position(|own| own.found.holds(cut.found.head))
        };
        let nests: crate::logic::OrderedSet<usize> = open().filter_map(widest).collect();
        let nests = nests
            .into_iter()
            .take(MOST_NESTS)
            .filter_map(|at| self.summary.cuts.iter().filter(fits).nth(at));
        let hunts = nests.filter_map(|cut| Hunt::new(self.task, self.graph, cut.found)).collect();
        self.hunts.insert(hunts).iter_mut().any(|hunt| hunt.quickly(prover, runs))
    }

    /// Looks for an endless run and then for measures. With further invariants, it only has a glance.
    pub fn begin(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        known: &Invariants,
        endings: &mut [Option<Ends>],
    ) {
        if !self.matters() || endings.iter().all(Ends::is_shown) {
            return;
        }
        let topic = prover.turn_to(Some("termination"));
        if self.tried.is_some() {
            prover.within(0.025, |prover| self.argue_with(prover, known, endings));
        } else if !prover.within(0.15, |prover| self.finds_endless(prover, runs, endings)) {
            self.tried = Some(known.facts(self.summary));
            prover.within(0.3, |prover| self.argue_with(prover, known, endings));
        }
        prover.turn_to(topic);
    }

    /// Tries the dear ways, once all invariants are known.
    pub fn finish(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        proof: &LoopProof,
        endings: &mut [Option<Ends>],
    ) {
        let is_settled = |endings: &[Option<Ends>]| endings.iter().all(Ends::is_shown);
        if is_settled(endings) || !self.matters() {
            return;
        }
        let topic = prover.turn_to(Some("termination"));
        let is_endless = prover.within(0.15, |prover| self.finds_endless(prover, runs, endings));
        // Without the rest of the proof, it does not matter that a loop ends.
        if !is_endless && proof.status.is_proved() {
            if self.tried != Some(proof.invariants.facts(self.summary)) {
                prover.within(0.25, |prover| self.argue_with(prover, &proof.invariants, endings));
            }
            let facts = proof.invariants.linear_facts(self.summary);
            let (hunts, stuck) = (self.hunts.iter_mut().flatten(), &self.stuck);
            let is_endless = !is_settled(endings)
                && prover.within(0.25, |prover| {
                    hunts
                        .into_iter()
                        .any(|hunt| hunt.thoroughly(prover, runs, stuck, (self.summary, &facts)))
                });
            if !is_endless && !is_settled(endings) {
                prover.within(0.3, |prover| self.rule_out_stuck(prover, endings));
            }
            if !is_endless && !is_settled(endings) {
                // A hunt has made long runs already.
                let is_hunted = self.hunts.as_ref().is_some_and(|hunts| !hunts.is_empty());
                let steps = if is_hunted { 5_000 } else { 600_000 };
                prover.assuming(&facts, |prover| {
                    search_endless(
                        self.task,
                        prover,
                        runs,
                        (self.graph, self.summary),
                        endings,
                        steps,
                    );
                });
            }
        }
        prover.turn_to(topic);
    }

    /// Adds what the `known` invariants lack, and argues with them.
    fn argue_with(
        &mut self,
        prover: &mut Prover,
        known: &Invariants,
        endings: &mut [Option<Ends>],
    ) {
        if self.task.options.shortcuts.measures {
            let propose = |cut: &CutLoop| proposals(self.task, self.summary, known, cut);
            self.known = proved_among(prover, self.summary, known, &propose);
            self.argue(prover, endings);
        }
    }

    /// Has Z3's Horn engine propose why no run gets to the passes without a measure.
    fn rule_out_stuck(&mut self, prover: &mut Prover, endings: &mut [Option<Ends>]) {
        for _ in 0..3 {
            let mut never = Vec::new();
            for pass in std::mem::take(&mut self.stuck) {
                let goes = pass.times(2, self.task.symbols).happens();
                for (at, &head) in pass.heads.iter().enumerate() {
                    let here = Map::from_iter([(place(), Term::int(at as i64))]);
                    never.push((head, is_at(at).both(&goes).substitute(&here)));
                }
            }
            let solved = if never.is_empty() {
                Map::default()
            } else {
                horn_proposals(self.task, prover, self.graph, &never)
            };
            if solved.is_empty() {
                return;
            }
            let propose = |cut: &CutLoop| solved.get(&cut.found.head).cloned().unwrap_or_default();
            self.known = proved_among(prover, self.summary, &self.known, &propose);
            self.argue(prover, endings);
        }
    }

    /// Takes each loop on its own, and then together with those in it.
    fn argue(&mut self, prover: &mut Prover, endings: &mut [Option<Ends>]) {
        self.stuck.clear();
        let (task, graph, summary, known) =
            (self.task, self.graph, self.summary, &self.known.clone());
        let is_open =
            |endings: &[Option<Ends>], at: usize| !endings.get(at).is_some_and(Ends::is_shown);
        for (at, cut) in summary.cuts.iter().enumerate().rev() {
            let count = Piece::loops(&cut.found.body).len() + 1;
            let inner = summary.cuts.iter().enumerate().skip(at);
            let nest: Vec<usize> = inner
                .take_while(|(_, own)| cut.found.holds(own.found.head))
                .map(|own| own.0)
                .collect();
            let is_needed = |endings: &[Option<Ends>]| nest.iter().any(|&at| is_open(endings, at));
            if !is_needed(endings) || prover.is_exhausted() {
                continue;
            }
            let with_facts = |pass: Pass| supported(task, summary, known, cut, &pass);
            let whole = with_facts(Pass::whole(task, graph, cut.found, known));
            let exact =
                (count <= MOST_HEADS).then(|| with_facts(Pass::exact(task, graph, cut.found)));
            let steerable = exact.as_ref().filter(|pass| self.is_steerable(cut, pass));
            if is_open(endings, at) && (count > 1 || steerable.is_some()) {
                prover.within(0.05, |prover| self.conclude(prover, &whole, Then::GiveUp, endings));
            }
            let can_leave =
                |prover: &mut Prover, pass| prover.apart(|own| can_leave(task, own, pass));
            if is_needed(endings)
                && steerable.is_some_and(|pass| prover.within(0.12, |own| can_leave(own, pass)))
            {
                let open = endings
                    .iter_mut()
                    .skip(at)
                    .take(nest.len())
                    .filter(|ends| !Ends::is_shown(ends));
                open.for_each(|ends| *ends = Some(Ends::WayOut));
            }
            if let Some(pass) = exact.filter(|_| is_needed(endings)) {
                self.conclude(prover, &pass, Then::Widen, endings);
            }
        }
    }

    /// If `pass` cannot go on for ever, says so of each loop whose head it has.
    fn conclude(
        &mut self,
        prover: &mut Prover,
        pass: &Pass,
        then: Then,
        endings: &mut [Option<Ends>],
    ) {
        let (reason, stuck) = prover.apart(|prover| {
            let mut argument = Argument::new(prover, self.task.symbols, STEPS);
            (argument.why(pass, then), argument.stuck)
        });
        let Some(reason) = reason else { return self.stuck.extend(stuck) };
        self.stuck.retain(|other| !other.heads.iter().all(|head| pass.heads.contains(head)));
        for (cut, ends) in
            self.summary.cuts.iter().zip(endings).filter(|(_, ends)| !Ends::is_shown(ends))
        {
            if let Some(at) = pass.heads.iter().position(|&head| head == cut.found.head) {
                *ends = Some(Ends::Because(reason.describe(self.task.net, at)));
            }
        }
    }

    /// Whether all that `pass` leaves open is a free choice or a fresh input.
    fn is_steerable(&self, cut: &CutLoop, pass: &Pass) -> bool {
        let visits = self.summary.visits.get(cut.visits.clone()).unwrap_or_default();
        let mut hazards = self.summary.obligations.iter().map(|own| own.hazard);
        !pass.open.is_empty()
            && visits.iter().all(|visit| visit.shut_as_else.is(false))
            && !hazards
                .any(|own| matches!(own, Hazard::Contract(step) if cut.found.steps.contains(&step)))
            && !depends_on_schedule(self.task.net, self.graph, cut)
    }
}
