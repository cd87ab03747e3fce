//! What `input x` does: nothing where the process's input arrives, and else it reads any value.

use super::Statement;
use super::actions::Action;
use super::lower::{FrameId, Lowering};
use crate::base::Id;
use crate::logic::{Stage, Symbol, Term, Type, Value, Var};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Ident, TypeExpr};
use crate::sofl::{Problem, Role};

impl Lowering<'_> {
    pub fn input(
        &mut self,
        frame: FrameId,
        name: &Ident,
        stated: Option<&TypeExpr>,
    ) -> Result<Vec<Statement>, Problem> {
        let var = self.target(frame, name)?;
        let slot = self.frames[frame].names.get(&name.text).map(|&slot| &self.slots[slot]);
        let ty = match stated {
            Some(stated) => self.declarations(frame).resolve(stated)?,
            None => slot
                .and_then(|slot| slot.declared.clone())
                .unwrap_or(if var.ty().is_numeric() { Type::Int } else { var.ty().clone() }),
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
            let refused = self.refused_write(frame, &name.text);
            return Ok(refused.into_iter().chain([choose(Term::bool(false))]).collect());
        };
        if !self.may_input_twice(&name.text) && owner.index() == 0 {
            return Ok(Vec::new());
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
        self.net.bookkeeping.insert(first.clone(), Value::Bool(true));
        Ok(vec![choose(first.term().clone()), Statement::Assign(first, Term::bool(false))])
    }

    /// The frame whose process has `name` as an input.
    pub fn input_of(&self, frame: FrameId, name: &str) -> Option<FrameId> {
        let slot = &self.slots[*self.frames[frame].names.get(name)?];
        let mut declared =
            self.frames[slot.home].process.into_iter().flat_map(|own| &own.variables);
        let role =
            slot.role.or_else(|| Some(declared.find(|variable| variable.name == name)?.role));
        (role == Some(Role::Input)).then_some(slot.home)
    }

    fn may_input_twice(&self, name: &str) -> bool {
        let pieces =
            self.frames.rows().flat_map(|frame| frame.actions.rows().flat_map(Action::pieces));
        let inputs = pieces.filter_map(|piece| match &piece.parsed {
            Ok(Written::Input(names, _)) => Some(names),
            _ => None,
        });
        inputs.flatten().filter(|input| input.text == name).count() > 1
            || self.frames.rows().any(|frame| frame.skeleton.can_repeat)
    }
}
