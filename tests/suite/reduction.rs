//! The reduction on a system that is no net: machines in a line of states, each with a queue.

use std::collections::BTreeSet;

use pathproof::base::{Id, Table};
use pathproof::explore::{Concern, Conflicts, Interference, stubborn_set};
use pathproof::logic::{OrderedSet, Var};
use pathproof::system::{Behaviour, Use};
use proptest::prelude::*;

use crate::support::seeded;

#[derive(Clone, Copy, Debug)]
enum Act {
    Work,
    Send {
        to: usize,
        signal: u8,
    },
    /// Waits until this signal is the oldest in the machine's own queue.
    Take(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Step(usize);

impl Id for Step {
    fn new(index: usize) -> Self {
        Self(index)
    }

    fn index(self) -> usize {
        self.0
    }
}

const LENGTH: usize = 3;

struct Machines(Vec<[Act; LENGTH]>);

/// For each machine, how many steps it has taken, and its queue.
type Control = Vec<(usize, Vec<u8>)>;

impl Machines {
    fn act(&self, step: Step) -> Act {
        self.0[step.0 / LENGTH][step.0 % LENGTH]
    }

    fn steps(&self) -> impl Iterator<Item = Step> {
        (0..self.step_count()).map(Step)
    }

    fn senders(&self, machine: usize) -> impl Iterator<Item = Step> {
        self.steps()
            .filter(move |&step| matches!(self.act(step), Act::Send { to, .. } if to == machine))
    }
}

impl Behaviour for Machines {
    type Control = Control;
    type Step = Step;
    type Actor = usize;

    fn step_count(&self) -> usize {
        self.0.len() * LENGTH
    }

    fn start(&self) -> Control {
        vec![(0, Vec::new()); self.0.len()]
    }

    fn offered(&self, control: &Control) -> Vec<Step> {
        self.steps().filter(|&step| self.enablers(control, step).is_none()).collect()
    }

    fn after(&self, control: &Control, step: Step) -> Control {
        let (mut next, own) = (control.clone(), self.actor(step));
        next[own].0 += 1;
        match self.act(step) {
            Act::Work => {}
            Act::Send { to, signal } => next[to].1.push(signal),
            Act::Take(_) => drop(next[own].1.remove(0)),
        }
        next
    }

    fn actor(&self, step: Step) -> usize {
        step.0 / LENGTH
    }

    fn uses(&self, _: Step) -> Vec<(Var, Use)> {
        Vec::new()
    }

    fn rivals(&self, step: Step) -> OrderedSet<Step> {
        match self.act(step) {
            Act::Send { to, .. } => self.senders(to).collect(),
            _ => OrderedSet::from_iter([step]),
        }
    }

    fn enablers(&self, control: &Control, step: Step) -> Option<Vec<Step>> {
        let (done, queue) = &control[self.actor(step)];
        match self.act(step) {
            _ if *done > step.0 % LENGTH => Some(Vec::new()),
            _ if *done < step.0 % LENGTH => Some(vec![Step(step.0 - 1)]),
            Act::Take(signal) if queue.first() != Some(&signal) => {
                Some(self.senders(self.actor(step)).collect())
            }
            _ => None,
        }
    }

    fn origins(
        &self,
        control: &Control,
        offered: &[Step],
        held: &[Step],
    ) -> Table<Step, Option<Step>> {
        let mut origins = Table::filled(self.step_count(), None);
        for &step in offered.iter().filter(|step| !held.contains(step)) {
            origins[step] = Some(step);
        }
        for _ in self.steps() {
            for step in self.steps() {
                let enablers = self.enablers(control, step).unwrap_or_default();
                origins[step] = origins[step].or(enablers.iter().find_map(|&other| origins[other]));
            }
        }
        origins
    }
}

struct Ends<'m>(&'m Machines, Interference<Step>);

impl Concern<Step> for Ends<'_> {
    fn conflicts(&mut self, step: Step) -> Conflicts<Step> {
        self.1.conflicts(self.0, step)
    }

    fn is_key(&mut self, _: Step) -> bool {
        true
    }

    fn is_barred(&self, _: Step) -> bool {
        false
    }
}

/// The states in which nothing can happen, and how many states were seen.
fn search(machines: &Machines, reduces: bool) -> (BTreeSet<Control>, usize) {
    let mut concern = Ends(machines, Interference::new(machines));
    let (mut seen, mut ends) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = vec![machines.start()];
    while let Some(control) = pending.pop() {
        if !seen.insert(control.clone()) {
            continue;
        }
        let offered = machines.offered(&control);
        let keys = if reduces { &offered[..] } else { &[] };
        let few = stubborn_set(machines, &control, &offered, keys, &mut concern, &mut 0);
        pending.extend(
            few.as_ref().unwrap_or(&offered).iter().map(|&step| machines.after(&control, step)),
        );
        if offered.is_empty() {
            ends.insert(control);
        }
    }
    (ends, seen.len())
}

fn act() -> impl Strategy<Value = Act> {
    prop_oneof![
        1 => Just(Act::Work),
        3 => (0..3usize, 0..2u8).prop_map(|(to, signal)| Act::Send { to, signal }),
        2 => (0..2u8).prop_map(Act::Take),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn machines_with_queues_keep_every_end(acts in [[act(), act(), act()], [act(), act(), act()], [act(), act(), act()]]) {
        let machines = Machines(acts.to_vec());
        prop_assert_eq!(search(&machines, true).0, search(&machines, false).0);
    }
}

#[test]
fn machines_in_a_ring_take_one_order() {
    let machine = |at: usize| [Act::Work, Act::Send { to: (at + 1) % 5, signal: 0 }, Act::Take(0)];
    let ring = Machines((0..5).map(machine).collect());
    assert_eq!(search(&ring, true), (BTreeSet::from([vec![(LENGTH, Vec::new()); 5]]), 16));
    assert_eq!(search(&ring, false).1, 464);
}
