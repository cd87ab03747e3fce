//! What the diagram and the specification speak of, as templates for one loop.

use super::terms::{column, holds_in, is_connective, is_seq, reads, reads_member, source};
use crate::logic::{Data, Linear, Map, Op, OrderedSet, Set, Stage, State, Term, Type, Var, number};
use crate::program::Statement;
use crate::prove::task::Task;
use crate::symbolic::{ControlGraph, CutLoop, StateId, Summary};
use crate::system::Transition;

const MOST_TESTS: usize = 16;
const MOST_GOALS: usize = 24;
const MOST_CURSORS: usize = 12;

pub struct Vocabulary<'a, 'g> {
    pub cut: &'a CutLoop<'g>,
    /// The conjuncts of what must hold at the end or at an assertion.
    pub goals: Vec<Term>,
    /// The conjuncts of what holds at the start.
    pub given: Vec<Term>,
    /// The simple conditions in guards and values, those of this loop first.
    pub tests: Vec<Term>,
    /// The loop's own assignments.
    pub assignments: Vec<(Var, Term)>,
    /// The variables that those mention.
    pub vars: Vec<Term>,
    /// The whole numbers that may be positions in a sequence.
    pub cursors: Vec<Term>,
    /// Each sequence with each variable in an index at which the diagram reads or writes it.
    indices: OrderedSet<(Term, Term)>,
    /// What the loop sets before it reads it, or what nothing reads again.
    pub stale: OrderedSet<Var>,
    /// Conditions under which the state may follow a law of its own. The first is `true`.
    pub cases: Vec<Term>,
}

fn is_test(term: &Term) -> bool {
    *term.ty() == Type::Bool && !is_connective(term) && !term.args().is_empty()
}

impl<'a, 'g> Vocabulary<'a, 'g> {
    pub fn new(task: Task, graph: &ControlGraph, summary: &Summary, cut: &'a CutLoop<'g>) -> Self {
        let (net, process) = (task.net, &task.net.process);
        let written: Set<&Var> = net.transitions.rows().flat_map(|step| step.written()).collect();
        // The specification's name for an input that stays as it is.
        let fixed: Map<Var, Term> = process
            .initial()
            .filter(|(variable, _)| !written.contains(&variable.current))
            .map(|(variable, var)| (variable.current.clone(), var.term().clone()))
            .collect();
        let steps = related_steps(task, cut);
        let terms: Vec<Term> = steps
            .iter()
            .flat_map(|step| step.terms())
            .map(|term| term.substitute(&fixed))
            .collect();
        let goals: OrderedSet<Term> =
            goals(task, summary, cut).iter().map(|goal| goal.substitute(&fixed)).collect();
        let goals: Vec<Term> = goals.into_iter().take(MOST_GOALS).collect();
        let mentioned =
            Term::subterms(terms.iter().chain(&goals)).into_iter().filter_map(Term::as_var);
        let mut stale: OrderedSet<Var> =
            cut.found.written.iter().cloned().chain(mentioned).collect();
        stale.retain(|var| written.contains(var) && !is_live(task, graph, cut.found.head, var));
        let own = cut.found.steps.iter().flat_map(|&step| assignments(&net.transitions[step]));
        let mut words = Self {
            cut,
            goals,
            given: opened(&process.pre).conjuncts(),
            tests: Vec::new(),
            assignments: own.map(|(var, value)| (var, value.substitute(&fixed))).collect(),
            vars: Vec::new(),
            cursors: Vec::new(),
            indices: OrderedSet::default(),
            stale,
            cases: vec![Term::bool(true)],
        };
        words.read_tests(&terms);
        words.find_vars(process.initial().map(|(_, var)| var.term()).filter(|var| is_seq(var)));
        words.find_cursors(&steps);
        words.find_cases();
        words
    }

    /// Notes the tests and the indices in `terms`. A variable that only holds a member for a moment is seen through.
    fn read_tests(&mut self, terms: &[Term]) {
        let is_copy = |(var, value): &&(Var, Term)| {
            let is_once = self.assignments.iter().filter(|(other, _)| other == var).count() == 1;
            is_once
                && self.stale.contains(var)
                && !value.vars().contains(var)
                && reads_member(value)
        };
        let copies: Map<Var, Term> = self.assignments.iter().filter(is_copy).cloned().collect();
        self.assignments.iter_mut().for_each(|(_, value)| *value = value.substitute(&copies));
        for part in Term::subterms(terms) {
            if let Some((Op::Data(Data::At | Data::Put), [seq, index, ..])) = part.as_app() {
                self.indices
                    .extend(Linear::of(index).atoms.into_keys().map(|var| (seq.clone(), var)));
            }
            for test in is_test(part)
                .then(|| [part.substitute(&copies), part.clone()])
                .into_iter()
                .flatten()
            {
                let is_known = self.tests.contains(&test) || self.tests.contains(&test.negated());
                if self.tests.len() < MOST_TESTS && !is_known {
                    self.tests.push(test);
                }
            }
        }
    }

    fn find_vars<'t>(&mut self, inputs: impl Iterator<Item = &'t Term>) {
        let written = self.cut.found.written.iter();
        let entries: Vec<Term> = written.clone().map(|var| self.cut.on_entry(var)).collect();
        let values = self.assignments.iter().map(|(_, value)| value);
        let parts = Term::subterms(values.chain(&self.tests).chain(&self.goals).chain(&entries));
        let mentioned =
            parts.into_iter().filter_map(Term::as_var).chain(inputs.filter_map(Term::as_var));
        let mut vars: OrderedSet<Var> = written.cloned().chain(mentioned).collect();
        vars.retain(|var| {
            var.is_named()
                && var.flagged().is_none()
                && var.stage() != Stage::OnEntry
                && !self.stale.contains(var)
        });
        self.vars = vars.iter().take(2 * MOST_CURSORS).map(|var| var.term().clone()).collect();
    }

    fn find_cursors(&mut self, steps: &[&Transition]) {
        let compared = || self.tests.iter().filter_map(Term::as_comparison);
        // A variable that meets a member of a collection holds data, and no position.
        let assigned = steps
            .iter()
            .flat_map(|step| assignments(step))
            .map(|(var, value)| (var.term().clone(), value));
        let meetings = assigned.chain(
            compared().flat_map(|(_, a, b)| [(a.clone(), b.clone()), (b.clone(), a.clone())]),
        );
        let data: Set<Term> =
            meetings.filter(|(_, other)| reads_member(other)).map(|(var, _)| var).collect();
        let sides = compared()
            .flat_map(|(_, a, b)| [a, b])
            .chain(
                self.assignments.iter().flat_map(|(_, value)| reads(value)).map(|(_, index)| index),
            )
            .filter(|side| !reads_member(side) && self.is_fresh(side));
        let sums = sides.map(|side| Linear { constant: number(0), ..Linear::of(side) });
        let sums = sums.filter(|sum| sum.atoms.len() > 1).map(|sum| sum.term());
        let all: OrderedSet<Term> =
            self.vars.iter().filter(|var| !data.contains(*var)).cloned().chain(sums).collect();
        self.cursors =
            all.into_iter().filter(|own| *own.ty() == Type::Int).take(MOST_CURSORS).collect();
    }

    /// Flags, and variables that keep a literal until something is found.
    fn find_cases(&mut self) {
        let parts = Term::subterms(self.tests.iter().chain(&self.goals));
        let switch = |var: &Var| {
            let (term, start) = (var.term(), self.cut.on_entry(var));
            let is_tested = parts
                .iter()
                .filter_map(|part| part.as_comparison())
                .any(|(_, own, mark)| own == term && mark.as_value().is_some());
            let mut values = self.assignments.iter().filter(|(own, _)| own == var);
            let is_set =
                values.all(|(_, value)| !value.vars().contains(var) && !reads_member(value));
            match var.ty() {
                Type::Bool => Some(term.clone()),
                ty => (ty.is_plain() && is_tested && is_set && start.as_value().is_some())
                    .then(|| term.equals(&start)),
            }
        };
        let switches = self
            .cut
            .found
            .written
            .iter()
            .filter(|var| !self.stale.contains(*var))
            .filter_map(switch);
        let cases: Vec<Term> = switches.take(3).flat_map(|case| [case.negated(), case]).collect();
        self.cases.extend(cases);
    }

    /// The collections that the loop changes, each with what it was on entry.
    pub fn changing(&self) -> impl Iterator<Item = (&Term, Term)> {
        let collections = self.cut.found.written.iter().filter(|var| var.term().size().is_some());
        let collections = collections.filter(|var| !self.stale.contains(*var));
        collections.map(|var| (var.term(), self.cut.on_entry(var)))
    }

    /// Whether `var` is a sequence whose length changes in `states`.
    pub fn is_resized(&self, var: &Term, states: &[State]) -> bool {
        let len = Data::Len.of([var]);
        is_seq(var) && !holds_in(states, &len.equals(&self.cut.at_entry(&len)))
    }

    pub fn is_fresh(&self, term: &Term) -> bool {
        term.vars().iter().all(|var| !self.stale.contains(var))
    }

    /// Whether `position` is likely to be one in `seq`, and not only in another sequence.
    pub fn may_part(&self, position: &Term, seq: &Term) -> bool {
        let is_same = |other: &Term| {
            seq.as_var().zip(other.as_var()).is_none_or(|(a, b)| a.name() == b.name())
        };
        let mut indexed = self.indices.iter().filter(|(_, var)| var == position).peekable();
        match position.as_app() {
            Some((Op::Data(Data::Len), _)) => !self.indices.iter().any(|(own, _)| is_same(own)),
            _ => indexed.peek().is_none() || indexed.any(|(own, _)| is_same(own)),
        }
    }

    /// What the tests hold `position` against. A mark of what was found has no limits.
    pub fn limits(&self, position: &Term) -> Vec<Term> {
        let is_mark = self.cases.iter().any(|case| case.args().first() == Some(position));
        let limit = |test: &Term| {
            let (_, a, b) = test.as_comparison().filter(|_| !is_mark && !reads_member(test))?;
            let mut sum = Linear::difference(a, b);
            sum.atoms.shift_remove(position)?;
            Some(sum.atoms.into_keys().next().unwrap_or_else(|| Term::int(0)))
        };
        self.tests.iter().filter_map(limit).collect::<OrderedSet<_>>().into_iter().collect()
    }

    /// The positions that may part what is done from what is left, with their values in `states`.
    /// Of those that only differ by a constant, it has the first.
    pub fn positions(&self, states: &[State]) -> Vec<(Term, Vec<Option<i64>>)> {
        let mut terms = self.cursors.clone();
        for (seq, entry) in self.changing().filter(|(seq, _)| self.is_resized(seq, states)) {
            let len = Data::Len.of([seq]);
            let taken = Linear::difference(&Data::Len.of([source(&entry)]), &len).term();
            terms.push(len);
            terms.extend(entry.as_value().is_none().then_some(taken));
        }
        let mut found: Vec<(Term, Vec<Option<i64>>)> = Vec::new();
        for term in terms {
            let values = column(states, &term);
            let is_like = |other: &[Option<i64>]| {
                let gaps = values.iter().zip(other).map(|(a, b)| Some((*a)? - (*b)?));
                let gaps: OrderedSet<Option<i64>> = gaps.collect();
                gaps.len() == 1 && !gaps.contains(&None)
            };
            let zeros = vec![Some(0); states.len()];
            if values.iter().any(Option::is_some)
                && !is_like(&zeros)
                && !found.iter().any(|(_, other)| is_like(other))
            {
                found.push((term, values));
            }
        }
        found
    }
}

fn assignments(step: &Transition) -> impl Iterator<Item = (Var, Term)> {
    step.statements.iter().filter_map(|statement| match statement {
        Statement::Assign(var, value) | Statement::AssignIf { var, value, .. } => {
            Some((var.clone(), value.clone()))
        }
        _ => None,
    })
}

/// The loop's own steps, and then the others that use one of its collections.
fn related_steps<'t>(task: Task<'t>, cut: &CutLoop) -> Vec<&'t Transition> {
    let own: Vec<&Transition> =
        cut.found.steps.iter().map(|&step| &task.net.transitions[step]).collect();
    let used: Set<Var> =
        own.iter().flat_map(|step| step.read()).filter(|var| !var.ty().is_plain()).collect();
    let others =
        task.net.transitions.rows().filter(|step| step.read().iter().any(|var| used.contains(var)));
    own.into_iter().chain(others).collect()
}

/// Those first that the loop has a hand in.
fn goals(task: Task, summary: &Summary, cut: &CutLoop) -> Vec<Term> {
    let process = &task.net.process;
    let results = process.variables.iter().filter(|variable| variable.is_result());
    let wanted: Vec<Term> = [opened(&process.post)]
        .into_iter()
        .chain(process.invariants.iter().map(|invariant| opened(&invariant.after)))
        .chain(results.map(|variable| variable.ty.admits(variable.current.term())))
        .flat_map(|goal| goal.conjuncts())
        .collect();
    let mut template = cut.abstraction();
    let mut goals: Vec<Term> =
        wanted.iter().filter_map(|goal| template(&summary.at_end(goal))).collect();
    goals.retain(|goal| goal.vars().iter().all(|var| var.stage() != Stage::OnEntry));
    goals.extend(wanted);
    for statement in task.net.transitions.rows().flat_map(|step| &step.statements) {
        if let Statement::Require { condition, .. } = statement {
            goals.extend(condition.conjuncts());
        }
    }
    goals.sort_by_cached_key(|goal| !cut.changes(goal));
    goals
}

/// Whether the value that `var` has in `state` may yet be read.
fn is_live(task: Task, graph: &ControlGraph, state: StateId, var: &Var) -> bool {
    let is_result =
        task.net.process.variables.iter().any(|own| own.is_result() && own.current == *var);
    let (mut pending, mut seen) = (vec![state], Set::default());
    while let Some(state) = pending.pop() {
        let moves = &graph.states[state].moves;
        if moves.is_empty() && is_result {
            return true;
        }
        for next in moves {
            let step = &task.net.transitions[next.step];
            let reads = |terms: Vec<&Term>| Term::subterms(terms).contains(&var.term());
            let first = step
                .statements
                .iter()
                .find(|own| reads(own.terms()) || own.written().contains(&var));
            if reads(vec![&step.guard]) || first.is_some_and(|own| reads(own.terms())) {
                return true;
            } else if first.is_none() && seen.insert(next.to) {
                pending.push(next.to);
            }
        }
    }
    false
}

/// `term` with the bodies of the functions that only give a condition a name.
fn opened(term: &Term) -> Term {
    crate::logic::Substitution::new(|part: &Term| {
        let (function, arguments) = part.as_call().filter(|_| part.free().is_empty())?;
        let body = function.body().filter(|body| !body.is_recursive)?;
        let images =
            function.parameters.iter().map(|(var, _)| var.clone()).zip(arguments.iter().cloned());
        let fits = images.clone().all(|(var, value)| var.ty() == value.ty());
        (fits && matches!(part.as_app(), Some((Op::Call, _))))
            .then(|| body.value.substitute(&images.collect()))
    })
    .apply(term)
}
