//! Sends and accepts, with their triggers, events and signals.

use super::account::{Account, Reader};
use super::items::Item;
use super::values::is_generated;
use crate::base::text::folded;
use crate::import::ledger::cited;
use crate::import::remarks::{Remarks, Subject};
use crate::model::{Node, NodeKind, Reference};

/// Where an accept refers to no signal, the name of its event or trigger says what it waits for.
fn signal_by_name(item: &Item, node: &mut Node, remarks: &mut Remarks) {
    const BY_NAME: &str = "the signal named ";
    let says_more = |name: &&str| !is_generated(name, item) && folded(name) != folded(&node.name);
    let Some(name) = item.get("name").filter(says_more) else { return };
    let id = format!("{BY_NAME}{}", folded(name));
    match &node.reference {
        None if node.kind == NodeKind::Accept => {
            node.reference = Some(Reference { id, name: name.to_owned(), is_missing: false })
        }
        Some(signal) if signal.id.starts_with(BY_NAME) && signal.id != id => remarks.refuse(
            format!("names both {} and {}, but no signal", cited(name), cited(&signal.name)),
        ),
        _ => {}
    }
}

impl<'a> Reader<'a> {
    /// The id of the signal that an action sends or accepts.
    pub fn signal_of(&self, action: &'a Item) -> Option<&'a str> {
        let document = self.document;
        let referred = |item, role| {
            document.follow(item, role).or_else(|| document.children(item, role).next())
        };
        action
            .get("signal")
            .or_else(|| referred(referred(action, "trigger")?, "event")?.get("signal"))
    }

    pub fn send(&self, account: &mut Account<'a>, node: &mut Node) {
        if account.item.get("onPort").is_some() && !self.may_meet(account.item) {
            account.take("onPort");
        }
        let signal = account.take("signal");
        self.signal(signal, node, &mut account.remarks);
    }

    pub fn accept(&self, account: &mut Account<'a>, node: &mut Node) {
        let Some(trigger) = account.part("trigger").or_else(|| self.follow(account, "trigger"))
        else {
            return;
        };
        let mut own = self.open(trigger, "trigger");
        own.take_label();
        if trigger.get("port").is_some() && !self.may_meet(account.item) {
            own.take_ids("port");
        }
        // Visual Paradigm writes the event in the trigger's place.
        let remarks = if trigger.kind.ends_with("Event") {
            self.event(trigger, node)
        } else {
            let event = own.part("event").or_else(|| self.follow(&mut own, "event"));
            let mut remarks = event.map(|event| self.event(event, node)).unwrap_or_default();
            remarks.add(&self.finish(own, Subject::Other));
            signal_by_name(trigger, node, &mut remarks);
            remarks
        };
        account.remarks.note(&remarks.notes);
        account.remarks.add_unread(|| "has a trigger that".to_owned(), &remarks.unread);
    }

    fn event(&self, event: &'a Item, node: &mut Node) -> Remarks {
        let mut account = self.open(event, "event");
        account.take_label();
        match &*event.kind {
            "TimeEvent" => node.kind = NodeKind::Timer,
            "SignalEvent" | "ReceiveSignalEvent" => {
                let signal = account.take("signal");
                self.signal(signal, node, &mut account.remarks);
                signal_by_name(event, node, &mut account.remarks);
            }
            other => {
                account.remarks.refuse(format!("waits for an event of the kind {}", cited(other)));
                return account.remarks;
            }
        }
        self.finish(account, Subject::Other)
    }

    fn signal(&self, id: Option<&'a str>, node: &mut Node, remarks: &mut Remarks) {
        node.reference = id.map(|id| self.reference(id, remarks));
        let Some(signal) = id.and_then(|id| self.document.item(id)) else { return };
        let mut account = self.open(signal, "signal");
        account.take("name");
        // An accept takes the special kinds of its signal too.
        account.parts(|part| {
            let general = self.document.follow(part, "general");
            general.is_some_and(|general| {
                !self.signalling.contains_key(general.id.as_str())
                    && self.document.children(general, "generalization").next().is_none()
            })
        });
        let lead = || format!("uses the signal {}, which", cited(signal.name()));
        remarks.add_unread(lead, &self.finish(account, Subject::Other).unread);
    }

    /// Whether one run may both send and accept the signal of `action`. Only then does a port matter.
    fn may_meet(&self, action: &'a Item) -> bool {
        let Some(signal) = self.signal_of(action) else { return true };
        let runs = self.runs_with(action);
        let mut others = self.signalling.get(signal).into_iter().flatten();
        others.any(|other| other.kind != action.kind && !self.runs_with(other).is_disjoint(&runs))
    }
}
