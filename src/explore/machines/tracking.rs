//! Which variables a search keeps, and where.

use super::view::{Links, Others, View};
use crate::logic::{
    Definedness, Map, Node, Op, OrderedMap, OrderedSet, Set, Term, Type, Value, Var,
};
use crate::program::machines::*;
use crate::symbolic::{Effect, Valuation, perform};
use crate::system::machines::{Plan, actions_within};

/// A variable that is nowhere can affect nothing that is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Among its instance's values. Those that are kept between steps come first, and are constants.
    Own(usize),
    /// In the knowledge of the whole system, since it is shared or may be symbolic.
    Common(usize),
}

pub struct Tracking {
    pub homes: Map<Var, Home>,
    /// For each column, the first values of its variables, and how many of them are kept.
    pub own: Vec<(Vec<(Var, Term)>, usize)>,
    /// Each with its first value. A shared variable has none.
    pub common: Vec<(Var, Option<Term>)>,
    /// The variables that may be symbolic. Those that are parameters travel in the knowledge.
    pub symbolic: Set<Var>,
    /// Which variables each is computed from.
    pub sources: OrderedMap<Var, Vec<Var>>,
    /// Those that are added to or multiplied, by their own values.
    pub counters: OrderedSet<Var>,
    pub conditions: Vec<Term>,
    /// Whether prose may change a variable that is tracked.
    pub has_prose: bool,
}

/// Notes what a statement assigns, and assigns nothing.
#[derive(Default)]
struct Assignments(Vec<(Var, Term)>);

impl Valuation for Assignments {
    fn at(&self, term: &Term) -> Term {
        term.clone()
    }

    fn set(&mut self, var: &Var, value: Term) {
        self.0.push((var.clone(), value));
    }
}

/// How data flow in some instances.
#[derive(Default)]
struct Flows {
    assignments: Assignments,
    conditions: Vec<Term>,
    read: Vec<Var>,
    changed_by_prose: Vec<Var>,
}

impl Flows {
    fn add(&mut self, plan: &Plan, definedness: &mut Definedness) {
        let mut tested: Vec<&Term> = plan.conditions().collect();
        for action in actions_within(plan.behaviours()) {
            match action {
                Action::Do(statement) => {
                    let effect =
                        perform(statement, &mut self.assignments, definedness, &mut Var::clone);
                    if let Effect::Needs(needed) = effect {
                        self.conditions.push(needed);
                    }
                }
                Action::If(condition, ..) | Action::While(condition, _) => tested.push(condition),
                Action::Read(var, _) => self.read.push(var.clone()),
                Action::Unexplained { changes, .. } => {
                    let vars = changes.iter().flat_map(|(var, _)| [Some(var.clone()), var.flag()]);
                    self.changed_by_prose.extend(vars.flatten())
                }
                Action::Send { to, event, arguments } => {
                    let parameters = &plan.ensemble.instances[*to].events[*event].parameters;
                    let vars = parameters.iter().map(|(var, _)| var.clone());
                    self.assignments.0.extend(vars.zip(arguments.iter().cloned()));
                }
                _ => {}
            }
            if let Action::Send { arguments, .. } | Action::Emit { arguments, .. } = action {
                self.conditions.extend(arguments.iter().map(|own| definedness.defined(own)));
            }
        }
        for condition in tested {
            self.conditions.extend([definedness.defined(condition), condition.clone()]);
        }
        let outside = plan.instance.events.rows().filter(|event| event.outside.is_some());
        self.read.extend(outside.flat_map(|event| &event.parameters).map(|(var, _)| var.clone()));
        let inputs = plan.instance.variables.iter().filter(|own| own.kind == VariableKind::Input);
        self.read.extend(inputs.map(|own| own.var.clone()));
    }
}

/// `seeds`, and all that `next` leads to from them.
fn closure(
    seeds: impl IntoIterator<Item = Var>,
    next: &OrderedMap<Var, Vec<Var>>,
) -> OrderedSet<Var> {
    crate::base::closure(seeds, |var| next.get(&var).into_iter().flatten().cloned())
}

/// A variable with its flag, each with its first value. One without a value holds the simplest.
pub fn first_values(var: &Var, value: Option<&Value>) -> impl Iterator<Item = (Var, Term)> {
    let held = Term::value(value.cloned().unwrap_or_else(|| var.ty().simplest()));
    let flag = var.flag().map(|flag| (flag, Term::bool(value.is_some())));
    [(var.clone(), held)].into_iter().chain(flag)
}

impl Tracking {
    /// `plans` are those of the view's columns.
    pub fn new(plans: &[&Plan], links: &Links, view: &View, definedness: &mut Definedness) -> Self {
        let mut flows = Flows::default();
        for plan in plans {
            flows.add(plan, definedness);
            let sent = links.sent[plan.id].iter();
            for (_, event) in
                sent.filter(|(from, _)| view.others == Others::Free && !view.has(*from))
            {
                flows.read.extend(
                    plan.instance.events[*event].parameters.iter().map(|own| own.0.clone()),
                );
            }
        }
        let asked = view.atoms.iter().filter_map(|atom| match atom {
            Atom::Holds(term) => Some(definedness.gives(term, true)),
            _ => None,
        });
        let asked: Vec<Term> = asked.collect();
        let conditions = [flows.conditions, asked.clone()].concat();
        let (mut sources, mut users) = <(OrderedMap<_, Vec<_>>, OrderedMap<_, Vec<_>>)>::default();
        for (var, value) in &flows.assignments.0 {
            for source in value.vars() {
                users.entry(source.clone()).or_default().push(var.clone());
                sources.entry(var.clone()).or_default().push(source);
            }
        }
        let relevant =
            closure(Term::subterms(&conditions).into_iter().filter_map(Term::as_var), &sources);
        let grows = |(var, value): &&(Var, Term)| {
            relevant.contains(var)
                && may_grow(value)
                && closure(value.vars(), &sources).contains(var)
        };
        let counters = flows.assignments.0.iter().filter(grows).map(|own| own.0.clone()).collect();

        let shared: Vec<Var> = plans
            .iter()
            .take(1)
            .flat_map(|own| &own.ensemble.shared)
            .map(|own| own.0.clone())
            .collect();
        let has_prose = flows.changed_by_prose.iter().any(|var| relevant.contains(var));
        let by_prose = flows.changed_by_prose.into_iter().filter(|_| view.doubts_prose);
        let seeds =
            flows.read.into_iter().chain(by_prose).chain(shared.clone()).chain(view.loose.clone());
        let mut symbolic: Set<Var> = closure(seeds, &users).into_iter().collect();
        symbolic.retain(|var| relevant.contains(var));
        // A rule's formula, and a fact about a loose variable, must be about the knowledge alone or one instance alone.
        let owners: Map<&Var, InstanceId> = (plans.iter())
            .flat_map(|plan| plan.instance.variables.iter().map(|own| (&own.var, plan.id)))
            .collect();
        let mut lifted = Set::default();
        for vars in asked.iter().map(Term::vars) {
            let owner = |var: &Var| owners.get(&var.flagged().unwrap_or(var.clone())).copied();
            if vars
                .iter()
                .any(|var| symbolic.contains(var) || owner(var) != vars.first().and_then(owner))
            {
                lifted.extend(vars);
            }
        }
        let comparisons =
            Term::subterms(&conditions).into_iter().filter(|own| own.as_comparison().is_some());
        for vars in comparisons.filter(|_| !view.loose.is_empty()).map(Term::vars) {
            if vars.iter().any(|var| symbolic.contains(var)) {
                lifted.extend(vars);
            }
        }
        // What is computed from a lifted constant is still a constant.
        let is_common = |var: &Var| symbolic.contains(var) || lifted.contains(var);
        let (mut homes, mut own, mut common) = (Map::default(), Vec::new(), Vec::new());
        for var in shared {
            let flag = var.flag().map(|flag| (flag, Some(Term::bool(true))));
            common.extend(
                [(var, None)].into_iter().chain(flag).filter(|own| relevant.contains(&own.0)),
            );
        }
        for plan in plans {
            let (mut kept, mut passing) = (Vec::new(), OrderedMap::default());
            for variable in &plan.instance.variables {
                let first =
                    if let VariableKind::Kept(first) = &variable.kind { Some(first) } else { None };
                let all = first_values(&variable.var, first.and_then(Option::as_ref));
                for (var, value) in all.filter(|(var, _)| relevant.contains(var)) {
                    match first {
                        Some(_) if is_common(&var) => common.push((var, Some(value))),
                        Some(_) => kept.push((var, value)),
                        None => drop(passing.insert(var, value)),
                    }
                }
            }
            let parameters = plan.instance.events.rows().flat_map(|event| &event.parameters);
            let parameters = parameters.flat_map(|(var, _)| first_values(var, None));
            passing.extend(parameters.filter(|(var, _)| relevant.contains(var)));
            let count = kept.len();
            kept.extend(passing);
            homes.extend(kept.iter().enumerate().map(|(at, own)| (own.0.clone(), Home::Own(at))));
            own.push((kept, count));
        }
        homes.extend(common.iter().enumerate().map(|(at, own)| (own.0.clone(), Home::Common(at))));
        Self { homes, own, common, symbolic, sources, counters, conditions, has_prose }
    }

    /// The parameters that matter, and that a message carries in the knowledge, or else in the queue.
    pub fn carried<'a>(
        &'a self,
        parameters: &'a [(Var, Type)],
        in_knowledge: bool,
    ) -> impl Iterator<Item = (usize, &'a Var)> {
        parameters.iter().map(|(var, _)| var).enumerate().filter(move |(_, var)| {
            self.homes.contains_key(*var) && self.symbolic.contains(*var) == in_knowledge
        })
    }
}

/// Whether `value` may be larger than all the values that it is made from.
fn may_grow(value: &Term) -> bool {
    match value.node() {
        Node::App(Op::If, parts) => {
            parts.iter().skip(1).any(|own| crate::base::deep(|| may_grow(own)))
        }
        Node::App(op, _) => *op != Op::Mod && value.ty().values().is_none(),
        _ => false,
    }
}
