//! The command that repeats a run.

use crate::base::text::joined;
use crate::model::Model;
use crate::outcome::{Counterexample, Outcome};

/// What `pathproof run` needs in order to read the files as this run did.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The files and options.
    pub arguments: Vec<String>,
    /// Whether the files hold more than one pair, so that the command must name it.
    pub names_pair: bool,
    /// Names that several activities bear.
    pub ambiguous: Vec<String>,
    /// The options that only a run of state machines needs.
    pub system: Vec<String>,
}

impl Invocation {
    /// The words of the command, each quoted for a shell; an option and its value are one word.
    fn words(&self, subject: Vec<String>, run: &Counterexample) -> Vec<String> {
        let mut words = vec!["pathproof run".to_owned()];
        words.extend(self.arguments.iter().map(|word| shell_word(word)).chain(subject));
        words.extend(run.initial.0.iter().filter_map(|(name, value)| {
            Some(option("set", &format!("{name}={}", value.as_ref()?)))
        }));
        words.extend(run.witness.inputs.iter().map(|value| option("input", &value.to_string())));
        words.extend(choices(&run.witness));
        words.extend(run.stops_after.map(|steps| option("steps", &steps.to_string())));
        words
    }

    /// For the system that `--machine` finds by this `name`.
    pub fn of_system(&self, name: &str, run: &Counterexample) -> Vec<String> {
        self.words([vec![option("machine", name)], self.system.clone()].concat(), run)
    }

    pub fn of_activity(&self, outcome: &Outcome, run: &Counterexample) -> Vec<String> {
        let mut words = Vec::new();
        if self.names_pair {
            let plain = |name: &&String| {
                !self.ambiguous.contains(name)
                    && !name.is_empty()
                    && !name.contains(char::is_control)
            };
            words.extend(
                outcome
                    .activity
                    .iter()
                    .map(|(id, name)| option("activity", Some(name).filter(plain).unwrap_or(id))),
            );
            words.extend(outcome.process.iter().map(|name| option("process", name)));
        }
        self.words(words, run)
    }

    /// Adds an option that bears on the runs of state machines.
    pub fn add(&mut self, name: &str, value: &str) {
        self.system.push(option(name, value));
    }
}

/// What `--machine` calls a system: its top capsule, or else its `first` instance.
pub fn system_key<'a>(model: &Model, name: &'a str, first: Option<&'a String>) -> &'a str {
    let has_capsules = model.classes.classes.rows().any(|class| class.is_capsule);
    first.filter(|_| !has_capsules).map_or(name, String::as_str)
}

fn option(name: &str, value: &str) -> String {
    format!("--{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(value))
}

/// The `--choose` options of a run, short enough to go on separate lines. `2x30` is thirty times 2.
pub fn choices(witness: &crate::outcome::Witness) -> Vec<String> {
    let runs = witness.choices.chunk_by(usize::eq).filter_map(|same| {
        Some(if same.len() > 2 {
            format!("{}x{}", same.first()?, same.len())
        } else {
            joined(same, ",")
        })
    });
    runs.collect::<Vec<_>>().chunks(12).map(|some| format!("--choose {}", some.join(","))).collect()
}

/// Double quotes where they are enough, since every shell on Windows takes those too.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=./,:+".contains(c);
    match word {
        _ if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
        _ if cfg!(windows) || !word.contains(['"', '$', '`', '\\', '!']) => {
            format!("\"{}\"", word.replace('"', "\\\""))
        }
        _ => shlex::try_quote(word).map(String::from).unwrap_or_default(),
    }
}
