//! The order of work on two nets: cheap proofs, then searches for a difference, then dear proofs.

use super::legs::Legs;
use super::product::{Pace, Parting, Product};
use super::proof::{self, exactly, is_exhausted, never_stops};
use super::trial::{Witness, trial};
use super::unfolding::Orders;
use super::versions::Versions;
use crate::logic::{Evaluator, Op, OrderedSet, State, Term, Type, Value, number};
use crate::outcome::{Both, Code, Side};
use crate::program::Statement;
use crate::prove::Options;
use crate::solver::{Answer, Proof, Prover};
use crate::witness::generator::Generator;
use crate::witness::shrink::smallest;

/// Inputs that are listed, and random ones that are tried.
const MOST_LISTED: usize = 128;
const FIRST_SAMPLES: usize = 8;
const MOST_SAMPLES: usize = 150;
/// The interpreter's states for one input that was chosen with care, for a first look at one, and for all.
const STATES: [f64; 3] = [150_000.0, 4_000.0, 900_000.0];
const FIRST_PASSES: usize = 6;
/// The pairs of loops in a product in which a version may wait.
const MOST_MEETINGS: f64 = 25.0;
const MOST_RUNAWAYS: usize = 3;

pub enum Found {
    Same(Evidence),
    /// At least one.
    Different(Vec<Witness>),
    /// The two are the same if the steps in prose change nothing, and the values that steps show do not count.
    OnlyIfProseIsIdle,
    TooLarge,
    Open,
}

pub enum Evidence {
    Solver(Proof),
    /// The interpreter has seen every run from every input.
    Listed,
}

pub struct Inquiry<'v> {
    versions: &'v Versions<'v>,
    options: &'v Options,
    legs: Option<Option<Both<Legs<'v>>>>,
    orders: Both<Orders>,
    /// The values to try where a run reads one.
    pool: Vec<Value>,
    witnesses: Vec<Witness>,
    /// Whether a difference was seen, so that no proof is to be believed.
    differs: bool,
    states_left: usize,
    runaways: usize,
}

fn legs_of<'v>(
    versions: &'v Versions<'v>,
    only_results: bool,
    effort: f64,
) -> Option<Both<Legs<'v>>> {
    let mut prover = Prover::new(effort);
    let mut of = |side| Legs::new(&versions.each[side], side, only_results, &mut prover);
    Some(Both { old: of(Side::Old)?, new: of(Side::New)? })
}

impl<'v> Inquiry<'v> {
    pub fn new(versions: &'v Versions<'v>, options: &'v Options) -> Self {
        let constants = Term::subterms(versions.terms()).into_iter().filter_map(Term::as_number);
        let near = constants.flat_map(|own| [own.clone(), own + number(1), own - number(1)]);
        let mut pool: OrderedSet<Value> =
            [0, 1].map(number).into_iter().chain(near).map(Value::Number).collect();
        pool.truncate(10);
        for step in versions.each.iter().flat_map(|version| version.net.transitions.rows()) {
            for statement in &step.statements {
                let Statement::Choose { vars, .. } = statement else { continue };
                pool.extend(vars.iter().map(|(_, ty)| ty.simplest()));
            }
        }
        Self {
            versions,
            options,
            legs: None,
            orders: Both::default(),
            pool: pool.into_iter().collect(),
            witnesses: Vec::new(),
            differs: false,
            states_left: (STATES[2] * options.effort) as usize,
            runaways: 0,
        }
    }

    fn legs(&mut self) -> Option<&mut Both<Legs<'v>>> {
        let (versions, effort) = (self.versions, self.options.effort);
        self.legs.get_or_insert_with(|| legs_of(versions, false, effort)).as_mut()
    }

    /// `None` if it is too large. With `is_loose`, a step in prose may change anything.
    pub fn product(&mut self, pace: Pace, is_loose: bool) -> Option<Product> {
        let versions = self.versions;
        self.suits(pace).then(|| Product::new(versions, self.legs()?, pace, is_loose))?
    }

    /// A product that parts only where the results do, whatever actions lead to them. It proves nothing.
    pub fn product_of_results(&mut self, pace: Pace) -> Option<Product> {
        let mut legs =
            self.suits(pace).then(|| legs_of(self.versions, true, self.options.effort))??;
        Product::new(self.versions, &mut legs, pace, false)
    }

    /// Where a version may wait, each of its loops can meet each of the other's.
    fn suits(&mut self, pace: Pace) -> bool {
        let most = (MOST_MEETINGS * self.options.effort.max(1.0)) as usize;
        let loops = self.legs().map(|legs| legs.each().map(Legs::silent_loops));
        loops.is_some_and(|own| {
            pace == Pace::InStep || own.old + own.new > 0 && own.old * own.new <= most
        })
    }

    fn has_result(&self) -> bool {
        self.witnesses.iter().any(|own| own.code == Code::ChangedResult)
    }

    /// Spares the interpreter the orders of parallel branches that make no difference.
    fn reduce_orders(&mut self) {
        let orders = |legs: &Legs| {
            let states = legs.graph.states.rows();
            states
                .map(|own| (own.marking.clone(), own.moves.iter().map(|next| next.step).collect()))
                .collect()
        };
        if self.versions.each.iter().any(|own| !own.net.notes.sequential) {
            self.orders = self.legs().map(|legs| legs.each().map(orders)).unwrap_or_default();
        }
    }

    pub fn decide(&mut self) -> Found {
        let is_loose = self.versions.has_open_steps() || !self.versions.told.is_empty();
        self.reduce_orders();
        let listed = self.list_inputs();
        let mut is_listed = listed.as_ref().is_some_and(|all| self.try_all(all, STATES[1]));
        if is_listed && !is_loose && !self.differs {
            return Found::Same(Evidence::Listed);
        }
        // Many loops make each query dear, and most changes to them show on any input.
        if listed.is_none() && self.legs().is_some_and(|legs| legs.old.silent_loops() > 2) {
            self.sample(FIRST_SAMPLES);
        }
        // That the two are the same where prose changes nothing.
        let mut if_idle = None;
        for pace in [Pace::InStep, Pace::Waiting] {
            if let Some(proof) = self.prove(pace, is_loose, false) {
                return Found::Same(Evidence::Solver(proof));
            } else if !is_listed && if_idle.is_none() && (pace == Pace::InStep || !self.differs) {
                if_idle = self.product(pace, false).and_then(|own| self.search(&own, FIRST_PASSES));
            }
            if let Some(proof) = if_idle.filter(|_| !is_loose) {
                return Found::Same(Evidence::Solver(proof));
            }
        }
        let has_whole_runs =
            self.differs && self.witnesses.iter().all(|own| own.stops[own.side].is_some());
        if let Some(all) = listed.as_ref().filter(|_| !is_listed && !has_whole_runs) {
            is_listed = self.try_all(all, STATES[0]);
            if is_listed && !is_loose && !self.differs {
                return Found::Same(Evidence::Listed);
            }
        }
        if !self.differs && if_idle.is_none() && listed.is_none() {
            self.sample(MOST_SAMPLES);
        }
        for pace in [Pace::InStep, Pace::Waiting, Pace::InTurn] {
            if let Some(proof) = self.prove(pace, is_loose, true) {
                return Found::Same(Evidence::Solver(proof));
            }
        }
        if !self.differs && !is_listed && if_idle.is_none() {
            let product =
                self.product(Pace::Waiting, false).or_else(|| self.product(Pace::InStep, false));
            let product = product.filter(|own| own.graph.has_loops());
            if_idle = product.and_then(|own| self.search(&own, self.options.unroll));
        }
        // Where the steps part, the product looks no further.
        if self.differs
            && !is_listed
            && !self.has_result()
            && let Some(product) = self.product_of_results(Pace::InStep)
        {
            self.search(&product, FIRST_PASSES);
        }
        match if_idle {
            _ if self.differs && self.witnesses.is_empty() => Found::Open,
            _ if self.differs => Found::Different(std::mem::take(&mut self.witnesses)),
            Some(proof) if !is_loose => Found::Same(Evidence::Solver(proof)),
            Some(_) => Found::OnlyIfProseIsIdle,
            None if is_loose
                && (is_listed
                    || [Pace::InStep, Pace::Waiting]
                        .into_iter()
                        .any(|pace| self.prove(pace, false, false).is_some())) =>
            {
                Found::OnlyIfProseIsIdle
            }
            None if self.product(Pace::InStep, false).is_none() => Found::TooLarge,
            None => Found::Open,
        }
    }

    fn prove(&mut self, pace: Pace, is_loose: bool, is_thorough: bool) -> Option<Proof> {
        let product = (!self.differs).then(|| self.product(pace, is_loose))??;
        // Without a loop, the first attempt was thorough. A loop that only one version has cannot go in step.
        let is_lone =
            pace == Pace::InStep && !self.legs()?.each().map(|own| own.silent_loops() == 0).agree();
        if is_thorough && (!product.graph.has_loops() || is_lone) {
            return None;
        }
        product.proof(self.versions, self.options, is_thorough)
    }

    /// Every valid input, if there are few.
    fn list_inputs(&self) -> Option<Vec<State>> {
        let inputs = self.versions.inputs();
        if inputs.is_empty() {
            return Some(vec![State::default()]).filter(|_| self.versions.process.pre.is(true));
        } else if !self.options.shortcuts.examples
            || inputs.iter().any(|var| !var.ty().is_plain() || *var.ty() == Type::Real)
        {
            return None;
        }
        let mut prover = proof::prover(self.versions, self.options);
        let numbers = inputs.iter().filter(|var| var.ty().is_numeric());
        let is_huge = numbers.map(|var| {
            Term::binary(Op::Gt, &Term::app(Op::Abs, [var.term().clone()]), &Term::int(1 << 20))
        });
        prover.probe(&Term::or(is_huge)).proof()?;
        let mut all = Vec::new();
        while all.len() <= MOST_LISTED {
            let state = match prover.probe(&Term::bool(true)) {
                Answer::Never(_) => {
                    all.sort_by_cached_key(|state: &State| {
                        state.values().cloned().collect::<Vec<_>>()
                    });
                    return Some(all).filter(|all| !all.is_empty());
                }
                answer => answer.example()?.state(&inputs)?,
            };
            prover.assume(&exactly(&inputs, &state).negated());
            all.push(state);
        }
        None
    }

    fn try_all(&mut self, inputs: &[State], states: f64) -> bool {
        inputs.iter().filter(|initial| self.try_input(initial, None, states)).count()
            == inputs.len()
    }

    /// Runs both on `initial`, and says whether all their runs were seen.
    fn try_input(&mut self, initial: &State, pool: Option<&[Value]>, states: f64) -> bool {
        if !Evaluator::new(initial).holds(&self.versions.process.valid_inputs()) {
            return false;
        }
        let budget = self.states_left.min((states * self.options.effort) as usize);
        let mut found =
            trial(self.versions, &self.orders, initial, pool.unwrap_or(&self.pool), budget);
        self.states_left = self.states_left.saturating_sub(found.spent);
        self.differs |= found.differs;
        let has_result =
            self.has_result() || found.witnesses.iter().any(|own| own.code == Code::ChangedResult);
        if let Some(runaway) =
            found.runaway.filter(|_| !has_result && self.runaways < MOST_RUNAWAYS)
        {
            let version = &self.versions.each[runaway.side];
            // A loop that is merely long, as for a large input, is no reason to try again and again.
            self.runaways += usize::from(
                initial.values().filter_map(Value::as_number).all(|own| *own < number(1_000)),
            );
            if !version.is_unread && never_stops(version, initial, self.options).is_some() {
                self.differs = true;
                found.witnesses.push(runaway);
            }
        }
        for witness in found.witnesses {
            let rank = |own: &Witness| (own.stops[own.side].is_none(), own.steps.len());
            match self.witnesses.iter_mut().find(|known| known.code == witness.code) {
                Some(known) if rank(&witness) < rank(known) => *known = witness,
                Some(_) => {}
                None => self.witnesses.push(witness),
            }
        }
        found.is_complete
    }

    /// Tries the inputs on which the product parts within so many `passes`. Gives a proof if it has no longer run.
    fn search(&mut self, product: &Product, passes: usize) -> Option<Proof> {
        let has_steps = self.versions.each.iter().any(|own| own.labels.rows().any(Option::is_some));
        if self.has_result() && !has_steps {
            return None;
        }
        let (summary, inputs) = (product.unrolled(passes), self.versions.inputs());
        let mut prover = proof::prover(self.versions, self.options);
        for why in [
            Parting::Results,
            Parting::Steps(Side::New),
            Parting::Steps(Side::Old),
            Parting::Passes,
        ] {
            if why == Parting::Passes && self.differs {
                break;
            }
            let mut parts = product.parts(&summary, |own| own == why);
            // Where free choices are matched by a guess, the product may part although the versions agree.
            for _ in 0..if product.is_exact { 1 } else { 8 } {
                let Some(model) = prover.find(&parts).example() else { break };
                let unknowns = crate::witness::replay::unknowns(&inputs, &summary);
                let model = smallest(&mut prover, &parts, &unknowns, model);
                let Some(initial) = model.state(&inputs) else { break };
                let read: OrderedSet<Value> = proof::reads(&summary, &model).into_iter().collect();
                let pool: Vec<Value> =
                    read.into_iter().chain(self.pool.iter().take(2).cloned()).collect();
                self.try_input(&initial, Some(&pool), STATES[0]);
                if self.differs {
                    break;
                }
                parts = parts.both(&exactly(&inputs, &initial).negated());
            }
        }
        (!self.differs).then(|| is_exhausted(product, &summary, &mut prover))?
    }

    /// Random inputs find what lies deep in a loop, and where the solver gives up.
    fn sample(&mut self, most: usize) {
        let (process, mut near) = (&self.versions.process, None);
        let (valid, mut generator) =
            (process.valid_inputs(), Generator::new(self.options.seed, self.versions.terms()));
        generator.values.moderate();
        for number in 0..most.min(self.options.samples) {
            if self.has_result() || self.states_left == 0 {
                break;
            }
            let simplest = process.initial().map(|(own, var)| (var.clone(), own.ty.simplest()));
            let fresh = if number == 0 {
                Some(simplest.collect())
            } else {
                generator.initial(process, &valid, None)
            };
            let Some(initial) = fresh.or_else(|| generator.initial(process, &valid, near.as_ref()))
            else {
                continue;
            };
            // Parallel branches may need more states for any input at all.
            let is_wide =
                number < 3 && self.versions.each.iter().any(|own| !own.net.notes.sequential);
            self.try_input(&initial, None, if is_wide { STATES[0] } else { STATES[1] });
            near = Some(initial);
        }
    }
}
