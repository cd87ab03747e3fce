//! Writing a report whole or not at all.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::files::{cause, name};
use crate::base::Diagnostic;

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn cannot_write(path: Option<&Path>, error: &io::Error) -> Diagnostic {
    let target = path.map_or("the report".to_owned(), |path| format!("`{}`", name(path)));
    let error = Diagnostic::new(format!("cannot write {target}: {}", cause(error)));
    Diagnostic { file: path.map(name), ..error }
        .help("check that the folder exists, has room, and may be written to")
}

/// Writes `report` to its file, or else to standard output.
pub fn write(path: Option<&Path>, report: &dyn Display) -> Result<(), Diagnostic> {
    let written = match path {
        None => print(report),
        Some(path) => replace(path, |file| pour(anstream::StripStream::new(file), report)),
    };
    written.map_err(|error| cannot_write(path, &error))
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, |file| file.write_all(bytes))
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|about| !about.is_file()) {
        return fill(&mut File::create(path)?);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Made like any new file, so that it gets the usual permissions and not a temporary file's.
    let mut draft =
        tempfile::Builder::new().make_in(folder_of(&path), |path| File::create_new(path))?;
    fill(draft.as_file_mut())?;
    if let Some(about) = existing {
        draft.as_file().set_permissions(about.permissions())?;
    }
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Writes to standard output. A reader that has gone away is no error.
pub fn print(text: &(impl Display + ?Sized)) -> io::Result<()> {
    match pour(anstream::stdout().lock(), text) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

fn pour(out: impl Write, text: &(impl Display + ?Sized)) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write!(out, "{text}")?;
    out.flush()
}

pub fn complain(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
