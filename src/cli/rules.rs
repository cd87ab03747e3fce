//! The files that `--rules` names.

use std::path::{Path, PathBuf};

use super::files::{Files, name, unreadable};
use crate::base::Diagnostic;
use crate::program::Rules;

/// The rules of each file among `paths`, or in a folder among them, with the file's name.
pub fn read(paths: &[PathBuf], files: &mut Files) -> Result<Vec<(String, Rules)>, Diagnostic> {
    let mut all = Vec::new();
    for path in paths {
        let members = if path.is_dir() { members(path)? } else { vec![path.clone()] };
        for file in members {
            all.push((name(&file), Rules::parse(&files.text(&file)?)?));
        }
    }
    Ok(all)
}

/// Whatever its ending, each file must have rules. Only the hidden ones are taken to be the system's.
fn members(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|error| unreadable(folder, &error))?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<PathBuf> = entries.iter().map(std::fs::DirEntry::path).collect();
    paths.sort();
    if let Some(other) = paths.iter().find(|path| !path.is_file()) {
        let error = Diagnostic::new("this is in a folder of rules, and is no file");
        return Err(error.in_file(&name(other)).help("move it, or its files, out of there"));
    } else if paths.is_empty() {
        let error = Diagnostic::new("this folder has no file of rules").in_file(&name(folder));
        return Err(error.help("put them there, or leave out `--rules`"));
    }
    Ok(paths)
}
