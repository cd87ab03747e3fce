//! One path at a time: its inputs, its scenario, and whether it meets the specification.

use crate::logic::{Map, Op, OrderedSet, Stage, Term, Var};
use crate::outcome::{Code, Derivation, Match};
use crate::paths::{Path, Stop};
use crate::prove::Method;
use crate::prove::analysis::{Analysis, along};
use crate::prove::derivation::{derivation, is_straight};
use crate::prove::discharge::{discharge_all, discharge_end};
use crate::prove::matching::{Estimate, InputSet, Matching, matching};
use crate::prove::merge_facts::has_many_merges;
use crate::prove::runs::Runs;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::{Answer, Proof, Prover, is_hard};
use crate::symbolic::{Hazard, Loops, Summary};

pub struct Examined {
    pub path: Path,
    /// When a run follows it, over the initial state and the summary's open symbols.
    pub condition: Term,
    pub matching: Matching,
    pub status: Status,
    /// The guards in prose that it passes.
    pub prose: Vec<String>,
    /// Whether it passes prose that may change a result.
    pub informal: bool,
    pub derivations: Vec<Derivation>,
}

fn depth(summary: &Summary) -> usize {
    summary.cuts.iter().map(|cut| cut.depth).max().unwrap_or(0)
}

fn estimate(
    task: Task,
    analysis: &Analysis,
    path: &Path,
    summary: &Summary,
    condition: &Term,
) -> Estimate {
    // Each level of nesting multiplies the size of an unrolled formula, and where the loops
    // themselves choose the path, matching has to quantify over all of it.
    let depth = depth(summary);
    let is_chosen_inside = || {
        let vars = Term::or(summary.leaves.iter().cloned()).vars();
        summary.cuts.iter().any(|cut| cut.depth > 0 && vars.contains(&cut.holds))
    };
    let is_dear =
        depth > 4 || summary.cuts.len() > 2 && !task.options.exact_matching && is_chosen_inside();
    if is_dear && task.paths.count() > 1u8.into() {
        let [at_least, at_most] = [false, true].map(|own| InputSet::new(Term::bool(own), &[]));
        return Estimate { at_least, at_most };
    }
    let facts = analysis.facts(summary);
    let at_most = InputSet::new(condition.both(&facts), &summary.open);
    if summary.cuts.is_empty() && !analysis.loose {
        return Estimate { at_least: at_most.clone(), at_most };
    }
    // Where every run ends, an input from which none leaves the path is one of the path's.
    let leaves =
        InputSet::new(Term::or(summary.leaves.iter().cloned()).both(&facts), &summary.open);
    let is_single = !task.net.skeleton.is_concurrent() || task.paths.count() == 1u8.into();
    let stays =
        if analysis.always_ends && is_single { leaves.excluded() } else { Term::bool(false) };
    if stays.is(true) {
        return Estimate {
            at_least: InputSet::new(stays.clone(), &[]),
            at_most: InputSet::new(stays, &[]),
        };
    } else if analysis.loose {
        return Estimate { at_least: InputSet::new(stays, &[]), at_most };
    }
    let passes = if depth > 2 { 1 } else { 3 };
    let (unrolled, follows) = along(task, analysis, path, Loops::Unrolled(passes));
    Estimate { at_least: InputSet::new(Term::or([follows, stays]), &unrolled.open), at_most }
}

/// Matches `path`, and judges it unless `whole` already says that all paths are right.
pub fn examine(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: &Analysis,
    path: Path,
    whole: Option<Status>,
) -> Examined {
    let own = along(task, analysis, &path, Loops::Cut);
    examine_runs(task, prover, runs, analysis, path, own, whole.filter(|whole| whole.is_proved()))
}

/// Examines the `paths` of an activity that has the status `whole`. Where that is no proof, most are still right.
pub fn examine_all(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: &Analysis,
    paths: &[&Path],
    whole: Status,
) -> Vec<Examined> {
    const TOGETHER: usize = 100;
    let mut examined = Vec::new();
    let is_worth = !whole.is_proved()
        && task.options.shortcuts.batches
        && task.options.solver != Method::Random
        && analysis.is_safe;
    for paths in paths.chunks(if is_worth { TOGETHER } else { 1 }) {
        let has_failed =
            |path: &Path| runs.failures.iter().any(|failure| failure.path.as_ref() == Some(path));
        let each: Vec<_> = paths
            .iter()
            .map(|path| (has_failed(path), along(task, analysis, path, Loops::Cut)))
            .collect();

        let faults = each.iter().map(|(has_failed, (summary, condition))| {
            let any = || {
                Term::or(
                    task.final_obligations(summary).into_iter().map(|obligation| obligation.fails),
                )
            };
            (is_worth && !has_failed)
                .then(|| Term::and([condition.clone(), analysis.facts(summary), any()]))
        });
        let proofs = prove_most(task, prover, faults.collect());
        for ((&path, (has_failed, own)), proof) in paths.iter().zip(each).zip(proofs) {
            let known = if has_failed {
                Some(Status::Refuted)
            } else {
                proof.map(Status::Proved).or(Some(whole).filter(|whole| whole.is_proved()))
            };
            examined.push(examine_runs(task, prover, runs, analysis, path.clone(), own, known));
        }
    }
    examined
}

/// One proof for all the `faults` that cannot happen, once the few that can are set aside.
fn prove_most(
    task: Task,
    prover: &mut Prover,
    mut faults: Vec<Option<Term>>,
) -> Vec<Option<Proof>> {
    const FEW: usize = 6;
    if faults.iter().all(Option::is_none) {
        return vec![None; faults.len()];
    }
    // A switch for each lets the solver keep the one large formula, and what it has learnt of it.
    let switches: Vec<Term> =
        faults.iter().map(|_| task.symbols.bool("path asked").term().clone()).collect();
    let switched = faults
        .iter()
        .zip(&switches)
        .filter_map(|(fault, switch)| Some(switch.both(fault.as_ref()?)));
    let any = factored(switched.collect());
    // It stands for many probes, so it gets their budget unless Z3 may well lose it.
    let ask = if any.has_data() || is_hard(&any) { Prover::probe } else { Prover::find };
    let proof = prover.assuming(&any, |prover| {
        for _ in 0..FEW {
            let model = match ask(prover, &Term::bool(true)) {
                Answer::Example(model) => model,
                other => return other.proof(),
            };
            for (fault, switch) in faults.iter_mut().zip(&switches) {
                if fault.take_if(|fault| model.truth(fault) != Some(false)).is_some() {
                    prover.assume(&switch.negated());
                }
            }
        }
        None
    });
    faults.iter().map(|fault| fault.as_ref().and(proof)).collect()
}

/// The path is judged unless its status is `known`.
fn examine_runs(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: &Analysis,
    path: Path,
    (summary, condition): (Summary, Term),
    known: Option<Status>,
) -> Examined {
    let estimate = estimate(task, analysis, &path, &summary, &condition);
    let topic = prover.turn_to(None);
    let matching = matching(prover, task.contract, &estimate);
    prover.turn_to(Some(crate::solver::OBLIGATION));

    let scope = prover.open();
    prover.assume(&condition.both(&analysis.facts(&summary)));
    // Through many loops, Z3's examples are hardly ever real; and a table of some paths is worth only a little work.
    let is_dear = |prover: &Prover| {
        depth(&summary) > 2
            || task.paths.count() > task.options.max_paths.into() && prover.left() < 0.92
    };
    let status = match known {
        Some(status) => status,
        _ if task.options.solver == Method::Random => Status::Open(Reason::NotTried),
        _ if !runs.failures.is_empty() && !task.options.thorough && is_dear(prover) => {
            Status::Open(Reason::GaveUp)
        }
        _ => judge(task, prover, runs, analysis, &summary, &matching, &condition),
    };
    prover.turn_to(None);
    let scenarios = matching.scenarios.iter().filter_map(|&at| task.contract.scenarios.get(at));
    let scenarios = scenarios
        .filter(|_| task.options.derivations && is_straight(analysis.graph, &path, &summary));
    let derivations = scenarios
        .collect::<Vec<_>>()
        .into_iter()
        .map(|scenario| derivation(task, prover, &summary, scenario))
        .collect();
    prover.turn_to(topic);
    prover.close(scope);

    let steps = || summary.visits.iter().map(|visit| &analysis.net.transitions[visit.passing.step]);
    let doubted = |code| {
        steps().filter(move |step| step.doubt.as_ref().is_some_and(|doubt| doubt.code == code))
    };
    let is_outer = |step: &&crate::system::Transition| {
        step.gives.iter().any(|&place| {
            task.net.places[place].link.is_some_and(|link| path.links.contains(&link))
        })
    };
    let prose = doubted(Code::InformalGuard).filter(is_outer).filter_map(|step| {
        let (branch, element) = (step.branch()?, &task.net.elements[step.element]);
        Some(if branch.is_answer {
            format!("{} {}", element.label, branch.text)
        } else {
            branch.text.clone()
        })
    });
    let (prose, informal) = (prose.collect(), doubted(Code::InformalAction).next().is_some());
    Examined { path, condition, matching, status, prose, informal, derivations }
}

/// INVARIANT: the prover assumes the path's `condition`.
fn judge(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: &Analysis,
    summary: &Summary,
    matching: &Matching,
    condition: &Term,
) -> Status {
    let steps = summary
        .obligations
        .iter()
        .filter(|obligation| obligation.hazard != Hazard::Stuck && !analysis.is_safe);
    let steps: Vec<_> = steps.cloned().collect();
    let safety = discharge_all(task, prover, runs, summary, &steps);
    // The method's implication: the test condition and the path's give its pre-assertion, which
    // `at_end` makes in one substitution where a derivation shows one for each step.
    let scenario = matching
        .scenarios
        .first()
        .and_then(|&at| task.contract.scenarios.get(at))
        .filter(|_| matching.within);
    let goal = match (scenario, matching.kind) {
        (Some(scenario), _) => Some(Term::and(
            [&scenario.guard, &scenario.defining, &task.contract.invariants, &task.contract.types]
                .map(Term::clone),
        )),
        (None, Match::OutsidePrecondition) => Some(Term::bool(false)),
        _ => None,
    };
    let mut fails = goal.map(|goal| summary.on_ending(&summary.at_end(&goal)).fails);
    // Where the path leaves each input one value, that comes down to `false` without a query.
    if task.options.shortcuts.examples && !task.options.keep_queries {
        let fixed = fixed_by(condition);
        fails = fails.map(|fails| if fixed.is_empty() { fails } else { fails.substitute(&fixed) });
    }
    let fails =
        fails.filter(|fails| !task.options.shortcuts.merge_facts || !has_many_merges(fails));
    let proof = fails.and_then(|fails| prover.probe(&fails).proof());
    // Where scenarios overlap another one may be met, so only the whole postcondition can refute.
    safety.and(proof.map_or_else(|| discharge_end(task, prover, runs, summary), Status::Proved))
}

/// The inputs that `condition` says to be a literal.
fn fixed_by(condition: &Term) -> Map<Var, Term> {
    let fixed = |part: &Term| match part.as_app()? {
        (Op::Eq, [var, value]) if !part.has_data() && value.as_value().is_some() => {
            let given = var.as_var().filter(|var| !matches!(var.stage(), Stage::Fresh(_)));
            Some((given?, value.clone()))
        }
        _ => None,
    };
    condition.conjuncts().iter().filter_map(fixed).collect()
}

/// The disjunction of `cases`, with what they all say stated once.
fn factored(cases: Vec<Term>) -> Term {
    let cases: Vec<OrderedSet<Term>> =
        cases.iter().map(|case| case.conjuncts().into_iter().collect()).collect();
    let first = cases.first().into_iter().flatten();
    let common: OrderedSet<&Term> =
        first.filter(|part| cases.iter().all(|case| case.contains(*part))).collect();
    let own = cases
        .iter()
        .map(|case| Term::and(case.iter().filter(|part| !common.contains(part)).cloned()));
    Term::and(common.iter().copied().cloned().chain([Term::or(own)]))
}

impl Examined {
    /// The condition for a reader: simplified, and without what only the prover knows of.
    pub fn shown_condition(&self) -> String {
        let boxed = self.path.stops.iter().any(|stop| matches!(stop, Stop::Box(_)));
        let internal =
            |var: &Var| matches!(var.stage(), Stage::Fresh(_)) && (boxed || !var.is_named());
        let known =
            self.condition.conjuncts().into_iter().filter(|part| !part.vars().iter().any(internal));
        let formal = crate::logic::simplified_conjunction(&Term::and(known));
        let brackets = formal.conjuncts().len() == 1
            && !self.prose.is_empty()
            && formal.to_string().contains(" or ");
        let formal = (!formal.is(true) || self.prose.is_empty())
            .then(|| if brackets { format!("({formal})") } else { formal.to_string() });
        crate::base::text::joined(
            formal.into_iter().chain(self.prose.iter().map(|words| format!("\"{words}\""))),
            " and ",
        )
    }
}
