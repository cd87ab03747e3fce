//! The inside of a structured node becomes an activity of its own, which the node runs.

use petgraph::visit::EdgeRef;

use super::remarks::Remarks;
use crate::base::limits::NODE_DEPTH;
use crate::logic::Map;
use crate::model::{Activity, Node, NodeIndex, NodeKind, Origin, Reference, Unread};

/// `activity`, and then the insides of its structured nodes.
pub fn lifted(activity: Activity) -> Vec<Activity> {
    let mut activities = vec![activity];
    let mut at = 0;
    while let Some(activity) = activities.get_mut(at) {
        match lift(activity) {
            Some(insides) => activities.extend(insides),
            None => at += 1,
        }
    }
    activities
}

/// The outermost structured node that `node` lies in. A pin lies where its action does.
fn group_of(activity: &Activity, node: NodeIndex) -> Option<NodeIndex> {
    let owners =
        std::iter::successors(activity.graph[node].owner, |&owner| activity.graph[owner].owner);
    let around =
        owners.take(NODE_DEPTH).skip(usize::from(activity.graph[node].kind == NodeKind::Pin));
    around.filter(|&owner| owner != node && activity.graph[owner].kind == NodeKind::Group).last()
}

/// Takes out the insides of the outermost structured nodes, unless none has any.
fn lift(activity: &mut Activity) -> Option<Vec<Activity>> {
    let groups: Map<NodeIndex, NodeIndex> = activity
        .graph
        .node_indices()
        .filter_map(|node| Some((node, group_of(activity, node)?)))
        .collect();
    let mut outermost: Vec<NodeIndex> = groups.values().copied().collect();
    outermost.sort_unstable();
    outermost.dedup();
    let (mut insides, mut gone) = (Vec::new(), crate::logic::Set::default());
    for &group in &outermost {
        let is_inside = |node: NodeIndex| groups.get(&node) == Some(&group);
        let is_border = |node: NodeIndex| {
            node == group || activity.graph[node].owner == Some(group) && !is_inside(node)
        };
        let ends = || activity.graph.edge_references().map(|flow| (flow.source(), flow.target()));
        let crossed = ends().any(|(source, target)| is_inside(source) != is_inside(target));
        if !ends().any(|(source, target)| is_border(source) || is_border(target)) && crossed {
            // No flow starts it, so it only groups its nodes for the eye.
            let mut remarks = Remarks::default();
            for node in activity.graph.node_indices().filter(|&node| is_border(node)) {
                let lead = || format!("has {}, which", activity.describe(node));
                remarks.add_unread(lead, &activity.graph[node].unread);
                gone.insert(node);
            }
            let Node { name, notes, .. } = &activity.graph[group];
            [&activity.notes, notes].into_iter().for_each(|text| remarks.note(text));
            activity.headings.push(name.clone());
            activity.notes = remarks.notes;
            activity.unread.extend(remarks.unread);
        } else if crossed || groups.contains_key(&group) {
            let node = &mut activity.graph[group];
            node.kind = NodeKind::Other("structured node".to_owned());
            node.unread.push(Unread::tokens(
                "has flows of its own, and others that cross its border".to_owned(),
            ));
        } else {
            let inside = Activity {
                id: format!("{} (inside)", activity.graph[group].id),
                name: format!("{} / {}", activity.name, activity.label(group)),
                origin: Origin::Inner,
                line: activity.graph[group].line,
                hosts: activity
                    .names()
                    .chain([activity.id.as_str()])
                    .map(str::to_owned)
                    .chain(activity.hosts.clone())
                    .collect(),
                ..part(activity, is_inside)
            };
            gone.extend(activity.graph.node_indices().filter(|&node| is_inside(node)));
            activity.graph[group].reference =
                Some(Reference { id: inside.id.clone(), ..Reference::default() });
            insides.push(inside);
        }
    }
    activity.graph =
        (!outermost.is_empty()).then(|| part(activity, |node| !gone.contains(&node)).graph)?;
    Some(insides)
}

/// The nodes that are `kept`, with the flows between them.
fn part(activity: &Activity, kept: impl Fn(NodeIndex) -> bool) -> Activity {
    let renumbered: Map<NodeIndex, NodeIndex> = activity
        .graph
        .node_indices()
        .filter(|&node| kept(node))
        .zip((0..).map(NodeIndex::new))
        .collect();
    let graph = activity.graph.filter_map(
        |at, node| {
            kept(at).then(|| Node {
                owner: node.owner.and_then(|owner| renumbered.get(&owner).copied()),
                ..node.clone()
            })
        },
        |_, flow| Some(flow.clone()),
    );
    let areas = activity
        .areas
        .iter()
        .filter(|area| graph.node_weights().any(|node| node.areas.contains(&area.id)));
    Activity { areas: areas.cloned().collect(), graph, ..Activity::default() }
}
