//! Shapes whose orders could never be listed. Each is proved, and its twin with one slip is refuted.

use pathproof::outcome::Verdict;
use pathproof::prove::Options;

use crate::support::Job;

/// `branch` draws the way from the fork to the join, with or without the slip.
fn decides(
    process: &str,
    [before, after]: [&str; 2],
    count: usize,
    branch: impl Fn(usize, bool) -> String,
) {
    let verdicts = [false, true].map(|slips| {
        let branches = (0..count)
            .map(|at| format!("|| @f --> {} || @j\n", branch(at, slips && at == count - 1)));
        let sketch = format!(
            "start --> {before} || @f\n{}|| @j --> {after} end",
            branches.collect::<String>()
        );
        let job = Job::new(&sketch, &format!("process Main{process} end_process"));
        job.verify(&Options { samples: 0, ..Options::default() }).unwrap().verdict()
    });
    assert_eq!(verdicts, [Verdict::Proved, Verdict::Violated]);
}

fn repeated(at: usize, body: &str) -> String {
    format!(
        "i{at} := 0 --> <> @w{at} --[i{at} < n]--> {body} --> i{at} += 1 --> <> @w{at} --[else]-->"
    )
}

#[test]
fn a_pipeline() {
    const LAST: usize = 14;
    let stage = |at: usize, slips| {
        let put = |value| format!("s{at} := {value} --> send Full{at}x --> accept Free{at}x");
        let from = at.saturating_sub(1);
        let mut take = [format!("v{at} := s{from}"), format!("send Free{from}x")];
        take.rotate_left(usize::from(slips));
        let take = format!("accept Full{from}x --> {}", take.join(" --> "));
        let body = match at {
            0 => put("i0".to_owned()),
            LAST => format!("{take} --> total += v{at} - i{at}"),
            _ => format!("{take} --> {}", put(format!("v{at} + 1"))),
        };
        repeated(at, &body)
    };
    decides("(n: nat0) total: int post total = 13 * n", ["total := 0 -->", ""], LAST + 1, stage);
}

#[test]
fn loops_under_one_lock() {
    let worker = |at, slips| {
        let mut steps = [format!("accept Lock @{at}"), format!("seen := total @{at}")];
        steps.rotate_left(usize::from(slips));
        repeated(
            at,
            &format!("{} --> total := seen + 2 @{at} --> send Lock @{at}", steps.join(" --> ")),
        )
    };
    let around = ["total := 0 --> send Lock -->", "accept Lock -->"];
    decides("(n: nat0) total: int post total = 24 * n", around, 12, worker);
}

fn counted(at: usize, test: &str, slips: bool) -> String {
    let high = if slips {
        "seen := high --> high := seen + 1".to_owned()
    } else {
        format!("high += 1 @{at}")
    };
    format!(
        "<> @d{at} --[{test}]--> {high} --> <> @m{at}\n<> @d{at} --[else]--> low += 1 @{at} --> <> @m{at} -->"
    )
}

#[test]
fn tests_of_a_level_that_all_raise() {
    let pump = |at, slips| {
        format!("{} level += 1 @{at} -->", counted(at, &format!("level > {at}"), slips))
    };
    let process =
        "() high, low: int ext wr level: int post level = ~level + 20 and high + low = 20";
    decides(process, ["high := 0; low := 0 -->", ""], 20, pump);
}

#[test]
fn a_loop_around_many_decisions() {
    let sensor = |at, slips| {
        format!("input v{at}: int --> {}", counted(at, &format!("v{at} > {at}"), slips))
    };
    let around =
        ["high := 0; low := 0; i := 0 --> <> @w --[i < n]-->", "i += 1 --> <> @w --[else]-->"];
    decides("(n: nat0) high, low: nat0 post high + low = 30 * n", around, 30, sensor);
}
