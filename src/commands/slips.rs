//! Small slips that a modeller could make, as edits of a net.

use crate::logic::{Op, Set, Substitution, Term, Value};
use crate::program::Statement;
use crate::system::{Net, Role, TransitionId};

pub struct Slip {
    pub at: TransitionId,
    pub description: String,
    /// The steps that change, each with its new guard and statements.
    edits: Vec<(TransitionId, Term, Vec<Statement>)>,
}

impl Slip {
    pub fn apply(&self, net: &mut Net) {
        for (step, guard, statements) in self.edits.iter().cloned() {
            (net.transitions[step].guard, net.transitions[step].statements) = (guard, statements);
        }
    }
}

/// What `part` could be mistyped as.
fn mistyped(part: &Term) -> Vec<Term> {
    let with = |op| vec![Term::app(op, part.args().to_vec())];
    match (part.as_app(), part.as_value()) {
        (Some((Op::Lt, _)), _) => with(Op::Le),
        (Some((Op::Le, _)), _) => with(Op::Lt),
        (Some((Op::Gt, _)), _) => with(Op::Ge),
        (Some((Op::Ge, _)), _) => with(Op::Gt),
        (Some((Op::Eq | Op::Ne, _)), _) | (_, Some(Value::Bool(_))) => vec![part.negated()],
        (Some((Op::AndThen, _)), _) => with(Op::OrElse),
        (Some((Op::OrElse, _)), _) => with(Op::AndThen),
        (Some((Op::Add, _)), _) => with(Op::Sub),
        (Some((Op::Sub | Op::Mul, _)), _) => with(Op::Add),
        (Some((Op::Div | Op::Divide, _)), _) => with(Op::Mul),
        (_, Some(Value::Number(_))) => vec![Term::binary(Op::Add, part, &Term::int(1))],
        _ => Vec::new(),
    }
}

fn changes(term: &Term) -> Vec<(Term, Term)> {
    Term::subterms([term])
        .into_iter()
        .flat_map(|part| mistyped(part).into_iter().map(|new| (part.clone(), new)))
        .collect()
}

/// `term` with `old` as `new`, and its negation too, so that an `else` stays the other half.
fn replaced(term: &Term, (old, new): &(Term, Term)) -> Term {
    let is_test = old.as_comparison().is_some();
    Substitution::new(|part| {
        if part == old {
            Some(new.clone())
        } else {
            (is_test && *part == old.negated()).then(|| new.negated())
        }
    })
    .apply(term)
}

/// The steps that surely follow `step`, up to where another flow comes in or a decision comes.
fn chain(net: &Net, step: TransitionId) -> impl Iterator<Item = TransitionId> {
    let next = |&step: &TransitionId| match net.transitions[step].gives.as_slice() {
        [only] => match net.places[*only].takers.as_slice() {
            [next]
                if matches!(net.transitions[*next].role, Role::Action | Role::Pass)
                    && net.transitions[*next].takes.len() == 1 =>
            {
                Some(*next)
            }
            _ => None,
        },
        _ => None,
    };
    std::iter::successors(next(&step), next).take(20)
}

fn assigns(net: &Net, step: TransitionId) -> bool {
    let statements = &net.transitions[step].statements;
    net.transitions[step].role == Role::Action
        && !statements.is_empty()
        && statements.iter().all(|statement| matches!(statement, Statement::Assign(..)))
}

pub fn slips(net: &Net) -> Vec<Slip> {
    let mut slips = Vec::new();
    let doing = |step: TransitionId, statements: Vec<Statement>| {
        (step, net.transitions[step].guard.clone(), statements)
    };
    for (id, step) in net.transitions.iter().filter(|(id, _)| !net.element_of(*id).in_call) {
        let place = &net.element_of(id).description;
        let mut add = |description: String, edits| slips.push(Slip { at: id, description, edits });
        if assigns(net, id) {
            add(format!("{place} dropped"), vec![doing(id, Vec::new())]);
            for (at, statement) in step.statements.iter().enumerate() {
                let Statement::Assign(var, value) = statement else { continue };
                for value in changes(value).iter().map(|change| replaced(value, change)) {
                    let mut statements = step.statements.clone();
                    statements.splice(at..=at, [Statement::Assign(var.clone(), value.clone())]);
                    add(
                        format!("`{} := {value}` in {place}", var.name()),
                        vec![doing(id, statements)],
                    );
                }
            }
            if let Some(next) = chain(net, id).find(|&next| assigns(net, next)) {
                let edits = vec![
                    doing(id, net.transitions[next].statements.clone()),
                    doing(next, step.statements.clone()),
                ];
                add(format!("{place} swapped with {}", net.element_of(next).description), edits);
            }
        }
        let Some(branch) = step.branch() else { continue };
        let siblings = || {
            step.takes
                .iter()
                .flat_map(|&place| &net.places[place].takers)
                .copied()
                .filter(|&other| net.transitions[other].branch().is_some())
        };
        for change in changes(&step.guard).iter().filter(|_| !step.guard.is(true)) {
            let edits = siblings()
                .map(|other| (other, replaced(&net.transitions[other].guard, change), Vec::new()))
                .collect();
            add(
                format!("`{}` for `{}` at {place}", replaced(&step.guard, change), step.guard),
                edits,
            );
        }
        for action in siblings()
            .filter(|&other| other != id)
            .flat_map(|other| chain(net, other))
            .filter(|&action| assigns(net, action))
        {
            let description = format!(
                "{} copied onto the branch [{}] of {place}",
                net.element_of(action).description,
                branch.text
            );
            add(description, vec![doing(id, net.transitions[action].statements.clone())]);
        }
    }
    // The two halves of a decision give each of its slips twice.
    let mut seen = Set::default();
    slips.retain(|slip| {
        slip.edits.iter().any(|(_, _, statements)| !statements.is_empty())
            || seen.insert(
                slip.edits
                    .iter()
                    .map(|(step, guard, _)| (*step, guard.clone()))
                    .collect::<Vec<_>>(),
            )
    });
    slips
}
