//! What is known of some symbols, and what may yet be true of them.

use std::hash::BuildHasher;

use crate::logic::{Evaluator, Map, Set, Stage, State, Symbol, Term, Value, Var, number};
use crate::solver::{Answer, Prover, is_hard};

/// The questions that the searches of one system put to the solver.
pub struct Inquiry {
    /// Most diagrams never need it, and starting it takes longer than their search.
    prover: Option<Prover>,
    effort: f64,
    /// Absent where the solver gave up.
    pub answers: Map<Term, Option<bool>>,
    pub queries: usize,
    /// What the hard ones have cost beyond that, in plain queries.
    pub surcharge: usize,
    /// Whether something that may be impossible was taken to be possible.
    pub gave_up: bool,
    /// Set where values come from a log. What depends on one is then taken to be possible until it
    /// is known, and since questions seldom repeat, some values are tried before the solver.
    pub has_known: bool,
}

impl Inquiry {
    pub fn new(effort: f64) -> Self {
        Self {
            prover: None,
            effort,
            answers: Map::default(),
            queries: 0,
            surcharge: 0,
            gave_up: false,
            has_known: false,
        }
    }

    pub fn prover(&mut self) -> &mut Prover {
        self.prover.get_or_insert_with(|| Prover::new(self.effort))
    }

    /// The solver's work so far, in microseconds.
    pub fn spent(&self) -> usize {
        self.prover.as_ref().map_or(0, Prover::spent)
    }

    pub fn timed_out(&self) -> bool {
        self.prover.as_ref().is_some_and(Prover::timed_out)
    }

    /// INVARIANT: some values satisfy the `facts`.
    pub fn is_possible(&mut self, facts: &[Term], condition: &Term) -> bool {
        if condition.as_value().is_some() || facts.contains(condition) {
            return !condition.is(false);
        } else if facts.contains(&condition.negated()) {
            return false;
        } else if self.has_known && symbols([condition]).iter().any(is_known) {
            return true;
        }
        let facts = connected(facts, [condition]);
        if facts.is_empty()
            && (condition.as_var().is_some() || condition.negated().as_var().is_some())
        {
            return true;
        }
        let question = Term::and(facts).both(condition);
        if let Some(answer) = self.has_known.then(|| by_trial(&question)).flatten() {
            return answer;
        }
        let answer = self.answers.get(&question).copied().unwrap_or_else(|| {
            self.queries += 1;
            self.surcharge += Term::subterms([&question]).len() / 50
                + if question.has_data() || is_hard(&question) { 100 } else { 0 };
            match self.prover().find(&question) {
                Answer::GaveUp => None,
                answer => Some(!answer.is_never()),
            }
        });
        self.answers.insert(question, answer);
        self.gave_up |= answer.is_none();
        answer.unwrap_or(true)
    }
}

/// Whether `question` can be true, where its own constants and their neighbours show that.
fn by_trial(question: &Term) -> Option<bool> {
    const MOST_CONSTANTS: usize = 8;
    let vars = question.vars();
    if vars.is_empty() {
        return Evaluator::new(&State::default()).truth(question).ok();
    }
    let constants = Term::subterms([question]).into_iter().filter_map(Term::as_number);
    let mut trials = constants
        .take(MOST_CONSTANTS)
        .flat_map(|own| [own.clone(), own + number(1), own - number(1)].map(Value::Number));
    let meets = |trial: Value| {
        let value = |var: &Var| {
            if var.ty().contains(&trial) { trial.clone() } else { var.ty().simplest() }
        };
        let state: State = vars.iter().map(|var| (var.clone(), value(var))).collect();
        Evaluator::new(&state).holds(question)
    };
    trials.any(meets).then_some(true)
}

const KNOWN: u32 = u32::MAX;

/// A symbol like `var` for a value that each case of a log has, and that is kept outside its state.
pub fn known_symbol(name: &str, var: &Var) -> Var {
    let plain = Var::new(name, var.ty(), Stage::Given);
    Var::of(Symbol { scope: KNOWN, ..plain.symbol().clone() }, var.ty())
}

pub fn is_known(symbol: &Var) -> bool {
    symbol.symbol().scope == KNOWN
}

pub fn sort(facts: &mut Vec<Term>) {
    facts.sort_by_key(|fact| rustc_hash::FxBuildHasher.hash_one(fact));
    facts.dedup();
}

pub fn symbols<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Set<Var> {
    Term::subterms(terms).into_iter().filter_map(Term::as_var).collect()
}

/// The `facts` that share a symbol with `terms`, or with such a fact. The others say nothing about them.
pub fn connected<'t>(facts: &[Term], terms: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    if facts.is_empty() {
        return Vec::new();
    }
    let (mut known, mut found) = (symbols(terms), Vec::new());
    let mut rest: Vec<(&Term, Vec<Var>)> = facts.iter().map(|fact| (fact, fact.vars())).collect();
    loop {
        let near: Vec<_> =
            rest.extract_if(.., |(_, vars)| vars.iter().any(|var| known.contains(var))).collect();
        if near.is_empty() {
            return found;
        }
        for (fact, vars) in near {
            found.push(fact.clone());
            known.extend(vars);
        }
    }
}
