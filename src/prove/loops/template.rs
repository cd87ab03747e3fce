//! Invariants as terms over the program's variables, which hold in any summary of the same graph.

use crate::explore::StateId;
use crate::logic::{Map, Stage, Substitution, Term, Var};
use crate::symbolic::points::Point;
use crate::symbolic::walk::{Frame, Summary};
use crate::system::Net;

/// INVARIANT: each was shown to hold whenever a run from a valid input is at its loop's head.
#[derive(Clone, Default)]
pub struct Invariants {
    pub(super) stated: Map<StateId, Vec<Term>>,
    pub(super) inferred: Map<StateId, Vec<Term>>,
}

impl Invariants {
    pub fn stated(&self, frame: &Frame) -> &[Term] {
        self.stated.get(&frame.found.head).map_or(&[], Vec::as_slice)
    }

    pub fn inferred(&self, frame: &Frame) -> &[Term] {
        self.inferred.get(&frame.found.head).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, frame: &Frame) -> Term {
        Term::and(self.stated(frame).iter().chain(self.inferred(frame)).cloned())
    }

    pub fn facts(&self, summary: &Summary) -> Term {
        Term::and(summary.frames.iter().map(|frame| frame.fact(&self.of(frame))))
    }

    /// The stated and the inferred ones, less the prover's own bookkeeping.
    pub fn shown(&self, net: &Net, frame: &Frame) -> (Vec<String>, Vec<String>) {
        let notes =
            net.annotations.iter().filter(|note| frame.marking.has(note.place) && !note.is_variant);
        let stated = notes
            .filter(|note| self.stated(frame).contains(&note.term.is_true()))
            .map(|note| note.text.clone());
        let is_plain = |term: &&Term| {
            term.as_var().is_none_or(|var| var.flagged().is_none())
                && term.vars().iter().all(|var| !var.name().contains(' '))
        };
        let show = |term: &Term| {
            if term.conjuncts().len() == 1 && term.as_comparison().is_some()
                || term.as_var().is_some()
            {
                net.show(term)
            } else {
                format!("({})", net.show(term))
            }
        };
        (stated.collect(), self.inferred(frame).iter().filter(is_plain).map(show).collect())
    }
}

impl Frame<'_> {
    /// `template` at `point`, which is at this loop's head.
    pub fn instance(&self, template: &Term, point: &Point) -> Term {
        let value = |term: &Term| {
            let var = term.as_var()?;
            Some(if var.stage() == Stage::OnEntry {
                self.entry.value(&var.at(Stage::Current))
            } else {
                point.value(&var)
            })
        };
        Substitution::new(value).apply(template)
    }

    /// That `template` holds in the state from which the pass begins.
    pub fn fact(&self, template: &Term) -> Term {
        self.holds.term().implies(&self.instance(template, &self.inside))
    }

    /// What a template calls the value that `var` had when the loop was entered.
    pub fn on_entry(&self, var: &Var) -> Term {
        let value = self.entry.value(var);
        let parts = Term::subterms([&value]);
        let is_initial = |part: &&Term| {
            part.as_var().is_none_or(|var| matches!(var.stage(), Stage::Given | Stage::Old))
        };
        match parts.len() <= 12 && parts.iter().all(is_initial) {
            true => value,
            false if self.found.written.contains(var) => var.at(Stage::OnEntry).term().clone(),
            false => var.term().clone(),
        }
    }

    /// `template` at the moment when the loop was entered.
    pub fn at_entry(&self, template: &Term) -> Term {
        template.substitute(
            &self.found.written.iter().map(|var| (var.clone(), self.on_entry(var))).collect(),
        )
    }

    /// A function from terms of the summary to templates, where they have one.
    pub fn abstraction(&self) -> impl FnMut(&Term) -> Option<Term> + use<> {
        let mut names: Map<Term, Term> = Map::default();
        for (var, value) in self.entry.changed() {
            let name = self.on_entry(var);
            if name != *value && var.flagged().is_none() {
                names.entry(value.clone()).or_insert(name);
            }
        }
        let changing =
            self.found.written.iter().flat_map(|var| [Some(var.clone()), var.flag()]).flatten();
        names.extend(
            changing
                .map(|var| (self.inside.value(&var), var.term().clone()))
                .filter(|(value, _)| !value.is(true)),
        );
        let mut renaming = Substitution::new(move |term: &Term| names.get(term).cloned());
        move |term| {
            let template = renaming.apply(term);
            let parts = Term::subterms([&template]);
            let is_known = |part: &&Term| {
                part.as_var().is_none_or(|var| !matches!(var.stage(), Stage::Fresh(_)))
            };
            (parts.len() <= 200 && parts.iter().all(is_known)).then(|| template.clone())
        }
    }

    /// Whether `template` speaks of something that the loop changes.
    pub fn changes(&self, template: &Term) -> bool {
        template
            .vars()
            .into_iter()
            .any(|var| self.found.written.contains(&var.flagged().unwrap_or(var)))
    }
}
