//! `check` agrees with the reference interpreter on random systems of machines.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use pathproof::base::Source;
use pathproof::commands::{Checks, Selection, check};
use pathproof::model::Model;
use pathproof::outcome::{Code, Outcome, Severity, Verdict};
use pathproof::program::{Context, Glossary, Rules, Unguarded, WrittenRule};
use pathproof::sofl::Specification;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::random_machines::{GLOSSARY, Generator, SHARED, SPECIFICATION};
use crate::reference::machines::{Fault, Faults, Rule, System, mentions};
use crate::support::{Dialect, Sketch, seeded};

#[derive(Clone)]
struct Trial {
    lines: Vec<String>,
    rules: Vec<Rule>,
    quiet: bool,
    places: usize,
}

fn fault_of(code: Code) -> Option<Fault> {
    Some(match code.name() {
        "deadlock" => Fault::Deadlock,
        "unexpected-signal" => Fault::Unexpected,
        "queue-overflow" => Fault::Overflow,
        "livelock" => Fault::Livelock,
        "stuck-decision" => Fault::Stuck,
        "state-invariant" => Fault::StateInvariant,
        "module-invariant" | "out-of-type" => Fault::SharedValue,
        "assertion" => Fault::Assertion,
        "undefined" | "unassigned" => Fault::Undefined,
        "temporal" => Fault::Temporal,
        _ => return None,
    })
}

impl Trial {
    /// With rules that hold only just, and sometimes one that fails. `None` if the states are too many.
    fn random(seed: u64, sizes: &[usize]) -> Option<(Self, Faults)> {
        let mut generator = Generator::new(seed, sizes);
        let Generator { quiet, places, .. } = generator;
        let mut trial = Self { lines: generator.lines.clone(), rules: Vec::new(), quiet, places };
        let model = trial.model();
        let system = System::new(&model, &SHARED, places);
        let graph = system.explore(quiet)?;
        let (true_ones, false_ones): (Vec<_>, Vec<_>) =
            (0..10).map(|_| generator.rule()).partition(|rule| graph.meets(rule));
        if generator.chance(0.7) {
            trial.rules.extend(true_ones.into_iter().take(4));
            trial.rules.extend(false_ones.into_iter().take(generator.chance(0.2).into()));
        }
        let faults = graph.faults(&trial.rules);
        Some((trial, faults))
    }

    fn model(&self) -> Model {
        let file = Sketch::parse(&self.lines.join("\n")).export(Dialect::Uml);
        pathproof::import::read_model("model", &file).unwrap()
    }

    /// Without the positions, and the lines that shrinking has emptied.
    fn sketch(&self) -> String {
        let lines = self.lines.iter().filter(|line| !line.is_empty() && !line.starts_with("at "));
        lines.map(|line| format!("{line}\n")).collect()
    }

    fn rules(&self) -> String {
        self.rules.iter().map(|rule| format!("{rule}\n")).collect()
    }

    fn written_rules(&self) -> Vec<WrittenRule> {
        if self.rules.is_empty() {
            return Vec::new();
        }
        Rules::parse(&Source::new("rules", &self.rules())).unwrap().written
    }

    fn settings(&self, model: &Model) -> Vec<(&'static str, Checks)> {
        let rules = self.written_rules();
        let usual = Checks {
            rules,
            effort: 0.05,
            queue: self.places,
            quiet: self.quiet,
            ..Checks::default()
        };
        let eager = Checks { eager: true, ..usual.clone() };
        // Any machine and any composite state will do, so long as it is the same each time.
        let machine = &model.machines[self.places % model.machines.len()];
        let owner = machine.regions.rows().filter_map(|region| region.owner).next_back();
        let aggregated =
            owner.map(|state| format!("{}.{}", machine.name, machine.vertices[state].name));
        let abstracted = (model.machines.len() > 1).then(|| machine.name.clone());
        let mut settings = vec![
            ("no reduction", Checks { reduces: false, ..usual.clone() }),
            ("every reduction at once", eager),
        ];
        settings.extend(
            aggregated
                .map(|name| ("--aggregate", Checks { aggregated: vec![name], ..usual.clone() })),
        );
        settings.extend(
            abstracted
                .map(|name| ("--abstract", Checks { abstracted: vec![name], ..usual.clone() })),
        );
        settings.push(("the defaults", usual));
        settings
    }

    /// The verdicts of `check`, or else a kind of disagreement and its details.
    fn judge(&self, faults: &Faults) -> Result<Vec<Verdict>, (&'static str, String)> {
        let (model, shares) =
            (self.model(), |name| self.lines.iter().any(|line| mentions(line, name)));
        let glossary = if shares("g") { GLOSSARY } else { "" };
        let glossary = Glossary::parse(&Source::new("glossary", glossary)).unwrap();
        let specification =
            shares("s").then(|| Specification::parse(&Source::new("spec", SPECIFICATION)));
        let context = Context::new(&model, &glossary, specification.as_ref(), Unguarded::Open);
        let verdict = |(name, checks): (&str, Checks)| {
            let report = check(context, &Selection::default(), &checks)
                .map_err(|errors| ("unusable", format!("{errors:?}")))?;
            let [outcome] = &report.results[..] else {
                return Err(("several systems", String::new()));
            };
            let Some(kind) = disagreement(outcome, faults, checks.reduces) else {
                return Ok(outcome.verdict);
            };
            let findings: Vec<_> =
                outcome.findings.iter().map(|own| (own.code, &own.message)).collect();
            Err((kind, format!("with {name}: {:?} {findings:?}\nbut {faults:?}", outcome.verdict)))
        };
        self.settings(&model).into_iter().map(verdict).collect()
    }

    fn disagreement(&self) -> Option<(&'static str, String)> {
        let model = self.model();
        let system = System::new(&model, &SHARED, self.places);
        self.judge(&system.explore(self.quiet)?.faults(&self.rules)).err()
    }

    /// The same kind of disagreement, without the rules and the lines that it does not need.
    fn shrunk(mut self, kind: &str) -> Self {
        let still_fails = |trial: &Self| trial.disagreement().is_some_and(|(own, _)| own == kind);
        for at in (0..self.rules.len()).rev() {
            let mut smaller = self.clone();
            smaller.rules.remove(at);
            self = if still_fails(&smaller) { smaller } else { self };
        }
        for at in (0..self.lines.len()).rev().cycle().take(2 * self.lines.len()) {
            let line = &self.lines[at];
            let is_spare = ["S", "on ", "entry ", "exit ", "do ", "defer ", "note "]
                .iter()
                .any(|start| line.starts_with(start));
            if is_spare && !["||", "<<", ">>"].iter().any(|mark| line.contains(mark)) {
                let mut smaller = self.clone();
                smaller.lines[at].clear();
                self = if still_fails(&smaller) { smaller } else { self };
            }
        }
        self
    }
}

fn disagreement(outcome: &Outcome, faults: &Faults, reduces: bool) -> Option<&'static str> {
    let mut errors = outcome.findings.iter().filter(|own| own.severity == Severity::Error);
    let is_true = |fault| {
        faults.possible.contains(&fault)
            || fault == Fault::Temporal && reduces && faults.has_open_rule
    };
    if !errors.all(|own| fault_of(own.code).is_some_and(is_true)) {
        return Some("a false alarm");
    }
    match outcome.verdict {
        Verdict::Violated | Verdict::Unknown => None,
        _ if !faults.certain.is_empty() => Some("a missed fault"),
        Verdict::Proved if !faults.is_cut => {
            let dead = outcome.findings.iter().filter(|own| own.message.starts_with("no run "));
            let dead: BTreeSet<String> = dead.flat_map(|own| &own.nodes).cloned().collect();
            // A proof by parts need not know all that is dead, and then it gives no coverage.
            let agrees =
                dead == faults.dead || outcome.reach.is_none() && dead.is_subset(&faults.dead);
            (!agrees).then_some("other coverage")
        }
        Verdict::Bounded if faults.is_cut => None,
        _ => Some("another cut"),
    }
}

/// No verdict may be wrong, few may be `unknown`, and both proofs and faults must be common.
fn compare(sizes: &[usize], cases: u32) {
    let counts = RefCell::new(BTreeMap::<String, u32>::new());
    let ran = TestRunner::new(seeded(cases)).run(&any::<u64>().no_shrink(), |seed| {
        let (trial, faults) =
            Trial::random(seed, sizes).ok_or(TestCaseError::reject("too many states"))?;
        let verdicts = trial.judge(&faults).map_err(|(kind, _)| {
            let small = trial.shrunk(kind);
            let (details, outside) =
                (small.disagreement().unwrap().1, if small.quiet { "quiet" } else { "any" });
            let (sketch, rules, places) = (small.sketch(), small.rules(), small.places);
            TestCaseError::fail(format!(
                "{kind} {details}\n--queue {places} --outside {outside}\n{sketch}\n{rules}"
            ))
        })?;
        // What a rule says of runs that are cut may well be unknown.
        for verdict in verdicts.into_iter().filter(|_| !faults.has_open_rule) {
            *counts.borrow_mut().entry(format!("{verdict:?}")).or_default() += 1;
        }
        Ok(())
    });
    ran.unwrap_or_else(|error| panic!("{error}"));
    let counts = counts.into_inner();
    println!("{counts:?}");
    let percent = |verdict| 100 * counts.get(verdict).unwrap_or(&0) / counts.values().sum::<u32>();
    assert!(percent("Proved") >= 20 && percent("Violated") >= 20 && percent("Unknown") <= 2);
}

#[test]
fn one_machine() {
    compare(&[1], 60);
}

#[test]
fn several_machines() {
    compare(&[2, 2, 3, 3, 4], 60);
}
