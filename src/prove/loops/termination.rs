//! Why a loop ends: a measure that falls, or a way out that stays on offer.

use super::candidates::Clues;
use crate::base::text::{counted, joined};
use crate::logic::{Linear, Number, Op, OrderedSet, Set, Substitution, Term, Type, Var, number};
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, CutLoop, Loops, Point, Summary, Valuation, Visit, Walker};
use crate::system::Net;

#[derive(Clone)]
pub enum Ends {
    /// These fall, in lexicographic order.
    Falls(Vec<Term>),
    /// By a longer argument, in words.
    Because(String),
    /// Unless it for ever declines a way out.
    WayOut,
    /// There is a way out only if a flow without a guard is always open. That is no proof.
    IfOpen,
    /// Unrolling found no run with more passes.
    Within(usize),
    /// Every run was tried.
    Tried,
}

impl Ends {
    pub fn is_shown(ends: &Option<Self>) -> bool {
        !matches!(ends, None | Some(Self::IfOpen))
    }

    pub fn describe(&self, net: &Net) -> Option<String> {
        Some(match self {
            Self::IfOpen => return None,
            Self::Falls(measures) if measures.is_empty() => "it never repeats".to_owned(),
            Self::Falls(measures) => format!(
                "{} falls",
                joined(measures.iter().map(|measure| net.show(measure)), ", or else ")
            ),
            Self::Because(reason) => reason.clone(),
            Self::WayOut => "a way out is always on offer".to_owned(),
            Self::Tried => "every run was tried, and each ends".to_owned(),
            Self::Within(passes) => {
                format!("no run repeats it more than {}", counted(passes, "time"))
            }
        })
    }
}

/// When a way out must not count on a move, although its guard is open.
type Shut = fn(&Visit) -> Term;

/// Measures to try, and the least amounts by which a real one must fall.
struct Measures {
    terms: Vec<Term>,
    /// How far below 0 a measure may be; any fixed bound will do.
    floor: Term,
    amounts: Vec<Term>,
}

impl Measures {
    fn new(cut: &CutLoop, clues: &Clues) -> Self {
        let mut terms: OrderedSet<Term> = OrderedSet::default();
        for (op, sum) in Clues::differences(&clues.tests) {
            terms.extend([sum.times(&number(-1)).term(), sum.term()]);
            terms.extend(matches!(op, Op::Eq | Op::Ne).then(|| Term::app(Op::Abs, [sum.term()])));
        }
        for var in &cut.found.written {
            terms.extend(var.term().size());
            let values = var.ty().values().unwrap_or_default().into_iter().take(6);
            terms.extend(values.map(|value| {
                var.term().equals(&Term::value(value)).choose(&Term::int(1), &Term::int(0))
            }));
        }
        terms.extend(
            clues
                .numbers
                .iter()
                .take(8)
                .flat_map(|var| [var.term().clone(), Term::app(Op::Neg, [var.term().clone()])]),
        );
        let constants = Term::subterms(&clues.tests).into_iter().filter_map(Term::as_number);
        let steps = || clues.steps.iter().flat_map(|(_, steps)| steps).flatten();
        let floor: Number =
            constants.chain(steps().map(|step| &step.constant)).map(num_traits::Signed::abs).sum();
        let fixed = steps()
            .map(Linear::term)
            .filter(|step| !cut.changes(step) && step.as_value().is_none());
        let tiny = Term::number(Number::new(1.into(), 1_000_000_000.into()));
        let amounts = [tiny]
            .into_iter()
            .chain(fixed.take(3).map(|step| Term::app(Op::Abs, [step])))
            .collect();
        Self { terms: terms.into_iter().collect(), floor: Term::number(-floor), amounts }
    }

    /// That `measure` is at least `floor` at `from`, and has fallen by a fixed amount at `to`.
    fn falls(&self, cut: &CutLoop, measure: &Term, floor: &Term, from: &Point, to: &Point) -> Term {
        let (before, after) = (cut.instance(measure, from), cut.instance(measure, to));
        let fall = Term::binary(Op::Sub, &before, &after);
        let by = |amount: &Term| {
            Term::binary(Op::Gt, amount, &Term::int(0)).both(&Term::binary(Op::Ge, &fall, amount))
        };
        let enough = match fall.ty() {
            Type::Int => by(&Term::int(1)),
            _ => Term::or(self.amounts.iter().map(|amount| by(&cut.instance(amount, from)))),
        };
        Term::binary(Op::Ge, &before, floor).both(&enough)
    }
}

/// That the user's `variant` is below 0, or does not fall, on some pass.
pub fn is_no_variant(cut: &CutLoop, summary: &Summary, variant: &Term) -> Term {
    let Some((repeats, back)) = &cut.back else { return Term::bool(false) };
    let measures = Measures::new(cut, &Clues::new(cut, summary, &[]));
    let defined = cut.inside.at(&variant.is_defined()).both(&back.at(&variant.is_defined()));
    let falls = defined.both(&measures.falls(cut, variant, &Term::int(0), &cut.inside, back));
    repeats.both(&falls.negated())
}

/// A counter that the loop's own guard bounds. That needs no invariant and nothing of the way to the loop,
/// so the query stays small however many loops come before.
pub(super) fn counter(
    task: Task,
    prover: &mut Prover,
    summary: &Summary,
    cut: &CutLoop,
) -> Option<Ends> {
    let is_stated =
        task.net.annotations.iter().any(|note| note.is_variant && cut.marking.has(note.place));
    let (repeats, back) =
        cut.back.as_ref().filter(|_| task.options.shortcuts.counters && !is_stated)?;
    let measures = Measures::new(cut, &Clues::new(cut, summary, &[]));
    let step = |measure: &Term| {
        Linear::difference(&cut.instance(measure, back), &cut.instance(measure, &cut.inside))
    };
    let measure =
        measures.terms.iter().take(2).find(|measure| {
            step(measure).as_constant().is_some_and(num_traits::Signed::is_negative)
        })?;
    let reached = task.symbols.bool("at loop");
    let repeats =
        Substitution::new(|part| (*part == cut.entry.reach).then(|| reached.term().clone()))
            .apply(repeats);
    let falls = measures.falls(cut, measure, &measures.floor, &cut.inside, back);
    prover.confirms(&repeats.implies(&falls)).then(|| Ends::Falls(vec![measure.clone()]))
}

/// INVARIANT: the prover assumes the loops' facts.
pub(super) fn why_it_ends(
    task: Task,
    prover: &mut Prover,
    graph: &ControlGraph,
    summary: &Summary,
    cut: &CutLoop,
) -> Option<Ends> {
    let Some((repeats, back)) = &cut.back else { return Some(Ends::Falls(Vec::new())) };
    let clues = Clues::new(cut, summary, &[]);
    let stated =
        task.net.annotations.iter().filter(|note| note.is_variant && cut.marking.has(note.place));
    let stated: Vec<Term> = stated.map(|note| note.term.clone()).collect();
    if let Some(variant) =
        stated.iter().find(|variant| prover.find(&is_no_variant(cut, summary, variant)).is_never())
    {
        return Some(Ends::Falls(vec![variant.clone()]));
    }
    let measures = Measures::new(cut, &clues);
    if let Some(ranking) = ranking(task, prover, cut, &clues, &measures, repeats, back) {
        return Some(Ends::Falls(ranking));
    }
    if depends_on_schedule(task.net, graph, cut) {
        return None;
    }
    let visits = summary.visits.get(cut.visits.clone()).unwrap_or_default();
    let mut is_offered = |shut: Shut| {
        let offers = visits
            .iter()
            .filter(|visit| !cut.found.holds(visit.passing.to))
            .map(|visit| visit.at.both(&visit.guard).both(&shut(visit).negated()));
        let unoffered = repeats.both(&Term::or(offers).negated());
        prover.probe(&unoffered).is_never()
            || can_leave(task, prover, graph, cut, &measures, shut)
            || ranking(task, prover, cut, &clues, &measures, &unoffered, back).is_some()
    };
    if is_offered(|visit| visit.shut_as_else.clone()) {
        return Some(Ends::WayOut);
    }
    let is_unsettled = visits.iter().any(|visit| !visit.shut_as_else.is(false));
    (is_unsettled && is_offered(|_| Term::bool(false))).then_some(Ends::IfOpen)
}

/// Whether some measure falls on each pass. INVARIANT: the prover assumes the loops' facts.
pub(super) fn has_measure(
    task: Task,
    prover: &mut Prover,
    summary: &Summary,
    cut: &CutLoop,
) -> bool {
    let Some((repeats, back)) = &cut.back else { return true };
    let clues = Clues::new(cut, summary, &[]);
    ranking(task, prover, cut, &clues, &Measures::new(cut, &clues), repeats, back).is_some()
}

/// Measures under which the passes that satisfy `repeats` cannot go on for ever.
///
/// A measure that never rises can fall only finitely often while it is above a floor. Those
/// passes are set aside, and the next measure need only deal with the rest.
fn ranking(
    task: Task,
    prover: &mut Prover,
    cut: &CutLoop,
    clues: &Clues,
    measures: &Measures,
    repeats: &Term,
    back: &Point,
) -> Option<Vec<Term>> {
    let falls = |measure: &Term| measures.falls(cut, measure, &measures.floor, &cut.inside, back);
    let (mut rest, mut ranking) = (repeats.clone(), Vec::new());
    while ranking.len() <= 4 {
        let Some(model) = prover.probe(&rest).example() else {
            return prover.probe(&rest).is_never().then_some(ranking);
        };
        // One pass rules out most measures without a query.
        let never_rises = |measure: &Term| {
            Term::binary(Op::Le, &cut.instance(measure, back), &cut.instance(measure, &cut.inside))
        };
        let hopeful: Vec<&Term> = measures
            .terms
            .iter()
            .filter(|m| !ranking.contains(*m) && model.truth(&never_rises(m)) != Some(false))
            .collect();
        let last = hopeful.iter().find(|m| {
            model.truth(&falls(m)) != Some(false) && prover.confirms(&rest.implies(&falls(m)))
        });
        if let Some(&last) = last {
            ranking.push(last.clone());
            return Some(ranking);
        }
        let helps = |m: &&&Term| {
            prover.confirms(&rest.implies(&never_rises(m)))
                && prover.probe(&rest.both(&falls(m))).example().is_some()
        };
        let Some(&next) = hopeful.iter().find(helps) else { break };
        rest = rest.both(&falls(next).negated());
        ranking.push(next.clone());
    }
    ranking.push(linear_ranking(task, prover, cut, clues, &rest, back)?);
    Some(ranking)
}

/// A sum of the loop's numbers that falls on each pass, guessed from example passes.
fn linear_ranking(
    task: Task,
    prover: &mut Prover,
    cut: &CutLoop,
    clues: &Clues,
    repeats: &Term,
    back: &Point,
) -> Option<Term> {
    let mut terms = clues.hull().dimensions;
    terms.truncate(10);
    terms.push(Term::int(1));
    let weights: Vec<Var> = terms
        .iter()
        .map(|_| task.symbols.like(&Var::new("weight", &Type::Int, crate::logic::Stage::Current)))
        .collect();
    let sum = |weights: &[Term], values: &[Term]| {
        weights
            .iter()
            .zip(values)
            .map(|(w, v)| Term::binary(Op::Mul, w, v))
            .fold(Term::int(0), |sum, part| Term::binary(Op::Add, &sum, &part))
    };
    let ranks = |weights: &[Term], before: &[Term], after: &[Term]| {
        let (before, after) = (sum(weights, before), sum(weights, after));
        Term::binary(Op::Ge, &before, &Term::int(0)).both(&Term::binary(
            Op::Ge,
            &Term::binary(Op::Sub, &before, &after),
            &Term::int(1),
        ))
    };
    let [before, after] = [&cut.inside, back]
        .map(|point| terms.iter().map(|term| cut.instance(term, point)).collect::<Vec<_>>());
    let unknown: Vec<Term> = weights.iter().map(|weight| weight.term().clone()).collect();
    let (mut guess, mut learnt) = (vec![Term::int(0); terms.len()], Term::bool(true));
    for _ in 0..16 {
        let answer = prover.probe(&repeats.both(&ranks(&guess, &before, &after).negated()));
        if answer.is_never() {
            return Some(Linear::of(&sum(&guess, &terms)).term());
        }
        let values = |model: &crate::solver::Model, terms: &[Term]| {
            terms.iter().map(|term| model.value(term).map(Term::value)).collect::<Option<Vec<_>>>()
        };
        let pass = answer.example()?;
        learnt = learnt.both(&ranks(&unknown, &values(&pass, &before)?, &values(&pass, &after)?));
        let model = prover.probe(&learnt).example()?;
        guess =
            values(&crate::witness::shrink::smallest(prover, &learnt, &weights, model), &unknown)?;
    }
    None
}

/// Whether from every state at the head some choices and inputs leave the loop within a few
/// passes, or at least make a measure fall.
fn can_leave(
    task: Task,
    prover: &mut Prover,
    graph: &ControlGraph,
    cut: &CutLoop,
    measures: &Measures,
    shut: Shut,
) -> bool {
    let (mut open, mut leaves, mut backs) = (Vec::new(), Vec::new(), Vec::<(Term, Point)>::new());
    for _ in 0..3 {
        let (so_far, from) =
            backs.last().cloned().unwrap_or_else(|| (Term::bool(true), cut.inside.clone()));
        let (summary, left, back) = Walker::new(task.net, graph, Loops::Unrolled(2), task.symbols)
            .one_pass(cut.found, &from);
        let strays = Term::or(summary.visits.iter().map(|visit| visit.taken.both(&shut(visit))));
        let so_far = so_far.both(&strays.negated());
        open.extend(summary.open);
        leaves.push(so_far.both(&left));
        backs.extend(back.map(|back| (so_far.both(&back.reach), back)));
        let trapped = cut
            .inside
            .reach
            .both(&Term::exists(&open, &Term::or(leaves.iter().cloned())).negated());
        if !open.is_empty() && prover.probe(&trapped).is_never() {
            return true;
        }
    }
    !open.is_empty()
        && measures.terms.iter().take(8).any(|measure| {
            let nearer = backs.iter().take(2).map(|(reach, back)| {
                reach.both(&measures.falls(cut, measure, &measures.floor, &cut.inside, back))
            });
            let progress =
                Term::exists(&open, &Term::or(leaves.iter().take(2).cloned().chain(nearer)));
            prover.probe(&cut.inside.reach.both(&progress.negated())).is_never()
        })
}

/// Whether a fair schedule might keep the loop's way out shut: one token changes what another tests.
pub(super) fn depends_on_schedule(net: &Net, graph: &ControlGraph, cut: &CutLoop) -> bool {
    let states = || cut.found.states.iter().map(|&state| &graph.states[state]);
    let contended = states().any(|state| {
        let active = state
            .moves
            .iter()
            .filter(|next| cut.found.holds(next.to) || state.guarded.contains(&next.step));
        active.map(|next| net.transitions[next.step].takes.first()).collect::<Set<_>>().len() > 1
    });
    contended
        && states()
            .flat_map(|state| &state.guarded)
            .any(|&step| cut.changes(&net.transitions[step].guard))
}
