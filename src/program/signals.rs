//! Which sends and accepts mean the same signal, and what else their names may say.

use super::actions::body_of;
use super::glossary::{Section, node_keys};
use super::reader::{Frame, Reader};
use super::step::{FrameId, Routine, Signal};
use super::tags::untagged;
use super::words::{has_formula, mentions, nearly, share_a_word};
use crate::base::Table;
use crate::base::text::{folded, one_line};
use crate::logic::{Map, OrderedMap};
use crate::model::{Node, NodeIndex, NodeKind};
use crate::outcome::{Assumed, Assumption};

/// The signal's name, or the node's less a leading "send", "receive" or "accept".
fn signal_name(node: &Node) -> String {
    let referred =
        node.reference.as_ref().map(|signal| signal.name.as_str()).filter(|name| !name.is_empty());
    let name = untagged(&node.name);
    let name = name.trim();
    let rest = ["send", "receive", "accept"].into_iter().find_map(|verb| {
        let (start, rest) = name.split_at_checked(verb.len())?;
        (start.eq_ignore_ascii_case(verb) && !rest.starts_with(char::is_lowercase)).then_some(rest)
    });
    let rest = rest.map(|rest| rest.trim_start_matches([' ', '_', ':', '-']));
    one_line(referred.or(rest).unwrap_or(name))
}

/// A signal, and whether the program sends it and accepts it.
struct Traffic {
    name: String,
    is_sent: bool,
    is_accepted: bool,
}

impl Reader<'_> {
    pub fn connect_signals(&mut self, routines: &mut Table<FrameId, Routine>) {
        let mut ends = Vec::new();
        for frame in self.frames.ids() {
            let graph = &self.frames[frame].activity.graph;
            for node in graph.node_indices() {
                match graph[node].kind {
                    NodeKind::Send | NodeKind::Accept => ends.push((frame, node, &graph[node])),
                    NodeKind::Timer => self.review_event_name(frame, node),
                    _ => {}
                }
            }
        }
        let references = ends.iter().rev().filter_map(|(.., drawn)| drawn.reference.as_ref());
        let ids: Map<String, &String> =
            references.map(|signal| (folded(&signal.name), &signal.id)).collect();
        // A signal is known by its reference, or else by its name.
        let key = |drawn: &Node| match (&drawn.reference, folded(&signal_name(drawn))) {
            (Some(signal), _) => signal.id.clone(),
            (None, name) if name.is_empty() => drawn.id.clone(),
            (None, name) => ids.get(&name).map_or(name, |id| (*id).clone()),
        };
        let mut signals: OrderedMap<String, Traffic> = OrderedMap::default();
        for (.., drawn) in &ends {
            let new = || Traffic { name: signal_name(drawn), is_sent: false, is_accepted: false };
            let traffic = signals.entry(key(drawn)).or_insert_with(new);
            traffic.is_sent |= drawn.kind == NodeKind::Send;
            traffic.is_accepted |= drawn.kind == NodeKind::Accept;
        }
        let is_unmatched =
            |drawn: &Node| signals.get(&key(drawn)).is_some_and(|own| !own.is_accepted);
        let unmatched: Vec<_> = ends.iter().copied().filter(|end| is_unmatched(end.2)).collect();
        for (frame, node, drawn) in ends {
            let (key, name) = (key(drawn), signal_name(drawn));
            let is_inside = signals.get(&key).is_some_and(|own| own.is_sent && own.is_accepted);
            // A name that has a partner as it stands says nothing of a shorter one that it contains.
            let is_settled =
                is_inside && (drawn.reference.is_none() || mentions(&drawn.name, &name));
            let others = signals.iter().filter(|(other, traffic)| {
                let is_partner = if drawn.kind == NodeKind::Send {
                    traffic.is_accepted
                } else {
                    traffic.is_sent
                };
                !is_settled && **other != key && is_partner
            });
            let words = format!("{} {name}", drawn.name);
            if let Some((_, other)) = others.into_iter().find(|(_, other)| {
                // `Ping` is no slip for `Pong`, nor `Message A` for `Message B`.
                let is_lettered = name.rsplit(' ').next().is_some_and(|last| last.len() == 1);
                let may_be_slip = name.len().min(other.name.len()) > 4 && !is_lettered;
                mentions(&words, &other.name)
                    || may_be_slip && nearly(&name, [other.name.as_str()]).is_some()
            }) {
                let predicate =
                    format!("names the signal `{}`, but is not known to mean it", other.name);
                let help = format!(
                    "call it `{}` if it does, or else give it a name without that",
                    other.name
                );
                self.refuse(frame, node, &predicate, &help);
            }
            self.review_event_name(frame, node);
            if !is_inside && drawn.kind == NodeKind::Accept {
                self.review_partners(frame, node, &unmatched);
                let shown = if name.is_empty() {
                    self.frames[frame].activity.describe(node)
                } else {
                    format!("`{name}`")
                };
                let text = format!("{shown} comes from outside, at any time or never");
                self.notes.assumptions.push(Assumption { about: Assumed::OutsideSignal, text });
            }
            routines[frame].steps[node].signal =
                Some(Signal { name, channel: is_inside.then_some(key) });
        }
    }

    /// Refuses an accept that one of the `sends` in a parallel branch may be meant for, as "Send
    /// order to shop" is for "Receive order from client".
    fn review_partners(
        &mut self,
        frame: FrameId,
        node: NodeIndex,
        sends: &[(FrameId, NodeIndex, &Node)],
    ) {
        let drawn = &self.frames[frame].activity.graph[node];
        let (name, skeleton) = (signal_name(drawn), &self.frames[frame].skeleton);
        // Only an accept that holds up a send can be half of a deadlock that we would miss.
        let activity = self.frames[frame].activity;
        let mut after =
            skeleton.downstream(skeleton.junctions[node].outgoing(), |_| false).into_iter();
        let holds_up = after.any(|next| activity.graph[next].kind == NodeKind::Send)
            || sends.iter().any(|(own, ..)| *own != frame);
        if activity.degree(node, petgraph::Incoming) == 0 || !holds_up {
            return;
        }
        let may_be_meant = |&&(own, send, other): &&(FrameId, NodeIndex, &Node)| {
            let mut around = self.callers(frame).chain(self.callers(own));
            (drawn.reference.is_none() || other.reference.is_none())
                && around.any(|frame| self.frames[frame].skeleton.is_concurrent())
                && share_a_word(&name, &signal_name(other))
                && !(own == frame && (skeleton.leads(send, node) || skeleton.leads(node, send)))
        };
        if let Some((.., other)) = sends.iter().find(may_be_meant) {
            let predicate =
                format!("may wait for the signal `{}`, or for another", signal_name(other));
            let help = "give the two one name if it does, or else names with no word in common";
            self.refuse(frame, node, &predicate, help);
        }
    }

    /// An input that a loop tests each time that the event `node` has come, and that nothing assigns.
    fn polled(&self, frame: FrameId, node: NodeIndex) -> Option<&str> {
        let Frame { activity, skeleton, .. } = &self.frames[frame];
        if self.strict || activity.graph[node].kind == NodeKind::Send || !skeleton.can_repeat {
            return None;
        }
        let is_fixed = |name: &str| {
            !self.frames.rows().flat_map(|frame| frame.actions.rows()).any(|own| own.writes(name))
        };
        let after = skeleton.downstream(skeleton.junctions[node].outgoing(), |_| false);
        let tests = after.into_iter().filter(|&test| {
            !skeleton.junctions[test].choices.is_empty() && skeleton.leads(test, node)
        });
        tests.flat_map(|test| self.conditions(frame, test)).find_map(|(_, condition)| {
            let names = condition.free_names();
            let mut read = self
                .variable_names(frame)
                .filter(|name| names.iter().any(|own| own == name))
                .peekable();
            let first = read.peek().copied();
            first.filter(|_| read.all(is_fixed))
        })
    }

    /// Whether the accept `node` comes once, and before all else that speaks of `name`. It then
    /// only shows where that input arrives.
    pub fn is_first_use(&self, frame: FrameId, node: NodeIndex, name: &str) -> bool {
        let Frame { activity, skeleton, actions, caller, .. } = &self.frames[frame];
        let speaks_of_it = |other: NodeIndex| {
            let drawn = &activity.graph[other];
            self.reads(frame, other, name)
                || actions[other].writes(name)
                || self.asks_for(frame, other, name)
                || drawn.kind == NodeKind::Accept && mentions(&drawn.name, name)
        };
        let mut others = activity.graph.node_indices().filter(|&other| other != node);
        caller.is_none()
            && !skeleton.leads(node, node)
            && !others.any(|other| speaks_of_it(other) && !skeleton.leads(node, other))
    }

    /// An event's name is no prose, so it must not speak of data.
    fn review_event_name(&mut self, frame: FrameId, node: NodeIndex) {
        let activity = self.frames[frame].activity;
        let drawn = &activity.graph[node];
        let words = format!("{} {}", untagged(&drawn.name), signal_name(drawn));
        if has_formula(&words) && drawn.kind != NodeKind::Send {
            let help = "test the condition at a decision, and name the event in words";
            return self.refuse(frame, node, "has a formula in its name, where none is read", help);
        }
        if self.context.glossary.lookup(activity, Section::Actions, &node_keys(drawn)).is_some() {
            return;
        }
        let may_change = |name: &&str| {
            let Some(slot) = self.slot_named(frame, name) else { return false };
            let mut results =
                self.frames[slot.home].process.unwrap_or(&self.process).variables.iter();
            let is_result = results.any(|variable| variable.name == **name && variable.is_result());
            let is_received = drawn.kind == NodeKind::Accept
                && (!slot.shared || !self.strict || !self.is_first_use(frame, node, name));
            (is_result || is_received) && !self.frames[frame].actions[node].writes(name)
        };
        let named =
            self.variable_names(frame).filter(|name| mentions(&words, name)).find(may_change);
        let predicate = match named {
            _ if has_formula(&words) => "has a formula in its name, where none is read".to_owned(),
            Some(name) if body_of(drawn).is_none() => {
                format!("names `{name}`, so it may change it")
            }
            _ => match self.polled(frame, node).filter(|_| body_of(drawn).is_none()) {
                Some(name) => format!("may bring a new value of `{name}`, which its loop tests"),
                None => return,
            },
        };
        let help = Section::Actions.suggest(drawn.key(), "skip");
        self.leave_unread(
            frame,
            node,
            &predicate,
            &format!("{help}, or with its effect, such as `input x`"),
        );
    }
}
