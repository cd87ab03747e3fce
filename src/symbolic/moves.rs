//! The states of a control graph, and the moves between them.

use crate::base::id;
use crate::logic::Term;
use crate::system::{Marking, TransitionId};

id!(StateId);

#[derive(Debug)]
pub struct ControlState {
    pub marking: Marking,
    pub moves: Vec<Move>,
    /// The steps on offer that have a guard to evaluate, whether or not they are among the moves.
    pub guarded: Vec<TransitionId>,
    /// Those that are left out of the moves because their guards seem false here. A proof must show that.
    pub shut: Vec<TransitionId>,
    /// Whether some move is open, whatever the data.
    pub total: bool,
    /// Whether no two moves are.
    pub exclusive: bool,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub step: TransitionId,
    /// Steps that follow at once, since they do nothing and nothing else need be tried.
    pub then: Vec<TransitionId>,
    pub to: StateId,
}

impl Move {
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = TransitionId> {
        [self.step].into_iter().chain(self.then.iter().copied())
    }
}

/// That two of `guards` hold at once.
pub fn overlap(guards: &[Term]) -> Term {
    let mut earlier = Term::bool(false);
    Term::or(guards.iter().map(|guard| {
        let either = Term::or([earlier.clone(), guard.clone()]);
        std::mem::replace(&mut earlier, either).both(guard)
    }))
}
