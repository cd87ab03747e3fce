//! `check` on activities with far more states than it could list. Each proof has a wrong twin.

use pathproof::base::Source;
use pathproof::commands::{Checks, Selection, check};
use pathproof::outcome::{Code, Outcome, Verdict};
use pathproof::program::Rules;

use crate::behaviour::checked;
use crate::support::Job;

fn outcome(sketch: &str, rules: &str) -> Outcome {
    let rules = if rules.is_empty() {
        Vec::new()
    } else {
        Rules::parse(&Source::new("rules", rules)).unwrap().written
    };
    checked(&Job::new(sketch, ""), Checks { effort: 0.3, rules, ..Checks::default() })
}

fn judged(sketch: &str) -> (Verdict, Vec<Code>) {
    let outcome = outcome(sketch, "");
    (outcome.verdict, outcome.findings.iter().map(|finding| finding.code).collect())
}

const PROVED: (Verdict, Vec<Code>) = (Verdict::Proved, Vec::new());

fn violated(code: Code) -> (Verdict, Vec<Code>) {
    (Verdict::Violated, vec![code])
}

/// Twenty decisions from `<> @in` to `<> @out`. The last guard reads them all, so no two runs meet in one state.
fn decisions() -> String {
    let one = |k: usize| {
        let (next, amount) = (k + 1, 1 << k);
        format!(
            "<> @m{k} --> <> @d{k} --[x{k} > {k}]--> sum := sum + {amount} --> <> @m{next}\n<> @d{k} --[else]--> <> @m{next}\n"
        )
    };
    format!(
        "<> @in --> sum := 0 --> <> @m0\n{}<> @m20 --> <> @last --[sum > 5]--> Pay --> <> @out\n<> @last --[else]--> <> @out\n",
        (0..20).map(one).collect::<String>()
    )
}

#[test]
fn decisions_in_a_row_do_not_multiply() {
    let sketch = format!("start --> <> @in\n{}<> @out --> end", decisions());
    assert_eq!(judged(&sketch), PROVED);
    let gap = sketch.replace("<> @last --[else]", "<> @last --[sum < 5]");
    assert_eq!(judged(&gap), violated(Code::StuckDecision));
}

#[test]
fn the_prover_settles_an_assertion_behind_them() {
    let sketch = format!("start --> <> @in\n{}<> @out --> assert sum >= 0 --> end", decisions());
    let sketch = sketch.replace("Pay", "skip");
    assert_eq!(judged(&sketch), PROVED);
    assert_eq!(judged(&sketch.replace("sum >= 0", "sum <> 1000")), violated(Code::Assertion));
}

#[test]
fn a_node_behind_them_is_still_found_dead() {
    let sketch = format!("start --> <> @in\n{}<> @out --> end", decisions());
    let outcome = outcome(&sketch.replace("sum > 5", "sum > 5 and x0 > 3 and x0 < 2"), "");
    assert_eq!((outcome.verdict, outcome.findings[0].code), (Verdict::Proved, Code::DeadNode));
    assert_eq!(outcome.reach.unwrap().missed[0].len(), 1);
}

#[test]
fn a_rule_gets_only_the_variables_that_it_needs() {
    let sketch = format!(
        "start --> <> @a --[hot > 3]--> skip #open:fan --> <> @in\n<> @a --[else]--> <> @in\n{}\
         <> @out --> <> @b --[hot >= 4]--> skip #close:fan --> end\n<> @b --[else]--> end",
        decisions().replace("Pay", "skip")
    );
    assert_eq!(judged(&sketch), PROVED);
    let (verdict, codes) = judged(&sketch.replace("hot >= 4", "hot >= 5"));
    assert_eq!((verdict, codes[0]), (Verdict::Violated, Code::Temporal));
}

#[test]
fn a_written_rule_is_decided_behind_them() {
    let sketch = format!("start --> Greet --> <> @in\n{}<> @out --> Leave --> end", decisions());
    let verdict = |rule| outcome(&sketch, rule).verdict;
    assert_eq!(verdict(r#""Greet" is followed by "Leave""#), Verdict::Proved);
    assert_eq!(verdict(r#""Greet" is followed by "Pay""#), Verdict::Violated);
}

#[test]
fn a_loop_around_them_must_be_able_to_end() {
    let sketch = format!(
        "start --> i := 0 --> <> @top --> <> @more --[i < n]--> <> @in\n<> @more --[else]--> end\n{}\
         <> @out --> i := i + 1 --> <> @top",
        decisions().replace("Pay", "skip")
    );
    assert_eq!(judged(&sketch), PROVED);
    assert_eq!(judged(&sketch.replace("i := i + 1", "i := i * 1")), violated(Code::Livelock));
}

#[test]
fn an_input_is_a_way_out_only_if_some_value_always_opens_it() {
    let sketch = format!(
        "start --> <> @in\n{}<> @out --> input answer: nat0 --> <> @again --[answer > sum]--> end\n\
         <> @again --[else]--> <> @in",
        decisions().replace("Pay", "skip")
    );
    assert_eq!(judged(&sketch), PROVED);
    let small = sketch.replace(&decisions().replace("Pay", "skip"), "<> @in --> <> @out\n");
    for shut in ["answer < sum", "answer < 0", "answer > 0 and sum > 0"] {
        let job = Job::new(&small.replace("answer > sum", shut), "");
        let outcome = checked(&job, Checks { eager: true, ..Checks::default() });
        assert_eq!(outcome.findings[0].code, Code::Livelock, "{shut}");
    }
}

#[test]
fn a_loop_that_is_meant_to_go_on_keeps_its_assertion() {
    let sketch = "start --> n := 0 --> <> @top --> n := n + 2 --> assert n >= 2 --> <> @top";
    assert_eq!(judged(sketch), PROVED);
    assert_eq!(judged(&sketch.replace("n >= 2", "n < 900")), violated(Code::Assertion));
}

#[test]
fn a_rule_may_need_an_activity_without_a_final_node_to_end() {
    let sketch = "start --> skip #open:x --> <> @m --> <> @d --[n > 0]--> n := n div 2 --> <> @m\n\
        <> @d --[else]--> skip #close:x";
    assert_eq!(judged(sketch).0, Verdict::Proved);
    assert_ne!(judged(&sketch.replace("n div 2", "n + 2")).0, Verdict::Proved);
}

#[test]
fn the_calls_of_such_a_loop_must_still_end() {
    let sketch = "activity Control\nstart --> <> @top --> call Drain --> <> @top\n\
        activity Drain\nstart --> input n --> <> @m --> <> @d --[n > 0]--> n := n - 2 --> <> @m\n<> @d --[else]--> end";
    assert_eq!(judged(sketch), PROVED);
    assert_eq!(judged(&sketch.replace("n - 2", "n div 2 + 1")), violated(Code::Livelock));
    assert_ne!(judged(&sketch.replace("n - 2", "n + 2")).0, Verdict::Proved);
}

#[test]
fn guards_on_a_shared_variable_do_not_multiply() {
    let step = |(b, k): (usize, usize)| {
        let next = k + 1;
        format!(
            "<> @m{b}x{k} --> <> @d{b}x{k} --[level > {k}]--> level := level + 1 @{b}x{k} --> <> @m{b}x{next}\n<> @d{b}x{k} --[else]--> <> @m{b}x{next}\n"
        )
    };
    let steps = (0..4).flat_map(|b| (0..8).map(move |k| (b, k))).map(step);
    let ends = (0..4).map(|b| format!("|| @f --> <> @m{b}x0\n<> @m{b}x8 --> || @j\n"));
    let branches: String = steps.chain(ends).collect();
    let sketch = format!("start --> level := first --> || @f\n{branches}|| @j --> end");
    assert_eq!(judged(&sketch), PROVED);
    let gap = sketch.replace("<> @d3x0 --[else]", "<> @d3x0 --[level < 0]");
    assert_eq!(judged(&gap).1[0], Code::StuckDecision);
}

#[test]
fn the_branches_of_a_region_do_not_multiply() {
    let steps = |b: usize| (0..6).map(move |k| format!("Do {b} {k}"));
    let branch = |b| format!("|| @f --> {} --> || @j\n", Vec::from_iter(steps(b)).join(" --> "));
    let branches: String = (0..10).map(branch).collect();
    let members = Vec::from_iter((0..10).flat_map(steps)).join(" | ");
    let sketch = |cancel: &str, more: &str| {
        format!(
            "start --> Open #open:x --> || @f\n{branches}|| @j --> Finish --> <> @m --> Close #close:x --> end\n\
             {cancel} ~~> Undo --> <> @m\nin region R : || @f | || @j | Finish | accept Cancel | {members}{more}"
        )
    };
    let direct = sketch("accept Cancel", "");
    assert_eq!(judged(&direct), PROVED);
    let unclosed = direct.replace("Undo --> <> @m", "Undo --> end");
    assert_eq!(judged(&unclosed), violated(Code::Temporal));
    // The work may be finished while the accept's own token is on its way.
    let later = sketch("accept Cancel --> Note it", " | Note it");
    assert_eq!(judged(&later).1[0], Code::LackOfSynchronisation);
    assert_eq!(judged(&later.replace("Undo --> <> @m", "Undo --> end").replace('#', "")), PROVED);
}

/// Only the order of parallel steps decides whether the guard's variable has a value.
#[test]
fn an_outline_sees_a_value_that_is_missing() {
    let spec = "module SYSTEM_M; process Main(a: int) y: int post true end_process; end_module;";
    let codes = |before: &str, beside: &str| {
        let sketch = format!(
            "start --> {before} --> || @f --> {beside} --> || @j --> y := 2 --> end\n\
             || @f --> <> @d --[y > a]--> <> @m --> || @j\n<> @d --[else]--> <> @m"
        );
        let (job, checks) = (Job::new(&sketch, spec), Checks { eager: true, ..Checks::default() });
        let outcome =
            check(job.context(), &Selection::default(), &checks).unwrap().results.remove(0);
        (outcome.verdict, Vec::from_iter(outcome.findings.iter().map(|finding| finding.code)))
    };
    assert_eq!(codes("y := 0", "y := 1"), PROVED);
    assert_eq!(codes("skip", "y := 1"), violated(Code::Unassigned));
    assert_eq!(codes("y := 0", "y := nil"), violated(Code::Unassigned));
}
