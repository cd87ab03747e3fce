//! Random token flows, nested or not, and all their states by the interpreter alone.

use std::collections::HashMap;

use pathproof::exec::{Machine, Script};
use pathproof::logic::{State, Value};
use pathproof::system::{Marking, Net, PlaceKind, TransitionId};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

pub struct Flows {
    pub random: ChaCha8Rng,
    /// What an action may be; `$` becomes a name of its own.
    actions: &'static [&'static str],
    /// What a decision may test. The empty one is prose.
    tests: &'static [&'static str],
    loops: bool,
    nodes: Vec<String>,
    arrows: Vec<(usize, String, usize)>,
    region: Vec<usize>,
    interrupts: Vec<(usize, usize)>,
}

impl Flows {
    /// Nested blocks, with up to `slips` flows or nodes changed afterwards.
    pub fn new(
        seed: u64,
        actions: &'static [&'static str],
        tests: &'static [&'static str],
        loops: bool,
        slips: usize,
    ) -> Self {
        let mut this = Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            actions,
            tests,
            loops,
            nodes: vec!["start".into()],
            arrows: Vec::new(),
            region: Vec::new(),
            interrupts: Vec::new(),
        };
        let size = this.random.random_range(3..9);
        let last = this.block((0, String::new()), size);
        this.node("end", &[last]);
        for _ in 0..this.random.random_range(0..=slips) {
            this.slip();
        }
        this
    }

    /// Puts a stretch of the nodes in a region, with an accept or a decision that interrupts it.
    pub fn with_region(mut self) -> Self {
        let count = self.nodes.len();
        let (first, last) =
            (self.random.random_range(1..3), count - self.random.random_range(1..3));
        self.region = (first..last).filter(|&at| !self.nodes[at].starts_with("end")).collect();
        let outside: Vec<usize> = (1..count).filter(|at| !self.region.contains(at)).collect();
        let accept = ["accept Cancel", "accept S"][self.random.random_range(0..2)];
        let mut source = self.node(accept, &[]);
        self.region.push(source);
        match self.random.random_range(0..3) {
            0 => {}
            1 => {
                source = self.node("Tidy up", &[(source, String::new())]);
                self.region.push(source);
            }
            _ => {
                let at = self.random.random_range(1..self.arrows.len());
                let (from, guard, _) = self.arrows[at].clone();
                let fails = self.node("<>", &[(from, guard)]);
                (self.arrows[at].0, self.arrows[at].1) = (fails, "goes on".into());
                let action = self.node("$", &[(fails, "fails".into())]);
                self.region.extend([fails, action]);
                let end = self.node("end", &[]);
                self.interrupts.extend([(action, end)]);
            }
        }
        let handler = *self.actions.choose(&mut self.random).unwrap();
        let handler = self.node(handler, &[]);
        self.interrupts.push((source, handler));
        let [open, shut] = self.guards();
        let test = self.node("<>", &[(handler, String::new())]);
        self.node("end", &[(test, open)]);
        let on = outside.choose(&mut self.random).copied().unwrap_or(1);
        self.arrows.push((test, shut, on));
        self
    }

    fn node(&mut self, text: &str, from: &[(usize, String)]) -> usize {
        let at = self.nodes.len();
        self.nodes.push(format!("{} @{at}", text.replace('$', &format!("N{at}"))));
        self.arrows.extend(from.iter().map(|(from, guard)| (*from, guard.clone(), at)));
        at
    }

    fn guards(&mut self) -> [String; 2] {
        match *self.tests.choose(&mut self.random).unwrap() {
            "" => ["this way".into(), "that way".into()],
            test => [test.into(), "else".into()],
        }
    }

    fn block(&mut self, from: (usize, String), size: usize) -> (usize, String) {
        let (first, plain) = (self.random.random_range(1..size.max(2)), String::new);
        match if size < 2 { 9 } else { self.random.random_range(0..7) } {
            0 | 1 => {
                let middle = self.block(from, first);
                self.block(middle, size - first)
            }
            kind @ 2..6 => {
                let (text, guards) =
                    if kind < 4 { ("||", [plain(), plain()]) } else { ("<>", self.guards()) };
                let split = self.node(text, &[from]);
                let ends = [
                    self.block((split, guards[0].clone()), first),
                    self.block((split, guards[1].clone()), size - first),
                ];
                (self.node(text, &ends), plain())
            }
            6 if self.loops => {
                let head = self.node("<>", &[from]);
                let (body, [again, out]) = (self.block((head, plain()), size - 1), self.guards());
                let test = self.node("<>", &[body]);
                self.arrows.push((test, again, head));
                (test, out)
            }
            _ => {
                let action = *self.actions.choose(&mut self.random).unwrap();
                (self.node(action, &[from]), plain())
            }
        }
    }

    fn slip(&mut self) {
        let (arrow, node) = (
            self.random.random_range(1..self.arrows.len()),
            self.random.random_range(1..self.nodes.len()),
        );
        let leaves_once = self.arrows.iter().filter(|(from, ..)| *from == node).count() == 1;
        match self.random.random_range(0..5) {
            0 => self.arrows[arrow].2 = node,
            1 if leaves_once && self.nodes[node].starts_with("<>") => {
                self.nodes[node] = self.nodes[node].replace("<>", "||")
            }
            1 if leaves_once => self.nodes[node] = self.nodes[node].replace("||", "<>"),
            2 => self.arrows[arrow].2 = self.node(["stop", "end"][node % 2], &[]),
            // A link from one branch to another, as in a process that is not well nested.
            _ => {
                let [fork, join] =
                    [arrow, self.random.random_range(1..self.arrows.len())].map(|arrow| {
                        let (bar, next) = (self.node("||", &[]), self.arrows[arrow].2);
                        self.arrows[arrow].2 = bar;
                        self.arrows.push((bar, String::new(), next));
                        bar
                    });
                self.arrows.push((fork, String::new(), join));
            }
        }
    }

    pub fn sketch(&self) -> String {
        let line = |(from, guard, to): &(usize, String, usize)| {
            let arrow = if guard.is_empty() { "-->".to_owned() } else { format!("--[{guard}]-->") };
            format!("{} {arrow} {}\n", self.nodes[*from], self.nodes[*to])
        };
        let name = |at: &usize| &*self.nodes[*at];
        let interrupt = |(from, to): &(usize, usize)| format!("{} ~~> {}\n", name(from), name(to));
        let members: Vec<&str> = self.region.iter().map(name).collect();
        let region =
            (!members.is_empty()).then(|| format!("in region R : {}", members.join(" | ")));
        let flows = self.arrows.iter().map(line).chain(self.interrupts.iter().map(interrupt));
        flows.chain(region).collect()
    }
}

/// Whether `most` tokens are on one flow, or as many signals wait. Inside a node, tokens of several flows may meet.
pub fn gathers(net: &Net, marking: &Marking, most: usize) -> bool {
    marking
        .counts()
        .any(|(place, tokens)| tokens >= most && net.places[place].kind != PlaceKind::Inner)
}

/// Every interleaving from one value of the inputs. The search stops at a state with `most` tokens in a place.
pub struct Interleavings {
    pub markings: Vec<Marking>,
    pub states: Vec<State>,
    pub moves: Vec<Vec<(TransitionId, usize)>>,
}

impl Interleavings {
    pub fn of(net: &Net, input: i64, most: usize) -> Self {
        let initial: State =
            net.process.initial().map(|(_, var)| (var.clone(), Value::int(input))).collect();
        let (mut machines, mut known, mut moves) =
            (vec![Machine::new(net, &initial)], HashMap::new(), Vec::new());
        let mut is_flooded = false;
        while let Some(machine) = machines.get(moves.len()).cloned() {
            is_flooded |= gathers(net, &machine.marking, most);
            let steps = machine.enabled().ok().filter(|_| !is_flooded);
            let mut after = |step| {
                let mut next = Machine::at(net, machine.marking.clone(), machine.state.clone());
                next.fire(step, &mut Script::default()).unwrap();
                let values: std::collections::BTreeSet<_> = next
                    .state
                    .iter()
                    .map(|(var, value)| format!("{} {value}", var.name()))
                    .collect();
                *known.entry((next.marking.clone(), values)).or_insert_with(|| {
                    machines.push(next);
                    machines.len() - 1
                })
            };
            moves.push(steps.into_iter().flatten().map(|step| (step, after(step))).collect());
        }
        let (markings, states) = machines.into_iter().map(|own| (own.marking, own.state)).unzip();
        Self { markings, states, moves }
    }

    /// `from`, and the states that steps which are `allowed` lead to.
    pub fn closure(
        &self,
        from: impl IntoIterator<Item = usize>,
        allowed: &dyn Fn(TransitionId) -> bool,
    ) -> std::collections::BTreeSet<usize> {
        let (mut found, mut pending) =
            (std::collections::BTreeSet::new(), from.into_iter().collect::<Vec<_>>());
        while let Some(state) = pending.pop() {
            if found.insert(state) {
                pending.extend(
                    self.moves[state]
                        .iter()
                        .filter(|(step, _)| allowed(*step))
                        .map(|(_, next)| next),
                );
            }
        }
        found
    }
}
