//! Labels as typed, which may be wrong: each branch finds its step, and each label becomes unique.

use rustc_hash::FxHashMap;

use super::lines::step_of;
use crate::base::Diagnostic;
use crate::import::use_cases::written::{Labels, Written};

/// `label` the first time, and then `label-2`, `label-3`.
fn unique(counts: &mut FxHashMap<String, usize>, label: &str) -> String {
    match *counts.entry(label.to_owned()).and_modify(|count| *count += 1).or_insert(1) {
        1 => label.to_owned(),
        count => format!("{label}-{count}"),
    }
}

pub fn settle(written: &mut Written) -> Vec<Diagnostic> {
    let Written { scenarios, warnings, .. } = written;
    let depth = |label: &str| label.split(char::is_numeric).filter(|part| !part.is_empty()).count();
    scenarios.sort_by_cached_key(|scenario| depth(&scenario.label));
    let (mut errors, mut counts, mut parents) = (Vec::new(), FxHashMap::default(), Vec::new());
    for scenario in scenarios.iter_mut() {
        let typed = std::mem::take(&mut scenario.label);
        scenario.label = unique(&mut counts, &typed);
        if scenario.label != typed {
            let message = format!(
                "an earlier branch is `{typed}` too, so this is called `{}`",
                scenario.label
            );
            let warning = Diagnostic::new(message).help("give it the next free letter");
            warnings.push(warning.on_line(scenario.line));
        }
        if scenario.steps.is_empty() {
            let error = Diagnostic::new("the heading has no steps below it").on_line(scenario.line);
            errors.push(error.help(format!("add a line such as `{typed}1 Text`")));
        }
        let mut is_told = false;
        for (at, step) in scenario.steps.iter_mut().enumerate() {
            let right = format!("{typed}{}", at + 1);
            if step.label != right && !std::mem::replace(&mut is_told, true) {
                let message = format!("step `{}` stands where `{right}` should", step.label);
                let warning = Diagnostic::new(message).help("number the steps in order");
                warnings.push(warning.on_line(step.line));
            }
            // A branch that counts `1`, `2` does not mean the steps of the main scenario.
            if !typed.is_empty() && step.label.chars().all(char::is_numeric) {
                step.label.insert_str(0, &typed);
            }
            if step.label == right && scenario.label == typed {
                counts.insert(right, 1);
            } else {
                step.aliases = vec![step.label.clone(), right];
            }
        }
        parents.push(typed);
    }
    // A step whose label is right keeps it.
    for step in scenarios.iter_mut().flat_map(|scenario| &mut scenario.steps) {
        if !step.aliases.is_empty() {
            step.label = unique(&mut counts, &step.label);
        }
    }
    let labels = Labels::of(scenarios);
    let find = |(at, label): (usize, &String)| {
        let user = format!("branch `{label}`");
        match labels.find(step_of(label), &user, scenarios)? {
            (parent, step) if parent < at => Ok((parent, step)),
            _ => Err(Diagnostic::new(format!(
                "{user} leaves from a step of its own, or of a later branch"
            ))
            .help("number the steps in order")),
        }
    };
    let found: Vec<_> = parents.iter().enumerate().skip(1).map(find).collect();
    for (scenario, found) in scenarios.iter_mut().skip(1).zip(found) {
        match found {
            Ok((at, step)) => scenario.parent = scenario.parent.map(|own| (own.0, at, step)),
            Err(error) => errors.push(error.on_line(scenario.line)),
        }
    }
    errors
}
