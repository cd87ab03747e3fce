//! `draft`: a specification that says what each activity does today.
//!
//! Nothing here needs to be trusted. A draft is read back and proved like any other specification.

mod algebra;
mod cases;
mod closed_forms;
mod conditions;
mod proposals;
mod signature;

pub use signature::process_name;

use self::proposals::Proposal;
use self::signature::Signature;
use super::outermost::outside_machines;
use super::pairing::Selection;
use crate::base::limits::CONTROL_STATES;
use crate::base::text::{name_key, quoted};
use crate::base::{Diagnostic, Source};
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::Set;
use crate::model::Activity;
use crate::outcome::{Drafted, Outcome, Severity, Verdict};
use crate::program::{Context, Prose, Refusals, understand};
use crate::prove::activity::verify_activity;
use crate::prove::{Method, Options};
use crate::sofl::{Entry, Process, Specification, Unusable};
use crate::solver::Prover;
use crate::system::Net;

/// A draft for each activity that no other calls.
pub fn draft(
    context: Context,
    selection: &Selection,
    options: &Options,
) -> Result<Vec<Drafted>, Vec<Diagnostic>> {
    let (read, _) = outside_machines(context, selection, &[])?;
    let mut taken = Set::default();
    let named = read.into_iter().map(|(subject, program)| {
        let name = process_name(subject.activity, &taken);
        taken.insert(name_key(&name));
        let signature = program.map(|own| Signature::of(&Net::of(&own)));
        (subject.activity, name, signature.map_err(|own| refusal(&own)))
    });
    let named: Vec<_> = named.collect();
    // A file has modules throughout, or none.
    let in_modules = named.iter().any(|(.., own)| own.as_ref().is_ok_and(Signature::has_words));
    let options = &Options { solver: Method::Z3, max_paths: 1, ..options.clone() };
    Ok(super::parallel::map(&named, options.jobs, |(activity, name, signature)| {
        options.progress.set(&activity.name);
        let drafted = signature.as_ref().map_err(String::clone).and_then(|signature| {
            Drafter { context, activity, name, signature, in_modules, options }.draft()
        });
        let (text, verdict, caveats) = drafted.unwrap_or_else(|why| {
            (String::new(), Verdict::Unknown, vec![format!("It has no draft: {why}.")])
        });
        let is_paired = activity.has_name(name);
        Drafted {
            id: activity.id.clone(),
            activity: activity.name.clone(),
            process: name.clone(),
            is_paired,
            text,
            verdict,
            caveats,
        }
    }))
}

fn refusal(refusals: &Refusals) -> String {
    match refusals.reasons() {
        Ok(reasons) => reasons.into_iter().map(|own| own.message).next().unwrap_or_default(),
        Err(errors) => first_of(errors),
    }
}

fn first_of(errors: Vec<Diagnostic>) -> String {
    errors.into_iter().map(|own| own.message).next().unwrap_or_default()
}

/// The text, its verdict, and what it leaves open; or why there is none.
type Attempt = Result<(String, Verdict, Vec<String>), String>;

struct Drafter<'a> {
    context: Context<'a>,
    activity: &'a Activity,
    name: &'a str,
    signature: &'a Signature,
    in_modules: bool,
    options: &'a Options,
}

impl Drafter<'_> {
    fn text(&self, conditions: &str) -> String {
        let process = self.signature.process(self.name, conditions);
        if self.in_modules { self.signature.module(self.name, &process) } else { process }
    }

    /// Does `work` with the process of `text`. Steps in prose are taken to change nothing.
    fn with<T>(
        &self,
        text: &str,
        work: impl FnOnce(Context, &Entry, &Process) -> Result<T, String>,
    ) -> Result<T, String> {
        let specification = Specification::parse(&Source::new("the draft", text));
        let entry = specification.entries.first().ok_or("its name is no name in SOFL")?;
        let process = entry.with_postcondition().map_err(|own| match own {
            Unusable::Invalid(errors) | Unusable::Unsupported(errors) => first_of(errors),
        })?;
        let mut context = self.context.with_prose(Prose::Skip);
        context.specification = Some(&specification);
        work(context, entry, process)
    }

    fn verify(&self, text: &str) -> Result<Outcome, String> {
        self.with(text, |context, entry, process| {
            Ok(verify_activity(context, self.activity, entry, process, self.options)
                .map_err(first_of)?
                .0)
        })
    }

    fn draft(&self) -> Attempt {
        let net = self.with(&self.text("post true\n"), |context, _, process| {
            let program = understand(context, self.activity, Some(process));
            program.map(|own| Net::of(&own)).map_err(|own| refusal(&own))
        })?;
        let (mut prover, mut dependence) =
            (Prover::new(self.options.effort), Dependence::new(&net));
        prover.assume(&net.process.well_formed());
        let graph = control_graph(&mut dependence, Schedule::Reduced, CONTROL_STATES, &mut prover)
            .map_err(|_| "its parallel branches have too many orders")?;
        let (mut best, mut tried) = (Err(String::new()), Set::default());
        let forms = Proposal::all(&graph).iter().flat_map(|&own| [(own, true), (own, false)]);
        for (proposal, as_cases) in forms.filter(|(_, as_cases)| *as_cases || !graph.has_loops()) {
            let Some(conduct) = proposal.conduct(&net, &graph, &mut prover) else { continue };
            let Some(conditions) = conduct.conditions(&net.process, &mut prover, as_cases) else {
                best = best
                    .or(Err("something can go wrong on every input, as `pathproof check` shows"
                        .to_owned()));
                continue;
            };
            let (text, open) = (self.text(&conditions.text), &conditions.open);
            // Few passes say more than a closed form of only some results.
            let is_second = proposal == Proposal::Closed
                && !open.is_empty()
                && Proposal::Unrolled.conduct(&net, &graph, &mut prover).is_some();
            if is_second || !tried.insert(text.clone()) {
                continue;
            }
            let open = (!open.is_empty())
                .then(|| format!("It leaves open what a loop computes for {}.", quoted(open)));
            let caveats = open.into_iter().chain(proposal.caveat()).collect();
            let own = self.verify(&text).and_then(|outcome| self.judged(text, &outcome, caveats));
            match own {
                Ok((_, Verdict::Proved, _)) => {
                    return own.map(|own| self.assuming_prose(&net, own));
                }
                // What is not understood stays so under every proposal.
                Ok(_)
                    if net.notes.doubts().next().is_some() || !net.notes.unexplained.is_empty() =>
                {
                    return own;
                }
                _ if best.is_err() => best = own,
                _ => {}
            }
        }
        best
    }

    fn judged(&self, text: String, outcome: &Outcome, mut caveats: Vec<String>) -> Attempt {
        let mut findings = outcome.findings.iter().filter(|own| own.severity != Severity::Warning);
        let why = findings.next().map_or("the solver gave up", |own| &own.message);
        match outcome.verdict {
            Verdict::Violated => {
                return Err("no precondition was found under which nothing goes wrong".to_owned());
            }
            Verdict::Proved => {}
            _ => caveats.push(format!("It is not proved: {why}.")),
        }
        Ok((text, outcome.verdict, caveats))
    }

    /// A proof that takes prose to change nothing is one only on the user's word.
    fn assuming_prose(
        &self,
        net: &Net,
        (text, verdict, mut caveats): (String, Verdict, Vec<String>),
    ) -> (String, Verdict, Vec<String>) {
        if net.notes.skipped_prose == 0 || self.context.prose == Prose::Skip {
            return (text, verdict, caveats);
        }
        caveats.push("It is proved only if the steps in prose change nothing. Say what they do in a glossary, or pass `--prose skip`.".to_owned());
        (text, Verdict::Unknown, caveats)
    }
}
