//! Is the specification strong enough? A slip that changes a result should not pass.

use crate::base::Diagnostic;
use crate::commands::Subject;
use crate::commands::slips::{Slip, slips};
use crate::exec::{Script, initial_values};
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::Term;
use crate::outcome::{Mutation, Outcome, Survivor, Values, Verdict};
use crate::program::{Context, Revision, sites, understand};
use crate::prove::activity::verify_activity;
use crate::prove::runs::Runs;
use crate::prove::task::{Task, with_task};
use crate::prove::{Method, Options};
use crate::solver::{Answer, Prover};
use crate::symbolic::{Loops, Symbols, Walker};
use crate::system::Net;
use crate::witness::shrink::smallest;

/// Tries at most `most` slips in `subject`, which must pass. `passes` says what the user lets through.
pub fn mutate(
    context: Context,
    revision: &mut Revision,
    subject: Subject,
    most: std::num::NonZeroUsize,
    options: &Options,
    passes: &dyn Fn(&Outcome) -> bool,
) -> Result<Option<Mutation>, Vec<Diagnostic>> {
    let (activity, Some((entry, process))) = (subject.activity, subject.contract) else {
        return Ok(None);
    };
    let options = Options { max_paths: 1, samples: 500, solver: Method::Auto, ..options.clone() };
    let (outcome, net) = verify_activity(context, activity, entry, process, &options)?;
    let (true, Ok(original)) = (passes(&outcome), net) else {
        let fault = match outcome.verdict {
            Verdict::Proved => "has a finding that is denied".to_owned(),
            verdict => format!("is not proved but {}", verdict.name()),
        };
        let message = format!("`{}` {fault}, so its slips would show nothing", activity.name);
        return Err(Diagnostic { message, ..entry.place.clone() }
            .help("run `pathproof verify`, and mend what it finds")
            .into());
    };
    let (Ok(program), Some(at)) =
        (understand(context, activity, Some(process)), context.model.position(activity))
    else {
        return Ok(None);
    };
    let slips = slips(activity, at, &sites(context, &program));
    let tried = slips.iter().step_by(slips.len().div_ceil(most.get()).max(1));
    let mut mutation = Mutation {
        activity: activity.name.clone(),
        process: entry.name.clone(),
        undecided: slips.len() - tried.len(),
        ..Mutation::default()
    };
    for slip in tried {
        options.progress.set(&slip.description);
        let fate = revision.with(&slip.edits, |context| {
            let activity = context.model.activities.get(at)?;
            // A slip that leaves the diagram unreadable does not pass either.
            let Ok((outcome, net)) = verify_activity(context, activity, entry, process, &options)
            else {
                return Some(Fate::Caught);
            };
            match (outcome.verdict, net) {
                (Verdict::Violated, _) => Some(Fate::Caught),
                (Verdict::Proved, _) if !passes(&outcome) => Some(Fate::Caught),
                (_, Ok(mutant)) if passes(&outcome) => {
                    let work = |task: Task, prover: &mut _, _| fate(task, prover, &original, slip);
                    with_task(&mutant, activity, entry, &options, work).ok()?
                }
                _ => None,
            }
        });
        match fate.unwrap_or(Fate::Undecided) {
            Fate::Caught => mutation.caught += 1,
            Fate::Harmless => mutation.harmless += 1,
            Fate::Undecided => mutation.undecided += 1,
            Fate::Survives(survivor) => mutation.survivors.push(*survivor),
        }
    }
    Ok(Some(mutation))
}

enum Fate {
    Caught,
    Harmless,
    Undecided,
    Survives(Box<Survivor>),
}

/// Looks for an input and choices with which this net and `original` end differently.
fn fate(task: Task, prover: &mut Prover, original: &Net, slip: &Slip) -> Option<Fate> {
    const PASSES: usize = 4;
    let mut graph =
        |net| control_graph(&mut Dependence::new(net), Schedule::LoopsInTurn, 2_000, prover).ok();
    let (before, after) = (graph(original)?, graph(task.net)?);
    // Each numbers its symbols from 0, so the same choice has the same symbol in both.
    let [before, after] = [(original, &before), (task.net, &after)].map(|(net, graph)| {
        Walker::new(net, graph, Loops::Unrolled(PASSES), &Symbols::default()).summarise()
    });
    let results = || {
        task.net
            .process
            .variables
            .iter()
            .filter(|variable| variable.is_result())
            .map(|variable| &variable.current)
    };
    let same = results().map(|var| {
        let [(was_set, was), (is_set, is)] = [&before, &after]
            .map(|summary| (summary.at_end(&var.has_value()), summary.at_end(var.term())));
        was_set.equals(&is_set).both(&is_set.implies(&was.equals(&is)))
    });
    let differs = Term::and([before.ends(), after.ends(), Term::and(same).negated()]);
    let model = match prover.find(&differs) {
        Answer::Never(_) => return Some(Fate::Harmless),
        answer => smallest(prover, &differs, &task.contract.inputs, answer.example()?),
    };
    let slipped = Runs::default().replay(task, &after, &model)?;
    let right =
        crate::exec::run(original, &slipped.initial, &mut Script::from(&slipped.witness), 100_000);
    let var = results().find(|var| {
        right.has_finished() && slipped.passes() && right.state.get(*var) != slipped.state.get(*var)
    })?;
    let scenarios = task.contract.scenarios_of(&slipped.initial).into_iter();
    Some(Fate::Survives(Box::new(Survivor {
        node: slip.at.clone(),
        slip: slip.description.clone(),
        variable: var.name().to_owned(),
        scenarios: scenarios.map(|scenario| scenario.id.clone()).collect(),
        given: initial_values(&original.process, &slipped.initial),
        results: [&right, &slipped].map(|run| {
            Values(vec![(
                var.name().to_owned(),
                run.state.get(var).map(|value| var.ty().labelled(value)),
            )])
        }),
    })))
}
