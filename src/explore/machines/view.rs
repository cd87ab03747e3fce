//! Which part of a system a search looks at, and how closely.

use crate::base::Table;
use crate::logic::{OrderedSet, Set, Term, Var};
use crate::program::machines::{Action, Atom, EventId, InstanceId, VertexId};
use crate::system::machines::{Plan, actions_within};

#[derive(Clone, Debug)]
pub struct View {
    /// In order. INVARIANT: there is one.
    pub members: Vec<InstanceId>,
    pub others: Others,
    /// Variables of which only checked facts are kept, so that a counter has few states.
    pub loose: Set<Var>,
    /// Whether those keep their values until one passes the numbers that they are compared with.
    pub unrolls: bool,
    /// Composite states that may be in any of their states after each step.
    pub aggregated: Vec<(InstanceId, VertexId)>,
    /// Whether a message that two or three instances may send says which one did.
    pub signs: bool,
    /// Whether prose may change variables.
    pub doubts_prose: bool,
    /// What the rules ask about.
    pub atoms: Vec<Atom>,
    pub queue: usize,
    pub quiet: bool,
}

/// What the instances do that are no members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Others {
    /// Whatever they can send comes at any time. The view has all real runs, and more.
    Free,
    /// They only start. All runs of the view are real, but some are missing.
    Frozen,
}

/// Who can affect whom, as far as the texts tell.
pub struct Links {
    /// Those that send to an instance, create it or destroy it.
    pub senders: Table<InstanceId, OrderedSet<InstanceId>>,
    pub sent: Table<InstanceId, Vec<(InstanceId, EventId)>>,
    /// Whether another can create or destroy it.
    pub is_mortal: Table<InstanceId, bool>,
    /// Those that must be seen together: the users of shared variables.
    pub sharers: Vec<InstanceId>,
}

impl Links {
    pub fn of(plans: &Table<InstanceId, Plan>) -> Self {
        let mut this = Self {
            senders: Table::filled(plans.len(), OrderedSet::default()),
            sent: Table::filled(plans.len(), Vec::new()),
            is_mortal: plans.rows().map(|plan| plan.instance.is_optional).collect(),
            sharers: Vec::new(),
        };
        for (id, plan) in plans.iter() {
            let actions = actions_within(plan.behaviours());
            for action in &actions {
                action.receiver().map(|to| this.senders[to].insert(id));
                match action {
                    Action::Send { to, event, .. } => this.sent[*to].push((id, *event)),
                    Action::Destroy(other) => this.is_mortal[*other] = true,
                    _ => {}
                }
            }
            let is_shared = |var: &Var| plan.ensemble.shared.iter().any(|(own, _)| own == var);
            let terms = actions.iter().flat_map(|own| own.terms()).chain(plan.conditions());
            if !plan.ensemble.shared.is_empty()
                && (actions.iter().flat_map(|own| own.written()).any(is_shared)
                    || terms
                        .flat_map(Term::vars)
                        .any(|var| is_shared(&var.flagged().unwrap_or(var))))
            {
                this.sharers.push(id);
            }
        }
        this
    }

    /// `some`, in order, with those that they cannot be seen without.
    pub fn closed(&self, some: impl IntoIterator<Item = InstanceId>) -> Vec<InstanceId> {
        let mut all = crate::base::closure(some, |id| {
            let sharers =
                if self.sharers.binary_search(&id).is_ok() { &self.sharers[..] } else { &[] };
            self.senders[id].iter().filter(move |_| self.is_mortal[id]).chain(sharers).copied()
        });
        all.sort_unstable();
        all.into_iter().collect()
    }
}

impl View {
    pub fn has(&self, id: InstanceId) -> bool {
        self.members.binary_search(&id).is_ok()
    }

    /// Whether all that `id` is sent comes through its queue, so that its faults can be judged.
    pub fn is_interior(&self, id: InstanceId, links: &Links) -> bool {
        self.others == Others::Frozen
            || self.has(id) && links.senders[id].iter().all(|&sender| self.has(sender))
    }
}
