//! `run` on a system of machines: a replay, a list of events, or a menu.

use super::answers;
use super::arguments::{Format, Queues, Run};
use super::files::{Files, Loaded};
use super::operator::{Mode, Operator};
use super::output::complain;
use super::{Done, Errors, Exit};
use crate::base::Diagnostic;
use crate::base::limits::RUN_STEPS;
use crate::base::text::{counted, one_of, quoted};
use crate::commands::{self, Checks, Session};
use crate::exec::{Offer, Simulation};
use crate::logic::Evaluator;
use crate::outcome::{Simulated, Verdict};
use crate::program::machines::{self, Ensemble, Invariant, Refused};
use crate::report::{Detail, json, system_key, text};
use crate::system::machines::Stimulus;

const KEYS: &str = "Type a number, or an outside event with its arguments. An empty line lets the machines run until\n\
                    they wait, `back` undoes an answer, and `quit` ends the run and shows it.\n";

pub fn simulate(
    arguments: &Run,
    mut loaded: Loaded,
    formats: &[Format],
    files: &mut Files,
) -> Result<Done, Errors> {
    arguments.queues.repeat(&arguments.rules, &mut loaded.invocation);
    let (loaded, mut rules) = (&loaded, Vec::new());
    let machine = loaded.selection.machine.as_deref();
    for (_, own) in super::rules::read(&arguments.rules, files)? {
        rules.extend(own.written.into_iter().filter(|rule| rule.steps() == 0));
    }
    // The check that is replayed may have had rules about its other files too.
    if !arguments.choose.is_empty() {
        rules =
            machines::rules_about(loaded.context(), &rules, machine).into_iter().cloned().collect();
    }
    let mut systems = machines::systems(loaded.context(), &rules, machine)?;
    let key = |system: &Result<Ensemble, Refused>| {
        let (name, first) = match system {
            Ok(own) => (&own.name, own.instances.rows().next().map(|first| &first.name)),
            Err(own) => (&own.name, own.instances.first().map(|(first, _)| first)),
        };
        system_key(&loaded.model, name, first).to_owned()
    };
    let keys: Vec<String> = systems.iter().map(key).collect();
    let (Some(system), true) = (systems.pop(), systems.is_empty()) else {
        let error = Diagnostic::new("it is not clear which state machines to run");
        let help = format!("choose one of {} with `--machine`", quoted(keys));
        return Err(error.in_file(&loaded.model.file).help(help).into());
    };
    let (report, command) = match system {
        Ok(ensemble) => {
            let report = perform(arguments, loaded, &ensemble)?;
            let command = loaded.invocation.of_system(&keys.concat(), &report.run);
            // A replay need not say how to replay it.
            (
                report,
                Some(command)
                    .filter(|_| arguments.choose.is_empty() || !arguments.event.is_empty()),
            )
        }
        Err(refused) if !refused.errors.is_empty() => return Err(refused.errors),
        Err(Refused { name, reasons, .. }) => {
            let verdict = Some(Verdict::Unknown);
            (Simulated { system: name, verdict, findings: reasons, ..Simulated::default() }, None)
        }
    };
    Ok(Done::rendered(formats, Exit::of_run(report.verdict), |format| match format {
        Format::Json => json::simulation(&report, command.as_deref()),
        _ => text::simulation(&report, command.as_deref(), arguments.chart.into()),
    }))
}

fn perform(arguments: &Run, loaded: &Loaded, ensemble: &Ensemble) -> Result<Simulated, Errors> {
    let declarations = machines::Shared::of(loaded.context())?.declarations;
    let shared: Vec<_> = ensemble.shared.iter().map(|(var, ty)| (var.name(), var, ty)).collect();
    let what = format!("shared variable of `{}`", ensemble.name);
    let shared = answers::settings(&arguments.set, &shared, &declarations, &what)?;
    let Queues { queue, .. } = arguments.queues;
    let checks =
        Checks { queue: queue.into(), quiet: arguments.queues.is_quiet(), ..Checks::default() };
    let operator = Operator::new(arguments, &declarations);
    let run = |session: Session| Simulator { session, operator }.perform(arguments, ensemble);
    Ok(commands::simulate(ensemble, &checks, &shared, run)?)
}

struct Simulator<'a, 's> {
    session: Session<'s>,
    operator: Operator<'a>,
}

impl Simulator<'_, '_> {
    fn perform(mut self, arguments: &Run, ensemble: &Ensemble) -> Result<Simulated, Diagnostic> {
        let Simulation { state, run, .. } = &self.session.simulation;
        let is_broken = |own: &&Invariant| !Evaluator::new(state).holds(&own.condition);
        if let Some(broken) = ensemble.invariants.iter().find(is_broken) {
            let message = format!(
                "the run cannot start with {}, which breaks `{}`",
                run.initial, broken.text
            );
            return Err(Diagnostic::new(message).help("give other values with `--set NAME=VALUE`"));
        }
        if arguments.choices().nth(RUN_STEPS).is_some() {
            let message = format!("`--choose` has more than {RUN_STEPS} choices");
            return Err(Diagnostic::new(message).help("give a shorter run"));
        }
        self.replay()?;
        if arguments.event.is_empty() && !arguments.choose.is_empty() {
            // What is left of `--input` is for the outside inputs that an invariant reads.
            self.session.audit(&mut self.operator);
            self.operator.check()?;
        } else if arguments.event.is_empty() {
            self.menu(arguments.chart.into())?;
        }
        self.operator.mode = Mode::Alone;
        arguments.event.iter().try_for_each(|event| self.give(event))?;
        Ok(self.session.report())
    }

    fn take(&mut self, number: usize) -> Result<(), Diagnostic> {
        let offer = self.session.offers().get(number).map(|&offer| self.session.describe(offer));
        let is_taken = self.session.take(number, &mut self.operator);
        self.operator.check()?;
        if is_taken {
            return Ok(());
        }
        let message =
            format!("`{}` cannot happen here, since its guard is false", offer.unwrap_or_default());
        Err(Diagnostic::new(message).help("give other values, or another event"))
    }

    fn settle(&mut self) -> Result<(), Diagnostic> {
        self.session.settle(&mut self.operator);
        self.operator.check()
    }

    /// Takes the steps that `--choose` names, and no others.
    fn replay(&mut self) -> Result<(), Diagnostic> {
        while let Some(choice) =
            self.operator.choices.next().filter(|_| !self.session.has_stopped())
        {
            let count = self.session.offers().len();
            if choice > count {
                let message = format!(
                    "`--choose` asks for step {choice} of {}, after {}",
                    count,
                    counted(self.session.simulation.run.steps.len(), "step"),
                );
                return Err(Diagnostic::new(message).help(Operator::STALE));
            }
            self.take(choice - 1)?;
        }
        Ok(())
    }

    /// Gives the outside event `text` once the machines wait, and lets them deal with it.
    fn give(&mut self, text: &str) -> Result<(), Diagnostic> {
        // The brackets of `after(5)` are part of its name.
        let (name, values) = match self.session.events_named(text).is_empty() {
            true => crate::sofl::split_arguments(text),
            false => (text, Vec::new()),
        };
        let meant = self.session.events_named(name);
        if meant.is_empty() {
            return Err(self.no_such_event(name));
        }
        self.settle()?;
        if self.session.has_stopped() {
            return Ok(());
        }
        let (offers, plans) = (self.session.offers(), self.session.simulation.plans);
        let position = |&(id, event): &(_, _)| {
            let is_it =
                |own: &Offer| (own.instance, own.stimulus) == (id, Stimulus::Outside(event));
            Some((offers.iter().position(is_it)?, plans[id].instance, event))
        };
        match meant.iter().filter_map(position).collect::<Vec<_>>().as_slice() {
            [] => {
                let possible = quoted(offers.iter().map(|&offer| self.session.describe(offer)));
                let steps = counted(self.session.simulation.run.steps.len(), "step");
                Err(Diagnostic::new(format!("no transition takes `{name}` after {steps}")).help(
                    if offers.is_empty() {
                        "nothing more can happen".to_owned()
                    } else {
                        format!("what can happen is {possible}")
                    },
                ))
            }
            &[(number, instance, event)] => {
                let wanted = instance.events[event].parameters.len();
                // An event lacks the arguments after the last that is read.
                if (1..wanted).contains(&values.len()) {
                    let message = format!(
                        "`{name}` has {}, but `{text}` gives {}",
                        counted(wanted, "argument"),
                        values.len()
                    );
                    return Err(
                        Diagnostic::new(message).help("`pathproof inspect` shows its triggers")
                    );
                }
                self.operator.arguments = values.into();
                self.take(number)?;
                self.settle()
            }
            several => {
                let names =
                    several.iter().map(|(_, instance, _)| format!("{}.{name}", instance.name));
                Err(Diagnostic::new(format!("several machines take `{name}`"))
                    .help(format!("write one of {}", quoted(names))))
            }
        }
    }

    fn no_such_event(&self, name: &str) -> Diagnostic {
        let events =
            self.session.simulation.plans.rows().flat_map(|plan| plan.instance.events.rows());
        let names: crate::logic::OrderedSet<&str> = events
            .filter(|event| event.outside.is_some())
            .map(|event| event.name.as_str())
            .collect();
        let help = one_of(name, "system", names.iter().copied());
        Diagnostic::new(format!("`{name}` is no outside event")).help(help)
    }

    fn menu(&mut self, detail: Detail) -> Result<(), Diagnostic> {
        self.operator.mode = Mode::Asking;
        complain(KEYS);
        let (mut earlier, mut shown) = (Vec::new(), 0);
        while !self.session.offers().is_empty() {
            complain(&text::menu(&self.session.report(), shown, detail));
            let before = self.session.clone();
            shown = before.simulation.run.steps.len();
            let done = match self.operator.line("> ").as_deref() {
                // Without any answer, the machines at least start.
                None if shown == 0 => {
                    self.operator.mode = Mode::Alone;
                    return self.settle();
                }
                None | Some("quit" | "q") => break,
                Some("back") => {
                    self.session = earlier.pop().unwrap_or(before);
                    continue;
                }
                Some("") => self.settle(),
                Some(text) if text.chars().all(|letter| letter.is_ascii_digit()) => {
                    answers::numbered(text, before.offers().len())
                        .map_err(|help| {
                            Diagnostic::new(format!("the menu has no step {text}")).help(help)
                        })
                        .and_then(|number| self.take(number))
                }
                Some(text) => self.give(text),
            };
            match done {
                Ok(()) => earlier.push(before),
                Err(error) if answers::has_person() => {
                    complain(&text::errors(&[error]));
                    self.session = before;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
