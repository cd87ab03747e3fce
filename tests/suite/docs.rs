//! The commands in the docs run, and print what the docs show.

use std::path::Path;

use crate::support::run;

/// In a `console` block, `$` starts a command, and each line after it but `...` must be printed.
#[test]
fn the_console_blocks_are_true() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut commands = 0;
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks =
            text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let example = example.replacen(" \\\n    --", " --", 1);
            let (command, shown) = example.split_once('\n').unwrap_or((&example, ""));
            let ran = run(command.split_once("pathproof ").expect("a command of ours").1);
            let printed = format!("{}{}", ran.out, ran.err);
            let mut lines = printed.lines();
            assert!(
                ran.exit != 2 || shown.contains("error"),
                "{}: `{command}` fails\n{printed}",
                page.display()
            );
            for line in shown.lines().filter(|line| !matches!(line.trim(), "" | "...")) {
                let start = line.split("Z3 ").next().unwrap();
                assert!(
                    lines.any(|printed| printed.starts_with(start)),
                    "{}: `{command}` does not print\n{line}\nin\n{printed}",
                    page.display()
                );
            }
            commands += 1;
        }
    }
    assert!(commands > 0);
}
