//! Random values of any type, and changes to collections and records that make a condition true.

use num_traits::Signed;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::logic::{Evaluator, Number, OrderedSet, State, Term, Type, Value, Var, number};

const POOL: usize = 40;
const MOST_NAMED: usize = 1_000;

pub struct RandomValues {
    pub random: ChaCha8Rng,
    pub constants: Vec<Number>,
    /// How many of the `MAGNITUDES` are in use.
    range: usize,
    /// Literals and recent draws, to be drawn again, so that keys and members meet.
    pool: Vec<Value>,
    /// How many members may still be drawn for large collections.
    pub large_left: usize,
}

const MAGNITUDES: [i64; 7] = [3, 10, 100, 1_000, 100_000, 10_000_000, 1 << 40];

impl RandomValues {
    pub fn new<'a>(seed: u64, terms: impl IntoIterator<Item = &'a Term>) -> Self {
        let literals = Term::subterms(terms).into_iter().filter_map(Term::as_value);
        let pool: Vec<Value> = literals.flat_map(Value::descendants).take(5_000).cloned().collect();
        let constants = pool.iter().filter_map(|value| value.as_number().cloned());
        let constants: OrderedSet<Number> = [number(0)].into_iter().chain(constants).collect();
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            constants: constants.into_iter().collect(),
            range: MAGNITUDES.len(),
            pool,
            large_left: 0,
        }
    }

    /// Draws smaller numbers from now on, since large ones made a run too long.
    pub fn moderate(&mut self) {
        self.range = (self.range - 1).max(3);
    }

    pub(super) fn magnitude(&mut self) -> Number {
        let most = MAGNITUDES.get(self.random.random_range(0..self.range)).copied().unwrap_or(1);
        number(self.random.random_range(0..=most))
    }

    pub fn value(&mut self, ty: &Type) -> Value {
        if let Some(values) = ty.values() {
            return values.choose(&mut self.random).cloned().unwrap_or_else(|| ty.simplest());
        }
        if !ty.is_numeric() || matches!(ty, Type::Refined(_)) {
            return self.structured(ty);
        }
        let mut drawn = match self.random.random_range(0..10) {
            0..4 => {
                self.constants.choose(&mut self.random).cloned().unwrap_or_default()
                    + number(self.random.random_range(-1..=1))
            }
            4..8 => self.magnitude(),
            _ => -self.magnitude(),
        };
        if *ty == Type::Real && self.random.random_bool(0.5) {
            let parts = [2, 3, 10, 1000].choose(&mut self.random).copied().unwrap_or(1);
            drawn += Number::new(self.random.random_range(-parts..parts).into(), parts.into());
        }
        Value::Number(match ty {
            Type::Real => drawn,
            Type::Int => drawn.round(),
            Type::Nat0 => drawn.round().abs(),
            _ => drawn.round().abs().max(number(1)),
        })
    }

    /// A value of a type that is no plain number, bool or enumeration.
    fn structured(&mut self, ty: &Type) -> Value {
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
