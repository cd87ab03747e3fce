//! What `input x` does: nothing where the process's input arrives, and else it reads any value.

use super::actions::Action;
use super::code::Line;
use super::reader::Reader;
use super::step::{FrameId, Statement};
use crate::base::Id;
use crate::logic::{Stage, Symbol, Term, Type, Value, Var};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Ident, TypeExpr};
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
