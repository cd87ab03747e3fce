//! The data of a system that are shared or symbolic: values over symbols, and facts about those.

use num_traits::{Signed, ToPrimitive, Zero};

use crate::explore::facts::{Inquiry, connected, sort, symbols};
use crate::logic::{
    Collection, Data, Linear, Map, Op, Stage, Substitution, Term, Type, Value, Var, number,
    simplified_conjunction,
};

/// INVARIANT: some values of the symbols satisfy the facts, unless the solver gave up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Knowledge {
    pub values: Vec<Term>,
    /// For each column, the symbolic arguments of the messages in its queue, the oldest first.
    pub payloads: Vec<Vec<(Var, Term)>>,
    pub facts: Vec<Term>,
}

/// The `number`th symbol of a family.
pub fn symbol(family: &str, number: usize, ty: &Type) -> Var {
    Var::new(family, ty, Stage::Fresh(number as u32))
}

/// The families of the symbols that a state has, and of those that a step adds.
pub const STORED: &str = "stored value";
pub const READ: &str = "read value";

impl Knowledge {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.values.iter().chain(self.payloads.iter().flatten().map(|(_, term)| term))
    }

    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        self.values.iter_mut().chain(self.payloads.iter_mut().flatten().map(|(_, term)| term))
    }

    fn substitute(&mut self, images: &Map<Var, Term>) {
        self.terms_mut().for_each(|term| *term = term.substitute(images));
        self.facts =
            self.facts.iter().flat_map(|fact| fact.substitute(images).conjuncts()).collect();
    }

    /// A condition that is worth a split, since the values would be simpler either way. Else a remainder
    /// or an `if` that is computed from itself would grow for ever, although it has few values.
    pub fn simplifying(&mut self, inquiry: &mut Inquiry) -> Option<Term> {
        const FEW: i64 = 64;
        loop {
            let is_small = |own: &Term| {
                own.as_number().is_some_and(|own| *own > number(0) && *own <= number(FEW))
            };
            let condition = Term::subterms(self.terms()).into_iter().find_map(|part| match part
                .as_app()?
            {
                (Op::If, [test, ..]) => Some(test.clone()),
                (Op::Mod, [_, divisor]) if is_small(divisor) => (0..FEW)
                    .map(|own| part.equals(&Term::int(own)))
                    .find(|own| inquiry.is_possible(&self.facts, own)),
                _ => None,
            })?;
            let truth = match [condition.clone(), condition.negated()]
                .map(|own| inquiry.is_possible(&self.facts, &own))
            {
                [true, true] => return Some(condition),
                [truth, _] => truth,
            };
            let before = self.clone();
            self.apply(&if truth { condition } else { condition.negated() });
            if *self == before {
                return None;
            }
        }
    }

    /// Simplifies the values by what `fact` says outright.
    pub fn apply(&mut self, fact: &Term) {
        let mut known =
            Map::from_iter([(fact.clone(), Term::bool(true)), (fact.negated(), Term::bool(false))]);
        if let Some((Op::Eq, [term, value])) =
            fact.as_app().filter(|_| fact.args().last().is_some_and(|own| own.as_value().is_some()))
        {
            known.insert(term.clone(), value.clone());
        }
        let mut substitution = Substitution::new(|term| known.get(term).cloned());
        self.terms_mut().for_each(|term| *term = substitution.apply(term));
    }

    /// Gives it the one form that lets equal states meet. With `false`, it now has more states than before.
    pub fn tidy(&mut self) -> bool {
        loop {
            let known: Map<Var, Term> = self.facts.iter().filter_map(fixed_by).take(1).collect();
            if known.is_empty() {
                break;
            }
            self.substitute(&known);
        }
        for term in
            self.terms_mut().filter(|term| term.ty().is_numeric() && term.as_app().is_some())
        {
            *term = Linear::of(term).term();
        }
        let (alive, mut facts) = (symbols(self.terms()), connected(&self.facts, self.terms()));
        let mut dead =
            Term::subterms(&facts).into_iter().filter_map(Term::as_var).collect::<Vec<_>>();
        dead.retain(|var| !alive.contains(var));
        let is_exact = dead.is_empty();
        dead.iter().for_each(|var| facts = eliminated(&facts, var));
        self.facts = facts;
        let in_order = Term::subterms(self.terms()).into_iter().filter_map(Term::as_var);
        let renamed =
            |(at, var): (usize, Var)| (var.clone(), symbol(STORED, at, var.ty()).term().clone());
        let names = in_order.enumerate().map(renamed).collect();
        self.substitute(&names);
        if self.facts.len() > 1 {
            sort(&mut self.facts);
            self.facts = simplified_conjunction(&Term::and(self.facts.drain(..))).conjuncts();
            sort(&mut self.facts);
        }
        is_exact
    }
}

/// Consequences of `facts` in which `var` does not occur: each lower bound is below each upper one (Fourier).
pub fn eliminated(facts: &[Term], var: &Var) -> Vec<Term> {
    const MOST: usize = 4;
    let (about, mut rest): (Vec<Term>, Vec<Term>) =
        facts.iter().cloned().partition(|fact| fact.vars().contains(var));
    // Each is `var + sum >= 0` or `-var + sum >= 0`, with whether that is strict.
    let (mut lower, mut upper) = (Vec::new(), Vec::new());
    for (op, left, right) in
        about.iter().filter_map(Term::as_comparison).filter(|own| own.1.ty().is_numeric())
    {
        let sides = match op {
            Op::Ge | Op::Gt => vec![(left, right)],
            Op::Le | Op::Lt => vec![(right, left)],
            Op::Eq => vec![(left, right), (right, left)],
            _ => Vec::new(),
        };
        for (large, small) in sides {
            let (sum, is_strict) =
                (Linear::difference(large, small), matches!(op, Op::Gt | Op::Lt));
            let Some(factor) = sum.atoms.get(var.term()).filter(|own| !own.is_zero()) else {
                continue;
            };
            let bounds = if factor.is_positive() { &mut lower } else { &mut upper };
            bounds.push((sum.times(&factor.abs().recip()), is_strict));
        }
    }
    for (low, is_strict) in lower.iter().take(MOST) {
        for (high, too) in upper.iter().take(MOST) {
            let fact = low.clone().plus(high, &number(1)).whole().compared(if *is_strict || *too {
                Op::Gt
            } else {
                Op::Ge
            });
            rest.extend(Some(fact).filter(|fact| !fact.is(true) && !fact.vars().contains(var)));
        }
    }
    rest
}

/// `term`, with what it does to sequences of known length done, so that a buffer of symbols stays a list.
/// INVARIANT: the members are defined.
pub fn with_members_listed(term: &Term) -> Term {
    let Some((op, parts)) = term.as_app().filter(|_| term.has_data() && term.free().is_empty())
    else {
        return term.clone();
    };
    let parts: Vec<Term> =
        parts.iter().map(|part| crate::base::deep(|| with_members_listed(part))).collect();
    let members = |seq: &Term| match (seq.as_app(), seq.as_value()) {
        (Some((Op::Listed(Collection::Seq), members)), _) => Some(members.to_vec()),
        (_, Some(Value::Seq(members, _))) => {
            Some(members.iter().cloned().map(Term::value).collect())
        }
        _ => None,
    };
    let listed = |members: Vec<Term>| Term::app(Op::Listed(Collection::Seq), members);
    let done = || match (op, parts.as_slice()) {
        (Op::Data(Data::Len), [seq]) => Some(Term::int(members(seq)?.len() as i64)),
        (Op::Data(Data::Hd), [seq]) => members(seq)?.first().cloned(),
        (Op::Data(Data::Tl), [seq]) => Some(listed(members(seq)?.get(1..)?.to_vec())),
        (Op::Data(Data::Conc), [seq, other]) => {
            Some(listed([members(seq)?, members(other)?].concat()))
        }
        (Op::Data(Data::At), [seq, index]) => {
            let index = index.as_number().filter(|own| own.is_integer())?.to_usize()?;
            members(seq)?.get(index.checked_sub(1)?).cloned()
        }
        (Op::Eq | Op::Ne, [a, b]) if members(a)?.len() != members(b)?.len() => {
            Some(Term::bool(op == Op::Ne))
        }
        _ => None,
    };
    done().unwrap_or_else(|| Term::app(op, parts.clone()))
}

/// The symbol whose value `fact` tells, with that value.
fn fixed_by(fact: &Term) -> Option<(Var, Term)> {
    match fact.as_app() {
        None => Some((fact.as_var()?, Term::bool(true))),
        Some((Op::Not, [inner])) => Some((inner.as_var()?, Term::bool(false))),
        Some((Op::Eq, [a, b])) => [(a, b), (b, a)].into_iter().find_map(|(var, value)| {
            Some((var.as_var()?, value.as_value().and(Some(value.clone()))?))
        }),
        _ => None,
    }
}
