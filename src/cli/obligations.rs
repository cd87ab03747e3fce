//! `--emit-smt`: the solver's queries as files.

use std::io::Read;
use std::path::Path;

use super::output::{cannot_write, write_whole};
use crate::base::Diagnostic;
use crate::report::Judgement;

const MARK: &str = "; Pathproof: ";

fn is_ours(path: &Path) -> bool {
    let mut start = [0; MARK.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MARK.as_bytes()
}

/// Replaces the files of an earlier run in `folder`, and no others.
pub fn write(folder: &Path, judgement: &Judgement) -> Result<(), Diagnostic> {
    let mut files = Vec::new();
    for (_, outcome) in judgement.outcomes() {
        let process = outcome.process.as_deref().unwrap_or_default();
        let plain: String =
            process.chars().filter(|c| c.is_alphanumeric() || *c == '_').take(40).collect();
        let mut seen = crate::logic::Set::default();
        for query in outcome.queries.iter().filter(|query| seen.insert(&query.smt_lib)) {
            let answer =
                if query.is_proved { "unsat, which the verdict rests on" } else { "not unsat" };
            let text = format!(
                "{MARK}{} of process {plain}\n; Z3's answer: {answer}\n{}",
                query.topic, query.smt_lib
            );
            files.push((
                folder.join(format!("{:04}-{plain}-{}.smt2", files.len() + 1, query.topic)),
                text,
            ));
        }
    }
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists() && !is_ours(path)) {
        return Err(Diagnostic::new(format!(
            "`{}` is not from Pathproof, and would be lost",
            path.display()
        ))
        .help("give `--emit-smt` a folder of its own"));
    }
    let written = || {
        std::fs::create_dir_all(folder)?;
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.extension().is_some_and(|ending| ending == "smt2") && is_ours(&path) {
                std::fs::remove_file(path)?;
            }
        }
        files.iter().try_for_each(|(path, text)| write_whole(path, text.as_bytes()))
    };
    written().map_err(|error| cannot_write(Some(folder), &error))
}
