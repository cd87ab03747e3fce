//! What becomes of the values that a variable gets.

use crate::base::closure;
use crate::logic::Var;
use crate::program::Statement;
use crate::system::{Net, TransitionId};

/// Whether `statement` reads `var` for another purpose than to change it.
pub fn uses(statement: &Statement, var: &Var) -> bool {
    let reads = statement.terms().iter().any(|term| term.vars().contains(var));
    reads && !statement.written().contains(&var)
}

/// Whether some value that `var` gets is used by no later step, and so is there for the outside.
pub fn is_left_over(net: &Net, var: &Var) -> bool {
    let is_user = |step: &TransitionId| {
        let step = &net.transitions[*step];
        step.guard.vars().contains(var) || step.statements.iter().any(|own| uses(own, var))
    };
    let before = |step: TransitionId| {
        let places = net.transitions[step].takes.iter();
        places.flat_map(|&place| net.places[place].givers.iter().copied())
    };
    let before_use = closure(net.transitions.ids().filter(is_user).flat_map(before), before);
    net.transitions.iter().filter(|(id, _)| !before_use.contains(id)).any(|(_, step)| {
        let last =
            step.statements.iter().rfind(|own| uses(own, var) || own.written().contains(&var));
        last.is_some_and(|last| !uses(last, var))
    })
}
