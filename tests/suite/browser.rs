//! The HTML report, driven in headless Chromium.

use crate::support::{Folder, program, run};

/// Picks the first unmatched row, steps twice by keyboard, and says what the drawing then shows.
const VISIT: &str = r##"<script>
const names = (selector) => [...document.querySelectorAll(selector)].map((node) => node.querySelector("title").textContent).join("|");
const before = document.querySelectorAll(".lit").length;
document.querySelector("#unmatched button").click();
const lit = names("g.node.lit");
for (const key of ["ArrowRight", "ArrowRight"]) document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const open = document.querySelector(".finding .derivation").open;
document.body.textContent = JSON.stringify({ before, lit, here: names(".here"), open });
</script></body>"##;

/// Says what the page shows as it opens, and after one step back and after two.
const STEP_BACK: &str = r##"<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const look = () => ({ active: texts(".active > title").map((text) => text.split("\n")[0]), board: texts(".run[open] .board td").join("|"), here: texts(".flow.here > title") });
const seen = [look()];
for (const _ of [1, 2]) { document.querySelector("[data-step='-1']").click(); seen.push(look()); }
document.body.textContent = JSON.stringify(seen);
</script></body>"##;

/// What `script` leaves in the body of the report of `command`, if there is a browser.
fn visit(command: &str, script: &str) -> Option<serde_json::Value> {
    let mut chromium = program("chromium")?;
    let page = run(&format!("{command} --format html")).out;
    let folder = Folder::new();
    folder.write("report.html", page.replace("</body>", script));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path().metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let place = folder.path().display();
    let output = chromium
        .args([format!("--user-data-dir={place}/profile"), format!("file://{place}/report.html")])
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let body = dom.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0;
    Some(serde_json::from_str(body).expect(body))
}

#[test]
fn a_system_opens_on_its_fault_and_steps_through_states_and_queues() {
    let Some(seen) = visit("check diagrams/barrier_faulty.uml", STEP_BACK) else { return };
    let active = |inner: &str| ["state Cancelling", "state Raised", inner].map(str::to_owned);
    assert_eq!(
        seen,
        serde_json::json!([
            { "active": active("state Up"), "board": "Kiosk|Cancelling||Barrier|Up|Close", "here": [] },
            {
                "active": active("state Up"), "board": "Kiosk|Cancelling|Opened|Barrier|Up|Close",
                "here": ["AtTop / send Opened to Kiosk"],
            },
            { "active": active("state Rising"), "board": "Kiosk|Cancelling||Barrier|Rising|Close", "here": ["Open"] },
        ])
    );
}

#[test]
fn picking_a_fault_lights_its_path() {
    let command = "verify diagrams/cash_withdraw_faulty.xml specs/cash_withdraw.sofl";
    let Some(seen) = visit(command, VISIT) else { return };
    let lit: Vec<&str> = seen["lit"].as_str().unwrap().split('|').collect();
    assert!(
        ["decision `s2`", "action `p := TRUE`", "action `output r`"]
            .iter()
            .all(|name| lit.contains(name))
            && !lit.contains(&"action `r := c`"),
        "{seen}"
    );
    assert_eq!(
        (&seen["before"], &seen["here"], &seen["open"]),
        (&0.into(), &"decision `s0`".into(), &true.into())
    );
}

/// Says which steps and use cases are lit as the page opens, and where the run stands.
const LOOK: &str = r##"<script>
const names = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent.split("`")[1]).filter(Boolean).sort();
document.body.textContent = JSON.stringify({ dark: names("g.node:not(.lit) > title"), here: names(".here > title") });
</script></body>"##;

#[test]
fn a_set_of_use_cases_opens_with_its_run_lit_at_the_step_that_breaks_the_rule() {
    let folder = crate::use_case_reports::shop();
    let command = format!("check '{}'", folder.path().join("set").display());
    let Some(seen) = visit(&command, LOOK) else { return };
    assert_eq!(
        seen["here"],
        serde_json::json!(["2. The clerk sells &lt;b&gt;it&lt;/b&gt;. #use:item"])
    );
    let is_dark = |text: &str| seen["dark"].to_string().contains(text);
    assert!(is_dark("shows the item") && !is_dark("says so") && !is_dark("UC3 Find"), "{seen}");
}
