//! A state in two parts: the values that a log has made known, and a shape that has symbols in their place.
//!
//! Cases that differ only in their values share a shape, so a step is worked out once for all of them.

use std::rc::Rc;

use super::data::Knowledge;
use super::explorer::Situation;
use super::facts::{is_known, known_symbol};
use super::inclusion::{Follower, Position};
use crate::logic::{Evaluator, Linear, Map, State, Term, Type, Value, Var, simplified_conjunction};

/// INVARIANT: in the shape, a value is a known symbol or has none, and no fact has one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point {
    /// It has one state.
    pub(super) shape: Position,
    pub(super) known: Vec<(Var, Value)>,
}

impl Point {
    /// What the tracked variable at this position is.
    pub(super) fn term(&self, at: usize) -> Option<&Term> {
        self.shape.states().first()?.data.values.get(at)?.as_ref()
    }

    pub(super) fn value(&self, at: usize) -> Option<&Value> {
        let term = self.term(at)?;
        let known = || self.known.iter().find(|(symbol, _)| symbol.term() == term);
        term.as_value().or_else(|| known().map(|(_, value)| value))
    }
}

/// A state after a step, which the known values before that step settle without the solver.
pub(super) struct Template {
    /// Whether the state is reached.
    test: Term,
    shape: Position,
    known: Vec<(Var, Term)>,
}

impl Template {
    /// The point for these `values` of the known symbols, if it is reached. `Err` if that cannot be computed.
    pub fn point(&self, values: &State) -> Result<Option<Point>, crate::logic::Stop> {
        let mut evaluator = Evaluator::new(values);
        if !evaluator.truth(&self.test)? {
            return Ok(None);
        }
        // Each open case keeps one, so it has no room to spare.
        let mut known = Vec::with_capacity(self.known.len());
        for (var, term) in &self.known {
            known.push((var.clone(), evaluator.value(term)?));
        }
        Ok(Some(Point { shape: self.shape.clone(), known }))
    }
}

/// Whether `term` has known symbols. There is no answer if it has others too.
fn is_of_known(term: &Term) -> Option<bool> {
    let vars = term.vars();
    let count = vars.iter().filter(|var| is_known(var)).count();
    (count == 0 || count == vars.len()).then_some(count > 0)
}

pub(super) fn unknown(term: &Term) -> Option<Var> {
    term.as_var().filter(|symbol| !is_known(symbol))
}

/// An unknown symbol, and the one value for it that makes `value` equal to `logged`.
pub(super) fn solved(value: &Term, logged: &Term) -> Option<(Var, Term)> {
    if !value.ty().is_numeric() {
        return unknown(value).filter(|own| own.ty() == logged.ty()).zip(Some(logged.clone()));
    }
    let sum = Linear::difference(value, logged);
    sum.atoms.iter().find_map(|(atom, factor)| {
        let (symbol, mut rest) = (unknown(atom)?, sum.clone());
        rest.atoms.shift_remove(atom);
        let image = rest.times(&-factor.recip()).term();
        let fits = *symbol.ty() == Type::Real || *image.ty() == Type::Int;
        (fits && !image.vars().contains(&symbol)).then_some((symbol, image))
    })
}

impl Knowledge {
    pub(super) fn substituted(&self, images: &Map<Var, Term>) -> Self {
        let values = self.values.iter().map(|own| Some(own.as_ref()?.substitute(images)));
        let facts = Term::and(self.facts.iter().map(|fact| fact.substitute(images)));
        Self { values: values.collect(), facts: facts.conjuncts() }
    }
}

impl Situation {
    /// This state with `values` in place of its known symbols.
    pub(super) fn given(&self, values: &State) -> Self {
        let images = values.iter().map(|(var, value)| (var.clone(), Term::value(value.clone())));
        let data = self.data.substituted(&images.collect());
        Self { marking: self.marking.clone(), data: Rc::new(data) }
    }
}

impl Follower<'_> {
    /// There is none if some value or fact has both known symbols and others.
    pub(super) fn template(&mut self, state: &Situation) -> Option<Template> {
        let (reasoner, mut data) = (&self.explorer.data, Knowledge::default());
        let (mut tests, mut known) = (Vec::new(), Vec::new());
        for fact in &state.data.facts {
            let is_test = is_of_known(fact)? || fact.as_value().is_some();
            if is_test { &mut tests } else { &mut data.facts }.push(fact.clone());
        }
        for (at, (value, var)) in state.data.values.iter().zip(reasoner.tracked.keys()).enumerate()
        {
            let mut value = value.clone();
            // A type with few values makes few shapes.
            if let Some(term) = &mut value
                && (is_of_known(term)? || term.as_value().is_some() && var.ty().values().is_none())
            {
                let symbol = known_symbol(&format!("known {at}"), var);
                known.push((symbol.clone(), std::mem::replace(term, symbol.term().clone())));
            }
            data.values.push(value);
        }
        let data = Rc::new(reasoner.tidied(data, &state.marking));
        let shape = Position::new(vec![Situation { marking: state.marking.clone(), data }])?;
        Some(Template { test: Term::and(tests), shape: self.shared(shape), known })
    }

    /// The point for `state`, which has no known symbol, unless its facts cannot be true.
    pub(super) fn point(&mut self, state: &Situation) -> Option<Point> {
        let facts = simplified_conjunction(&Term::and(state.data.facts.iter().cloned()));
        if !self.explorer.data.inquiry.is_possible(&[], &facts) {
            return None;
        }
        // A call of a function is no constant until it is evaluated.
        let computed = |term: &Term| {
            let value =
                term.vars().is_empty().then(|| Evaluator::new(&State::default()).value(term));
            value.and_then(Result::ok).map_or_else(|| term.clone(), Term::value)
        };
        let values = state.data.values.iter().map(|own| own.as_ref().map(computed)).collect();
        let data = Rc::new(Knowledge { values, facts: facts.conjuncts() });
        let template = self.template(&Situation { marking: state.marking.clone(), data })?;
        template.point(&State::default()).ok()?
    }
}
