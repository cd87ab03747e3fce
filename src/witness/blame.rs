//! Why a run fails, for someone who has never seen a solver.

use crate::base::text::joined;
use crate::exec::{Fault, Machine, Run, Script, values_in};
use crate::logic::{Evaluator, State, Term};
use crate::sofl::Variable;
use crate::system::{Net, PlaceId, PlaceKind, TransitionId};
use crate::witness::generator::Generator;
use crate::witness::scenario::Live;

/// A decision at which another flow would have met the specification.
pub struct WrongTurn {
    pub taken: TransitionId,
    pub better: TransitionId,
    /// The state at the decision.
    state: State,
}

pub struct Blame {
    pub step: Option<TransitionId>,
    pub cause: String,
    /// The same in a few words, for the reviewers' table.
    pub brief: String,
}

/// Tries the other flows of the run's last decisions, whatever their guards say.
fn wrong_turn(net: &Net, run: &Run) -> Option<WrongTurn> {
    const TRIED: usize = 30;
    // To perform such a run once more would take seconds.
    if run.steps.len() > crate::base::limits::RUN_STEPS {
        return None;
    }
    let is_branch = |step: &TransitionId| net.transitions[*step].branch().is_some();
    let mut skipped = run.steps.iter().filter(|step| is_branch(step)).count().saturating_sub(TRIED);
    let (mut machine, mut script, mut forks) =
        (Machine::new(net, &run.initial), Script::from(&run.witness), Vec::new());
    for &step in &run.steps {
        if is_branch(&step) && skipped.checked_sub(1).inspect(|&fewer| skipped = fewer).is_none() {
            forks.push((
                step,
                Machine::at(net, machine.marking.clone(), machine.state.clone()),
                script.inputs.clone(),
            ));
        }
        machine.fire(step, &mut script).ok()?;
    }
    forks.into_iter().rev().find_map(|(taken, machine, inputs)| {
        let mut siblings = net.awaited(*net.transitions[taken].takes.first()?);
        let succeeds = |&other: &TransitionId| {
            let (mut machine, mut script) =
                (machine.clone(), Script { inputs: inputs.clone(), ..Script::default() });
            other != taken
                && machine.fire(other, &mut script).is_ok()
                && machine.finish(&mut script, 1_000 + 2 * net.transitions.len()).passes()
        };
        Some(WrongTurn { taken, better: siblings.find(succeeds)?, state: machine.state })
    })
}

/// `a = b`, if `condition` has a comparison whose two sides are equal in `state`.
fn boundary(condition: &Term, state: &State) -> Option<Term> {
    let comparisons = Term::subterms([condition]).into_iter().filter_map(Term::as_comparison);
    let numeric =
        comparisons.filter(|(op, left, _)| left.ty().is_numeric() && *op != crate::logic::Op::Eq);
    numeric
        .map(|(_, left, right)| left.equals(right))
        .find(|equal| Evaluator::new(state).holds(equal))
}

/// Whether sampling finds an input of `scenario` that takes `flow`, so that its decision splits them.
fn others_take(net: &Net, run: &Run, scenario: &Live, flow: TransitionId) -> bool {
    const SAMPLES: usize = 20;
    let inputs = net.process.valid_inputs().both(&scenario.guard);
    let mut generator = Generator::new(0, [&inputs, &net.transitions[flow].guard]);
    (0..SAMPLES).any(|at| {
        let near = (at % 2 == 0).then_some(&run.initial);
        generator.initial(&net.process, &inputs, near).is_some_and(|initial| {
            let most = 2 * net.transitions.len();
            Machine::new(net, &initial).finish(&mut generator, most).steps.contains(&flow)
        })
    })
}

fn shares_names(a: &Term, b: &Term) -> bool {
    let others = b.vars();
    a.vars().iter().any(|var| others.iter().any(|other| other.name() == var.name()))
}

/// The conjuncts of `guard` that speak of the same variables as `drawn`, or else all of it.
fn relevant(guard: &Term, drawn: &Term, state: &State) -> Term {
    let parts: Vec<Term> =
        guard.conjuncts().into_iter().filter(|part| shares_names(part, drawn)).collect();
    match parts.iter().find(|part| boundary(part, state).is_some()) {
        Some(tight) => tight.clone(),
        None if parts.is_empty() => guard.clone(),
        None => Term::and(parts),
    }
}

/// The action that set a second output port, if the run did so.
fn two_ports(net: &Net, run: &Run) -> Option<Blame> {
    let is_set =
        |output: &&Variable| output.port.is_some() && run.state.contains_key(&output.current);
    let mut set = net.process.variables.iter().filter(is_set);
    let first = set.next()?;
    let second = set.find(|other| other.port != first.port)?;
    let sets_one = |step: &TransitionId| {
        net.transitions[*step].written().any(|var| [&first.current, &second.current].contains(&var))
    };
    let both = format!("both {} and {}", first.name, second.name);
    Some(Blame {
        step: run.steps.iter().copied().rfind(sets_one),
        cause: format!("it sets {both}, but a run may set only one output port"),
        brief: format!("one output port allowed, but it sets {both}"),
    })
}

/// Why `run` does not meet `scenario`, which applies to its input.
pub fn broken_scenario(net: &Net, run: &Run, scenario: &Live) -> Blame {
    if let Some(blame) = two_ports(net, run) {
        return blame;
    }
    let Some(WrongTurn { taken, better, state }) = wrong_turn(net, run) else {
        return wrong_result(net, run, &scenario.written.defining);
    };
    let (drawn, other) = (&net.transitions[taken].guard, &net.transitions[better].guard);
    let place = &net.element_of(taken).description;
    let given = values_in(if drawn.is(true) { other } else { drawn }, &state);
    if Evaluator::new(&state).holds(other) {
        let text =
            net.transitions[better].branch().map(|branch| branch.text.clone()).unwrap_or_default();
        let flow =
            if text.is_empty() { "another flow".to_owned() } else { format!("the flow [{text}]") };
        let cause = format!(
            "several flows of {place} are open here; {flow} would meet {}, but this one may be taken",
            scenario.id
        );
        return Blame { step: Some(taken), cause, brief: format!("{place} leaves a free choice") };
    }
    let required = relevant(&scenario.written.guard, drawn, &run.initial);
    let result = wrong_result(net, run, &scenario.written.defining);
    // The other flow may help by chance, or only because it has the action that this one lacks.
    let mut evaluator = Evaluator::new(&run.state);
    let suits_another = net.process.scenarios.iter().any(|other| evaluator.holds(&other.defining));
    let is_guilty = !required.is(true)
        && if others_take(net, run, scenario, better) {
            suits_another || shares_names(drawn, &net.process.pre.both(&scenario.written.guard))
        } else {
            suits_another && result.step.is_some()
        };
    if !is_guilty {
        let is_here = |step: &&TransitionId| {
            net.transitions[**step].element == net.transitions[taken].element
        };
        let may_be_guilty = suits_another || required.is(true) && result.step.is_some();
        if !may_be_guilty || run.steps.iter().filter(is_here).count() > 1 {
            return result;
        }
        let hint = format!("; with {given} at {place}, the flow for {other} would meet it");
        return Blame { step: Some(taken), cause: result.cause + &hint, ..result };
    }
    let meeting = boundary(drawn, &state).filter(|_| boundary(&required, &run.initial).is_some());
    let (verb, point) =
        meeting.map_or(("both hold", given.to_string()), |equal| ("they meet", equal.to_string()));
    Blame {
        step: Some(taken),
        cause: format!(
            "the diagram goes this way when {drawn}, but {} applies when {required}: {verb} at {point}",
            scenario.id
        ),
        brief: format!("`{other}` drawn, `{required}` required: differs at {point}"),
    }
}

/// The part of `condition` that the final state breaks, and the action that last touched it.
pub fn wrong_result(net: &Net, run: &Run, condition: &Term) -> Blame {
    let mut evaluator = Evaluator::new(&run.state);
    let broken = condition
        .conjuncts()
        .into_iter()
        .find(|part| !evaluator.holds(part))
        .unwrap_or_else(|| condition.clone());
    let vars = broken.vars();
    let results: Vec<_> =
        vars.iter().filter(|var| var.stage() == crate::logic::Stage::Current).collect();
    let writes = |step: &TransitionId| {
        net.transitions[*step].written().find(|var| results.contains(var)).map(|var| (*step, var))
    };
    let (step, origin) = match (
        results.iter().find(|var| !run.state.contains_key(**var)),
        run.steps.iter().rev().find_map(writes),
    ) {
        (Some(unset), _) => (None, format!("; no action on this path sets {}", unset.name())),
        (None, Some((step, var))) => (
            Some(step),
            format!("; {} was last set by {}", var.name(), net.element_of(step).description),
        ),
        (None, None) => (
            None,
            results
                .first()
                .map(|var| format!("; no action on this path changes {}", var.name()))
                .unwrap_or_default(),
        ),
    };
    let computed = broken.as_comparison().and_then(|(_, _, right)| {
        let value = evaluator.value(right).ok().filter(|_| right.as_app().is_some())?;
        Some(format!(", so {right} is {value}"))
    });
    let values = values_in(&broken, &run.state);
    let cause = format!("{broken} fails with {values}{}{origin}", computed.unwrap_or_default());
    Blame { step, cause, brief: format!("`{broken}` required, but {values}") }
}

/// Why no scenario applies to the input of `run`.
pub fn gap(net: &Net, run: &Run, scenarios: &[Live]) -> Blame {
    let mut evaluator = Evaluator::new(&run.initial);
    let unmet = |scenario: &Live| -> Vec<Term> {
        scenario
            .written
            .guard
            .conjuncts()
            .into_iter()
            .filter(|part| !evaluator.holds(part))
            .collect()
    };
    let mut nearest: Vec<(&Live, Vec<Term>)> =
        scenarios.iter().zip(scenarios.iter().map(unmet)).collect();
    nearest.sort_by_key(|(_, unmet)| {
        (unmet.len(), !unmet.iter().any(|part| boundary(part, &run.initial).is_some()))
    });
    let needs = nearest.iter().take(2).map(|(scenario, unmet)| {
        format!("{} needs {}", scenario.id, Term::and(unmet.iter().cloned()))
    });
    let needs = crate::base::text::joined(needs, ", and ");
    let step =
        run.steps.iter().rev().copied().find(|&step| net.transitions[step].branch().is_some());
    let drawn =
        step.map(|step| format!("`{}` drawn; ", net.transitions[step].guard)).unwrap_or_default();
    let needs = if needs.is_empty() { "no scenario can occur".to_owned() } else { needs };
    Blame {
        step,
        cause: format!("the specification says nothing of this input: {needs}"),
        brief: format!("{drawn}{needs}"),
    }
}

/// What a deadlocked run waits for, and the edit that would mend it.
pub fn deadlock(net: &Net, run: &Run, fault: &Fault) -> (String, &'static str) {
    let empty = fault
        .at
        .into_iter()
        .flat_map(|step| &net.transitions[step].takes)
        .filter(|&&place| !run.marking.has(place));
    let (mut sources, mut lacks_control) = (crate::logic::OrderedSet::default(), false);
    for &place in empty {
        if let PlaceKind::Signal(name) = &net.places[place].kind {
            return (
                format!("it waits for the signal `{name}`, which nothing can send any more"),
                "send the signal before waiting, on every branch that leads here",
            );
        }
        let giving =
            |place: PlaceId| net.places[place].givers.iter().map(|&step| &net.transitions[step]);
        // Flows that merge before a node are given by their own sources.
        let is_merged = net.places[place].kind == PlaceKind::Inner;
        let flows: Vec<_> = if is_merged {
            giving(place).flat_map(|step| step.takes.clone()).collect()
        } else {
            vec![place]
        };
        let givers = flows.iter().flat_map(|&flow| giving(flow));
        sources.extend(givers.map(|step| &net.elements[step.element].description));
        lacks_control |=
            !flows.iter().all(|&flow| matches!(net.places[flow].kind, PlaceKind::Flow(_, false)));
    }
    let link = |place: &PlaceId| net.places[*place].link.map(|link| &net.skeleton.links[link]);
    let alone = fault
        .at
        .into_iter()
        .flat_map(|step| &net.transitions[step].takes)
        .filter_map(link)
        .any(|link| !link.concurrent);
    let help = match alone {
        _ if !lacks_control => {
            "it waits for an object, and each pass takes one: produce it before each, or keep it in a data store"
        }
        true => {
            "this join waits for branches that never run together, such as two of one decision: use a merge"
        }
        false => "a parallel branch can avoid this join: merge its alternatives before the join",
    };
    (
        format!("no token can come from {} any more", joined(sources.into_iter().take(4), " or ")),
        help,
    )
}
