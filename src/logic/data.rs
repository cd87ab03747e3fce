//! The operators on sets, sequences and maps. One entry defines each for the type checker, the
//! evaluator and the solver.

use num_traits::ToPrimitive;

use super::Binder::{self, Filter, Flat, ForAll, ForSome, MapOf, SeqOf};
use super::{Collection, Op, Stop, Term, Type, Value};
use crate::base::limits::MEMBERS;

/// `types` gives the result's type, unless the operands do not fit. `value` computes the result,
/// and must be undefined exactly where `needs` is false. `means` says the same in simpler
/// operators; the solver knows the few that have none.
macro_rules! operators {
    ($($op:ident $name:literal ($($arg:ident),*) {
        types: $types:expr, value: $value:expr, $(needs: $needs:expr,)? $(means: $means:expr,)?
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Data { $($op,)* }

        #[allow(unused_variables, reason = "an entry need not use each operand in each part")]
        impl Data {
            pub const ALL: &[Self] = &[$(Self::$op,)*];

            /// What it is called in a specification; empty where it has a notation of its own.
            pub fn name(self) -> &'static str { match self { $(Self::$op => $name,)* } }

            pub fn operands(self) -> &'static [&'static str] { match self { $(Self::$op => &[$(stringify!($arg)),*],)* } }

            pub fn result_type(self, types: &[Type]) -> Option<Type> {
                match (self, types) { $((Self::$op, [$($arg),*]) => Some($types),)* _ => None }
            }

            pub(super) fn value(self, values: &[Value]) -> Result<Value, Stop> {
                match (self, values) { $((Self::$op, [$($arg),*]) => Ok($value),)* _ => Err(TOO_MANY) }
            }

            pub(super) fn domain(self, terms: &[Term]) -> Term {
                match (self, terms) { $((Self::$op, [$($arg),*]) => Term::and([$($needs)?]),)* _ => Term::bool(false) }
            }

            pub fn meaning(self, terms: &[Term]) -> Option<Term> {
                match (self, terms) { $((Self::$op, [$($arg),*]) => [$($means)?].into_iter().next(),)* _ => None }
            }
        }
    };
}

use Data::*;

operators! {
    Member "" (x, set) {
        types: comparable(x, &of_set(set)?)?,
        value: Value::Bool(has(set, x)),
    }
    Card "card" (set) {
        types: of_set(set).and(Some(Type::Int))?,
        value: Value::int(set.parts().len()),
    }
    Range "" (low, high) {
        types: Type::set(whole(low).and(whole(high))?),
        value: Value::Set(numbers(low, high)?.into()),
        needs: Type::Int.admits(low).both(&Type::Int.admits(high)),
    }
    Power "power" (set) {
        types: Type::set(Type::set(of_set(set)?)),
        value: subsets(set.parts())?,
    }
    Only "" (set) {
        types: of_set(set)?,
        value: match set.parts() { [only] => only.clone(), _ => undefined("there is not exactly one")? },
        needs: One.of([set]),
    }
    Get "get" (set) {
        types: of_set(set)?,
        value: set.parts().first().ok_or(Stop::undefined("the set is empty"))?.clone(),
        needs: Term::binary(Op::Ne, set, &Term::value(Value::set([]))),
    }
    One "" (set) {
        types: of_set(set).and(Some(Type::Bool))?,
        value: Value::Bool(set.parts().len() == 1),
        means: ForSome.over("x", set, &[], &|x| ForAll.over("y", set, &[x], &|y| x.equals(y))),
    }
    Union "union" (set, other) {
        types: Type::set(of_set(set)?.join(&of_set(other)?)?),
        value: Value::set(all(&[set.clone(), other.clone()])?),
        means: Dunion.of([&Term::listed(Collection::Set, [set.clone(), other.clone()])]),
    }
    Inter "inter" (set, other) {
        types: Type::set(of_set(set)?.join(&of_set(other)?)?),
        value: Value::set(set.parts().iter().filter(|x| has(other, x)).cloned()),
        means: Filter.over("x", set, &[other], &|x| Member.of([x, other])),
    }
    Diff "diff" (set, other) {
        types: Type::set(of_set(set)?.join(&of_set(other)?)?),
        value: Value::set(set.parts().iter().filter(|x| !has(other, x)).cloned()),
        means: Filter.over("x", set, &[other], &|x| Member.of([x, other]).negated()),
    }
    Subset "subset" (set, other) {
        types: comparable(&of_set(set)?, &of_set(other)?)?,
        value: Value::Bool(set.parts().iter().all(|x| has(other, x))),
        means: ForAll.over("x", set, &[other], &|x| Member.of([x, other])),
    }
    Psubset "psubset" (set, other) {
        types: comparable(&of_set(set)?, &of_set(other)?)?,
        value: Value::Bool(set != other && set.parts().iter().all(|x| has(other, x))),
        means: Subset.of([set, other]).both(&Subset.of([other, set]).negated()),
    }
    Dunion "dunion" (sets) {
        types: Type::set(of_set(&of_set(sets)?)?),
        value: Value::set(all(sets.parts())?),
        means: Flat.over("s", sets, &[], &Term::clone),
    }
    Dinter "dinter" (sets) {
        types: Type::set(of_set(&of_set(sets)?)?),
        value: match sets.parts() {
            [] => undefined("there is no set to intersect")?,
            [first, rest @ ..] => Value::set(first.parts().iter().filter(|x| rest.iter().all(|set| has(set, x))).cloned()),
        },
        needs: Term::binary(Op::Ne, sets, &Term::value(Value::set([]))),
        means: Filter.over("x", &Dunion.of([sets]), &[], &|x| ForAll.over("s", sets, &[x], &|s| Member.of([x, s]))),
    }

    At "" (whole_of, key) {
        types: of_keyed(whole_of, key)?,
        value: looked_up(whole_of, key)?.clone(),
        needs: Member.of([key, &keys(whole_of)]),
    }
    Put "" (whole_of, key, new) {
        types: match (whole_of, of_keyed(whole_of, key)?.join(new)?) {
            (Type::Seq(_), member) => Type::seq(member),
            (_, member) => Type::map(whole_of.key().join(key)?, member),
        },
        value: put(whole_of, key, new)?,
        needs: if is_seq(whole_of) { Member.of([key, &keys(whole_of)]) } else { Term::bool(true) },
        means: match is_seq(whole_of) {
            true => SeqOf.over("i", &keys(whole_of), &[key, new], &|i| i.equals(key).choose(new, &At.of([whole_of, i]))),
            false => Override.of([whole_of, &Term::listed(Collection::Map, [key.clone(), new.clone()])]),
        },
    }
    Len "len" (seq) {
        types: of_seq(seq).and(Some(Type::Int))?,
        value: Value::int(seq.parts().len()),
    }
    Dconc "dconc" (seqs) {
        types: Type::seq(of_seq(&of_seq(seqs)?)?),
        value: Value::seq(all(seqs.parts())?),
    }
    Inds "inds" (seq) {
        types: of_seq(seq).and(Some(Type::set(Type::Int)))?,
        value: Value::set((1..=seq.parts().len()).map(Value::int)),
        means: up_to(&Len.of([seq])),
    }
    Elems "elems" (seq) {
        types: Type::set(of_seq(seq)?),
        value: Value::set(seq.parts().iter().cloned()),
        means: image(&Inds.of([seq]), &|i| At.of([seq, i])),
    }
    Hd "hd" (seq) {
        types: of_seq(seq)?,
        value: seq.parts().first().ok_or(EMPTY)?.clone(),
        needs: Term::binary(Op::Ge, &Len.of([seq]), &Term::int(1)),
        means: At.of([seq, &Term::int(1)]),
    }
    Tl "tl" (seq) {
        types: Type::seq(of_seq(seq)?),
        value: Value::seq(seq.parts().split_first().ok_or(EMPTY)?.1.to_vec()),
        needs: Term::binary(Op::Ge, &Len.of([seq]), &Term::int(1)),
        means: Slice.of([seq, &Term::int(2), &Len.of([seq])]),
    }
    Conc "conc" (seq, other) {
        types: Type::seq(of_seq(seq)?.join(&of_seq(other)?)?),
        value: Value::seq(all(&[seq.clone(), other.clone()])?),
        means: Dconc.of([&Term::listed(Collection::Seq, [seq.clone(), other.clone()])]),
    }
    Slice "" (seq, first, last) {
        types: Type::seq(whole(first).and(whole(last)).and(of_seq(seq))?),
        value: {
            let part = index(first).zip(index(last)).and_then(|(first, last)| seq.parts().get(first.checked_sub(1)?..last));
            Value::seq(part.ok_or(Stop::undefined("the positions are not within the sequence"))?.to_vec())
        },
        needs: Term::and([
            Type::Nat.admits(first),
            Type::Int.admits(last),
            Term::binary(Op::Le, first, &shifted(last, &Term::int(2))),
            Term::binary(Op::Le, last, &Len.of([seq])),
        ]),
        means: SeqOf.over("i", &up_to(&span(first, last)), &[seq], &|i| At.of([seq, &shifted(i, first)])),
    }
    Upto "" (low, high) {
        types: Type::seq(whole(low).and(whole(high))?),
        value: Value::seq(numbers(low, high)?),
        needs: Type::Int.admits(low).both(&Type::Int.admits(high)),
        means: SeqOf.over("i", &up_to(&span(low, high)), &[low], &|i| shifted(i, &low.floored())),
    }

    Dom "dom" (map) {
        types: Type::set(of_map(map)?.0),
        value: Value::Set(map.pairs().iter().map(|(key, _)| key.clone()).collect()),
    }
    Rng "rng" (map) {
        types: Type::set(of_map(map)?.1),
        value: Value::set(map.pairs().iter().map(|(_, value)| value.clone())),
        means: image(&Dom.of([map]), &|k| At.of([map, k])),
    }
    Override "override" (map, other) {
        types: of_map(map).and(of_map(other)).and(map.join(other))?,
        value: Value::map(map.pairs().iter().chain(other.pairs()).cloned()),
        means: MapOf.over("k", &Union.of([&Dom.of([map]), &Dom.of([other])]), &[], &|k| {
            Member.of([k, &Dom.of([other])]).choose(&At.of([other, k]), &At.of([map, k]))
        }),
    }
    Domrt "domrt" (set, map) {
        types: comparable(&of_set(set)?, &of_map(map)?.0).and(Some(map.clone()))?,
        value: Value::map(map.pairs().iter().filter(|(key, _)| has(set, key)).cloned()),
        means: restricted(map, &Inter.of([&Dom.of([map]), set])),
    }
    Domrb "domrb" (set, map) {
        types: comparable(&of_set(set)?, &of_map(map)?.0).and(Some(map.clone()))?,
        value: Value::map(map.pairs().iter().filter(|(key, _)| !has(set, key)).cloned()),
        means: restricted(map, &Diff.of([&Dom.of([map]), set])),
    }
    Rngrt "rngrt" (map, set) {
        types: comparable(&of_set(set)?, &of_map(map)?.1).and(Some(map.clone()))?,
        value: Value::map(map.pairs().iter().filter(|(_, value)| has(set, value)).cloned()),
        means: restricted(map, &leading_to(map, set)),
    }
    Rngrb "rngrb" (map, set) {
        types: comparable(&of_set(set)?, &of_map(map)?.1).and(Some(map.clone()))?,
        value: Value::map(map.pairs().iter().filter(|(_, value)| !has(set, value)).cloned()),
        means: Domrb.of([&leading_to(map, set), map]),
    }
    Comp "comp" (map, then) {
        types: comparable(&of_map(map)?.1, &of_map(then)?.0).and(Some(Type::map(map.key(), then.member())))?,
        value: Value::map(map.pairs().iter().filter_map(|(key, value)| Some((key.clone(), looked_up(then, value).ok()?.clone())))),
        means: MapOf.over("k", &leading_to(map, &Dom.of([then])), &[], &|k| At.of([then, &At.of([map, k])])),
    }
    Inverse "inverse" (map) {
        types: Type::map(of_map(map)?.1, map.key()),
        value: functional(map.pairs().iter().map(|(key, value)| (value.clone(), key.clone())).collect(), "two keys have the same value")?,
        needs: ForAll.over("j", &Dom.of([map]), &[], &|j| {
            ForAll.over("k", &Dom.of([map]), &[j], &|k| At.of([map, j]).equals(&At.of([map, k])).implies(&j.equals(k)))
        }),
        means: MapOf.over("v", &Rng.of([map]), &[], &|v| Only.of([&leading_to(map, &single(v))])),
    }
    Pairs "" (pairs) {
        types: match of_set(pairs)?.parts() { [key, value] => Type::map(key.clone(), value.clone()), _ => None? },
        value: functional(pairs.parts().iter().filter_map(|pair| Some((pair.parts().first()?.clone(), pair.parts().last()?.clone()))).collect(), "one key gets two values")?,
        needs: ForAll.over("p", pairs, &[], &|p| ForAll.over("q", pairs, &[p], &|q| field(p, 0).equals(&field(q, 0)).implies(&p.equals(q)))),
        means: MapOf.over("k", &image(pairs, &|p| field(p, 0)), &[], &|k| {
            field(&Only.of([&Filter.over("p", pairs, &[k], &|p| field(p, 0).equals(k))]), 1)
        }),
    }
}

impl Term {
    /// The number of its members or keys, if it is a collection.
    pub fn size(&self) -> Option<Self> {
        match self.ty() {
            Type::Seq(_) => Some(Len.of([self])),
            Type::Set(_) => Some(Card.of([self])),
            Type::Map(_) => Some(Card.of([&Dom.of([self])])),
            _ => None,
        }
    }
}

impl Data {
    pub fn of<const N: usize>(self, operands: [&Term; N]) -> Term {
        Term::app(Op::Data(self), operands.map(Term::clone))
    }
}

fn of_set(ty: &Type) -> Option<Type> {
    matches!(ty, Type::Set(_) | Type::Any).then(|| ty.member())
}

fn of_seq(ty: &Type) -> Option<Type> {
    matches!(ty, Type::Seq(_) | Type::Any).then(|| ty.member())
}

fn of_map(ty: &Type) -> Option<(Type, Type)> {
    matches!(ty, Type::Map(_) | Type::Any).then(|| (ty.key(), ty.member()))
}

fn of_keyed(ty: &Type, key: &Type) -> Option<Type> {
    comparable(&ty.key(), key).and(of_seq(ty).or(of_map(ty).map(|(_, value)| value)))
}

fn whole(ty: &Type) -> Option<Type> {
    ty.overlaps(&Type::Int).then_some(Type::Int)
}

fn comparable(a: &Type, b: &Type) -> Option<Type> {
    a.join(b).and(Some(Type::Bool))
}

const TOO_MANY: Stop = Stop::Beyond("a collection of more than 200,000 members");
const EMPTY: Stop = Stop::undefined("the sequence is empty");

fn undefined(cause: &'static str) -> Result<Value, Stop> {
    Err(Stop::undefined(cause))
}

fn has(set: &Value, member: &Value) -> bool {
    set.parts().binary_search(member).is_ok()
}

fn index(value: &Value) -> Option<usize> {
    value.as_number().filter(|number| number.is_integer())?.to_usize()
}

fn all(collections: &[Value]) -> Result<Vec<Value>, Stop> {
    let members = || collections.iter().flat_map(Value::parts);
    members().nth(MEMBERS).map_or_else(|| Ok(members().cloned().collect()), |_| Err(TOO_MANY))
}

fn numbers(low: &Value, high: &Value) -> Result<Vec<Value>, Stop> {
    let ends = low
        .as_number()
        .zip(high.as_number())
        .filter(|(low, high)| low.is_integer() && high.is_integer());
    let (low, high) = ends.ok_or(Stop::undefined("an end is not a whole number"))?;
    let count = if high < low {
        Some(0)
    } else {
        (high.numer() - low.numer() + 1u8).to_usize().filter(|&count| count <= MEMBERS)
    };
    Ok((0..count.ok_or(TOO_MANY)?).map(|at| Value::int(low.numer() + at)).collect())
}

fn subsets(members: &[Value]) -> Result<Value, Stop> {
    let count = (members.len() < MEMBERS.ilog2() as usize)
        .then(|| 1usize << members.len())
        .ok_or(TOO_MANY)?;
    Ok(Value::set((0..count).map(|bits| {
        Value::Set(
            members
                .iter()
                .enumerate()
                .filter(|(at, _)| bits >> at & 1 == 1)
                .map(|(_, member)| member.clone())
                .collect(),
        )
    })))
}

fn looked_up<'a>(whole: &'a Value, key: &Value) -> Result<&'a Value, Stop> {
    match whole {
        Value::Map(pairs) => {
            let found = pairs
                .binary_search_by(|(known, _)| known.cmp(key))
                .ok()
                .and_then(|at| pairs.get(at));
            found.map(|(_, value)| value).ok_or(Stop::undefined("the map has no such key"))
        }
        _ => index(key)
            .and_then(|at| whole.parts().get(at.checked_sub(1)?))
            .ok_or(Stop::undefined("the index is out of range")),
    }
}

fn put(whole: &Value, key: &Value, new: &Value) -> Result<Value, Stop> {
    if let Value::Map(pairs) = whole {
        return Ok(Value::map(pairs.iter().cloned().chain([(key.clone(), new.clone())])));
    }
    looked_up(whole, key)?;
    Ok(Value::seq(
        (1..)
            .zip(whole.parts())
            .map(|(at, old)| if Some(at) == index(key) { new } else { old })
            .cloned(),
    ))
}

/// The map of `pairs`, unless two of them give one key different values.
pub(super) fn functional(pairs: Vec<(Value, Value)>, cause: &'static str) -> Result<Value, Stop> {
    let map = Value::map(pairs.iter().cloned());
    if pairs.iter().all(|(key, value)| looked_up(&map, key) == Ok(value)) {
        Ok(map)
    } else {
        undefined(cause)
    }
}

fn is_seq(term: &Term) -> bool {
    matches!(term.ty(), Type::Seq(_))
}

fn keys(term: &Term) -> Term {
    if is_seq(term) { Inds } else { Dom }.of([term])
}

fn single(member: &Term) -> Term {
    Term::listed(Collection::Set, [member.clone()])
}

fn field(record: &Term, at: usize) -> Term {
    Term::app(Op::Field(at), [record.clone()])
}

fn up_to(last: &Term) -> Term {
    Range.of([&Term::int(1), last])
}

/// The number that is `at` places into those from `first` on, counting from 1.
fn shifted(at: &Term, first: &Term) -> Term {
    Term::binary(Op::Add, at, &Term::binary(Op::Sub, first, &Term::int(1)))
}

fn span(first: &Term, last: &Term) -> Term {
    Term::binary(Op::Sub, last, &Term::binary(Op::Sub, first, &Term::int(1)))
}

/// INVARIANT: `of` uses no open term but those in `set`.
fn image(set: &Term, of: &dyn Fn(&Term) -> Term) -> Term {
    Binder::Flat.over("x", set, &[], &|x| single(&of(x)))
}

fn restricted(map: &Term, keys: &Term) -> Term {
    MapOf.over("k", keys, &[map], &|k| At.of([map, k]))
}

/// The keys of `map` whose values are in `set`.
fn leading_to(map: &Term, set: &Term) -> Term {
    Filter.over("k", &Dom.of([map]), &[set], &|k| Member.of([&At.of([map, k]), set]))
}
