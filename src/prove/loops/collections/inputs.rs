//! Valid inputs with small collections of small members, so that keys and members often meet.

use num_traits::Signed;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::logic::{Evaluator, Number, State, Type, Value, Var, number};
use crate::prove::task::Task;
use crate::witness::generator::Generator;

pub struct Inputs {
    generator: Generator,
    /// The numbers at which the diagram's tests may change.
    constants: Vec<Number>,
    tries: usize,
    found: Vec<State>,
}

impl Inputs {
    pub fn new(task: Task) -> Self {
        let guards = task.net.transitions.rows().map(|step| &step.guard);
        let constants = Generator::new(0, guards).values.constants;
        Self { generator: task.generator(), constants, tries: 0, found: Vec::new() }
    }

    /// Those that so many `tries` give.
    pub fn first(&mut self, task: Task, tries: usize) -> &[State] {
        const SIZES: [usize; 12] = [3, 0, 4, 1, 5, 2, 4, 6, 3, 5, 2, 4];
        for size in SIZES.into_iter().cycle().take(tries).skip(self.tries) {
            self.tries += 1;
            let initial = self.initial(task, size);
            self.found.extend(initial);
        }
        &self.found
    }

    /// A valid input whose collections have about `size` members.
    fn initial(&mut self, task: Task, size: usize) -> Option<State> {
        let (process, valid) = (&task.net.process, task.net.process.valid_inputs());
        let vars: Vec<(Var, Type)> =
            process.initial().map(|(variable, var)| (var.clone(), variable.ty.clone())).collect();
        let mut state = State::default();
        // Preconditions often ask for equal lengths, for an order, or for small members.
        for attempt in 0..8 {
            let spread = if attempt < 5 { 3 + self.tries as i64 % 3 * 3 } else { 2 };
            state.clear();
            for (var, ty) in &vars {
                let is_other = attempt < 2 && state.values().any(|own| !own.parts().is_empty());
                let size =
                    if is_other { self.generator.values.random.random_range(0..5) } else { size };
                // A number on its own may be a count, which must stay small.
                let is_huge =
                    |own: &Value| own.as_number().is_some_and(|own| own.abs() > number(20));
                let value = Some(self.value(ty, size, spread)).filter(|own| !is_huge(own));
                let value = value.unwrap_or_else(|| self.value(ty, size, 2));
                // Two collections that are compared must sometimes be nearly alike.
                let twin =
                    state.values().find(|own| matches!(own, Value::Seq(..)) && ty.contains(own));
                let value = match twin.filter(|_| self.tries.is_multiple_of(4) && attempt == 0) {
                    Some(twin) => {
                        let (mut members, kept) = (twin.parts().to_vec(), self.tries / 4 % 5);
                        members
                            .iter_mut()
                            .zip(value.parts())
                            .skip(kept)
                            .for_each(|(own, new)| *own = new.clone());
                        twin.with_parts(members)
                    }
                    None => value,
                };
                let mut members = value.parts().to_vec();
                members.sort();
                let is_sorted = attempt % 2 == 1 && matches!(value, Value::Seq(..));
                state
                    .insert(var.clone(), if is_sorted { value.with_parts(members) } else { value });
            }
            if Evaluator::new(&state).holds(&valid) {
                return Some(state);
            }
        }
        self.generator.repaired(&vars, &valid, state)
    }

    fn value(&mut self, ty: &Type, size: usize, spread: i64) -> Value {
        let random = &mut self.generator.values.random;
        let value = match ty {
            Type::Int | Type::Nat0 | Type::Nat | Type::Real
                if spread > 2 && random.random_bool(0.3) =>
            {
                let near = self.constants.choose(random).cloned().unwrap_or_default();
                Value::Number(near + number(random.random_range(-3..=1)))
            }
            Type::Int | Type::Nat0 | Type::Nat | Type::Real => {
                Value::int(random.random_range(0..=spread))
            }
            Type::Set(_) | Type::Seq(_) | Type::Map(_) | Type::Record(..) => {
                let count = if matches!(ty, Type::Record(..)) { 1 } else { size };
                let parts = ty.parts().iter().cycle().take(count * ty.parts().len());
                let part = |ty| {
                    let size = self.generator.values.random.random_range(0..4);
                    self.value(ty, size, spread)
                };
                ty.simplest().with_parts(parts.map(part).collect())
            }
            _ => return self.generator.values.value(ty),
        };
        if ty.contains(&value) { value } else { ty.simplest() }
    }
}
