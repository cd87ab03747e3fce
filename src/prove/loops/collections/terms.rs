//! Small questions about terms over collections.

use crate::logic::{Data, Evaluator, Linear, Op, State, Term, Type, number};

/// `term + offset`.
pub fn shifted(term: &Term, offset: i64) -> Term {
    Linear::of(term).plus(&Linear::of(&Term::int(offset)), &number(1)).term()
}

/// `term` with `new` for each `old`.
pub fn replaced(term: &Term, old: &Term, new: &Term) -> Term {
    crate::logic::Substitution::new(|part| (part == old).then(|| new.clone())).apply(term)
}

/// The members of sequences that `term` reads: each sequence, with the index.
pub fn reads(term: &Term) -> Vec<(&Term, &Term)> {
    let parts = Term::all_subterms([term]).into_iter().filter_map(Term::as_app);
    let found = parts.filter_map(|part| match part {
        (Op::Data(Data::At), [seq, index]) if is_seq(seq) => Some((seq, index)),
        _ => None,
    });
    found.collect()
}

/// The sequence that `seq` was cut from, as by `tl`, or else itself.
pub fn source(seq: &Term) -> &Term {
    seq.args().first().filter(|inner| inner.ty() == seq.ty()).unwrap_or(seq)
}

pub fn is_seq(term: &Term) -> bool {
    matches!(term.ty(), Type::Seq(_))
}

/// A set itself, or the keys of a map.
pub fn keys(term: &Term) -> Option<Term> {
    match term.ty() {
        Type::Set(_) => Some(term.clone()),
        Type::Map(_) => Some(Data::Dom.of([term])),
        _ => None,
    }
}

/// Whether `term` only joins conditions.
pub fn is_connective(term: &Term) -> bool {
    *term.ty() == Type::Bool
        && match term.as_app() {
            Some((Op::Eq | Op::Ne, [side, _])) => *side.ty() == Type::Bool,
            Some((op, _)) => op == Op::If || op.operand_type() == Some(Type::Bool),
            None => false,
        }
}

/// Whether `term` is made from members of a collection, and not only from its size.
pub fn reads_member(term: &Term) -> bool {
    match term.as_app() {
        Some((Op::Data(Data::Len | Data::Card), _)) | None => false,
        Some((Op::Data(_) | Op::Field(_), _)) => true,
        Some((_, args)) => {
            args.iter().any(|arg| arg.has_data() && crate::base::deep(|| reads_member(arg)))
        }
    }
}

/// Whether `term` is true in each of `states`.
pub fn holds_in(states: &[State], term: &Term) -> bool {
    states.iter().all(|state| Evaluator::new(state).holds(term))
}

/// What the number `term` is in each of `states`, where it is whole and not huge.
pub fn column(states: &[State], term: &Term) -> Vec<Option<i64>> {
    let whole = |state| {
        let value = Evaluator::new(state).value(term).ok()?;
        let whole = value.as_number().filter(|own| own.is_integer())?;
        num_traits::ToPrimitive::to_i32(whole.numer()).map(i64::from)
    };
    states.iter().map(whole).collect()
}
