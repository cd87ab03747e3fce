//! The activity as Horn clauses, with one predicate for each loop.

use crate::logic::{Map, OrderedSet, Term, Var};
use crate::prove::task::Task;
use crate::solver::{Clause, Prover};
use crate::symbolic::{ControlGraph, Loops, Piece, StateId, Walker};
use crate::system::Net;

/// What Z3's Horn engine proposes for each loop's head, to meet the obligations, or else to
/// show that these conditions are `never` true at these heads.
pub(super) fn horn_proposals(
    task: Task,
    prover: &mut Prover,
    graph: &ControlGraph,
    never: &[(StateId, Term)],
) -> Map<StateId, Vec<Term>> {
    let net = task.net;
    let (changing, fixed) = (changing(net), never_written(net));
    let vars: Vec<Var> = changing.into_iter().chain(task.contract.inputs.iter().cloned()).collect();
    let heads: Vec<StateId> = Piece::loops(&graph.order).iter().map(|found| found.head).collect();
    let (valid, mut clauses) = (net.process.valid_inputs(), Vec::new());
    for from in [None].into_iter().chain((0..heads.len()).map(Some)) {
        let walker = Walker::new(net, graph, Loops::Cut, task.symbols);
        let (summary, arrivals) = walker.segment(from.and_then(|at| heads.get(at).copied()));
        let clause = |condition: &Term, then| Clause {
            given: from.map(|at| (at, vars.iter().map(|var| var.term().clone()).collect())),
            condition: valid.both(&condition.substitute(&fixed)),
            then,
        };
        for (head, point) in arrivals {
            let values = vars.iter().map(|var| point.value(var).substitute(&fixed)).collect();
            clauses.extend(
                heads
                    .iter()
                    .position(|&known| known == head)
                    .map(|at| clause(&point.reach.both(&summary.safe), Some((at, values)))),
            );
        }
        let here = never.iter().filter(|(head, _)| from.and_then(|at| heads.get(at)) == Some(head));
        clauses.extend(here.map(|(_, condition)| clause(condition, None)));
        if never.is_empty() {
            let obligations = [summary.obligations.clone(), task.final_obligations(&summary)];
            clauses.extend(obligations.iter().flatten().map(|own| clause(&own.fails, None)));
        }
    }
    let solved = prover.solve_horn(&vec![vars; heads.len()], &clauses).unwrap_or_default();
    heads.into_iter().zip(solved.iter().map(Term::conjuncts)).collect()
}

fn changing(net: &Net) -> OrderedSet<Var> {
    let written = net.transitions.rows().flat_map(|step| step.written());
    written.flat_map(|var| [Some(var.clone()), var.flag()]).flatten().collect()
}

/// The values of the variables that no step changes.
pub(super) fn never_written(net: &Net) -> Map<Var, Term> {
    let (mut fixed, changing) = (net.initial_values(), changing(net));
    fixed.retain(|var, _| !changing.contains(var));
    fixed
}
