//! Which use cases of a set a page draws, and what a run lights in them.

use std::collections::VecDeque;

use petgraph::visit::EdgeRef;

use super::figure::Figure;
use crate::logic::{Map, OrderedMap, OrderedSet};
use crate::model::use_case::{CaseId, UseCases};
use crate::model::{Activity, Model, NodeIndex, NodeKind};
use crate::outcome::{Counterexample, Outcome};
use crate::report::svg::Drawing;

/// Of a larger set, only so many are drawn, and only those that findings touch.
const MOST_DRAWN: usize = 25;
const MOST_IN_OVERVIEW: usize = 60;

/// The use cases and the steps of a set, by their ids.
pub struct Atlas<'a> {
    pub set: &'a UseCases,
    activities: Map<CaseId, &'a Activity>,
    cases: Map<&'a str, CaseId>,
}

impl<'a> Atlas<'a> {
    pub fn of(model: &'a Model) -> Option<Self> {
        let set = model.use_cases.as_ref()?;
        let activities = model.activities.iter().filter_map(|own| Some((own.use_case?, own)));
        let steps = set.steps.rows().map(|step| (step.id.as_str(), step.case));
        let cases = set.cases.iter().map(|(id, case)| (case.id.as_str(), id));
        Some(Self { set, activities: activities.collect(), cases: steps.chain(cases).collect() })
    }

    /// The use cases that the findings touch: first those that they blame, then those that run last.
    fn touched(&self, outcome: &Outcome) -> OrderedSet<CaseId> {
        let mut all = OrderedSet::default();
        for finding in &outcome.findings {
            let case = |id: &String| self.cases.get(id.as_str()).copied();
            all.extend(
                finding.nodes.iter().filter_map(|id| case(id).or_else(|| self.set.case_of(id))),
            );
            let steps = finding.counterexample.iter().flat_map(|run| run.steps.iter().rev());
            all.extend(steps.filter_map(|step| case(&step.node)));
        }
        all
    }

    /// The overview, and then the use cases.
    pub fn figure(&self, outcome: &Outcome) -> Figure<'a> {
        let (set, touched) = (self.set, self.touched(outcome));
        let with_rest = |most: usize, near: Vec<CaseId>| -> OrderedSet<CaseId> {
            let rest = set.cases.ids().filter(|_| set.cases.len() <= most);
            let all: OrderedSet<CaseId> = touched.iter().copied().chain(near).chain(rest).collect();
            all.into_iter().take(most).collect()
        };
        let before = touched.iter().flat_map(|&case| set.cases[case].preceding.iter().copied());
        let mut shown = with_rest(MOST_IN_OVERVIEW, before.collect());
        shown.sort_unstable();
        let mut drawings = Vec::from_iter(Drawing::of_set(set, &shown));
        let mut first = drawings.iter().map(|drawing| drawing.ids.len()).sum();
        for activity in
            with_rest(MOST_DRAWN, Vec::new()).iter().filter_map(|own| self.activities.get(own))
        {
            let drawing = Drawing::numbered(Some(set), activity, &[], first);
            first += drawing.ids.len();
            drawings.push(drawing);
        }
        let drawn = drawings.iter().filter(|own| own.name != Drawing::OVERVIEW).count();
        Figure::new(drawings, set.cases.len().saturating_sub(drawn))
    }

    /// The ids of the use cases that `run` goes through, and of the nodes and flows between its steps.
    pub fn passed(&self, run: &Counterexample) -> OrderedSet<&'a str> {
        let mut passed = OrderedSet::default();
        let mut places: OrderedMap<CaseId, NodeIndex> = OrderedMap::default();
        let case_of = |id: &str| self.cases.get(id).copied();
        passed.extend(
            run.order.iter().filter_map(|id| Some(self.set.cases[case_of(id)?].id.as_str())),
        );
        for step in &run.steps {
            let Some(case) = case_of(&step.node) else { continue };
            let Some(&activity) = self.activities.get(&case) else { continue };
            // A step of an includer, or of the next use case, shows that these have ended.
            let is_next =
                places.first().map(|own| *own.0) != step.lane.as_deref().and_then(case_of);
            let open = if is_next {
                0
            } else {
                places.get_index_of(&case).map_or(places.len(), |at| at + 1)
            };
            for (ended, from) in places.split_off(open) {
                passed.extend(
                    self.activities.get(&ended).into_iter().flat_map(|own| way(own, from, None)),
                );
            }
            let graph = &activity.graph;
            let Some(node) = graph.node_indices().find(|&node| graph[node].id == step.node) else {
                continue;
            };
            let from = places.insert(case, node).unwrap_or(NodeIndex::new(0));
            passed.insert(activity.id.as_str());
            passed.extend(way(activity, from, Some(node)));
        }
        passed
    }
}

/// The ids along the shortest way from `from` to the step `to`, or else to an end, past no other step.
fn way(activity: &Activity, from: NodeIndex, to: Option<NodeIndex>) -> Vec<&str> {
    let graph = &activity.graph;
    let mut pending = VecDeque::from([(from, vec![graph[from].id.as_str()])]);
    let mut seen = OrderedSet::default();
    while let Some((node, ids)) = pending.pop_front() {
        for flow in graph.edges(node).filter(|flow| seen.insert(flow.target())) {
            let next = &graph[flow.target()];
            let ids = [ids.as_slice(), &[flow.weight().id.as_str(), &next.id]].concat();
            if to.map_or(next.kind == NodeKind::ActivityFinal, |to| to == flow.target()) {
                return ids;
            }
            pending.extend(next.step.is_none().then_some((flow.target(), ids)));
        }
    }
    Vec::new()
}
