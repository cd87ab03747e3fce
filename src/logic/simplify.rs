//! Shortening a conjunction. It only ever drops parts, so a proof that assumes the result stays sound.

use std::hash::BuildHasher;

use num_traits::Signed;

use super::linear::mirrored;
use super::{Linear, Map, Number, Op, Term, Type};

/// `condition` without the conjuncts that another one implies: `x < 6 and x < 60` is `x < 6`.
pub fn simplified_conjunction(condition: &Term) -> Term {
    let conjuncts = condition.conjuncts();
    let mut by_subject: Map<Subject, Vec<(usize, Op, Term)>> = Map::default();
    for (at, conjunct) in conjuncts.iter().enumerate() {
        if let Some(Bound { subject, op, limit }) = Bound::of(conjunct) {
            by_subject.entry(subject).or_default().push((at, op, limit));
        }
    }
    let mut dropped = std::collections::BTreeSet::new();
    for bounds in by_subject.values() {
        for (at, op, limit) in bounds.iter().rev() {
            let mut others = bounds.iter().filter(|(i, ..)| i != at && !dropped.contains(i));
            if others.any(|(_, known, known_limit)| implies((*known, known_limit), (*op, limit))) {
                dropped.insert(*at);
            }
        }
    }
    let kept = conjuncts.into_iter().enumerate().filter(|(at, _)| !dropped.contains(at));
    Term::and(kept.map(|(_, conjunct)| conjunct))
}

/// A sum without a constant, whose first atom has the factor 1.
type Subject = Vec<(Term, Number)>;

/// A comparison as `subject op limit`, where the limit is a literal.
#[derive(Clone, PartialEq)]
pub struct Bound {
    pub subject: Subject,
    pub op: Op,
    pub limit: Term,
}

impl Bound {
    /// Any condition: one that is no such comparison is itself the subject.
    pub fn stating(condition: &Term) -> Self {
        let (whole, truth) = match condition.as_app() {
            Some((Op::Not, [inner])) => (inner, false),
            _ => (condition, true),
        };
        Self::of(condition).unwrap_or_else(|| {
            let subject = vec![(whole.clone(), super::number(1))];
            Self { subject, op: Op::Eq, limit: Term::bool(truth) }
        })
    }

    pub fn implies(&self, other: &Self) -> bool {
        self.subject == other.subject && implies((self.op, &self.limit), (other.op, &other.limit))
    }

    pub fn of(conjunct: &Term) -> Option<Self> {
        let (op, left, right) = conjunct.as_comparison()?;
        let is_variable = left.ty().is_numeric() && left.args().is_empty();
        if right.as_value().is_some() && (matches!(left.ty(), Type::Enum(_)) || is_variable) {
            let subject = vec![(left.clone(), super::number(1))];
            return Some(Self { subject, op, limit: right.clone() });
        }
        let mut sum = left.ty().is_numeric().then(|| Linear::difference(left, right))?;
        sum.atoms.sort_by_cached_key(|atom, _| rustc_hash::FxBuildHasher.hash_one(atom));
        let leading = sum.atoms.first()?.1.clone();
        let Linear { constant, atoms } = sum.times(&leading.recip());
        Some(Self {
            subject: atoms.into_iter().collect(),
            op: if leading.is_negative() { mirrored(op) } else { op },
            limit: Term::number(-constant),
        })
    }
}

fn implies((known, a): (Op, &Term), (wanted, b): (Op, &Term)) -> bool {
    let order = a.as_number().zip(b.as_number()).map(|(a, b)| Number::cmp(a, b));
    match (known, wanted, order) {
        (Op::Eq, ..) => Term::binary(wanted, a, b).is(true),
        (Op::Ne, Op::Ne, _) => a == b,
        (Op::Lt, Op::Lt | Op::Le | Op::Ne, Some(order)) | (Op::Le, Op::Le, Some(order)) => {
            order.is_le()
        }
        (Op::Gt, Op::Gt | Op::Ge | Op::Ne, Some(order)) | (Op::Ge, Op::Ge, Some(order)) => {
            order.is_ge()
        }
        (Op::Le, Op::Lt | Op::Ne, Some(order)) => order.is_lt(),
        (Op::Ge, Op::Gt | Op::Ne, Some(order)) => order.is_gt(),
        _ => false,
    }
}
