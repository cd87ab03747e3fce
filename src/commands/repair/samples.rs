//! Inputs and choices on which a candidate is run before the prover is asked.

use crate::exec::{Chooser, Ending, Machine, Request, initial_values};
use crate::logic::{Evaluator, OrderedSet, State, Term, Value};
use crate::outcome::{Code, Counterexample, Values, Witness};
use crate::sofl::Process;
use crate::system::{ElementId, Net, PlaceKind, TransitionId};
use crate::witness::generator::Generator;

/// How badly a run goes that does not come to its end, less how far it comes.
const STOPS: usize = 1 << 24;

/// It names its values, and so fits any edited net.
#[derive(Clone, PartialEq)]
pub struct Sample {
    pub initial: Values,
    witness: Witness,
    /// Settles the choices past the end of the witness.
    seed: u64,
    /// The steps of the run that it was taken from.
    length: usize,
}

/// How one sample went.
pub struct Played {
    /// 0 for a run that shows no fault. Less is nearer to passing.
    pub badness: usize,
    pub passed: OrderedSet<ElementId>,
    /// The nodes that tokens wait for at the end.
    pub waiting: Vec<ElementId>,
    pub ending: Option<Ending>,
    pub state: State,
}

impl From<&Counterexample> for Sample {
    fn from(run: &Counterexample) -> Self {
        let length = run.steps.last().map_or(0, |step| step.number);
        Self { initial: run.initial.clone(), witness: run.witness.clone(), seed: 0, length }
    }
}

/// Valid inputs of `net`: some for each scenario, and some for any.
pub fn drawn(net: &Net, each: usize) -> Vec<Sample> {
    let process = &net.process;
    let terms = net.transitions.rows().flat_map(|step| step.terms());
    let mut generator = Generator::new(0, terms.chain([&process.pre, &process.post]));
    (0..4).for_each(|_| generator.values.moderate());
    let (valid, any) = (process.valid_inputs(), Term::bool(true));
    let guards = process.scenarios.iter().take(16).map(|own| &own.guard).chain([&any; 4]);
    let conditions = guards.flat_map(|guard| vec![valid.both(&guard.is_true()); each]);
    let states = conditions.filter_map(|own| generator.initial(process, &own, None));
    let sample = |(seed, state)| Sample {
        initial: initial_values(process, &state),
        witness: Witness::default(),
        seed,
        length: 0,
    };
    (1..).zip(states).map(sample).collect()
}

struct Along<'a> {
    choices: std::slice::Iter<'a, usize>,
    inputs: std::slice::Iter<'a, Value>,
    seed: u64,
    /// How many steps a witness is followed, which leaves out the first choices at its end.
    steps_left: usize,
}

impl Along<'_> {
    fn any(&mut self) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1 << 33 | 1);
        (self.seed >> 33) as usize
    }
}

impl Chooser for Along<'_> {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        self.steps_left = self.steps_left.saturating_sub(1);
        if let [only] = enabled {
            return Some(*only);
        }
        let planned = self.choices.next().map(|choice| choice.saturating_sub(1));
        let choice = planned.or((self.steps_left > 0).then_some(0)).unwrap_or_else(|| self.any());
        enabled.get(choice.checked_rem(enabled.len())?).copied()
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let value = |(_, ty): &(_, crate::logic::Type)| {
            let planned = self.inputs.next().filter(|value| ty.contains(value)).cloned();
            let any =
                || ty.values().and_then(|all| all.get(self.any().checked_rem(all.len())?).cloned());
            planned.or_else(any).unwrap_or_else(|| ty.simplest())
        };
        Some(request.vars.iter().map(value).collect())
    }
}

/// The parts of what is required that are not true in `state`, for the scenario that comes nearest.
pub fn unmet(process: &Process, state: &State) -> Vec<Term> {
    let mut evaluator = Evaluator::new(state);
    let mut all = Vec::new();
    for scenario in &process.scenarios {
        if evaluator.holds(&scenario.guard) {
            all.push(scenario.defining.conjuncts());
            all.last_mut().into_iter().for_each(|own| own.retain(|part| !evaluator.holds(part)));
        }
    }
    all.into_iter().min_by_key(Vec::len).unwrap_or_default()
}

impl Sample {
    /// Whether the prover has found it, so that it counts even if its run is cut short.
    pub fn is_counterexample(&self) -> bool {
        self.seed == 0
    }

    fn state(&self, process: &Process) -> State {
        let value = |(variable, var): (&crate::sofl::Variable, &crate::logic::Var)| {
            let given = self.initial.get(var.name()).filter(|value| variable.ty.contains(value));
            let fallback = var.flag().is_none().then(|| variable.ty.simplest());
            Some((var.clone(), given.cloned().or(fallback)?))
        };
        process.initial().filter_map(value).collect()
    }

    /// Runs it on `net`. Only where `has_contract` do the final state and the ending count.
    pub fn play(&self, net: &Net, has_contract: bool) -> Played {
        let Witness { choices, inputs } = &self.witness;
        let (choices, inputs, steps_left) = (choices.iter(), inputs.iter(), 2 * self.length);
        let mut chooser = Along { choices, inputs, seed: self.seed, steps_left };
        let mut machine = Machine::new(net, &self.state(&net.process));
        let (mut passed, mut ending, mut doubles) = (OrderedSet::default(), None, false);
        for _ in 0..30 * net.transitions.len() + 4 * self.length {
            match machine.advance(&mut chooser) {
                Ok(step) => drop(passed.insert(net.transitions[step].element)),
                Err(end) => ending = Some(end),
            }
            doubles = !has_contract
                && machine.marking.counts().any(|(place, tokens)| {
                    tokens > 1 && matches!(net.places[place].kind, PlaceKind::Flow(_, true))
                });
            if doubles || ending.is_some() {
                break;
            }
        }
        let badness = match &ending {
            _ if doubles => STOPS - passed.len(),
            Some(Ending::Failed(fault))
                if has_contract || !matches!(fault.code, Code::Undefined | Code::Unassigned) =>
            {
                STOPS - passed.len()
            }
            Some(Ending::Finished(faults)) if has_contract && !faults.is_empty() => {
                faults.len() + unmet(&net.process, &machine.state).len()
            }
            None if has_contract && self.is_counterexample() => STOPS - passed.len(),
            _ => 0,
        };
        let waiting = machine.marking.places().map(|place| net.places[place].before).collect();
        Played { badness, passed, waiting, ending, state: machine.state }
    }
}
