//! What a set of test paths must cover.

use super::{BlackBox, BoxKind, Path, Paths};
use crate::logic::{OrderedMap, Set};
use crate::model::Activity;
use crate::program::LinkId;
use crate::system::{Net, PlaceKind, Role, TransitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Action,
    Edge,
    Branch,
    Path,
    /// The branches, and a pair of runs for each condition of a guard.
    Mcdc,
}

impl Coverage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Edge => "edge",
            Self::Branch => "branch",
            Self::Path => "path",
            Self::Mcdc => "mcdc",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub goal: Goal,
}

#[derive(Clone, Debug)]
pub enum Goal {
    /// Any one of these steps.
    Step(Vec<TransitionId>),
    Path(Path),
    /// The loop is entered, and each time goes back to its head so often.
    Repeats(LoopSteps, usize),
}

/// A drawn loop, by the steps that lead into it, back to its head, and out.
#[derive(Clone, Debug)]
pub struct LoopSteps {
    pub name: String,
    pub kind: BoxKind,
    pub entering: Vec<TransitionId>,
    pub repeating: Vec<TransitionId>,
    pub leaving: Vec<TransitionId>,
}

impl LoopSteps {
    /// How often the loop goes back in so many `passes`.
    pub fn repeats(&self, passes: usize) -> usize {
        passes.saturating_sub(usize::from(self.kind == super::BoxKind::DoWhile))
    }

    /// The passes to test where the most is `n`: 0, 1, 2, a typical m, n - 1, n and n + 1.
    pub fn targets(&self, most_repeats: usize) -> Vec<Target> {
        // A do-while loop makes one pass before it first goes back.
        let first = usize::from(self.kind == BoxKind::DoWhile);
        let n = most_repeats + first;
        let counts: std::collections::BTreeSet<usize> =
            [0, 1, 2, n / 2, n.saturating_sub(1), n, n + 1].into_iter().collect();
        let target = |passes: usize| {
            let name = format!("{} of {}", crate::base::text::counted(passes, "pass"), self.name);
            Some(Target { name, goal: Goal::Repeats(self.clone(), passes.checked_sub(first)?) })
        };
        counts.into_iter().filter(|&passes| passes <= n + 1).filter_map(target).collect()
    }

    /// How often `steps` enter the loop, and how often they go back.
    pub fn counts(&self, steps: &[TransitionId]) -> (usize, usize) {
        let count =
            |among: &[TransitionId]| steps.iter().filter(|step| among.contains(step)).count();
        (count(&self.entering).max(usize::from(self.entering.is_empty())), count(&self.repeating))
    }
}

/// The steps that put a token on one of `links`.
pub fn steps_onto(net: &Net, links: &[LinkId]) -> Vec<TransitionId> {
    let gives = |step: &crate::system::Transition| {
        step.gives
            .iter()
            .any(|&place| net.places[place].link.is_some_and(|link| links.contains(&link)))
    };
    net.transitions.iter().filter(|(_, step)| gives(step)).map(|(id, _)| id).collect()
}

impl Paths {
    /// Every box with its name, each before those inside it, which are `B1.1`, `B1.2` and so on.
    pub fn named_boxes(&self) -> Vec<(String, &BlackBox)> {
        let numbered = |prefix: &str, boxes: &'_ [BlackBox]| {
            (1..=boxes.len()).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>()
        };
        let mut pending: Vec<_> =
            numbered("B", &self.boxes).into_iter().zip(&self.boxes).rev().collect();
        let mut named = Vec::new();
        while let Some((name, black_box)) = pending.pop() {
            pending.extend(
                numbered(&format!("{name}."), &black_box.inner)
                    .into_iter()
                    .zip(&black_box.inner)
                    .rev(),
            );
            named.push((name, black_box));
        }
        named
    }

    pub fn loops(&self, net: &Net) -> Vec<LoopSteps> {
        let steps = |(name, black_box): (String, &BlackBox)| {
            let back: Vec<LinkId> = net.skeleton.junctions[black_box.head]
                .incoming()
                .filter(|link| !black_box.entries.contains(link))
                .collect();
            let [entering, repeating, leaving] =
                [&black_box.entries, &back, &black_box.exits].map(|links| steps_onto(net, links));
            LoopSteps { name, kind: black_box.kind, entering, repeating, leaving }
        };
        self.named_boxes()
            .into_iter()
            .filter(|(_, black_box)| black_box.kind.is_loop())
            .map(steps)
            .collect()
    }

    /// The targets of `coverage`, less the passes of loops. Of paths, only the first `most`.
    pub fn targets(
        &self,
        activity: &Activity,
        net: &Net,
        coverage: Coverage,
        most: usize,
    ) -> Vec<Target> {
        if coverage == Coverage::Path {
            return self
                .all()
                .take(most)
                .map(|path| Target { name: path.id(), goal: Goal::Path(path) })
                .collect();
        }
        let mut targets: OrderedMap<&str, (String, Vec<TransitionId>)> = OrderedMap::default();
        if coverage == Coverage::Action {
            // An action that no flow leads to has no step, and is still a target.
            let steps =
                activity.graph.node_indices().filter(|&node| activity.graph[node].is_step());
            targets.extend(steps.map(|node| {
                (activity.graph[node].id.as_str(), (activity.describe(node), Vec::new()))
            }));
        }
        for (id, step) in net.transitions.iter() {
            let element = &net.elements[step.element];
            let mut add =
                |key, name| targets.entry(key).or_insert_with(|| (name, Vec::new())).1.push(id);
            match (coverage, &step.role) {
                (Coverage::Action, Role::Action) => {
                    add(element.id.as_str(), element.description.clone())
                }
                (Coverage::Branch | Coverage::Mcdc, Role::Branch(_)) | (Coverage::Edge, _) => {
                    for place in step.gives.iter().map(|&place| &net.places[place]) {
                        let guard = step
                            .branch()
                            .filter(|branch| !branch.text.is_empty())
                            .map(|branch| format!(" [{}]", branch.text));
                        if let PlaceKind::Flow(flow, _) = &place.kind {
                            add(
                                flow,
                                format!(
                                    "flow {} >{} {}",
                                    element.label,
                                    guard.unwrap_or_default(),
                                    net.elements[place.before].label
                                ),
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        targets
            .into_values()
            .map(|(name, steps)| Target { name, goal: Goal::Step(steps) })
            .collect()
    }

    /// The positions of the `targets` that a run of `steps` covers.
    pub fn covered(
        &self,
        net: &Net,
        targets: &[Target],
        steps: &[TransitionId],
        finished: bool,
    ) -> Vec<usize> {
        let made: Set<TransitionId> = steps.iter().copied().collect();
        let followed = self.followed_by(net, steps);
        let covers = |target: &Target| match &target.goal {
            Goal::Step(any) => any.iter().any(|step| made.contains(step)),
            Goal::Path(path) => finished && followed.as_ref() == Some(path),
            Goal::Repeats(of_loop, each) => {
                let (entries, repeats) = of_loop.counts(steps);
                finished && entries > 0 && repeats == entries * each
            }
        };
        targets.iter().enumerate().filter(|(_, target)| covers(target)).map(|(at, _)| at).collect()
    }
}
