//! Takes out of a behaviour what only served its logging, and loops that only pass the time.

use crate::base::deep;
use crate::logic::{Map, Op, OrderedSet, Set, Term, Type, Var};
use crate::program::Statement;
use crate::program::machines::Action;

/// The variables whose values, or whose having one, `term` asks for.
pub fn read_by(term: &Term) -> impl Iterator<Item = Var> + use<> {
    term.vars().into_iter().map(|var| var.flagged().unwrap_or(var))
}

/// The terms that `action` itself evaluates.
pub fn terms(action: &Action) -> Vec<&Term> {
    match action {
        Action::Do(Statement::AssignIf { when, value, .. }) => vec![when, value],
        Action::Do(statement) => statement.terms(),
        Action::Send { arguments, .. } | Action::Emit { arguments, .. } => {
            arguments.iter().collect()
        }
        Action::If(test, ..) | Action::While(test, _) => vec![test],
        _ => Vec::new(),
    }
}

pub fn written(action: &Action) -> Vec<&Var> {
    match action {
        Action::Do(statement) => statement.written(),
        Action::Read(var, _) => vec![var],
        Action::Unexplained { changes, .. } => changes.iter().map(|(var, _)| var).collect(),
        _ => Vec::new(),
    }
}

pub fn inside(action: &Action) -> Vec<&Vec<Action>> {
    match action {
        Action::If(_, then, otherwise) => vec![then, otherwise],
        Action::While(_, body) => vec![body],
        Action::Either(ways) => ways.iter().collect(),
        _ => Vec::new(),
    }
}

pub fn inside_mut(action: &mut Action) -> Vec<&mut Vec<Action>> {
    match action {
        Action::If(_, then, otherwise) => vec![then, otherwise],
        Action::While(_, body) => vec![body],
        Action::Either(ways) => ways.iter_mut().collect(),
        _ => Vec::new(),
    }
}

/// `actions`, and all that lie within them.
pub fn flattened(actions: &[Action]) -> Vec<&Action> {
    let (mut all, mut at) = (Vec::from_iter(actions), 0);
    while let Some(action) = all.get(at).copied() {
        all.extend(inside(action).into_iter().flatten());
        at += 1;
    }
    all
}

/// The divisors in `term` that may be 0.
pub fn divisors(term: &Term) -> impl Iterator<Item = &Term> {
    Term::subterms([term]).into_iter().filter_map(|part| match part.as_app()? {
        (Op::Div | Op::Mod | Op::Divide, [_, by])
            if by.as_value().is_none() || *by == Term::int(0) =>
        {
            Some(by)
        }
        _ => None,
    })
}

/// Whether its own terms always have a value.
fn is_safe(action: &Action) -> bool {
    let is_total = |term: &&Term| {
        divisors(term).next().is_none() && term.vars().iter().all(|var| var.flag().is_none())
    };
    terms(action).iter().all(is_total)
}

/// What `action` itself reads, other than to give the same variable its next value.
fn reads(action: &Action) -> Vec<Var> {
    let own = written(action);
    terms(action).into_iter().flat_map(read_by).filter(|var| !own.contains(&var)).collect()
}

struct Pruner<'a> {
    /// How often each variable is read.
    reads: Map<Var, usize>,
    /// Those that may be read after the action at hand.
    later: Set<Var>,
    is_temporary: &'a dyn Fn(&Var) -> bool,
    has_changed: bool,
}

fn counted(actions: &[Action]) -> Map<Var, usize> {
    let mut counts = Map::default();
    for var in flattened(actions).into_iter().flat_map(reads) {
        *counts.entry(var).or_default() += 1;
    }
    counts
}

/// `result` is read after the actions. No other temporary that they write is.
pub fn prune(
    actions: &mut Vec<Action>,
    result: Option<&Term>,
    is_temporary: &dyn Fn(&Var) -> bool,
) {
    loop {
        let later = result.into_iter().flat_map(read_by).collect();
        let mut pruner =
            Pruner { reads: counted(actions), later, is_temporary, has_changed: false };
        for var in result.into_iter().flat_map(read_by) {
            *pruner.reads.entry(var).or_default() += 1;
        }
        pruner.list(actions);
        if !pruner.has_changed {
            return;
        }
    }
}

impl Pruner<'_> {
    fn count(&self, var: &Var) -> usize {
        self.reads.get(var).copied().unwrap_or(0)
    }

    fn is_dead(&self, var: &Var) -> bool {
        self.count(var) == 0 && (self.is_temporary)(var)
    }

    fn list(&mut self, actions: &mut Vec<Action>) {
        for mut action in std::mem::take(actions).into_iter().rev() {
            if let Some(summary) = self.summary(&action) {
                actions.extend(summary);
                self.has_changed = true;
                continue;
            } else if let Action::While(..) = action {
                self.later.extend(counted(std::slice::from_ref(&action)).into_keys());
            }
            inside_mut(&mut action).into_iter().for_each(|inner| deep(|| self.list(inner)));
            let is_needless = match &mut action {
                Action::Unexplained { changes, is_unread, .. } => {
                    changes.retain(|(var, _)| !self.is_dead(var));
                    changes.is_empty() && !*is_unread
                }
                Action::Do(Statement::Require { .. }) => false,
                Action::Do(_) | Action::Read(..) => {
                    written(&action).iter().all(|var| self.is_dead(var))
                }
                Action::If(..) | Action::Either(_) => {
                    inside(&action).iter().all(|own| own.is_empty())
                }
                _ => false,
            };
            if is_needless && is_safe(&action) {
                for var in reads(&action) {
                    self.reads.entry(var).and_modify(|count| *count = count.saturating_sub(1));
                }
                self.has_changed = true;
            } else {
                self.later.extend(reads(&action));
                actions.push(action);
            }
        }
        actions.reverse();
    }

    /// What is left of a loop that only counts, or only asks the outside until it has its answer.
    fn summary(&self, action: &Action) -> Option<Vec<Action>> {
        let Action::While(test, body) = action else { return None };
        let whole = std::slice::from_ref(action);
        let (all, within) = (flattened(whole), counted(whole));
        let is_quiet = |action: &&Action| {
            let is_plain = matches!(action, Action::Read(..) | Action::If(..))
                || matches!(action, Action::Do(_)) && !written(action).is_empty();
            is_plain && is_safe(action)
        };
        if !is_safe(action) || !all.iter().skip(1).all(is_quiet) {
            return None;
        }
        let changed: OrderedSet<&Var> = all.iter().flat_map(|action| written(action)).collect();
        let mut lasting = changed.iter().filter(|&&var| {
            let is_read_outside = self.count(var) > within.get(var).copied().unwrap_or(0);
            !(self.is_temporary)(var) || is_read_outside && self.later.contains(var)
        });
        if counts_up(test, body, &all) {
            return lasting.next().is_none().then(Vec::new);
        }
        let answers: Map<&Var, &Type> = all
            .iter()
            .filter_map(
                |action| if let Action::Read(var, ty) = action { Some((var, ty)) } else { None },
            )
            .collect();
        let mut answered: Set<Var> = answers.keys().map(|&var| var.clone()).collect();
        spread(body, false, &mut answered);
        if !within.keys().all(|var| answered.contains(var)) || read_by(test).next().is_none() {
            return None;
        }
        // What outlasts it must be an answer that the loop itself makes no use of.
        let last_answer = |&var: &&Var| {
            let mut types =
                all.iter().filter(|action| written(action).contains(&var)).map(|action| {
                    let Action::Do(Statement::Assign(_, value)) = action else { return None };
                    let answer = value
                        .as_var()
                        .filter(|own| self.count(own) == 1 && !within.contains_key(var))?;
                    Some((*answers.get(&answer)?, answer))
                });
            let (ty, answer) = types.next()?.filter(|_| types.all(|own| own.is_some()))?;
            let keep = Action::Do(Statement::Assign(var.clone(), answer.term().clone()));
            Some(Action::Either(vec![Vec::new(), vec![Action::Read(answer, ty.clone()), keep]]))
        };
        lasting.map(last_answer).collect()
    }
}

/// Adds the variables that get their values from those in `answered`, or because of them.
fn spread(actions: &[Action], is_decided: bool, answered: &mut Set<Var>) {
    for action in actions {
        let is_decided = is_decided || reads(action).iter().any(|var| answered.contains(var));
        answered.extend(written(action).into_iter().filter(|_| is_decided).cloned());
        inside(action).into_iter().for_each(|inner| deep(|| spread(inner, is_decided, answered)));
    }
}

/// Whether it is `for (; i < n; i++)`, where nothing else changes `i` or `n`.
fn counts_up(test: &Term, body: &[Action], all: &[&Action]) -> bool {
    let (Some((Op::Lt | Op::Le, counter, _)), Some(Action::Do(Statement::Assign(var, next)))) =
        (test.as_comparison(), body.last())
    else {
        return false;
    };
    let tested = test.vars();
    var.term() == counter
        && test.args().iter().skip(1).all(|bound| !bound.vars().contains(var))
        && *next == Term::binary(Op::Add, counter, &Term::int(1))
        && all.iter().flat_map(|action| written(action)).filter(|own| tested.contains(own)).count()
            == 1
}
