//! Sets with far too many orders to list: the verdict is right, and the states follow the text.

use pathproof::base::Source;
use pathproof::commands::{Checks, Selection, check};
use pathproof::outcome::{Outcome, Severity, Verdict};
use pathproof::program::{Context, Glossary, Unguarded};

const SIZE: usize = 80;

/// `text` gives what follows the title of each use case, by its number.
fn checked(text: impl Fn(usize) -> String) -> Outcome {
    let source =
        |at| Source::new(&format!("UC{at}.uc"), &format!("UC{at}: Task\n\n{}\n", text(at)));
    let sources: Vec<Source> = (1..=SIZE).map(source).collect();
    let model = pathproof::import::use_cases::read("set", &sources).unwrap();
    let glossary = Glossary::default();
    let context = Context::new(&model, &glossary, None, Unguarded::Unsettled);
    check(context, &Selection::default(), &Checks::default()).unwrap().results.remove(0)
}

#[track_caller]
fn assert_proved(text: impl Fn(usize) -> String) {
    let outcome = checked(text);
    assert_eq!(outcome.verdict, Verdict::Proved, "{:?}", outcome.findings);
    assert!(outcome.states.unwrap() < 100 * SIZE, "{:?} states", outcome.states);
}

/// The message of each finding that is an error or leaves a rule open, with its `mend`.
fn faults(outcome: &Outcome) -> Vec<(&str, Option<&str>)> {
    let faults = outcome.findings.iter().filter(|own| own.severity != Severity::Warning);
    let faults = faults.map(|own| {
        let mend = own.details.iter().find(|(label, _)| *label == "mend");
        (own.message.as_str(), mend.and_then(|(_, text)| text.split(';').next()))
    });
    faults.collect()
}

#[test]
fn all_use_one_subject_and_may_abort() {
    assert_proved(|at| match at {
        1 => "1 Make. #(create:card)".into(),
        _ => {
            "Preceding: UC1\n\n1 Show. #(use:card)\n\nExtension: 1a No.\n1a1 Stop. #(abort)".into()
        }
    });
}

#[test]
fn a_subject_is_unused_only_once_all_its_users_have_run() {
    let outcome =
        checked(|at| format!("1 Work. #({}:card)", if at == 1 { "create" } else { "use" }));
    let faults = faults(&outcome);
    assert_eq!(faults.len(), 2);
    assert!(faults[0].0.contains("some run uses it") && faults[1].0.contains("no use before"));
    assert_eq!(outcome.findings[0].counterexample.as_ref().unwrap().order.len(), SIZE);
}

#[test]
fn all_include_one_use_case_and_read_its_mark() {
    assert_proved(|at| {
        match at {
        1 => "Primary: false\n\n1 Log in. #(mark:known)\n\nVariation: 1a Bad.\n1a1 Refuse. #(unmark:known)".into(),
        _ => format!(
            "1 Log in. #(include:UC1)\n2 Lock. #(open:l{at})\n3 Unlock. #(close:l{at})\n\n\
             Extension: 1a Refused.\n1a1 Stop. #(guard:!known) #(abort)\n\n\
             Extension: 2a Refused.\n2a1 Stop. #(guard:!known) #(abort)"
        ),
    }
    });
}

#[test]
fn an_abort_that_a_predecessor_rules_out_cuts_no_run() {
    assert_proved(|at| match at {
        1 => "1 Lock. #(open:lock)".into(),
        SIZE => "Preceding: UC1\n\n1 Unlock. #(close:lock)".into(),
        _ if at % 2 == 0 => format!("1 Prepare. #(mark:ready{at})"),
        _ => format!(
            "Preceding: UC{0}\n\n1 Work.\n\nExtension: 1a Early.\n1a1 Stop. #(guard:!ready{0}) #(abort)",
            at - 1
        ),
    });
}

#[test]
fn one_abort_among_many_leaves_a_subject_open() {
    let outcome = checked(|at| match at {
        1 => "1 Lock. #(open:lock)".into(),
        2 => "Preceding: UC1\n\n1 Unlock. #(close:lock)".into(),
        50 => "1 Work.\n\nExtension: 1a Tired.\n1a1 Stop. #(abort)".into(),
        _ => "1 Work.".into(),
    });
    let message = "a run breaks the rule \"every open is closed\" for `lock`";
    assert_eq!(faults(&outcome), [(message, Some("add `Preceding: UC2` to `UC50`"))]);
    assert_eq!(outcome.findings[0].counterexample.as_ref().unwrap().order, ["UC1", "UC50"]);
}

#[test]
fn a_mark_keeps_all_from_emitting_twice() {
    assert_proved(|_| {
        "1 Send. #(emit:key) #(mark:out)\n\n\
         Variation: 1a It is out.\n1a1 Recall. #(guard:out) #(delete:key) #(unmark:out)"
            .into()
    });
}

#[test]
fn one_line_may_name_several_predecessors() {
    let outcome = checked(|at| match at {
        1 => "1 Send. #(emit:key)".into(),
        SIZE => format!(
            "Preceding: {}\n\n1 Drop. #(delete:key)",
            (4..SIZE).map(|own| format!("UC{own}")).collect::<Vec<_>>().join(", ")
        ),
        _ => "Preceding: UC1\n\n1 Read. #(consume:key)".into(),
    });
    let mends: Vec<_> = faults(&outcome).into_iter().map(|(_, mend)| mend).collect();
    assert_eq!(mends, [Some("add `Preceding: UC2, UC3` to `UC80`")]);
}

#[test]
fn two_of_many_pairs_overlap() {
    let outcome = checked(|at| match at % 2 {
        1 => "1 Lock. #(open:lock)".into(),
        _ => format!("Preceding: UC{}\n\n1 Unlock. #(close:lock)", at - 1),
    });
    let faults = faults(&outcome);
    assert_eq!(faults.len(), 2);
    assert!(faults[0].0.contains("no second open") && faults[1].0.contains("no second close"));
}
