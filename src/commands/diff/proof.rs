//! What the solver is asked: that the versions never part, where they do, and that one never stops.

use super::product::{Parting, Product};
use super::versions::{Version, Versions};
use crate::base::closure;
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::{Map, State, Term, Value};
use crate::paths::Paths;
use crate::prove::Options;
use crate::prove::contract::Contract;
use crate::prove::loops::exclude;
use crate::prove::task::Task;
use crate::solver::{Model, Proof, Prover};
use crate::symbolic::{CutLoop, Loops, StateId, Summary, Symbols, Walker, values_read};
use crate::system::Net;

/// A prover that assumes the inputs which both versions allow.
pub fn prover(versions: &Versions, options: &Options) -> Prover {
    let mut prover = Prover::new(options.effort);
    prover.assume(&versions.process.valid_inputs());
    prover
}

fn with_task<T>(
    version: &Version,
    net: &Net,
    symbols: &Symbols,
    options: &Options,
    work: impl FnOnce(Task) -> T,
) -> T {
    let (activity, contract) = (version.activity, &Contract::bare(&net.process));
    work(Task {
        net,
        activity,
        options,
        paths: &Paths::new(activity, &net.skeleton),
        contract,
        symbols,
    })
}

impl Product {
    pub fn unrolled(&self, passes: usize) -> Summary<'_> {
        Walker::new(&self.net, &self.graph, Loops::Unrolled(passes), &Symbols::total()).summarise()
    }

    /// That a run of `summary` parts for a reason that `counts`.
    pub fn parts(&self, summary: &Summary, counts: impl Fn(Parting) -> bool) -> Term {
        let is_parting = |step| self.partings.get(&step).is_some_and(|&why| counts(why));
        Term::or(
            summary
                .visits
                .iter()
                .filter(|visit| is_parting(visit.passing.step))
                .map(|visit| visit.taken.clone()),
        )
    }

    /// Whether a run may come round to the head of `cut` with one version waiting all the while.
    fn may_circle_alone(&self, prover: &mut Prover, summary: &Summary, cut: &CutLoop) -> bool {
        let visits = summary.visits.get(cut.visits.clone()).unwrap_or_default();
        let mut taken: Map<_, Vec<Term>> = Map::default();
        visits.iter().for_each(|visit| {
            taken.entry(visit.passing.step).or_default().push(visit.taken.clone())
        });
        let mut after = |state: StateId| -> Vec<StateId> {
            let moves =
                self.graph.states[state].moves.iter().filter(|next| cut.found.holds(next.to));
            // The move that only reads values is no step of either version.
            let is_quiet = |step| self.alone.contains(&step) || self.reads.contains(&step);
            let mut may_happen = |step| {
                !prover.probe(&Term::or(taken.get(&step).cloned().unwrap_or_default())).is_never()
            };
            moves
                .filter(|next| is_quiet(next.step) && may_happen(next.step))
                .map(|next| next.to)
                .collect()
        };
        !self.alone.is_empty()
            && closure(after(cut.found.head), &mut after).contains(&cut.found.head)
    }

    /// A proof that the versions are the same.
    pub fn proof(
        &self,
        versions: &Versions,
        options: &Options,
        is_thorough: bool,
    ) -> Option<Proof> {
        let (symbols, prover) = (&Symbols::total(), &mut prover(versions, options));
        let summary = Walker::new(&self.net, &self.graph, Loops::Cut, symbols).summarise();
        let parts = self.parts(&summary, |_| true);
        if summary.cuts.is_empty() || parts.is(false) && self.alone.is_empty() {
            return prover.find(&parts).proof();
        }
        let must_end =
            |prover: &mut Prover, cut: &CutLoop| self.may_circle_alone(prover, &summary, cut);
        with_task(&versions.each.new, &self.net, symbols, options, |task| {
            exclude(task, prover, (&self.graph, &summary), &parts, &must_end, is_thorough)
        })
    }
}

/// That `summary` has every run, and that none of them parts.
pub fn is_exhausted(product: &Product, summary: &Summary, prover: &mut Prover) -> Option<Proof> {
    let goes_on = Term::or(summary.beyond.iter().cloned());
    if summary.truncated || !prover.probe(&goes_on).is_never() {
        return None;
    }
    prover.find(&product.parts(summary, |_| true)).proof()
}

/// The values that the run of `model` reads.
pub fn reads(summary: &Summary, model: &Model) -> Vec<Value> {
    let taken = summary
        .visits
        .iter()
        .filter(|visit| !visit.choices.is_empty() && model.truth(&visit.taken) == Some(true));
    let choices: Vec<_> = taken.flat_map(|visit| &visit.choices).collect();
    let values = model.state(choices.iter().flat_map(|choice| &choice.symbols)).unwrap_or_default();
    values_read(choices, &values)
}

/// That the variables have the values of `state`.
pub fn exactly(inputs: &[crate::logic::Var], state: &State) -> Term {
    Term::and(inputs.iter().map(|var| match state.get(var) {
        Some(value) => var.has_value().both(&var.term().equals(&Term::value(value.clone()))),
        None => var.has_value().negated(),
    }))
}

/// A proof that no run of `version` from `initial` ends or fails.
pub fn never_stops(version: &Version, initial: &State, options: &Options) -> Option<Proof> {
    let (net, symbols, mut prover) =
        (&version.net, &Symbols::default(), Prover::new(options.effort));
    let graph =
        control_graph(&mut Dependence::new(net), Schedule::Reduced, 2_000, &mut prover).ok()?;
    let inputs: Vec<_> = net.process.initial().map(|(_, var)| var.clone()).collect();
    prover.assume(&exactly(&inputs, &version.initial(initial)));
    let summary = Walker::new(net, &graph, Loops::Cut, symbols).summarise();
    let stops =
        Term::or(summary.obligations.iter().map(|own| own.fails.clone()).chain([summary.ends()]));
    with_task(version, net, symbols, options, |task| {
        exclude(task, &mut prover, (&graph, &summary), &stops, &|_, _| false, false)
    })
}
