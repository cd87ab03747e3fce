//! `check` with its reductions, against `check` without them and against the interpreter.

use pathproof::commands::{Checks, Selection, check};
use pathproof::outcome::{Code, Outcome, Verdict};
use pathproof::system::Net;
use proptest::prelude::*;

use crate::random_flows::{Flows, Interleavings, gathers};
use crate::support::{Job, seeded};

pub fn checked(job: &Job, checks: Checks) -> Outcome {
    check(job.unspecified(), &Selection::default(), &checks).unwrap().results.remove(0)
}

/// Whether some run from `input` is stuck, doubles a token, or can no longer end.
fn goes_wrong(net: &Net, input: i64) -> bool {
    let all = Interleavings::of(net, input, 2);
    if all.markings.iter().any(|marking| gathers(net, marking, 2)) {
        return true;
    }
    let mut can_end: Vec<bool> =
        all.markings.iter().map(|marking| net.has_ended(marking)).collect();
    while let Some(state) = (0..can_end.len())
        .rfind(|&state| !can_end[state] && all.moves[state].iter().any(|(_, next)| can_end[*next]))
    {
        can_end[state] = true;
    }
    can_end.contains(&false)
}

fn agree(
    actions: &'static [&'static str],
    tests: &'static [&'static str],
    seed: u64,
) -> Result<(), TestCaseError> {
    agree_on(&Flows::new(seed, actions, tests, true, 2).sketch())
}

fn agree_on(sketch: &str) -> Result<(), TestCaseError> {
    let job = Job::new(sketch, "");
    let [reduced, outlined, full] =
        [(true, false), (true, true), (false, false)].map(|(reduces, eager)| {
            checked(&job, Checks { reduces, eager, queue: 2, ..Checks::default() })
        });
    prop_assume!(full.findings.iter().all(|finding| finding.code != Code::Limit));
    let messages = |own: &Outcome| Vec::from_iter(own.findings.iter().map(|it| it.message.clone()));
    prop_assert_eq!(
        outlined.verdict,
        full.verdict,
        "by outlines: {}\n{:#?}",
        sketch,
        [&outlined, &full].map(messages)
    );
    prop_assert_eq!(
        reduced.verdict,
        full.verdict,
        "{}\n{:#?}",
        sketch,
        [&reduced, &full].map(messages)
    );
    if full.verdict == Verdict::Proved {
        prop_assert_eq!(reduced.reach.unwrap().missed, full.reach.unwrap().missed, "{}", sketch);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_verdict_is_that_of_every_interleaving(seed: u64) {
        let sketch = Flows::new(seed, &["$", "$", "$", "x := 0", "x := 1", "x := 1 - x"], &["", "", "x > 0", "x = 1"], true, 2).sketch();
        let job = Job::new(&sketch, "");
        let net = job.unspecified_net();
        prop_assume!(net.is_some());
        let net = net.unwrap();
        prop_assume!(sketch.contains("end") && net.transitions.len() < 40);
        let outcome = checked(&job, Checks::default());
        // Without the input's value, a local can be read before it has one.
        prop_assume!(outcome.findings.iter().all(|finding| finding.code != Code::Unassigned));
        let is_wrong = (-2..=3).any(|input| goes_wrong(&net, input));
        let wanted = if is_wrong { Verdict::Violated } else { Verdict::Proved };
        prop_assert_eq!(outcome.verdict, wanted, "{}", sketch);
        let outlined = checked(&job, Checks { eager: true, ..Checks::default() });
        prop_assert_eq!(outlined.verdict, wanted, "by outlines: {}", sketch);
    }

    #[test]
    fn reductions_keep_signal_faults(seed: u64) {
        agree(&["$", "$", "send S", "accept S", "send T", "accept T"], &["", "x > 0"], seed)?;
    }

    #[test]
    fn reductions_keep_cycles_without_progress(seed: u64) {
        agree(&["$", "$ #progress", "$ #mark:m", "$ #progress", "$ #guard:m"], &[""], seed)?;
    }

    #[test]
    fn reductions_keep_the_built_in_rules(seed: u64) {
        agree(&["$", "$", "$", "$ #open:a", "$ #close:a"], &["", "x > 0"], seed)?;
        agree(&["$", "$", "$", "$ #create:a", "$ #use:a"], &["", "x > 0"], seed)?;
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn reductions_keep_the_faults_around_a_region(seed: u64) {
        let actions = &["$", "$", "$", "x := 0", "x := 1 - x", "send S", "accept S", "$ #open:a", "$ #close:a"];
        let actions = actions.split_at([3, 5, 7, 9][seed as usize % 4]).0;
        agree_on(&Flows::new(seed, actions, &["", "", "x > 0"], true, 1).with_region().sketch())?;
    }

    #[test]
    fn outlines_keep_the_faults_of_data(seed: u64) {
        let actions = &["$", "y := x", "y := 1", "input x", "x := 1 - x", "assert y <> 2", "x := 2 div x"];
        agree(actions, &["", "x > 0", "y = 1", "x = 1"], seed)?;
    }
}

/// Twenty branches have 4^20 interleaved states, and each has a loop and a decision.
#[test]
fn parallel_branches_do_not_multiply() {
    let branch = |k| {
        format!(
            "|| @f --> <> @m{k} --> A{k} --> <> @d{k} --[again]--> <> @m{k}\n<> @d{k} --[left]--> B{k} --> <> @e{k} --> || @j\n<> @d{k} --[right]--> <> @e{k}\n"
        )
    };
    let sketch = format!(
        "start --> <> @top --> Open #open:x --> || @f\n{}|| @j --> Close #close:x --> <> @out --[done]--> end\n<> @out --[more]--> <> @top",
        (0..20).map(branch).collect::<String>()
    );
    let job = Job::new(&sketch, "");
    assert_eq!(
        checked(&job, Checks { effort: 0.02, ..Checks::default() }).verdict,
        Verdict::Proved
    );
    let full = checked(&job, Checks { effort: 0.02, reduces: false, ..Checks::default() });
    assert_eq!((full.verdict, full.findings[0].code), (Verdict::Unknown, Code::Limit));
}

/// Each step in prose may change `x`, but whichever comes last leaves it at any value.
#[test]
fn parallel_prose_does_not_multiply() {
    let branch = |k| format!("|| @f --> Pack box {k} --> Send box {k} --> || @j\n");
    let sketch = format!(
        "start --> || @f\n{}|| @j --> <> @d --[x > 0]--> end\n<> @d --[else]--> end",
        (0..30).map(branch).collect::<String>()
    );
    let outcome = checked(&Job::new(&sketch, ""), Checks { effort: 0.02, ..Checks::default() });
    assert_eq!(outcome.verdict, Verdict::Proved);
}
