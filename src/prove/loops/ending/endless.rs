//! Looking for a run that never ends: long runs suggest a trap, and the interpreter leads one into it.

use super::clues::Clues;
use super::modest::Modest;
use super::pass::{Pass, place};
use super::trap::{Trap, horn_trap, trap};
use crate::exec::{self, Chooser, Machine, Run, Script};
use crate::logic::{Evaluator, Linear, Map, Op, Set, State, Term, Value, number};
use crate::prove::runs::Runs;
use crate::prove::task::Task;
use crate::solver::{Prover, is_hard};
use crate::symbolic::{ControlGraph, Loop, Loops, Summary, Valuation};
use crate::system::Marking;
use crate::witness::replay::{Continued, plan};
use crate::witness::shrink::smallest;

/// The passes of a run that are remembered, at its beginning and at its end.
const KEPT: usize = 600;
/// The steps that the whole budget would pay for.
const STEPS: f64 = 7e6;
/// Exact numbers can grow so fast that a run must stop at this size.
const MOST_BITS: u64 = 400;

pub fn is_huge(value: &Value) -> bool {
    match value.as_number() {
        Some(own) => own.numer().bits() + own.denom().bits() > MOST_BITS,
        None => value.parts().len() > KEPT / 4,
    }
}

pub struct Hunt<'a> {
    task: Task<'a>,
    graph: &'a ControlGraph,
    found: &'a Loop,
    pass: Pass,
    clues: Clues,
    /// How the runs behaved for which no trap was found.
    tried: Set<Vec<bool>>,
    /// The last states of those, each with its run.
    suspects: Vec<LongRun>,
    steps_left: usize,
}

/// A run that was stopped in the loop.
struct LongRun {
    run: Run,
    /// Where its passes began, and after how many steps. The middle of a very long run is missing.
    states: Vec<State>,
    steps: Vec<usize>,
}

impl<'a> Hunt<'a> {
    /// Absent if the graph leaves out some order of the loop's steps, which might lead out.
    pub fn new(task: Task<'a>, graph: &'a ControlGraph, found: &'a Loop) -> Option<Self> {
        let net = task.net;
        let is_complete = found.states.iter().map(|&id| &graph.states[id]).all(|state| {
            let mut staying = state.moves.iter().filter(|next| found.holds(next.to));
            net.offered(&state.marking).len() == state.moves.len()
                && staying.all(|next| {
                    let mut marking = net.fire(&state.marking, next.step);
                    next.then.iter().all(|&step| {
                        let is_alone = net.offered(&marking) == [step];
                        marking = net.fire(&marking, step);
                        is_alone
                    })
                })
        });
        let pass = is_complete.then(|| Pass::exact(task, graph, found))?;
        let clues = Clues::new(&pass, &[&pass.goes]);
        let (tried, suspects) = Default::default();
        Some(Self { task, graph, found, pass, clues, tried, suspects, steps_left: 0 })
    }

    /// Tries small inputs, and then those on which the solver sees the loop move away from its exits.
    pub fn quickly(&mut self, prover: &mut Prover, runs: &mut Runs) -> bool {
        self.steps_left = 150_000;
        self.at_random(prover, runs, &[1, 2, 3, 5, 8, 12, 30].map(Some), KEPT)
            || self.aimed(prover, runs, &self.pass.clone(), &[1, 2])
    }

    /// Tries the passes that are `stuck` without a measure, inputs that the invariants of the cut
    /// loops suggest, any inputs, and far longer runs.
    pub fn thoroughly(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        stuck: &[Pass],
        (summary, facts): (&Summary, &Term),
    ) -> bool {
        self.steps_left = 200_000;
        let own: Vec<&Pass> =
            stuck.iter().filter(|own| own.heads.first() == Some(&self.found.head)).collect();
        if own.into_iter().any(|pass| self.aimed(prover, runs, pass, &[1, 2, 0]))
            || [1, 2].into_iter().any(|period| {
                let aim = facts.both(&self.reaches(summary, &self.steady(&self.pass, period)));
                self.follow_example(prover, runs, summary, &aim, 100 * KEPT)
            })
            || self.at_random(prover, runs, &[Some(100), None, None, None], 4 * KEPT)
        {
            return true;
        }
        self.steps_left = 1_500_000;
        for long in std::mem::take(&mut self.suspects).into_iter().take(3) {
            let by_horn = long
                .states
                .last()
                .and_then(|last| prover.apart(|own| horn_trap(own, &self.pass, last)));
            let script = Script::from(&long.run.witness);
            let mut chooser = Continued { script, rest: None };
            if by_horn.is_some_and(|trap| self.report(prover, runs, &long, &trap))
                || self.follow(prover, runs, &long.run.initial, &mut chooser, 200 * KEPT)
            {
                return true;
            }
        }
        false
    }

    /// The numbers among the inputs are at most of these `sizes`, where the precondition allows.
    fn at_random(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        sizes: &[Option<i64>],
        passes: usize,
    ) -> bool {
        const EACH: usize = 24;
        let process = &self.task.net.process;
        let vars: Vec<_> =
            process.initial().map(|(own, var)| (var.clone(), own.ty.clone())).collect();
        let (valid, mut seen) = (process.valid_inputs(), Set::default());
        let mut chooser = Modest { generator: self.task.generator(), size: None, choices: 0 };
        for &size in sizes.iter().flat_map(|size| [size; EACH]) {
            chooser.size = size;
            let near = vars.iter().map(|(var, ty)| (var.clone(), chooser.value(ty))).collect();
            let Some(initial) = chooser.generator.repaired(&vars, &valid, near) else { continue };
            let is_new = seen.insert(initial.values().cloned().collect::<Vec<_>>());
            if (is_new || chooser.choices > 0)
                && self.follow(prover, runs, &initial, &mut chooser, passes)
            {
                return true;
            }
        }
        false
    }

    /// Asks for runs that soon come to a state from which `pass` keeps away from the exits, with each
    /// of these `periods`. With the period 0 it need only go on for a while.
    fn aimed(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        pass: &Pass,
        periods: &[usize],
    ) -> bool {
        let unrolled = self.unrolled();
        let mut aims: Vec<Term> = periods
            .iter()
            .map(|&period| self.reaches(&unrolled, &self.steady(pass, period)))
            .collect();
        // An inner loop may be endless in a pass that the outer one never completes.
        aims.extend((self.pass.heads.len() > 1).then(|| Term::or(unrolled.beyond.iter().cloned())));
        aims.iter().any(|aim| self.follow_example(prover, runs, &unrolled, aim, KEPT))
    }

    fn unrolled(&self) -> Summary<'a> {
        let is_plain =
            self.pass.heads.len() == 1 && !is_hard(&self.pass.times(2, self.task.symbols).goes);
        self.task.summarise(self.graph, Loops::Unrolled(if is_plain { 3 } else { 1 }))
    }

    /// That a run of `summary` is at one of the heads, in a state that meets `condition`.
    fn reaches(&self, summary: &Summary, condition: &Term) -> Term {
        let cut = summary.cuts.iter().map(|cut| (cut.marking, &cut.inside));
        let points = summary.at_heads.iter().map(|(marking, point)| (*marking, point)).chain(cut);
        Term::or(points.filter_map(|(marking, point)| {
            let here = Map::from_iter([(place(), Term::int(self.head_of(marking)? as i64))]);
            Some(point.reach.both(&point.at(&condition.substitute(&here))))
        }))
    }

    fn head_of(&self, marking: &Marking) -> Option<usize> {
        self.pass.heads.iter().position(|&head| self.graph.states[head].marking == *marking)
    }

    /// Small inputs and the choices with which a run of `summary` meets `aim`.
    fn example(
        &self,
        prover: &mut Prover,
        summary: &Summary,
        aim: &Term,
    ) -> Option<(State, Continued)> {
        let model = (!prover.is_exhausted()).then(|| prover.probe(aim))?.example()?;
        let model = smallest(prover, aim, &self.task.unknowns(summary), model);
        let (initial, script) = plan(&self.task.contract.inputs, summary, &model)?;
        Some((initial, Continued { script, rest: Some(self.task.generator()) }))
    }

    fn follow_example(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        summary: &Summary,
        aim: &Term,
        passes: usize,
    ) -> bool {
        self.steps_left += 30 * passes;
        self.example(prover, summary, aim).is_some_and(|(initial, mut chooser)| {
            self.follow(prover, runs, &initial, &mut chooser, passes)
        })
    }

    /// That no sum which a test compares comes nearer to 0, or slows down, over the next periods.
    fn steady(&self, pass: &Pass, period: usize) -> Term {
        let passes = |count| pass.times(count, self.task.symbols);
        if period == 0 {
            let long = passes(if is_hard(&passes(2).goes) { 3 } else { 16 });
            return long.goes.both(&long.leaves.negated());
        }
        let (once, twice) = (passes(period), passes(2 * period));
        let keeps_away = self.clues.compared().map(|sum| {
            let first = Linear::difference(&once.after(&sum.term()), &sum.term());
            let second = Linear::difference(&twice.after(&sum.term()), &sum.term())
                .plus(&first, &number(-2));
            let side = |op| Term::and([&sum, &first, &second].map(|own| own.compared(op)));
            Term::or([side(Op::Ge), side(Op::Le)])
        });
        Term::and(
            [once.goes.clone(), twice.goes.clone(), twice.leaves.negated()]
                .into_iter()
                .chain(keeps_away),
        )
    }

    /// Performs a run, and reports it if it never ends.
    fn follow(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        initial: &State,
        chooser: &mut dyn Chooser,
        passes: usize,
    ) -> bool {
        const MOST_TRIED: usize = 12;
        if self.tried.len() >= MOST_TRIED + passes / KEPT || prover.is_exhausted() {
            return false;
        }
        self.steps_left =
            self.steps_left.min((STEPS * self.task.options.effort * prover.left()) as usize);
        let steps = self.steps_left;
        let long = self.long_run(initial, chooser, passes);
        prover.charge(steps - self.steps_left);
        let Some(long) = long else { return false };
        let (task, length) = (self.task, long.run.steps.len());
        if long.states.split_last().is_some_and(|(last, rest)| rest.contains(last)) {
            // A state that repeats needs no solver, and says more.
            let run =
                exec::run(task.net, initial, &mut Script::from(&long.run.witness), 3 * length);
            if runs.record(task, run).is_some() {
                return true;
            }
        }
        if !self.tried.insert(self.behaviour(&long.states, passes)) {
            return false;
        }
        let found = prover.apart(|prover| trap(prover, task.symbols, &self.pass, &long.states));
        let is_endless = found.is_some_and(|trap| self.report(prover, runs, &long, &trap));
        self.suspects.push(long);
        is_endless
    }

    /// The outcomes that the tests and the signs have at the end of a run.
    fn behaviour(&self, states: &[State], passes: usize) -> Vec<bool> {
        let signs = self.clues.numbers.iter().flat_map(|own| super::clues::signs(&Linear::of(own)));
        let tests =
            self.clues.sides().into_iter().chain(signs).flat_map(|own| [own.negated(), own]);
        let occurs =
            |test: Term| states.iter().rev().take(24).any(|own| Evaluator::new(own).holds(&test));
        tests.map(occurs).chain([passes > KEPT, passes > 10 * KEPT]).collect()
    }

    /// The run up to so many `passes`, or until its numbers are too large, unless it leaves the loop.
    fn long_run(
        &mut self,
        initial: &State,
        chooser: &mut dyn Chooser,
        passes: usize,
    ) -> Option<LongRun> {
        let mut machine = Machine::new(self.task.net, initial);
        let (mut kept, mut seen) = (std::collections::VecDeque::new(), 0);
        for steps in 0..(passes + 1) * self.task.net.transitions.len() {
            if let Some(at) = self.head_of(&machine.marking) {
                seen += 1;
                if seen + KEPT > passes || seen <= KEPT {
                    let mut state = machine.state.clone();
                    state.insert(place(), Value::int(at));
                    kept.push_back((state, steps));
                }
                if seen >= passes || seen > 4 && machine.state.values().any(is_huge) {
                    let (states, steps) = kept.into_iter().unzip();
                    return Some(LongRun { run: machine.finish(chooser, 0), states, steps });
                }
            }
            self.steps_left = self.steps_left.checked_sub(1)?;
            machine.advance(chooser).ok()?;
        }
        None
    }

    /// Records a run that comes into `trap`: a short one with small numbers, or else `long`.
    fn report(
        &mut self,
        prover: &mut Prover,
        runs: &mut Runs,
        long: &LongRun,
        trap: &Trap,
    ) -> bool {
        const SHORT: usize = 24;
        let unrolled = self.unrolled();
        self.steps_left += 30 * KEPT;
        let short = self.example(prover, &unrolled, &self.reaches(&unrolled, &trap.set));
        let short =
            short.and_then(|(initial, mut chooser)| self.long_run(&initial, &mut chooser, SHORT));
        let caught = short.iter().chain([long]).find_map(|own| self.replayed(own, trap));
        let is_shown = caught.and_then(|run| runs.record(self.task, run)).is_some();
        if is_shown {
            // Later replays, for the rows of the report, may well be endless too.
            runs.steps_left = runs.steps_left.min(50 * KEPT);
        }
        is_shown
    }

    /// The run of `long` until it is first in `trap`.
    fn replayed(&self, long: &LongRun, trap: &Trap) -> Option<Run> {
        let (net, mut states) = (self.task.net, long.states.iter().zip(&long.steps));
        let (_, &steps) = states.find(|(state, _)| Evaluator::new(state).holds(&trap.set))?;
        let run = exec::run(net, &long.run.initial, &mut Script::from(&long.run.witness), steps);
        let here = Map::from_iter([(place(), Term::int(self.head_of(&run.marking)? as i64))]);
        let period = (self.pass.heads.len() == 1).then_some(trap.period);
        Some(run.caught(
            net,
            exec::Trap { set: trap.set.substitute(&here), period },
            &self.found.steps,
        ))
    }
}
