//! What the data are expected to be in each state of a control graph that is being built: affine
//! relations (Karr) and the outcomes of the loops' tests. All of it is a proposal for the solver.

use crate::base::{Id, Table};
use crate::logic::{
    Bound, Definedness, Linear, Map, Op, OrderedMap, OrderedSet, Set, Stage, Term, Type, Var,
    number,
};
use crate::symbolic::{StateId, perform_all};
use crate::system::{Net, TransitionId};

/// The variables as terms over symbols, and what is known of those.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Outlook {
    values: Map<Var, Term>,
    facts: Vec<Bound>,
}

impl Outlook {
    fn value(&self, var: &Var) -> Term {
        self.values.get(var).unwrap_or(var.term()).clone()
    }

    /// `atom` over the symbols, in a form that does not depend on how it was written.
    fn at(&self, atom: &Term) -> Term {
        let Some((op, left, right)) = atom.as_comparison().filter(|own| own.1.ty().is_numeric())
        else {
            return atom.substitute(&self.values);
        };
        let mut sum =
            Linear::difference(&left.substitute(&self.values), &right.substitute(&self.values));
        let is_whole = *left.ty() == Type::Int && *right.ty() == Type::Int;
        let (op, gap) = match op {
            Op::Lt if is_whole => (Op::Le, 1),
            Op::Gt if is_whole => (Op::Ge, -1),
            _ => (op, 0),
        };
        sum.constant += number(gap);
        sum.compared(op)
    }

    pub fn entails(&self, goal: &Term) -> bool {
        match goal.junction() {
            Some((Op::And, parts)) => parts.iter().all(|part| self.entails(part)),
            Some((_, parts)) => parts.iter().any(|part| self.entails(part)),
            None => {
                let goal = self.at(goal);
                goal.as_value().map(|_| goal.is(true)).unwrap_or_else(|| {
                    let goal = Bound::stating(&goal);
                    self.facts.iter().any(|fact| fact.implies(&goal))
                })
            }
        }
    }

    fn assume(&mut self, fact: &Term) {
        match fact.junction() {
            Some((Op::And, parts)) => parts.iter().for_each(|part| self.assume(part)),
            None if !self.entails(fact) => self.facts.push(Bound::stating(&self.at(fact))),
            _ => {}
        }
    }

    /// The affine equalities among `vars` and the initial values.
    fn equalities(&self, vars: &[Var]) -> Vec<Term> {
        let is_symbol =
            |atom: &&Term| atom.as_var().is_none_or(|var| matches!(var.stage(), Stage::Fresh(_)));
        let (mut spent, mut found) = (Basis::default(), Vec::new());
        for var in vars.iter().filter(|var| var.ty().is_numeric()) {
            let row = spent.reduce(Linear::difference(&self.value(var), var.term()));
            match row.atoms.keys().find(is_symbol).cloned() {
                Some(symbol) => spent.0.push((symbol, row)),
                None if row.atoms.is_empty() => {}
                None => {
                    let row = row.whole();
                    let own = row.atoms.get(var.term()).map(|factor| -factor).unwrap_or_default();
                    let left = Linear::of(var.term()).times(&own);
                    found.push(left.term().equals(&row.plus(&left, &number(1)).term()));
                }
            }
        }
        found
    }
}

fn atoms(term: &Term) -> Vec<Term> {
    term.junction().map_or_else(|| vec![term.clone()], |own| own.1.iter().flat_map(atoms).collect())
}

/// Sums, each with an atom that no later one has.
#[derive(Default)]
struct Basis(Vec<(Term, Linear)>);

impl Basis {
    fn reduce(&self, mut sum: Linear) -> Linear {
        for (atom, row) in &self.0 {
            if let Some((own, rows)) = sum.atoms.get(atom).zip(row.atoms.get(atom)) {
                let factor = -(own / rows);
                sum = sum.plus(row, &factor);
            }
        }
        sum
    }
}

/// The ways into one state, and all that they have ever differed in.
#[derive(Default)]
struct Meeting {
    /// The first comes from a state that was found earlier, so it has none of this state's symbols.
    arrivals: OrderedMap<Option<(StateId, TransitionId)>, Outlook>,
    /// How the numbers can be moved together, away from their values on the first arrival.
    directions: Basis,
    unknown: OrderedSet<Var>,
    refuted: Set<Term>,
}

impl Meeting {
    fn compare(&mut self, vars: &OrderedSet<Var>) {
        let Some(first) = self.arrivals.values().next() else { return };
        for other in self.arrivals.values().skip(1) {
            let mut columns: OrderedMap<Term, Linear> = OrderedMap::default();
            for var in vars.iter().filter(|var| first.value(var) != other.value(var)) {
                if !var.ty().is_numeric() {
                    self.unknown.insert(var.clone());
                    continue;
                }
                let Linear { constant, atoms } =
                    Linear::difference(&other.value(var), &first.value(var));
                let constant = (constant != number(0)).then(|| (Term::int(1), constant));
                for (atom, factor) in atoms.into_iter().chain(constant) {
                    columns.entry(atom).or_default().atoms.insert(var.term().clone(), factor);
                }
            }
            for column in columns.into_values() {
                let new = self.directions.reduce(column).whole();
                self.directions.0.extend(new.atoms.keys().next().cloned().map(|atom| (atom, new)));
            }
        }
    }
}

pub(super) struct Forecast<'n> {
    net: &'n Net,
    /// Those that some step changes, with their flags.
    vars: OrderedSet<Var>,
    /// The comparisons that decide whether a loop goes on, each way round.
    tests: OrderedSet<Term>,
    meetings: Table<StateId, Meeting>,
}

impl<'n> Forecast<'n> {
    /// `valid` is what the initial values satisfy.
    pub fn new<'t>(net: &'n Net, valid: &Term, tests: impl Iterator<Item = &'t Term>) -> Self {
        let mut start = Outlook { values: net.initial_values(), facts: Vec::new() };
        for fact in valid.conjuncts() {
            match solved(&start.at(&fact)) {
                Some((var, value)) => {
                    let image = Map::from_iter([(var.clone(), value.clone())]);
                    start.values.values_mut().for_each(|own| *own = own.substitute(&image));
                    start.values.insert(var, value);
                }
                None => start.assume(&fact),
            }
        }
        let written = net.transitions.rows().flat_map(|step| step.written());
        let vars = written.flat_map(|var| [Some(var.clone()), var.flag()]).flatten().collect();
        let tests = tests.flat_map(atoms).filter(|test| test.as_value().is_none());
        let tests = tests.flat_map(|test| [test.negated(), test]).collect();
        let first =
            Meeting { arrivals: [(None, start)].into_iter().collect(), ..Meeting::default() };
        Self { net, vars, tests, meetings: [first].into_iter().collect() }
    }

    /// What all the ways into `state` that are known so far have in common.
    pub fn outlook(&mut self, state: StateId) -> Outlook {
        let meeting = &mut self.meetings[state];
        let mut merged = meeting.arrivals.values().next().cloned().unwrap_or_default();
        if meeting.arrivals.len() < 2 {
            return merged;
        }
        meeting.compare(&self.vars);
        let here = Stage::Fresh(2 * state.index() as u32);
        for (leader, direction) in &meeting.directions.0 {
            let Some(distance) = leader.as_var().map(|var| var.at(here)) else { continue };
            for (var, factor) in direction.atoms.iter().filter_map(|(a, f)| Some((a.as_var()?, f)))
            {
                let moved =
                    Linear::of(&merged.value(&var)).plus(&Linear::of(distance.term()), factor);
                merged.values.insert(var, moved.term());
            }
        }
        for var in &meeting.unknown {
            merged.values.insert(var.clone(), var.at(here).term().clone());
        }
        let arrivals = || meeting.arrivals.values();
        merged.facts.retain(|fact| arrivals().all(|own| own.facts.contains(fact)));
        for test in &self.tests {
            if !meeting.refuted.contains(test) && arrivals().all(|own| own.entails(test)) {
                merged.assume(test);
            } else {
                meeting.refuted.insert(test.clone());
            }
        }
        merged
    }

    /// Notes that `step` leads from the state `from`, with this outlook, to `to`. Says whether that is news.
    pub fn arrive(
        &mut self,
        (from, outlook): (StateId, &Outlook),
        step: TransitionId,
        to: StateId,
    ) -> bool {
        let (own, mut after) = (&self.net.transitions[step], outlook.clone());
        after.assume(&own.guard);
        let read = &mut |var: &Var| var.at(Stage::Fresh(2 * from.index() as u32 + 1));
        perform_all(&own.statements, &mut after.values, &mut Definedness::total(), read);
        if to.index() == self.meetings.len() {
            self.meetings.push(Meeting::default());
        }
        let arrivals = &mut self.meetings[to].arrivals;
        let is_news = arrivals.get(&Some((from, step))) != Some(&after);
        arrivals.insert(Some((from, step)), after);
        is_news
    }

    /// Proposals for the invariant of the loop at `head`, which changes the `live` variables.
    pub fn expected(&mut self, head: StateId, live: &[Var]) -> Vec<Term> {
        let outlook = self.outlook(head);
        let mut found = outlook.equalities(live);
        let is_live = |test: &&Term| test.vars().iter().any(|var| live.contains(var));
        for test in self.tests.iter().filter(is_live) {
            found.extend(outlook.entails(test).then(|| test.clone()));
            // A counter passes its limit by at most one step.
            match test.as_comparison().filter(|own| own.1.ty().is_numeric()) {
                Some((Op::Lt, left, right) | (Op::Gt, right, left)) => {
                    found.push(Term::binary(Op::Le, left, right));
                }
                Some((Op::Le, left, right) | (Op::Ge, right, left)) => {
                    let beyond = Term::binary(Op::Add, right, &Term::int(1));
                    found.push(Term::binary(Op::Le, left, &beyond));
                }
                Some((Op::Ne, left, right)) => {
                    found.extend([Op::Le, Op::Ge].map(|op| Term::binary(op, left, right)));
                }
                _ => {}
            }
        }
        for var in live {
            found.push(var.has_value());
            if var.ty().is_numeric() {
                found.push(Term::binary(Op::Ge, var.term(), &Term::int(0)));
            } else if outlook.value(var).as_value().is_some() {
                found.push(var.term().equals(&outlook.value(var)));
            }
        }
        found
    }
}

/// A variable of a linear equation, with what it equals.
fn solved(equation: &Term) -> Option<(Var, Term)> {
    let (Op::Eq, left, right) = equation.as_comparison()? else { return None };
    let sum = left.ty().is_numeric().then(|| Linear::difference(left, right))?;
    let is_plain = sum.atoms.keys().all(|atom| atom.as_var().is_some());
    let (atom, factor) = sum.atoms.last().filter(|_| is_plain)?;
    Some((atom.as_var()?, Linear::of(atom).plus(&sum, &-factor.recip()).term()))
}
