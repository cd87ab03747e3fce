//! Long rows of decisions and large enumerations, against results that are worked out by hand.

use pathproof::logic::{Evaluator, Op, State, Term, Type, Value, Var, tangled};
use pathproof::outcome::Verdict;
use pathproof::prove::{Method, Options, Shortcuts};
use proptest::prelude::*;

use crate::support::{Folder, Job, seeded};

/// A decision whose flows meet again.
fn decision(at: usize, guard: &str, then: &str, otherwise: &str) -> String {
    format!(
        " --> <> @d{at} --[{guard}]--> {then} @t{at} --> <> @m{at}\n\
         <> @d{at} --[else]--> {otherwise} @e{at} --> <> @m{at}"
    )
}

/// `sum >= limit` in one of four spellings, two of which swap the flows.
fn at_least(at: usize, spelling: usize, (sum, limit): (&str, i64), then: &str) -> String {
    match spelling {
        0 => decision(at, &format!("{sum} >= {limit}"), then, "skip"),
        1 => decision(at, &format!("{} < {sum}", limit - 1), then, "skip"),
        2 => decision(at, &format!("{sum} < {limit}"), "skip", then),
        _ => decision(at, &format!("2 * ({sum}) <= {}", 2 * limit - 1), "skip", then),
    }
}

/// With the facts at merges there must be the right verdict, and without them no wrong one.
fn expect(job: &Job, is_right: bool) -> Result<(), TestCaseError> {
    let verdicts = [Verdict::Violated, Verdict::Proved];
    let options = Options { solver: Method::Z3, max_paths: 1, ..Options::default() };
    prop_assert_eq!(job.verify(&options).unwrap().verdict(), verdicts[usize::from(is_right)]);
    let shortcuts = Shortcuts { merge_facts: false, ..Shortcuts::ALL };
    let plain = job.verify(&Options { shortcuts, effort: 0.002, ..options }).unwrap();
    prop_assert_ne!(plain.verdict(), verdicts[usize::from(!is_right)]);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(6) })]

    /// Each decision pays a fee if it can. One may ask for 1 too little, or book 1 too much.
    #[test]
    fn fees_in_a_row(fees in prop::collection::vec((2..20i64, 0..4usize), 28..40), slip in prop::option::of((0..28usize, any::<bool>()))) {
        let off = |at, is_guard| i64::from(slip == Some((at, is_guard)));
        let mut sketch = "start --> cash := x; paid := 0".to_owned();
        for (at, &(fee, spelling)) in fees.iter().enumerate() {
            let then = format!("cash := cash - {fee}; paid := paid + {}", fee + off(at, false));
            sketch += &at_least(at, spelling, ("cash", fee - off(at, true)), &then);
        }
        let spec = "process Main(x: nat0) cash, paid: int post cash >= 0 and cash + paid = x end_process";
        expect(&Job::new(&format!("{sketch} --> end"), spec), slip.is_none())?;
    }

    /// What a guard takes, the same guard in other words gives back. One may have another limit.
    #[test]
    fn guards_that_come_back(rules in prop::collection::vec((1..50i64, 0..4usize, 0..4usize), 16..24), slip in prop::option::of(0..16usize)) {
        let (mut sketch, count) = ("start --> held := 0".to_owned(), rules.len());
        for (at, &(limit, spelling, _)) in rules.iter().enumerate() {
            sketch += &at_least(at, spelling, (&format!("x{at} - y"), limit), &format!("held := held + y + {at}"));
        }
        for (at, &(limit, _, spelling)) in rules.iter().enumerate() {
            let limit = limit + i64::from(slip == Some(at));
            sketch += &at_least(count + at, spelling, (&format!("-y + x{at}"), limit), &format!("held := held - {at} - y"));
        }
        let inputs: String = (0..count).map(|at| format!("x{at}, ")).collect();
        let spec = format!("process Main({inputs}y: int) held: int post held = 0 end_process");
        expect(&Job::new(&format!("{sketch} --> end"), &spec), slip.is_none())?;
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn conditions_that_hold_at_once_are_in_one_group(all in prop::collection::vec(prop::collection::vec((0..4usize, 0..6usize, -2..3i64), 1..4), 2..6)) {
        let vars = ["a", "b"].map(|name| Var::new(name, &Type::Int, pathproof::logic::Stage::Given));
        let [a, b] = [0, 1].map(|at| vars[at].term().clone());
        let sums = [Term::binary(Op::Sub, &a, &b), Term::binary(Op::Sub, &b, &a), a, b];
        let ops = [Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Eq, Op::Ne];
        let part = |&(sum, op, limit): &(usize, usize, i64)| Term::binary(ops[op], &sums[sum], &Term::int(limit));
        let conditions: Vec<Term> = all.iter().map(|parts| Term::and(parts.iter().map(part))).collect();
        let groups = tangled(&Vec::from_iter(&conditions));
        for values in (-4..5).flat_map(|a| (-4..5).map(move |b| [a, b])) {
            let state: State = vars.iter().cloned().zip(values.map(Value::int)).collect();
            let open: Vec<usize> = (0..all.len()).filter(|&at| Evaluator::new(&state).holds(&conditions[at])).collect();
            prop_assert!(open.len() < 2 || groups.iter().any(|group| open.iter().all(|at| group.contains(at))), "{:?}", conditions);
        }
    }
}

/// Each of `count` inputs is added, up to 9.
pub fn capped_sum(count: usize, post: &str) -> Folder {
    let each = |at| decision(at, &format!("x{at} < 9"), &format!("s := s + x{at}"), "s := s + 9");
    let inputs: Vec<String> = (0..count).map(|at| format!("x{at}: nat0")).collect();
    Folder::with(
        &format!("start --> s := 0{} --> end", (0..count).map(each).collect::<String>()),
        &format!("process Main({}) s: int post {post} end_process", inputs.join(", ")),
    )
}

#[test]
fn a_fault_on_one_way_in_a_billion_is_found() {
    let folder = capped_sum(30, "s <> 269 or x7 <> 8");
    let report = folder.run("verify d.xml s.sofl --solver z3 --max-paths 1 --format json").json();
    let run = &report["results"][0]["findings"][0]["counterexample"];
    assert_eq!([&run["initial"]["x7"], &run["final"]["s"]], ["8", "269"]);
}

#[test]
fn the_slips_of_a_long_row_are_told_apart() {
    let folder = capped_sum(26, "0 <= s and s <= 300");
    let report = folder.run("mutate d.xml s.sofl --max-slips 45 --format json").json();
    let mutation = &report["mutations"][0];
    assert!(mutation["caught"].as_u64() > Some(0) && mutation["harmless"].as_u64() > Some(0));
    assert_ne!(mutation["survivors"][0]["original"], mutation["survivors"][0]["mutated"]);
    let exact = capped_sum(2, "s = (if x0 < 9 then x0 else 9) + (if x1 < 9 then x1 else 9)");
    let ran = exact.run("mutate d.xml s.sofl");
    assert_eq!(ran.exit, 0, "{}", ran.out);
}

#[test]
fn each_arm_of_a_case_names_only_its_own_value() {
    let spec = |last| {
        format!(
            "process Main(m: {{<a>, <b>, <c>, <d>}}) r: int\n\
             post r = case m of <a> -> 1; <b>, <c> -> 2; <d> -> {last} end_case end_process"
        )
    };
    let sketch = "start --> <> @d --[m = <a>]--> r := 1 --> end\n<> @d --[m = <d>]--> r := 3 --> end\n\
                  <> @d --[else]--> r := 2 --> end";
    let report = Folder::with(sketch, &spec(3)).run("verify d.xml s.sofl --format json").json();
    let guards = [0, 1, 2].map(|at| &report["results"][0]["scenarios"][at]["guard"]);
    assert_eq!(guards, ["m = <a>", "m = <b> or m = <c>", "m = <d>"]);
    assert_eq!(report["verdict"], "proved");
    assert_eq!(Folder::with(sketch, &spec(4)).run("verify d.xml s.sofl").exit, 1);
}

#[test]
fn a_long_derivation_is_abridged_only_on_the_page() {
    let folder = capped_sum(45, "0 <= s and s <= 405");
    let page = folder.run("verify d.xml s.sofl --max-paths 3 --format html").out;
    assert_eq!(page.matches("{ the next assertion with s + x0 for s }").count(), 1);
    let text = folder.run("verify d.xml s.sofl --max-paths 1 --derivation").out;
    assert!(text.contains("s + x0 + x1") && !text.contains("the next assertion"), "{text}");
}
