//! From a way through the searched graph to a run of the interpreter.

use crate::exec::{Ending, Machine, Run, Script};
use crate::explore::{Explorer, Label, Suspect, Symptom};
use crate::logic::{Definedness, Evaluator, Map, Set, State, Term, Var};
use crate::symbolic::{Choice, Symbols, perform_all, values_read};
use crate::system::{Net, PlaceId, TransitionId};
use crate::witness::shrink::smallest;

pub struct Replayed {
    pub run: Run,
    /// How many of its steps come before the cycle, if it shows one.
    pub before_cycle: Option<usize>,
}

/// A run that shows the fault of `suspect`, or one that fails on the way there.
pub fn replay(explorer: &mut Explorer, suspect: &Suspect) -> Option<Replayed> {
    let Suspect { symptom, way, cycle } = suspect;
    if let Symptom::Overfull(place) = *symptom
        && let Some(run) =
            performed(explorer, &causes(explorer.whole, way, Some(place), |_| false), *symptom)
        && tokens(&run, place) > if explorer.whole.holds_tokens(place) { 1 } else { explorer.queue }
    {
        return Some(Replayed { run, before_cycle: None });
    }
    let before = way.iter().filter_map(|label| label.step()).count();
    let whole = performed(explorer, &[&way[..], cycle].concat(), *symptom);
    let whole = whole.map(|run| Replayed {
        before_cycle: Some(before)
            .filter(|&before| run.faults().is_empty() && run.steps.len() > before),
        run,
    });
    // No run leaves a trap, even if the data do not allow its shortest cycle.
    whole.or_else(|| {
        Some(Replayed {
            run: performed(explorer, way, *symptom)
                .filter(|_| matches!(symptom, Symptom::Trap(_)))?,
            before_cycle: None,
        })
    })
}

/// Whether the cycle of `suspect` comes back to the very same values.
pub fn repeats(explorer: &mut Explorer, suspect: &Suspect) -> bool {
    let Some(Replayed { run, before_cycle: Some(before) }) = replay(explorer, suspect) else {
        return false;
    };
    let mut script = Script {
        steps: run.steps.iter().copied().collect(),
        inputs: run.witness.inputs.clone().into(),
        ..Script::default()
    };
    let mut machine = Machine::new(explorer.whole, &run.initial);
    (0..before).all(|_| machine.advance(&mut script).is_ok())
        && machine.state == run.state
        && machine.marking == run.marking
}

/// The variables that keep any run from following `suspect`, which an outline without them has shown.
pub fn in_the_way(explorer: &mut Explorer, suspect: &Suspect) -> Vec<Var> {
    let (net, outline) = (explorer.whole, explorer.net);
    let way = [&suspect.way[..], &suspect.cycle].concat();
    let prefixes: Vec<&[Label]> = (1..=way.len()).filter_map(|length| way.get(..length)).collect();
    let is_followed = |prefix: &&[Label]| {
        !explorer.prover().probe(&condition(net, prefix, Symptom::Rule).0).is_never()
    };
    let Some(prefix) = prefixes.get(prefixes.partition_point(is_followed)) else {
        return Vec::new();
    };
    let steps = prefix.iter().rev().map(|&(Label::Step(step) | Label::Assume(step, _))| step);
    let shut: Vec<Var> = steps.clone().take(1).flat_map(|id| net.transitions[id].read()).collect();
    // The guard that shuts the way, or else the last one before it that the outline lacks and that shares a variable.
    let lacking = steps.filter(|&id| outline.transitions[id].guard != net.transitions[id].guard);
    let mut read = lacking.map(|id| net.transitions[id].read());
    read.find(|own| own.iter().any(|var| shut.contains(var))).unwrap_or(shut)
}

fn tokens(run: &Run, place: PlaceId) -> usize {
    run.marking.counts().find(|(own, _)| *own == place).map_or(0, |(_, count)| count)
}

/// The labels of `way` that are `kept`, and the steps that those or the tokens in `place` may depend on.
pub fn causes(
    net: &Net,
    way: &[Label],
    place: Option<PlaceId>,
    kept: impl Fn(Label) -> bool,
) -> Vec<Label> {
    let mut needed = Set::from_iter(place);
    let mut is_cause = |label: &&Label| {
        let Some(step) = label.step().map(|step| &net.transitions[step]) else {
            return kept(**label);
        };
        let matters = kept(**label)
            || !step.statements.is_empty()
            || step.gives.iter().any(|place| needed.contains(place));
        needed.extend(step.takes.iter().filter(|_| matters));
        matters
    };
    way.iter().rev().filter(&mut is_cause).collect::<Vec<_>>().into_iter().rev().copied().collect()
}

/// The condition on which a run follows `way` into `fault`, and the symbols for what it reads.
fn condition(net: &Net, way: &[Label], symptom: Symptom) -> (Term, Vec<Choice>) {
    let (mut values, mut marking, symbols) =
        (net.initial_values(), net.start.clone(), Symbols::default());
    let (mut facts, mut chosen) = (vec![net.process.pre.clone()], Vec::new());
    let mut definedness = Definedness::default();
    let mut perform = |step: TransitionId, values: &mut Map<Var, Term>| {
        let statements = &net.transitions[step].statements;
        perform_all(statements, values, &mut definedness, &mut |var| symbols.like(var))
    };
    for &label in way {
        let (Label::Step(step) | Label::Assume(step, _)) = label;
        let open = net.transitions[step].guard.is_true().substitute(&values);
        facts.push(if matches!(label, Label::Assume(_, false)) { open.negated() } else { open });
        if label.step().is_some() {
            let effect = perform(step, &mut values);
            facts.extend([effect.passes, effect.promised]);
            chosen.extend(effect.choices);
            marking = net.fire(&marking, step);
        }
    }
    match symptom {
        Symptom::Stuck(_) => facts.extend(
            net.offered(&marking)
                .into_iter()
                .filter(|step| !net.escapes.contains(step))
                .map(|step| net.transitions[step].guard.is_true().substitute(&values).negated()),
        ),
        Symptom::Fails(step) => {
            let guard = &net.transitions[step].guard;
            let [defined, open] =
                [guard.is_defined(), guard.is_true()].map(|term| term.substitute(&values));
            let effect = perform(step, &mut values);
            facts.push(defined.both(&open.implies(&effect.passes)).negated());
            chosen.extend(effect.choices);
        }
        _ => {}
    }
    (Term::and(facts), chosen)
}

fn performed(explorer: &mut Explorer, way: &[Label], symptom: Symptom) -> Option<Run> {
    let net = explorer.whole;
    let (condition, chosen) = condition(net, way, symptom);
    let mut steps: Vec<TransitionId> = way.iter().filter_map(|label| label.step()).collect();
    let length = steps.len();
    steps.extend(if let Symptom::Fails(step) = symptom { Some(step) } else { None });
    let mut script = Script { steps: steps.iter().copied().collect(), ..Script::default() };
    let mut values: State = net
        .process
        .initial()
        .map(|(variable, var)| (var.clone(), variable.ty.simplest()))
        .collect();
    if !condition.is(true) {
        let unknowns: Vec<Var> = values
            .keys()
            .chain(chosen.iter().flat_map(|choice| &choice.symbols))
            .cloned()
            .collect();
        let model = explorer.prover().find(&condition).example()?;
        values = smallest(explorer.prover(), &condition, &unknowns, model).state(&unknowns)?;
        script.inputs = values_read(&chosen, &values).into();
    }
    let mut machine = Some(Machine::new(net, &values))
        .filter(|_| Evaluator::new(&values).holds(&net.process.pre))?;
    let must_fail = matches!(symptom, Symptom::Stuck(_) | Symptom::Fails(_));
    for (done, &step) in steps.iter().enumerate().take(length) {
        match machine.advance(&mut script) {
            Ok(taken) if taken == step => {}
            Ok(_) => return None,
            // Run again, so that the interpreter itself records the failure.
            Err(_) => {
                let mut script = Script {
                    steps: steps.iter().copied().collect(),
                    ..Script::from(&machine.finish(&mut script, 0).witness)
                };
                return Some(crate::exec::run(net, &values, &mut script, done + 1))
                    .filter(|run| matches!(run.ending, Ending::Failed(_)));
            }
        }
    }
    let run = machine.finish(&mut script, if must_fail { length + 1 } else { 0 });
    (must_fail == matches!(run.ending, Ending::Failed(_))).then_some(run)
}
