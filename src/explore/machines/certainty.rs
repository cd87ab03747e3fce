//! What holds for certain in a graph that has more runs than the system. Anything may happen along
//! any edge, but only a sure edge can be counted on, and a split goes the worse way.
#![expect(clippy::indexing_slicing, reason = "columns and nodes come only from the search")]

use super::components::Components;
use super::composition::{Edge, Stop};
use super::space::Space;
use super::view::Others;
use crate::explore::graph::NOWHERE;
use crate::program::machines::InstanceId;
use crate::program::{Formula, Runs};
use crate::system::machines::Stimulus;

/// A truth for each node.
type Nodes = Vec<bool>;

/// INVARIANT: the graph is complete, and no moves are left out.
pub struct Certainty {
    /// For each node, the nodes before it, with whether the edge is sure.
    before: Vec<Vec<(u32, bool)>>,
    /// For a node that is split, into how many.
    halves: Vec<u16>,
    /// For each node, the columns that surely can take a transition.
    movers: Vec<Vec<usize>>,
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
    /// The nodes from which a way `through` those leads to a `goal`: for certain, or else possibly.
    fn reaching(&self, through: &[bool], goal: &[bool], surely: bool) -> Nodes {
        let (mut found, mut missing) = (goal.to_vec(), self.halves.clone());
        let mut pending: Vec<usize> = (0..found.len()).filter(|&node| found[node]).collect();
        while let Some(node) = pending.pop() {
            for &(earlier, is_sure) in &self.before[node] {
                let earlier = earlier as usize;
                missing[earlier] = missing[earlier].saturating_sub(1);
                if (!surely || is_sure && missing[earlier] == 0)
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
        let before = vec![Vec::new(); count];
        let mut all = Certainty { before, halves, movers, stops, sure_stops, positions };
        for node in 0..count as u32 {
            let row = self.graph.state(node);
            let edges = self.edges_and_stops(node, &row);
            let (system, mut movers, mut surely_stops) = (&self.search.system, Vec::new(), false);
            let Components { steps, moves, .. } = &system.components;
            let mut targets = self.graph.targets(node).iter();
            for &(edge, stop) in &edges {
                let Edge::Move(id) = edge else {
                    targets
                        .next()
                        .into_iter()
                        .for_each(|&next| all.before[next as usize].push((node, true)));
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
                        targets
                            .next()
                            .into_iter()
                            .for_each(|&next| all.before[next as usize].push((node, is_sure)));
                        movers.extend(self.mover(edge).filter(|_| is_sure));
                    }
                }
            }
            let is_split = edges.iter().any(|(edge, _)| *edge == Edge::Assume);
            all.sure_stops.push(surely_stops);
            all.halves.push(if is_split { edges.len() as u16 } else { 0 });
            all.movers.push(movers);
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
        for (node, movers) in certainty.movers.iter().enumerate() {
            let row = self.graph.state(node as u32);
            moves[node] |= movers.contains(&column) || self.rests(&row, column, !movers.is_empty());
            settles[node] |= self.has_settled(&row, column);
        }
        let all = vec![true; self.size()];
        [moves, settles].iter().all(|goal| !certainty.reaching(&all, goal, true).contains(&false))
    }

    /// Whether the rule, whose atoms are the view's, holds wherever it may begin.
    pub fn surely_holds(&mut self, certainty: &Certainty, formula: &Formula) -> bool {
        let holds = self.surely(certainty, formula, true, false);
        // In a view, the members may have gone anywhere before the others have started.
        let none = vec![false; self.size()];
        let broken = both(&certainty.positions, &not(&holds));
        match self.view().others {
            Others::Free => !broken.contains(&true),
            Others::Frozen => certainty.reaching(&none, &broken, false).first() == Some(&false),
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
        let is_unbroken =
            certainty.reaching(&none, &both(&certainty.positions, &not(&broken)), false);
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
            // A view has fewer steps than the system.
            Formula::Next(..) => vec![false; self.size()],
            Formula::Until(runs, a, b) => {
                let [a, b] = [a, b].map(|own| self.surely(certainty, own, truth, doubts_stops));
                // What holds of all runs from each position on holds of the one run that LTL is about.
                match (*runs == Runs::This || (*runs == Runs::All) == truth, truth) {
                    (false, true) => certainty.reaching(&a, &b, true),
                    (true, false) => not(&certainty.reaching(
                        &not(&a),
                        &either(&at(not(&b)), &both(&unknown, &not(&a))),
                        false,
                    )),
                    // A fair run comes to `b` if it always can.
                    (true, true) => {
                        let can =
                            certainty.reaching(&all, &either(&b, &certainty.sure_stops), true);
                        let lost =
                            both(&not(&b), &either(&either(&at(not(&a)), &unknown), &not(&can)));
                        not(&certainty.reaching(&not(&b), &lost, false))
                    }
                    (false, false) => {
                        let never = not(&certainty.reaching(
                            &all,
                            &either(&at(not(&b)), &certainty.stops),
                            false,
                        ));
                        certainty.reaching(&b, &both(&b, &either(&a, &never)), true)
                    }
                }
            }
        })
    }
}
