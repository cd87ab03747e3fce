//! Which of the steps on offer need to be tried: persistent sets (Godefroid).
//!
//! A set is persistent if nothing that can happen without it depends on it. Trying only those steps
//! keeps every final state, deadlock and fault, provided that no cycle puts the others off for ever.

use super::Dependence;
use crate::base::Table;
use crate::logic::{Map, OrderedMap, Set};
use crate::solver::Prover;
use crate::system::{Marking, Net, PlaceId, TransitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// A loop may run to its end before a parallel branch moves. Complete if every loop can end.
    LoopsInTurn,
    /// Complete.
    Reduced,
    /// Every interleaving.
    Full,
    /// One order, with this step as early as it can be. Finds faults, and proves nothing.
    Early(TransitionId),
    /// The same, with this step as late as it can be.
    Late(TransitionId),
}

/// The steps that one token can take.
pub type Cluster = Vec<TransitionId>;

pub fn clusters(net: &Net, offered: &[TransitionId]) -> Vec<Cluster> {
    let mut by_place: OrderedMap<Option<&PlaceId>, Cluster> = OrderedMap::default();
    for &step in offered {
        by_place.entry(net.transitions[step].takes.first()).or_default().push(step);
    }
    by_place.into_values().collect()
}

impl Dependence<'_> {
    /// The positions of the `clusters` to try in `marking`.
    pub(super) fn sufficient(
        &mut self,
        marking: &Marking,
        clusters: &[Cluster],
        schedule: Schedule,
        prover: &mut Prover,
    ) -> Vec<usize> {
        let mut best: Vec<usize> = (0..clusters.len()).collect();
        if clusters.len() < 2 || schedule == Schedule::Full {
            return best;
        }
        // A set must have a step that is sure to be open, or the run might wrongly seem stuck.
        let mut keys: Vec<(usize, &Cluster)> =
            clusters.iter().enumerate().filter(|(_, c)| self.guards(c, prover).total).collect();
        let preferred = match schedule {
            Schedule::Early(step) => self.origins(marking, clusters, &[])[step],
            Schedule::Late(step) => {
                keys.iter().find(|(_, cluster)| !cluster.contains(&step)).map(|(at, _)| *at)
            }
            _ => None,
        };
        if matches!(schedule, Schedule::Early(_) | Schedule::Late(_)) {
            let chosen = keys.iter().find(|(at, _)| Some(*at) == preferred).or(keys.first());
            return chosen.map_or(best, |(at, _)| vec![*at]);
        }
        keys.sort_by_key(|(_, cluster)| self.loops(cluster));
        let mut tried = Set::default();
        for (key, _) in keys {
            let set = self.closure(marking, clusters, key, &tried, prover);
            let repeats = |set: &Vec<usize>| {
                set.iter().filter_map(|&at| clusters.get(at)).any(|cluster| self.loops(cluster))
            };
            if let Some(set) = set.filter(|set| {
                set.len() < best.len() && !(schedule == Schedule::Reduced && repeats(set))
            }) {
                best = set;
            }
            if best.len() == 1 {
                break;
            }
            tried.insert(key);
        }
        best.sort_unstable();
        best
    }

    pub(super) fn loops(&self, cluster: &Cluster) -> bool {
        cluster.iter().any(|&step| self.cyclic[step])
    }

    /// A persistent set that holds `key`, unless it would also hold one that was `tried`.
    fn closure(
        &mut self,
        marking: &Marking,
        clusters: &[Cluster],
        key: usize,
        tried: &Set<usize>,
        prover: &mut Prover,
    ) -> Option<Vec<usize>> {
        let mut set = vec![key];
        loop {
            let members: Vec<TransitionId> =
                set.iter().filter_map(|&at| clusters.get(at)).flatten().copied().collect();
            let (mut origins, size) = (None, set.len());
            for &member in &members {
                for &(other, certain) in
                    self.related(member).iter().filter(|(other, _)| !members.contains(other))
                {
                    let origin = origins
                        .get_or_insert_with(|| self.origins(marking, clusters, &members))[other];
                    if let Some(origin) = origin.filter(|origin| !set.contains(origin))
                        && (certain || !self.commute(member, other, prover))
                    {
                        if tried.contains(&origin) {
                            return None;
                        }
                        set.push(origin);
                    }
                }
            }
            if set.len() == size {
                return Some(set);
            }
        }
    }

    /// For each step that might happen while those `held` do not, a cluster that leads to it.
    pub(super) fn origins(
        &self,
        marking: &Marking,
        clusters: &[Cluster],
        held: &[TransitionId],
    ) -> Table<TransitionId, Option<usize>> {
        let net = self.net;
        let kept: Set<PlaceId> =
            held.iter().flat_map(|&step| &net.transitions[step].takes).copied().collect();
        let mut origins = Table::filled(net.transitions.len(), None);
        let mut filled = Table::<PlaceId, bool>::filled(net.places.len(), false);
        marking.places().for_each(|place| filled[place] = true);
        let mut emptied = Table::<PlaceId, bool>::filled(net.places.len(), false);
        let mut missing: Map<TransitionId, usize> = Map::default();
        let mut pending: Vec<(TransitionId, usize)> = clusters
            .iter()
            .enumerate()
            .flat_map(|(at, cluster)| cluster.iter().map(move |&step| (step, at)))
            .collect();
        while let Some((id, origin)) = pending.pop() {
            let step = &net.transitions[id];
            if origins[id].is_some()
                || held.contains(&id)
                || step.unless.iter().any(|place| kept.contains(place))
            {
                continue;
            }
            origins[id] = Some(origin);
            for &place in
                step.gives.iter().filter(|&&place| !std::mem::replace(&mut filled[place], true))
            {
                for &next in &net.places[place].takers {
                    let takes = &net.transitions[next].takes;
                    let unmarked = || takes.iter().filter(|&&place| !marking.has(place)).count();
                    let left = if takes.len() == 1 {
                        &mut 1
                    } else {
                        missing.entry(next).or_insert_with(unmarked)
                    };
                    *left = left.saturating_sub(1);
                    pending.extend((*left == 0).then_some((next, origin)));
                }
            }
            // A step that only waited for a place to empty may now be free.
            let left = step
                .takes
                .iter()
                .chain(step.cleared())
                .filter(|&&place| !std::mem::replace(&mut emptied[place], true));
            for &waiting in left.flat_map(|&place| &self.watchers[place]) {
                if net.transitions[waiting].takes.iter().all(|&place| filled[place]) {
                    pending.push((waiting, origin));
                }
            }
        }
        origins
    }
}
