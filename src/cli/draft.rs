//! `draft`.

use std::path::PathBuf;

use super::arguments::{Format, Reading};
use super::files::Files;
use super::progress::showing;
use super::{Done, Errors, Exit};
use crate::base::Diagnostic;
use crate::commands;
use crate::outcome::Verdict;
use crate::prove::Options;
use crate::report::{self, json};

#[derive(clap::Args)]
pub struct Draft {
    /// The model file, or a folder or file of use cases
    pub diagram: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
}

pub fn draft(arguments: &Draft, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let loaded =
        files.load(&arguments.diagram, None, &arguments.reading)?.for_activities("draft")?;
    let options = Options::default();
    let all = showing(&options.progress, || {
        commands::draft(loaded.context(), &loaded.selection, &options)
    })?;
    let unproved = all.iter().filter(|own| own.verdict != Verdict::Proved).count();
    let exit = if unproved > 0 || all.is_empty() { Exit::Undecided } else { Exit::Success };
    let text = report::draft::specification(&all);
    let done = Done::rendered(formats, exit, |format| match format {
        Format::Json => json::drafts(&all, &text),
        _ => text.clone(),
    });
    let error = (unproved > 0).then(|| {
        let message = format!("{unproved} of {} drafts could not be proved", all.len());
        Diagnostic::new(message).help("the comment above each says why")
    });
    Ok(Done { errors: error.into_iter().collect(), ..done })
}
