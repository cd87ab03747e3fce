//! The inputs on which the versions part, as a short formula.

use super::proof::exactly;
use crate::logic::{
    Linear, Map, Op, OrderedSet, Set, State, Substitution, Term, Type, Var, simplified_conjunction,
};
use crate::solver::{Answer, Model, Prover};

const MOST_CASES: usize = 4;
const MOST_CONDITIONS: usize = 60;
/// The parts of a condition that is still worth reading.
const MOST_PARTS: usize = 60;

/// Inputs from which some run meets `parts`, `example` among them, and whether they are all such inputs.
pub fn region(
    prover: &mut Prover,
    parts: &Term,
    inputs: &[Var],
    example: &State,
) -> Option<(Term, bool)> {
    let given: Set<&Var> = inputs.iter().collect();
    let open: Vec<Var> = parts
        .vars()
        .into_iter()
        .filter(|var| !given.contains(&var.flagged().unwrap_or(var.clone())))
        .collect();
    let mut model = prover.probe(&parts.both(&exactly(inputs, example))).example()?;
    let mut cases: Vec<Term> = Vec::new();
    loop {
        let fixed = model.state(&open)?.into_iter().map(|(var, value)| (var, Term::value(value)));
        let Some(case) = case_of(prover, &parts.substitute(&fixed.collect()), inputs, &model)
        else {
            return (!cases.is_empty()).then(|| (Term::or(cases), false));
        };
        cases.retain(|earlier| !prover.confirms(&earlier.implies(&case)));
        cases.push(case);
        let found = Term::or(cases.iter().cloned());
        match prover.probe(&parts.both(&found.negated())) {
            Answer::Example(next) if cases.len() < MOST_CASES && open.len() < 10_000 => {
                model = next
            }
            answer => return Some((found, answer.is_never())),
        }
    }
}

/// Few conditions that `model` meets, and that are enough for `parts`.
fn case_of(prover: &mut Prover, parts: &Term, inputs: &[Var], model: &Model) -> Option<Term> {
    let mut reasons = Reasons { model, found: OrderedSet::default(), seen: Set::default() };
    reasons.explain(parts)?;
    let mut kept = simplified_conjunction(&Term::and(reasons.found)).conjuncts();
    if kept.len() > MOST_CONDITIONS {
        return None;
    }
    // `x >= 5 and x <= 5` reads better as `x = 5`.
    let all = Term::and(kept.iter().cloned());
    let values =
        inputs.iter().filter(|var| var.ty().is_numeric() || matches!(var.ty(), Type::Enum(_)));
    let values =
        values.filter_map(|var| Some(var.term().equals(&Term::value(model.value(var.term())?))));
    kept.splice(
        0..0,
        values.filter(|value| prover.confirms(&all.implies(value))).collect::<Vec<_>>(),
    );
    for at in (0..kept.len()).rev() {
        let part = kept.remove(at);
        if !prover.confirms(&Term::and(kept.iter().cloned()).implies(parts)) {
            kept.insert(at, part);
        }
    }
    let case = Term::and(kept);
    (Term::subterms([&case]).len() <= MOST_PARTS && prover.confirms(&case.implies(parts)))
        .then_some(case)
}

/// The comparisons that give a formula the value which it has in `model`.
struct Reasons<'m> {
    model: &'m Model,
    found: OrderedSet<Term>,
    seen: Set<Term>,
}

impl Reasons<'_> {
    fn explain(&mut self, term: &Term) -> Option<()> {
        if term.as_value().is_some() || !self.seen.insert(term.clone()) {
            return Some(());
        }
        let truth = self.model.truth(term)?;
        let (op, args) = term.as_app().map_or((None, &[][..]), |(op, args)| (Some(op), args));
        crate::base::deep(|| match (op, truth) {
            (Some(Op::And | Op::AndThen), false) | (Some(Op::Or | Op::OrElse), true) => {
                self.explain(args.iter().find(|arg| self.model.truth(arg) == Some(truth))?)
            }
            (
                Some(
                    Op::And
                    | Op::AndThen
                    | Op::Or
                    | Op::OrElse
                    | Op::Not
                    | Op::Implies
                    | Op::If
                    | Op::Eq
                    | Op::Ne,
                ),
                _,
            ) if args.iter().all(|arg| *arg.ty() == Type::Bool) => {
                args.iter().try_for_each(|arg| self.explain(arg))
            }
            _ => {
                let atom = self.without_choices(term)?;
                let atom = if truth { atom } else { atom.negated() };
                self.found.insert(match atom.as_comparison() {
                    Some((op, a, b)) if a.ty().is_numeric() && b.ty().is_numeric() => {
                        Linear::difference(a, b).compared(op)
                    }
                    _ => atom,
                });
                Some(())
            }
        })
    }

    /// `term` with each `if` replaced by the branch that is taken.
    fn without_choices(&mut self, term: &Term) -> Option<Term> {
        let mut taken: Map<Term, Term> = Map::default();
        let mut pending = vec![term];
        let mut seen = Set::default();
        while let Some(part) = pending.pop() {
            match part.as_app().filter(|_| seen.insert(part) && part.free().is_empty()) {
                Some((Op::If, [test, then, otherwise])) => {
                    self.explain(test)?;
                    let branch = if self.model.truth(test)? { then } else { otherwise };
                    taken.insert(part.clone(), branch.clone());
                    pending.push(branch);
                }
                Some((_, args)) => pending.extend(args),
                None => {}
            }
        }
        let (mut term, mut replace) =
            (term.clone(), Substitution::new(|part: &Term| taken.get(part).cloned()));
        loop {
            // A branch may have choices of its own.
            let next = replace.apply(&term);
            if next == std::mem::replace(&mut term, next.clone()) {
                return Some(term);
            }
        }
    }
}
