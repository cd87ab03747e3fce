//! A system as a log sees it: prose may change anything, and only the data that steer a run are kept.

use super::actions::actions_within;
use super::plan::Plan;
use crate::logic::{Map, Set, Term, Type, Var};
use crate::program::machines::*;

pub struct Loosened {
    pub ensemble: Ensemble,
    /// The variables that are kept.
    pub steering: Set<Var>,
    /// Whether those of them that come from outside, and have endlessly many values, are whole
    /// numbers that are only copied and compared with constants. A few values then stand for all.
    pub only_compares: bool,
}

/// A flag counts as its variable.
fn vars(term: &Term) -> impl Iterator<Item = Var> {
    term.vars().into_iter().map(|var| var.flagged().unwrap_or(var))
}

/// Each term that is evaluated, with the variable that it is for. A condition is for none.
fn uses<'e>(plan: &Plan<'e>) -> Vec<(Option<&'e Var>, &'e Term)> {
    let outside = plan.instance.events.rows().filter_map(|event| event.outside.as_ref());
    let guards = plan.chart.segments.rows().filter_map(Segment::condition);
    let mut uses: Vec<_> =
        guards.chain(outside.map(|own| &own.when)).map(|own| (None, own)).collect();
    for action in actions_within(plan.behaviours()) {
        match action {
            Action::Do(statement) => {
                for var in statement.written() {
                    uses.extend(statement.terms().into_iter().map(|term| (Some(var), term)));
                }
            }
            Action::Send { to, event, arguments } => {
                let parameters = &plan.ensemble.instances[*to].events[*event].parameters;
                uses.extend(parameters.iter().map(|(var, _)| Some(var)).zip(arguments));
            }
            Action::If(condition, ..) | Action::While(condition, _) => uses.push((None, condition)),
            _ => {}
        }
    }
    uses
}

/// `seeds`, and all that the `pairs` lead to from them.
fn closure(
    seeds: impl IntoIterator<Item = Var>,
    pairs: impl Iterator<Item = (Var, Var)>,
) -> Set<Var> {
    let mut next: Map<Var, Vec<Var>> = Map::default();
    pairs.for_each(|(from, to)| next.entry(from).or_default().push(to));
    crate::base::closure(seeds, |var| next.remove(&var).unwrap_or_default()).into_iter().collect()
}

impl Loosened {
    /// The values of the `logged` parameters are kept too.
    pub fn new(whole: &Ensemble, logged: &[Var]) -> Self {
        let plans = Plan::all(whole, false);
        let mut uses: Vec<_> = plans.rows().flat_map(uses).collect();
        let tested = uses.iter().filter(|(var, _)| var.is_none()).flat_map(|(_, term)| vars(term));
        let sources = uses.iter().filter_map(|(var, term)| Some(((*var)?, term)));
        let sources = sources.flat_map(|(var, term)| vars(term).map(|own| (var.clone(), own)));
        let steering = closure(tested.chain(logged.iter().cloned()), sources);
        uses.retain(|(var, _)| var.is_none_or(|var| steering.contains(var)));

        let mut ensemble = whole.clone();
        for instance in ensemble.instances.rows_mut() {
            let (chart, events) = (&mut instance.chart, &mut instance.events);
            let of_vertices = chart.vertices.rows_mut();
            let of_vertices = of_vertices
                .flat_map(|own| own.during.iter_mut().chain([&mut own.entry, &mut own.exit]));
            let of_segments =
                chart.segments.rows_mut().flat_map(|own| [&mut own.before_guard, &mut own.effect]);
            let outside =
                events.rows_mut().filter_map(|event| Some(&mut event.outside.as_mut()?.first));
            for actions in of_vertices.chain(of_segments).chain(outside) {
                *actions = loosened(actions, whole, &steering);
            }
        }

        let copies =
            || uses.iter().filter_map(|(var, term)| Some((term.as_var()?, (*var)?.clone())));
        let free = Plan::all(&ensemble, false).rows().flat_map(free_vars).collect::<Vec<_>>();
        let free =
            free.into_iter().filter(|var| steering.contains(var) && var.ty().values().is_none());
        let free = closure(free, copies());
        let computed = uses.iter().filter(|(var, term)| var.is_none() || term.as_var().is_none());
        let is_free = |term: &Term| term.as_var().is_some_and(|var| free.contains(&var));
        let is_plain = |term: &Term| {
            !term.args().iter().any(is_free)
                || term.as_comparison().is_some()
                    && term.args().iter().any(|own| own.as_value().is_some())
        };
        let only_compares = free.iter().all(|var| *var.ty() == Type::Int)
            && Term::all_subterms(computed.map(|(_, term)| *term)).into_iter().all(is_plain)
            && !copies().any(|(from, to)| free.contains(&from) && logged.contains(&to));
        Self { ensemble, steering, only_compares }
    }
}

/// The variables that get any values.
fn free_vars(plan: &Plan) -> Vec<Var> {
    let outside = plan.instance.events.rows().filter(|event| event.outside.is_some());
    let given = outside.flat_map(|event| &event.parameters).chain(&plan.ensemble.shared);
    let read = actions_within(plan.behaviours()).into_iter().filter_map(|action| match action {
        Action::Read(var, _) => Some(var),
        _ => None,
    });
    given.map(|(var, _)| var).chain(plan.inputs.keys()).chain(read).cloned().collect()
}

fn loosened(actions: &[Action], whole: &Ensemble, steering: &Set<Var>) -> Vec<Action> {
    let inner = |actions: &Vec<Action>| crate::base::deep(|| loosened(actions, whole, steering));
    let mut kept = Vec::new();
    for action in actions {
        match action {
            Action::Do(_) | Action::Read(..) => {
                let steers = action.written().into_iter().any(|var| steering.contains(var));
                kept.extend(steers.then(|| action.clone()));
            }
            Action::Send { to, event, arguments } => {
                let parameters = &whole.instances[*to].events[*event].parameters;
                let argument = |(term, (var, ty)): (&Term, &(Var, Type))| {
                    if steering.contains(var) { term.clone() } else { Term::value(ty.simplest()) }
                };
                let arguments = arguments.iter().zip(parameters).map(argument).collect();
                kept.push(Action::Send { to: *to, event: *event, arguments });
            }
            Action::Unexplained { changes, .. } => {
                for (var, ty) in changes.iter().filter(|(var, _)| steering.contains(var)) {
                    kept.push(Action::Either(vec![
                        Vec::new(),
                        vec![Action::Read(var.clone(), ty.clone())],
                    ]));
                }
            }
            Action::If(condition, then, otherwise) => {
                kept.push(Action::If(condition.clone(), inner(then), inner(otherwise)))
            }
            Action::While(condition, body) => {
                kept.push(Action::While(condition.clone(), inner(body)))
            }
            Action::Either(ways) => kept.push(Action::Either(ways.iter().map(inner).collect())),
            Action::Emit { .. } | Action::Show(_) => {}
            Action::Pass(_) | Action::Unexpected | Action::Create(_) | Action::Destroy(_) => {
                kept.push(action.clone())
            }
        }
    }
    kept
}
