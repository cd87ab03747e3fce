//! Resolving the names of a process among the stores and invariants of its module.

use std::sync::Arc;

use super::check::{Binding, Checker, Logic, Scope};
use super::declarations::Declarations;
use super::declarations::repeated;
use super::postcondition::{nil_tests, postcondition};
use super::problem::Problem;
use super::process::{Invariant, Process, Role, Variable, Variables};
use super::requirements::{self, Cutter, Requirement};
use super::scenario::Scenario;
use super::syntax::{Access, Declared, Expr, Form, Ident, ProcessText};
use super::{ports, scenario, wt};
use crate::base::limits::SCENARIOS;
use crate::base::text::one_line;
use crate::logic::{OrderedMap, Stage, Term, Type};

/// What a process sees of its module and that module's ancestors.
#[derive(Clone, Default)]
pub(super) struct Surroundings<'a> {
    pub text: &'a str,
    pub declarations: Arc<Declarations>,
    /// Each with the declarations of its own module, which a child may have hidden.
    pub stores: Vec<(&'a Declared, Arc<Declarations>)>,
    pub invariants: Vec<(&'a Expr, Arc<Declarations>)>,
}

impl Surroundings<'_> {
    /// The problems of the stores and invariants, which every process would otherwise repeat.
    pub fn check(&self, problems: &mut Vec<Problem>) {
        let stores = self.stores();
        let errors = stores.values().filter_map(|store| store.clone().err());
        problems
            .extend(errors.filter(|problem| problem.kind == super::problem::ProblemKind::Error));
        for (store, own) in &self.stores {
            if let (Ok(stated), Some(Ok(last))) =
                (own.resolve(&store.ty), stores.get(&store.name.text))
                && stated != last.ty
            {
                let message = format!(
                    "`{}` is `{stated}` here, but `{}` in a module below",
                    last.name, last.ty
                );
                problems.push(Problem::error(&store.name.span, message).help("give it one type"));
            }
        }
        self.invariants(&stores, problems);
    }

    /// The stores and their invariants, as a process that does nothing.
    pub fn at_rest(&self, problems: &mut Vec<Problem>) -> Process {
        let stores = self.stores();
        problems.extend(stores.values().filter_map(|store| store.clone().err()));
        Process {
            invariants: self.invariants(&stores, problems),
            variables: stores.into_values().flatten().collect(),
            declarations: self.declarations.clone(),
            ..Process::unconstrained()
        }
    }

    fn stores(&self) -> Variables {
        self.stores.iter().map(|(store, own)| variable(own, store, Role::Unlisted)).collect()
    }

    fn invariants(&self, stores: &Variables, problems: &mut Vec<Problem>) -> Vec<Invariant> {
        let invariant = |(expr, own): &(&Expr, Arc<Declarations>)| {
            // A later store does not take the place of a constant that the invariant means.
            let mut named = stores.clone();
            named.retain(|name, _| !own.constants.contains_key(name));
            let (before, after) = (scope(&named, false), scope(&named, true));
            expr.visit(&mut |part| {
                if matches!(part.form, Form::Old(_)) {
                    let problem =
                        Problem::error(&part.span, "an invariant speaks of one state only");
                    problems.push(problem.help("drop the `~`, or move this into a postcondition"));
                }
            });
            Invariant {
                text: one_line(self.text.get(expr.span.clone()).unwrap_or_default()),
                before: condition(own, expr, &before, problems),
                after: condition(own, expr, &after, &mut Vec::new()),
            }
        };
        self.invariants.iter().map(invariant).collect()
    }

    /// The module's stores, with the roles and the additions of the `ext` part.
    fn used_stores(&self, text: &ProcessText, problems: &mut Vec<Problem>) -> Variables {
        let (declared, mut stores) = (self.stores(), Variables::default());
        for ext in &text.ext {
            let name = &ext.name.text;
            let writes = text.ext.iter().any(|e| e.name.text == *name && e.access != Access::Read);
            let stated = ext.ty.as_ref().map(|ty| self.declarations.resolve(ty));
            let known = stores.get(name).or(declared.get(name));
            let ty = match (stated, known.map(|store| store.clone().map(|store| store.ty))) {
                (Some(Ok(stated)), Some(Ok(known))) if stated != known => {
                    let message =
                        format!("`{name}` is `{stated}` here, but was declared as `{known}`");
                    Err(Problem::error(&ext.name.span, message).help("leave the type out here"))
                }
                (Some(Ok(_)), Some(ty)) | (Some(ty), _) | (None, Some(ty)) => ty,
                (None, None) => {
                    let help =
                        format!("give its type, as in `{name}: int`, or declare it under `var`");
                    let problem =
                        Problem::error(&ext.name.span, format!("`{name}` is not a store"));
                    Err(problem.suggest(name, declared.keys().map(String::as_str), &help))
                }
            };
            problems.extend(ty.clone().err());
            let role = if writes { Role::Write } else { Role::Read };
            stores.insert(name.clone(), ty.map(|ty| Variable::new(name, role, ty)));
        }
        for (name, store) in declared {
            stores.entry(name).or_insert(store);
        }
        stores
    }

    pub fn process(&self, text: &ProcessText, problems: &mut Vec<Problem>) -> Process {
        let header = (text.inputs.iter().flatten().map(|input| (input, Role::Input)))
            .chain(text.outputs.iter().flatten().map(|output| (output, Role::Output)));
        let listed: OrderedMap<&str, &Ident> =
            text.ext.iter().map(|e| (e.name.text.as_str(), &e.name)).collect();
        repeated(
            header
                .clone()
                .map(|(declared, _)| &declared.name)
                .chain(listed.into_values())
                .chain(text.locals.iter().map(|local| &local.name)),
            problems,
        );

        let mut variables: Variables =
            header.clone().map(|(d, role)| variable(&self.declarations, d, role)).collect();
        problems.extend(variables.values().filter_map(|variable| variable.clone().err()));
        let mut stores = self.used_stores(text, problems);
        let mut post = postcondition(text, problems);
        for ext in text.ext.iter().filter(|ext| ext.access == Access::PaperWrite) {
            wt::decorate(&mut post, &ext.name.text, problems);
        }
        let before = text.contract.pre.iter().chain(self.invariants.iter().map(|(expr, _)| *expr));
        let tests = before.map(|expr| (expr, false)).chain([(&post, true)]);
        let mut leaves_nil = text.outputs.len() > 1;
        for (name, is_old, is_bound) in tests.flat_map(|(expr, after)| {
            nil_tests(expr).into_iter().map(move |(name, old, bound)| (name, old || !after, bound))
        }) {
            if let Some(Ok(variable)) = variables.get_mut(name).or(stores.get_mut(name)) {
                leaves_nil |= variable.is_result();
                // All the variables of the one input port are there.
                if variable.role != Role::Input || !is_bound {
                    variable.allow_nil(is_old || !variable.is_result());
                }
            }
        }
        let one_port = ports::one_input_port(&text.inputs, &mut variables);
        for (declared, _) in header {
            let name = declared.name.text.as_str();
            if stores.contains_key(name)
                && self.invariants.iter().any(|(i, _)| i.free_names().contains(&name))
            {
                let message = format!("`{name}` hides a store that an invariant speaks of");
                problems
                    .push(Problem::error(&declared.name.span, message).help("rename one of them"));
            }
        }
        let invariants = self.invariants(&stores, problems);
        for (name, store) in stores {
            variables.entry(name).or_insert(store);
        }

        let pre = text.contract.pre.as_ref();
        let pre = pre.map_or(Term::bool(true), |pre| {
            condition(&self.declarations, pre, &scope(&variables, false), problems)
        });
        let alternatives = self.alternatives(text, &post, &variables, problems);
        let mut scenarios = scenario::split(&alternatives).unwrap_or_else(|| {
            let message = format!("the postcondition has more than {SCENARIOS} scenarios");
            problems.push(Problem::error(&text.name.span, message).help("split the process"));
            Vec::new()
        });
        let requirements = self.requirements(text, post, &variables, &mut scenarios);
        let outputs = ports::Outputs::new(&text.outputs, &mut variables);
        for scenario in &mut scenarios {
            outputs.restrict(scenario, &text.name.span, problems);
        }
        Process {
            name: text.name.text.clone(),
            variables: variables.into_values().flatten().collect(),
            invariants,
            pre: one_port.both(&pre),
            leaves_nil,
            post: Term::or(alternatives).both(&outputs.at_most_one()),
            has_postcondition: text.contract.post.is_some() || !text.contract.scenarios.is_empty(),
            assumes_invariants: !is_init(&text.name),
            scenarios,
            requirements,
            declarations: self.declarations.clone(),
        }
    }

    fn requirements(
        &self,
        text: &ProcessText,
        mut post: Expr,
        variables: &Variables,
        scenarios: &mut [Scenario],
    ) -> Vec<Requirement> {
        let from = text.contract.post_from.unwrap_or(usize::MAX);
        let labels = requirements::labels(self.text, from, &post);
        if labels.is_empty() {
            return Vec::new();
        } else if text.contract.scenarios.last().is_some_and(|last| last.test.is_none()) {
            post = requirements::with_others(post);
        }
        let is_result = &|name: &str| matches!(variables.get(name), Some(Ok(v)) if v.is_result());
        let (scope, mut all) = (scope(variables, true), Vec::new());
        for label in &labels {
            let part = Cutter { text: self.text, label, is_result }.cut(&post);
            let demands = condition(&self.declarations, &part, &scope, &mut Vec::new());
            all.extend(requirements::required(label, &demands, scenarios));
        }
        all
    }

    /// The postcondition, or the scenarios that an `FSF:` lists.
    fn alternatives(
        &self,
        text: &ProcessText,
        post: &Expr,
        variables: &Variables,
        problems: &mut Vec<Problem>,
    ) -> Vec<Term> {
        let store = |name: &str| {
            variables
                .get(name)
                .and_then(|variable| variable.as_ref().ok())
                .filter(|variable| variable.role == Role::Write)
        };
        let is_keyed = |name: &str| {
            store(name).is_some_and(|store| matches!(store.ty.base(), Type::Map(_) | Type::Seq(_)))
        };
        super::suspicious::find(post, &|name| store(name).is_some(), &is_keyed, problems);
        let mut warned = crate::logic::Set::default();
        post.visit(&mut |expr| {
            let (Form::Name(name) | Form::Old(name)) = &expr.form else { return };
            if matches!(variables.get(name), Some(Ok(v)) if v.role == Role::Unlisted)
                && warned.insert(name)
            {
                let message =
                    format!("`{name}` is not listed under `ext`, so it is read as unchanged");
                let help = format!("add `ext rd {name}`, or `ext wr {name}` if it changes");
                problems.push(Problem::suspicious(&expr.span, message).help(help));
            }
        });
        let scope = scope(variables, true);
        if text.contract.scenarios.is_empty() {
            return vec![condition(&self.declarations, post, &scope, problems)];
        }
        let mut tests: Vec<Term> = Vec::new();
        let scenarios = post.parts.iter().zip(&text.contract.scenarios).map(|(both, written)| {
            let mut parts: Vec<Term> = both
                .parts
                .iter()
                .map(|p| condition(&self.declarations, p, &scope, problems))
                .collect();
            match (&written.test, parts.first()) {
                (Some(written), Some(test)) => {
                    if let Some(var) =
                        test.vars().into_iter().find(|var| var.stage() == Stage::Current)
                    {
                        let name = var.name();
                        let message =
                            format!("a test condition cannot use the final value of `{name}`");
                        let help = format!(
                            "write `~{name}` for a store's initial value, or move this after `&&`"
                        );
                        problems.push(Problem::error(&written.span, message).help(help));
                    }
                    tests.push(test.clone());
                }
                // A test that is undefined is not met, so its inputs are among the others.
                _ => parts
                    .splice(0..0, tests.iter().map(|test| test.is_true().negated()))
                    .for_each(drop),
            }
            Term::and(parts)
        });
        scenarios.collect()
    }
}

/// Whether this is the process that sets the stores up.
pub(super) fn is_init(name: &Ident) -> bool {
    name.text.eq_ignore_ascii_case("Init")
}

fn variable(
    declarations: &Declarations,
    declared: &Declared,
    role: Role,
) -> (String, Result<Variable, Problem>) {
    let name = &declared.name.text;
    (name.clone(), declarations.resolve(&declared.ty).map(|ty| Variable::new(name, role, ty)))
}

fn condition(
    declarations: &Declarations,
    expr: &Expr,
    scope: &Scope,
    problems: &mut Vec<Problem>,
) -> Term {
    let mut checker = Checker::new(declarations, scope, Logic::Kleene);
    let term = checker.whole(expr, &Type::Bool);
    problems.append(&mut checker.problems);
    // A problem makes the process unusable, so this value is never read.
    term.unwrap_or_else(|| Term::bool(false))
}

/// What the names mean before the process, or `after` it.
fn scope(variables: &Variables, after: bool) -> Scope {
    let binding = |variable: &Variable| {
        let old = variable.initial.as_ref().map(|var| var.term().clone());
        let plain = if after && variable.is_result() {
            Some(variable.current.term().clone())
        } else {
            old.clone()
        };
        plain.map(|plain| Binding { plain, old }).ok_or_else(|| {
            let message =
                format!("`{}` is an output, and has no value before the process", variable.name);
            Problem::error(&(0..0), message).help("move this condition into `post`")
        })
    };
    variables
        .iter()
        .map(|(name, v)| (name.clone(), v.as_ref().map_err(Clone::clone).and_then(binding)))
        .collect()
}
