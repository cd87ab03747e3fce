//! What is said of the end of a random loop agrees with running it.

use std::cell::Cell;

use pathproof::outcome::{Code, Verdict};
use pathproof::prove::{Options, Shortcuts};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::support::{Job, seeded};

/// The factors of x and y, and a constant.
type Sum = [i128; 3];

/// While the first sum is above 0, x gets the second, and then y the third or, if x < y, the fourth.
type Loop = [Sum; 4];

fn sketch(sums: &Loop) -> String {
    let [guard, x, y, other] = sums.map(|[a, b, c]| format!("{a} * x + {b} * y + {c}"));
    format!(
        "start --> <> @w --[else]--> end\n<> @w --[{guard} > 0]--> x := {x} --> <> @b\n\
         <> @b --[x < y]--> y := {other} --> <> @w\n<> @b --[else]--> y := {y} --> <> @w"
    )
}

/// Whether the run ends before it has made many passes, or has very large numbers.
fn ends_soon([guard, for_x, for_y, other]: &Loop, mut x: i128, mut y: i128) -> bool {
    let value = |[a, b, c]: &Sum, x, y| a * x + b * y + c;
    for _ in 0..10_000 {
        if value(guard, x, y) <= 0 {
            return true;
        } else if x.abs().max(y.abs()) > 1 << 110 {
            break;
        }
        x = value(for_x, x, y);
        y = value(if x < y { other } else { for_y }, x, y);
    }
    false
}

#[test]
fn a_loop_is_proved_only_if_it_ends_and_refuted_only_if_it_does_not() {
    let sum = || [-2..=2i128, -2..=2i128, -3..=3i128];
    let (proved, refuted) = (Cell::new(0), Cell::new(0));
    let inputs = ([sum(), sum(), sum(), sum()], any::<u64>());
    let ran = TestRunner::new(seeded(24)).run(&inputs, |(sums, bits)| {
        let job = Job::new(&sketch(&sums), "process Main(x, y: int)\npost true\nend_process");
        let shortcuts = Shortcuts { measures: true, traps: true, ..Shortcuts::of(bits) };
        let report = job.verify(&Options { effort: 0.3, shortcuts, ..Options::default() }).unwrap();
        if report.verdict() == Verdict::Proved {
            let mut starts = (-9..=9).flat_map(|x| (-9..=9).map(move |y| (x, y)));
            prop_assert!(starts.all(|(x, y)| ends_soon(&sums, x, y)), "{}", sketch(&sums));
            proved.set(proved.get() + 1);
        }
        for finding in report.findings().filter(|own| own.code == Code::EndlessLoop) {
            let initial = &finding.counterexample.as_ref().unwrap().initial.0;
            let value = |at: usize| initial[at].1.as_ref().unwrap().to_string().parse().unwrap();
            prop_assert!(!ends_soon(&sums, value(0), value(1)), "{}", sketch(&sums));
            refuted.set(refuted.get() + 1);
        }
        Ok(())
    });
    ran.unwrap();
    let (proved, refuted) = (proved.get(), refuted.get());
    assert!(proved >= 3 && refuted >= 3 && proved + refuted >= 20, "{proved} and {refuted}");
}
