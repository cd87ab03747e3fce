//! What the actions of a chart read, write and send.

use crate::logic::{Term, Var};
use crate::program::machines::{Action, Guard, InstanceId, Segment, Vertex};

/// The actions of `behaviours`, and all those inside them.
pub fn actions_within<'e>(behaviours: impl IntoIterator<Item = &'e [Action]>) -> Vec<&'e Action> {
    let (mut all, mut at) = (Vec::from_iter(behaviours.into_iter().flatten()), 0);
    while let Some(&action) = all.get(at) {
        match action {
            Action::If(_, then, otherwise) => all.extend(then.iter().chain(otherwise)),
            Action::While(_, body) => all.extend(body),
            Action::Either(ways) => all.extend(ways.iter().flatten()),
            _ => {}
        }
        at += 1;
    }
    all
}

impl Action {
    /// The terms that it evaluates itself.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Do(statement) => statement.terms(),
            Self::Send { arguments, .. } | Self::Emit { arguments, .. } => {
                arguments.iter().collect()
            }
            Self::If(condition, ..) | Self::While(condition, _) => vec![condition],
            _ => Vec::new(),
        }
    }

    pub fn written(&self) -> Vec<&Var> {
        match self {
            Self::Do(statement) => statement.written(),
            Self::Read(var, _) => vec![var],
            Self::Unexplained { changes, .. } => changes.iter().map(|(var, _)| var).collect(),
            _ => Vec::new(),
        }
    }

    /// The instance whose queue it changes.
    pub fn receiver(&self) -> Option<InstanceId> {
        match self {
            Self::Send { to, .. } | Self::Create(to) | Self::Destroy(to) => Some(*to),
            _ => None,
        }
    }
}

impl Vertex {
    pub(super) fn behaviours(&self) -> impl Iterator<Item = &[Action]> {
        [&self.entry, &self.exit].into_iter().chain(&self.during).map(Vec::as_slice)
    }
}

impl Segment {
    pub(super) fn behaviours(&self) -> impl Iterator<Item = &[Action]> {
        [self.before_guard.as_slice(), &self.effect].into_iter()
    }

    pub(super) fn condition(&self) -> Option<&Term> {
        if let Guard::When(condition) = &self.guard { Some(condition) } else { None }
    }
}
