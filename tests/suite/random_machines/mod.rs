//! Random systems of small machines, as sketches.
//!
//! They leave out what UML leaves open: a history that is entered from inside its region, a choice
//! that leads out of a parallel region, and effects on the arms of a fork or a join.

mod structure;
mod texts;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::reference::machines::{Atom, Condition, Rule};

/// The shared variables, each with its greatest value.
pub const SHARED: [(&str, i64); 2] = [("g", 1), ("s", 2)];
pub const GLOSSARY: &str = "[shared]\ng = \"bool\"\n";
pub const SPECIFICATION: &str = "module M;\nvar s: nat0;\ninv s <= 2;\nend_module\n";
const NAMES: [&str; 4] = ["A", "B", "C", "D"];

/// A signal from one machine to another.
#[derive(Clone)]
struct Link {
    from: usize,
    to: usize,
    signal: String,
    has_argument: bool,
}

#[derive(Clone, Default)]
struct Region {
    owner: Option<usize>,
    members: Vec<String>,
    /// The final state and the history, if it has them.
    end: Option<String>,
    history: Option<String>,
}

pub struct Generator {
    random: ChaCha8Rng,
    /// How likely each precaution against a fault is.
    care: f64,
    /// Whether a sender waits for an answer before it sends again, which keeps the queues short.
    waits: bool,
    shared: Option<&'static str>,
    links: Vec<Link>,
    pub lines: Vec<String>,
    pub quiet: bool,
    pub places: usize,
    atoms: Vec<Atom>,
}

/// One machine while it is drawn. State `n` is called `Sn`.
struct Drawer<'a> {
    system: &'a mut Generator,
    who: usize,
    /// How likely a state is to have regions.
    nesting: f64,
    has_data: bool,
    regions: Vec<Region>,
    /// The region of each state.
    states: Vec<usize>,
    /// Each state with a trigger that it has.
    heard: Vec<(usize, String)>,
    pseudostates: usize,
}

impl Generator {
    pub fn new(seed: u64, sizes: &[usize]) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (count, quiet) = (*sizes.choose(&mut random).unwrap(), random.random_bool(0.4));
        let mut system = Self {
            care: *[0.5, 0.85, 0.95, 1.0, 1.0].choose(&mut random).unwrap(),
            waits: random.random_bool(if quiet { 0.2 } else { 0.8 }),
            shared: *[None, None, None, None, Some("g"), Some("s")].choose(&mut random).unwrap(),
            places: *[1, 2, 2, 3, 3].choose(&mut random).unwrap(),
            quiet,
            random,
            links: Vec::new(),
            lines: Vec::new(),
            atoms: Vec::new(),
        };
        for later in 1..count {
            let earlier = system.below(later);
            let (from, to) = system.pick(&[(earlier, later), (earlier, later), (later, earlier)]);
            system.link(from, to);
        }
        while system.links.len() <= count && system.chance(0.35) {
            let [from, to] = [(); 2].map(|()| system.below(count));
            system.link(from, to);
        }
        for who in 0..count {
            let (nesting, has_data) =
                (0.55 / count as f64, system.chance(1.1 - 0.2 * count as f64));
            let (regions, states, heard, pseudostates) = Default::default();
            Drawer {
                system: &mut system,
                who,
                nesting,
                has_data,
                regions,
                states,
                heard,
                pseudostates,
            }
            .draw();
        }
        system
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.random.random_bool(share)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.random.random_range(0..count)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.random).unwrap().clone()
    }

    fn link(&mut self, from: usize, to: usize) {
        let signal = format!("M{}", self.links.len());
        let has_argument = self.chance(0.3);
        self.lines.extend(has_argument.then(|| format!("signal {signal}(n)")));
        self.links.push(Link { from, to, signal, has_argument });
    }

    fn condition(&mut self, lengths: &[usize]) -> Condition {
        let (atoms, length) = (self.atoms.clone(), self.pick(lengths));
        (0..length).map(|_| (self.chance(0.8), self.pick(&atoms))).collect()
    }

    pub fn rule(&mut self) -> Rule {
        match self.pick(&[0, 0, 0, 1, 2, 2, 3, 3, 4, 5]) {
            0 => Rule::Never(self.condition(&[2, 2, 3])),
            1 => Rule::Always(self.condition(&[1])),
            2 => Rule::Possible(self.condition(&[1, 2, 3])),
            4 => Rule::NeverAfter(self.condition(&[1, 2]), self.condition(&[1, 2])),
            5 => Rule::Once(self.condition(&[1, 2])),
            _ => Rule::Leads {
                when: self.condition(&[0, 1, 2]),
                on_all: self.chance(0.5),
                before: self.condition(&[0, 0, 1]),
                goal: self.condition(&[1, 1, 2]),
            },
        }
    }
}

impl Link {
    fn trigger(&self) -> String {
        format!("{}{}", self.signal, if self.has_argument { "(n)" } else { "" })
    }
}
