//! What a modeller sees of state machines: charts, drawings, `inspect`, `init` and the command line.

use serde_json::{Value as Json, json};

use crate::support::{Dialect, Folder, Sketch, run};

const FAULTY: &str = "diagrams/barrier_faulty.uml";

const NESTED: &str = "machine Oven
var power = 0
start --> On --Off [power > 0] / power := 0--> end
in On : start @a | Idle | Cooking | H
in On : start @b | Dark | Lit
start @a --> Idle --Go(level) / power := level--> Cooking --after(5)--> Idle
start @b --> Dark --Door [the lamp works]--> Lit --Door--> Dark
Cooking --More--> Cooking
entry Lit : switch the lamp on
on Idle : Tick";

fn folder(sketch: &str) -> Folder {
    Folder::with(sketch, "")
}

/// The lines of the first chart, without their step numbers and with single spaces.
fn chart(report: &str) -> Vec<String> {
    let lines = report.lines().skip_while(|line| !line.starts_with("  chart"));
    let lines = lines.take_while(|line| line.starts_with("  chart") || line.starts_with("    "));
    lines.map(|line| line[12..].split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn each_detail_of_a_chart_adds_to_the_one_before() {
    let folder = folder(
        "machine A\nvar n = 0\nstart --> Idle --Go / n := n + 1; send Ping(n) to B--> Done\n\
         machine B\nstart --> Deaf --Never--> Deaf",
    );
    let shown = |detail: &str| chart(&folder.run(&format!("check d.xml --chart {detail}")).out);
    let has = |detail: &str, text: &str| shown(detail).iter().any(|line| line.contains(text));
    let texts = ["|- Ping(1) -", "drops Ping(1)", "Idle -> Done", "/ n := n + 1", "now n = 1"];
    let expected = [("messages", 2), ("states", 3), ("actions", 5)];
    for (detail, count) in expected {
        let found: Vec<&str> = texts.into_iter().filter(|text| has(detail, text)).collect();
        assert_eq!(found, texts[..count], "{:#?}", shown(detail));
    }
}

#[test]
fn the_chart_of_many_machines_fits_and_loses_no_message() {
    let name = |at: usize| format!("交差点の信号機Controller{}", at % 12);
    let mut sketch = format!("machine {}\nstart --> Idle\n", name(0));
    sketch += &format!("Idle --Kick / send Token(1) to {}--> Sent --Never--> Sent\n", name(1));
    for at in 1..12 {
        let send = format!("send Token(hops + 1) to {}", name(at + 1));
        sketch += &format!("machine {}\nstart --> Idle --Token(hops) / {send}--> Idle\n", name(at));
    }
    sketch += &format!(
        "machine Lamp\nstart --> Off --Flip--> Dim --Flip / send Never to {}--> Lit",
        name(0)
    );
    let ran = folder(&sketch).run("check d.xml --outside quiet --chart actions");
    let widest = ran.out.lines().map(textwrap::core::display_width).max();
    assert!(ran.exit == 1 && widest <= Some(100), "{}", ran.screen());
    let first = ran.out.split("\nerror").find(|part| part.contains("gets `Token`")).unwrap();
    assert!(
        first.contains("(6 others)") && first.contains("not shown the start of `Lamp`"),
        "{first}"
    );
    assert!((1..=12).all(|hops| first.matches(&format!("Token({hops})")).count() >= 2), "{first}");
}

#[test]
fn json_tells_each_step_of_a_race() {
    let report = run(&format!("check {FAULTY} --format json")).json();
    let result = &report["results"][0];
    assert_eq!(
        (&result["kind"], &result["instances"][1]["name"]),
        (&json!("machines"), &json!("Barrier"))
    );
    assert!(result["states"].as_u64() > Some(0));
    let steps = result["findings"][0]["counterexample"]["steps"].as_array().unwrap();
    let last = steps.last().unwrap();
    let fields =
        ["instance", "cause", "event", "dropped", "states"].map(|field| last[field].clone());
    assert_eq!(json!(fields), json!(["Kiosk", "message", "Opened", true, ["Cancelling"]]));
    let sender = &steps[last["sent_in"].as_u64().unwrap() as usize - 1];
    assert_eq!(
        (&sender["sent"], &sender["queue"]),
        (&json!([{ "to": "Kiosk", "event": "Opened" }]), &json!(["Close"]))
    );
}

#[test]
fn json_keeps_what_each_machine_of_a_deadlock_waits_for() {
    let sketch = "machine A\nstart --> Wait --X / send Y to B--> Wait\nmachine B\nstart --> Wait --Y / send X to A--> Wait";
    let report = folder(sketch).run("check d.xml --format json").json();
    assert_eq!(
        report["results"][0]["findings"][0]["details"]["waits"],
        "`A` in `Wait` for `X` from `B`\n`B` in `Wait` for `Y` from `A`"
    );
}

#[test]
fn every_format_has_the_chart_and_the_replay() {
    for format in ["markdown", "sarif", "junit", "html"] {
        let ran = run(&format!("check {FAULTY} --format {format} --chart messages"));
        let has = |text| ran.out.contains(text);
        assert!(ran.exit == 1 && has("drops Opened") && !has("starts in Idle"), "{}", ran.out);
        assert!(has("pathproof run diagrams/barrier_faulty.uml --machine Kiosk"), "{}", ran.out);
    }
    let sarif = run(&format!("check {FAULTY} --format sarif")).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    let line = place["region"]["startLine"].as_u64().unwrap() as usize;
    let model = include_str!("../../diagrams/barrier_faulty.uml");
    assert!(model.lines().nth(line - 1).unwrap().contains("name=\"Cancelling\""));
}

#[test]
fn a_hostile_name_stays_text_on_the_page_and_in_the_drawing() {
    let name = r#"</script><b>"&'"#;
    let folder = folder(&format!(
        "machine A\nstart --> {name} --Go / send X to B--> Done\nmachine B\nstart --> {name} --Y--> {name}"
    ));
    let page = folder.run("check d.xml --format html").out;
    assert_eq!((page.matches("</script>").count(), page.contains("<b>")), (1, false));
    let svg = folder.run("inspect d.xml --format svg").out;
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(
        svg.descendants().filter(|node| node.is_text() && node.text() == Some(name)).count(),
        2
    );
}

#[test]
fn check_takes_several_models_and_a_specification_in_any_order() {
    let names = |line: &str| {
        let report = run(&format!("check {line} --format json")).json();
        let results = report["results"].as_array().unwrap().iter();
        results
            .map(|own| format!("{} {}", own["kind"], own["activity"]).replace('"', ""))
            .collect::<Vec<_>>()
    };
    let both = "specs/fill_tank.sofl diagrams/fill_tank.xml diagrams/barrier.uml";
    assert_eq!(names(both), ["activity Fill tank", "machines Kiosk, Barrier"]);
    assert_eq!(names(&format!("{both} --machine barrier")), ["machines Kiosk, Barrier"]);
    let table = run(&format!("check {both}")).out;
    assert!(table.contains("proved: 2 of 2 activities and systems proved"), "{table}");
    for (line, error) in [
        ("specs/fill_tank.sofl", "a specification alone has no runs"),
        (
            "diagrams/barrier.uml LICENSE specs/fill_tank.sofl",
            "neither `LICENSE` nor `specs/fill_tank.sofl`",
        ),
    ] {
        let ran = run(&format!("check {line}"));
        assert!(ran.exit == 2 && ran.err.contains(error), "{}", ran.screen());
    }
}

#[test]
fn the_commands_for_activities_say_what_works_on_machines() {
    for line in ["verify", "mutate", "paths"] {
        let ran = run(&format!("{line} {FAULTY} specs/fill_tank.sofl"));
        let says =
            ran.err.contains("has only state machines") && ran.err.contains("`pathproof check`");
        assert!(ran.exit == 2 && says, "{}", ran.screen());
    }
}

#[test]
fn inspect_tells_how_each_text_was_read() {
    let report = folder(NESTED).run("inspect d.xml --format json").json();
    let machine = &report["machines"][0];
    let guards = machine["transitions"].as_array().unwrap().iter().map(|own| &own["guard"]);
    let guards: Vec<&Json> =
        guards.filter(|own| own.is_object()).map(|own| &own["reading"]).collect();
    assert_eq!(
        guards,
        [&json!({ "kind": "formal", "meaning": "power > 0" }), &json!({ "kind": "prose" })]
    );
    let instance = &report["systems"][0]["instances"][0];
    assert_eq!(instance["variables"], json!(["power: int = 0"]));
    let table = folder(NESTED).run("inspect d.xml").out;
    let words = table.split_whitespace().collect::<Vec<_>>().join(" ");
    for text in
        ["state Lit, in On, Region3", "entry switch the lamp on prose", "internal in Idle on Tick"]
    {
        assert!(words.contains(text), "{text}\n{table}");
    }
}

/// The left, top, right and bottom of each state of a drawing, by name.
fn boxes(svg: &str) -> std::collections::BTreeMap<String, [i32; 4]> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let is_state =
        |node: &roxmltree::Node| node.attribute("class").is_some_and(|own| own.contains("state"));
    let state = |node: roxmltree::Node| {
        let child = |name| node.children().find(|own| own.has_tag_name(name)).unwrap();
        let [x, y, width, height] = ["x", "y", "width", "height"]
            .map(|name| child("rect").attribute(name).unwrap().parse::<i32>().unwrap());
        let name = child("title").text().unwrap().lines().next().unwrap();
        (name.replace("state ", ""), [x, y, x + width, y + height])
    };
    document.descendants().filter(is_state).map(state).collect()
}

#[test]
fn without_a_layout_states_nest_and_do_not_overlap() {
    let svg = folder(NESTED).run("inspect d.xml --format svg").out;
    let mut boxes = boxes(&svg);
    let on = boxes.remove("On").unwrap();
    assert_eq!(boxes.keys().collect::<Vec<_>>(), ["Cooking", "Dark", "Idle", "Lit"]);
    for (name, a) in &boxes {
        assert!(on[0] < a[0] && on[1] < a[1] && a[2] < on[2] && a[3] < on[3], "{name}");
        for b in boxes.values().filter(|b| *b != a) {
            assert!(a[2] < b[0] || b[2] < a[0] || a[3] < b[1] || b[3] < a[1], "{name}");
        }
    }
    assert!(boxes["Cooking"][2].max(boxes["Idle"][2]) < boxes["Dark"][0].min(boxes["Lit"][0]));
    for text in
        ["entry / switch the lamp on", "Door [the lamp works]", ">after(5)<", ">H<", ">Tick<"]
    {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn the_modellers_layout_is_kept() {
    let sketch =
        Sketch::parse("machine M\nstart --> A --Go--> B\nat start : 4 3\nat A : 2 3\nat B : 0 0");
    let folder = Folder::new();
    folder.write("d.uml", sketch.export(Dialect::Xmi21));
    folder.write("d.notation", crate::support::machines::uml::notation(&sketch).unwrap());
    let read = folder.run("inspect d.uml --format json").json();
    let corner =
        |at: usize, side: &str| read["machines"][0]["states"][at]["bounds"][side].as_i64().unwrap();
    let boxes = boxes(&folder.run("inspect d.uml --format svg").out);
    for (at, side) in ["left", "top", "right", "bottom"].into_iter().enumerate() {
        assert_eq!(i64::from(boxes["A"][at] - boxes["B"][at]), corner(1, side) - corner(2, side));
    }
    assert!(boxes["B"][3] < boxes["A"][1]);
}

#[test]
fn init_writes_a_glossary_that_check_reads() {
    let folder = folder(
        "machine M\nvar n = 0\nstart --> A --Go [there is room] / count the car--> A\ninvariant A : n <= 2",
    );
    let ran = folder.run("init d.xml");
    let next = "check d.xml --glossary d.glossary.toml";
    assert!(ran.out.contains("pathproof gate"), "{}", ran.screen());
    assert!(!folder.path().join("d.sofl").exists());
    assert_eq!((folder.run(next).exit, folder.run("gate").exit), (3, 3));
    let filled = (folder.read("d.glossary.toml"))
        .replace("\"there is room\" = \"?\"", "\"there is room\" = \"n < 2\"")
        .replace("\"count the car\" = \"?\"", "\"count the car\" = \"n := n + 1\"")
        + "[machine.M.tags]\nA = \"#end\"\n";
    folder.write("d.glossary.toml", &filled);
    assert!(folder.run("init d.xml").out.contains("unchanged"));
    assert_eq!((folder.run(next).exit, folder.read("d.glossary.toml")), (0, filled));
}

#[test]
fn init_writes_only_the_project_where_all_is_understood() {
    let folder = folder("machine M\nstart --> A --Go--> A");
    assert!(folder.run("init d.xml").out.starts_with("pathproof.toml: written"));
    assert_eq!(folder.run("gate").exit, 0);
    assert!(!folder.path().join("d.glossary.toml").exists());
}

#[test]
fn an_inside_that_has_no_layout_is_drawn_under_the_machine() {
    let sketch = "machine M\nstart --> A --Go--> B\nin B : start @b | C | D\nstart @b --> C --Next--> D --Back--> A\n\
                  at start : 0 0\nat A : 1 0\nat B : 3 0";
    let (sketch, folder) = (Sketch::parse(sketch), Folder::new());
    folder.write("d.uml", sketch.export(Dialect::Xmi21));
    folder.write("d.notation", crate::support::machines::uml::notation(&sketch).unwrap());
    let svg = folder.run("inspect d.uml --format svg").out;
    let boxes = boxes(&svg);
    assert!(svg.contains(">inside B<") && boxes["A"][1] == boxes["B"][1], "{svg}");
    assert!(boxes["B"][3] < boxes["C"][1] && boxes["C"][3] < boxes["D"][1], "{boxes:?}");
}

#[test]
fn a_chart_spares_what_is_long_and_does_not_matter() {
    let variables: String = (0..9).map(|at| format!("var v{at} = 0\n")).collect();
    let folder = folder(&format!(
        "machine A\n{variables}start --> Idle --Go--> <> c --[v0 = 0] / v3 := 7; send Big(1000000000, 2000000000) to B--> Done\n\
         <> c --[else]--> Done\nmachine B\nstart --> Deaf --Hear--> Open --Big(x, y) [x < y]--> Open"
    ));
    let report = folder.run("check d.xml").out;
    for text in ["Idle -> c -> Done", "drops Big(...) in Deaf", "ends with A.v3 = 7\n"] {
        assert!(report.contains(text), "{text}\n{report}");
    }
    assert!(
        folder
            .run("check d.xml --chart actions")
            .out
            .contains("Big(1000000000, 2000000000) in Deaf")
    );
}

#[test]
fn a_dense_machine_keeps_its_labels_off_its_states() {
    let line =
        |at: usize| format!("S{at} --A--> S{}\nS{at} --B--> S{}\n", (at + 1) % 30, at * 7 % 30);
    let sketch = format!("machine M\nstart --> S0\n{}", (0..30).map(line).collect::<String>());
    let svg = folder(&sketch).run("inspect d.xml --format svg").out;
    let (boxes, document) = (boxes(&svg), roxmltree::Document::parse(&svg).unwrap());
    let is_label = |node: &roxmltree::Node| {
        node.has_tag_name("text") && matches!(node.text(), Some("A" | "B"))
    };
    let place = |node: roxmltree::Node| {
        ["x", "y"].map(|name| node.attribute(name).unwrap().parse::<i32>().unwrap())
    };
    let labels: std::collections::BTreeSet<_> =
        document.descendants().filter(is_label).map(place).collect();
    assert_eq!((boxes.len(), labels.len()), (30, 60));
    for [x, y] in labels {
        assert!(
            boxes.values().all(|own| x < own[0] || own[2] < x || y < own[1] || own[3] < y),
            "{x} {y}"
        );
    }
}
