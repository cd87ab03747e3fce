//! The activities whose behaviour is explored. A callee is explored in its calls, since on its own
//! it could get values that no caller passes.

use super::pairing::{Selection, Subject, subjects_but};
use crate::base::Diagnostic;
use crate::logic::Set;
use crate::model::Origin;
use crate::program::machines::Refused;
use crate::program::{Context, Program, Refusals, understand};

pub type Understood<'a> = (Subject<'a>, Result<Program<'a>, Box<Refusals<'a>>>);

/// Those of them that are judged on their own. A machine's behaviour is judged in the machine, which
/// gives it its values, unless it has a process, is asked for by name, or one of the `refused` systems has it.
pub fn outside_machines<'a>(
    context: Context<'a>,
    selection: &Selection,
    refused: &[&Refused],
) -> Result<(Vec<Understood<'a>>, Vec<String>), Vec<Diagnostic>> {
    let (mut read, undrawn) = outermost(context, selection)?;
    let ids = refused.iter().flat_map(|own| &own.instances).map(|(_, machine)| machine.as_str());
    let texts = context.model.machines_with_inner(ids).into_iter().flat_map(|own| own.texts());
    let unjudged = texts
        .filter_map(|text| text.activity.as_ref())
        .flat_map(|own| context.model.called(&own.id));
    let unjudged: Set<&str> = unjudged.map(|activity| activity.id.as_str()).collect();
    read.retain(|(subject, program)| {
        !subject.activity.is_machine_behaviour
            || subject.contract.is_some()
            || selection.activity.is_some()
            || program.is_ok() && unjudged.contains(subject.activity.id.as_str())
    });
    Ok((read, undrawn))
}

/// Those activities, and the names of those that are left out since no diagram shows them.
pub fn outermost<'a>(
    context: Context<'a>,
    selection: &Selection,
) -> Result<(Vec<Understood<'a>>, Vec<String>), Vec<Diagnostic>> {
    // A skeleton that `init` wrote is no reason to say nothing of its activity.
    let all = subjects_but(context, selection, crate::sofl::Entry::is_unwritten)?;
    let best = all.iter().map(|subject| subject.activity.origin).min();
    let (chosen, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|subject| Some(subject.activity.origin) == best || subject.contract.is_some());
    let mut read: Vec<Understood> = chosen
        .into_iter()
        .map(|subject| (subject, understand(context, subject.activity, subject.process())))
        .collect();
    let (mut covered, mut called) = (Set::default(), Set::default());
    for (_, program) in &read {
        match program {
            Ok(program) => covered.extend(program.notes.callees.iter().cloned()),
            Err(refusals) => called.extend(refusals.notes().callees.iter().cloned()),
        }
    }
    read.retain(|(subject, _)| {
        subject.contract.is_some() || !covered.contains(&subject.activity.id)
    });
    let undrawn = others.iter().map(|subject| subject.activity).filter(|activity| {
        activity.origin == Origin::Undrawn
            && !covered.contains(&activity.id)
            && !called.contains(&activity.id)
    });
    Ok((read, undrawn.map(|activity| activity.name.clone()).collect()))
}
