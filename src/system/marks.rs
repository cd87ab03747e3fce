//! The flags that `#mark` sets, `#unmark` clears and `#guard` waits for.

use super::net::{Net, Role, TransitionId};
use crate::logic::{Term, Value, Var};
use crate::program::{Statement, Tag, mark_flag};

/// The marks and the readings that a walk through a use case has settled so far.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Settled(Vec<(Var, Term)>);

impl Settled {
    fn value_of(&self, term: &Term) -> Term {
        term.substitute(&self.0.iter().cloned().collect())
    }

    fn set(&mut self, var: &Var, value: Term) {
        self.0.retain(|(own, _)| own != var);
        self.0.push((var.clone(), value));
        self.0.sort_by(|(a, _), (b, _)| a.name().cmp(b.name()));
    }

    /// Gives the `input`, and each mark that started as it, a value.
    fn decide(mut self, input: &Var, value: bool) -> Self {
        self.set(input, Term::bool(value));
        Self(self.0.iter().map(|(var, term)| (var.clone(), self.value_of(term))).collect())
    }
}

impl Net {
    /// What is settled at the start, if marks or readings steer the net.
    pub fn settled(&self) -> Option<Settled> {
        let flags = self.bookkeeping.keys().filter(|var| self.notes.steering.contains(*var));
        let flags = flags.map(|flag| (flag.clone(), Term::bool(false)));
        (!self.notes.steering.is_empty()).then(|| Settled(flags.collect()))
    }

    /// What may be settled after `step`. There is nothing if the marks shut it. Other data may be anything.
    pub fn settled_after(&self, before: &Settled, step: TransitionId) -> Vec<Settled> {
        const MOST: usize = 64;
        let (step, steering) = (&self.transitions[step], &self.notes.steering);
        let (mut after, mut pending) = (Vec::new(), vec![before.clone()]);
        for _ in 0..MOST * MOST {
            let Some(mut own) = pending.pop().filter(|_| after.len() < MOST) else { break };
            let guard = own.value_of(&step.guard);
            if let Some(open) = guard.vars().iter().find(|var| steering.contains(*var)) {
                pending.extend([true, false].map(|value| own.clone().decide(open, value)));
            } else if !guard.is(false) {
                for statement in &step.statements {
                    if let Statement::Assign(flag, value) = statement
                        && steering.contains(flag)
                    {
                        own.set(flag, own.value_of(value));
                    }
                }
                after.push(own);
            }
        }
        after
    }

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
