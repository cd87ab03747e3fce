//! Which activities get a process, and its first text: a skeleton or a draft.

use super::file::File;
use crate::base::Diagnostic;
use crate::base::text::{joined, name_key};
use crate::cli::Errors;
use crate::cli::project::Entry;
use crate::commands::{self, Selection, process_name};
use crate::logic::{Map, OrderedMap, Set, Type, Value};
use crate::model::{Activity, Origin};
use crate::outcome::Drafted;
use crate::program::{Context, Glossary, Program, understand};
use crate::prove::Options;
use crate::report;
use crate::sofl::{Role, Specification, UNWRITTEN};

pub const SPECIFICATION: &str =
    "/* One process for each activity. Delete those that you do not want to verify.
   A process names its inputs, outputs and stores, and says what must hold at the end:

     process withdraw(amount: nat) paid: bool
     ext wr balance: nat0
     post amount <= ~balance and paid and balance = ~balance - amount
       or amount > ~balance and not paid and balance = ~balance
     end_process

   `~balance` is the value before, and `balance` the value after. */
";

struct Candidate<'a> {
    activity: &'a Activity,
    program: Program<'a>,
    /// The name of the process that it has.
    process: Option<String>,
    /// Whether it runs on its own, and not within another.
    is_outermost: bool,
    /// Whether it is to have a process.
    is_wanted: bool,
}

pub struct Processes<'a> {
    /// As the file was.
    pub specification: Specification,
    /// The new processes whose names do not pair them, each with its activity.
    pub pairs: OrderedMap<String, String>,
    candidates: Vec<Candidate<'a>>,
    /// The keys of the processes' names.
    taken: Set<String>,
    /// How many activities have each name.
    bearers: Map<String, usize>,
}

fn read<'a>(context: Context<'a>, activity: &'a Activity) -> Program<'a> {
    understand(context, activity, None).unwrap_or_else(|refusals| refusals.draft)
}

impl<'a> Processes<'a> {
    /// Those that are `named` are wanted. Without any, those that have a process are, or at `first` all.
    pub fn new(
        context: Context<'a>,
        spec: &File,
        entry: &Entry,
        named: &[&'a Activity],
        is_first: bool,
    ) -> Self {
        let (model, specification) = (context.model, Specification::parse(&spec.source));
        let has_diagram = model.activities.iter().any(|own| own.origin == Origin::Drawn);
        let has_only_use_cases = model.machines.is_empty()
            && model.activities.iter().all(|own| own.origin >= Origin::UseCase);
        let is_named = |activity: &Activity| named.iter().any(|own| std::ptr::eq(*own, activity));
        let has_flows = |activity: &Activity| {
            matches!(activity.origin, Origin::Drawn | Origin::Inner)
                || !has_diagram && (activity.use_case.is_none() || has_only_use_cases)
        };
        let mut bearers = Map::<String, usize>::default();
        let (mut programs, mut called) = (Vec::new(), Set::default());
        for activity in &model.activities {
            if is_named(activity) || !activity.is_machine_behaviour && has_flows(activity) {
                let program = read(context, activity);
                called
                    .extend(program.notes.callees.iter().filter(|id| **id != activity.id).cloned());
                for key in activity.names().map(name_key).collect::<Set<_>>() {
                    *bearers.entry(key).or_default() += 1;
                }
                programs.push((activity, program));
            }
        }
        let written: Map<String, &String> =
            specification.entries.iter().map(|own| (name_key(&own.name), &own.name)).collect();
        let stated: Set<String> = entry.pairs.keys().map(|own| name_key(own)).collect();
        let is_alone = programs.len() == 1 && written.len() == 1;
        let candidates = programs.into_iter().map(|(activity, program)| {
            let paired = entry.pairs.iter().filter(|(_, name)| activity.has_name(name));
            let by_name = activity.names().map(name_key).filter(|key| !stated.contains(key));
            let mut keys = paired.map(|(process, _)| name_key(process)).chain(by_name);
            // The only process belongs to the only activity, whatever it is called.
            let is_only = is_alone
                || written.len() == 1 && entry.activity.iter().any(|own| activity.has_name(own));
            let only = written.values().next().filter(|_| is_only);
            let process = keys.find_map(|key| written.get(&key)).or(only).map(|&own| own.clone());
            let is_outermost = activity.origin != Origin::Inner
                && !called.contains(&activity.id)
                && entry.activity.as_ref().is_none_or(|name| activity.has_name(name));
            let is_wanted = match named {
                [] => process.is_some() || is_first && is_outermost,
                _ => is_named(activity),
            };
            Candidate { activity, program, process, is_outermost, is_wanted }
        });
        let (candidates, taken) = (candidates.collect(), written.keys().cloned().collect());
        Self { specification, pairs: OrderedMap::default(), candidates, taken, bearers }
    }

    /// The wanted activities and those that they call, or `all`.
    pub fn in_use(&self, all: bool) -> Vec<(&'a Activity, &Program<'a>)> {
        let wanted = self.candidates.iter().filter(|own| own.is_wanted);
        let called: Set<&String> = wanted.flat_map(|own| &own.program.notes.callees).collect();
        let is_used = |own: &&Candidate| all || own.is_wanted || called.contains(&own.activity.id);
        self.candidates.iter().filter(is_used).map(|own| (own.activity, &own.program)).collect()
    }

    pub fn left_out(&self) -> Vec<&'a Activity> {
        let without =
            self.candidates.iter().filter(|own| own.is_outermost && own.process.is_none());
        without.map(|own| own.activity).collect()
    }

    /// Notes that the candidate `at` now has the process `name`.
    fn pair(&mut self, at: usize, name: &str) {
        let Some(Candidate { activity, process, .. }) = self.candidates.get_mut(at) else { return };
        let is_unique = self.bearers.get(&name_key(&activity.name)) == Some(&1);
        if !is_unique || !activity.has_name(name) {
            let key = if is_unique { &activity.name } else { &activity.id };
            self.pairs.insert(name.to_owned(), key.clone());
        }
        *process = Some(name.to_owned());
        self.taken.insert(name_key(name));
    }

    pub fn add_skeletons(&mut self, spec: &mut File) {
        let in_modules = has_modules(&spec.text);
        for at in 0..self.candidates.len() {
            let lacks = |own: &&Candidate| own.is_wanted && own.process.is_none();
            let Some(own) = self.candidates.get(at).filter(lacks) else { continue };
            let name = process_name(own.activity, &self.taken);
            let text = skeleton(&name, &own.program);
            spec.text += &if in_modules { in_module(&name, &text) } else { text };
            spec.added += 1;
            self.pair(at, &name);
        }
    }

    /// Drafts the wanted activities that have no process, or only a skeleton that nobody has touched.
    /// Says what the user must know of them.
    pub fn add_drafts(&mut self, context: Context, spec: &mut File) -> Result<Vec<String>, Errors> {
        let (mut notes, mut drafts, no_words) = (Vec::new(), Vec::new(), Glossary::default());
        let mut all = self.drafts(context)?;
        let in_modules = has_modules(&spec.text) || all.values().any(|own| has_modules(&own.text));
        for at in 0..self.candidates.len() {
            let Some(own) = self.candidates.get(at).filter(|own| own.is_wanted) else { continue };
            let (activity, name) = (own.activity, &own.activity.name);
            // It may have been written before the glossary was filled in.
            let untouched = own.process.as_ref().and_then(|process| {
                let bare =
                    read(Context::new(context.model, &no_words, None, context.unguarded), activity);
                let texts = [&own.program, &bare].map(|program| skeleton(process, program));
                let mut texts =
                    texts.into_iter().flat_map(|text| [in_module(process, &text), text]);
                let old = texts.find(|text| spec.text.contains(text))?;
                let new = if in_modules { in_module(process, &old) } else { old.clone() };
                if new != old {
                    spec.text = spec.text.replacen(&old, &new, 1);
                }
                Some(new)
            });
            let Some(mut drafted) = all.remove(&activity.id) else { continue };
            let is_own = own.process.iter().any(|own| name_key(own) == name_key(&drafted.process));
            if own.process.is_some() && untouched.is_none() {
                notes.push(format!(
                    "`{name}` keeps its process, which is no empty one. Delete that to get a draft."
                ));
            } else if drafted.text.is_empty() {
                notes.push(format!("`{name}`: {}", drafted.caveats.join(" ")));
            } else if !is_own && self.taken.contains(&name_key(&drafted.process)) {
                notes.push(format!(
                    "`{name}` has no draft, since another process has the name `{}`.",
                    drafted.process
                ));
            } else {
                if !drafted.caveats.is_empty() {
                    notes.push(format!("`{name}`: {}", drafted.caveats.join(" ")));
                }
                untouched.iter().for_each(|text| spec.text = spec.text.replacen(text, "", 1));
                self.pair(at, &drafted.process);
                if in_modules {
                    drafted.text = in_module(&drafted.process, &drafted.text);
                }
                drafts.push(Drafted { is_paired: true, ..drafted });
            }
        }
        if !drafts.is_empty() {
            let gap = if spec.text.is_empty() { "" } else { "\n" };
            spec.text += &format!("{gap}{}", report::draft::specification(&drafts));
            spec.added += drafts.len();
            self.require_fit(spec)?;
            notes.push(format!(
                "A draft says what the diagram does, so the diagram meets it whatever its faults, and its `pre` leaves out the inputs on which something goes wrong. Read {}, and correct what is not intended.",
                spec.source.name
            ));
        }
        Ok(notes)
    }

    /// The drafts of the wanted activities, by their ids.
    fn drafts(&self, context: Context) -> Result<Map<String, Drafted>, Errors> {
        let wanted = self.candidates.iter().filter(|own| own.is_wanted);
        let selections: Vec<Option<String>> =
            match self.candidates.iter().all(|own| own.is_wanted == own.is_outermost) {
                true => wanted.take(1).map(|_| None).collect(),
                false => wanted.map(|own| Some(own.activity.id.clone())).collect(),
            };
        let mut all = Map::default();
        for activity in selections {
            let selection = Selection { activity, ..Selection::default() };
            let drafts = commands::draft(context, &selection, &Options::default())?;
            all.extend(drafts.into_iter().map(|own| (own.id.clone(), own)));
        }
        Ok(all)
    }

    fn require_fit(&self, spec: &File) -> Result<(), Diagnostic> {
        let errors = Specification::parse(&spec.as_source()).errors;
        match errors.first().filter(|_| self.specification.errors.is_empty()) {
            None => Ok(()),
            Some(error) => {
                let message = format!("the drafts do not fit into this file: {}", error.message);
                let help = "print them with `pathproof draft`, and add them by hand";
                Err(Diagnostic::new(message).in_file(&spec.source.name).help(help))
            }
        }
    }
}

fn skeleton(name: &str, program: &Program) -> String {
    // A specification must declare each word, and a number can stand for any value.
    let words = &program.notes.words;
    let is_word =
        |value: Value| matches!(value, Value::Enum(name) if words.iter().any(|own| *own == *name));
    let variables = program.process.variables.iter();
    let inputs = variables.filter(|variable| variable.role != Role::Unlisted).map(|variable| {
        let is_enum = matches!(variable.ty, Type::Enum(_));
        let holds_words = is_enum && variable.ty.values().into_iter().flatten().any(is_word);
        format!("{}: {}", variable.name, if holds_words { &Type::Int } else { &variable.ty })
    });
    let inputs = joined(inputs.chain(words.iter().map(|word| format!("{word}: int"))), ", ");
    format!("\nprocess {name}({inputs})\npre  true\npost {UNWRITTEN}\nend_process\n")
}

/// A file has modules throughout, or none.
fn has_modules(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("end_module"))
}

fn in_module(name: &str, process: &str) -> String {
    match has_modules(process) {
        true => process.to_owned(),
        false => format!("\nmodule {name}_module;\n{}end_module\n", process.trim_start()),
    }
}
