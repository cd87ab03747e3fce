//! Each use case on its own, with what can affect it: whether it can abort, loop for ever, or end.

use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::effort::Effort;
use super::focus::{Conduct, Focus, Letters, Setting, Standing};
use super::space::{Act, Space};
use crate::base::{Id, Table};
use crate::explore::ctl::Firmness;
use crate::logic::{Map, OrderedSet};
use crate::model::use_case::{BranchId, CaseId, Point, StepId, UseCases};
use crate::system::use_cases::{Cases, Footprints, Next, Readings, Schedule, cases_in};

/// It errs only towards more runs, so it also holds of a schedule that allows fewer.
pub struct Survey {
    pub conduct: Conduct,
    /// The members that never come to their end.
    pub never_complete: Cases,
    /// The steps from which a run may have no way out of its use case.
    pub looping: OrderedSet<StepId>,
    /// No run reaches the others.
    pub steps: Table<StepId, bool>,
}

impl Survey {
    pub fn new(
        set: &UseCases,
        footprints: &Footprints,
        schedule: &Schedule,
        effort: &mut Effort,
    ) -> Self {
        let none = || schedule.none();
        // No use case's survey asks what comes after it.
        let conduct = Conduct {
            may_stop: none(),
            may_loop: none(),
            can_complete: none(),
            ways: Map::default(),
        };
        let setting = Setting {
            set,
            footprints,
            schedule,
            conduct: &conduct,
            readings: &Readings::default(),
        };
        let mut survey = Self {
            conduct: conduct.clone(),
            never_complete: none(),
            looping: OrderedSet::default(),
            steps: Table::filled(set.steps.len(), false),
        };
        let (letters, mut blocked) = (Letters::default(), none());
        for case in schedule.in_order(&schedule.members) {
            let graph = match footprints.reads([case]).is_empty() {
                _ if blocked.contains(case.index()) => continue,
                true => effort.search(setting, Focus::of(case), &letters, usize::MAX),
                false => effort.first_search(setting, &[case].into_iter().collect(), &letters),
            };
            match graph {
                Some((_, space)) => survey.add(set, case, &space),
                None => survey.fear(set, footprints, case),
            }
            if survey.never_complete.contains(case.index()) {
                blocked.union_with(&schedule.after(case));
            }
        }
        survey.never_complete.extend(cases_in(&blocked).map(Id::index));
        survey
    }

    /// Takes anything to be possible in `case`.
    fn fear(&mut self, set: &UseCases, footprints: &Footprints, case: CaseId) {
        self.conduct.may_stop.insert(case.index());
        self.conduct.may_loop.insert(case.index());
        for &point in footprints.parts([case]).iter().flat_map(|&own| &footprints.cases[own].points)
        {
            match &set.points[point] {
                Point::Step(step, _) => {
                    self.steps[*step] = true;
                    self.looping.insert(*step);
                }
                Point::Choice(ways) => {
                    let any = Standing { may_be_open: true, may_be_shut: true };
                    self.conduct.ways.insert(point, vec![any; ways.len()]);
                }
                Point::End | Point::Abort => {}
            }
        }
    }

    fn add(&mut self, set: &UseCases, case: CaseId, space: &Space) {
        let graph = &space.kripke.graph;
        let point = |node| match space.place(node) {
            Some(Next::At(place)) if place.case == case => Some(&set.points[place.point]),
            _ => None,
        };
        let is_start = |edge: &petgraph::graph::EdgeReference<_>| {
            graph[edge.id()].is_some_and(|own| own.act == Act::Start(case))
        };
        let entries = || graph.edge_references().filter(is_start).map(|edge| edge.target());
        let inside = || graph.node_indices().filter(|&node| point(node).is_some());
        let exits = inside().flat_map(|node| graph.neighbors(node)).chain(entries());
        let exits: OrderedSet<NodeIndex> = exits.filter(|&node| point(node).is_none()).collect();
        let is_end = |node: &NodeIndex| space.place(*node) == Some(&Next::Scheduler);
        let is_inside = |node| point(node).is_some();
        let escapes = surely_reaching(space, exits.iter().copied(), &is_inside);
        let completes = surely_reaching(space, exits.iter().copied().filter(is_end), &is_inside);
        let may_loop = inside().any(|node| !escapes[node]);
        let Conduct { may_stop, may_loop: loops, can_complete, ways: standings } =
            &mut self.conduct;
        loops.set(case.index(), may_loop);
        may_stop.set(case.index(), may_loop || !exits.iter().all(is_end));
        can_complete.set(case.index(), entries().all(|node| completes[node]));
        self.never_complete.set(case.index(), !exits.iter().any(is_end));
        for node in inside() {
            match (space.place(node), point(node)) {
                (_, Some(Point::Step(step, _))) => {
                    self.steps[*step] = true;
                    self.looping.extend((!escapes[node]).then_some(*step));
                }
                (Some(Next::At(place)), Some(Point::Choice(ways))) => {
                    let unseen = || vec![Standing::default(); ways.len()];
                    let standings = standings.entry(place.point).or_insert_with(unseen);
                    let mut found = vec![None; ways.len()];
                    for own in graph.edges(node).filter_map(|edge| *edge.weight()) {
                        if let Act::GoOn(way) = own.act
                            && let Some(slot) = found.get_mut(way)
                        {
                            *slot = Some(own.firmness);
                        }
                    }
                    for (standing, firmness) in standings.iter_mut().zip(found) {
                        standing.may_be_open |= firmness.is_some();
                        standing.may_be_shut |= firmness != Some(Firmness::Firm);
                    }
                }
                _ => {}
            }
        }
    }

    /// The branches that some run may take.
    pub fn branches(&self, set: &UseCases) -> Table<BranchId, bool> {
        let mut taken = Table::filled(set.branches.len(), false);
        for (&point, standings) in &self.conduct.ways {
            let Point::Choice(ways) = &set.points[point] else { continue };
            let open = ways.iter().zip(standings).filter(|(_, standing)| standing.may_be_open);
            open.filter_map(|(way, _)| way.branch).for_each(|branch| taken[branch] = true);
        }
        taken
    }
}

/// The nodes from which every real state has a way to one of the `goals`: by a firm move, or
/// because all moves lead there, and one of them is open.
fn surely_reaching(
    space: &Space,
    goals: impl Iterator<Item = NodeIndex>,
    is_inside: &dyn Fn(NodeIndex) -> bool,
) -> Table<NodeIndex, bool> {
    let graph = &space.kripke.graph;
    let mut found: Table<NodeIndex, bool> = Table::filled(graph.node_count(), false);
    let mut pending: Vec<NodeIndex> = goals.collect();
    pending.iter().for_each(|&node| found[node] = true);
    while let Some(node) = pending.pop() {
        for edge in graph.edges_directed(node, petgraph::Incoming) {
            let (earlier, is_firm) =
                (edge.source(), edge.weight().is_some_and(|own| own.firmness == Firmness::Firm));
            if is_inside(earlier)
                && !found[earlier]
                && (is_firm || graph.neighbors(earlier).all(|next| found[next]))
            {
                found[earlier] = true;
                pending.push(earlier);
            }
        }
    }
    found
}
