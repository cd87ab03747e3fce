//! Many loops within one, as where flows jump back and forth (Floyd).
//!
//! One formula for all their runs is too hard for Z3. So the activity is cut into stretches from one
//! head to the next, and one invariant for all heads is checked on each stretch alone.

use petgraph::graphmap::DiGraphMap;

use super::candidates::Clues;
use super::horn::never_written;
use crate::logic::{Map, Op, OrderedSet, Term, number};
use crate::prove::task::Task;
use crate::solver::{Proof, Prover};
use crate::symbolic::{ControlGraph, Loops, Piece, Point, StateId, Valuation, Walker};

const MOST_MEASURES: usize = 12;

/// The ways from a head, or from the start, to the next head.
struct Stretch {
    from: Option<StateId>,
    to: StateId,
    taken: Term,
    point: Point,
}

pub(super) struct Tangle {
    stretches: Vec<Stretch>,
    /// Each with whether its stretch begins at a head.
    failures: Vec<(bool, Term)>,
    fixed: Map<crate::logic::Var, Term>,
    /// INVARIANT: together they hold at every head.
    pub invariants: Vec<Term>,
    /// The proposals that were dropped, each with the head at which it may be false.
    pub dropped: Vec<(StateId, Term)>,
}

impl Tangle {
    /// Keeps those `proposals` that hold at every head.
    pub fn new(
        task: Task,
        prover: &mut Prover,
        graph: &ControlGraph,
        proposals: Vec<Term>,
    ) -> Self {
        let (mut stretches, mut failures) = (Vec::new(), Vec::new());
        let heads = Piece::loops(&graph.order).into_iter().map(|found| Some(found.head));
        for from in [None].into_iter().chain(heads) {
            let (summary, arrivals) =
                Walker::new(task.net, graph, Loops::Cut, task.symbols).segment(from);
            let stretch = |(to, point): (_, Point)| Stretch {
                from,
                to,
                taken: point.reach.both(&summary.safe),
                point,
            };
            stretches.extend(arrivals.into_iter().map(stretch));
            let obligations =
                [summary.obligations.clone(), task.final_obligations(&summary)].concat();
            failures.push((from.is_some(), Term::or(obligations.into_iter().map(|own| own.fails))));
        }
        let mut tangle = Self {
            stretches,
            failures,
            fixed: never_written(task.net),
            invariants: proposals,
            dropped: Vec::new(),
        };
        while let Some((head, kept)) = tangle.weakened(prover) {
            let before = std::mem::replace(&mut tangle.invariants, kept);
            let lost = before.into_iter().filter(|own| !tangle.invariants.contains(own));
            tangle.dropped.push((head, Term::and(lost)));
        }
        tangle
    }

    /// `condition`, of a stretch that begins where the invariants hold if it begins `at_head`.
    fn given(&self, at_head: bool, condition: &Term) -> Term {
        let known = self.invariants.iter().filter(|_| at_head).cloned();
        Term::and(known.chain([condition.clone()])).substitute(&self.fixed)
    }

    /// Fewer invariants, unless each stretch is shown to keep them all.
    fn weakened(&self, prover: &mut Prover) -> Option<(StateId, Vec<Term>)> {
        self.stretches.iter().find_map(|Stretch { from, to, taken, point }| {
            let broken = point.at(&Term::and(self.invariants.clone())).negated();
            let answer = prover.probe(&self.given(from.is_some(), &taken.both(&broken)));
            if answer.is_never() {
                return None;
            }
            let (model, mut kept) = (answer.example(), self.invariants.clone());
            let truth =
                |part: &Term| model.as_ref()?.truth(&point.at(part).substitute(&self.fixed));
            kept.retain(|part| truth(part) == Some(true));
            Some((*to, if kept.len() < self.invariants.len() { kept } else { Vec::new() }))
        })
    }

    /// A proof of everything but that the loops end.
    pub fn prove(&self, prover: &mut Prover) -> Option<Proof> {
        let proofs = self
            .failures
            .iter()
            .map(|(at_head, fails)| prover.probe(&self.given(*at_head, fails)).proof());
        proofs.collect::<Option<Vec<Proof>>>()?.pop()
    }

    /// Measures that fall, in this order, on every cycle of stretches.
    ///
    /// One that no stretch raises can fall only finitely often while it is at least 0, so the
    /// stretches that lower it are set aside.
    pub fn measures(&self, task: Task, prover: &mut Prover) -> Option<Vec<Term>> {
        let guards: Vec<Term> =
            task.net.transitions.rows().flat_map(|step| step.guard.conjuncts()).collect();
        let sums = Clues::differences(&guards)
            .flat_map(|(_, sum)| [sum.term(), sum.times(&number(-1)).term()]);
        let candidates: OrderedSet<Term> = sums.collect();
        let (mut left, mut found) = (on_cycles(self.stretches.iter().collect()), Vec::new());
        for measure in candidates.iter().take(MOST_MEASURES) {
            let mut always = |own: &Stretch, fall: i64| {
                let lower = Term::binary(
                    Op::Ge,
                    &Term::binary(Op::Sub, measure, &own.point.at(measure)),
                    &Term::int(fall),
                );
                let holds = if fall > 0 {
                    lower.both(&Term::binary(Op::Ge, measure, &Term::int(0)))
                } else {
                    lower
                };
                prover.probe(&self.given(true, &own.taken.both(&holds.negated()))).is_never()
            };
            let count = left.len();
            if left.iter().all(|own| always(own, 0)) {
                left.retain(|own| !always(own, 1));
                found.extend((left.len() < count).then(|| measure.clone()));
                left = on_cycles(left);
            }
        }
        left.is_empty().then_some(found)
    }
}

fn on_cycles(mut stretches: Vec<&Stretch>) -> Vec<&Stretch> {
    let edges = stretches.iter().map(|own| (own.from, Some(own.to)));
    let graph = DiGraphMap::<_, (), rustc_hash::FxBuildHasher>::from_edges(edges);
    let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate();
    let group: Map<_, usize> =
        groups.flat_map(|(at, heads)| heads.into_iter().map(move |own| (own, at))).collect();
    stretches.retain(|own| group.get(&own.from) == group.get(&Some(own.to)));
    stretches
}
