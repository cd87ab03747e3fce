//! What users read. After a deliberate change, run with `INSTA_UPDATE=always` and read the diff.

use insta::assert_snapshot;

use crate::support::{Dialect, Folder, Sketch, run};

fn example(command: &str, diagram: &str, more: &str) -> String {
    run(&format!(
        "{command} diagrams/{diagram}.xml specs/{}.sofl {more}",
        diagram.trim_end_matches("_faulty")
    ))
    .screen()
}

#[test]
fn the_examples_are_their_sketches() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("diagrams");
    for path in folder.join("sketches").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let sketch = Sketch::parse(&std::fs::read_to_string(&path).unwrap());
        let ending = if sketch.machines.is_empty() { "xml" } else { "uml" };
        let notation = crate::support::machines::uml::notation(&sketch);
        let notation = notation.map(|text| ("notation", text.into_bytes()));
        for (ending, exported) in
            notation.into_iter().chain([(ending, sketch.export(Dialect::Xmi21))])
        {
            let file = folder.join(path.file_name().unwrap()).with_extension(ending);
            if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always")
                && std::fs::read(&file).ok().as_ref() != Some(&exported)
            {
                std::fs::write(&file, &exported).unwrap();
            }
            assert!(std::fs::read(&file).unwrap() == exported, "{} is out of date", file.display());
        }
    }
}

#[test]
fn verify() {
    assert_snapshot!("fault", example("verify", "cash_withdraw_faulty", ""));
    assert_snapshot!(
        "fault_json",
        example("verify", "cash_withdraw_faulty", "--format json --max-paths 1")
    );
    assert_snapshot!("derivation", example("verify", "cash_withdraw", "--derivation --path P4"));
    assert_snapshot!("prose", example("verify", "car_park", ""));
    assert_snapshot!(
        "glossary",
        example("verify", "car_park", "--glossary diagrams/car_park.glossary.toml")
    );
    assert_snapshot!("loop", example("verify", "fill_tank", ""));
    assert_snapshot!("schedule", example("verify", "book_seats", ""));
    assert_snapshot!("calls", example("verify", "check_out", ""));
}

#[test]
fn the_other_commands() {
    assert_snapshot!(
        "inspect",
        example("inspect", "car_park", "--glossary diagrams/car_park.glossary.toml")
    );
    assert_snapshot!("paths", run("paths diagrams/fill_tank.xml --passes 4").screen());
    assert_snapshot!("tests", example("tests", "cash_withdraw", ""));
    assert_snapshot!("run", example("run", "fill_tank", "--set capacity=12 --set level=1"));
}

#[test]
fn scenarios() {
    let spec = "process fee(age: nat) fee: nat0\npost age < 18 and fee = 0 or age > 18 and fee = 9 or age >= 65 and fee = 4\nend_process";
    assert_snapshot!(
        "scenarios",
        Folder::new().write("s.sofl", spec).run("scenarios s.sofl").screen()
    );
}

#[test]
fn errors() {
    let spec = "process Main(count: nat, open: bool) total: itn\npre  cuont > 0 and open > 1\npost total = count % 2\nend_process";
    assert_snapshot!(
        "spec_errors",
        Folder::with("start --> end", spec).run("verify d.xml s.sofl").screen()
    );
    let sketch = "start --> <> @d --[cuont > 0]--> total := count +* 2 --> end";
    let spec = "process Main(count: nat) total: int post true end_process";
    assert_snapshot!(
        "diagram_errors",
        Folder::with(sketch, spec).run("verify d.xml s.sofl").screen()
    );
}
