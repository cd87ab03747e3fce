//! Which orders of parallel steps a proof goes through. The cheap ways to a verdict are tried first.

mod delay;

use self::delay::delay_each;
use crate::base::limits::CONTROL_STATES;
use crate::explore::{
    Contested, Dependence, Race, Schedule, TooLarge, blurred, control_graph, find_sections,
};
use crate::logic::Var;
use crate::prove::Method;
use crate::prove::discharge::discharge_all;
use crate::prove::loops::{LoopProof, prove_loops};
use crate::prove::runs::Runs;
use crate::prove::status::Status;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Piece};
use crate::system::Net;

/// A graph that stands for all runs, and how far the work on it has come.
pub struct Orders {
    /// A net with more runs than the real one, none of which fails. The graph is then of this net.
    pub blurred: Option<Net>,
    pub graph: Result<ControlGraph, TooLarge>,
    /// There is none where the graph has no loop and is still to be proved.
    pub loops: Option<LoopProof>,
    pub races: Vec<Race>,
    /// Whether a path's inputs may only be estimated: the graph has too many runs, or is not worth unrolling.
    pub is_rough: bool,
}

impl Orders {
    pub fn of(task: Task, prover: &mut Prover, runs: &mut Runs) -> Self {
        let mut dependence = dependence(task, prover);
        let schedule = match task.options.shortcuts.reduction {
            false => Schedule::Full,
            true if task.options.shortcuts.lockstep && dependence.has_parallel_passes() => {
                Schedule::InStep
            }
            true => Schedule::LoopsInTurn,
        };
        let mut work = Work { task, prover, runs, dependence: &mut dependence };
        let (blurred, graph, loops) = work.settle(schedule);
        let is_rough = blurred.is_some()
            || !runs.failures.is_empty()
                && !graph.as_ref().is_ok_and(|own| !is_intricate(task.net, own));
        Self { is_rough, blurred, graph, loops, races: dependence.races.into_values().collect() }
    }
}

type Graph = Result<ControlGraph, TooLarge>;

struct Work<'w, 'n> {
    task: Task<'n>,
    prover: &'w mut Prover,
    runs: &'w mut Runs,
    dependence: &'w mut Dependence<'n>,
}

fn dependence<'n>(task: Task<'n>, prover: &mut Prover) -> Dependence<'n> {
    let mut dependence = Dependence::new(task.net);
    if task.options.shortcuts.sections {
        find_sections(&mut dependence, prover);
    }
    dependence
}

/// The states of a graph that takes little time to build.
fn modest(net: &Net) -> usize {
    400 + 3 * net.transitions.len()
}

/// Whether `graph` has clearly more states than the drawing has steps.
fn is_large(net: &Net, graph: &ControlGraph) -> bool {
    const FEW: usize = 40;
    graph.states.len() > FEW + net.transitions.len()
}

/// Whether the orders of parallel steps make `graph` large, or its loops many.
fn is_intricate(net: &Net, graph: &ControlGraph) -> bool {
    let has_orders = graph.states.rows().any(|state| {
        let mut tokens = state.moves.iter().map(|next| net.transitions[next.step].takes.first());
        tokens.next().is_some_and(|first| tokens.any(|other| other != first))
    });
    has_orders && (is_large(net, graph) || Piece::loops(&graph.order).len() > 2)
}

impl Work<'_, '_> {
    fn settle(&mut self, schedule: Schedule) -> (Option<Net>, Graph, Option<LoopProof>) {
        let net = self.task.net;
        let first = control_graph(self.dependence, schedule, modest(net), self.prover);
        let is_easy = first.as_ref().is_ok_and(|own| !own.has_loops() && !is_intricate(net, own));
        if !is_easy && self.task.options.solver != Method::Random {
            let coarse = self.untangle(schedule);
            if let Some((net, graph)) = coarse
                && let Some(proof) = self.prove_blurred(&net, &graph)
            {
                return (Some(net), Ok(graph), Some(proof));
            } else if !self.runs.failures.is_empty() && !self.task.options.thorough {
                // To judge the other paths over so many orders would take long, and change no verdict.
                let is_last = self.task.paths.count() == 1u8.into()
                    && self.runs.failures.iter().all(|own| own.path.is_some());
                let first = first.and_then(|graph| match is_last || !is_large(net, &graph) {
                    true => Ok(graph),
                    false => Err(TooLarge::States),
                });
                let ends = first.as_ref().is_ok_and(|graph| !graph.has_loops());
                return (
                    None,
                    first,
                    Some(LoopProof { status: Status::Refuted, ends, ..LoopProof::default() }),
                );
            }
        }
        let mut graph = first.or_else(|too_large| self.large_graph(schedule, too_large));
        let mut loops = self.prove_loops(&graph);
        // A loop that may not end can hide what a parallel branch does meanwhile.
        if graph.as_ref().is_ok_and(|graph| graph.postpones)
            && self.runs.failures.is_empty()
            && !loops.as_ref().is_some_and(LoopProof::is_total)
        {
            graph = control_graph(self.dependence, Schedule::Reduced, modest(net), self.prover)
                .or_else(|too_large| self.large_graph(Schedule::Reduced, too_large));
            loops = self.prove_loops(&graph);
        }
        (None, graph, loops)
    }

    fn prove_loops(&mut self, graph: &Graph) -> Option<LoopProof> {
        let graph = graph.as_ref().ok().filter(|graph| graph.has_loops())?;
        Some(prove_loops(self.task, self.prover, self.runs, graph))
    }

    /// Delays the steps that contend for a variable. If no run fails, blurs it, and gives that net with its graph.
    fn untangle(&mut self, schedule: Schedule) -> Option<(Net, ControlGraph)> {
        const ROUNDS: usize = 8;
        let shortcuts = self.task.options.shortcuts;
        let (mut contested, mut found) = (Contested::default(), self.dependence.contested());
        // Only once the first variables are out of the way does the search come as far as the later ones.
        for _ in 0..ROUNDS {
            found.retain(|var, overwritten| contested.get(var) < Some(&*overwritten));
            let new: Vec<Var> =
                found.keys().filter(|var| !contested.contains_key(*var)).cloned().collect();
            if shortcuts.delays {
                delay_each(self.task, self.prover, self.runs, &self.dependence.users(&new));
            }
            // Matching a path exactly takes its real runs.
            let may_blur = shortcuts.blurring && !self.task.options.exact_matching;
            if found.is_empty() || !may_blur || !self.runs.failures.is_empty() {
                break;
            }
            contested.extend(found);
            let net = blurred(self.dependence, &contested, self.prover)?;
            let mut dependence = dependence(Task { net: &net, ..self.task }, self.prover);
            let graph = control_graph(&mut dependence, schedule, modest(&net), self.prover);
            found = dependence.contested();
            if let Ok(graph) = graph
                && found.keys().all(|var| contested.contains_key(var))
            {
                return Some((net, graph));
            }
        }
        None
    }

    /// A proof of everything, or nothing: a run of `net` that fails may be no real one.
    fn prove_blurred(&mut self, net: &Net, graph: &ControlGraph) -> Option<LoopProof> {
        const SHARE: f64 = 0.25;
        let (task, runs) = (Task { net, ..self.task }, &mut Runs::default());
        let proof = self.prover.within(SHARE, |prover| match graph.has_loops() {
            true => prove_loops(task, prover, runs, graph),
            false => {
                let status = discharge(task, prover, runs, graph, Loops::Cut);
                LoopProof { status, is_safe: true, ends: true, ..LoopProof::default() }
            }
        });
        // A way out that only the blurring offers is none.
        (proof.is_total() && !proof.needs_way_out && proof.findings.is_empty()).then_some(proof)
    }

    /// The graph of all runs, unless a single order shows a fault.
    fn large_graph(&mut self, schedule: Schedule, too_large: TooLarge) -> Graph {
        const ORDERS: usize = 8;
        let modest = modest(self.task.net);
        let contenders = self.dependence.contenders().into_iter().take(ORDERS);
        for order in contenders.flat_map(|step| [Schedule::Late(step), Schedule::Early(step)]) {
            if let Ok(graph) = control_graph(self.dependence, order, modest, self.prover) {
                discharge(self.task, self.prover, self.runs, &graph, Loops::Unrolled(2));
            }
            if !self.runs.failures.is_empty() {
                return Err(too_large);
            }
        }
        let most = CONTROL_STATES.max(modest);
        self.prover.within(0.2, |prover| control_graph(self.dependence, schedule, most, prover))
    }
}

/// Settles all the obligations of `graph` together.
fn discharge(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    graph: &ControlGraph,
    loops: Loops,
) -> Status {
    let summary = task.summarise(graph, loops);
    let obligations = [summary.obligations.clone(), task.final_obligations(&summary)].concat();
    discharge_all(task, prover, runs, &summary, &obligations)
}
