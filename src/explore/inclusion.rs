//! Following logged events through the net: the subset construction, built only as far as the log goes.
//!
//! An unseen step is taken only when an event needs it, so that parallel decisions do not multiply.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

use super::explorer::{Explorer, Situation};
use super::reduction::first_steps_towards;
use crate::base::Table;
use crate::logic::{Map, OrderedSet};
use crate::system::{Clears, Net, TransitionId};

/// The states in which a run can be after the events so far.
#[derive(Clone, Eq)]
pub struct Position(Rc<(u64, Vec<Situation>)>);

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.0);
    }
}

impl Position {
    pub(super) fn states(&self) -> &[Situation] {
        &self.0.1
    }

    pub(super) fn new(mut states: Vec<Situation>) -> Option<Self> {
        if states.len() > 1 {
            states.sort_by_cached_key(|state| rustc_hash::FxBuildHasher.hash_one(state));
            states.dedup();
        }
        (!states.is_empty())
            .then(|| Self(Rc::new((rustc_hash::FxBuildHasher.hash_one(&states), states))))
    }
}

/// Where a search has come to its goal.
#[derive(Default)]
pub(super) struct Arrivals {
    pub found: Vec<Arrival>,
    /// The unseen steps between the states on the way.
    ways: DiGraph<(), Vec<TransitionId>>,
}

pub(super) struct Arrival {
    pub state: Situation,
    /// The number of the state before it, and the steps from there.
    from: usize,
    steps: Vec<TransitionId>,
}

impl Arrivals {
    /// The steps on the ways to `some` of those that were found.
    pub fn passed(&self, some: &[Arrival]) -> Vec<TransitionId> {
        let (mut passed, back) = (Vec::new(), Reversed(&self.ways));
        let mut walk = Dfs::empty(back);
        for arrival in some {
            passed.extend(&arrival.steps);
            walk.stack.extend(
                (arrival.from < self.ways.node_count()).then(|| NodeIndex::new(arrival.from)),
            );
        }
        while let Some(node) = walk.next(back) {
            let edges = self.ways.edges_directed(node, petgraph::Incoming);
            passed.extend(edges.flat_map(|edge| edge.weight()));
        }
        passed
    }
}

pub(super) const MOST_STATES: usize = 20_000;
const MOST_QUERIES: usize = 1_000;
pub(super) const MOST_REMEMBERED: usize = 50_000;

pub struct Follower<'n> {
    pub(super) explorer: Explorer<'n>,
    /// The steps that may happen without an event.
    unseen: Table<TransitionId, bool>,
    /// Those of them that nothing else can affect, and that are taken at once.
    prompt: Table<TransitionId, bool>,
    /// By the position and the event's number; the end of the run has none.
    known: Map<(Position, Option<usize>), (Option<Position>, bool)>,
    /// One copy of each position in `known`, so that equal ones are told by their address.
    positions: OrderedSet<Position>,
    /// The steps of runs that fit the log so far.
    pub passed: Table<TransitionId, bool>,
    /// Whether a limit may have lost a run, since the caller last took this back.
    pub is_cut: bool,
}

impl<'n> Follower<'n> {
    /// `may_be_seen` tells the steps that some event stands for.
    pub fn new(
        net: &'n Net,
        unseen: Table<TransitionId, bool>,
        may_be_seen: &dyn Fn(TransitionId) -> bool,
    ) -> Self {
        let mut explorer = Explorer::new(net, 1.0);
        let mut is_prompt = |id| {
            let step = &net.transitions[id];
            unseen[id]
                && !may_be_seen(id)
                && step.guard.is(true)
                && step.clears != Clears::Everything
                && explorer.interference.is_alone(&explorer.flow, id)
        };
        let prompt = net.transitions.ids().map(&mut is_prompt).collect();
        Self {
            explorer,
            unseen,
            prompt,
            known: Map::default(),
            positions: OrderedSet::default(),
            passed: Table::filled(net.transitions.len(), false),
            is_cut: false,
        }
    }

    /// Whether a run may have been let through that the guards rule out.
    pub fn is_loose(&self) -> bool {
        self.explorer.data.inquiry.gave_up
    }

    pub fn start(&mut self, anywhere: bool) -> Option<Position> {
        let (mut states, mut at) = (OrderedSet::from_iter([self.explorer.start()]), 0);
        while let Some(state) = states.get_index(at).filter(|_| anywhere).cloned() {
            if states.len() > 5 * MOST_STATES
                || self.explorer.spent_if_plain() > self.explorer.budget / 2
            {
                self.is_cut = true;
                break;
            }
            let offered = self.explorer.net.offered(&state.marking);
            states.extend(offered.into_iter().filter_map(|step| self.take(&state, step)));
            at += 1;
        }
        Position::new(states.into_iter().collect()).map(|start| self.shared(start))
    }

    pub(super) fn forget_positions(&mut self) {
        self.known.clear();
        self.positions.clear();
    }

    pub(super) fn shared(&mut self, position: Position) -> Position {
        self.positions.insert(position.clone());
        self.positions.get(&position).cloned().unwrap_or(position)
    }

    /// Where the event `number`, which is one of `steps`, leads.
    pub fn after(
        &mut self,
        from: &Position,
        number: usize,
        steps: &[TransitionId],
    ) -> Option<Position> {
        self.remembered(from, Some(number), Some(steps))
    }

    pub fn can_end(&mut self, from: &Position) -> bool {
        self.remembered(from, None, None).is_some()
    }

    /// Whether one of `steps` could be seen next. This counts as no coverage.
    pub fn allows(&mut self, from: &Position, steps: &[TransitionId]) -> bool {
        self.toward(from, Some(steps)).0.is_some()
    }

    fn remembered(
        &mut self,
        from: &Position,
        number: Option<usize>,
        goal: Option<&[TransitionId]>,
    ) -> Option<Position> {
        let key = (from.clone(), number);
        if let Some((known, is_cut)) = self.known.get(&key) {
            self.is_cut |= is_cut;
            return known.clone();
        } else if self.known.len() == MOST_REMEMBERED {
            self.forget_positions();
        }
        let (next, passed) = self.toward(from, goal);
        passed.into_iter().for_each(|step| self.passed[step] = true);
        let next = next.map(|next| self.shared(next));
        self.known.entry(key).or_insert((next, self.is_cut)).0.clone()
    }

    fn take(&mut self, state: &Situation, step: TransitionId) -> Option<Situation> {
        match self.explorer.data.is_open(&state.data, step) {
            Some(is_open) => is_open.then(|| self.explorer.fire(state, step).0)?,
            None => {
                let data = state.data.assuming(self.explorer.data.guard(&state.data, step)).into();
                self.explorer.fire(&Situation { marking: state.marking.clone(), data }, step).0
            }
        }
    }

    /// `step`, and the prompt steps that follow on it.
    fn take_all(
        &mut self,
        state: &Situation,
        step: TransitionId,
    ) -> Option<(Situation, Vec<TransitionId>)> {
        let net = self.explorer.net;
        let (mut state, mut steps, mut at) = (self.take(state, step)?, vec![step], 0);
        while let Some(&last) = steps.get(at).filter(|_| steps.len() <= net.transitions.len()) {
            for &next in
                net.transitions[last].gives.iter().flat_map(|&place| &net.places[place].takers)
            {
                if self.prompt[next]
                    && net.is_offered(&state.marking, next)
                    && let Some(after) = self.take(&state, next)
                {
                    state = after;
                    steps.push(next);
                }
            }
            at += 1;
        }
        Some((state, steps))
    }

    /// The states after unseen steps and one of `goal`, or without a goal, the end. Also the steps on the way.
    fn toward(
        &mut self,
        from: &Position,
        goal: Option<&[TransitionId]>,
    ) -> (Option<Position>, Vec<TransitionId>) {
        let search = self.search(from.states(), goal, MOST_STATES);
        let passed = search.passed(&search.found);
        (Position::new(search.found.into_iter().map(|own| own.state).collect()), passed)
    }

    /// The same, among at most `most` further states.
    pub(super) fn search(
        &mut self,
        from: &[Situation],
        goal: Option<&[TransitionId]>,
        most: usize,
    ) -> Arrivals {
        let (net, mut search) = (self.explorer.net, Arrivals::default());
        // As a rule there is one state, and the step is ready in it.
        if let ([state], Some(&[step])) = (from, goal)
            && !self.unseen[step]
            && net.is_offered(&state.marking, step)
            && self.explorer.interference.is_alone(&self.explorer.flow, step)
        {
            let taken = self.take_all(state, step);
            search.found.extend(taken.map(|(state, steps)| Arrival { state, from: 0, steps }));
            return search;
        }
        let mut states = from.iter().cloned().collect::<OrderedSet<_>>();
        let queries = self.explorer.data.inquiry.queries + 4 * states.len();
        let most = states.len() + most;
        for at in 0.. {
            let Some(state) = states.get_index(at).cloned() else { break };
            if states.len() > most || self.explorer.data.inquiry.queries > queries + MOST_QUERIES {
                self.is_cut = true;
                break;
            } else if goal.is_none() && net.has_ended(&state.marking) {
                search.found.push(Arrival { state, from: at, steps: Vec::new() });
                // Where values are still to be compared, one end is not as good as another.
                if self.explorer.data.inquiry.has_known {
                    continue;
                }
                break;
            }
            for step in self.needed(&state, goal) {
                let Some((next, steps)) = self.take_all(&state, step) else { continue };
                if goal.is_some_and(|goal| goal.contains(&step)) {
                    search.found.push(Arrival {
                        state: next.clone(),
                        from: at,
                        steps: steps.clone(),
                    });
                }
                if self.unseen[step] {
                    let to = states.insert_full(next).0;
                    search.ways.extend_with_edges([(at as u32, to as u32, steps)]);
                }
            }
        }
        search
    }

    /// Offered steps with one of which every way to the `goal`, or else to the end, begins.
    fn needed(&mut self, state: &Situation, goal: Option<&[TransitionId]>) -> Vec<TransitionId> {
        let Explorer { net, flow, interference, .. } = &mut self.explorer;
        let is_unseen = |step: TransitionId| self.unseen[step];
        let goal = goal.map(<[_]>::to_vec).unwrap_or_else(|| {
            // A run ends by a final node, or else this token must go.
            let token = state.marking.places().find(|&place| net.holds_tokens(place));
            let removers = token.into_iter().flat_map(|place| flow.removers(place));
            removers.chain(net.finals.iter().copied()).filter(|&step| is_unseen(step)).collect()
        });
        first_steps_towards(&*flow, interference, &state.marking, goal, is_unseen)
    }
}
