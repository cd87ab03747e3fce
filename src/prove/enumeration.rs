//! Where inputs and states are few, the interpreter tries every run. That is a proof.

use super::Method;
use super::domains::{combinations, domain};
use super::runs::Runs;
use super::status::Status;
use super::task::Task;
use crate::base::limits::RUN_STEPS;
use crate::exec::{Halt, Listing, Machine, Reach, Script};
use crate::logic::{Evaluator, Set, State, Term, Value, Var};
use crate::outcome::Witness;
use crate::program::Statement;
use crate::solver::{Proof, Prover};
use crate::system::Net;

/// The share of the budget for a try before the dearer engines, and for one after them.
pub const QUICK: f64 = 0.02;
pub const THOROUGH: f64 = 0.25;
/// The steps and operations that the interpreter does in the time of a whole budget.
const WORK: f64 = 6e7;

/// Why every run ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Termination {
    Certain,
    /// Unless it for ever declines a way out.
    WayOut,
    NotShown,
}

pub struct Enumerated {
    pub status: Status,
    pub termination: Termination,
}

/// Tries all runs from all valid inputs with `share` of the budget. The prover must assume only those.
pub fn enumerate(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    share: f64,
) -> Option<Enumerated> {
    if task.options.solver != Method::Auto || !task.options.shortcuts.enumeration {
        return None;
    }
    let (net, topic) = (task.net, prover.turn_to(Some("range")));
    let lists = prover.within(share, |prover| Some((inputs(net, prover)?, readings(net, prover))));
    prover.turn_to(topic);
    let ((vars, lists), readings) = lists?;
    let work = (WORK * share * task.options.effort) as usize;
    let mut reach = Reach::new(net, &readings, work);
    let all = combinations(&lists).filter(|all| all.len() <= work / 20)?;
    let states = all.map(|values| {
        vars.iter().zip(values).filter_map(|(var, value)| Some((var.clone(), value?))).collect()
    });
    let found = try_all(task, runs, &mut reach, states);
    prover.charge((work - reach.work_left) / 8);
    found
}

fn try_all(
    task: Task,
    runs: &mut Runs,
    reach: &mut Reach,
    states: impl Iterator<Item = State>,
) -> Option<Enumerated> {
    let (net, valid) = (task.net, task.net.process.valid_inputs());
    let (mut termination, mut explored) = (Termination::Certain, None);
    let mut replay = |initial: &State, witness: &Witness| {
        let run = runs.run(task, initial, &mut Script::from(witness), RUN_STEPS / 5);
        let status = runs.record(task, run)?;
        Some(Enumerated { status, termination: Termination::NotShown })
    };
    for initial in states {
        reach.work_left = reach.work_left.checked_sub(10)?;
        // One that cannot be judged is tried too: if it passes, its validity does not matter.
        if Evaluator::new(&initial).truth(&valid) == Ok(false) {
            continue;
        }
        match reach.explore(&Machine::new(net, &initial)) {
            Ok(all) => explored = Some(all),
            Err(Halt::Fails(witness)) => return replay(&completed(net, &initial), &witness),
            Err(Halt::Incomplete) => return None,
        }
        if termination == Termination::NotShown || !reach.has_cycle() {
            continue;
        }
        let trap = reach.trap();
        if let Some(found) = trap.as_ref().and_then(|way| replay(&completed(net, &initial), way)) {
            return Some(found);
        }
        termination = match trap.is_none() && is_free_to_leave(net, reach) {
            true => Termination::WayOut,
            false => Termination::NotShown,
        };
    }
    Some(Enumerated { status: Status::Proved(Proof::from(explored?)), termination })
}

/// Whether each way out is one that choices or inputs offer: not a lucky order of branches, a signal
/// that may never come, or a flow that may be meant as `else`.
fn is_free_to_leave(net: &Net, reach: &Reach) -> bool {
    let is_plain = |&step| !net.escapes.contains(&step) && net.shut_as_else(step).is(false);
    !reach.is_concurrent && reach.offered.iter().all(is_plain)
}

/// `initial` with a value for the variables that were left without one.
fn completed(net: &Net, initial: &State) -> State {
    let mut state = initial.clone();
    for (variable, var) in net.process.initial().filter(|(_, var)| var.flag().is_none()) {
        state.entry(var.clone()).or_insert_with(|| variable.ty.simplest());
    }
    state
}

/// The variables that steps read, or that the final state is judged by.
fn observed(net: &Net) -> Set<Var> {
    let process = &net.process;
    let steps = net.transitions.rows().flat_map(|step| step.terms());
    let goals = process.invariants.iter().map(|own| &own.after).chain([&process.post]);
    Term::all_subterms(steps.chain(goals)).into_iter().filter_map(Term::as_var).collect()
}

/// Those of one variable, where `None` is no value.
type Values = Vec<Option<Value>>;

/// The initial variables, and the values of each.
///
/// One with too many values is left without any. A run that looks at it fails, and so proves nothing.
fn inputs(net: &Net, prover: &mut Prover) -> Option<(Vec<Var>, Vec<Values>)> {
    let (mut vars, mut lists, observed) = (Vec::new(), Vec::new(), observed(net));
    for (variable, var) in net.process.initial() {
        let values = prover.assuming(&var.has_value(), |own| domain(own, var.term(), &variable.ty));
        let Some(values) = values else {
            // To ask whether it has a value is a look that would not fail.
            let is_asked = variable.current.flag().is_some_and(|flag| observed.contains(&flag));
            let is_read = observed.contains(var)
                || !variable.is_result() && observed.contains(&variable.current);
            if is_asked || is_read || var.flag().is_some() {
                return None;
            }
            continue;
        };
        vars.push(var.clone());
        lists.push(values.into_iter().map(Some).chain(var.flag().map(|_| None)).collect());
    }
    Some((vars, lists))
}

/// The values for each variable that a step reads in, where they are few.
fn readings(net: &Net, prover: &mut Prover) -> Listing {
    let (mut all, observed) = (Listing::default(), observed(net));
    let is_result =
        |var: &Var| net.process.variables.iter().any(|own| own.is_result() && own.current == *var);
    for statement in net.transitions.rows().flat_map(|step| &step.statements) {
        let Statement::Choose { vars, .. } = statement else { continue };
        for (var, ty) in vars {
            let values = match observed.contains(var) || is_result(var) {
                true => prover.assuming(&ty.admits(var.term()), |own| domain(own, var.term(), ty)),
                false => Some(vec![ty.simplest()]),
            };
            if let Some(mut values) = values {
                let judged = |value: &Value| {
                    Evaluator::new(&State::default()).truth(&ty.admits(&Term::value(value.clone())))
                };
                values.retain(|value| judged(value) != Ok(false));
                all.insert((var.clone(), ty.clone()), values);
            }
        }
    }
    all
}
