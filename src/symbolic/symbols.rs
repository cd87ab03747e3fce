//! Fresh symbols.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use crate::logic::{Definedness, Stage, Symbol, Type, Var};

/// Makes variables that occur nowhere else, and remembers from walk to walk when terms are defined.
#[derive(Clone, Default)]
pub struct Symbols {
    made: Rc<Cell<u32>>,
    definedness: Rc<RefCell<Definedness>>,
}

impl Symbols {
    /// For a net whose terms have their total reading already.
    pub fn total() -> Self {
        Self { definedness: Rc::new(Definedness::total().into()), ..Self::default() }
    }

    pub fn like(&self, var: &Var) -> Var {
        let stage = Stage::Fresh(self.made.replace(self.made.get() + 1));
        Var::of(Symbol { stage, optional: false, flag_of: None, ..var.symbol().clone() }, var.ty())
    }

    pub(super) fn definedness(&self) -> RefMut<'_, Definedness> {
        self.definedness.borrow_mut()
    }

    pub fn bool(&self, name: &str) -> Var {
        self.like(&Var::new(name, &Type::Bool, Stage::Current))
    }
}
