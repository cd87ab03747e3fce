//! Faults of machines, and the reasons for `unknown`, in the model's own words.

use super::examination::{Question, Subject};
use crate::base::text::{counted, joined, quoted};
use crate::commands::check::written;
use crate::exec::{Mishap, Simulation};
use crate::explore::machines::{Others, Space, Standstill, Symptom, View};
use crate::logic::{OrderedSet, Var};
use crate::outcome::{Aspect, Assumed, Assumption, Code, Finding, Severity, Step, Wait};
use crate::program::machines::{
    Chart, Ensemble, InstanceId, Part, PartId, PartKind, Rule, VertexKind,
};
use crate::system::machines::{Halt, NO_INITIAL, Plan};

fn at<'p>(finding: Finding, parts: impl IntoIterator<Item = &'p Part>) -> Finding {
    parts.into_iter().fold(finding, |finding, part| finding.at(&part.id, part.line))
}

fn with_run(finding: Finding, system: &Simulation) -> Finding {
    Finding { counterexample: Some(system.shown()), ..finding }
}

/// The innermost active states.
fn states<'e>(system: &Simulation<'_, 'e>, id: InstanceId) -> Vec<&'e Part> {
    let chart = system.plans[id].chart;
    let states = system.configurations[id].innermost(&system.plans[id]);
    states.filter_map(|state| Some(&chart.parts[chart.vertices[state].part?])).collect()
}

/// "state `Idle` of `Pump`", or the instance alone.
fn place(plan: &Plan, part: Option<PartId>) -> String {
    let name = &plan.instance.name;
    part.map_or(format!("`{name}`"), |part| {
        format!("{} of `{name}`", plan.chart.parts[part].description)
    })
}

/// The finding for what has stopped the run.
pub fn finding_of(system: &Simulation, mishap: &Mishap) -> Finding {
    let plan = &system.plans[mishap.instance];
    let (name, place) = (&plan.instance.name, place(plan, mishap.part));
    let (code, text) = match &mishap.halt {
        Halt::Fault(code, text) => (*code, text),
        Halt::Beyond(why) => return with_run(beyond(plan, mishap.part, why), system),
        Halt::Depends(_) => {
            return with_run(beyond(plan, mishap.part, "an open condition"), system);
        }
    };
    let new = |message: String| Finding::new(code, message);
    let finding = match code {
        Code::QueueOverflow => new(format!("`{name}` sends to `{text}`, whose queue is full"))
            .detail("queue", waiting(system, text))
            .help("make the sender wait for an answer before it sends again, or raise `--queue`"),
        Code::StuckDecision => new(format!("no guard is true at {place}"))
            .help("add a transition with the guard `else`, or widen a guard"),
        Code::Livelock => new(format!("a step never ends: it comes back to {place} for ever"))
            .help("change what the conditions on that cycle read, so that one of them leads out"),
        Code::StateInvariant => new(format!("the invariant of {place} does not hold"))
            .detail("required", text)
            .help("correct the step that leads there, or the invariant"),
        Code::ModuleInvariant => {
            new("an invariant of the shared variables does not hold".to_owned())
                .detail("required", text)
                .help("test and change the variable in one step, or let only one machine change it")
        }
        Code::OutOfType if mishap.part.is_none() => {
            new("a shared variable has a value outside its type".to_owned())
                .detail("required", text)
                .help("test and change the variable in one step, or widen its type")
        }
        Code::OutOfType => new(format!("{place} gives a variable a value outside its type"))
            .detail("required", text)
            .help("guard the transition, or widen the type"),
        Code::Unassigned => new(format!("{place} reads a variable that has no value"))
            .detail("cause", text)
            .help("give it a value where it is declared, or assign it on every way here"),
        Code::Undefined => new(format!("{place} evaluates something undefined"))
            .detail("cause", text)
            .help("add a guard that rules these values out"),
        Code::UnexpectedSignal => new(format!("in {place}, {text}, which is not expected there"))
            .help("mention that input in a condition of the state, or insert it elsewhere"),
        _ => new(format!("an assertion fails at {place}"))
            .detail("required", text)
            .help("correct the steps before it, or the assertion"),
    };
    with_run(at(finding, mishap.part.map(|part| &plan.chart.parts[part])), system)
}

fn waiting(system: &Simulation, name: &str) -> String {
    let own = system.plans.rows().filter(|plan| plan.instance.name == name);
    joined(own.flat_map(|plan| system.queues[plan.id].iter().map(|own| own.shown(plan))), ", ")
}

/// Whether only the data that guards read can bring it about.
pub fn is_about_control(finding: &Finding) -> bool {
    matches!(
        finding.code,
        Code::Deadlock | Code::Livelock | Code::UnexpectedSignal | Code::QueueOverflow
    )
}

/// A fault on a run that passes `text`, which was not understood and may avert it.
pub fn depending_on(text: &str, finding: Finding) -> Finding {
    let text = crate::base::text::shortened(&crate::base::text::one_line(text), 60);
    let message = format!("depending on what `{text}` does, {}", finding.message);
    Finding { code: Code::Unsupported, severity: Severity::Unknown, message, help: None, ..finding }
}

/// The reason for `bounded`.
pub fn cut(system: &Simulation, mishap: &Mishap) -> Finding {
    let own = finding_of(system, mishap);
    let message = format!(
        "{}, if outside events come faster than the machines work; such runs were cut",
        own.message
    );
    let help = "if the machines are always faster, say so with `--outside quiet`; else make the sender wait for an answer";
    Finding { code: Code::Limit, severity: Severity::Unknown, message, ..own }.help(help)
}

/// The finding for the last step, which took a message that its instance did not expect.
pub fn unexpected(system: &Simulation) -> Finding {
    let Some((id, event, before)) = &system.surprise else {
        return Finding::new(Code::UnexpectedSignal, "a signal comes that no active state expects");
    };
    let plan = &system.plans[*id];
    let (name, event) = (&plan.instance.name, &plan.instance.events[*event].name);
    let parts = || {
        before
            .innermost(plan)
            .filter_map(|own| Some(&plan.chart.parts[plan.chart.vertices[own].part?]))
    };
    let states = quoted(parts().map(|own| &own.name));
    let finding = Finding::new(
        Code::UnexpectedSignal,
        format!("`{name}` gets `{event}` in {states}, where it is not expected"),
    )
    .help(format!(
        "give {states} a transition for `{event}`, defer it there, or make the sender wait"
    ));
    with_run(at(finding, parts()), system)
}

/// That message, in each of the states that did not expect it.
pub fn surprises(system: &Simulation) -> Vec<Aspect> {
    let Some((id, event, _)) = &system.surprise else { return Vec::new() };
    let about = format!("`{}`", system.plans[*id].instance.events[*event].name);
    let aspect = |state| Aspect { element: Some(state), about: about.clone() };
    unexpected(system).nodes.into_iter().map(aspect).collect()
}

/// "`Welder` waits in `Ready` for `Yours` from `Crane`".
fn wait(subject: &Subject, system: &Simulation, id: InstanceId) -> String {
    let plan = &system.plans[id];
    let event = |event| {
        let senders = subject.links.sent[id].iter().filter(|(_, own)| *own == event);
        let senders: OrderedSet<_> =
            senders.map(|(from, _)| format!("`{}`", system.plans[*from].instance.name)).collect();
        let name = &plan.instance.events[event].name;
        match plan.instance.events[event].outside {
            Some(_) => format!("`{name}`, which no guard lets in"),
            None if senders.is_empty() => format!("`{name}`, which nobody sends"),
            None => format!("`{name}` from {}", joined(senders, " or ")),
        }
    };
    let events: OrderedSet<_> = system.configurations[id].triggers(plan).collect();
    let what = match events.is_empty() {
        true => "a transition without a trigger, which was not open when it was tried".to_owned(),
        false => joined(events.into_iter().map(event), ", or for "),
    };
    format!("`{}` in {} for {what}", plan.instance.name, quoted(system.state_names(id)))
}

/// The same for a chart and a drawing.
fn drawn_wait(subject: &Subject, system: &Simulation, id: InstanceId) -> Wait {
    let plan = &system.plans[id];
    let name = |event| plan.instance.events[event].name.clone();
    let lane = |id: InstanceId| Some(system.plans[id].instance.name.clone());
    let events: OrderedSet<_> = system.configurations[id].triggers(plan).collect();
    let senders = subject.links.sent[id].iter().filter(|(_, event)| events.contains(event));
    let from = senders.copied().collect::<OrderedSet<_>>().into_iter().map(|(from, event)| Step {
        lane: lane(from),
        signal: Some((name(event), true)),
        ..Step::default()
    });
    let node = states(system, id).first().map(|part| part.id.clone()).unwrap_or_default();
    let what = match events.is_empty() {
        true => "a guard".to_owned(),
        false => joined(events.iter().map(|&event| name(event)), " or "),
    };
    let label = system.state_names(id).join(", ");
    Wait { at: Step { node, label, lane: lane(id), ..Step::default() }, what, from: from.collect() }
}

pub fn standstill(subject: &Subject, system: &Simulation, standstill: &Standstill) -> Vec<Finding> {
    let name = |id: &InstanceId| &system.plans[*id].instance.name;
    let mut findings = Vec::new();
    for id in &standstill.restless {
        let message = format!(
            "`{}` takes transitions without a trigger for ever, and never takes an event again",
            name(id)
        );
        let finding = Finding::new(Code::Livelock, message)
            .help("give a transition on that cycle a trigger, or a guard that becomes false");
        findings.push(with_run(at(finding, states(system, *id)), system));
    }
    if !standstill.stuck.is_empty() {
        let who = match standstill.stuck.len() {
            ..=4 => quoted(standstill.stuck.iter().map(name)),
            count => counted(count, "machine"),
        };
        let mut finding = Finding::new(Code::Deadlock, format!("{who} can never take another transition"))
            .help("send what is waited for on this run too, or tag a state `#end` if a machine may rest there");
        for &id in standstill.stuck.iter().take(Wait::MOST) {
            finding = at(finding.detail("waits", wait(subject, system, id)), states(system, id));
        }
        let mut run = system.shown();
        let stuck = standstill.stuck.iter().take(Wait::MOST);
        run.waits = stuck.map(|&id| drawn_wait(subject, system, id)).collect();
        findings.push(Finding { counterexample: Some(run), ..finding });
    }
    findings
}

pub fn idle_cycle(system: &Simulation, id: InstanceId) -> Finding {
    let plan = &system.plans[id];
    let goals = || plan.chart.parts.rows().filter(|part| part.kind == PartKind::Progress);
    let message = format!(
        "`{}` can go round a cycle for ever without being in {}",
        plan.instance.name,
        quoted(goals().map(|own| &own.name))
    );
    let finding = Finding::new(Code::Livelock, message)
        .help("limit the number of tries, or tag a state on the cycle `#progress` too");
    with_run(at(finding, states(system, id)), system)
}

/// It stands where the rule does, whatever states it lights.
fn about(Rule { written, .. }: &Rule, finding: Finding) -> Finding {
    let finding = written::about(written, finding);
    Finding { file: Some(written.file.clone()), line: Some(written.line), ..finding }
}

pub fn broken_rule(subject: &Subject, rule: &Rule, system: Option<&Simulation>) -> Finding {
    let name = format!("`{}`", subject.ensemble.name);
    let mut finding = written::breaks(&name, &rule.written, Finding::new(Code::Temporal, ""));
    let Some(system) = system else {
        return about(
            rule,
            finding
                .detail("cause", "no run comes to such a state")
                .help("check the guards and the sends on the way there"),
        );
    };
    for atom in &rule.atoms {
        if let crate::program::machines::Atom::In(id, _) = atom {
            finding = at(finding, states(system, *id));
        }
    }
    about(
        rule,
        with_run(
            finding.help("change the step with which this run goes wrong, or the rule"),
            system,
        ),
    )
}

pub fn open_rule(rule: &Rule, why: &str) -> Finding {
    let finding =
        Finding::new(Code::Undecided, format!("{} is not decided: {why}", rule.written.title()));
    about(
        rule,
        finding.help(
            "bound the values that it depends on, or state it with `never`, `always` or `possible`",
        ),
    )
}

const INVARIANT_HELP: &str = "add `invariant: …` to the notes of the states, to say what holds of the counters and stored values there";

pub fn may_stand_still(subject: &Subject, id: InstanceId) -> Finding {
    let message = format!(
        "it is not shown that `{}` can always go on, and no run was found in which it cannot",
        subject.plans[id].instance.name
    );
    Finding::new(Code::Undecided, message).help(INVARIANT_HELP)
}

pub fn may_idle(subject: &Subject, id: InstanceId) -> Finding {
    let message = format!(
        "`{}` may have a cycle without progress, but no run was found that repeats one exactly",
        subject.plans[id].instance.name
    );
    Finding::new(Code::Undecided, message).help(INVARIANT_HELP)
}

fn beyond(plan: &Plan, part: Option<PartId>, why: &str) -> Finding {
    let finding = match why == NO_INITIAL {
        true => Finding::new(
            Code::Unsupported,
            format!(
                "a run enters {}, where a region has no initial pseudostate",
                place(plan, part)
            ),
        )
        .help("draw one in that region, or lead the transition to a state inside it"),
        false => Finding::new(
            Code::Limit,
            format!("{} cannot be followed, since it needs {why}", place(plan, part)),
        )
        .help("split it into several steps, or bound its values"),
    };
    at(finding, part.map(|part| &plan.chart.parts[part]))
}

/// Why a symptom is neither a fault nor ruled out.
pub fn unconfirmed(subject: &Subject, symptom: Symptom, question: Question) -> Finding {
    let plan = |id: InstanceId| &subject.plans[id];
    let (what, part) = match symptom {
        Symptom::Beyond(id, why, part) => return beyond(plan(id), part, why),
        Symptom::Fails(id, code, part) => (
            format!("`{}` at {}", code.name(), place(plan(id), part)),
            part.map(|own| &plan(id).chart.parts[own]),
        ),
        Symptom::Unexpected(id, event, _) => (
            format!(
                "an unexpected `{}` at {}",
                plan(id).instance.events[event].name,
                place(plan(id), None)
            ),
            None,
        ),
        Symptom::Full(id) => (format!("a full queue at {}", place(plan(id), None)), None),
        Symptom::Seen(_) => (
            format!(
                "a state that settles {}",
                subject.rule(question).map(|rule| rule.written.title()).unwrap_or_default()
            ),
            None,
        ),
    };
    let message = format!("{what} is not ruled out, and no run was found that shows it");
    at(Finding::new(Code::Undecided, message).help(INVARIANT_HELP), part)
}

pub fn limit(subject: &Subject, space: &Space, counters: &[(Var, usize)]) -> Finding {
    let limit = if space.is_out_of_memory() { "memory" } else { "work" };
    let message = format!("the search of `{}` reached its limit of {limit}", subject.ensemble.name);
    let finding =
        Finding::new(Code::Limit, message).detail("searched", counted(space.size(), "state"));
    match counters.first().filter(|(_, count)| *count > 100) {
        Some((var, count)) => finding
            .detail(
                "cause",
                format!("`{}` has had {count} values, and may have no bound", var.name()),
            )
            .help(INVARIANT_HELP),
        None if space.is_out_of_memory() => {
            finding.help("lower `--queue`, or try `--outside quiet`")
        }
        None => finding.help("raise `--effort`, lower `--queue`, or try `--outside quiet`"),
    }
}

/// What a proof by a search of `view` rests on, as the end of a sentence.
pub fn grounds(view: &View) -> String {
    let mut loose: Vec<&str> = view.loose.iter().map(Var::name).collect();
    loose.sort_unstable();
    loose.dedup();
    match view.others {
        Others::Free => "in any run, as each machine shows together with its neighbours".to_owned(),
        _ if loose.is_empty() => "in any run".to_owned(),
        _ => {
            format!("in any run, by an invariant of {} that the solver has checked", quoted(loose))
        }
    }
}

/// What to look at, where no run takes `transition`.
pub fn untaken_help(chart: &Chart, transition: &Part) -> &'static str {
    let is_it = |part: PartId| chart.parts[part].id == transition.id;
    let segment = chart.segments.rows().find(|own| own.part.is_some_and(is_it));
    match segment.filter(|own| own.triggers.is_empty()).map(|own| &chart.vertices[own.source].kind)
    {
        None => "check that its event can come in that state, and that its guard can hold",
        Some(VertexKind::Initial) => {
            "if runs enter that region only by other transitions, nothing is wrong"
        }
        Some(VertexKind::State) => {
            "check that its state can become complete, and that its guard can then hold"
        }
        Some(_) => "check that a run comes to where it starts, and that its guard can hold there",
    }
}

/// The outside events of a system whose reader has not listed them, as in UML-RT and VFSM.
pub fn unlisted_outside_events(ensemble: &Ensemble) -> Vec<Assumption> {
    let about = Assumed::OutsideSignal;
    if ensemble.notes.assumptions.iter().any(|own| own.about == about) {
        return Vec::new();
    }
    let (mut texts, mut has_timers) = (Vec::new(), false);
    for instance in ensemble.instances.rows() {
        let events = instance.events.rows().filter_map(|own| Some((own, own.outside.as_ref()?)));
        let (timeouts, others): (Vec<_>, Vec<_>) = events.partition(|(_, own)| own.is_time);
        has_timers |= !timeouts.is_empty();
        if !others.is_empty() {
            texts.push(format!(
                "in `{}`, these events come from outside, at any time or never: {}",
                instance.name,
                quoted(others.iter().map(|(own, _)| &own.name))
            ));
        }
    }
    if has_timers {
        texts.push("a timer that is set may run out at any time, however long it is".to_owned());
    }
    texts.into_iter().map(|text| Assumption { about, text }).collect()
}
