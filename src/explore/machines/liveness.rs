//! Deadlocks and livelocks. Whoever can never move again, cannot in some part of the graph that no run leaves.
#![expect(clippy::indexing_slicing, reason = "columns and nodes come only from the search")]

use super::components::Components;
use super::composition::{Edge, Stop};
use super::reduction::ALL;
use super::space::Space;
use crate::explore::graph::Graph;
use crate::program::machines::{InstanceId, PartKind};
use crate::system::machines::Phase;

/// A part of the graph that no run leaves, and in which something is wrong.
#[derive(Clone, Debug)]
pub struct Standstill {
    /// Its first node.
    pub node: u32,
    /// Those that take no transition, and are not at rest.
    pub stuck: Vec<InstanceId>,
    /// Those that only take completions.
    pub restless: Vec<InstanceId>,
}

/// What each column is seen to do in some nodes.
struct Signs {
    is_tried: Vec<bool>,
    is_live: Vec<bool>,
    has_settled: Vec<bool>,
}

/// How many are kept, where some may not be real.
const STANDSTILLS: usize = 40;

impl Space<'_> {
    /// Whether the column needs no move of its own to be at rest, if another one moves or `one_moves` not.
    pub(super) fn rests(&self, row: &[u32], column: usize, one_moves: bool) -> bool {
        let system = &self.search.system;
        let own = system.configuration(row, column);
        let has_ended = |other| system.configuration(row, other).phase == Phase::Ended;
        own.is_at_rest(system.components.steps.plan(column))
            || own.is_at_home() && (one_moves || (0..system.width()).any(has_ended))
    }

    /// The column that takes a transition along the edge, if any.
    pub(super) fn mover(&self, edge: Edge) -> Option<usize> {
        let Edge::Move(id) = edge else { return None };
        let own = &self.search.system.components.moves[id];
        own.takes_transition.then_some(own.column as usize)
    }

    pub(super) fn has_settled(&self, row: &[u32], column: usize) -> bool {
        let own = self.search.system.configuration(row, column);
        own.listens() || own.is_gone()
    }

    /// The columns that might move after a stop: at a fault all, and at a full queue those that its two ends can affect.
    fn cut_off(&self, edge: Edge, stop: Option<Stop>) -> Vec<usize> {
        let system = &self.search.system;
        let (Edge::Move(id), Some(Stop::Full(full))) = (edge, stop) else {
            return (0..system.width()).collect();
        };
        let ends = [system.components.moves[id].column as usize, full];
        crate::base::closure(ends, |column| system.affected[column].iter().copied())
            .into_iter()
            .collect()
    }

    /// Looks at `nodes` until all is well with every column.
    fn signs(&mut self, nodes: &[u32], excuses_stops: bool) -> Signs {
        let none = vec![false; self.search.system.width()];
        let mut signs = Signs { is_tried: none.clone(), is_live: none.clone(), has_settled: none };
        for &node in nodes {
            let row = self.graph.state(node);
            let (edges, stops): (Vec<_>, Vec<_>) =
                self.edges_and_stops(node, &row).into_iter().partition(|own| own.1.is_none());
            let edges: Vec<Edge> = edges.into_iter().map(|(edge, _)| edge).collect();
            let is_split = edges.contains(&Edge::Assume);
            for &(edge, stop) in &stops {
                signs.is_tried.fill(true);
                let own = self.mover(edge).into_iter().collect();
                for column in if excuses_stops { self.cut_off(edge, stop) } else { own } {
                    (signs.is_live[column], signs.has_settled[column]) = (true, true);
                }
            }
            for &edge in &edges {
                if let Edge::Move(id) = edge {
                    signs.is_tried[self.search.system.components.moves[id].column as usize] = true;
                }
                self.mover(edge).into_iter().for_each(|column| signs.is_live[column] = true);
            }
            let one_moves =
                !stops.is_empty() || edges.iter().any(|&edge| self.mover(edge).is_some());
            for column in 0..signs.is_live.len() {
                signs.is_tried[column] |= !is_split && !self.search.system.could_move(column);
                signs.is_live[column] =
                    signs.is_live[column] || self.rests(&row, column, one_moves);
                signs.has_settled[column] |= self.has_settled(&row, column);
            }
            if [&signs.is_tried, &signs.is_live, &signs.has_settled]
                .iter()
                .all(|all| !all.contains(&false))
            {
                break;
            }
        }
        signs
    }

    /// The nearest first. Where a reduction has put an instance off round a cycle, this tries its moves
    /// instead, so the search may have more to do afterwards.
    pub fn standstills(&mut self) -> Vec<Standstill> {
        // New edges may join old nodes into a part that has not been looked at.
        let (mut found, is_changed) = loop {
            let (found, is_changed) = self.look_at_bottoms();
            if !is_changed || !self.graph.is_complete() {
                break (found, is_changed);
            }
        };
        self.may_ignore &= is_changed || !self.graph.is_complete();
        found.sort_by_key(|own| own.node);
        found.truncate(if self.view().quiet || self.search.is_thorough {
            usize::MAX
        } else {
            STANDSTILLS
        });
        found
    }

    /// With whether it has added edges.
    fn look_at_bottoms(&mut self) -> (Vec<Standstill>, bool) {
        let (mut found, mut is_changed) = (Vec::new(), false);
        for part in self.graph.bottoms() {
            let signs = self.signs(&part, true);
            let is_reduced = |node: &u32| self.graph.tag(*node).is_some_and(|tag| tag != ALL);
            let ignoring = part.iter().copied().filter(|_| signs.is_tried.contains(&false));
            let reduced: Vec<u32> = ignoring.filter(is_reduced).collect();
            if let Some(&first) = reduced.iter().min() {
                for key in reduced.iter().filter_map(|&node| self.graph.tag(node)) {
                    self.search.system.selfish[usize::from(key)] = true;
                }
                self.expand_fully(first);
                is_changed = true;
                continue;
            }
            let node = part.iter().copied().min().unwrap_or_default();
            let lacking = |all: &[bool]| -> Vec<InstanceId> {
                (0..all.len())
                    .filter(|&column| !all[column])
                    .map(|own| self.instance(own))
                    .collect()
            };
            let (mut stuck, restless) = (lacking(&signs.is_live), lacking(&signs.has_settled));
            stuck.retain(|own| !restless.contains(own));
            if !stuck.is_empty() || !restless.is_empty() {
                found.push(Standstill { node, stuck, restless });
            }
        }
        (found, is_changed)
    }

    pub fn may_ignore(&self) -> bool {
        self.may_ignore
    }

    /// Those of the stuck that stay so where no outside event is held back. Absent if that search is too large.
    pub fn stuck_whatever_comes(
        &mut self,
        standstill: &Standstill,
        budget: usize,
    ) -> Option<Vec<InstanceId>> {
        let start = Graph::new(&self.graph.state(standstill.node));
        let own = std::mem::replace(&mut self.graph, start);
        let view = &mut self.search.system;
        let before = (std::mem::replace(&mut view.view.quiet, false), view.crowded.take());
        let mut stuck = standstill.stuck.clone();
        let is_followed = self.search.aside(&mut self.graph, budget);
        let nodes: Vec<u32> = (0..self.size() as u32).collect();
        let signs = self.signs(&nodes, false);
        // A queue that fills there is no way out: no quiet run is cut.
        let is_live =
            |id| (0..signs.is_live.len()).any(|own| self.instance(own) == id && signs.is_live[own]);
        stuck.retain(|&id| !is_live(id));
        let is_known = stuck.is_empty() || self.graph.is_complete() && is_followed;
        (self.search.system.view.quiet, self.search.system.crowded) = before;
        self.graph = own;
        is_known.then_some(stuck)
    }

    /// A cycle on which `id` takes a transition and passes no progress state, with a way to it.
    /// INVARIANT: no moves are left out.
    pub fn idle_cycle(&mut self, id: InstanceId) -> Option<[Vec<(u32, usize)>; 2]> {
        let column = *self.search.system.components.steps.setting.columns.get(&id)?;
        let plan = self.search.system.components.steps.plan(column);
        let is_progress = |part| plan.chart.parts[part].kind == PartKind::Progress;
        // For each edge, whether it may be on such a cycle, and whether the instance moves on it.
        let (mut kinds, mut starts, mut trends) = (Vec::new(), Vec::new(), Vec::new());
        let has_ranks = !self.view().loose.is_empty();
        for node in 0..self.size() as u32 {
            let row = self.graph.state(node);
            let states = self.search.system.configuration(&row, column).states();
            let is_idle = !states.filter_map(|own| plan.chart.vertices[own].part).any(is_progress);
            starts.push(kinds.len());
            for edge in self.edges(node, &row) {
                let Components { steps, moves, .. } = &self.search.system.components;
                let passes = matches!(edge, Edge::Move(own) if moves[own].column as usize == column
                    && steps.outcomes[moves[own].outcome].passed.iter().copied().any(is_progress));
                trends.push(match edge {
                    Edge::Move(own) => steps.outcomes[moves[own].outcome].trends,
                    Edge::Assume => Default::default(),
                });
                kinds.push((is_idle && !passes, self.mover(edge) == Some(column)));
            }
            kinds.resize(starts[node as usize] + self.graph.targets(node).len(), (false, false));
            trends.resize(kinds.len(), Default::default());
        }
        let mut part_of = vec![0u32; self.size()];
        // An edge that lowers a rank, which no other edge of its part raises, is on no endless run.
        loop {
            let (mut count, mut ending) = (0, Vec::new());
            let may_take = |node: u32, place: usize| kinds[starts[node as usize] + place].0;
            self.graph.components(may_take, |part, _| {
                count += 1;
                part.iter().for_each(|&node| part_of[node as usize] = count);
                let edges = part
                    .iter()
                    .filter(|_| has_ranks)
                    .flat_map(|&node| (starts[node as usize]..).zip(self.graph.targets(node)));
                let inner =
                    edges.filter(|&(edge, &next)| kinds[edge].0 && part_of[next as usize] == count);
                let rising = inner.clone().fold(0, |all, (edge, _)| all | trends[edge].may_rise);
                ending.extend(
                    inner.map(|(edge, _)| edge).filter(|&edge| trends[edge].falls & !rising != 0),
                );
            });
            if ending.is_empty() {
                break;
            }
            ending.into_iter().for_each(|edge| kinds[edge].0 = false);
        }
        let kind = |node: u32, place: usize| kinds[starts[node as usize] + place];
        let (node, place, next) = (0..self.size() as u32).find_map(|node| {
            let mut targets = self.graph.targets(node).iter().copied().enumerate();
            let is_inside = |&(place, next): &(usize, u32)| {
                kind(node, place) == (true, true)
                    && part_of[next as usize] == part_of[node as usize]
            };
            targets.find(is_inside).map(|(place, next)| (node, place, next))
        })?;
        let mut cycle = vec![(node, place)];
        if next != node {
            cycle.extend(self.graph.way(
                next,
                |own| own == node,
                |node, place| kind(node, place).0,
            )?);
        }
        Some([self.way_to(node)?, cycle])
    }
}
