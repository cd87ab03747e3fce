//! What the specification demands of one test case: values where it fixes them, else a condition.

use crate::exec::Run;
use crate::logic::{Map, Set, Term, Value, Var};
use crate::outcome::{Expected, Values};
use crate::prove::contract::Contract;
use crate::prove::task::Task;
use crate::sofl::Process;
use crate::solver::{Answer, Prover};

/// Cases that differ only in inputs of which the specification says nothing expect the same.
pub struct Expectations {
    relevant: Vec<Var>,
    known: Map<Vec<Option<Value>>, Expected>,
}

impl Expectations {
    pub fn of(Task { net, contract, .. }: Task) -> Self {
        let invariants = net.process.invariants.iter().map(|own| &own.after);
        let terms = [&net.process.post, &contract.types].into_iter().chain(invariants);
        let vars = Term::subterms(terms).into_iter().filter_map(Term::as_var);
        let used: Set<Var> = vars.map(|var| var.flagged().unwrap_or(var)).collect();
        let relevant = contract.inputs.iter().filter(|var| used.contains(*var)).cloned().collect();
        Self { relevant, known: Map::default() }
    }

    pub fn get(&mut self, task: Task, run: &Run, prover: &mut Prover) -> Expected {
        let inputs = self.relevant.iter().map(|var| run.initial.get(var).cloned()).collect();
        let new = || expected(&task.net.process, task.contract, run, prover);
        self.known.entry(inputs).or_insert_with(new).clone()
    }
}

/// What every correct implementation does on the input of `run`.
fn expected(process: &Process, contract: &Contract, run: &Run, prover: &mut Prover) -> Expected {
    let mut known = Map::default();
    for (_, var) in process.initial() {
        bind(&mut known, var, run.initial.get(var));
    }
    let parts = [&contract.post, &contract.invariants, &contract.types];
    let required = Term::and(parts.map(Term::clone)).substitute(&known);
    let results = process.variables.iter().filter(|v| v.is_result()).map(|v| &v.current);
    // One allowed result proposes the values; the diagram's saves a query.
    let proposed: Vec<(&Var, Value)> = if run.passes() {
        results.filter_map(|var| Some((var, run.state.get(var)?.clone()))).collect()
    } else {
        match prover.probe(&required) {
            Answer::Example(model) => {
                results.filter_map(|var| Some((var, model.value(var.term())?))).collect()
            }
            Answer::Never(_) => {
                return Expected {
                    values: Values::default(),
                    condition: Some("false".to_owned()),
                    parts: vec![Term::bool(false)],
                };
            }
            Answer::GaveUp => Vec::new(),
        }
    };
    let fixed = only_fixed(proposed, &required, prover);
    for (var, value) in &fixed {
        bind(&mut known, var, Some(value));
    }
    let invariants = process.invariants.iter().map(|invariant| &invariant.after);
    let rest = Term::and([&process.post].into_iter().chain(invariants).cloned()).substitute(&known);
    // With no result left in it, it is true, since some result is allowed.
    let is_open = |part: &Term| !part.vars().is_empty();
    let rest = Term::and(rest.conjuncts().into_iter().filter(is_open));
    // The results' types, and that a store has a value, go without saying in the condition.
    let open =
        process.variables.iter().filter(|own| own.is_result() && !known.contains_key(&own.current));
    let types = open.map(|own| match own.current.flag() {
        Some(flag) => flag.term().implies(&own.ty.admits(own.current.term())),
        None => own.current.optional().has_value().both(&own.ty.admits(own.current.term())),
    });
    let parts = rest.both(&Term::and(types)).conjuncts();
    let named =
        |(var, value): &(&Var, Value)| (var.name().to_owned(), Some(var.ty().labelled(value)));
    Expected {
        values: Values(fixed.iter().map(named).collect()),
        condition: (!rest.is(true)).then(|| rest.to_string()),
        parts,
    }
}

fn bind(known: &mut Map<Var, Term>, var: &Var, value: Option<&Value>) {
    known.extend(var.flag().map(|flag| (flag, Term::bool(value.is_some()))));
    known.extend(value.map(|value| (var.clone(), Term::value(value.clone()))));
}

/// Those of the `proposed` values that `required` is proved to leave no choice about.
fn only_fixed<'v>(
    mut proposed: Vec<(&'v Var, Value)>,
    required: &Term,
    prover: &mut Prover,
) -> Vec<(&'v Var, Value)> {
    let has = |(var, value): &(&Var, Value)| {
        var.has_value().both(&var.term().equals(&Term::value(value.clone())))
    };
    let stated = Set::from_iter(required.conjuncts());
    let mut is_fixed = |goal: Term| {
        goal.conjuncts().iter().all(|part| stated.contains(part))
            || prover.probe(&required.both(&goal.negated())).is_never()
    };
    if proposed.len() == 1 || !is_fixed(Term::and(proposed.iter().map(has))) {
        proposed.retain(|result| is_fixed(has(result)));
    }
    proposed
}
