//! The commands in the docs run, and print what the docs show.

use std::path::Path;

use crate::support::Folder;

/// Each page gets a folder with the examples. A block whose fence says `file=NAME` is saved there.
/// In a `console` block, `$` starts a command, and each line after it but `...` must be printed.
#[test]
fn the_console_blocks_are_true() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = |folder: &str| {
        root.join(folder)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_file())
    };
    let mut commands = 0;
    for page in files("docs")
        .chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
    {
        let folder = Folder::new();
        for examples in ["diagrams", "diagrams/bike_hire", "diagrams/bike_hire_faulty", "specs"] {
            std::fs::create_dir(folder.path().join(examples)).unwrap();
            for file in files(examples) {
                std::fs::copy(&file, folder.path().join(file.strip_prefix(root).unwrap())).unwrap();
            }
        }
        for block in std::fs::read_to_string(&page).unwrap().split("\n```").skip(1).step_by(2) {
            let (fence, text) = block.split_once('\n').unwrap();
            if let Some((_, name)) = fence.split_once("file=") {
                folder.write(name, format!("{text}\n"));
            }
            for example in block.split("\n$ ").skip(1).filter(|_| fence == "console") {
                assert_is_true(&folder, &page, &example.replace(" \\\n    --", " --"));
                commands += 1;
            }
        }
    }
    assert!(commands > 0);
}

fn assert_is_true(folder: &Folder, page: &Path, example: &str) {
    let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
    let ran = folder.run(command.split_once("pathproof ").expect("a command of ours").1);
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
}
