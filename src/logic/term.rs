//! Shared terms. Equal terms are one allocation, so comparing and hashing take constant time and
//! `x := x + x` repeated n times makes n nodes, not 2^n.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::{Function, Name, Op, OrderedSet, Set, Type, Value};

#[derive(Clone)]
pub struct Term(Arc<Shared>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Value(Value),
    Var(Symbol),
    App(Op, Vec<Term>),
    /// The first operand of a call.
    Function(Function),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub name: Name,
    /// Tells the locals of one call from those of another; 0 outside calls.
    pub scope: u32,
    pub stage: Stage,
    /// Whether the variable can be without a value.
    pub optional: bool,
    /// Set in the bool that says whether a variable of this type has a value.
    pub flag_of: Option<Type>,
}

/// Which of a variable's values a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// The value now; in a postcondition, the final value.
    Current,
    /// The initial value of an input or `rd` store, written plain.
    Given,
    /// The initial value of a `wr` store, written `~x`.
    Old,
    /// The value when the run last entered the loop in question.
    OnEntry,
    /// A value that the prover leaves open.
    Fresh(u32),
    /// A parameter, or the variable of a binder. One further in has a higher level.
    Bound(u32),
}

#[derive(PartialEq, Eq)]
struct Shared {
    hash: u64,
    node: Node,
    ty: Type,
    /// The bound variables of binders around it that an application uses.
    free: Vec<Term>,
    has_data: bool,
}

impl Hash for Shared {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

#[derive(Default)]
struct Pool {
    terms: OrderedSet<Arc<Shared>>,
    sweep_at: usize,
}

impl Pool {
    /// Frees unused terms, parents first, so that no drop recurses.
    fn sweep(&mut self) {
        let mut kept = Vec::new();
        while let Some(term) = self.terms.pop() {
            if Arc::strong_count(&term) > 1 {
                kept.push(term);
            }
        }
        self.terms.extend(kept.into_iter().rev());
        self.sweep_at = (2 * self.terms.len()).max(1 << 16);
    }
}

static POOL: LazyLock<Mutex<Pool>> = LazyLock::new(Mutex::default);

impl Term {
    pub(super) fn intern(node: Node, ty: Type) -> Self {
        let hash = rustc_hash::FxBuildHasher.hash_one(&node);
        let (mut free, mut has_data) = (Vec::new(), !ty.is_plain());
        if let Node::App(op, args) = &node {
            let bound = op.bound(args);
            for (at, arg) in args.iter().enumerate().skip(bound.len()) {
                has_data |= arg.has_data() || matches!(op, Op::Bind(_) | Op::Call | Op::Returns);
                for var in
                    arg.free().iter().filter(|var| at + 1 < args.len() || !bound.contains(var))
                {
                    if !free.contains(var) {
                        free.push(var.clone());
                    }
                }
            }
        }
        let shared = Shared { hash, node, ty, free, has_data };
        let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = pool.terms.get(&shared) {
            return Self(known.clone());
        }
        let shared = Arc::new(shared);
        pool.terms.insert(shared.clone());
        if pool.terms.len() > pool.sweep_at {
            pool.sweep();
        }
        Self(shared)
    }

    pub fn node(&self) -> &Node {
        &self.0.node
    }

    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The variables in it that a binder around it binds. A term without any is closed.
    pub fn free(&self) -> &[Term] {
        if self.level().is_some() { std::slice::from_ref(self) } else { &self.0.free }
    }

    /// Whether it has more than numbers, bools and enumerations.
    pub fn has_data(&self) -> bool {
        self.0.has_data
    }

    pub fn as_value(&self) -> Option<&Value> {
        match self.node() {
            Node::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&super::Number> {
        self.as_value()?.as_number()
    }

    /// Whether this is the literal `truth`.
    pub fn is(&self, truth: bool) -> bool {
        self.as_value() == Some(&Value::Bool(truth))
    }

    pub fn as_var(&self) -> Option<Var> {
        matches!(self.node(), Node::Var(_)).then(|| Var { term: self.clone() })
    }

    pub fn as_app(&self) -> Option<(Op, &[Term])> {
        match self.node() {
            Node::App(op, args) => Some((*op, args)),
            _ => None,
        }
    }

    pub fn args(&self) -> &[Term] {
        self.as_app().map_or(&[], |(_, args)| args)
    }

    /// The operands of a comparison.
    pub fn as_comparison(&self) -> Option<(Op, &Term, &Term)> {
        match self.as_app()? {
            (op, [left, right]) if op.negated().is_some() => Some((op, left, right)),
            _ => None,
        }
    }

    /// The parts that a conjunction, however nested, consists of.
    pub fn conjuncts(&self) -> Vec<Term> {
        let (mut found, mut seen, mut stack) = (Vec::new(), Set::default(), vec![self]);
        while let Some(term) = stack.pop() {
            match term.as_app() {
                _ if term.is(true) || !seen.insert(term) => {}
                Some((Op::And | Op::AndThen, args)) => stack.extend(args.iter().rev()),
                _ => found.push(term.clone()),
            }
        }
        found
    }

    /// `And` or `Or` with the parts, if this is a conjunction, a disjunction or the negation of one.
    pub fn junction(&self) -> Option<(Op, Vec<Term>)> {
        match self.as_app()? {
            (Op::And | Op::AndThen, parts) => Some((Op::And, parts.to_vec())),
            (Op::Or | Op::OrElse, parts) => Some((Op::Or, parts.to_vec())),
            (Op::Not, [inner]) => {
                let (op, parts) = inner.junction()?;
                let dual = if op == Op::And { Op::Or } else { Op::And };
                Some((dual, parts.iter().map(Term::negated).collect()))
            }
            _ => None,
        }
    }

    /// Every closed subterm of `terms` once, parts before wholes.
    pub fn subterms<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<&'a Term> {
        let mut found = Self::all_subterms(terms);
        found.retain(|term| term.free().is_empty());
        found
    }

    /// The same with the open ones, which mean nothing on their own.
    pub fn all_subterms<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<&'a Term> {
        let (mut found, mut seen) = (Vec::new(), Set::default());
        let mut stack: Vec<_> = terms.into_iter().map(|term| (term, false)).collect();
        stack.reverse();
        while let Some((term, parts_done)) = stack.pop() {
            if parts_done {
                found.push(term);
            } else if seen.insert(term) {
                stack.push((term, true));
                stack.extend(term.args().iter().rev().map(|arg| (arg, false)));
            }
        }
        found
    }

    pub fn vars(&self) -> Vec<Var> {
        Self::subterms([self]).into_iter().filter_map(Term::as_var).collect()
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// A term that is a variable.
#[derive(Clone, Debug)]
pub struct Var {
    term: Term,
}

impl Var {
    pub fn new(name: &str, ty: &Type, stage: Stage) -> Self {
        let symbol = Symbol { name: name.into(), scope: 0, stage, optional: false, flag_of: None };
        Self::of(symbol, ty)
    }

    pub fn of(symbol: Symbol, ty: &Type) -> Self {
        Self { term: Term::intern(Node::Var(symbol), ty.carrier()) }
    }

    pub fn term(&self) -> &Term {
        &self.term
    }

    pub fn ty(&self) -> &Type {
        self.term.ty()
    }

    pub fn symbol(&self) -> &Symbol {
        match self.term.node() {
            Node::Var(symbol) => symbol,
            _ => unreachable!("only `of` and `as_var` make a variable"),
        }
    }

    pub fn name(&self) -> &str {
        &self.symbol().name
    }

    /// Whether the user wrote its name. Those that Pathproof makes up have a space or a `~`.
    pub fn is_named(&self) -> bool {
        !self.name().contains([' ', '~'])
    }

    pub fn stage(&self) -> Stage {
        self.symbol().stage
    }

    pub fn at(&self, stage: Stage) -> Self {
        Self::of(Symbol { stage, ..self.symbol().clone() }, self.ty())
    }

    /// The same variable, but starting without a value.
    pub fn optional(&self) -> Self {
        Self::of(Symbol { optional: true, ..self.symbol().clone() }, self.ty())
    }

    /// The bool that says whether this variable has a value, if it can be without one.
    pub fn flag(&self) -> Option<Self> {
        self.symbol().optional.then(|| {
            let flag_of = Some(self.ty().clone());
            Self::of(Symbol { optional: false, flag_of, ..self.symbol().clone() }, &Type::Bool)
        })
    }

    /// The variable that this is the flag of.
    pub fn flagged(&self) -> Option<Self> {
        let ty = self.symbol().flag_of.as_ref()?;
        Some(Self::of(Symbol { optional: true, flag_of: None, ..self.symbol().clone() }, ty))
    }

    pub fn has_value(&self) -> Term {
        self.flag().map_or_else(|| Term::bool(true), |flag| flag.term)
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

impl Eq for Var {}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.term.hash(state);
    }
}

/// Lets a map keyed by variables be searched with a term.
impl std::borrow::Borrow<Term> for Var {
    fn borrow(&self) -> &Term {
        &self.term
    }
}
