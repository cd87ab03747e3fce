//! What is true of the operators that are no polynomials, wherever they are defined.

use crate::logic::{Op, Term, Type};

/// With more applications of one operator than this, a new one is related only to the latest.
const MOST_RELATED: usize = 8;

fn plus(a: &Term, b: &Term) -> Term {
    Term::binary(Op::Add, a, b)
}

fn times(a: &Term, b: &Term) -> Term {
    Term::binary(Op::Mul, a, b)
}

fn against_zero(term: &Term, op: Op) -> Term {
    Term::binary(op, term, &Term::int(0))
}

/// The laws of `term`, alone and beside the `earlier` applications.
pub fn laws(term: &Term, earlier: &[Term]) -> Vec<Term> {
    let Some((op, args)) = term.as_app() else { return Vec::new() };
    let mut laws = own_laws(term, op, args);
    let is_linear =
        op != Op::Power && args.last().is_some_and(|divisor| divisor.as_value().is_some());
    if !matches!(op, Op::Div | Op::Mod | Op::Divide | Op::Power) || is_linear {
        return laws;
    }
    let alike = earlier.iter().rev().filter(|other| other.as_app().is_some_and(|own| own.0 == op));
    for other in alike.take(MOST_RELATED) {
        let same = Term::and(args.iter().zip(other.args()).map(|(a, b)| a.equals(b)));
        laws.push(same.implies(&term.equals(other)));
        if op == Op::Power {
            laws.extend([higher_power(term, other), higher_power(other, term)].concat());
        }
    }
    laws
}

fn own_laws(term: &Term, op: Op, args: &[Term]) -> Vec<Term> {
    let either = |test: &Term, a: &Term, b: &Term| {
        vec![test.implies(&term.equals(a)), test.negated().implies(&term.equals(b))]
    };
    match (op, args) {
        (Op::If, [test, a, b]) => either(test, a, b),
        (Op::Abs, [a]) => either(&against_zero(a, Op::Ge), a, &Term::app(Op::Neg, [a.clone()])),
        (Op::Divide, [a, b]) => vec![against_zero(b, Op::Ne).implies(&times(term, b).equals(a))],
        (Op::Div | Op::Mod, [a, b]) if *a.ty() == Type::Int && *b.ty() == Type::Int => {
            let (quotient, rest) = (Term::binary(Op::Div, a, b), Term::binary(Op::Mod, a, b));
            let divides = a.equals(&plus(&times(b, &quotient), &rest));
            vec![
                against_zero(b, Op::Ne).implies(&divides.both(&against_zero(&rest, Op::Ge))),
                against_zero(b, Op::Gt).implies(&Term::binary(Op::Lt, &rest, b)),
                against_zero(b, Op::Lt).implies(&against_zero(&plus(&rest, b), Op::Lt)),
            ]
        }
        (Op::Power, [base, exponent]) if *exponent.ty() == Type::Int => {
            let one = Term::int(1);
            let grows = Term::binary(Op::Ge, base, &one).both(&against_zero(exponent, Op::Ge));
            vec![
                against_zero(exponent, Op::Eq).implies(&term.equals(&one)),
                exponent.equals(&one).implies(&term.equals(base)),
                against_zero(base, Op::Gt).implies(&against_zero(term, Op::Gt)),
                grows.implies(&Term::binary(Op::Ge, term, &one)),
            ]
        }
        _ => Vec::new(),
    }
}

/// `high` from `low`: by one more factor, or by squaring the base and halving the exponent.
fn higher_power(high: &Term, low: &Term) -> Vec<Term> {
    let ([base, exponent], [other, count]) = (high.args(), low.args()) else { return Vec::new() };
    if *exponent.ty() != Type::Int || *count.ty() != Type::Int {
        return Vec::new();
    }
    let law = |other_is: &Term, exponent_is: &Term, value: &Term| {
        let given =
            [against_zero(count, Op::Ge), other.equals(other_is), exponent.equals(exponent_is)];
        Term::and(given).implies(&high.equals(value))
    };
    let (one, square, twice) = (Term::int(1), times(base, base), plus(count, count));
    let mut laws = vec![law(base, &plus(count, &one), &times(base, low))];
    if base != other {
        laws.push(law(&square, &twice, low));
        laws.push(law(&square, &plus(&twice, &one), &times(base, low)));
    }
    laws
}
