//! The operators of C++, with its conversions.

use num_traits::ToPrimitive;

use super::data::{
    Datum, Kind, Opaque, Scalar, Shape, literal, on_bits, towards_zero, whole, wrapped,
};
use super::lowering::{Life, Lowered, Lowering, OTHER_TEXT};
use crate::logic::{Op, Term};
use crate::program::Statement;
use crate::program::machines::Action;
use crate::sofl::syntax::Expr;

/// A random number below this is a free choice among so many, and needs no symbol.
const FEW: usize = 16;

impl<'m> Lowering<'_, 'm> {
    pub fn unary(&mut self, sign: &str, operand: Datum<'m>) -> Lowered<Datum<'m>> {
        match (sign, operand) {
            ("&x", operand @ (Datum::Opaque(_) | Datum::Runtime)) | ("+x", operand) => Ok(operand),
            ("&x", operand) => Ok(Datum::Pointer(Box::new(operand))),
            ("*x", Datum::Pointer(inner)) => Ok(*inner),
            ("*x", operand @ (Datum::Opaque(_) | Datum::Outside)) => Ok(operand),
            ("~x", operand) => self.arithmetic(Op::Sub, Datum::of(whole(-1), Kind::Whole), operand),
            ("++x" | "--x" | "x++" | "x--", operand) => {
                let result = match &operand {
                    Datum::Scalar(Scalar { term, kind, .. }) if sign.starts_with('x') => {
                        Datum::of(self.held(term.clone(), kind), kind.clone())
                    }
                    _ => operand.clone(),
                };
                let op = if sign.contains('+') { Op::Add } else { Op::Sub };
                let next = self.arithmetic(op, operand.clone(), Datum::whole(1))?;
                self.store(&operand, next).map(|()| result)
            }
            _ => self.unsupported("this operator here"),
        }
    }

    pub fn short_circuit(&mut self, op: Op, a: &Expr, b: &Expr) -> Lowered<Datum<'m>> {
        let first = self.evaluate_as(a, &Kind::Bool)?;
        let (mut actions, second) = self.apart(|this| this.evaluate_as(b, &Kind::Bool))?;
        if actions.is_empty() {
            let op = if op == Op::And { Op::AndThen } else { Op::OrElse };
            return Ok(Datum::of(Term::binary(op, &first, &second), Kind::Bool));
        }
        let var = self.variable("a value", &Kind::Bool, Life::Given);
        self.assign(&var, first);
        actions.push(Action::Do(Statement::Assign(var.clone(), second)));
        let goes_on = if op == Op::And { var.term().clone() } else { var.term().negated() };
        self.branch(goes_on, actions, Vec::new());
        Ok(Datum::of(var.term().clone(), Kind::Bool))
    }

    pub fn conditional(
        &mut self,
        test: &Expr,
        then: &Expr,
        otherwise: &Expr,
    ) -> Lowered<Datum<'m>> {
        let test = self.evaluate_as(test, &Kind::Bool)?;
        let (first, a) = self.apart(|this| this.evaluate(then))?;
        let (second, b) = self.apart(|this| this.evaluate(otherwise))?;
        let kind = match (&a, &b) {
            (Datum::Record(one, _), Datum::Record(other, _))
                if one == other && first.is_empty() && second.is_empty() =>
            {
                return Ok(a.or_else(&self.held(test, &Kind::Bool), &b));
            }
            (Datum::Scalar(a), Datum::Scalar(b)) if a.kind == b.kind => a.kind.clone(),
            _ => common_kind(&a, &b),
        };
        let result = self.allocate("a value", &Shape::Scalar(kind), Life::Given);
        let (last, ()) = self.apart(|this| this.store(&result, a))?;
        let first = [first, last].concat();
        let (last, ()) = self.apart(|this| this.store(&result, b))?;
        self.branch(test, first, [second, last].concat());
        Ok(result.fixed())
    }

    pub fn bitwise(&mut self, sign: &str, a: Datum<'m>, b: Datum<'m>) -> Lowered<Datum<'m>> {
        match (sign, &a, &b) {
            ("<<", Datum::Opaque(_), _) => return Ok(a),
            (">>", Datum::Opaque(Opaque::Stream), _) => {
                return self.store(&b, Datum::Outside).map(|()| a);
            }
            // It may be a stream that fills its operand.
            (">>", Datum::Opaque(_), _) => return self.foreign_call(">>", vec![b]).map(|_| a),
            (_, Datum::Scalar(one), Datum::Scalar(other))
                if one.kind == Kind::Bool && other.kind == Kind::Bool && sign.len() == 1 =>
            {
                let op = [("&", Op::And), ("|", Op::Or)].into_iter().find(|(own, _)| *own == sign);
                let op = op.map_or(Op::Ne, |(_, op)| op);
                return Ok(Datum::of(Term::binary(op, &one.term, &other.term), Kind::Bool));
            }
            _ => {}
        }
        let kind = common_kind(&a, &b);
        let (a, b) = (self.term(a, &kind)?, self.term(b, &kind)?);
        let is_whole = matches!(kind, Kind::Whole | Kind::Unsigned(_));
        Ok(match (is_whole.then(|| on_bits(sign, &a, &b)).flatten(), &kind) {
            (Some(term), Kind::Unsigned(bits)) => Datum::of(wrapped(&term, *bits), kind),
            (Some(term), _) => Datum::of(term, kind),
            (None, _) => Datum::NOTHING,
        })
    }

    pub fn arithmetic(&mut self, op: Op, a: Datum<'m>, b: Datum<'m>) -> Lowered<Datum<'m>> {
        let (compares, is_equality) = (op.negated().is_some(), matches!(op, Op::Eq | Op::Ne));
        let answer = |is_equal: &Term| {
            Ok(Datum::of(
                if op == Op::Eq { is_equal.clone() } else { is_equal.negated() },
                Kind::Bool,
            ))
        };
        let kind = match (&a, &b) {
            (Datum::Order(is_equal), Datum::Scalar(zero))
            | (Datum::Scalar(zero), Datum::Order(is_equal))
                if is_equality && zero.term == whole(0) =>
            {
                return answer(is_equal);
            }
            (Datum::Opaque(_), other) | (other, Datum::Opaque(_)) => {
                return self.store(&Datum::NOTHING, other.clone()).map(|()| Datum::NOTHING);
            }
            (Datum::Outside, _) | (_, Datum::Outside) if op != Op::Mod => {
                return Ok(Datum::Outside);
            }
            (Datum::Random, Datum::Scalar(Scalar { term, kind: Kind::Whole, .. }))
                if op == Op::Mod
                    && let Some(count @ 1..=FEW) =
                        term.as_number().and_then(|it| it.to_usize()) =>
            {
                let var = self.variable("a random number", &Kind::Whole, Life::Given);
                let one = |at| vec![Action::Do(Statement::Assign(var.clone(), whole(at)))];
                self.out.push(Action::Either((0..count).map(one).collect()));
                return Ok(Datum::of(var.term().clone(), Kind::Whole));
            }
            (Datum::Scalar(a), Datum::Scalar(b)) if is_equality && a.kind == b.kind => {
                a.kind.clone()
            }
            _ => common_kind(&a, &b),
        };
        match kind {
            Kind::Text(true) if is_equality => return answer(&self.same_text(a, b)?),
            Kind::Text(_) => return Ok(Datum::NOTHING),
            _ => {}
        }
        let (a, b) = (self.term(a, &kind)?, self.term(b, &kind)?);
        let term = match (op, &kind) {
            (Op::Divide, Kind::Whole | Kind::Unsigned(_)) => {
                towards_zero(&a, |a| Term::binary(Op::Div, a, &b))
            }
            (Op::Mod, Kind::Real) => return self.unsupported("`%` on a fraction"),
            (Op::Mod, _) => towards_zero(&a, |a| Term::binary(Op::Mod, a, &b)),
            (Op::Sub, Kind::Unsigned(bits)) => wrapped(&Term::binary(op, &a, &b), *bits),
            _ => Term::binary(op, &a, &b),
        };
        Ok(Datum::of(term, if compares { Kind::Bool } else { kind }))
    }

    /// Two strings that the code does not spell may be the same or not.
    pub fn same_text(&mut self, a: Datum<'m>, b: Datum<'m>) -> Lowered<Term> {
        let (a, b) = (self.term(a, &Kind::Text(true))?, self.term(b, &Kind::Text(true))?);
        let is_spelt =
            Term::and([&a, &b].map(|text| text.equals(&literal(&OTHER_TEXT.into())))).negated();
        if is_spelt.is(true) {
            return Ok(a.equals(&b));
        }
        Ok(a.equals(&b).both(&Term::or([is_spelt, self.read(&Kind::Bool).term().clone()])))
    }
}

/// That to which C++ converts the two operands of an operator.
fn common_kind(a: &Datum, b: &Datum) -> Kind {
    let kinds = [a, b].map(|operand| match operand {
        Datum::Scalar(Scalar {
            kind: Kind::Unsigned(..32) | Kind::Bool | Kind::Enum(_), ..
        }) => Kind::Whole,
        Datum::Scalar(own) => own.kind.clone(),
        Datum::Literal(_) => Kind::Text(false),
        _ => Kind::Whole,
    });
    let widest =
        [Kind::Text(true), Kind::Text(false), Kind::Real, Kind::Unsigned(64), Kind::Unsigned(32)];
    widest.into_iter().find(|kind| kinds.contains(kind)).unwrap_or(Kind::Whole)
}
