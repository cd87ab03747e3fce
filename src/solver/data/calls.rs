//! Function calls: opened where that ends, and else unknown functions that obey their definition.

use super::handles::leaves;
use super::{Lowered, Lowering, Scope, at_most};
use crate::logic::{Body, Data, Function, Op, Stage, Term, Type};

/// How deep the definition of a recursive function is stated for each call.
const UNFOLDED: usize = 2;

impl Lowering {
    /// The value of a call, or for `Op::Returns`, whether it has one.
    pub(super) fn call(
        &mut self,
        op: Op,
        function: &Function,
        arguments: &[Term],
        scope: &Scope,
    ) -> Lowered {
        let Some(body) = function.body() else {
            self.lost = true;
            return Lowered::Blank;
        };
        let mut inner = Scope {
            bound: Vec::new(),
            calls: scope.calls + usize::from(body.is_recursive),
            ..*scope
        };
        for ((var, _), argument) in function.parameters.iter().zip(arguments) {
            let value = self.lower(argument, scope);
            // Such a call is undefined unless the fraction is whole.
            let value = match &value {
                Lowered::Scalar(number) if value.is_wider_than(var.ty()) => {
                    Lowered::Scalar(Term::app(Op::Floor, [number.clone()]))
                }
                _ => value,
            };
            self.lost |= value.is_wider_than(var.ty());
            inner.bound.push((var.term().clone(), value));
        }
        let opened = if op == Op::Returns { &body.returns } else { &body.value };
        match self.slots {
            Some(slots) if inner.calls > slots + 3 => {
                if op == Op::Returns {
                    Lowered::Scalar(Term::bool(scope.hopeful))
                } else {
                    Lowered::Blank
                }
            }
            // Rules out the models in which the calls go deeper than they were opened.
            Some(_) if body.is_recursive && scope.calls == 0 => {
                let [surely, maybe] = [false, true].map(|hopeful| {
                    self.lower(&body.returns, &Scope { hopeful, ..inner.clone() }).bool()
                });
                let result = self.result(function, opened, &inner);
                let mut about = vec![surely.clone()];
                leaves(&result, &mut about);
                about
                    .iter()
                    .filter(|term| term.as_value().is_none() && surely.free().is_empty())
                    .for_each(|term| self.note(term, &maybe.implies(&surely)));
                result
            }
            None if body.is_recursive => self.recursive(op, function, body, &inner),
            _ => self.result(function, opened, &inner),
        }
    }

    /// `term`, which is the body or the condition that it has a value, in the result's carrier.
    fn result(&mut self, function: &Function, term: &Term, scope: &Scope) -> Lowered {
        match self.lower(term, scope) {
            value @ Lowered::Scalar(_) if value.is_wider_than(&function.result) => {
                Lowered::Scalar(Term::app(Op::Floor, [value.number()]))
            }
            value => value,
        }
    }

    /// The facts hold of the least fixed point, whether or not the function always ends.
    fn recursive(&mut self, op: Op, function: &Function, body: &Body, scope: &Scope) -> Lowered {
        let arguments: Vec<_> =
            scope.bound.iter().flat_map(|(var, value)| self.arguments(value, var.ty())).collect();
        let is_total = self.is_total(function, body);
        let name = format!("{} {}", function.name, self.number_of(function));
        let returns = self.opaque(&format!("returns {name}"), &arguments, &Type::Bool);
        let value = self.unknown(&name, &arguments, &function.result.carrier());
        let result = crate::logic::Var::new("result", &function.result, Stage::Bound(0));
        let mut facts = vec![
            returns.implies(
                &self
                    .within(&function.result.admits(result.term()), result.term(), &value, scope)
                    .bool(),
            ),
        ];
        if is_total {
            facts.push(returns.equals(&self.lower(&body.requires, scope).bool()));
        }
        if scope.calls <= if returns.free().is_empty() { UNFOLDED } else { 1 } {
            let opened = self.result(function, &body.value, scope);
            facts.push(returns.implies(&self.equal(&value, &opened)));
            facts.extend(
                (!is_total).then(|| returns.equals(&self.lower(&body.returns, scope).bool())),
            );
        }
        // Each step further down makes new collections, and each two of those are compared.
        let makes_more = scope.calls > 1 && scope.bound.iter().any(|(var, _)| !var.ty().is_plain());
        let unfolding = facts.iter().skip(1 + usize::from(is_total)).cloned();
        if makes_more {
            let known = self.facts.get(&returns).map_or(&[][..], Vec::as_slice);
            self.dear.extend(unfolding.filter(|fact| !known.contains(fact)));
        } else {
            for fact in unfolding {
                self.dear.remove(&fact);
            }
        }
        let mut about = vec![returns.clone()];
        leaves(&value, &mut about);
        for fact in &facts {
            about.iter().for_each(|term| self.note(term, fact));
        }
        if op == Op::Returns { Lowered::Scalar(returns) } else { value }
    }

    /// Tells apart two functions of one name.
    fn number_of(&self, function: &Function) -> usize {
        self.total.get_index_of(function).unwrap_or(0)
    }

    /// Whether induction on some measure of the arguments shows that every allowed call has a value.
    fn is_total(&mut self, function: &Function, body: &Body) -> bool {
        if let Some(&known) = self.total.get(function) {
            return known;
        }
        // The proof itself must not assume what it shows.
        self.total.insert(function.clone(), false);
        let parameters: Vec<Term> =
            function.parameters.iter().map(|(var, _)| var.term().clone()).collect();
        let calls = Term::all_subterms([&body.value])
            .into_iter()
            .filter(|part| part.free().iter().all(|var| parameters.contains(var)));
        let calls: Vec<&Term> = calls
            .filter(|part| part.as_call().is_some_and(|(callee, _)| callee == function))
            .collect();
        let is_total = (0..measures(&parameters, &parameters).len()).any(|at| {
            let mut proof = Self { total: self.total.clone(), ..Self::default() };
            let bound = parameters
                .iter()
                .map(|var| (var.clone(), proof.arbitrary("argument", var.ty(), None)))
                .collect();
            let scope = Scope { bound, calls: UNFOLDED, hopeful: false };
            let mut goal =
                vec![proof.lower(&body.requires.both(&body.returns.negated()), &scope).bool()];
            for call in &calls {
                let arguments = call.args().split_at(1).1;
                let [before, after] = [&parameters[..], arguments]
                    .map(|terms| measures(&parameters, terms).into_iter().nth(at));
                let Some((before, after)) = before.zip(after).filter(|_| {
                    arguments.iter().zip(&parameters).all(|(a, p)| !a.ty().is_wider_than(p.ty()))
                }) else {
                    return false;
                };
                let falls =
                    at_most(&Term::int(0), &before).both(&Term::binary(Op::Lt, &after, &before));
                let inner = Scope {
                    bound: parameters
                        .iter()
                        .cloned()
                        .zip(arguments.iter().map(|argument| proof.lower(argument, &scope)))
                        .collect(),
                    ..scope.clone()
                };
                let allowed = proof
                    .lower(&falls, &scope)
                    .bool()
                    .both(&proof.lower(&body.requires, &inner).bool());
                goal.push(allowed.implies(
                    &proof.lower(&Term::app(Op::Returns, call.args().to_vec()), &scope).bool(),
                ));
            }
            proof.completed(goal).is_some_and(|goal| crate::solver::readings::is_impossible(&goal))
        });
        self.total.insert(function.clone(), is_total);
        is_total
    }
}

/// The sizes of `arguments`, and the differences between those. Each is measured as its parameter is.
fn measures(parameters: &[Term], arguments: &[Term]) -> Vec<Term> {
    let size = |(parameter, argument): (&Term, &Term)| match parameter.ty() {
        Type::Int => argument.clone(),
        Type::Seq(_) => Data::Len.of([argument]),
        Type::Set(_) => Data::Card.of([argument]),
        Type::Map(_) => Data::Card.of([&Data::Dom.of([argument])]),
        _ => Term::int(0),
    };
    let sizes: Vec<Term> = parameters.iter().zip(arguments).take(4).map(size).collect();
    let differences =
        sizes.iter().flat_map(|a| sizes.iter().map(move |b| Term::binary(Op::Sub, a, b)));
    sizes.iter().cloned().chain(differences).collect()
}
