//! A team adopts the gate, and a change goes through review, in a repository of its own.

use crate::diff_command::git;
use crate::gate::{STUCK, draw, expect};
use crate::support::{Dialect, Folder, Sketch, program};

const QUOTE: &str = "activity Quote
start --> <> size --[total >= 1000]--> fee := 0 --> end
<> size --[else]--> fee := 5 --> end";
const SPEC: &str = "process Quote(total: nat0) fee: int
post total >= 1000 and fee = 0 or total < 1000 and fee = 5 end_process";
const PROJECT: &str = "version = 1
[[model]]
diagram = 'models/quote.xml'
spec = 'quote.sofl'
[[model]]
diagram = 'models/old/*.xml'";

#[test]
fn adopt_rename_break_compare_and_repair() {
    if program("git").is_none() {
        return;
    }
    let folder = Folder::new();
    let commit = || ["add .", "commit -q -m change"].map(|line| git(&folder, line));
    git(&folder, "init -q");
    folder.write("pathproof.toml", PROJECT).write("quote.sofl", SPEC);
    draw(&folder, "models/quote.xml", QUOTE);
    draw(&folder, "models/old/order.xml", STUCK);
    expect(&folder.run("gate"), 1, "error[deadlock]");
    expect(&folder.run("gate --update-baseline"), 0, "1 known finding");
    expect(&folder.run("gate"), 0, "The gate passes: 0 new findings, 1 known.");
    commit();

    let renamed = Sketch::parse(&STUCK.replace("activity Order", "activity Take an order"));
    let exported = String::from_utf8(renamed.export(Dialect::Xmi11)).unwrap();
    folder.write("models/old/order.xml", exported.replace("EAID_", "EAID_NEW"));
    expect(&folder.run("gate"), 0, "The gate passes: 0 new findings, 1 known.");
    commit();

    let faulty = QUOTE.replace(">=", ">");
    draw(&folder, "models/quote.xml", &faulty);
    expect(&folder.run("gate"), 1, "The gate fails: 1 new finding, 1 known.");
    let ran = folder.run("diff --base HEAD --format json");
    let finding = &ran.json()["results"][0]["findings"][0];
    assert_eq!((ran.exit, &finding["code"]), (1, &"changed-result".into()));
    assert_eq!(finding["counterexample"]["initial"]["total"], "1000");

    let report = folder.run("repair models/quote.xml quote.sofl --format json").json();
    let edits = report["results"][0]["repairs"][0]["edits"].as_array().unwrap();
    let apply = |sketch: String, edit: &serde_json::Value| {
        sketch.replace(edit["from"].as_str().unwrap(), edit["to"].as_str().unwrap())
    };
    draw(&folder, "models/quote.xml", &edits.iter().fold(faulty, apply));
    expect(&folder.run("gate"), 0, "The gate passes: 0 new findings, 1 known.");
    assert_eq!(folder.run("diff --base HEAD").exit, 0);
}
