//! `diff` against a revision in git, and its reports.

use crate::support::{Dialect, Folder, Sketch, program, run};

const FEE: &str = "activity Fee
start --> <> --[total >= 1000]--> fee := 0 --> end
<> --[else]--> fee := 5 --> end";
const SPEC: &str = "process fee(total: nat0) fee: nat0 post fee <= 5 end_process";
const PROJECT: &str = "version = 1\n[[model]]\ndiagram = \"models/*.xml\"\nspec = \"fee.sofl\"\n";

fn exported(sketch: &str) -> Vec<u8> {
    Sketch::parse(sketch).export(Dialect::Xmi21)
}

pub fn git(folder: &Folder, line: &str) -> String {
    let mut git = program("git").unwrap();
    git.current_dir(folder.path()).args([
        "-c",
        "user.name=T",
        "-c",
        "user.email=t@example.org",
        "-c",
        "commit.gpgsign=false",
    ]);
    let done = git.args(line.split(' ')).output().unwrap();
    assert!(done.status.success(), "{done:?}");
    String::from_utf8(done.stdout).unwrap()
}

fn committed(project: bool) -> Option<Folder> {
    program("git")?;
    let folder = Folder::new();
    folder.write("shop/models/fee.xml", exported(FEE)).write("shop/fee.sofl", SPEC);
    if project {
        folder.write("shop/pathproof.toml", PROJECT);
    }
    for line in ["init -q", "add .", "commit -q -m first"] {
        git(&folder, line);
    }
    Some(folder)
}

const IN_PROJECT: &str = "diff --base HEAD --project shop/pathproof.toml";

#[test]
fn a_project_is_compared_with_its_revision_and_the_repository_is_left_alone() {
    let Some(folder) = committed(true) else { return };
    assert_eq!(folder.run(IN_PROJECT).screen(), "same: nothing has changed\n[exit 0]");
    folder.write("shop/models/fee.xml", exported(&FEE.replace(">=", ">")));
    let (status, ran) =
        (git(&folder, "status -s"), folder.run(&format!("{IN_PROJECT} --format json")));
    let result = &ran.json()["results"][0];
    assert_eq!((ran.exit, &result["old_model"]), (1, &"HEAD:shop/models/fee.xml".into()));
    assert_eq!(result["findings"][0]["counterexample"]["initial"]["total"], "1000");
    assert_eq!(result["findings"][0]["other_run"]["final"]["fee"], "0");
    assert_eq!(git(&folder, "status -s"), status);
    assert_eq!(folder.run("diff --base HEAD shop/models/fee.xml shop/fee.sofl").exit, 1);
}

#[test]
fn a_moved_file_is_the_same_model_and_a_removed_one_is_lost() {
    let Some(folder) = committed(true) else { return };
    git(&folder, "mv shop/models/fee.xml shop/models/charge.xml");
    assert_eq!(folder.run(IN_PROJECT).exit, 0);
    folder.write("shop/models/second.xml", exported(FEE));
    git(&folder, "add .");
    git(&folder, "commit -q -m second");
    git(&folder, "rm -q shop/models/second.xml");
    let ran = folder.run(IN_PROJECT);
    assert!(ran.exit == 1 && ran.out.contains("activity `Fee` is gone"), "{}", ran.screen());
}

#[test]
fn a_revision_from_before_the_project_has_its_models() {
    let Some(folder) = committed(false) else { return };
    folder.write("shop/pathproof.toml", PROJECT);
    assert_eq!(folder.run(IN_PROJECT).exit, 0);
}

#[test]
fn a_changed_glossary_changes_the_diagram() {
    let Some(folder) = committed(true) else { return };
    folder
        .write("shop/models/fee.xml", exported("activity Fee\nstart --> Work out the fee --> end"));
    folder.write("shop/pathproof.toml", format!("{PROJECT}glossary = \"words.toml\"\n"));
    let glossary = |fee| format!("[actions]\n\"Work out the fee\" = \"fee := {fee}\"\n");
    folder.write("shop/words.toml", glossary(4));
    git(&folder, "add .");
    git(&folder, "commit -q -m second");
    folder.write("shop/words.toml", glossary(5));
    let ran = folder.run(IN_PROJECT);
    assert!(ran.exit == 1 && ran.out.contains("ends with fee = 4"), "{}", ran.screen());
}

#[test]
fn what_git_cannot_give_is_an_error() {
    let Some(folder) = committed(true) else { return };
    let ran = folder.run("diff --base nowhere --project shop/pathproof.toml");
    assert!(
        ran.exit == 2 && ran.err.contains("git knows no revision `nowhere`"),
        "{}",
        ran.screen()
    );
    let ran = Folder::with(FEE, SPEC).run("diff --base HEAD d.xml");
    assert!(ran.exit == 2 && ran.err.contains("needs a git repository"), "{}", ran.screen());
    assert!(folder.run("diff shop/fee.sofl").err.contains("takes two versions"));
}

#[test]
fn what_is_unread_is_the_same_only_where_the_files_say_the_same() {
    let other = "\nactivity Other\nstart @2 --> Wait --> end @2";
    let with = |sketch: &str, value: &str| {
        let text = String::from_utf8(exported(&format!("{sketch}{other}"))).unwrap();
        let at = text.find("name=\"Wait\"").unwrap();
        let end = at + text[at..].find('>').unwrap();
        let part = format!("<mystery depth=\"{value}\"/>");
        match text[..end].strip_suffix('/') {
            Some(start) => format!("{start}>{part}</node>{}", &text[end + 1..]),
            None => format!("{}{part}{}", &text[..=end], &text[end + 1..]),
        }
    };
    let folder = Folder::new();
    folder.write("old.xml", with(FEE, "1")).write("deeper.xml", with(FEE, "2"));
    folder.write("rewritten.xml", with(&FEE.replace("total >= 1000", "total > 999"), "1"));
    assert_eq!(folder.run("diff old.xml old.xml").exit, 0);
    let ran = folder.run("diff old.xml rewritten.xml");
    assert_eq!(ran.exit, 0, "{}", ran.screen());
    let ran = folder.run("diff old.xml deeper.xml");
    assert!(ran.exit == 3 && ran.out.contains("may have changed"), "{}", ran.screen());
}

const EXAMPLE: &str =
    "diff diagrams/ship_order.xml diagrams/ship_order_changed.xml specs/ship_order.sofl";

#[test]
fn the_reports() {
    insta::assert_snapshot!("diff_table", run(EXAMPLE).screen());
    insta::assert_snapshot!("diff_markdown", run(&format!("{EXAMPLE} --format markdown")).out);
    let page = run(&format!("{EXAMPLE} --format html")).out;
    assert_eq!(page.matches("<figure").count(), 2);
    // The old version has taken no step where the new run parts from it.
    let unlit = ["data-old=\"\"", "data-new=\"\""].map(|none| page.matches(none).count());
    assert_eq!((page.matches(" data-old=").count(), unlit), (2, [1, 0]));
}

#[test]
fn the_users_words_stay_text() {
    let folder = Folder::new();
    folder.write("old.xml", exported("start --> Pack --> end"));
    folder.write("new.xml", exported("start --> Tell @all [now](x) & *more* @1 --> end"));
    let comment = folder.run("diff old.xml new.xml --format markdown").out;
    assert!(
        comment.contains("Tell") && !comment.contains("@all") && !comment.contains("[now]"),
        "{comment}"
    );
}
