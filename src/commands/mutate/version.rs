//! The activity with or without a slip, as a formula.

use crate::explore::{Dependence, Schedule, control_graph};
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Summary, Symbols, Walker};
use crate::system::Net;

const PASSES: usize = 4;

pub struct Version<'a> {
    pub net: &'a Net,
    pub summary: Summary<'a>,
}

impl<'a> Version<'a> {
    pub fn graph(net: &Net, prover: &mut Prover) -> Option<ControlGraph> {
        let most = 2_000 + net.transitions.len();
        control_graph(&mut Dependence::new(net), Schedule::LoopsInTurn, most, prover).ok()
    }

    pub fn of(net: &'a Net, graph: &'a ControlGraph) -> Self {
        // Each numbers its symbols from 0, so the same choice has the same symbol in both.
        let walker = Walker::new(net, graph, Loops::Unrolled(PASSES), &Symbols::default());
        Self { net, summary: walker.summarise() }
    }
}
