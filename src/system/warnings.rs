//! What the drawing alone shows: constructs without a meaning, and likely slips.

use super::glossary::{Section, node_keys};
use super::is_or_join;
use super::lower::{FrameId, Lowering};
use crate::base::Diagnostic;
use crate::base::text::{distance, folded};
use crate::model::{Bearing, FlowKind, NodeIndex, NodeKind};
use crate::outcome::Code;
use crate::sofl::Problem;
use crate::sofl::statement::Statement as Written;

impl Lowering<'_> {
    pub fn review(&mut self, frame: FrameId) {
        let (activity, skeleton) =
            (self.frames[frame].activity, self.frames[frame].skeleton.clone());
        if skeleton.starts.iter().all(|&link| skeleton.listened_by(link).is_some())
            && (activity.graph.node_count() > 0 || self.frames[frame].caller.is_none())
        {
            let error = Diagnostic::new(format!("nothing starts activity `{}`", activity.name));
            self.net.notes.errors.push(
                error
                    .in_file(&self.context.model.file)
                    .on_line(activity.line)
                    .help("add an initial node"),
            );
        }
        for node in activity.graph.node_indices() {
            if let Some((predicate, help)) = self.unsupported(frame, node) {
                self.report_on(activity, node, Code::Unsupported, &predicate, &help);
            }
            self.review_flows(frame, node);
            self.review_locals(frame, node);
        }
    }

    fn unsupported(&self, frame: FrameId, node: NodeIndex) -> Option<(String, String)> {
        let (activity, skeleton) = (self.frames[frame].activity, &self.frames[frame].skeleton);
        let (drawn, junction) = (&activity.graph[node], &skeleton.junctions[node]);
        let is_astray = |link: &super::Link| {
            link.from.is_some_and(|(edge, _)| {
                let flow = &activity.graph[edge];
                (flow.kind == FlowKind::Interrupt || flow.interrupts.is_some())
                    && link.interrupts.is_none()
            })
        };
        let interrupts = junction.outgoing().any(|link| is_astray(&skeleton.links[link]));
        let explained =
            self.context.glossary.lookup(activity, Section::Actions, &node_keys(drawn)).is_some();
        let line = || Section::Actions.suggest(drawn.title().unwrap_or(&drawn.id), "<its effect>");
        let flows = activity.graph.edges(node).flat_map(|flow| &flow.weight().unread);
        let whole = activity.unread.iter().filter(|_| node.index() == 0);
        let own = drawn.unread.iter().filter(|own| !explained || own.bearing == Bearing::Tokens);
        if let Some(unread) = own.chain(flows).chain(whole).next() {
            return Some((unread.what.clone(), line()));
        }
        if let Some(name) =
            (drawn.body_is_called && !explained).then(|| self.clashing_name(frame, node)).flatten()
        {
            return Some((
                format!("calls a behaviour that has its own `{name}`, as its caller does"),
                "rename one of them".to_owned(),
            ));
        }
        let (predicate, help) = match (&drawn.kind, drawn.join_spec.as_deref()) {
            (NodeKind::Missing, _) => (
                "is an end of a flow, but is not in the file",
                "export a package that holds the whole activity",
            ),
            (NodeKind::Other(_), _)
                if !explained
                    || activity
                        .graph
                        .node_weights()
                        .any(|n| n.owner == Some(node) && n.kind != NodeKind::Pin) =>
            {
                let line = line();
                return Some((
                    "is a kind of node that has no meaning here".to_owned(),
                    format!("draw it with actions and decisions, or {line}"),
                ));
            }
            (NodeKind::Bar, Some(spec)) if !is_or_join(spec) && folded(spec) != "and" => {
                return Some((
                    format!("has the join specification `{spec}`"),
                    "only `and` and `or` have a meaning".to_owned(),
                ));
            }
            (NodeKind::ActivityFinal | NodeKind::FlowFinal, _)
                if junction.outgoing().next().is_some() =>
            {
                ("ends a flow, but a flow leaves it", "remove that flow, or turn it round")
            }
            (NodeKind::DataStore | NodeKind::Object, _)
                if junction.inputs.is_empty()
                    && junction.outgoing().any(|link| skeleton.links[link].label.is_some()) =>
            {
                (
                    "has a guard on a flow that only reads it",
                    "test the condition at a decision before the action",
                )
            }
            (NodeKind::Pin, _) if self.strict && self.brings_value(frame, node) => (
                "gets a new value with a signal, and nothing says which",
                "give the accept the effect `input` with the name of its pin",
            ),
            _ if interrupts => (
                "is left by an interrupting flow, but lies in no region",
                "draw an interruptible region around it and all that it interrupts",
            ),
            _ if junction.always.iter().any(|&link| skeleton.links[link].label.is_some()) => (
                "has a guard on a flow that runs in parallel with others",
                "put a decision on that flow, and move the guard after it",
            ),
            _ if skeleton.tangled.contains(&node) => (
                "has incoming flows that neither clearly merge nor clearly join",
                "draw the merges and joins before it",
            ),
            _ => return None,
        };
        Some((predicate.to_owned(), help.to_owned()))
    }

    fn review_flows(&mut self, frame: FrameId, node: NodeIndex) {
        let (activity, skeleton) =
            (self.frames[frame].activity, self.frames[frame].skeleton.clone());
        let (drawn, junction, action) =
            (&activity.graph[node], &skeleton.junctions[node], &self.frames[frame].actions[node]);
        let acts = action.callee().is_some()
            || action.pieces().iter().any(|piece| {
                matches!(piece.parsed, Ok(Written::Assign { .. }))
                    || !piece.is_sentence()
                        && matches!(piece.parsed, Ok(Written::Assert(_) | Written::Input(..)))
            });
        let mut report = |code, predicate: &str, help: &str| {
            self.report_on(activity, node, code, predicate, help)
        };
        if !junction.reachable && acts {
            report(
                Code::UnconnectedAction,
                "is not connected to the start, so it is unclear whether it runs",
                "connect it, or delete it",
            );
        } else if !junction.reachable && (drawn.is_step() || drawn.kind == NodeKind::ActivityFinal)
        {
            report(Code::DeadNode, "is not connected to the start", "connect it, or delete it");
        }
        let controls = |links: &[super::LinkId]| {
            links.iter().filter(|&&link| skeleton.links[link].control).count()
        };
        if junction.reachable
            && drawn.is_step()
            && junction.inputs.iter().any(|group| controls(group) > 1)
        {
            report(
                Code::ImplicitMerge,
                "has several incoming flows, read as a merge; strict UML would wait for all",
                "insert a merge node before it",
            );
        }
        if junction.reachable && drawn.kind != NodeKind::Bar && controls(&junction.always) > 1 {
            let predicate = "has several outgoing flows without guards, read as a fork; Enterprise Architect's simulator follows only one";
            report(Code::ImplicitFork, predicate, "insert a fork or a decision after it");
        }
    }

    fn review_locals(&mut self, frame: FrameId, node: NodeIndex) {
        for piece in self.frames[frame].actions[node].pieces().to_vec() {
            let written = match &piece.parsed {
                Ok(Written::Assign { variable, .. }) => std::slice::from_ref(variable),
                Ok(Written::Input(names, _)) if !piece.is_sentence() => names,
                _ => continue,
            };
            for local in written.iter().filter(|_| self.strict).collect::<Vec<_>>() {
                let name = &local.text;
                let slot = self.frames[frame].names.get(name).copied();
                let passed = self.frames[frame].caller.is_some_and(|(caller, _)| {
                    self.frames[caller].transfers.iter().any(|t| Some(t.from) == slot)
                });
                if slot.is_none() || passed || self.is_used(frame, name) {
                    continue;
                }
                let names = self.frames[frame]
                    .names
                    .iter()
                    .filter(|(_, slot)| self.slots[**slot].shared)
                    .map(|(name, _)| name.as_str());
                let mut declared = names.chain(self.declarations(frame).constant_names());
                let near = declared
                    .find(|known| known.chars().count() >= 4 && distance(name, known) <= 1)
                    .map(str::to_owned);
                drop(declared);
                match near {
                    Some(near) => {
                        let problem = Problem::error(
                            &local.span,
                            format!("`{name}` is not declared, and is never read"),
                        );
                        self.refuse(&piece.text, &problem.help(format!("did you mean `{near}`?")));
                    }
                    None => {
                        let predicate = format!("sets the local `{name}`, which is never read");
                        let help = "if it is a result, declare it in the process";
                        self.report_on(
                            self.frames[frame].activity,
                            node,
                            Code::UnusedLocal,
                            &predicate,
                            help,
                        );
                    }
                }
            }
        }
    }
}
