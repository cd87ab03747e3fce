//! A step that is logged at its start and its end happens once, at its end. With no end, it happens at its start,
//! unless it is given up.

use std::collections::VecDeque;

use super::record::{Cell, Record};
use crate::logic::{Map, OrderedMap, OrderedSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Start,
    /// An event that names no stage is one too.
    Complete,
    /// By its position in `ASIDE`.
    Aside(u8),
}

const STARTS: [&str; 3] = ["start", "started", "begin"];
const ENDS: [&str; 6] = ["complete", "completed", "end", "ended", "finish", "finished"];
/// The other stages of the standard lifecycle of XES.
const ASIDE: [&str; 10] = [
    "schedule",
    "assign",
    "reassign",
    "suspend",
    "resume",
    "withdraw",
    "autoskip",
    "manualskip",
    "ate_abort",
    "pi_abort",
];

/// The position in `ASIDE` from which a stage says that its step is given up.
const GIVEN_UP: u8 = 5;

impl Stage {
    pub fn named(word: &str) -> Option<Self> {
        let among =
            |words: &[&str]| words.iter().position(|known| known.eq_ignore_ascii_case(word));
        if word.is_empty() || among(&ENDS).is_some() {
            Some(Self::Complete)
        } else if among(&STARTS).is_some() {
            Some(Self::Start)
        } else {
            among(&ASIDE).map(|at| Self::Aside(at as u8))
        }
    }
}

/// Names as numbers, so that an event that waits takes little memory.
#[derive(Default)]
pub struct Names(OrderedSet<Box<str>>);

impl Names {
    pub fn number(&mut self, name: &str) -> u32 {
        self.0.get_index_of(name).unwrap_or_else(|| self.0.insert_full(name.into()).0) as u32
    }

    pub fn name(&self, number: u32) -> &str {
        self.0.get_index(number as usize).map_or("", |name| name)
    }
}

struct Held {
    name: u32,
    line: usize,
    state: State,
    cells: Box<[Cell]>,
}

impl Held {
    fn release(&self, case: &str, names: &Names, visit: &mut dyn FnMut(Record)) {
        let (line, cells) = (self.line, &*self.cells);
        if self.state != State::Replaced {
            visit(Record::Event { case, name: names.name(self.name), line, cells });
        } else if !cells.is_empty() {
            visit(Record::Aside { case, cells });
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Happened,
    /// With the position of the start of the same step before it, if that has no end either.
    Started(Option<u32>),
    /// A start whose end has come, or that was given up.
    Replaced,
}

/// The events of a case from its first start without an end.
#[derive(Default)]
struct Waiting {
    events: VecDeque<Held>,
    /// The position of the first of `events`.
    first: u32,
    /// By step, the position of its latest start without an end.
    started: Map<u32, u32>,
}

pub struct Lifecycle<'v> {
    pub visit: &'v mut dyn FnMut(Record),
    names: Names,
    waiting: OrderedMap<Box<str>, Waiting>,
}

impl<'v> Lifecycle<'v> {
    pub fn new(visit: &'v mut dyn FnMut(Record)) -> Self {
        Self { visit, names: Names::default(), waiting: OrderedMap::default() }
    }

    pub fn aside(&mut self, case: &str, cells: &[Cell]) {
        if !cells.is_empty() {
            (self.visit)(Record::Aside { case, cells });
        }
    }

    pub fn event(&mut self, case: &str, name: &str, line: usize, stage: Stage, cells: Vec<Cell>) {
        if let Stage::Aside(at) = stage {
            (self.visit)(Record::Begin { case });
            let stage = ASIDE.get(usize::from(at)).copied().unwrap_or_default();
            (self.visit)(Record::LeftOut { stage });
            self.aside(case, &cells);
            if at < GIVEN_UP || !self.waiting.contains_key(case) {
                return;
            }
        }
        let waiting = match self.waiting.get_mut(case) {
            Some(waiting) => waiting,
            None if stage == Stage::Start => {
                (self.visit)(Record::Begin { case });
                self.waiting.entry(case.into()).or_default()
            }
            None => return (self.visit)(Record::Event { case, name, line, cells: &cells }),
        };
        waiting.add(self.names.number(name), line, stage, cells);
        while let Some(held) =
            waiting.events.pop_front_if(|held| !matches!(held.state, State::Started(_)))
        {
            waiting.first += 1;
            held.release(case, &self.names, self.visit);
        }
        if waiting.events.is_empty() {
            self.waiting.swap_remove(case);
        }
    }

    pub fn end(&mut self, case: &str) {
        if let Some(waiting) = self.waiting.swap_remove(case) {
            self.release(case, waiting);
        }
        (self.visit)(Record::End { case });
    }

    pub fn finish(&mut self) {
        for (case, waiting) in std::mem::take(&mut self.waiting) {
            self.release(&case, waiting);
        }
    }

    fn release(&mut self, case: &str, waiting: Waiting) {
        waiting.events.iter().for_each(|held| held.release(case, &self.names, self.visit));
    }
}

impl Waiting {
    fn add(&mut self, name: u32, line: usize, stage: Stage, cells: Vec<Cell>) {
        let mut state = State::Happened;
        if stage == Stage::Start {
            let position = self.first + self.events.len() as u32;
            state = State::Started(self.started.insert(name, position));
        } else if let Some(position) = self.started.remove(&name)
            && let Some(start) = self.events.get_mut((position - self.first) as usize)
            && let State::Started(Some(earlier)) =
                std::mem::replace(&mut start.state, State::Replaced)
        {
            self.started.insert(name, earlier);
        }
        if !matches!(stage, Stage::Aside(_)) {
            self.events.push_back(Held { name, line, state, cells: cells.into() });
        }
    }
}
