//! The sizes of sets.

use super::collections::lookup;
use super::handles::{Arguments, erased, scalar_type};
use super::instances::instance;
use super::{Keys, Lowered, Lowering, Scope, at_most, one_if, sum};
use crate::logic::{Binder, Data, Op, Stage, Substitution, Term, Type, Var};

impl Lowering {
    /// `members`, each counting only if no earlier one is the same.
    pub(super) fn distinct(&mut self, members: &[(Term, Lowered)]) -> Vec<(Term, Lowered)> {
        const MOST: usize = 1_000;
        self.work += members.len().pow(2) / 2;
        if members.len() > MOST {
            self.lost = true;
            return Vec::new();
        }
        let first = |(at, (when, member)): (usize, &(Term, Lowered))| {
            let earlier = members
                .iter()
                .take(at)
                .map(|(counts, other)| counts.both(&self.equal(other, member)));
            (when.both(&Term::or(earlier).negated()), member.clone())
        };
        members.iter().enumerate().map(first).collect()
    }

    /// How many of the keys of `few` are in `other`, if it has a fixed number of places for them.
    fn shared(&mut self, few: &Lowered, other: &Lowered) -> Option<Term> {
        let members = self.finite(&few.keys())?;
        Some(self.distinct(&members).iter().fold(Term::int(0), |count, (when, member)| {
            sum(&count, &one_if(&when.both(&self.has(other, member))))
        }))
    }

    /// The number of keys of `collection`.
    pub(super) fn count(&mut self, collection: &Lowered) -> Term {
        let keys = collection.keys();
        match (self.finite(&keys), &keys.count) {
            (Some(members), _) => self
                .distinct(&members)
                .iter()
                .fold(Term::int(0), |count, (when, _)| sum(&count, &one_if(when))),
            (_, Some(count)) => self.ask(count, &Lowered::Blank).number(),
            _ => self.boxed_count(collection),
        }
    }

    /// The count as a function of the set's handle, so that equal sets have equal counts.
    fn boxed_count(&mut self, collection: &Lowered) -> Term {
        let Some(many) = collection.many() else { return Term::int(0) };
        let ty = Type::set(many.ty.key());
        let set = if many.at.is_none() {
            collection.clone()
        } else {
            Lowered::set(&ty, many.keys.clone())
        };
        let arguments = self.arguments(&set, &ty);
        self.unknown_count(&format!("card {:?}", erased(&ty)), &arguments, &many.keys)
    }

    pub(super) fn unknown_count(&mut self, name: &str, arguments: &Arguments, keys: &Keys) -> Term {
        let (count, zero) = (self.opaque(name, arguments, &Type::Int), Term::int(0));
        self.note(&count, &at_most(&zero, &count));
        // Under a quantifier this would cost more than it gives.
        if count.free().is_empty() {
            let is_empty = self.all(keys, |_, _| Term::bool(false));
            self.note(&count, &count.equals(&zero).equals(&is_empty));
        }
        count
    }

    /// `result`, which is `data` of `a` and `b`, with its size from theirs.
    pub(super) fn with_count(
        ty: &Type,
        data: Data,
        result: &Lowered,
        a: Lowered,
        b: Lowered,
    ) -> Lowered {
        let common_type = ty.clone();
        let count = lookup(move |this, _| {
            let common = this.shared(&a, &b).or_else(|| this.shared(&b, &a)).unwrap_or_else(|| {
                let other = b.clone();
                let common = this.boxed_count(&Lowered::set(
                    &common_type,
                    a.keys().filtered(move |this, key| this.has(&other, key)),
                ));
                let fact =
                    at_most(&common, &this.count(&a)).both(&at_most(&common, &this.count(&b)));
                this.note(&common, &fact);
                common
            });
            Lowered::Scalar(match data {
                Data::Union => {
                    Term::binary(Op::Sub, &sum(&this.count(&a), &this.count(&b)), &common)
                }
                Data::Diff => Term::binary(Op::Sub, &this.count(&a), &common),
                _ => common,
            })
        });
        Lowered::set(ty, Keys { count: Some(count), ..result.keys() })
    }

    /// The size of a filtered set from what it was before one member came or went, or was overwritten.
    fn recounted(&mut self, set: &Term, scope: &Scope) -> Option<Term> {
        let (Binder::Filter, var, Some(range), body) = set.as_binder()? else { return None };
        let filter = |range: &Term, body: &Term| {
            Binder::Filter.binding(&var.as_var()?, Some(range.clone()), body.clone()).into()
        };
        let (key, before): (&Term, Option<Term>) = match range.as_app()? {
            (Op::Data(Data::Union | Data::Diff), [old, one])
                if let Some((Op::Listed(_), [member])) = one.as_app()
                    && old.ty() == range.ty() =>
            {
                (member, filter(old, body))
            }
            _ => {
                // INVARIANT: only the member at `var` is exchanged, so no other number fares differently.
                let parts = Term::all_subterms([body]);
                let (seq, op, args) = parts.iter().find_map(|part| match part.as_app()? {
                    (Op::Data(Data::At), [seq, at]) if at == var && seq.free().is_empty() => {
                        let (op, args) = seq.as_app()?;
                        let is_update = matches!(op, Op::If | Op::Data(Data::Put));
                        (is_update && matches!(seq.ty(), Type::Seq(_))).then_some((seq, op, args))
                    }
                    _ => None,
                })?;
                let with = |old: &Term| {
                    let (member, rebinds) = (Data::At.of([seq, var]), |part: &Term| {
                        part.as_binder().is_some_and(|(_, own, ..)| own == var)
                    });
                    let mut renaming = Substitution::new(|part: &Term| match *part == member {
                        true => Some(Data::At.of([old, var])),
                        false => rebinds(part).then(|| part.clone()),
                    });
                    let body = renaming.apply(body);
                    let range = if *range == Data::Inds.of([seq]) {
                        Data::Inds.of([old])
                    } else {
                        range.clone()
                    };
                    filter(&range, &body).filter(|_| old.ty() == seq.ty())
                };
                match (op, args) {
                    (Op::If, [test, a, b]) => {
                        let [a, b] = [with(a)?, with(b)?].map(|own| Data::Card.of([&own]));
                        return Some(self.lower(&test.choose(&a, &b), scope).number());
                    }
                    (_, [old, at, _]) => (at, with(old)),
                    _ => return None,
                }
            }
        };
        let before = before.filter(|_| key.ty() == var.ty())?;
        let [was, is] = [&before, set].map(|own| one_if(&Data::Member.of([key, own])));
        let count = sum(&Term::binary(Op::Sub, &Data::Card.of([&before]), &was), &is);
        Some(self.lower(&count, scope).number())
    }

    /// The size of `set`, if it has those numbers of a range that meet a condition. It is the difference
    /// of two running counts, each of which rises by 1 exactly at the numbers that meet it.
    fn tally(&mut self, set: &Term, lowered: &Lowered, scope: &Scope) -> Option<Term> {
        let (Binder::Filter, var, Some(range), body) = set.as_binder()? else { return None };
        let (zero, one) = (Term::int(0), Term::int(1));
        let [low, high] = match range.as_app()? {
            (Op::Data(Data::Inds), [seq]) => [one.clone(), self.lower(seq, scope).len()],
            (Op::Data(Data::Range), [low, high]) => {
                [low, high].map(|end| self.lower(end, scope).number().floored())
            }
            _ => return None,
        };
        let at = [self.fresh("index", &Type::Int, true).term().clone()];
        let meets = self.within(body, var, &Lowered::Scalar(at.first()?.clone()), scope).bool();
        let (shape, arguments) = shape_of(&meets, at.first()?);
        let name = format!("tally {}", self.shapes.insert_full(shape).0);
        let mut up_to = |last: &Term| {
            let arguments = [arguments.as_slice(), &[(last.clone(), Type::Int)]].concat();
            self.opaque(&name, &arguments, &Type::Int)
        };
        let before = |number: &Term| Term::binary(Op::Sub, number, &one);
        let mut facts = Vec::new();
        for end in [high.clone(), before(&low)] {
            let step = one_if(&instance(&meets, &at, std::slice::from_ref(&end))?);
            facts.push(up_to(&end).equals(&sum(&up_to(&before(&end)), &step)));
        }
        let (last, is_range) = (up_to(&high), at_most(&low, &high));
        let count = is_range.choose(&Term::binary(Op::Sub, &last, &up_to(&before(&low))), &zero);
        let size = Term::binary(Op::Sub, &high, &before(&low));
        facts.push(at_most(&zero, &count).both(&is_range.implies(&at_most(&count, &size))));
        facts
            .push(count.equals(&zero).equals(&self.all(&lowered.keys(), |_, _| Term::bool(false))));
        let about = if count.free().is_empty() { &count } else { &last };
        facts.iter().for_each(|fact| self.note(about, fact));
        Some(count)
    }

    /// That each running count in `terms` is the size of its set, which may equal another set.
    pub(super) fn boxed_tallies(&mut self, terms: &[Term]) -> Vec<Term> {
        let tallies: Vec<(&Term, Lowered)> = Term::subterms(terms)
            .into_iter()
            .filter_map(|part| Some((part, self.tallies.get(part)?.clone())))
            .collect();
        tallies.iter().map(|(count, set)| count.equals(&self.boxed_count(set))).collect()
    }

    pub(super) fn card(&mut self, set: &Term, scope: &Scope) -> Term {
        let lowered = self.lower(set, scope);
        if self.slots.is_none()
            && self.finite(&lowered.keys()).is_none()
            && let Some(count) =
                self.recounted(set, scope).or_else(|| self.tally(set, &lowered, scope))
        {
            self.tallies.extend(count.free().is_empty().then(|| (count.clone(), lowered)));
            return count;
        }
        let whole = match (set.as_app(), &lowered.keys().count) {
            (Some((Op::Data(Data::Inds), [seq])), _) => return self.lower(seq, scope).len(),
            (Some((Op::Data(Data::Range), _)), Some(count)) => {
                return self.ask(count, &Lowered::Blank).number();
            }
            (Some((Op::Bind(Binder::Filter), [_, range, _])), _) => Some(range.clone()),
            (Some((Op::Data(Data::Elems), [seq])), _) => Some(Data::Inds.of([seq])),
            (Some((Op::Data(Data::Rng), [map])), _) => Some(Data::Dom.of([map])),
            _ => None,
        };
        let count = self.count(&lowered);
        if self.slots.is_none() && count.as_value().is_none() {
            if let Some(whole) = whole {
                let most = self.card(&whole, scope);
                self.note(&count, &at_most(&count, &most));
            }
            // A set that is a variable may be said to equal another.
            if lowered.many().is_some_and(|many| many.handle.is_some())
                || count.free().is_empty()
                    && !matches!(set.as_app(), Some((Op::Data(Data::Dom), _)))
            {
                let boxed = self.boxed_count(&lowered);
                self.note(&count, &count.equals(&boxed));
            }
        }
        count
    }
}

/// `condition` with a hole for each part that does not depend on `var`, and what was in the holes.
/// INVARIANT: equal shapes with equal fillings are equal conditions on `var`.
fn shape_of(condition: &Term, var: &Term) -> (Term, Arguments) {
    let mut fillings = Arguments::new();
    let hole = |at: usize, ty: &Type| Var::new("hole", ty, Stage::Fresh(at as u32)).term().clone();
    let shape = Substitution::new(|part: &Term| {
        let is_outer = |own: &Term| own != var && condition.free().contains(own);
        if part == var {
            return Some(hole(0, &Type::Int));
        } else if !part.ty().is_plain() || !part.free().iter().all(is_outer) {
            return None;
        }
        fillings.push((part.clone(), scalar_type(part.ty())));
        Some(hole(fillings.len(), &scalar_type(part.ty())))
    })
    .apply(condition);
    (shape, fillings)
}
