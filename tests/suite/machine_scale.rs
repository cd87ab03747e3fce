//! Large systems, and systems with values from outside.

use std::cell::RefCell;
use std::collections::BTreeMap;

use pathproof::base::Source;
use pathproof::commands::{Checks, Selection, check};
use pathproof::outcome::{Cause, Outcome, Severity, Verdict};
use pathproof::program::{Context, Glossary, Rules, Unguarded};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::support::{Dialect, Sketch, seeded};

/// The first system's result.
fn checked(sketch: &str, rules: &str, checks: Checks) -> Outcome {
    let file = Sketch::parse(sketch).export(Dialect::Uml);
    let (model, glossary) =
        (pathproof::import::read_model("model", &file).unwrap(), Glossary::default());
    let rules = match rules {
        "" => Vec::new(),
        _ => Rules::parse(&Source::new("rules", rules)).unwrap().written,
    };
    let context = Context::new(&model, &glossary, None, Unguarded::Open);
    let report = check(context, &Selection::default(), &Checks { rules, ..checks });
    report.unwrap_or_else(|errors| panic!("{errors:?}\n{sketch}")).results.remove(0)
}

fn errors(outcome: &Outcome) -> Vec<&'static str> {
    let errors = outcome.findings.iter().filter(|own| own.severity == Severity::Error);
    let mut codes: Vec<_> = errors.map(|own| own.code.name()).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}

/// Pumps in a row, each of which warns the next. The one at `rash` does not wait for the answer.
fn pumps(count: usize, rash: Option<usize>) -> String {
    let pump = |at: usize| {
        let mut text =
            format!("machine P{at}\nstart --> Off --On{at}--> Running --after(9)--> Off\n");
        if at + 1 < count {
            text += &format!("Running --Surge{at} / send Warn to P{}--> Warned\n", at + 1);
            text += "Warned --Heard--> Off\n";
        }
        if rash == Some(at) {
            text += "Warned --after(1)--> Off\n";
        }
        let states = ["Off", "Running", "Warned"];
        for state in states.iter().take(if at + 1 < count { 3 } else { 2 }).filter(|_| at > 0) {
            text += &format!("on {state} : Warn / send Heard to P{}\n", at - 1);
        }
        text
    };
    (0..count).map(pump).collect()
}

#[test]
fn a_long_row_is_proved_part_by_part() {
    let rules =
        "never in(P20.Off) and queued(P21, Warn)\nCTL AG EF in(P30.Off)\npossible in(P35.Warned)";
    let outcome = checked(&pumps(40, None), rules, Checks::default());
    assert_eq!(outcome.verdict, Verdict::Proved);
    assert!(outcome.states.unwrap() < 200_000, "{:?}", outcome.states);
}

#[test]
fn a_fault_in_a_long_row_is_found_near_its_part() {
    let outcome = checked(&pumps(40, Some(33)), "", Checks::default());
    assert_eq!(errors(&outcome), ["unexpected-signal"]);
    let steps = outcome.findings[0].counterexample.as_ref().unwrap().steps.iter();
    // On, Surge, the timeout, Warn and Heard.
    assert_eq!(steps.filter(|own| own.turn.as_ref().unwrap().cause != Cause::StartUp).count(), 5);
}

/// Each worker takes its own tool and then its neighbour's. The last does it the other way round, or not.
fn workers(count: usize, last_turns: bool) -> String {
    let pair = |at: usize| {
        let (next, before) = ((at + 1) % count, (at + count - 1) % count);
        let mut claims = [format!("Own to T{at}"), format!("Borrow to T{next}")];
        if last_turns && next == 0 {
            claims.reverse();
        }
        let [first, second] = claims;
        format!(
            "machine W{at}
            start --> Idle --Job / send {first}--> None --Given / send {second}--> One --Given--> Both
            Both --Done / send Back to T{at}; send Back to T{next}--> Idle
            machine T{at}
            start --> Free --Own / send Given to W{at}--> Out --Back--> Free
            Free --Borrow / send Given to W{before}--> Out
            defer Out : Own
            defer Out : Borrow\n"
        )
    };
    (0..count).map(pair).collect()
}

#[test]
fn leaving_out_orders_keeps_the_verdict_and_saves_states() {
    let with =
        |reduces| checked(&workers(5, true), "", Checks { reduces, queue: 3, ..Checks::default() });
    let (full, reduced) = (with(false), with(true));
    assert_eq!([full.verdict, reduced.verdict], [Verdict::Proved; 2]);
    assert!(reduced.states < full.states, "{:?} {:?}", reduced.states, full.states);
}

#[test]
fn a_deadlock_is_hunted_down_where_the_whole_is_too_large() {
    let outcome = checked(&workers(14, false), "", Checks { effort: 0.05, ..Checks::default() });
    assert_eq!(errors(&outcome), ["deadlock"]);
}

#[test]
fn a_search_that_is_too_large_says_so() {
    let outcome = checked(&workers(14, true), "", Checks { effort: 0.005, ..Checks::default() });
    assert_eq!(outcome.verdict, Verdict::Unknown);
    assert_eq!(outcome.findings[0].code.name(), "limit");
}

#[test]
fn a_queue_that_fills_only_in_an_order_left_out_is_found() {
    let sketch = "machine A
        start --/ send M to B--> S1 --/ send M to B--> S2 --/ send M to B--> Done
        machine B
        start --> S
        on S : M";
    let with = |queue| checked(sketch, "", Checks { queue, eager: true, ..Checks::default() });
    assert_eq!(errors(&with(2)), ["queue-overflow"]);
    assert_eq!(with(3).verdict, Verdict::Proved);
}

#[test]
fn a_cycle_puts_off_no_machine_that_a_rule_is_about() {
    let clock =
        "machine Clock\nvar t = 0\nstart --> P --Tick(v) / t := v--> Q --Tock [t > 0]--> P\n";
    let mut sketch = format!("{clock}Q --Tock [t <= 0]--> P\n");
    sketch += "machine M0\nstart --> W #end --Go / send Next to M1--> end\n";
    for at in 1..12 {
        sketch +=
            &format!("machine M{at}\nstart --> W #end --Next / send Next to M{}--> end\n", at + 1);
    }
    sketch += "machine M12\nstart --> W #end --Next--> Bad\n";
    let eager = Checks { eager: true, ..Checks::default() };
    assert_eq!(errors(&checked(&sketch, "never in(M12.Bad) and in(Clock.P)", eager)), ["temporal"]);
}

/// A transition of `A` whose outside event has the argument `v`, and one without.
fn transitions() -> impl Strategy<Value = Vec<(usize, usize, bool, &'static str, &'static str)>> {
    let on_value = (
        select(
            &["true", "true", "v > x", "v = y", "v <> x", "v + x < 3", "v > 0", "v < y or x = 2"][..],
        ),
        select(
            &[
                "x := v",
                "y := v",
                "y := x; x := v",
                "skip",
                "x := (x + v) mod 3",
                "send Tell(v) to B",
            ][..],
        ),
    );
    let plain = (
        select(&["true", "true", "x > 0", "x = y", "x < y", "y <> 1", "x <= 1"][..]),
        select(
            &[
                "skip",
                "skip",
                "x := 0",
                "y := x",
                "x := 2 - x",
                "assert x + y < 4",
                "send Tell(x) to B",
            ][..],
        ),
    );
    let one = prop_oneof![on_value.prop_map(|own| (true, own)), plain.prop_map(|own| (false, own))];
    let placed = (0..3usize, 0..3usize, one);
    let flat = |(from, to, (reads, (guard, effect)))| (from, to, reads, guard, effect);
    prop::collection::vec(placed.prop_map(flat), 3..8)
}

/// An argument between 0 and 2 is a symbol for the search. Three events without arguments say the same in plain numbers.
#[test]
fn symbols_give_the_verdict_of_the_values_that_they_stand_for() {
    let answers = select(&["skip", "z := w", "assert w + z < 4; z := w"][..]);
    let rules = select(
        &[
            "never {z = 2} and in(A.S2)",
            "always {x + y <= 3}",
            "possible {x = 2 and z = 1}",
            "possible in(A.S2)",
            "CTL AG EF in(A.S0)",
            "CTL AG(in(A.S1) -> EF {y = 2})",
            "CTL AG({x = 1} -> AF {x = 0})",
            "LTL G F in(A.S0)",
            "LTL G({x = 2} -> X {x > 0})",
            "CTL EF AG {x > 0}",
            "LTL F G {y = 0}",
            "always {z >= 0}",
        ][..],
    );
    let counts = RefCell::new(BTreeMap::<&str, usize>::new());
    let ran = TestRunner::new(seeded(60)).run(&(transitions(), answers, rules), |(drawn, answer, rule)| {
        let sketch = |is_symbolic: bool| {
            let mut text = "machine A\nvar x = 0\nvar y = 0\nstart --/ send Tell(0) to B--> Wait --Told--> S0\n".to_owned();
            text += "S0 --On--> S1 --On [x < 2]--> S2 --Off--> S0\n";
            for (at, &(from, to, reads, guard, effect)) in drawn.iter().enumerate() {
                let to = if effect.contains("send") { "Wait".to_owned() } else { format!("S{to}") };
                let line = |event: &str, range: &str| format!("S{from} --{event} [{range}({guard})] / {effect}--> {to}\n");
                text += &match (reads, is_symbolic) {
                    (false, _) => line(&format!("E{at}"), ""),
                    (true, true) => line(&format!("E{at}(v)"), "v >= 0 and v <= 2 and "),
                    (true, false) => (0..3).map(|v| line(&format!("E{at}n{v}"), "").replace('v', &v.to_string())).collect(),
                };
            }
            text + &format!("machine B\nvar z = 0\nstart --> R\non R : Tell(w) / {answer}; send Told to A\n")
        };
        let usual = Checks { effort: 0.05, ..Checks::default() };
        let truth = checked(&sketch(false), rule, Checks { reduces: false, ..usual.clone() }).verdict;
        for checks in [Checks { eager: true, ..usual.clone() }, usual] {
            let verdict = checked(&sketch(true), rule, checks).verdict;
            prop_assert!(verdict == truth || verdict == Verdict::Unknown, "{verdict:?}, not {truth:?}\n{}{rule}", sketch(true));
            *counts.borrow_mut().entry(verdict.name()).or_default() += 1;
        }
        Ok(())
    });
    ran.unwrap();
    let counts = counts.into_inner();
    let (count, all) =
        (|name| counts.get(name).copied().unwrap_or(0), counts.values().sum::<usize>());
    println!("{counts:?}");
    assert!(
        count("proved") > all / 8 && count("violated") > all / 8 && count("unknown") < all / 5,
        "{counts:?}"
    );
}
