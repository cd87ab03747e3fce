//! Which nodes and flows belong together.

use super::items::{Document, Item, ItemId};
use super::nodes::Reader;
use crate::base::limits::NODE_DEPTH;
use crate::logic::{Map, OrderedMap, OrderedSet};
use crate::model::{Activity, Area, Model, Node, NodeIndex, NodeKind, Origin};

/// The Activity, or for Visual Paradigm's loose nodes the diagram, that something belongs to.
type Home = Option<ItemId>;

#[derive(Default)]
struct Members {
    nodes: OrderedSet<ItemId>,
    flows: Vec<ItemId>,
    areas: Vec<ItemId>,
}

impl Item {
    fn is_region(&self) -> bool {
        self.kind == "InterruptibleActivityRegion"
    }

    fn is_area(&self) -> bool {
        self.is_region()
            || self.kind == "ActivityPartition"
            || matches!(self.tag.as_str(), "partition" | "subpartition")
    }

    fn is_node(&self) -> bool {
        let by_role = matches!(
            self.tag.as_str(),
            "node" | "ownedNode" | "containedNode" | "structuredNode" | "executableNode"
        );
        !self.is_area()
            && (by_role
                || self.kind.ends_with("Action")
                || self.kind.ends_with("Node") && self.kind != "Node"
                || self.kind == "ExpansionRegion")
    }
}

impl Document {
    fn ancestors(&self, at: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(self.items[at].parent, |&at| self.items[at].parent)
    }

    fn owning_activity(&self, at: ItemId) -> Home {
        self.ancestors(at).find(|&around| self.items[around].kind == "Activity")
    }

    fn home(&self, at: ItemId) -> Home {
        let shown = |at: ItemId| self.shapes.get(&self.items[at].id)?.diagram;
        self.owning_activity(at).or_else(|| shown(at)).or_else(|| shown(self.items[at].parent?))
    }

    fn end(&self, flow: &Item, role: &'static str) -> Option<ItemId> {
        self.find(flow.get(role)?)
    }

    fn members(&self) -> OrderedMap<Home, Members> {
        let mut homes: OrderedMap<Home, Members> = OrderedMap::default();
        for (at, item) in self.items.iter() {
            if item.is_flow() {
                let ends =
                    || ["source", "target"].into_iter().filter_map(|role| self.end(item, role));
                let home = ends().find_map(|end| self.home(end)).or_else(|| {
                    self.owning_activity(at).filter(|&own| ends().all(|end| end != own))
                });
                let members = homes.entry(home).or_default();
                members.flows.push(at);
                // An end that lies in another activity is missing from this one.
                for end in ends().filter(|&end| self.home(end).is_none_or(|own| Some(own) == home))
                {
                    members.nodes.extend(
                        self.items[end]
                            .parent
                            .filter(|_| self.items[end].is_pin())
                            .into_iter()
                            .chain([end]),
                    );
                }
            } else if item.is_area() {
                homes.entry(self.home(at)).or_default().areas.push(at);
            } else if item.is_node()
                || item.is_pin() && item.parent.is_some_and(|action| self.items[action].is_node())
            {
                homes.entry(self.home(at)).or_default().nodes.insert(at);
            }
        }
        homes
    }

    pub fn model(&self) -> Model {
        let (reader, mut homes) = (Reader::new(self), self.members());
        homes.retain(|home, members| {
            !members.flows.is_empty() || home.is_some() && !members.nodes.is_empty()
        });
        homes.sort_keys();
        let activities =
            homes.into_iter().map(|(home, members)| reader.activity(home, members)).collect();
        let format = self.exporter.as_ref().map_or("UML XMI".to_owned(), |tool| {
            format!("UML XMI ({})", crate::base::text::one_line(tool))
        });
        Model { format, activities, ..Model::default() }
    }
}

impl Reader<'_> {
    fn activity(&self, home: Home, mut members: Members) -> Activity {
        let (document, items) = (self.document, &self.document.items);
        let owner = home.map(|home| &items[home]);
        let mut activity = Activity {
            id: owner.map_or("outside", |owner| &owner.id).to_owned(),
            name: owner
                .map_or("flows in no activity", |owner| self.activity_name(owner))
                .to_owned(),
            origin: match (home, members.flows.is_empty()) {
                (None, _) => Origin::Undrawn,
                (_, true) => Origin::Sketch,
                _ => Origin::Drawn,
            },
            line: owner.map(|owner| owner.line),
            ..Activity::default()
        };
        members.nodes.sort_unstable();
        let nodes: Map<ItemId, NodeIndex> =
            members.nodes.iter().map(|&at| (at, activity.graph.add_node(self.node(at)))).collect();
        for (&at, &node) in &nodes {
            let stated = items[at].get("inStructuredNode").and_then(|id| document.find(id));
            activity.graph[node].owner = document
                .ancestors(at)
                .chain(stated)
                .find_map(|around| nodes.get(&around).filter(|_| items[around].kind != "Activity"))
                .copied();
        }
        for flow in members.flows.iter().map(|&flow| &items[flow]) {
            let [source, target] = ["source", "target"].map(|role| {
                let missing = || Node {
                    id: flow.get(role).unwrap_or_default().to_owned(),
                    kind: NodeKind::Missing,
                    line: Some(flow.line),
                    ..Node::default()
                };
                document
                    .end(flow, role)
                    .and_then(|end| nodes.get(&end).copied())
                    .unwrap_or_else(|| activity.graph.add_node(missing()))
            });
            activity.graph.add_edge(source, target, self.flow(flow));
            crate::import::weigh(&mut activity.graph[target], self.weight(flow).as_deref());
        }
        self.add_areas(&mut activity, &members.areas, &nodes);
        activity
    }

    /// The body of an operation or the effect of a state may bear no name of its own.
    fn activity_name<'i>(&'i self, activity: &'i Item) -> &'i str {
        let others = [
            self.document.follow(activity, "specification"),
            activity.parent.map(|parent| &self.document.items[parent]),
        ];
        [Some(activity)]
            .into_iter()
            .chain(others)
            .flatten()
            .find_map(|item| item.get("name"))
            .unwrap_or(&activity.id)
    }

    /// Membership is written on the area, on the node, or by nesting.
    fn add_areas(&self, activity: &mut Activity, areas: &[ItemId], nodes: &Map<ItemId, NodeIndex>) {
        let (document, items) = (self.document, &self.document.items);
        let mut listed: Map<&str, Vec<ItemId>> = Map::default();
        let mut interrupted: Map<&str, &str> = Map::default();
        for (at, area) in areas.iter().map(|&at| (at, &items[at])) {
            area.ids("node")
                .chain(area.ids("containedNode"))
                .chain(area.ids("contents"))
                .for_each(|id| listed.entry(id).or_default().push(at));
            interrupted.extend(area.ids("interruptingEdge").map(|flow| (flow, area.id.as_str())));
            let name = area
                .get("name")
                .or_else(|| document.follow(area, "represents")?.get("name"))
                .unwrap_or_default();
            let bounds = document.shapes.get(&area.id).and_then(|shape| shape.bounds);
            activity.areas.push(Area {
                id: area.id.clone(),
                name: name.to_owned(),
                is_region: area.is_region(),
                bounds,
            });
        }
        for (&at, &node) in nodes {
            let stated = items[at]
                .ids("inPartition")
                .chain(items[at].ids("inInterruptibleRegion"))
                .filter_map(|id| document.find(id));
            let direct = stated
                .chain(listed.get(items[at].id.as_str()).into_iter().flatten().copied())
                .chain(items[at].parent);
            let around = direct
                .flat_map(|area| {
                    [area].into_iter().chain(document.ancestors(area).take(NODE_DEPTH))
                })
                .filter(|&area| items[area].is_area());
            activity.graph[node].areas = around
                .collect::<OrderedSet<_>>()
                .into_iter()
                .map(|area| items[area].id.clone())
                .collect();
        }
        for flow in activity.graph.edge_weights_mut() {
            flow.interrupts = flow
                .interrupts
                .take()
                .or(interrupted.get(flow.id.as_str()).map(|&id| id.to_owned()));
        }
    }
}
