//! `check` on random sets of use cases, against a reference that goes through every order.

use std::collections::BTreeSet;

use pathproof::base::Source;
use pathproof::commands::{Checks, Selection, check};
use pathproof::outcome::{Code, Finding, Outcome, Severity, Topic, Verdict};
use pathproof::program::{Context, Glossary, Rules, Unguarded};
use proptest::prelude::*;

use crate::random_rules::{Written, agrees, parsed, rules, written};
use crate::random_use_cases::sets;
use crate::reference::temporal::Formula;
use crate::reference::use_cases::{Runs, Set, id};
use crate::support::seeded;

/// The reference gives up on a set with more.
const POSITIONS: usize = 3_000;

/// Groups as FOAM's users write them, with much CTL.
const PAIRS: &[&str] = &[
    "CTL AG(open -> AF(close))",
    "CTL AG(open -> AX(A[!open U close]))",
    "CTL AG(close -> AX(!E[!open U (close & !open)]))",
    "LTL G(close -> O(open))",
];
const GRANTS: &[&str] = &[
    "LTL G(work -> (!revoke S grant))",
    "CTL AG(revoke -> O(grant))",
    "CTL AG(grant -> EF(work))",
    "CTL AG(grant -> AX(AG(!grant)))",
    "CTL AG(revoke -> AG(!work))",
    "CTL AG((work & O(revoke)) -> EF(grant))",
];

/// Rules, each of which begins with its logic.
#[derive(Clone)]
struct Group(Vec<String>);

impl Group {
    fn built_in() -> Vec<Self> {
        let text = include_str!("../../src/program/rules/rules.tadl");
        let formula = |line: &str| Some(line.split_once('"')?.0.trim().to_owned());
        let groups = text.split("Annotations:").skip(1);
        groups.map(|group| Self(group.lines().filter_map(formula).collect())).collect()
    }

    fn tags(&self) -> BTreeSet<String> {
        let formulas: Vec<Formula> = self.0.iter().map(|rule| Formula::parse(&rule[3..])).collect();
        formulas.iter().flat_map(Formula::tags).map(str::to_owned).collect()
    }
}

/// A formula and a subject.
type Breach = (String, String);

struct Reference<'s> {
    /// Those of each schedule.
    runs: Vec<Runs<'s>>,
    broken: BTreeSet<Breach>,
    is_trapped: bool,
}

impl<'s> Reference<'s> {
    fn new(set: &'s Set, given: &Group, each: bool) -> Option<Self> {
        let mut groups = Group::built_in();
        groups.retain(|own| own.tags() != given.tags());
        groups.push(given.clone());
        let mut all = Self { runs: Vec::new(), broken: BTreeSet::new(), is_trapped: false };
        for scheduled in set.schedules(each) {
            let (written, runs) = (set.tags(&scheduled), Runs::new(set, scheduled, POSITIONS)?);
            for group in &groups {
                let tags = group.tags();
                let own = written.iter().filter(|(name, _)| tags.contains(*name));
                for subject in own.map(|(_, subject)| *subject).collect::<BTreeSet<_>>() {
                    let positions = runs.positions(subject);
                    let broken = group.0.iter().filter(|rule| !positions.meets(rule));
                    all.broken
                        .extend(broken.map(|rule| (rule[4..].to_owned(), subject.to_owned())));
                }
            }
            all.is_trapped |= runs.positions("").is_trapped();
            all.runs.push(runs);
        }
        Some(all)
    }

    /// Whether some run begins as that of `fault` does, and breaks its rule if one run can show that.
    fn has_run_of(&self, fault: &Finding) -> bool {
        let (formula, subject) = breach(fault).unwrap_or_default();
        let is_linear = !formula.contains(['A', 'E']);
        fault.counterexample.as_ref().is_some_and(|run| {
            let step = |step: &pathproof::outcome::Step| {
                (step.lane.clone().unwrap_or_default(), step.node.clone())
            };
            let steps: Vec<_> = run.steps.iter().map(step).collect();
            let mut all = self
                .runs
                .iter()
                .filter_map(|runs| runs.beginning_with(&run.order, &steps, &subject));
            all.any(|own| match fault.code {
                Code::Livelock => own.is_trapped(),
                _ => !is_linear || !own.meets(&format!("LTL {formula}")),
            })
        })
    }
}

fn breach(finding: &Finding) -> Option<Breach> {
    let Topic::Rule { formula, subject } = &finding.topic else { return None };
    Some((formula.clone(), subject.clone()))
}

/// `set` with the line that a `mend` suggests.
fn mended(set: &Set, mend: &str) -> Set {
    let number =
        |text: &str| text.split(|sign: char| !sign.is_ascii_digit()).next()?.parse::<usize>().ok();
    let cases = |text: &str| {
        text.split("UC").skip(1).filter_map(number).map(|number| number - 1).collect::<Vec<_>>()
    };
    let (before, rest) = mend.split_once("`Preceding:").expect(mend);
    let (line, after) = rest.split_once('`').expect(mend);
    let mut set = set.clone();
    set.0[cases(&format!("{before}{after}"))[0]].preceding.extend(cases(line));
    set
}

fn checked(set: &Set, checks: &Checks) -> Outcome {
    let source = |at| Source::new(&format!("{}.uc", id(at)), &set.text(at));
    let sources: Vec<Source> = (0..set.0.len()).map(source).collect();
    let model = pathproof::import::use_cases::read("set", &sources).unwrap();
    let glossary = Glossary::default();
    let context = Context::new(&model, &glossary, None, Unguarded::Unsettled);
    let mut results = check(context, &Selection::default(), checks).unwrap().results;
    assert_eq!(results.len(), 1);
    results.remove(0)
}

/// Where runs never end, what `is_subtle` depends on how finely fairness tells their moves apart, and is not compared.
fn agree(set: &Set, given: &[impl ToString], is_subtle: bool) -> Result<(), TestCaseError> {
    let given = Group(given.iter().map(ToString::to_string).collect());
    let text = given.0.join("\n");
    let templates = match given.0.is_empty() {
        true => Vec::new(),
        false => Rules::parse(&Source::new("rules", &text)).unwrap().templates,
    };
    for each in [false, true] {
        let Some(expected) = Reference::new(set, &given, each) else { continue };
        for (eager, reduces) in [(false, true), (true, true), (false, false)] {
            let checks =
                Checks { templates: templates.clone(), each, eager, reduces, ..Checks::default() };
            let Outcome { verdict, findings, .. } = checked(set, &checks);
            let texts: Vec<String> =
                (0..set.0.len()).map(|at| set.text(at).replace("\n\n", "\n")).collect();
            let about = format!(
                "each: {each}, eager: {eager}, reduces: {reduces}\n{}\n{text}\n",
                texts.join("\n")
            );
            let is_trapped = findings.iter().any(|finding| finding.code == Code::Livelock);
            let is_sound = expected.broken.is_empty() && !expected.is_trapped;
            let wanted = if is_sound { Verdict::Proved } else { Verdict::Violated };
            prop_assert_eq!((verdict, is_trapped), (wanted, expected.is_trapped), "{}", about);
            if is_trapped && is_subtle {
                continue;
            }
            let mut faults = findings.iter().filter(|own| own.severity != Severity::Warning);
            let broken: BTreeSet<Breach> = faults.clone().filter_map(breach).collect();
            prop_assert_eq!(&broken, &expected.broken, "{}", about);
            faults.try_for_each(|fault| {
                prop_assert!(
                    [Code::Temporal, Code::Livelock].contains(&fault.code),
                    "{about}{fault:?}"
                );
                prop_assert!(expected.has_run_of(fault), "{about}no such run: {fault:?}");
                for (_, mend) in fault.details.iter().filter(|(label, _)| *label == "mend") {
                    let (mended, breach) = (mended(set, mend), breach(fault).unwrap());
                    let after = Reference::new(&mended, &given, each);
                    prop_assert!(
                        after.is_none_or(|after| !after.broken.contains(&breach)),
                        "{about}{breach:?}: {mend}"
                    );
                }
                Ok(())
            })?;
        }
    }
    Ok(())
}

/// `rule` names by their ids the steps that have the tags `p` and `q` of the subject `a`.
fn agree_on_steps(set: &Set, rule: &Written) -> Result<(), TestCaseError> {
    let named = |tag| {
        let steps = set.0.iter().enumerate().flat_map(|(at, case)| {
            let tagged = case.steps.iter().filter(move |step| step.tags.contains(&(tag, "a")));
            tagged.map(move |step| format!("\"{}.{}\"", id(at), step.label))
        });
        format!("({})", steps.collect::<Vec<_>>().join(" or "))
    };
    let [p, q] = ["p", "q"].map(named);
    prop_assume!(p != "()" && q != "()");
    let text = rule.over([&p, &q]);
    let runs = Runs::new(set, set.schedules(false).remove(0), POSITIONS);
    let Some((rules, runs)) = parsed(&text).zip(runs) else {
        return Err(TestCaseError::reject(""));
    };
    let positions = runs.positions("a");
    prop_assume!(!positions.is_trapped());
    let templates = Rules::parse(&Source::new("tags", "CTL EF(p | q)")).unwrap().templates;
    let outcome = checked(set, &Checks { templates, rules, ..Checks::default() });
    let texts: Vec<String> = (0..set.0.len()).map(|at| set.text(at)).collect();
    let agreement = agrees(&outcome, rule, &|formula| positions.meets(formula));
    prop_assert_eq!(agreement, Ok(()), "{}\n{}", text, texts.join("\n"));
    Ok(())
}

/// The last rule is there because a tag that no rule knows is an error.
fn groups(logic: &'static str) -> impl Strategy<Value = Vec<String>> {
    let all = prop::collection::vec(rules(logic), 1..4);
    all.prop_map(|own| [own, vec!["CTL EF(p | q)".to_owned()]].concat())
}

const NONE: &[&str] = &[];

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_built_in_pairs(set in prop_oneof![sets(&["create", "use"]), sets(&["open", "close"])]) {
        agree(&set, NONE, false)?;
    }

    #[test]
    fn the_other_built_in_groups(
        set in prop_oneof![sets(&["emit", "consume", "delete", "exclude"]), sets(&["init", "process", "release"])],
    ) {
        agree(&set, NONE, false)?;
    }

    #[test]
    fn a_group_that_replaces_a_built_in_one(set in sets(&["open", "close"])) {
        agree(&set, PAIRS, false)?;
    }

    #[test]
    fn a_group_that_looks_back(set in sets(&["grant", "work", "revoke"])) {
        agree(&set, GRANTS, false)?;
    }

    #[test]
    fn rules_over_steps(set in sets(&["p", "q"]), rule in prop_oneof![written("LTL"), written("CTL")]) {
        agree_on_steps(&set, &rule)?;
    }

    #[test]
    fn random_ltl(set in sets(&["p", "q"]), given in groups("LTL")) {
        agree(&set, &given, true)?;
    }

    #[test]
    fn random_ctl(set in sets(&["p", "q"]), given in groups("CTL")) {
        agree(&set, &given, given.iter().any(|rule| Formula::parse(&rule[3..]).looks_back()))?;
    }
}
