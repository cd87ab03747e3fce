//! A value as one of another type, and what an assignment does.

use super::data::{Datum, Kind, Opaque, Scalar, literal, towards_zero, whole, wrapped};
use super::lowering::{Lowered, Lowering};
use crate::logic::{Name, Op, Term};

impl<'m> Lowering<'_, 'm> {
    /// `value`, converted as C++ does it.
    pub fn term(&mut self, value: Datum<'m>, kind: &Kind) -> Lowered<Term> {
        let is_id = |kind: &Kind| matches!(kind, Kind::Timer | Kind::Instance);
        Ok(match (value, kind) {
            (Datum::Scalar(own), Kind::Instance) if own.kind == *kind => own.term,
            (Datum::Scalar(Scalar { kind: Kind::Timer, .. }), _)
            | (_, Kind::Timer | Kind::Instance) => {
                return self.unsupported("this use of the id of a timer or an instance");
            }
            (Datum::Scalar(own), _) if !is_id(&own.kind) => {
                converted(&own, kind).unwrap_or_else(|| self.guess(kind))
            }
            (Datum::Literal(text), Kind::Text(_)) => {
                let name: Name = format!("\"{text}\"").into();
                self.gathered.texts.insert(name.clone());
                literal(&name)
            }
            (Datum::Order(is_equal), Kind::Bool) => is_equal.negated(),
            (Datum::Outside, _) => {
                let var = self.read(kind);
                self.gathered.answers.insert(var.clone(), self.source());
                var.term().clone()
            }
            (Datum::Random, _) => {
                let number = self.term(Datum::Outside, &Kind::Unsigned(31))?;
                self.term(Datum::of(number, Kind::Whole), kind)?
            }
            (Datum::Opaque(Opaque::Stream), Kind::Bool) => self.term(Datum::Outside, kind)?,
            (Datum::Opaque(_) | Datum::Literal(_) | Datum::Order(_), _) => self.guess(kind),
            _ => return self.unsupported("this as a plain value"),
        })
    }

    pub fn store(&mut self, target: &Datum<'m>, value: Datum<'m>) -> Lowered<()> {
        match (target, value) {
            (Datum::Scalar(place), value) if !place.cells.is_empty() => {
                let term = self.term(value, &place.kind)?;
                for (when, var) in &place.cells {
                    self.assign_if(when.clone(), var, term.clone());
                }
            }
            (Datum::Record(class, places), Datum::Record(other, values)) if *class == other => {
                for ((_, place), (_, value)) in places.iter().zip(values) {
                    self.store(place, value)?;
                }
            }
            (Datum::Array(places), Datum::Array(values)) if places.len() == values.len() => {
                for (place, value) in places.iter().zip(values) {
                    self.store(place, value)?;
                }
            }
            (Datum::Record(_, places), value @ (Datum::Outside | Datum::Opaque(_))) => {
                for (_, place) in places {
                    self.store(place, value.clone())?;
                }
            }
            (Datum::Array(places), value @ (Datum::Outside | Datum::Opaque(_))) => {
                for place in places {
                    self.store(place, value.clone())?;
                }
            }
            // An array or an address would live on in it, and could be written through.
            (Datum::Opaque(_), value) if !matches!(value, Datum::Array(_) | Datum::Pointer(_)) => {
                self.refuse_escape(&value)?
            }
            _ => return self.unsupported("this assignment"),
        }
        Ok(())
    }

    /// Refuses to give code that is not read the means to send, or to cancel a timer.
    pub fn refuse_escape(&self, value: &Datum<'m>) -> Lowered<()> {
        use Datum::*;
        let has_id =
            value.leaves().iter().any(|it| matches!(it.kind, Kind::Timer | Kind::Instance));
        match value {
            Pointer(inner) => self.refuse_escape(inner),
            _ if has_id
                || matches!(value, This | Message | Runtime | Port(_) | Part(_) | Signal(..)) =>
            {
                self.unsupported("handing on the capsule, a port, a message or an id")
            }
            _ => Ok(()),
        }
    }
}

fn converted(Scalar { term, kind: from, .. }: &Scalar, to: &Kind) -> Option<Term> {
    let number = match (from, to) {
        (Kind::Text(_), Kind::Text(_)) => return Some(term.clone()),
        _ if from == to => return Some(term.clone()),
        (Kind::Text(_), _) | (_, Kind::Text(_)) => return None,
        (Kind::Bool, _) => term.choose(&whole(1), &whole(0)),
        (Kind::Enum(names), _) => {
            names.iter().enumerate().skip(1).fold(whole(0), |rest, (at, name)| {
                term.equals(&literal(name)).choose(&whole(at), &rest)
            })
        }
        (Kind::Real, Kind::Whole | Kind::Unsigned(_)) => towards_zero(term, Term::floored),
        _ => term.clone(),
    };
    match (from, to) {
        (_, Kind::Bool) => Some(Term::binary(Op::Ne, &number, &whole(0))),
        (Kind::Unsigned(own), Kind::Unsigned(bits)) if own <= bits => Some(number),
        (_, Kind::Unsigned(bits)) => Some(wrapped(&number, *bits)),
        (_, Kind::Enum(names)) => {
            names.iter().enumerate().find(|(at, _)| whole(*at) == number).map(|it| literal(it.1))
        }
        _ => Some(number),
    }
}
