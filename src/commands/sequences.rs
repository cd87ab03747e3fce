//! `tests` on a system of machines: sequences of events that cover every transition.

use super::check::machines::{Passage, check_system, finding_of, runs_to_transitions, unexpected};
use super::{Checks, Selection};
use crate::base::Diagnostic;
use crate::base::text::counted;
use crate::exec::{Candidates, Conditions, Offer, Script, Simulation, Taken};
use crate::logic::{OrderedMap, Set, State};
use crate::outcome::{
    Code, Counterexample, CoverageRow, Expected, Finding, Kind, PathListing, Severity, Step,
    TestCase, TestPath, Verdict, Witness,
};
use crate::program::Context;
use crate::program::machines::{Ensemble, Guard, Refused, systems};
use crate::system::machines::Plan;

/// The steps among which the next transition that is not covered is looked for.
const NEARBY: usize = 2_000;
/// Past so many steps a sequence is not carried on, since a long one is hard to follow when it fails.
const LONG: usize = 200;

/// A drawn transition. One instance of its machine is enough to cover it.
struct Target {
    name: String,
    passage: Passage,
    is_covered: bool,
}

impl Target {
    fn is_wanted(&self) -> bool {
        !self.is_covered && !matches!(self.passage, Passage::Never)
    }
}

/// A listing for each system that has a meaning, and the errors of the others. Each has `most` sequences at most.
pub fn test_sequences(
    context: Context,
    selection: &Selection,
    checks: &Checks,
    most: usize,
) -> Result<(Vec<PathListing>, Vec<Diagnostic>), Vec<Diagnostic>> {
    let (mut listings, mut errors) = (Vec::new(), Vec::new());
    for system in systems(context, &[], selection.machine.as_deref())? {
        match system {
            Ok(ensemble) => match listing(&ensemble, checks, most, &context.model.file) {
                Ok(listing) => listings.push(listing),
                Err(error) => errors.push(error),
            },
            Err(Refused { id, name, errors, reasons, .. }) if errors.is_empty() => {
                listings.push(PathListing {
                    kind: Kind::Machines,
                    activity: (id, name),
                    verdict: Some(Verdict::Unknown),
                    findings: reasons,
                    ..PathListing::default()
                })
            }
            Err(refused) => errors.extend(refused.errors),
        }
    }
    Ok((listings, errors))
}

fn listing(
    ensemble: &Ensemble,
    checks: &Checks,
    most: usize,
    file: &str,
) -> Result<PathListing, Diagnostic> {
    checks.progress.set(&ensemble.name);
    let outcome = check_system(ensemble, checks, file)?;
    let plans = Plan::all(ensemble, false);
    let mut cover =
        Cover { ensemble, targets: OrderedMap::default(), candidates: Candidates::of(&plans) };
    cover.add_targets(checks);
    let conditions = Conditions { queue: checks.queue, quiet: checks.quiet };
    let tests = cover.sequences(&|shared| Simulation::new(&plans, conditions, shared), most);
    let mut findings = outcome.findings;
    findings.retain(|finding| finding.severity != Severity::Warning);
    let (mut missed, mut open) = (Vec::new(), 0);
    for (at, target) in cover.targets.values().enumerate().filter(|(_, own)| !own.is_covered) {
        let why = match target.passage {
            Passage::Never => "no run takes it",
            _ if tests.len() == most => "`--max-paths` was reached",
            _ if outcome.verdict == Verdict::Violated => {
                "no run was found that takes it and has no fault"
            }
            _ => "no run was found that takes it",
        };
        open += usize::from(target.is_wanted());
        missed.push((at, target.name.clone(), why.to_owned()));
    }
    if open > 0 && outcome.verdict == Verdict::Proved {
        let message =
            format!("the sequences lack {} that some run may take", counted(open, "transition"));
        findings.push(Finding::new(Code::Limit, message).help("raise `--max-paths` or `--effort`"));
    }
    let (targets, covered) = (cover.targets.len().into(), cover.targets.len() - missed.len());
    Ok(PathListing {
        kind: Kind::Machines,
        activity: (ensemble.id.clone(), ensemble.name.clone()),
        tests,
        coverage: CoverageRow {
            criterion: "transition",
            targets,
            covered,
            missed,
            pairs: Vec::new(),
        },
        verdict: Some(outcome.verdict),
        findings,
        ..PathListing::default()
    })
}

struct Cover<'e> {
    ensemble: &'e Ensemble,
    /// By the ids in the model.
    targets: OrderedMap<&'e str, Target>,
    candidates: Candidates,
}

type Run<'p> = Simulation<'p, 'p>;

impl<'e> Cover<'e> {
    fn add_targets(&mut self, checks: &Checks) {
        for (id, part, passage) in runs_to_transitions(self.ensemble, checks) {
            let instance = &self.ensemble.instances[id];
            let part = &instance.chart.parts[part];
            if let Passage::Run(run) = &passage {
                self.candidates.0.extend(run.witness.inputs.iter().cloned());
            }
            let name = format!("{} of `{}`", part.description, instance.name);
            let fresh = Target { name, passage: Passage::Never, is_covered: false };
            let target = self.targets.entry(&part.id).or_insert(fresh);
            if !matches!((&target.passage, &passage), (Passage::Run(_), _) | (_, Passage::Never)) {
                target.passage = passage;
            }
        }
    }

    /// Each goes on to the nearest transition that is not covered, for as long as there is one.
    fn sequences<'p>(&mut self, start: &dyn Fn(&State) -> Run<'p>, most: usize) -> Vec<TestPath> {
        let (mut tests, mut at) = (Vec::new(), 0);
        // The first states near which nothing is left to cover.
        let mut exhausted = Set::default();
        // The run to a far transition passes nearer ones too.
        let mut order: Vec<(&str, usize)> = (self.targets.iter())
            .map(|(id, own)| {
                (*id, if let Passage::Run(run) = &own.passage { run.steps.len() } else { 0 })
            })
            .collect();
        order.sort_by_key(|(_, steps)| std::cmp::Reverse(*steps));
        while let Some(target) =
            order.get(at).and_then(|(id, _)| self.targets.get(id)).filter(|_| tests.len() < most)
        {
            let known = match &target.passage {
                Passage::Run(run) => Some(run),
                _ => None,
            };
            let shared = self.ensemble.shared.iter();
            let shared = shared.filter_map(|(var, _)| {
                Some((var.clone(), known?.initial.get(var.name())?.clone()))
            });
            let first = target
                .is_wanted()
                .then(|| start(&shared.collect()))
                .filter(|own| own.audit().is_none());
            let run = first.clone().and_then(|first| {
                let nearby = (!exhausted.contains(&first.snapshot()))
                    .then(|| self.further(&first))
                    .flatten();
                exhausted.extend(nearby.is_none().then(|| first.snapshot()));
                nearby.or_else(|| replayed(first, known?))
            });
            match first.zip(run.filter(|run| self.covers_more(&run.run.steps))) {
                Some((first, run)) => tests.push(self.sequence(first, run)),
                None => at += 1,
            }
        }
        tests
    }

    fn covers_more(&self, steps: &[Step]) -> bool {
        let mut passed = steps.iter().flat_map(|step| &step.drawn);
        passed.any(|id| self.targets.get(id.as_str()).is_some_and(|own| !own.is_covered))
    }

    /// `from`, and then the fewest steps to one that covers more. They have no fault, and give an
    /// outside event only to a system that is quiet, as a tester can. To end a machine comes last.
    fn further<'p>(&self, from: &Run<'p>) -> Option<Run<'p>> {
        let first = Simulation { run: Counterexample::default(), ..from.clone() };
        let (mut seen, mut ending) = (Set::from_iter([first.snapshot()]), None);
        // Each state, with the number of the one before it. Its run is only the step between the two.
        let mut states = vec![(first, 0)];
        let (mut found, mut tried) = (None, 0);
        self.targets.values().find(|own| own.is_wanted())?;
        for at in 0.. {
            let Some((state, _)) = states.get(at).filter(|_| found.is_none() && tried < NEARBY)
            else {
                break;
            };
            let state = Simulation { run: Counterexample::default(), ..state.clone() };
            for next in self.steps(&state).filter(|own| own.1.is_none()).map(|own| own.0) {
                tried += 1;
                let ended =
                    |own: &Run| own.configurations.rows().filter(|own| own.is_gone()).count();
                let is_goal = self.covers_more(&next.run.steps);
                if is_goal {
                    let goal = if ended(&next) > ended(&state) { &mut ending } else { &mut found };
                    goal.get_or_insert(states.len());
                }
                if is_goal || seen.insert(next.snapshot()) {
                    states.push((next, at));
                }
            }
        }
        let before = |&at: &usize| Some(states.get(at)?.1).filter(|&own| own > 0);
        let way: Vec<usize> = std::iter::successors(Some(found.or(ending)?), before).collect();
        way.into_iter()
            .rev()
            .try_fold(from.clone(), |run, at| replayed(run, &states.get(at)?.0.run))
    }

    /// The system after each step that a tester can bring about, with the step's fault if it has one.
    fn steps<'p>(&self, from: &Run<'p>) -> impl Iterator<Item = (Run<'p>, Option<Code>)> {
        let is_outside = |own: &Offer| from.plans[own.instance].comes_from_outside(own.stimulus);
        let mut offers: Vec<_> = from.offers().into_iter().enumerate().collect();
        // One order of the machines' own steps is enough. What needs another has a run of its own.
        if let Some(&(_, inside)) = offers.iter().find(|(_, own)| !is_outside(own)) {
            offers.retain(|(_, own)| own.instance == inside.instance && !is_outside(own));
        }
        let ways =
            offers.into_iter().flat_map(|offer| from.variations(offer, &[], &self.candidates).ways);
        ways.map(|(next, taken)| {
            let fault = match taken {
                Taken::Unexpected => Some(unexpected(&next)),
                Taken::Stopped(mishap) => Some(finding_of(&next, &mishap)),
                _ => next.audit().map(|mishap| finding_of(&next, &mishap)),
            };
            (next, fault.map(|finding| finding.code))
        })
    }

    fn sequence(&mut self, first: Run, mut run: Run) -> TestPath {
        let (mut covers, mut fault) = (Vec::new(), None);
        self.note(&run.run.steps, &mut covers);
        while let Some(longer) = (run.run.steps.len() < LONG).then(|| self.further(&run)).flatten()
        {
            run = longer;
            self.note(&run.run.steps, &mut covers);
        }
        // The machines finish what the last event began, unless they never do.
        let (mut seen, most) = (Set::default(), run.run.steps.len() + LONG + run.plans.len());
        while fault.is_none()
            && !run.is_quiet()
            && run.run.steps.len() < most
            && seen.insert(run.snapshot())
        {
            let Some(next) = self.steps(&run).min_by_key(|(_, fault)| fault.is_some()) else {
                break;
            };
            (run, fault) = next;
        }
        if fault.is_none() {
            self.note(&run.run.steps, &mut covers);
        }
        let Counterexample { initial, mut last, mut steps, witness, .. } = run.shown();
        mark_early(first, &witness, &mut steps);
        last.0.retain(|(_, value)| value.is_some() && self.ensemble.notes.unexplained.is_empty());
        let charts = self.ensemble.instances.rows().map(|own| &own.chart);
        let prose = charts.flat_map(|chart| {
            let prose = chart.segments.rows().filter(|own| own.guard == Guard::Prose);
            prose.filter_map(|own| Some(&chart.parts[own.part?].id))
        });
        let prose: Set<&String> = prose.collect();
        let case = TestCase {
            inputs: initial,
            witness,
            scenarios: Vec::new(),
            expected: Expected { values: last, condition: None, parts: Vec::new() },
            fault: fault.map(|code| code.name().to_owned()),
            rests_on_prose: steps.iter().flat_map(|step| &step.drawn).any(|id| prose.contains(id)),
        };
        TestPath {
            path: None,
            steps,
            covers,
            finished: fault.is_none() && run.is_quiet(),
            case: Some(case),
        }
    }

    /// Adds the names of the targets that `steps` are the first to cover.
    fn note(&mut self, steps: &[Step], covers: &mut Vec<String>) {
        for id in steps.iter().flat_map(|step| &step.drawn) {
            if let Some(target) = self.targets.get_mut(id.as_str()).filter(|own| !own.is_covered) {
                target.is_covered = true;
                covers.push(target.name.clone());
            }
        }
    }
}

/// Notes which of the `steps` from `run` on come while the machines still have steps of their own.
fn mark_early(mut run: Run, witness: &Witness, steps: &mut [Step]) {
    let mut script = Script::from(witness);
    for turn in steps.iter_mut().filter_map(|step| step.turn.as_mut()) {
        turn.is_early = !run.is_quiet();
        let Some(number) = script.choices.pop_front().and_then(|own| own.checked_sub(1)) else {
            break;
        };
        run.take(number, &mut script);
    }
}

/// `run`, and then the steps of `more`.
fn replayed<'p>(mut run: Run<'p>, more: &Counterexample) -> Option<Run<'p>> {
    let mut script = Script::from(&more.witness);
    while let Some(number) = script.choices.pop_front() {
        if !matches!(run.take(number.checked_sub(1)?, &mut script), Taken::Done) {
            return None;
        }
    }
    Some(run)
}
