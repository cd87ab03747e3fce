//! What the pictures of use cases show: each as an activity, and how they depend on each other.

use crate::base::text::shortened;
use crate::logic::OrderedSet;
use crate::model::use_case::{CaseId, UseCases};
use crate::model::{Activity, Flow, FlowKind, Node, NodeIndex};
use crate::report::use_cases::{annotations, guard, includes, label, title};

/// `activity` with the labels and annotations of its steps among their words.
pub fn annotated(set: &UseCases, activity: &Activity) -> Activity {
    let mut shown = activity.clone();
    for node in shown.graph.node_weights_mut() {
        let Some(step) = node.step.map(|step| &set.steps[step]) else { continue };
        let label = label(&step.id, &set.cases[step.case]);
        let tags = annotations(set, step);
        let text = shortened(&step.text, 130usize.saturating_sub(tags.len()).max(30));
        node.name = format!("{label}. {text}{tags}");
    }
    for flow in shown.graph.edge_weights_mut() {
        let Some(way) = flow.way.as_deref() else { continue };
        let condition = way.branch.map(|branch| set.branches[branch].condition.as_str());
        flow.guard = match &way.guard {
            Some(own) => Some(format!("#guard:{}", guard(set, own))),
            None => condition.filter(|own| !own.is_empty()).map(str::to_owned),
        };
    }
    shown
}

/// The use cases `shown`, with an arrow to each from its predecessors, and a broken one to what it includes.
pub fn overview(set: &UseCases, shown: &OrderedSet<CaseId>) -> Activity {
    let (mut drawn, included) = (Activity::default(), includes(set));
    for case in shown.iter().map(|&case| &set.cases[case]) {
        let name =
            shortened(&title(case), 60) + if case.is_primary { "" } else { " (not primary)" };
        drawn.graph.add_node(Node { id: case.id.clone(), name, ..Node::default() });
    }
    let node = |case: &CaseId| shown.get_index_of(case).map(NodeIndex::new);
    for (at, &case) in shown.iter().enumerate() {
        for before in set.cases[case].preceding.iter().filter_map(node) {
            drawn.graph.add_edge(before, NodeIndex::new(at), Flow::default());
        }
        for inner in included[case].iter().filter_map(node) {
            let flow = Flow { kind: FlowKind::Interrupt, ..Flow::default() };
            drawn.graph.add_edge(NodeIndex::new(at), inner, flow);
        }
    }
    drawn
}
