//! What a walk of the control graph says of its runs.

use super::cut_loop::CutLoop;
use super::meaning::{Choice, Valuation};
use super::moves::Move;
use super::points::Point;
use crate::logic::{Map, Term, Var};
use crate::system::{ElementId, Marking, TransitionId};

/// Something that must not happen.
#[derive(Clone, Debug)]
pub struct Obligation {
    pub hazard: Hazard,
    pub fails: Term,
    /// That no step so far rests on a guess.
    pub sure: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// A step evaluates something undefined, or breaks a requirement.
    Step,
    Stuck,
    /// No result meets the contract that stands for this call.
    Contract(TransitionId),
    End,
}

pub struct Visit<'g> {
    pub passing: &'g Move,
    /// That the run is where the move starts.
    pub at: Term,
    pub guard: Term,
    /// That the move would be shut if a flow without a guard meant `else`.
    pub shut_as_else: Term,
    pub taken: Term,
    pub choices: Vec<Choice>,
}

/// A step that is watched, as one run may make it.
pub struct Sighting {
    pub step: TransitionId,
    /// That the run makes it, with no fault before.
    pub happens: Term,
    /// What the watched terms are just before it.
    pub values: Map<Term, Term>,
}

pub struct Summary<'g> {
    pub end: Option<Point>,
    /// That no obligation so far has failed.
    pub safe: Term,
    pub sure: Term,
    pub obligations: Vec<Obligation>,
    /// In an order in which a run makes them.
    pub visits: Vec<Visit<'g>>,
    pub sightings: Vec<Sighting>,
    /// The symbols for choices, fresh inputs and the states of cut loops.
    pub open: Vec<Var>,
    /// Each before those in its body.
    pub cuts: Vec<CutLoop<'g>>,
    /// The beginning of each pass that was unrolled.
    pub at_heads: Vec<(&'g Marking, Point)>,
    /// When a run needs more passes than were unrolled.
    pub beyond: Vec<Term>,
    /// When a run makes a move that was not allowed.
    pub leaves: Vec<Term>,
    /// When two guards of one decision are open.
    pub overlaps: Vec<(ElementId, Term)>,
    /// Whether unrolling stopped early, because the formula grew too large.
    pub truncated: bool,
}

impl Summary<'_> {
    pub fn ends(&self) -> Term {
        self.end.as_ref().map_or(Term::bool(false), |end| end.reach.clone())
    }

    /// That `goal` holds in the final state.
    pub fn at_end(&self, goal: &Term) -> Term {
        self.end.as_ref().map_or(Term::bool(true), |end| end.at(goal))
    }

    /// The obligation that every run that ends has `holds`, which is over the initial state.
    pub fn on_ending(&self, holds: &Term) -> Obligation {
        Obligation {
            hazard: Hazard::End,
            fails: Term::and([self.ends(), self.safe.clone(), holds.negated()]),
            sure: self.sure.clone(),
        }
    }
}
