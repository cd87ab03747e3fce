//! Z3's values to ours.

use std::cell::RefCell;
use std::rc::Rc;

use num_traits::ToPrimitive;
use z3::AstKind;
use z3::ast::{Ast, Dynamic};

use super::data::Lowering;
use super::encode::Encoder;
use crate::logic::{Number, Stage, State, Term, Type, Value, Var};

/// Values that Z3 proposes. Nothing is shown to a user before the interpreter has agreed.
pub struct Model {
    model: z3::Model,
    encoder: Rc<RefCell<Encoder>>,
    /// How the query's data were lowered.
    data: Rc<RefCell<Lowering>>,
}

impl Model {
    pub(super) fn new(
        model: z3::Model,
        encoder: Rc<RefCell<Encoder>>,
        data: Rc<RefCell<Lowering>>,
    ) -> Self {
        Self { model, encoder, data }
    }

    /// The value of `term`, unless it is irrational or quantified.
    pub fn value(&self, term: &Term) -> Option<Value> {
        if term.has_data() {
            self.data.borrow_mut().value(term, &|scalar| self.scalar(scalar))
        } else {
            self.scalar(term)
        }
    }

    fn scalar(&self, term: &Term) -> Option<Value> {
        let encoded = self.encoder.borrow_mut().encode(term).0.dynamic();
        // With completion, a variable that no constraint mentions gets some value too.
        let value = self.model.eval(&encoded, true)?;
        Some(match term.ty() {
            Type::Bool => Value::Bool(value.as_bool()?.as_bool()?),
            Type::Enum(_) => {
                let name = numeral(&value)?
                    .to_usize()
                    .and_then(|code| self.encoder.borrow().names.get_index(code).cloned());
                name.map_or_else(|| term.ty().simplest(), Value::Enum)
            }
            _ => Value::Number(numeral(&value)?),
        })
    }

    pub fn truth(&self, condition: &Term) -> Option<bool> {
        self.value(condition)?.as_bool()
    }

    /// The same for a condition that is lowered already.
    pub(super) fn lowered_truth(&self, condition: &Term) -> Option<bool> {
        self.scalar(condition)?.as_bool()
    }

    /// The values of `vars`, unless one is irrational. An initial value that is `nil` is left out.
    pub fn state<'a>(&self, vars: impl IntoIterator<Item = &'a Var>) -> Option<State> {
        let set = vars.into_iter().filter(|var| {
            var.stage() == Stage::Current || self.truth(&var.has_value()) != Some(false)
        });
        set.map(|var| Some((var.clone(), self.value(var.term())?))).collect()
    }
}

pub(super) fn numeral(value: &Dynamic) -> Option<Number> {
    if let Some(small) =
        value.as_int().filter(|_| value.kind() == AstKind::Numeral).and_then(|whole| whole.as_i64())
    {
        return Some(crate::logic::number(small));
    }
    // The crate has no accessor for large numbers; they print as `(- (/ 1.0 3.0))`.
    let text = (value.kind() == AstKind::Numeral).then(|| value.to_string())?;
    let words = text.split(['(', ')', '-', '/', ' ', '\n']).filter(|word| !word.is_empty());
    let parts: Option<Vec<num_bigint::BigInt>> =
        words.map(|word| word.strip_suffix(".0").unwrap_or(word).parse().ok()).collect();
    let magnitude = match parts?.as_slice() {
        [whole] => Number::from_integer(whole.clone()),
        [above, below] => Number::new(above.clone(), below.clone()),
        _ => return None,
    };
    Some(if text.contains('-') { -magnitude } else { magnitude })
}
