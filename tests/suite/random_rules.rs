//! Random rules over the tags `p` and `q`.

use proptest::prelude::*;
use proptest::sample::select;

fn tags() -> impl Strategy<Value = String> {
    select(&["p", "q"]).prop_map(str::to_owned)
}

fn connected(part: &BoxedStrategy<String>) -> impl Strategy<Value = String> + use<> {
    prop_oneof![
        1 => part.clone().prop_map(|a| format!("!{a}")),
        2 => (part.clone(), select(&["&", "->", "|"]), part.clone())
            .prop_map(|(a, sign, b)| format!("({a} {sign} {b})")),
    ]
}

fn past() -> impl Strategy<Value = String> {
    let literal = prop_oneof![tags(), tags().prop_map(|tag| format!("!{tag}"))];
    literal.prop_recursive(2, 4, 2, |part| {
        prop_oneof![
            1 => connected(&part),
            2 => (select(&["O", "H", "Y", "Z"]), part.clone()).prop_map(|(op, a)| format!("{op}({a})")),
            2 => (part.clone(), select(&["S", "T"]), part).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
        ]
    })
}

/// Each begins with `logic`, which is `LTL` or `CTL`.
pub fn rules(logic: &'static str) -> impl Strategy<Value = String> {
    let quantifiers: &[&str] = if logic == "LTL" { &[""] } else { &["A", "E"] };
    let any_rule = prop_oneof![3 => tags(), 1 => past()].prop_recursive(3, 8, 2, move |part| {
        let runs = || select(quantifiers);
        prop_oneof![
            3 => connected(&part),
            2 => (runs(), select(&["X", "F", "G", "X", "F"]), part.clone())
                .prop_map(|(runs, op, a)| format!("{runs}{op}({a})")),
            1 => (runs(), part.clone(), select(&["U", "W", "R"]), part)
                .prop_map(|(runs, a, op, b)| format!("{runs}[{a} {op} {b}]")),
        ]
    });
    let then = prop_oneof![3 => any_rule.clone(), 1 => past()];
    let response = then.prop_map(move |then| format!("{}G(p -> {then})", quantifiers[0]));
    prop_oneof![any_rule, response].prop_map(move |formula| format!("{logic} {formula}"))
}
