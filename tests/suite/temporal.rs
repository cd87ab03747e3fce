//! CTL and LTL, against evaluators that follow the definitions on every interleaving.

use pathproof::base::Source;
use pathproof::commands::Checks;
use pathproof::logic::Value;
use pathproof::outcome::{Code, Verdict};
use pathproof::program::Rules;
use pathproof::system::{Net, Role, TransitionId};
use proptest::prelude::*;

use crate::behaviour::checked;
use crate::random_flows::{Flows, Interleavings};
use crate::random_rules::{Written, agrees, parsed, rules, written};
use crate::reference::temporal::{END, Positions};
use crate::support::{Job, seeded};

/// The start, the end, and each action in each state. A step `P` or `Q` counts as that tag, and so
/// does `x = 1` as `q`, for which there is a second end.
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
    let is_set = |state: usize| {
        all.states[state].iter().any(|(var, value)| var.name() == "x" && *value == Value::int(1))
    };
    let after = |state: usize| {
        let near = all.closure([state], &|step| !is_action(step));
        let ends = near.iter().any(|&state| net.has_ended(&all.markings[state]));
        (3..)
            .zip(&actions)
            .filter(|(_, (from, ..))| near.contains(from))
            .map(|(at, _)| at)
            .chain(ends.then_some(END + usize::from(is_set(state))))
            .collect()
    };
    let tags = actions.iter().map(|&(_, step, to)| {
        let tags = net.transitions[step].tags.iter().map(|tag| tag.name.clone());
        let name = net.element_of(step).label.to_lowercase();
        tags.chain([name]).chain(is_set(to).then(|| "q".to_owned())).collect()
    });
    Positions {
        tags: [[].into(), [].into(), ["q".to_owned()].into()].into_iter().chain(tags).collect(),
        next: [after(0), vec![END], vec![END + 1]]
            .into_iter()
            .chain(actions.iter().map(|(.., to)| after(*to)))
            .collect(),
    }
}

fn compare_written(seed: u64, rule: &Written, has_data: bool) -> Result<(), TestCaseError> {
    let (actions, q): (&[&str], _) = match has_data {
        true => (&["$", "P", "x := 1 - x", "x := 0"], "{x = 1}"),
        false => (&["$", "P", "Q"], "\"Q\""),
    };
    let mut sketch = Flows::new(seed, actions, &[""], rule.formula.starts_with("CTL"), 0).sketch();
    if has_data {
        sketch = sketch.replacen("start -->", "start --> x := 0 -->", 1);
    }
    prop_assume!(sketch.contains("P @") && (has_data || sketch.contains("Q @")));
    prop_assume!(sketch.lines().filter(|line| line.starts_with("||")).count() < 10);
    let (job, text) = (Job::new(&sketch, ""), rule.over(["\"P\"", q]));
    let Some(rules) = parsed(&text) else { return Err(TestCaseError::reject("two steps")) };
    let positions = positions(&job.unspecified_net().unwrap());
    for (reduces, eager) in [(true, false), (true, true), (false, false)] {
        let outcome =
            checked(&job, Checks { rules: rules.clone(), reduces, eager, ..Checks::default() });
        let agreement = agrees(&outcome, rule, &|formula| positions.meets(formula));
        prop_assert_eq!(agreement, Ok(()), "{}\n{}\nreduced: {}", text, sketch, reduces);
    }
    Ok(())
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
    fn rules_over_steps_and_values_agree(
        seed: u64,
        rule in prop_oneof![written("LTL"), written("CTL")],
        has_data: bool,
    ) {
        compare_written(seed, &rule, has_data)?;
    }

    #[test]
    fn ctl_agrees_with_its_fixed_points(seed: u64, rule in rules("CTL")) {
        compare(seed, &rule)?;
    }
}
