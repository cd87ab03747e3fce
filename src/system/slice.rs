//! The net that `check` and `trace` explore: prose changes nothing, and only what guards read is kept.

use super::{Net, Statement};
use crate::logic::{Map, Set, Stage, Term, Var};
use crate::model::{Bearing, Model};
use crate::outcome::{Code, Finding};
use crate::sofl;

impl Net {
    pub fn sliced(mut self, model: &Model) -> Self {
        self.apply_marks();
        self.settle_escapes();
        let relevant = self.relevant();
        for step in self.transitions.rows_mut() {
            step.statements.retain(|statement| match statement {
                Statement::Require { code, .. } => *code == Code::Undefined,
                _ => statement.written().into_iter().any(|var| relevant.contains(var)),
            });
            // What is still required belongs to a choice from a set.
            if !step
                .statements
                .iter()
                .any(|statement| matches!(statement, Statement::Choose { .. }))
            {
                step.statements.retain(|statement| !matches!(statement, Statement::Require { .. }));
            }
            step.doubt.take_if(|doubt| doubt.code != Code::MissingGuard);
        }
        self.annotations.retain(|note| {
            note.term
                .vars()
                .iter()
                .all(|var| var.stage() != Stage::Current || relevant.contains(var))
        });

        // An effect that is not understood cannot matter where no guard reads anything.
        let is_effect = |finding: &Finding| {
            let mut nodes =
                model.activities.iter().flat_map(|activity| activity.graph.node_weights());
            nodes.any(|node| {
                finding.nodes.first() == Some(&node.id)
                    && !node.unread.is_empty()
                    && node.unread.iter().all(|unread| unread.bearing == Bearing::Data)
            })
        };
        self.notes.findings.retain(|finding| match finding.code {
            Code::InformalAction | Code::UnusedLocal => false,
            Code::Unsupported => !relevant.is_empty() || !is_effect(finding),
            _ => true,
        });
        (self.notes.assumptions, self.notes.prose_actions) = (Vec::new(), 0);

        // The process still says which inputs are valid, and requires nothing.
        let process = &mut self.process;
        process.pre = process.valid_inputs();
        process.invariants.clear();
        process.post = Term::bool(true);
        process.scenarios = vec![sofl::Scenario::anything()];
        process
            .variables
            .iter_mut()
            .filter(|variable| variable.is_result())
            .for_each(|variable| variable.role = sofl::Role::Read);
        self
    }

    /// The variables that some guard depends on.
    fn relevant(&self) -> Set<Var> {
        let read = |term: &Term| term.vars().into_iter().map(|var| var.flagged().unwrap_or(var));
        let mut writers: Map<&Var, Vec<&Statement>> = Map::default();
        for statement in self.transitions.rows().flat_map(|step| &step.statements) {
            statement
                .written()
                .into_iter()
                .for_each(|var| writers.entry(var).or_default().push(statement));
        }
        let mut pending: Vec<Var> =
            self.transitions.rows().flat_map(|step| read(&step.guard)).collect();
        let mut relevant = Set::default();
        while let Some(var) = pending.pop() {
            for statement in writers.remove(&var).into_iter().flatten() {
                pending.extend(
                    statement
                        .terms()
                        .into_iter()
                        .flat_map(read)
                        .chain(statement.written().into_iter().cloned()),
                );
            }
            relevant.insert(var);
        }
        relevant
    }
}
