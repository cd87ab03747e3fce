//! The types, constants and functions that a module can see.

use super::problem::{Problem, ProblemKind};
use super::syntax::Ident;
use crate::logic::{Function, Name, OrderedMap, Term, Type};

/// A declaration that has a problem keeps it, so that each use fails for the same reason.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub(super) types: OrderedMap<String, Result<Type, Problem>>,
    pub(super) constants: OrderedMap<String, Result<Term, Problem>>,
    pub(super) functions: OrderedMap<String, Result<Function, Problem>>,
    /// Enumeration values that were declared without `<` and `>`.
    pub(super) bare_values: Vec<Name>,
    /// What every process must report: type invariants without a meaning, and warnings.
    pub(super) shared_problems: Vec<Problem>,
}

impl Declarations {
    /// Makes the declarations of another module visible as `module.name`.
    pub(super) fn import(&mut self, module: &str, other: &Self) {
        fn qualified<'a, T: Clone>(
            module: &'a str,
            all: &'a OrderedMap<String, T>,
        ) -> impl Iterator<Item = (String, T)> {
            all.iter()
                .filter(|(name, _)| !name.contains('.'))
                .map(move |(name, item)| (format!("{module}.{name}"), item.clone()))
        }
        self.types.extend(qualified(module, &other.types));
        self.constants.extend(qualified(module, &other.constants));
        self.functions.extend(qualified(module, &other.functions));
        self.shared_problems.extend(
            other
                .shared_problems
                .iter()
                .filter(|problem| problem.kind != ProblemKind::Suspicious)
                .cloned(),
        );
    }

    /// Adds those of another module. A name that the two give different meanings has none.
    pub fn adopt(&mut self, other: &Self) {
        fn merge<T: Clone + PartialEq>(
            own: &mut OrderedMap<String, Result<T, Problem>>,
            other: &OrderedMap<String, Result<T, Problem>>,
        ) {
            for (name, meaning) in other {
                let known = own.entry(name.clone()).or_insert_with(|| meaning.clone());
                if known != meaning {
                    let problem = Problem::error(&(0..0), format!("two modules declare `{name}`"));
                    *known = Err(problem.help("rename one of them"));
                }
            }
        }
        merge(&mut self.types, &other.types);
        merge(&mut self.constants, &other.constants);
        merge(&mut self.functions, &other.functions);
        self.bare_values.extend(other.bare_values.iter().cloned());
    }

    /// Whether `name` means something without being a variable.
    pub fn declares(&self, name: &str) -> bool {
        self.constants.contains_key(name)
            || self.functions.contains_key(name)
            || self.bare_values.iter().any(|value| **value == *name)
    }

    pub fn constant_names(&self) -> impl Iterator<Item = &str> {
        self.constants.keys().map(String::as_str)
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.types.values().flatten()
    }
}

/// Reports each name that is declared a second time.
pub(super) fn repeated<'a>(
    names: impl IntoIterator<Item = &'a Ident>,
    problems: &mut Vec<Problem>,
) {
    let mut seen = crate::logic::Set::default();
    for name in names.into_iter().filter(|name| !seen.insert(&name.text)) {
        let problem = Problem::error(&name.span, format!("`{}` is declared twice", name.text));
        problems.push(problem.help("rename or remove one of them"));
    }
}
