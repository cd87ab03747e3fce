//! The sizes of sets.

use super::collections::lookup;
use super::handles::{Arguments, erased};
use super::{Keys, Lowered, Lowering, Scope, at_most, one_if, sum};
use crate::logic::{Binder, Data, Op, Term, Type};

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

    pub(super) fn card(&mut self, set: &Term, scope: &Scope) -> Term {
        let lowered = self.lower(set, scope);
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
