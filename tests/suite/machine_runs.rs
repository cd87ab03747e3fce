//! `tests` and `trace` on systems of machines.

use std::cell::Cell;
use std::collections::BTreeSet;

use pathproof::base::Source;
use pathproof::commands::{Checks, Selection, Tracing, test_sequences, trace};
use pathproof::exec::Conditions;
use pathproof::import::log::Record;
use pathproof::outcome::Verdict;
use pathproof::program::{Context, Glossary, Unguarded};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::random_machines::{GLOSSARY, Generator, SHARED};
use crate::reference::machines::{Graph, System, mentions};
use crate::support::{Dialect, Folder, Sketch, seeded};

const GATE: &str = "machine Gate
start --> Shut --Pay(n) [n >= 5] / send Light to Lamp--> Open --Pass--> Shut
Open --Vandal--> end
Shut --Pay(n) [n > 9 and n < 3]--> Open
machine Lamp
start --> Dark --Light--> Lit --after(3)--> Dark
on Lit : Light
note Dark : #end";

fn tests(sketch: &str, options: &str) -> crate::support::Ran {
    Folder::with(sketch, "").run(&format!("tests d.xml {options}"))
}

#[test]
fn one_sequence_covers_all_that_can_be_covered() {
    insta::assert_snapshot!("sequences", tests(GATE, "--outside quiet").screen());
}

#[test]
fn each_format_has_the_steps_and_what_is_missed() {
    let csv = tests(GATE, "--outside quiet --format csv").out;
    assert!(
        csv.contains(
            r#""Gate, Lamp","T1",3,"Gate","outside","Pay(5)","Open","Light to Lamp","","""#
        ),
        "{csv}"
    );
    assert!(csv.trim_end().ends_with(": no run takes it\""), "{csv}");
    let json = tests(GATE, "--outside quiet --format json").json();
    let result = &json["results"][0];
    assert_eq!([&result["coverage"]["covered"], &result["coverage"]["targets"]], ["8", "9"]);
    assert_eq!(result["coverage"]["missed"][0]["reason"], "no run takes it");
    assert_eq!([&result["kind"], &result["verdict"]], ["machines", "proved"]);
    assert_eq!(result["tests"][0]["reads"][0], "5");
}

#[test]
fn a_transition_that_needs_a_race_gets_one() {
    let sketch = "machine Asker
        start --> Idle --Ask / send Question to Oracle--> Waiting --Answer--> Idle
        Waiting --Impatience--> Cross --Answer--> Idle
        machine Oracle
        start --> Ready --Question / send Answer to Asker--> Ready";
    let (any, quiet) = (tests(sketch, ""), tests(sketch, "--outside quiet"));
    assert!(any.exit == 0 && any.out.contains("7 of 7 targets"), "{}", any.screen());
    assert!(quiet.exit == 0 && quiet.out.contains("5 of 7 targets"), "{}", quiet.screen());
}

#[test]
fn what_was_not_found_is_not_called_impossible() {
    let two_ends = "machine M\nstart --> A --Left--> end\nA --Right--> end";
    let ran = tests(two_ends, "--max-paths 1");
    assert!(ran.exit == 3 && ran.out.contains("`--max-paths` was reached"), "{}", ran.screen());
    assert_eq!(tests(two_ends, "").exit, 0);
    let ran = tests("machine M\nvar x = 0\nstart --> A --Go / assert x = 1--> B --Back--> A", "");
    assert!(
        ran.exit == 1 && ran.out.contains("no run was found") && !ran.out.contains("no run takes"),
        "{}",
        ran.screen()
    );
}

#[test]
fn an_activity_still_needs_its_specification() {
    let ran = tests("start --> y := 1 --> end", "");
    assert!(ran.exit == 2 && ran.err.contains("need its specification"), "{}", ran.screen());
}

/// Runs `test` on random systems in which no run stops. It says whether it was decided, which `percent` must be.
fn on_random_systems(
    cases: u32,
    percent: u32,
    test: impl Fn(&mut Generator, Context, &Graph) -> Result<bool, TestCaseError>,
) {
    let counts = Cell::new([0, 0]);
    let ran = TestRunner::new(seeded(cases)).run(&any::<u64>().no_shrink(), |seed| {
        let mut generator = Generator::new(seed, &[1, 2, 2, 3]);
        let sketch = generator.lines.join("\n");
        prop_assume!(!mentions(&sketch, "s"));
        let model =
            pathproof::import::read_model("model", &Sketch::parse(&sketch).export(Dialect::Uml))
                .unwrap();
        let system = System::new(&model, &SHARED, generator.places);
        let graph = system.explore(generator.quiet).filter(|graph| !graph.stops());
        let graph =
            graph.ok_or(TestCaseError::reject("a run stops, or the states are too many"))?;
        let glossary = if mentions(&sketch, "g") { GLOSSARY } else { "" };
        let glossary = Glossary::parse(&Source::new("glossary", glossary)).unwrap();
        let context = Context::new(&model, &glossary, None, Unguarded::Open);
        let is_decided = test(&mut generator, context, &graph).map_err(|error| match error {
            TestCaseError::Fail(error) => TestCaseError::fail(format!(
                "{error}\nqueue {}, quiet {}\n{sketch}",
                generator.places, generator.quiet
            )),
            rejected => rejected,
        })?;
        counts.update(|[all, decided]| [all + 1, decided + u32::from(is_decided)]);
        Ok(())
    });
    ran.unwrap_or_else(|error| panic!("{error}"));
    let [all, decided] = counts.get();
    println!("{decided} of {all} were decided");
    assert!(100 * decided >= percent * all);
}

#[test]
fn sequences_cover_just_the_transitions_that_runs_take() {
    on_random_systems(30, 80, |generator, context, graph| {
        let checks = Checks {
            queue: generator.places,
            quiet: generator.quiet,
            effort: 0.05,
            ..Checks::default()
        };
        let (listings, _) = test_sequences(context, &Selection::default(), &checks, 100).unwrap();
        let (listing, dead) = (&listings[0], graph.faults(&[]).dead);
        let steps = listing.tests.iter().flat_map(|test| &test.steps);
        let passed: BTreeSet<&String> = steps.flat_map(|step| &step.drawn).collect();
        prop_assert!(
            passed.iter().all(|id| !dead.contains(*id)),
            "{passed:?} has some of {dead:?}"
        );
        let transitions = context.model.machines.iter().flat_map(|own| own.transitions.rows());
        let dead = transitions.filter(|own| dead.contains(&own.id)).count();
        let missed = &listing.coverage.missed;
        let never = missed.iter().filter(|(.., why)| why == "no run takes it").count();
        prop_assert!(never <= dead && dead <= missed.len(), "{dead} are dead, but {missed:?}");
        Ok(dead == missed.len())
    });
}

/// The verdict on `log`, and where it is rejected.
fn traced(generator: &Generator, context: Context, log: &[String]) -> (Verdict, Option<usize>) {
    let conditions = Conditions { queue: generator.places, quiet: generator.quiet };
    let (hide_unlogged, anywhere, complete) = Default::default();
    let tracing =
        Tracing { hide_unlogged, anywhere, complete, keeps_rows: true, is_file: true, conditions };
    let mut read = |visit: &mut dyn FnMut(Record)| {
        log.iter().for_each(|name| visit(Record::Event { case: "1", name, line: 1, cells: &[] }));
        Ok(())
    };
    let report = trace(context, &Selection::default(), "log", &mut read, tracing).unwrap();
    (report.verdict(), report.results[0].traces.rows().next().unwrap().failed_at.map(|(at, _)| at))
}

#[test]
fn a_log_of_events_fits_just_where_some_run_has_it() {
    on_random_systems(50, 90, |generator, context, graph| {
        let mut log = graph.log_of_events(generator.chance(0.7), |count| generator.below(count));
        prop_assume!(!log.is_empty());
        if generator.chance(0.6) {
            let [one, other] = [(); 2].map(|()| generator.below(log.len()));
            log[one] = log[other].clone();
        }
        // A signal that no machine sends is an outside event, whatever it is called.
        let is_sent = |event: &String| {
            generator.lines.iter().any(|line| {
                let signal = event.split_once('.').unwrap().1;
                [" ", "("].iter().any(|after| line.contains(&format!("send {signal}{after}")))
            })
        };
        let expected = graph.misfit(&log, log.iter().any(is_sent));
        let (verdict, found) = traced(generator, context, &log);
        let usual = if expected.is_some() { Verdict::Violated } else { Verdict::Proved };
        prop_assert!(
            verdict == Verdict::Unknown || (verdict, found) == (usual, expected),
            "{verdict:?} at {found:?}, not {expected:?}: {log:?}"
        );
        Ok(verdict != Verdict::Unknown)
    });
}

#[test]
fn the_states_of_a_run_fit() {
    on_random_systems(40, 95, |generator, context, graph| {
        let log = graph.log_of_states(|count| generator.below(count));
        prop_assume!(!log.is_empty());
        let (verdict, found) = traced(generator, context, &log);
        prop_assert!(verdict != Verdict::Violated, "rejected at {found:?}: {log:?}");
        Ok(verdict == Verdict::Proved)
    });
}
