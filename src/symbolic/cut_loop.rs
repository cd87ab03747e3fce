//! A loop that is cut at its head. A *template* is a term over the program's variables that speaks of
//! the head, in any summary of the same graph.

use super::nesting::Loop;
use super::points::Point;
use crate::logic::{Map, Stage, Substitution, Term, Var};
use crate::system::Marking;

pub struct CutLoop<'g> {
    pub found: &'g Loop,
    /// That of the head.
    pub marking: &'g Marking,
    /// The positions of the visits of its pass.
    pub visits: std::ops::Range<usize>,
    /// That the run is at the head, in the state `inside`. It must be made to imply the invariant.
    pub holds: Var,
    pub entry: Point,
    pub inside: Point,
    /// The ways to the head, each with its whole condition. The invariant must hold at each.
    pub arrivals: Vec<(Term, Point)>,
    /// The head after one pass from `inside`.
    pub back: Option<(Term, Point)>,
    /// How many loops are around it.
    pub depth: usize,
}

impl CutLoop<'_> {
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

    /// That `template` is false at some arrival.
    pub fn breaks(&self, template: &Term) -> Term {
        let at = |(condition, point): &(Term, Point)| {
            condition.both(&self.instance(template, point).negated())
        };
        Term::or(self.arrivals.iter().map(at))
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
