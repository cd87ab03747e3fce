//! Quantifiers replaced by their instances at the keys that a query mentions.
//!
//! A quantified part becomes a bool of its own. What ties it to its body is true of any values: an
//! instance implies `exists`, and `exists` implies the instance at a fresh witness. So a proof holds,
//! but an example may be no real one.

use num_traits::{One, Signed};

use crate::base::deep;
use crate::logic::{
    Linear, Map, Op, OrderedMap, OrderedSet, Set, Stage, Substitution, Term, Type, Var, number,
};

const MOST_INSTANCES: usize = 4_000;

/// An argument of an unknown function that has a quantifier's variable in it.
struct Trigger {
    application: Term,
    position: usize,
}

/// A quantifier that may have to be false, with what suggests values for each of its variables.
struct Universal {
    term: Term,
    vars: Vec<(Term, Vec<Trigger>, Vec<Term>)>,
    tried: Set<Vec<Term>>,
}

#[derive(Default)]
pub struct Instances {
    /// Each with the truth that it may need to have.
    seen: Set<(Term, bool)>,
    /// The closed applications of each unknown function.
    applications: Map<Term, OrderedSet<Term>>,
    universals: Vec<Universal>,
    /// The links that have not been handed out.
    links: Vec<Term>,
    names: OrderedMap<Term, Term>,
    named: Map<Term, Term>,
    witnesses: usize,
    count: usize,
    /// Whether there were too many instances to make them all.
    pub is_cut_short: bool,
}

/// The variables and the body of a quantifier that the lowering made.
fn as_quantifier(term: &Term) -> Option<(&[Term], &Term)> {
    match term.as_app()? {
        (Op::Exists, [vars @ .., body]) if vars.iter().all(|var| var.level().is_some()) => {
            Some((vars, body))
        }
        _ => None,
    }
}

fn symbol(name: &str, at: usize, ty: &Type) -> Term {
    Var::new(&format!("{name} {at}"), ty, Stage::Fresh(u32::MAX)).term().clone()
}

/// `body` with `values` for the bound `vars`, unless a quantifier in it binds one of them again.
pub(super) fn instance(body: &Term, vars: &[Term], values: &[Term]) -> Option<Term> {
    let mut is_shadowed = false;
    let result = Substitution::new(|part: &Term| {
        if !part.free().iter().any(|var| vars.contains(var)) {
            return Some(part.clone());
        } else if as_quantifier(part).is_some_and(|(own, _)| own.iter().any(|v| vars.contains(v))) {
            is_shadowed = true;
            return Some(part.clone());
        }
        values.get(vars.iter().position(|var| var == part)?).cloned()
    })
    .apply(body);
    (!is_shadowed).then_some(result)
}

/// The value of `var` at which `open` equals `closed`.
fn solved(var: &Term, open: &Term, closed: &Term) -> Option<Term> {
    let value = if open == var && closed.args().is_empty() || !var.ty().is_numeric() {
        (open == var).then(|| closed.clone())?
    } else {
        let mut sum = Linear::difference(closed, open);
        let factor = sum.atoms.shift_remove(var).filter(|factor| factor.abs().is_one())?;
        // One order, so that equal sums are one value.
        sum.atoms.sort_by_cached_key(|atom, _| {
            std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, atom)
        });
        sum.times(&-factor).term()
    };
    let fits = match (var.ty(), value.ty()) {
        (Type::Real, Type::Int) => true,
        (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
    };
    (fits && value.free().is_empty()).then_some(value)
}

fn is_named(application: &Term, prefix: &str) -> bool {
    let function = application.args().first().and_then(Term::as_var);
    function.is_some_and(|own| own.name().starts_with(prefix))
}

/// Whether two applications of one function are plainly about different collections.
fn are_apart(application: &Term, other: &Term) -> bool {
    let is_handle = |term: &Term| term.free().is_empty() && term.args().len() < 2;
    match (application.args(), other.args()) {
        ([_, a, _, ..], [_, b, ..]) => {
            a != b
                && is_handle(a)
                && is_handle(b)
                && (is_named(application, "at ") || is_named(application, "has "))
        }
        _ => false,
    }
}

impl Universal {
    fn new(term: &Term, vars: &[Term], body: &Term) -> Self {
        let mut open = Term::all_subterms([body]);
        open.retain(|part| !part.free().is_empty());
        let hints = |var: &Term| {
            let is_only = |term: &Term| term.free() == std::slice::from_ref(var);
            let (mut triggers, mut values, mut ends) = (Vec::new(), OrderedSet::default(), vec![]);
            let meeting = |test: &Term| {
                let (_, a, b) = test.as_comparison().filter(|_| is_only(test))?;
                if a.free().is_empty() { solved(var, b, a) } else { solved(var, a, b) }
            };
            for &part in &open {
                match part.as_app() {
                    Some((Op::Opaque, args)) => {
                        let positions = args.iter().enumerate().filter(|(_, arg)| is_only(arg));
                        triggers.extend(
                            positions.map(|(position, _)| Trigger {
                                application: part.clone(),
                                position,
                            }),
                        );
                    }
                    Some((Op::Eq | Op::Ne, _)) => values.extend(meeting(part)),
                    // Where two sequences were joined, both sides of the seam matter.
                    Some((Op::If, [test, ..])) if matches!(test.as_app(), Some((Op::Le, _))) => {
                        if let Some(last) = meeting(test) {
                            let next =
                                Linear::of(&last).plus(&Linear::of(&Term::int(1)), &number(1));
                            values.extend([last, next.term()]);
                        }
                    }
                    _ if triggers.is_empty() => ends.extend(meeting(part)),
                    _ => {}
                }
            }
            if triggers.is_empty() {
                values.extend(ends);
            }
            // What defines a made-up collection is only of use where that is looked at.
            let defines = |own: &Trigger| {
                own.application.args().get(1).is_some_and(|handle| is_named(handle, "some "))
            };
            if triggers.iter().any(defines) {
                triggers.retain(defines);
                values.clear();
            }
            (var.clone(), triggers, values.into_iter().collect())
        };
        Self { term: term.clone(), vars: vars.iter().map(hints).collect(), tried: Set::default() }
    }
}

impl Instances {
    /// `condition` without quantifiers. It is true if `condition` is.
    pub fn of(&mut self, condition: &Term) -> Term {
        self.visit(condition, true);
        self.without_quantifiers(condition)
    }

    /// The same for one of several conditions of which only one need hold. They share their witnesses,
    /// which keeps the instances few.
    pub fn of_alternative(&mut self, condition: &Term) -> Term {
        self.of(&with_witnesses(condition))
    }

    /// Further facts about the quantifiers: their instances at the keys that have come up so far.
    pub fn round(&mut self) -> Vec<Term> {
        let (known, mut at) = (self.applications.clone(), 0);
        let mut solutions: Map<(Term, Term), Option<Term>> = Map::default();
        // The quantifiers inside an instance join this round.
        while let Some(universal) = self.universals.get_mut(at) {
            at += 1;
            let mut tuples = vec![Vec::new()];
            for (var, triggers, fixed) in &universal.vars {
                let mut values: OrderedSet<Term> = fixed.iter().cloned().collect();
                for Trigger { application, position } in triggers {
                    let found = application.args().first().and_then(|function| known.get(function));
                    for other in found.into_iter().flatten().filter(|o| !are_apart(application, o))
                    {
                        let pair =
                            application.args().get(*position).zip(other.args().get(*position));
                        values.extend(pair.and_then(|(open, closed)| {
                            let solution = solutions.entry((open.clone(), closed.clone()));
                            solution.or_insert_with(|| solved(var, open, closed)).clone()
                        }));
                    }
                }
                let longer = |tuple: &Vec<Term>| {
                    let each = values.iter();
                    each.map(|value| [tuple.as_slice(), std::slice::from_ref(value)].concat())
                        .collect::<Vec<_>>()
                };
                tuples = tuples.iter().flat_map(longer).take(MOST_INSTANCES + 1).collect();
            }
            tuples.retain(|tuple| universal.tried.insert(tuple.clone()));
            let term = universal.term.clone();
            self.is_cut_short |= self.count + tuples.len() > MOST_INSTANCES;
            let Some((vars, body)) = as_quantifier(&term) else { continue };
            for tuple in tuples.iter().take(MOST_INSTANCES.saturating_sub(self.count)) {
                let Some(instance) = instance(body, vars, tuple) else { continue };
                self.count += 1;
                self.visit(&instance, false);
                self.links.push(instance.implies(&term));
            }
        }
        let links = std::mem::take(&mut self.links);
        links.iter().filter(|link| !link.is(true)).map(|l| self.without_quantifiers(l)).collect()
    }

    /// Notes the keys and the quantifiers in `term`, which may need to be `truth`.
    fn visit(&mut self, term: &Term, truth: bool) {
        let mut pending = vec![(term.clone(), truth)];
        while let Some((term, truth)) = pending.pop() {
            let Some((op, args)) = term.as_app() else { continue };
            if !self.seen.insert((term.clone(), truth)) {
                continue;
            }
            match (op, args) {
                (Op::Exists, _) => match as_quantifier(&term) {
                    Some((vars, body)) if truth => {
                        let witness = |var: &Term| {
                            self.witnesses += 1;
                            symbol("witness", self.witnesses, var.ty())
                        };
                        let witnesses: Vec<Term> = vars.iter().map(witness).collect();
                        if let Some(instance) = instance(body, vars, &witnesses) {
                            self.links.push(term.implies(&instance));
                            pending.push((instance, true));
                        }
                    }
                    Some((vars, body)) => self.universals.push(Universal::new(&term, vars, body)),
                    None => {}
                },
                (Op::Not, [inner]) => pending.push((inner.clone(), !truth)),
                (Op::Implies, [a, b]) => pending.extend([(a.clone(), !truth), (b.clone(), truth)]),
                (Op::And | Op::AndThen | Op::Or | Op::OrElse, _) => {
                    pending.extend(args.iter().map(|arg| (arg.clone(), truth)))
                }
                _ => {
                    if let (Op::Opaque, [function, ..]) = (op, args) {
                        self.applications.entry(function.clone()).or_default().insert(term.clone());
                    }
                    for arg in args {
                        pending.push((arg.clone(), true));
                        pending.extend((*arg.ty() == Type::Bool).then(|| (arg.clone(), false)));
                    }
                }
            }
        }
    }

    fn without_quantifiers(&mut self, term: &Term) -> Term {
        let Some((op, args)) = term.as_app() else { return term.clone() };
        if op == Op::Exists {
            let name = symbol("quantifier", self.names.len(), &Type::Bool);
            return self.names.entry(term.clone()).or_insert(name).clone();
        } else if let Some(known) = self.named.get(term) {
            return known.clone();
        }
        let new: Vec<Term> =
            deep(|| args.iter().map(|arg| self.without_quantifiers(arg)).collect());
        let result = if new == args { term.clone() } else { Term::app(op, new) };
        self.named.insert(term.clone(), result.clone());
        result
    }
}

/// `condition` with witnesses for its outermost `exists`. A query has at most one such condition, or
/// needs only one of them to hold, since they all use the same witnesses.
pub(super) fn with_witnesses(condition: &Term) -> Term {
    witnessed(condition, true, &mut 0, &mut Map::default())
}

/// `term` with witnesses, numbered from `next`, for the quantifiers that only help it to be `truth` by being true.
fn witnessed(
    term: &Term,
    truth: bool,
    next: &mut usize,
    done: &mut Map<(Term, bool), Term>,
) -> Term {
    if let Some(known) = done.get(&(term.clone(), truth)) {
        return known.clone();
    }
    let result = deep(|| match (term.as_app(), as_quantifier(term)) {
        (_, Some((vars, body))) if truth => {
            let witness = |var: &Term| {
                *next += 1;
                symbol("shared witness", *next, var.ty())
            };
            let witnesses: Vec<Term> = vars.iter().map(witness).collect();
            instance(body, vars, &witnesses)
                .map_or_else(|| term.clone(), |body| witnessed(&body, true, next, done))
        }
        (Some((Op::Not, [inner])), _) => witnessed(inner, !truth, next, done).negated(),
        (Some((Op::Implies, [a, b])), _) => {
            witnessed(a, !truth, next, done).implies(&witnessed(b, truth, next, done))
        }
        (Some((op @ (Op::And | Op::AndThen | Op::Or | Op::OrElse), args)), _) => {
            Term::app(op, args.iter().map(|arg| witnessed(arg, truth, next, done)))
        }
        _ => term.clone(),
    });
    done.insert((term.clone(), truth), result.clone());
    result
}
