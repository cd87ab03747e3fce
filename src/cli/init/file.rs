//! A file that `init` adds to.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::base::limits::TEXT_BYTES;
use crate::base::text::{counted, name_key};
use crate::base::{Diagnostic, Source};
use crate::cli::files::Files;
use crate::cli::output::{cannot_write, write_whole};

/// A file as it is, and as it will be.
pub struct File {
    pub path: PathBuf,
    pub old: Option<Vec<u8>>,
    pub source: Source,
    pub text: String,
    pub added: usize,
}

impl File {
    pub fn open(path: &Path, files: &mut Files) -> Result<Self, Diagnostic> {
        files.spare(path)?;
        let old = path.exists().then(|| files.read(path, TEXT_BYTES)).transpose()?;
        let source =
            Source::decode(&path.display().to_string(), old.as_deref().unwrap_or_default())?;
        Ok(Self { path: path.to_owned(), old, text: source.as_stored().text, source, added: 0 })
    }

    /// What it will say.
    pub fn as_source(&self) -> Source {
        Source::new(&self.source.name, &self.text)
    }

    pub fn document(&self) -> Result<DocumentMut, Diagnostic> {
        self.text.parse().map_err(|error: toml_edit::TomlError| {
            Diagnostic::new(error.message())
                .in_file(&self.source.name)
                .help("correct the file first")
        })
    }

    /// Writes it if there is a need. Gives its name, and says what was done, counting each `noun`.
    pub fn save(&self, head: &str, noun: &str) -> Result<(String, String), Diagnostic> {
        if self.old.is_none() || self.added > 0 {
            write_whole(&self.path, &self.bytes(head))
                .map_err(|error| cannot_write(Some(&self.path), &error))?;
        }
        let change = match (&self.old, self.added) {
            (None, added) => format!("written, with {}", counted(added, noun)),
            (_, 0) => "unchanged".to_owned(),
            (_, added) => format!("{} added", counted(added, noun)),
        };
        Ok((self.source.name.clone(), change))
    }

    /// The new content, after `head` if the file is new, and with the old one's line ends and encoding.
    fn bytes(&self, head: &str) -> Vec<u8> {
        let Some(old) = &self.old else { return format!("{head}{}", self.text).into_bytes() };
        let text =
            if old.contains(&b'\r') { self.text.replace('\n', "\r\n") } else { self.text.clone() };
        let marked = format!("\u{FEFF}{text}");
        match old.as_slice() {
            [0xFF, 0xFE, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xFE, 0xFF, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            [0xEF, 0xBB, 0xBF, ..] => marked.into_bytes(),
            _ => text.into_bytes(),
        }
    }
}

/// The table under `key`, made if it is not there. Keys that differ only in case and spaces are one.
pub fn table<'t>(parent: &'t mut dyn TableLike, key: &str) -> Option<&'t mut dyn TableLike> {
    let wanted = name_key(key);
    let alike = || parent.iter().map(|(known, _)| known).find(|known| name_key(known) == wanted);
    let known = if parent.contains_key(key) { key } else { alike().unwrap_or(key) }.to_owned();
    let mut new = Table::new();
    new.set_implicit(true);
    parent.entry(&known).or_insert(Item::Table(new)).as_table_like_mut()
}
