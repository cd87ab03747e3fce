//! `run`: the values and choices of one run, from the arguments or from a person.

use std::io::IsTerminal;

use super::arguments::{Format, Run};
use super::files::Files;
use super::output::complain;
use super::{Done, Errors, Exit};
use crate::base::Diagnostic;
use crate::base::limits::RUN_STEPS;
use crate::base::text::{joined, nearest, quoted};
use crate::commands::{judge_run, subjects};
use crate::exec::{self, Chooser, Request};
use crate::logic::{Map, State, Type, Value};
use crate::model::Origin;
use crate::outcome::Verdict;
use crate::report::{json, text};
use crate::sofl::{Role, parse_formula};
use crate::system::{Net, TransitionId};

pub fn run(arguments: &Run, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let loaded = files.load(&arguments.diagram, arguments.spec.as_deref(), &arguments.reading)?;
    let mut subjects = subjects(loaded.context(), &loaded.selection)?;
    let names = quoted(subjects.iter().map(|subject| &subject.activity.name));
    if subjects.len() > 1 || arguments.spec.is_some() {
        subjects.retain(|subject| {
            if arguments.spec.is_some() {
                subject.contract.is_some()
            } else {
                subject.activity.origin == Origin::Drawn
            }
        });
    }
    let [subject] = subjects.as_slice() else {
        let error =
            Diagnostic::new("it is not clear which activity to run").in_file(&loaded.model.file);
        return Err(error
            .help(format!(
                "choose one of {names} with `--activity`, and its process with `--process`"
            ))
            .into());
    };
    let report = judge_run(loaded.context(), *subject, |net| {
        let asks = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let choices =
            arguments.choose.iter().flat_map(|&(choice, times)| std::iter::repeat_n(choice, times));
        let mut driver = Driver {
            net,
            asks,
            scripted: !arguments.choose.is_empty(),
            choices: Box::new(choices),
            inputs: arguments.input.iter(),
            last_made: Map::default(),
            clock: 0,
            error: None,
        };
        let initial = driver.initial(&arguments.set)?;
        let run = exec::run(net, &initial, &mut driver, RUN_STEPS);
        driver.error.map_or(Ok(run), |error| Err(error.into()))
    })?;
    let exit = match report.verdict {
        None => Exit::Success,
        Some(Verdict::Violated) => Exit::Violated,
        Some(_) => Exit::Undecided,
    };
    Ok(Done::rendered(formats, exit, |format| {
        if format == Format::Json { json::single_run(&report) } else { text::run(&report) }
    }))
}

struct Driver<'a> {
    net: &'a Net,
    /// Whether a person is there to ask.
    asks: bool,
    /// Whether `--choose` was given, past whose end the first step is taken.
    scripted: bool,
    choices: Box<dyn Iterator<Item = usize> + 'a>,
    inputs: std::slice::Iter<'a, String>,
    last_made: Map<TransitionId, usize>,
    clock: usize,
    error: Option<Diagnostic>,
}

/// Asks until `read` accepts an answer, or the input ends.
fn ask<T>(question: &str, read: impl Fn(&str) -> Result<T, String>) -> Option<T> {
    loop {
        complain(&text::harmless(question));
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer).ok().filter(|&bytes| bytes > 0)?;
        match read(answer.trim()) {
            Ok(value) => return Some(value),
            Err(cause) => complain(&text::harmless(&format!("{cause}\n"))),
        }
    }
}

impl Driver<'_> {
    fn value(&self, text: &str, ty: &Type) -> Result<Value, String> {
        // A shell would take `<gold>` for redirections, so brackets and quotes may be left out.
        let bare = Value::Enum(text.trim().into());
        let read = || self.net.process.declarations.value(&parse_formula(text).ok()?).ok();
        let value = [Some(bare), read(), Some(Value::text(text))]
            .into_iter()
            .flatten()
            .find(|value| ty.contains(value));
        value.ok_or_else(|| format!("`{text}` is not a value of `{ty}`"))
    }

    fn ask_value(&self, name: &str, ty: &Type) -> Option<Value> {
        self.asks
            .then(|| ask(&format!("{name} ({ty}) = "), |answer| self.value(answer, ty)))
            .flatten()
    }

    fn initial(&self, settings: &[(String, String)]) -> Result<State, Errors> {
        let (process, mut state, mut errors) = (&self.net.process, State::default(), Vec::new());
        let names = || process.initial().map(|(variable, _)| variable.name.as_str());
        for (name, text) in settings {
            let Some((variable, var)) =
                process.initial().find(|(variable, _)| variable.name == *name)
            else {
                let help = nearest(name, names()).map_or("it has none".to_owned(), |near| {
                    format!("did you mean `{near}`? It has {}", quoted(names()))
                });
                errors.push(
                    Diagnostic::new(format!(
                        "`{name}` is no input or store of `{}`",
                        self.net.name
                    ))
                    .help(help),
                );
                continue;
            };
            match self.value(text, &variable.ty) {
                _ if text.trim() == "nil" && var.flag().is_some() => {}
                Ok(value)
                    if state
                        .insert(var.clone(), value.clone())
                        .is_none_or(|earlier| earlier == value) => {}
                Ok(_) => errors.push(
                    Diagnostic::new(format!("`{name}` is set twice")).help("keep one `--set`"),
                ),
                Err(cause) => errors.push(
                    Diagnostic::new(format!("in `--set {name}`: {cause}"))
                        .help(format!("write a value such as {}", variable.ty.simplest())),
                ),
            }
        }
        let mut missing = Vec::new();
        for (variable, var) in
            process.initial().filter(|(_, var)| errors.is_empty() && var.flag().is_none())
        {
            let unlisted = || (variable.role == Role::Unlisted).then(|| variable.ty.simplest());
            match state
                .get(var)
                .cloned()
                .or_else(unlisted)
                .or_else(|| self.ask_value(&variable.name, &variable.ty))
            {
                Some(value) => drop(state.insert(var.clone(), value)),
                None => missing.push(variable),
            }
        }
        if !missing.is_empty() {
            let settings =
                joined(missing.iter().map(|variable| format!("--set {}=...", variable.name)), " ");
            let message = format!(
                "the run needs a value for {}",
                quoted(missing.iter().map(|v| format!("{}: {}", v.name, v.ty)))
            );
            errors.push(Diagnostic::new(message).help(format!("add {settings}")));
        }
        if errors.is_empty() { Ok(state) } else { Err(errors) }
    }

    fn ask_flow(&self, flows: &[TransitionId]) -> Option<TransitionId> {
        let net = self.net;
        let line = |(at, &step): (usize, &TransitionId)| {
            let guard = net.transitions[step]
                .branch()
                .filter(|branch| !branch.text.is_empty())
                .map(|branch| format!("[{}] ", branch.text));
            let target = net.transitions[step]
                .gives
                .first()
                .map(|&place| net.elements[net.places[place].before].label.as_str());
            format!(
                "  {}. {}to {}\n",
                at + 1,
                guard.unwrap_or_default(),
                target.unwrap_or_default()
            )
        };
        let question = format!(
            "At {}:\n{}Which flow? ",
            net.element_of(*flows.first()?).description,
            flows.iter().enumerate().map(line).collect::<String>()
        );
        ask(&question, |answer| {
            let chosen =
                answer.parse::<usize>().ok().and_then(|number| flows.get(number.checked_sub(1)?));
            chosen.copied().ok_or_else(|| format!("type a number from 1 to {}", flows.len()))
        })
    }
}

impl Chooser for Driver<'_> {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        if self.scripted && enabled.len() > 1 {
            let choice = self.choices.next().unwrap_or(1);
            let chosen = enabled.get(choice - 1).copied();
            if chosen.is_none() {
                let message = format!(
                    "`--choose` asks for step {choice}, but only {} are possible at {}",
                    enabled.len(),
                    self.net.element_of(*enabled.first()?).description
                );
                self.error = Some(
                    Diagnostic::new(message)
                        .help("if the files have changed, verify again for a new command"),
                );
            }
            return chosen;
        }
        // What was made longest ago comes first, which is fair to every branch and leaves every loop.
        let mut chosen = enabled.iter().copied().min_by_key(|step| self.last_made.get(step))?;
        let takes = |step: &TransitionId| &self.net.transitions[*step].takes;
        let flows: Vec<TransitionId> =
            enabled.iter().copied().filter(|step| takes(step) == takes(&chosen)).collect();
        if self.asks && flows.len() > 1 {
            chosen = self.ask_flow(&flows)?;
        }
        self.clock += 1;
        self.last_made.insert(chosen, self.clock);
        Some(chosen)
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let value = |(var, ty): &(crate::logic::Var, Type)| {
            let read = match self.inputs.next() {
                Some(text) => self.value(text, ty).map_err(|cause| {
                    Diagnostic::new(format!("in `--input`, for `{}`: {cause}", var.name()))
                }),
                None => self.ask_value(var.name(), ty).ok_or_else(|| {
                    Diagnostic::new(format!(
                        "the run reads a value for `{}: {ty}`, and none is left",
                        var.name()
                    ))
                }),
            };
            read.map_err(|error| {
                self.error = Some(
                    error.help("give one `--input VALUE` for each value that is read, in order"),
                )
            })
            .ok()
        };
        request.vars.iter().map(value).collect()
    }
}
