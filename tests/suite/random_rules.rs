//! Random rules over the tags `p` and `q`.

use pathproof::base::Source;
use pathproof::outcome::{Code, Outcome, Verdict};
use pathproof::program::{Rules, WrittenRule};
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

/// A rule that names `p` and `q`, as a user writes it and as the reference reads it.
#[derive(Clone, Debug)]
pub struct Written {
    words: String,
    pub formula: String,
    /// That its trigger can happen, if it has one.
    pub is_triggered: Option<&'static str>,
}

impl Written {
    /// With these `atoms` for `p` and `q`.
    pub fn over(&self, [p, q]: [&str; 2]) -> String {
        let pieces = self.words.split_inclusive(|sign: char| !sign.is_alphabetic());
        let piece = |piece: &str| match piece.split_at(1) {
            (tag @ ("p" | "q"), rest) if !rest.starts_with(char::is_alphabetic) => {
                format!("{}{rest}", if tag == "p" { p } else { q })
            }
            _ => piece.to_owned(),
        };
        format!("R: {}", pieces.map(piece).collect::<String>())
    }
}

/// Each form in plain words, and any formula of `logic`. `p` must be a step.
pub fn written(logic: &'static str) -> impl Strategy<Value = Written> {
    let (p, q) = (Some("CTL EF(p)"), Some("CTL EF(q)"));
    let forms = vec![
        ("p only after q", "AG(p -> Y(O(q)))", p),
        ("q only after p", "AG(q -> Y(O(p)))", q),
        ("p is followed by q", "AG(p -> AX(AF(q)))", p),
        ("q is followed by p or q", "AG(q -> AX(AF(p | q)))", q),
        ("p at most once", "AG(p -> AX(AG(!p)))", None),
        ("never p after q", "AG(q -> AX(AG(!p)))", q),
        ("never q after p", "AG(p -> AX(AG(!q)))", p),
        ("never p and not q", "AG(p -> q)", None),
        ("always not q", "AG(!q)", None),
        ("possible q", "EF(q)", None),
        ("possible p and not q", "EF(p & !q)", None),
    ];
    let plain = select(forms).prop_map(|(words, formula, is_triggered)| Written {
        words: words.to_owned(),
        formula: format!("CTL {formula}"),
        is_triggered,
    });
    let any = rules(logic).prop_map(|formula| Written {
        words: formula.clone(),
        formula,
        is_triggered: None,
    });
    prop_oneof![plain, any]
}

/// Whether `outcome` says of the rule labelled `R` just what the reference, which `meets` formulas, does.
pub fn agrees(
    outcome: &Outcome,
    rule: &Written,
    meets: &dyn Fn(&str) -> bool,
) -> Result<(), String> {
    let own = outcome.findings.iter().filter(|finding| finding.requirements == ["R"]);
    let found = (outcome.evidence[0].verdict, own.map(|own| own.code).collect::<Vec<_>>());
    let wanted = match meets(&rule.formula) {
        true if rule.is_triggered.is_some_and(|own| !meets(own)) => {
            (Some(Verdict::Proved), vec![Code::VacuousRule])
        }
        true => (Some(Verdict::Proved), Vec::new()),
        false => (Some(Verdict::Unknown), vec![Code::Temporal]),
    };
    if found == wanted { Ok(()) } else { Err(format!("found {found:?}, wanted {wanted:?}")) }
}

/// The rule, unless it asks for two steps at once, which is refused.
pub fn parsed(text: &str) -> Option<Vec<WrittenRule>> {
    match Rules::parse(&Source::new("rules", text)) {
        Ok(rules) => Some(rules.written),
        Err(error) if error.message.starts_with("two steps never") => None,
        Err(error) => panic!("{error} in {text}"),
    }
}
