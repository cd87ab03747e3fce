//! What the diagram and the specification speak of, as templates for one loop.

use crate::logic::{
    Data, Evaluator, Linear, Map, Op, OrderedSet, Stage, State, Term, Type, Var, number,
};
use crate::program::Statement;
use crate::prove::task::Task;
use crate::symbolic::{ControlGraph, CutLoop, StateId, Summary};

const MOST_TESTS: usize = 16;
const MOST_GOALS: usize = 24;
const MOST_VARIABLES: usize = 12;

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
    pub stale: Vec<Var>,
    /// Conditions under which the state may follow a law of its own. The first is `true`.
    pub cases: Vec<Term>,
}

/// `term + offset`.
pub fn shifted(term: &Term, offset: i64) -> Term {
    Linear::of(term).plus(&Linear::of(&Term::int(offset)), &number(1)).term()
}

/// `term` with `new` for each `old`.
pub fn replaced(term: &Term, old: &Term, new: &Term) -> Term {
    crate::logic::Substitution::new(|part| (part == old).then(|| new.clone())).apply(term)
}

/// The members of sequences that `term` reads: each sequence, with the index.
pub fn reads(term: &Term) -> Vec<(&Term, &Term)> {
    let parts = Term::all_subterms([term]).into_iter().filter_map(Term::as_app);
    let found = parts.filter_map(|part| match part {
        (Op::Data(Data::At), [seq, index]) if is_seq(seq) => Some((seq, index)),
        _ => None,
    });
    found.collect()
}

pub fn is_seq(term: &Term) -> bool {
    matches!(term.ty(), Type::Seq(_))
}

/// The length of a sequence, or the number of keys of a set or a map.
pub fn size(term: &Term) -> Option<Term> {
    if is_seq(term) { Some(Data::Len.of([term])) } else { Some(Data::Card.of([&keys(term)?])) }
}

/// A set itself, or the keys of a map.
pub fn keys(term: &Term) -> Option<Term> {
    match term.ty() {
        Type::Set(_) => Some(term.clone()),
        Type::Map(_) => Some(Data::Dom.of([term])),
        _ => None,
    }
}

/// Whether `term` only joins conditions.
pub fn is_connective(term: &Term) -> bool {
    *term.ty() == Type::Bool
        && match term.as_app() {
            Some((Op::Eq | Op::Ne, [side, _])) => *side.ty() == Type::Bool,
            Some((op, _)) => op == Op::If || op.operand_type() == Some(Type::Bool),
            None => false,
        }
}

fn is_test(term: &Term) -> bool {
    *term.ty() == Type::Bool && !is_connective(term) && !term.args().is_empty()
}

fn assignments(statements: &[Statement]) -> impl Iterator<Item = (Var, Term)> {
    statements.iter().filter_map(|statement| match statement {
        Statement::Assign(var, value) | Statement::AssignIf { var, value, .. } => {
            Some((var.clone(), value.clone()))
        }
        _ => None,
    })
}

fn reads_member(term: &Term) -> bool {
    match term.as_app() {
        Some((Op::Data(Data::Len | Data::Card), _)) | None => false,
        Some((Op::Data(_) | Op::Field(_), _)) => true,
        Some((_, args)) => {
            args.iter().any(|arg| arg.has_data() && crate::base::deep(|| reads_member(arg)))
        }
    }
}

impl<'a, 'g> Vocabulary<'a, 'g> {
    pub fn new(task: Task, graph: &ControlGraph, summary: &Summary, cut: &'a CutLoop<'g>) -> Self {
        let (net, process) = (task.net, &task.net.process);
        let written: OrderedSet<&Var> =
            net.transitions.rows().flat_map(|step| step.written()).collect();
        let stale: Vec<Var> = written
            .iter()
            .filter(|var| !is_live(task, graph, cut.found.head, var))
            .map(|&var| var.clone())
            .collect();
        // The specification's name for an input that stays as it is.
        let fixed: Map<Var, Term> = process
            .initial()
            .filter(|(variable, _)| !written.contains(&variable.current))
            .map(|(variable, var)| (variable.current.clone(), var.term().clone()))
            .collect();
        let own = || cut.found.steps.iter().map(|&step| &net.transitions[step]);
        let mut assigned: Vec<(Var, Term)> =
            own().flat_map(|step| assignments(&step.statements)).collect();
        assigned.iter_mut().for_each(|(_, value)| *value = value.substitute(&fixed));
        let is_once = |var: &Var| assigned.iter().filter(|(other, _)| other == var).count() == 1;
        let copies: Map<Var, Term> = assigned
            .iter()
            .filter(|(var, value)| {
                is_once(var) && !value.vars().contains(var) && reads_member(value)
            })
            .filter(|(var, _)| stale.contains(var))
            .cloned()
            .collect();

        let all: Vec<Term> = own()
            .chain(net.transitions.rows())
            .flat_map(|step| step.terms())
            .map(|term| term.substitute(&fixed))
            .collect();
        let mut indices = OrderedSet::default();
        for part in Term::subterms(&all) {
            if let Some((Op::Data(Data::At | Data::Put), [seq, index, ..])) = part.as_app() {
                indices.extend(Linear::of(index).atoms.into_keys().map(|var| (seq.clone(), var)));
            }
        }
        let mut tests = OrderedSet::default();
        for test in Term::subterms(&all).into_iter().filter(|part| is_test(part)) {
            for test in [test.substitute(&copies), test.clone()] {
                if tests.len() < MOST_TESTS && !tests.contains(&test.negated()) {
                    tests.insert(test);
                }
            }
        }
        let tests: Vec<Term> = tests.into_iter().collect();

        let results = process.variables.iter().filter(|variable| variable.is_result());
        let statements = net.transitions.rows().flat_map(|step| &step.statements);
        let asserted = statements.filter_map(|statement| match statement {
            Statement::Require { condition, .. } => Some(condition.clone()),
            _ => None,
        });
        let wanted: Vec<Term> = [opened(&process.post)]
            .into_iter()
            .chain(process.invariants.iter().map(|invariant| opened(&invariant.after)))
            .chain(results.map(|variable| variable.ty.admits(variable.current.term())))
            .flat_map(|goal| goal.conjuncts())
            .collect();
        let mut template = cut.abstraction();
        let at_exit: Vec<Term> =
            wanted.iter().filter_map(|goal| template(&summary.at_end(goal))).collect();
        let goals =
            at_exit.into_iter().chain(wanted).chain(asserted.flat_map(|own| own.conjuncts()));
        let goals =
            goals.filter(|goal| goal.vars().iter().all(|var| var.stage() != Stage::OnEntry));
        let goals: OrderedSet<Term> = goals.map(|goal| goal.substitute(&fixed)).collect();
        let goals: Vec<Term> = goals.into_iter().take(MOST_GOALS).collect();

        let changing = cut.found.written.iter().map(|var| var.term().clone());
        let entries: Vec<Term> = cut.found.written.iter().map(|var| cut.on_entry(var)).collect();
        let values = assigned.iter().map(|(_, value)| value);
        let mentioned = Term::subterms(values.chain(&tests).chain(&goals).chain(&entries));
        let mentioned = mentioned.into_iter().filter(|part| part.as_var().is_some()).cloned();
        let mut vars: OrderedSet<Term> = changing
            .chain(mentioned)
            .chain(process.initial().map(|(_, var)| var.term().clone()).filter(is_seq))
            .collect();
        vars.retain(|var| {
            var.as_var().is_some_and(|var| {
                var.is_named()
                    && var.flagged().is_none()
                    && var.stage() != Stage::OnEntry
                    && !stale.contains(&var)
            })
        });
        vars.truncate(2 * MOST_VARIABLES);

        // A variable that meets a member of a collection holds data, and no position.
        let pairs = net.transitions.rows().flat_map(|step| assignments(&step.statements));
        let pairs = pairs.map(|(var, value)| (var.term().clone(), value));
        let compared = tests.iter().filter_map(Term::as_comparison);
        let compared =
            compared.flat_map(|(_, a, b)| [(a.clone(), b.clone()), (b.clone(), a.clone())]);
        let data: Vec<Term> = pairs
            .chain(compared)
            .filter(|(_, other)| reads_member(other))
            .map(|(var, _)| var)
            .collect();
        let mut cursors: OrderedSet<Term> = vars
            .iter()
            .filter(|var| *var.ty() == Type::Int && !data.contains(var))
            .cloned()
            .collect();
        for (_, a, b) in tests.iter().filter_map(Term::as_comparison) {
            for side in
                [a, b].into_iter().filter(|side| *side.ty() == Type::Int && !reads_member(side))
            {
                let sum = Linear { constant: number(0), ..Linear::of(side) };
                let is_fresh = side.vars().iter().all(|var| !stale.contains(var));
                cursors.extend((sum.atoms.len() > 1 && is_fresh).then(|| sum.term()));
            }
        }
        cursors.truncate(MOST_VARIABLES);

        let flags =
            cut.found.written.iter().map(|var| var.term()).filter(|var| *var.ty() == Type::Bool);
        let marks = Term::subterms(tests.iter().chain(&goals)).into_iter().filter_map(|part| {
            let (_, var, mark) = part.as_comparison()?;
            let var = var.as_var().filter(|var| cut.found.written.contains(var))?;
            let mut values = assigned.iter().filter(|(own, _)| *own == var);
            let is_set =
                values.all(|(_, value)| !value.vars().contains(&var) && !reads_member(value));
            let start = cut.on_entry(&var);
            (is_set
                && var.ty().is_plain()
                && mark.as_value().is_some()
                && start.as_value().is_some())
            .then(|| var.term().equals(&start))
        });
        let mut switches: OrderedSet<Term> = flags.cloned().chain(marks).collect();
        switches.retain(|case| case.vars().iter().all(|var| !stale.contains(var)));
        let cases = switches.into_iter().take(3).flat_map(|case| [case.negated(), case]);
        Self {
            cut,
            goals,
            given: opened(&process.pre).conjuncts(),
            tests,
            assignments: assigned
                .iter()
                .map(|(var, value)| (var.clone(), value.substitute(&copies)))
                .collect(),
            vars: vars.into_iter().collect(),
            cursors: cursors.into_iter().collect(),
            stale,
            indices,
            cases: [Term::bool(true)].into_iter().chain(cases).collect(),
        }
    }

    /// The collections that the loop changes, each with what it was on entry.
    pub fn changing(&self) -> impl Iterator<Item = (&Term, Term)> {
        let collections = self.cut.found.written.iter().filter(|var| size(var.term()).is_some());
        let collections = collections.filter(|var| !self.stale.contains(var));
        collections.map(|var| (var.term(), self.cut.on_entry(var)))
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
        for (seq, entry) in self.changing().filter(|(seq, _)| is_seq(seq)) {
            let len = Data::Len.of([seq]);
            let whole =
                entry.args().first().filter(|inner| inner.ty() == seq.ty()).unwrap_or(&entry);
            let taken = Linear::difference(&Data::Len.of([whole]), &len).term();
            let is_same = |own: &Option<i64>| *own == Some(0);
            if !column(states, &taken).iter().all(is_same) {
                terms.push(len);
                terms.extend(whole.as_value().is_none().then_some(taken));
            }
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

/// Whether the value that `var` has in `state` may yet be read.
fn is_live(task: Task, graph: &ControlGraph, state: StateId, var: &Var) -> bool {
    let is_result =
        task.net.process.variables.iter().any(|own| own.is_result() && own.current == *var);
    let (mut pending, mut seen) = (vec![state], crate::logic::Set::default());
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

/// Whether `term` is true in each of `states`.
pub fn holds_in(states: &[State], term: &Term) -> bool {
    states.iter().all(|state| Evaluator::new(state).holds(term))
}

/// What the number `term` is in each of `states`, where it is whole and not huge.
pub fn column(states: &[State], term: &Term) -> Vec<Option<i64>> {
    let whole = |state| {
        let value = Evaluator::new(state).value(term).ok()?;
        let whole = value.as_number().filter(|own| own.is_integer())?;
        num_traits::ToPrimitive::to_i32(whole.numer()).map(i64::from)
    };
    states.iter().map(whole).collect()
}
