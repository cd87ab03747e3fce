//! `--abstract` and `--aggregate`: the user's word on what to leave out at first.

use super::super::Checks;
use super::attempt::Attempt;
use super::examination::{Examination, Question, Subject};
use crate::base::Diagnostic;
use crate::base::text::{name_key, quoted, suggestion};
use crate::explore::machines::Others;
use crate::program::machines::{Atom, Ensemble, Instance, InstanceId, VertexId};

/// Whether `name` is the instance, or a part that it lies in.
fn is_part(instance: &Instance, name: &str) -> bool {
    let ends =
        instance.name.match_indices(['.', '[']).map(|(at, _)| at).chain([instance.name.len()]);
    ends.filter_map(|end| instance.name.get(..end)).any(|own| name_key(own) == name_key(name))
}

/// Each with its name, and with that after its instance's.
fn composite_states(
    ensemble: &Ensemble,
) -> impl Iterator<Item = ((InstanceId, VertexId), [String; 2])> {
    ensemble.instances.iter().flat_map(|(id, instance)| {
        instance.chart.regions.rows().filter_map(move |region| {
            let state = region.owner?;
            let name = &instance.chart.parts[instance.chart.vertices[state].part?].name;
            Some(((id, state), [name.clone(), format!("{}.{name}", instance.name)]))
        })
    })
}

/// The errors for those of the names that none of the systems has.
pub fn unknown_names(ensembles: &[&Ensemble], checks: &Checks) -> Vec<Diagnostic> {
    let instances = || ensembles.iter().flat_map(|own| own.instances.rows());
    let error = |option: &str, what: &str, name: &String, known: Vec<String>| {
        let help = match suggestion(name, known.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => format!("there is none; leave out `{option}`"),
            None => format!("name one of {}", quoted(known.iter().take(20))),
        };
        Diagnostic::new(format!("`{option}` names `{name}`, which is no {what}")).help(help)
    };
    let mut errors = Vec::new();
    for name in checks.abstracted.iter().filter(|name| !instances().any(|own| is_part(own, name))) {
        errors.push(error(
            "--abstract",
            "machine or part",
            name,
            instances().map(|own| own.name.clone()).collect(),
        ));
    }
    for name in &checks.aggregated {
        let states = ensembles.iter().flat_map(|own| composite_states(own));
        let known: crate::logic::OrderedSet<String> = states.flat_map(|(_, names)| names).collect();
        if !known.iter().any(|own| name_key(own) == name_key(name)) {
            errors.push(error("--aggregate", "composite state", name, known.into_iter().collect()));
        }
    }
    errors
}

impl Examination {
    /// Answers what can be answered without those parts, and with those states taken as one.
    pub fn with_hints(&mut self, subject: &Subject) {
        let Subject { ensemble, plans, links, checks } = subject;
        let is_kept = |id: &InstanceId| {
            !checks.abstracted.iter().any(|name| is_part(plans[*id].instance, name))
        };
        let is_named =
            |own: &String| checks.aggregated.iter().any(|name| name_key(name) == name_key(own));
        let states = composite_states(ensemble).filter(|(_, names)| names.iter().any(is_named));
        let states: Vec<_> = states.map(|(state, _)| state).collect();
        let members = links.closed(plans.ids().filter(is_kept));
        if members.is_empty() || members.len() == plans.len() && states.is_empty() {
            return;
        }
        let is_seen = |own: &Question| subject.named_by(*own).iter().all(|id| members.contains(id));
        let (rules, others): (Vec<Question>, Vec<Question>) =
            self.open.keys().copied().filter(is_seen).partition(|&own| subject.rule(own).is_some());
        for questions in rules.into_iter().map(|rule| vec![rule]).chain([others]) {
            let budget = self.allowance(subject) / 4;
            let mut attempt =
                Attempt::new(subject, members.clone(), Others::Free, questions, budget);
            // A state whose inside a rule asks about stays open.
            let is_asked = |&(id, state): &(InstanceId, VertexId)| {
                attempt.view.atoms.iter().any(|atom| {
                    matches!(*atom, Atom::In(own, inner) if own == id && plans[id].lineage(inner).skip(1).any(|own| own == state))
                })
            };
            // Whether an instance is at rest depends on where it is inside, so only rules gain.
            if attempt.questions.iter().all(|&own| subject.rule(own).is_some()) {
                attempt.view.aggregated =
                    states.iter().copied().filter(|own| !is_asked(own)).collect();
            }
            self.attempt(subject, &attempt);
        }
    }
}
