//! `paths`, `tests` and `run`.

use serde_json::{Value as Json, json};

use crate::support::{Folder, run};

const COUNT: &str = "start --> i := 0 --> <> i < n? --[yes]--> i++ --> <> i < n? --[no]--> end";
const UP_TO_NINE: &str = "process Main(n: nat0) i: nat0 pre n <= 9 post i = n end_process";

fn column(report: &Json, pick: impl Fn(&Json) -> Json) -> Json {
    report["results"][0]["tests"].as_array().unwrap().iter().map(pick).collect()
}

fn passes(test: &Json) -> Json {
    test["nodes"].as_array().unwrap().iter().filter(|node| *node == "i++").count().into()
}

#[test]
fn a_loop_is_expanded_to_its_boundary_passes() {
    let folder = Folder::with(COUNT, UP_TO_NINE);
    assert_eq!(
        column(&folder.run("paths d.xml --passes 10 --format json").json(), passes),
        json!([0, 1, 2, 5, 9, 10, 11])
    );
    let feasible = folder.run("paths d.xml s.sofl --format json").json();
    assert_eq!(column(&feasible, passes), json!([0, 1, 2, 4, 8, 9]));
    assert_eq!(
        feasible["results"][0]["coverage"]["missed"],
        json!([{ "target": "10 passes of B1", "reason": "no valid input leads there" }])
    );
}

#[test]
fn each_criterion_has_its_own_targets() {
    let sketch = "start --> <> a --> A --> <> b --> B --> end\n<> a --> <> b\n<> b --> end";
    let coverage = |criterion| {
        let report = Folder::with(sketch, "")
            .run(&format!("paths d.xml --coverage {criterion} --format json"))
            .json();
        let coverage = &report["results"][0]["coverage"];
        assert_eq!(coverage["covered"], coverage["targets"]);
        coverage["targets"].as_str().unwrap().to_owned()
    };
    assert_eq!(["action", "branch", "edge", "path"].map(coverage), ["2", "4", "7", "4"]);
}

#[test]
fn cases_lie_on_both_sides_of_each_boundary() {
    let report = run("tests diagrams/buy_ticket.xml specs/buy_ticket.sofl --format json").json();
    assert_eq!(
        column(&report, |test| json!([test["inputs"]["age"], test["expected"]["price"]])),
        json!([["1", "0"], ["6", "0"], ["7", "10"]])
    );
}

#[test]
fn a_faulty_diagram_does_not_supply_the_expected_results() {
    let ran = run("tests diagrams/cash_withdraw_faulty.xml specs/cash_withdraw.sofl --format json");
    let report = ran.json();
    let failing = report["results"][0]["tests"]
        .as_array()
        .unwrap()
        .iter()
        .find(|test| test["fault"].is_string())
        .unwrap();
    assert_eq!(
        (ran.exit, &failing["inputs"]["c"], &failing["expected"]["r"], &failing["expected"]["b"]),
        (1, &json!("1"), &json!("1"), &json!("0"))
    );
}

#[test]
fn a_case_expects_only_what_the_specification_demands() {
    let folder = Folder::with(
        "start --> fee := 7; twice := 2 * n; log := 0; half := n --> end",
        "process Main(n: nat) fee, twice, half: nat ext wr log: int
         post fee > n - n and twice = 2 * n and half + half = twice end_process",
    );
    let ran = folder.run("tests d.xml s.sofl --format json");
    assert_eq!(
        (ran.exit, column(&ran.json(), |test| json!([test["expected"], test["condition"]]))),
        (0, json!([[{ "twice": "2", "half": "1" }, "fee > 0"]]))
    );
    assert!(folder.run("tests d.xml s.sofl").out.contains("twice = 2, half = 1; fee > 0"));
    let csv = folder.run("tests d.xml s.sofl --format csv").out;
    assert!(csv.contains(r#""out:half","condition""#) && csv.contains(r#"2,1,"fee > 0""#), "{csv}");
}

#[test]
fn collections_and_ports_are_expected_too() {
    let folder = Folder::with(
        "start --> all := union(s, {n}) --> end",
        "process Main(n: nat, s: set of nat) all: set of nat | error: bool
         pre s = {5} post all = union(s, {n}) end_process",
    );
    let report = folder.run("tests d.xml s.sofl --format json").json();
    let test = &report["results"][0]["tests"][0];
    assert_eq!(
        (&test["expected"], &test["condition"]),
        (&json!({ "all": "{1, 5}" }), &json!("not bound(error)"))
    );
}

#[test]
fn a_fault_that_no_case_shows_still_fails() {
    let folder = Folder::with(
        "start --> y := x mod 1000 --> end",
        "process Main(x: nat) y: int post y = x end_process",
    );
    let ran = folder.run("tests d.xml s.sofl --format json");
    let report = ran.json();
    assert_eq!(column(&report, |test| test["fault"].clone()), json!([null]));
    let finding = &report["results"][0]["findings"][0];
    assert_eq!((ran.exit, &finding["counterexample"]["initial"]["x"]), (1, &json!("1000")));
}

#[test]
fn scenarios_blames_only_a_real_contradiction() {
    let findings = |post: &str| {
        let spec = format!("process Main(paid, held: bool) sent: bool post {post} end_process");
        let report = Folder::with(COUNT, &spec).run("scenarios s.sofl --format json").out;
        report.matches("no diagram can meet").count()
    };
    assert_eq!(
        findings("(sent => paid) and (sent => not held) and (paid and not held => sent)"),
        0
    );
    assert_eq!(findings("(sent => not held) and (paid => sent)"), 1);
}

#[test]
fn a_target_past_the_unrolling_is_still_reached() {
    let folder = Folder::with(
        &COUNT.replace("i < n", "i < 500").replace("--> end", "--> Done --> end"),
        "process Main() i: nat post i = 500 end_process",
    );
    let report = folder.run("tests d.xml s.sofl --coverage action --format json").json();
    assert_eq!(column(&report, |test| test["expected"].clone()), json!([{ "i": "500" }]));
}

#[test]
fn a_csv_cell_is_never_a_formula() {
    let folder = Folder::with(
        "activity =1+1\nstart --> y := -x --> end",
        "process P(x: nat) y: int post y = -x end_process",
    );
    let out = folder.run("tests d.xml s.sofl --format csv").out;
    let row = out.lines().nth(1).unwrap();
    assert!(row.starts_with("\"'=1+1\",\"T1\",\"P1\",\"FS1\",1,-1,"), "{row}");
}

#[test]
fn a_run_takes_its_choices_and_inputs_from_the_arguments() {
    let sketch = "start --> input z --> <> @d --> y := z --> end\n<> @d --> y := -z --> end";
    let folder =
        Folder::with(sketch, "process Main(size: {<s>, <l>}) y: int post y > 0 end_process");
    let result = |more: &str| {
        let ran = folder.run(&format!("run d.xml s.sofl --set size=l {more} --format json"));
        (ran.exit, ran.json()["final"]["y"].clone())
    };
    assert_eq!(result("--input -4 --choose 2"), (0, json!("4")));
    assert_eq!(result("--input -4 --choose 1"), (1, json!("-4")));
    assert_eq!(result("--input 4 --choose 3"), (2, Json::Null));
    assert_eq!(result("--input 0.5"), (2, Json::Null));
    assert_eq!(result(""), (2, Json::Null));
}

#[test]
fn a_run_outside_the_precondition_is_no_fault() {
    let ran = Folder::with(COUNT, &UP_TO_NINE.replace("i = n", "i = n and i < 10"))
        .run("run d.xml s.sofl --set n=12 --format json");
    assert_eq!((ran.exit, &ran.json()["findings"][0]["code"]), (3, &json!("outside-precondition")));
}

#[test]
fn a_run_without_a_specification_infers_its_inputs() {
    let ran = Folder::with(
        "start --> <> tier = <gold> and not late? --[yes]--> fee := rate * 2 --> end",
        "",
    )
    .run("run d.xml");
    assert!(
        ran.err.contains("`tier: {<gold>, <any other>}`")
            && ran.err.contains("`late: bool`")
            && ran.err.contains("`rate: int`"),
        "{}",
        ran.err
    );
}
