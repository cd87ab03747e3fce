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
        Options::default(),
    );
    let subjects = commands::subjects(loaded.context(), &loaded.selection)?.into_iter();
    let mut revision = crate::program::Revision::new(loaded.context());
    let passes = |outcome: &Outcome| arguments.gate.exit(outcome) == Exit::Success;
    let each = subjects.filter_map(|subject| {
        let (context, most) = (loaded.context(), arguments.max_slips);
        commands::mutate(context, &mut revision, subject, most, &options, &passes).transpose()
    });
    let mutations = showing(&options.progress, || each.collect::<Result<Vec<_>, _>>())?;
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
