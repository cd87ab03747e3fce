//! Following a log through a system of machines: the subset construction, on concrete values.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use crate::exec::{Candidates, Offer, Simulation, Snapshot, Taken};
use crate::logic::{Map, OrderedMap, OrderedSet, Set, Type, Value, Var};
use crate::outcome::{Code, Step};
use crate::program::machines::{Ensemble, EventId, InstanceId, PartId, VertexId};
use crate::system::machines::{Halt, Loosened, Phase, Stimulus};

const MOST_STATES: usize = 20_000;
const MOST_REMEMBERED: usize = 50_000;

/// What a line of a log can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Takes(InstanceId, EventId),
    IsIn(InstanceId, VertexId),
}

impl Mark {
    pub fn parameters(self, ensemble: &Ensemble) -> &[(Var, Type)] {
        match self {
            Self::Takes(id, event) => &ensemble.instances[id].events[event].parameters,
            Self::IsIn(..) => &[],
        }
    }
}

/// A mark, with those of the event's arguments that the log has.
pub type Sighting = (Mark, Vec<Option<Value>>);

/// A value with its hash, which is cheap to copy and to compare.
pub struct Hashed<K, T = ()>(Rc<(u64, K, T)>);

impl<K: Hash, T> Hashed<K, T> {
    fn new(key: K, more: T) -> Self {
        Self(Rc::new((rustc_hash::FxBuildHasher.hash_one(&key), key, more)))
    }
}

impl<K, T> Clone for Hashed<K, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Eq, T> PartialEq for Hashed<K, T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0.0 == other.0.0 && self.0.1 == other.0.1
    }
}

impl<K: Eq, T> Eq for Hashed<K, T> {}

impl<K, T> Hash for Hashed<K, T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.0);
    }
}

type State<'p> = Hashed<Snapshot, Simulation<'p, 'p>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point<'p> {
    /// Absent after a step that stops the run.
    state: Option<State<'p>>,
    /// The states that the last step came to, and that the log must name before any other step.
    owed: Vec<Mark>,
}

pub type Position<'p> = Hashed<Vec<Point<'p>>>;
/// Those of an outside event, if they are settled.
type Arguments<'a> = Option<&'a [Option<Value>]>;
type Passed = Vec<(InstanceId, PartId)>;

/// Where a step or a line of the log leads, with what is passed on the way.
#[derive(Default)]
struct Ways<'p> {
    all: Vec<(Point<'p>, Passed)>,
    /// Whether some way may be missing.
    is_cut: bool,
}

pub struct Following<'p> {
    system: &'p Loosened,
    candidates: Candidates,
    /// What cannot happen unseen.
    logged: Set<Mark>,
    unseen: Map<State<'p>, Rc<Ways<'p>>>,
    /// By the position and the number of the line's name. The end of the trace has none.
    known: Map<(Position<'p>, Option<usize>), (Option<Position<'p>>, bool)>,
    /// One copy of each position in `known`, so that equal ones are told by their address.
    positions: OrderedSet<Position<'p>>,
    pub passed: Set<(InstanceId, PartId)>,
    pub is_cut: bool,
}

fn mark_of(offer: Offer) -> Option<Mark> {
    match offer.stimulus {
        Stimulus::Message(event) | Stimulus::Outside(event) => {
            Some(Mark::Takes(offer.instance, event))
        }
        _ => None,
    }
}

fn state_of<'p>(mut system: Simulation<'p, 'p>) -> State<'p> {
    (system.run, system.passed) = Default::default();
    Hashed::new(system.snapshot(), system)
}

impl<'p> Following<'p> {
    pub fn new(system: &'p Loosened, candidates: Candidates, logged: Set<Mark>) -> Self {
        let (unseen, known, positions, passed, is_cut) = Default::default();
        Self { system, candidates, logged, unseen, known, positions, passed, is_cut }
    }

    pub fn forget_positions(&mut self) {
        (self.unseen, self.known, self.positions) = Default::default();
    }

    /// `first` is the system before any step, with each of the first values of its shared variables.
    pub fn start(&mut self, first: &[Simulation<'p, 'p>], anywhere: bool) -> Option<Position<'p>> {
        let (mut states, mut at) = (OrderedSet::from_iter(first.iter().cloned().map(state_of)), 0);
        while let Some(state) = states.get_index(at).filter(|_| anywhere).cloned() {
            if states.len() > MOST_STATES / 2 {
                self.is_cut = true;
                break;
            }
            let ways = self.ways(&state, &|_, _| Some(None));
            self.is_cut |= ways.is_cut;
            states.extend(ways.all.into_iter().filter_map(|(point, _)| point.state));
            at += 1;
        }
        self.position(states.into_iter().map(|own| Point { state: Some(own), owed: Vec::new() }))
    }

    fn position(&mut self, points: impl Iterator<Item = Point<'p>>) -> Option<Position<'p>> {
        let mut points: Vec<_> = points.collect::<OrderedSet<_>>().into_iter().collect();
        points.sort_by_cached_key(|point| rustc_hash::FxBuildHasher.hash_one(point));
        let position =
            Some(points).filter(|own| !own.is_empty()).map(|own| Hashed::new(own, ()))?;
        let at = self.positions.insert_full(position).0;
        self.positions.get_index(at).cloned()
    }

    /// The parts of some positions in which the variables have the values beside them, or none yet.
    pub fn having(&mut self, all: &[(Position<'p>, Vec<(Var, Value)>)]) -> Option<Position<'p>> {
        let has = |point: &Point, values: &[(Var, Value)]| {
            let value = |var: &Var| point.state.as_ref()?.0.2.state.get(var);
            values.iter().all(|(var, logged)| value(var).is_none_or(|own| own == logged))
        };
        let points =
            all.iter().flat_map(|(own, values)| own.0.1.iter().filter(|it| has(it, values)));
        self.position(points.cloned())
    }

    /// The steps from `state` for which `wanted` gives something.
    fn ways<'a>(
        &self,
        state: &State<'p>,
        wanted: &dyn Fn(&Simulation, Offer) -> Option<Arguments<'a>>,
    ) -> Ways<'p> {
        let (before, mut ways) = (&state.0.2, Ways::default());
        for (number, offer) in before.offers().into_iter().enumerate() {
            let Some(arguments) = wanted(before, offer) else { continue };
            let (id, plan) = (offer.instance, &before.plans[offer.instance]);
            let mut given = Vec::new();
            if let Stimulus::Outside(event) = offer.stimulus {
                for (at, (var, ty)) in plan.instance.events[event].parameters.iter().enumerate() {
                    let logged = arguments.and_then(|own| own.get(at)?.clone());
                    given.push(if self.system.steering.contains(var) {
                        logged
                    } else {
                        Some(ty.simplest())
                    });
                }
            }
            let variations = before.variations((number, offer), &given, &self.candidates);
            // A start-up that no other instance can notice or affect may as well come first.
            let is_prompt = offer.stimulus == Stimulus::StartUp
                && plan.ensemble.shared.is_empty()
                && variations.ways.iter().all(|(after, taken)| {
                    let sends =
                        |step: &Step| step.turn.as_ref().is_some_and(|turn| !turn.sent.is_empty());
                    matches!(taken, Taken::Done) && !after.run.steps.iter().any(sends)
                });
            if is_prompt {
                ways = Ways::default();
            }
            ways.is_cut |=
                variations.is_cut || variations.has_guessed && !self.system.only_compares;
            for (after, taken) in variations.ways {
                let passed = after.passed.iter().map(|&part| (id, part)).collect();
                let was = &before.configurations[id];
                let new =
                    after.configurations[id].innermost(plan).filter(|&own| !was.is_in(plan, own));
                let owed = new.map(|own| Mark::IsIn(id, own));
                let owed = owed
                    .filter(|own| was.phase != Phase::Starting && self.logged.contains(own))
                    .collect();
                if let Taken::Stopped(mishap) = &taken {
                    ways.is_cut |=
                        !matches!(mishap.halt, Halt::Fault(code, _) if code != Code::QueueOverflow);
                    ways.all.push((Point { state: None, owed: Vec::new() }, passed));
                } else {
                    ways.all.push((Point { state: Some(state_of(after)), owed }, passed));
                }
            }
            if is_prompt {
                break;
            }
        }
        ways
    }

    fn unseen_ways(&mut self, state: &State<'p>) -> Rc<Ways<'p>> {
        if let Some(known) = self.unseen.get(state) {
            return known.clone();
        }
        let is_unseen = |offer| mark_of(offer).is_none_or(|mark| !self.logged.contains(&mark));
        let ways = Rc::new(self.ways(state, &|_, offer| is_unseen(offer).then_some(None)));
        self.unseen.insert(state.clone(), ways.clone());
        ways
    }

    /// Where one of `sightings` leads from `point` at once. With `None`, whether the run can end there.
    fn seen(&self, point: &Point<'p>, sightings: Option<&[Sighting]>) -> Ways<'p> {
        let (mut ways, Some(state)) = (Ways::default(), &point.state) else {
            return Ways::default();
        };
        let system = &state.0.2;
        let Some(sightings) = sightings else {
            let rests = |id| {
                let own = &system.configurations[id];
                own.is_at_rest(&system.plans[id]) || own.is_at_home()
            };
            let can_end =
                point.owed.is_empty() && system.plans.ids().all(rests) && system.is_quiet();
            ways.all.extend(can_end.then(|| (point.clone(), Vec::new())));
            return ways;
        };
        if point.owed.is_empty()
            && sightings.iter().any(|(mark, _)| matches!(mark, Mark::Takes(..)))
        {
            ways = self.ways(state, &|system, offer| {
                let (_, arguments) =
                    sightings.iter().find(|(mark, _)| Some(*mark) == mark_of(offer))?;
                let message = system.queues[offer.instance].get(offer.place);
                let message = message.filter(|_| matches!(offer.stimulus, Stimulus::Message(_)));
                let mut pairs = message.iter().flat_map(|own| &own.arguments).zip(arguments);
                let fits = pairs.all(|(own, logged)| logged.as_ref().is_none_or(|it| it == own));
                fits.then_some(Some(arguments.as_slice()))
            });
        }
        for &(mark, _) in sightings {
            if let Mark::IsIn(id, state) = mark
                && system.configurations[id].is_in(&system.plans[id], state)
            {
                let owed = point.owed.iter().copied().filter(|own| *own != mark).collect();
                ways.all.push((Point { state: point.state.clone(), owed }, Vec::new()));
            }
        }
        ways
    }

    /// The same, after any unseen steps.
    fn toward(&mut self, from: &Position<'p>, sightings: Option<&[Sighting]>) -> Ways<'p> {
        // Each point with the steps that come to it, and the numbers of the points that they leave.
        let mut points: OrderedMap<Point, Vec<(usize, Passed)>> =
            from.0.1.iter().map(|point| (point.clone(), Vec::new())).collect();
        let (mut found, mut useful) = (Ways::default(), OrderedSet::default());
        for at in 0.. {
            let Some(point) = points.get_index(at).map(|(point, _)| point.clone()) else { break };
            if points.len() > MOST_STATES {
                found.is_cut = true;
                break;
            }
            let seen = self.seen(&point, sightings);
            useful.extend((!seen.all.is_empty()).then_some(at));
            found.is_cut |= seen.is_cut;
            found.all.extend(seen.all);
            if let Some(state) = point.state.as_ref().filter(|_| point.owed.is_empty()) {
                let ways = self.unseen_ways(state);
                found.is_cut |= ways.is_cut;
                for (next, passed) in &ways.all {
                    points.entry(next.clone()).or_default().push((at, passed.clone()));
                }
            }
        }
        let mut at = 0;
        while let Some((_, steps)) = useful.get_index(at).and_then(|&own| points.get_index(own)) {
            for (earlier, passed) in steps {
                useful.insert(*earlier);
                found.all.first_mut().into_iter().for_each(|(_, all)| all.extend(passed));
            }
            at += 1;
        }
        found
    }

    /// Where the name `number`, which is one of `sightings`, leads. Without those, the end of the trace.
    pub fn after(
        &mut self,
        from: &Position<'p>,
        name: Option<(usize, &[Sighting])>,
    ) -> Option<Position<'p>> {
        let key = (from.clone(), name.map(|(number, _)| number));
        if let Some((known, is_cut)) = self.known.get(&key) {
            self.is_cut |= is_cut;
            return known.clone();
        } else if self.known.len().max(self.unseen.len()) >= MOST_REMEMBERED {
            self.forget_positions();
        }
        let ways = self.toward(from, name.map(|(_, sightings)| sightings));
        self.passed.extend(ways.all.iter().flat_map(|(_, passed)| passed));
        self.is_cut |= ways.is_cut;
        let next = self.position(ways.all.into_iter().map(|(point, _)| point));
        self.known.insert(key, (next.clone(), ways.is_cut));
        next
    }

    /// The marks that could be seen next, apart from states that the log need not name now.
    pub fn possible(&mut self, from: &Position<'p>) -> Set<Mark> {
        let (mut points, mut marks) =
            (OrderedSet::from_iter(from.0.1.iter().cloned()), Set::default());
        for at in 0..MOST_STATES {
            let Some(Point { state, owed }) = points.get_index(at).cloned() else { break };
            marks.extend(&owed);
            let Some(state) = state.filter(|_| owed.is_empty()) else { continue };
            points.extend(self.unseen_ways(&state).all.iter().map(|(next, _)| next.clone()));
            for mark in state.0.2.offers().into_iter().filter_map(mark_of) {
                let is_new = self.logged.contains(&mark) && !marks.contains(&mark);
                let wanted = |_: &Simulation, offer| (mark_of(offer) == Some(mark)).then_some(None);
                marks
                    .extend((is_new && !self.ways(&state, &wanted).all.is_empty()).then_some(mark));
            }
        }
        marks
    }
}
