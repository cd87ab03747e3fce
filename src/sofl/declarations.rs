//! The types and constants that a module can see.

use super::check::{Checker, Logic, Scope};
use super::syntax::{Expr, Ident, Module, TypeExpr, TypeForm};
use super::{Problem, ProblemKind};
use crate::logic::{Evaluator, Name, OrderedMap, State, Term, Type};

const BASIC: [(&str, Type); 8] = [
    ("nat0", Type::Nat0),
    ("nat", Type::Nat),
    ("int", Type::Int),
    ("integer", Type::Int),
    ("real", Type::Real),
    ("double", Type::Real),
    ("bool", Type::Bool),
    ("boolean", Type::Bool),
];
const OTHER_WORDS: [&str; 11] = [
    "char",
    "string",
    "sign",
    "signal",
    "given",
    "universal",
    "set",
    "seq",
    "sequence",
    "map",
    "composed",
];

/// Whether `word` starts a type in any module.
pub fn is_type_word(word: &str) -> bool {
    BASIC.iter().map(|(name, _)| name).chain(&OTHER_WORDS).any(|name| *name == word)
}

/// A declaration that has a problem keeps it, so that each use fails for the same reason.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub(super) types: OrderedMap<String, Result<Type, Problem>>,
    pub(super) constants: OrderedMap<String, Result<Term, Problem>>,
    pub(super) functions: Vec<String>,
    /// Enumeration values that were declared without `<` and `>`.
    pub(super) bare_values: Vec<Name>,
}

impl Declarations {
    /// Adds the declarations of `module`, in an order in which each follows those that it uses.
    pub(super) fn declare(&mut self, module: &Module, problems: &mut Vec<Problem>) {
        self.functions.extend(module.functions.iter().map(|function| function.name.text.clone()));
        let ports =
            module.processes.iter().flat_map(|p| p.inputs.iter().chain(&p.outputs).flatten());
        for declared in module.types.iter().chain(&module.stores).chain(ports) {
            if let TypeForm::Enum(values, true) = &declared.ty.form {
                self.bare_values.extend(values.iter().map(|value| value.text.as_str().into()));
            }
        }
        repeated(module.types.iter().map(|declared| &declared.name), problems);
        let stores = module.stores.iter().map(|store| &store.name);
        repeated(module.constants.iter().map(|(name, _)| name).chain(stores), problems);

        let types = module
            .types
            .iter()
            .map(|declared| (&declared.name, type_names(&declared.ty), declared));
        for (name, declared) in in_order_of_use(types.collect(), problems) {
            let ty = self.resolve(&declared.ty);
            problems.extend(ty.clone().err().filter(|problem| problem.kind == ProblemKind::Error));
            self.types.insert(name.text.clone(), ty);
        }
        let constants =
            module.constants.iter().map(|(name, value)| (name, value.free_names(), value));
        for (name, value) in in_order_of_use(constants.collect(), problems) {
            let value = self.constant(value);
            problems
                .extend(value.clone().err().filter(|problem| problem.kind == ProblemKind::Error));
            self.constants.insert(name.text.clone(), value);
        }
    }

    /// Makes the declarations of another module visible as `module.name`.
    pub(super) fn import(&mut self, module: &str, other: &Self) {
        let own = |name: &str| (!name.contains('.')).then(|| format!("{module}.{name}"));
        self.types
            .extend(other.types.iter().filter_map(|(name, ty)| Some((own(name)?, ty.clone()))));
        let constants = other.constants.iter();
        self.constants
            .extend(constants.filter_map(|(name, value)| Some((own(name)?, value.clone()))));
    }

    /// The value of an expression over constants.
    pub fn constant(&self, expr: &Expr) -> Result<Term, Problem> {
        let scope = Scope::default();
        let term = Checker::new(self, &scope, Logic::Kleene).checked(expr, None)?;
        let state = State::default();
        Evaluator::new(&state).value(&term).map(Term::value).map_err(|_| {
            Problem::error(&expr.span, "this has no value").help("check its divisors and its size")
        })
    }

    pub fn resolve(&self, ty: &TypeExpr) -> Result<Type, Problem> {
        let unsupported = |construct: &str| Err(Problem::unsupported(&ty.span, construct));
        match &ty.form {
            TypeForm::Named(name) => self.named(name).unwrap_or_else(|| {
                if OTHER_WORDS.contains(&name.to_lowercase().as_str()) {
                    return Err(Problem::unsupported(&ty.span, &format!("the type `{name}`")));
                }
                let basic = BASIC.iter().map(|(name, _)| *name);
                let names = basic.chain(self.types.keys().map(String::as_str));
                let problem = Problem::error(&ty.span, format!("`{name}` is not a type"));
                Err(problem.suggest(name, names, "declare it in the module's `type` section"))
            }),
            TypeForm::Enum(values, _) => {
                let mut problems = Vec::new();
                repeated(values, &mut problems);
                let names = values.iter().map(|value| value.text.as_str().into());
                problems.pop().map_or_else(|| Ok(Type::Enum(names.collect())), Err)
            }
            TypeForm::Set(_) => unsupported("sets"),
            TypeForm::Seq(_) => unsupported("sequences"),
            TypeForm::Map(..) => unsupported("maps"),
            TypeForm::Record(..) => unsupported("records"),
            TypeForm::Product(_) => unsupported("tuples"),
            TypeForm::Union(_) => unsupported("union types"),
        }
    }

    pub(super) fn named(&self, name: &str) -> Option<Result<Type, Problem>> {
        let basic = || BASIC.iter().find(|(basic, _)| basic.eq_ignore_ascii_case(name));
        self.types.get(name).cloned().or_else(|| basic().map(|(_, ty)| Ok(ty.clone())))
    }

    /// Whether `name` means something without being a variable.
    pub fn declares(&self, name: &str) -> bool {
        self.constants.contains_key(name)
            || self.functions.iter().any(|function| function == name)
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

fn type_names(ty: &TypeExpr) -> Vec<&str> {
    crate::base::deep(|| match &ty.form {
        TypeForm::Named(name) => vec![name.as_str()],
        TypeForm::Enum(..) => Vec::new(),
        TypeForm::Set(inner) | TypeForm::Seq(inner) => type_names(inner),
        TypeForm::Map(key, value) => [type_names(key), type_names(value)].concat(),
        TypeForm::Record(base, fields) => {
            let inherited = base.iter().map(|base| base.text.as_str());
            inherited.chain(fields.iter().flat_map(|field| type_names(&field.ty))).collect()
        }
        TypeForm::Product(parts) | TypeForm::Union(parts) => {
            parts.iter().flat_map(type_names).collect()
        }
    })
}

/// Sorts declarations so that each follows those that it names, and reports cycles.
fn in_order_of_use<'a, T>(
    declarations: Vec<(&'a Ident, Vec<&str>, &'a T)>,
    problems: &mut Vec<Problem>,
) -> Vec<(&'a Ident, &'a T)> {
    let mut graph = petgraph::graph::DiGraph::<_, ()>::new();
    let nodes: OrderedMap<&str, _> = declarations
        .iter()
        .map(|(name, _, item)| (name.text.as_str(), graph.add_node((*name, *item))))
        .collect();
    for (user, (_, used, _)) in graph.node_indices().zip(&declarations) {
        for &used in used.iter().filter_map(|name| nodes.get(name)) {
            graph.add_edge(user, used, ());
        }
    }
    let mut order = Vec::new();
    for group in petgraph::algo::kosaraju_scc(&graph) {
        for &node in &group {
            let (name, item) = graph[node];
            if group.len() > 1 || graph.contains_edge(node, node) {
                let message = format!("`{}` is defined in terms of itself", name.text);
                problems.push(Problem::error(&name.span, message).help("remove the circular use"));
            } else {
                order.push((name, item));
            }
        }
    }
    order
}
