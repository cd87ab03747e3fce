//! The data of one step, as terms. Where a step could go two ways, it goes one and notes the other.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::knowledge::{Knowledge, READ, symbol, with_members_listed};
use super::tracking::{Home, Tracking, first_values};
use crate::explore::facts::Inquiry;
use crate::logic::{Definedness, Evaluator, Map, Op, State, Term, Type, Var};
use crate::outcome::Code;
use crate::program::Statement;
use crate::program::machines::{Ensemble, EventId, InstanceId, PartId, VertexId};
use crate::symbolic::{Effect, Valuation, assign, perform};
use crate::system::machines::{Halt, Occurrence, World};

/// What a step does to an instance's queue.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Post {
    /// With the arguments that matter and are constants, and perhaps its sender.
    Message(EventId, Vec<Term>, Option<InstanceId>),
    Create,
    Destroy,
}

/// What a step has done so far.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Data {
    pub values: Vec<Term>,
    /// Absent in a first try, which tells whether the step needs it.
    pub knowledge: Option<Knowledge>,
    /// What the way that it has taken says of the values that it has read.
    pub assumed: Vec<Term>,
    pub symbols: usize,
    /// Each with its receiver's column.
    pub posts: Vec<(usize, Post)>,
    pub passed: BTreeSet<PartId>,
    pub overlaps: BTreeSet<VertexId>,
    pub is_unexpected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Option(u32),
    /// A condition's truth, with whether it could have had the other.
    Truth(bool, bool),
}

pub const NEEDS_KNOWLEDGE: Halt = Halt::Beyond("the knowledge");
pub const FLOOD: Halt = Halt::Beyond("a step that sends without end");

/// The variables of a term, and where each is kept.
type Homes = Rc<[(Var, Option<Home>)]>;

/// What all the steps of a search share.
pub struct Setting<'a> {
    pub ensemble: &'a Ensemble,
    pub tracking: Tracking,
    pub columns: Map<InstanceId, usize>,
    pub inquiry: &'a mut Inquiry,
    pub definedness: Definedness,
    pub vars: RefCell<Map<Term, Homes>>,
    pub doubts_prose: bool,
    pub queue: usize,
}

pub struct Work<'w, 'a> {
    pub setting: &'w mut Setting<'a>,
    pub data: Data,
    /// Those up to `made` have been followed. Any others are to be.
    pub decisions: Vec<Decision>,
    pub made: usize,
    /// The decisions that lead to the ways not taken.
    pub others: Vec<Vec<Decision>>,
    /// Set where a run is retraced, for the symbols that it reads. Prose then changes nothing.
    pub reads: Option<Vec<Var>>,
    pub lacks_knowledge: Cell<bool>,
}

impl Setting<'_> {
    /// `term` with the values of its variables. Absent if it needs the knowledge, and has none.
    pub fn value(&self, term: &Term, own: &[Term], knowledge: Option<&Knowledge>) -> Option<Term> {
        if term.as_value().is_some() {
            return Some(term.clone());
        }
        let homes = |term: &Term| {
            term.vars()
                .into_iter()
                .map(|var| (var.clone(), self.tracking.homes.get(&var).copied()))
                .collect()
        };
        let vars = self.vars.borrow_mut().entry(term.clone()).or_insert_with_key(homes).clone();
        let mut values = Vec::with_capacity(vars.len());
        for (var, home) in vars.iter() {
            values.push(match home {
                Some(Home::Own(at)) => own.get(*at)?,
                Some(Home::Common(at)) => knowledge?.values.get(*at)?,
                // It is only assigned to another that does not matter.
                None => return Some(var.term().clone()),
            });
        }
        let pairs = || vars.iter().map(|(var, _)| var.clone()).zip(values.iter().copied());
        if term.as_app().is_none() {
            return values.first().copied().cloned();
        }
        let state: Option<State> =
            pairs().map(|(var, own)| Some((var, own.as_value()?.clone()))).collect();
        Some(match state.and_then(|state| Evaluator::new(&state).value(term).ok()) {
            Some(value) => value.as_bool().map_or_else(|| Term::value(value), Term::bool),
            None => with_members_listed(
                &term.substitute(&pairs().map(|(var, own)| (var, own.clone())).collect()),
            ),
        })
    }
}

impl Valuation for Work<'_, '_> {
    fn at(&self, term: &Term) -> Term {
        self.setting.value(term, &self.data.values, self.data.knowledge.as_ref()).unwrap_or_else(
            || {
                self.lacks_knowledge.set(true);
                Term::bool(true)
            },
        )
    }

    fn set(&mut self, var: &Var, value: Term) {
        let held = match self.setting.tracking.homes.get(var).copied() {
            Some(Home::Own(at)) => self.data.values.get_mut(at),
            Some(Home::Common(at)) => self.knowledge().and_then(|own| own.values.get_mut(at)),
            None => None,
        };
        held.into_iter().for_each(|held| *held = value.clone());
    }
}

impl<'w, 'a> Work<'w, 'a> {
    pub fn new(setting: &'w mut Setting<'a>, data: Data, decisions: Vec<Decision>) -> Self {
        Self {
            setting,
            data,
            decisions,
            made: 0,
            others: Vec::new(),
            reads: None,
            lacks_knowledge: Cell::new(false),
        }
    }

    fn knowledge(&mut self) -> Option<&mut Knowledge> {
        self.lacks_knowledge.set(self.lacks_knowledge.get() || self.data.knowledge.is_none());
        self.data.knowledge.as_mut()
    }

    fn fresh(&mut self, ty: &Type) -> Var {
        let var = symbol(READ, self.data.symbols, ty);
        self.data.symbols += 1;
        self.data.assumed.extend(ty.admits(var.term()).conjuncts());
        var
    }

    fn decided(
        &mut self,
        decision: impl FnOnce(&mut Self) -> Result<Decision, Halt>,
    ) -> Result<Decision, Halt> {
        if self.lacks_knowledge.get() {
            return Err(NEEDS_KNOWLEDGE);
        } else if self.made == self.decisions.len() {
            let new = decision(self)?;
            self.decisions.push(new);
        }
        self.made += 1;
        self.decisions.get(self.made - 1).copied().ok_or(Halt::Beyond("a lost decision"))
    }

    fn note_other(&mut self, other: Decision) {
        self.others.push([&self.decisions[..], &[other]].concat());
    }

    /// The truth of `condition`, which is over symbols.
    fn truth(&mut self, condition: &Term) -> Result<bool, Halt> {
        let decision = self.decided(|this| {
            if condition.as_value().is_some() {
                return Ok(Decision::Truth(condition.is(true), false));
            }
            let known = this.data.knowledge.iter().flat_map(|own| &own.facts);
            let facts: Vec<Term> = known.chain(&this.data.assumed).cloned().collect();
            let inquiry = &mut *this.setting.inquiry;
            if !inquiry.is_possible(&facts, condition) {
                return Ok(Decision::Truth(false, false));
            } else if !inquiry.is_possible(&facts, &condition.negated()) {
                return Ok(Decision::Truth(true, false));
            }
            let vars = condition.vars();
            if vars.is_empty() {
                return Err(Halt::Beyond("a condition that can be neither computed nor solved"));
            } else if this.reads.is_none() && vars.iter().all(|var| var.name() != READ) {
                return Err(Halt::Depends(condition.clone()));
            }
            this.note_other(Decision::Truth(false, true));
            Ok(Decision::Truth(true, true))
        })?;
        let Decision::Truth(truth, is_free) = decision else {
            return Err(Halt::Beyond("a lost decision"));
        };
        if is_free || self.reads.is_some() {
            self.data
                .assumed
                .extend(if truth { condition.clone() } else { condition.negated() }.conjuncts());
        }
        Ok(truth)
    }

    /// Which fault it is, and in what words, is for the replay to say.
    fn require(&mut self, needed: &Term, code: Code) -> Result<(), Halt> {
        if self.truth(needed)? { Ok(()) } else { Err(Halt::Fault(code, String::new())) }
    }

    fn evaluated(&mut self, term: &Term) -> Result<Term, Halt> {
        let defined = self.setting.definedness.defined(term);
        self.require(&self.at(&defined), Code::Undefined)?;
        Ok(self.at(term))
    }

    fn post(&mut self, to: InstanceId, post: Post) {
        let Some(&column) = self.setting.columns.get(&to) else { return };
        if post == Post::Destroy {
            for variable in &self.setting.ensemble.instances[to].variables {
                let crate::program::machines::VariableKind::Kept(first) = &variable.kind else {
                    continue;
                };
                for (var, value) in first_values(&variable.var, first.as_ref()) {
                    if let Some(Home::Common(_)) = self.setting.tracking.homes.get(&var) {
                        self.set(&var, value);
                    }
                }
            }
        }
        self.data.posts.push((column, post));
    }
}

impl World for Work<'_, '_> {
    fn choose(&mut self, count: usize, _: &dyn Fn(usize) -> String) -> Result<usize, Halt> {
        let decision = self.decided(|this| {
            (1..count as u32).rev().for_each(|other| this.note_other(Decision::Option(other)));
            Ok(Decision::Option(0))
        })?;
        let Decision::Option(chosen) = decision else {
            return Err(Halt::Beyond("a lost decision"));
        };
        Ok(chosen as usize)
    }

    fn test(&mut self, condition: &Term) -> Result<bool, Halt> {
        let value = self.evaluated(condition)?;
        // A part that is about the state alone splits the state, and leaves the rest to the values read.
        if let Some((op @ (Op::And | Op::AndThen | Op::Or | Op::OrElse), parts)) =
            condition.as_app()
            && !self.setting.tracking.symbolic.is_empty()
            && condition.vars().iter().any(|var| self.setting.tracking.symbolic.contains(var))
        {
            let decisive = matches!(op, Op::Or | Op::OrElse);
            for part in parts {
                if self.truth(&self.at(part))? == decisive {
                    return Ok(decisive);
                }
            }
            return Ok(!decisive);
        }
        self.truth(&value)
    }

    fn perform(&mut self, statement: &Statement) -> Result<(), Halt> {
        let mut definedness = std::mem::take(&mut self.setting.definedness);
        let effect = perform(statement, self, &mut definedness, &mut Var::clone);
        self.setting.definedness = definedness;
        match (effect, statement) {
            (Effect::Needs(needed), Statement::Require { code, .. }) => {
                self.require(&needed, *code)
            }
            (Effect::Needs(needed), _) => self.require(&needed, Code::Undefined),
            (Effect::Chooses { .. }, _) => Err(Halt::Beyond("a choice of values")),
        }
    }

    fn read(&mut self, var: &Var, ty: &Type) -> Result<(), Halt> {
        if self.reads.is_none() && !self.setting.tracking.homes.contains_key(var) {
            assign(self, var, var.term().clone());
            return Ok(());
        }
        let value = self.fresh(ty);
        assign(self, var, value.term().clone());
        self.reads.iter_mut().for_each(|reads| reads.push(value.clone()));
        Ok(())
    }

    fn unexplained(&mut self, changes: &[(Var, Type)], _: Option<&str>) {
        if !self.setting.doubts_prose || self.reads.is_some() {
            return;
        }
        for (var, ty) in changes {
            let is_tracked = |this: &Self, var: &Var| this.setting.tracking.homes.contains_key(var);
            if is_tracked(self, var) {
                let value = self.fresh(ty);
                self.set(var, value.term().clone());
            }
            if let Some(flag) =
                var.flag().filter(|own| is_tracked(self, own) && !self.at(own.term()).is(true))
            {
                let value = self.fresh(&Type::Bool);
                self.set(&flag, value.term().clone());
            }
        }
    }

    fn send(&mut self, to: InstanceId, event: EventId, arguments: &[Term]) -> Result<(), Halt> {
        let values =
            arguments.iter().map(|own| self.evaluated(own)).collect::<Result<Vec<_>, _>>()?;
        let Some(&column) = self.setting.columns.get(&to) else { return Ok(()) };
        let parameters = &self.setting.ensemble.instances[to].events[event].parameters;
        let carried = |in_knowledge| {
            let vars = self.setting.tracking.carried(parameters, in_knowledge);
            vars.filter_map(|(at, var)| Some((var.clone(), values.get(at)?.clone())))
        };
        let constants: Vec<Term> = carried(false).map(|(_, value)| value).collect();
        let payload: Vec<(Var, Term)> = carried(true).collect();
        if !payload.is_empty() {
            let waiting = self.knowledge().and_then(|own| own.payloads.get_mut(column));
            waiting.ok_or(NEEDS_KNOWLEDGE)?.extend(payload);
        }
        self.post(to, Post::Message(event, constants, None));
        let count = self.data.posts.iter().filter(|(own, _)| *own == column).count();
        if count > self.setting.queue + 64 { Err(FLOOD) } else { Ok(()) }
    }

    fn emit(&mut self, _: &str, arguments: &[Term]) -> Result<(), Halt> {
        arguments.iter().try_for_each(|own| self.evaluated(own).map(drop))
    }

    fn note(&mut self, occurrence: Occurrence) {
        match occurrence {
            Occurrence::Pass(part) => drop(self.data.passed.insert(part)),
            Occurrence::Overlap(vertex) => drop(self.data.overlaps.insert(vertex)),
            Occurrence::Unexpected => self.data.is_unexpected = true,
            Occurrence::Create(instance) => self.post(instance, Post::Create),
            Occurrence::Destroy(instance) => self.post(instance, Post::Destroy),
            Occurrence::Show(_) => {}
        }
    }
}
