//! The events of an instance, and which of them each transition waits for.

use super::data::whole;
use super::lowering::Lowering;
use super::wiring::{Capsule, PortId, Slot};
use crate::base::{Id, Table};
use crate::logic::{Map, Op, OrderedSet, Set, Term};
use crate::model::machine::{Trigger, TriggerKind};
use crate::outcome::{Code, Finding};
use crate::program::Statement;
use crate::program::machines::draft::unsupported;
use crate::program::machines::systems::Found;
use crate::program::machines::{Action, Chart, Event, EventId, Outside, SegmentId, VertexKind};
use crate::program::text::Text;

/// The only event of the run-time system's library that is read.
const TIMEOUT: &str = "#_IaEO8HDxEeSwWKwNKw1iAA";

/// What the triggers of a capsule's machine say.
#[derive(Default)]
pub struct Triggers {
    awaited: Set<EventId>,
    /// Whether some transition can never fire. It then waits for one more event, which never comes.
    has_idle: bool,
}

impl Triggers {
    /// Gives the segments of `chart` their triggers.
    pub fn read(
        capsule: &Capsule,
        chart: &mut Chart,
        drawn: &[(SegmentId, &[Trigger], Text)],
        found: &mut Found,
    ) -> Self {
        let (mut all, mut taken) = (Self::default(), Map::<_, Set<EventId>>::default());
        for are_stars in [false, true] {
            for (at, triggers, place) in drawn {
                let segment = &mut chart.segments[*at];
                if chart.vertices[segment.source].kind != VertexKind::State {
                    if are_stars && !triggers.is_empty() {
                        warn(
                            found,
                            place,
                            "has a trigger that counts for nothing, since it leaves no state",
                        );
                    }
                    continue;
                }
                let mut events = OrderedSet::from_iter(std::mem::take(&mut segment.triggers));
                let taken = taken.entry(segment.source).or_default();
                for trigger in
                    triggers.iter().filter(|own| (own.kind == TriggerKind::Any) == are_stars)
                {
                    let own = events_of(capsule, trigger, place, found);
                    if are_stars {
                        events.extend(own.iter().filter(|event| !taken.contains(event)));
                    } else {
                        events.extend(&own);
                        taken.extend(&own);
                    }
                    all.awaited.extend(own);
                }
                if are_stars && triggers.is_empty() {
                    warn(found, place, "has no trigger, and in UML-RT it then never fires");
                }
                if are_stars && events.is_empty() {
                    all.has_idle = true;
                    events.insert(EventId::new(capsule.events.len()));
                }
                segment.triggers = events.into_iter().collect();
            }
        }
        all
    }
}

fn warn(found: &mut Found, place: &Text, predicate: &str) {
    let finding = unsupported(place, predicate, "choose its port and its message again");
    let code = Code::SuspiciousText;
    found.notes.warnings.push(Finding { code, severity: code.severity(), ..finding });
}

fn events_of(
    capsule: &Capsule,
    trigger: &Trigger,
    place: &Text,
    found: &mut Found,
) -> Vec<EventId> {
    let is_any = trigger.kind == TriggerKind::Any;
    let is_on = |port: PortId| {
        let id = &capsule.ports[port].0.id;
        trigger.ports.iter().any(|own| own.id == *id) || is_any && trigger.ports.is_empty()
    };
    let on_ports = || capsule.events.iter().filter(|(_, (port, _))| is_on(*port));
    let signal = trigger.signal.as_ref().filter(|own| !own.id.ends_with(TIMEOUT));
    let meant = on_ports().filter(|(_, (_, message))| {
        is_any || message.map(|own| &own.id) == signal.map(|own| &own.id)
    });
    let meant: Vec<EventId> = meant.map(|(event, _)| event).collect();
    let is_unclear = trigger.signal.is_none() && !is_any && on_ports().count() > meant.len();
    if is_unclear
        || signal.is_some_and(|own| own.is_missing)
        || !matches!(trigger.kind, TriggerKind::Any | TriggerKind::Message)
    {
        let predicate = "has a trigger that names no message of a protocol, and no timeout";
        found.reasons.push(unsupported(place, predicate, "choose its port and its message"));
    } else if trigger.ports.is_empty() && !is_any {
        warn(found, place, "has a trigger without a port, which never fires");
    } else if meant.is_empty() {
        warn(
            found,
            place,
            "has a trigger that never fires, since its port does not receive that message",
        );
    }
    meant
}

impl Lowering<'_, '_> {
    /// Once all its code is read, and with it all its timers.
    pub fn events(&mut self, triggers: &Triggers) -> Table<EventId, Event> {
        let (capsule, mut events) = (&self.node.capsule, Table::default());
        let sender = self.gathered.indexed.contains(&capsule.class).then(|| self.sender_variable());
        for (at, &(port, message)) in capsule.events.iter() {
            let mut event = Event { name: capsule.event_name(at), ..Event::default() };
            let size = capsule.ports[port].1;
            // Nothing but its peer can send to a port that leads to a machine.
            let mut peers =
                (0..size).flat_map(|index| self.wiring.peer(Slot { node: self.at, port, index }));
            let is_open = !peers.any(|peer| self.wiring.nodes[peer.node].instance.is_some());
            let is_awaited = is_open && triggers.awaited.contains(&at);
            if let Some(message) = message {
                for (_, place) in self.parameters(message) {
                    for leaf in place.leaves() {
                        let ty = self.type_of(&leaf.kind);
                        event.parameters.extend(leaf.term.as_var().map(|var| (var, ty)));
                    }
                }
                event.parameters.extend(sender.iter().map(|var| (var.clone(), var.ty().clone())));
            }
            event.outside = is_awaited.then(|| match message {
                Some(_) => Outside { is_time: false, when: Term::bool(true), first: Vec::new() },
                None => self.timeout(port),
            });
            if let (Some(outside), Some(sender)) = (&mut event.outside, &sender) {
                let replica = || Term::binary(Op::Mod, sender.term(), &whole(size.max(1)));
                let index = message.map_or(whole(0), |_| replica());
                outside.first.push(Action::Do(Statement::Assign(sender.clone(), index)));
            }
            events.push(event);
        }
        if triggers.has_idle {
            events.push(Event { name: "no message".to_owned(), ..Event::default() });
        }
        events
    }
}
