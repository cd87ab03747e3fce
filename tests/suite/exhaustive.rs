//! Verdicts agree with exhaustive interpretation: every input, choice and interleaving.

use std::collections::{BTreeSet, HashMap};

use pathproof::exec::{Ending, Machine, Script};
use pathproof::logic::{State, Value};
use pathproof::outcome::{Code, Match, Verdict};
use pathproof::prove::{Options, Shortcuts};
use pathproof::system::Net;
use proptest::prelude::*;

use crate::random_diagrams::{Shapes, diagrams, spec, structured};
use crate::support::{Job, seeded};

#[derive(Debug, Default)]
struct Behaviour {
    /// Each pair of an initial and a final state, as a condition.
    results: BTreeSet<String>,
    fails: bool,
    /// Whether, from some state, no end can be reached.
    is_trapped: bool,
}

/// `None` if the states are too many to list.
fn behaviour(net: &Net) -> Option<Behaviour> {
    let mut behaviour = Behaviour::default();
    for (a, s) in (0..3).flat_map(|a| (0..3).map(move |s| (a, s))) {
        let initial: State =
            net.process.initial().map(|(_, var)| var.clone()).zip([a, s].map(Value::int)).collect();
        let key = |machine: &Machine| {
            (
                machine.marking.clone(),
                machine
                    .state
                    .iter()
                    .map(|(var, value)| format!("{var:?}{value}"))
                    .collect::<BTreeSet<_>>(),
            )
        };
        let mut states = vec![Machine::new(net, &initial)];
        let mut known = HashMap::from([(key(&states[0]), 0)]);
        let (mut sources, mut ends) = (HashMap::<usize, Vec<usize>>::new(), Vec::new());
        for at in 0.. {
            let Some(machine) = states.get(at).cloned() else { break };
            if at > 3_000 || net.tokens(&machine.marking) > 6 {
                return None;
            }
            let enabled = machine.enabled().unwrap_or_else(|ending| {
                ends.push(at);
                behaviour.fails |=
                    !matches!(&ending, Ending::Finished(faults) if faults.is_empty());
                let results = net
                    .process
                    .variables
                    .iter()
                    .filter(|v| v.is_result())
                    .map(|v| format!(" and {} = {}", v.name, machine.state[&v.current]));
                behaviour.results.extend(
                    matches!(ending, Ending::Finished(_))
                        .then(|| format!("a = {a} and ~s = {s}{}", results.collect::<String>())),
                );
                Vec::new()
            });
            for (step, input) in enabled.into_iter().flat_map(|step| [(step, false), (step, true)])
            {
                let mut next = Machine::at(net, machine.marking.clone(), machine.state.clone());
                if next
                    .fire(
                        step,
                        &mut Script { inputs: [Value::Bool(input)].into(), ..Script::default() },
                    )
                    .is_err()
                {
                    behaviour.fails = true;
                    continue;
                }
                let to = *known.entry(key(&next)).or_insert_with(|| {
                    states.push(next);
                    states.len() - 1
                });
                sources.entry(to).or_default().push(at);
            }
        }
        let mut can_end = BTreeSet::new();
        while let Some(at) = ends.pop() {
            if can_end.insert(at) {
                ends.extend(sources.get(&at).into_iter().flatten());
            }
        }
        behaviour.is_trapped |= can_end.len() < states.len();
    }
    Some(behaviour)
}

/// Specifies exactly what the diagram does, less perhaps one of its results, and verifies it.
fn check(
    sketch: &str,
    dropped: Option<usize>,
    on: [bool; 5],
    may_give_up: bool,
) -> Result<(), TestCaseError> {
    let net = Job::new(sketch, &spec("true")).net();
    prop_assume!(net.is_understood());
    let Some(mut behaviour) = behaviour(&net) else {
        return Err(TestCaseError::reject("too many states"));
    };
    let dropped = dropped
        .and_then(|at| behaviour.results.iter().nth(at % behaviour.results.len().max(1)).cloned());
    behaviour.fails |= dropped.is_some_and(|result| behaviour.results.remove(&result));
    let post = behaviour
        .results
        .iter()
        .fold("false".to_owned(), |post, result| format!("{post} or {result}"));
    let job = Job::new(sketch, &spec(&post));
    let mut rows = Vec::new();
    // Each shortcut is on in one of the two runs, and off in the other.
    for [examples, batches, merge_facts, counters, reduction] in [on, on.map(|on| !on)] {
        let shortcuts = Shortcuts { examples, batches, merge_facts, counters, reduction };
        let options = Options {
            unroll: 12,
            samples: 200,
            max_paths: 3,
            effort: 0.3,
            shortcuts,
            ..Options::default()
        };
        let report = job.verify(&options).unwrap();
        let has = |code| report.findings().any(|finding| finding.code == code);
        let verdict = report.verdict();
        let is_right = match verdict {
            Verdict::Proved => !behaviour.fails && !behaviour.is_trapped,
            Verdict::Violated => behaviour.fails && !has(Code::EndlessLoop) || behaviour.is_trapped,
            Verdict::Partial => !behaviour.fails && may_give_up,
            Verdict::Bounded | Verdict::Tested | Verdict::Unknown => may_give_up || !reduction,
        };
        prop_assert!(is_right, "{verdict:?} with {shortcuts:?}, but {behaviour:?}\n{sketch}");
        let paths = report.results[0]
            .paths
            .iter()
            .filter(|path| path.matching != Match::Unknown && verdict == Verdict::Proved);
        rows.push(paths.map(|path| (path.id.clone(), path.matching)).collect::<HashMap<_, _>>());
    }
    prop_assert!(
        rows[0].iter().all(|(id, kind)| rows[1].get(id).is_none_or(|other| other == kind)),
        "{rows:?}\n{sketch}"
    );
    Ok(())
}

fn dropped() -> impl Strategy<Value = Option<usize>> {
    proptest::option::weighted(0.4, 0..100usize)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn decisions(sketch in diagrams(Shapes { loops: false, forks: false, events: false }), dropped in dropped(), on in any::<[bool; 5]>()) {
        check(&sketch, dropped, on, false)?;
    }

    #[test]
    fn calls_signals_and_regions(sketch in structured(Shapes { loops: false, forks: true, events: true }), dropped in dropped(), on in any::<[bool; 5]>()) {
        check(&sketch, dropped, on, false)?;
    }

    #[test]
    fn forks(sketch in diagrams(Shapes { loops: false, forks: true, events: false }), dropped in dropped(), on in any::<[bool; 5]>()) {
        check(&sketch, dropped, on, false)?;
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn loops(sketch in diagrams(Shapes { loops: true, forks: false, events: false }), dropped in dropped(), on in any::<[bool; 5]>()) {
        check(&sketch, dropped, on, true)?;
    }

    #[test]
    fn loops_and_events(sketch in structured(Shapes { loops: true, forks: true, events: true }), dropped in dropped(), on in any::<[bool; 5]>()) {
        check(&sketch, dropped, on, true)?;
    }

    #[test]
    fn loops_and_forks(sketch in diagrams(Shapes { loops: true, forks: true, events: false }), dropped in dropped(), on in any::<[bool; 5]>()) {
        check(&sketch, dropped, on, true)?;
    }
}
