//! CTL and LTL, against evaluators that follow the definitions on every interleaving.

use pathproof::base::Source;
use pathproof::commands::Checks;
use pathproof::outcome::{Code, Verdict};
use pathproof::program::Rules;
use pathproof::system::{Net, Role, TransitionId};
use proptest::prelude::*;

use crate::behaviour::checked;
use crate::random_flows::{Flows, Interleavings};
use crate::support::{Job, seeded};

/// The flag tells `A` from `E`; LTL has neither.
#[derive(Clone, Debug)]
enum Rule {
    Tag(&'static str),
    Not(Box<Rule>),
    And(Box<Rule>, Box<Rule>),
    Implies(Box<Rule>, Box<Rule>),
    Unary(bool, char, Box<Rule>),
    Binary(bool, char, Box<Rule>, Box<Rule>),
}

fn rules() -> impl Strategy<Value = Rule> {
    let any_rule =
        prop_oneof![Just(Rule::Tag("p")), Just(Rule::Tag("q"))].prop_recursive(3, 8, 2, |inner| {
            let part = || inner.clone().prop_map(Box::new);
            prop_oneof![
                part().prop_map(Rule::Not),
                (part(), part()).prop_map(|(a, b)| Rule::And(a, b)),
                (part(), part()).prop_map(|(a, b)| Rule::Implies(a, b)),
                (any::<bool>(), prop::sample::select(vec!['X', 'F', 'G']), part())
                    .prop_map(|(all, op, a)| Rule::Unary(all, op, a)),
                (any::<bool>(), prop::sample::select(vec!['X', 'F']), part())
                    .prop_map(|(all, op, a)| Rule::Unary(all, op, a)),
                (any::<bool>(), prop::sample::select(vec!['U', 'W']), part(), part())
                    .prop_map(|(all, op, a, b)| Rule::Binary(all, op, a, b)),
            ]
        });
    let response = any_rule.clone().prop_map(|then| {
        Rule::Unary(true, 'G', Rule::Implies(Rule::Tag("p").into(), then.into()).into())
    });
    prop_oneof![any_rule, response]
}

impl Rule {
    fn text(&self, logic: &str) -> String {
        let runs = |all: &bool| {
            if logic == "LTL" {
                ""
            } else if *all {
                "A"
            } else {
                "E"
            }
        };
        match self {
            Self::Tag(name) => name.to_string(),
            Self::Not(a) => format!("!{}", a.text(logic)),
            Self::And(a, b) => format!("({} & {})", a.text(logic), b.text(logic)),
            Self::Implies(a, b) => format!("({} -> {})", a.text(logic), b.text(logic)),
            Self::Unary(all, op, a) => format!("{}{op}({})", runs(all), a.text(logic)),
            Self::Binary(all, op, a, b) => {
                format!("{}[{} {op} {}]", runs(all), a.text(logic), b.text(logic))
            }
        }
    }

    /// On `word`, which goes on with blanks.
    fn holds_on(&self, word: &[String]) -> bool {
        let mut later = (0..=word.len()).map(|from| &word[from..]);
        match self {
            Self::Tag(name) => word.first().is_some_and(|tag| tag == name),
            Self::Not(a) => !a.holds_on(word),
            Self::And(a, b) => a.holds_on(word) && b.holds_on(word),
            Self::Implies(a, b) => !a.holds_on(word) || b.holds_on(word),
            Self::Unary(_, 'X', a) => a.holds_on(word.get(1..).unwrap_or_default()),
            Self::Unary(_, 'F', a) => later.any(|rest| a.holds_on(rest)),
            Self::Unary(_, _, a) => later.all(|rest| a.holds_on(rest)),
            Self::Binary(_, op, a, b) => later
                .find(|rest| b.holds_on(rest) || !a.holds_on(rest))
                .map_or(*op == 'W', |rest| b.holds_on(rest)),
        }
    }

    /// At each position. Every run can end, so a fair one does.
    fn holds_at(&self, positions: &Positions) -> Vec<bool> {
        let each = |truth: &dyn Fn(usize) -> bool| {
            (0..positions.tags.len()).map(truth).collect::<Vec<_>>()
        };
        let next = |all: bool, truths: &[bool], at: usize| {
            let mut next = positions.next[at].iter().map(|&next| truths[next]);
            if all { next.all(|truth| truth) } else { next.any(|truth| truth) }
        };
        // Only at the end can a fair run stay, so `A` is a greatest fixed point and `E` nearly a least one.
        let until = |all: bool, weak: bool, a: Vec<bool>, b: Vec<bool>| {
            let mut truths = each(&|_| all);
            loop {
                let new = each(&|at| {
                    b[at] || a[at] && if at == END { weak } else { next(all, &truths, at) }
                });
                if std::mem::replace(&mut truths, new) == truths {
                    return truths;
                }
            }
        };
        match self {
            Self::Tag(name) => each(&|at| positions.tags[at] == *name),
            Self::Not(a) => a.holds_at(positions).iter().map(|a| !a).collect(),
            Self::And(a, b) => a
                .holds_at(positions)
                .iter()
                .zip(b.holds_at(positions))
                .map(|(a, b)| *a && b)
                .collect(),
            Self::Implies(a, b) => a
                .holds_at(positions)
                .iter()
                .zip(b.holds_at(positions))
                .map(|(a, b)| !a || b)
                .collect(),
            Self::Unary(all, 'X', a) => {
                let inner = a.holds_at(positions);
                each(&|at| next(*all, &inner, at))
            }
            Self::Unary(all, 'F', a) => until(*all, false, each(&|_| true), a.holds_at(positions)),
            Self::Unary(all, _, a) => until(*all, true, a.holds_at(positions), each(&|_| false)),
            Self::Binary(all, op, a, b) => {
                until(*all, *op == 'W', a.holds_at(positions), b.holds_at(positions))
            }
        }
    }
}

/// The start, the end, and each action in each state.
struct Positions {
    tags: Vec<String>,
    next: Vec<Vec<usize>>,
}

const START: usize = 0;
const END: usize = 1;

impl Positions {
    fn of(net: &Net) -> Self {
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
            net.transitions[*step].tags.first().map_or(String::new(), |tag| tag.name.clone())
        });
        Self {
            tags: [String::new(), String::new()].into_iter().chain(tags).collect(),
            next: [after(0), vec![END]]
                .into_iter()
                .chain(actions.iter().map(|(.., to)| after(*to)))
                .collect(),
        }
    }

    fn words(&self, from: usize) -> std::collections::BTreeSet<Vec<String>> {
        if from == END {
            return [Vec::new()].into();
        }
        self.next[from]
            .iter()
            .flat_map(|&next| self.words(next))
            .map(|rest| [vec![self.tags[from].clone()], rest].concat())
            .collect()
    }
}

fn compare(
    seed: u64,
    rule: &Rule,
    logic: &str,
    holds: impl Fn(&Positions) -> bool,
) -> Result<(), TestCaseError> {
    let sketch = Flows::new(seed, &["$", "$ #p:a", "$ #q:a"], &[""], logic == "CTL", 0).sketch();
    prop_assume!(
        sketch.contains('#') && sketch.lines().filter(|line| line.starts_with("||")).count() < 10
    );
    let (job, text) = (
        Job::new(&sketch, ""),
        format!("Annotations: p, q\n{logic} {} \"rule\"", rule.text(logic)),
    );
    let expected = holds(&Positions::of(&job.unspecified_net().unwrap()));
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
    fn ltl_agrees_with_every_run(seed: u64, rule in rules()) {
        compare(seed, &rule, "LTL", |positions| positions.words(START).iter().all(|word| rule.holds_on(word)))?;
    }

    #[test]
    fn ctl_agrees_with_its_fixed_points(seed: u64, rule in rules()) {
        compare(seed, &rule, "CTL", |positions| rule.holds_at(positions)[START])?;
    }
}
