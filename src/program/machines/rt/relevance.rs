//! Which of the values that are not known can decide anything. The others need no doubt and no search.

use super::lowering::Gathered;
use super::pruning::{divisors, flattened, inside, inside_mut, read_by, terms, written};
use crate::base::deep;
use crate::base::text::{quoted, shortened};
use crate::logic::{Map, OrderedSet, Set, Term, Var};
use crate::outcome::{Assumed, Assumption, Code, Finding};
use crate::program::machines::{Action, Chart, Ensemble, Guard, VariableKind};
use crate::program::{Statement, Unexplained};

#[derive(Default)]
struct Dependence {
    /// For each variable, those from which it gets its values.
    sources: Map<Var, Vec<Var>>,
    deciding: Vec<Var>,
}

fn scripts(chart: &Chart) -> impl Iterator<Item = &Vec<Action>> {
    let of_states = chart.vertices.rows().flat_map(|own| [&own.entry, &own.exit]);
    of_states.chain(chart.segments.rows().flat_map(|own| [&own.before_guard, &own.effect]))
}

fn guards(chart: &Chart) -> impl Iterator<Item = &Term> {
    chart.segments.rows().filter_map(|own| match &own.guard {
        Guard::When(guard) => Some(guard),
        _ => None,
    })
}

impl Dependence {
    /// `around` are the variables of the tests that lead to the `actions`.
    fn add(&mut self, ensemble: &Ensemble, actions: &[Action], around: &[Var]) {
        for action in actions {
            let own = terms(action);
            let read: OrderedSet<Var> =
                own.iter().flat_map(|it| read_by(it)).chain(around.to_vec()).collect();
            let read = Vec::from_iter(read);
            if own.iter().any(|term| divisors(term).next().is_some()) {
                self.deciding.extend(own.iter().flat_map(|it| divisors(it)).flat_map(read_by));
                self.deciding.extend_from_slice(around);
            }
            for var in written(action) {
                self.sources.entry(var.clone()).or_default().extend_from_slice(&read);
                // They decide whether it has a value at all.
                self.deciding.extend(around.iter().filter(|_| var.flag().is_some()).cloned());
            }
            match action {
                Action::Send { to, event, arguments } => {
                    let parameters = &ensemble.instances[*to].events[*event].parameters;
                    for ((parameter, _), argument) in parameters.iter().zip(arguments) {
                        self.sources
                            .entry(parameter.clone())
                            .or_default()
                            .extend(read_by(argument));
                    }
                    self.deciding.extend_from_slice(around);
                }
                Action::Do(Statement::Require { .. })
                | Action::While(..)
                | Action::Create(_)
                | Action::Destroy(_) => self.deciding.extend_from_slice(&read),
                _ => {}
            }
            inside(action).into_iter().for_each(|inner| deep(|| self.add(ensemble, inner, &read)));
        }
    }
}

fn relevant(ensemble: &Ensemble, has_rules: bool) -> Set<Var> {
    let mut all = Dependence::default();
    for instance in ensemble.instances.rows() {
        let chart = &instance.chart;
        scripts(chart).for_each(|actions| all.add(ensemble, actions, &[]));
        let invariants =
            chart.vertices.rows().flat_map(|own| &own.invariants).map(|own| &own.condition);
        let timers = instance.events.rows().flat_map(|own| &own.outside).map(|own| &own.when);
        all.deciding.extend(guards(chart).chain(invariants).chain(timers).flat_map(read_by));
        let named = instance
            .variables
            .iter()
            .filter(|own| has_rules && own.kind != VariableKind::Temporary);
        all.deciding.extend(named.map(|own| own.var.clone()));
    }
    let mut found = Set::default();
    while let Some(var) = all.deciding.pop() {
        all.deciding.extend(all.sources.remove(&var).unwrap_or_default());
        found.insert(var);
    }
    found
}

struct Settler<'a> {
    relevant: Set<Var>,
    gathered: &'a Gathered,
    /// The code that is doubted, and whether it is more than a call.
    doubts: OrderedSet<(&'a str, bool)>,
    answers: OrderedSet<&'a str>,
}

impl Settler<'_> {
    fn list(&mut self, actions: &mut Vec<Action>) {
        for mut action in std::mem::take(actions) {
            inside_mut(&mut action).into_iter().for_each(|inner| deep(|| self.list(inner)));
            match &mut action {
                Action::Read(var, ty) if !self.relevant.contains(var) => {
                    action = Action::Do(Statement::Assign(var.clone(), Term::value(ty.simplest())))
                }
                Action::Read(var, _) => {
                    self.answers.extend(self.gathered.answers.get(var).map(String::as_str));
                    if let Some(text) = self.gathered.guesses.get(var) {
                        self.doubts.insert((text, true));
                        let (text, changes) = (text.clone(), Vec::new());
                        actions.push(Action::Unexplained { text, changes, is_unread: true });
                    }
                }
                Action::Unexplained { text, changes, is_unread: false } => {
                    changes.retain(|(var, _)| self.relevant.contains(var));
                    if changes.is_empty() {
                        continue;
                    }
                    self.doubts.extend(
                        self.gathered
                            .places
                            .get_key_value(text)
                            .map(|(own, _)| (own.as_str(), false)),
                    );
                }
                _ => {}
            }
            actions.push(action);
        }
    }
}

pub fn settle(ensemble: &mut Ensemble, gathered: &Gathered, has_rules: bool) {
    let (relevant, doubts, answers) =
        (relevant(ensemble, has_rules), OrderedSet::default(), OrderedSet::default());
    let mut settler = Settler { relevant, gathered, doubts, answers };
    for instance in ensemble.instances.rows_mut() {
        let all = scripts(&instance.chart).flat_map(|actions| flattened(actions));
        let all: Vec<&Action> = all.collect();
        let assigned: Set<&Var> = all.iter().flat_map(|action| written(action)).collect();
        let evaluated = all.iter().flat_map(|action| terms(action)).chain(guards(&instance.chart));
        let read: Set<Var> = evaluated.flat_map(read_by).collect();
        for own in &mut instance.variables {
            if own.kind == VariableKind::Kept(None)
                && !assigned.contains(&own.var)
                && read.contains(&own.var)
            {
                own.kind = VariableKind::Input;
            }
        }
        let chart = &mut instance.chart;
        let of_states = chart.vertices.rows_mut().flat_map(|own| [&mut own.entry, &mut own.exit]);
        let of_segments =
            chart.segments.rows_mut().flat_map(|own| [&mut own.before_guard, &mut own.effect]);
        of_states.chain(of_segments).for_each(|actions| settler.list(actions));
    }
    for (text, is_unread) in settler.doubts {
        let Some(place) = gathered.places.get(text) else { continue };
        let (owner, code) = (&place.owner, shortened(text, 80));
        let finding = match is_unread {
            true => Finding::new(
                Code::Unsupported,
                format!("{owner} has `{code}`, whose value is not followed"),
            ),
            false => Finding::new(
                Code::InformalAction,
                format!("{owner} has `{code}`, which may change what it is given"),
            ),
        };
        let finding = finding.at(&place.id, place.line).help(super::SAY_IT);
        // It is not offered as prose, since `skip` for its whole text would drop the sends in it.
        ensemble.notes.unexplained.push(Unexplained { finding, prose: None });
    }
    if !settler.answers.is_empty() {
        let asking = quoted(settler.answers.iter().map(|code| shortened(code, 60)));
        let text = format!("any answer may come from outside in {asking}");
        ensemble.notes.assumptions.push(Assumption { about: Assumed::Value, text });
    }
}
