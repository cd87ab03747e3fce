//! The repairs of a system of state machines: one guard or assignment, with `check` as the only filter.

use super::standard::{Ruling, Trial};
use crate::commands::slips::halves;
use crate::logic::{OrderedSet, Set, Type, number};
use crate::outcome::{Outcome, Severity};
use crate::program::{Distance, Edit, Vocabulary, machine_sites};

/// A judgement of this many states costs as much as one of an activity.
const STATES: usize = 5_000;

/// Each with whether a guard changes together with its opposite.
const ROUNDS: [(Distance, bool); 5] = [
    (Distance::Slip, false),
    (Distance::Word, false),
    (Distance::Formula, false),
    (Distance::Slip, true),
    (Distance::Word, true),
];

pub fn repairs(trial: &mut Trial) -> Vec<Vec<Edit>> {
    let (context, outcome) = (trial.context, trial.outcome);
    let machines =
        context.model.machines_with_inner(outcome.instances.iter().map(|(_, id)| id.as_str()));
    let (mut sites, mut vocabulary) = (Vec::new(), Vocabulary::default());
    for (at, machine) in context.model.machines.iter().enumerate() {
        if machines.iter().any(|own| own.id == machine.id) {
            sites.extend(machine_sites(context.glossary, machine, at));
            let attributes = machine.attributes.iter();
            vocabulary.variables.extend(attributes.map(|own| (own.name.clone(), Type::Any)));
        }
    }
    vocabulary.numbers.extend([number(0), number(1)]);
    // Guards come first, and of those, what the failing runs pass last.
    let errors = || outcome.findings.iter().filter(|own| own.severity == Severity::Error);
    let steps = errors().flat_map(|own| &own.counterexample).flat_map(|run| run.steps.iter().rev());
    let passed: OrderedSet<&String> =
        errors().flat_map(|own| &own.nodes).chain(steps.flat_map(|step| &step.drawn)).collect();
    sites.sort_by_key(|site| {
        let ranks =
            [&site.element, &site.node].into_iter().filter_map(|id| passed.get_index_of(id));
        (!site.is_condition(), ranks.min().unwrap_or(usize::MAX))
    });
    let mut homes = Set::default();
    sites.retain(|site| homes.insert(site.home.clone()));

    let mut found: Vec<Vec<Edit>> = Vec::new();
    for (distance, is_double) in ROUNDS {
        for site in &sites {
            let mut candidates = halves(&sites, site, distance, &vocabulary);
            if !is_double {
                let cores = site.reworded(distance, &vocabulary);
                candidates = cores.iter().map(|core| vec![Edit::of(site, core)]).collect();
            }
            found.extend(candidates.into_iter().find(|edits| mends(trial, edits)));
            // Two halves would be found again from the other one.
            if found.len() >= if is_double { 1 } else { trial.budget.wanted() } {
                break;
            }
        }
        if !found.is_empty() || trial.budget.is_spent() {
            break;
        }
    }
    found
}

fn mends(trial: &mut Trial, edits: &[Edit]) -> bool {
    if trial.budget.is_spent() {
        return false;
    }
    let (new, is_proved) = match trial.rule(edits) {
        Ruling::Mended(new) => (new, true),
        Ruling::Fails(new) => (new, false),
        Ruling::Rejected => return false,
    };
    let more = new.states.unwrap_or(0) / STATES;
    trial.budget.judgements = trial.budget.judgements.saturating_sub(more);
    is_proved && keeps_steps(trial.outcome, &new)
}

/// Whether `new` reaches every state and transition, but for those that `old` is known to miss.
fn keeps_steps(old: &Outcome, new: &Outcome) -> bool {
    let missed: Set<_> =
        old.reach.iter().flat_map(|own| own.missed.iter().flatten()).map(|(id, _)| id).collect();
    new.reach
        .as_ref()
        .is_some_and(|own| own.missed.iter().flatten().all(|(id, _)| missed.contains(id)))
}
