//! Random collections and records, and changes to them that make a condition true.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::logic::{Evaluator, State, Term, Type, Value, Var};
use crate::witness::generator::Generator;

const POOL: usize = 40;
const MOST_NAMED: usize = 1_000;

impl Generator {
    /// A value of a type that is no plain number, bool or enumeration.
    pub(super) fn structured(&mut self, ty: &Type) -> Value {
        let again = self
            .pool
            .iter()
            .rev()
            .take(POOL)
            .chain(self.pool.iter().take(POOL))
            .filter(|value| ty.contains(value))
            .collect::<Vec<_>>();
        if let Some(&value) =
            again.choose(&mut self.random).filter(|_| self.random.random_bool(0.25))
        {
            return ty.labelled(value);
        }
        match ty {
            Type::Refined(refined) => (0..30)
                .map(|_| self.value(&refined.base))
                .find(|value| ty.contains(value))
                .unwrap_or_else(|| ty.simplest()),
            Type::Char => Value::Char(
                ['a', 'a', 'b', 'b', 'c', 'Z', '0', ' ']
                    .choose(&mut self.random)
                    .copied()
                    .unwrap_or('a'),
            ),
            Type::Given(name) => Value::Token(name.clone(), self.random.random_range(0..6).into()),
            Type::Record(..) => self.filled(ty, 1),
            _ => {
                let sizes = [0, 1, 1, 2, 2, 3, 3, 4, 5, 8];
                let size = sizes.choose(&mut self.random).copied().unwrap_or(0);
                let size = if ty.depth() > 3 { size.min(2) } else { size };
                // A capacity is a constant, and its boundary a collection of that size.
                let named = self
                    .constants
                    .choose(&mut self.random)
                    .and_then(num_traits::ToPrimitive::to_usize);
                let named = named.filter(|named| {
                    (6..=MOST_NAMED).contains(named)
                        && self.large_left >= 6 * named
                        && self.random.random_bool(0.1)
                });
                let value = match named {
                    Some(named) => {
                        let size = named + self.random.random_range(0..3) - 1;
                        self.large(ty, size)
                    }
                    None => self.filled(ty, size),
                };
                if self.random.random_bool(0.25) { sorted(&value, false) } else { value }
            }
        }
    }

    /// A collection of `size` members, or with 1, a record.
    fn filled(&mut self, ty: &Type, size: usize) -> Value {
        let parts = ty.parts().iter().cycle().take(size * ty.parts().len());
        ty.simplest().with_parts(parts.map(|part| self.part(part)).collect())
    }

    /// A collection of exactly `size` members, if its type has so many.
    fn large(&mut self, ty: &Type, size: usize) -> Value {
        // Its members stay small.
        let left = std::mem::take(&mut self.large_left);
        let drawn = self.filled(ty, 6 * size);
        self.large_left = left.saturating_sub(3 * drawn.descendants().len().max(size));
        drawn.with_parts(drawn.inner().take(size * ty.parts().len()).cloned().collect())
    }

    /// Members are often small or were seen before, so that collections share some.
    fn part(&mut self, ty: &Type) -> Value {
        let small = Value::int(self.random.random_range(0..6));
        let value = if ty.contains(&small) && self.random.random_bool(0.5) {
            small
        } else {
            self.value(ty)
        };
        if self.pool.len() > 10_000 {
            self.pool.drain(5_000..10_000);
        }
        self.pool.push(value.clone());
        value
    }

    /// A value for `var` that makes `atom` true: a part of another value, or its own a little changed.
    pub(super) fn mended(
        &mut self,
        atom: &Term,
        var: &Var,
        ty: &Type,
        state: &mut State,
    ) -> Option<Value> {
        let computed =
            Term::subterms([atom]).into_iter().filter(|part| *part != var.term()).take(60);
        let mut evaluator = Evaluator::new(state);
        let around: Vec<Value> = computed.filter_map(|part| evaluator.value(part).ok()).collect();
        drop(evaluator);
        let mut known: Vec<&Value> = around.iter().flat_map(Value::descendants).take(300).collect();
        known.shuffle(&mut self.random);
        let own = state.get(var)?.clone();
        let mut candidates: Vec<Value> = known
            .iter()
            .filter(|value| ty.contains(value))
            .take(8)
            .map(|value| ty.labelled(value))
            .collect();
        candidates.extend((0..12).map(|_| self.changed(&own, ty, &known)));
        candidates.extend([sorted(&own, false), sorted(&own, true)]);
        // Dropping members makes most `forall`s true in the end.
        let width = ty.parts().len().max(1);
        let parts: Vec<Value> = own.inner().cloned().collect();
        candidates.extend(
            (1..=parts.len() / width).take(8).map(|dropped| {
                own.with_parts(parts.iter().skip(dropped * width).cloned().collect())
            }),
        );
        candidates.into_iter().filter(|value| ty.contains(value)).find(|value| {
            state.insert(var.clone(), value.clone());
            Evaluator::new(state).holds(atom)
        })
    }

    /// `value` with one member added, dropped or changed, or with as many as some `known` number says.
    fn changed(&mut self, value: &Value, ty: &Type, known: &[&Value]) -> Value {
        let near = |this: &mut Self, ty: &Type| {
            let fitting: Vec<_> = known.iter().filter(|value| ty.contains(value)).collect();
            let chosen = fitting.choose(&mut this.random).filter(|_| this.random.random_bool(0.7));
            chosen.map_or_else(|| this.value(ty), |&&value| value.clone())
        };
        let (types, mut parts) = (ty.parts(), value.inner().cloned().collect::<Vec<_>>());
        let at = self.random.random_range(0..parts.len().max(1));
        match (ty.base(), self.random.random_range(0..5)) {
            _ if types.is_empty() => return near(self, ty),
            (Type::Record(..), _) | (_, 0) => {
                if let Some((part, ty)) = parts.get_mut(at).zip(types.get(at % types.len())) {
                    *part = self.changed(part, ty, known);
                }
            }
            (_, 1) if !parts.is_empty() => {
                drop(parts.drain(at - at % types.len()..at - at % types.len() + types.len()))
            }
            (_, 2) => {
                let size = near(self, &Type::Nat0)
                    .as_number()
                    .and_then(num_traits::ToPrimitive::to_usize)
                    .filter(|&size| size <= 200);
                let size = size.unwrap_or(1) + self.random.random_range(0..2);
                return self.filled(ty, size);
            }
            _ => parts.extend(types.iter().map(|ty| near(self, ty))),
        }
        value.with_parts(parts)
    }
}

/// A sequence in ascending order, and if `strictly`, without repeats.
fn sorted(value: &Value, strictly: bool) -> Value {
    let Value::Seq(members, _) = value else { return value.clone() };
    let mut members = members.to_vec();
    members.sort();
    if strictly {
        members.dedup();
    }
    value.with_parts(members)
}
