//! A log against the runs of an activity.

use super::comparison::{Comparison, Runs, Wording};
use super::names::Names;
use super::{Log, Tracing, numbers_in};
use crate::base::text::name_key;
use crate::base::{Diagnostic, Table};
use crate::commands::Subject;
use crate::commands::reach::reach;
use crate::explore::{Follower, Position};
use crate::logic::{Map, Set};
use crate::outcome::{Outcome, Reach};
use crate::program::{Context, Section, untagged};
use crate::system::{Net, Role, TransitionId};

struct ActivityRuns<'n> {
    net: &'n Net,
    follower: Follower<'n>,
    names: Names<TransitionId>,
    /// The steps that the log must name.
    logged: Set<TransitionId>,
}

pub fn trace_activity(
    context: Context,
    subject: Subject,
    net: &Net,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Outcome, Vec<Diagnostic>> {
    // The label of a long step is cut.
    let steps = context.model.use_cases.iter().flat_map(|set| set.steps.rows());
    let texts: Map<&str, &str> = steps.map(|step| (step.id.as_str(), step.text.as_str())).collect();
    let actions = net.transitions.iter().filter(|(_, step)| step.role == Role::Action);
    let actions = actions.map(|(id, step)| (id, &net.elements[step.element]));
    let actions = actions.filter(|(_, element)| !element.unnamed).map(|(id, element)| {
        let name = untagged(&element.label).trim().to_owned();
        let whole = texts.get(element.id.as_str()).map(|&text| text.to_owned());
        (id, name, [element.label.clone(), element.id.clone()].into_iter().chain(whole).collect())
    });
    let is_elsewhere = |key: &str| {
        let mut nodes = context.model.activities.iter().flat_map(|own| own.graph.node_weights());
        nodes.any(|node| name_key(&untagged(&node.name)) == key)
    };
    let mut names = Names::new(&actions.collect::<Vec<_>>()).with_glossary(
        context.glossary.all(subject.activity, Section::Events),
        &is_elsewhere,
        &format!("no action of `{}`", net.name),
    )?;
    let logged: Set<TransitionId> = if tracing.hide_unlogged {
        let numbers = numbers_in(log, |name| names.number(name))?;
        numbers.into_iter().flat_map(|number| names.steps(number)).copied().collect()
    } else {
        names.own().flat_map(|(_, steps)| steps).copied().collect()
    };
    let runs = ActivityRuns { net, follower: follower(net, &logged), names, logged };
    let about = (subject.activity.id.clone(), subject.activity.name.clone());
    let comparison = Comparison::of(runs, log, tracing)?;
    Ok(comparison.outcome(about, &net.notes, [&context.model.file, file])?)
}

fn follower<'n>(net: &'n Net, logged: &Set<TransitionId>) -> Follower<'n> {
    // The actions of a callee are what happens; the call itself may be logged or not.
    let unseen: Table<TransitionId, bool> = net
        .transitions
        .iter()
        .map(|(id, step)| !logged.contains(&id) || net.elements[step.element].opens_call)
        .collect();
    Follower::new(net, unseen, &|step| logged.contains(&step))
}

impl Runs for ActivityRuns<'_> {
    type Position = Position;
    const WORDING: Wording = Wording {
        noun: "action",
        cut: "too many states fit the log",
        if_cut: "log more of the actions, and each case from its start",
    };

    fn number(&mut self, name: &str) -> Option<usize> {
        self.names.number(name)
    }

    fn is_skipped(&self, number: usize) -> bool {
        self.names.steps(number).is_empty()
    }

    fn nodes(&self, number: usize) -> Vec<String> {
        self.names.steps(number).iter().map(|&step| self.net.element_of(step).id.clone()).collect()
    }

    fn nearest(&self, name: &str) -> &str {
        self.names.nearest(name)
    }

    fn start(&mut self, anywhere: bool) -> Option<Position> {
        self.follower.start(anywhere)
    }

    fn after(&mut self, from: &Position, number: usize) -> Option<Position> {
        self.follower.after(from, number, self.names.steps(number))
    }

    fn can_end(&mut self, from: &Position) -> bool {
        self.follower.can_end(from)
    }

    fn possible(&mut self, from: &Position) -> Vec<String> {
        let allowed = self.names.own().filter(|(_, steps)| self.follower.allows(from, steps));
        allowed.map(|(name, _)| name.clone()).collect()
    }

    fn take_cut(&mut self) -> bool {
        std::mem::take(&mut self.follower.is_cut)
    }

    fn is_loose(&self) -> bool {
        self.follower.is_loose()
    }

    fn forget(&mut self) {
        self.follower = follower(self.net, &self.logged);
    }

    fn reach(&self) -> Reach {
        reach(self.net, &self.follower.passed)
    }
}
