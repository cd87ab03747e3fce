//! The few values that a variable can have, where the solver proves that it has no others.

use crate::logic::{Data, Op, Term, Type, Value};
use crate::solver::Prover;

/// No longer list is worth making.
const MOST_VALUES: usize = 1 << 20;
/// Whole numbers are listed if they stay this near to 0.
const FAR: i64 = 1 << 31;
const LONGEST: i64 = 12;

/// A list that has every value of `term`, of the type `ty`, that the prover's assumptions allow.
pub fn domain(prover: &mut Prover, term: &Term, ty: &Type) -> Option<Vec<Value>> {
    let base = ty.base();
    match base {
        Type::Nat | Type::Nat0 | Type::Int => {
            let (least, greatest) = range(prover, term, FAR)?;
            (greatest - least < MOST_VALUES as i64)
                .then(|| (least..=greatest).map(Value::int).collect())
        }
        Type::Seq(member) => {
            let length = Data::Len.of([term]);
            let (shortest, longest) = range(prover, &length, LONGEST)?;
            let (mut all, mut places) = (Vec::new(), Vec::new());
            for size in 0..=longest {
                if size > 0 {
                    let (at, item) = (Term::int(size), Data::At.of([term, &Term::int(size)]));
                    let is_there = Term::binary(Op::Le, &at, &length);
                    places.push(prover.assuming(&is_there, |own| domain(own, &item, member))?);
                }
                if size >= shortest {
                    all.extend(combinations(&places)?.map(|parts| ty.simplest().with_parts(parts)));
                }
            }
            (all.len() <= MOST_VALUES).then_some(all)
        }
        Type::Set(member) => {
            let either = |value| vec![None, Some(value)];
            let members: Vec<_> = member.base().values()?.into_iter().map(either).collect();
            Some(combinations(&members)?.map(|own| Value::set(own.into_iter().flatten())).collect())
        }
        Type::Record(_, fields) => {
            let field = |(at, ty)| domain(prover, &Term::app(Op::Field(at), [term.clone()]), ty);
            let fields: Vec<_> = fields.iter().enumerate().map(field).collect::<Option<_>>()?;
            Some(combinations(&fields)?.map(|parts| ty.simplest().with_parts(parts)).collect())
        }
        _ => base.values(),
    }
}

/// Each way to take one item of every list, unless there are too many.
pub fn combinations<T: Clone>(lists: &[Vec<T>]) -> Option<impl ExactSizeIterator<Item = Vec<T>>> {
    let count = lists.iter().try_fold(1usize, |count, list| count.checked_mul(list.len()));
    let nth = |mut way: usize| {
        let item = |list: &Vec<T>| {
            let at = way % list.len();
            way /= list.len();
            list.get(at).cloned()
        };
        lists.iter().filter_map(item).collect()
    };
    Some((0..count.filter(|&count| count <= MOST_VALUES)?).map(nth))
}

/// Proved bounds of the whole number `term`, if it has some within `far` of 0.
fn range(prover: &mut Prover, term: &Term, far: i64) -> Option<(i64, i64)> {
    let opposite = Term::app(Op::Neg, [term.clone()]);
    let mut stays =
        |term: &Term, most| prover.confirms(&Term::binary(Op::Le, term, &Term::int(most)));
    if !stays(term, far) || !stays(&opposite, far) {
        return None;
    }
    let [least, greatest] = [&opposite, term].map(|term| {
        // INVARIANT: `proved` is a bound. Most are small, so it is looked for from 0 outwards.
        let (mut doubted, mut proved, mut stride) = (-far - 1, far, 1);
        while proved - doubted > 1 {
            let middle = (doubted + proved).div_euclid(2);
            let tried = middle.clamp(proved.min(0) - stride, doubted.max(0) + stride);
            *(if stays(term, tried) { &mut proved } else { &mut doubted }) = tried;
            stride *= 4;
            stride = stride.min(far);
        }
        proved
    });
    Some((-least, greatest))
}
