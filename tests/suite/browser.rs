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

#[test]
fn picking_a_fault_lights_its_path() {
    let Some(mut chromium) = program("chromium") else { return };
    let page =
        run("verify diagrams/cash_withdraw_faulty.xml specs/cash_withdraw.sofl --format html").out;
    let folder = Folder::new();
    folder.write("report.html", page.replace("</body>", VISIT));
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
    let seen: serde_json::Value = serde_json::from_str(body).expect(body);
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
