//! What has been checked for a requirement.

use super::Verdict;

/// A rule, or a part of a postcondition, that has a requirement's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub requirement: String,
    /// The requirement in the words of the rule or the label.
    pub text: String,
    /// What was checked, as in "the rule `...`".
    pub what: String,
    /// How far it was shown to hold, or `None` if it applies to nothing here. It is never
    /// `Violated`: only a finding that names the requirement says that.
    pub verdict: Option<Verdict>,
    /// Whether it holds only because its trigger never happens.
    pub is_vacuous: bool,
}

impl Verdict {
    /// What a whole with this verdict shows of a part that none of its findings is about.
    pub fn of_part(self) -> Self {
        self.max(Self::Unknown)
    }
}

impl super::Outcome {
    /// The ids by which a link in `model` can mean all that it is about.
    pub fn ids_in(&self, model: &crate::model::Model) -> Vec<String> {
        let id =
            self.activity.as_ref().map(|(id, _)| id).filter(|_| self.kind == super::Kind::Activity);
        let activity = id.and_then(|id| model.activities.iter().find(|own| own.id == *id));
        let owner = activity.and_then(|own| own.owner.as_ref());
        let machines = self.instances.iter().map(|(_, machine)| machine);
        id.into_iter().chain(owner).chain(machines).cloned().collect()
    }
}
