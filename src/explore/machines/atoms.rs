//! What the atoms of rules say of a state, and which moves they could notice.
#![expect(clippy::indexing_slicing, reason = "columns and atoms come only from the view")]

use super::components::{ComponentId, Components, MoveId};
use super::composition::Composition;
use super::knowledge::Knowledge;
use super::steps::{KnowledgeId, LocalId, Steps};
use super::work::Post;
use crate::base::Id;
use crate::logic::Term;
use crate::program::machines::Atom;

impl Composition<'_> {
    /// The truth of the view's `at`th atom, or the number of the condition that it depends on.
    pub fn truth(&mut self, row: &[u32], at: usize) -> Result<bool, usize> {
        let Components { steps, .. } = &self.components;
        let column = |id| steps.setting.columns.get(id).copied().unwrap_or_default();
        match &self.view.atoms[at] {
            Atom::In(id, state) => {
                Ok(self.configuration(row, column(id)).is_in(steps.plan(column(id)), *state))
            }
            Atom::Queued(id, event) => {
                let queue =
                    self.components.parts(column(id), ComponentId::new(row[column(id)] as usize)).1;
                Ok(queue.iter().any(
                    |&post| matches!(steps.posts[post], Post::Message(own, ..) if own == *event),
                ))
            }
            Atom::Holds(_) => {
                let local = self.formulas[at]
                    .as_ref()
                    .and_then(|own| own.1)
                    .map(|own| self.local(row, own));
                self.formula_truth(at, local, self.knowledge(row))
            }
        }
    }

    /// That the formulas about the knowledge have the same truths for the `exact` values as in `row`.
    pub(super) fn as_seen(&mut self, row: &[u32], exact: &Knowledge) -> Vec<Term> {
        let count = self.view.atoms.len();
        let seen = |at: usize| {
            let truth = self.formulas[at]
                .as_ref()
                .is_some_and(|own| own.1.is_none())
                .then(|| self.truth(row, at))?
                .ok()?;
            let term = self.components.steps.setting.value(
                &self.formulas[at].as_ref()?.0,
                &[],
                Some(exact),
            )?;
            Some(if truth { term } else { term.negated() })
        };
        (0..count).filter_map(seen).collect()
    }

    fn formula_truth(
        &mut self,
        at: usize,
        local: Option<LocalId>,
        knowledge: Option<KnowledgeId>,
    ) -> Result<bool, usize> {
        let key = (at, local.map(Id::index).or(knowledge.map(Id::index)).unwrap_or_default());
        let Steps { setting, locals, knowledge: all, .. } = &mut self.components.steps;
        *self.truths.entry(key).or_insert_with(|| {
            let (own, knowledge) =
                (local.map_or(&[][..], |id| &locals[id].1.values), knowledge.map(|id| &all[id]));
            let term = self.formulas[at]
                .as_ref()
                .and_then(|(term, _)| setting.value(term, own, knowledge));
            let facts = knowledge.map_or(&[][..], |own| &own.facts);
            // A formula that cannot be read counts as open, which ends in no proof.
            let term = term.unwrap_or_else(|| {
                super::knowledge::symbol("unread", 0, &crate::logic::Type::Bool).term().clone()
            });
            match [term.clone(), term.negated()].map(|own| setting.inquiry.is_possible(facts, &own))
            {
                [true, true] => Err(self.conditions.insert_full(term).0),
                [truth, _] => Ok(truth),
            }
        })
    }

    /// Whether the move may change the truth of an atom, or make a rule begin to count.
    pub(super) fn is_visible(&mut self, column: usize, component: ComponentId, id: MoveId) -> bool {
        let outcome = self.components.moves[id].outcome;
        let (before, after) = (
            self.components.parts(column, component).0,
            self.components.steps.outcomes[outcome].local,
        );
        (0..self.view.atoms.len()).any(|at| {
            let steps = &self.components.steps;
            let (plan, outcome) = (steps.plan(column), &steps.outcomes[outcome]);
            let is_in = |local, state| steps.configuration(local).is_in(plan, state);
            outcome.posts.iter().any(|&(_, post)| !matches!(steps.posts[post], Post::Message(..)))
                || match self.view.atoms[at] {
                    Atom::In(id, state) => {
                        id == plan.id && is_in(before, state) != is_in(after, state)
                    }
                    Atom::Queued(id, _) => {
                        id == plan.id
                            || outcome.posts.iter().any(|&(to, _)| steps.plan(to).id == id)
                    }
                    Atom::Holds(_)
                        if self.formulas[at].as_ref().is_some_and(|own| own.1.is_none()) =>
                    {
                        outcome.knowledge.is_some()
                    }
                    Atom::Holds(_) => {
                        self.formulas[at].as_ref().is_some_and(|own| own.1 == Some(column))
                            && self.formula_truth(at, Some(before), None)
                                != self.formula_truth(at, Some(after), None)
                    }
                }
        })
    }
}
