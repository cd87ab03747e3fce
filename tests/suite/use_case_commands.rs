//! One use case as an activity, under each command that takes one.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Ran};

const PAY: &str = "UC1: Pay a bill

Main scenario:
1 The clerk checks the customer. #(include:UC2)
2 The system takes the amount.
3 The system prints a receipt.

Variation: 2a amount > limit
2a1 Step: paid := true
2a2 The clerk gives up. #(abort)
";

const CHECK: &str = "UC2: Check the customer

Primary: false

Main scenario:
1 The clerk looks at the card.
";

const SPEC: &str = "process pay_a_bill(amount: nat0, limit: nat0) paid: bool
post paid <=> amount <= limit
end_process";

const GLOSSARY: &str = r#"[actions]
"The clerk checks the customer." = "skip"
"UC2.1" = "paid := false"
"UC1.2" = "paid := true"
"UC1.3" = "skip"
"UC1.2a1" = "skip"
"UC1.2a2" = "skip"
[guards]
"UC1.2a" = "amount > limit"
"#;

pub fn folder(cases: &[&str]) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path().join("set")).unwrap();
    for (at, text) in cases.iter().enumerate() {
        folder.write(&format!("set/{}.uc", at + 1), text);
    }
    folder
}

fn paying() -> Folder {
    let folder = folder(&[PAY, CHECK]);
    folder.write("s.sofl", SPEC).write("g.toml", GLOSSARY);
    folder
}

fn nodes(steps: &Json) -> Vec<&str> {
    let ids = steps.as_array().unwrap().iter().map(|step| step["node"].as_str().unwrap());
    ids.filter(|id| id.ends_with(|sign: char| sign.is_ascii_digit()) && !id.contains('-')).collect()
}

#[track_caller]
fn expect(ran: &Ran, exit: i32, says: &str) {
    let words = ran.screen().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(ran.exit == exit && words.contains(says), "{}", ran.screen());
}

fn traced(folder: &Folder, model: &str, events: &[&str]) -> i32 {
    let rows: String = events.iter().map(|event| format!("1,\"{event}\"\n")).collect();
    folder.write("log.csv", format!("case,activity\n{rows}"));
    folder.run(&format!("trace {model} log.csv --complete")).exit
}

#[test]
fn a_glossary_explains_steps_by_text_or_id_and_a_process_pairs_by_name_or_id() {
    let folder = paying();
    expect(&folder.run("verify set s.sofl --glossary g.toml"), 0, "`Pay a bill` meets");
    let two = format!(
        "{}\nprocess UC2() paid: bool post not paid end_process",
        SPEC.replace("pay_a_bill", "uc1")
    );
    folder.write("s.sofl", two);
    expect(&folder.run("verify set s.sofl --glossary g.toml"), 0, "2 of 2 processes proved");
}

#[test]
fn a_fault_names_the_file_of_its_step_and_its_command_repeats_it() {
    let folder = paying();
    folder.write("g.toml", GLOSSARY.replace("paid := false", "paid := 1 div limit > 1"));
    let report = folder.run("verify set s.sofl --glossary g.toml --format json").json();
    let findings = report["results"][0]["findings"].as_array().unwrap();
    let fault = findings.iter().find(|own| own["nodes"][0] == "UC2.1").unwrap();
    assert_eq!((&fault["file"], &fault["line"]), (&json!("set/2.uc"), &json!(6)));
    let command = fault["counterexample"]["command"].as_str().unwrap();
    assert_eq!(folder.run(command.strip_prefix("pathproof ").unwrap()).exit, 1);
}

#[test]
fn a_step_or_a_condition_is_prose_whatever_it_looks_like() {
    let texts =
        ["x := 1", "assert false", "Check: a = b = c", "while x++ > 0;", "output y", "else", "yes"];
    for text in texts {
        let case =
            format!("UC1: A\n\nMain scenario:\n1 {text}\n\nExtension: 1a {text}\n1a1 Stop.\n");
        let folder = folder(&[&case]);
        let activity = &folder.run("inspect set --format json").json()["activities"][0];
        let reading = |list: &str, id: &str| {
            let all = activity[list].as_array().unwrap();
            all.iter().find(|own| own["id"] == id).unwrap()["reading"]["kind"].clone()
        };
        assert_eq!([reading("nodes", "UC1.1"), reading("edges", "UC1.1a")], ["prose"; 2], "{text}");
        assert_eq!(
            (&activity["findings"], &activity["errors"]),
            (&json!([]), &json!([])),
            "{text}"
        );
    }
}

#[test]
fn an_unexplained_step_keeps_a_proof_from_being_one_though_it_includes() {
    let folder = paying();
    folder.write("g.toml", GLOSSARY.replace("\"The clerk checks the customer.\" = \"skip\"\n", ""));
    expect(&folder.run("verify set s.sofl --glossary g.toml"), 3, "informal-action");
}

#[test]
fn paths_run_and_tests_go_through_an_include_and_a_branch() {
    let folder = paying();
    let listing = folder.run("paths set --activity uc1 --format json").json();
    let tests = listing["results"][0]["tests"].as_array().unwrap();
    let mut paths: Vec<_> = tests.iter().map(|test| nodes(&test["steps"])).collect();
    paths.sort();
    let refused = ["UC1.1", "UC2.1", "UC1.2a1", "UC1.2a2"];
    assert_eq!(paths, [["UC1.1", "UC2.1", "UC1.2", "UC1.3"], refused]);
    let run = folder.run("run set --activity 'pay a bill' --choose 2 --format json").json();
    assert_eq!(nodes(&run["steps"]), refused);
    let cases = folder.run("tests set s.sofl --glossary g.toml --format json").json();
    let cases = cases["results"][0]["tests"].as_array().unwrap();
    for paid in [true, false] {
        assert!(cases.iter().any(|case| case["expected"]["paid"] == paid));
    }
}

#[test]
fn a_log_names_a_step_by_its_text_or_its_id() {
    let folder = paying();
    let log = ["UC1.1", "The clerk looks at the card.", "Step: paid := true", "uc1.2a2"];
    assert_eq!(traced(&folder, "set", &log), 0);
    assert_eq!(traced(&folder, "set", &["UC1.1", "UC2.1", "UC1.2", "UC1.2a1", "UC1.2a2"]), 1);
}

#[test]
fn init_lists_the_steps_and_conditions_of_the_use_cases() {
    let folder = folder(&[PAY, CHECK]);
    expect(&folder.run("init set"), 0, "pathproof gate");
    let glossary = folder.read("set.glossary.toml");
    for key in ["amount > limit", "Step: paid := true", "The clerk looks at the card."] {
        assert!(glossary.contains(&format!("\"{key}\" = \"?\"")), "{glossary}");
    }
    assert_eq!(folder.read("set.sofl").matches("\nprocess ").count(), 1);
}

const RETRY: &str = "UC1: Retry

Main scenario:
1 Start. #(mark:fresh)
2 Try.
3 Finish.

Extension: 2a It is the first try.
2a1 Note it. #(guard:fresh & !(banned | late)) #(unmark:fresh) #(goto:2)

Extension: 2b It fails.
2b1 Complain.
";

const BAN: &str = "UC2: Ban\n\nMain scenario:\n1 Ban the user. #(mark:banned) #(unmark:late)\n";

#[test]
fn a_true_guard_forces_its_branch_and_prose_changes_no_mark() {
    let later = BAN.replace("Main", "Preceding: UC1\n\nMain");
    let folder = folder(&[RETRY, &later]);
    let accepts = |log: &[&str]| traced(&folder, "set --activity UC1", log) == 0;
    assert!(accepts(&["Start.", "Try.", "Note it.", "Try.", "Finish."]));
    assert!(accepts(&["Start.", "Try.", "Note it.", "Try.", "Complain.", "Finish."]));
    assert!(!accepts(&["Start.", "Try.", "Finish."]));
    assert!(!accepts(&["Start.", "Try.", "Complain.", "Finish."]));
    assert!(!accepts(&["Start.", "Try.", "Note it.", "Try.", "Note it.", "Try.", "Finish."]));
}

#[test]
fn a_test_path_heeds_the_marks() {
    let folder = folder(&[RETRY, &BAN.replace("Main", "Preceding: UC1\n\nMain")]);
    let listing = folder.run("paths set --activity UC1 --format json").json();
    let tests = listing["results"][0]["tests"].as_array().unwrap();
    let paths: std::collections::BTreeSet<_> =
        tests.iter().map(|test| nodes(&test["steps"]).join(" ")).collect();
    let start = "UC1.1 UC1.2 UC1.2a1 UC1.2";
    assert_eq!(Vec::from_iter(paths), [format!("{start} UC1.2b1 UC1.3"), format!("{start} UC1.3")]);
}

#[test]
fn a_mark_that_may_be_set_before_starts_with_either_value() {
    let folder = folder(&[RETRY, BAN]);
    assert_eq!(traced(&folder, "set --activity UC1", &["Start.", "Try.", "Finish."]), 0);
    folder.write("s.sofl", "process retry() noted: bool post noted end_process");
    folder.write("g.toml", "[actions]\n'Start.' = 'noted := false'\n'Note it.' = 'noted := true'\n[guards]\n'It fails.' = 'false'");
    let report =
        folder.run("verify set s.sofl --glossary g.toml --prose skip --format json").json();
    assert_eq!(report["verdict"], "violated");
    let run = &report["results"][0]["findings"][0]["counterexample"];
    assert_eq!(run["initial"], json!({ "#banned": true }));
    assert_eq!(
        folder.run(run["command"].as_str().unwrap().strip_prefix("pathproof ").unwrap()).exit,
        1
    );
    folder.write("set/2.uc", BAN.replace("Main", "Preceding: UC1\n\nMain"));
    expect(&folder.run("verify set s.sofl --glossary g.toml --prose skip"), 0, "proved");
}

/// An export of Enterprise Architect with one use case, whose second step has a branch called `branch`.
fn exported(branch: &str) -> Folder {
    let folder = Folder::new();
    let model = format!(
        r#"<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
<uml:Model xmi:type="uml:Model" name="EA_Model"><packagedElement xmi:type="uml:UseCase" xmi:id="EAID_U" name="Count"/></uml:Model>
<xmi:Extension extender="Enterprise Architect"><elements>
<element xmi:idref="EAID_U" xmi:type="uml:UseCase" name="Count"><properties sType="UseCase"/>
<EAModel.scenario>
<EAScenario name="Basic" type="Basic Path" weight="1" xmi:id="EAID_A"><EAScenarioContent><path>
<step name="Reset" guid="{{S1}}" level="1"/>
<step name="Add one" guid="{{S2}}" level="2"><extension level="2a" guid="{{B}}" join="End"/></step>
</path></EAScenarioContent></EAScenario>
<EAScenario name="{branch}" type="Alternate" weight="2" xmi:id="EAID_B"><EAScenarioContent><path>
<step name="Add ten" guid="{{S3}}" level="1"/>
</path></EAScenarioContent></EAScenario>
</EAModel.scenario></element></elements></xmi:Extension></xmi:XMI>"#
    );
    let glossary = "[actions]\nReset = 'n := 0'\n'Add one' = 'n := n + 1'\n'Add ten' = 'n := n + 10'\n[guards]\nBig = 'big'";
    folder.write("m.xml", model).write("g.toml", glossary);
    folder
}

#[test]
fn a_verdict_on_an_open_branch_holds_both_ways_or_is_unknown() {
    let verdict = |branch: &str, post: &str| {
        let folder = exported(branch);
        folder.write("s.sofl", format!("process count(big: bool) n: int post big and {post} or not big and n = 1 end_process"));
        let of = |command: &str| {
            let line = format!("{command} m.xml s.sofl --glossary g.toml --format json");
            folder.run(&line).json()["results"][0]["verdict"].clone()
        };
        assert_eq!(of("verify"), of("tests"));
        of("verify")
    };
    assert_eq!(verdict("Big", "n >= 10"), "proved");
    assert_eq!(verdict("Big", "n = 10"), "unknown");
    assert_eq!(verdict("Big", "n = 11"), "unknown");
    assert_eq!(verdict("Big", "n = 12"), "violated");
    assert_eq!(verdict("Big #variation", "n = 10"), "proved");
    assert_eq!(verdict("Big #extension", "n = 10"), "violated");
}

#[test]
fn check_reports_a_fault_of_one_use_case_only_if_every_reading_has_it() {
    let folder = exported("Big");
    let verdict = |claim: &str| {
        let steps = format!("Reset = 'n := 0'\n'Add one' = 'n := 1'\n'Add ten' = 'assert {claim}'");
        folder.write("g.toml", format!("[actions]\n{steps}"));
        folder.run("check m.xml --glossary g.toml --format json").json()["verdict"].clone()
    };
    assert_eq!(
        ["n < 2", "n = 0", "n = 1", "n = 2"].map(verdict),
        ["proved", "unknown", "unknown", "violated"]
    );
}

#[test]
fn a_tag_in_the_glossary_is_not_dropped_in_silence() {
    let folder = paying();
    folder.write("g.toml", "[tags]\n'UC1.2' = '#use:x'");
    expect(&folder.run("check set --glossary g.toml"), 2, "write them in its step");
}

/// A model with the diagram `sketch`, and with the use case `case` beside it.
fn beside(sketch: &str, spec: &str, case: &str) -> crate::support::Job {
    let mut job = crate::support::Job::new(sketch, spec);
    let source = pathproof::base::Source::new("a.uc", case);
    let read = pathproof::import::use_cases::read("set", &[source]).unwrap();
    job.model.activities.extend(read.activities);
    job.model.use_cases = read.use_cases;
    job
}

#[test]
fn a_use_case_takes_no_process_from_a_diagram() {
    let case = "UC1: Count\n\nMain scenario:\n1 Count.\n";
    let count = "process count() n: int post n = 1 end_process";
    let both = format!("{count}\nprocess main() n: int post n = 1 end_process");
    let diagrams = [
        ("activity Other\nstart --> n := 1 --> end", count),
        ("activity Count\nstart --> n := 1 --> end", count),
        ("activity Main\nstart --> call Count --> end\nactivity Count", &both),
    ];
    for (sketch, spec) in diagrams {
        let report = beside(sketch, spec, case).verify(&Default::default()).unwrap();
        assert_eq!(report.verdict().name(), "proved", "{sketch}");
        assert!(report.results.len() == 1 && report.unpaired.is_empty(), "{sketch}");
    }
}

#[test]
fn each_command_says_why_the_only_use_cases_of_a_file_cannot_be_used() {
    let folder = exported("Big");
    folder.write("m.xml", folder.read("m.xml").replace("Reset", "Reset #(abort)"));
    folder.write("s.sofl", SPEC).write("log.csv", "case,activity\n1,Reset\n");
    for line in [
        "paths m.xml",
        "run m.xml",
        "init m.xml",
        "tests m.xml s.sofl",
        "verify m.xml s.sofl",
        "trace m.xml log.csv",
    ] {
        expect(&folder.run(line), 2, "`abort` stands in a main scenario");
    }
    expect(&folder.run("inspect m.xml"), 0, "`abort` stands in a main scenario");
}

#[test]
fn a_log_of_either_reading_is_accepted() {
    let folder = exported("Big");
    assert_eq!(traced(&folder, "m.xml", &["Reset", "Add ten"]), 0);
    assert_eq!(traced(&folder, "m.xml", &["Reset", "Add one", "Add ten"]), 0);
    assert_eq!(traced(&folder, "m.xml", &["Reset", "Add ten", "Add one"]), 1);
}
