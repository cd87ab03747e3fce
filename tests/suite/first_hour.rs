//! Starting a project with `init`, and going on from there.

use crate::support::Folder;

/// The name of the first is no name in SOFL, so the project pairs it with its process.
const THREE: &str = "activity Pay (cash)
start --> Hand over --> call Count --> end
activity Count
start --> Add up --> end
activity Refund
start --> Pay back --> end";

const FEE: &str = "activity Charge
start --> <> Long stay? --[yes]--> Charge a fee --> end
<> Long stay? --[no]--> fee := 0 --> end";

fn expect(folder: &Folder, line: &str, exit: i32, says: &str) {
    let ran = folder.run(line);
    assert!(ran.exit == exit && ran.screen().contains(says), "{line}\n{}", ran.screen());
}

fn files(folder: &Folder) -> [String; 3] {
    ["pathproof.toml", "d.sofl", "d.glossary.toml"].map(|name| folder.read(name))
}

#[test]
fn a_project_can_start_with_one_activity() {
    let folder = Folder::with(THREE, "");
    expect(&folder, "init d.xml --activity Refnud", 2, "did you mean `Refund`?");
    expect(&folder, "init d.xml --activity refund", 0, "Left without a process: `Pay (cash)`");
    let [project, spec, words] = files(&folder);
    assert!(project.contains("baseline = \"pathproof.baseline.json\""), "{project}");
    assert!(spec.contains("process refund(") && !spec.contains("pay_cash"), "{spec}");
    assert!(words.contains("Pay back") && !words.contains("Hand over"), "{words}");
    expect(&folder, "init d.xml", 0, "d.glossary.toml: unchanged");

    expect(&folder, "init d.xml --activity Pay_(cash)", 0, "d.sofl: 1 process added");
    let words = folder.read("d.glossary.toml");
    assert!(words.contains("Hand over") && words.contains("Add up"), "{words}");
}

#[test]
fn a_deleted_process_is_no_error_and_stays_away() {
    let folder = Folder::with(THREE, "");
    expect(&folder, "init d.xml --prose skip", 0, "with 2 processes");
    assert!(folder.read("pathproof.toml").contains("pay_cash"));
    for spec in ["process refund() post true end_process", "/* none yet */"] {
        folder.write("d.sofl", spec).write("d.glossary.toml", "[actions]\n'Pay back' = 'skip'");
        expect(&folder, "gate", 0, "");
        let before = files(&folder);
        expect(&folder, "init d.xml", 0, "`Pay (cash)`");
        assert_eq!(files(&folder), before);
    }
}

#[test]
fn the_gate_checks_an_activity_whose_process_is_still_empty() {
    let folder = Folder::with("start --> <> @d --[a]--> || @j --> end\n<> @d --[b]--> || @j", "");
    expect(&folder, "init d.xml", 0, "pathproof gate --update-baseline");
    expect(&folder, "gate", 1, "error[deadlock]");
    expect(&folder, "gate --update-baseline", 0, "");
    expect(&folder, "gate", 0, "");
}

#[test]
fn a_draft_comes_only_when_asked_for() {
    let folder = Folder::with(FEE, "");
    expect(&folder, "init d.xml", 0, "pathproof init d.xml --draft");
    let words =
        "[actions]\n'Charge a fee' = 'fee := 5'\n[decisions]\n'Long stay?' = 'minutes > 15'";
    folder.write("d.glossary.toml", words);
    expect(&folder, "init d.xml", 0, "d.sofl: unchanged");
    expect(&folder, "gate", 3, "TODO");

    expect(&folder, "init d.xml --draft", 0, "whatever its faults");
    let spec = folder.read("d.sofl");
    assert!(spec.contains("fee = 5") && !spec.contains("TODO"), "{spec}");
    expect(&folder, "gate", 0, "");
    folder.write("d.glossary.toml", words.replace('>', ">="));
    expect(&folder, "init d.xml --draft", 0, "d.sofl: unchanged");
    expect(&folder, "gate", 1, "minutes = 15");
}

#[test]
fn a_draft_replaces_nothing_that_was_edited() {
    let folder = Folder::with("start --> y := x --> end", "");
    folder.run("init d.xml");
    let spec = folder.read("d.sofl").replace("x: int", "x: nat");
    folder.write("d.sofl", &spec);
    expect(&folder, "init d.xml --draft", 0, "keeps its process");
    assert_eq!(folder.read("d.sofl"), spec);
}

#[test]
fn skeletons_and_drafts_with_modules_share_a_file() {
    let sketch = "activity Sort\nstart --> <> @d --[status = OK]--> y := 1 --> end\n\
        <> @d --[else]--> y := 2 --> end\nactivity Copy\nstart --> y := x --> end\n\
        activity Later\nstart --> y := 0 --> end";
    let folder = Folder::with(sketch, "");
    folder.run("init d.xml --activity Sort --activity Copy");
    expect(&folder, "init d.xml --draft --activity Sort", 0, "1 process added");
    expect(&folder, "init d.xml --activity Later", 0, "1 process added");
    expect(&folder, "gate", 3, "TODO");
    expect(&folder, "init d.xml --draft", 0, "2 processes added");
    expect(&folder, "gate", 0, "");
}

#[test]
fn a_model_that_a_pattern_covers_is_not_added_again() {
    let folder = Folder::with(FEE, "");
    folder.write("pathproof.toml", "version = 1\n[[model]]\ndiagram = '*.xml'\n");
    expect(&folder, "init d.xml", 0, "pathproof.toml: unchanged");
    assert!(!folder.path().join("d.sofl").exists());
}

#[test]
fn the_key_of_a_node_without_text_says_where_it_is() {
    let folder = Folder::with("start --> <> @d --[yes]--> Pay --> end\n<> @d --[no]--> end", "");
    folder.run("init d.xml");
    let words = folder.read("d.glossary.toml");
    assert!(words.contains("= \"?\"  # the decision after `start`"), "{words}");
}

#[test]
fn a_folded_warning_keeps_each_element() {
    let sketch = "start --> A --> B --> <> @d --[a]--> A\n<> @d --[b]--> B\n<> @d --[c]--> end";
    let report = Folder::with(sketch, "").run("check d.xml --format json").json();
    let findings = report["results"][0]["findings"].as_array().unwrap();
    assert_eq!((findings.len(), findings[0]["nodes"].as_array().unwrap().len()), (1, 2));
}
