//! Listing the scenarios of a process.

use crate::base::Diagnostic;
use crate::exec::initial_values;
use crate::logic::{Map, Term, tangled};
use crate::outcome::{Code, ScenarioListing};
use crate::prove::contract::{Contract, about, with_example};
use crate::sofl::{Entry, Process};
use crate::solver::{Answer, Prover};
use crate::witness::scenario::Live;
use crate::witness::shrink::smallest;

/// The scenarios of a process, with the inputs that none of them covers or that two do.
pub fn list_scenarios(
    entry: &Entry,
    process: &Process,
    effort: f64,
) -> Result<ScenarioListing, Diagnostic> {
    const MOST_OVERLAPS: usize = 20;
    let mut prover = Prover::new(effort);
    prover.assume(&process.valid_inputs());
    let contract = Contract::new(process, entry, &mut prover, true)?;
    let mut findings = contract.findings.clone();
    findings.extend(
        contract
            .scenarios
            .iter()
            .filter_map(|scenario| contract.unmeetable(scenario, &mut prover))
            .map(|(message, help)| about(entry, Code::SuspiciousText, message).help(help)),
    );
    let name = &process.name;
    let mut undecided = false;
    let mut example = |condition: &Term, prover: &mut Prover| {
        let answer = prover.find(condition);
        undecided |= matches!(answer, Answer::GaveUp);
        let model = smallest(prover, condition, &contract.inputs, answer.example()?);
        Some((
            contract.applying_in(&model),
            model.state(&contract.inputs).map(|state| initial_values(process, &state)),
        ))
    };
    if let Some((_, values)) = example(&contract.covered().negated(), &mut prover) {
        let finding = about(
            entry,
            Code::ScenarioGap,
            format!("some valid inputs of `{name}` have no scenario, so no diagram can meet it"),
        );
        findings.push(
            with_example(finding, values)
                .help("add a scenario for them, or exclude them in the precondition"),
        );
    }
    let mut overlaps = 0;
    let groups = tangled(&Vec::from_iter(contract.scenarios.iter().map(|own| &own.guard)));
    let group_of: Map<usize, &Vec<usize>> =
        groups.iter().flat_map(|group| group.iter().map(move |&at| (at, group))).collect();
    for (at, scenario) in contract.scenarios.iter().enumerate() {
        let Some(group) = group_of.get(&at).filter(|_| overlaps < MOST_OVERLAPS) else { continue };
        let earlier = group.iter().filter(|&&other| other < at);
        let mut earlier: Vec<(usize, &Live)> =
            earlier.filter_map(|&other| Some((other, contract.scenarios.get(other)?))).collect();
        earlier.sort_by_key(|(other, _)| *other);
        while overlaps < MOST_OVERLAPS {
            let shared = scenario
                .guard
                .both(&Term::or(earlier.iter().map(|(_, other)| other.guard.clone())));
            let Some((applying, values)) = example(&shared, &mut prover) else { break };
            let Some(position) = earlier.iter().position(|(other, _)| applying.contains(other))
            else {
                break;
            };
            let message = format!(
                "scenarios {} and {} of `{name}` overlap; there, meeting either is enough",
                earlier.remove(position).1.id,
                scenario.id
            );
            findings.push(with_example(about(entry, Code::ScenarioOverlap, message), values));
            overlaps += 1;
        }
    }
    if undecided {
        let message =
            format!("Z3 could not tell whether the scenarios of `{name}` have gaps or overlaps");
        findings.push(about(entry, Code::Undecided, message).help("raise `--effort`"));
    }
    Ok(ScenarioListing {
        process: name.clone(),
        pre: process.pre.to_string(),
        scenarios: contract.rows(),
        findings,
    })
}
