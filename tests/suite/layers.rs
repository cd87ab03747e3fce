//! Imports run one way: between the folders in the order of `src/lib.rs`, and between the files of most folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The folders inside which no files may import each other in a circle.
const WITHOUT_CIRCLES: [&str; 6] = ["sofl", "system", "symbolic", "explore", "witness", "prove"];

/// A file's module, as `["prove", "loops", "horn"]`.
type Module = Vec<String>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code of each module under `folder`, without comments.
fn read(folder: &Path, module: &[String], found: &mut BTreeMap<Module, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read(&path, &own, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            found.insert(own, code.collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The paths that `code` names, each with `a::{b, c}` spelt out as `a::b` and `a::c`.
fn paths(code: &str) -> Vec<Vec<&str>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let (mut paths, mut rest) = (Vec::new(), code);
    while let Some(start) = rest.find(is_name) {
        rest = &rest[start..];
        let (path, after) =
            rest.split_at(rest.find(|c| !is_name(c) && c != ':').unwrap_or(rest.len()));
        rest = after;
        if let Some(prefix) = path.strip_suffix("::").filter(|_| after.starts_with('{')) {
            let group = &after[1..after.find(';').unwrap()];
            let names = group.split(|c| !is_name(c) && c != ':').filter(|name| !name.is_empty());
            paths.extend(names.map(|name| prefix.split("::").chain(name.split("::")).collect()));
        } else if path.contains("::") {
            paths.push(path.split("::").collect());
        }
    }
    paths
}

/// For each module, the other ones that it names.
fn imports(sources: &BTreeMap<Module, String>) -> BTreeMap<&Module, Vec<&Module>> {
    let named = |from: &Module, path: Vec<&str>| {
        let mut whole = from.clone();
        for name in path {
            match name {
                "crate" => whole.clear(),
                "super" => drop(whole.pop()),
                "self" => {}
                _ => whole.push(name.to_owned()),
            }
        }
        (1..=whole.len()).rev().find_map(|length| Some(sources.get_key_value(&whole[..length])?.0))
    };
    let of = |(module, code): (&Module, &String)| {
        let used = paths(code).into_iter().filter_map(|path| named(module, path));
        used.filter(|used| *used != module).collect::<Vec<_>>()
    };
    sources.iter().map(|source| (source.0, of(source))).collect()
}

fn sources() -> BTreeMap<Module, String> {
    let mut found = BTreeMap::new();
    read(&root(), &[], &mut found);
    found.retain(|module, _| module[0] != "lib" && module[0] != "main");
    found
}

/// The imports that go to a later one of the `layers`.
fn against_order(sources: &BTreeMap<Module, String>, layers: &[&str]) -> Vec<String> {
    let level = |module: &Module| layers.iter().position(|layer| *layer == module[0]).unwrap();
    let mut wrong = Vec::new();
    for (module, used) in imports(sources) {
        let later = used.into_iter().filter(|used| level(used) > level(module));
        wrong.extend(later.map(|used| format!("{} uses {}", module.join("/"), used.join("/"))));
    }
    wrong
}

/// The modules of `folder` that import each other in a circle.
fn in_circles(sources: &BTreeMap<Module, String>, folder: &str) -> Vec<String> {
    let mut graph = petgraph::graphmap::DiGraphMap::<&Module, ()>::new();
    for (module, used) in imports(sources).into_iter().filter(|(module, _)| module[0] == folder) {
        graph.extend(used.into_iter().map(|used| (module, used)));
    }
    let circles = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|part| part.len() > 1);
    let mut names: Vec<String> = circles.flatten().map(|module| module.join("/")).collect();
    names.sort();
    names
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let lib = std::fs::read_to_string(root().join("lib.rs")).unwrap();
    let layers: Vec<&str> = lib
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert_eq!(against_order(&sources(), &layers), [""; 0]);
}

#[test]
fn files_import_no_circle() {
    let sources = sources();
    for folder in WITHOUT_CIRCLES {
        assert!(sources.contains_key(&vec![folder.to_owned()]), "there is no folder {folder}");
        assert_eq!(in_circles(&sources, folder), [""; 0]);
    }
}

#[test]
fn a_wrong_import_is_seen() {
    let sources = [
        ("low", "pub use a::A;"),
        ("low/a", "use super::{b::B, c};"),
        ("low/b", "fn f(_: crate::low::A) {}"),
        ("low/c", "use crate::{high::H, low::c::C};"),
        ("high", "use crate::low::A;"),
    ];
    let module = |path: &str| path.split('/').map(str::to_owned).collect();
    let sources = sources.map(|(path, code)| (module(path), code.to_owned())).into();
    assert_eq!(against_order(&sources, &["low", "high"]), ["low/c uses high"]);
    assert_eq!(in_circles(&sources, "low"), ["low", "low/a", "low/b"]);
}
