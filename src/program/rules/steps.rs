//! The steps and variables that a rule names, in one activity or one set of use cases.

use super::{Formula, Letter, Named, Runs, WrittenRule};
use crate::base::text::{folded, one_line, quoted, suggestion};
use crate::base::{Diagnostic, Id};
use crate::logic::{Map, OrderedMap, OrderedSet, Set, Term, Type};
use crate::model::use_case::{StepId, UseCases};
use crate::model::{Model, Node, NodeKind};
use crate::program::code::Meaning;
use crate::program::glossary::node_keys;
use crate::program::{FrameId, Program, Statement, untagged};
use crate::sofl::{Checker, Logic, Problem, Role, Scope};

/// A rule with the meaning that it has in one activity.
#[derive(Clone, Debug)]
pub struct BoundRule {
    /// Each tag is a bit of `steps` or of `conditions`.
    pub formula: Formula,
    /// By the id of each node that is named.
    pub steps: Map<String, Letter>,
    /// Each with its bit. It holds where it has the value true.
    pub conditions: Vec<(Term, usize)>,
    /// "the rule ...", for a sentence.
    pub title: String,
}

impl BoundRule {
    /// The tags that stand for steps.
    pub fn step_tags(&self) -> Letter {
        self.conditions.iter().fold(self.formula.tags(), |all, (_, bit)| all & !(1 << bit))
    }

    /// What no run may come to, if that is all that it says, and steps that it does not name cannot matter.
    pub fn breach(&self) -> Option<&Formula> {
        let (breach, steps) = (self.formula.forbidden()?, self.step_tags());
        (breach.is_timeless() && (steps == 0 || breach.without(steps) == Some(false)))
            .then_some(breach)
    }

    /// The rule that it is never broken at one of the `nodes`, if there are any and it says what may not happen.
    pub fn only_at<'n>(&self, nodes: impl Iterator<Item = &'n String>) -> Option<Self> {
        let bit = self.formula.tags().trailing_ones();
        let (letter, mut nodes) = (Letter::checked_shl(1, bit)?, nodes.peekable());
        nodes.peek()?;
        let breach = self.formula.forbidden()?.clone().and(Formula::Tag(bit as usize));
        let formula = Formula::True
            .until(if breach.has_quantifier() { Runs::Some } else { Runs::This }, breach);
        let mut rule = Self { formula: formula.negated(), ..self.clone() };
        nodes.for_each(|id| *rule.steps.entry(id.clone()).or_default() |= letter);
        Some(rule)
    }

    /// The rule that `event` never happens.
    pub fn never(&self, event: &Formula) -> Self {
        let mut rule = Self { formula: event.clone().never(), ..self.clone() };
        rule.conditions.retain(|(_, bit)| event.tags() >> bit & 1 == 1);
        rule.steps.values_mut().for_each(|letter| *letter &= event.tags());
        rule.steps.retain(|_, letter| *letter != 0);
        rule
    }
}

/// A step's name as it is compared. The full stop of a sentence does not count.
fn key(text: &str) -> String {
    folded(text).trim_end_matches('.').to_owned()
}

/// Whether a token passes `node`, as against a value lying in it.
fn happens(node: &Node) -> bool {
    use NodeKind::*;
    !matches!(node.kind, Pin | Parameter | Object | DataStore | Missing)
}

fn keys(node: &Node) -> impl Iterator<Item = String> {
    node_keys(node).into_iter().flat_map(|text| [key(text), key(&untagged(text))])
}

/// The things that have each name.
pub struct Names<T>(Map<String, Vec<T>>);

impl<T> Names<T> {
    fn new(all: impl Iterator<Item = (String, T)>) -> Self {
        let mut names: Map<String, Vec<T>> = Map::default();
        all.filter(|(key, _)| !key.is_empty())
            .for_each(|(key, own)| names.entry(key).or_default().push(own));
        Self(names)
    }

    /// What each step of `rule` stands for, with its bit.
    fn named<'s>(&'s self, rule: &'s WrittenRule) -> impl Iterator<Item = (&'s [T], Letter)> {
        rule.atoms.iter().enumerate().filter_map(|(at, atom)| match &atom.named {
            Named::Step(name) => Some((self.0.get(&key(name))?.as_slice(), 1 << at)),
            _ => None,
        })
    }

    /// The steps of `rule` that something here answers to.
    pub fn found(&self, rule: &WrittenRule) -> Letter {
        self.named(rule).fold(0, |all, (_, bit)| all | bit)
    }
}

impl<'m> Names<&'m Node> {
    fn of_nodes(nodes: impl Iterator<Item = &'m Node>) -> Self {
        let nodes = nodes.filter(|node| happens(node));
        Self::new(nodes.flat_map(|node| keys(node).map(move |key| (key, node))))
    }

    pub fn of_model(model: &'m Model) -> Self {
        Self::of_nodes(model.activities.iter().flat_map(|own| own.graph.node_weights()))
    }

    pub fn of_program(program: &Program<'m>) -> Self {
        let mut seen = Set::default();
        let activities = program.routines.rows().map(|routine| routine.activity);
        let once = activities.filter(|own| seen.insert(std::ptr::from_ref(*own)));
        Self::of_nodes(once.flat_map(|own| own.graph.node_weights()))
    }

    fn letters(&self, rule: &WrittenRule) -> Map<String, Letter> {
        let mut letters: Map<String, Letter> = Map::default();
        for (nodes, bit) in self.named(rule) {
            // A decision that shares its name with an action is not meant.
            let has_action = nodes.iter().any(|node| node.is_step());
            for node in nodes.iter().filter(|node| node.is_step() || !has_action) {
                *letters.entry(node.id.clone()).or_default() |= bit;
            }
        }
        letters
    }
}

impl Names<StepId> {
    pub fn of_set(set: &UseCases) -> Self {
        let steps = set.steps.iter();
        Self::new(steps.flat_map(|(id, step)| [(key(&step.id), id), (key(&step.text), id)]))
    }

    pub fn letters_of_steps(&self, rule: &WrittenRule) -> OrderedMap<StepId, Letter> {
        let mut letters: OrderedMap<StepId, Letter> = OrderedMap::default();
        for (steps, bit) in self.named(rule) {
            steps.iter().for_each(|&step| *letters.entry(step).or_default() |= bit);
        }
        letters
    }
}

impl WrittenRule {
    /// Whether it says something of a diagram that has only the steps `found`, since the others never happen there.
    pub fn applies_without_some(&self, found: Letter) -> bool {
        let steps = self.steps();
        self.formula.without(steps) == Some(true)
            && self.formula.without(steps & !found) != Some(true)
    }

    /// The error for its first step that is not among those `found`.
    pub fn unknown_step(&self, found: Letter, model: &Model) -> Option<Diagnostic> {
        let mut atoms = self.atoms.iter().enumerate().filter(|(at, _)| found >> at & 1 == 0);
        let (name, place) = atoms.find_map(|(_, atom)| match &atom.named {
            Named::Step(name) => Some((name, &atom.place)),
            _ => None,
        })?;
        let nodes = model.activities.iter().flat_map(|own| own.graph.node_weights());
        let nodes = nodes.filter(|node| node.is_step());
        let known: OrderedSet<String> = nodes.filter_map(Node::title).map(one_line).collect();
        let mut machines = model.machines.iter();
        let with_state =
            machines.find(|own| own.vertices.rows().any(|state| key(&state.name) == key(name)));
        let help = match (with_state, suggestion(name, known.iter().map(String::as_str))) {
            (Some(machine), _) => format!("for the state, write `in({}.{name})`", machine.name),
            (_, Some(near)) => format!("did you mean \"{near}\"?"),
            _ if known.is_empty() => {
                "a rule about a machine names `in(Machine.State)`, `queued(Machine, Signal)` or `{condition}`".to_owned()
            }
            _ => format!("the steps are {}", quoted(&known)),
        };
        let message = format!("there is no step `{name}`");
        Some(Diagnostic { message, ..place.clone() }.help(help))
    }

    /// Its conditions over the variables of `scope`, each with its bit.
    fn conditions(&self, program: &Program, scope: &Scope) -> Result<Vec<(Term, usize)>, Unbound> {
        let declarations = &*program.process.declarations;
        let mut conditions = Vec::new();
        for (at, atom) in self.atoms.iter().enumerate() {
            let Named::Holds { text, language, expr } = &atom.named else { continue };
            let unbound = |is_missing, Problem { message, help, .. }| Unbound {
                is_missing,
                error: Diagnostic { message, help, ..atom.place.clone() },
            };
            let is_known = |name: &&str| {
                scope.contains_key(*name)
                    || declarations.declares(name)
                    || crate::sofl::is_built_in(name)
            };
            if let Some(name) = expr.free_names().into_iter().find(|name| !is_known(name)) {
                let problem = Problem::error(&(0..0), format!("there is no variable `{name}`"));
                let help =
                    "name a variable that the diagram, its glossary or its specification has";
                let known = program.scopes.rows().flat_map(Scope::keys).map(String::as_str);
                return Err(unbound(true, problem.suggest(name, known, help)));
            }
            let meaning =
                Meaning { text, language, is_sofl: true, has_process: true, declarations, scope };
            let checker = Checker::new(declarations, scope, Logic::LeftToRight);
            let term = meaning.of(expr).and_then(|expr| checker.checked(&expr, Some(&Type::Bool)));
            conditions.push((term.map_err(|problem| unbound(false, problem))?, at));
        }
        Ok(conditions)
    }

    /// Its meaning in `program`. With a variable of a callee, it has one for each call.
    pub fn bound(
        &self,
        program: &Program,
        names: &Names<&Node>,
    ) -> Result<Vec<BoundRule>, Unbound> {
        let own = &program.scopes[FrameId::new(0)];
        let mut readings = OrderedSet::default();
        match self.conditions(program, own) {
            Ok(conditions) => readings.extend([conditions]),
            Err(error) if !error.is_missing => return Err(error),
            Err(error) => {
                for inner in program.scopes.rows().skip(1) {
                    let both = own.clone().into_iter().chain(inner.clone()).collect();
                    match self.conditions(program, &both) {
                        Err(error) if !error.is_missing => return Err(error),
                        found => readings.extend(found),
                    }
                }
                if readings.is_empty() {
                    return Err(error);
                } else if readings.len() > 1 && !self.formula.is_linear() {
                    let message = "this rule names a variable that several calls have".to_owned();
                    let help = "check the called activity alone, with `--activity`";
                    let error = Diagnostic { message, ..error.error }.help(help);
                    return Err(Unbound { is_missing: false, error });
                }
            }
        }
        let steps = names.letters(self);
        let bound = |mut conditions: Vec<(Term, usize)>| {
            let mut formula = self.formula.clone();
            if self.is_always {
                let vars = conditions.iter().flat_map(|(term, _)| term.vars());
                let have_values = Term::and(vars.map(|var| var.has_value()));
                formula = formula.negated();
                if !have_values.is(true) {
                    conditions.push((have_values, self.atoms.len()));
                    formula = Formula::Tag(self.atoms.len()).and(formula);
                }
                formula = Formula::True.until(Runs::Some, formula).negated();
            }
            BoundRule { formula, steps: steps.clone(), conditions, title: self.title() }
        };
        Ok(readings.into_iter().map(bound).collect())
    }
}

/// Why a rule's conditions have no meaning in an activity.
pub struct Unbound {
    /// Whether it only lacks a variable, so that the rule may be about another.
    pub is_missing: bool,
    pub error: Diagnostic,
}

impl Program<'_> {
    /// Whether `rule` names only stores of the module that this activity has nothing to do with.
    pub fn is_beside(&self, rule: &BoundRule) -> bool {
        let unlisted = self.process.variables.iter().filter(|own| own.role == Role::Unlisted);
        let mut idle: Set<_> = unlisted.map(|own| &own.current).collect();
        if idle.is_empty() || !rule.steps.is_empty() {
            return false;
        }
        let steps = self.routines.rows().flat_map(|routine| routine.steps.rows());
        for var in steps.flat_map(|step| step.all_statements()).flat_map(Statement::written) {
            idle.remove(var);
        }
        let vars: Vec<_> = rule.conditions.iter().flat_map(|(term, _)| term.vars()).collect();
        !vars.is_empty() && vars.iter().all(|var| idle.contains(var))
    }
}
