//! The kinds of invariant, in the order in which they are tried, and what each proposes for a loop.

use std::cell::OnceCell;

use super::candidates::Clues;
use super::conjecture::Conjecture;
use super::equations::equations;
use super::hull::Hull;
use super::products::{
    CommonDivisor, about_calls, ceilings, common_divisors, multiples, nonlinear_wishes,
};
use super::samples::{Extent, Samples};
use super::shapes::{Dimensions, cells, needed, switches};
use crate::exec::Script;
use crate::logic::{Evaluator, Op, OrderedSet, Set, State, Term, Var};
use crate::prove::task::Task;
use crate::solver::{Prover, is_hard, is_hard_itself};
use crate::symbolic::{ControlGraph, CutLoop, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Closed forms, where every number that a loop changes moves by a constant.
    Counters,
    /// The most likely of the linear ones, where loops or variables are many.
    Lean,
    /// Affine equalities, bounds, and the linear parts of guards and of the postcondition.
    Linear,
    /// Equations of degree 2 from runs, and the nonlinear parts of the goals and guards.
    Quadratic,
    /// That a variable divides another.
    Divisors,
    /// Equations of a higher degree.
    Polynomial,
    /// Products as limits.
    Ceilings,
    /// Equations from runs, for each way in which a pass can go.
    NonlinearCells,
    /// Closed forms of sums, and the nonlinear parts of the goals again, for Z3's own methods.
    Sums,
    /// The linear ones again, for each outcome of a test on its own.
    Cases,
    /// Congruences, limits on sums, and what the goals demand of earlier passes.
    Limits,
    /// The linear ones and congruences, for each way in which a pass can go.
    Cells,
    Horn,
    /// The same with limits, and split by modes and by what the goals compare.
    FineCells,
}

impl Family {
    /// Whether its proposals are checked one by one, with linear queries and the laws of multiplication.
    pub fn is_algebraic(self) -> bool {
        use Family::*;
        matches!(self, Quadratic | Divisors | NonlinearCells | Polynomial | Ceilings)
    }

    pub fn is_nonlinear(self) -> bool {
        self.is_algebraic() || self == Self::Sums
    }

    /// The most that it may take of an activity's budget.
    pub fn share(self) -> f64 {
        match self {
            Self::Counters | Self::Linear => 0.5,
            Self::Lean | Self::Quadratic | Self::Horn => 0.2,
            _ => 0.12,
        }
    }
}

/// With more loops than this, or more variables in one, [`Family::Linear`] is slow.
const FEW_LOOPS: usize = 4;
const FEW_VARIABLES: usize = 10;
const HIGHEST_DEGREE: usize = 7;
/// On how many sampled states a proposal is tried before the solver sees it.
const TRIES: usize = 60;

/// Makes the proposals for the loops of one summary.
pub struct Proposer<'a> {
    pub task: Task<'a>,
    pub graph: &'a ControlGraph,
    pub summary: &'a Summary<'a>,
    /// What the final state needs.
    at_end: Vec<Term>,
    /// The same, and what each assertion needs.
    goals: Vec<Term>,
    /// What the prover assumes of the inputs.
    assumed: Term,
    needed: OnceCell<Set<Term>>,
    few: OnceCell<Samples>,
    some: OnceCell<Samples>,
    many: OnceCell<Samples>,
    is_nonlinear: OnceCell<bool>,
}

/// What is proposed for one loop.
#[derive(Default)]
pub struct Proposals {
    pub conjectures: Vec<Conjecture>,
    pub common_divisors: Vec<CommonDivisor>,
}

impl<'a> Proposer<'a> {
    pub fn new(
        task: Task<'a>,
        prover: &Prover,
        graph: &'a ControlGraph,
        summary: &'a Summary<'a>,
    ) -> Self {
        let contract = task.contract;
        let at_end = [&contract.post, &contract.invariants, &contract.types]
            .map(|goal| summary.at_end(goal));
        let asserted = summary.obligations.iter().filter_map(|own| own.fails.args().last());
        let asserted =
            asserted.filter(|own| *own.ty() == crate::logic::Type::Bool).map(Term::negated);
        let goals = at_end.iter().cloned().chain(asserted).collect();
        let (needed, few, some, many, is_nonlinear) = Default::default();
        let (at_end, assumed) = (at_end.to_vec(), prover.assumed());
        Self { task, graph, summary, at_end, goals, assumed, needed, few, some, many, is_nonlinear }
    }

    /// The families after [`Family::Linear`]: those to try before unrolling, and those after.
    pub fn dear_families(&self) -> [Vec<Family>; 2] {
        use Family::*;
        let both = match self.is_nonlinear() {
            // Unrolled products are dear. Other faults are mostly shallow, and cheaper to find than invariants.
            true => [
                vec![Quadratic, Divisors, NonlinearCells, Polynomial, Limits, Ceilings],
                vec![Sums, Cases, Cells, Horn, FineCells],
            ],
            false => [
                vec![],
                vec![Cases, Limits, Cells, Horn, FineCells, Quadratic, NonlinearCells, Polynomial],
            ],
        };
        let is_on = |own: &Family| {
            self.task.options.shortcuts.guesses || matches!(own, Sums | Cases | Horn)
        };
        both.map(|families| families.into_iter().filter(is_on).collect())
    }

    pub fn is_large(&self) -> bool {
        let cuts = &self.summary.cuts;
        self.task.options.shortcuts.guesses
            && (cuts.len() > FEW_LOOPS
                || cuts.iter().any(|cut| cut.found.written.len() > FEW_VARIABLES))
    }

    /// Whether many loops lie within one, as where flows jump back and forth.
    pub fn is_tangled(&self) -> bool {
        let mut nests = self.summary.cuts.chunk_by(|_, next| next.depth > 0);
        self.task.options.shortcuts.guesses && nests.any(|nest| nest.len() >= FEW_LOOPS)
    }

    /// Whether the proof must deal with products, powers or calls.
    pub fn is_nonlinear(&self) -> bool {
        let is_product = |term: &Term| term.ty().is_numeric() && is_hard_itself(term);
        *self.is_nonlinear.get_or_init(|| self.needed().iter().any(is_product))
    }

    fn needed(&self) -> &Set<Term> {
        self.needed.get_or_init(|| needed(self.summary, &self.goals))
    }

    /// The runs on which the proposals of `family` are tried.
    pub fn samples(&self, family: Family) -> &Samples {
        let (cell, extent) = match family {
            Family::Lean => (&self.few, Extent::few(self.graph)),
            Family::Quadratic | Family::Divisors | Family::Cases => (&self.some, Extent::SOME),
            _ => (&self.many, Extent::MANY),
        };
        cell.get_or_init(|| match self.task.options.shortcuts.guesses {
            true => Samples::new(self.task, self.graph, &self.assumed, extent),
            false => Samples::default(),
        })
    }

    /// A sampled run that went wrong, where unrolling would be slow to find one.
    pub fn failing(&self) -> Option<&(State, Script)> {
        let few = self.few.get().and_then(|samples| samples.failing.as_ref());
        few.or_else(|| {
            let is_slow = self.is_large() || self.is_nonlinear();
            is_slow.then(|| self.samples(Family::Quadratic).failing.as_ref())?
        })
    }

    /// `known` is what has been proved of `cut` so far.
    pub fn propose(
        &self,
        prover: &mut Prover,
        family: Family,
        cut: &CutLoop,
        known: &Term,
    ) -> Proposals {
        if family == Family::Horn {
            return Proposals::default();
        }
        let is_first = matches!(family, Family::Linear | Family::Cases);
        let mut clues =
            Clues::new(cut, self.summary, if is_first { &self.at_end } else { &self.goals });
        if !is_first {
            clues.keep_numbers(|var| self.needed().contains(&cut.inside.value(var)));
        }
        let linear = || clues.proposals(self.task.net, false);
        let hulled = |hull, parts| Conjecture { hull: Some(hull), ..Conjecture::plain(parts) };
        if family == Family::Linear {
            return Proposals {
                conjectures: vec![hulled(clues.hull(), linear())],
                ..Proposals::default()
            };
        }
        let (dimensions, states) =
            (Dimensions::new(cut, &clues, self.summary), self.samples(family).at(cut.found));
        let known = Term::and(known.conjuncts().into_iter().filter(|own| !is_hard(own)));
        let split = |prover: &mut Prover, more: Vec<Term>, most| {
            let cells =
                cells(prover, &known, &[switches(cut, &clues, self.summary), more].concat(), most);
            if cells.len() > 1 { cells } else { Vec::new() }
        };
        let each = |cases: Vec<Term>, blank: Conjecture| {
            cases.into_iter().map(|case| Conjecture { case, ..blank.clone() }).collect::<Vec<_>>()
        };
        let congruent = || hulled(dimensions.hull().with_congruences(), linear());
        let mut proposals = Proposals::default();
        let conjectures = match family {
            Family::Counters | Family::Linear | Family::Horn => Vec::new(),
            Family::Lean => {
                let hull =
                    Some(dimensions.hull()).filter(|own| own.dimensions.len() <= 2 * FEW_VARIABLES);
                vec![Conjecture { hull, ..Conjecture::plain(clues.likely(self.task.net)) }]
            }
            Family::Sums => vec![Conjecture::plain(
                [clues.sums(), clues.proposals(self.task.net, true)].concat(),
            )],
            Family::Cases => {
                let cases = [Term::bool(true)].into_iter().chain(clues.cases(self.summary));
                each(cases.collect(), hulled(clues.hull(), linear()))
            }
            Family::Limits => {
                let mut all =
                    Conjecture { limits: dimensions.limits(cut, &clues, true), ..congruent() };
                all.limits.is_hasty = self.summary.cuts.len() > 1 || self.is_nonlinear();
                all.parts.extend(clues.earlier_wishes(self.summary));
                vec![all]
            }
            Family::Cells => each(split(prover, Vec::new(), 12), congruent()),
            Family::FineCells => {
                let cells =
                    split(prover, [dimensions.modes(states), clues.checks.clone()].concat(), 16);
                let limits = dimensions.limits(cut, &clues, cells.len() <= 6);
                each(cells, Conjecture { limits, ..congruent() })
            }
            Family::Divisors => {
                let mut parts = multiples(cut, &clues, &dimensions);
                proposals.common_divisors =
                    common_divisors(cut, &clues, &dimensions, self.task.symbols);
                parts.extend(proposals.common_divisors.iter().map(|own| own.proposal.clone()));
                vec![Conjecture::plain(parts)]
            }
            Family::NonlinearCells => {
                let in_cell = |case: Term| {
                    let states = states.iter().filter(|state| Evaluator::new(state).holds(&case));
                    Conjecture {
                        case: case.clone(),
                        ..Conjecture::plain(changing_equations(cut, &dimensions, states, 3))
                    }
                };
                split(prover, Vec::new(), 8).into_iter().map(in_cell).collect()
            }
            Family::Quadratic | Family::Polynomial | Family::Ceilings => {
                let degree = if family == Family::Polynomial { HIGHEST_DEGREE } else { 2 };
                let mut parts = changing_equations(cut, &dimensions, states.iter(), degree);
                parts.extend(nonlinear_wishes(cut, &clues));
                if family == Family::Quadratic {
                    parts.extend(about_calls(cut, &clues, &dimensions, states));
                } else if family == Family::Ceilings {
                    parts.extend(ceilings(&dimensions));
                }
                // Linear ones may follow only from these.
                let tried = Conjecture::plain(linear()).tried_on(states, TRIES).parts;
                let is_new =
                    |prover: &mut Prover, own: &Term| own.has_data() || !prover.confirms(own);
                prover.assuming(&known, |prover| {
                    parts.extend(tried.into_iter().filter(|own| is_new(prover, own)))
                });
                vec![Conjecture::plain(OrderedSet::from_iter(parts).into_iter().collect())]
            }
        };
        let is_dear = matches!(family, Family::Polynomial | Family::NonlinearCells);
        prover.charge(states.len() * if is_dear { 100 } else { 20 });
        let tries = if family.is_algebraic() { 3 * TRIES } else { TRIES };
        proposals.conjectures =
            conjectures.into_iter().map(|own| own.tried_on(states, tries)).collect();
        proposals
    }

    /// What the sampled states have in common at the heads of all loops.
    pub fn uniform(&self) -> Vec<Term> {
        let (cuts, contract) = (&self.summary.cuts, self.task.contract);
        let written =
            cuts.iter().flat_map(|cut| cut.found.written.iter().map(move |var| (cut, var)));
        let live = written.filter(|(cut, var)| self.needed().contains(&cut.inside.value(var)));
        let vars: OrderedSet<&Var> = live.map(|(_, var)| var).collect();
        let mut parts: Vec<Term> = vars.iter().map(|var| var.has_value()).collect();
        let numbers = |vars: Vec<&Var>| {
            let numbers = vars.into_iter().filter(|var| var.ty().is_numeric());
            numbers.take(FEW_VARIABLES).map(|var| var.term().clone()).collect::<Vec<_>>()
        };
        let changing = numbers(vars.into_iter().collect());
        parts.extend(changing.iter().map(|own| Term::binary(Op::Ge, own, &Term::int(0))));
        parts.extend([&contract.post, &contract.invariants].into_iter().flat_map(Term::conjuncts));
        let hull = Some(Hull::new(changing, numbers(contract.inputs.iter().collect())));
        let all = Conjecture { hull, ..Conjecture::plain(parts) };
        let samples = self.samples(Family::Lean);
        cuts.iter().fold(all, |all, cut| all.tried_on(samples.at(cut.found), TRIES)).conjuncts()
    }
}

fn changing_equations<'s>(
    cut: &CutLoop,
    dimensions: &Dimensions,
    states: impl Iterator<Item = &'s State>,
    degree: usize,
) -> Vec<Term> {
    let mut found = equations(&dimensions.all(), states, degree);
    found.retain(|own| cut.changes(own));
    found
}
