//! Values for a run, as a person types them.

use std::io::IsTerminal;

use super::Errors;
use super::output::complain;
use crate::base::Diagnostic;
use crate::base::text::one_of;
use crate::logic::{State, Type, Var};
use crate::report::text::harmless;
use crate::sofl::Declarations;

pub fn has_person() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// The next line of the input, unless that has ended.
pub fn answer(question: &str) -> Option<String> {
    complain(&harmless(question));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).ok().filter(|&bytes| bytes > 0)?;
    Some(answer.trim_start_matches('\u{FEFF}').trim().to_owned())
}

/// Asks until `read` accepts an answer, or the input ends.
pub fn ask<T>(question: &str, read: impl Fn(&str) -> Result<T, String>) -> Option<T> {
    loop {
        match read(&answer(question)?) {
            Ok(value) => return Some(value),
            Err(cause) => complain(&harmless(&format!("{cause}\n"))),
        }
    }
}

/// The position, from 0, of the one of `count` things whose number is `text`.
pub fn numbered(text: &str, count: usize) -> Result<usize, String> {
    let number = text.parse::<usize>().ok().filter(|number| (1..=count).contains(number));
    number.map(|number| number - 1).ok_or_else(|| format!("type a number from 1 to {count}"))
}

/// What `--set` gives to `variables`. They are the `what` of something, as in "store of `Pay`".
pub fn settings(
    settings: &[(String, String)],
    variables: &[(&str, &Var, &Type)],
    declarations: &Declarations,
    what: &str,
) -> Result<State, Errors> {
    let (mut state, mut errors) = (State::default(), Vec::new());
    let names = || variables.iter().map(|(name, ..)| *name);
    for (name, text) in settings {
        let Some(&(_, var, ty)) = variables.iter().find(|(own, ..)| own == name) else {
            let help = one_of(name, "run", names());
            errors.push(Diagnostic::new(format!("`{name}` is no {what}")).help(help));
            continue;
        };
        match declarations.value_of(text, ty) {
            _ if text.trim() == "nil" && var.flag().is_some() => {}
            Ok(value)
                if state
                    .insert(var.clone(), value.clone())
                    .is_none_or(|earlier| earlier == value) => {}
            Ok(_) => errors
                .push(Diagnostic::new(format!("`{name}` is set twice")).help("keep one `--set`")),
            Err(cause) => errors.push(
                Diagnostic::new(format!("in `--set {name}`: {cause}"))
                    .help(format!("write a value such as {}", ty.simplest())),
            ),
        }
    }
    if errors.is_empty() { Ok(state) } else { Err(errors) }
}
