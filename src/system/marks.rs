//! The flags that `#mark` sets, `#unmark` clears and `#guard` waits for.

use super::net::{Net, Role, TransitionId};
use crate::logic::{Term, Value};
use crate::program::{Statement, Tag, mark_flag};

impl Net {
    /// `#guard:x` makes its step wait for the flag, or closes the branch that leads to it.
    pub(super) fn apply_marks(&mut self) {
        for id in self.transitions.ids() {
            for tag in self.transitions[id]
                .tags
                .clone()
                .into_iter()
                .filter(|tag| [Tag::MARK, Tag::UNMARK, Tag::GUARD].contains(&tag.name.as_str()))
            {
                if tag.name != Tag::GUARD {
                    let (flag, to) = (mark_flag(&tag.subject), Term::bool(tag.name == Tag::MARK));
                    self.bookkeeping.insert(flag.clone(), Value::Bool(false));
                    self.transitions[id].statements.push(Statement::Assign(flag, to));
                    continue;
                }
                let holds = tag.condition();
                self.bookkeeping
                    .extend(holds.vars().into_iter().map(|flag| (flag, Value::Bool(false))));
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
                self.transitions[before].guard = holds.both(&own);
                // What the flag shuts, `else` takes.
                for sibling in decision
                    .map(|place| self.places[place].takers.clone())
                    .into_iter()
                    .flatten()
                    .filter(|&sibling| sibling != before)
                {
                    let step = &mut self.transitions[sibling];
                    if step.branch().is_some_and(|branch| branch.is_else) {
                        step.guard = Term::or([step.guard.clone(), own.both(&holds.negated())]);
                    }
                }
            }
        }
    }
}
