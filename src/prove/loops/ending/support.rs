//! The invariants that an argument about a single pass needs.
//!
//! Such a pass knows nothing of the way to its loop, so these speak of unchanged variables too.

use super::clues::{Clues, is_small};
use super::pass::{Pass, is_at};
use crate::logic::{Linear, Map, Op, OrderedSet, Stage, Substitution, Symbol, Term, Var};
use crate::prove::loops::invariants::Invariants;
use crate::prove::task::Task;
use crate::solver::is_hard;
use crate::symbolic::{CutLoop, Summary};

const MOST_VARIABLES: usize = 8;
const MOST_CONDITIONS: usize = 24;

/// Signs and orders of the variables that the loop reads, and what was tested on the way to it.
pub fn proposals(task: Task, summary: &Summary, known: &Invariants, cut: &CutLoop) -> Vec<Term> {
    let around = || summary.cuts.iter().filter(|other| other.found.holds(cut.found.head));
    let steps = || around().flat_map(|other| &other.found.steps);
    let guarded = steps().flat_map(|&step| task.net.transitions[step].guard.vars());
    let read = steps().flat_map(|&step| task.net.transitions[step].read());
    let vars: OrderedSet<Var> = guarded.chain(read).filter(|var| var.flagged().is_none()).collect();
    let mut found = OrderedSet::default();
    let numbers = || vars.iter().filter(|var| var.ty().is_numeric()).take(MOST_VARIABLES);
    for (at, var) in numbers().enumerate() {
        let pairs = numbers().take(at).flat_map(|other| {
            [Op::Sub, Op::Add].map(|op| Term::binary(op, var.term(), other.term()))
        });
        for sum in [var.term().clone()].into_iter().chain(pairs).map(|sum| Linear::of(&sum)) {
            found.extend([Op::Ge, Op::Gt, Op::Le, Op::Lt].map(|op| sum.compared(op)));
        }
        let limits = [(Op::Ne, 0), (Op::Gt, 1), (Op::Lt, -1)];
        found.extend(limits.map(|(op, limit)| Term::binary(op, var.term(), &Term::int(limit))));
    }
    let mut names = Map::default();
    for var in &vars {
        let value = cut.entry.value(var);
        if value.as_value().is_none() {
            names.entry(value).or_insert_with(|| var.term().clone());
        }
    }
    let mut named = Substitution::new(|part| names.get(part).cloned());
    for var in vars.iter().filter(|var| var.ty().is_plain()).take(2 * MOST_VARIABLES) {
        let value = cut.entry.value(var);
        let value = match value.as_app() {
            Some((op, args))
                if value.free().is_empty() && !value.has_data() && is_small(&value) =>
            {
                Term::app(op, args.iter().map(|arg| named.apply(arg)))
            }
            _ => named.apply(&value),
        };
        if value != *var.term() {
            found.insert(var.term().equals(&value));
        }
    }
    let way = cut.entry.reach.both(&task.net.process.valid_inputs());
    let tests = Term::subterms([&way]).into_iter().filter(|part| part.as_comparison().is_some());
    let tests = tests.rev().take(MOST_CONDITIONS).flat_map(|test| [test.clone(), test.negated()]);
    let conditions = way.conjuncts().into_iter().rev().take(MOST_CONDITIONS).chain(tests);
    found.extend(conditions.filter(is_small).map(|condition| named.apply(&condition)));
    let outer = around().filter(|other| other.depth < cut.depth);
    found.extend(outer.flat_map(|other| known.of(other).conjuncts()).filter(is_lasting));
    found.retain(|proposal| {
        !proposal.has_data()
            && proposal.vars().iter().all(|var| !matches!(var.stage(), Stage::Fresh(_)))
    });
    found.into_iter().collect()
}

/// Whether `fact` means the same at every head.
fn is_lasting(fact: &Term) -> bool {
    fact.vars().iter().all(|var| var.stage() != Stage::OnEntry)
}

/// `pass`, of the loop `cut`, with those of the `invariants` that bear on its guards.
pub fn supported(
    task: Task,
    summary: &Summary,
    invariants: &Invariants,
    cut: &CutLoop,
    pass: &Pass,
) -> Pass {
    let relevant = Clues::new(pass, &[&pass.goes]).vars;
    // An input that the loop does not change is one number, and should not count as two.
    let mut inputs = Map::default();
    for var in relevant.iter().filter(|var| !cut.changes(var.term())) {
        let initial = cut.entry.value(var).as_var();
        let initial = initial.filter(|own| matches!(own.stage(), Stage::Given | Stage::Old));
        inputs.extend(initial.map(|own| (own, var.term().clone())));
    }
    // Products make every query dear. One that the loop does not change can count as a variable.
    let mut fixed = OrderedSet::default();
    let mut plain = Substitution::new(|part: &Term| {
        let is_product = matches!(part.as_app(), Some((Op::Mul | Op::Power, _))) && is_hard(part);
        let is_fixed =
            is_product && part.free().is_empty() && pass.after(part) == *part && is_lasting(part);
        is_fixed.then(|| {
            let scope = fixed.insert_full(part.clone()).0 as u32;
            let named = Var::new(&task.net.show(part), part.ty(), Stage::Current);
            Var::of(Symbol { scope, ..named.symbol().clone() }, part.ty()).term().clone()
        })
    });
    let is_linear = !is_hard(&pass.times(2, task.symbols).goes);
    let at_head = |(at, head)| {
        let own = summary.cuts.iter().find(|own| own.found.head == head);
        let facts = own.map_or(Term::bool(true), |own| invariants.of(own));
        let mut facts = facts.both(&task.net.process.valid_inputs()).conjuncts();
        facts.retain(|fact| (at == 0 || is_lasting(fact)) && !(fact.has_data() && is_hard(fact)));
        let mut facts: Vec<Term> = facts.iter().map(|fact| fact.substitute(&inputs)).collect();
        if is_linear {
            facts =
                facts.iter().map(|fact| plain.apply(fact)).filter(|fact| !is_hard(fact)).collect();
        }
        let is_idle = |var: &Var| pass.next.contains_key(var) && !relevant.contains(var);
        facts.retain(|fact| !fact.vars().iter().any(is_idle));
        let touches =
            |fact: &Term, vars: &OrderedSet<Var>| fact.vars().iter().any(|var| vars.contains(var));
        let near = facts.iter().filter(|fact| touches(fact, &relevant)).flat_map(Term::vars);
        let near: OrderedSet<Var> = near.collect();
        let facts = Term::and(facts.into_iter().filter(|fact| touches(fact, &near)));
        if pass.heads.len() > 1 { is_at(at).both(&facts) } else { facts }
    };
    let pass = Pass { known: pass.known.substitute(&inputs), ..pass.clone() };
    pass.knowing(&Term::or(pass.heads.iter().copied().enumerate().map(at_head)))
}
