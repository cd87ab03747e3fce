//! Random choices with small numbers, so that a run which ends does so soon.

use rand::RngExt;

use crate::exec::{Chooser, Request};
use crate::logic::{Type, Value};
use crate::system::TransitionId;
use crate::witness::generator::Generator;

pub struct Modest {
    pub generator: Generator,
    /// How far from 0 a number is, if its type allows. Without one, it is any.
    pub size: Option<i64>,
    /// How many choices it has made.
    pub choices: usize,
}

impl Modest {
    pub fn value(&mut self, ty: &Type) -> Value {
        let values = &mut self.generator.values;
        let small = self.size.map(|most| values.random.random_range(-most..=most));
        let mut small = small.into_iter().flat_map(|own| [own, own.abs().max(1)]).map(Value::int);
        small.find(|own| ty.contains(own)).unwrap_or_else(|| values.value(ty))
    }
}

impl Chooser for Modest {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        self.choices += enabled.len().saturating_sub(1);
        self.generator.step(enabled)
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        self.choices += 1;
        if self.size.is_none() || !request.such_that.is(true) {
            return self.generator.values(request);
        }
        Some(request.vars.iter().map(|(_, ty)| self.value(ty)).collect())
    }
}
