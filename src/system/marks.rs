//! The flags that `#mark` sets and `#guard` waits for.

use super::net::{Net, Role, TransitionId};
use crate::logic::{Stage, Term, Type, Value, Var};
use crate::program::{Statement, Tag};

impl Net {
    /// `#mark:x` sets a flag. `#guard:x` makes its step wait for that, or closes the branch that leads to it.
    pub(super) fn apply_marks(&mut self) {
        for id in self.transitions.ids() {
            for tag in self.transitions[id]
                .tags
                .clone()
                .into_iter()
                .filter(|tag| [Tag::MARK, Tag::GUARD].contains(&tag.name.as_str()))
            {
                let flag =
                    Var::new(&format!("marked {}", tag.subject), &Type::Bool, Stage::Current);
                self.bookkeeping.insert(flag.clone(), Value::Bool(false));
                if tag.name == Tag::MARK {
                    self.transitions[id].statements.push(Statement::Assign(flag, Term::bool(true)));
                    continue;
                }
                let chooses =
                    |step: &TransitionId| matches!(self.transitions[*step].role, Role::Branch(_));
                let before = match self.transitions[id]
                    .takes
                    .first()
                    .map(|&place| self.places[place].givers.as_slice())
                {
                    Some([only]) if chooses(only) && !chooses(&id) => *only,
                    _ => id,
                };
                let (own, decision) = (
                    self.transitions[before].guard.clone(),
                    self.transitions[before].takes.first().copied(),
                );
                self.transitions[before].guard = flag.term().both(&own);
                // What the flag shuts, `else` takes.
                for sibling in decision
                    .map(|place| self.places[place].takers.clone())
                    .into_iter()
                    .flatten()
                    .filter(|&sibling| sibling != before)
                {
                    let step = &mut self.transitions[sibling];
                    if step.branch().is_some_and(|branch| branch.is_else) {
                        step.guard =
                            Term::or([step.guard.clone(), own.both(&flag.term().negated())]);
                    }
                }
            }
        }
    }
}
