//! `mutate`.

use super::arguments::{Format, Mutate};
use super::files::Files;
use super::progress::showing;
use super::{Done, Errors, Exit};
use crate::commands;
use crate::outcome::Outcome;
use crate::prove::Options;
use crate::report::{json, text};

pub fn mutate(arguments: &Mutate, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let (loaded, options) = (
        files
            .load(&arguments.diagram, Some(&arguments.spec), &arguments.reading)?
            .for_activities("mutate")?,
        Options { only_verdict: arguments.gate.deny.is_empty(), ..Options::default() },
    );
    let subjects = commands::subjects(loaded.context(), &loaded.selection)?;
    let passes = |outcome: &Outcome| arguments.gate.exit(outcome) == Exit::Success;
    let mutations = showing(&options.progress, || {
        commands::mutate(loaded.context(), &subjects, arguments.max_slips, &options, &passes)
    })?;
    let exit = match mutations.as_slice() {
        [] => {
            return Err(super::nothing_paired().into());
        }
        all if all.iter().any(|mutation| !mutation.survivors.is_empty()) => Exit::Violated,
        all if all.iter().any(|mutation| mutation.undecided > 0) => Exit::Undecided,
        _ => Exit::Success,
    };
    Ok(Done::rendered(formats, exit, |format| {
        if format == Format::Json {
            json::mutations(&mutations)
        } else {
            text::mutations(&mutations)
        }
    }))
}
