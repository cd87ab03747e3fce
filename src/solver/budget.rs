//! The one budget of an activity. It counts work, so that a verdict does not vary with load.

use std::time::Duration;

/// Work is reckoned in microseconds of an ordinary core. Sampling comes on top of this.
const WHOLE: f64 = 7e6;
/// Z3's resource units for a query that a verdict depends on.
const QUERY_UNITS: f64 = 4e6;
/// What part of its share a query gets once the work is used up, so that easy ones are still answered.
const WHEN_EXHAUSTED: f64 = 0.1;
/// The most that a query gets once even such small ones have lost a tenth more.
const WHEN_OVERDRAWN: f64 = 0.0025;

/// Which of Z3's solvers answers a query. They differ in how much time a unit stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Live,
    Fresh,
    Horn,
}

impl Engine {
    /// The work of any query, and that of each unit.
    fn price(self) -> (f64, f64) {
        match self {
            Self::Live => (100.0, 1.0 / 2.5),
            Self::Fresh => (1_000.0, 1.0 / 6.0),
            Self::Horn => (3_000.0, 1.0 / 2.5),
        }
    }
}

/// What Z3 may spend on one query.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Allowance {
    pub units: u32,
    /// The backstop for the parts of Z3 that count their work badly.
    pub time: Duration,
}

pub struct Budget {
    effort: f64,
    pub(super) spent: f64,
    /// Where the work at hand must stop.
    pub(super) ceiling: f64,
    /// What was lost on queries past the ceiling.
    overdraft: f64,
    /// Whether a full query may take half of all that is left.
    pub(super) insists: bool,
    pub(super) has_lost: bool,
    pub(super) timed_out: bool,
}

impl Budget {
    pub fn new(effort: f64) -> Self {
        let (spent, overdraft, insists, has_lost, timed_out) = Default::default();
        Self { effort, spent, ceiling: WHOLE * effort, overdraft, insists, has_lost, timed_out }
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent >= self.ceiling
    }

    /// What is left, as a share of the whole.
    pub fn left(&self) -> f64 {
        (self.ceiling - self.spent).max(0.0) / (WHOLE * self.effort)
    }

    pub fn charge(&mut self, work: f64) {
        self.spent += work;
    }

    /// Lowers the ceiling so that at most `share` of the whole is left, and gives the old one.
    pub fn lower(&mut self, share: f64) -> f64 {
        let lowered = self.ceiling.min(self.spent + share * WHOLE * self.effort);
        std::mem::replace(&mut self.ceiling, lowered)
    }

    /// For `share` of a full query. Z3 counts the work on linear ones well.
    pub fn allowance(&self, engine: Engine, share: f64, is_linear: bool) -> Allowance {
        let full = QUERY_UNITS * self.effort;
        let affordable = (self.ceiling - self.spent) / engine.price().1;
        let units = if self.overdraft > 0.1 * WHOLE * self.effort {
            full * (share * WHEN_EXHAUSTED).min(WHEN_OVERDRAWN)
        } else if self.insists && share >= 1.0 {
            (affordable / 2.0).max(full * WHEN_EXHAUSTED)
        } else {
            affordable.clamp(full * share * WHEN_EXHAUSTED, full * share)
        };
        // Once the clock has fired the report may vary anyway, and it must not fire at length again.
        let seconds = match (is_linear, self.timed_out) {
            (true, _) => 20.0,
            (false, false) => 3.0,
            (false, true) => 3.0 * (units / full).clamp(0.01, 1.0),
        };
        let time = Duration::from_secs_f64(seconds * self.effort.max(0.1));
        // To Z3, 0 means no limit.
        Allowance { units: (units as u32).max(1), time }
    }

    /// Pays for a query that has used so many `units`.
    pub fn pay(&mut self, engine: Engine, units: u32, is_lost: bool) {
        let (each, unit) = engine.price();
        let work = each + unit * f64::from(units);
        if is_lost && self.is_exhausted() {
            self.overdraft += work;
        }
        self.has_lost |= is_lost;
        self.spent += work;
    }

    /// Pays for a query that the clock has ended.
    pub fn pay_time(&mut self, time: Duration) {
        let work = time.as_secs_f64() * 1e6;
        if self.is_exhausted() {
            self.overdraft += work;
        }
        (self.spent, self.timed_out) = (self.spent + work, true);
    }
}
