//! Is the specification strong enough? A slip that changes a result should not pass.

mod effect;
mod trials;
mod version;

use std::num::NonZeroUsize;

use self::effect::{Fate, effect};
use self::trials::Trials;
use self::version::Version;
use crate::base::Diagnostic;
use crate::commands::slips::{Slip, slips};
use crate::commands::{Subject, parallel};
use crate::outcome::{Mutation, Outcome, Verdict};
use crate::program::{Context, Revision, sites, understand};
use crate::prove::activity::{verify_activity, verify_net};
use crate::prove::task::{Task, with_task};
use crate::prove::{Method, Options};
use crate::sofl::{Entry, Process};
use crate::system::Net;

/// Each share of the activities needs its own copy of the model.
const SHARES: usize = 6;

/// Says what the user lets through.
type Passes<'a> = &'a (dyn Fn(&Outcome) -> bool + Sync);

/// Tries at most `most` slips in each of the `subjects` that has a process, and these must pass.
pub fn mutate(
    context: Context,
    subjects: &[Subject],
    most: NonZeroUsize,
    options: &Options,
    passes: Passes,
) -> Result<Vec<Mutation>, Vec<Diagnostic>> {
    let options = &Options { max_paths: 1, samples: 500, solver: Method::Auto, ..options.clone() };
    let shares: Vec<_> = subjects.chunks(subjects.len().div_ceil(SHARES).max(1)).collect();
    let done = parallel::map(&shares, options.jobs, |share| {
        let mut revision = Revision::new(context);
        let each =
            share.iter().map(|&own| mutate_one(context, &mut revision, own, most, options, passes));
        each.filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()
    });
    Ok(done.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

fn mutate_one(
    context: Context,
    revision: &mut Revision,
    subject: Subject,
    most: NonZeroUsize,
    options: &Options,
    passes: Passes,
) -> Result<Option<Mutation>, Vec<Diagnostic>> {
    let (activity, Some((entry, process))) = (subject.activity, subject.contract) else {
        return Ok(None);
    };
    let (outcome, net) = verify_activity(context, activity, entry, process, options)?;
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
    let mut mutation = Mutation {
        activity: activity.name.clone(),
        process: entry.name.clone(),
        undecided: slips.len(),
        ..Mutation::default()
    };
    with_task(&original, activity, entry, options, |task, prover, _| {
        let graph = Version::graph(&original, prover);
        let original = graph.as_ref().map(|graph| Version::of(&original, graph));
        let trials = Trials::of(task);
        let mut bench = Bench { task, entry, process, at, passes, original, trials };
        for slip in slips.iter().step_by(slips.len().div_ceil(most.get()).max(1)) {
            options.progress.set(&slip.description);
            match revision.with(&slip.edits, |context| bench.fate(context, slip)) {
                Some(Fate::Caught) => mutation.caught += 1,
                Some(Fate::Harmless) => mutation.harmless += 1,
                Some(Fate::Survives(survivor)) => mutation.survivors.push(*survivor),
                None => continue,
            }
            mutation.undecided -= 1;
        }
    })?;
    Ok(Some(mutation))
}

/// What all the slips of one activity share.
struct Bench<'a> {
    /// That of the original.
    task: Task<'a>,
    entry: &'a Entry,
    process: &'a Process,
    /// The activity's position in the model.
    at: usize,
    passes: Passes<'a>,
    original: Option<Version<'a>>,
    trials: Trials,
}

impl Bench<'_> {
    /// `context` has the `slip`. Most slips fail on a simple input, and need no solver.
    fn fate(&mut self, context: Context, slip: &Slip) -> Option<Fate> {
        let (activity, options) = (context.model.activities.get(self.at)?, self.task.options);
        let verify = || verify_activity(context, activity, self.entry, self.process, options);
        let Ok(program) = understand(context, activity, Some(self.process)) else {
            // A slip that leaves the diagram unreadable does not pass either.
            return verify().is_err().then_some(Fate::Caught);
        };
        let net = &Net::of(&program);
        let has_one_reading = net.notes.ambiguities.is_empty();
        if has_one_reading && self.trials.catch(net) {
            return Some(Fate::Caught);
        }
        let graph = Version::graph(net, &mut effect::prover(self.task));
        let mutant = graph.as_ref().map(|graph| Version::of(net, graph));
        let aimed = Trials::aimed(self.task, self.original.iter().chain(&mutant), &slip.at);
        if has_one_reading && aimed.iter().any(|input| trials::fails(net, input)) {
            return Some(Fate::Caught);
        }
        let versions = self.original.as_ref().zip(mutant.as_ref()).map(|(a, b)| [a, b]);
        let seen = versions.and_then(|both| effect::seen(self.task, both, &aimed, slip));
        // Where warnings count, a slip may bring one and change nothing else.
        let may_be_alike = seen.is_none() && has_one_reading && options.only_verdict;
        if may_be_alike && versions.is_some_and(|both| effect::is_alike(self.task, both)) {
            return Some(Fate::Harmless);
        }
        let outcome = match has_one_reading {
            true => verify_net(context, net, activity, self.entry, options),
            false => verify().map(|(outcome, _)| outcome),
        };
        let Ok(outcome) = outcome else { return Some(Fate::Caught) };
        match outcome.verdict {
            Verdict::Violated => {
                self.trials.learn(&net.process, &outcome);
                Some(Fate::Caught)
            }
            _ if (self.passes)(&outcome) => seen.or_else(|| effect(self.task, versions?, slip)),
            Verdict::Proved => Some(Fate::Caught),
            _ => None,
        }
    }
}
