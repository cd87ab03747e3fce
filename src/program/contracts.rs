//! A callee's process at a call: its precondition, and its contract where that stands for its flow.

use super::reader::{Reader, SlotId};
use super::step::{FrameId, Statement};
use crate::base::Id;
use crate::logic::{Map, Term, Type, Var};
use crate::model::Activity;
use crate::outcome::Code;
use crate::sofl::{Process, Role};

/// The flow of a callee for which a contract stands.
pub static NO_FLOW: std::sync::LazyLock<Activity> = std::sync::LazyLock::new(Activity::default);

/// What stands for `~name` in a callee: the value when the call began.
pub fn snapshot(callee: FrameId, var: &Var) -> Var {
    let name = format!("~{}", var.name()).into();
    let symbol =
        crate::logic::Symbol { name, scope: callee.index() as u32, ..var.symbol().clone() };
    Var::of(symbol, var.ty()).optional()
}

impl<'a> Reader<'a> {
    /// A term of the callee's process over the frame's variables; initial values go through `initial`.
    fn in_frame(&self, callee: FrameId, term: &Term, initial: impl Fn(&Var) -> Var) -> Term {
        let mut images: Map<&Var, Var> = Map::default();
        for variable in self.frames[callee].process.iter().flat_map(|process| &process.variables) {
            if let Some(var) = self.variable(callee, &variable.name) {
                images.extend(variable.initial.as_ref().map(|old| (old, initial(&var))));
                images.insert(&variable.current, var);
            }
        }
        term.rename(|var| images.get(var).cloned())
    }

    /// The check of the callee's precondition. A contract also needs the invariants and all types.
    pub fn precondition(&self, callee: FrameId, for_contract: bool) -> Option<Statement> {
        let process = self.frames[callee].process?;
        // The precondition was read for whole numbers, where the caller's store may now hold a fraction.
        let presumes = |variable: &crate::sofl::Variable, var, now: Var| {
            now.ty().is_wider_than(&variable.ty) && process.pre.vars().contains(var)
        };
        let checked = process.initial().filter(|(variable, var)| match variable.role {
            Role::Input => true,
            _ => self
                .variable(callee, &variable.name)
                .is_some_and(|now| for_contract || presumes(variable, var, now)),
        });
        let types = checked.map(|(variable, var)| {
            let now = self.variable(callee, &variable.name).unwrap_or_else(|| var.clone());
            let typed = variable.ty.admits(now.term());
            if var.flag().is_some() {
                now.has_value().implies(&typed)
            } else {
                now.has_value().both(&typed)
            }
        });
        let are_assumed = for_contract && process.assumes_invariants;
        let invariants =
            self.invariants_of(callee).filter(|_| are_assumed).map(|i| i.before.clone());
        let stated =
            self.in_frame(callee, &Term::and(invariants.chain([process.pre.clone()])), Var::clone);
        let condition = Term::and(types.chain([stated]));
        Some(Statement::Require {
            code: Code::CallPrecondition,
            text: condition.to_string(),
            condition,
        })
    }

    /// The invariants of the callee's module, but for those over stores that the caller does not know.
    fn invariants_of(&self, callee: FrameId) -> impl Iterator<Item = &'a crate::sofl::Invariant> {
        let invariants =
            self.frames[callee].process.into_iter().flat_map(|process| &process.invariants);
        invariants.filter(move |i| {
            i.before.vars().iter().all(|var| self.variable(callee, var.name()).is_some())
        })
    }

    /// The process of `callee`, if its contract stands for its flow.
    fn standing_in(&self, callee: FrameId) -> Option<&'a Process> {
        self.frames[callee]
            .process
            .filter(|_| std::ptr::eq(self.frames[callee].activity, &*NO_FLOW))
    }

    /// The types that a contract's results may fill, which the caller's variables must have room for.
    pub fn promised_types(&self, callee: FrameId) -> Vec<(SlotId, Type)> {
        let variables = self.standing_in(callee).into_iter().flat_map(|process| &process.variables);
        variables
            .filter(|variable| variable.is_result())
            .filter_map(|v| Some((*self.frames[callee].names.get(&v.name)?, v.ty.clone())))
            .collect()
    }

    /// Refuses a contract that holds only under an invariant which the caller can break, but not check.
    pub fn require_invariants(&mut self, callee: FrameId) {
        let Some(process) = self.standing_in(callee) else { return };
        for invariant in &process.invariants {
            let (known, unknown): (Vec<Var>, Vec<Var>) = invariant
                .before
                .vars()
                .into_iter()
                .partition(|var| self.frames[callee].names.contains_key(var.name()));
            if let (Some(known), Some(unknown)) = (known.first(), unknown.first()) {
                let predicate = format!(
                    "stands for `{}`, whose invariant `{}` ties `{}` to a store that the caller lacks",
                    process.name,
                    invariant.text,
                    known.name()
                );
                let help = format!("declare `{}` in the caller's module too", unknown.name());
                self.refuse_call(callee, &predicate, &help);
            }
        }
    }

    /// What a call does for which the callee's contract stands.
    pub fn contract(&self, callee: FrameId) -> Vec<Statement> {
        let Some(process) = self.frames[callee].process else { return Vec::new() };
        let results = process.variables.iter().filter(|variable| variable.is_result());
        let results: Vec<_> =
            results.filter_map(|v| Some((self.variable(callee, &v.name)?, v))).collect();
        let mut statements: Vec<Statement> = self.precondition(callee, true).into_iter().collect();
        let stores = || {
            results.iter().filter(|(_, variable)| variable.role == Role::Write).map(|(var, _)| var)
        };
        statements.extend(
            stores().map(|var| Statement::Assign(snapshot(callee, var), var.term().clone())),
        );
        statements.extend(
            results.iter().filter_map(|(var, _)| self.refused_write(callee, var.name(), None)),
        );
        let promised = Term::and(
            self.invariants_of(callee).map(|i| i.after.clone()).chain([process.post.clone()]),
        );
        let before = |var: &Var| {
            if stores().any(|store| store == var) { snapshot(callee, var) } else { var.clone() }
        };
        statements.push(Statement::Choose {
            such_that: self.in_frame(callee, &promised, before),
            vars: results
                .iter()
                .map(|(var, variable)| (var.clone(), variable.ty.clone()))
                .collect(),
            skip: Term::bool(false),
        });
        statements
    }
}
