//! What an analyst sees of a set of use cases, in each format.

use serde_json::{Value as Json, json};

use crate::support::Folder;
use crate::use_case_commands::folder;

const SELL: &str = "UC2: Sell an item

Preceding: UC1

Main scenario:
1 The clerk looks the item up. #(include:UC3)
2 The clerk sells <b>it</b>. #(use:item)
";

const FIND: &str = "UC3: Find an item

Primary: false

Main scenario:
1 The system searches.
2 The system shows the item. #(create:item)

Variation: 2a There is no such item.
2a1 The system says so. #(mark:missing) #(abort)
";

const OPEN: &str = "UC1: Open the shop\n\nMain scenario:\n1 The clerk unlocks the door.\n";

pub fn shop() -> Folder {
    folder(&[OPEN, SELL, FIND])
}

fn lines(report: &str) -> Vec<String> {
    report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_run_is_told_under_its_use_cases_with_the_step_that_breaks_the_rule() {
    let report = shop().run("check set").out;
    let expected = [
        "UC2 Sell an item",
        "UC2.1 The clerk looks the item up.",
        "UC3.1 The system searches.",
        "UC3.2a [There is no such item.]",
        "UC3.2a1 The system says so. #mark:missing",
        "> UC2.2 The clerk sells <b>it</b>. #use:item",
        "^ the rule breaks here",
        "",
    ];
    assert!(lines(&report).windows(expected.len()).any(|own| own == expected), "{report}");
    assert!(lines(&report).contains(&"at set/2.uc:7".to_owned()), "{report}");
}

#[test]
fn a_long_run_is_shortened_and_keeps_its_tags_marks_and_branches() {
    let long = "界 and further words ".repeat(12);
    let step = |at: usize| match at {
        20 => format!("20 {long} #(open:door)\n"),
        40 => "40 Note it. #(mark:noted)\n".to_owned(),
        60 => "60 Open again. #(open:door)\n".to_owned(),
        _ => format!("{at} Walk on.\n"),
    };
    let steps: String = (1..=60).map(step).collect();
    let branch = "Extension: 50a It was noted.\n50a1 Look. #(guard:noted)\n50a2 Nod.\n50a3 Go.\n";
    let report =
        folder(&[&format!("UC1: Walk\n\nMain scenario:\n{steps}\n{branch}")]).run("check set").out;
    for kept in ["19 steps without", "UC1.20 ", "#mark:noted", "[It was noted.]", "Nod.", "UC1.60 "]
    {
        assert!(report.contains(kept), "{kept} in {report}");
    }
    assert!(!report.contains("UC1.30 "), "{report}");
    assert!(report.lines().all(|line| textwrap::core::display_width(line) <= 100), "{report}");
}

#[test]
fn programs_get_the_order_and_the_place_of_the_step() {
    let (folder, schema) = (shop(), include_str!("../../docs/schema.json"));
    let validator =
        jsonschema::validator_for(&serde_json::from_str::<Json>(schema).unwrap()).unwrap();
    let [check, inspect] =
        ["check", "inspect"].map(|own| folder.run(&format!("{own} set --format json")).json());
    assert!(validator.is_valid(&check) && validator.is_valid(&inspect));
    assert_eq!(check["results"][0]["kind"], "use-cases");
    let run = &check["results"][0]["findings"][0]["counterexample"];
    assert_eq!(run["order"], json!(["UC1", "UC2"]));
    let mut steps = run["steps"].as_array().unwrap().iter();
    let branch = steps.find(|step| step["node"] == "UC3.2a1").unwrap();
    assert_eq!((&branch["use_case"], &branch["flow"]), (&json!("UC2"), &json!("UC3.2a")));
    assert_eq!(
        inspect["use_cases"]["cases"][1],
        json!({
            "id": "UC2", "name": "Sell an item", "file": "set/2.uc", "line": 1, "primary": true,
            "preceding": ["UC1"], "includes": ["UC3"],
        })
    );
    let sarif = folder.run("check set --format sarif").json();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "set/2.uc" }, "region": { "startLine": 7 } })
    );
    for format in ["markdown", "junit", "sarif"] {
        assert!(
            folder
                .run(&format!("check set --format {format}"))
                .out
                .contains("the rule breaks here")
        );
    }
}

#[test]
fn inspect_shows_the_set_its_warnings_and_where_each_step_leads() {
    let folder = shop();
    folder.write("set/3.uc", FIND.replace("2a1", "2a4"));
    let report = folder.run("inspect set").out;
    for line in [
        "UC2 Sell an item yes UC1 UC3",
        "UC3 Find an item no - -",
        "1 The system searches. prose 2, 2a4",
    ] {
        assert!(lines(&report).contains(&line.to_owned()), "{line} in {report}");
    }
    assert!(report.contains("warning: set/3.uc:10"), "{report}");
}

#[test]
fn the_page_of_a_large_set_draws_only_what_the_findings_touch() {
    let folder = shop();
    let page = folder.run("check set --format html").out;
    assert_eq!(page.matches("<svg class=\"drawing\"").count(), 4);
    assert!(!page.contains("<b>it"));
    for at in 4..100 {
        folder.write(&format!("set/{at}.uc"), OPEN.replace("UC1", &format!("UC{at}")));
    }
    let page = folder.run("check set --format html").out;
    assert!(page.matches("<svg class=\"drawing\"").count() <= 4);
    assert!(page.contains("aria-label=\"UC3 Find an item\"") && page.contains("are not drawn"));
}

#[test]
fn the_marked_step_is_told_once_and_as_what_it_is() {
    assert!(!shop().run("check set").out.contains("breaks at"));
    let report = folder(&["UC1: Lend\n1 Start. #(open:loan)\n2 Leave.\n"]).run("check set").out;
    assert!(report.contains("^ the last step with one of the rule's tags"), "{report}");
    assert!(report.contains("breaks at the end of the run"), "{report}");
    assert_eq!(report.matches("UC1.1").count(), 1, "{report}");
}

#[test]
fn a_given_group_that_applies_to_nothing_is_warned_of() {
    let folder = folder(&["UC1: Lend\n1 Start. #(open:loan)\n2 End. #(close:loan)\n"]);
    folder.write("pay.tadl", "LTL G(bill -> F pay)");
    let report = folder.run("check set --rules pay.tadl").out;
    assert_eq!(report.matches("check nothing").count(), 1, "{report}");
    assert!(report.contains("warning[unknown-tag]: the rules for `bill`"), "{report}");
    folder.write("pay.tadl", "LTL G(close -> O open)\nLTL G(opn -> F close)");
    let report = folder.run("check set --rules pay.tadl").out;
    assert!(report.contains("the tag `opn`, which no step has"), "{report}");
}

#[test]
fn one_file_knows_of_a_mark_that_is_set_where_a_third_use_case_runs_the_setter() {
    let reader = "UC1: Leave\n1 Go.\n\nVariation: 1a Late.\n1a1 Pay a fine. #(guard:late)\n";
    let setter = "UC2: Note\nPrimary: false\n\n1 Note it. #(mark:late)\n";
    for third in ["UC3: Audit\n1 Look. #(include:UC2)\n", "UC3: Audit\nPreceding: UC2\n\n1 Look.\n"]
    {
        let report = folder(&[reader, setter, third]).run("paths set/1.uc").out;
        assert!(report.contains("path coverage: 2 of 2 targets"), "{report}");
    }
}
