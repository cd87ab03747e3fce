//! Each use case drawn as an activity, so that every command works on it.

use crate::base::Table;
use crate::model::use_case::{CaseId, Point, PointId, Step, UseCases, Way};
use crate::model::{Activity, Flow, Node, NodeIndex, NodeKind, Origin, Reference};

/// One for each use case, in the same order.
pub fn activities(set: &UseCases) -> Vec<Activity> {
    let mut nodes = Table::filled(set.points.len(), None);
    let drawn = |case| {
        Drawing { set, case, activity: blank(set, case), nodes: &mut nodes, pending: Vec::new() }
            .drawn()
    };
    set.cases.ids().map(drawn).collect()
}

fn blank(set: &UseCases, case: CaseId) -> Activity {
    let own = &set.cases[case];
    let name = if own.name.is_empty() { &own.id } else { &own.name };
    Activity {
        id: own.id.clone(),
        name: name.clone(),
        origin: Origin::UseCase,
        use_case: Some(case),
        line: own.line,
        unread: own.unread.clone(),
        ..Activity::default()
    }
}

struct Drawing<'a> {
    set: &'a UseCases,
    case: CaseId,
    activity: Activity,
    nodes: &'a mut Table<PointId, Option<NodeIndex>>,
    /// The points that have a node, and no flows from it yet.
    pending: Vec<(PointId, NodeIndex)>,
}

impl Drawing<'_> {
    fn drawn(mut self) -> Activity {
        let set = self.set;
        let start = self.add(self.plain(NodeKind::Initial, "start"));
        self.connect(start, set.cases[self.case].entry);
        while let Some((point, node)) = self.pending.pop() {
            match &set.points[point] {
                Point::Step(step, next) => {
                    let last = self.call(node, &set.steps[*step]).unwrap_or(node);
                    self.connect(last, *next);
                }
                Point::Choice(ways) => self.choose(node, ways),
                Point::End | Point::Abort => {}
            }
        }
        self.activity
    }

    fn add(&mut self, node: Node) -> NodeIndex {
        self.activity.graph.add_node(node)
    }

    fn plain(&self, kind: NodeKind, word: &str) -> Node {
        let id = format!("{}.{word}", self.activity.id);
        Node { id, kind, line: self.activity.line, ..Node::default() }
    }

    fn node_of(&mut self, point: PointId) -> NodeIndex {
        if let Some(known) = self.nodes[point] {
            return known;
        }
        let numbered = |word: &str| format!("{word}-{}", self.activity.graph.node_count());
        let node = match &self.set.points[point] {
            Point::Step(id, _) => {
                let step = &self.set.steps[*id];
                let name = if step.text.is_empty() { &step.id } else { &step.text };
                let (own, name) = (step.id.clone(), name.clone());
                Node { id: own, name, step: Some(*id), line: step.line, ..Node::default() }
            }
            Point::Choice(ways) => {
                let plain = self.plain(NodeKind::Diamond, &numbered("choice"));
                match ways.iter().find_map(|way| Some((way, way.branch?))) {
                    Some((way, branch)) => {
                        let branch = &self.set.branches[branch];
                        let id = format!("{}?", way_id(&branch.id, way));
                        Node { id, line: branch.line, ..plain }
                    }
                    None => plain,
                }
            }
            Point::End => self.plain(NodeKind::ActivityFinal, &numbered("end")),
            Point::Abort => Node {
                name: "abort".to_owned(),
                ..self.plain(NodeKind::ActivityFinal, &numbered("abort"))
            },
        };
        let node = self.add(node);
        self.nodes[point] = Some(node);
        self.pending.push((point, node));
        node
    }

    fn flow(&self, from: NodeIndex, to: NodeIndex) -> Flow {
        let [from, to] = [from, to].map(|node| &self.activity.graph[node]);
        Flow { id: [from.id.as_str(), &to.id].join(">"), line: from.line, ..Flow::default() }
    }

    fn connect(&mut self, from: NodeIndex, to: PointId) {
        let to = self.node_of(to);
        self.activity.graph.add_edge(from, to, self.flow(from, to));
    }

    /// The call is a node of its own, since the words of its step may say more than that.
    fn call(&mut self, from: NodeIndex, step: &Step) -> Option<NodeIndex> {
        let callee = &self.set.cases[step.include?];
        let call = self.add(Node {
            id: format!("{}.include", step.id),
            kind: NodeKind::Call,
            name: format!("include {}", callee.id),
            reference: Some(Reference {
                id: callee.id.clone(),
                name: callee.name.clone(),
                is_missing: false,
            }),
            line: step.line,
            ..Node::default()
        });
        self.activity.graph.add_edge(from, call, self.flow(from, call));
        Some(call)
    }

    fn choose(&mut self, from: NodeIndex, ways: &[Way]) {
        let has_branch = ways.iter().any(|way| way.branch.is_some());
        for (at, way) in ways.iter().enumerate() {
            let to = self.node_of(way.to);
            let mut flow = Flow { way: Some(Box::new(way.clone())), ..self.flow(from, to) };
            match way.branch.map(|branch| &self.set.branches[branch]) {
                Some(branch) => {
                    let guard =
                        if branch.condition.is_empty() { &branch.id } else { &branch.condition };
                    (flow.id, flow.line) = (way_id(&branch.id, way), branch.line);
                    flow.guard = Some(guard.clone());
                }
                None => {
                    flow.id.extend((at > 0).then(|| format!("-{at}")));
                    flow.guard = has_branch.then(|| "else".to_owned());
                }
            }
            self.activity.graph.add_edge(from, to, flow);
        }
    }
}

/// A branch that may leave before or after its step has two flows.
fn way_id(branch: &str, way: &Way) -> String {
    match way.reading {
        Some((_, true)) => format!("{branch}{}", Flow::OTHER_READING),
        _ => branch.to_owned(),
    }
}
