//! The formats for reviewers, pipelines and auditors.

use serde_json::Value as Json;

use crate::support::{Folder, program, run};

const HOSTILE: &str = r#"</script><b>"&|=1+1"#;
const FAULTY: &str = "verify diagrams/cash_withdraw_faulty.xml specs/cash_withdraw.sofl";

/// A faulty diagram whose activity, action and question all bear the hostile name.
fn hostile() -> Folder {
    let sketch = format!(
        "activity ={HOSTILE}\nstart --> {HOSTILE} --> <> {HOSTILE} --[x > 0]--> y := x --> end\n<> {HOSTILE} --[else]--> y := 1 --> end"
    );
    let folder = Folder::with(&sketch, "process Main(x: int) y: int post y = x end_process");
    folder.write("g.toml", format!("[actions]\n'{HOSTILE}' = 'skip'"));
    folder
}

fn texts(xml: &str) -> String {
    let document = roxmltree::Document::parse(xml).unwrap();
    assert!(!document.descendants().any(|node| node.has_tag_name("b")));
    document.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text()).collect()
}

#[test]
fn a_hostile_name_stays_text_in_every_format() {
    let folder = hostile();
    let report = |format: &str| {
        folder.run(&format!("verify d.xml s.sofl --glossary g.toml --format {format}"))
    };
    assert!(report("table").out.contains(HOSTILE));
    assert_eq!(report("json").json()["results"][0]["paths"][0]["nodes"][1], HOSTILE);
    assert!(
        report("sarif").json()["runs"][0]["results"][0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains(HOSTILE)
    );
    assert!(texts(&report("junit").out).contains(HOSTILE));
    assert!(texts(&folder.run("paths d.xml --format svg").out).contains(HOSTILE));

    let html = report("html").out;
    assert_eq!((html.matches("</script>").count(), html.contains("<b>\"")), (1, false));
    assert!(html_escape::decode_html_entities(&html).contains(HOSTILE));

    let markdown = report("markdown").out;
    let unfenced: String = markdown.split("```").step_by(2).collect();
    assert!(
        !unfenced.contains("</script>")
            && html_escape::decode_html_entities(&unfenced).contains(HOSTILE)
    );
    assert!(
        unfenced
            .lines()
            .filter(|line| line.starts_with('|'))
            .all(|line| line.matches('|').count() == 5)
    );

    let table = folder.run("tests d.xml s.sofl --glossary g.toml --format csv").out;
    let rows: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(&rows[0][0], format!("'={HOSTILE}"));
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '@'])));
}

#[test]
fn the_lines_to_paste_stay_lines_in_html() {
    let folder =
        Folder::with("start --> Greet --> Wave --> end", "process Main() post true end_process");
    assert_eq!(folder.run("verify d.xml s.sofl --also html=r.html").exit, 3);
    let page = folder.read("r.html").replace("&#34;", "'");
    assert!(page.contains("<pre>'Greet' = 'skip'\n'Wave' = 'skip'</pre>"), "{page}");
}

#[test]
fn one_run_writes_several_reports() {
    let folder = hostile();
    let line = "verify d.xml s.sofl --glossary g.toml";
    let ran = folder.run(&format!("{line} --also sarif=r.sarif --also junit=r.xml"));
    assert_eq!((ran.exit, ran.out), (1, folder.run(line).out));
    assert_eq!(folder.read("r.sarif"), folder.run(&format!("{line} --format sarif")).out);
    assert!(folder.read("r.xml").contains(r#"failures="1""#));
    assert_eq!(folder.run(&format!("{line} --also html=s.sofl")).exit, 2);
    assert_eq!(folder.run(&format!("{line} --also html=r --output r")).exit, 2);
}

#[test]
fn a_fingerprint_survives_a_new_export_and_the_line_follows_it() {
    let folder = Folder::with(
        "start --> y := x + 1 --> end",
        "process Main(x: int) y: int post y = x end_process",
    );
    let result =
        || folder.run("verify d.xml s.sofl --format sarif").json()["runs"][0]["results"][0].clone();
    let line = |result: &Json| {
        result["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64().unwrap() as usize
    };
    let first = result();
    assert!(folder.read("d.xml").lines().nth(line(&first) - 1).unwrap().contains("y := x + 1"));
    folder.write("d.xml", folder.read("d.xml").replacen("?>", "?>\n\n", 1));
    let second = result();
    assert_eq!(
        (line(&second), &second["partialFingerprints"]),
        (line(&first) + 2, &first["partialFingerprints"])
    );
}

#[test]
fn activities_of_one_name_stay_apart_in_sarif_and_junit() {
    let stuck = "activity Pay\nstart --> <> d --[x > 0]--> end\n";
    let folder = Folder::with(&format!("{stuck}{stuck}activity Pay\nstart --> end"), "");
    let junit = folder.run("check d.xml --format junit").out;
    let document = roxmltree::Document::parse(&junit).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let names: std::collections::BTreeSet<_> = cases.map(|case| case.attribute("name")).collect();
    assert_eq!(names.len(), 3, "{junit}");

    let sarif = &folder.run("check d.xml --format sarif").json()["runs"][0];
    let hash = |at: usize| {
        sarif["results"][at]["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap()
    };
    assert_ne!(hash(0), hash(1));
    let rule = &sarif["tool"]["driver"]["rules"][0];
    let text = |part: &str| rule[part]["text"].as_str().unwrap();
    assert!(text("fullDescription").starts_with(text("shortDescription")));
}

#[test]
fn every_json_report_meets_the_published_schema() {
    let schema: Json = serde_json::from_str(include_str!("../../docs/schema.json")).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let pair = "diagrams/cash_withdraw.xml specs/cash_withdraw.sofl";
    for line in [
        format!("{FAULTY} --derivation"),
        "verify diagrams/fill_tank.xml specs/fill_tank.sofl".to_owned(),
        "verify diagrams/fill_tank.xml specs/fill_tank.sofl --solver random --samples 20"
            .to_owned(),
        "verify diagrams/car_park.xml specs/car_park.sofl".to_owned(),
        "verify none.xml none.sofl".to_owned(),
        "diff diagrams/ship_order.xml diagrams/ship_order_changed.xml".to_owned(),
        "inspect diagrams/car_park.xml".to_owned(),
        "scenarios specs/cash_withdraw.sofl".to_owned(),
        "paths diagrams/fill_tank.xml".to_owned(),
        format!("tests {pair}"),
        format!("run {pair} --set c=1 --set b=2 --set p=false"),
        format!("mutate {pair}"),
        "repair diagrams/cash_withdraw_faulty.xml specs/cash_withdraw.sofl".to_owned(),
        "repair diagrams/bike_hire_faulty".to_owned(),
        "draft diagrams/fill_tank.xml".to_owned(),
        "explain".to_owned(),
        "check diagrams/charge_car.xml".to_owned(),
        "check diagrams/lend_money.xml".to_owned(),
        "check diagrams/barrier_faulty.uml diagrams/barrier.uml".to_owned(),
        "inspect diagrams/barrier.uml".to_owned(),
        "run diagrams/barrier.uml --event Card".to_owned(),
        "trace diagrams/lend_money.xml LICENSE".to_owned(),
    ] {
        let report = run(&format!("{line} --format json")).json();
        let errors: Vec<String> = validator
            .iter_errors(&report)
            .map(|error| format!("{}: {error}", error.instance_path()))
            .collect();
        assert!(errors.is_empty(), "{line}: {errors:#?}");
    }
    let mut wrong = run(&format!("{FAULTY} --format json")).json();
    wrong["results"][0]["paths"][0]["match"] = "nearly".into();
    assert!(!validator.is_valid(&wrong));
}

#[test]
fn another_solver_confirms_the_emitted_obligations() {
    let answers = |line: &str| -> Option<Vec<String>> {
        let folder = Folder::new();
        run(&format!("{line} --emit-smt '{}'", folder.path().display()));
        let answer = |file: std::io::Result<std::fs::DirEntry>| {
            let output = program("cvc5")?.arg(file.unwrap().path()).output().unwrap();
            Some(String::from_utf8(output.stdout).unwrap().trim().to_owned())
        };
        folder.path().read_dir().unwrap().map(answer).collect()
    };
    for name in ["cash_withdraw", "buy_ticket", "check_out", "fill_tank", "car_park"] {
        let glossary =
            if name == "car_park" { "--glossary diagrams/car_park.glossary.toml" } else { "" };
        let Some(answers) =
            answers(&format!("verify diagrams/{name}.xml specs/{name}.sofl {glossary}"))
        else {
            return;
        };
        assert!(
            !answers.is_empty() && answers.iter().all(|answer| answer == "unsat"),
            "{name}: {answers:?}"
        );
    }
    assert!(answers(FAULTY).unwrap().contains(&"sat".to_owned()));
}

#[test]
fn the_withdrawal_may_pay_out_on_refusal() {
    let ran = run("mutate diagrams/cash_withdraw.xml specs/cash_withdraw.sofl --format json");
    let report = ran.json();
    let survivors = report["mutations"][0]["survivors"].as_array().unwrap();
    let paid = survivors
        .iter()
        .find(|survivor| survivor["slip"].as_str().unwrap().contains("r := c"))
        .expect(&ran.out);
    assert_eq!(
        (ran.exit, &paid["variable"], &paid["scenarios"][0]),
        (1, &"r".into(), &"FS2".into())
    );
}

#[test]
fn a_specification_that_fixes_every_result_lets_no_slip_through() {
    let folder = Folder::with(
        "start --> <> @d --[x >= 0]--> y := x --> end\n<> @d --[else]--> y := 0 - x --> end",
        "process Main(x: int) y: int post y = abs(x) end_process",
    );
    let ran = folder.run("mutate d.xml s.sofl --format json");
    let mutation = &ran.json()["mutations"][0];
    assert!(
        ran.exit == 0
            && mutation["caught"].as_u64() > Some(2)
            && mutation["harmless"].as_u64() > Some(0),
        "{}",
        ran.out
    );
}
