//! The HTML report, driven in headless Chromium.

use serde_json::{Value as Json, json};

use crate::support::{Dialect, Folder, Sketch, program, run};

const WIDE: &str = "--window-size=1280,800";
const NARROW: &str = "--window-size=500,800";
const CASH: &str = "verify diagrams/cash_withdraw_faulty.xml specs/cash_withdraw.sofl";

fn page(command: &str) -> String {
    run(&format!("{command} --format html")).out
}

fn checked(sketch: &str) -> String {
    Folder::with(sketch, "").run("check d.xml --format html").out
}

/// What `script` returns in `page`, opened at `address`, if there is a browser.
fn visit(page: &str, address: &str, options: &[&str], script: &str) -> Option<Json> {
    let mut chromium = program("chromium")?;
    let (folder, helpers) = (Folder::new(), include_str!("browser.js"));
    let script = format!(
        "<script>{helpers}onload = () => {{ let seen; try {{ seen = (() => {{ {script} }})(); }} \
         catch (error) {{ seen = error.stack; }} document.body.textContent = JSON.stringify(seen); }}</script></body>"
    );
    folder.write("report.html", page.replace("</body>", &script));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path().metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let place = folder.path().display();
    chromium.args(options).arg(format!("--user-data-dir={place}/profile"));
    let output = chromium.arg(format!("file://{place}/report.html{address}")).output().unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let body = dom.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0;
    Some(serde_json::from_str(&html_escape::decode_html_entities(body)).expect(body))
}

#[track_caller]
fn expect(page: &str, options: &[&str], script: &str, expected: Json) {
    if let Some(seen) = visit(page, "", options, script) {
        assert_eq!(seen, expected);
    }
}

#[test]
fn the_page_opens_on_the_fault_with_the_blame_apart_from_the_run() {
    let script = r#"
        const stroke = (selector) => style(selector).stroke;
        const colours = [stroke(".lit.flow polyline"), stroke(".blame.node polygon")];
        const seen = {
            lit: names(".lit.node").filter((name) => name.startsWith("action") && name.includes(":=")), blame: texts(".blame text"),
            faded: $$(".blame").some((own) => getComputedStyle(own).opacity < 1),
            inSight: isNodeSeen($(".blame.node")) && isSeen($("h1")),
            derivations: texts(".finding .derivation[open] summary"),
        };
        click($(".matrix .proved"));
        colours.push(stroke(".lit.flow polyline"));
        const clipped = $$(".matrix .verdict").some((own) => rect(own).right > rect($(".wide")).right);
        return { ...seen, colours: new Set(colours).size, blameLeft: $$(".blame").length, clipped };"#;
    let expected = json!({
        "lit": ["action `p := TRUE`"], "blame": ["s2", "[c >= b]", "[c < b]"], "faded": false, "inSight": true,
        "derivations": ["Hoare derivation of P3 for FS1"], "colours": 3, "blameLeft": 0, "clipped": false,
    });
    expect(&page(CASH), &[WIDE], script, expected);
}

#[test]
fn a_finding_and_its_step_have_an_address_that_the_next_report_keeps() {
    let command = "check diagrams/barrier_faulty.uml";
    let look = r#"[location.hash, document.title, texts(".finding[aria-current] h3 span"), texts(".finding[aria-current] output")]"#;
    let script = format!(r#"click($$(".finding h3 a")[1]); press("ArrowLeft"); return {look};"#);
    let Some(seen) = visit(&page(command), "", &[WIDE], &script) else { return };
    let title = "error: unexpected-signal · ✗ barrier_faulty.uml, Kiosk, Barrier: violated - pathproof check";
    let message = "Barrier gets Close in Down, where it is not expected";
    assert_eq!(seen, json!([seen[0], title, [message], ["Step 7"]]));
    let address = seen[0].as_str().unwrap();
    assert!(address.starts_with("#unexpected-signal-") && address.ends_with("/7"), "{address}");
    assert_eq!(visit(&page(command), address, &[WIDE], &format!("return {look};")), Some(seen));
}

#[test]
fn a_warning_of_a_proved_activity_is_in_sight() {
    let plain = (1..8).map(|at| format!("activity Plain{at}\nstart --> Work --> end\n"));
    let warned = "activity Loose\nstart --> Pack --> Ship --> stop\nPack --> Bill --> stop @other";
    let script = r##"
        const seen = [texts("#findings a"), isSeen($("#findings a")), texts(".activity[open] .counts")];
        click($("#findings td:last-child"));
        return [...seen, names(".blame")];"##;
    let expected = json!([["warning: implicit-fork"], true, ["1 warning"], ["action `Pack`"]]);
    expect(&checked(&(plain.collect::<String>() + warned)), &[WIDE], script, expected);
}

#[test]
fn a_deadlock_shows_who_waits_for_what() {
    let script = r#"
        const seen = [texts(".waiting span"), texts("text.wait"), names(".awaited.node"), $$("line.wait").length];
        press("ArrowLeft");
        return [...seen, $$(".wait, .awaited").length];"#;
    let expected = json!([
        ["no Grant", "waits for ever for Grant", "waits for ever at join for a token from Charge"],
        ["waits for Grant", "waits for a token from Charge"],
        ["action `Charge`", "send `Grant`"],
        1,
        0
    ]);
    expect(&page("check diagrams/charge_car.xml"), &[WIDE], script, expected);

    let machines = "machine A\nstart --> Asking --Yes / send Go to B--> Asking\n\
                    machine B\nstart --> Idle --Go / send Yes to A--> Idle";
    let chart =
        ["no Yes", "waits for ever at Asking for Yes", "no Go", "waits for ever at Idle for Go"];
    let expected = json!([chart, ["waits for Yes", "waits for Go"], [], 0, 0]);
    expect(&checked(machines), &[WIDE], script, expected);

    let stuck =
        checked("start --> n := 1 --> <> Many? --[n > 1]--> end\n<> Many? --[n < 1]--> end");
    assert!(stuck.contains("waits for ever at Many? for a true guard"), "{stuck}");
}

#[test]
fn stepping_keeps_the_node_in_sight_and_shows_every_value() {
    let steps: String = (1..30).map(|at| format!("y := {at} --> ")).collect();
    let spec = "process Main(x: int) y: int pre x = 7 post y = x end_process";
    let folder = Folder::with(&format!("start --> t := 2 --> {steps}end"), spec);
    let page = folder.run("verify d.xml s.sofl --format html").out;
    let script = r#"
        click($(".step td"));
        let hidden = 0;
        for (let at = 0; at < 30; at++) {
            press("ArrowRight");
            hidden += !isNodeSeen($(".here")) + !isSeen($(".step[aria-current]")) + !isSeen($("[aria-current] output"));
        }
        return [hidden, names(".here"), texts("[aria-current] .values > *"), texts("[aria-current] .values mark"), scrollsSideways()];"#;
    for window in [WIDE, NARROW] {
        let values = ["x = 7", "t = 2", "y = 29"];
        expect(
            &page,
            &[window],
            script,
            json!([0, ["action `y := 29`"], values, ["y = 29"], false]),
        );
    }
}

#[test]
fn a_system_opens_on_its_fault_and_steps_through_states_and_queues() {
    let script = r#"
        const look = () => ({ active: names(".active"), board: texts(".run[open] .board td").join("|"), here: names(".flow.here") });
        const back = () => (click($("[data-step='-1']")), look());
        return [look(), back(), back()];"#;
    let active = |inner: &str| ["state Cancelling", "state Raised", inner].map(str::to_owned);
    let expected = json!([
        { "active": active("state Up"), "board": "Kiosk|Cancelling||Barrier|Up|Close", "here": [] },
        {
            "active": active("state Up"), "board": "Kiosk|Cancelling|Opened|Barrier|Up|Close",
            "here": ["AtTop / send Opened to Kiosk"],
        },
        { "active": active("state Rising"), "board": "Kiosk|Cancelling||Barrier|Rising|Close", "here": ["Open"] },
    ]);
    expect(&page("check diagrams/barrier_faulty.uml"), &[WIDE], script, expected);
}

#[test]
fn each_machine_keeps_its_own_values() {
    let sketch = "machine A\nvar n = 1\nstart --> Idle --Go / n := 5; send Ping to B--> Done --> end\n\
                  machine B\nvar n = 2\nstart --> Idle --Ping / n := 9--> Full\ninvariant Full : n < 9";
    let script = r#"
        const last = texts("[aria-current] .values > *");
        click($(".step td"));
        return [texts("[aria-current] .values > *"), last];"#;
    let expected = json!([["A.n = 1", "B.n = 2"], ["A.n = 5", "B.n = 9"]]);
    expect(&checked(sketch), &[WIDE], script, expected);
}

#[test]
fn a_set_of_use_cases_opens_at_the_step_that_breaks_the_rule() {
    let page = crate::use_case_reports::shop().run("check set --format html").out;
    let script = r#"
        const isDark = (text) => names(".node:not(.lit)").some((name) => name.includes(text));
        const seen = [names(".here.blame"), isNodeSeen($(".here")), ["shows the item", "says so", "UC3 Find"].map(isDark), texts(".values > *")];
        click($$("[role=link]").find((own) => own.textContent.includes("include UC3")));
        return [...seen, document.activeElement.querySelector("svg").ariaLabel, scrollsSideways()];"#;
    let here = ["action `2. The clerk sells <b>it</b>. #use:item`"];
    let expected =
        json!([here, true, [true, false, false], ["missing = true"], "UC3 Find an item", false]);
    expect(&page, &[NARROW], script, expected);
}

#[test]
fn a_callee_is_drawn_with_the_run_in_it_and_its_call_leads_there() {
    let work: String = (1..15).map(|at| format!("Step {at} --> ")).collect();
    let sketch = format!(
        "activity Main\nstart --> call Pay --> {work}end\n\
         activity Pay\nstart --> <> Card? --[yes]--> Charge --> || @j --> end\n<> Card? --[no]--> Count --> || @j"
    );
    let script = r#"
        const [caller, callee] = $$(".sheet");
        const seen = [$$("svg").map((own) => own.ariaLabel), callee.contains($(".blame")), callee.contains($(".here")), callee.querySelectorAll(".flow.lit").length];
        click($(".back"));
        seen.push(isNodeSeen($("[role=link]")), isSeen(callee.querySelector("h3")));
        press("Enter");
        return [...seen, isSeen(callee.querySelector("h3"))];"#;
    let expected = json!([["Main", "Pay"], true, true, 3, true, false, true]);
    expect(&checked(&sketch), &[NARROW], script, expected);
}

#[test]
fn the_derivation_of_a_failing_path_does_not_end_well() {
    let conclusion = |sketch: &str, spec: &str| {
        let folder = Folder::with(
            sketch,
            &format!("process Main(x: int) y: int post y = x end_process\n{spec}"),
        );
        let page = folder.run("verify d.xml s.sofl --process Main --format html").out;
        assert!(!page.contains("the first assertion holds"), "{page}");
        folder.run("verify d.xml s.sofl --process Main --derivation").out
    };
    let calls = "activity Main\nstart --> call Sub --> y := x --> end\nactivity Sub\nstart --> skip --> end";
    let report = conclusion(calls, "process Sub(x: int) pre x <> 7 post true end_process");
    assert!(report.contains("{ x <> 7") && report.contains("does not follow"), "{report}");
    let report = conclusion("start --> t := 1 div x --> y := x --> end", "");
    assert!(report.contains("the path fails, for a reason"), "{report}");
}

/// A run through seven partitions with long names, into a dead end. A flow carries a signal from the first to the second.
fn partitioned() -> String {
    let kinds = ["SendSignalAction", "AcceptEventAction"].into_iter().chain(["OpaqueAction"; 5]);
    let mut inside = r#"<node xmi:type="uml:InitialNode" xmi:id="n0"/>"#.to_owned();
    for (kind, at) in kinds.chain(["DecisionNode"]).zip(1..) {
        let name = ["Broadcast", "Wake"]
            .get(at - 1)
            .map_or(format!("Generate_Digital_Map_Detail_{at}"), |own| own.to_string());
        inside += &format!(
            r#"<node xmi:type="uml:{kind}" xmi:id="n{at}" name="{name}" inPartition="p{at}"/>
            <edge xmi:type="uml:ControlFlow" xmi:id="e{at}" source="n{}" target="n{at}"/>
            <group xmi:type="uml:ActivityPartition" xmi:id="p{at}" name="PerceptionSubsystem_Act_{at}" node="n{at}"/>"#,
            at - 1
        );
    }
    let model = format!(
        r#"<uml:Model xmi:version="20131001" xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
        xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmi:id="m">
        <packagedElement xmi:type="uml:Activity" xmi:id="a" name="Drive">{inside}</packagedElement></uml:Model>"#
    );
    Folder::new().write("d.uml", model).run("check d.uml --format html").out
}

#[test]
fn a_chart_fits_the_page_and_has_the_arrow_of_its_signal() {
    let script = r#"
        const sticksOut = () => scrollsSideways() || $$(".chart span").some((own) => rect(own).right > rect($(".chart")).right + 1);
        const seen = [$$(".chart th span").length, texts(".arrow.right"), sticksOut()];
        asInPrint();
        return [...seen, sticksOut(), style(".stepper").display];"#;
    for window in [WIDE, NARROW] {
        expect(&partitioned(), &[window], script, json!([7, ["Wake"], false, false, "none"]));
    }
}

#[test]
fn a_wide_drawing_stays_readable_and_can_be_zoomed_and_panned() {
    let sketch = "start --> Derive the global map --> Plan the path --> end
        Derive the global map ::costMap ==> Plan the path ::globalCostMap
        at start : 0 0\nat Derive the global map : 0 1\nat Derive the global map ::costMap : 0.4 1
        at Plan the path : 3 1\nat Plan the path ::globalCostMap : 2.6 1\nat end : 7 1";
    let script = r#"
        const letters = () => (10 * rect($("svg")).width) / $("svg").viewBox.baseVal.width;
        const [first, view] = [letters(), $(".view")];
        const seen = [first > 8.9, overprinted(), scrollsSideways()];
        $("svg").dispatchEvent(new PointerEvent("pointermove", { bubbles: true, buttons: 1, pointerType: "mouse", movementX: -50 }));
        seen.push(view.scrollLeft);
        click($("[data-zoom='1.25']"));
        seen.push(Math.round((100 * letters()) / first));
        asInPrint();
        seen.push(rect($("svg")).right <= innerWidth);
        asInPrint();
        click($("[data-zoom=fit]"));
        return [...seen, view.scrollWidth <= view.clientWidth];"#;
    expect(&checked(sketch), &[WIDE], script, json!([true, [], false, 50, 125, true, true]));
}

#[test]
fn a_flow_back_goes_around_nodes_and_guards() {
    let activity = "start --> Fill in --> Check --> <> Complete? --[all is there]--> Sign --> <> Signed? --[yes]--> end
        <> Complete? --[something is missing]--> Fill in\n<> Signed? --[the signer refuses]--> Check";
    let script = "return [crossed(), overprinted()];";
    expect(&checked(activity), &[WIDE], script, json!([[], []]));
    expect(&page("check diagrams/fill_tank.xml"), &[WIDE], script, json!([[], []]));
}

#[test]
fn the_page_is_dark_where_the_reader_wants_that_but_not_on_paper() {
    let script = r#"
        const isDark = (colour) => colour.match(/\d+/g)[1] < 128;
        const look = () => [style("body").backgroundColor, style("body").color, style(".node > rect").fill, style(".node text").fill].map(isDark);
        const seen = [look(), scrollsSideways()];
        asInPrint();
        return [...seen, look()];"#;
    let expected = json!([[true, false, true, false], false, [false, true, false, true]]);
    expect(&page(CASH), &[NARROW, "--blink-settings=preferredColorScheme=0"], script, expected);
}

#[test]
fn a_gate_opens_on_the_new_fault_and_marks_those_that_it_lets_pass() {
    let stuck = |name: &str| {
        let sketch = format!(
            "activity {name}\nstart --> <> Ok? --[yes]--> A --> || {name} --> end\n<> Ok? --[no]--> B --> || {name}"
        );
        Sketch::parse(&sketch).export(Dialect::Xmi21)
    };
    let project = "version = 1\nbaseline = 'known.json'\n[[model]]\ndiagram = '*.xml'\n\
                   [[waive]]\ncode = 'deadlock'\nelement = 'Excused'\nreason = 'Closed <b>by hand</b>'";
    let folder = Folder::new();
    folder
        .write("pathproof.toml", project)
        .write("a.xml", stuck("Old"))
        .write("b.xml", stuck("Excused"));
    assert_eq!(folder.run("gate --update-baseline").exit, 0);
    folder.write("c.xml", stuck("New")).write("d.xml", "no model");
    let script = r##"
        return [texts(".counts"), texts("#findings .excuse"), names(".blame")[0], isNodeSeen($(".blame")),
            texts(".excused dd:first-of-type"), texts(".remark").map((text) => text.split(":")[0]), document.title];"##;
    let expected = json!([
        ["1 error", "1 known", "1 waived"],
        ["known", "waived"],
        "join `New`",
        true,
        ["it is in the baseline", "Closed <b>by hand</b>"],
        ["The gate fails", "Cannot be used"],
        "✗ c.xml, a.xml, b.xml: fails - pathproof gate"
    ]);
    expect(&folder.run("gate --format html").out, &[WIDE], script, expected);
}

#[test]
fn a_repair_marks_what_it_edits() {
    let sketch =
        "start --> <> Large? --[x > 9]--> y := 1 --> end\n<> Large? --[else]--> y := 0 --> end";
    let spec = "process Main(x: int) y: int post x >= 9 and y = 1 or x < 9 and y = 0 end_process";
    let page = Folder::with(sketch, spec).run("repair d.xml s.sofl --format html").out;
    let script = r#"click($(".repair")); return [texts(".repair:first-of-type code").slice(0, 2), texts(".blame text")];"#;
    expect(&page, &[WIDE], script, json!([["x > 9", "x >= 9"], ["[x > 9]"]]));
}

#[test]
fn a_long_derivation_is_put_together_when_it_is_opened() {
    let folder = crate::long_rows::capped_sum(45, "0 <= s and s <= 405");
    let page = folder.run("verify d.xml s.sofl --max-paths 2 --format html").out;
    let script = r#"
        const derivation = $(".derivation");
        const before = derivation.querySelectorAll("li").length;
        derivation.open = true;
        derivation.dispatchEvent(new Event("toggle"));
        derivation.dispatchEvent(new Event("toggle"));
        const nodes = [...derivation.querySelectorAll("li")].map((line) => line.lastChild.textContent);
        return [before, nodes.filter((node) => node.startsWith("s := ")).length, nodes.at(-1)];"#;
    expect(&page, &[WIDE], script, json!([1, 46, "{ 0 <= s and s <= 405 }"]));
}
