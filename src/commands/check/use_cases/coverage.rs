//! The steps and branches that no run reaches. A rule says nothing of those.

use super::placed;
use crate::base::text::{counted, shortened};
use crate::explore::use_cases::Survey;
use crate::logic::{OrderedMap, OrderedSet};
use crate::model::use_case::{CaseId, Step, UseCases};
use crate::outcome::{Code, Finding, Reach};

/// With a warning for each use case that has such steps. `runs` are those that are scheduled or included.
pub fn coverage(
    set: &UseCases,
    runs: &OrderedSet<CaseId>,
    survey: &Survey,
) -> (Reach, Vec<Finding>) {
    let mut dead = OrderedMap::<CaseId, Vec<&Step>>::default();
    for (_, step) in set.steps.iter().filter(|(id, _)| !survey.steps[*id]) {
        dead.entry(step.case).or_default().push(step);
    }
    let is_alive: OrderedSet<CaseId> =
        set.steps.iter().filter(|(id, _)| survey.steps[*id]).map(|(_, step)| step.case).collect();
    let warning = |(&case, steps): (&CaseId, &Vec<&Step>)| {
        let (own, first) = (&set.cases[case], steps.first()?);
        let (message, help) = if is_alive.contains(&case) {
            let more = match steps.len() - 1 {
                0 => String::new(),
                more => format!(", nor {} of `{}`", counted(more, "other step"), own.id),
            };
            let help =
                "a guard is never true there, or one is always true and shuts the other ways";
            (
                format!("no run reaches step `{}` {}{more}", first.id, shortened(&first.text, 60)),
                help,
            )
        } else if runs.contains(&case) {
            let help =
                "a predecessor never comes to its end, or no run reaches the step that includes it";
            (format!("use case `{}` never runs", own.id), help)
        } else {
            let help = "it is not primary, and no use case that runs includes it or follows it";
            (format!("use case `{}` never runs", own.id), help)
        };
        Some(placed(
            Finding::new(Code::DeadNode, message).help(help),
            set,
            case,
            &first.id,
            first.line,
        ))
    };
    let steps = dead.values().flatten().map(|step| (step.id.clone(), step.id.clone()));
    let taken = survey.branches(set);
    let branches = set.branches.iter().filter(|(id, _)| !taken[*id]);
    let branches = branches.map(|(_, own)| (own.id.clone(), own.id.clone()));
    let reach = Reach {
        totals: [set.steps.len(), set.branches.len()],
        missed: [steps.collect(), branches.collect()],
    };
    (reach, dead.iter().filter_map(warning).collect())
}

pub fn has_loop(set: &UseCases) -> bool {
    use crate::base::Id;
    let edges = set.points.iter().flat_map(|(id, point)| {
        point.next().map(move |next| (id.index() as u32, next.index() as u32))
    });
    let graph = petgraph::graph::DiGraph::<(), ()>::from_edges(edges);
    petgraph::algo::toposort(&graph, None).is_err()
}
