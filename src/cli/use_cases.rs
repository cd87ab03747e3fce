//! The files and folders that make up a set of use cases.

use std::path::{Path, PathBuf};

use super::Errors;
use super::files::{Files, name, unreadable};
use super::output::folder_of;
use crate::base::limits::USE_CASES;
use crate::base::text::quoted;
use crate::base::{Diagnostic, Source};
use crate::import::{self, use_cases};
use crate::model::Model;

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// The key by which `UC2` comes before `UC10`.
fn natural(path: &Path) -> (Vec<(usize, Vec<u8>)>, PathBuf) {
    let own = path.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
    let part = |part: &[u8]| match part.first().is_some_and(u8::is_ascii_digit) {
        true => {
            let digits: Vec<u8> = part.iter().copied().skip_while(|&own| own == b'0').collect();
            (digits.len(), digits)
        }
        false => (usize::MAX, part.to_vec()),
    };
    let parts = own.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    (parts.map(part).collect(), path.to_owned())
}

/// What `folder` holds, less what is hidden and what Word leaves beside an open file.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let all = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut all = all.map_err(|error| unreadable(folder, &error))?;
    all.retain(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '~']));
    let mut paths: Vec<PathBuf> = all.iter().map(std::fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

/// What an entry of a folder is.
enum Member {
    UseCase,
    /// It has use cases of its own.
    Folder,
    Rules,
    /// It may have been meant as a use case.
    Text,
    Other,
}

impl Files {
    /// Whether `path` is a folder, or a file that is meant to be a use case.
    pub fn has_use_cases(&mut self, path: &Path) -> bool {
        path.is_dir() || has_ending(path, "uc") || self.is_text_of_use_case(path)
    }

    fn is_text_of_use_case(&mut self, path: &Path) -> bool {
        has_ending(path, "txt")
            && path.is_file()
            && self.text(path).is_ok_and(|source| import::is_use_case(&source))
    }

    fn member(&mut self, path: &Path) -> Member {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_numbered = stem.strip_prefix("uc").is_some_and(|rest| {
            rest.trim_start_matches(['-', '_', ' ']).starts_with(char::is_numeric)
        });
        let is_text = has_ending(path, "txt");
        if has_ending(path, "uc") || is_text && is_numbered {
            Member::UseCase
        } else if path.is_dir() {
            let inner = entries(path).unwrap_or_default();
            if inner.iter().any(|own| has_ending(own, "uc") || self.is_text_of_use_case(own)) {
                Member::Folder
            } else if stem == "rules" || inner.iter().any(|own| has_ending(own, "tadl")) {
                Member::Rules
            } else {
                Member::Other
            }
        } else if ["readme", "license", "licence"].contains(&stem.as_str()) {
            Member::Other
        } else if is_text && self.text(path).map_or(true, |own| import::is_use_case(&own)) {
            // One that cannot be read may be a use case, so it gives its error.
            Member::UseCase
        } else if is_text || is_numbered && (has_ending(path, "md") || path.extension().is_none()) {
            Member::Text
        } else if has_ending(path, "tadl") {
            Member::Rules
        } else {
            Member::Other
        }
    }

    /// The use cases in `folder`, and a warning for each other thing that one may think is read.
    fn members(
        &mut self,
        folder: &Path,
        given: &[&Path],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<PathBuf>, Diagnostic> {
        let (mut members, mut below) = (Vec::new(), Vec::new());
        for path in entries(folder)? {
            let (message, help) = match self.member(&path) {
                Member::UseCase => {
                    members.push(path);
                    continue;
                }
                Member::Folder => {
                    below.push(name(&path));
                    (
                        "has use cases, which are not read",
                        "give it to `check` too, if they belong to the set",
                    )
                }
                Member::Rules if self.rules.is_some() => {
                    ("has rules, which are not checked", "give them with `--rules`")
                }
                Member::Text => (
                    "is not read",
                    "a use case is a `.uc` or `.txt` file that starts like `UC4: Borrow a book`; give rules with `--rules`",
                ),
                Member::Rules | Member::Other => continue,
            };
            let rules = self.rules.iter().flatten().flat_map(|own| [own.as_path(), folder_of(own)]);
            let mut named = given.iter().copied().chain(rules);
            if !named.any(|other| same_file::is_same_file(other, &path).unwrap_or(false)) {
                let message = format!("`{}` {message}", name(&path));
                warnings.push(Diagnostic::new(message).in_file(&name(&path)).help(help));
            }
        }
        if members.is_empty() {
            let help = match below.is_empty() {
                true => "give a model file, or a folder with `.uc` or `.txt` files".to_owned(),
                false => format!("folders within it are not read, so give {}", quoted(below)),
            };
            let error = Diagnostic::new("this folder has no use case").in_file(&name(folder));
            return Err(error.help(help));
        }
        Ok(members)
    }

    /// The one set that the files and folders `paths` make up.
    pub fn use_cases(&mut self, paths: &[&Path]) -> Result<Model, Errors> {
        let (mut members, mut warnings) = (Vec::new(), Vec::new());
        let folders: Vec<&Path> = paths.iter().copied().filter(|path| path.is_dir()).collect();
        for &path in paths {
            match folders.contains(&path) {
                true => members.extend(self.members(path, &folders, &mut warnings)?),
                false => members.push(path.to_owned()),
            }
        }
        members.sort_by_cached_key(|path| natural(path));
        members.dedup();
        let (mut sources, mut errors) = (Vec::new(), Vec::new());
        // One more than the limit is enough to be refused.
        for path in members.iter().take(USE_CASES + 1) {
            match self.text(path) {
                Ok(source) => sources.push(source),
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let whole = match (paths, folders.first()) {
            ([only], _) | (_, Some(only)) => only,
            _ => paths.first().map_or(Path::new("."), |first| folder_of(first)),
        };
        let mut model = of_sources(whole, &sources)?;
        model.use_cases.iter_mut().for_each(|set| set.warnings.append(&mut warnings));
        Ok(model)
    }

    /// The use case in the file `path`, with those of its folder that it needs.
    pub fn with_siblings(&mut self, path: &Path) -> Result<Model, Errors> {
        let folder = folder_of(path);
        let mut others = self.members(folder, &[], &mut Vec::new()).unwrap_or_default();
        others.retain(|other| other.file_name() != path.file_name());
        others.sort_by_cached_key(|path| natural(path));
        let mut sources = vec![self.text(path)?];
        for other in others.iter().filter_map(|other| other.file_name()) {
            sources.extend(self.text(&path.with_file_name(other)).ok());
        }
        let needed = use_cases::needed_by(0, &sources).into_iter();
        of_sources(path, &needed.filter_map(|at| sources.get(at).cloned()).collect::<Vec<_>>())
    }
}

/// The name of a file without its ending, or that of a folder, even if it is given as `.`.
pub fn stem(path: &Path) -> String {
    let full = path.file_name().map_or_else(|| path.canonicalize().ok(), |_| None);
    let own = full.as_deref().unwrap_or(path);
    let own = if path.is_dir() { own.file_name() } else { own.file_stem() };
    own.map_or_else(|| "use-cases".to_owned(), |own| name(Path::new(own)))
}

/// The set that is named after the file or folder `whole`.
fn of_sources(whole: &Path, sources: &[Source]) -> Result<Model, Errors> {
    Ok(Model { file: name(whole), ..use_cases::read(&stem(whole), sources)? })
}
