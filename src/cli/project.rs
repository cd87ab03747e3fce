//! `pathproof.toml`: the models of a project, and what its gate lets through.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::Errors;
use super::arguments::{self, Accepted, Gate, Matching, Prose, Search, Unguarded};
use crate::base::{Diagnostic, Source};

pub const FILE: &str = "pathproof.toml";
const VERSION: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default)]
    accept: Vec<Accepted>,
    #[serde(default)]
    deny: Vec<Spanned<String>>,
    #[serde(default)]
    allow: Vec<Spanned<String>>,
    prose: Option<Prose>,
    #[serde(default)]
    limits: Search,
    #[serde(default)]
    model: Vec<Entry>,
}

/// One model against one specification.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub diagram: PathBuf,
    pub spec: PathBuf,
    pub glossary: Option<PathBuf>,
    pub activity: Option<String>,
    pub process: Option<String>,
    pub unguarded: Option<Unguarded>,
    pub prose: Option<Prose>,
    pub matching: Option<Matching>,
    /// The activity of each process that is not named after it.
    #[serde(default)]
    pub pairs: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Project {
    pub gate: Gate,
    pub limits: Search,
    pub models: Vec<Entry>,
}

/// The project file of this folder, or of the nearest one above it.
pub fn find() -> Result<PathBuf, Diagnostic> {
    let levels = std::env::current_dir().map_or(1, |here| here.ancestors().count());
    let found = (0..levels)
        .map(|up| std::iter::repeat_n("..", up).chain([FILE]).collect::<PathBuf>())
        .find(|path| path.exists());
    found.ok_or_else(|| {
        Diagnostic::new(format!("there is no {FILE} here or in a folder above")).help(
            "give a diagram and a specification, or start a project with `pathproof init DIAGRAM`",
        )
    })
}

impl Project {
    /// Paths in `source` are relative to `folder`.
    pub fn parse(source: &Source, folder: &Path) -> Result<Self, Errors> {
        let source = &source.as_stored();
        let invalid = |error: toml::de::Error| {
            let help = if error.message().contains("escape") || error.message().contains("unicode")
            {
                "write a path with `/`, or in single quotes"
            } else {
                "correct it as the message says; docs/project.md lists every key"
            };
            source
                .at(&error.span().unwrap_or(0..0), error.message().replace("field", "key"))
                .help(help)
        };
        let version = toml::from_str::<toml::Table>(&source.text)
            .map_err(invalid)?
            .get("version")
            .and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|&version| version != VERSION) {
            let error = Diagnostic::new(format!(
                "the project has version {version}, but this Pathproof reads version {VERSION}"
            ));
            return Err(error.in_file(&source.name).help("use a newer Pathproof").into());
        }
        let mut written: Written = toml::from_str(&source.text).map_err(invalid)?;
        let coded = |name: &Spanned<String>, cause| {
            source.at(&name.span(), cause).help("`pathproof explain` lists the codes")
        };
        let deny = written
            .deny
            .iter()
            .map(|name| arguments::denied(name.get_ref()).map_err(|cause| coded(name, cause)))
            .collect::<Result<_, _>>()?;
        let allow = written
            .allow
            .iter()
            .map(|name| arguments::allowed(name.get_ref()).map_err(|cause| coded(name, cause)))
            .collect::<Result<_, _>>()?;
        if let Some(Err(help)) =
            written.limits.effort.map(|factor| arguments::effort(&factor.to_string()))
        {
            return Err(Diagnostic::new("`effort` is out of range")
                .in_file(&source.name)
                .help(help)
                .into());
        }
        for entry in &mut written.model {
            entry.prose = entry.prose.or(written.prose);
            for path in [&mut entry.diagram, &mut entry.spec].into_iter().chain(&mut entry.glossary)
            {
                // A project that was written on Windows also runs elsewhere.
                *path = folder.join(path.to_string_lossy().replace('\\', "/"));
            }
        }
        Ok(Self {
            gate: Gate { accept: written.accept, deny, allow },
            limits: written.limits,
            models: written.model,
        })
    }
}
