//! A net that is searched for one rule, and so must keep the data that the rule names.

use std::sync::Arc;

use super::net::{ElementId, Net, PlaceKind, Role, Transition, TransitionId};
use crate::base::{Id, Table};
use crate::logic::{Set, Term, Var};
use crate::program::{BoundRule, Letter};

impl Net {
    /// Adds a probe for each condition of `rule`: a step that no token comes to, whose guard a search can test.
    pub fn watching(mut self, rule: BoundRule) -> Self {
        let nowhere = ElementId::new(0);
        for (condition, bit) in &rule.conditions {
            let place = self.place(PlaceKind::Memory, nowhere);
            let probe = Transition::new(nowhere, Role::Silent, vec![place], Vec::new());
            let probe = self.transitions.push(Transition { guard: condition.clone(), ..probe });
            self.places[place].takers.push(probe);
            self.probes.push((probe, *bit));
        }
        Self { rule: Some(Arc::new(rule)), ..self }
    }

    /// The variables that the probes read.
    pub fn watched(&self) -> Set<Var> {
        self.probes.iter().flat_map(|(probe, _)| self.transitions[*probe].read()).collect()
    }

    /// The steps that are positions for `rule`: actions, those that it names, and those that change what it reads.
    /// Each has its letter, and whether the rule can see it.
    pub fn positions(&self, rule: &BoundRule) -> Table<TransitionId, Option<(Letter, bool)>> {
        let watched = self.watched();
        let actions = self.transitions.rows().filter(|step| step.role == Role::Action);
        let acting: Set<ElementId> = actions.map(|step| step.element).collect();
        let position = |step: &Transition| {
            // The choice of a flow out of an action is no second time that it happens.
            let happens = step.role == Role::Action
                || step.role != Role::Silent && !acting.contains(&step.element);
            let named = rule.steps.get(&self.elements[step.element].id).filter(|_| happens);
            let is_visible = named.is_some() || step.written().any(|var| watched.contains(var));
            (is_visible || step.role == Role::Action)
                .then_some((named.copied().unwrap_or(0), is_visible))
        };
        self.transitions.rows().map(position).collect()
    }
}

impl BoundRule {
    /// That its breach is there after a step with this `letter`, over the values at that time.
    pub fn is_breached(&self, letter: Letter) -> Option<Term> {
        self.breach()?.as_term(&|bit| {
            let condition = self.conditions.iter().find(|(_, own)| *own == bit);
            condition.map_or(Term::bool(letter >> bit & 1 == 1), |(term, _)| term.is_true())
        })
    }
}
