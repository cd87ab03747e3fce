//! The operators on data: their values, and that the solver and the evaluator agree on them.

use std::collections::HashSet;

use pathproof::base::Source;
use pathproof::logic::{Data, Evaluator, Op, State, Stop, Term, Value};
use pathproof::sofl::{Process, Specification, parse_formula};
use pathproof::solver::{Answer, Prover};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const MODULE: &str = "type R = composed of n: int s: set of int end; P = int * bool; T = given;
    function sum(q: seq of int): int == if q = [] then 0 else hd(q) + sum(tl(q)) end_function
    function half(n: nat0): nat == n div 2 end_function
    function total(s: set of int): int == if s = {} then 0 else let x = get(s) in x + total(diff(s, {x})) end_function
    process Main(i: int, x: real, s, t: set of int, q, u: seq of int, m: map int to int, r: R, w: string, ss: set of set of int, d: map string to R)";

fn process(condition: &str) -> Process {
    let text = format!("{MODULE} pre {condition} end_process");
    let mut specification = Specification::parse(&Source::new("spec", &text));
    assert_eq!(specification.errors, []);
    specification
        .entries
        .remove(0)
        .process
        .unwrap_or_else(|errors| panic!("{condition}: {errors:?}"))
}

fn value(text: &str) -> Option<Value> {
    process("true").declarations.value(&parse_formula(text).unwrap()).ok()
}

#[test]
fn each_operator_has_the_value_that_sofl_defines() {
    let cases = [
        ("card({1, 2, 1})", "2"),
        ("2 inset {1, ..., 3}", "true"),
        ("4 notin {1, ..., 3}", "true"),
        ("{3, ..., 1}", "{}"),
        ("union({1}, {2})", "{1, 2}"),
        ("inter({1, 2}, {2, 3})", "{2}"),
        ("diff({1, 2}, {2, 3})", "{1}"),
        ("subset({1}, {1})", "true"),
        ("psubset({1}, {1})", "false"),
        ("dunion({{1}, {2}})", "{1, 2}"),
        ("dinter({{1, 2}, {2}})", "{2}"),
        ("power({1, 2})", "{{}, {1}, {1, 2}, {2}}"),
        ("{n * n | n: nat & n < 4}", "{1, 4, 9}"),
        ("{n | n inset {1, 2} and n > 1}", "{2}"),
        ("len([7, 7, 2])", "3"),
        ("[7, 8, 9](2)", "8"),
        ("[7, 8, 9](2, 3)", "[8, 9]"),
        ("[7, 8](1, 0)", "[]"),
        ("[2, ..., 4]", "[2, 3, 4]"),
        ("hd([7, 8])", "7"),
        ("tl([7, 8])", "[8]"),
        ("conc([1], [2], [1])", "[1, 2, 1]"),
        ("dconc([[1], [], [2]])", "[1, 2]"),
        ("elems([2, 1, 2])", "{1, 2}"),
        ("inds([5, 5])", "{1, 2}"),
        ("[9 - n | n: nat & n < 3]", "[7, 8]"),
        ("conc(\"a\", ['b'])", "\"ab\""),
        ("{1 -> 'a'}(1)", "'a'"),
        ("dom({1 -> 2})", "{1}"),
        ("rng({1 -> 2})", "{2}"),
        ("override({1 -> 2, 3 -> 4}, {1 -> 5})", "{1 -> 5, 3 -> 4}"),
        ("domrt({1}, {1 -> 2, 3 -> 4})", "{1 -> 2}"),
        ("domrb({1}, {1 -> 2, 3 -> 4})", "{3 -> 4}"),
        ("rngrt({1 -> 2, 3 -> 4}, {4})", "{3 -> 4}"),
        ("rngrb({1 -> 2, 3 -> 4}, {4})", "{1 -> 2}"),
        ("comp({1 -> 2, 3 -> 4}, {2 -> 9})", "{1 -> 9}"),
        ("inverse({1 -> 2})", "{2 -> 1}"),
        ("{k + 1 -> k | k: {1, 2}}", "{2 -> 1, 3 -> 2}"),
        ("modify(mk_R(1, {}), n -> 2, s -> {3})", "mk_R(2, {3})"),
        ("mk_R(1, {}).n", "1"),
        ("mk_P(1, true)(2)", "true"),
        ("modify([1, 2], 2 -> 5)", "[1, 5]"),
        ("mk_T(1) = mk_T(2)", "false"),
        ("is_nat(0)", "false"),
        ("sum([1, 2, 3])", "6"),
        ("total({1, 5})", "6"),
        ("forall[k: {}] | false", "true"),
        ("exists![k: {1, 2}] | k > 1", "true"),
        ("exists![j, k: {1, 2}] | j <= k", "false"),
        ("forall[j, k: nat] | j < k and k <= 3 => j <= 2", "true"),
        ("exists[k: {0, 1}] | 1 / k = 1", "true"),
        ("{1 -> 2}(5) = nil", "true"),
        ("1 in {1} union {2} & [4][1] = 4", "true"),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text).map(|value| value.to_string()).as_deref(), Some(expected), "{text}");
    }
    let undefined = [
        "hd([])",
        "tl([])",
        "[1](0)",
        "[1](2)",
        "[1](1, 2)",
        "{1 -> 2}(2)",
        "inverse({1 -> 2, 3 -> 2})",
        "dinter({})",
        "{1 -> 2, 1 -> 3}",
        "half(1)",
        "half(-2)",
        "half(2.5)",
        "forall[k: {0, 1}] | 1 / k = 1",
        "{1 / k | k: {0, 1}}",
        "{0 -> k | k: {1, 2}}",
    ];
    undefined.into_iter().for_each(|text| assert_eq!(value(text), None, "{text}"));
}

/// For each sort, by its letter, the forms of its terms; `$` and a letter is a term of that sort.
/// The first forms, up to `|`, are leaves.
const FORMS: [(char, &[&str]); 10] = [
    (
        'b',
        &[
            "i > 0",
            "|",
            "$i = $i",
            "$i <= $i",
            "$i inset $s",
            "x inset $s",
            "$s = $s",
            "$q = $q",
            "$m = $m",
            "$r = $r",
            "$w = $w",
            "$S = $S",
            "$s inset $S",
            "subset($s, $s)",
            "psubset($s, $s)",
            "(forall[k: $s] | k > $i or $b)",
            "(exists[k: $s] | $q(k) = $i)",
            "(exists![k: $s] | k >= $i)",
            "(forall[k: nat] | k <= len($q) => $q(k) > 0)",
            "(not $b)",
            "($b and $b)",
            "$w inset dom(d)",
            "bound($i)",
        ],
    ),
    (
        'i',
        &[
            "i",
            "0",
            "1",
            "2",
            "|",
            "card($s)",
            "len($q)",
            "len($w)",
            "hd($q)",
            "$q($i)",
            "$m($i)",
            "$m(x)",
            "$r.n",
            "($i + $i)",
            "sum($q)",
            "half($i)",
            "total($s)",
            "(if $b then $i else $i)",
            "card($S)",
        ],
    ),
    (
        's',
        &[
            "s",
            "t",
            "{}",
            "|",
            "{$i, $i}",
            "{$i, ..., $i}",
            "union($s, $s)",
            "inter($s, $s)",
            "diff($s, $s)",
            "dunion($S)",
            "dinter($S)",
            "elems($q)",
            "inds($q)",
            "dom($m)",
            "rng($m)",
            "$r.s",
            "{k | k: $s & k <> $i}",
            "{k + j | k: $s, j: $s & k < j}",
            "(if $b then $s else $s)",
        ],
    ),
    (
        'q',
        &[
            "q",
            "u",
            "|",
            "[$i, $i]",
            "[$i, ..., $i]",
            "tl($q)",
            "conc($q, $q)",
            "dconc($Q)",
            "$q($i, $i)",
            "modify($q, $i -> $i)",
            "[2 - k | k: $s & k <> $i]",
            "(if $b then $q else [])",
        ],
    ),
    (
        'm',
        &[
            "m",
            "|",
            "{$i -> $i, $i -> $i}",
            "override($m, $m)",
            "domrt($s, $m)",
            "domrb($s, $m)",
            "rngrt($m, $s)",
            "rngrb($m, $s)",
            "comp($m, $m)",
            "inverse($m)",
            "modify($m, $i -> $i)",
            "{k -> k + $i | k: $s}",
            "{k div 2 -> $i + k | k: $s}",
            "(if $b then $m else {->})",
        ],
    ),
    ('r', &["r", "|", "mk_R($i, $s)", "modify($r, n -> $i)", "d($w)", "(if $b then $r else $r)"]),
    ('w', &["w", "\"a\"", "\"\"", "|", "conc($w, $w)", "tl($w)", "(if $b then $w else $w)"]),
    ('S', &["ss", "|", "{$s, $s}", "power($s)", "union($S, $S)"]),
    ('Q', &["[q, u]", "|", "[$q]", "[[k] | k: $s]"]),
    ('*', &["|", "$b", "$i", "$s", "$q", "$m", "$r", "$w"]),
];

fn term(sort: char, depth: usize, random: &mut ChaCha8Rng) -> String {
    let forms = FORMS.iter().find(|(known, _)| *known == sort).unwrap().1;
    let (leaves, others) = forms.split_at(forms.iter().position(|form| *form == "|").unwrap());
    let form = if !leaves.is_empty() && (depth == 0 || random.random_bool(0.15)) {
        leaves
    } else {
        &others[1..]
    }
    .choose(random)
    .unwrap();
    let mut pieces = form.split('$');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        text + &term(piece.chars().next().unwrap(), depth.saturating_sub(1), random) + &piece[1..]
    })
}

fn state(process: &Process, random: &mut ChaCha8Rng) -> State {
    fn any(ty: &pathproof::logic::Type, random: &mut ChaCha8Rng) -> Value {
        use pathproof::logic::Type::*;
        let count = if matches!(ty, Record(..)) { 1 } else { random.random_range(0..=2) }
            * ty.parts().len();
        match ty {
            Int => Value::int(random.random_range(0..=2)),
            Real => Value::Number(
                pathproof::logic::number(random.random_range(1..=4)) / pathproof::logic::number(2),
            ),
            Char => Value::Char(*['a', 'b'].choose(random).unwrap()),
            _ => ty.simplest().with_parts(
                ty.parts().iter().cycle().take(count).map(|part| any(part, random)).collect(),
            ),
        }
    }
    process.initial().map(|(variable, var)| (var.clone(), any(&variable.ty, random))).collect()
}

/// With the variables fixed, the solver must find what the evaluator says, and never the opposite.
#[test]
fn the_solver_agrees_with_the_evaluator() {
    let config = crate::support::seeded(500);
    let proptest::test_runner::RngSeed::Fixed(seed) = config.rng_seed else { panic!("unseeded") };
    let (mut random, mut used, mut found, mut proved) =
        (ChaCha8Rng::seed_from_u64(seed), HashSet::new(), 0, 0);
    for _ in 0..config.cases {
        let text = term('*', 3, &mut random);
        let process = process(&format!("mk_(i, {text}) = mk_(i, {text})"));
        let whole = process.pre.args()[0].clone();
        let (term, state) =
            (Term::app(Op::Field(1), [whole.clone()]), state(&process, &mut random));
        assert_eq!(
            self::process(&format!("{whole} = {whole}")).pre.to_string(),
            process.pre.to_string(),
            "it prints as it is read"
        );
        used.extend(
            Term::all_subterms([&term]).into_iter().filter_map(|part| Some(part.as_app()?.0)),
        );
        let truth = match Evaluator::new(&state).value(&term) {
            Ok(value) => term.is_defined().both(&term.equals(&Term::value(value))),
            Err(Stop::Beyond(_)) => continue,
            Err(_) => term.is_defined().negated(),
        };
        assert!(Evaluator::new(&state).holds(&truth), "{text} in {state:?}");
        let mut prover = Prover::new(0.3);
        prover.assume(&Term::and(
            term.vars().iter().map(|var| var.term().equals(&Term::value(state[var].clone()))),
        ));
        let (for_it, against) = (prover.probe(&truth), prover.probe(&truth.negated()));
        assert!(!for_it.is_never(), "a false proof: {text} in {state:?}");
        assert!(!matches!(against, Answer::Example(_)), "a false example: {text} in {state:?}");
        (found, proved) =
            (found + u32::from(for_it.example().is_some()), proved + u32::from(against.is_never()));
    }
    assert!(
        found * 10 > config.cases * 9 && proved * 10 > config.cases * 7,
        "only {found} found and {proved} proved"
    );
    // These two occur only in the meanings of other operators and in a function's body.
    let missed: Vec<_> =
        Data::ALL.iter().filter(|&&data| !used.contains(&Op::Data(data))).collect();
    assert_eq!(missed, [&Data::Only, &Data::Get]);
}

/// Conditions that bring in each lemma of the lowering, on collections whose sizes it does not know.
const WITH_LEMMAS: [&str; 12] = [
    "card({k | k: inds(q) & q(k) > i}) = card({k | k: inds(u) & u(k) > len(q)}) + §",
    "card({k | k: {i, ..., len(q)} & k in s}) = card({k | k: {i + 1, ..., len(q)} & k in s}) + §",
    "card({k | k: {1, ..., i} & k in s}) = card({k | k: {1, ..., i} & k in t}) + §",
    "forall[e: s] | card({k | k: inds(q) & q(k) = e}) = §",
    "card({k | k: inds(q) & modify(q, i -> §)(k) > 0}) = card({k | k: inds(q) & q(k) > 0})",
    "card({k | k: inds(q) & (if i > 0 then q else modify(q, 1 -> 0))(k) = i}) = §",
    "card({k | k: diff(s, {i}) & k > 0}) = §",
    "card({k | k: union(s, {i}) & k in t}) = §",
    "(forall[k: {1, ..., len(q) - 1}] | q(k) <= q(k + 1)) = (hd(q) <= §)",
    "(forall[k: {2 + §, ..., len(q)}] | q(k) < q(k - 1)) = (q(len(q)) < hd(q))",
    "sum(tl(q)) + § = sum(u)",
    "elems(conc(q, [i])) = union(s, {§})",
];

/// Whatever the lemmas and their instances say, the solver must never deny what the evaluator has seen.
#[test]
fn each_lemma_is_true_of_random_values() {
    let config = crate::support::seeded(16);
    let proptest::test_runner::RngSeed::Fixed(seed) = config.rng_seed else { panic!("unseeded") };
    let (mut random, mut seen, mut proved) = (ChaCha8Rng::seed_from_u64(seed), 0, 0);
    for form in WITH_LEMMAS.repeat(config.cases as usize) {
        let process = process(&form.replace('§', &random.random_range(0..2).to_string()));
        let (term, mut state) = (&process.pre, state(&process, &mut random));
        for value in state.values_mut().filter(|value| matches!(value, Value::Seq(..))) {
            let members = (0..random.random_range(0..5)).map(|_| random.random_range(0..3));
            *value = Value::seq(members.map(Value::int));
        }
        let Ok(truth) = Evaluator::new(&state).truth(term) else { continue };
        let truth = if truth { term.clone() } else { term.negated() };
        let mut prover = Prover::new(0.3);
        prover.assume(&Term::and(
            term.vars().iter().map(|var| var.term().equals(&Term::value(state[var].clone()))),
        ));
        assert!(!prover.excludes(&truth), "a false proof: {term} in {state:?}");
        (seen, proved) = (seen + 1, proved + u32::from(prover.excludes(&truth.negated())));
    }
    assert!(proved * 2 > seen, "only {proved} of {seen} were proved");
}

/// The same for a chain of conditional updates, which the solver turns into sums, case by case.
#[test]
fn a_chain_of_updates_has_the_value_that_the_evaluator_gives() {
    let config = crate::support::seeded(30);
    let proptest::test_runner::RngSeed::Fixed(seed) = config.rng_seed else { panic!("unseeded") };
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let process = process("m = m and i = r.n");
    let vars = process.pre.vars();
    let var = |name: &str| vars.iter().find(|var| var.name() == name).unwrap().clone();
    let other = pathproof::logic::Var::new("j", var("i").ty(), var("i").stage());
    for _ in 0..config.cases {
        let (keys, mut map) =
            ([var("i").term().clone(), other.term().clone()], var("m").term().clone());
        for _ in 0..8 {
            let [tested, key, read] = [(); 3].map(|()| keys.choose(&mut random).unwrap());
            let amount = Term::int(random.random_range(-2..=2));
            let op = *[Op::Add, Op::Sub].choose(&mut random).unwrap();
            let new = Term::binary(op, &Data::At.of([&map, read]), &amount);
            let test = Term::binary(Op::Ge, &Data::At.of([&map, tested]), &amount);
            map = test.choose(&Data::Put.of([&map, key, &new]), &map);
        }
        let mut small = || Value::int(random.random_range(0..2));
        let start = Value::map([(Value::int(0), small()), (Value::int(1), small())]);
        let state =
            State::from_iter([(var("m"), start), (var("i"), small()), (other.clone(), small())]);
        let result = Data::At.of([&map, &keys[0]]);
        let truth = result.equals(&Term::value(Evaluator::new(&state).value(&result).unwrap()));
        let mut prover = Prover::new(1.0);
        for (var, value) in &state {
            prover.assume(&var.term().equals(&Term::value(value.clone())));
        }
        assert!(!prover.excludes(&truth), "a false proof in {state:?}");
        assert!(prover.excludes(&truth.negated()), "no proof in {state:?}");
    }
}
