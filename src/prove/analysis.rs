//! What is known of a whole activity, and the runs along one of its paths.

use crate::logic::{Set, Term};
use crate::paths::Path;
use crate::program::LinkId;
use crate::prove::loops::Invariants;
use crate::prove::task::Task;
use crate::symbolic::{ControlGraph, Loops, Move, Summary, Walker};
use crate::system::Net;

/// What is known of the whole activity, on which the work on single paths builds.
pub struct Analysis<'g> {
    pub net: &'g Net,
    pub graph: &'g ControlGraph,
    pub invariants: Invariants,
    /// That no step fails and no token is stuck.
    pub is_safe: bool,
    /// That, from every valid input, some run ends.
    pub always_ends: bool,
    /// That contracts stand for callees, and allow runs that the callees may not have.
    pub loose: bool,
}

impl Analysis<'_> {
    /// What the invariants say of the loops that `summary` cuts.
    pub fn facts(&self, summary: &Summary) -> Term {
        self.invariants.facts(summary)
    }
}

/// The runs that follow `path`, and the condition that one does.
pub fn along<'g>(
    task: Task,
    analysis: &Analysis<'g>,
    path: &Path,
    loops: Loops,
) -> (Summary<'g>, Term) {
    let (net, paths) = (analysis.net, task.paths);
    let links: Set<LinkId> = path.links.iter().copied().collect();
    let allows = |next: &Move| next.steps().all(|step| paths.allows(net, &links, step));
    let is_narrow = analysis.is_safe && !analysis.loose && !analysis.graph.has_loops();
    let walker = Walker::new(net, analysis.graph, loops, task.symbols);
    let summary = walker.allowing(&allows).narrow(is_narrow).summarise();
    // A run can end inside a fork's box, and then does not follow a path that leaves the box.
    let is_last = |step| {
        net.transitions[step]
            .gives
            .iter()
            .any(|&place| net.places[place].link == path.links.last().copied())
    };
    let arrivals = summary.visits.iter().filter(|visit| visit.passing.steps().any(is_last));
    let condition = match net.skeleton.is_concurrent() && !path.links.is_empty() {
        true => summary.ends().both(&Term::or(arrivals.map(|visit| visit.taken.clone()))),
        false => summary.ends(),
    };
    (summary, condition)
}
