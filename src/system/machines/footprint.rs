//! What can happen in a region, so that regions whose order does not matter go in one order.

use super::plan::{Plan, actions_within};
use crate::base::Table;
use crate::logic::{Set, Term, Var};
use crate::program::machines::{Action, InstanceId, RegionId, VertexId, VertexKind};

#[derive(Clone, Default)]
pub struct Footprint {
    reads: Set<Var>,
    writes: Set<Var>,
    receivers: Set<InstanceId>,
    /// Whether a pseudostate in it leads out of it, and so may cut other regions short.
    escapes: bool,
}

impl Footprint {
    pub fn of_regions(plan: &Plan) -> Table<RegionId, Self> {
        let chart = plan.chart;
        let mut all = Table::<RegionId, Self>::filled(chart.regions.len(), Self::default());
        let around = |vertex: VertexId| plan.lineage(vertex).map(|own| chart.vertices[own].region);
        for (id, vertex) in chart.vertices.iter() {
            let actions = actions_within(vertex.behaviours());
            for region in around(id) {
                all[region].add(&actions, None);
                all[region].escapes |= vertex.kind == VertexKind::Terminate;
            }
        }
        for segment in chart.segments.rows() {
            let actions = actions_within(segment.behaviours());
            for region in around(segment.source) {
                all[region].add(&actions, segment.condition());
                all[region].escapes |= plan.kind(segment.source) != VertexKind::State
                    && segment.target.is_some_and(|target| plan.within(target, region).is_none());
            }
        }
        all
    }

    fn add(&mut self, actions: &[&Action], guard: Option<&Term>) {
        let terms = actions.iter().flat_map(|action| action.terms()).chain(guard);
        let read = Term::subterms(terms).into_iter().filter_map(Term::as_var);
        self.reads.extend(read.map(|var| var.flagged().unwrap_or(var)));
        self.writes.extend(actions.iter().flat_map(|action| action.written()).cloned());
        self.receivers.extend(actions.iter().filter_map(|action| action.receiver()));
    }

    pub fn commutes_with(&self, other: &Self) -> bool {
        !self.escapes
            && !other.escapes
            && self.receivers.is_disjoint(&other.receivers)
            && self.writes.is_disjoint(&other.writes)
            && self.writes.is_disjoint(&other.reads)
            && self.reads.is_disjoint(&other.writes)
    }
}
