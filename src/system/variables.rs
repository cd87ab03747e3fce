//! The variables of each frame, and the types of locals.

use super::Statement;
use super::glossary::Section;
use super::lower::{FrameId, Lowering};
use crate::base::{Id, id};
use crate::logic::{Map, Stage, Symbol, Type, Var};
use crate::model::NodeIndex;
use crate::outcome::Code;
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::Expr;
use crate::sofl::{Binding, Checker, Declarations, Logic, Role, parse_formula, parse_type};

id!(SlotId);

/// One variable, which several frames may share.
pub struct Slot {
    pub name: String,
    pub home: FrameId,
    /// Its role in the process that is being verified.
    pub role: Option<Role>,
    /// Its type in a process or the glossary.
    pub declared: Option<Type>,
    /// Whether callees see it.
    pub shared: bool,
    /// Absent until a type is known.
    pub var: Option<Var>,
    pub initial: Option<Var>,
}

/// A value that a pin passes on.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub node: NodeIndex,
    pub before: bool,
    pub from: SlotId,
    pub to: SlotId,
}

enum Source {
    /// A target and a value.
    Assigned(FrameId, Expr, Expr),
    Type(Type),
    Slot(SlotId),
}

impl Lowering<'_> {
    pub fn declarations(&self, frame: FrameId) -> &Declarations {
        let own = self.callers(frame).find_map(|frame| self.frames[frame].process);
        &own.unwrap_or(&self.net.process).declarations
    }

    pub fn variable(&self, frame: FrameId, name: &str) -> Option<Var> {
        self.slots[*self.frames[frame].names.get(name)?].var.clone()
    }

    /// Whether `name` is declared, or read somewhere in the frame.
    pub fn is_used(&self, frame: FrameId, name: &str) -> bool {
        let frame = &self.frames[frame];
        frame.read.contains(name)
            || frame.names.get(name).is_some_and(|&slot| self.slots[slot].shared)
    }

    /// The slot of `name`, made as a local if it is new.
    pub fn slot(&mut self, frame: FrameId, name: &str) -> SlotId {
        if let Some(&slot) = self.frames[frame].names.get(name) {
            return slot;
        }
        let host = self.host(frame);
        if host != frame {
            let slot = self.slot(host, name);
            self.frames[frame].names.insert(name.to_owned(), slot);
            return slot;
        }
        let slot = Slot {
            name: name.to_owned(),
            home: frame,
            role: None,
            declared: None,
            shared: false,
            var: None,
            initial: None,
        };
        let slot = self.slots.push(slot);
        self.frames[frame].names.insert(name.to_owned(), slot);
        slot
    }

    pub fn declare_variables(&mut self) {
        for frame in self.frames.ids() {
            self.collect_reads(frame);
        }
        for frame in self.frames.ids() {
            self.frames[frame].read = self.frames[self.host(frame)].read.clone();
        }
        if !self.strict {
            self.infer_inputs();
        }
        let mut sources = Vec::new();
        for frame in self.frames.ids() {
            self.declare_process(frame);
            self.declare_locals(frame, &mut sources);
        }
        for frame in self.frames.ids() {
            self.frames[frame].names = self.frames[self.host(frame)].names.clone();
        }
        for frame in self.frames.ids().rev() {
            self.connect_pins(frame);
        }
        for frame in self.frames.ids() {
            self.require_arguments(frame);
            self.require_invariants(frame);
            sources.extend(
                self.promised_types(frame).into_iter().map(|(slot, ty)| (slot, Source::Type(ty))),
            );
            sources
                .extend(self.frames[frame].transfers.iter().map(|t| (t.to, Source::Slot(t.from))));
        }
        self.infer_types(&sources);
        let widened = self.net.process.variables.iter().zip(self.slots.rows());
        let widened: Map<Var, Var> = widened
            .filter_map(|(v, slot)| {
                Some((v.current.clone(), slot.var.clone().filter(|var| *var != v.current)?))
            })
            .collect();
        if !widened.is_empty() {
            self.net.process = self.net.process.renamed(|var| widened.get(var).cloned());
        }
    }

    /// The expressions that `node` evaluates as an action, and then those that it decides by.
    pub fn expressions(&self, frame: FrameId, node: NodeIndex) -> (Vec<&Expr>, Vec<(Expr, bool)>) {
        let pieces = self.frames[frame].actions[node].pieces().iter();
        let evaluated =
            pieces.filter_map(|piece| piece.parsed.as_ref().ok()).flat_map(
                |written| match written {
                    Written::Assign { target, value, .. } if target.as_name().is_none() => {
                        vec![target, value]
                    }
                    Written::Assign { value, .. } | Written::Assert(value) => vec![value],
                    Written::Output(values) => values.iter().collect(),
                    Written::Input(..) | Written::Skip => Vec::new(),
                },
            );
        let conditions = self.conditions(frame, node).into_iter().filter_map(|text| {
            Some((
                parse_formula(&text.text).ok()?,
                text.from_glossary || crate::sofl::statement::is_formal(&text.text),
            ))
        });
        (evaluated.collect(), conditions.collect())
    }

    fn collect_reads(&mut self, frame: FrameId) {
        let mut read = crate::logic::Set::default();
        for node in self.frames[frame].activity.graph.node_indices() {
            let (evaluated, conditions) = self.expressions(frame, node);
            let notes = self.annotation_texts(frame, node);
            let notes: Vec<Expr> =
                notes.iter().filter_map(|(_, text)| parse_formula(&text.text).ok()).collect();
            let all =
                evaluated.into_iter().chain(conditions.iter().map(|(expr, _)| expr)).chain(&notes);
            read.extend(all.flat_map(Expr::free_names).map(str::to_owned));
        }
        let host = self.host(frame);
        self.frames[host].read.extend(read);
    }

    fn declare_process(&mut self, frame: FrameId) {
        let Some((caller, _)) = self.frames[frame].caller else {
            for variable in self.net.process.variables.clone() {
                let slot = self.slot(frame, &variable.name);
                let slot = &mut self.slots[slot];
                (slot.role, slot.declared, slot.shared) =
                    (Some(variable.role), Some(variable.ty), true);
                (slot.var, slot.initial) = (Some(variable.current), variable.initial);
            }
            return;
        };
        self.frames[frame].names = self.frames[caller].names.clone();
        let process = self.frames[frame].process;
        // A constant of the callee's own module is not the caller's variable of that name.
        let is_constant = |name: &str| {
            process.is_some_and(|own| {
                own.declarations.declares(name)
                    && own.variables.iter().all(|variable| variable.name != name)
            })
        };
        self.frames[frame]
            .names
            .retain(|name, slot| self.slots[*slot].shared && !is_constant(name));
        self.hide_arguments(frame);
        for variable in
            self.frames[frame].process.into_iter().flat_map(|process| &process.variables)
        {
            if variable.role != Role::Unlisted
                && !self.frames[frame].names.contains_key(&variable.name)
            {
                let slot = self.slot(frame, &variable.name);
                (self.slots[slot].declared, self.slots[slot].shared) =
                    (Some(variable.ty.clone()), true);
                self.set_type(slot, &variable.ty);
            }
        }
    }

    /// Refuses a call whose process needs a value that nothing passes to it.
    fn require_arguments(&mut self, frame: FrameId) {
        let (Some((caller, _)), Some(process)) =
            (self.frames[frame].caller, self.frames[frame].process)
        else {
            return;
        };
        for variable in process.variables.iter().filter(|variable| variable.role != Role::Unlisted)
        {
            let (name, slot) = (&variable.name, self.slot(frame, &variable.name));
            let passed = self.slots[slot].home != frame
                || self.frames[caller].transfers.iter().any(|t| t.to == slot);
            let (predicate, help) = match &self.slots[slot].var {
                Some(var) if !var.ty().overlaps(&variable.ty) => (
                    format!(
                        "calls `{}`, whose `{name}` is `{}`, but the caller's is `{}`",
                        process.name,
                        variable.ty,
                        var.ty()
                    ),
                    "give the two the same type, or different names".to_owned(),
                ),
                _ if passed || variable.initial.as_ref().is_none_or(|var| var.flag().is_some()) => {
                    continue;
                }
                _ => (
                    format!("calls `{}`, but nothing gives it `{name}`", process.name),
                    format!(
                        "declare `{name}` in the caller's process too, or pass it through a pin of that name"
                    ),
                ),
            };
            self.refuse_call(frame, &predicate, &help);
        }
    }

    fn declare_locals(&mut self, frame: FrameId, sources: &mut Vec<(SlotId, Source)>) {
        let activity = self.frames[frame].activity;
        let mut written = Vec::new();
        for piece in self.frames[frame].actions.rows().flat_map(|action| action.pieces()) {
            match &piece.parsed {
                Ok(Written::Assign { variable, target, value }) => {
                    written.push((
                        variable.text.clone(),
                        Some(Source::Assigned(frame, target.clone(), value.clone())),
                    ));
                }
                Ok(Written::Input(names, ty)) => {
                    let ty = ty.as_ref().and_then(|ty| self.declarations(frame).resolve(ty).ok());
                    written.extend(
                        names.iter().map(|name| (name.text.clone(), ty.clone().map(Source::Type))),
                    );
                }
                _ => {}
            }
        }
        for (name, source) in written {
            if self.declarations(frame).declares(&name)
                && !self.frames[frame].names.contains_key(&name)
            {
                continue;
            }
            let slot = self.slot(frame, &name);
            let entry = self.context.glossary.lookup(activity, Section::Locals, &[&name]);
            if let Some(entry) = entry.filter(|_| self.slots[slot].var.is_none()) {
                match parse_type(&entry.value).and_then(|ty| self.declarations(frame).resolve(&ty))
                {
                    Ok(ty) => {
                        self.set_type(slot, &ty);
                        self.slots[slot].declared = Some(ty);
                    }
                    Err(problem) => {
                        let text =
                            self.text_of(activity, NodeIndex::new(0), "").or_entry(Some(entry));
                        self.refuse(
                            &super::lower::Text { owner: format!("local `{name}`"), ..text },
                            &problem,
                        );
                    }
                }
            }
            sources.extend(source.map(|source| (slot, source)));
        }
    }

    fn set_type(&mut self, id: SlotId, ty: &Type) {
        let slot = &mut self.slots[id];
        let scope = slot.home.index() as u32;
        let local = Symbol {
            name: slot.name.as_str().into(),
            scope,
            stage: Stage::Current,
            optional: true,
            flag_of: None,
        };
        slot.var = Some(Var::of(slot.var.as_ref().map_or(local, |var| var.symbol().clone()), ty));
    }

    fn bind(&mut self, frame: FrameId, name: &str) {
        let Some(slot) = self.frames[frame].names.get(name).map(|&slot| &self.slots[slot]) else {
            return;
        };
        let Some(var) = &slot.var else { return };
        let old = match self.frames[self.host(frame)].caller {
            None => slot.initial.clone(),
            Some(_) => slot.shared.then(|| Self::snapshot(self.host(frame), var)),
        };
        let binding = Binding { plain: var.term().clone(), old: old.map(|old| old.term().clone()) };
        self.frames[frame].scope.insert(name.to_owned(), Ok(binding));
    }

    fn widen(&mut self, slot: SlotId, ty: &Type) -> bool {
        let Slot { var, declared, home, shared, name, .. } = &self.slots[slot];
        let (home, shared, name) = (*home, *shared, name.clone());
        // A declared `int` may hold a fraction during the run; its type is checked at the end.
        let ty = match (var, declared) {
            (Some(var), Some(_)) => {
                Some(with_fractions(var.ty(), ty)).filter(|wider| wider != var.ty())
            }
            (Some(var), _) => {
                var.ty().join(&self.whole_enumeration(home, ty)).filter(|wider| wider != var.ty())
            }
            (None, _) => Some(self.whole_enumeration(home, ty)),
        };
        let Some(ty) = ty else { return false };
        self.set_type(slot, &ty);
        for frame in self.frames.ids() {
            if shared || self.host(frame) == home {
                self.bind(frame, &name);
            }
        }
        true
    }

    /// A local that holds one value of a declared enumeration may be compared with the others.
    fn whole_enumeration(&self, frame: FrameId, ty: &Type) -> Type {
        if !ty.parts().is_empty() {
            return ty.with_parts(
                ty.parts().iter().map(|part| self.whole_enumeration(frame, part)).collect(),
            );
        } else if !matches!(ty, Type::Enum(_)) {
            return ty.clone();
        }
        let declared = self
            .net
            .process
            .variables
            .iter()
            .map(|v| &v.ty)
            .chain(self.declarations(frame).types())
            .flat_map(Type::enumerations);
        let related = declared.filter(|declared| declared.overlaps(ty));
        related
            .fold(None, |whole: Option<Type>, next| next.join(&whole.unwrap_or_else(|| ty.clone())))
            .unwrap_or_else(|| ty.clone())
    }

    fn infer_types(&mut self, sources: &[(SlotId, Source)]) {
        for frame in self.frames.ids() {
            let names: Vec<String> = self.frames[frame].names.keys().cloned().collect();
            names.iter().for_each(|name| self.bind(frame, name));
        }
        loop {
            let mut changed = false;
            for (slot, source) in sources {
                let ty = match source {
                    Source::Assigned(frame, target, value) => {
                        let checker = Checker::new(
                            self.declarations(*frame),
                            &self.frames[*frame].scope,
                            Logic::LeftToRight,
                        );
                        checker
                            .assigned(target, value, None)
                            .ok()
                            .map(|assigned| assigned.value.ty().clone())
                    }
                    Source::Type(ty) => Some(ty.clone()),
                    Source::Slot(from) => {
                        self.slots[*from].var.as_ref().map(|var| var.ty().clone())
                    }
                };
                changed |= ty.is_some_and(|ty| self.widen(*slot, &ty));
            }
            if changed {
                continue;
            }
            // Those with nothing to go by first, since the others may get their types from them.
            let untyped: Vec<SlotId> =
                self.slots.ids().filter(|&slot| self.slots[slot].var.is_none()).collect();
            let fed: crate::logic::Set<SlotId> = sources.iter().map(|(slot, _)| *slot).collect();
            let bare: Vec<SlotId> =
                untyped.iter().copied().filter(|slot| !fed.contains(slot)).collect();
            let next = if bare.is_empty() {
                untyped.get(..untyped.len().div_ceil(8)).unwrap_or_default()
            } else {
                &bare
            };
            if next.is_empty() {
                return;
            }
            for &slot in next {
                self.widen(slot, &Type::Int);
            }
        }
    }

    /// The assignments by which pins pass values before or after `node`.
    pub fn transfers(&mut self, frame: FrameId, node: NodeIndex, before: bool) -> Vec<Statement> {
        let here =
            self.frames[frame].transfers.iter().filter(|t| t.node == node && t.before == before);
        let mut statements = Vec::new();
        for Transfer { from, to, .. } in here.copied().collect::<Vec<_>>() {
            let (Some(source), Some(target)) =
                (self.slots[from].var.clone(), self.slots[to].var.clone())
            else {
                continue;
            };
            if !source.ty().overlaps(target.ty()) {
                let predicate = format!(
                    "has a pin that passes `{}` to `{}`, whose types differ",
                    source.name(),
                    target.name()
                );
                self.report_on(
                    self.frames[frame].activity,
                    node,
                    Code::Unsupported,
                    &predicate,
                    "rename one of the pins",
                );
                continue;
            }
            statements.extend(self.refused_write(self.slots[to].home, target.name()));
            statements.push(Statement::Assign(target, source.term().clone()));
        }
        statements
    }
}

/// `own`, with a real wherever `other` has one for its whole number.
fn with_fractions(own: &Type, other: &Type) -> Type {
    match own.parts() {
        _ if !other.is_wider_than(own) || own.join(other).is_none() => own.clone(),
        [] => Type::Real,
        parts => own.with_parts(
            parts
                .iter()
                .zip(other.parts())
                .map(|(own, other)| with_fractions(own, other))
                .collect(),
        ),
    }
}
