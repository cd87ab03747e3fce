//! One concrete run, judged.

use crate::base::Diagnostic;
use crate::commands::Subject;
use crate::exec::{Ending, Run};
use crate::logic::Evaluator;
use crate::outcome::{Code, Finding, RunReport, Severity, Verdict};
use crate::program::{Context, understand};
use crate::prove::Options;
use crate::prove::faults::{describe, describe_fault};
use crate::prove::runs::Failure;
use crate::prove::task::with_task;
use crate::prove::unexplained::about_prose;
use crate::system::Net;

/// Steps of a run that its report shows.
const SHOWN_STEPS: usize = 10_000;

/// Lets `perform` make a run of `subject`, and says whether it is right.
pub fn judge_run(
    context: Context,
    subject: Subject,
    perform: impl FnOnce(&Net) -> Result<Run, Vec<Diagnostic>>,
) -> Result<RunReport, Vec<Diagnostic>> {
    let net = match understand(context, subject.activity, subject.process()) {
        Ok(program) => Net::of(&program),
        Err(refusals) => {
            let mut findings = refusals.reasons()?;
            findings.retain(|finding| finding.severity == Severity::Unknown);
            return Ok(RunReport {
                activity: subject.activity.name.clone(),
                run: Default::default(),
                finished: false,
                postcondition: None,
                scenarios: Vec::new(),
                verdict: Some(Verdict::Unknown),
                findings,
            });
        }
    };
    let Some((entry, _)) = subject.contract else {
        let run = perform(&net)?;
        let finding = |fault| {
            let (finding, blame) =
                describe_fault(&net, &run, fault, &format!("this run of `{}`", net.name));
            finding.detail("cause", blame.cause)
        };
        return Ok(report(&net, &run, run.faults().iter().map(finding).collect()));
    };
    with_task(&net, subject.activity, entry, &Options::default(), |task, _, _| {
        let (net, run) = (task.net, perform(task.net)?);
        let path = run.has_finished().then(|| task.paths.followed_by(net, &run.steps)).flatten();
        let failure = Failure { run, path };
        let (faults, _) = describe(task, &failure);
        let run = &failure.run;
        let scenarios = task.contract.scenarios_of(&run.initial).into_iter();
        Ok(RunReport {
            postcondition: run
                .has_finished()
                .then(|| Evaluator::new(&run.state).holds(&net.process.post)),
            scenarios: scenarios.map(|scenario| scenario.id.clone()).collect(),
            ..report(
                net,
                run,
                faults
                    .into_iter()
                    .map(|finding| Finding { counterexample: None, ..finding })
                    .collect(),
            )
        })
    })?
}

fn report(net: &Net, run: &Run, mut faults: Vec<Finding>) -> RunReport {
    let unknown = |code, message: String| Finding {
        severity: Severity::Unknown,
        ..Finding::new(code, message)
    };
    // Without a specification, a run that does not fail claims nothing about the values.
    let rests_on_data = run.doubt.is_some_and(|step| net.is_unexplained(step));
    let matters = if faults.is_empty() { !net.process.name.is_empty() } else { rests_on_data };
    let mut doubts = Vec::new();
    if matters && run.steps.iter().any(|&step| net.is_unexplained(step)) {
        doubts.extend(net.notes.unread().cloned().chain(about_prose(&net.notes)));
    }
    if !Evaluator::new(&run.initial).holds(&net.process.valid_inputs()) {
        let message = "these inputs break the precondition or an invariant, so nothing is required of the run".to_owned();
        doubts.push(
            unknown(Code::OutsidePrecondition, message).detail("pre", net.process.pre.to_string()),
        );
        faults.clear();
    }
    if let Ending::Abandoned(cause) = run.ending {
        doubts.push(unknown(Code::Limit, format!("the run was stopped, since it needs {cause}")));
    }
    let guess = run
        .doubt
        .filter(|_| !faults.is_empty())
        .and_then(|step| Some((net.element_of(step), net.transitions[step].doubt.as_ref()?.code)));
    if let Some((element, code)) = guess.filter(|_| !rests_on_data) {
        doubts.push(
            unknown(
                code,
                format!(
                    "the run fails, but only on a guess about the guards of {}",
                    element.description
                ),
            )
            .at(&element.id, element.line),
        );
    }
    let verdict = if doubts.is_empty() {
        (!faults.is_empty()).then_some(Verdict::Violated)
    } else {
        Some(Verdict::Unknown)
    };
    RunReport {
        activity: net.name.clone(),
        run: run.trace(net, SHOWN_STEPS),
        finished: run.has_finished(),
        postcondition: None,
        scenarios: Vec::new(),
        verdict,
        findings: faults.into_iter().chain(doubts).collect(),
    }
}
