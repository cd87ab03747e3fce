//! Calls: one frame for each, and what happens as it is entered.

use std::rc::Rc;

use super::actions::Action;
use super::glossary::{Section, node_keys};
use super::lower::{Frame, FrameId, Lowering};
use super::variables::SlotId;
use super::{Reading, Skeleton, Statement};
use crate::base::limits::{CALL_DEPTH, NODES_WITH_CALLS};
use crate::base::text::name_key;
use crate::base::{Id, Table, deep};
use crate::logic::{Map, Term, Type, Var};
use crate::model::{Activity, NodeIndex, NodeKind};
use crate::outcome::{Code, Finding};
use crate::sofl::statement::{self, Statement as Written, is_formal};
use crate::sofl::{Process, Role, Unusable};

/// The flow of a callee for which a contract stands.
static NO_FLOW: std::sync::LazyLock<Activity> = std::sync::LazyLock::new(Activity::default);

impl<'a> Lowering<'a> {
    /// Adds a frame for `activity`, and for everything that it calls.
    pub fn open(
        &mut self,
        activity: &'a Activity,
        caller: Option<(FrameId, NodeIndex)>,
        process: Option<&'a Process>,
    ) -> FrameId {
        let known = self
            .frames
            .rows()
            .rev()
            .take(1_000)
            .find(|frame| std::ptr::eq(frame.activity, activity));
        let skeleton = known.map(|frame| frame.skeleton.clone());
        let frame = self.frames.push(Frame {
            activity,
            skeleton: skeleton
                .unwrap_or_else(|| Rc::new(Skeleton::new(activity, self.context.glossary))),
            caller,
            process,
            actions: Table::default(),
            names: Default::default(),
            scope: Default::default(),
            read: Default::default(),
            transfers: Vec::new(),
        });
        self.nodes += activity.graph.node_count();
        for node in activity.graph.node_indices() {
            let action =
                deep(|| self.call(frame, node)).unwrap_or_else(|| self.read_action(frame, node));
            self.frames[frame].actions.push(action);
        }
        frame
    }

    /// `frame` and the frames that call it, innermost first.
    pub fn callers(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |&frame| Some(self.frames[frame].caller?.0))
    }

    /// The frame whose names `frame` has: itself, unless it is the inside of a structured node.
    pub fn host(&self, frame: FrameId) -> FrameId {
        let is_own = |&frame: &FrameId| {
            self.frames[frame].caller.is_none_or(|(caller, node)| {
                self.frames[caller].activity.graph[node].kind != NodeKind::Group
            })
        };
        self.callers(frame).find(is_own).unwrap_or(frame)
    }

    /// What `node` does as a call, unless it is an ordinary action.
    fn call(&mut self, frame: FrameId, node: NodeIndex) -> Option<Action> {
        let activity = self.frames[frame].activity;
        let drawn = &activity.graph[node];
        let reference = drawn.callee().filter(|_| drawn.body.is_none())?;
        let is_group = drawn.kind == NodeKind::Group;
        if self.context.glossary.lookup(activity, Section::Actions, &node_keys(drawn)).is_some() {
            return None;
        }
        let has_flow = |callee: &&Activity| {
            let acts = |node: &crate::model::Node| {
                node.body.is_some()
                    || node.callee().is_some()
                    || node.title().is_some_and(|title| {
                        is_formal(title)
                            || title.starts_with(char::is_lowercase)
                                && matches!(
                                    statement::parse(title),
                                    Ok(Written::Assert(_) | Written::Input(..))
                                )
                    })
            };
            is_group || callee.graph.edge_count() > 0 || callee.graph.node_weights().any(acts)
        };
        let callees: Vec<&'a Activity> =
            self.context.model.called(&reference.id).filter(has_flow).collect();
        let names =
            callees.iter().flat_map(|callee| callee.names()).chain([reference.name.as_str()]);
        let process =
            self.process_named(&names.filter(|_| !is_group).map(name_key).collect::<Vec<_>>());
        let mut refuse = |code, predicate: &str, help| {
            self.report_on(activity, node, code, predicate, help);
            Some(Action::Nothing)
        };
        let callee = match (callees.as_slice(), process) {
            ([], None) => return None,
            ([], Some(_)) => &*NO_FLOW,
            ([callee], _) => *callee,
            _ => {
                return refuse(
                    Code::Unsupported,
                    "calls an activity that has several diagrams",
                    "keep its flow on one diagram",
                );
            }
        };
        let callers: Vec<FrameId> = self.callers(frame).collect();
        let refusal =
            if callers.iter().any(|&open| std::ptr::eq(self.frames[open].activity, callee)) {
                Some((
                    Code::Unsupported,
                    "is a recursive call".to_owned(),
                    "draw the repetition as a loop",
                ))
            } else if callers.len() > CALL_DEPTH || self.nodes > NODES_WITH_CALLS {
                let limit =
                    format!("takes the calls past {CALL_DEPTH} levels or {NODES_WITH_CALLS} nodes");
                Some((
                    Code::Limit,
                    limit,
                    "give the called activities processes, so that their contracts can stand in",
                ))
            } else {
                None
            };
        if let Some((code, predicate, help)) = refusal {
            if code != Code::Limit
                || self.net.notes.findings.iter().all(|finding| finding.code != code)
            {
                self.report_on(activity, node, code, &predicate, help);
            }
            return Some(Action::Nothing);
        }
        self.net.notes.callees.extend(callees.iter().map(|callee| callee.id.clone()));
        let contract =
            process.filter(|_| callees.is_empty() || self.context.closed.contains(&callee.id));
        let Some(contract) = contract else {
            self.read_as(&drawn.id, Reading::Formal(format!("calls `{}`", callee.name)));
            return Some(Action::Call(self.open(callee, Some((frame, node)), process)));
        };
        if contract.leaves_nil {
            self.report_on(
                activity,
                node,
                Code::Unsupported,
                "stands for a process that may leave a result `nil`",
                "draw the called activity",
            );
        }
        if callees.is_empty() {
            let name = &contract.name;
            let assumption =
                format!("`{}` has no flow, and is taken to meet process `{name}`", reference.name);
            self.net.notes.assumptions.push(assumption);
            self.net.notes.contracts.push(name.clone());
        }
        self.read_as(&drawn.id, Reading::Formal(format!("the contract of `{}`", contract.name)));
        Some(Action::Contract(self.open(&NO_FLOW, Some((frame, node)), process)))
    }

    fn process_named(&mut self, keys: &[String]) -> Option<&'a Process> {
        let entries = self.context.specification?.entries.iter();
        let mut named = entries.filter(|entry| keys.contains(&name_key(&entry.name)));
        let entry = named.next()?;
        if let Some(second) = named.next() {
            let message =
                format!("two processes are called `{}`, so a call could mean either", second.name);
            let error = crate::base::Diagnostic { message, ..second.place.clone() };
            self.net.notes.errors.push(error.help("rename one of them"));
        }
        match &entry.process {
            Ok(process) => return Some(process),
            Err(Unusable::Invalid(errors)) => self.net.notes.errors.extend(errors.iter().cloned()),
            Err(Unusable::Unsupported(constructs)) => {
                let findings =
                    constructs.iter().map(|c| Finding::from_diagnostic(Code::Unsupported, c));
                self.net.notes.findings.extend(findings);
            }
        }
        None
    }

    /// What stands for `~name` in a callee: the value when the call began.
    pub fn snapshot(callee: FrameId, var: &Var) -> Var {
        let name = format!("~{}", var.name()).into();
        let symbol =
            crate::logic::Symbol { name, scope: callee.index() as u32, ..var.symbol().clone() };
        Var::of(symbol, var.ty()).optional()
    }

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
        let invariants =
            self.invariants_of(callee).filter(|_| for_contract).map(|i| i.before.clone());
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
            stores().map(|var| Statement::Assign(Self::snapshot(callee, var), var.term().clone())),
        );
        statements
            .extend(results.iter().filter_map(|(var, _)| self.refused_write(callee, var.name())));
        let promised = Term::and(
            self.invariants_of(callee).map(|i| i.after.clone()).chain([process.post.clone()]),
        );
        let before = |var: &Var| {
            if stores().any(|store| store == var) {
                Self::snapshot(callee, var)
            } else {
                var.clone()
            }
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
