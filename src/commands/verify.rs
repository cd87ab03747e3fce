//! Verifying every pair of an activity and a process, callees first.

use crate::base::Diagnostic;
use crate::base::text::nearest;
use crate::commands::callees::{Proved, callees_first};
use crate::commands::pairing::{Pair, Selection, pairs};
use crate::commands::requirements::{attest, name_linked};
use crate::logic::{OrderedSet, Set};
use crate::model::{Activity, Model, NodeKind, Origin};
use crate::outcome::{Assumed, Code, Finding, Outcome, Report, Verdict};
use crate::program::Context;
use crate::program::Notes;
use crate::prove::Options;
use crate::prove::activity::verify_activity;
use crate::prove::contract::about;
use crate::sofl::{Entry, Process, Unusable};
use crate::system::Net;

/// Verifies each activity of the model against the process that it is paired with.
pub fn verify(
    context: Context,
    selection: &Selection,
    options: &Options,
) -> Result<Report, Vec<Diagnostic>> {
    let specification = context
        .specification
        .ok_or_else(|| Diagnostic::new("there is no specification to verify against"))?;
    let model = context.model;
    let mut errors: OrderedSet<Diagnostic> = context.glossary.stale(model).into_iter().collect();
    let pairs = pairs(model, specification, selection)
        .map_err(|more| errors.iter().cloned().chain(more).collect::<Vec<_>>())?;
    let (mut results, mut used, mut standing_in) = (Vec::new(), Set::default(), Set::default());
    let mut proved = Proved::default();
    let groups =
        callees_first(context, &pairs.iter().map(|(_, activity)| *activity).collect::<Vec<_>>());
    let has_calls = model
        .activities
        .iter()
        .flat_map(|activity| activity.graph.node_weights())
        .any(|node| node.kind == NodeKind::Call);
    for group in groups {
        let group: Vec<(usize, &Pair)> =
            group.into_iter().filter_map(|at| Some((at, pairs.get(at)?))).collect();
        let verified =
            crate::commands::parallel::map(&group, options.jobs, |&(_, &(entry, activity))| {
                let mut outcome = Outcome::unknown(
                    activity.map(|a| (a.id.clone(), a.name.clone())),
                    Some(entry.name.clone()),
                );
                match (entry.with_postcondition(), activity) {
                    (Err(Unusable::Invalid(own)), _) => return Err(own),
                    (process, None) => {
                        outcome.findings.push(unpaired(entry, model));
                        process.iter().for_each(|own| attest(own, &mut outcome, |_| None));
                    }
                    (Err(Unusable::Unsupported(constructs)), _) => {
                        outcome.findings.extend(constructs.iter().map(|construct| {
                            Finding::from_diagnostic(Code::Unsupported, construct)
                        }));
                    }
                    (Ok(process), Some(activity)) => {
                        let (mut outcome, net) =
                            with_contracts(context, &proved, activity, entry, process, options)?;
                        attest(process, &mut outcome, |id| {
                            let part = process.only(id).filter(|_| options.thorough)?;
                            let options =
                                Options { thorough: false, max_paths: 0, ..options.clone() };
                            let found = verify_activity(context, activity, entry, &part, &options);
                            Some(found.ok()?.0.verdict)
                        });
                        let may_stand_in = has_calls && activity.has_name(&entry.name);
                        let callee = (net.as_ref().ok().filter(|_| may_stand_in))
                            .and_then(|net| proved.entry(activity, net, &outcome));
                        let notes = net.map_or_else(|notes| notes, |net| net.notes);
                        return Ok((outcome, callee, [notes.callees, notes.contracts]));
                    }
                }
                Ok((outcome, None, Default::default()))
            });
        for ((at, (_, activity)), verified) in group.into_iter().zip(verified) {
            match verified {
                Ok((outcome, callee, [callees, contracts])) => {
                    proved.extend(callee);
                    used.extend(
                        callees.into_iter().chain(activity.map(|activity| activity.id.clone())),
                    );
                    standing_in.extend(contracts);
                    results.push((at, outcome));
                }
                Err(own) => errors.extend(own),
            }
        }
    }
    if !errors.is_empty() {
        return Err(errors.into_iter().collect());
    }
    results.sort_by_key(|(at, _)| *at);
    let mut results: Vec<Outcome> = results.into_iter().map(|(_, outcome)| outcome).collect();
    results.retain(|outcome| {
        outcome.activity.is_some()
            || !outcome.process.as_ref().is_some_and(|name| standing_in.contains(name))
    });
    name_linked(model, &mut results);
    let narrowed = selection.activity.is_some() || selection.process.is_some();
    // Beside diagrams, use cases are rarely meant to have a process.
    let has_diagram = model.activities.iter().any(|own| own.origin < Origin::UseCase);
    let first_left_out = if has_diagram { Origin::UseCase } else { Origin::Sketch };
    let unpaired = model.activities.iter().filter(|activity| {
        !narrowed && !used.contains(&activity.id) && activity.origin < first_left_out
    });
    Ok(Report {
        results,
        unpaired: unpaired.map(|activity| activity.name.clone()).collect(),
        solver: crate::solver::version(),
    })
}

/// Lets the contracts of proved callees stand in, and opens them only where that gives no proof.
fn with_contracts(
    context: Context,
    proved: &Proved,
    activity: &Activity,
    entry: &Entry,
    process: &Process,
    options: &Options,
) -> Result<(Outcome, Result<Net, Notes>), Vec<Diagnostic>> {
    let closed = proved.standing_in(context, activity, process);
    if !closed.is_empty() && options.solver != crate::prove::Method::Random {
        let options = Options { solver: crate::prove::Method::Z3, ..options.clone() };
        let (outcome, net) = verify_activity(
            Context { closed: &closed, ..context },
            activity,
            entry,
            process,
            &options,
        )?;
        // A way out of a loop may be one that only the contract offers, and that the callee never takes.
        let takes_way_out = outcome.assumptions.iter().any(|own| own.about == Assumed::WayOut);
        // A warning that the drawing alone does not give may be one of those runs too.
        let is_drawn = |finding: &Finding| {
            net.iter().flat_map(|net| &net.notes.warnings).any(|own| own.is_same_as(finding))
        };
        if outcome.verdict == Verdict::Proved
            && !takes_way_out
            && outcome.findings.iter().all(is_drawn)
        {
            return Ok((outcome, net));
        }
    }
    verify_activity(context, activity, entry, process, options)
}

fn unpaired(entry: &Entry, model: &Model) -> Finding {
    let near = nearest(&entry.name, model.activities.iter().map(|activity| activity.name.as_str()));
    let near = near.map(|near| format!(" (the nearest is `{near}`)")).unwrap_or_default();
    let help =
        format!("name an activity after it{near}, or pair them with `--activity` and `--process`");
    about(
        entry,
        Code::UnpairedProcess,
        format!("process `{}` has no activity, so nothing shows that it is met", entry.name),
    )
    .help(help)
}
