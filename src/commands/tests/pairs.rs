//! MC/DC: for each condition of each guard, two runs in which it alone changes the guard.
//!
//! The solver proposes two evaluations, and a run for each. Only what the interpreter evaluates counts.

use super::samples::is_usable;
use super::{CaseFinder, Depths};
use crate::exec::{Machine, Run, Script};
use crate::logic::{Map, OrderedMap, Stage, Symbol, Term, Type, Value, Var};
use crate::outcome::Pair;
use crate::paths::{Evaluation, Guard};
use crate::solver::{Answer, Model};
use crate::symbolic::Summary;
use crate::system::{Net, TransitionId};
use crate::witness::shrink::smallest;

/// The evaluations that are tried as one half of a new pair, to save a test.
const MOST_REUSED: usize = 16;

/// The terms whose values a summary must have at each step of `guards`.
pub fn watched(guards: &[Guard]) -> Map<TransitionId, Vec<Term>> {
    let mut all: Map<TransitionId, Vec<Term>> = Map::default();
    for guard in guards {
        guard.steps.iter().for_each(|&step| all.entry(step).or_default().extend(facets(guard)));
    }
    all
}

/// That the guard is true, and for each condition, that it is defined and that it is true.
fn facets(guard: &Guard) -> Vec<Term> {
    let each = guard.conditions.iter().flat_map(|own| [own.is_defined(), own.is_true()]);
    [guard.term.is_true()].into_iter().chain(each).collect()
}

/// The `facets` of one evaluation, as terms.
#[derive(Clone)]
struct Facets(Vec<Term>);

impl Facets {
    fn open(guard: &Guard, name: &str) -> Self {
        let symbol = |at| Var::new(&format!("{name} facet {at}"), &Type::Bool, Stage::Given);
        Self((0..=2 * guard.conditions.len()).map(|at| symbol(at).term().clone()).collect())
    }

    fn of(evaluation: &Evaluation) -> Self {
        let each = evaluation.conditions.iter().flat_map(|own| [own.is_some(), *own == Some(true)]);
        Self([evaluation.outcome].into_iter().chain(each).map(Term::bool).collect())
    }

    fn in_model(&self, model: &Model) -> Option<Self> {
        let truth = |term| model.value(term).as_ref().and_then(Value::as_bool).map(Term::bool);
        self.0.iter().map(truth).collect::<Option<_>>().map(Self)
    }

    /// What [`Evaluation::shows`] says.
    fn shows(&self, other: &Self, at: usize) -> Term {
        let (Some((outcome, here)), Some((its, there))) =
            (self.0.split_first(), other.0.split_first())
        else {
            return Term::bool(false);
        };
        let pairs = here.as_chunks().0.iter().zip(there.as_chunks().0).enumerate();
        let each =
            pairs.map(|(own, ([is_defined, is_true], [has_value, holds]))| match own == at {
                true => Term::and([
                    is_defined.clone(),
                    is_true.clone(),
                    has_value.clone(),
                    holds.negated(),
                ]),
                false => is_defined.both(has_value).implies(&same(is_true, holds)),
            });
        Term::and(each.chain([same(outcome, its).negated()]))
    }

    /// That a run of `summary` evaluates `guard` so.
    fn occur(&self, guard: &Guard, summary: &Summary) -> Term {
        let facets = facets(guard);
        let sightings = summary.sightings.iter().filter(|own| guard.steps.contains(&own.step));
        Term::or(sightings.map(|sighting| {
            let values = facets.iter().filter_map(|facet| sighting.values.get(facet));
            sighting.happens.both(&Term::and(values.zip(&self.0).map(|(a, b)| same(a, b))))
        }))
    }
}

fn same(a: &Term, b: &Term) -> Term {
    a.choose(b, &b.negated())
}

/// `term` of a second run, which has no symbol in common with the first.
fn of_twin(term: &Term) -> Term {
    term.rename(|var| {
        let symbol = Symbol { scope: var.symbol().scope | 1 << 30, ..var.symbol().clone() };
        (!matches!(var.stage(), Stage::Bound(_))).then(|| Var::of(symbol, var.ty()))
    })
}

/// The runs so far, and how they evaluate the guards.
struct Evidence<'g> {
    guards: &'g [Guard],
    /// By step, the positions of the guards that it evaluates.
    at_step: Map<TransitionId, Vec<usize>>,
    runs: Vec<Run>,
    /// For each guard its evaluations, each with the first run that has it.
    seen: Vec<OrderedMap<Evaluation, usize>>,
}

impl<'g> Evidence<'g> {
    fn new(guards: &'g [Guard]) -> Self {
        let mut at_step: Map<TransitionId, Vec<usize>> = Map::default();
        for (at, guard) in guards.iter().enumerate() {
            guard.steps.iter().for_each(|&step| at_step.entry(step).or_default().push(at));
        }
        Self { guards, at_step, runs: Vec::new(), seen: vec![OrderedMap::default(); guards.len()] }
    }

    fn evaluations(&self, net: &Net, run: &Run) -> Vec<(usize, Evaluation)> {
        let (mut machine, mut script) =
            (Machine::new(net, &run.initial), Script::from(&run.witness));
        let mut found = Vec::new();
        for &step in &run.steps {
            for &at in self.at_step.get(&step).into_iter().flatten() {
                let evaluation = self.guards.get(at).and_then(|own| own.evaluation(&machine.state));
                found.extend(evaluation.map(|own| (at, own)));
            }
            if machine.fire(step, &mut script).is_err() {
                break;
            }
        }
        found
    }

    /// Keeps `run` if it has a new evaluation.
    fn add(&mut self, net: &Net, run: Run) {
        let mut is_new = false;
        for (at, evaluation) in self.evaluations(net, &run) {
            if let Some(seen) = self.seen.get_mut(at) {
                is_new |= *seen.entry(evaluation).or_insert(self.runs.len()) == self.runs.len();
            }
        }
        self.runs.extend(is_new.then_some(run));
    }

    fn of(&self, guard: usize) -> impl Iterator<Item = (&Evaluation, &usize)> {
        self.seen.get(guard).into_iter().flatten()
    }

    /// An evaluation in which the condition is true and one in which it is false, each with its run.
    fn halves(&self, guard: usize, condition: usize) -> Option<[(&Evaluation, &usize); 2]> {
        self.of(guard).find_map(|first| {
            Some([first, self.of(guard).find(|(other, _)| first.0.shows(other, condition))?])
        })
    }

    fn pair(&self, guard: usize, condition: usize) -> Option<[usize; 2]> {
        Some(self.halves(guard, condition)?.map(|(_, &run)| run))
    }
}

impl CaseFinder<'_> {
    /// A row for each condition of the `guards`, and the runs that the rows speak of.
    pub(super) fn pairs(&mut self, depths: &Depths, guards: &[Guard]) -> (Vec<Pair>, Vec<Run>) {
        let (mut evidence, mut rows) = (Evidence::new(guards), Vec::new());
        for (at, guard) in guards.iter().enumerate() {
            for condition in 0..guard.conditions.len() {
                let is_open = evidence.pair(at, condition).is_none();
                let why = is_open
                    .then(|| self.look_for_pair(depths, &mut evidence, (at, guard), condition));
                rows.push((at, guard, condition, why.unwrap_or_default()));
            }
        }
        // A run for a later condition may complete an earlier pair.
        let row =
            |(number, (at, guard, condition, why)): (usize, (usize, &Guard, usize, String))| Pair {
                id: format!("C{}", number + 1),
                condition: guard.conditions.get(condition).map(Term::to_string).unwrap_or_default(),
                guard: guard.name.clone(),
                tests: evidence.pair(at, condition).ok_or(why),
            };
        (rows.into_iter().enumerate().map(row).collect(), evidence.runs)
    }

    /// Adds runs for the condition to `evidence`. It returns what to say if they do not show it.
    fn look_for_pair(
        &mut self,
        depths: &Depths,
        evidence: &mut Evidence,
        (at, guard): (usize, &Guard),
        condition: usize,
    ) -> String {
        const IMPOSSIBLE: &str =
            "impossible: on no two valid inputs does it alone change the guard";
        let (net, most) = (self.task.net, self.task.options.max_paths);
        if evidence.runs.len() >= most {
            return "not found: `--max-paths` was reached".to_owned();
        }
        // A step in prose may give the guard other values than the summaries know.
        let has_prose = net.transitions.ids().any(|step| net.is_unexplained(step));
        let [first, second] = ["first", "second"].map(|name| Facets::open(guard, name));
        let valid = net.process.valid_inputs();
        let both = |summary: &Summary, given: &Term| {
            let twin =
                of_twin(&Term::and([valid.clone(), given.clone(), second.occur(guard, summary)]));
            let second = Facets(second.0.iter().map(of_twin).collect());
            let shown = first.shows(&second, condition);
            (Term::and([given.clone(), first.occur(guard, summary), twin, shown]), second)
        };
        let (mut tried, mut is_impossible) = (0, false);
        for (depth, (passes, summary)) in depths.unrolled.iter().enumerate() {
            let beyond = Term::or(summary.beyond.iter().cloned());
            let is_whole = self.prover.probe(&beyond).is_never();
            // Runs that end well are best, but those that fail later still evaluate the guard.
            let failing =
                (is_whole || depth + 1 == depths.unrolled.len()).then(|| Term::bool(true));
            for given in [summary.ends().both(&summary.safe)].into_iter().chain(failing) {
                let halves = evidence.of(at).take(MOST_REUSED).map(|(own, _)| Facets::of(own));
                let fits = Term::or(halves.flat_map(|half| {
                    [half.shows(&first, condition), first.shows(&half, condition)]
                }));
                if let Some(run) = self.run_with(
                    summary,
                    &Term::and([fits, given.clone(), first.occur(guard, summary)]),
                ) {
                    evidence.add(net, run);
                }
                if evidence.pair(at, condition).is_some() {
                    return String::new();
                } else if evidence.runs.len() + 2 > most {
                    return "not found: `--max-paths` was reached".to_owned();
                }
                let (question, second) = both(summary, &given);
                let answer = self.prover.probe(&question);
                is_impossible = is_whole && given.is(true) && answer.is_never();
                let Answer::Example(model) = answer else { continue };
                for half in [first.in_model(&model), second.in_model(&model)].into_iter().flatten()
                {
                    if let Some(run) =
                        self.run_with(summary, &given.both(&half.occur(guard, summary)))
                    {
                        evidence.add(net, run);
                    }
                }
                if evidence.pair(at, condition).is_some() {
                    return String::new();
                }
            }
            tried = *passes;
            if is_whole {
                break;
            }
        }
        let graph = depths.analysis.graph;
        is_impossible = is_impossible
            || graph.has_loops()
                && self
                    .prover
                    .probe(&both(&depths.cut, &depths.analysis.facts(&depths.cut)).0)
                    .is_never();
        let is_contradictory = || {
            let (anywhere, twin) =
                (Facets(facets(guard)), Facets(facets(guard).iter().map(of_twin).collect()));
            anywhere.shows(&twin, condition)
        };
        if is_impossible && !has_prose && !graph.postpones
            || self.prover.probe(&is_contradictory()).is_never()
        {
            return IMPOSSIBLE.to_owned();
        }
        self.sample_pair(evidence, at, condition);
        if is_impossible && has_prose {
            "not found: there is no pair unless a step in prose changes a value".to_owned()
        } else if graph.has_loops() {
            format!("not found with at most {tried} passes of each loop")
        } else {
            "not found: Z3 gave no inputs that could be replayed".to_owned()
        }
    }

    /// Adds the runs of a pair among the samples, if they have one.
    fn sample_pair(&self, evidence: &mut Evidence, guard: usize, condition: usize) {
        let (net, mut sampled) = (self.task.net, Evidence::new(evidence.guards));
        evidence.runs.iter().chain(self.samples()).for_each(|run| sampled.add(net, run.clone()));
        for (wanted, _) in sampled.halves(guard, condition).into_iter().flatten() {
            let has = |run: &Run| sampled.evaluations(net, run).contains(&(guard, wanted.clone()));
            if evidence.of(guard).all(|(own, _)| own != wanted) {
                self.sample(has).into_iter().for_each(|run| evidence.add(net, run));
            }
        }
    }

    fn run_with(&mut self, summary: &Summary, condition: &Term) -> Option<Run> {
        let model = self.prover.probe(condition).example()?;
        let model = smallest(self.prover, condition, &self.task.unknowns(summary), model);
        let run = self.runs.replay(self.task, summary, &model)?;
        is_usable(self.task, &run).then_some(run)
    }
}
