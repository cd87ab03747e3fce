//! `init`, and `pathproof.toml`.

use crate::support::{Dialect, Folder, Sketch};

const PROSE: &str = "activity Pay out
start --> <> Enough? --[yes]--> Hand over --> end
<> Enough? --[no]--> end";

fn drawn(folder: &Folder, sketch: &str) {
    folder.write("pay.xml", Sketch::parse(sketch).export(Dialect::Xmi21));
}

#[test]
fn an_unedited_skeleton_never_passes() {
    let folder = Folder::new();
    drawn(&folder, PROSE);
    assert_eq!(folder.run("init pay.xml").exit, 0);
    let ran = folder.run("verify --accept partial,bounded,tested");
    assert!(ran.exit == 3 && ran.out.contains("TODO"), "{}", ran.screen());
}

#[test]
fn a_second_init_adds_only_what_is_new() {
    let folder = Folder::new();
    drawn(&folder, PROSE);
    folder.run("init pay.xml");
    let glossary = folder
        .read("pay.glossary.toml")
        .replace("\"Hand over\" = \"?\"", "# mine\n\"Hand over\" = \"skip\"")
        .replace('\n', "\r\n");
    assert!(glossary.contains("# mine"));
    folder.write("pay.glossary.toml", &glossary);
    let files =
        || ["pathproof.toml", "pay.sofl", "pay.glossary.toml"].map(|name| folder.read(name));
    let before = files();
    folder.run("init pay.xml");
    assert_eq!(files(), before);

    drawn(
        &folder,
        &format!("{PROSE}\nactivity Refund\nstart --> Pay back --> end")
            .replace("Hand over", "Hand over --> Thank"),
    );
    assert!(folder.run("init pay.xml").out.contains("Left without a process: `Refund`"));
    folder.run("init pay.xml --activity Refund");
    let [project, spec, words] = files();
    assert!(
        project == before[0] && spec.starts_with(&before[1]) && spec.contains("process refund("),
        "{spec}"
    );
    assert!(glossary.lines().all(|line| words.contains(&format!("{line}\r\n"))), "{words}");
    assert!(words.contains("Thank = \"?\"") && words.contains("\"Pay back\" = \"?\""), "{words}");
}

/// One model that is proved, and one that is proved with a warning under another name.
fn project(settings: &str) -> Folder {
    let folder = Folder::with(
        "start --> y := x --> end",
        "process Main(x: int) y: int post y = x end_process",
    );
    drawn(
        &folder,
        "activity One\nstart --> t := 1; y := x --> end\nactivity Two\nstart --> y := 0 --> end",
    );
    let models = "[[model]]\ndiagram = 'd.xml'\nspec = 's.sofl'\n[[model]]\ndiagram = 'pay.xml'\nspec = '.\\s.sofl'\npairs = { Main = 'One' }";
    folder.write("pathproof.toml", format!("version = 1\n{settings}\n{models}"));
    folder
}

#[test]
fn the_project_sets_the_gate() {
    for (settings, exit, warns) in [
        ("", 0, true),
        ("deny = ['warnings']", 1, true),
        ("deny = ['warnings']\nallow = ['unused-local']", 0, false),
        ("[limits]\nsolver = 'random'\nsamples = 20", 3, true),
        ("accept = ['tested']\n[limits]\nsolver = 'random'\nsamples = 20", 0, true),
    ] {
        let ran = project(settings).run("verify");
        assert_eq!(
            (ran.exit, ran.out.contains("unused-local"), ran.out.contains("Summary")),
            (exit, warns, true),
            "{settings}\n{}",
            ran.screen()
        );
    }
}

#[test]
fn the_project_is_found_from_a_folder_below() {
    let folder = project("");
    std::fs::create_dir(folder.path().join("below")).unwrap();
    let report =
        crate::support::run_in(&folder.path().join("below"), &["verify", "--format=json"]).json();
    assert_eq!(
        (&report["verdict"], &report["results"][1]["activity"]),
        (&"proved".into(), &"One".into())
    );
}

#[test]
fn a_slip_in_the_project_is_an_error_with_its_place() {
    for (settings, says) in [
        ("acept = []", "unknown key `acept`"),
        ("deny = ['rase']", "did you mean `race`?"),
        ("allow = ['deadlock']", "is no warning"),
        ("accept = ['unknown']", "unknown variant"),
    ] {
        let ran = project(settings).run("verify");
        assert!(
            ran.exit == 2 && ran.err.contains(says) && ran.err.contains("pathproof.toml:2"),
            "{}",
            ran.screen()
        );
    }
    let folder = project("");
    folder.write("pathproof.toml", "version = 2\nnew = true");
    assert!(folder.run("verify").err.contains("use a newer Pathproof"));
}

#[test]
fn init_writes_no_report_over_a_file_that_it_makes() {
    let folder = Folder::with("start --> Pay --> end", "");
    let ran = folder.run("init d.xml --output ./pathproof.toml");
    assert_eq!(ran.exit, 2);
    assert!(ran.err.contains("a report would be written over"), "{}", ran.err);
    assert!(!folder.path().join("pathproof.toml").exists());
}

#[test]
fn init_confirms_the_prose_that_names_no_result() {
    let folder = Folder::with(
        "start --> Greet --> Set the fee --> Wave --> end",
        "process Main() fee: nat post fee = 1 end_process",
    );
    let project = "version = 1\n[[model]]\ndiagram = 'd.xml'\nspec = 's.sofl'\nglossary = 'g.toml'";
    folder.write("pathproof.toml", project).write("g.toml", "[actions]\nGreet = '?' # hello\n");
    assert_eq!(folder.run("init d.xml --prose skip").exit, 0);
    let glossary = folder.read("g.toml");
    for line in ["Greet = \"skip\" # hello", "\"Set the fee\" = \"?\"", "Wave = \"skip\""] {
        assert!(glossary.contains(line), "{glossary}");
    }
    assert_eq!(folder.run("verify").exit, 3);
    assert_eq!(folder.write("g.toml", glossary.replace('?', "fee := 1")).run("verify").exit, 0);
}

#[test]
fn init_declares_all_that_formal_guards_name() {
    let sketch = "start --> <> @d --[option == transfer]--> end\n<> @d --[tier = <gold>]--> end\n<> @d --[else]--> end";
    let folder = Folder::with(sketch, "");
    assert_eq!(folder.run("init d.xml").exit, 0);
    let spec = folder.read("d.sofl");
    assert!(spec.contains("option: int") && spec.contains("transfer: int"), "{spec}");
    assert_eq!(
        folder.write("d.sofl", spec.replace("post TODO", "post true")).run("verify").exit,
        0
    );
}

#[test]
fn the_project_can_say_that_prose_changes_nothing() {
    let folder = Folder::with("start --> Greet --> end", "process Main() post true end_process");
    let model = "[[model]]\ndiagram = 'd.xml'\nspec = 's.sofl'\n";
    let exit = |top: &str, own: &str, command| {
        folder
            .write("pathproof.toml", format!("version = 1\n{top}\n{model}{own}"))
            .run(command)
            .exit
    };
    assert_eq!(exit("", "", "verify"), 3);
    assert_eq!(exit("prose = 'skip'", "", "verify"), 0);
    assert_eq!(exit("", "prose = 'skip'", "verify"), 0);
    assert_eq!(exit("prose = 'skip'", "", "verify --prose unexplained"), 3);
}
