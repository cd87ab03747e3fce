//! A finite range for a variable that is bound over a whole type.

use super::{Binder, Collection, Data, Map, Op, Stage, Term, Type, Value, Var};

/// Conditions that are all true wherever `term` is `truth`. Where one is false, `term` is not.
fn necessary(var: &Term, term: &Term, truth: bool, found: &mut Vec<Term>) {
    crate::base::deep(|| match (term.as_app(), truth) {
        (Some((Op::And, parts)), true) | (Some((Op::Or, parts)), false) => {
            parts.iter().for_each(|part| necessary(var, part, truth, found))
        }
        (Some((Op::AndThen, parts)), true) | (Some((Op::OrElse, parts)), false) => {
            for part in parts {
                necessary(var, part, truth, found);
                // A later bound does not keep this part from being evaluated.
                if part.is_defined().free().contains(var) {
                    break;
                }
            }
        }
        (Some((Op::Implies, [given, then])), false) => {
            necessary(var, given, true, found);
            necessary(var, then, false, found);
        }
        (Some((Op::Not, [inner])), _) => necessary(var, inner, !truth, found),
        (Some((Op::Bind(Binder::ForSome), [inner, body])), true)
        | (Some((Op::Bind(Binder::ForAll), [inner, body])), false) => {
            // Two quantifiers may share a name, and still have different witnesses.
            let own = Var::new("witness", inner.ty(), Stage::Bound(u32::MAX - found.len() as u32));
            found.push(Term::bool(true));
            let renamed = Map::from_iter(inner.as_var().map(|inner| (inner, own.term().clone())));
            necessary(var, &body.substitute(&renamed), truth, found)
        }
        _ => found.push(if truth { term.clone() } else { term.negated() }),
    })
}

/// A set outside which no value of `var` makes `body` come out as `truth`.
pub fn finite_range(var: &Term, body: &Term, truth: bool) -> Option<Term> {
    let mut conditions = Vec::new();
    necessary(var, body, truth, &mut conditions);
    // A bound that may be undefined is the last resort.
    conditions.sort_by_cached_key(|condition| !condition.is_defined().is(true));
    let is_known = |term: &Term| term.free().iter().all(|free| free.level() < var.level());
    let direct = conditions.iter().find_map(|condition| match condition.as_app()? {
        (Op::Data(Data::Member), [member, set]) if member == var && is_known(set) => {
            Some(set.clone())
        }
        (Op::Eq, [side, value] | [value, side]) if side == var && is_known(value) => {
            Some(Term::listed(Collection::Set, [value.clone()]))
        }
        _ => None,
    });
    // `i < j and j <= n` bounds `i` as well.
    let bound = |upper: bool| {
        let mut reached = vec![var];
        for _ in 0..4 {
            let beyond = conditions.iter().filter_map(Term::as_comparison).filter_map(
                |(op, left, right)| {
                    let (near, far) = match (op, upper) {
                        (Op::Lt | Op::Le, true) | (Op::Gt | Op::Ge, false) => (left, right),
                        (Op::Lt | Op::Le, false) | (Op::Gt | Op::Ge, true) => (right, left),
                        _ => return None,
                    };
                    reached.contains(&near).then_some(far)
                },
            );
            reached = beyond.collect();
            if let Some(&known) = reached.iter().find(|far| is_known(far)) {
                return Some(known.floored());
            }
        }
        None
    };
    let range = direct.or_else(|| {
        Some(Data::Range.of([&bound(false).filter(|_| *var.ty() == Type::Int)?, &bound(true)?]))
    })?;
    if range.is_defined().is(true) {
        return Some(range);
    }
    // In `n > 0 and i <= 2 div n`, the first part protects the bound.
    let excluded = Term::and(conditions.iter().filter(|condition| is_known(condition)).cloned())
        .negated()
        .is_true();
    Some(excluded.choose(&Term::value(Value::set([])), &range))
}
