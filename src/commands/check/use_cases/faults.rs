//! What is said of a run that breaks a rule or never ends, and of a question that stays open.

use super::mend::Mend;
use super::placed;
use super::subjects::Subject;
use crate::base::text::{joined, shortened};
use crate::exec::Enacted;
use crate::explore::use_cases::{Breach, Ending};
use crate::logic::{OrderedSet, Value};
use crate::model::use_case::{AmbiguityId, CaseId, Point, StepId, UseCases};
use crate::outcome::{Code, Counterexample, Finding, Step, Topic, Values};
use crate::program::{Rule, Tag};

/// A longer run shows only the steps of the use cases that matter.
const STEPS_SHOWN: usize = 300;
/// The same for the use cases of its order.
const CASES_SHOWN: usize = 12;

pub enum Asked<'a> {
    /// Whether the use case with this id can loop for ever.
    Loop(&'a str),
    Rule {
        rule: &'a Rule,
        subject: &'a Subject<'a>,
        mend: Option<Mend>,
    },
}

impl Asked<'_> {
    /// The fault, as the end of a sentence about a run.
    fn fault(&self) -> String {
        match self {
            Self::Loop(case) => format!("enters a loop of `{case}` that it can never leave"),
            Self::Rule { rule, subject, .. } => match subject.name {
                "" => format!("breaks the rule \"{}\"", rule.message),
                name => format!("breaks the rule \"{}\" for `{name}`", rule.message),
            },
        }
    }

    fn finding(&self, code: Code, message: String) -> Finding {
        let finding = Finding::new(code, message);
        let Self::Rule { rule, subject, .. } = self else { return finding };
        let topic = Topic::Rule { formula: rule.text.clone(), subject: subject.name.to_owned() };
        Finding { topic, ..finding }.detail("rule", &rule.text)
    }
}

pub fn of_limit(asked: &Asked) -> Finding {
    let message = format!("the search gave up on whether some run {}", asked.fault());
    asked.finding(Code::Limit, message).help(
        "raise `--effort`, or give the use cases that share these tags or marks an order with `Preceding:`",
    )
}

pub fn of_ambiguity(
    set: &UseCases,
    asked: &Asked,
    (ambiguity, reading): (AmbiguityId, bool),
    breach: &Breach,
) -> Finding {
    let own = &set.ambiguities[ambiguity];
    let [no, yes] = &own.readings;
    let (bad, good) = if reading { (yes, no) } else { (no, yes) };
    let message = format!("a run {} if {bad}, but none does if {good}", asked.fault());
    let finding = asked.finding(Code::AmbiguousBranch, message).detail("order", order(set, breach));
    placed(finding, set, own.case, &own.element, own.line).help(&own.help)
}

pub fn of_breach(set: &UseCases, asked: &Asked, breach: &Breach) -> Finding {
    let steps = || breach.history.steps.iter().take(breach.length).map(|own| own.step);
    let named = |step: StepId| {
        format!("`{}` {}", set.steps[step].id, shortened(&set.steps[step].text, 120))
    };
    let code = if let Asked::Loop(_) = asked { Code::Livelock } else { Code::Temporal };
    let mut finding = asked.finding(code, format!("a run {}", asked.fault()));
    finding = finding.detail("order", order(set, breach));
    let tagged = match asked {
        Asked::Loop(_) => None,
        Asked::Rule { subject, .. } => steps().rfind(|step| subject.letters.contains_key(step)),
    };
    let blamed = match (breach.ending, steps().next_back()) {
        (Ending::Settled, Some(last)) => {
            finding = finding.detail("breaks at", named(last));
            Some(last)
        }
        (Ending::Ended, last) => {
            let how = match last.filter(|_| breach.history.is_aborted) {
                Some(last) => format!("the run is aborted at {}", named(last)),
                None => {
                    "the end of the run, since no use case that remains has one of the rule's tags"
                        .to_owned()
                }
            };
            finding = finding.detail("breaks at", how);
            tagged.or(last)
        }
        (Ending::Repeats(from), _) => {
            let cycle: OrderedSet<StepId> = steps().skip(from).collect();
            let ids = joined(cycle.iter().map(|&step| &set.steps[step].id), ", ");
            finding = finding.detail("repeats", shortened(&ids, 300));
            tagged
                .or(cycle.iter().copied().find(|&step| jumps_back(set, step)))
                .or(cycle.last().copied())
        }
        (_, None) => None,
    };
    if let Some(tagged) = tagged.filter(|_| breach.ending != Ending::Settled) {
        finding = finding.detail("last tag", named(tagged));
    }
    if let Some(step) = blamed.map(|step| &set.steps[step]) {
        finding = placed(finding, set, step.case, &step.id, step.line);
    }
    let finding = match asked {
        Asked::Loop(_) => finding.help(
            "give the loop a branch that leaves it, or let a step change the mark that forces it",
        ),
        Asked::Rule { mend: Some(Mend(later, earlier)), .. } => {
            let ids = joined(earlier.iter().map(|&case| &set.cases[case].id), ", ");
            let later = &set.cases[*later].id;
            finding.detail(
                "mend",
                format!("add `Preceding: {ids}` to `{later}`; with that line, this rule is proved"),
            )
        }
        Asked::Rule { .. } => {
            finding.help("add the missing step or guard on this run, or move the tag")
        }
    };
    Finding { counterexample: Some(shown(set, breach)), ..finding }
}

/// Whether the step goes straight on to one that is written before it.
fn jumps_back(set: &UseCases, step: StepId) -> bool {
    set.points.rows().any(|point| match point {
        Point::Step(own, next) if *own == step => {
            matches!(set.points[*next], Point::Step(target, _) if target <= step)
        }
        _ => false,
    })
}

/// The use cases that start before the rule breaks.
fn started(breach: &Breach) -> OrderedSet<CaseId> {
    breach.history.steps.iter().take(breach.length).map(|own| own.within).collect()
}

fn matters(breach: &Breach, case: CaseId) -> bool {
    let last = breach.history.steps.iter().take(breach.length).next_back();
    breach.involved.contains(&case) || last.is_some_and(|last| last.within == case)
}

fn order(set: &UseCases, breach: &Breach) -> String {
    let started: Vec<CaseId> = started(breach).into_iter().collect();
    let is_shown = |case: &CaseId| started.len() <= CASES_SHOWN || matters(breach, *case);
    let parts = started.chunk_by(|a, b| !is_shown(a) && !is_shown(b)).map(|part| match part {
        [case] => set.cases[*case].id.clone(),
        _ => format!("{} others", part.len()),
    });
    if started.is_empty() { "before any use case".to_owned() } else { joined(parts, ", ") }
}

fn shown(set: &UseCases, breach: &Breach) -> Counterexample {
    let steps = breach.history.steps.iter().take(breach.length).zip(1..);
    let is_shown = |own: &Enacted| breach.length <= STEPS_SHOWN || matters(breach, own.within);
    let shown = |(own, number): (&Enacted, usize)| {
        let (step, branch) = (&set.steps[own.step], own.branch.map(|own| &set.branches[own]));
        let tags =
            step.tags.iter().cloned().map(|(name, subject)| Tag { name, subject }.to_string());
        let marks = step
            .marks
            .iter()
            .map(|&(own, value)| (set.marks[own].clone(), Some(Value::Bool(value))));
        Step {
            number,
            node: step.id.clone(),
            label: joined([step.text.clone()].into_iter().chain(tags), " ").trim().to_owned(),
            branch: branch.map(|own| (own.id.clone(), own.condition.clone())),
            changes: Values(marks.collect()),
            drawn: vec![step.id.clone()],
            lane: Some(set.cases[own.within].id.clone()),
            token: 1,
            ..Step::default()
        }
    };
    Counterexample {
        steps: steps.filter(|(own, _)| is_shown(own)).map(shown).collect(),
        order: started(breach).into_iter().map(|case| set.cases[case].id.clone()).collect(),
        repeats_from: if let Ending::Repeats(from) = breach.ending { Some(from + 1) } else { None },
        ..Counterexample::default()
    }
}
