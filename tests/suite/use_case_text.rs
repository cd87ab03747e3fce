//! Use cases as people save them, their limits, and one file with its siblings.

use pathproof::base::{Diagnostic, Source};
use pathproof::import::use_cases::read;
use pathproof::model::use_case::UseCases;
use proptest::prelude::*;

use crate::support::{Folder, seeded};

const CLEAN: &str = "UC1: Lend

Primary: false

Main scenario:
1 The clerk starts
  a loan. #(open:loan) #(mark:busy)
2 The clerk ends it. #(close:loan)

Variation: 2a The book is torn.
2a1 The clerk mends it. #(guard:busy)
2a2 The clerk goes on. #(goto:2)

Extension: 2a1a There is no glue.
2a1a1 The clerk gives up. #(abort)
";

fn set(texts: impl IntoIterator<Item = String>) -> Result<UseCases, Vec<Diagnostic>> {
    let decoded = |text: String| Source::decode("a.uc", text.as_bytes()).unwrap();
    let sources: Vec<Source> = texts.into_iter().map(decoded).collect();
    Ok(read("set", &sources)?.use_cases.unwrap())
}

/// All that a verdict or a run can depend on.
fn meaning(text: &str) -> String {
    let set = set([text.to_owned()]).unwrap();
    assert_eq!(set.warnings, [], "{text}");
    let steps: Vec<_> = set.steps.rows().map(|s| (&s.id, &s.text, &s.tags, &s.marks)).collect();
    let branches: Vec<_> = set.branches.rows().map(|own| (&own.id, &own.condition)).collect();
    let cases: Vec<_> = set.cases.rows().map(|own| (&own.name, own.is_primary)).collect();
    format!("{cases:?} {steps:?} {branches:?} {:?}", set.points).to_lowercase()
}

#[test]
fn the_way_of_typing_changes_nothing() {
    let labelled = |after: &str| {
        let line = |line: &str| match line.starts_with(char::is_numeric) {
            true => line.replacen(' ', after, 1),
            false => line.to_owned(),
        };
        CLEAN.lines().map(line).collect::<Vec<_>>().join("\n")
    };
    let clean = meaning(CLEAN);
    assert!(clean.contains(r#"("uc1.1", "the clerk starts a loan.", [("open", "loan")]"#));
    for typed in [
        format!("\u{FEFF}\n\n{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace('\n', " \n\t\n"),
        format!("  {}", CLEAN.replace('\n', "\n  ")),
        CLEAN.replace("\n2a", "\n\t2a"),
        CLEAN.replace(' ', "\u{A0}").replace("Main\u{A0}", "Main "),
        CLEAN.to_uppercase(),
        CLEAN.to_lowercase(),
        CLEAN.replace("#(", "#").replace(')', ","),
        CLEAN.replace("UC1:", "UC1.").replace("Main scenario:\n", ""),
        CLEAN.replace("Variation: 2a", "Variation 2a:"),
        labelled(".\t"),
        labelled(") "),
        labelled("."),
    ] {
        assert_eq!(meaning(&typed), clean, "{typed}");
    }
}

#[test]
fn sizes_beyond_the_limits_are_refused() {
    let refusal = |texts: Vec<String>| set(texts).unwrap_err().remove(0).message;
    let chain = |length: usize, width: usize| {
        let including = |at: usize| {
            let step = |step| format!("{step} Do. #(include:UC{})\n", at + 1);
            format!("UC{at}\n{}", (1..=width).map(step).collect::<String>())
        };
        (0..length).map(including).chain([format!("UC{length}\n1 Do.")]).collect::<Vec<_>>()
    };
    assert_eq!(set(chain(100, 1)).unwrap().cases.len(), 101);
    assert!(refusal(chain(101, 1)).contains("100 levels of inclusion"));
    assert!(refusal(chain(70, 2)).contains("200000 steps"));
    assert!(refusal(chain(20_000, 1)).contains("20000 use cases"));
    let branch = |depth| format!("Extension: {0} If.\n{0}1 Do.\n", "1a".repeat(depth));
    let nested = format!("UC1\n1 Do.\n{}", (1..=101).map(branch).collect::<String>());
    assert!(refusal(vec![nested]).contains("nested deeper"));
    let guard = CLEAN.replace("guard:", &format!("guard:{}", "!(".repeat(100_000)));
    assert!(refusal(vec![guard]).contains("cannot be read"));
}

#[test]
fn predecessors_are_found_however_remote() {
    let following = |at| format!("UC{at}\nPreceding: UC{}\n1 Do.", at + 1);
    let set = set((0..3_000).map(following).chain(["UC3000\n1 Do.".to_owned()])).unwrap();
    let counts: Vec<usize> = set.predecessors().rows().map(|own| own.count_ones(..)).collect();
    assert_eq!(counts, (0..=3_000).rev().collect::<Vec<_>>());
}

#[test]
fn one_file_brings_the_siblings_that_it_needs() {
    let folder = Folder::new();
    folder
        .write(
            "UC1.uc",
            "UC1: Pay\n1 Ask. #(include:UC10)\nVariation: 1a Free.\n1a1 Go. #guard:free",
        )
        .write("UC10.uc", "UC10: Ask\n1 The till asks for money.")
        .write("UC2.uc", "UC2: Win\n1 Win. #(mark:free)")
        .write("UC3.uc", "UC3: Broken\nPrimary: nope");
    let shown = folder.run("inspect UC1.uc");
    assert!(
        shown.out.contains("3 use cases") && !shown.out.contains("Use case `UC2"),
        "{}",
        shown.screen()
    );
    assert!(folder.run("run UC1.uc").out.contains("The till asks for money."));
    assert!(folder.run("inspect .").err.contains("UC3.uc:2"));
    folder.write("UC3.uc", "UC3: Mended\n1 Rest.");
    let listed = folder.run("inspect .").out;
    assert!(listed.find("UC3 Mended").unwrap() < listed.find("UC10 Ask").unwrap());
}

#[test]
fn init_names_its_files_after_the_folder() {
    let folder = Folder::new();
    folder.write("shop/UC1.uc", "UC1: Pay\n1 Pay.").write("shop/old/note.md", "");
    assert!(folder.run("init shop/old/..").out.starts_with("shop.sofl: written"));
}

proptest! {
    #![proptest_config(seeded(2_000))]

    /// No edit panics, and none makes a tag vanish without a word.
    #[test]
    fn an_annotation_is_never_lost_in_silence(
        edits in prop::collection::vec((0..CLEAN.len(), "[\n\t 1a.:é(]|\n\n|\nNote: |\n3 "), 1..4)
    ) {
        let mut text = CLEAN.to_owned();
        for (at, put) in edits {
            text.insert_str(text.floor_char_boundary(at), &put);
        }
        if let Ok(set) = set([text.clone()]) {
            let has = |tag: &str| set.steps.rows().flat_map(|step| &step.tags).any(|own| own.0 == tag);
            for tag in ["open", "close"].into_iter().filter(|tag| text.contains(&format!("#({tag}:"))) {
                prop_assert!(has(tag) || !set.warnings.is_empty(), "{text}");
            }
        }
    }
}
