//! The Activity whose flow a diagram shows, where the diagram belongs to a package. Calls refer to that.

use super::{Diagram, Records};
use crate::logic::Set;
use crate::model::{Activity, FlowKind};

impl Records {
    /// `drawn` are the elements that own a diagram with flows.
    pub(super) fn adopter(
        &self,
        activity: &Activity,
        diagram: &Diagram,
        drawn: &Set<&str>,
    ) -> Option<String> {
        let graph = &activity.graph;
        let ends = graph
            .raw_edges()
            .iter()
            .filter(|flow| flow.weight.kind == FlowKind::Control)
            .flat_map(|flow| [flow.source(), flow.target()]);
        let steps: Vec<_> = ends.map(|node| &graph[node]).collect();
        let is_free = |id: &&str| {
            self.elements.get(*id).is_some_and(|element| element.kind == "Activity")
                && !drawn.contains(id)
                && steps.iter().all(|step| step.id != *id)
        };
        let owns_all = |id: &&str| {
            steps.iter().all(|step| self.owners(&step.id).any(|(owner, _)| owner == *id))
        };
        let owner = steps
            .first()
            .into_iter()
            .flat_map(|step| self.owners(&step.id))
            .map(|(id, _)| id)
            .filter(is_free)
            .find(owns_all);
        let frames = diagram.members.iter().filter(|(id, placed)| {
            is_free(&id.as_str())
                && placed.bounds.is_some_and(|frame| {
                    steps
                        .iter()
                        .all(|step| step.bounds.is_none_or(|own| frame.contains(own.centre())))
                })
        });
        owner.or_else(|| frames.map(|(id, _)| id.as_str()).next()).map(str::to_owned)
    }
}
