//! Following events that have values. The solver is asked only where known values meet unknown ones.

use std::rc::Rc;

use super::data::Knowledge;
use super::explorer::Situation;
use super::facts::known_symbol;
use super::inclusion::{Arrival, Follower, MOST_REMEMBERED, MOST_STATES, Position};
use super::known::{Point, Template, solved, unknown};
use crate::base::Table;
use crate::logic::{Map, OrderedSet, State, Term, Type, Value, Var};
use crate::program::Statement;
use crate::system::{Net, PlaceId, TransitionId};

/// With more unseen states than these on the way, each case is followed with its own values.
const MOST_SHARED_STATES: usize = 200;

/// What the searches for one event may cost in all, in the explorer's units.
const MOST_WORK: usize = 20_000_000;

/// Some of the watched variables, with a bit for each.
pub type Which = u128;

/// When a variable has a logged value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// After the step.
    Now,
    /// At the start of the run.
    First,
    /// From when no statement can assign it any more.
    Last,
}

/// A variable that a log has values for.
pub struct Watched {
    pub var: Var,
    pub ty: Type,
    /// The symbol for its initial value, if it is an input or a store.
    pub initial: Option<Var>,
    /// Whether some statement assigns it, and the places from which a token may still come to one.
    pub is_assigned: bool,
    /// Whether the log may give its initial value after it has changed.
    keeps_initial: bool,
    assigned_after: Table<PlaceId, bool>,
    /// Whether prose leaves it alone: in the step that is logged, and in unseen ones.
    holds: [Var; 2],
    /// The symbols for its logged values, by their moments.
    logged: [Var; 3],
}

impl Watched {
    pub fn new(net: &Net, at: usize, (var, ty): (Var, Type), is_of_case: bool) -> Self {
        let assigns = |id: &TransitionId| net.transitions[*id].written().any(|own| *own == var);
        let mut pending: Vec<_> = net.transitions.ids().filter(assigns).collect();
        let is_assigned = !pending.is_empty();
        let mut assigned_after = Table::filled(net.places.len(), false);
        while let Some(step) = pending.pop() {
            for &place in &net.transitions[step].takes {
                if net.holds_tokens(place) && !std::mem::replace(&mut assigned_after[place], true) {
                    pending.extend(&net.places[place].givers);
                }
            }
        }
        let initial = net.process.initial().find(|(own, _)| own.current == var);
        let holds = ["seen", "unseen"].map(|kind| {
            Var::new(&format!("held {at} {kind}"), &Type::Bool, crate::logic::Stage::Current)
        });
        let logged = [0, 1, 2].map(|moment| known_symbol(&format!("logged {at} {moment}"), &var));
        let initial = initial.map(|(_, symbol)| symbol.clone());
        let keeps_initial = is_of_case && is_assigned;
        Self { var, ty, initial, is_assigned, keeps_initial, assigned_after, holds, logged }
    }

    /// `net`, in which prose changes any variable that is not held, and the `logged` steps read all the `watched`.
    /// That keeps an unseen assignment from being moved across an event.
    pub fn prepare(watched: &[Self], net: Net, logged: &dyn Fn(TransitionId) -> bool) -> Net {
        let choose = |vars, such_that, skip| Statement::Choose { vars, such_that, skip };
        let mut others = net.variables.clone();
        others.retain(|(var, _)| watched.iter().all(|own| own.var != *var));
        let is_seen: Table<TransitionId, bool> =
            net.transitions.ids().map(|id| logged(id) && !net.element_of(id).opens_call).collect();
        let mut net = net.explained_as(|id| {
            let each = watched.iter().map(|Self { var, ty, holds: [seen, unseen], .. }| {
                let skip = if is_seen[id] { seen } else { unseen }.term().clone();
                choose(vec![(var.clone(), ty.clone())], Term::bool(true), skip)
            });
            each.chain([choose(others.clone(), Term::bool(true), Term::bool(false))]).collect()
        });
        let read = Term::and(watched.iter().map(|own| own.var.term().equals(own.var.term())));
        for id in net.transitions.ids().filter(|&id| logged(id)) {
            net.transitions[id].statements.push(choose(Vec::new(), read.clone(), Term::bool(true)));
        }
        let holds = watched.iter().flat_map(|own| &own.holds);
        net.bookkeeping.extend(holds.map(|var| (var.clone(), Value::Bool(false))));
        net
    }

    fn logged(&self, moment: Moment) -> &Var {
        let [now, first, last] = &self.logged;
        match moment {
            Moment::Now => now,
            Moment::First => first,
            Moment::Last => last,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    /// By the number of its name.
    Event(usize),
    End,
    /// No step: only the values are compared.
    Here,
}

/// Where a run can be next.
#[derive(Clone, Copy)]
pub struct Question<'q> {
    pub goal: Goal,
    /// Those that the event may stand for.
    pub steps: &'q [TransitionId],
    /// Each with the position of its watched variable.
    pub values: &'q [(usize, Moment, Value)],
    /// What prose leaves alone: in the step that is logged, and in unseen ones.
    pub held: [Which; 2],
}

/// A question without its values. It says which there are for each moment.
type Form = (Goal, [Which; 3], [Which; 2]);

struct Way {
    reached: Situation,
    template: Option<Template>,
    passed: Rc<[TransitionId]>,
}

pub struct ValuedFollower<'n> {
    pub follower: Follower<'n>,
    watched: &'n [Watched],
    /// The ways that all cases share, unless there are too many.
    ways: Map<(Position, Form), Option<Rc<[Way]>>>,
    /// Those of the known symbols, for the point that is being followed.
    values: State,
}

impl<'n> ValuedFollower<'n> {
    /// INVARIANT: the net of `follower` is prepared for the `watched`.
    pub fn new(mut follower: Follower<'n>, watched: &'n [Watched]) -> Self {
        let places = follower.explorer.net.places.len();
        let reasoner = &mut follower.explorer.data;
        reasoner.inquiry.has_known = true;
        for var in watched
            .iter()
            .flat_map(|own| own.initial.iter().filter(|_| own.keeps_initial).chain([&own.var]))
        {
            for var in var.flag().into_iter().chain([var.clone()]) {
                reasoner.tracked.entry(var.clone()).or_insert_with(|| Table::filled(places, true));
                reasoner.kept.insert(var);
            }
        }
        Self { follower, watched, ways: Map::default(), values: State::default() }
    }

    pub fn start(&mut self, anywhere: bool) -> Vec<Point> {
        let start = self.follower.start(anywhere);
        let states = start.iter().flat_map(Position::states);
        states.filter_map(|state| self.follower.point(state)).collect()
    }

    fn position_of(&self, var: &Var) -> Option<usize> {
        self.follower.explorer.data.tracked.get_index_of(var)
    }

    /// Whether `var` surely has a value at `point`, if only an unknown one.
    pub fn is_set(&self, point: &Point, var: &Var) -> bool {
        let truth = |flag: Var| point.value(self.position_of(&flag)?)?.as_bool();
        !var.symbol().optional || var.flag().and_then(truth) == Some(true)
    }

    /// The value of a watched variable at `point`, if it has one and that is known.
    pub fn value<'p>(&self, point: &'p Point, var: &Var) -> Option<&'p Value> {
        point.value(self.position_of(var)?).filter(|_| self.is_set(point, var))
    }

    /// The points that `question` leads to. If it `covers`, the steps on the way count as passed.
    pub fn after(&mut self, from: &[Point], question: Question, covers: bool) -> Vec<Point> {
        let mut given: [Which; 3] = [0; 3];
        for &(at, moment, _) in question.values {
            given.get_mut(moment as usize).into_iter().for_each(|bits| *bits |= 1 << at);
        }
        let (form, mut next) =
            ((question.goal, given, question.held), Vec::with_capacity(from.len()));
        let most = self.follower.explorer.work + MOST_WORK;
        for point in from {
            if self.follower.explorer.work > most {
                self.follower.is_cut = true;
                break;
            }
            self.values.clear();
            self.values.extend(point.known.iter().cloned());
            self.values.extend(question.values.iter().filter_map(|(at, moment, value)| {
                Some((self.watched.get(*at)?.logged(*moment).clone(), value.clone()))
            }));
            for way in self.ways_from(point, form, question).iter() {
                let reached = match way.template.as_ref().map(|own| own.point(&self.values)) {
                    Some(Ok(reached)) => reached,
                    _ => self.follower.point(&way.reached.given(&self.values)),
                };
                if covers && reached.is_some() {
                    way.passed.iter().for_each(|&step| self.follower.passed[step] = true);
                }
                next.extend(reached);
            }
        }
        if next.len() > 1 {
            next = next.into_iter().collect::<OrderedSet<_>>().into_iter().collect();
            self.follower.is_cut |= next.len() > MOST_STATES;
            next.truncate(MOST_STATES);
        }
        next.shrink_to_fit();
        next
    }

    fn ways_from(&mut self, point: &Point, form: Form, question: Question) -> Rc<[Way]> {
        let Some(state) = point.shape.states().first() else { return Rc::default() };
        let key = (point.shape.clone(), form);
        let shared = self.ways.get(&key).cloned().unwrap_or_else(|| {
            if self.ways.len() == MOST_REMEMBERED {
                self.ways.clear();
                self.follower.forget_positions();
            }
            let was_cut = std::mem::take(&mut self.follower.is_cut);
            let ways = self.search(state, question, MOST_SHARED_STATES);
            let is_whole = !std::mem::replace(&mut self.follower.is_cut, was_cut);
            self.ways.entry(key).or_insert(is_whole.then_some(ways)).clone()
        });
        let answers = &mut self.follower.explorer.data.inquiry.answers;
        if answers.len() > MOST_REMEMBERED {
            answers.clear();
        }
        shared.unwrap_or_else(|| self.search(&state.given(&self.values), question, MOST_STATES))
    }

    fn search(&mut self, from: &Situation, question: Question, most: usize) -> Rc<[Way]> {
        let goal = match question.goal {
            Goal::Here => return [self.way(from, question, Rc::default())].into(),
            Goal::End => None,
            Goal::Event(_) => Some(question.steps),
        };
        let data = Rc::new(self.holding(&from.data, question.held));
        let from = Situation { marking: from.marking.clone(), data };
        let arrivals = self.follower.search(&[from], goal, most);
        // To tell apart the steps of very many ways would take too long, and they count only as coverage.
        let is_many = arrivals.found.len() > MOST_SHARED_STATES;
        let all: Option<Rc<[_]>> = is_many.then(|| {
            arrivals
                .passed(&arrivals.found)
                .into_iter()
                .collect::<OrderedSet<_>>()
                .into_iter()
                .collect()
        });
        let way = |own: &Arrival| {
            let passed =
                all.clone().unwrap_or_else(|| arrivals.passed(std::slice::from_ref(own)).into());
            (passed, own.state.clone())
        };
        let each = arrivals.found.iter().map(way);
        each.map(|(passed, state)| self.way(&state, question, passed)).collect()
    }

    fn holding(&self, data: &Knowledge, held: [Which; 2]) -> Knowledge {
        let mut data = data.clone();
        for (at, watched) in self.watched.iter().enumerate() {
            for (var, bits) in watched.holds.iter().zip(held) {
                self.set(&mut data, var, Term::bool(bits >> at & 1 == 1));
            }
        }
        data
    }

    fn set(&self, data: &mut Knowledge, var: &Var, value: Term) {
        if let Some(own) = self.position_of(var).and_then(|at| data.values.get_mut(at)) {
            *own = Some(value);
        }
    }

    /// The way to `state`, for the runs in which it has the logged values.
    fn way(&mut self, state: &Situation, question: Question, passed: Rc<[TransitionId]>) -> Way {
        let mut data = self.holding(&state.data, [0; 2]);
        for &(at, moment, _) in question.values {
            let Some(watched) = self.watched.get(at) else { continue };
            let may_change = || state.marking.places().any(|place| watched.assigned_after[place]);
            let var = match moment {
                Moment::First => watched.initial.as_ref().unwrap_or(&watched.var),
                Moment::Last if may_change() => continue,
                _ => &watched.var,
            };
            self.observe(&mut data, var, watched.logged(moment).term());
        }
        let reached = Situation { marking: state.marking.clone(), data: Rc::new(data) };
        Way { template: self.follower.template(&reached), reached, passed }
    }

    /// Keeps the states in which `var` is `logged`, or has no value yet.
    fn observe(&self, data: &mut Knowledge, var: &Var, logged: &Term) {
        let value_of =
            |data: &Knowledge, var: &Var| data.values.get(self.position_of(var)?)?.clone();
        let mut is_set =
            var.flag().and_then(|flag| value_of(data, &flag)).unwrap_or(Term::bool(true));
        // An input that may be `nil` is not, since it is logged.
        if let Some(symbol) = unknown(&is_set) {
            is_set = Term::bool(true);
            *data = data.substituted(&Map::from_iter([(symbol, is_set.clone())]));
        }
        let Some(value) = value_of(data, var).filter(|_| !is_set.is(false)) else { return };
        match solved(&value, logged).filter(|_| is_set.is(true)) {
            Some(image) => *data = data.substituted(&Map::from_iter([image])),
            None => data.facts.extend(is_set.implies(&value.equals(logged)).conjuncts()),
        }
        if is_set.is(true) {
            self.set(data, var, logged.clone());
        }
    }
}
