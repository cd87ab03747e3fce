//! What `input x` does: nothing where the process's input arrives, and else it reads any value.

use super::actions::Action;
use super::code::Line;
use super::reader::{Frame, Reader};
use super::step::{FrameId, Statement};
use crate::base::Id;
use crate::logic::{Stage, Symbol, Term, Type, Value, Var};
use crate::model::NodeIndex;
use crate::outcome::{Assumed, Assumption};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Ident, TypeExpr};
use crate::sofl::{Problem, Role};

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

    /// Whether a statement or a guard of `node` reads `name`.
    pub fn reads(&self, frame: FrameId, node: NodeIndex, name: &str) -> bool {
        let has_name = |expr: &Expr| expr.free_names().contains(&name);
        self.frames[frame].actions[node].lines().iter().flat_map(Line::evaluated).any(has_name)
            || self.conditions(frame, node).iter().any(|(_, expr)| has_name(expr))
    }

    /// The first `input` of a process's input only shows where it arrives. After a use, it may mean to ask again.
    pub fn review_inputs(&mut self, frame: FrameId, node: NodeIndex) {
        let Frame { skeleton, actions, .. } = &self.frames[frame];
        let asked = |node: NodeIndex| {
            let lines = actions[node].lines().iter();
            lines.filter(|line| matches!(line.written, Written::Input(..))).flat_map(Line::targets)
        };
        let is_late = |name: &&Ident| {
            let asks = |&other: &NodeIndex| asked(other).any(|own| own.text == name.text);
            self.strict && self.input_of(frame, &name.text) == Some(frame) && {
                let before =
                    skeleton.fired_without(&actions.ids().filter(asks).collect::<Vec<_>>());
                let is_use = |&other: &NodeIndex| self.reads(frame, other, &name.text);
                before.into_iter().filter(is_use).any(|other| skeleton.leads(other, node))
            }
        };
        let late = asked(node).find(is_late);
        if let Some(Ident { text, .. }) = late {
            let predicate = format!("may ask for `{text}` again, or show where that input arrives");
            let help = format!("if it asks again, also write `input {text}` before its first use");
            self.leave_unread(frame, node, &predicate, &help);
        }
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
