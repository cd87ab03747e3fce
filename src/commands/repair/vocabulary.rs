//! The names, numbers and formulas that the specification and the failing runs suggest.

use num_traits::{Signed, Zero};

use super::samples::{Played, unmet};
use crate::base::text::joined;
use crate::exec::Ending;
use crate::logic::{Evaluator, Op, OrderedSet, Stage, State, Term, Type, Value, Var, number};
use crate::program::{Site, Vocabulary, Wording};
use crate::sofl::Scenario;
use crate::system::Net;

const MOST_SCENARIOS: usize = 8;
const MOST_NUMBERS: usize = 16;
const MOST_VARIABLES: usize = 16;
/// A longer formula is no edit that anybody would make.
const LONGEST: usize = 160;

/// As a diagram would say it, where a variable has only its present value.
fn written(term: &Term) -> Option<String> {
    let text = term.rename(|var| Some(var.at(Stage::Current))).to_string();
    (text.len() <= LONGEST).then_some(text)
}

/// The final value that `part` of a defining condition gives a variable.
fn equation(part: &Term) -> Option<(Var, Term)> {
    let result = |term: &Term| term.as_var().filter(|var| var.stage() == Stage::Current);
    match part.as_app() {
        Some((Op::Eq | Op::Iff, [left, right])) => {
            let turned = || Some((result(right)?, left.clone()));
            result(left).map(|var| (var, right.clone())).or_else(turned)
        }
        Some((Op::Not, [inner])) => Some((result(inner)?, Term::bool(false))),
        _ => Some((result(part).filter(|var| *var.ty() == Type::Bool)?, Term::bool(true))),
    }
}

/// The equations with an `if` in their value, which the scenarios have taken apart.
fn conditional(net: &Net) -> Vec<(Var, Term)> {
    let has_if = |value: &Term| {
        Term::subterms([value]).iter().any(|part| matches!(part.as_app(), Some((Op::If, _))))
    };
    let equations = Term::subterms([&net.process.post]).into_iter().filter_map(equation);
    equations.filter(|(_, value)| has_if(value)).take(4).collect()
}

/// The scenarios of the `failing` runs, and then others.
fn scenarios<'n>(net: &'n Net, failing: &[&Played]) -> Vec<&'n Scenario> {
    let mut all: Vec<&Scenario> = net.process.scenarios.iter().collect();
    all.sort_by_cached_key(|own| {
        !failing.iter().any(|run| Evaluator::new(&run.state).holds(&own.guard))
    });
    all.truncate(MOST_SCENARIOS);
    all
}

/// By how much a constant, or a factor of some input, would have to change for `part` to hold.
fn offsets(part: &Term, state: &State) -> Option<Vec<crate::logic::Number>> {
    let (_, left, right) = part.as_comparison().filter(|(_, left, _)| left.ty().is_numeric())?;
    let gap = Evaluator::new(state).value(&Term::binary(Op::Sub, left, right)).ok()?;
    let gap = gap.as_number()?.abs();
    let inputs = part.vars().into_iter().filter(|var| var.stage() != Stage::Current);
    let factors = inputs.filter_map(|var| state.get(&var)?.as_number().cloned());
    let shares = factors.filter(|own| !own.is_zero()).map(|own| (&gap / own).abs());
    Some(
        [gap.clone()]
            .into_iter()
            .chain(shares)
            .filter(|own| (own * number(1000)).is_integer())
            .collect(),
    )
}

pub fn vocabulary(net: &Net, failing: &[&Played]) -> Vocabulary {
    let (process, scenarios) = (&net.process, scenarios(net, failing));
    let mut all = Vocabulary::default();
    let declared = process.variables.iter().map(|own| &own.current);
    let variables = declared.chain(net.variables.iter().map(|(var, _)| var));
    let named =
        variables.filter(|var| var.is_named()).map(|var| (var.name().to_owned(), var.ty().clone()));
    all.variables = named.collect::<OrderedSet<_>>().into_iter().take(MOST_VARIABLES).collect();

    let stated = scenarios.iter().flat_map(|own| [&own.guard, &own.defining]).chain([&process.pre]);
    let drawn = net.transitions.rows().flat_map(|step| step.terms());
    let numbers = Term::subterms(stated.chain(drawn)).into_iter().filter_map(Term::as_number);
    all.numbers = [number(0), number(1)].into_iter().chain(numbers.cloned()).collect();
    all.numbers.truncate(MOST_NUMBERS);
    for run in failing.iter().take(3) {
        let parts = unmet(process, &run.state);
        all.offsets.extend(parts.iter().filter_map(|part| offsets(part, &run.state)).flatten());
    }
    all.offsets.truncate(4);
    // A bound may be written with the other comparison.
    let compared = scenarios.iter().flat_map(|own| Term::subterms([&own.guard]));
    let bounds = compared.filter_map(Term::as_number).take(4);
    all.numbers.extend(bounds.flat_map(|own| [own + number(1), own - number(1)]));

    let parts = scenarios.iter().flat_map(|own| own.guard.conjuncts());
    let wholes = scenarios.iter().map(|own| own.guard.clone());
    let conditions = parts.flat_map(|part| [part.clone(), part.negated()]).chain(wholes);
    all.conditions =
        conditions.filter(|own| own.as_value().is_none()).filter_map(|own| written(&own)).collect();
    all.conditions.truncate(24);

    let defining = Term::subterms(scenarios.iter().map(|own| &own.defining));
    let equations: Vec<_> =
        defining.into_iter().filter_map(equation).chain(conditional(net)).collect();
    let values = equations
        .iter()
        .filter_map(|(var, value)| Some((Some(var.name().to_owned()), written(value)?)));
    all.values = values.take(40).collect();
    // A local may hold a part of a result.
    let parts = Term::subterms(equations.iter().map(|(_, value)| value)).into_iter();
    let parts = parts.filter(|part| !part.args().is_empty()).filter_map(written);
    all.values.extend(parts.take(8).map(|part| (None, part)));
    all.values.extend(with_forgotten(net).into_iter().map(|formula| (None, formula)));
    all
}

/// Formulas with a local that is worked out and then never read, as a wrong formula leaves it.
fn with_forgotten(net: &Net) -> Vec<String> {
    let terms = Term::subterms(net.transitions.rows().flat_map(|step| step.terms()));
    let read: OrderedSet<Var> = terms.into_iter().filter_map(Term::as_var).collect();
    let declared = |var: &Var| net.process.variables.iter().any(|own| own.current == *var);
    let numbers = net.variables.iter().map(|(var, _)| var);
    let mut numbers: Vec<_> =
        numbers.filter(|var| var.is_named() && var.ty().is_numeric()).collect();
    numbers.sort_by_key(|var| declared(var));
    let mut all = Vec::new();
    for lost in numbers.iter().filter(|var| !declared(var) && !read.contains(**var)).take(2) {
        for other in numbers.iter().filter(|var| *var != lost).take(6) {
            all.extend(
                ["+", "-", "*"].map(|sign| format!("{} {sign} {}", other.name(), lost.name())),
            );
        }
    }
    all
}

/// The texts of actions that the `failing` runs may lack, the likeliest first.
pub fn missing_actions(
    net: &Net,
    failing: &[&Played],
    vocabulary: &Vocabulary,
    sites: &[std::rc::Rc<Site>],
) -> Vec<String> {
    let assignment =
        |(var, value): (Var, Term)| Some(format!("{} := {}", var.name(), written(&value)?));
    let (mut all, mut wrong) = (OrderedSet::default(), OrderedSet::default());
    let mut only_results = !failing.is_empty();
    for run in failing {
        let parts = unmet(&net.process, &run.state);
        only_results &= !parts.is_empty() && matches!(run.ending, Some(Ending::Finished(_)));
        wrong.extend(parts.iter().flat_map(Term::vars).map(|var| var.name().to_owned()));
        let own: Vec<String> = parts.iter().filter_map(equation).filter_map(assignment).collect();
        all.extend((own.len() > 1).then(|| joined(&own, "; ")));
        all.extend(own);
    }
    all.truncate(4);
    all.extend(conditional(net).into_iter().filter_map(assignment));
    let copied = sites
        .iter()
        .filter(|site| site.wording == Wording::Statements && !site.is_code)
        .flat_map(|site| site.assignments());
    all.extend(copied.take(12).map(str::to_owned));
    let is_right = |name: &String| {
        let declared = net.process.variables.iter().find(|own| own.name == *name);
        declared.is_some_and(|own| !own.is_result() || only_results && !wrong.contains(name))
    };
    for (name, ty) in vocabulary.variables.iter().filter(|(name, _)| !is_right(name)) {
        let values = match ty.values() {
            Some(values) => values.iter().take(4).map(Value::to_string).collect(),
            None if ty.is_numeric() => {
                vec!["0".to_owned(), "1".to_owned(), format!("{name} + 1"), format!("{name} - 1")]
            }
            None => vec![ty.simplest().to_string()],
        };
        let others = vocabulary
            .variables
            .iter()
            .filter(|(own, other)| own != name && other.join(ty).is_some());
        let others = others.take(4).map(|(other, _)| other.clone());
        let moved = others.clone().filter(|_| ty.is_numeric());
        let moved = moved.flat_map(|other| ["+", "-"].map(|sign| format!("{name} {sign} {other}")));
        let values = values.into_iter().chain(others).chain(moved);
        all.extend(values.map(|value| format!("{name} := {value}")));
    }
    all.into_iter().take(80).collect()
}
