//! Bodies and guards in a stated language keep that language's meaning.

use pathproof::model::Model;
use pathproof::outcome::Verdict;
use pathproof::prove::Options;

use crate::support::Job;

/// The verdict, or `None` if the input is refused.
fn verdict(sketch: &str, post: &str, edit: impl FnOnce(&mut Model)) -> Option<Verdict> {
    let spec = format!(
        "process Main(x: int, q: seq of int) y: real pre len(q) > 1 post {post} end_process"
    );
    let mut job = Job::new(sketch, &spec);
    edit(&mut job.model);
    job.verify(&Options::default()).ok().map(|report| report.verdict())
}

fn of_body(language: &str, body: &str, post: &str) -> Option<Verdict> {
    verdict("start --> Work --> end", post, |model| {
        let mut nodes = model.activities[0].graph.node_weights_mut();
        let node = nodes.find(|node| node.name == "Work").unwrap();
        (node.body, node.language) = (Some(body.to_owned()), Some(language.to_owned()));
    })
}

#[test]
fn code_has_its_own_arithmetic_and_indices() {
    for (language, body, post) in [
        ("Java", "y = 7 / 2 + -7 / 2 * 10;", "y = -27"),
        ("C++", "y = -7 % 2 + 7 % -2 * 10;", "y = 9"),
        ("Java", "y = x / 2.0;", "y = x / 2"),
        ("Java", "double d = x; y = d / 2;", "y = x / 2"),
        ("C#", "var d = 2.0; y = x / d;", "y = x / 2"),
        ("JavaScript Rhino", "y = x / 2", "y = x / 2"),
        ("Java", "y = q[0] + q[q.length - 1];", "y = q(1) + q(len(q))"),
        ("JavaScript", "y = x === 0 ? 1 : Math.max(x, -x)", "y = if x = 0 then 1 else abs(x)"),
        ("C", "int n = x; if (n > 0) { n = -n; y = 1; } else y = n;", "y = if x > 0 then 1 else x"),
        (
            "Java",
            "y = 0; if (x != 0) if (6 / x > 2) y++; else y--;",
            "y = if x = 0 then 0 elseif 0 < x <= 2 then 1 else -1",
        ),
        ("English", "y := x / 2", "y = x / 2"),
    ] {
        assert_eq!(of_body(language, body, post), Some(Verdict::Proved), "{body}");
        let opposite = format!("not ({post})");
        assert_eq!(of_body(language, body, &opposite), Some(Verdict::Violated), "{body}");
    }
}

#[test]
fn code_that_is_not_understood_proves_nothing() {
    for (language, body, expected) in [
        ("Java", "y = 1; reset();", None),
        ("Java", "y = abs(1);", Some(Verdict::Unknown)),
        ("Java", "y = 01;", None),
        ("Java", "y = 1; while (false) {}", None),
        ("Java", "double y = 1;", None),
        ("Java", "int n = 1.5; y = 1;", None),
        ("Java", "var h = 2; h *= 0.5; y = 1;", None),
        ("Java", "y = 1; var r = q;", Some(Verdict::Unknown)),
        ("JavaScript", "y = 1; print(launch())", Some(Verdict::Unknown)),
        ("Python", "y = 1 // RATE", Some(Verdict::Unknown)),
        ("Python", "r = q; y = 1", Some(Verdict::Unknown)),
        ("OCL", "y = 1", Some(Verdict::Unknown)),
        ("C", "int t = 0; { int t = 1; } y = t;", Some(Verdict::Unknown)),
        ("", "int h = 3 / 2; sim.y = 1;", None),
        ("MATLAB", "y = 1", Some(Verdict::Unknown)),
    ] {
        assert_eq!(of_body(language, body, "y = 1"), expected, "{body}");
    }
}

#[test]
fn a_guard_has_its_language_too() {
    let of_guard = |language: &str, post| {
        let sketch =
            "start --> <> @d --[x / 2 == 0]--> y := 1 --> end\n<> @d --[else]--> y := 0 --> end";
        verdict(sketch, post, |model| {
            for flow in model.activities[0].graph.edge_weights_mut() {
                flow.language = Some(language.to_owned());
            }
        })
    };
    assert_eq!(of_guard("Java", "y = if abs(x) < 2 then 1 else 0"), Some(Verdict::Proved));
    assert_eq!(of_guard("JavaScript", "y = if x = 0 then 1 else 0"), Some(Verdict::Proved));
    assert_eq!(of_guard("Fortran", "y = if x = 0 then 1 else 0"), Some(Verdict::Unknown));
}
