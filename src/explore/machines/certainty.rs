//! What holds for certain in a graph that has more runs than the system. Anything may happen along
//! any edge, but only a sure edge can be counted on, and a split goes the worse way.
#![expect(clippy::indexing_slicing, reason = "columns and nodes come only from the search")]

use super::components::Components;
use super::composition::{Edge, Stop};
use super::predicates::Trends;
use super::space::Space;
use super::view::Others;
use crate::explore::graph::NOWHERE;
use crate::program::machines::InstanceId;
use crate::program::{Formula, Runs};
use crate::system::machines::Stimulus;

/// A truth for each node.
type Nodes = Vec<bool>;

struct Link {
    from: usize,
    to: usize,
    /// The link before this one that leads to the same node.
    sibling: Option<u32>,
    is_sure: bool,
    trends: Trends,
}

/// INVARIANT: the graph is complete, and no moves are left out.
pub struct Certainty {
    is_exact: bool,
    links: Vec<Link>,
    /// For each node, the last of the links that lead to it.
    last: Vec<Option<u32>>,
    /// For a node that is split, into how many.
    halves: Vec<u16>,
    /// Each node with each column that surely can take a transition there, in order.
    movers: Vec<(usize, usize)>,
    /// The nodes at which a run may stop, and those at which one surely can.
    stops: Nodes,
    sure_stops: Nodes,
    /// The nodes that are no split, and in which all have started.
    positions: Nodes,
}

fn not(nodes: &[bool]) -> Nodes {
    nodes.iter().map(|own| !own).collect()
}

fn both(a: &[bool], b: &[bool]) -> Nodes {
    a.iter().zip(b).map(|(a, b)| *a && *b).collect()
}

fn either(a: &[bool], b: &[bool]) -> Nodes {
    a.iter().zip(b).map(|(a, b)| *a || *b).collect()
}

impl Certainty {
    fn link(&mut self, from: u32, to: Option<&u32>, is_sure: bool, trends: Trends) {
        let Some(&to) = to else { return };
        let sibling = self.last[to as usize].replace(self.links.len() as u32);
        self.links.push(Link { from: from as usize, to: to as usize, sibling, is_sure, trends });
    }

    /// The nodes from which a way `through` those may lead to a `goal`.
    fn may_reach(&self, through: &[bool], goal: &[bool]) -> Nodes {
        self.attracted(through, goal, None)
    }

    /// The nodes from which such a way is there for certain.
    fn surely_reach(&self, through: &[bool], goal: &[bool]) -> Nodes {
        let mut won = self.attracted(through, goal, Some(&|_| true));
        if !won.contains(&false) {
            return won;
        }
        if self.is_exact {
            // There a split only tells apart what was read, so a goal that stays within reach is within that of all.
            let lost = not(&self.may_reach(through, goal));
            won = either(&won, &not(&self.may_reach(&not(goal), &lost)));
        }
        let falling = self.links.iter().fold(0, |all, edge| all | edge.trends.falls);
        loop {
            let before = won.clone();
            for rank in (0..u16::BITS).map(|at| 1 << at).filter(|own| falling & own != 0) {
                won = self.by_rank(through, &won, rank);
            }
            if won == before {
                return won;
            }
        }
    }

    /// The nodes from which one can go on until a `goal`, with a rank that never rises and keeps falling.
    fn by_rank(&self, through: &[bool], goal: &[bool], rank: u16) -> Nodes {
        let mut hoped = vec![true; goal.len()];
        loop {
            let mut progress = goal.to_vec();
            for edge in self
                .links
                .iter()
                .filter(|own| hoped[own.to] && own.is_sure && own.trends.falls & rank != 0)
            {
                progress[edge.from] |= through[edge.from] || !self.positions[edge.from];
            }
            let keeps = |edge: &Link| goal[edge.to] || edge.trends.may_rise & rank == 0;
            let kept = self.attracted(through, &progress, Some(&keeps));
            if kept == hoped {
                return kept;
            }
            hoped = kept;
        }
    }

    /// Backwards from the `goal`: along any edge, or along the sure ones that `count`, and through both halves of a split.
    fn attracted(
        &self,
        through: &[bool],
        goal: &[bool],
        count: Option<&dyn Fn(&Link) -> bool>,
    ) -> Nodes {
        let (mut found, mut missing) = (goal.to_vec(), self.halves.clone());
        let mut pending: Vec<usize> = (0..found.len()).filter(|&node| found[node]).collect();
        while let Some(node) = pending.pop() {
            let link = |at: Option<u32>| Some(&self.links[at? as usize]);
            for edge in std::iter::successors(link(self.last[node]), |own| link(own.sibling)) {
                let earlier = edge.from;
                missing[earlier] = missing[earlier].saturating_sub(1);
                if count.is_none_or(|counts| edge.is_sure && missing[earlier] == 0 && counts(edge))
                    && (through[earlier] || !self.positions[earlier])
                    && !std::mem::replace(&mut found[earlier], true)
                {
                    pending.push(earlier);
                }
            }
        }
        found
    }
}

impl Space<'_> {
    /// With `counts_on_outside`, an outside event that can come does so at some time.
    pub fn certainty(&mut self, counts_on_outside: bool) -> Certainty {
        let count = self.size();
        let (halves, movers, stops, sure_stops, positions) = Default::default();
        let (links, last) = (Vec::with_capacity(4 * count), vec![None; count]);
        let mut all = Certainty {
            is_exact: self.is_exact(),
            links,
            last,
            halves,
            movers,
            stops,
            sure_stops,
            positions,
        };
        for node in 0..count as u32 {
            let row = self.graph.state(node);
            let edges = self.edges_and_stops(node, &row);
            let (system, mut surely_stops) = (&self.search.system, false);
            let Components { steps, moves, .. } = &system.components;
            let mut targets = self.graph.targets(node).iter();
            for &(edge, stop) in &edges {
                let Edge::Move(id) = edge else {
                    all.link(node, targets.next(), true, Trends::default());
                    continue;
                };
                let (own, is_interior) = (&moves[id], system.interior[moves[id].column as usize]);
                let outcome = &steps.outcomes[own.outcome];
                // At the edge of a view, a real queue may hold other messages before this one.
                let is_sure = outcome.is_sure
                    && own.is_due
                    && !own.is_foreign
                    && (counts_on_outside || !own.is_outside)
                    && (is_interior || !matches!(outcome.start.stimulus, Stimulus::Message(_)));
                match stop {
                    Some(Stop::Halt) => surely_stops |= is_sure && is_interior,
                    Some(Stop::Full(column)) => surely_stops |= is_sure && system.interior[column],
                    None => {
                        all.link(node, targets.next(), is_sure, outcome.trends);
                        all.movers.extend(
                            self.mover(edge).filter(|_| is_sure).map(|own| (node as usize, own)),
                        );
                    }
                }
            }
            let is_split = edges.iter().any(|(edge, _)| *edge == Edge::Assume);
            all.sure_stops.push(surely_stops);
            all.halves.push(if is_split { edges.len() as u16 } else { 0 });
            all.stops.push(self.graph.targets(node).contains(&NOWHERE));
            all.positions.push(!is_split && system.has_started(&row));
        }
        self.search.system.components.steps.work += 100 * count;
        all
    }

    /// Whether `id` can always go on to take a transition or is at rest, and can always finish its completions.
    pub fn is_surely_live(&self, certainty: &Certainty, id: InstanceId) -> bool {
        let Some(&column) = self.search.system.components.steps.setting.columns.get(&id) else {
            return false;
        };
        let (mut moves, mut settles) = (certainty.sure_stops.clone(), certainty.sure_stops.clone());
        let (mut one_moves, mut row) = (vec![false; self.size()], Vec::new());
        for &(node, mover) in &certainty.movers {
            one_moves[node] = true;
            moves[node] |= mover == column;
        }
        for node in 0..self.size() {
            row.clear();
            self.graph.states.unpack(node, &mut row);
            moves[node] = moves[node] || self.rests(&row, column, one_moves[node]);
            settles[node] |= self.has_settled(&row, column);
        }
        let all = vec![true; self.size()];
        [moves, settles].iter().all(|goal| !certainty.surely_reach(&all, goal).contains(&false))
    }

    /// Whether the rule, whose atoms are the view's, holds wherever it may begin.
    pub fn surely_holds(&mut self, certainty: &Certainty, formula: &Formula) -> bool {
        let holds = self.surely(certainty, formula, true, false);
        // In a view, the members may have gone anywhere before the others have started.
        let none = vec![false; self.size()];
        let broken = both(&certainty.positions, &not(&holds));
        match self.view().others {
            Others::Free => !broken.contains(&true),
            Others::Frozen => certainty.may_reach(&none, &broken).first() == Some(&false),
        }
    }

    /// Some nodes at which the rule fails for certain, the nearest first. It remains to show that a run comes there.
    pub fn sure_breaches(&mut self, certainty: &Certainty, formula: &Formula) -> Vec<u32> {
        let (broken, first_only) = match formula.clone().negated() {
            Formula::Until(Runs::Some | Runs::This, before, goal) if *before == Formula::True => {
                (self.surely(certainty, &goal, true, true), false)
            }
            _ => (self.surely(certainty, formula, false, true), true),
        };
        let none = vec![false; self.size()];
        let is_unbroken = certainty.may_reach(&none, &both(&certainty.positions, &not(&broken)));
        let most = if first_only { usize::from(is_unbroken.first() == Some(&false)) } else { 12 };
        (0..self.size() as u32).filter(|&node| broken[node as usize]).take(most).collect()
    }

    /// The positions at which `formula` has `truth` for certain. With `doubts_stops`, anything may follow
    /// where a run stops; else such runs do not count.
    fn surely(
        &mut self,
        certainty: &Certainty,
        formula: &Formula,
        truth: bool,
        doubts_stops: bool,
    ) -> Nodes {
        let unknown = both(&certainty.stops, &vec![doubts_stops; self.size()]);
        let at = |nodes: Nodes| both(&nodes, &certainty.positions);
        let all = vec![true; self.size()];
        at(match formula {
            Formula::True => vec![truth; self.size()],
            Formula::Tag(atom) => (0..self.size() as u32)
                .map(|node| self.search.system.truth(&self.graph.state(node), *atom) == Ok(truth))
                .collect(),
            Formula::Not(inner) => self.surely(certainty, inner, !truth, doubts_stops),
            Formula::And(a, b) => {
                let [a, b] = [a, b].map(|own| self.surely(certainty, own, truth, doubts_stops));
                if truth { both(&a, &b) } else { either(&a, &b) }
            }
            // A view has fewer steps than the system, and a node does not tell how a run came there.
            Formula::Next(..) | Formula::Previous(_) | Formula::Since(..) => {
                vec![false; self.size()]
            }
            Formula::Until(runs, a, b) => {
                let [a, b] = [a, b].map(|own| self.surely(certainty, own, truth, doubts_stops));
                // What holds of all runs from each position on holds of the one run that LTL is about.
                match (*runs == Runs::This || (*runs == Runs::All) == truth, truth) {
                    (false, true) => certainty.surely_reach(&a, &b),
                    (true, false) => not(&certainty
                        .may_reach(&not(&a), &either(&at(not(&b)), &both(&unknown, &not(&a))))),
                    // A fair run comes to `b` if it always can.
                    (true, true) => {
                        let can = certainty.surely_reach(&all, &either(&b, &certainty.sure_stops));
                        let lost =
                            both(&not(&b), &either(&either(&at(not(&a)), &unknown), &not(&can)));
                        not(&certainty.may_reach(&not(&b), &lost))
                    }
                    (false, false) => {
                        let never = not(
                            &certainty.may_reach(&all, &either(&at(not(&b)), &certainty.stops))
                        );
                        certainty.surely_reach(&b, &both(&b, &either(&a, &never)))
                    }
                }
            }
        })
    }
}
