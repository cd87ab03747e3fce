//! Which findings a baseline knows after a change, and that none of them hides a new one.

use crate::gate::{STUCK, draw, expect};
use crate::support::{Dialect, Folder, Sketch};

/// A project whose findings are recorded.
fn adopted(sketch: &str, spec: &str) -> Folder {
    let folder = Folder::with(sketch, spec);
    let spec = if spec.is_empty() { "" } else { "spec = 's.sofl'" };
    folder.write("pathproof.toml", format!("version = 1\n[[model]]\ndiagram = 'd.*'\n{spec}"));
    assert_ne!(folder.run("gate").exit, 0, "{sketch}");
    expect(&folder.run("gate --update-baseline"), 0, "The baseline is written");
    expect(&folder.run("gate"), 0, "0 new findings");
    folder
}

/// For each edit of `sketch`: the exit code, and what the report says.
#[track_caller]
fn after(sketch: &str, spec: &str, edits: &[(&str, &str, i32, &str)]) {
    let folder = adopted(sketch, spec);
    for (old, new, exit, says) in edits {
        assert!(sketch.contains(old), "{old}");
        draw(&folder, "d.xml", &sketch.replace(old, new));
        expect(&folder.run("gate"), *exit, says);
    }
}

const FEE: &str = "activity Fee
start --> <> size --[x > 10]--> a := 1 --> b := 1 --> end
<> size --[else]--> a := 0 --> b := 0 --> end";
const FEES: &str = "process Fee(x: int) a: int, b: int
post x > 10 and a = 2 and b = 1 or x <= 10 and a = 0 and b = 0 end_process";

#[test]
fn another_dialect_and_new_ids_change_nothing() {
    let unnamed = STUCK.replace("|| Await payment", "|| @join");
    for (sketch, spec) in [(STUCK, ""), (&unnamed, ""), (FEE, FEES)] {
        let folder = adopted(sketch, spec);
        std::fs::remove_file(folder.path().join("d.xml")).unwrap();
        // A sketch numbers its elements, so another activity before it gives them all new ids.
        let moved = format!("activity Other\nstart --> end\n{sketch}");
        let renamed = moved.replace("activity Order", "activity Take an order");
        for dialect in [Dialect::Xmi21, Dialect::Xmi11, Dialect::Qea, Dialect::Native, Dialect::Uml]
        {
            for sketch in [sketch, &moved] {
                let ran = folder.write("d.xmi", Sketch::parse(sketch).export(dialect)).run("gate");
                expect(&ran, 0, "0 new findings");
                assert!(!ran.out.contains("Mended"), "{}", ran.out);
            }
            let fresh = renamed.replace("activity Other\nstart --> end\n", "");
            expect(
                &folder.write("d.xmi", Sketch::parse(&fresh).export(dialect)).run("gate"),
                0,
                "known",
            );
        }
        let exported = String::from_utf8_lossy(&Sketch::parse(&renamed).export(Dialect::Xmi21))
            .replace("EAID_A", "EAID_B");
        expect(&folder.write("d.xmi", exported).run("gate"), 0, "0 new findings");
    }
}

#[test]
fn a_fault_is_its_element_and_not_its_words() {
    let twin = STUCK.replace("activity Order", "activity Twin");
    let mended = STUCK.replace("||", "<>");
    after(
        STUCK,
        "",
        &[
            ("Await payment", "Wait for the money", 0, "1 known"),
            ("start -->", "start --> Greet -->", 0, "1 known"),
            (STUCK, &format!("{STUCK}\n{twin}"), 1, "1 new finding, 1 known"),
            (STUCK, &format!("{mended}\n{twin}"), 1, "1 new finding, 1 mended"),
        ],
    );
}

#[test]
fn a_node_without_a_text_is_known_by_its_neighbours() {
    let unnamed = STUCK.replace("|| Await payment", "|| @join");
    let folder = adopted(&unnamed, "");
    let again = |sketch: String| {
        let bytes = Sketch::parse(&sketch).export(Dialect::Xmi21);
        folder
            .write("d.xml", String::from_utf8_lossy(&bytes).replace("EAID_", "EAID_X"))
            .run("gate")
    };
    expect(&again(unnamed.replace("Ship", "Pack --> Send it")), 0, "1 known");
    let elsewhere = "<> @join --> <> Late? --[yes]--> Call --> || @other --> File --> end\n<> Late? --[no]--> Wait --> || @other";
    expect(
        &again(unnamed.replace("|| @join --> end", elsewhere).replace("|| @join", "<> @join")),
        1,
        "1 new",
    );
}

#[test]
fn a_broken_scenario_hides_no_other() {
    after(
        FEE,
        FEES,
        &[
            ("a := 1", "a := 3", 0, "0 new"),
            ("activity Fee", "activity Charge", 0, "0 new"),
            (
                "b := 1 --> end",
                "b := 1 --> <> any --[x > 50]--> end\n<> any --[else]--> end",
                0,
                "0 new",
            ),
            ("b := 1", "b := 5", 1, "breaks scenario FS1"),
            ("b := 0", "b := 5", 1, "breaks scenario FS2"),
            ("b := 1", "b := if x = 77 then 0 else 1", 1, "x = 77"),
            ("x > 10", "x > 9", 1, "x = 10"),
            ("a := 0", "a := 0 / (x + 5)", 1, "undefined"),
            ("a := 0", "Ask the clerk --> a := 0", 3, "informal-action"),
        ],
    );
    let folder = adopted(FEE, FEES);
    folder.write(
        "s.sofl",
        "process Fee(x: int) a: int, b: int
post x <= 10 and a = 0 and b = 0 or x > 10 and a = 2 and b = 1 end_process",
    );
    expect(&folder.run("gate"), 0, "0 new");
}

#[test]
fn many_paths_and_loops_hide_nothing() {
    let diamond = |n| format!("--> <> d{n} --[x > {n}]--> <> m{n}\n<> d{n} --[else]--> <> m{n}\n");
    let many =
        format!("start --> a := 1 {}--> b := 1 --> end", (0..12).map(diamond).collect::<String>());
    let spec = "process Main(x: int) a: int, b: int post a = 2 and b = 1 end_process";
    after(&many, spec, &[("b := 1", "b := if x = 5 then 0 else 1", 1, "x = 5")]);

    let sum = "start --> a := 1; i := 0 --> b := 0 --> <> more --[i < n]--> i := i + 1 --> b := b + 1 --> <> more
<> more --[else]--> end";
    let spec = "process Main(n: nat0) a: int, b: int post a = 2 and b = n end_process";
    after(
        sum,
        spec,
        &[
            ("start -->", "start --> skip -->", 0, "0 new"),
            ("b := b + 1", "b := if i = 6 then b else b + 1", 1, "n = 6"),
        ],
    );
}

#[test]
fn a_known_unknown_hides_nothing() {
    let prose = FEE.replace("a := 1", "Ask the clerk --> a := 2");
    after(
        &prose,
        FEES,
        &[
            ("Ask the clerk", "Ask the boss", 0, "0 new"),
            ("a := 0", "Ring the bell --> a := 0", 3, "Ring the bell"),
            ("a := 0", "a := 7", 1, "postcondition"),
            ("a := 2", "a := 7", 3, "if the prose changes nothing"),
        ],
    );
    after(
        &prose.replace("a := 2", "a := 7"),
        FEES,
        &[("b := 1", "b := if x = 77 then 0 else 1", 3, "x = 77")],
    );
}

#[test]
fn a_stuck_branch_hides_no_other() {
    let both = "start --> || fork --> <> A? --[yes]--> One --> || First --> || join --> end
<> A? --[no]--> Two --> || First
|| fork --> <> B? --[yes]--> Three --> <> Second --> || join
<> B? --[no]--> Four --> <> Second";
    after(both, "", &[("<> Second", "|| Second", 1, "1 new finding, 1 known")]);
    let twice =
        "start --> || fork --> One --> <> First --> <> B? --[yes]--> Three --> <> Second --> stop
|| fork --> Two --> <> First
<> B? --[no]--> Four --> <> Second";
    after(
        twice,
        "",
        &[
            ("<> Second", "|| Second", 1, "deadlock"),
            ("<> First --> <> B?", "<> First --> Log --> <> B?", 0, "0 new"),
        ],
    );
}

#[test]
fn the_order_of_a_file_does_not_matter() {
    let [left, right] = [
        "|| fork --> accept Grant --> send Request --> || join",
        "|| fork --> accept Request --> send Grant --> || join",
    ];
    let both = format!("{left}\n{right}");
    after(
        &format!("start --> || fork\n{both}\n|| join --> end"),
        "",
        &[(&both, &format!("{right}\n{left}"), 0, "1 known")],
    );
    let [ping, pong] = [
        "machine Ping\nstart --/ send Go to Pong--> A --Go / send Go to Pong; send Go to Pong--> A",
        "machine Pong\nstart --> B --Go / send Go to Ping--> B",
    ];
    let both = format!("{ping}\n{pong}");
    after(&both, "", &[(&both, &format!("{pong}\n{ping}"), 0, "0 new")]);
}

#[test]
fn a_broken_rule_hides_no_other_and_a_deadlock_no_rule() {
    let folder = Folder::new();
    let sketch = STUCK.replace("start -->", "start --> Charge --> Bill -->");
    let rules = "\"Charge\" only after \"Bill\"\n\"Ship\" only after \"Charge\"";
    let project = "version = 1\n[[model]]\ndiagram = 'd.xml'\nrules = 'r.tadl'";
    draw(folder.write("pathproof.toml", project).write("r.tadl", rules), "d.xml", &sketch);
    expect(&folder.run("gate --update-baseline"), 0, "2 known findings");
    draw(&folder, "d.xml", &sketch.replace("start -->", "start --> Ship @early -->"));
    expect(&folder.run("gate"), 1, "1 new finding, 2 known");
}

#[test]
fn machines_are_known_by_their_states() {
    let door = "machine Button
start --> Up --Push / send Open to Door--> Down --Again / send Open to Door--> Gone --> end
machine Door
start --> Shut --Open--> Wide --Knock--> Shut
Wide --Break--> Broken --Mend--> Shut
defer Broken : Open";
    after(
        door,
        "",
        &[
            ("Door", "Gate", 0, "0 new"),
            ("start --> Shut", "start --> Ready --> Shut", 0, "0 new"),
            ("defer Broken : Open", "", 1, "gets `Open` in `Broken`"),
        ],
    );
    let lamp = "machine Lamp
var n = 0
start --> Off --Push--> On --Push--> Off
On --Hit--> Cracked --Fix [n > 0]--> Off
Off --Drop--> Lost --Find--> Off";
    after(lamp, "", &[("--Find-->", "--Find [n > 0]-->", 1, "in `Lost`")]);
}

#[test]
fn use_cases_are_known_by_the_texts_of_their_steps() {
    let folder = Folder::new();
    let gate = |title: &str, steps: &[&str]| {
        let steps: String = (1..).zip(steps).map(|(n, text)| format!("{n} {text}\n")).collect();
        folder.write("uc/1.uc", format!("{title}\n\nMain scenario:\n{steps}")).run("gate")
    };
    folder.write("pathproof.toml", "version = 1\n[[model]]\ndiagram = 'uc'");
    let (open, greet) = ("It opens. #(open:door)", "It greets.");
    assert_eq!(gate("UC1: Enter", &[open, greet]).exit, 1);
    folder.run("gate --update-baseline");
    expect(&gate("UC7: Enter", &[greet, open]), 0, "1 known");
    expect(&gate("UC1: Come in", &[greet, open]), 0, "1 known");
    expect(&gate("UC1: Enter", &["It greets. #(open:door)", "It opens."]), 1, "1 new");
    expect(&gate("UC1: Enter", &[open, "It greets. #(open:mouth)"]), 1, "1 new finding, 1 known");
}

#[test]
fn a_rule_for_tags_that_is_broken_at_one_step_hides_no_other() {
    let folder = Folder::new();
    folder.write("pathproof.toml", "version = 1\n[[model]]\ndiagram = 'uc/*.uc'");
    let write = |number: usize, steps: &str| {
        folder.write(
            &format!("uc/{number}.uc"),
            format!("UC{number}: Case {number}\n\nMain scenario:\n{steps}\n"),
        );
    };
    write(1, "1 It pays. #(consume:card)");
    folder.run("gate --update-baseline");
    write(2, "1 It greets.\n2 It pays again. #(consume:card)");
    expect(&folder.run("gate"), 1, "1 new finding, 1 known");

    let valve = "start --> <> Hot? --[yes]--> Cool #open:valve --> end
<> Hot? --[no]--> Wait --> Look --> Drain #open:valve --> Shut #close:valve --> end";
    after(valve, "", &[(" --> Shut #close:valve", "", 1, "1 new finding, 1 known")]);
}
