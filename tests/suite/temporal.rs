//! CTL and LTL, against evaluators that follow the definitions on every interleaving.

use pathproof::base::Source;
use pathproof::commands::Checks;
use pathproof::outcome::{Code, Verdict};
use pathproof::program::Rules;
use pathproof::system::{Net, Role, TransitionId};
use proptest::prelude::*;

use crate::behaviour::checked;
use crate::random_flows::{Flows, Interleavings};
use crate::random_rules::rules;
use crate::reference::temporal::{END, Positions};
use crate::support::{Job, seeded};

/// The start, the end, and each action in each state.
fn positions(net: &Net) -> Positions {
    let (all, is_action) = (Interleavings::of(net, 0, 2), |step: TransitionId| {
        net.transitions[step].role == Role::Action
    });
    let actions: Vec<_> = all
        .moves
        .iter()
        .enumerate()
        .flat_map(|(from, moves)| moves.iter().map(move |&(step, to)| (from, step, to)))
        .filter(|(_, step, _)| is_action(*step))
        .collect();
    let after = |state: usize| {
        let near = all.closure([state], &|step| !is_action(step));
        let ends = near.iter().any(|&state| net.has_ended(&all.markings[state]));
        (2..)
            .zip(&actions)
            .filter(|(_, (from, ..))| near.contains(from))
            .map(|(at, _)| at)
            .chain(ends.then_some(END))
            .collect()
    };
    let tags = actions.iter().map(|(_, step, _)| {
        net.transitions[*step].tags.iter().map(|tag| tag.name.clone()).collect()
    });
    Positions {
        tags: [[].into(), [].into()].into_iter().chain(tags).collect(),
        next: [after(0), vec![END]]
            .into_iter()
            .chain(actions.iter().map(|(.., to)| after(*to)))
            .collect(),
    }
}

fn compare(seed: u64, rule: &str) -> Result<(), TestCaseError> {
    let sketch =
        Flows::new(seed, &["$", "$ #p:a", "$ #q:a"], &[""], rule.starts_with("CTL"), 0).sketch();
    prop_assume!(
        sketch.contains('#') && sketch.lines().filter(|line| line.starts_with("||")).count() < 10
    );
    let (job, text) = (Job::new(&sketch, ""), format!("Annotations: p, q\n{rule} \"rule\""));
    let expected = positions(&job.unspecified_net().unwrap()).meets(rule);
    for reduces in [true, false] {
        let outcome = checked(
            &job,
            Checks {
                templates: Rules::parse(&Source::new("rules", &text)).unwrap().templates,
                reduces,
                ..Checks::default()
            },
        );
        let codes: Vec<Code> = outcome.findings.iter().map(|finding| finding.code).collect();
        let wanted = if expected {
            (Verdict::Proved, vec![])
        } else {
            (Verdict::Violated, vec![Code::Temporal])
        };
        prop_assert_eq!(
            (outcome.verdict, codes),
            wanted,
            "{}\n{}\nreduced: {}",
            text,
            sketch,
            reduces
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn ltl_agrees_with_every_run(seed: u64, rule in rules("LTL")) {
        compare(seed, &rule)?;
    }

    #[test]
    fn ctl_agrees_with_its_fixed_points(seed: u64, rule in rules("CTL")) {
        compare(seed, &rule)?;
    }
}
