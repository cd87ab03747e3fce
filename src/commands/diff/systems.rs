//! Two versions of the state machines of a model.

use super::elements::Pairing;
use super::lockstep::{self, Found};
use super::machines::{describe, elements, has_unread, surroundings};
use super::survey::{Couple, CoupleId, coupled, first_unread, of_whole};
use super::{DRAWN_ALIKE, Revision};
use crate::base::text::name_key;
use crate::base::{Diagnostic, Table};
use crate::model::machine::Machine;
use crate::outcome::{Both, Code, Comparison, Difference, Finding, Kind, Likeness, Side};
use crate::program::machines::{Ensemble, systems};

fn undecided(message: &str, help: &str) -> Difference {
    Difference::plain(Side::New, Finding::new(Code::Undecided, message).help(help))
}

/// One comparison for each machine.
pub fn compare(
    revision: &Revision,
    couples: &Table<CoupleId, Couple>,
    has_same_unread: &dyn Fn() -> bool,
    effort: f64,
) -> Result<Vec<Comparison>, Vec<Diagnostic>> {
    let models = revision.contexts.map(|own| own.model);
    let all = models.map(|own| own.machines.as_slice());
    let only = |_: &Machine| all.iter().all(|own| own.len() == 1).then(String::new);
    let pairs =
        coupled(all, &[&|own| Some(own.id.clone()), &|own| Some(name_key(&own.name)), &only]);
    let is_glossed = revision.contexts.iter().any(|own| !own.glossary.is_empty());
    let mut results = Vec::new();
    for &machines in &pairs {
        let name = machines.latest().map_or("", |own| &own.name);
        let mut result =
            Comparison::unknown(Kind::Machines, name, machines.map(|own| Some(own?.id.clone())));
        if let Some(both) = machines.all() {
            let pairing = Pairing::new(both.map(elements), false);
            (result.changes, result.has_moved) =
                (pairing.changes(|side, at| describe(both[side], at)), pairing.has_moved());
            if pairing.are_alike() && (!is_glossed || pairing.keeps_ids()) {
                (result.likeness, result.grounds) = (Likeness::Same, DRAWN_ALIKE.to_owned());
            } else {
                let message =
                    "this machine has changed, and it was not shown whether its runs have";
                result.findings.push(undecided(
                    message,
                    "read the changes, and run `pathproof check` on the new version",
                ));
            }
        } else {
            result.changes.extend(of_whole(
                "machine",
                machines.map(|own| own.map(|own| (&own.name, &own.id))),
            ));
            let (side, code, words) = if machines.new.is_some() {
                (Side::New, Code::NewRun, "is new")
            } else {
                (Side::Old, Code::LostRun, "is gone")
            };
            result.likeness = Likeness::Different;
            result.findings.push(Difference::plain(
                side,
                Finding::new(code, format!("machine `{name}` {words}, with all its runs")),
            ));
        }
        results.push(result);
    }
    // Any machine may send to any other, so each rests on all that the file has.
    let called: crate::logic::Set<&str> = all
        .iter()
        .flat_map(|own| own.iter())
        .flat_map(Machine::texts)
        .filter_map(|text| Some(text.activity.as_ref()?.id.as_str()))
        .collect();
    let is_behaviour = |own: &Couple| {
        own.activities.iter().flatten().any(|own| {
            own.is_machine_behaviour
                || own.owner.iter().chain([&own.id]).any(|id| called.contains(id.as_str()))
        })
    };
    let behaviours = couples.iter().filter(|(_, own)| is_behaviour(own)).map(|(id, _)| id);
    let behaviours =
        crate::base::closure(behaviours.collect::<Vec<_>>(), |id| couples[id].callees.clone());
    let is_unread = || {
        first_unread(couples, &behaviours).is_some()
            || models.iter().any(|own| has_unread(&(&own.machines, &own.classes)))
    };
    let cause = if results.is_empty() {
        None
    } else if !revision.has_same_texts {
        Some("the specification or the glossary has changed")
    } else if !models.map(surroundings).agree() {
        Some("the classes, signals or types of the model have changed")
    } else if behaviours.iter().any(|&id| !couples[id].is_alike) {
        Some("an activity that a machine runs has changed")
    } else if is_unread() && !has_same_unread() {
        Some("the file says something of the machines that is not read, and that may have changed")
    } else if revision.selection.machine.is_some()
        && results.iter().any(|own| own.likeness != Likeness::Same)
    {
        Some("another machine has changed")
    } else {
        None
    };
    if let Some(cause) = cause {
        for result in results.iter_mut().filter(|own| own.likeness == Likeness::Same) {
            result.likeness = Likeness::Unknown;
            result.findings.push(undecided(
                &format!("this machine is drawn alike, but {cause}"),
                "run `pathproof check` on the new version",
            ));
        }
    }
    if results.iter().any(|own| own.likeness == Likeness::Unknown) {
        run_side_by_side(revision, &mut results, is_unread(), effort);
    }
    if let Some(name) = &revision.selection.machine {
        let is_asked = |own: &Machine| {
            own.id == *name
                || own
                    .owner
                    .iter()
                    .map(|own| &own.name)
                    .chain([&own.name])
                    .any(|own| name_key(own) == name_key(name))
        };
        let mut asked = pairs.iter().map(|own| own.iter().flatten().any(|own| is_asked(own)));
        results.retain(|_| asked.next() == Some(true));
        if results.is_empty() {
            let error = Diagnostic::new(format!("there is no state machine called `{name}`"))
                .in_file(&models.new.file);
            return Err(error.help("`pathproof inspect` lists the machines").into());
        }
    }
    Ok(results)
}

/// Settles the `results` that are unknown, where the systems that have those machines can be compared.
fn run_side_by_side(revision: &Revision, results: &mut [Comparison], is_unread: bool, effort: f64) {
    let Some(all) = revision.contexts.map(|own| systems(own, &[], None).ok()).all() else { return };
    // The positions of the results for the machines of a system.
    let members = |side: Side, ids: &mut dyn Iterator<Item = &str>| -> Vec<usize> {
        let machines = revision.contexts[side].model.machines_with_inner(ids);
        let has = |own: &Comparison| {
            machines.iter().any(|machine| Some(&machine.id) == own.ids[side].as_ref())
        };
        results.iter().enumerate().filter(|(_, own)| has(own)).map(|(at, _)| at).collect()
    };
    let of_system = |side: Side, system| match system {
        &Ok(ref own @ Ensemble { .. }) => {
            (members(side, &mut own.instances.rows().map(|own| own.machine.as_str())), Some(own))
        }
        Err(crate::program::machines::Refused { instances, .. }) => {
            (members(side, &mut instances.iter().map(|(_, id)| id.as_str())), None)
        }
    };
    let all = Both::of(|side| all[side].iter().map(|own| of_system(side, own)).collect::<Vec<_>>());
    let pairs =
        coupled(all.each().map(Vec::as_slice), &[&|(members, _)| Some(format!("{members:?}"))]);
    // For each machine, whether all the systems that have it are the same.
    let mut is_same: crate::logic::Map<usize, bool> = Default::default();
    for pair in pairs {
        let Some((members, _)) = pair.latest() else { continue };
        let open =
            |at: &&usize| results.get(**at).is_some_and(|own| own.likeness == Likeness::Unknown);
        let Some(&first) = members
            .iter()
            .filter(open)
            .min_by_key(|&&at| results.get(at).map(|own| own.changes.is_empty()))
        else {
            continue;
        };
        let found =
            pair.map(|own| own?.1).all().map_or(Found::Open, |own| lockstep::compare(own, effort));
        members
            .iter()
            .for_each(|&at| *is_same.entry(at).or_insert(true) &= matches!(found, Found::Same));
        if let (Found::Different(findings), Some(result)) = (found, results.get_mut(first)) {
            (result.likeness, result.findings) = (Likeness::Different, findings);
        }
    }
    for (at, result) in results.iter_mut().enumerate() {
        if result.likeness == Likeness::Unknown && is_same.get(&at) == Some(&true) && !is_unread {
            (result.likeness, result.grounds) = (Likeness::Same, "in every run".to_owned());
            result.findings.clear();
        }
    }
}
