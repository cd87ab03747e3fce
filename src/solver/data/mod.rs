//! Terms over collections, records and functions, lowered to terms over numbers and bools.
//!
//! A collection is what can be asked of it: whether it has a key, and what is at a key. In the
//! general reading the answers for a variable are unknown functions of a *handle*, a number that
//! stands for its value. Every fact that is added is true when handles number all values, so a proof
//! holds. In the small reading a variable is a few slots: nothing is proved there, but every model
//! can be read as values.

mod calls;
mod chains;
mod collections;
mod counting;
mod handles;
mod instances;
mod operators;
mod order;
mod small;

use std::rc::Rc;

pub use chains::{cases, has_chain};
pub use instances::Instances;

use crate::base::deep;
use crate::logic::{Function, Map, Node, Op, OrderedMap, Stage, Term, Type, Value, Var};

/// A lowered value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Lowered {
    /// What an undefined lookup gives: 0, false or empty, as is needed.
    Blank,
    Scalar(Term),
    Record(Vec<Lowered>),
    Many(Shared<Many>),
}

/// A set, a sequence or a map.
pub struct Many {
    ty: Type,
    handle: Option<Term>,
    keys: Keys,
    /// Of a sequence.
    len: Option<Term>,
    /// Of a sequence or a map.
    at: Option<Lookup>,
}

type Sources = Rc<dyn Fn(&mut Lowering) -> Vec<Source>>;
type Lookup = Shared<dyn Fn(&mut Lowering, &Lowered) -> Lowered>;

#[derive(Clone)]
struct Keys {
    has: Lookup,
    /// All the keys, with fresh variables at each call.
    each: Sources,
    /// How many there are, where that follows from how they were made. It ignores its key.
    count: Option<Lookup>,
}

/// The key for each value of `vars` that satisfies `when`.
#[derive(Clone)]
struct Source {
    vars: Vec<Var>,
    when: Term,
    key: Lowered,
}

/// Compared by address.
pub struct Shared<T: ?Sized>(Rc<T>);

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Shared<T> {}

impl<T: ?Sized> std::hash::Hash for Shared<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).cast::<()>().hash(state);
    }
}

impl<T: ?Sized> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// What the bound variables stand for.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Scope {
    bound: Vec<(Term, Lowered)>,
    /// The recursive calls that it lies in.
    calls: usize,
    /// In the small reading, whether a call that is too deep to open counts as having a value.
    hopeful: bool,
}

#[derive(Default)]
pub struct Lowering {
    /// The slots of each variable in the small reading; `None` in the general one.
    slots: Option<usize>,
    done: Map<(Term, Scope), Lowered>,
    looked_up: Map<(Lookup, Lowered), Lowered>,
    symbols: Map<(String, Type), Term>,
    /// By a term that they are about, so that a query gets only those that it needs.
    facts: Map<Term, Vec<Term>>,
    /// The closed handles that some function is applied to, with their values.
    boxed: OrderedMap<Term, (Type, Lowered)>,
    handles: Map<(Lowered, Type), Term>,
    /// The counts that are tied to their sets' handles only in a thorough query.
    tallies: OrderedMap<Term, Lowered>,
    /// The facts that only a thorough query gets.
    dear: crate::logic::Set<Term>,
    is_thorough: bool,
    /// Whether the last query had too many collections to compare each two.
    pub is_cut_short: bool,
    /// The forms of the conditions whose numbers are counted.
    shapes: crate::logic::OrderedSet<Term>,
    /// The most that a length can be.
    caps: Map<Term, usize>,
    /// Whether a recursive function was shown to have a value for all arguments that it allows.
    total: OrderedMap<Function, bool>,
    fresh: u32,
    work: usize,
    depth: usize,
    /// Whether something could not be lowered truly, so that no answer may be used.
    lost: bool,
}

const MOST_WORK: usize = 300_000;
const MOST_DEPTH: usize = 5_000;

impl Lowered {
    fn scalar(&self, ty: &Type) -> Term {
        match (self, ty) {
            (Self::Scalar(term), _) => term.clone(),
            (_, Type::Bool) => Term::bool(false),
            (_, Type::Enum(_)) => Term::value(Value::Enum("".into())),
            _ => Term::int(0),
        }
    }

    fn bool(&self) -> Term {
        self.scalar(&Type::Bool)
    }

    fn number(&self) -> Term {
        self.scalar(&Type::Int)
    }

    fn field(&self, at: usize) -> Self {
        match self {
            Self::Record(fields) => fields.get(at).cloned().unwrap_or(Self::Blank),
            _ => Self::Blank,
        }
    }

    fn many(&self) -> Option<&Many> {
        match self {
            Self::Many(many) => Some(many),
            _ => None,
        }
    }

    /// Whether it may have a fraction where `ty` has a whole number.
    fn is_wider_than(&self, ty: &Type) -> bool {
        match self {
            Self::Blank => false,
            Self::Scalar(term) => term.ty().is_wider_than(ty),
            Self::Record(fields) => {
                fields.iter().zip(ty.parts()).any(|(field, ty)| field.is_wider_than(ty))
            }
            Self::Many(many) => many.ty.is_wider_than(ty),
        }
    }
}

impl Lowering {
    pub fn general() -> Self {
        Self::default()
    }

    pub fn small(slots: usize) -> Self {
        Self { slots: Some(slots), ..Self::default() }
    }

    /// `conditions` over scalars, and after them the facts that they need; `None` if that cannot be had.
    /// A thorough query also gets dear facts that seldom help.
    pub fn query(&mut self, conditions: &[Term], is_thorough: bool) -> Option<Vec<Term>> {
        (self.work, self.is_thorough) = (0, is_thorough);
        let mut lowered: Vec<Term> = conditions
            .iter()
            .map(|condition| self.lower(condition, &Scope::default()).bool())
            .collect();
        if is_thorough {
            lowered.extend(self.boxed_tallies(&lowered));
        }
        self.completed(lowered)
    }

    fn completed(&mut self, mut lowered: Vec<Term>) -> Option<Vec<Term>> {
        let handles = self.add_facts(&mut lowered);
        lowered.extend(self.extensionality(&handles));
        self.add_facts(&mut lowered);
        if self.lost {
            // What was remembered meanwhile is wrong too.
            *self = Self { slots: self.slots, fresh: self.fresh, ..Self::default() };
            return None;
        }
        Some(lowered)
    }

    /// Adds the facts about what `terms` mention, and gives the boxed handles among that.
    fn add_facts(&self, terms: &mut Vec<Term>) -> Vec<Term> {
        let (mut pending, mut seen, mut handles) =
            (terms.clone(), crate::logic::Set::default(), Vec::new());
        let mut known: crate::logic::Set<Term> = terms.iter().cloned().collect();
        while let Some(term) = pending.pop() {
            if seen.insert(term.clone()) {
                let facts = self.facts.get(&term).into_iter().flatten();
                let facts = facts.filter(|fact| self.is_thorough || !self.dear.contains(*fact));
                terms.extend(facts.clone().filter(|&fact| known.insert(fact.clone())).cloned());
                pending.extend(term.args().iter().chain(facts).cloned());
                handles.extend(self.boxed.contains_key(&term).then_some(term));
            }
        }
        handles
    }

    /// Records that `fact` holds for all values of its free variables.
    fn note(&mut self, about: &Term, fact: &Term) {
        let vars: Vec<Var> = fact.free().iter().filter_map(Term::as_var).collect();
        let key =
            if about.free().is_empty() { about } else { about.args().first().unwrap_or(about) };
        let (facts, fact) = (self.facts.entry(key.clone()).or_default(), for_all(&vars, fact));
        if !fact.is(true) && !facts.contains(&fact) {
            facts.push(fact);
        }
    }

    /// A scalar that occurs nowhere else: free, or one for a quantifier.
    fn fresh(&mut self, name: &str, ty: &Type, bound: bool) -> Var {
        self.fresh += 1;
        Var::new(
            &format!("{name} {}", self.fresh),
            ty,
            if bound { Stage::Bound(u32::MAX / 2) } else { Stage::Fresh(0) },
        )
    }

    /// Does one piece of `work`, unless too much has been done.
    fn limited(&mut self, work: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.work += 1;
        self.lost |= self.work > MOST_WORK || self.depth > MOST_DEPTH;
        if self.lost {
            return Lowered::Blank;
        }
        self.depth += 1;
        let result = deep(|| work(self));
        self.depth -= 1;
        result
    }

    fn lower(&mut self, term: &Term, scope: &Scope) -> Lowered {
        if term.free().is_empty() && !term.has_data() {
            return Lowered::Scalar(term.clone());
        }
        let mut scope = scope.clone();
        scope.bound.retain(|(var, _)| term.free().contains(var));
        // A closed term is the same in every call, unless it is itself one.
        if term.free().is_empty()
            && Term::all_subterms([term].into_iter().filter(|_| scope != Scope::default()))
                .iter()
                .all(|part| part.as_call().is_none())
        {
            scope = Scope::default();
        }
        let key = (term.clone(), scope);
        if let Some(done) = self.done.get(&key) {
            return done.clone();
        }
        let result = self.limited(|this| match term.node() {
            Node::Value(value) => this.literal(value, term.ty()),
            Node::Var(_) if term.level().is_some() => key
                .1
                .bound
                .last()
                .map_or_else(|| Lowered::Scalar(term.clone()), |(_, value)| value.clone()),
            Node::Var(symbol) => this.arbitrary(&symbol.name, term.ty(), None),
            Node::App(op, args) => this.application(term, *op, args, &key.1),
            Node::Function(_) => Lowered::Blank,
        });
        // Facts are stated by a term's type, and would be false of a value with more in it.
        self.lost |= result.is_wider_than(term.ty());
        self.done.insert(key, result.clone());
        result
    }

    /// `body` with `var` standing for `value`.
    fn within(&mut self, body: &Term, var: &Term, value: &Lowered, scope: &Scope) -> Lowered {
        self.lost |= value.is_wider_than(var.ty());
        let mut scope = scope.clone();
        scope.bound.retain(|(known, _)| known != var);
        scope.bound.push((var.clone(), value.clone()));
        self.lower(body, &scope)
    }

    /// Any value of `ty`. Its scalars are free, unless they are to be added to `bound`.
    fn arbitrary(&mut self, name: &str, ty: &Type, bound: Option<&mut Vec<Var>>) -> Lowered {
        let mut made = Vec::new();
        let is_bound = bound.is_some();
        let value = self.made_of(ty, self.slots, &mut |this, ty| {
            let var = this.fresh(name, ty, is_bound);
            made.push(var.clone());
            var.term().clone()
        });
        bound.into_iter().for_each(|bound| bound.append(&mut made));
        value
    }
}

fn for_all(vars: &[Var], body: &Term) -> Term {
    Term::exists(vars, &body.negated()).negated()
}

fn sum(a: &Term, b: &Term) -> Term {
    if *a == Term::int(0) { b.clone() } else { Term::binary(Op::Add, a, b) }
}

fn at_most(a: &Term, b: &Term) -> Term {
    Term::binary(Op::Le, a, b)
}

fn one_if(condition: &Term) -> Term {
    condition.choose(&Term::int(1), &Term::int(0))
}
