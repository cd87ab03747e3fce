//! `init`: the three files of a new project. It only ever adds to a file that is there.

use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, value};

use super::arguments::{Format, Init, Prose};
use super::files::Files;
use super::output::{cannot_write, write_whole};
use super::project::{self, Entry, Project};
use super::{Done, Errors, Exit};
use crate::base::limits::TEXT_BYTES;
use crate::base::text::{counted, folded, joined, name_key, one_line};
use crate::base::{Diagnostic, Source};
use crate::logic::{OrderedMap, Set, Type, Value};
use crate::model::{Activity, Origin};
use crate::program::{
    Context, Glossary, OpenWord, Program, UNFILLED, Unguarded, open_words, understand,
};
use crate::report::{json, text};
use crate::sofl::{Specification, UNWRITTEN, parse_formula};

const PROJECT: &str = "# `pathproof verify` checks every [[model]] here.
version = 1
# accept = [\"partial\"]   # weaker verdicts that pass
# deny = [\"warnings\"]    # warnings that fail
";

const SPECIFICATION: &str =
    "/* One process for each activity. Delete those that you do not want to verify.
   A process names its inputs, outputs and stores, and says what must hold at the end:

     process withdraw(amount: nat) paid: bool
     ext wr balance: nat0
     post amount <= ~balance and paid and balance = ~balance - amount
       or amount > ~balance and not paid and balance = ~balance
     end_process

   `~balance` is the value before, and `balance` the value after. */
";

const GLOSSARY: &str =
    "# Replace each \"?\" with what the words mean, in the names of the specification:
#   an action      \"balance := balance - amount\", or \"skip\" if it changes nothing
#   a decision     the condition for its `yes` flow, such as \"amount <= balance\"
#   a guard        its condition, or \"else\"
# Until then a step may change anything, and nothing can be proved. Once you have explained those that
# do change something, `pathproof init DIAGRAM --prose skip` writes \"skip\" for all the others.
";

/// A file as it is, and as it will be.
struct Draft {
    path: PathBuf,
    old: Option<Vec<u8>>,
    source: Source,
    text: String,
    added: usize,
}

impl Draft {
    fn open(path: &Path, files: &mut Files) -> Result<Self, Diagnostic> {
        files.spare(path)?;
        let old = path.exists().then(|| files.read(path, TEXT_BYTES)).transpose()?;
        let source =
            Source::decode(&path.display().to_string(), old.as_deref().unwrap_or_default())?;
        Ok(Self { path: path.to_owned(), old, text: source.as_stored().text, source, added: 0 })
    }

    fn document(&self) -> Result<DocumentMut, Diagnostic> {
        self.text.parse().map_err(|error: toml_edit::TomlError| {
            Diagnostic::new(error.message())
                .in_file(&self.source.name)
                .help("correct the file first")
        })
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
fn table<'t>(parent: &'t mut dyn TableLike, key: &str) -> Option<&'t mut dyn TableLike> {
    let known = parent
        .iter()
        .map(|(known, _)| known)
        .find(|known| name_key(known) == name_key(key))
        .unwrap_or(key)
        .to_owned();
    let mut new = Table::new();
    new.set_implicit(true);
    parent.entry(&known).or_insert(Item::Table(new)).as_table_like_mut()
}

/// A name for the process of `activity` that is not among `taken`.
fn process_name(activity: &Activity, taken: &Set<String>) -> String {
    let words = activity.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = joined(words, "_").to_lowercase();
    let name =
        if parse_formula(&name).is_ok_and(|expr| expr.as_name().is_some()) && name != "process" {
            name
        } else {
            format!("do_{name}")
        };
    let numbered = (2..=taken.len() + 2).map(|number| format!("{name}_{number}"));
    [name.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(&name_key(name)))
        .unwrap_or(name)
}

pub fn init(arguments: &Init, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let model = files.model(&arguments.diagram)?;
    let mut project = Draft::open(Path::new(project::FILE), files)?;
    let known = project
        .old
        .as_ref()
        .map(|_| Project::parse(&project.source, Path::new("")))
        .transpose()?
        .unwrap_or_default();
    let position = known.models.iter().position(|entry| {
        same_file::is_same_file(&entry.diagram, &arguments.diagram).unwrap_or(false)
    });
    // Two models of one name must not share their files.
    let stem = arguments.diagram.file_stem().unwrap_or_default().to_string_lossy();
    let is_free = |stem: &String| {
        known.models.iter().all(|entry| entry.spec != Path::new(&format!("{stem}.sofl")))
    };
    let stem = [stem.to_string()]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}-{number}")))
        .find(|stem| position.is_some() || is_free(stem))
        .unwrap_or_default();
    let new = Entry {
        diagram: arguments.diagram.clone(),
        spec: format!("{stem}.sofl").into(),
        ..Entry::default()
    };
    let entry = position.and_then(|at| known.models.get(at)).unwrap_or(&new);
    let mut spec = Draft::open(&entry.spec, files)?;
    let mut words = Draft::open(
        &entry.glossary.clone().unwrap_or(format!("{stem}.glossary.toml").into()),
        files,
    )?;
    let glossary = Glossary::parse(&words.source)?;
    let context = Context::new(&model, &glossary, None, Unguarded::Unsettled);
    let has_flows = |activity: &&Activity| {
        activity.origin == Origin::Drawn
            || activity.origin == Origin::Inner
            || model.activities.iter().all(|other| other.origin != Origin::Drawn)
    };
    let read = |activity| {
        (activity, understand(context, activity, None).unwrap_or_else(|refusals| refusals.draft))
    };
    let programs: Vec<(&Activity, Program)> =
        model.activities.iter().filter(has_flows).map(read).collect();
    let specification = Specification::parse(&spec.source);
    let confirms = (arguments.prose == Some(Prose::Skip)).then_some(&specification);
    add_words(&mut words, &programs, &glossary, confirms)?;
    let pairs = add_processes(&mut spec, &specification, &programs, entry);
    add_model(&mut project, position, [&entry.diagram, &spec.path, &words.path], &pairs)?;

    let mut changes = Vec::new();
    for (draft, head, noun) in [
        (&spec, SPECIFICATION, "process"),
        (&words, GLOSSARY, "entry"),
        (&project, PROJECT, "setting"),
    ] {
        if draft.old.is_none() || draft.added > 0 {
            write_whole(&draft.path, &draft.bytes(head))
                .map_err(|error| cannot_write(Some(&draft.path), &error))?;
        }
        let change = match (&draft.old, draft.added) {
            (None, added) => format!("written, with {}", counted(added, noun)),
            (_, 0) => "unchanged".to_owned(),
            (_, added) => format!("{} added", counted(added, noun)),
        };
        changes.push((draft.source.name.clone(), change));
    }
    let next = format!(
        "\nNext: write each `{UNWRITTEN}` in {}, replace each \"{UNFILLED}\" in {},\nand run `pathproof verify`.\n",
        spec.source.name, words.source.name
    );
    let lines = || {
        changes.iter().map(|(file, change)| format!("{file}: {change}\n")).collect::<String>()
            + &next
    };
    Ok(Done::rendered(formats, Exit::Success, |format| {
        if format == Format::Json { json::written(&changes) } else { text::harmless(&lines()) }
    }))
}

/// Writes `skip` for the step `word` wherever the glossary still has "?" for it in `activity`. Says whether it had.
fn confirm(tables: &mut dyn TableLike, activity: &str, word: &OpenWord) -> bool {
    let mut found = false;
    for (key, item) in tables.iter_mut() {
        if let Some(inner) = item.as_table_like_mut() {
            let leads_there =
                ["activity", "actions", activity].iter().any(|own| name_key(own) == name_key(&key));
            found |= leads_there && confirm(inner, activity, word);
        } else if let Some(meaning) =
            item.as_value_mut().filter(|meaning| meaning.as_str() == Some(UNFILLED))
            && word.keys().iter().any(|own| folded(own) == folded(&key))
        {
            let decor = meaning.decor().clone();
            *meaning = "skip".into();
            (*meaning.decor_mut(), found) = (decor, true);
        }
    }
    found
}

/// Adds the words that `glossary` lacks. Where the user `confirms` it, the steps that name none of its results are `skip`.
fn add_words(
    words: &mut Draft,
    programs: &[(&Activity, Program)],
    glossary: &Glossary,
    confirms: Option<&Specification>,
) -> Result<(), Diagnostic> {
    let (mut document, mut seen) = (words.document()?, Set::default());
    // Comments that no entry follows would move to the end of the file.
    let head =
        if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    for (activity, program) in programs {
        let name = one_line(activity.hosts.first().unwrap_or(&activity.name));
        let name = if name_key(&name).is_empty() { activity.id.clone() } else { name };
        for word in open_words(program) {
            let is_confirmed =
                confirms.is_some_and(|specification| word.may_be_skipped(specification));
            if glossary.lists(*activity, word.section, &word.keys()) {
                words.added +=
                    usize::from(is_confirmed && confirm(document.as_table_mut(), &name, &word));
                continue;
            }
            let section = table(document.as_table_mut(), "activity")
                .and_then(|all| table(all, &name))
                .and_then(|own| table(own, word.section.name()));
            let Some(section) =
                section.filter(|_| seen.insert((name_key(&name), word.section, folded(&word.key))))
            else {
                continue;
            };
            let remark =
                word.remark.map(|remark| format!("  # {}", text::harmless(&one_line(&remark))));
            let meaning = toml_edit::Value::from(if is_confirmed { "skip" } else { UNFILLED });
            section
                .insert(&word.key, Item::Value(meaning.decorated(" ", remark.unwrap_or_default())));
            words.added += 1;
        }
    }
    words.text = format!("{head}{}{document}", if words.old.is_none() { "\n" } else { "" });
    Ok(())
}

/// Adds a process for each activity that has none and is not called. Gives those whose names do not pair them.
fn add_processes(
    spec: &mut Draft,
    specification: &Specification,
    programs: &[(&Activity, Program)],
    entry: &Entry,
) -> OrderedMap<String, String> {
    let mut taken: Set<String> =
        specification.entries.iter().map(|entry| name_key(&entry.name)).collect();
    let (written, mut pairs) = (taken.clone(), OrderedMap::default());
    for (activity, program) in
        programs.iter().filter(|(activity, _)| activity.origin != Origin::Inner)
    {
        let is_called = programs.iter().any(|(caller, own)| {
            caller.id != activity.id && own.notes.callees.contains(&activity.id)
        });
        let is_paired = activity.names().any(|name| written.contains(&name_key(name)))
            || entry.pairs.values().any(|name| activity.has_name(name));
        // The only process belongs to the only activity, whatever it is called.
        if is_called
            || is_paired
            || programs.len() == 1 && !written.is_empty()
            || entry.activity.as_ref().is_some_and(|name| !activity.has_name(name))
        {
            continue;
        }
        let name = process_name(activity, &taken);
        let is_unique =
            programs.iter().filter(|(other, _)| other.has_name(&activity.name)).count() == 1;
        if !is_unique || !activity.has_name(&name) {
            pairs.insert(
                name.clone(),
                if is_unique { activity.name.clone() } else { activity.id.clone() },
            );
        }
        // A specification must declare each word, and a number can stand for any value.
        let words = &program.notes.words;
        let is_word = |value: Value| matches!(value, Value::Enum(name) if words.iter().any(|own| *own == *name));
        let inputs = program.process.variables.iter().map(|variable| {
            let is_enum = matches!(variable.ty, Type::Enum(_));
            let holds_words = is_enum && variable.ty.values().into_iter().flatten().any(is_word);
            format!("{}: {}", variable.name, if holds_words { &Type::Int } else { &variable.ty })
        });
        let inputs = inputs.chain(words.iter().map(|word| format!("{word}: int")));
        spec.text += &format!(
            "\nprocess {name}({})\npre  true\npost {UNWRITTEN}\nend_process\n",
            joined(inputs, ", ")
        );
        spec.added += 1;
        taken.insert(name_key(&name));
    }
    pairs
}

fn add_model(
    project: &mut Draft,
    position: Option<usize>,
    paths: [&Path; 3],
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
    for (key, path) in ["diagram", "spec", "glossary"].into_iter().zip(paths) {
        if !model.contains_key(key) {
            model
                .insert(key, value(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")));
            project.added += 1;
        }
    }
    for (process, activity) in pairs {
        table(model, "pairs").ok_or_else(refused)?.insert(process, value(activity));
        project.added += 1;
    }
    project.text = format!("{}{document}", if project.old.is_none() { "\n" } else { "" });
    Ok(())
}
