//! Simultaneous substitution, linear in the size of the shared term.

use super::{Map, Node, Term, Var};
use crate::base::deep;

/// Replaces each subterm for which `image` gives a term.
///
/// INVARIANT: only closed terms are replaced, by closed terms or fresh variables, so nothing is captured.
pub struct Substitution<F> {
    image: F,
    done: Map<Term, Term>,
}

impl<F: FnMut(&Term) -> Option<Term>> Substitution<F> {
    pub fn new(image: F) -> Self {
        Self { image, done: Map::default() }
    }

    pub fn apply(&mut self, term: &Term) -> Term {
        if let Some(image) = (self.image)(term) {
            return image;
        }
        let Node::App(op, args) = term.node() else { return term.clone() };
        if let Some(done) = self.done.get(term) {
            return done.clone();
        }
        let new: Vec<Term> = deep(|| args.iter().map(|arg| self.apply(arg)).collect());
        let result = if new == *args { term.clone() } else { Term::app(*op, new) };
        self.done.insert(term.clone(), result.clone());
        result
    }
}

impl Term {
    pub fn substitute(&self, images: &Map<Var, Term>) -> Term {
        Substitution::new(|term| images.get(term).cloned()).apply(self)
    }

    /// Replaces variables by variables, and their flags with them.
    pub fn rename(&self, mut image: impl FnMut(&Var) -> Option<Var>) -> Term {
        Substitution::new(|term| {
            let var = term.as_var()?;
            match var.flagged() {
                Some(flagged) => Some(image(&flagged)?.has_value()),
                None => Some(image(&var)?.term().clone()),
            }
        })
        .apply(self)
    }
}
