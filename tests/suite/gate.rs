//! `gate`: projects, patterns, the baseline's file, waivers, formats and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Dialect, Folder, Ran, Sketch, run_in};

pub const SOUND: &str = "activity Pay\nstart --> Take --> Thank --> end";
pub const STUCK: &str = "activity Order
start --> <> Paid? --[yes]--> Ship --> || Await payment --> end
<> Paid? --[no]--> Remind --> || Await payment";

pub fn draw(folder: &Folder, file: &str, sketch: &str) {
    folder.write(file, Sketch::parse(sketch).export(Dialect::Xmi21));
}

/// `models/pay.xml` is sound, and `models/shop/order.xml` has a deadlock.
fn shop(more: &str) -> Folder {
    let folder = Folder::new();
    draw(&folder, "models/pay.xml", SOUND);
    draw(&folder, "models/shop/order.xml", STUCK);
    folder.write(
        "pathproof.toml",
        format!("version = 1\n[[model]]\ndiagram = 'models/**/*.xml'\n{more}"),
    );
    folder
}

#[track_caller]
pub fn expect(ran: &Ran, exit: i32, says: &str) {
    let screen = ran.screen().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        ran.exit == exit && screen.contains(says),
        "not {exit} with `{says}`:\n{}",
        ran.screen()
    );
}

#[test]
fn a_baseline_changes_the_exit_code_and_no_verdict() {
    let folder = shop("");
    expect(&folder.run("gate"), 1, "The gate fails: 1 new finding.");
    expect(&folder.run("gate --update-baseline"), 0, "1 known finding");
    let ran = folder.run("gate --format json");
    let report = ran.json();
    assert_eq!((ran.exit, &report["verdict"]), (0, &"violated".into()));
    assert_eq!(report["results"][1]["findings"][0]["status"], "known");
    assert_eq!(folder.run("check").exit, 1);
    expect(&run_in(&folder.path().join("models"), &["gate"]), 0, "0 new findings, 1 known");

    draw(&folder, "models/copy.xml", STUCK);
    expect(&folder.run("gate"), 1, "1 new finding, 1 known");
    draw(&folder, "models/copy.xml", SOUND);
    draw(&folder, "models/shop/order.xml", &STUCK.replace("||", "<>"));
    expect(
        &folder.run("gate"),
        0,
        "Mended: `deadlock` at `Await payment` in `Order` of models/shop/order.xml",
    );
}

#[test]
fn an_unusable_model_leaves_the_others_judged_and_the_baseline_whole() {
    let folder = shop("");
    folder.run("gate --update-baseline");
    let before = folder.read("pathproof.baseline.json");
    folder.write("models/shop/order.xml", "<xmi:XMI");
    for command in ["gate", "gate --update-baseline", "check", "check models"] {
        let ran = folder.run(&format!("{command} --format json"));
        let report = ran.json();
        assert_eq!((ran.exit, &report["verdict"]), (2, &"unknown".into()), "{command}");
        assert_eq!(report["results"][0]["verdict"], "proved");
        assert_eq!(report["errors"][0]["file"], "models/shop/order.xml");
        assert!(report["gate"]["mended"][0].is_null());
    }
    assert_eq!(folder.read("pathproof.baseline.json"), before);
    for format in ["table", "html", "markdown", "sarif", "junit"] {
        let ran = folder.run(&format!("gate --format {format}"));
        assert!(ran.exit == 2 && ran.out.contains("order.xml"), "{format}: {}", ran.screen());
    }
}

#[test]
fn a_pattern_that_matches_nothing_never_passes() {
    for more in ["logs = 'logs/*.csv'", "rules = ['*.tadl']", "[[model]]\ndiagram = '*.qea'"] {
        let folder = shop(more);
        expect(&folder.run("gate --update-baseline"), 2, "matches no file");
        assert!(!folder.path().join("pathproof.baseline.json").exists());
    }
}

#[test]
fn only_a_baseline_is_written_over() {
    let folder = shop("");
    for (text, says) in [
        ("{\"version\": 2}", "use a newer Pathproof"),
        ("my notes", "the baseline cannot be read"),
        ("{\"version\": 1}", "missing key `findings`"),
    ] {
        folder.write("pathproof.baseline.json", text);
        expect(&folder.run("gate --update-baseline"), 2, says);
        assert_eq!(folder.read("pathproof.baseline.json"), text);
    }
    folder.write(
        "pathproof.baseline.json",
        "{\"findings\": [\n<<<<<<< ours\n=======\n>>>>>>> theirs\n]}",
    );
    expect(&folder.run("gate"), 2, "merge conflict");
    assert_eq!(folder.run("gate --update-baseline").exit, 0);
    let saved = format!("\u{feff}{}", folder.read("pathproof.baseline.json").replace('\n', "\r\n"));
    assert_eq!(folder.write("pathproof.baseline.json", saved).run("gate").exit, 0);
    expect(&folder.run("gate --output pathproof.baseline.json"), 2, "written over");
}

#[test]
fn a_waiver_covers_one_code_at_one_element() {
    let waived = |code: &str, element: &str, more: &str| {
        shop(&format!(
            "[[waive]]\ncode = '{code}'\nelement = '{element}'\nreason = 'By hand'\n{more}"
        ))
    };
    let id =
        shop("").run("gate --format json").json()["results"][1]["findings"][0]["nodes"][0].clone();
    for element in ["await  Payment", id.as_str().unwrap()] {
        let folder = waived("deadlock", element, "model = 'models/shop/*'\nactivity = 'Order'");
        expect(&folder.run("gate"), 0, "waived By hand");
        for format in ["json", "html", "markdown", "sarif", "junit"] {
            expect(&folder.run(&format!("gate --format {format}")), 0, "By hand");
        }
        folder.run("gate --update-baseline");
        assert!(!folder.read("pathproof.baseline.json").contains("deadlock"));
    }
    for (code, element, more) in [
        ("livelock", "Await payment", ""),
        ("deadlock", "Ship", ""),
        ("deadlock", "Order", ""),
        ("deadlock", "Await payment", "model = 'models/pay.xml'"),
        ("deadlock", "Await payment", "activity = 'Pay'"),
    ] {
        expect(&waived(code, element, more).run("gate"), 1, "warning[unused-waiver]");
    }
    let folder = waived("deadlock", "Ship", "");
    folder.run("gate --update-baseline");
    assert_eq!([folder.run("gate").exit, folder.run("gate --deny warnings").exit], [0, 1]);
    expect(&waived("dedlock", "Ship", "").run("gate"), 2, "did you mean `deadlock`?");
    expect(&waived("deadlock", " ", "").run("gate"), 2, "pathproof.toml:6");
}

#[test]
fn each_command_that_applies_is_run() {
    let folder = Folder::new();
    draw(&folder, "m/a.xml", "activity One\nstart --> y := x --> end");
    draw(&folder, "m/b.xml", "activity Two\nstart --> y := 0 --> end");
    draw(&folder, "pay.xml", SOUND);
    folder
        .write("s.sofl", "process One(x: int) y: int post y = x end_process;\nprocess Two(x: int) y: int post y = 0 end_process")
        .write("logs/1.txt", "Take\nThank\n")
        .write("uc/1.uc", "UC1: Open\n\nMain scenario:\n1 It opens. #(open:door)\n2 It shuts. #(close:door)\n")
        .write("pathproof.toml", "version = 1
[[model]]\ndiagram = 'm/*.xml'\nspec = 's.sofl'
[[model]]\ndiagram = 'pay.xml'\nlogs = ['logs/*.txt']\ntrace = { complete = true }
[[model]]\ndiagram = 'uc'\norders = 'each'");
    let results = |command: &str| {
        let ran = folder.run(&format!("{command} --format json"));
        let report = ran.json();
        let each = report["results"].as_array().unwrap().iter();
        let line = |own: &serde_json::Value| {
            format!(
                "{} {}",
                own["command"].as_str().unwrap_or(""),
                own["activity"].as_str().unwrap()
            )
        };
        (ran.exit, each.map(line).collect::<Vec<_>>().join(","))
    };
    let all = "verify One,check One,verify Two,check Two,check Pay,trace Pay,check uc";
    assert_eq!(results("gate"), (0, all.to_owned()));
    assert_eq!(results("verify"), (0, " One, Two".to_owned()));
    assert_eq!(results("check"), (0, " One, Two, Pay, uc".to_owned()));
    assert_eq!(results("check ."), (0, " One, Two, Pay, uc".to_owned()));
    assert_eq!(results("trace"), (0, " Pay".to_owned()));
    expect(&folder.run("check --format json"), 0, "with its predecessors alone");
    folder.write("logs/2.txt", "Take\n");
    assert_eq!([results("gate").0, results("trace").0], [1, 1]);
}

#[test]
fn accept_and_allow_hold_for_every_command() {
    let folder = Folder::with(
        "start --> <> sign --[x > 0]--> y := x --> skip --> end\n<> sign --[else]--> y := x + 0 --> skip",
        "process Main(x: int) y: int post y = x end_process",
    );
    let models =
        "[limits]\nsolver = 'random'\nsamples = 20\n[[model]]\ndiagram = 'd.xml'\nspec = 's.sofl'";
    folder.write("pathproof.toml", format!("version = 1\ndeny = ['warnings']\n{models}"));
    for command in ["gate", "verify", "check"] {
        assert_eq!(folder.run(command).exit, 1, "{command}");
        assert_eq!(
            folder.run(&format!("{command} --allow implicit-merge --accept tested")).exit,
            0
        );
    }
    assert_eq!(folder.run("gate --allow implicit-merge").exit, 3);
    assert_eq!(folder.run("gate --update-baseline").exit, 0);
    assert_eq!(folder.run("gate").exit, 0);
}

#[test]
fn an_unsupported_process_can_be_recorded() {
    let spec = "process Main(s: set of int) y: int local p: int pre s = {1, -1}
FSF: p = get(s) and p > 0 && y = p end_process";
    let folder = Folder::with("start --> y := -1 --> end", spec);
    folder.write("pathproof.toml", "version = 1\n[[model]]\ndiagram = 'd.xml'\nspec = 's.sofl'");
    expect(&folder.run("gate"), 3, "unknown[unsupported]");
    assert_eq!([folder.run("gate --update-baseline").exit, folder.run("gate").exit], [0, 0]);
}

#[test]
fn watch_runs_again_when_a_file_is_saved() {
    let folder = shop("");
    let mut child = Command::new(env!("CARGO_BIN_EXE_pathproof"))
        .args(["gate", "--watch", "--also", "html=models/report.html"])
        .current_dir(folder.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (out, (send, receive)) = (child.stdout.take().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        let lines = BufReader::new(out).lines().map_while(Result::ok);
        lines.filter(|line| line.starts_with("The gate")).try_for_each(|line| send.send(line))
    });
    let next = || receive.recv_timeout(std::time::Duration::from_secs(60)).unwrap_or_default();
    let mut seen = vec![next()];
    draw(&folder, "models/shop/order.xml", SOUND);
    seen.push(next());
    draw(&folder, "models/new.xml", STUCK);
    seen.push(next());
    child.kill().unwrap();
    child.wait().unwrap();
    let fails = "The gate fails: 1 new finding.";
    assert_eq!(seen, [fails, "The gate passes: 0 new findings.", fails]);
}
