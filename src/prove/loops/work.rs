//! The order in which the engines work on the loops of one activity.

use std::ops::ControlFlow;

use super::collections;
use super::distant::search_distant;
use super::ending::Inquiry;
use super::explanation::{explain, unused_invariants};
use super::families::{Family, Proposer};
use super::houdini::strengthen;
use super::invariants::Invariants;
use super::proof::LoopProof;
use super::search::search;
use super::strays::search_stray;
use super::tangles::Tangle;
use super::termination::{Ends, counter, why_it_ends};
use crate::exec::Script;
use crate::logic::{State, Term};
use crate::prove::Method;
use crate::prove::discharge::{discharge_all, discharge_end};
use crate::prove::enumeration::{QUICK, THOROUGH, Termination, enumerate};
use crate::prove::runs::Runs;
use crate::prove::sampling::sweep_constants;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Summary};

const MOST_STRAYS: usize = 4;
/// The steps for the replays after each family of invariants.
const SHORT_REPLAYS: usize = 10_000;

pub fn prove_loops(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    graph: &ControlGraph,
) -> LoopProof {
    let summary = task.summarise(graph, Loops::Cut);
    if task.options.solver == Method::Random {
        return LoopProof::default();
    }
    let topic = prover.turn_to(Some("termination"));
    let endings = summary.cuts.iter().map(|cut| counter(task, prover, &summary, cut)).collect();
    prover.turn_to(topic);
    let proposer = &Proposer::new(task, prover, graph, &summary);
    let (proof, summary) = (LoopProof::default(), &summary);
    let (inquiry, complete) = (Inquiry::new(task, graph, summary), None);
    let mut work =
        Work { task, graph, summary, proposer, prover, runs, proof, endings, inquiry, complete };
    let _ = work.in_order();
    let Work { mut proof, mut endings, complete, .. } = work;
    if let Some(passes) = complete {
        (proof.is_safe, proof.ends) = (true, true);
        endings
            .iter_mut()
            .filter(|ends| !Ends::is_shown(ends))
            .for_each(|ends| *ends = Some(Ends::Within(passes)));
    }
    proof.needs_way_out = endings.iter().any(|ends| matches!(ends, Some(Ends::WayOut)));
    explain(task, prover, runs, graph, summary, &endings, &mut proof);
    proof
}

struct Work<'a> {
    task: Task<'a>,
    graph: &'a ControlGraph,
    summary: &'a Summary<'a>,
    proposer: &'a Proposer<'a>,
    prover: &'a mut Prover,
    runs: &'a mut Runs,
    proof: LoopProof,
    endings: Vec<Option<Ends>>,
    inquiry: Inquiry<'a>,
    /// The passes that no run exceeds, if unrolling has shown that and that no run fails.
    complete: Option<usize>,
}

/// Each engine gives `Break` once nothing is left to do.
type Progress = ControlFlow<()>;

impl Work<'_> {
    /// The engines, from the cheapest to the dearest.
    fn in_order(&mut self) -> Progress {
        // The user's own invariants come first, and may make guesses needless.
        let is_annotated = self.task.net.annotations.iter().any(|note| !note.is_variant);
        if !is_annotated {
            self.prove_collections()?;
        }
        self.prove_with(Family::Counters)?;
        if self.proposer.is_tangled() {
            self.untangle()?;
        }
        if self.proposer.is_large() {
            self.prove_with(Family::Lean)?;
            self.replay_sample()?;
        }
        self.prove_with(Family::Linear)?;
        self.replay_sample()?;
        if is_annotated && !self.proof.status.is_proved() {
            self.prove_collections()?;
        }
        let [early, late] = self.proposer.dear_families();
        early.iter().take(1).try_for_each(|&family| self.prove_if_useful(family))?;
        self.try_every_run(QUICK)?;
        early.iter().skip(1).try_for_each(|&family| self.prove_if_useful(family))?;
        self.unroll(self.task.options.unroll.min(8), 0.15)?;
        for family in late {
            // Long runs cost more than the families before this one.
            if family == Family::Horn {
                self.sweep()?;
            }
            self.prove_if_useful(family)?;
        }
        self.try_every_run(THOROUGH)?;
        self.settle_endings()?;
        if self.proof.status.is_open() {
            self.unroll(self.task.options.unroll, 0.4)?;
        }
        ControlFlow::Continue(())
    }

    fn progress(&self) -> Progress {
        let is_settled = (self.proof.is_total()
            || self.proof.status.is_proved() && !self.inquiry.matters()
            || self.complete.is_some())
            && unused_invariants(self.task, self.summary, &self.proof.invariants).is_empty();
        match is_settled || !self.runs.failures.is_empty() || !self.runs.doubtful.is_empty() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn prove_if_useful(&mut self, family: Family) -> Progress {
        // Once the rest is proved, these say nothing new on why a loop ends.
        let is_idle = match family {
            Family::Horn | Family::Sums | Family::NonlinearCells | Family::Polynomial => true,
            _ => family.is_nonlinear() && !self.proposer.is_nonlinear(),
        };
        if is_idle && self.proof.status.is_proved() || self.prover.is_exhausted() {
            return ControlFlow::Continue(());
        }
        self.prove_with(family)
    }

    /// Adds the invariants of `family`, and tries again what is not yet proved.
    fn prove_with(&mut self, family: Family) -> Progress {
        match strengthen(self.proposer, self.prover, family, &mut self.proof.invariants) {
            true => self.try_again(family),
            false => ControlFlow::Continue(()),
        }
    }

    fn prove_collections(&mut self) -> Progress {
        match collections::strengthen(self.proposer, self.prover, &mut self.proof.invariants) {
            Ok(true) => self.try_again(Family::Lean),
            Ok(false) => ControlFlow::Continue(()),
            Err(failing) => self.replay(Some(&failing)).map_break(|()| self.describe_failing()),
        }
    }

    /// What the report can still say of the loops, now that a run has failed.
    fn describe_failing(&mut self) {
        let Self { task, graph, summary, .. } = *self;
        let Self { prover, proof, endings, .. } = self;
        let topic = prover.turn_to(None);
        prover.assuming(&proof.invariants.facts(summary), |prover| {
            let fails = summary.obligations.iter().map(|own| own.fails.clone());
            proof.is_safe = prover.excludes(&Term::or(fails));
            for (cut, ends) in
                summary.cuts.iter().zip(&mut *endings).filter(|(_, ends)| ends.is_none())
            {
                *ends = why_it_ends(task, prover, graph, summary, cut);
            }
        });
        prover.turn_to(topic);
        proof.ends = endings.iter().all(Ends::is_shown);
    }

    /// Tries what is not yet proved, now that there are invariants like those of `family`.
    fn try_again(&mut self, family: Family) -> Progress {
        let Self { task, graph, summary, .. } = *self;
        // While the invariants are too weak, a long run that Z3 suggests seldom fails.
        let saved = self.runs.steps_left.saturating_sub(SHORT_REPLAYS);
        self.runs.steps_left -= saved;
        self.discharge();
        self.runs.steps_left += saved;
        let Self { prover, runs, proof, endings, inquiry, .. } = self;
        let scope = prover.open();
        prover.assume(&match family {
            Family::Ceilings | Family::Sums => proof.invariants.facts(summary),
            _ => proof.invariants.linear_facts(summary),
        });
        // Only the report needs to know why a loop ends while the rest is open.
        if inquiry.matters() && (family == Family::Linear || !proof.status.is_open()) {
            let topic = prover.turn_to(Some("termination"));
            for (cut, ends) in summary.cuts.iter().zip(&mut *endings) {
                if !Ends::is_shown(ends) {
                    let share = if family.is_nonlinear() { 0.06 } else { 1.0 };
                    *ends = prover
                        .within(share, |prover| why_it_ends(task, prover, graph, summary, cut));
                }
            }
            prover.turn_to(topic);
        }
        prover.close(scope);
        if proof.status.is_proved() && !matches!(family, Family::Counters | Family::Lean) {
            inquiry.begin(prover, runs, &proof.invariants, endings);
        }
        proof.ends = endings.iter().all(Ends::is_shown);
        self.progress()
    }

    fn settle_endings(&mut self) -> Progress {
        if self.complete.is_none() {
            self.inquiry.finish(self.prover, self.runs, &self.proof, &mut self.endings);
            self.proof.ends = self.endings.iter().all(Ends::is_shown);
        }
        self.progress()
    }

    /// Tries the obligations with the invariants so far.
    fn discharge(&mut self) {
        let Self { task, summary, prover, runs, proof, .. } = self;
        if proof.status.is_proved() {
            return;
        }
        let scope = prover.open();
        prover.assume(&proof.invariants.facts(summary));
        prover.within(0.1, |prover| {
            let safety = discharge_all(*task, prover, runs, summary, &summary.obligations);
            proof.is_safe = safety.is_proved();
            proof.status = safety.and(discharge_end(*task, prover, runs, summary));
        });
        prover.close(scope);
    }

    fn is_testable(&self) -> bool {
        self.proof.status.is_open() && self.task.options.solver == Method::Auto
    }

    fn replay_sample(&mut self) -> Progress {
        let proposer = self.proposer;
        self.replay(self.is_testable().then(|| proposer.failing()).flatten())
    }

    fn replay(&mut self, failing: Option<&(State, Script)>) -> Progress {
        if self.is_testable()
            && let Some((initial, script)) = failing
        {
            let run =
                self.runs.run(self.task, initial, &mut script.clone(), script.steps.len() + 1);
            self.proof.status = self.runs.record(self.task, run).unwrap_or(self.proof.status);
        }
        self.progress()
    }

    /// Tries one invariant for all loops.
    fn untangle(&mut self) -> Progress {
        let Self { task, graph, summary, proposer, prover, proof, endings, .. } = self;
        let topic = prover.turn_to(Some("invariant"));
        let tangle = Tangle::new(*task, prover, graph, proposer.uniform());
        for cut in &summary.cuts {
            proof
                .invariants
                .inferred
                .entry(cut.found.head)
                .or_default()
                .extend(tangle.invariants.clone());
        }
        prover.turn_to(Some(crate::solver::OBLIGATION));
        if let Some(evidence) = tangle.prove(prover) {
            (proof.status, proof.is_safe) = (Status::Proved(evidence), true);
            prover.turn_to(Some("termination"));
            if let Some(measures) = tangle.measures(*task, prover) {
                let open = endings.iter_mut().filter(|ends| !Ends::is_shown(ends));
                open.for_each(|ends| *ends = Some(Ends::Falls(measures.clone())));
            }
            proof.ends = endings.iter().all(Ends::is_shown);
        }
        prover.turn_to(topic);
        self.progress()?;
        self.replay_sample()?;
        for dropped in tangle.dropped.iter().take(MOST_STRAYS) {
            if self.proof.status.is_open() {
                let Self { task, graph, prover, runs, proof, .. } = self;
                let found =
                    prover.within(0.1, |prover| search_stray(*task, prover, runs, graph, dropped));
                proof.status = found.unwrap_or(proof.status);
            }
        }
        self.progress()
    }

    /// Looks for a fault that needs more passes than can be unrolled.
    fn sweep(&mut self) -> Progress {
        if self.is_testable() {
            let found = search_distant(self.task, self.prover, self.runs, self.summary);
            let found = found.or_else(|| sweep_constants(self.task, self.runs));
            self.proof.status = found.unwrap_or(self.proof.status);
        }
        if matches!(self.proof.status, Status::Open(Reason::NoReplay)) {
            self.discharge();
        }
        self.progress()
    }

    /// Settles what is open if a `share` of the budget is enough to try all runs.
    fn try_every_run(&mut self, share: f64) -> Progress {
        let Self { task, prover, runs, proof, endings, .. } = self;
        if self.complete.is_none()
            && !proof.is_total()
            && let Some(all) = enumerate(*task, prover, runs, share)
            // Only the solver's proof shows that a graph lacks no move, and measures rest on that.
            && (all.termination == Termination::Certain
                || !all.status.is_proved()
                || self.graph.states.rows().all(|state| state.shut.is_empty()))
        {
            proof.status = all.status;
            proof.is_safe |= all.status.is_proved();
            for ends in endings.iter_mut().filter(|ends| !Ends::is_shown(ends)) {
                match all.termination {
                    Termination::Certain => *ends = Some(Ends::Tried),
                    Termination::WayOut => *ends = Some(Ends::WayOut),
                    Termination::NotShown => {}
                }
            }
            proof.ends = endings.iter().all(Ends::is_shown);
        }
        self.progress()
    }

    /// Searches up to so many `passes`, with a `share` of the budget.
    fn unroll(&mut self, passes: usize, share: f64) -> Progress {
        let Self { task, graph, prover, runs, proof, .. } = self;
        if self.complete.is_none() && !proof.is_total() {
            self.complete =
                prover.within(share, |prover| search(*task, prover, runs, graph, passes, proof));
        }
        self.progress()
    }
}

/// The cheap invariants, for work that needs no proof.
pub fn linear_invariants(task: Task, prover: &mut Prover, graph: &ControlGraph) -> Invariants {
    let summary = task.summarise(graph, Loops::Cut);
    let (proposer, mut invariants) =
        (Proposer::new(task, prover, graph, &summary), Invariants::default());
    strengthen(&proposer, prover, Family::Linear, &mut invariants);
    invariants
}
