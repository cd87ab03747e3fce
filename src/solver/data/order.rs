//! A sequence in which each member is in order with the next has any two in order. Z3 cannot see
//! that, since it takes induction.

use super::{Lowering, Scope};
use crate::logic::{Binder, Data, Linear, Op, Substitution, Term, Type, number};

/// The sequence and the index in `member`, which is `seq(index)` or a field of that.
fn as_member(mut member: &Term) -> Option<(&Term, &Term)> {
    loop {
        match member.as_app()? {
            (Op::Field(_), [record]) => member = record,
            (Op::Data(Data::At), [seq, index]) if matches!(seq.ty(), Type::Seq(_)) => {
                return Some((seq, index));
            }
            _ => return None,
        }
    }
}

/// The lemma for `test`, if it compares neighbours in a sequence. It is true of any sequence.
fn lemma(test: &Term, var: &Term) -> Option<Term> {
    let (op, a, b) = test.as_comparison().filter(|(op, ..)| *op != Op::Ne)?;
    let ((seq, first), (other, second)) = as_member(a).zip(as_member(b))?;
    let gap = Linear::difference(second, first).as_constant()?.clone();
    let is_rising = gap == number(1);
    if seq != other
        || seq.free().contains(var)
        || !first.free().contains(var)
        || !is_rising && gap != number(-1)
    {
        return None;
    }
    let own = Data::At.of([seq, first]);
    let at = |index: &Term| {
        Substitution::new(|part: &Term| (*part == own).then(|| Data::At.of([seq, index]))).apply(a)
    };
    let ordered = |low: &Term, high: &Term| match is_rising {
        true => Term::binary(op, &at(low), &at(high)),
        false => Term::binary(op, &at(high), &at(low)),
    };
    let (all, len) = (Data::Inds.of([seq]), Data::Len.of([seq]));
    let next = Binder::ForSome.over("i", &all, &[], &|i| {
        let next = Term::binary(Op::Add, i, &Term::int(1));
        Term::binary(Op::Lt, i, &len).both(&ordered(i, &next).negated())
    });
    let any = Binder::ForSome.over("i", &all, &[], &|i| {
        Binder::ForSome
            .over("j", &all, &[i], &|j| Term::binary(Op::Lt, i, j).both(&ordered(i, j).negated()))
    });
    Some(any.implies(&next))
}

impl Lowering {
    /// Notes the lemma for each comparison of neighbours in `body`, where `holds` says that it is true for each `var`.
    pub(super) fn note_order(&mut self, holds: &Term, var: &Term, body: &Term, scope: &Scope) {
        if self.slots.is_some() || !holds.free().is_empty() || holds.as_value().is_some() {
            return;
        }
        let is_in_view =
            |own: &Term| own == var || scope.bound.iter().any(|(known, _)| known == own);
        let tests = Term::all_subterms([body])
            .into_iter()
            .filter(|part| part.free().iter().all(is_in_view));
        for lemma in tests.filter_map(|test| lemma(test, var)) {
            let fact = self.lower(&lemma, scope).bool();
            // The quantifier is under the `not`, and occurs whichever way `holds` is used.
            self.note(&holds.negated(), &fact);
        }
    }
}
