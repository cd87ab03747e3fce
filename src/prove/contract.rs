//! A process on its own: whether any input is valid, and which of its scenarios can occur.

use crate::base::Diagnostic;
use crate::exec::initial_values;
use crate::logic::{Definedness, Evaluator, Map, State, Term, Value, Var};
use crate::outcome::{Code, Finding, ScenarioRow, Values};
use crate::prove::examples::Examples;
use crate::sofl::{Entry, Process};
use crate::solver::{Answer, Model, Prover};
use crate::witness::generator::Generator;
use crate::witness::scenario::Live;
use crate::witness::shrink::smallest;

pub struct Contract {
    pub inputs: Vec<Var>,
    pub scenarios: Vec<Live>,
    /// What the final state must satisfy, in the total reading.
    pub post: Term,
    pub invariants: Term,
    pub types: Term,
    pub findings: Vec<Finding>,
    pub examples: Examples,
    /// The scenarios by their examples. A path with the same bounds gets the same example.
    by_example: Map<Vec<Value>, usize>,
}

impl Contract {
    /// One that has the inputs of `process`, and requires nothing.
    pub fn bare(process: &Process) -> Self {
        Self {
            inputs: process.initial().map(|(_, var)| var.clone()).collect(),
            scenarios: Vec::new(),
            post: Term::bool(true),
            invariants: Term::bool(true),
            types: Term::bool(true),
            findings: Vec::new(),
            examples: Examples::new(process, false),
            by_example: Map::default(),
        }
    }

    /// INVARIANT: `prover` assumes the process's valid inputs.
    pub fn new(
        process: &Process,
        entry: &Entry,
        prover: &mut Prover,
        guesses: bool,
    ) -> Result<Self, Diagnostic> {
        let mut reading = Definedness::default();
        let results = process.variables.iter().filter(|variable| variable.is_result());
        let mut contract = Self {
            inputs: process.initial().map(|(_, var)| var.clone()).collect(),
            scenarios: Vec::new(),
            examples: Examples::new(process, guesses),
            by_example: Map::default(),
            post: reading.gives(&process.post, true),
            invariants: Term::and(
                process.invariants.iter().map(|invariant| reading.gives(&invariant.after, true)),
            ),
            types: Term::and(
                results.map(|v| v.current.has_value().implies(&v.ty.admits(v.current.term()))),
            ),
            findings: entry
                .warnings
                .iter()
                .map(|warning| Finding::from_diagnostic(Code::SuspiciousText, warning))
                .collect(),
        };
        if contract.examples.satisfying(&Term::bool(true)).is_none() {
            contract.findings.extend(exclude_vacuity(process, entry, prover)?);
        }
        let required = contract.types.both(&contract.invariants);
        for scenario in &super::needless::without_needless(&process.scenarios, &required, prover) {
            let guard = reading.gives(&scenario.guard, true);
            let example = contract.examples.satisfying(&guard);
            contract.by_example.extend(
                example
                    .as_ref()
                    .map(|state| (state.values().cloned().collect(), contract.scenarios.len())),
            );
            if example.is_some() || !prover.probe(&guard).is_never() {
                let (id, defining) = (
                    format!("FS{}", contract.scenarios.len() + 1),
                    reading.gives(&scenario.defining, true),
                );
                contract.scenarios.push(Live { id, written: scenario.clone(), guard, defining });
            } else if !scenario.combined {
                let message = format!(
                    "no valid input of `{}` has `{}`, so that scenario is dropped",
                    process.name, scenario.guard
                );
                contract.findings.push(
                    about(entry, Code::ImpossibleScenario, message)
                        .help("compare it with the precondition and the types"),
                );
            }
        }
        Ok(contract)
    }

    /// What to say of `scenario` if no final state meets it, whatever the diagram does.
    pub fn unmeetable(
        &self,
        scenario: &Live,
        prover: &mut Prover,
    ) -> Option<(String, &'static str)> {
        let met = Term::and(
            [&scenario.guard, &scenario.defining, &self.types, &self.invariants].map(Term::clone),
        );
        let message = format!(
            "no result satisfies `{}`, so no diagram can meet {}",
            scenario.written.defining, scenario.id
        );
        (self.examples.satisfying(&met).is_none() && prover.probe(&met).is_never()).then_some((
            message,
            "look for a missing `~`, and compare it with the types and the invariants",
        ))
    }

    /// That some scenario applies.
    pub fn covered(&self) -> Term {
        Term::or(self.scenarios.iter().map(|scenario| scenario.guard.clone()))
    }

    /// The positions of the scenarios that apply in `state`.
    pub fn applying(&self, state: &State) -> Vec<usize> {
        let mut evaluator = Evaluator::new(state);
        self.scenarios
            .iter()
            .enumerate()
            .filter(|(_, s)| evaluator.holds(&s.written.guard))
            .map(|(at, _)| at)
            .collect()
    }

    pub fn scenarios_of(&self, state: &State) -> Vec<&Live> {
        self.applying(state).into_iter().filter_map(|at| self.scenarios.get(at)).collect()
    }

    /// The position of some scenario that applies in `state`.
    pub fn one_applying(&self, state: &State) -> Option<usize> {
        let known = self.by_example.get(&state.values().cloned().collect::<Vec<_>>()).copied();
        known.or_else(|| {
            self.scenarios
                .iter()
                .position(|scenario| Evaluator::new(state).holds(&scenario.written.guard))
        })
    }

    pub fn applying_in(&self, model: &Model) -> Vec<usize> {
        let by_solver = || {
            self.scenarios
                .iter()
                .enumerate()
                .filter(|(_, s)| model.truth(&s.guard) == Some(true))
                .map(|(at, _)| at)
                .collect()
        };
        model
            .state(&self.inputs)
            .map(|state| self.applying(&state))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(by_solver)
    }

    /// Small initial values that satisfy `condition`. The outer `None` means that none were found.
    pub fn example(
        &self,
        process: &Process,
        condition: &Term,
        prover: &mut Prover,
    ) -> Option<Option<Values>> {
        let model = prover.probe(condition).example()?;
        let state = smallest(prover, condition, &self.inputs, model).state(&self.inputs);
        Some(state.map(|state| initial_values(process, &state)))
    }

    pub fn rows(&self) -> Vec<ScenarioRow> {
        let row = |scenario: &Live| ScenarioRow {
            id: scenario.id.clone(),
            guard: scenario.written.guard.to_string(),
            defining: scenario.written.defining.to_string(),
            requirements: scenario.written.requirements.clone(),
            ..ScenarioRow::default()
        };
        self.scenarios.iter().map(row).collect()
    }
}

pub fn about(entry: &Entry, code: Code, message: String) -> Finding {
    Finding {
        file: entry.place.file.clone(),
        line: entry.place.line,
        ..Finding::new(code, message)
    }
}

pub fn with_example(finding: Finding, example: Option<Values>) -> Finding {
    match example.filter(|values| !values.is_empty()) {
        Some(values) => finding.detail("given", values.to_string()),
        None => finding,
    }
}

/// With no valid input, anything would be proved. Gives a finding if that stays in doubt.
/// INVARIANT: `prover` assumes the valid inputs.
pub fn exclude_vacuity(
    process: &Process,
    entry: &Entry,
    prover: &mut Prover,
) -> Result<Option<Finding>, Diagnostic> {
    let valid = process.valid_inputs();
    let shown = match prover.find(&Term::bool(true)) {
        Answer::Never(_) => {
            let (message, help) = match Prover::new(1.0).probe(&process.well_formed()).is_never() {
                true => (
                    format!(
                        "no state satisfies the invariants, so the precondition of `{}` never holds",
                        process.name
                    ),
                    "check them against the types (`nat` starts at 1); a `forall` over a type that names a store speaks of every value of that type",
                ),
                false => (
                    format!("no input satisfies the precondition of `{}`", process.name),
                    "a proof would say nothing; check the precondition against the types (`nat` starts at 1) and the invariants",
                ),
            };
            return Err(Diagnostic { message, ..entry.place.clone() }.help(help));
        }
        Answer::Example(model) => match model.state(process.initial().map(|(_, var)| var)) {
            Some(state) => Evaluator::new(&state).holds(&valid),
            None => crate::solver::is_exact(&valid),
        },
        Answer::GaveUp => false,
    };
    let mut generator = Generator::new(0, [&valid]);
    let (start, most) = (crate::logic::work_done(), crate::base::limits::EVALUATION_WORK);
    if !shown
        && (0..200)
            .take_while(|_| crate::logic::work_done().wrapping_sub(start) < most)
            .all(|_| generator.initial(process, &valid, None).is_none())
    {
        let message =
            format!("no input was found that satisfies the precondition of `{}`", process.name);
        return Ok(Some(
            about(entry, Code::Undecided, message)
                .help("simplify the precondition, or raise `--effort`"),
        ));
    }
    Ok(None)
}
