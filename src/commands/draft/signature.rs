//! The inputs, stores and outputs of an activity that has no specification.

use crate::base::closure;
use crate::base::text::{joined, name_key};
use crate::commands::uses::{is_left_over, uses};
use crate::logic::{OrderedMap, Set, Type, Var};
use crate::model::Activity;
use crate::program::Statement;
use crate::sofl::parse_formula;
use crate::system::{Net, PlaceId, TransitionId};

/// Each variable by its name.
#[derive(Default)]
pub struct Signature {
    inputs: OrderedMap<String, Type>,
    stores: OrderedMap<String, Type>,
    outputs: OrderedMap<String, Type>,
    /// The names that the diagram uses as values.
    words: Vec<String>,
}

/// A name for the process of `activity` that is not among `taken`.
pub fn process_name(activity: &Activity, taken: &Set<String>) -> String {
    // The id of a use case is free where its name is not, and pairs them too.
    let is_taken = activity.use_case.is_some() && taken.contains(&name_key(&activity.name));
    let words = if is_taken { &activity.id } else { &activity.name }
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let name = joined(words, "_").to_lowercase();
    let name = if is_name(&name) && name != "process" { name } else { format!("do_{name}") };
    let numbered = (2..=taken.len() + 2).map(|number| format!("{name}_{number}"));
    [name.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(&name_key(name)))
        .unwrap_or(name)
}

fn is_name(text: &str) -> bool {
    parse_formula(text).is_ok_and(|expr| expr.as_name() == Some(text))
}

/// Whether no step sets or reads `var` before an `input` does, which then shows where it arrives.
fn arrives(net: &Net, var: &Var) -> bool {
    let asks =
        |own: &Statement| matches!(own, Statement::Choose { .. }) && own.written().contains(&var);
    let touches = |own: &Statement| uses(own, var) || own.written().contains(&var);
    let takers = |places: &[PlaceId]| {
        places.iter().flat_map(|&own| net.places[own].takers.clone()).collect::<Vec<_>>()
    };
    let first =
        |step: TransitionId| net.transitions[step].statements.iter().find(|own| touches(own));
    let early =
        closure(takers(&net.start.places().collect::<Vec<_>>()), |step| match first(step) {
            Some(_) => Vec::new(),
            None => takers(&net.transitions[step].gives),
        });
    early.into_iter().all(|step| first(step).is_none_or(asks))
}

impl Signature {
    /// `net` is the activity as it is read without a specification.
    pub fn of(net: &Net) -> Self {
        let mut all = Self { words: net.notes.words.clone(), ..Self::default() };
        let is_own = |var: &&Var| var.is_named() && is_name(var.name());
        let statements = || net.transitions.rows().flat_map(|step| &step.statements);
        let mut assigned = OrderedMap::<&str, &Var>::default();
        for statement in statements() {
            if let Statement::Choose { vars, .. } = statement {
                for (var, ty) in vars.iter().filter(|(var, _)| is_own(&var) && arrives(net, var)) {
                    all.inputs.entry(var.name().to_owned()).or_insert(ty.clone());
                }
            } else {
                let own = statement.written().into_iter().filter(is_own);
                assigned
                    .extend(own.filter(|var| var.symbol().scope == 0).map(|var| (var.name(), var)));
            }
        }
        for variable in net.process.variables.iter().filter(|own| is_name(&own.name)) {
            match assigned.get(variable.name.as_str()) {
                Some(var) if !all.inputs.contains_key(&variable.name) => {
                    let ty = variable.ty.join(var.ty()).unwrap_or(variable.ty.clone());
                    all.stores.insert(variable.name.clone(), ty)
                }
                _ => all.inputs.insert(variable.name.clone(), variable.ty.clone()),
            };
        }
        assigned
            .retain(|name, _| !all.inputs.contains_key(*name) && !all.stores.contains_key(*name));
        let is_output = |name: &str, var| net.notes.shown.contains(name) || is_left_over(net, var);
        if !all.stores.is_empty() || assigned.iter().any(|(name, var)| is_output(name, var)) {
            assigned.retain(|name, var| is_output(name, var));
        }
        all.outputs =
            assigned.iter().map(|(name, var)| (name.to_string(), var.ty().clone())).collect();
        all
    }

    /// The process, with the `conditions` as its `pre` and `post` lines.
    pub fn process(&self, name: &str, conditions: &str) -> String {
        // Besides the words that a diagram names, a variable may hold one that it does not.
        let declared = |(name, ty): (&String, &Type)| {
            format!("{name}: {ty}").replace("<any other>", "<any_other>")
        };
        let listed = |all: &OrderedMap<String, Type>| joined(all.iter().map(declared), ", ");
        let head = format!("process {name}({}) {}", listed(&self.inputs), listed(&self.outputs));
        let lines = textwrap::Options::new(100).subsequent_indent("    ").break_words(false);
        let head = textwrap::fill(&head.replace(": ", ":\u{A0}"), lines).replace('\u{A0}', " ");
        let stores =
            joined(self.stores.iter().map(|own| format!("wr {}", declared(own))), "\n    ");
        let stores = if stores.is_empty() { stores } else { format!("ext {stores}\n") };
        format!("{}\n{stores}{conditions}end_process\n", head.trim_end())
    }

    /// `process` in a module that gives the diagram's words their values.
    pub fn module(&self, name: &str, process: &str) -> String {
        let value = |word: &String| {
            let first = self.words.iter().find(|own| own.to_lowercase() == word.to_lowercase());
            format!("  {word} = <{}>;\n", first.unwrap_or(word))
        };
        let constants: String = self.words.iter().map(value).collect();
        let constants =
            if constants.is_empty() { constants } else { format!("const\n{constants}\n") };
        format!("module {name}_draft;\n{constants}{process}end_module\n")
    }

    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }
}
