//! The files that `--rules` names.

use std::path::{Path, PathBuf};

use super::files::{Files, Loaded, name, unreadable};
use crate::base::Diagnostic;
use crate::base::text::name_key;
use crate::logic::Set;
use crate::program::{Rules, Template, WrittenRule};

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

/// The templates and the other rules in `paths`, which the `models` share.
pub fn for_models(
    paths: &[PathBuf],
    models: &[&Loaded],
    files: &mut Files,
) -> Result<(Vec<Template>, Vec<WrittenRule>), Diagnostic> {
    let (mut templates, mut written) = (Vec::new(), Vec::new());
    for (file, rules) in read(paths, files)? {
        require_tags(&rules, models).map_err(|error| error.in_file(&file))?;
        templates.extend(rules.templates);
        written.extend(rules.written);
    }
    Ok((templates, written))
}

/// Refuses templates that would be applied to nothing in the `models`, and so pass in silence.
fn require_tags(rules: &Rules, models: &[&Loaded]) -> Result<(), Diagnostic> {
    let models = models.iter().map(|own| &own.model);
    if rules.templates.is_empty() || models.clone().any(|own| own.use_cases.is_some()) {
        return Ok(());
    }
    let help = "a rule about machines reads `never in(Door.Open) and in(Lift.Moving)`";
    if models.clone().flat_map(|own| &own.activities).all(|own| own.is_machine_behaviour) {
        let message = "it has a template for tags, and there is no activity that could have them";
        return Err(Diagnostic::new(message).help(help));
    }
    let states = models.flat_map(|own| &own.machines).flat_map(|own| own.vertices.rows());
    let states: Set<String> = states.map(|own| name_key(&own.name)).collect();
    let mut tags = rules.templates.iter().flat_map(|own| &own.tags);
    if rules.is_foam && tags.all(|tag| states.contains(&name_key(tag))) {
        let error =
            Diagnostic::new("the words of its formulas could be tags, or the names of states");
        return Err(
            error.help(format!("{help}; list tags in a line such as `Annotations: open, close`"))
        );
    }
    Ok(())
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
