//! Proofs about products by linear queries: they never rule out what some values satisfy.

use pathproof::logic::{Evaluator, Number, Op, Stage, State, Term, Type, Value, Var};
use pathproof::solver::Prover;
use proptest::prelude::*;

use crate::support::seeded;

fn vars() -> [Var; 4] {
    [("x", Type::Int), ("y", Type::Int), ("z", Type::Int), ("r", Type::Real)]
        .map(|(name, ty)| Var::new(name, &ty, Stage::Given))
}

fn terms() -> impl Strategy<Value = Term> {
    use Op::*;
    let leaf = prop_oneof![
        4 => (0..4_usize).prop_map(|at| vars()[at].term().clone()),
        1 => (-2..4_i64).prop_map(Term::int),
    ];
    leaf.prop_recursive(3, 6, 2, |part| {
        let ops = vec![Add, Add, Sub, Mul, Mul, Mul, Mul, Div, Mod, Divide, Power, Abs, If];
        (prop::sample::select(ops), part.clone(), part).prop_map(|(op, a, b)| match op {
            Abs => Term::app(Abs, [a]),
            If => Term::binary(Lt, &a, &b).choose(&a, &b),
            _ => Term::binary(op, &a, &b),
        })
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Each comparison is made true of the same values, and is tight so that a wrong law shows.
    #[test]
    fn what_some_values_satisfy_is_never_ruled_out(
        values in prop::array::uniform4(-3..5_i64),
        compared in prop::collection::vec((terms(), 0..6_usize), 2..8),
    ) {
        let value = |(var, own): (Var, i64)| {
            let parts = if *var.ty() == Type::Real { 2 } else { 1 };
            (var, Value::Number(Number::new(own.into(), parts.into())))
        };
        let state: State = vars().into_iter().zip(values).map(value).collect();
        let comparison = |(term, kind): &(Term, usize)| {
            let value = Evaluator::new(&state).value(term).ok()?.as_number()?.clone();
            let (op, gap) = [(Op::Eq, 0), (Op::Le, 0), (Op::Ge, 0), (Op::Lt, 1), (Op::Gt, -1), (Op::Ne, 1)][*kind];
            Some(Term::binary(op, term, &Term::number(value + Number::from_integer(gap.into()))))
        };
        let pinned = vars().into_iter().take(compared.len() % 5);
        let pinned = pinned.map(|var| var.term().equals(&Term::value(state[&var].clone())));
        let condition = Term::and(compared.iter().filter_map(comparison).chain(pinned));
        prop_assert!(!Prover::new(1.0).reckon(&condition).is_never(), "{condition} at {values:?}");
    }
}

#[test]
fn a_quotient_is_unique_only_with_a_remainder_below_the_divisor() {
    let [q, rest, d, _] = vars().map(|var| var.term().clone());
    let whole = Term::binary(Op::Add, &Term::binary(Op::Mul, &q, &d), &rest);
    for (op, is_unique) in [(Op::Lt, true), (Op::Le, false)] {
        let other = Term::and([
            Term::binary(Op::Ge, &rest, &Term::int(0)),
            Term::binary(Op::Gt, &d, &Term::int(0)),
            Term::binary(op, &rest, &d),
            Term::binary(Op::Div, &whole, &d).equals(&q).negated(),
        ]);
        assert_eq!(Prover::new(1.0).reckon(&other).is_never(), is_unique);
    }
}
