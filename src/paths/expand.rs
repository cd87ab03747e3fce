//! Expanding black boxes into test paths, by the drawing alone: any guard may be true.
//! Only the marks and the readings of a use case are heeded.

use std::collections::VecDeque;

use super::Paths;
use super::coverage::{Goal, steps_onto};
use crate::base::Table;
use crate::logic::{OrderedMap, Set};
use crate::system::{Clears, Marking, Net, Settled, TransitionId};

/// The steps of one test path.
pub struct Walk {
    pub steps: Vec<TransitionId>,
    /// False if its tokens get stuck, or can only go round.
    pub finished: bool,
}

pub struct Expander<'a> {
    net: &'a Net,
    paths: &'a Paths,

    /// Steps that earlier walks made. A new walk prefers others, so that fewer walks are needed.
    made: Set<TransitionId>,
}

struct Walker<'a, 'e> {
    expander: &'e Expander<'a>,
    marking: Marking,
    steps: Vec<TransitionId>,
    barred: Set<TransitionId>,
    settled: Option<Settled>,
}

impl<'a> Expander<'a> {
    pub fn new(net: &'a Net, paths: &'a Paths) -> Self {
        Self { net, paths, made: Set::default() }
    }

    /// A walk from the start that meets `goal`, if the tokens allow one.
    pub fn towards(&mut self, goal: &Goal) -> Option<Walk> {
        let net = self.net;
        let mut walker = Walker {
            expander: self,
            marking: net.start.clone(),
            steps: Vec::new(),
            barred: Set::default(),
            settled: net.settled(),
        };
        match goal {
            Goal::Step(any) => walker.reach(any)?,
            Goal::Path(path) => {
                let links = path.links.iter().copied().collect();
                walker.barred.extend(
                    net.transitions.ids().filter(|&step| !self.paths.allows(net, &links, step)),
                );
                let branches = path.links.iter().filter(|&&link| {
                    net.skeleton.links[link]
                        .from
                        .is_some_and(|(_, from)| !net.skeleton.junctions[from].choices.is_empty())
                });
                for &link in
                    branches.chain(path.links.last()).collect::<crate::logic::OrderedSet<_>>()
                {
                    walker.reach(&steps_onto(net, &[link]))?;
                }
            }
            Goal::Repeats(of_loop, repeats) => {
                if !of_loop.entering.is_empty() {
                    walker.reach(&of_loop.entering)?;
                }
                walker.barred.extend(
                    of_loop.leaving.iter().filter(|step| !of_loop.repeating.contains(step)),
                );
                (0..*repeats).try_for_each(|_| walker.reach(&of_loop.repeating))?;
                walker.barred = of_loop.repeating.iter().copied().collect();
            }
        }
        let finished = walker.finish();
        let steps = walker.steps;
        self.made.extend(&steps);
        Some(Walk { steps, finished })
    }
}

impl Walker<'_, '_> {
    /// How many steps each step is from one of `goals`.
    fn distances(&self, goals: &[TransitionId]) -> Table<TransitionId, Option<usize>> {
        let Expander { net, .. } = self.expander;
        let mut distances = Table::filled(net.transitions.len(), None);
        let mut pending: VecDeque<_> = goals.iter().map(|&goal| (goal, 0)).collect();
        while let Some((step, distance)) = pending.pop_front() {
            if distances[step].is_none() && !self.barred.contains(&step) {
                distances[step] = Some(distance);
                let awaited =
                    net.transitions[step].takes.iter().flat_map(|&place| &net.places[place].givers);
                // A call returns once its tokens have gone.
                let clearing = net.transitions[step]
                    .unless
                    .iter()
                    .flat_map(|&place| &net.places[place].takers);
                pending.extend(awaited.chain(clearing).map(|&earlier| (earlier, distance + 1)));
            }
        }
        distances
    }

    /// Makes the step on offer that `rank` puts first. A new step comes before one that was made.
    fn step<R: Ord>(&mut self, rank: impl Fn(TransitionId) -> Option<R>) -> Option<TransitionId> {
        let Expander { net, made, .. } = self.expander;
        let ranked = net
            .offered(&self.marking)
            .into_iter()
            .filter_map(|step| Some((rank(step)?, made.contains(&step), step)));
        let (.., step) = ranked.min().filter(|_| {
            self.steps.len() < 1_000 * net.transitions.len().min(200)
                && net.tokens(&self.marking) < 2_000
        })?;
        self.marking = net.fire(&self.marking, step);
        self.steps.push(step);
        Some(step)
    }

    /// Takes the shortest way that the marks allow, up to a step and a marking of which `is_goal` holds.
    fn search(&mut self, is_goal: impl Fn(TransitionId, &Marking) -> bool) -> Option<()> {
        const MOST_STATES: usize = 50_000;
        let Expander { net, made, .. } = self.expander;
        let mut reached = OrderedMap::default();
        reached.insert((self.marking.clone(), self.settled.clone()?), None);
        for at in 0..MOST_STATES {
            let (marking, settled) = reached.get_index(at)?.0.clone();
            let mut steps = net.offered(&marking);
            steps.retain(|step| !self.barred.contains(step));
            steps.sort_by_key(|step| made.contains(step));
            for step in steps {
                let next = net.fire(&marking, step);
                for after in net.settled_after(&settled, step) {
                    if !is_goal(step, &next) {
                        reached.entry((next.clone(), after)).or_insert(Some((at, step)));
                        continue;
                    }
                    let earlier = |&(at, _): &(usize, _)| *reached.get_index(at)?.1;
                    let way: Vec<_> = std::iter::successors(Some((at, step)), earlier).collect();
                    self.steps.extend(way.into_iter().rev().map(|(_, step)| step));
                    (self.marking, self.settled) = (next, Some(after));
                    return Some(());
                }
            }
        }
        None
    }

    fn reach(&mut self, goals: &[TransitionId]) -> Option<()> {
        if self.settled.is_some() {
            return self.search(|step, _| goals.contains(&step));
        }
        let distances = self.distances(goals);
        let patience = 4 * self.expander.net.transitions.len();
        (0..patience)
            .map_while(|_| self.step(|step| distances[step]))
            .any(|step| goals.contains(&step))
            .then_some(())
    }

    /// Takes each token the shortest way to an end, and an activity final last of all.
    fn finish(&mut self) -> bool {
        let net = self.expander.net;
        if self.settled.is_some() {
            return net.has_ended(&self.marking)
                || self.search(|_, next| net.has_ended(next)).is_some();
        }
        let is_sink = |step: &crate::system::Transition| {
            !step.gives.iter().any(|&place| net.holds_tokens(place))
        };
        let sinks: Vec<_> =
            net.transitions.iter().filter(|(_, step)| is_sink(step)).map(|(id, _)| id).collect();
        let distances = self.distances(&sinks);
        let rank = |step: TransitionId| {
            Some((net.transitions[step].clears == Clears::Everything, distances[step]?))
        };
        for _ in 0..4 * net.transitions.len() {
            if self.step(rank).is_none() {
                break;
            }
        }
        net.has_ended(&self.marking)
    }
}
