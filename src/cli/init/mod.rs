//! `init`: the three files of a new project. It only ever adds to a file that is there.

mod draft;
mod words;

use std::path::Path;

use toml_edit::{ArrayOfTables, Item, Table, value};

use self::draft::{Draft, table};
use self::words::{GLOSSARY, MACHINE_GLOSSARY, Wanted, add_words};
use super::arguments::{Format, Init, Prose};
use super::files::{Files, name};
use super::project::{self, Entry, Project};
use super::{Done, Errors, Exit};
use crate::base::Diagnostic;
use crate::base::text::{joined, name_key};
use crate::commands::process_name;
use crate::logic::{Map, OrderedMap, Set, Type, Value};
use crate::model::{Activity, Origin};
use crate::program::{Context, Glossary, Program, UNFILLED, Unguarded, understand};
use crate::report::{json, shell_word, text};
use crate::sofl::{Role, Specification, UNWRITTEN};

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

pub fn init(arguments: &Init, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let model = files.model(&arguments.diagram)?;
    model.require_content()?;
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
    let stem = super::use_cases::stem(&arguments.diagram);
    let is_free = |stem: &String| {
        known.models.iter().all(|entry| entry.spec != Some(format!("{stem}.sofl").into()))
    };
    let stem = [stem.clone()]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}-{number}")))
        .find(|stem| position.is_some() || is_free(stem))
        .unwrap_or_default();
    let new = Entry {
        diagram: arguments.diagram.clone(),
        spec: Some(format!("{stem}.sofl").into()),
        ..Entry::default()
    };
    let entry = position.and_then(|at| known.models.get(at)).unwrap_or(&new);
    let mut spec =
        Draft::open(&entry.spec.clone().unwrap_or(format!("{stem}.sofl").into()), files)?;
    let mut words = Draft::open(
        &entry.glossary.clone().unwrap_or(format!("{stem}.glossary.toml").into()),
        files,
    )?;
    let glossary = Glossary::parse(&words.source)?;
    let context = Context::new(&model, &glossary, None, Unguarded::Unsettled);
    let has_diagram = model.activities.iter().any(|own| own.origin == Origin::Drawn);
    let has_only_use_cases = model.machines.is_empty()
        && model.activities.iter().all(|own| own.origin >= Origin::UseCase);
    let has_flows = |activity: &&Activity| {
        activity.origin == Origin::Drawn
            || activity.origin == Origin::Inner
            || !has_diagram && (activity.use_case.is_none() || has_only_use_cases)
    };
    let read = |activity| {
        (activity, understand(context, activity, None).unwrap_or_else(|refusals| refusals.draft))
    };
    let programs: Vec<(&Activity, Program)> = model
        .activities
        .iter()
        .filter(|own| !own.is_machine_behaviour)
        .filter(has_flows)
        .map(read)
        .collect();
    let specification = Specification::parse(&spec.source);
    let confirms = (arguments.prose == Some(Prose::Skip)).then_some(&specification);
    add_words(&mut words, Wanted::all(context, &programs)?, confirms)?;
    let mut check = format!("pathproof check {}", shell_word(&name(&arguments.diagram)));
    let has_words = words.old.is_some() || words.added > 0;
    if has_words {
        check += &format!(" --glossary {}", shell_word(&words.source.name));
    }
    let fill = format!("replace each \"{UNFILLED}\" in {}", words.source.name);
    // State machines are checked without a specification, so they need no project.
    let (changes, next) = if !programs.is_empty() {
        let pairs = add_processes(&mut spec, &specification, &programs, entry);
        add_model(&mut project, position, [&entry.diagram, &spec.path, &words.path], &pairs)?;
        let changes = vec![
            spec.save(SPECIFICATION, "process")?,
            words.save(GLOSSARY, "entry")?,
            project.save(PROJECT, "setting")?,
        ];
        let mut next = format!(
            "\nNext: write each `{UNWRITTEN}` in {}, {fill},\nand run `pathproof verify`.\n",
            spec.source.name
        );
        if !model.machines.is_empty() {
            next += &format!("For the state machines, run `{check}`.\n");
        }
        (changes, next)
    } else if has_words {
        let next =
            format!("\nNext: {fill} where you know what the text does,\nand run `{check}`.\n");
        (vec![words.save(MACHINE_GLOSSARY, "entry")?], next)
    } else {
        (
            Vec::new(),
            format!("No text needs a glossary, so nothing was written.\n\nNext: run `{check}`.\n"),
        )
    };
    let lines = || {
        changes.iter().map(|(file, change)| format!("{file}: {change}\n")).collect::<String>()
            + &next
    };
    Ok(Done::rendered(formats, Exit::Success, |format| {
        if format == Format::Json { json::written(&changes) } else { text::harmless(&lines()) }
    }))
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
    let (mut called, mut bearers) = (Set::default(), Map::<String, usize>::default());
    for (activity, program) in programs {
        called.extend(program.notes.callees.iter().filter(|id| **id != activity.id));
        for key in activity.names().map(name_key).collect::<Set<_>>() {
            *bearers.entry(key).or_default() += 1;
        }
    }
    for (activity, program) in
        programs.iter().filter(|(activity, _)| activity.origin != Origin::Inner)
    {
        let is_called = called.contains(&activity.id);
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
        let is_unique = bearers.get(&name_key(&activity.name)) == Some(&1);
        if !is_unique || !activity.has_name(&name) {
            pairs.insert(
                name.clone(),
                if is_unique { activity.name.clone() } else { activity.id.clone() },
            );
        }
        // A specification must declare each word, and a number can stand for any value.
        let words = &program.notes.words;
        let is_word = |value: Value| matches!(value, Value::Enum(name) if words.iter().any(|own| *own == *name));
        let variables = program.process.variables.iter();
        let inputs = variables.filter(|variable| variable.role != Role::Unlisted).map(|variable| {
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
