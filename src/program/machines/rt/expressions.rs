//! What a C++ expression stands for. Its side effects become actions.

use super::data::{Datum, Kind, Opaque, Scalar, Shape, literal, whole};
use super::lowering::{Lowered, Lowering, OTHER_TEXT};
use crate::base::deep;
use crate::base::limits::CAPSULE_CODE;
use crate::logic::{Op, Term, Type};
use crate::outcome::Code;
use crate::program::Statement;
use crate::program::code::c_family::updating;
use crate::program::machines::Action;
use crate::program::words::nearly;
use crate::sofl::syntax::{Expr, Form};

/// What every capsule inherits from the run-time system, and could send through.
pub const RUNTIME: [&str; 7] =
    ["borderPorts", "internalPorts", "slot", "getSlot", "context", "getBorderPorts", "rtsif"];

/// Whether code could act on ports or capsules through what has this name.
pub fn is_of_runtime(name: &str) -> bool {
    let is_harmless = ["UMLRTTimespec", "UMLRTMain"].iter().any(|own| name.starts_with(own));
    RUNTIME.contains(&name)
        || name.starts_with("Capsule_")
        || name.starts_with("UMLRT") && !is_harmless
}

/// In the order of their numbers.
const PRIORITIES: [&str; 7] =
    ["SYNCHRONOUS", "SYSTEM", "PANIC", "HIGH", "NORMAL", "LOW", "BACKGROUND"];

impl<'m> Lowering<'_, 'm> {
    pub fn evaluate(&mut self, expr: &Expr) -> Lowered<Datum<'m>> {
        let outer = std::mem::replace(&mut self.span, expr.span.clone());
        self.work += 1;
        if self.work + self.variables.len() > CAPSULE_CODE {
            return self.unsupported("so much code in one capsule");
        }
        let datum = deep(|| self.datum(expr));
        self.span = outer;
        datum
    }

    pub fn evaluate_as(&mut self, expr: &Expr, kind: &Kind) -> Lowered<Term> {
        let datum = self.evaluate(expr)?;
        self.span = expr.span.clone();
        self.term(datum, kind)
    }

    fn datum(&mut self, expr: &Expr) -> Lowered<Datum<'m>> {
        match (&expr.form, expr.parts.as_slice()) {
            (Form::Literal(value), _) => Ok(match Type::of(value) {
                Type::Bool => Datum::of(Term::value(value.clone()), Kind::Bool),
                Type::Int => Datum::of(Term::value(value.clone()), Kind::Whole),
                _ => Datum::of(Term::value(value.clone()), Kind::Real),
            }),
            (Form::Char(letter), _) => Ok(Datum::whole(*letter as usize)),
            (Form::Text(text), _) => Ok(Datum::Literal(text.clone())),
            (Form::Name(name), []) => self.named(name),
            (Form::Name(sign), parts) => self.signed(sign, parts),
            (Form::Field(field), [whole]) => {
                let whole = self.evaluate(whole)?;
                self.field(whole, &field.text)
            }
            (Form::Apply, [whole, index]) => self.member(whole, index),
            (Form::Op(Op::Not), [operand]) => {
                Ok(Datum::of(self.evaluate_as(operand, &Kind::Bool)?.negated(), Kind::Bool))
            }
            (Form::Op(Op::Neg), [operand]) => {
                let operand = self.evaluate(operand)?;
                self.arithmetic(Op::Sub, Datum::whole(0), operand)
            }
            (Form::Op(op @ (Op::And | Op::Or)), [a, b]) => self.short_circuit(*op, a, b),
            (Form::Op(Op::If), [test, then, otherwise]) => self.conditional(test, then, otherwise),
            (Form::Op(op), [a, b]) => {
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                self.arithmetic(*op, a, b)
            }
            _ => self.unsupported("this expression"),
        }
    }

    fn named(&mut self, name: &str) -> Lowered<Datum<'m>> {
        if let Some((_, local)) = self.function.locals.iter().rev().find(|(own, _)| own == name) {
            return Ok(local.clone());
        } else if self.wiring.verbatim.macros.contains(name) {
            return self.unsupported("this macro");
        }
        let (this, is_behaviour) = (self.function.this.clone(), self.callers.is_empty());
        let own = self.own_field(&this, name);
        if is_behaviour && (own.is_none() || !self.prefixes_parameters) {
            let bare = name.strip_prefix("umlrtparam_").unwrap_or(name);
            match self.parameter(|at, own| own == bare || name == "rtdata" && at == 0)? {
                Some(value) if name == "rtdata" => return Ok(Datum::Pointer(Box::new(value))),
                Some(value) => return Ok(value),
                None if bare != name => return self.unsupported("a parameter that no trigger has"),
                None => {}
            }
        }
        let priority = name
            .strip_prefix("PRIORITY_")
            .and_then(|own| PRIORITIES.iter().position(|it| *it == own));
        Ok(match name {
            _ if let Some(own) = own => own,
            _ if let Some(value) = self.wiring.verbatim.constant(name) => {
                Datum::of(whole(value), Kind::Whole)
            }
            _ if let Some(priority) = priority => Datum::whole(priority),
            _ if let Some(literal) = self.enumerator(name) => literal,
            "this" => this,
            "msg" => Datum::Message,
            "NULL" | "nullptr" => Datum::whole(0),
            "CLOCKS_PER_SEC" => Datum::whole(1_000_000),
            "cin" | "cout" | "cerr" | "clog" => Datum::Opaque(Opaque::Stream),
            _ if is_of_runtime(name) => Datum::Runtime,
            _ => Datum::Opaque(Opaque::Foreign),
        })
    }

    /// The parameter that `is_it` by its position and name, of the messages that may have led here.
    pub fn parameter(&mut self, is_it: impl Fn(usize, &str) -> bool) -> Lowered<Option<Datum<'m>>> {
        let mut found: Option<Datum> = None;
        for (_, message) in self.causes.clone() {
            let mut own = self.parameters(message).into_iter().enumerate();
            let Some((_, (_, place))) = own.find(|(at, (name, _))| is_it(*at, name)) else {
                continue;
            };
            let terms =
                |datum: &Datum| Vec::from_iter(datum.leaves().iter().map(|it| it.term.clone()));
            if found.as_ref().is_some_and(|other| terms(other) != terms(&place)) {
                return self.unsupported("a parameter that differs between the triggers");
            }
            found = Some(place.fixed());
        }
        Ok(found)
    }

    fn enumerator(&self, name: &str) -> Option<Datum<'m>> {
        let (owner, name) = name.rsplit_once("::").unwrap_or(("", name));
        let mut owners = self.types.enumerations.iter().filter(|own| {
            (owner.is_empty() || own.name == owner) && own.literals.iter().any(|it| it == name)
        });
        let only = owners.next().filter(|_| owners.next().is_none())?;
        match self.types.named(&only.name) {
            Shape::Scalar(kind) => Some(Datum::of(literal(&name.into()), kind)),
            _ => None,
        }
    }

    fn own_field(&self, whole: &Datum<'m>, name: &str) -> Option<Datum<'m>> {
        match whole {
            Datum::Record(_, fields) => {
                Some(fields.iter().find(|(own, _)| *own == name)?.1.clone())
            }
            Datum::This => {
                let member = self.members.iter().find(|(member, _)| member.name == name);
                let part = || self.node.parts.iter().position(|(part, _)| part.name == name);
                let port = || self.node.capsule.port_named(name).map(Datum::Port);
                member
                    .map(|(_, place)| place.clone())
                    .or_else(port)
                    .or_else(|| part().map(Datum::Part))
            }
            _ => None,
        }
    }

    fn field(&mut self, whole: Datum<'m>, name: &str) -> Lowered<Datum<'m>> {
        if let Some(own) = self.own_field(&whole, name) {
            return Ok(own);
        }
        match whole {
            Datum::Pointer(inner) => self.field(*inner, name),
            Datum::Message if name == "sapIndex0_" => {
                Ok(Datum::of(self.sender_index(), Kind::Whole))
            }
            Datum::This if name == "msg" => Ok(Datum::Message),
            Datum::This if !RUNTIME.contains(&name) => Ok(Datum::Opaque(Opaque::Foreign)),
            Datum::This | Datum::Message | Datum::Runtime => Ok(Datum::Runtime),
            Datum::Opaque(_) | Datum::Outside => Ok(whole),
            _ => self.unsupported("this member"),
        }
    }

    fn member(&mut self, array: &Expr, index: &Expr) -> Lowered<Datum<'m>> {
        let (array, index) = (self.evaluate(array)?, self.evaluate(index)?);
        match array {
            Datum::Array(members) => {
                let index = self.term(index, &Kind::Whole)?;
                let index = self.held(index, &Kind::Whole);
                let is_at = |at: usize| index.equals(&whole(at));
                let condition = Term::and([
                    Term::binary(Op::Ge, &index, &whole(0)),
                    Term::binary(Op::Lt, &index, &whole(members.len())),
                ]);
                if !condition.is(true) {
                    let text =
                        format!("the index in `{}` is below {}", self.source(), members.len());
                    self.out.push(Action::Do(Statement::Require {
                        code: Code::Undefined,
                        condition,
                        text,
                    }));
                }
                let mut members =
                    members.into_iter().enumerate().filter(|it| !is_at(it.0).is(false));
                let Some((_, first)) = members.next() else { return Ok(Datum::Outside) };
                Ok(members.fold(first, |rest, (at, member)| member.or_else(&is_at(at), &rest)))
            }
            // A letter is not followed, and may be about to change.
            Datum::Scalar(Scalar { kind: Kind::Text(_), ref cells, .. }) => {
                if !cells.is_empty() {
                    self.store(&array, Datum::NOTHING)?;
                }
                Ok(Datum::NOTHING)
            }
            Datum::Opaque(_) | Datum::Outside | Datum::Runtime => Ok(array),
            _ => self.unsupported("an index on this"),
        }
    }

    /// To assign to a name that the file lacks changes nothing here, so it must be no misspelt attribute.
    fn refuse_slip(&mut self, target: &Expr) -> Lowered<()> {
        let name = match &target.form {
            Form::Name(name) if target.parts.is_empty() => name,
            Form::Field(field) if target.parts.iter().all(|own| own.as_name() == Some("this")) => {
                &field.text
            }
            _ => return Ok(()),
        };
        let attributes = self.members.iter().map(|(own, _)| own.name.as_str());
        match nearly(name, attributes).map(str::to_owned) {
            Some(near) if matches!(self.evaluate(target)?, Datum::Opaque(Opaque::Foreign)) => {
                self.unsupported(&format!("`{name}`, which is nearly the attribute `{near}`"))
            }
            _ => Ok(()),
        }
    }

    fn signed(&mut self, sign: &str, parts: &[Expr]) -> Lowered<Datum<'m>> {
        match (sign, parts) {
            ("()", [callee, arguments @ ..]) => self.call(callee, arguments),
            ("cast", [ty, value]) => {
                let value = self.evaluate(value)?;
                self.cast(ty.as_name().unwrap_or_default(), value)
            }
            ("sizeof", _) => Ok(Datum::NOTHING),
            ("new", [ty, arguments @ ..]) => {
                let arguments = self.arguments(arguments)?;
                if ty.as_name() == Some("char") {
                    return Ok(Datum::of(literal(&OTHER_TEXT.into()), Kind::Text(false)));
                }
                self.foreign_call(ty.as_name().unwrap_or_default(), arguments)
                    .map(|_| Datum::NOTHING)
            }
            (",", [first, second]) => self.evaluate(first).and_then(|_| self.evaluate(second)),
            ("=", [target, value]) => {
                self.refuse_slip(target)?;
                let target = self.evaluate(target)?;
                self.store_expression(&target, value)?;
                Ok(target)
            }
            (_, [operand]) => {
                if sign.contains("++") || sign.contains("--") {
                    self.refuse_slip(operand)?;
                }
                let operand = self.evaluate(operand)?;
                self.unary(sign, operand)
            }
            (_, [a, b]) if sign != "{}" => {
                if sign.ends_with('=') {
                    self.refuse_slip(a)?;
                }
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                let result = match updating(sign) {
                    Some(op) => self.arithmetic(op, a.clone(), b)?,
                    None => self.bitwise(sign.trim_end_matches('='), a.clone(), b)?,
                };
                if sign.ends_with('=') { self.store(&a, result).map(|()| a) } else { Ok(result) }
            }
            _ => self.unsupported("this expression"),
        }
    }

    pub fn cast(&mut self, ty: &str, value: Datum<'m>) -> Lowered<Datum<'m>> {
        match (self.types.named(ty), value) {
            _ if ty.ends_with('&') => self.unsupported("a reference"),
            (_, value @ Datum::Pointer(_)) if ty.ends_with('*') => Ok(value),
            (Shape::Scalar(Kind::Text(_)), value @ Datum::Literal(_)) => Ok(value),
            (Shape::Scalar(kind), value) => Ok(Datum::of(self.term(value, &kind)?, kind)),
            (Shape::Record(class, _), value @ Datum::Record(own, _)) if own == class => {
                Ok(value.fixed())
            }
            (_, value) => self.store(&Datum::NOTHING, value).map(|()| Datum::NOTHING),
        }
    }
}
