//! The `pre` and `post` lines for what the runs of an activity do.

use super::algebra::Tidier;
use super::cases::{Cube, shortened, split};
use crate::base::text::joined;
use crate::logic::{Linear, Map, Op, OrderedMap, OrderedSet, Stage, Substitution, Term, Type, Var};
use crate::sofl::Process;
use crate::solver::Prover;

/// All are over the initial state, and over symbols for what a run chooses or reads.
#[derive(Clone)]
pub struct Conduct {
    /// That something goes wrong.
    pub fails: Term,
    pub ends: Term,
    /// For each result of the process: whether it has a value at the end, and which.
    pub results: Vec<(Var, Term, Term)>,
    /// The symbols for what is not known of a loop.
    pub unknown: Vec<Var>,
}

pub struct Conditions {
    pub text: String,
    /// The results that some scenario says nothing of.
    pub open: OrderedSet<String>,
}

const WIDTH: usize = 94;

fn is_chosen(var: &Var) -> bool {
    matches!(var.stage(), Stage::Fresh(_))
}

fn has_choice(term: &Term) -> bool {
    term.vars().iter().any(is_chosen)
}

/// As one part of a conjunction.
fn conjunct(term: &Term) -> String {
    use Op::*;
    match term.as_app() {
        Some((Or | OrElse | Implies | Iff | If | Exists | Bind(_) | Data(_), _))
            if term.as_comparison().is_none() =>
        {
            format!("({term})")
        }
        _ => term.to_string(),
    }
}

/// The `parts` with `and` between them, on as many lines as they need.
fn conjunction(parts: &[String]) -> String {
    let mut lines = Vec::<String>::new();
    for part in parts {
        match lines.last_mut() {
            Some(line) if line.len() + part.len() + 5 <= WIDTH => *line += &format!(" and {part}"),
            Some(_) => lines.push(format!("  and {part}")),
            None => lines.push(part.clone()),
        }
    }
    if lines.is_empty() { "true".to_owned() } else { lines.join("\n     ") }
}

fn defines(var: &Var, value: &Term) -> Term {
    match value.as_value().and_then(|own| own.as_bool()) {
        Some(true) => var.term().clone(),
        Some(false) => var.term().negated(),
        None => var.term().equals(value),
    }
}

/// Whether they differ at most in the order of a sum.
fn are_same(a: &[Term], b: &[Term]) -> bool {
    let is_same = |(a, b): (&Term, &Term)| match (a.as_comparison(), b.as_comparison()) {
        (Some((Op::Eq, x, v)), Some((Op::Eq, y, w))) if x == y && x.ty().is_numeric() => {
            Linear::difference(v, w) == Linear::default()
        }
        _ => a == b,
    };
    a.len() == b.len() && a.iter().zip(b).all(is_same)
}

/// `parts` as one condition, with each choice in it bound by the `quantifier`, and long parts named.
fn closed(quantifier: &str, parts: &[Term], process: &Process) -> Vec<String> {
    let is_free = |name: &String| process.variables.iter().all(|own| own.name != *name);
    let mut names = (1..).map(|number| format!("t{number}")).filter(is_free);
    let mut named =
        |ty: &Type| Var::new(&names.next().unwrap_or_default(), ty, Stage::Current).term().clone();
    let (mut images, mut lines) = (Map::<Term, Term>::default(), Vec::new());
    let all = Term::subterms(parts);
    let mut uses = Map::<&Term, usize>::default();
    all.iter().flat_map(|own| own.args()).for_each(|arg| *uses.entry(arg).or_default() += 1);
    for var in all.iter().filter_map(|own| own.as_var()).filter(is_chosen) {
        let name = images.entry(var.term().clone()).or_insert(named(var.ty()));
        lines.push(format!("{quantifier}[{name}: {}] |", var.ty()));
    }
    let image = |images: &Map<Term, Term>, term| {
        Substitution::new(|own: &Term| images.get(own).cloned()).apply(term)
    };
    for part in all.into_iter().filter(|own| own.free().is_empty() && !own.args().is_empty()) {
        let text = image(&images, part).to_string();
        if text.len() > if uses.get(part) > Some(&1) { WIDTH / 5 } else { WIDTH - 20 } {
            let name = images.entry(part.clone()).or_insert(named(part.ty()));
            lines.push(format!("let {name} = ({text}) in"));
        }
    }
    let parts: Vec<String> = parts.iter().map(|part| conjunct(&image(&images, part))).collect();
    match lines.is_empty() {
        true => parts,
        false => vec![format!("({}\n     {})", lines.join("\n      "), conjunction(&parts))],
    }
}

impl Conduct {
    /// With `as_cases`, one scenario for each kind of result, if they are few. `None` if every input can go wrong.
    pub fn conditions(
        &self,
        process: &Process,
        prover: &mut Prover,
        as_cases: bool,
    ) -> Option<Conditions> {
        let mut tidier = Tidier::default();
        let failing = split(prover, &self.fails, &[], &[]).filter(|_| as_cases);
        let (pre, lines) = match failing {
            Some(failing) => {
                let own = |(cube, _): (Cube, _)| {
                    cube.into_iter().filter(|part| !has_choice(part)).collect()
                };
                let failing: Vec<Cube> = failing.into_iter().map(own).collect();
                let failing =
                    shortened(prover, &failing, |cube| cube.negated().is_true().negated());
                let excluded = |cube: &Cube| tidier.tidy(&Term::or(cube.iter().map(Term::negated)));
                let parts: Vec<Term> = failing.iter().map(excluded).collect();
                let alone =
                    |own: &Term| if parts.len() == 1 { own.to_string() } else { conjunct(own) };
                (Term::and(parts.clone()).is_true(), parts.iter().map(alone).collect())
            }
            None => (self.fails.negated(), closed("forall", &[self.fails.negated()], process)),
        };
        if prover.probe(&pre).is_never() {
            return None;
        }
        let mut open = OrderedSet::default();
        let scenarios = prover.assuming(&pre, |prover| match as_cases {
            true => self.scenarios(process, prover, &mut tidier, &mut open),
            false => None,
        });
        let post = scenarios.unwrap_or_else(|| self.whole(process, &mut open));
        let pre =
            if pre.is(true) { String::new() } else { format!("pre  {}\n", conjunction(&lines)) };
        Some(Conditions { text: format!("{pre}post {post}\n"), open })
    }

    fn is_unknown(&self, term: &Term) -> bool {
        term.vars().iter().any(|var| self.unknown.contains(var))
    }

    fn scenarios(
        &self,
        process: &Process,
        prover: &mut Prover,
        tidier: &mut Tidier,
        open: &mut OrderedSet<String>,
    ) -> Option<String> {
        let (flags, values): (Vec<Term>, Vec<Term>) =
            self.results.iter().map(|(_, flag, value)| (flag.clone(), value.clone())).unzip();
        let mut kinds = OrderedMap::<Vec<Term>, Vec<Cube>>::default();
        for (cube, terms) in split(prover, &self.ends, &flags, &values)? {
            let (hidden, guard): (Cube, Cube) = cube.into_iter().partition(has_choice);
            let ends = self.results.iter().zip(terms.iter().zip(terms.iter().skip(flags.len())));
            let ends: Vec<_> = ends
                .map(|((var, ..), (flag, value))| (var, flag.is(true).then_some(value)))
                .collect();
            let defining = self.defining(&ends, hidden, open);
            let defining: Vec<Term> = defining.iter().map(|own| tidier.tidy(own)).collect();
            let known = kinds.keys().find(|own| are_same(own, &defining)).cloned();
            kinds.entry(known.unwrap_or(defining)).or_default().push(guard);
        }
        let scenario = |(defining, cubes): (&Vec<Term>, &Vec<Cube>)| {
            let cubes = shortened(prover, cubes, Term::is_true);
            let guard = Term::or(cubes.into_iter().map(|cube| tidier.tidy(&Term::and(cube))));
            let guard = guard.conjuncts().into_iter().filter(|own| !own.is(true));
            let guard = guard.map(|own| conjunct(&own));
            conjunction(&guard.chain(closed("exists", defining, process)).collect::<Vec<_>>())
        };
        (!kinds.is_empty()).then(|| joined(kinds.iter().map(scenario), "\n  or "))
    }

    /// What one case says of the results, where its choices meet the conditions `hidden`.
    fn defining(
        &self,
        ends: &[(&Var, Option<&Term>)],
        hidden: Cube,
        open: &mut OrderedSet<String>,
    ) -> Vec<Term> {
        // A result that is just what was chosen can stand for that.
        let mut stands = Map::<Var, Term>::default();
        for (var, value) in ends {
            if let Some(chosen) = value.and_then(Term::as_var).filter(is_chosen) {
                stands.entry(chosen).or_insert(var.term().clone());
            }
        }
        let mut parts = Vec::new();
        for &(var, value) in ends {
            let own = value.map(|value| value.substitute(&stands));
            if value.is_some_and(|value| self.is_unknown(value)) {
                open.insert(var.name().to_owned());
            }
            parts.push(match own {
                None => var.has_value().negated(),
                Some(own) if own == *var.term() || self.is_unknown(&own) => var.has_value(),
                Some(own) => defines(var, &own),
            });
        }
        let mut needed: OrderedSet<Var> =
            parts.iter().flat_map(Term::vars).filter(is_chosen).collect();
        let mut hidden: Cube = hidden.iter().map(|part| part.substitute(&stands)).collect();
        hidden.retain(|part| !self.is_unknown(part));
        // A choice that only decided the way is implied by this case, unless it limits the inputs.
        let limits = |part: &&Term| part.vars().iter().any(|var| !is_chosen(var));
        needed.extend(hidden.iter().filter(limits).flat_map(Term::vars));
        let needed = crate::base::closure(needed, |var| {
            hidden
                .iter()
                .map(Term::vars)
                .filter(|vars| vars.contains(&var))
                .flatten()
                .collect::<Vec<_>>()
        });
        hidden.retain(|part| part.vars().iter().any(|var| needed.contains(var)));
        parts.into_iter().chain(hidden).filter(|part| !part.is(true)).collect()
    }

    /// One scenario, with an `if` wherever the result depends on a test.
    fn whole(&self, process: &Process, open: &mut OrderedSet<String>) -> String {
        let mut parts: Vec<Term> = self.ends.conjuncts();
        parts.retain(|part| has_choice(part) && !self.is_unknown(part));
        for (var, flag, value) in &self.results {
            if self.is_unknown(flag) || self.is_unknown(value) {
                open.insert(var.name().to_owned());
            } else {
                parts.push(flag.choose(&defines(var, value), &var.has_value().negated()));
            }
        }
        conjunction(&closed("exists", &parts, process))
    }
}
