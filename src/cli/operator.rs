//! Who settles what a step of a machine leaves open: the command line, or whoever answers the menu.

use std::collections::VecDeque;

use super::answers;
use super::arguments::Run;
use super::output::complain;
use crate::base::Diagnostic;
use crate::base::text::{one_line, shortened};
use crate::exec::Decider;
use crate::logic::{Map, Type, Value};
use crate::report::text::harmless;
use crate::sofl::Declarations;

/// What happens where the command line has no more to say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The first option and the simplest value, as in the run that `check` made.
    Replaying,
    /// Each option in turn, which leaves every loop.
    Alone,
    Asking,
}

pub struct Operator<'a> {
    pub mode: Mode,
    pub choices: std::iter::Peekable<Box<dyn Iterator<Item = usize> + 'a>>,
    /// Those of the event that is being given.
    pub arguments: VecDeque<String>,
    inputs: std::slice::Iter<'a, String>,
    declarations: &'a Declarations,
    /// How often each list of options has come up.
    visits: Map<Vec<String>, usize>,
    has_choices: bool,
    error: Option<Diagnostic>,
}

impl<'a> Operator<'a> {
    pub const STALE: &'static str = "if the files have changed, check again for a new command";

    pub fn new(run: &'a Run, declarations: &'a Declarations) -> Self {
        Self {
            mode: Mode::Replaying,
            choices: run.choices().peekable(),
            arguments: VecDeque::new(),
            inputs: run.input.iter(),
            declarations,
            visits: Map::default(),
            has_choices: true,
            error: None,
        }
    }

    /// Why the last step could not be made, if an answer was missing or wrong.
    pub fn check(&mut self) -> Result<(), Diagnostic> {
        self.arguments.clear();
        self.error.take().map_or(Ok(()), Err)
    }

    /// The answer to `question`. One from a pipe is shown, as a terminal would show it.
    pub fn line(&self, question: &str) -> Option<String> {
        let answer = answers::answer(question);
        if answer.is_none() || !answers::has_person() {
            complain(&harmless(&format!("{}\n", answer.as_deref().unwrap_or_default())));
        }
        answer
    }

    fn ask<T>(
        &self,
        question: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        let ended = || "the input ends in the middle of a step".to_owned();
        match answers::has_person() {
            true => answers::ask(question, read).ok_or_else(ended),
            false => read(&self.line(question).ok_or_else(ended)?),
        }
    }

    fn keep<T>(&mut self, answer: Result<T, String>, help: &str) -> Option<T> {
        answer.map_err(|cause| self.error = Some(Diagnostic::new(cause).help(help))).ok()
    }
}

impl Decider for Operator<'_> {
    fn option(&mut self, options: &[String]) -> Option<usize> {
        let count = options.len();
        if let Some(choice) = self.choices.next() {
            let cause = || format!("`--choose` asks for option {choice} of {count}");
            return self.keep((choice <= count).then(|| choice - 1).ok_or_else(cause), Self::STALE);
        }
        self.has_choices = false;
        match self.mode {
            Mode::Replaying => Some(0),
            Mode::Alone => {
                let visits = self.visits.entry(options.to_vec()).and_modify(|own| *own += 1);
                visits.or_default().checked_rem(count)
            }
            Mode::Asking => {
                let line = |(option, number): (&String, usize)| {
                    format!("  {number:>2}. {}\n", shortened(&one_line(option), 88))
                };
                let question = options.iter().zip(1..).map(line).collect::<String>() + "Which? ";
                let chosen = self.ask(&question, |answer| answers::numbered(answer, count));
                self.keep(chosen, "give the number of an option on the next line")
            }
        }
    }

    fn value(&mut self, name: &str, ty: &Type) -> Option<Value> {
        let declarations = self.declarations;
        let read = |text: &str| declarations.value_of(text, ty);
        let value = match self.arguments.pop_front().or_else(|| self.inputs.next().cloned()) {
            Some(text) => read(&text).map_err(|cause| format!("for `{name}`: {cause}")),
            None if self.mode == Mode::Replaying && self.choices.peek().is_none() => {
                Ok(ty.simplest())
            }
            None if self.mode == Mode::Asking => self.ask(&format!("{name} ({ty}) = "), read),
            None => Err(format!("the run reads a value for `{name}: {ty}`, and none is left")),
        };
        self.keep(value, "write an event as `Name(1, true)`, and give one `--input VALUE` for each other value that is read")
    }

    fn has_ended(&self) -> bool {
        self.mode == Mode::Replaying && !self.has_choices && self.inputs.len() == 0
    }
}
