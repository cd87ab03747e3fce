//! Explicit functions. A call has a value only if its evaluation ends with one of the result's type.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::{Name, Node, Op, Stage, Term, Type, Var};

#[derive(Clone)]
pub struct Function(Arc<Definition>);

pub struct Definition {
    pub name: Name,
    /// Each with its declared type.
    pub parameters: Vec<(Var, Type)>,
    pub result: Type,
    body: OnceLock<Body>,
}

pub struct Body {
    /// The parameters' types and the precondition, in the total reading.
    pub requires: Term,
    pub value: Term,
    /// That a call has a value, in the total reading.
    pub returns: Term,
    pub is_recursive: bool,
}

impl Function {
    /// A function without a body yet, so that its body can call it.
    pub fn declare(
        name: &str,
        parameters: impl IntoIterator<Item = (String, Type)>,
        result: Type,
    ) -> Self {
        let parameters = parameters
            .into_iter()
            .map(|(name, ty)| (Var::new(&name, &ty, Stage::Bound(0)), ty))
            .collect();
        Self(Arc::new(Definition { name: name.into(), parameters, result, body: OnceLock::new() }))
    }

    pub fn define(&self, pre: &Term, value: Term, is_recursive: bool) {
        let requires = Term::and(
            self.parameters.iter().map(|(var, ty)| ty.admits(var.term())).chain([pre.clone()]),
        )
        .is_true();
        let returns =
            Term::and([requires.clone(), value.is_defined(), self.result.admits(&value).is_true()]);
        self.body.get_or_init(|| Body { requires, value, returns, is_recursive });
    }

    pub fn body(&self) -> Option<&Body> {
        self.body.get()
    }

    pub fn call(&self, arguments: impl IntoIterator<Item = Term>) -> Term {
        Term::app(
            Op::Call,
            [Term::intern(Node::Function(self.clone()), self.result.carrier())]
                .into_iter()
                .chain(arguments),
        )
    }
}

impl std::ops::Deref for Function {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.0
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Function {}

/// By name, so that no order depends on an address.
impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Term {
    /// Whether evaluating this can call `function`, as far as the bodies are known.
    pub fn reaches(&self, function: &Function) -> bool {
        let (mut seen, mut pending) = (super::Set::default(), vec![self.clone()]);
        while let Some(term) = pending.pop() {
            for (callee, _) in Term::all_subterms([&term]).into_iter().filter_map(Term::as_call) {
                if let Some(body) = callee.body().filter(|_| !seen.contains(callee)) {
                    pending.extend([body.value.clone(), body.returns.clone()]);
                }
                seen.insert(callee.clone());
            }
        }
        seen.contains(function)
    }

    /// The function that a `Call` or a `Returns` is about, and its arguments.
    pub fn as_call(&self) -> Option<(&Function, &[Term])> {
        let (first, arguments) = self.args().split_first()?;
        match first.node() {
            Node::Function(function) => Some((function, arguments)),
            _ => None,
        }
    }
}
