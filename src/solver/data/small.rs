//! The small reading: each collection is a few slots, so that a model can be read as values.

use num_traits::ToPrimitive;

use super::{Keys, Lowered, Lowering, Scope, at_most, sum};
use crate::logic::{Op, Term, Type, Value};

/// The slots of a collection inside another, so that nested ones stay few.
const INNER_SLOTS: usize = 3;

impl Lowering {
    /// A value of `ty` from the scalars that `scalar` makes. Without `slots`, a collection is a handle.
    pub(super) fn made_of(
        &mut self,
        ty: &Type,
        slots: Option<usize>,
        scalar: &mut dyn FnMut(&mut Self, &Type) -> Term,
    ) -> Lowered {
        self.limited(|this| match (ty, slots) {
            (Type::Record(_, fields), _) => Lowered::Record(
                fields.iter().map(|field| this.made_of(field, slots, scalar)).collect(),
            ),
            (Type::Set(_) | Type::Seq(_) | Type::Map(_), None) => {
                let handle = scalar(this, &Type::Int);
                this.behind(&handle, ty)
            }
            (Type::Set(_) | Type::Seq(_) | Type::Map(_), Some(slots)) => {
                this.slotted(ty, slots, scalar)
            }
            // Z3 likes 0, which this makes an `a`; every choice is a character that can be typed.
            (Type::Char, Some(_)) => {
                let code = sum(&scalar(this, &Type::Int), &Term::int(97));
                let between = |low, high| {
                    at_most(&Term::int(low), &code).both(&at_most(&code, &Term::int(high)))
                };
                Lowered::Scalar(
                    Term::or([between(32, 126), between(161, 0xD7FF)])
                        .choose(&code, &Term::int(97)),
                )
            }
            _ => Lowered::Scalar(scalar(this, if ty.is_plain() { ty } else { &Type::Int })),
        })
    }

    fn slotted(
        &mut self,
        ty: &Type,
        slots: usize,
        scalar: &mut dyn FnMut(&mut Self, &Type) -> Term,
    ) -> Lowered {
        let inner = |part: &Type| {
            Some(if *part == Type::seq(Type::Char) { slots } else { slots.min(INNER_SLOTS) })
        };
        let count = if slots > 4
            && ty.member().depth() > 1
            && ty.parts().iter().any(|part| !matches!(part, Type::Record(..)) && part.depth() > 1)
        {
            4
        } else {
            slots
        };
        if let Type::Seq(member) = ty {
            let wish = scalar(self, &Type::Int);
            let len = at_most(&Term::int(0), &wish)
                .both(&at_most(&wish, &Term::int(count as i64)))
                .choose(&wish, &Term::int(0));
            self.caps.insert(len.clone(), count);
            let members = (0..count).map(|_| self.made_of(member, inner(member), scalar)).collect();
            return self.listed_sequence(ty, &len, members);
        }
        let mut slot = |this: &mut Self| {
            let (when, mut parts) = (
                scalar(this, &Type::Bool),
                ty.parts().iter().map(|part| this.made_of(part, inner(part), scalar)),
            );
            (when, parts.next().unwrap_or(Lowered::Blank), parts.next().unwrap_or(Lowered::Blank))
        };
        let pairs: Vec<_> = (0..count).map(|_| slot(self)).collect();
        match ty {
            Type::Map(_) => Self::listed_map(ty, pairs),
            _ => Lowered::set(
                ty,
                Keys::listed(pairs.into_iter().map(|(when, key, _)| (when, key)).collect()),
            ),
        }
    }

    /// The most that `number` can be, as far as lengths and literals tell.
    fn cap(&mut self, number: &Term) -> Option<usize> {
        if let Some(known) = self
            .caps
            .get(number)
            .copied()
            .or_else(|| number.as_number().map(|known| known.to_usize().unwrap_or(0)))
        {
            return Some(known);
        }
        let cap =
            crate::base::deep(|| match number.as_app()? {
                (Op::Add, [a, b]) => Some(self.cap(a)?.saturating_add(self.cap(b)?)),
                (Op::Sub, [a, b]) => Some(self.cap(a)?.saturating_add(
                    b.as_number().and_then(|known| (-known).to_usize()).unwrap_or(0),
                )),
                (Op::If, [_, a, b]) => Some(self.cap(a)?.max(self.cap(b)?)),
                _ => None,
            });
        Some(*self.caps.entry(number.clone()).or_insert(cap.or(self.slots.map(|slots| slots + 1))?))
    }

    /// How many numbers of a range get a slot. Models in which it has more are ruled out.
    pub(super) fn places(&mut self, low: &Term, high: &Term) -> Option<usize> {
        let slots = self.slots.filter(|_| low.free().is_empty() && high.free().is_empty())?;
        let count = self
            .cap(high)
            .unwrap_or(slots + 1)
            .saturating_add(usize::from(*low != Term::int(1)))
            .min(4 * slots + 64);
        let fits = Term::binary(Op::Lt, high, &sum(low, &Term::int(count as i64)));
        self.note(if high.as_value().is_some() { low } else { high }, &fits);
        Some(count)
    }

    /// The value of `term`, where `scalar` gives those of scalar terms.
    pub fn value(&mut self, term: &Term, scalar: &dyn Fn(&Term) -> Option<Value>) -> Option<Value> {
        self.work = 0;
        let lowered = self.lower(term, &Scope::default());
        self.read(&lowered, term.ty(), scalar).filter(|_| !self.lost)
    }

    fn read(
        &mut self,
        value: &Lowered,
        ty: &Type,
        scalar: &dyn Fn(&Term) -> Option<Value>,
    ) -> Option<Value> {
        let whole = || Some(scalar(&value.number())?.as_number()?.to_integer());
        let mut parts = Vec::new();
        match ty {
            Type::Char => return char::from_u32(whole()?.to_u32()?).map(Value::Char),
            Type::Given(name) => return Some(Value::Token(name.clone(), whole()?)),
            Type::Record(_, fields) => {
                for (at, field) in fields.iter().enumerate() {
                    parts.push(self.read(&value.field(at), field, scalar)?);
                }
            }
            Type::Set(_) | Type::Seq(_) | Type::Map(_) => {
                for (when, key) in self.finite(&value.keys())? {
                    if scalar(&when)? == Value::Bool(false) {
                        continue;
                    }
                    if !matches!(ty, Type::Seq(_)) {
                        parts.push(self.read(&key, &ty.key(), scalar)?);
                    }
                    if !matches!(ty, Type::Set(_)) {
                        let member = self.at(value, &key);
                        parts.push(self.read(&member, &ty.member(), scalar)?);
                    }
                }
            }
            _ => return scalar(&value.scalar(ty)),
        }
        Some(ty.simplest().with_parts(parts))
    }
}
