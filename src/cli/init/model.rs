//! A model's entry in the project file.

use std::path::Path;

use toml_edit::{ArrayOfTables, Item, Table, value};

use super::file::{File, table};
use crate::base::Diagnostic;
use crate::logic::OrderedMap;

pub const PROJECT: &str = "# `pathproof gate` checks every [[model]] here.
version = 1
baseline = \"pathproof.baseline.json\"
# accept = [\"partial\"]   # weaker verdicts that pass
# deny = [\"warnings\"]    # warnings that fail
";

/// Adds those of the `paths` and `pairs` that the model at `position`, or a new one, lacks.
pub fn add_model(
    project: &mut File,
    position: Option<usize>,
    paths: [(&str, Option<&Path>); 3],
    pairs: &OrderedMap<String, String>,
) -> Result<(), Diagnostic> {
    let mut document = project.document()?;
    let refused = || {
        Diagnostic::new("`model` is not written as [[model]] tables")
            .in_file(&project.source.name)
            .help("write it so, or add the model by hand")
    };
    let models = document
        .entry("model")
        .or_insert(Item::ArrayOfTables(ArrayOfTables::new()))
        .as_array_of_tables_mut()
        .ok_or_else(refused)?;
    if position.is_none() {
        models.push(Table::new());
    }
    let model = models.get_mut(position.unwrap_or(models.len() - 1)).ok_or_else(refused)?;
    for (key, path) in paths {
        if let Some(path) = path.filter(|_| !model.contains_key(key)) {
            model
                .insert(key, value(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")));
            project.added += 1;
        }
    }
    for (process, activity) in pairs {
        let pairs = table(model, "pairs").ok_or_else(refused)?;
        if pairs.get(process).and_then(Item::as_str) != Some(activity) {
            pairs.insert(process, value(activity));
            project.added += 1;
        }
    }
    project.text = format!("{}{document}", if project.old.is_none() { "\n" } else { "" });
    Ok(())
}
