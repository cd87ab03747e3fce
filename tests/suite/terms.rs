//! The readings of a term agree: evaluator and Z3, printer and parser, calculus and interpreter.

use pathproof::exec::{Script, run};
use pathproof::logic::{Evaluator, Number, State, Term, Type, Value, Var};
use pathproof::sofl::{Binding, Checker, Declarations, Logic, Scope, parse_formula};
use pathproof::solver::Prover;
use pathproof::symbolic::pre_assertions;
use pathproof::system::Net;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Job, seeded};

fn infix(
    left: BoxedStrategy<String>,
    signs: &'static [&str],
    right: BoxedStrategy<String>,
) -> BoxedStrategy<String> {
    (left, select(signs), right).prop_map(|(a, sign, b)| format!("({a} {sign} {b})")).boxed()
}

fn words(words: &'static [&str]) -> BoxedStrategy<String> {
    select(words).prop_map(str::to_owned).boxed()
}

/// Whole numbers, numbers and conditions, as text. `u` and `q` may have no value.
fn expressions(depth: u32) -> [BoxedStrategy<String>; 3] {
    let leaves = [
        words(&["0", "1", "2", "-3", "i", "j", "u"]),
        words(&["0.5", "r", "i"]),
        words(&["true", "false", "p", "q", "e = <a>", "e <> <c>"]),
    ];
    let Some(less) = depth.checked_sub(1) else { return leaves };
    let [int, real, bool] = expressions(less);
    let choice = |of: &BoxedStrategy<String>| {
        (bool.clone(), of.clone(), of.clone())
            .prop_map(|(c, a, b)| format!("(if {c} then {a} else {b})"))
            .boxed()
    };
    let around = |of: &BoxedStrategy<String>, forms: &'static [&str]| {
        (of.clone(), select(forms)).prop_map(|(a, form)| form.replace('#', &a)).boxed()
    };
    let any = |options: Vec<BoxedStrategy<String>>| proptest::strategy::Union::new(options).boxed();
    [
        any(vec![
            int.clone(),
            infix(int.clone(), &["+", "-", "*", "div", "mod", "rem"], int.clone()),
            around(
                &int,
                &[
                    "(- #)",
                    "abs(#)",
                    "((#) ** 2)",
                    "((#) ** 0)",
                    "(case e of <a> -> #; <b> -> 7 end_case)",
                    "(let t = # in t + t)",
                ],
            ),
            around(&real, &["floor(#)"]),
            choice(&int),
        ]),
        any(vec![
            int.clone(),
            infix(real.clone(), &["+", "-", "*", "/"], real.clone()),
            around(&real, &["(- #)", "abs(#)", "((#) ** -1)", "((#) ** 3)", "(# + 2 ** abs(i))"]),
            choice(&real),
        ]),
        any(vec![
            infix(real.clone(), &["=", "<>", "<", "<=", ">", ">="], int.clone()),
            infix(
                around(&bool, &["(#)"]),
                &["and", "or", "=>", "<=>", "=", "<>"],
                around(&bool, &["(#)"]),
            ),
            around(&bool, &["(not #)"]),
            around(&real, &["(-1 < # <= 2)"]),
            choice(&bool),
        ]),
    ]
}

fn variables() -> Vec<Var> {
    let enumeration = Type::Enum(["a".into(), "b".into(), "c".into()].into());
    let var = |name, ty: &Type| Var::new(name, ty, pathproof::logic::Stage::Current);
    let (int, bool) = (&Type::Int, &Type::Bool);
    vec![
        var("i", int),
        var("j", int),
        var("u", int).optional(),
        var("r", &Type::Real),
        var("p", bool),
        var("q", bool).optional(),
        var("e", &enumeration),
    ]
}

fn states() -> impl Strategy<Value = State> {
    let whole = || (-3..4).prop_map(Value::int);
    let truth = || any::<bool>().prop_map(Value::Bool);
    let real = (-5..6, 1..4).prop_map(|(above, below): (i32, i32)| {
        Value::Number(Number::new(above.into(), below.into()))
    });
    let name = select(&["a", "b", "c"][..]).prop_map(|name| Value::Enum(name.into()));
    (
        whole(),
        whole(),
        proptest::option::of(whole()),
        real,
        truth(),
        proptest::option::of(truth()),
        name,
    )
        .prop_map(|(i, j, u, r, p, q, e)| {
            let values = [Some(i), Some(j), u, Some(r), Some(p), q, Some(e)];
            variables()
                .into_iter()
                .zip(values)
                .filter_map(|(var, value)| Some((var, value?)))
                .collect()
        })
}

fn term(text: &str, logic: Logic) -> Result<Term, pathproof::sofl::Problem> {
    let binding =
        |var: Var| (var.name().to_owned(), Ok(Binding { plain: var.term().clone(), old: None }));
    let (scope, declarations): (Scope, _) =
        (variables().into_iter().map(binding).collect(), Declarations::default());
    Checker::new(&declarations, &scope, logic).checked(&parse_formula(text)?, None)
}

fn any_expression() -> impl Strategy<Value = String> {
    proptest::strategy::Union::new(expressions(3))
}

fn initial(net: &Net, values: [i64; 2]) -> State {
    net.process.initial().map(|(_, var)| var.clone()).zip(values.map(Value::int)).collect()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn z3_agrees_with_the_evaluator(text in any_expression(), state in states(), kleene: bool) {
        let term = term(&text, if kleene { Logic::Kleene } else { Logic::LeftToRight }).unwrap();
        let mut prover = Prover::new(1.0);
        for var in variables() {
            prover.assume(&state.get(&var).map_or(var.has_value().negated(), |value| var.has_value().both(&var.term().equals(&Term::value(value.clone())))));
        }
        let claim = match Evaluator::new(&state).value(&term) {
            Ok(Value::Bool(truth)) => term.is_defined().both(&term.is_true().equals(&Term::bool(truth))).both(&term.equals(&Term::bool(truth))),
            Ok(value) => term.is_defined().both(&term.equals(&Term::value(value))),
            Err(_) if *term.ty() == Type::Bool => term.is_defined().negated().both(&term.is_true().negated()),
            Err(_) => term.is_defined().negated(),
        };
        prop_assert!(prover.find(&claim.negated()).is_never(), "{claim}");
        prop_assert!(prover.find(&claim).example().is_some(), "{claim}");
    }

    #[test]
    fn a_printed_term_reads_back_with_its_value(text in any_expression(), state in states()) {
        let first = term(&text, Logic::Kleene).unwrap();
        let printed = first.to_string();
        prop_assume!(!printed.contains("undefined"));
        let again = term(&printed, Logic::Kleene).map_err(|problem| TestCaseError::fail(format!("{printed}: {problem:?}")))?;
        prop_assert_eq!(Evaluator::new(&state).value(&first).ok(), Evaluator::new(&state).value(&again).ok(), "{}", printed);
    }

    #[test]
    fn the_weakest_precondition_agrees_with_execution(
        actions in proptest::collection::vec((select(&["a", "b", "c", "t"][..]), infix(words(&["a", "b", "c", "t", "~b", "3"]), &["+", "-", "*"], words(&["a", "b", "c", "t", "2"]))), 0..6),
        post in infix(words(&["c", "b", "b + c", "b - ~b"]), &["=", "<", ">="], words(&["a", "~b", "2 * a", "0"])),
        inputs in [-4..5i64, -4..5i64],
    ) {
        let chain: String = actions.iter().enumerate().map(|(at, (var, value))| format!("{var} := {value} @{at} --> ")).collect();
        let spec = format!("process Main(a: int) c: int ext wr b: int post {post} end_process");
        let net = Job::new(&format!("start --> c := 1; t := a --> {chain}end"), &spec).net();
        let run = run(&net, &initial(&net, inputs), &mut Script::default(), 100);
        let statements = run.steps.iter().flat_map(|&step| &net.transitions[step].statements);
        let [before] = pre_assertions(statements, [], [net.process.post.is_true()]);
        let start = pathproof::exec::Machine::new(&net, &run.initial).state;
        prop_assert_eq!(Evaluator::new(&start).truth(&before), Ok(run.passes()));
    }
}

#[test]
fn a_path_condition_loses_what_it_repeats() {
    let simplified = |text| {
        pathproof::logic::simplified_conjunction(&term(text, Logic::Kleene).unwrap()).to_string()
    };
    assert_eq!(simplified("i < 60 and i < 6"), "i < 6");
    assert_eq!(simplified("i <= j and j > i and i <> 3"), "j > i and i <> 3");
    assert_eq!(
        simplified("e <> <a> and e = <b> and i >= 2 and i <= 2"),
        "e = <b> and i >= 2 and i <= 2"
    );
}

#[test]
fn a_shared_term_stays_small() {
    let doubled = (0..200).fold(term("i", Logic::Kleene).unwrap(), |x, _| {
        Term::binary(pathproof::logic::Op::Add, &x, &x)
    });
    let state = State::from_iter([(variables().remove(0), Value::int(1))]);
    assert_eq!(Term::subterms([&doubled]).len(), 201);
    assert_eq!(
        Evaluator::new(&state).value(&doubled),
        Ok(Value::int(num_bigint::BigInt::from(2).pow(200)))
    );
    assert!(doubled.to_string().ends_with(" ..."));
}
