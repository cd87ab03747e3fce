//! The only code that names Z3. Terms have their total reading here.

mod encode;
mod horn;
mod model;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use horn::{Clause, Predicate};
pub use model::Model;
use z3::ast::Bool;
use z3::{Params, SatResult, Solver};

use self::encode::Encoder;
use crate::logic::Term;

/// Evidence that Z3 answered `unsat`, or that a condition is literally false.
#[derive(Clone, Copy, Debug)]
pub struct Proof(());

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
    Term::subterms([term])
        .into_iter()
        .filter_map(Term::as_app)
        .any(|(op, args)| encode::is_hard(op, args))
}

/// Whether Z3 sees `term` as it is, so that its examples are real even where they are irrational.
pub fn is_exact(term: &Term) -> bool {
    Term::subterms([term]).into_iter().all(|part| !matches!(part.as_app(), Some((crate::logic::Op::Power, [_, exponent])) if exponent.as_value().is_none()))
}

/// Z3's resource units for a query that a verdict depends on. They do not vary with load.
const QUERY_UNITS: f64 = 4e6;
/// The backstop for the parts of Z3 that count their work badly.
const QUERY_TIME: Duration = Duration::from_secs(3);
/// How many full queries may be lost before all further ones get a small share.
const PATIENCE: f64 = 2.5;
const PROBE: f64 = 0.1;
const EXHAUSTED: f64 = 0.01;

/// A live solver with a stack of assumptions, and the budget of one activity.
pub struct Prover {
    solver: Solver,
    encoder: Rc<RefCell<Encoder>>,
    /// Each with whether it is nonlinear or quantified.
    assumptions: Vec<(Term, Bool, bool)>,
    effort: f64,
    share: f64,
    lost: f64,
    timed_out: bool,
}

impl Prover {
    pub fn new(effort: f64) -> Self {
        let solver = Solver::new();
        // The first `push` makes Z3 incremental; it would otherwise start afresh for each query.
        solver.push();
        Self {
            solver,
            encoder: Rc::default(),
            assumptions: Vec::new(),
            effort,
            share: 0.0,
            lost: 0.0,
            timed_out: false,
        }
    }

    /// Whether the clock has ended a query, so that another run might answer differently.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// Whether so many queries were lost that optional work should be left out.
    pub fn is_exhausted(&self) -> bool {
        self.lost >= PATIENCE
    }

    /// Assumes `fact` until the innermost open scope is closed.
    pub fn assume(&mut self, fact: &Term) {
        if !fact.is(true) {
            let (encoded, hard) = self.encoder.borrow_mut().condition(fact);
            self.solver.assert(&encoded);
            self.assumptions.push((fact.clone(), encoded, hard));
        }
    }

    pub fn assumed(&self) -> Term {
        Term::and(self.assumptions.iter().map(|(fact, ..)| fact.clone()))
    }

    pub fn open(&mut self) -> Scope {
        self.solver.push();
        Scope(self.assumptions.len())
    }

    pub fn close(&mut self, scope: Scope) {
        self.solver.pop(1);
        self.assumptions.truncate(scope.0);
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

    /// The same with a small budget, for questions that no verdict depends on.
    pub fn probe(&mut self, condition: &Term) -> Answer {
        self.search(condition, PROBE)
    }

    /// Whether a probe shows that `goal` always holds.
    pub fn confirms(&mut self, goal: &Term) -> bool {
        self.probe(&goal.negated()).is_never()
    }

    fn search(&mut self, condition: &Term, share: f64) -> Answer {
        if condition.is(false) {
            return Answer::Never(Proof(()));
        }
        let share = if self.is_exhausted() { share * PROBE } else { share };
        // Even small losses add up, so they get smaller still.
        let share = if self.lost >= 1.3 * PATIENCE { share.min(EXHAUSTED / 4.0) } else { share };
        self.assuming(condition, |this| {
            let hard = this.assumptions.iter().any(|(.., hard)| *hard);
            let live_share = if hard { share.min(PROBE / 2.0) } else { share };
            if this.share != live_share {
                this.share = live_share;
                this.solver.set_params(&this.params(live_share));
            }
            let answer = this.check(None, live_share);
            if !hard || !matches!(answer, Answer::GaveUp) {
                return answer;
            }
            // Only a fresh solver uses Z3's complete methods for nonlinear and quantified problems.
            let fresh = Solver::new();
            fresh.set_params(&this.params(share));
            this.assumptions.iter().for_each(|(_, fact, _)| fresh.assert(fact));
            this.check(Some(&fresh), share)
        })
    }

    fn time(&self, share: f64) -> Duration {
        QUERY_TIME.mul_f64((self.effort * share.max(EXHAUSTED)).min(1e6))
    }

    fn params(&self, share: f64) -> Params {
        let mut params = Params::new();
        // To Z3, 0 means no limit.
        params.set_u32("rlimit", ((QUERY_UNITS * self.effort * share) as u32).max(1));
        params.set_u32(
            "timeout",
            u32::try_from(self.time(share).as_millis()).unwrap_or(u32::MAX).max(10),
        );
        params
    }

    fn check(&mut self, fresh: Option<&Solver>, share: f64) -> Answer {
        let (solver, started) = (fresh.unwrap_or(&self.solver), Instant::now());
        let answer = match solver.check() {
            SatResult::Unsat => return Answer::Never(Proof(())),
            SatResult::Sat => {
                solver.get_model().map(|model| Model::new(model, self.encoder.clone()))
            }
            SatResult::Unknown => None,
        };
        answer.map(Answer::Example).unwrap_or_else(|| {
            self.lost += share;
            self.timed_out |= started.elapsed() >= self.time(share);
            Answer::GaveUp
        })
    }
}

/// The assumptions since [`Prover::open`].
#[must_use]
pub struct Scope(usize);
