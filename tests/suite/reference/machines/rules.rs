//! Rules about a system, with their text and their truth.

use std::fmt;

use super::Graph;

/// Each starts with the name of a machine.
#[derive(Clone, Debug)]
pub enum Atom {
    In(String, String),
    Queued(String, String),
    /// A condition that starts with one of the machine's variables.
    Holds(String, String),
}

/// Atoms, each with the truth that it must have.
pub type Condition = Vec<(bool, Atom)>;

#[derive(Clone, Debug)]
pub enum Rule {
    Never(Condition),
    Always(Condition),
    Possible(Condition),
    /// The first never holds in a state after one in which the second does.
    NeverAfter(Condition, Condition),
    /// It never holds again once it has been left.
    Once(Condition),
    /// Wherever `when` holds, all fair runs or some run keep `before` until `goal`.
    Leads {
        when: Condition,
        on_all: bool,
        before: Condition,
        goal: Condition,
    },
}

fn written(condition: &Condition) -> String {
    let literal = |(truth, atom): &(bool, Atom)| {
        let atom = match atom {
            Atom::In(machine, state) => format!("in({machine}.{state})"),
            Atom::Queued(machine, signal) => format!("queued({machine}, {signal})"),
            Atom::Holds(machine, text) => format!("{{{machine}.{text}}}"),
        };
        if *truth { atom } else { format!("!{atom}") }
    };
    condition.iter().map(literal).collect::<Vec<_>>().join(" and ")
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Never(condition) => write!(f, "never {}", written(condition)),
            Self::Always(condition) => write!(f, "always {}", written(condition)),
            Self::Possible(condition) => write!(f, "possible {}", written(condition)),
            Self::NeverAfter(a, b) => write!(f, "never {} after {}", written(a), written(b)),
            Self::Once(condition) => write!(f, "{} at most once", written(condition)),
            Self::Leads { when, on_all, before, goal } => {
                let (runs, goal) = (if *on_all { "A" } else { "E" }, written(goal));
                let then = match before.is_empty() {
                    true => format!("{runs}F ({goal})"),
                    false => format!("{runs}[({}) U ({goal})]", written(before)),
                };
                match when.is_empty() {
                    true => write!(f, "CTL AG({then}) \"a rule\""),
                    false => write!(f, "CTL AG(({}) -> {then}) \"a rule\"", written(when)),
                }
            }
        }
    }
}

impl Graph<'_> {
    fn holds(&self, at: usize, condition: &Condition) -> bool {
        let world = &self.worlds[at];
        condition.iter().all(|(truth, atom)| {
            let (Atom::In(machine, text)
            | Atom::Queued(machine, text)
            | Atom::Holds(machine, text)) = atom;
            let who = self.system.named(machine);
            let (own, vertices) = (&world.instances[who], &self.system.machines[who].0.vertices);
            *truth
                == match atom {
                    Atom::In(..) => own.active.iter().any(|&state| vertices[state].name == *text),
                    Atom::Queued(..) => own.queue.iter().any(|(signal, _)| signal == text),
                    Atom::Holds(..) => world.holds(who, text),
                }
        })
    }

    /// Whether a run ends here, and so stays for ever.
    fn rests(&self, at: usize) -> bool {
        self.nodes[at].edges.is_empty() && !self.nodes[at].stops
    }

    /// A run that stops is taken to reach whatever it still should.
    pub fn meets(&self, rule: &Rule) -> bool {
        let has_started = |at: &usize| self.worlds[*at].instances.iter().all(|own| own.has_started);
        let mut states = (0..self.nodes.len()).filter(has_started);
        match rule {
            Rule::Never(condition) => !states.any(|at| self.holds(at, condition)),
            Rule::Always(condition) => states.all(|at| self.holds(at, condition)),
            Rule::NeverAfter(later, first) => {
                let can_break = self.reaching(&|_| true, &|at| self.holds(at, later));
                !states.any(|at| {
                    self.holds(at, first)
                        && (self.next(at).any(|to| can_break[to])
                            || self.rests(at) && can_break[at])
                })
            }
            Rule::Once(condition) => {
                let returns = self.reaching(&|_| true, &|at| self.holds(at, condition));
                let is_left = |to: usize| !self.holds(to, condition) && returns[to];
                !states.any(|at| self.holds(at, condition) && self.next(at).any(is_left))
            }
            Rule::Possible(condition) => {
                states.any(|at| self.holds(at, condition))
                    || self.nodes.iter().any(|node| node.stops)
            }
            Rule::Leads { when, on_all, before, goal } => {
                let (is_before, is_goal) = (|at| self.holds(at, before), |at| self.holds(at, goal));
                let mut asked = states.filter(|&at| self.holds(at, when));
                if *on_all {
                    let mut traps = self.traps();
                    traps.retain(|trap| !trap.iter().any(|&at| is_goal(at)));
                    let is_lost = |at| {
                        !is_goal(at)
                            && (!is_before(at) || traps.iter().any(|trap| trap.contains(&at)))
                    };
                    let can_lose = self.reaching(&|at| !is_goal(at), &is_lost);
                    !asked.any(|at| can_lose[at])
                } else {
                    let can_win = self.reaching(&is_before, &|at| {
                        is_goal(at) || is_before(at) && self.nodes[at].stops
                    });
                    asked.all(|at| can_win[at])
                }
            }
        }
    }
}
