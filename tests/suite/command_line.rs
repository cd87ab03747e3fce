//! Files, streams and exit codes.

use crate::support::{Folder, run};

fn copy() -> Folder {
    Folder::with("start --> y := x --> end", "process Main(x: int) y: int post y = x end_process")
}

#[test]
fn the_withdrawal_has_the_paths_of_the_paper() {
    let report =
        run("verify diagrams/cash_withdraw.xml specs/cash_withdraw.sofl --format json").json();
    let row = |path: &serde_json::Value| {
        let nodes: Vec<_> =
            path["nodes"].as_array().unwrap().iter().map(|node| node.as_str().unwrap()).collect();
        format!("{} | {} {}", nodes.join(", "), path["match"].as_str().unwrap(), path["scenarios"])
    };
    assert_eq!(
        report["results"][0]["paths"].as_array().unwrap().iter().map(row).collect::<Vec<_>>(),
        [
            "start, s0, merge, end | outside-precondition []",
            "start, s0, input c, s1, merge, end | outside-precondition []",
            "start, s0, input c, s1, s2, p := TRUE, merge, output r, merge, end | exact [\"FS2\"]",
            "start, s0, input c, s1, s2, r := c, b := b - r, merge, output r, merge, end | exact [\"FS1\"]",
        ]
    );
}

#[test]
fn unusable_input_is_json_and_text_at_once() {
    for line in [
        "verify d.xml none.sofl --format json",
        "verify d.xml s.sofl --deny nothing --format json",
        "verify s.sofl d.xml --format=json",
    ] {
        let ran = copy().run(line);
        assert!(
            ran.exit == 2
                && ran.json()["errors"][0]["message"].is_string()
                && ran.err.starts_with("error"),
            "{}",
            ran.screen()
        );
    }
}

#[test]
fn a_report_goes_to_a_file_but_never_over_an_input() {
    let folder = copy();
    let ran = folder.run("verify d.xml s.sofl --output report.txt");
    assert_eq!(
        (ran.exit, ran.out, folder.read("report.txt")),
        (0, String::new(), folder.run("verify d.xml s.sofl").out)
    );
    let before = folder.read("s.sofl");
    assert_eq!(
        (folder.run("verify d.xml s.sofl --output ./s.sofl").exit, folder.read("s.sofl")),
        (2, before)
    );
    assert_eq!(folder.run("verify d.xml s.sofl --output none/report.txt").exit, 2);
}

#[test]
fn colour_is_used_only_where_it_is_wanted() {
    let folder = copy();
    let coloured = |variables: &[&str]| {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_pathproof"));
        command
            .env_clear()
            .current_dir(folder.path())
            .args(["verify", "d.xml", "s.sofl"])
            .envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!(
        [coloured(&[]), coloured(&["CLICOLOR_FORCE"]), coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let folder = Folder::with(
        "start --> Say \u{202E}hi\u{7F} --> y := x --> end",
        "process Main(x: int) y: int post y = x \u{1b}[2J end_process",
    );
    let shown = folder.run("inspect d.xml").out + &folder.run("scenarios s.sofl").err;
    assert!(shown.contains("Say \u{FFFD}hi\u{FFFD}") && shown.contains("\u{FFFD}[2J"), "{shown}");
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    for line in [
        "verify diagrams/book_seats.xml specs/book_seats.sofl",
        "verify diagrams/fill_tank.xml specs/fill_tank.sofl --solver random --samples 200",
    ] {
        assert_eq!(
            run(&format!("{line} --format json")).out,
            run(&format!("{line} --format json")).out
        );
    }
}

#[test]
fn each_file_in_a_folder_of_rules_counts() {
    let folder = Folder::with("start --> Knock #knock:door --> Enter #enter:door --> end", "");
    let error = |line: &str| Some(folder.run(line)).filter(|ran| ran.exit == 2).expect(line).err;
    let check = "check d.xml --rules rules";
    std::fs::create_dir(folder.path().join("rules")).unwrap();
    folder.write("rules/.DS_Store", b"\0\x01");
    assert!(error(check).contains("this folder has no file of rules"));
    folder.write("rules/a.tadl", "Annotations: knock, enter\nLTL G(enter -> O knock) \"polite\"");
    assert_eq!(folder.run(check).exit, 0);
    folder.write("rules/b", "\u{feff}## nobody enters\r\nLTL G !enter\r\n");
    let ran = folder.run(check);
    assert!(ran.exit == 1 && ran.out.contains("\"nobody enters\" for `door`"), "{}", ran.screen());
    folder.write("rules/notes.md", "What these are for");
    assert!(error(check).contains("notes.md:1"));
    std::fs::create_dir(folder.path().join("rules/old")).unwrap();
    assert!(error(check).contains("is no file"));
}

#[test]
fn every_command_that_judges_accepts_allows_and_denies_alike() {
    // Nobody knows whether this loop always ends.
    let folder = Folder::with(
        "start --> k := n --> <> k > 1? --[yes]--> k := if k mod 2 = 0 then k div 2 else 3 * k + 1 --> <> k > 1?\n\
         <> k > 1? --[no]--> r := 1 --> end",
        "process Main(n: nat) r: int post n < 9 and r = 1 or n > 4 and r >= 1 and r < 2 end_process",
    );
    let exit = |line: &str| folder.run(&format!("{line} --effort 0.02")).exit;
    for command in ["verify", "tests --passes 1 --unroll 4"] {
        let exits = ["", "--accept tested", "--accept partial"]
            .map(|options| exit(&format!("{command} d.xml s.sofl {options}")));
        assert_eq!(exits, [3, 3, 0], "{command}");
    }
    let overlap = "scenario-overlap";
    assert!(folder.run("scenarios s.sofl").out.contains(overlap));
    assert!(!folder.run(&format!("scenarios s.sofl --allow {overlap}")).out.contains(overlap));
    assert_eq!(exit("scenarios s.sofl --deny warnings"), 1);
    assert_eq!(exit(&format!("scenarios s.sofl --deny warnings --allow {overlap}")), 0);
}

#[test]
fn mutate_needs_a_diagram_that_passes_as_the_user_means_it() {
    let folder = Folder::with(
        "start --> <> @d --[x >= 0]--> y := x --> end\n<> @d --[x <= 0]--> y := 0 - x --> end",
        "process Main(x: int) y: int post y = abs(x) end_process",
    );
    let denied = folder.run("mutate d.xml s.sofl --deny warnings");
    assert!(denied.exit == 2 && denied.err.contains("a finding that is denied"), "{}", denied.err);
    assert_eq!(
        folder.run("mutate d.xml s.sofl --deny warnings --allow overlapping-guards").exit,
        0
    );
}
