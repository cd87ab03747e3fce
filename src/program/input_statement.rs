//! What `input x` does: nothing where the process's input arrives, and else it reads any value.

use super::actions::Action;
use super::code::Line;
use super::pins::{carried, origins};
use super::reader::{Frame, Reader};
use super::step::{FrameId, Statement};
use crate::base::Id;
use crate::logic::{OrderedSet, Stage, Symbol, Term, Type, Value, Var};
use crate::model::NodeIndex;
use crate::outcome::{Assumed, Assumption};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Ident, TypeExpr};
use crate::sofl::{Problem, Role};

fn line_reads(line: &Line, name: &str) -> bool {
    line.evaluated().any(|expr| expr.free_names().contains(&name))
}

fn line_asks(line: &Line, name: &str) -> bool {
    matches!(line.written, Written::Input(..)) && line.writes(name)
}

impl Reader<'_> {
    pub fn input(
        &mut self,
        frame: FrameId,
        name: &Ident,
        stated: Option<&TypeExpr>,
    ) -> Result<Vec<Statement>, Problem> {
        let var = self.target(frame, name)?;
        let slot = self.slot_named(frame, &name.text);
        if slot.is_some_and(|slot| matches!(slot.role, Some(Role::Read | Role::Unlisted))) {
            return Ok(Vec::new());
        }
        let ty = match stated {
            Some(stated) => self.declarations(frame).resolve(stated)?,
            None => slot.and_then(|slot| slot.declared.clone()).unwrap_or(var.ty().clone()),
        };
        if !ty.overlaps(var.ty()) {
            let message =
                format!("`{}` is read as `{ty}` here, but is `{}` elsewhere", name.text, var.ty());
            return Err(Problem::error(&name.span, message).help(format!(
                "write `input {}: {}`",
                name.text,
                var.ty()
            )));
        }
        if self.strict
            && ty == Type::Int
            && slot.is_some_and(|slot| slot.declared.is_none())
            && stated.is_none()
        {
            let text = format!(
                "`input {0}` reads a whole number; if not, write `input {0}: real`",
                name.text
            );
            self.notes.assumptions.push(Assumption { about: Assumed::Value, text });
        }
        let choose = |skip| Statement::Choose {
            vars: vec![(var.clone(), ty)],
            such_that: Term::bool(true),
            skip,
        };
        let Some(owner) = self.input_of(frame, &name.text) else {
            return Ok(vec![choose(Term::bool(false))]);
        };
        let binding =
            self.frames[owner].scope.get(&name.text).and_then(|binding| binding.as_ref().ok());
        let given = binding
            .and_then(|binding| binding.old.clone())
            .filter(|_| self.is_assigned(&name.text));
        if !self.may_input_twice(&name.text) && owner.index() == 0 {
            return Ok(given
                .map(|given| Statement::Assign(var.clone(), given))
                .into_iter()
                .collect());
        }
        // The first `input` of a run, or of a call, only shows where the process's input arrives.
        let symbol = Symbol {
            name: format!("first input of {}", name.text).into(),
            scope: owner.index() as u32,
            stage: Stage::Current,
            optional: false,
            flag_of: None,
        };
        let first = Var::of(symbol, &Type::Bool);
        self.bookkeeping.insert(first.clone(), Value::Bool(true));
        let when = first.term().clone();
        let restored =
            given.map(|value| Statement::AssignIf { when: when.clone(), var: var.clone(), value });
        Ok(restored
            .into_iter()
            .chain([choose(when), Statement::Assign(first, Term::bool(false))])
            .collect())
    }

    /// Whether `test` holds of `node`, or of a node in what it calls.
    pub fn anywhere_in(
        &self,
        frame: FrameId,
        node: NodeIndex,
        test: &dyn Fn(FrameId, NodeIndex) -> bool,
    ) -> bool {
        test(frame, node)
            || self.frames[frame].actions[node].callee().is_some_and(|callee| {
                let mut inner = self.frames[callee].actions.ids();
                inner.any(|inner| crate::base::deep(|| self.anywhere_in(callee, inner, test)))
            })
    }

    /// Whether `node` may read `name`: in a statement, a guard, a question, a pin or a callee.
    pub fn reads(&self, frame: FrameId, node: NodeIndex, name: &str) -> bool {
        self.anywhere_in(frame, node, &|frame, node| {
            let Frame { activity, actions, .. } = &self.frames[frame];
            let is_taken = |&pin: &NodeIndex| {
                let sources = origins(activity, pin).0;
                !sources.is_empty()
                    && sources
                        .into_iter()
                        .chain([pin])
                        .any(|end| carried(activity, end) == Some(name))
            };
            actions[node].lines().iter().any(|line| line_reads(line, name))
                || self
                    .conditions(frame, node)
                    .iter()
                    .any(|(_, expr)| expr.free_names().contains(&name))
                || self.question(frame, node).is_some_and(|question| question.text == name)
                || self.pins_of(frame, node).iter().any(is_taken)
        })
    }

    /// Whether `node`, or something that it calls, has `input name`.
    pub fn asks_for(&self, frame: FrameId, node: NodeIndex, name: &str) -> bool {
        self.anywhere_in(frame, node, &|frame, node| {
            self.frames[frame].actions[node].lines().iter().any(|line| line_asks(line, name))
        })
    }

    /// The first `input` of a process's input only shows where it arrives. After a use, it may mean to ask again.
    pub fn review_inputs(&mut self, frame: FrameId) {
        let asked = self
            .all_lines()
            .filter(|line| self.strict && matches!(line.written, Written::Input(..)));
        let names: OrderedSet<String> =
            asked.flat_map(Line::targets).map(|name| name.text.clone()).collect();
        for name in names {
            if let Some(node) = self.late_input(frame, &name) {
                let predicate =
                    format!("may ask for `{name}` again, or show where that input arrives");
                let help =
                    format!("if it asks again, also write `input {name}` before its first use");
                self.leave_unread(frame, node, &predicate, &help);
            }
        }
    }

    fn late_input(&self, frame: FrameId, name: &str) -> Option<NodeIndex> {
        self.input_of(frame, name)?;
        let Frame { skeleton, actions, caller, .. } = &self.frames[frame];
        let askers = |frame: FrameId| -> Vec<NodeIndex> {
            self.frames[frame]
                .actions
                .ids()
                .filter(|&node| self.asks_for(frame, node, name))
                .collect()
        };
        // The input may have arrived before the call.
        if let Some((outer, call)) = *caller
            && self.input_of(outer, name) == self.input_of(frame, name)
        {
            let others: Vec<NodeIndex> =
                askers(outer).into_iter().filter(|&node| node != call).collect();
            self.frames[outer].skeleton.fired_without(&others).get(&call)?;
        }
        let askers = askers(frame);
        let uses = skeleton
            .fired_without(&askers)
            .into_iter()
            .filter(|&node| self.reads(frame, node, name));
        let after = skeleton
            .downstream(uses.flat_map(|node| skeleton.junctions[node].outgoing()), |_| false);
        let reads_first = |node: NodeIndex| {
            let mut before = actions[node].lines().iter().take_while(|line| !line_asks(line, name));
            before.any(|line| line_reads(line, name))
                && !askers.iter().any(|&other| other != node && skeleton.leads(other, node))
        };
        askers.iter().copied().find(|&node| after.contains(&node) || reads_first(node))
    }

    fn all_lines(&self) -> impl Iterator<Item = &Line> {
        self.frames.rows().flat_map(|frame| frame.actions.rows().flat_map(Action::lines))
    }

    /// Whether the diagram may have changed `name` by the time that its input arrives.
    fn is_assigned(&self, name: &str) -> bool {
        self.all_lines()
            .any(|line| matches!(line.written, Written::Assign { .. }) && line.writes(name))
            || self.frames.rows().flat_map(|frame| &frame.transfers).any(|transfer| {
                let slot = &self.slots[transfer.to];
                slot.name == name && slot.role.is_some()
            })
    }

    /// The frame whose process has `name` as an input.
    pub fn input_of(&self, frame: FrameId, name: &str) -> Option<FrameId> {
        let slot = self.slot_named(frame, name)?;
        let mut declared =
            self.frames[slot.home].process.into_iter().flat_map(|own| &own.variables);
        let role =
            slot.role.or_else(|| Some(declared.find(|variable| variable.name == name)?.role));
        (role == Some(Role::Input)).then_some(slot.home)
    }

    fn may_input_twice(&self, name: &str) -> bool {
        let inputs = self.all_lines().filter(|line| matches!(line.written, Written::Input(..)));
        inputs.flat_map(Line::targets).filter(|input| input.text == name).count() > 1
            || self.frames.rows().any(|frame| frame.skeleton.can_repeat)
    }
}
