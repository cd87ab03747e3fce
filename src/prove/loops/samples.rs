//! States in which runs on small inputs come to the heads of loops. They only suggest invariants.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::exec::{Chooser, Ending, Machine, Request, Script};
use crate::logic::{Evaluator, Map, Number, Stage, State, Term, Type, Value, Var, work_done};
use crate::prove::task::Task;
use crate::symbolic::{ControlGraph, Loop, Move, Piece, StateId};
use crate::system::TransitionId;
use crate::witness::generator::Generator;

/// A run is cut off where a number grows longer than this.
const MOST_BITS: u64 = 600;

/// How much to run.
#[derive(Clone, Copy)]
pub struct Extent {
    moves: usize,
    moves_per_run: usize,
    /// The runs take turns to draw their inputs up to these.
    magnitudes: &'static [i64],
    states_per_loop: usize,
}

impl Extent {
    /// Some short runs that pass each loop.
    pub fn few(graph: &ControlGraph) -> Self {
        let moves = 30 * graph.states.len();
        Self { moves, moves_per_run: moves / 2, magnitudes: &[2, 3], states_per_loop: 12 }
    }

    pub const SOME: Self =
        Self { moves: 3_000, moves_per_run: 90, magnitudes: &[4, 9, 6, 20], states_per_loop: 200 };

    pub const MANY: Self = Self {
        moves: 24_000,
        moves_per_run: 240,
        magnitudes: &[4, 9, 20, 12, 50],
        states_per_loop: 900,
    };
}

#[derive(Default)]
pub struct Samples {
    /// For each head, how often it was reached, and a random choice of the states there.
    at_heads: Map<StateId, (usize, Vec<State>)>,
    /// The first run that went wrong.
    pub failing: Option<(State, Script)>,
}

impl Samples {
    /// From inputs that do not contradict what is `assumed`.
    pub fn new(task: Task, graph: &ControlGraph, assumed: &Term, extent: Extent) -> Self {
        let moves = (extent.moves as f64 * task.options.effort.clamp(0.1, 1.0)) as usize;
        let (process, extent) = (&task.net.process, Extent { moves, ..extent });
        let inputs: Vec<_> =
            process.initial().map(|(own, var)| (var.clone(), own.ty.clone())).collect();
        let (valid, mut sampler) = (process.valid_inputs(), Sampler::new(task, graph, extent));
        let (mut moves, work) = (0, work_done());
        for (count, &magnitude) in extent.magnitudes.iter().cycle().enumerate() {
            if moves >= extent.moves || work_done().wrapping_sub(work) > 40 * extent.moves {
                break;
            }
            let dice = &mut sampler.dice;
            (dice.magnitude, dice.habit) =
                (magnitude, [0.0, 0.7, 0.93].get(count % 3).map_or(0.0, |&p| p));
            let near = inputs.iter().map(|(var, ty)| (var.clone(), dice.small(ty))).collect();
            let initial = dice.generator.repaired(&inputs, &valid, near);
            moves += 8;
            if let Some(initial) =
                initial.filter(|own| Evaluator::new(own).truth(assumed) != Ok(false))
            {
                let most = extent.moves_per_run * if count % 16 == 0 { 8 } else { 1 };
                let (made, was_free) = sampler.run(initial, most.min(extent.moves));
                moves += made;
                if inputs.is_empty() && !was_free {
                    break;
                }
            }
        }
        let Sampler { mut samples, mut dice, .. } = sampler;
        for found in Piece::loops(&graph.order) {
            if let Some((_, states)) = samples.at_heads.get_mut(&found.head) {
                states.shuffle(&mut dice.generator.values.random);
            }
        }
        samples
    }

    /// From these `inputs`.
    pub fn of_inputs(task: Task, graph: &ControlGraph, inputs: &[State]) -> Self {
        let extent = Extent { states_per_loop: 8 * inputs.len(), ..Extent::MANY };
        let mut sampler = Sampler::new(task, graph, extent);
        let work = work_done();
        sampler.dice.magnitude = 6;
        for initial in inputs {
            if work_done().wrapping_sub(work) < 40 * extent.moves {
                sampler.run(initial.clone(), 400 + 2 * graph.states.len());
            }
        }
        sampler.samples
    }

    /// In random order. They also have the values that the loop's variables had on entry.
    pub fn at(&self, found: &Loop) -> &[State] {
        self.at_heads.get(&found.head).map_or(&[], |(_, states)| states)
    }
}

struct Sampler<'a> {
    task: Task<'a>,
    graph: &'a ControlGraph,
    extent: Extent,
    /// The loops that hold each state, the outermost first.
    around: Map<StateId, Vec<&'a Loop>>,
    dice: Dice,
    samples: Samples,
}

impl<'a> Sampler<'a> {
    fn new(task: Task<'a>, graph: &'a ControlGraph, extent: Extent) -> Self {
        let mut around = Map::<_, Vec<_>>::default();
        for found in Piece::loops(&graph.order) {
            found.states.iter().for_each(|&state| around.entry(state).or_default().push(found));
        }
        let dice = Dice {
            generator: task.generator(),
            magnitude: 1,
            habit: 0.0,
            last: Map::default(),
            script: Script::default(),
        };
        Self { task, graph, extent, around, dice, samples: Samples::default() }
    }

    /// Gives the number of moves made, and whether anything was left to chance.
    fn run(&mut self, initial: State, most: usize) -> (usize, bool) {
        let (mut machine, mut at) = (Machine::new(self.task.net, &initial), self.graph.start);
        let (mut entered, mut was_free) = (Vec::<(&Loop, State)>::new(), false);
        self.dice.script = Script::default();
        for made in 0..most {
            let around = self.around.get(&at).map_or(&[][..], Vec::as_slice);
            entered.truncate(entered.iter().take_while(|(found, _)| found.holds(at)).count());
            for &found in around.iter().skip(entered.len()) {
                let value =
                    |var: &Var| Some((var.at(Stage::OnEntry), machine.state.get(var)?.clone()));
                entered.push((found, found.written.iter().filter_map(value).collect()));
            }
            if let Some((found, entry)) = entered.last().filter(|(found, _)| found.head == at) {
                let numbers =
                    found.written.iter().filter_map(|var| machine.state.get(var)?.as_number());
                if numbers
                    .into_iter()
                    .any(|own| own.numer().bits() + own.denom().bits() > MOST_BITS)
                {
                    return (made, was_free);
                }
                self.keep(at, &machine.state, entry);
            }
            let is_open = |next: &&Move| {
                Evaluator::new(&machine.state).holds(&self.task.net.transitions[next.step].guard)
            };
            let open: Vec<&Move> = self.graph.states[at].moves.iter().filter(is_open).collect();
            let ending = match self.dice.pick(&open, entered.last().map(|(found, _)| *found)) {
                Some(next) => {
                    at = next.to;
                    self.dice.script.steps.extend(next.steps());
                    next.steps().try_for_each(|step| machine.act(step, &mut self.dice)).err()
                }
                // The product of two versions has a graph, but no tokens to be judged by.
                None if self.task.net.places.is_empty() => return (made, was_free),
                None => {
                    machine.marking = self.graph.states[at].marking.clone();
                    Some(machine.enabled().err().unwrap_or(Ending::Abandoned("no move")))
                }
            };
            was_free |= open.len() > 1 || !self.dice.script.inputs.is_empty();
            if let Some(ending) = ending {
                let is_wrong = matches!(&ending, Ending::Finished(faults) if !faults.is_empty());
                if (is_wrong || matches!(ending, Ending::Failed(_)))
                    && self.samples.failing.is_none()
                {
                    self.samples.failing = Some((initial, std::mem::take(&mut self.dice.script)));
                }
                return (made, was_free);
            }
        }
        (most, was_free)
    }

    /// Each visit has the same chance to be among those that are kept.
    fn keep(&mut self, head: StateId, state: &State, entry: &State) {
        let (visits, kept) = self.samples.at_heads.entry(head).or_default();
        let whole =
            || state.iter().chain(entry).map(|(var, value)| (var.clone(), value.clone())).collect();
        *visits += 1;
        if kept.len() < self.extent.states_per_loop {
            kept.push(whole());
        } else if let Some(old) =
            kept.get_mut(self.dice.generator.values.random.random_range(0..*visits))
        {
            *old = whole();
        }
    }
}

struct Dice {
    generator: Generator,
    magnitude: i64,
    /// How likely it is that an input is as before, and that a loop goes on. That makes some runs long.
    habit: f64,
    last: Map<Var, Value>,
    /// The run so far.
    script: Script,
}

impl Dice {
    fn small(&mut self, ty: &Type) -> Value {
        let random = &mut self.generator.values.random;
        let parts = if *ty == Type::Real { random.random_range(1..=4) } else { 1 };
        let size = random.random_range(0..=self.magnitude * parts);
        let size = if random.random_bool(0.2) { -size } else { size };
        let both = [size, size.abs().max(1)]
            .map(|own| Value::Number(Number::new(own.into(), parts.into())));
        both.into_iter()
            .find(|own| ty.contains(own))
            .unwrap_or_else(|| self.generator.values.value(ty))
    }

    fn pick<'m>(&mut self, open: &[&'m Move], inside: Option<&Loop>) -> Option<&'m Move> {
        let random = &mut self.generator.values.random;
        let &first = open.choose(random)?;
        if open.len() == 1 || !random.random_bool(self.habit) {
            return Some(first);
        }
        let staying = open.iter().filter(|next| inside.is_some_and(|found| found.holds(next.to)));
        Some(staying.collect::<Vec<_>>().choose(random).map_or(first, |next| **next))
    }
}

impl Chooser for Dice {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        self.generator.step(enabled)
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let values = match request.vars {
            [(var, ty)] if request.such_that.is(true) => {
                let random = &mut self.generator.values.random;
                let value = match (self.last.get(var), random.random_bool(0.5)) {
                    (Some(last), _) if random.random_bool(self.habit) => last.clone(),
                    (_, true) => self.small(ty),
                    (_, false) => self.generator.values.value(ty),
                };
                self.last.insert(var.clone(), value.clone());
                vec![value]
            }
            _ => self.generator.values(request)?,
        };
        self.script.inputs.extend(values.iter().cloned());
        Some(values)
    }
}
