//! The only code that calls Z3. Terms have their total reading here.

mod algebra;
mod budget;
mod claims;
mod data;
mod encode;
mod horn;
mod model;
mod readings;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

pub use claims::Claim;
pub use data::has_chain;
pub use horn::{Clause, Predicate};
pub use model::Model;
use z3::ast::Bool;
use z3::{Params, SatResult, Solver, StatisticsValue};

use self::algebra::Algebra;
use self::budget::{Allowance, Budget, Engine};
use self::data::Lowering;
use self::encode::Encoder;
use self::readings::FIRST_SLOTS;
use crate::logic::{Map, Term};
use crate::outcome::Query;

/// Evidence that Z3 answered `unsat`, that a condition is literally false, or that every run was tried.
#[derive(Clone, Copy, Debug)]
pub struct Proof(());

impl From<crate::exec::Explored> for Proof {
    fn from(_: crate::exec::Explored) -> Self {
        Self(())
    }
}

pub enum Answer {
    /// No values satisfy the condition and the assumptions.
    Never(Proof),
    Example(Model),
    GaveUp,
}

impl Answer {
    pub fn proof(&self) -> Option<Proof> {
        match self {
            Self::Never(proof) => Some(*proof),
            _ => None,
        }
    }

    pub fn is_never(&self) -> bool {
        self.proof().is_some()
    }

    pub fn example(self) -> Option<Model> {
        match self {
            Self::Example(model) => Some(model),
            _ => None,
        }
    }
}

pub fn version() -> String {
    let number = z3::full_version().split(' ').find(|word| word.contains('.'));
    format!("Z3 {}", crate::base::text::joined(number.unwrap_or_default().split('.').take(3), "."))
}

/// Whether `term` is nonlinear or quantified, so that Z3 may well give up on it.
pub fn is_hard(term: &Term) -> bool {
    Term::all_subterms([term]).into_iter().any(is_hard_itself)
}

/// The same of its outermost operator.
pub fn is_hard_itself(term: &Term) -> bool {
    term.as_app().is_some_and(|(op, args)| encode::is_hard(op, args))
}

/// Whether Z3 sees `term` as it is, so that its examples are real even where they are irrational.
pub fn is_exact(term: &Term) -> bool {
    let is_open_power = |part: &Term| matches!(part.as_app(), Some((crate::logic::Op::Power, [_, exponent])) if exponent.as_value().is_none());
    if term.has_data() || Term::subterms([term]).into_iter().any(is_open_power) {
        return false;
    }
    let mut encoder = Encoder::default();
    encoder.encode(term);
    !encoder.hides_products
}

pub const OBLIGATION: &str = "obligation";
const PROBE: f64 = 0.1;
const GLANCE: f64 = 0.002;

fn smt_lib(solver: &Solver) -> String {
    // A copy, since a solver that has run also prints what it has made of its assertions.
    let copy = Solver::new();
    solver.get_assertions().iter().for_each(|fact| copy.assert(fact));
    format!("(set-logic ALL)\n{copy}(check-sat)\n")
}

/// A live solver with a stack of assumptions, and the budget of one activity.
pub struct Prover {
    solver: Solver,
    encoder: Rc<RefCell<Encoder>>,
    assumptions: Vec<Term>,
    /// Where each open scope begins among them.
    scopes: Vec<usize>,
    /// Those that the solver has, each with whether it is nonlinear or quantified. It gets them only for a query.
    asserted: Vec<(Bool, bool)>,
    /// Where each of the solver's levels begins among those.
    levels: Vec<usize>,
    /// The assumptions over data, which the live solver does not have.
    on_data: Vec<Term>,
    /// By their slots; the general one has none.
    lowerings: Map<Option<usize>, Rc<RefCell<Lowering>>>,
    budget: Budget,
    algebra: Algebra,
    /// Whether an obligation over data has lately had an example, so that the next may well have one.
    expects_fault: bool,
    /// What the live solver is set to.
    allowance: Allowance,
    /// The queries so far, if they are kept.
    pub queries: Option<Vec<Query>>,
    /// What the queries are about, unless no verdict rests on them.
    topic: Option<&'static str>,
}

impl Prover {
    pub fn new(effort: f64) -> Self {
        let solver = SPARE.take().unwrap_or_default();
        // The first `push` makes Z3 incremental; it would otherwise start afresh for each query.
        solver.push();
        Self {
            solver,
            encoder: Rc::default(),
            assumptions: Vec::new(),
            scopes: Vec::new(),
            asserted: Vec::new(),
            levels: Vec::new(),
            on_data: Vec::new(),
            lowerings: Map::default(),
            budget: Budget::new(effort),
            algebra: Algebra::Unused,
            expects_fault: false,
            allowance: Allowance::default(),
            queries: None,
            topic: Some("lemma"),
        }
    }

    /// Whether the clock has ended a query, so that another run might answer differently.
    pub fn timed_out(&self) -> bool {
        self.budget.timed_out
    }

    /// Whether the budget, or the part that [`Self::within`] gave, is used up. Optional work stops then.
    pub fn is_exhausted(&self) -> bool {
        self.budget.is_exhausted()
    }

    /// What is left of the budget, as a share of the whole.
    pub fn left(&self) -> f64 {
        self.budget.left()
    }

    /// The work so far, in microseconds of an ordinary core.
    pub fn spent(&self) -> usize {
        self.budget.spent as usize
    }

    /// Counts work that is done outside Z3, in microseconds of an ordinary core.
    pub fn charge(&mut self, work: usize) {
        self.budget.charge(work as f64);
    }

    /// Gives `work` at most `share` of the whole budget, so that other engines keep theirs.
    pub fn within<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let ceiling = self.budget.lower(share);
        let result = work(self);
        self.budget.ceiling = ceiling;
        result
    }

    /// Does `work` without the assumptions, which would only slow it down, on the same budget.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut other = Self::new(1.0);
        other.topic = self.topic;
        std::mem::swap(&mut self.budget, &mut other.budget);
        std::mem::swap(&mut self.queries, &mut other.queries);
        let result = work(&mut other);
        std::mem::swap(&mut self.budget, &mut other.budget);
        std::mem::swap(&mut self.queries, &mut other.queries);
        other.budget.has_lost = self.budget.has_lost;
        result
    }

    /// Lets each [`Self::find`] of `work` take half of what is left, as the last thing to try.
    pub fn insisting<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.budget.insists = true;
        let result = work(self);
        self.budget.insists = false;
        result
    }

    /// Names the topic of the next queries, and gives the one before.
    pub fn turn_to(&mut self, topic: Option<&'static str>) -> Option<&'static str> {
        std::mem::replace(&mut self.topic, topic)
    }

    /// Assumes `fact` until the innermost open scope is closed.
    pub fn assume(&mut self, fact: &Term) {
        if fact.has_data() {
            let (on_data, plain): (Vec<Term>, Vec<Term>) =
                fact.conjuncts().into_iter().partition(Term::has_data);
            self.on_data.extend(on_data);
            self.assume(&Term::and(plain));
        } else if !fact.is(true) {
            self.assumptions.push(fact.clone());
        }
    }

    pub fn assumed(&self) -> Term {
        Term::and(self.assumptions.iter().chain(&self.on_data).cloned())
    }

    pub fn open(&mut self) -> Scope {
        self.scopes.push(self.assumptions.len());
        Scope(self.assumptions.len(), self.on_data.len())
    }

    pub fn close(&mut self, scope: Scope) {
        self.scopes.pop();
        self.assumptions.truncate(scope.0);
        self.on_data.truncate(scope.1);
        while self.asserted.len() > scope.0 {
            self.solver.pop(1);
            self.asserted.truncate(self.levels.pop().unwrap_or(0));
        }
    }

    /// Gives the solver the assumptions that it lacks. INVARIANT: a level begins wherever a scope does.
    fn catch_up(&mut self) {
        for (at, fact) in self.assumptions.iter().enumerate().skip(self.asserted.len()) {
            if self.scopes.contains(&at) {
                self.solver.push();
                self.levels.push(at);
            }
            let encoded = self.encoder.borrow_mut().condition(fact);
            self.solver.assert(&encoded.0);
            self.asserted.push(encoded);
        }
    }

    pub fn assuming<T>(&mut self, fact: &Term, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.open();
        self.assume(fact);
        let result = work(self);
        self.close(scope);
        result
    }

    /// Looks for values that satisfy `condition`, with the full budget.
    pub fn find(&mut self, condition: &Term) -> Answer {
        self.search(condition, 1.0)
    }

    /// The same with a small budget, for questions on which giving up is harmless.
    pub fn probe(&mut self, condition: &Term) -> Answer {
        self.search(condition, PROBE)
    }

    /// The same with a tiny budget, for what is only nice to have.
    pub fn glance(&mut self, condition: &Term) -> Answer {
        self.search(condition, GLANCE)
    }

    /// Whether a probe shows that `goal` always holds.
    pub fn confirms(&mut self, goal: &Term) -> bool {
        self.probe(&goal.negated()).is_never()
    }

    fn search(&mut self, condition: &Term, share: f64) -> Answer {
        if condition.is(false) && (self.queries.is_none() || self.topic != Some(OBLIGATION)) {
            return Answer::Never(Proof(()));
        }
        self.assuming(condition, |this| {
            this.catch_up();
            // The `z3` crate ignores errors, so a lost `pop` would leave an assumption in force.
            debug_assert_eq!(this.solver.get_assertions().len(), this.asserted.len());
            // Without its data, such a query would have nothing of the condition.
            if condition.has_data() && condition.conjuncts().iter().all(Term::has_data) {
                return this.search_data(share);
            }
            let hard = this.asserted.iter().any(|(_, hard)| *hard);
            let live_share = if hard { share.min(PROBE / 2.0) } else { share };
            let is_algebraic = hard && this.algebra.is_wanted();
            let mut answer =
                this.check_live(if is_algebraic { share.min(GLANCE) } else { live_share }, hard);
            if is_algebraic && matches!(answer, Answer::GaveUp) {
                answer = match this.by_algebra(&[], share > PROBE) {
                    Some(proof) => Answer::Never(proof),
                    None if share > GLANCE => this.check_live(live_share, hard),
                    None => answer,
                };
            }
            match answer {
                Answer::Never(_) => answer,
                _ if !this.on_data.is_empty() => this.search_data(share),
                // Only a fresh solver uses Z3's complete methods for nonlinear and quantified problems.
                Answer::GaveUp if hard => this.check_afresh(&[], None, share),
                _ => answer,
            }
        })
    }

    fn check_live(&mut self, share: f64, hard: bool) -> Answer {
        self.check_reading(None, share, hard)
    }

    /// `slots` are those of the small reading, if the live solver has been told a query in that.
    fn check_reading(&mut self, slots: Option<usize>, share: f64, hard: bool) -> Answer {
        let allowance = self.budget.allowance(Engine::Live, share, !hard);
        if self.allowance != allowance {
            self.allowance = allowance;
            self.solver.set_params(&params(allowance));
        }
        self.check(None, slots, allowance)
    }

    fn check_afresh(&mut self, more: &[Term], slots: Option<usize>, share: f64) -> Answer {
        let fresh = Solver::new();
        let allowance = self.budget.allowance(Engine::Fresh, share, false);
        fresh.set_params(&params(allowance));
        self.asserted.iter().for_each(|(fact, _)| fresh.assert(fact));
        more.iter().for_each(|fact| fresh.assert(self.encoder.borrow_mut().condition(fact).0));
        self.check(Some(&fresh), slots, allowance)
    }

    /// `slots` are those of the small reading, if the query is in that.
    fn check(
        &mut self,
        fresh: Option<&Solver>,
        slots: Option<usize>,
        allowance: Allowance,
    ) -> Answer {
        let (data, is_general) = (self.lowering(slots.or(Some(FIRST_SLOTS))), slots.is_none());
        let (solver, engine) =
            fresh.map_or((&self.solver, Engine::Live), |own| (own, Engine::Fresh));
        let result = paid_check(solver, engine, allowance, &mut self.budget);
        if let (Some(queries), Some(topic)) = (&mut self.queries, self.topic)
            && (result == SatResult::Unsat && is_general
                || topic == OBLIGATION && self.on_data.is_empty())
        {
            queries.push(Query {
                topic,
                is_proved: result == SatResult::Unsat,
                smt_lib: smt_lib(solver),
            });
        }
        let answer = match result {
            SatResult::Unsat => return Answer::Never(Proof(())),
            SatResult::Sat => {
                solver.get_model().map(|model| Model::new(model, self.encoder.clone(), data))
            }
            SatResult::Unknown => None,
        };
        answer.map_or(Answer::GaveUp, Answer::Example)
    }
}

fn params(allowance: Allowance) -> Params {
    let mut params = Params::new();
    // Z3 would take Ctrl-C for itself, and only give up the query.
    params.set_bool("ctrl_c", false);
    params.set_u32("rlimit", allowance.units);
    params.set_u32("timeout", u32::try_from(allowance.time.as_millis()).unwrap_or(u32::MAX));
    params
}

/// Every query goes through here. `solver` must be set to the `allowance`.
fn paid_check(
    solver: &Solver,
    engine: Engine,
    allowance: Allowance,
    budget: &mut Budget,
) -> SatResult {
    // Z3 keeps one running count for each thread, as a fraction once it is large.
    let count = || match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(units)) => f64::from(units),
        Some(StatisticsValue::Double(units)) => units,
        None => 0.0,
    };
    let (before, started) = (count(), Instant::now());
    let result = solver.check();
    let is_lost = result == SatResult::Unknown;
    budget.pay(engine, ((count() - before) as u32).min(allowance.units), is_lost);
    if is_lost && started.elapsed() >= allowance.time {
        budget.pay_time(allowance.time);
    }
    result
}

thread_local! {
    /// An empty solver. Making one takes longer than proving a small activity.
    static SPARE: std::cell::Cell<Option<Solver>> = const { std::cell::Cell::new(None) };
}

impl Drop for Prover {
    fn drop(&mut self) {
        self.solver.pop(self.levels.len() as u32 + 1);
        SPARE.set(
            Some(std::mem::replace(&mut self.solver, Solver::new()))
                .filter(|_| !self.budget.has_lost),
        );
    }
}

/// Starts this thread's Z3, which takes some milliseconds.
pub fn warm_up() {
    drop(Prover::new(1.0));
}

/// The assumptions since [`Prover::open`].
#[must_use]
pub struct Scope(usize, usize);
