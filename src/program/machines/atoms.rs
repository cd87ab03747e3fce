//! The states, queues and variables that a rule names, in one system.

use super::chart::{Chart, PartKind, VertexId};
use super::ensemble::{Atom, Ensemble, Instance, InstanceId, Rule, VariableKind};
use super::outline::Machines;
use super::script::rewrite;
use crate::base::Diagnostic;
use crate::base::text::{name_key, quoted, suggestion};
use crate::logic::{Op, Term, Type, Value, Var};
use crate::program::code::{Language, Meaning};
use crate::program::rules::{Named, WrittenRule};
use crate::program::{Formula, Runs};
use crate::sofl::syntax::{Expr, Form};
use crate::sofl::{Binding, Checker, Declarations, Logic, Problem, Scope};

/// Why a rule is not about a system.
pub struct Mismatch {
    /// How much of the rule was found there. The system that has most gives the best message.
    pub found: usize,
    pub error: Diagnostic,
}

pub struct Lookup<'l> {
    pub ensemble: &'l Ensemble,
    pub machines: &'l Machines<'l>,
    pub declarations: &'l Declarations,
}

/// What is wrong with an atom, and whether its machine was found.
type Missing = (bool, Problem);

fn no_such<'n>(
    what: String,
    name: &str,
    known: impl Iterator<Item = &'n str> + Clone,
    kind: &str,
) -> Problem {
    let otherwise = match known.clone().next() {
        Some(_) => format!("{kind} are {}", quoted(known.clone())),
        None => "correct the rule, or remove it".to_owned(),
    };
    Problem::error(&(0..0), what).suggest(name, known, &otherwise)
}

/// The names of `vertex` and of the states around it, from the inside out.
fn lineage(chart: &Chart, vertex: VertexId) -> impl Iterator<Item = &str> {
    let around = std::iter::successors(Some(vertex), |&inner| {
        chart.regions[chart.vertices[inner].region].owner
    });
    around.filter_map(|own| Some(chart.parts[chart.vertices[own].part?].name.as_str()))
}

impl Lookup<'_> {
    pub fn rule(&self, written: &WrittenRule) -> Result<Rule, Mismatch> {
        let (mut atoms, mut first, mut found) = (Vec::new(), None, 0);
        for atom in &written.atoms {
            let looked_up = match &atom.named {
                Named::Step(_) => Err((false, Problem::error(&(0..0), "a machine has no steps"))),
                Named::In(path) => self.state(path),
                Named::Queued { machine, signal } => self.queued(machine, signal),
                Named::Holds { text, language, expr } => self.holds(text, language, expr),
            };
            match looked_up {
                Ok(atom) => {
                    found += 2;
                    atoms.push(atom);
                }
                Err((has_machine, Problem { message, help, .. })) => {
                    found += usize::from(has_machine);
                    first.get_or_insert(Diagnostic { message, help, ..atom.place.clone() });
                }
            }
        }
        if let Some(error) = first {
            return Err(Mismatch { found, error });
        }
        let formula = written.formula.clone();
        let formula = if written.is_always { always(formula, &mut atoms) } else { formula };
        Ok(Rule { formula, atoms, written: written.clone() })
    }

    /// The instance that is called `name`, or else whose class is.
    fn instance(&self, name: &str) -> Option<(InstanceId, &Instance)> {
        let (key, all) = (name_key(name), || self.ensemble.instances.iter());
        let is_owner = |(_, own): &(_, &Instance)| {
            let owner = self.machines.get(own.machine.as_str()).and_then(|own| own.owner.as_ref());
            owner.is_some_and(|owner| name_key(&owner.name) == key)
        };
        let owned = || all().find(is_owner).filter(|_| all().filter(is_owner).count() == 1);
        all()
            .find(|(_, own)| own.name == name)
            .or_else(|| all().find(|(_, own)| name_key(&own.name) == key))
            .or_else(owned)
    }

    fn no_machine(&self, name: &str) -> Missing {
        let instances = self.ensemble.instances.rows().map(|own| own.name.as_str());
        let mut known: Vec<&str> =
            instances.chain(self.machines.values().map(|own| own.name.as_str())).collect();
        known.sort_unstable();
        known.dedup();
        let mut problem = no_such(
            format!("there is no machine `{name}`"),
            name,
            known.iter().copied(),
            "the machines",
        );
        if known.contains(&name) {
            problem.message = format!("`{name}` does not run under that name");
            problem.help = Some(
                "name the machine that has it as a submachine, or the part that runs it".to_owned(),
            );
        }
        (false, problem)
    }

    fn state(&self, path: &[String]) -> Result<Atom, Missing> {
        let split = |count| {
            Some((self.instance(&path.split_at(count).0.join("."))?, path.split_at(count).1))
        };
        let Some(((at, instance), states)) = (1..path.len()).rev().find_map(split) else {
            return Err(match path {
                [machine, _, ..] => self.no_machine(machine),
                _ => (
                    false,
                    Problem::error(&(0..0), "`in` needs a machine and a state")
                        .help("write `in(Machine.State)`"),
                ),
            });
        };
        let (chart, whole) = (&instance.chart, states.join("."));
        let is_state = |at: &VertexId| {
            chart.vertices[*at].part.is_some_and(|own| {
                matches!(chart.parts[own].kind, PartKind::State | PartKind::Progress)
            })
        };
        let all = || chart.vertices.ids().filter(is_state);
        let matching = |key: &dyn Fn(&str) -> String| -> Vec<VertexId> {
            let is_meant = |at: &VertexId| {
                let (mut names, mut wanted) =
                    (lineage(chart, *at).map(key), states.iter().rev().map(|own| key(own)));
                let own = names.next();
                own == Some(key(&whole))
                    || own == wanted.next() && wanted.all(|outer| names.any(|name| name == outer))
            };
            all().filter(is_meant).collect()
        };
        let exact = matching(&str::to_owned);
        let mut meant = if exact.is_empty() { matching(&name_key) } else { exact };
        // A path from the top is never open to doubt.
        let is_whole = |at: &VertexId| lineage(chart, *at).count() == states.len();
        if meant.len() > 1 && meant.iter().any(is_whole) {
            meant.retain(is_whole);
        }
        let problem = match meant[..] {
            [state] => return Ok(Atom::In(at, state)),
            [] => {
                let names: Vec<&str> = all().filter_map(|own| lineage(chart, own).next()).collect();
                let message = format!("`{}` has no state `{whole}`", instance.name);
                no_such(message, states.last().unwrap_or(&whole), names.into_iter(), "its states")
            }
            _ => {
                let path = |own: &VertexId| {
                    let mut names: Vec<&str> =
                        lineage(chart, *own).chain([instance.name.as_str()]).collect();
                    names.reverse();
                    names.join(".")
                };
                Problem::error(&(0..0), format!("`{}` has several states `{whole}`", instance.name))
                    .help(format!("rename one, or write one of {}", quoted(meant.iter().map(path))))
            }
        };
        Err((true, problem))
    }

    fn queued(&self, machine: &str, signal: &str) -> Result<Atom, Missing> {
        let (at, instance) = self.instance(machine).ok_or_else(|| self.no_machine(machine))?;
        let events = || instance.events.iter();
        let event = events().find(|(_, own)| own.name == signal);
        let problem = match event
            .or_else(|| events().find(|(_, own)| name_key(&own.name) == name_key(signal)))
        {
            Some((event, own)) if own.outside.is_none() => return Ok(Atom::Queued(at, event)),
            Some(_) => Problem::error(
                &(0..0),
                format!("`{signal}` comes from outside, so it is never in a queue"),
            )
            .help("name the state that it leads to, or let a machine send it"),
            None => {
                let names = instance.events.rows().map(|own| own.name.as_str());
                no_such(
                    format!("`{}` has no signal `{signal}`", instance.name),
                    signal,
                    names,
                    "its signals",
                )
            }
        };
        Err((true, problem))
    }

    /// The variables of the system under their plain names and their full ones, and the values of their enumerations.
    fn scope(&self) -> Scope {
        let (mut scope, mut types) = (Scope::default(), Vec::<&Type>::new());
        let bound = |term: &Term| Ok(Binding { plain: term.clone(), old: None });
        for instance in self.ensemble.instances.rows() {
            for own in instance.variables.iter().filter(|own| own.var.is_named()) {
                let (name, full) =
                    (own.var.name(), format!("{}.{}", instance.name, own.var.name()));
                if !matches!(own.kind, VariableKind::Kept(_)) {
                    let problem =
                        Problem::error(&(0..0), format!("`{name}` has a value only during a step"))
                            .help("assign it to a variable of the machine, and name that");
                    scope
                        .entry(name.to_owned())
                        .or_insert(Err(Problem { span: 0..0, ..problem.clone() }));
                    scope.insert(full, Err(problem));
                    continue;
                }
                let several = Problem::suspicious(
                    &(0..0),
                    format!("several machines have a variable `{name}`"),
                );
                let is_taken = |known: &Result<Binding, Problem>| {
                    known.as_ref().err().is_none_or(|own| own.message == several.message)
                };
                let binding = match scope.get(name).is_some_and(is_taken) {
                    true => Err(Problem::error(&(0..0), several.message)
                        .help(format!("say whose it is, as in `{full}`"))),
                    false => bound(own.var.term()),
                };
                scope.insert(name.to_owned(), binding);
                scope.insert(full, bound(own.var.term()));
                types.push(&own.ty);
            }
        }
        for (var, ty) in &self.ensemble.shared {
            scope.insert(var.name().to_owned(), bound(var.term()));
            types.push(ty);
        }
        for value in types.into_iter().flat_map(Type::enumerations).flat_map(Type::values).flatten()
        {
            if let Value::Enum(name) = &value {
                scope.entry(name.to_string()).or_insert(bound(&Term::value(value.clone())));
            }
        }
        scope
    }

    pub fn holds(&self, text: &str, language: &Language, expr: &Expr) -> Result<Atom, Missing> {
        let (scope, mut expr, mut has_machine) = (self.scope(), expr.clone(), false);
        rewrite(&mut expr, &mut |part| {
            // A capsule's record or array is a variable for each of its values.
            let source = text.get(part.span.clone()).unwrap_or_default();
            if source.contains(['.', '[']) && scope.contains_key(source) {
                *part = Expr::new(Form::Name(source.to_owned()), Vec::new(), part.span.clone());
            } else if let (Form::Field(field), [whole]) = (&part.form, part.parts.as_slice())
                && !whole.as_name().is_some_and(|name| scope.contains_key(name))
                && let Some((_, instance)) =
                    text.get(whole.span.clone()).and_then(|name| self.instance(name))
            {
                has_machine = true;
                *part = Expr::new(
                    Form::Name(format!("{}.{}", instance.name, field.text)),
                    Vec::new(),
                    part.span.clone(),
                );
            } else if let (Form::Field(field), [whole]) = (&part.form, part.parts.as_slice())
                && whole.as_name().is_some_and(|name| !scope.contains_key(name))
                && let Some(Ok(literal)) = scope.get(&field.text)
                && literal.plain.as_value().is_some()
            {
                // As in `Mode.Fast`.
                *part = Expr::new(Form::Name(field.text.clone()), Vec::new(), part.span.clone());
            }
        });
        let names = expr.free_names();
        let is_known = |name: &&str| {
            scope.contains_key(*name)
                || self.declarations.declares(name)
                || crate::sofl::is_built_in(name)
        };
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let known = scope.iter().filter(|(_, own)| own.is_ok()).map(|(name, _)| name.as_str());
            let near = suggestion(name, known.clone()).is_some();
            let problem =
                no_such(format!("there is no variable `{name}`"), name, known, "the variables");
            return Err((has_machine || near, problem));
        }
        let declarations = self.declarations;
        let meaning = Meaning {
            text,
            language,
            is_sofl: true,
            has_process: true,
            declarations,
            scope: &scope,
        };
        let checker = Checker::new(declarations, &scope, Logic::LeftToRight);
        let term = meaning.of(&expr).and_then(|expr| checker.checked(&expr, Some(&Type::Bool)));
        term.map(Atom::Holds).map_err(|problem| (true, problem))
    }
}

/// That `formula` holds in each state in which all the variables of its `atoms` have values.
fn always(formula: Formula, atoms: &mut Vec<Atom>) -> Formula {
    let terms = atoms
        .iter()
        .filter_map(|atom| if let Atom::Holds(term) = atom { Some(term) } else { None });
    let have_values = Term::and(terms.flat_map(Term::vars).map(|var: Var| var.has_value()));
    let broken = match (&formula, &mut atoms[..]) {
        _ if have_values.is(true) => formula.negated(),
        (Formula::Tag(_), [Atom::Holds(term)]) => {
            *term = Term::binary(Op::OrElse, &have_values.negated(), term);
            formula.negated()
        }
        _ => {
            atoms.push(Atom::Holds(have_values));
            Formula::Tag(atoms.len() - 1).and(formula.negated())
        }
    };
    Formula::True.until(Runs::Some, broken).negated()
}
