//! A sequence of state machines as a tester sees it: what is given, and what follows until the next.

use crate::logic::{OrderedMap, Value};
use crate::outcome::{Cause, TestPath};

/// An event's name and its arguments.
pub type Signal<'t> = (&'t str, &'t [Value]);

#[derive(Default)]
pub struct Stimulus<'t> {
    /// The machine and its outside event. The start of the system has none.
    pub given: Option<(&'t str, Signal<'t>)>,
    pub is_time: bool,
    /// By machine, the innermost states of those that have made a step.
    pub states: OrderedMap<&'t str, &'t [String]>,
    /// What leaves the system.
    pub sent: Vec<Signal<'t>>,
    /// Why a correct implementation may do something else from here on.
    pub freedom: Option<&'static str>,
    /// Whether the last of its steps is a fault, so that the rest is nothing to expect.
    pub fails: bool,
}

fn signal<'t>(event: &'t str, arguments: &'t [Value]) -> Signal<'t> {
    let name = event.split_once('(').filter(|_| !arguments.is_empty());
    (name.map_or(event, |(name, _)| name), arguments)
}

pub fn stimuli(test: &TestPath) -> Vec<Stimulus<'_>> {
    let (mut all, mut last) = (Vec::new(), Stimulus::default());
    for step in &test.steps {
        let (Some(turn), Some(machine)) = (&step.turn, step.lane.as_deref()) else { continue };
        if matches!(turn.cause, Cause::Outside | Cause::Time) {
            if turn.is_early {
                last.freedom =
                    Some("the next event comes before the machines have finished with this one");
            }
            let given = Some((machine, signal(&turn.event, &turn.arguments)));
            let next =
                Stimulus { given, is_time: turn.cause == Cause::Time, ..Stimulus::default() };
            all.push(std::mem::replace(&mut last, next));
        }
        last.states.insert(machine, &turn.states);
        let leaving = turn.sent.iter().filter(|own| own.to.is_none());
        last.sent.extend(leaving.map(|own| signal(&own.event, &own.arguments)));
        if turn.is_free {
            last.freedom = Some("the model leaves a choice or a value open here");
        }
    }
    last.fails = test.case.as_ref().is_some_and(|case| case.fault.is_some());
    if !test.finished && !last.fails {
        last.freedom = Some("the machines do not come to rest here");
    }
    all.push(last);
    all
}
