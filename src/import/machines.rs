//! What is done to the machines of every format, once they are read.

use super::compose;
use super::ledger::cited;
use super::remarks::Remarks;
use crate::base::text::name_key;
use crate::logic::Set;
use crate::model::machine::{Attribute, Machine, Text, Trigger, TriggerKind};
use crate::model::{Model, Unread};

/// Whether a tool gave a machine or its diagram this name.
pub fn is_made_up(name: &str) -> bool {
    let key = name_key(name);
    let stem = key.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(stem, "" | "statemachine" | "eastatemachine" | "statemachinediagram")
}

/// The attributes of `owners` and of all that they inherit from. A name hides the same name further
/// on. `declared` gives an element's own attributes and the ids of its generals, if the file has it.
pub fn inherited<'a>(
    owners: &[&'a str],
    remarks: &mut Remarks,
    declared: impl Fn(&'a str) -> Option<(Vec<Attribute>, Vec<&'a str>)>,
) -> Vec<Attribute> {
    let mut pending: Vec<&str> = owners.iter().rev().copied().collect();
    let (mut attributes, mut seen) = (Vec::<Attribute>::new(), Set::default());
    while let Some(owner) = pending.pop() {
        if !seen.insert(owner) {
            continue;
        }
        let Some((mut own, generals)) = declared(owner) else {
            let what =
                format!("inherits attributes from {}, which is not in the file", cited(owner));
            remarks.unread.push(Unread::data(what));
            continue;
        };
        let hidden: Set<&str> = attributes.iter().map(|known| known.name.as_str()).collect();
        own.retain(|own| !own.name.is_empty() && !hidden.contains(own.name.as_str()));
        attributes.append(&mut own);
        pending.extend(generals);
    }
    attributes
}

pub fn complete(model: &mut Model) {
    if !model.activities.is_empty() {
        leave_out_lists_of_states(model);
    }
    model.machines.iter_mut().for_each(compose_machine);
    for enumeration in &mut model.enumerations {
        let texts = enumeration.literals.iter_mut().chain(enumeration.values.iter_mut().flatten());
        texts.chain([&mut enumeration.name]).for_each(compose);
    }
    let texts = model.machines.iter().flat_map(Machine::texts);
    let behaviours: Set<&str> =
        texts.filter_map(|text| Some(&*text.activity.as_ref()?.id)).collect();
    for activity in &mut model.activities {
        let mut ids = activity.owner.iter().chain([&activity.id]);
        activity.is_machine_behaviour = ids.any(|id| behaviours.contains(id.as_str()));
    }
}

/// Beside activities, states without any transition are only a list, such as an object's states.
fn leave_out_lists_of_states(model: &mut Model) {
    let vertices = model.machines.iter().flat_map(|machine| machine.vertices.rows());
    let used: Set<String> =
        vertices.filter_map(|own| Some(own.reference.as_ref()?.id.clone())).collect();
    let is_list = |machine: &mut Machine| {
        machine.transitions.is_empty() && machine.unread.is_empty() && !used.contains(&machine.id)
    };
    for machine in model.machines.extract_if(.., is_list) {
        model
            .left_out
            .push(format!("the machine {}, which has no transition", cited(&machine.name)));
    }
}

fn compose_machine(machine: &mut Machine) {
    let owner = machine.owner.iter_mut().map(|owner| &mut owner.name);
    owner.chain([&mut machine.name, &mut machine.notes]).for_each(compose);
    machine.attributes.iter_mut().for_each(compose_attribute);
    machine.regions.rows_mut().for_each(|region| compose(&mut region.name));
    for vertex in machine.vertices.rows_mut() {
        let referred = vertex.reference.iter_mut().map(|reference| &mut reference.name);
        referred.chain([&mut vertex.name, &mut vertex.notes]).for_each(compose);
        let texts =
            [&mut vertex.entry, &mut vertex.exit, &mut vertex.during, &mut vertex.invariants];
        texts.into_iter().flatten().for_each(compose_text);
        vertex.defers.iter_mut().for_each(compose_trigger);
    }
    for transition in machine.transitions.rows_mut() {
        let texts = transition.name.iter_mut().chain(&mut transition.loose_rules);
        texts.chain([&mut transition.notes]).for_each(compose);
        transition.guard.iter_mut().chain(&mut transition.effect).for_each(compose_text);
        transition.triggers.iter_mut().for_each(compose_trigger);
    }
}

fn compose_attribute(attribute: &mut Attribute) {
    let texts =
        attribute.ty.iter_mut().chain(&mut attribute.default).chain(&mut attribute.literals);
    texts.chain([&mut attribute.name]).for_each(compose);
}

fn compose_text(text: &mut Text) {
    // A project keeps Windows' line ends, and its exports do not.
    if text.text.contains('\r') {
        text.text = text.text.replace("\r\n", "\n");
    }
    let activity = text.activity.iter_mut().map(|activity| &mut activity.name);
    activity.chain([&mut text.text]).for_each(compose);
}

fn compose_trigger(trigger: &mut Trigger) {
    if let TriggerKind::Time(text) | TriggerKind::Change(text) = &mut trigger.kind {
        compose(text);
    }
    let names = trigger.signal.iter_mut().chain(&mut trigger.ports).map(|own| &mut own.name);
    names.chain([&mut trigger.text]).for_each(compose);
    trigger.parameters.iter_mut().for_each(compose_attribute);
}
