//! Giving a meaning to a module's types, constants and functions, each after those that it uses.

use std::sync::Arc;

use super::check::{Binding, Checker, Logic, Scope};
use super::declarations::{Declarations, repeated};
use super::problem::{Problem, ProblemKind};
use super::syntax::{Expr, Form, FunctionText, Ident, Module, Quantifier, TypeForm};
use crate::logic::{Evaluator, Function, OrderedMap, Refinement, State, Term, Type, Value};

enum Definition<'a> {
    Constant(&'a Expr),
    Function(&'a FunctionText),
}

impl Module {
    /// The type, the variable and the body of `invariant`, if it is `forall[x: T] | P` for a type of
    /// this module, and speaks of no store. It then says which values `T` has.
    pub(super) fn type_invariant<'e>(
        &self,
        invariant: &'e Expr,
        is_store: &dyn Fn(&str) -> bool,
    ) -> Option<(&'e str, &'e Ident, &'e Expr)> {
        let (Form::Quantified(Quantifier::All), [bound, body]) =
            (&invariant.form, invariant.parts.as_slice())
        else {
            return None;
        };
        let (Form::Bound(var, _), ty) = (&bound.form, bound.parts.first()?.as_name()?) else {
            return None;
        };
        let is_own = self.types.iter().any(|declared| declared.name.text == ty);
        (is_own && !invariant.free_names().into_iter().any(is_store)).then_some((ty, var, body))
    }
}

impl Declarations {
    /// Adds the declarations of `module`, in an order in which each follows those that it uses.
    pub(super) fn declare(
        &mut self,
        module: &Module,
        is_store: &dyn Fn(&str) -> bool,
        problems: &mut Vec<Problem>,
    ) {
        let ports =
            module.processes.iter().flat_map(|p| p.inputs.iter().chain(&p.outputs).flatten());
        for ty in module
            .types
            .iter()
            .chain(&module.stores)
            .chain(ports)
            .flat_map(|declared| declared.ty.all())
        {
            if let TypeForm::Enum(values, true) = &ty.form {
                self.bare_values.extend(values.iter().map(|value| value.text.as_str().into()));
            }
        }
        repeated(module.types.iter().map(|declared| &declared.name), problems);
        let stores = module.stores.iter().map(|store| &store.name);
        repeated(
            module
                .constants
                .iter()
                .map(|(name, _)| name)
                .chain(stores)
                .chain(module.functions.iter().map(|function| &function.name)),
            problems,
        );
        let invariants: Vec<_> = module
            .invariants
            .iter()
            .filter_map(|invariant| module.type_invariant(invariant, is_store))
            .collect();
        let mut tests = Vec::new();
        for (group, is_cyclic) in in_order_of_use(
            module
                .types
                .iter()
                .map(|declared| (&declared.name, declared.ty.names(), declared))
                .collect(),
        ) {
            for (name, declared) in group {
                let mut ty = if is_cyclic {
                    Err(Problem::unsupported(&name.span, "recursive types"))
                } else {
                    self.resolve_as(&name.text, &declared.ty)
                };
                for (_, var, body) in invariants.iter().filter(|(ty, ..)| *ty == name.text) {
                    ty = ty.map(|base| {
                        let test = Function::declare(
                            &format!("is_{}", name.text),
                            [(var.text.clone(), base.carrier())],
                            Type::Bool,
                        );
                        tests.push((test.clone(), *body));
                        Type::Refined(Arc::new(Refinement {
                            name: name.text.as_str().into(),
                            base,
                            test,
                        }))
                    });
                }
                problems
                    .extend(ty.clone().err().filter(|problem| problem.kind == ProblemKind::Error));
                self.types.insert(name.text.clone(), ty);
            }
        }
        self.define(module, problems);
        for (test, body) in tests {
            match self.body_of(&test, body, &Type::Bool) {
                Ok(value) if value.reaches(&test) => {
                    let ty = test.name.trim_start_matches("is_");
                    let problem = Problem::error(
                        &body.span,
                        format!("the invariant of `{ty}` uses the type `{ty}` itself"),
                    );
                    self.shared_problems.push(problem.help(format!("in the functions that it calls, write what `{ty}` stands for in place of its name")));
                }
                Ok(value) => test.define(&Term::bool(true), value, false),
                Err(problem) => self.shared_problems.push(problem),
            }
        }
    }

    fn define(&mut self, module: &Module, problems: &mut Vec<Problem>) {
        self.functions.extend(
            module
                .unread_functions
                .iter()
                .map(|(name, problem)| (name.text.clone(), Err(problem.clone()))),
        );
        let constants = module
            .constants
            .iter()
            .map(|(name, value)| (name, value.free_names(), Definition::Constant(value)));
        let functions = module.functions.iter().map(|text| {
            (
                &text.name,
                text.pre.iter().chain(&text.body).flat_map(Expr::free_names).collect(),
                Definition::Function(text),
            )
        });
        for (group, is_cyclic) in in_order_of_use(constants.chain(functions).collect()) {
            let mut texts = Vec::new();
            for (name, definition) in group {
                match definition {
                    Definition::Function(text) => texts.push(text),
                    Definition::Constant(value) => {
                        let circular = || {
                            Problem::error(
                                &name.span,
                                format!("`{}` is defined in terms of itself", name.text),
                            )
                            .help("remove the circular use")
                        };
                        let value = if is_cyclic { Err(circular()) } else { self.constant(value) };
                        problems.extend(
                            value
                                .clone()
                                .err()
                                .filter(|problem| problem.kind == ProblemKind::Error),
                        );
                        self.constants.insert(name.text.clone(), value);
                    }
                }
            }
            for text in &texts {
                self.functions.insert(text.name.text.clone(), self.signature(text));
            }
            // Functions that call each other stand or fall together.
            if let Err(problem) =
                texts.iter().try_for_each(|text| self.define_function(text, is_cyclic))
            {
                self.functions.extend(
                    texts.iter().map(|text| (text.name.text.clone(), Err(problem.clone()))),
                );
            }
        }
        let own = module
            .functions
            .iter()
            .map(|text| &text.name)
            .chain(module.unread_functions.iter().map(|(name, _)| name));
        for name in own {
            if let Some(Err(problem @ Problem { kind: ProblemKind::Error, .. })) =
                self.functions.get(&name.text)
            {
                let message =
                    format!("function `{}` cannot be used: {}", name.text, problem.message);
                self.shared_problems.push(Problem {
                    kind: ProblemKind::Suspicious,
                    message,
                    ..problem.clone()
                });
            }
        }
    }

    fn signature(&self, text: &FunctionText) -> Result<Function, Problem> {
        let mut problems = Vec::new();
        repeated(text.parameters.iter().map(|parameter| &parameter.name), &mut problems);
        let parameters = text
            .parameters
            .iter()
            .map(|parameter| Ok((parameter.name.text.clone(), self.resolve(&parameter.ty)?)));
        let function = Function::declare(
            &text.name.text,
            parameters.collect::<Result<Vec<_>, _>>()?,
            self.resolve(&text.result)?,
        );
        problems.pop().map_or(Ok(function), Err)
    }

    fn define_function(&self, text: &FunctionText, is_recursive: bool) -> Result<(), Problem> {
        let implicit = || {
            Problem::unsupported(&text.name.span, "functions without `==`")
                .help("write its value after `==`")
        };
        let function = self.functions.get(&text.name.text).cloned().ok_or_else(implicit)??;
        let pre = text
            .pre
            .as_ref()
            .map_or(Ok(Term::bool(true)), |pre| self.body_of(&function, pre, &Type::Bool))?;
        let body = text.body.as_ref().ok_or_else(implicit)?;
        let value = self.body_of(&function, body, &function.result)?;
        if value.ty().is_wider_than(&function.result) && !function.result.is_numeric() {
            return Err(Problem::unsupported(
                &body.span,
                "a result with fractions where its type has whole numbers",
            )
            .help("use `div` or `floor`"));
        }
        function.define(&pre, value, is_recursive);
        Ok(())
    }

    /// A function sees only its parameters.
    fn body_of(&self, function: &Function, expr: &Expr, ty: &Type) -> Result<Term, Problem> {
        let binding = |(var, _): &(crate::logic::Var, Type)| {
            (var.name().to_owned(), Ok(Binding { plain: var.term().clone(), old: None }))
        };
        let scope: Scope = function.parameters.iter().map(binding).collect();
        let mut checker = Checker::new(self, &scope, Logic::Kleene);
        checker.in_function = true;
        checker.checked(expr, Some(ty))
    }

    /// An expression over constants, as its value where that is short and at hand.
    fn constant(&self, expr: &Expr) -> Result<Term, Problem> {
        let term = Checker::new(self, &Scope::default(), Logic::Kleene).checked(expr, None)?;
        if term.has_data() { Ok(term) } else { self.value(expr).map(Term::value) }
    }

    /// The value of an expression over constants.
    pub fn value(&self, expr: &Expr) -> Result<Value, Problem> {
        let term = Checker::new(self, &Scope::default(), Logic::Kleene).checked(expr, None)?;
        let value = Evaluator::new(&State::default()).value(&term);
        value.map_err(|_| {
            Problem::error(&expr.span, "this has no value").help("check its divisors and its size")
        })
    }
}

/// Groups of declarations, each after those that it names, and with whether it names itself.
fn in_order_of_use<'a, T>(
    declarations: Vec<(&'a Ident, Vec<&str>, T)>,
) -> Vec<(Vec<(&'a Ident, T)>, bool)> {
    let mut graph = petgraph::graph::DiGraph::<_, ()>::new();
    let (mut nodes, mut uses) = (OrderedMap::default(), Vec::new());
    for (name, used, item) in declarations {
        let node = graph.add_node(Some((name, item)));
        nodes.insert(name.text.as_str(), node);
        uses.extend(used.into_iter().map(|used| (node, used)));
    }
    graph.extend_with_edges(
        uses.into_iter().filter_map(|(user, used)| Some((user, *nodes.get(used)?))),
    );
    let groups = petgraph::algo::kosaraju_scc(&graph);
    let group = |members: Vec<petgraph::graph::NodeIndex>| {
        let is_cyclic =
            members.len() > 1 || members.iter().any(|&only| graph.contains_edge(only, only));
        (members.into_iter().filter_map(|node| graph[node].take()).collect(), is_cyclic)
    };
    groups.into_iter().map(group).collect()
}
