//! The variables that belong to all machines: a specification's stores, and the glossary's `[shared]`.

use std::sync::Arc;

use crate::base::Diagnostic;
use crate::logic::{OrderedMap, Type};
use crate::outcome::{Code, Finding};
use crate::program::Context;
use crate::program::glossary::Entry;
use crate::program::text::Text;
use crate::sofl::{Declarations, Invariant, Unusable, parse_type};

#[derive(Default)]
pub struct Shared {
    pub variables: OrderedMap<String, Type>,
    pub invariants: Vec<Invariant>,
    pub declarations: Arc<Declarations>,
    /// What the specification says of its stores, and has no meaning here.
    pub reasons: Vec<Finding>,
}

impl Shared {
    pub fn of(context: Context) -> Result<Self, Vec<Diagnostic>> {
        let mut shared = Self::default();
        let mut errors: Vec<Diagnostic> =
            context.specification.iter().flat_map(|own| own.errors.clone()).collect();
        for module in context.specification.iter().flat_map(|own| &own.modules) {
            let module = match module {
                Ok(module) => module,
                Err(Unusable::Invalid(own)) => {
                    errors.extend(own.iter().cloned());
                    continue;
                }
                Err(Unusable::Unsupported(own)) => {
                    let finding = |own| Finding::from_diagnostic(Code::Unsupported, own);
                    shared.reasons.extend(own.iter().map(finding));
                    continue;
                }
            };
            for store in &module.variables {
                errors.extend(shared.add(&store.name, &store.ty).map(|error| Diagnostic {
                    file: context.specification.map(|own| own.file.clone()),
                    ..error
                }));
            }
            // A module has those of its parent too.
            for invariant in &module.invariants {
                if shared.invariants.iter().all(|known| known.before != invariant.before) {
                    shared.invariants.push(invariant.clone());
                }
            }
            Arc::make_mut(&mut shared.declarations).adopt(&module.declarations);
        }
        for entry in context.glossary.shared() {
            match shared.type_in(entry) {
                Ok(ty) => errors.extend(shared.add(entry.key.trim(), &ty).map(|error| {
                    Diagnostic { message: error.message, help: error.help, ..entry.place.clone() }
                })),
                Err(error) => errors.push(error),
            }
        }
        crate::program::notes::keep_once(&mut errors);
        if errors.is_empty() { Ok(shared) } else { Err(errors) }
    }

    fn add(&mut self, name: &str, ty: &Type) -> Option<Diagnostic> {
        let known =
            self.variables.insert(name.to_owned(), ty.clone()).filter(|known| known != ty)?;
        let message = format!("the shared variable `{name}` is both `{known}` and `{ty}`");
        Some(Diagnostic::new(message).help("give it one type"))
    }

    /// The type that a glossary's `entry` gives a variable.
    pub fn type_in(&self, entry: &Entry) -> Result<Type, Diagnostic> {
        let ty = parse_type(&entry.value).and_then(|ty| self.declarations.resolve(&ty));
        ty.map_err(|problem| {
            let owner = format!("variable `{}`", entry.key);
            Text { owner, ..Text::default() }.or_entry(Some(entry)).diagnostic(&problem)
        })
    }

    /// The positions of the variables that `invariant` speaks of.
    pub fn named_in(&self, invariant: &Invariant) -> Vec<usize> {
        let vars = invariant.before.vars();
        vars.iter().filter_map(|var| self.variables.get_index_of(var.name())).collect()
    }
}
