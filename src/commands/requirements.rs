//! What the results of `verify` and `check` have to do with requirements.

use crate::logic::{Map, OrderedSet, Set};
use crate::model::Model;
use crate::outcome::{Evidence, Outcome, Severity, Verdict};
use crate::sofl::Process;

/// Gives `outcome`, which `verify` found for `process`, the evidence of the labels in its postcondition.
/// Where the process is not met, `alone` may give the verdict for the parts with one label.
pub fn attest(process: &Process, outcome: &mut Outcome, alone: impl Fn(&str) -> Option<Verdict>) {
    let errors = outcome.findings.iter().filter(|own| own.severity == Severity::Error);
    let broken: Set<&String> = errors.flat_map(|own| &own.requirements).collect();
    let mut verdicts = Map::default();
    for part in &process.requirements {
        let verdict = *verdicts.entry(&part.id).or_insert_with(|| {
            let is_open = outcome.verdict == Verdict::Violated && !broken.contains(&part.id);
            is_open.then(|| alone(&part.id)).flatten().unwrap_or(outcome.verdict).of_part()
        });
        let rows = outcome.scenarios.iter().filter(|row| row.requirements.contains(&part.id));
        let ids: Vec<&str> = rows.map(|row| row.id.as_str()).collect();
        let place = if ids.is_empty() { "the postcondition".to_owned() } else { ids.join(", ") };
        outcome.evidence.push(Evidence {
            requirement: part.id.clone(),
            text: part.text.clone().unwrap_or_else(|| part.demands.to_string()),
            what: format!("{place} of process `{}`", process.name),
            verdict: outcome.activity.is_some().then_some(verdict),
            // No valid input comes to the part.
            is_vacuous: ids.is_empty() && !outcome.scenarios.is_empty(),
        });
    }
}

/// Lets each error name the requirements that the model links to its diagram, or to the element that it blames.
pub fn name_linked(model: &Model, results: &mut [Outcome]) {
    let mut linked: Map<&str, OrderedSet<&String>> = Map::default();
    for requirement in &model.requirements {
        for element in &requirement.links {
            linked.entry(element).or_default().insert(&requirement.id);
        }
    }
    for outcome in results.iter_mut().filter(|_| !linked.is_empty()) {
        let whole = outcome.ids_in(model);
        for finding in outcome.findings.iter_mut().filter(|own| own.severity == Severity::Error) {
            let elements = whole.iter().chain(finding.nodes.first());
            let ids = elements.filter_map(|id| linked.get(id.as_str())).flatten();
            *finding = finding.clone().breaking(ids.copied());
        }
    }
}
