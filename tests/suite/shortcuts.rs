//! The shortcuts that only large or counting diagrams take, against results that are known by construction.

use pathproof::outcome::Verdict;
use pathproof::prove::{Options, Shortcuts};
use proptest::prelude::*;

use crate::support::{Folder, Job, seeded};

/// Each shortcut is on in one of the two, and off in the other.
fn both_ways(on: u64, max_paths: usize) -> [Options; 2] {
    [on, !on].map(|bits| Options {
        shortcuts: Shortcuts { reduction: true, ..Shortcuts::of(bits) },
        max_paths,
        ..Options::default()
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Each decision adds its input or an amount, so the greatest sum is known. The bound is that, or one less.
    #[test]
    fn a_row_of_decisions(steps in prop::collection::vec((1..9i64, -9..9i64), 7..13), is_tight: bool, on: u64) {
        let (mut sketch, mut most) = ("start --> s := 0".to_owned(), -i64::from(!is_tight));
        for (at, (limit, amount)) in steps.iter().enumerate() {
            sketch += &format!(" --> <> @d{at} --[x{at} < {limit}]--> s := s + x{at} --> <> @m{at}\n<> @d{at} --[else]--> s := s + {amount} @{at} --> <> @m{at}");
            most += (limit - 1).max(*amount);
        }
        let inputs: Vec<String> = (0..steps.len()).map(|at| format!("x{at}: nat0")).collect();
        let job = Job::new(&format!("{sketch} --> end"), &format!("process Main({}) s: int post s <= {most} end_process", inputs.join(", ")));
        for options in both_ways(on, 6) {
            let report = job.verify(&options).unwrap();
            prop_assert_eq!(report.verdict(), if is_tight { Verdict::Proved } else { Verdict::Violated }, "{}", sketch);
            for path in &report.results[0].paths {
                let greatest = |(at, (limit, amount)): (usize, &(i64, i64))| if path.nodes.contains(&format!("s := s + x{at}")) { limit - 1 } else { *amount };
                let fails = steps.iter().enumerate().map(greatest).sum::<i64>() > most;
                prop_assert_eq!(path.verdict, if fails { Verdict::Violated } else { Verdict::Proved }, "{} of {}", path.id, sketch);
            }
        }
    }

    /// The specification lists what the loop gives for each input, with perhaps one result wrong.
    #[test]
    fn a_counting_loop(first in -3..4i64, stride in 1..4i64, amount in -3..4i64, shape in 0..4usize, wrong in prop::option::of(0..5i64), on: u64) {
        let (test, stride) = [("<", stride), ("<=", stride), (">", -stride), (">=", -stride)][shape];
        let result = |n: i64| {
            let goes_on = |i: &i64| [*i < n, *i <= n, *i > n, *i >= n][shape];
            amount * (0..).map(|pass| first + pass * stride).take_while(goes_on).count() as i64
        };
        let cases: Vec<String> = (0..5).map(|at| format!("n = {} and s = {}", at - 2, result(at - 2) + i64::from(wrong == Some(at)))).collect();
        let sketch = format!("start --> s := 0; i := {first} --> <> @m --> <> @d --[i {test} n]--> i := i + {stride}; s := s + {amount} --> <> @m\n<> @d --[else]--> end");
        let job = Job::new(&sketch, &format!("process Main(n: int) s: int pre -2 <= n and n <= 2 post {} end_process", cases.join(" or ")));
        for options in both_ways(on, 0) {
            prop_assert_eq!(job.verify(&options).unwrap().verdict(), if wrong.is_some() { Verdict::Violated } else { Verdict::Proved }, "{}", sketch);
        }
    }
}

#[test]
fn the_report_does_not_depend_on_the_number_of_jobs() {
    let activity = |k: usize| {
        format!(
            "activity A{k}\nstart --> <> @d --[x + 2 * z > {k}]--> y := x * {k} --> end\n<> @d --[else]--> y := z --> end\n"
        )
    };
    let process = |k: usize| {
        format!(
            "process A{k}(x: int, z: int) y: int post y >= z or y = x * {} end_process\n",
            k + k % 2
        )
    };
    let folder = Folder::with(
        &(0..20).map(activity).collect::<String>(),
        &(0..20).map(process).collect::<String>(),
    );
    let [one, many] =
        [1, 5].map(|jobs| folder.run(&format!("verify d.xml s.sofl --format json --jobs {jobs}")));
    assert_eq!((one.exit, &one.out), (1, &many.out));
    assert_eq!(
        one.json()["results"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|result| result["verdict"] == "proved")
            .count(),
        10
    );
}

#[test]
fn bounds_at_merges_prove_a_row_that_the_solver_alone_does_not() {
    let decision = |at| {
        format!(
            " --> <> @d{at} --[x{at} < 9]--> s := s + x{at} --> <> @m{at}\n<> @d{at} --[else]--> s := s + 9 @{at} --> <> @m{at}"
        )
    };
    let inputs: Vec<String> = (0..40).map(|at| format!("x{at}: nat0")).collect();
    let job = Job::new(
        &format!("start --> s := 0{} --> end", (0..40).map(decision).collect::<String>()),
        &format!("process Main({}) s: int post s <= 360 end_process", inputs.join(", ")),
    );
    let verdicts = both_ways(u64::MAX, 0).map(|options| {
        job.verify(&Options { effort: 0.02, samples: 0, ..options }).unwrap().verdict()
    });
    assert_eq!(verdicts, [Verdict::Proved, Verdict::Unknown]);
}
