//! Parallel branches that are drawn between a fork and a join, as in an activity, with no state around them.

use super::chart::{Region, RegionId, VertexId, VertexKind};
use super::outline::Outline;
use super::pseudostates::Ends;
use crate::logic::{OrderedSet, Set};
use crate::model::machine::VertexKind as Drawn;

impl Outline<'_> {
    /// Puts a state around each such fork and join, with a region for each branch. Inner ones come first.
    pub(super) fn enclose_branches(&mut self, ends: &Ends) {
        let is_bar = |vertex: VertexId| self.vertices[vertex].1.kind == Drawn::Bar;
        let mut forks: Vec<VertexId> =
            ends.from.ids().filter(|&at| is_bar(at) && ends.from[at].len() > 1).collect();
        let mut joins: Set<VertexId> =
            ends.into.ids().filter(|&at| is_bar(at) && ends.into[at].len() > 1).collect();
        loop {
            let count = forks.len();
            forks.retain(|&fork| {
                let Some((branches, join)) = self.branches(fork, &joins, ends) else { return true };
                joins.remove(&join);
                let state =
                    self.add_beside(fork, VertexKind::State, self.chart.vertices[fork].region);
                for branch in branches {
                    let region =
                        self.chart.regions.push(Region { owner: Some(state), ..Region::default() });
                    branch
                        .into_iter()
                        .for_each(|vertex| self.chart.vertices[vertex].region = region);
                }
                false
            });
            if forks.len() == count {
                return;
            }
        }
    }

    /// `vertex`, or the state around it, that lies in `region`.
    fn member_of(&self, region: RegionId, vertex: VertexId) -> Option<VertexId> {
        self.around(vertex).find(|&outer| self.chart.vertices[outer].region == region)
    }

    /// The vertices of each branch of `fork`, and the one of the `joins` on which they all end. No other
    /// transition may lead into a branch or out of it.
    fn branches(
        &self,
        fork: VertexId,
        joins: &Set<VertexId>,
        ends: &Ends,
    ) -> Option<(Vec<OrderedSet<VertexId>>, VertexId)> {
        let region = self.chart.vertices[fork].region;
        let lifted = self.chart.segments.rows().filter_map(|own| {
            Some([own.source, own.target?].map(|end| self.member_of(region, end)))
        });
        let lifted: Vec<[Option<VertexId>; 2]> = lifted.collect();
        let (mut branches, mut met) = (Vec::<OrderedSet<VertexId>>::new(), Vec::new());
        for &out in &ends.from[fork] {
            let first = self.member_of(region, self.chart.segments[out].target?)?;
            let (mut branch, mut at) = (OrderedSet::from_iter([first]), 0);
            let mut exits = Vec::new();
            while let Some(&vertex) = branch.get_index(at) {
                for [_, target] in lifted.iter().filter(|[source, _]| *source == Some(vertex)) {
                    match (*target)? {
                        join if joins.contains(&join) => exits.push(join),
                        next => _ = branch.insert(next),
                    }
                }
                at += 1;
            }
            let enters = |[source, target]: &&[Option<VertexId>; 2]| {
                target.is_some_and(|own| branch.contains(&own))
                    && source.is_none_or(|own| !branch.contains(&own))
            };
            let ([join], 1) = (&exits[..], lifted.iter().filter(enters).count()) else {
                return None;
            };
            met.push(*join);
            branches.push(branch);
        }
        // What these mean would change with the region that they lie in.
        let depends_on_region = |vertex: VertexId| {
            use VertexKind::*;
            let own = &self.chart.vertices[vertex];
            own.region == region && matches!(own.kind, ShallowHistory | DeepHistory)
                || matches!(own.kind, Final | Initial)
                    && branches.iter().any(|all| all.contains(&vertex))
        };
        let join = *met.first()?;
        let is_closed =
            met.iter().all(|other| *other == join) && ends.into[join].len() == met.len();
        (is_closed && !self.chart.vertices.ids().any(depends_on_region)).then_some((branches, join))
    }
}
