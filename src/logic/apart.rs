//! Which conditions exclude each other, as far as their text shows.

use super::{Bound, Number, Op, OrderedMap, Term, Value, number};

/// A number, or with -1 or 1 the point just below or above it.
type End = (Number, i8);

/// The lowest and the highest value that a condition allows. A missing one is no limit.
#[derive(Clone, Default)]
struct Range(Option<End>, Option<End>);

type Ranges = OrderedMap<Vec<(Term, Number)>, Range>;

/// The positions of `conditions` in groups, of two or more. Only two of one group can hold at once.
pub fn tangled(conditions: &[&Term]) -> Vec<Vec<usize>> {
    let mut names = super::OrderedSet::default();
    let mut position = |value: &Value| match value.as_number() {
        Some(number) => number.clone(),
        None => number(names.insert_full(value.clone()).0),
    };
    let all: Vec<Ranges> = conditions.iter().map(|own| ranges(own, &mut position)).collect();
    let (mut pending, mut groups) = (vec![Vec::from_iter(all.iter().enumerate())], Vec::new());
    while let Some(group) = pending.pop() {
        let [(_, first), _, ..] = group.as_slice() else { continue };
        let mut splits = first.keys().map(|subject| split(&group, subject));
        match splits.find(|parts| parts.len() > 1) {
            Some(parts) => pending.extend(parts),
            None => groups.push(group.iter().map(|(at, _)| *at).collect()),
        }
    }
    groups
}

fn ranges(condition: &Term, position: &mut impl FnMut(&Value) -> Number) -> Ranges {
    let mut all = Ranges::default();
    let mut narrow = |subject, Range(low, high)| {
        let Range(lowest, highest) = all.entry(subject).or_default();
        *lowest = lowest.take().max(low);
        *highest = highest.take().into_iter().chain(high).min();
    };
    for part in condition.conjuncts() {
        let bound = Bound::of(&part);
        if let Some(Bound { subject, op, limit }) = &bound
            && let Some(limit) = limit.as_value().map(&mut *position)
        {
            let end = |side| Some((limit.clone(), side));
            let range = match op {
                Op::Lt => Range(None, end(-1)),
                Op::Le => Range(None, end(0)),
                Op::Gt => Range(end(1), None),
                Op::Ge => Range(end(0), None),
                Op::Eq => Range(end(0), end(0)),
                _ => Range::default(),
            };
            narrow(subject.clone(), range);
        }
        // Whatever it is, it excludes its own opposite.
        if bound.is_none_or(|own| matches!(own.op, Op::Eq | Op::Ne)) {
            for (subject, truth) in [(part.negated(), 0), (part, 1)] {
                let end = Some((number(truth), 0));
                narrow(vec![(subject, number(1))], Range(end.clone(), end));
            }
        }
    }
    all
}

/// `group` cut wherever no member allows the values of `subject` on both sides.
fn split<'r>(
    group: &[(usize, &'r Ranges)],
    subject: &[(Term, Number)],
) -> Vec<Vec<(usize, &'r Ranges)>> {
    let ranged = group.iter().map(|&own| Some((own.1.get(subject)?, own)));
    let Some(mut ranged) = ranged.collect::<Option<Vec<_>>>() else { return Vec::new() };
    ranged.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0));
    let (mut parts, mut reached) = (Vec::<Vec<_>>::new(), None::<&End>);
    for (Range(low, high), member) in ranged {
        let is_past = low.as_ref().zip(reached).is_some_and(|(low, reached)| low > reached);
        match parts.last_mut() {
            Some(part) if !is_past => {
                part.push(member);
                reached = reached.zip(high.as_ref()).map(|(a, b)| a.max(b));
            }
            _ => {
                parts.push(vec![member]);
                reached = high.as_ref();
            }
        }
    }
    parts
}

/// Whether both only list values for one term, as in `x = 1 or x = 2`, and have none in common.
pub fn list_other_values(a: &Term, b: &Term) -> bool {
    fn listed(term: &Term) -> impl Iterator<Item = Option<(&Term, &Value)>> {
        let options = match term.as_app() {
            Some((Op::Or | Op::OrElse, options)) => options,
            _ => std::slice::from_ref(term),
        };
        options.iter().map(|option| match option.as_app()? {
            (Op::Eq, [subject, value]) => Some((subject, value.as_value()?)),
            _ => None,
        })
    }
    listed(a).all(|a| listed(b).all(|b| a.zip(b).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1)))
}
