//! The entries that a glossary lacks.

use toml_edit::{Item, TableLike};

use super::file::{File, table};
use crate::base::Diagnostic;
use crate::base::text::{folded, name_key, one_line};
use crate::logic::{Map, Set};
use crate::model::Activity;
use crate::program::{
    Context, Glossary, Glossed, OpenWord, Program, UNFILLED, machines, open_words,
};
use crate::report::text::harmless;
use crate::sofl::Specification;

pub const GLOSSARY: &str =
    "# Replace each \"?\" with what the words mean, in the names of the specification:
#   an action      \"balance := balance - amount\", or \"skip\" if it changes nothing
#   a decision     the condition for its `yes` flow, such as \"amount <= balance\"
#   a guard        its condition, or \"else\"
#   flows          \"merge\" if the step goes on after any one that enters it, \"join\" if it waits for all
# Until then a step may change anything, and nothing can be proved. Once you have explained those that
# do change something, `pathproof init DIAGRAM --prose skip` writes \"skip\" for all the others.
";

pub const MACHINE_GLOSSARY: &str =
    "# Replace each \"?\" with what the words mean:
#   an action      \"count := count + 1\", \"send Open to Barrier\", or \"skip\" if it changes nothing
#   a decision     the condition for its `yes` transition, such as \"count < 3\"
#   a guard        its condition, or \"else\"
# Until then an action may change its machine's variables, and a guard may be true or false.
";

/// A text without a meaning, and the table that its entry belongs in.
pub struct Wanted {
    /// `activity` or `machine`, and which one.
    kind: &'static str,
    owner: String,
    word: OpenWord,
    is_listed: bool,
}

impl Wanted {
    fn new(
        (kind, name, id): (&'static str, &str, &str),
        drawn: &impl Glossed,
        word: OpenWord,
        glossary: &Glossary,
    ) -> Self {
        let owner = if name_key(name).is_empty() { id.to_owned() } else { one_line(name) };
        Self { kind, owner, is_listed: glossary.lists(drawn, word.section, &word.keys()), word }
    }

    pub fn all(
        context: Context,
        programs: &[(&Activity, &Program)],
        with_machines: bool,
    ) -> Result<Vec<Self>, Vec<Diagnostic>> {
        let mut all = Vec::new();
        for (activity, program) in programs {
            let name = activity.hosts.first().unwrap_or(&activity.name);
            // Several use cases may have one name.
            let name = if activity.use_case.is_some() { &activity.id } else { name };
            let owner = ("activity", name.as_str(), activity.id.as_str());
            let words = open_words(program).into_iter();
            all.extend(words.map(|word| Self::new(owner, *activity, word, context.glossary)));
        }
        if !with_machines {
            return Ok(all);
        }
        let drawn: Map<&String, _> =
            context.model.machines.iter().map(|own| (&own.id, own)).collect();
        for system in machines::systems(context, &[], None)? {
            let notes = system.map_or_else(|refused| refused.notes, |ensemble| ensemble.notes);
            for (id, word) in machines::open_words(&notes) {
                let Some(&machine) = drawn.get(&id) else { continue };
                all.push(Self::new(
                    ("machine", &machine.name, &id),
                    machine,
                    word,
                    context.glossary,
                ));
            }
        }
        Ok(all)
    }
}

/// Writes `skip` for the step `word` wherever the glossary still has "?" for it in `owner`. Says whether it had.
fn confirm(tables: &mut dyn TableLike, owner: &str, word: &OpenWord) -> bool {
    let mut found = false;
    for (key, item) in tables.iter_mut() {
        if let Some(inner) = item.as_table_like_mut() {
            let leads_there = ["activity", "machine", "actions", owner]
                .iter()
                .any(|own| name_key(own) == name_key(&key));
            found |= leads_there && confirm(inner, owner, word);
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

/// Adds the words that are not listed. Where the user `confirms` it, the steps that name none of its results are `skip`.
pub fn add_words(
    words: &mut File,
    wanted: Vec<Wanted>,
    confirms: Option<&Specification>,
) -> Result<(), Diagnostic> {
    let (mut document, mut seen) = (words.document()?, Set::default());
    // Comments that no entry follows would move to the end of the file.
    let head =
        if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    for Wanted { kind, owner, word, is_listed } in wanted {
        let is_confirmed = confirms.is_some_and(|specification| word.may_be_skipped(specification));
        if is_listed {
            words.added +=
                usize::from(is_confirmed && confirm(document.as_table_mut(), &owner, &word));
            continue;
        }
        // An activity and a machine of one name share their entries.
        if !seen.insert((name_key(&owner), word.section, folded(&word.key))) {
            continue;
        }
        let section = table(document.as_table_mut(), kind)
            .and_then(|all| table(all, &owner))
            .and_then(|own| table(own, word.section.name()));
        let Some(section) = section else { continue };
        let remark = word.remark.map(|remark| format!("  # {}", harmless(&one_line(&remark))));
        let meaning = toml_edit::Value::from(if is_confirmed { "skip" } else { UNFILLED });
        section.insert(&word.key, Item::Value(meaning.decorated(" ", remark.unwrap_or_default())));
        words.added += 1;
    }
    words.text = format!("{head}{}{document}", if words.old.is_none() { "\n" } else { "" });
    Ok(())
}
