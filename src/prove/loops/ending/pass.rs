//! One pass of a loop, as a relation between the states at its head, and the rules that prove
//! something of it. Everything else in this folder only guesses.
//!
//! INVARIANT: if a run never leaves the loop, then from some moment on it consists of such passes.
//! Each rule that makes one `Pass` from another keeps that true.

use crate::logic::{
    Map, Number, Op, OrderedMap, OrderedSet, Stage, Substitution, Term, Type, Var, number,
};
use crate::prove::loops::invariants::Invariants;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{
    Conditions, ControlGraph, Loop, Loops, Move, Piece, Point, StateId, Summary, Symbols, Walker,
};

/// Its terms are over the program's variables, as they are when the pass begins, and over `open`.
#[derive(Clone)]
pub struct Pass {
    /// That it comes back.
    pub goes: Term,
    /// What else is true of it in a run from a valid input.
    pub known: Term,
    /// That a way out is on offer.
    pub leaves: Term,
    /// That it breaks an obligation.
    pub fails: Term,
    pub next: OrderedMap<Var, Term>,
    /// The symbols for its choices and inputs.
    pub open: OrderedSet<Var>,
    /// Where inner loops are taken pass by pass, a pass leads from one head to the next.
    /// `place()` then says at which of these it is.
    pub heads: Vec<StateId>,
}

pub fn place() -> Var {
    Var::new("at head", &Type::Int, Stage::Current)
}

pub fn is_at(head: usize) -> Term {
    place().term().equals(&Term::int(head as i64))
}

/// The value of the first of `cases` whose condition holds, or else of the last.
pub fn by_cases(cases: impl DoubleEndedIterator<Item = (Term, Term)>) -> Option<Term> {
    cases.rev().fold(None, |rest, (when, value)| match rest {
        Some(rest) if rest != value => Some(when.choose(&value, &rest)),
        _ => Some(value),
    })
}

impl Pass {
    /// A whole pass of `found`. An inner loop does whatever its `invariants` allow.
    pub fn whole(task: Task, graph: &ControlGraph, found: &Loop, invariants: &Invariants) -> Self {
        let stays = |next: &Move| found.holds(next.to);
        let walker = Walker::new(task.net, graph, Loops::Cut, task.symbols).allowing(&stays);
        let (summary, _, back) =
            walker.one_pass(found, &Conditions::default().root(Map::default()));
        let backs: Vec<_> = back.into_iter().map(|back| (0, back)).collect();
        Self::of(found, vec![found.head], &summary, &backs)
            .knowing(&invariants.linear_facts(&summary))
    }

    /// The way from one head to the next, of `found` and the loops in it. Nothing is left out or added.
    pub fn exact(task: Task, graph: &ControlGraph, found: &Loop) -> Self {
        let inner = Piece::loops(&found.body).into_iter().map(|inner| inner.head);
        let heads: Vec<StateId> = [found.head].into_iter().chain(inner).collect();
        let stays = |next: &Move| found.holds(next.to);
        let from = |&head: &StateId| {
            let walker = Walker::new(task.net, graph, Loops::Cut, task.symbols).allowing(&stays);
            let (summary, arrivals) = walker.segment(Some(head));
            let numbered = |(to, point)| Some((heads.iter().position(|&own| own == to)?, point));
            let backs: Vec<_> = arrivals.into_iter().filter_map(numbered).collect();
            Self::of(found, heads.clone(), &summary, &backs)
        };
        let parts: Vec<Self> = heads.iter().map(from).collect();
        let select = |part: &dyn Fn(&Self) -> Term| {
            by_cases(parts.iter().enumerate().map(|(at, own)| (is_at(at), part(own))))
                .unwrap_or_else(|| Term::bool(false))
        };
        let vars = parts.iter().take(1).flat_map(|first| first.next.keys());
        Self {
            goes: select(&|own| own.goes.clone()),
            known: select(&|own| own.known.clone()),
            leaves: select(&|own| own.leaves.clone()),
            fails: select(&|own| own.fails.clone()),
            next: vars.map(|var| (var.clone(), select(&|own| own.after(var.term())))).collect(),
            open: parts.iter().flat_map(|own| own.open.iter().cloned()).collect(),
            heads,
        }
    }

    fn of(found: &Loop, heads: Vec<StateId>, summary: &Summary, backs: &[(usize, Point)]) -> Self {
        let written = found.written.iter().flat_map(|var| [Some(var.clone()), var.flag()]);
        let value = |var: Var| {
            let values = backs.iter().map(|(to, back)| {
                let value = if var == place() { Term::int(*to as i64) } else { back.value(&var) };
                (back.reach.clone(), value)
            });
            (var.clone(), by_cases(values).unwrap_or_else(|| var.term().clone()))
        };
        Self {
            goes: Term::or(backs.iter().map(|(_, back)| back.reach.clone())),
            known: summary.safe.clone(),
            leaves: Term::or(summary.leaves.iter().cloned()),
            fails: Term::or(summary.obligations.iter().map(|own| own.fails.clone())),
            next: written.chain([(heads.len() > 1).then(place)]).flatten().map(value).collect(),
            open: summary.open.iter().cloned().collect(),
            heads,
        }
    }

    /// `fact` must hold whenever a pass begins.
    pub fn knowing(&self, fact: &Term) -> Self {
        Self { known: self.known.both(fact), ..self.clone() }
    }

    /// What `term` is when the pass is over.
    pub fn after(&self, term: &Term) -> Term {
        Substitution::new(|part| self.next.get(part).cloned()).apply(term)
    }

    /// Whether `term` depends only on the state in which the pass begins.
    pub fn is_of_state(&self, term: &Term) -> bool {
        term.vars().iter().all(|var| !self.open.contains(var))
    }

    pub fn happens(&self) -> Term {
        self.goes.both(&self.known)
    }

    pub fn is_impossible(&self, prover: &mut Prover) -> bool {
        prover.probe(&self.happens()).is_never()
    }

    fn only(&self, condition: &Term) -> Self {
        Self { goes: self.goes.both(condition), ..self.clone() }
    }

    fn with(&self, images: &Map<Var, Term>, open: OrderedSet<Var>) -> Self {
        let mut images = Substitution::new(|part| images.get(part).cloned());
        Self {
            goes: images.apply(&self.goes),
            known: images.apply(&self.known),
            leaves: images.apply(&self.leaves),
            fails: images.apply(&self.fails),
            next: self.next.iter().map(|(var, value)| (var.clone(), images.apply(value))).collect(),
            open,
            heads: self.heads.clone(),
        }
    }

    /// The same pass from other `values`, with choices of its own.
    fn from(&self, mut values: Map<Var, Term>, symbols: &Symbols) -> Self {
        let open: OrderedSet<Var> = self.open.iter().map(|var| symbols.like(var)).collect();
        values.extend(self.open.iter().cloned().zip(open.iter().map(Var::term).cloned()));
        self.with(&values, open)
    }

    /// So many passes in a row, taken as one.
    pub fn times(&self, count: usize, symbols: &Symbols) -> Self {
        (1..count).fold(self.clone(), |first, _| {
            let second = self.from(first.next.into_iter().collect(), symbols);
            Self {
                leaves: Term::or([first.leaves, first.goes.both(&second.leaves)]),
                fails: Term::or([first.fails, first.goes.both(&second.fails)]),
                goes: first.goes.both(&second.goes),
                known: first.known.both(&second.known),
                open: first.open.into_iter().chain(second.open).collect(),
                ..second
            }
        })
    }

    /// All passes but the first come after another, which has set `vars`.
    pub fn after_another(&self, vars: &OrderedSet<Var>, symbols: &Symbols) -> Self {
        let earlier: Vec<Var> = self.next.keys().map(|var| symbols.like(var)).collect();
        let values = self.next.keys().cloned().zip(earlier.iter().map(Var::term).cloned());
        let last = self.from(values.collect(), symbols);
        let set = last.next.iter().filter(|(var, _)| vars.contains(*var));
        let has_set = Term::and(set.map(|(var, value)| var.term().equals(value)));
        let mut pass = self.only(&last.goes.both(&has_set)).knowing(&last.known);
        pass.open.extend(earlier.into_iter().chain(last.open));
        pass
    }

    /// If `measure` never rises, it falls by 1 only finitely often before it is below 0.
    /// Gives the other passes.
    pub fn without_falls(&self, prover: &mut Prover, measure: &Term) -> Option<Self> {
        let fall = Term::binary(Op::Sub, measure, &self.after(measure));
        let at_least = |term: &Term, least| Term::binary(Op::Ge, term, &Term::int(least));
        (self.is_of_state(measure) && prover.confirms(&self.happens().implies(&at_least(&fall, 0))))
            .then(|| self.only(&at_least(&fall, 1).both(&at_least(measure, 0)).negated()))
    }

    /// If `case` stays true once it is, then in the end it is always true, or never.
    pub fn split(&self, prover: &mut Prover, case: &Term) -> Option<[Self; 2]> {
        let later = self.after(case);
        (self.is_of_state(case) && prover.confirms(&self.happens().both(case).implies(&later)))
            .then(|| [self.only(case), self.only(&case.negated().both(&later.negated()))])
    }

    /// If `large` is above 0 and grows by a higher factor than `small`, it is in the end far larger.
    /// Each comes with its factor.
    pub fn outgrown(
        &self,
        prover: &mut Prover,
        (small, slow): (&Term, &Number),
        (large, fast): (&Term, &Number),
    ) -> Option<Self> {
        let size = Term::app(Op::Abs, [small.clone()]);
        let times =
            |factor: &Number, term| Term::binary(Op::Mul, &Term::number(factor.clone()), term);
        let grows = Term::and([
            Term::binary(Op::Gt, large, &Term::int(0)),
            Term::binary(Op::Ge, &self.after(large), &times(fast, large)),
            Term::binary(Op::Le, &self.after(&size), &times(slow, &size)),
        ]);
        let is_fit =
            number(0) <= *slow && slow < fast && self.is_of_state(small) && self.is_of_state(large);
        (is_fit && prover.confirms(&self.happens().implies(&grows)))
            .then(|| self.only(&Term::binary(Op::Le, &times(&number(1_000_000), &size), large)))
    }

    /// The passes that are made with these `choices` and offer no way out, if the choices can always
    /// be made. Unless those go on for ever, a way out is always on offer. The pass must be `exact`.
    pub fn steered(&self, prover: &mut Prover, choices: &Map<Var, Term>) -> Option<Self> {
        let pass = Self { fails: Term::bool(false), ..self.clone() };
        let pass = pass.with(choices, self.open.clone());
        let moves = Term::or([pass.goes.clone(), pass.leaves.clone()]);
        let is_settled = self.open.iter().all(|var| choices.contains_key(var))
            && choices.iter().all(|(var, choice)| !choice.ty().is_wider_than(var.ty()))
            && choices.values().all(|choice| self.is_of_state(choice));
        (is_settled && prover.confirms(&pass.known.implies(&moves)))
            .then(|| pass.only(&pass.leaves.negated()))
    }

    /// That from a state of `set` the pass offers a way out, fails, or ends outside the set.
    /// If that is impossible, a run that is in the set never ends, whatever it chooses.
    pub fn escapes(&self, set: &Term) -> Term {
        let strays = self.goes.both(&self.after(set).negated());
        set.both(&Term::or([self.leaves.clone(), self.fails.clone(), strays]))
    }
}
