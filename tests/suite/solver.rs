//! What Pathproof assumes of Z3.

use pathproof::logic::{Op, Stage, Term, Type, Value, Var};
use pathproof::solver::{Answer, Prover};

fn var(name: &str, ty: Type) -> Term {
    Var::new(name, &ty, Stage::Given).term().clone()
}

/// That three cubes add up to 33, whose least solution has 16 digits.
fn hopeless() -> Term {
    let cube = |name| Term::binary(Op::Power, &var(name, Type::Int), &Term::int(3));
    ["a", "b", "c"]
        .map(cube)
        .into_iter()
        .reduce(|a, b| Term::binary(Op::Add, &a, &b))
        .unwrap()
        .equals(&Term::int(33))
}

#[test]
fn division_is_euclidean_and_floor_rounds_down() {
    let (a, b, mut prover) = (var("a", Type::Int), var("b", Type::Int), Prover::new(1.0));
    for [dividend, divisor, div, rest, floor] in
        [[7, 2, 3, 1, 3], [-7, 2, -4, 1, -4], [7, -2, -3, 1, -4], [-7, -2, 4, 1, 3]]
    {
        let given = a.equals(&Term::int(dividend)).both(&b.equals(&Term::int(divisor)));
        let results = [(Op::Div, div), (Op::Mod, rest), (Op::Divide, floor)]
            .map(|(op, result)| Term::binary(op, &a, &b).floored().equals(&Term::int(result)));
        assert!(prover.confirms(&given.implies(&Term::and(results))), "{dividend}, {divisor}");
    }
}

#[test]
fn a_division_by_zero_has_some_value_and_so_proves_nothing() {
    let (a, b, mut prover) = (var("a", Type::Int), var("b", Type::Int), Prover::new(1.0));
    for (op, value) in [Op::Div, Op::Mod, Op::Divide].into_iter().flat_map(|op| [(op, 0), (op, -5)])
    {
        let condition =
            b.equals(&Term::int(0)).both(&Term::binary(op, &a, &b).equals(&Term::int(value)));
        assert!(prover.find(&condition).example().is_some(), "{condition}");
    }
}

#[test]
fn a_query_past_its_budget_proves_nothing_and_spoils_no_later_one() {
    let (x, mut prover) = (var("x", Type::Int), Prover::new(0.01));
    prover.assume(&x.equals(&Term::int(4)));
    assert!(matches!(
        prover
            .assuming(&Term::binary(Op::Gt, &x, &Term::int(0)), |prover| prover.find(&hopeless())),
        Answer::GaveUp
    ));
    assert!(prover.confirms(&Term::binary(Op::Lt, &x, &Term::int(5))));
    assert_eq!(prover.find(&Term::bool(true)).example().unwrap().value(&x), Some(Value::int(4)));
}

#[test]
fn a_model_has_a_value_for_what_no_query_mentions() {
    let model = Prover::new(1.0).find(&var("p", Type::Bool)).example().unwrap();
    for ty in [Type::Bool, Type::Int, Type::Real] {
        assert!(ty.contains(&model.value(&var("other", ty.clone())).unwrap()));
    }
}

#[test]
fn no_assumption_outlives_its_prover() {
    let p = var("p", Type::Bool);
    for fact in [p.clone(), p.negated(), p] {
        let mut prover = Prover::new(1.0);
        prover.assume(&fact);
        assert!(prover.find(&Term::bool(true)).example().is_some());
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_during_a_query_ends_the_process() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let folder = crate::support::Folder::with(
        "start --> y := a*a*a + b*b*b + c*c*c --> end",
        "process Main(a, b, c: int) y: int post y <> 33 end_process",
    );
    let kill =
        |id: u32| Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap();
    // A shell may start tests with the signal ignored, and the child would inherit that.
    let heeding = "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); \
                   print(flush=True); os.execv(sys.argv[1], sys.argv[1:])";
    let mut command = Command::new("python3");
    command.args(["-c", heeding, env!("CARGO_BIN_EXE_pathproof")]);
    command.args(["verify", "d.xml", "s.sofl", "--effort", "20", "--accept", "tested"]);
    let mut child = command.current_dir(folder.path()).stdout(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    kill(child.id());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn an_engine_cannot_spend_more_than_its_share() {
    let mut prover = Prover::new(0.01);
    let mut tries = 0;
    prover.within(0.25, |prover| {
        while !prover.is_exhausted() {
            assert!(matches!(prover.find(&hopeless()), Answer::GaveUp));
            tries += 1;
        }
    });
    assert!(tries > 0 && (0.6..=0.75).contains(&prover.left()), "{tries}, {}", prover.left());
}

#[test]
fn a_product_that_is_too_high_to_write_out_is_still_a_function() {
    let (x, y, mut prover) = (var("x", Type::Int), var("y", Type::Int), Prover::new(0.1));
    let raised =
        |base: &Term| (0..40).fold(base.clone(), |own, _| Term::binary(Op::Mul, &own, &own));
    assert!(prover.confirms(&x.equals(&y).implies(&raised(&x).equals(&raised(&y)))));
    assert!(!prover.confirms(&raised(&x).equals(&raised(&y))));
    assert!(!pathproof::solver::is_exact(&raised(&x).equals(&y)));
}
