//! `--coverage mcdc`, against a list of all inputs.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use crate::support::{Folder, run, seeded};

type Input = [i64; 3];
/// As it is written, as its negation is, and its truth, unless it is undefined.
type Condition = (&'static str, &'static str, fn(Input) -> Option<bool>);

const CONDITIONS: [Condition; 7] = [
    ("a > 0", "a <= 0", |[a, ..]| Some(a > 0)),
    ("a > 2", "a <= 2", |[a, ..]| Some(a > 2)),
    ("a = b", "a <> b", |[a, b, _]| Some(a == b)),
    ("b < 2", "b >= 2", |[_, b, _]| Some(b < 2)),
    ("c = 1", "c <> 1", |[.., c]| Some(c == 1)),
    ("a + b > c", "a + b <= c", |[a, b, c]| Some(a + b > c)),
    ("6 div b > 2", "6 div b <= 2", |[_, b, _]| (b != 0).then(|| 6 / b > 2)),
];

enum Guard {
    Is(usize),
    Not(Box<Guard>),
    /// With whether it is `or`.
    Both(bool, Box<[Guard; 2]>),
}

impl Guard {
    fn random(random: &mut impl RngExt, depth: usize) -> Self {
        match random.random_range(0..if depth == 0 { 1 } else { 7 }) {
            0 => Self::Is(random.random_range(0..CONDITIONS.len())),
            1 => Self::Not(Self::random(random, depth - 1).into()),
            kind => {
                Self::Both(kind % 2 == 0, [(); 2].map(|()| Self::random(random, depth - 1)).into())
            }
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Is(at) => CONDITIONS[*at].0.to_owned(),
            Self::Not(inner) => format!("not ({})", inner.text()),
            Self::Both(is_or, parts) => {
                format!(
                    "({}) {} ({})",
                    parts[0].text(),
                    if *is_or { "or" } else { "and" },
                    parts[1].text()
                )
            }
        }
    }

    fn conditions(&self) -> std::collections::BTreeSet<usize> {
        match self {
            Self::Is(at) => [*at].into(),
            Self::Not(inner) => inner.conditions(),
            Self::Both(_, parts) => parts.iter().flat_map(Self::conditions).collect(),
        }
    }

    fn truth(&self, input: Input) -> Option<bool> {
        match self {
            Self::Is(at) => CONDITIONS[*at].2(input),
            Self::Not(inner) => Some(!inner.truth(input)?),
            Self::Both(is_or, parts) if parts[0].truth(input)? == *is_or => Some(*is_or),
            Self::Both(_, parts) => parts[1].truth(input),
        }
    }

    fn shows(&self, condition: usize, first: Input, second: Input) -> bool {
        let differ = |truth: &dyn Fn(Input) -> Option<bool>| {
            truth(first).zip(truth(second)).is_some_and(|(a, b)| a != b)
        };
        differ(&|input| self.truth(input))
            && self
                .conditions()
                .into_iter()
                .all(|at| differ(&CONDITIONS[at].2) == (at == condition))
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_pair_is_found_exactly_where_there_is_one(seed: u64, most in 1..=3i64, loops: bool) {
        let guard = Guard::random(&mut rand::rngs::ChaCha8Rng::seed_from_u64(seed), 3);
        // The guard is reached only if `a <> c`, and in a loop it sees `c` and then `c + 1`.
        let after = if loops { "<> @again --[i = 0]--> i := 1; c := c + 1 --> <> @g\n<> @again --[else]--> end" } else { "end" };
        let sketch = format!(
            "start --> i := 0 --> <> @d --[a <> c]--> <> @g --[{}]--> r := 1 --> <> @m --> {after}\n\
             <> @d --[else]--> end\n<> @g --[else]--> r := 2 --> <> @m",
            guard.text()
        );
        let spec = format!("process Main(a, b, c: nat0) pre a <= {most} and b <= 3 and c <= 2 post true end_process");
        let report = Folder::with(&sketch, &spec).run("tests d.xml s.sofl --coverage mcdc --format json").json();
        let result = &report["results"][0];
        let seen = |[a, b, c]: Input| -> Vec<Input> {
            let passes = (0..=i64::from(loops)).map(|pass| [a, b, c + pass]);
            passes.take_while(|&own| a != c && guard.truth(own).is_some()).collect()
        };
        let all: Vec<Input> = (0..=most).flat_map(|a| (0..12).flat_map(move |n| seen([a, n % 4, n / 4]))).collect();
        let of_test = |id: &Json| {
            let test = result["tests"].as_array().unwrap().iter().find(|test| test["id"] == *id).unwrap();
            seen(["a", "b", "c"].map(|name| test["inputs"][name].as_str().unwrap().parse().unwrap()))
        };
        let pairs = result["coverage"]["pairs"].as_array().unwrap().iter();
        let pairs: Vec<_> = pairs.filter(|own| own["condition"] != "a <> c" && own["condition"] != "i = 0").collect();
        prop_assert_eq!(pairs.len(), guard.conditions().len(), "{}\n{}", sketch, result["coverage"]);
        for pair in pairs {
            let at = CONDITIONS.iter().position(|own| pair["condition"] == own.0 || pair["condition"] == own.1).unwrap();
            let is_true = |input| CONDITIONS[at].2(input) == Some(pair["condition"] == CONDITIONS[at].0);
            let shown = |some: &[Input], others: &[Input]| some.iter().any(|&a| is_true(a) && others.iter().any(|&b| guard.shows(at, a, b)));
            match pair["tests"].as_array() {
                Some(ids) => prop_assert!(shown(&of_test(&ids[0]), &of_test(&ids[1])), "{}\n{}", sketch, pair),
                None => prop_assert!(!shown(&all, &all) && pair["reason"].as_str().unwrap().starts_with("impossible"), "{}\n{}", sketch, pair),
            }
        }
    }
}

fn coverage(sketch: &str, spec: &str, more: &str) -> Json {
    let line = format!("tests d.xml s.sofl --coverage mcdc --format json {more}");
    Folder::with(sketch, spec).run(&line).json()["results"][0].clone()
}

#[test]
fn three_conditions_take_four_tests() {
    let sketch = "start --> <> a and (b or c)? --[yes]--> r := 1 --> end\n<> a and (b or c)? --[no]--> r := 0 --> end";
    let result = coverage(sketch, "process Main(a, b, c: bool) r: int post r >= 0 end_process", "");
    assert_eq!(result["tests"].as_array().unwrap().len(), 4);
    assert_eq!(["covered", "targets"].map(|key| &result["coverage"][key]), [&json!("5"); 2]);
}

#[test]
fn what_is_not_found_is_not_called_impossible() {
    let reason = |sketch: &str, more| {
        let result = coverage(sketch, "process Main(n: nat0) post true end_process", more);
        result["coverage"]["pairs"].as_array().unwrap().last().unwrap()["reason"].clone()
    };
    let ask = "<> @d --[i = 1500]--> end\n<> @d --[else]--> stop";
    let far =
        format!("start --> i := 0 --> <> i < n? --[yes]--> i++ --> <> i < n? --[no]--> {ask}");
    assert_eq!(reason(&far, "--unroll 7"), "not found with at most 7 passes of each loop");
    let prose = reason(&format!("start --> i := 0 --> Think it over --> {ask}"), "");
    assert_eq!(prose, "not found: there is no pair unless a step in prose changes a value");
    assert_eq!(
        reason(&format!("start --> i := n --> {ask}"), "--max-paths 1"),
        "not found: `--max-paths` was reached"
    );
}

#[test]
fn it_needs_an_activity_and_its_specification() {
    for line in ["paths diagrams/buy_ticket.xml", "tests diagrams/barrier.uml"] {
        let ran = run(&format!("{line} --coverage mcdc"));
        assert!(ran.exit == 2 && ran.screen().contains("`--coverage mcdc`"), "{}", ran.screen());
    }
}
