//! `run` on a system of state machines.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Ran};

const BARRIER: &str = include_str!("../../diagrams/sketches/barrier_faulty.sketch");

const TILL: &str = "machine Till
var sum = 0
signal Pay(amount, cash: Boolean, unused)
start --> Open --Pay [amount > 0 or cash] / sum := sum + amount--> <> c --[the drawer is full]--> Full
<> c --[else]--> Open
Full --after(5)--> Open
invariant Open : sum < 100";

/// With `answers` on its standard input, and its report in JSON.
fn answering(folder: &Folder, options: &str, answers: &str) -> Ran {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_pathproof"));
    command.current_dir(folder.path()).args(["run", "d.xml", "--format=json"]);
    let output =
        command.args(shlex::split(options).unwrap()).write_stdin(answers).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { exit: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn simulate(sketch: &str, options: &str, answers: &str) -> Ran {
    answering(&Folder::with(sketch, ""), options, answers)
}

fn states(report: &Json) -> Json {
    report["instances"].as_array().unwrap().iter().map(|own| own["states"][0].clone()).collect()
}

fn codes(report: &Json) -> Json {
    report["findings"].as_array().unwrap().iter().map(|own| own["code"].clone()).collect()
}

#[test]
fn numbers_from_the_menu_let_signals_cross_and_the_command_repeats_that() {
    let folder = Folder::with(BARRIER, "");
    let ran =
        answering(&folder, "", "\u{FEFF}card\r\n2\r\nback\r\n1\r\n2\r\n1\r\nquit\r\nCard\r\n");
    assert!(
        ran.err.contains("   1. Kiosk: Cancel, from outside\n   2. Barrier: AtTop, from outside\n")
    );
    let report = ran.json();
    assert_eq!((ran.exit, codes(&report)), (1, json!(["unexpected-signal"])), "{}", ran.err);
    assert_eq!(
        report["instances"][1],
        json!({ "name": "Barrier", "states": ["Up"], "queue": ["Close"] })
    );
    let command = report["command"].as_str().unwrap().replace("pathproof ", "");
    assert_eq!(folder.run(&format!("{command} --format json")).json()["steps"], report["steps"]);
}

#[test]
fn without_an_answer_the_machines_start() {
    let report = simulate(BARRIER, "", "").json();
    assert_eq!(states(&report), json!(["Idle", "Down"]));
    assert_eq!(report["offers"], json!(["Kiosk: Card, from outside"]));
}

#[test]
fn an_event_waits_for_the_machines() {
    let ran = simulate(BARRIER, "--event Card --event Barrier.AtTop", "");
    assert_eq!((ran.exit, states(&ran.json())), (0, json!(["Green", "Up"])));
}

#[test]
fn the_menu_asks_for_arguments_and_free_choices() {
    let ran = simulate(TILL, "", "\n1\n7\ntrue\n1\n");
    assert!(
        ran.err.contains("amount (int) = 7")
            && ran.err.contains("1. c -> Full [the drawer is full]"),
        "{}",
        ran.err
    );
    assert_eq!(
        (&ran.json()["final"], &ran.json()["inputs"]),
        (&json!({ "sum": "7" }), &json!(["7", true]))
    );
}

#[test]
fn a_script_gives_arguments_and_takes_options_in_turn() {
    let events = "--event 'Pay(60, true, 0)' --event 'after(5)' --event 'Pay(20 + 20, false)'";
    let ran = simulate(TILL, events, "");
    assert_eq!((ran.exit, codes(&ran.json())), (1, json!(["state-invariant"])), "{}", ran.screen());
    assert_eq!(ran.json()["final"]["sum"], "100");
}

#[test]
fn what_cannot_happen_is_an_error_that_says_why() {
    for (sketch, options, answers, error) in [
        (BARRIER, "--event Crad", "", "did you mean `Card`?"),
        (BARRIER, "--event Open", "", "`Open` is no outside event"),
        (BARRIER, "--event AtTop", "", "what can happen is `Kiosk: Card, from outside`"),
        (BARRIER, "--choose 1,7", "", "`--choose` asks for step 7 of 2"),
        (BARRIER, "--choose 1x999999999999", "", "more than"),
        (BARRIER, "--set n=1", "", "`n` is no shared variable"),
        (BARRIER, "", "9\n", "type a number from 1 to 2"),
        (TILL, "--event 'Pay(1)'", "", "`Pay` has 2 arguments"),
        (TILL, "--event 'Pay(1, 2)'", "", "`2` is not a value of `bool`"),
        (TILL, "--event 'Pay(0, false)'", "", "its guard is false"),
        (TILL, "--event Pay", "", "a value for `amount: int`, and none is left"),
        (TILL, "", "\n1\n", "the input ends in the middle of a step"),
        (
            "machine A\nstart --> X\nmachine B\nstart --> Y",
            "",
            "",
            "one of `A`, `B` with `--machine`",
        ),
        ("start --> end", "--event Go", "", "`--event` is for state machines"),
    ] {
        let ran = simulate(sketch, options, answers);
        let words = ran.err.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(ran.exit == 2 && words.contains(error), "{options}: {}", ran.err);
    }
}

#[test]
fn a_standstill_is_a_deadlock_unless_the_machine_may_rest() {
    let sketch = "machine A\nstart --> Idle --Go--> Stuck --[false]--> Idle";
    assert_eq!(codes(&simulate(sketch, "--event Go", "").json()), json!(["deadlock"]));
    let report = simulate(&format!("{sketch}\nnote Stuck : #end"), "--event Go", "").json();
    assert_eq!((codes(&report), &report["finished"]), (json!([]), &json!(true)));
}

#[test]
fn a_replay_keeps_the_options_and_the_rules_of_its_check() {
    let folder = Folder::with(
        "machine A\nstart --> Off --X--> On --X--> Off\nmachine B\nstart --> Off --Y--> On --Y--> Off",
        "",
    );
    folder.write("r.txt", "never in(A.On) and in(B.On)");
    let report =
        folder.run("check d.xml --rules r.txt --queue 2 --outside quiet --format json").json();
    let command =
        report["results"][0]["findings"][0]["counterexample"]["command"].as_str().unwrap();
    let options = command.strip_prefix("pathproof run d.xml ").unwrap();
    assert!(
        options.starts_with("--machine A --rules r.txt --queue 2 --outside quiet --choose"),
        "{options}"
    );
    assert_eq!(codes(&answering(&folder, options, "").json()), json!(["temporal"]));
}

#[test]
fn a_queue_that_only_a_hurried_outside_fills_is_no_fault() {
    let sketch = "machine A\nstart --> S --Go / send X to B--> S\nmachine B\nstart --> T --X--> T";
    let ran = simulate(sketch, "--queue 1 --choose 1,1,1", "");
    assert_eq!((ran.exit, codes(&ran.json())), (3, json!(["limit"])));
    let twice = sketch.replace("send X to B", "send X to B; send X to B");
    assert_eq!(
        codes(&simulate(&twice, "--queue 1 --event Go", "").json()),
        json!(["queue-overflow"])
    );
}

#[test]
fn a_fault_after_code_that_was_not_understood_is_unknown() {
    let sketch = "machine A\nvar x = 0\nstart --> S --Go / x = selfTest();--> T --Go--> T\ninvariant T : x = 0";
    let ran = simulate(sketch, "--event Go --input 1", "");
    assert_eq!((ran.exit, codes(&ran.json())), (3, json!(["unsupported"])), "{}", ran.screen());
}

#[test]
fn an_invariant_over_an_outside_input_is_replayed_with_its_value() {
    let folder =
        Folder::with("machine A\nstart --> S --Go [level > 3]--> S\ninvariant S : level < 7", "");
    let report = folder.run("check d.xml --format json").json();
    let command =
        report["results"][0]["findings"][0]["counterexample"]["command"].as_str().unwrap();
    let again = answering(&folder, command.strip_prefix("pathproof run d.xml ").unwrap(), "");
    assert_eq!(codes(&again.json()), json!(["state-invariant"]), "{command}");
}

#[test]
fn a_deadlock_shows_while_a_machine_that_cannot_end_it_goes_on() {
    let sketch = "machine A\nstart --> Off --Wake--> Asks --Yes / send Ok to B--> Off\n\
                  machine B\nstart --> Off --Wake--> Asks --Ok / send Yes to A--> Off\n\
                  machine Clock\nstart --> New --Go / send Wake to A; send Wake to B--> Runs --Tick--> Runs";
    let report = simulate(sketch, "--event Go --event Tick", "").json();
    assert_eq!(codes(&report), json!(["deadlock"]));
    assert_eq!(report["findings"][0]["message"], "`A`, `B` can never take another transition");
    let rescued = sketch.replace("--Tick-->", "--Tick / send Yes to A-->");
    assert_eq!(codes(&simulate(&rescued, "--event Go", "").json()), json!([]));
}
