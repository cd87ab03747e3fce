//! Building collections, and asking them questions.

use std::rc::Rc;

use num_traits::ToPrimitive;

use super::{Keys, Lookup, Lowered, Lowering, Many, Shared, Source, at_most, for_all, sum};
use crate::logic::{Op, Term, Type};

/// The longest range of known numbers that is written out.
const SPELT_OUT: usize = 64;
/// The most sources with variables that a choice between two collections keeps apart.
const MOST_OPEN: usize = 3;

pub(super) fn lookup(answer: impl Fn(&mut Lowering, &Lowered) -> Lowered + 'static) -> Lookup {
    Shared(Rc::new(answer))
}

impl Keys {
    pub fn new(
        has: impl Fn(&mut Lowering, &Lowered) -> Term + 'static,
        each: impl Fn(&mut Lowering) -> Vec<Source> + 'static,
    ) -> Self {
        Self {
            has: lookup(move |this, key| Lowered::Scalar(has(this, key))),
            each: Rc::new(each),
            count: None,
        }
    }

    /// Each key counts if its condition holds.
    pub fn listed(keys: Vec<(Term, Lowered)>) -> Self {
        let sources: Vec<Source> = keys
            .iter()
            .map(|(when, key)| Source { vars: Vec::new(), when: when.clone(), key: key.clone() })
            .collect();
        Self::new(
            move |this, key| {
                Term::or(keys.iter().map(|(when, own)| when.both(&this.equal(own, key))))
            },
            move |_| sources.clone(),
        )
    }

    pub fn filtered(
        self,
        keeps: impl Fn(&mut Lowering, &Lowered) -> Term + Clone + 'static,
    ) -> Self {
        let (all, also) = (self.clone(), keeps.clone());
        let each = move |this: &mut Lowering| {
            this.sources(&all)
                .into_iter()
                .map(|source| Source { when: source.when.both(&also(this, &source.key)), ..source })
                .collect()
        };
        Self::new(move |this, key| this.ask(&self.has, key).bool().both(&keeps(this, key)), each)
    }
}

impl Lowered {
    pub(super) fn set(ty: &Type, keys: Keys) -> Self {
        Many { ty: ty.clone(), handle: None, keys, len: None, at: None }.into()
    }

    pub(super) fn map(ty: &Type, keys: Keys, at: Lookup) -> Self {
        Many { ty: ty.clone(), handle: None, keys, len: None, at: Some(at) }.into()
    }

    pub(super) fn keys(&self) -> Keys {
        self.many().map_or_else(|| Keys::listed(Vec::new()), |many| many.keys.clone())
    }

    pub(super) fn len(&self) -> Term {
        self.many().and_then(|many| many.len.clone()).unwrap_or_else(|| Term::int(0))
    }
}

impl From<Many> for Lowered {
    fn from(many: Many) -> Self {
        Self::Many(Shared(Rc::new(many)))
    }
}

impl Lowering {
    pub(super) fn ask(&mut self, lookup: &Lookup, key: &Lowered) -> Lowered {
        let question = (lookup.clone(), key.clone());
        if let Some(known) = self.looked_up.get(&question) {
            return known.clone();
        }
        let answer = self.limited(|this| lookup(this, key));
        self.looked_up.insert(question, answer.clone());
        answer
    }

    pub(super) fn sources(&mut self, keys: &Keys) -> Vec<Source> {
        let mut sources = Vec::new();
        self.limited(|this| {
            sources = (keys.each)(this);
            this.work += sources.len();
            Lowered::Blank
        });
        sources.retain(|source| !source.when.is(false));
        sources
    }

    /// The keys one by one, if there is a fixed number of places for them.
    pub(super) fn finite(&mut self, keys: &Keys) -> Option<Vec<(Term, Lowered)>> {
        self.sources(keys)
            .into_iter()
            .map(|source| source.vars.is_empty().then_some((source.when, source.key)))
            .collect()
    }

    pub(super) fn has(&mut self, collection: &Lowered, key: &Lowered) -> Term {
        collection.many().map_or(Term::bool(false), |many| self.ask(&many.keys.has, key).bool())
    }

    /// What is at `key`, if `collection` has it.
    pub(super) fn at(&mut self, collection: &Lowered, key: &Lowered) -> Lowered {
        collection
            .many()
            .and_then(|many| many.at.as_ref())
            .map_or(Lowered::Blank, |at| self.ask(at, key))
    }

    pub(super) fn all(
        &mut self,
        keys: &Keys,
        mut test: impl FnMut(&mut Self, &Lowered) -> Term,
    ) -> Term {
        Term::and(
            self.sources(keys).into_iter().map(|source| {
                for_all(&source.vars, &source.when.implies(&test(self, &source.key)))
            }),
        )
    }

    pub(super) fn some(
        &mut self,
        keys: &Keys,
        mut test: impl FnMut(&mut Self, &Lowered) -> Term,
    ) -> Term {
        self.all(keys, |this, key| test(this, key).negated()).negated()
    }

    pub(super) fn subset(&mut self, part: &Lowered, whole: &Lowered) -> Term {
        self.all(&part.keys(), |this, key| this.has(whole, key))
    }

    pub(super) fn equal(&mut self, a: &Lowered, b: &Lowered) -> Term {
        match (a, b) {
            _ if a == b => Term::bool(true),
            (Lowered::Scalar(term), other) | (other, Lowered::Scalar(term)) => {
                term.equals(&other.scalar(term.ty()))
            }
            (Lowered::Record(fields), other) | (other, Lowered::Record(fields)) => Term::and(
                fields.iter().enumerate().map(|(at, field)| self.equal(field, &other.field(at))),
            ),
            _ => self.same_text(a, b).unwrap_or_else(|| self.same_content(a, b)),
        }
    }

    pub(super) fn same_content(&mut self, a: &Lowered, b: &Lowered) -> Term {
        let any =
            |test: fn(&Many) -> bool| a.many().is_some_and(test) || b.many().is_some_and(test);
        let same_keys = if any(|many| many.len.is_some()) {
            a.len().equals(&b.len())
        } else {
            self.subset(a, b).both(&self.subset(b, a))
        };
        if !any(|many| many.at.is_some()) || same_keys.is(false) {
            return same_keys;
        }
        let keys = if b.len().as_value().is_some() && any(|many| many.len.is_some()) {
            b.keys()
        } else {
            a.keys()
        };
        same_keys.both(&self.all(&keys, |this, key| {
            let (ours, theirs) = (this.at(a, key), this.at(b, key));
            this.equal(&ours, &theirs)
        }))
    }

    pub(super) fn choose(&mut self, test: &Term, a: &Lowered, b: &Lowered) -> Lowered {
        match (a, b) {
            _ if test.is(true) || a == b => a.clone(),
            _ if test.is(false) => b.clone(),
            (Lowered::Scalar(term), _) | (_, Lowered::Scalar(term)) => {
                Lowered::Scalar(test.choose(&a.scalar(term.ty()), &b.scalar(term.ty())))
            }
            (Lowered::Record(fields), _) | (_, Lowered::Record(fields)) => Lowered::Record(
                (0..fields.len()).map(|at| self.choose(test, &a.field(at), &b.field(at))).collect(),
            ),
            _ => self.choose_collection(test, a, b),
        }
    }

    fn choose_collection(&mut self, test: &Term, a: &Lowered, b: &Lowered) -> Lowered {
        let ty =
            Type::widest([a, b].into_iter().filter_map(Lowered::many).map(|many| many.ty.clone()));
        if let Some((ours, theirs)) = self
            .own_handle(a, &ty)
            .zip(self.own_handle(b, &ty))
            .filter(|_| ty == Type::seq(Type::Char))
        {
            return self.behind(&test.choose(&ours, &theirs), &ty);
        }
        let either = |ask: fn(&mut Self, &Lowered, &Lowered) -> Lowered| {
            let (test, a, b) = (test.clone(), a.clone(), b.clone());
            lookup(move |this, key| {
                let (ours, theirs) = (ask(this, &a, key), ask(this, &b, key));
                this.choose(&test, &ours, &theirs)
            })
        };
        if let Type::Seq(_) = ty {
            return self.sequence(&ty, &test.choose(&a.len(), &b.len()), either(Self::at));
        }
        let sides = [(test.clone(), a.keys()), (test.negated(), b.keys())];
        let has = either(|this, set, key| Lowered::Scalar(this.has(set, key)));
        let (is_key, key_type, is_long) = (has.clone(), ty.key(), std::cell::Cell::new(false));
        let each = move |this: &mut Self| {
            let side = |(test, keys): &(Term, Keys)| {
                this.sources(keys)
                    .into_iter()
                    .map(|source| Source { when: test.both(&source.when), ..source })
                    .collect::<Vec<_>>()
            };
            if !is_long.get() {
                let sources = merged(sides.iter().flat_map(side));
                let open = sources.iter().filter(|source| !source.vars.is_empty()).count();
                if open <= MOST_OPEN || !key_type.is_plain() {
                    return sources;
                }
            }
            // Sources with variables double at each choice in a row, and one does for all.
            is_long.set(true);
            let mut vars = Vec::new();
            let key = this.arbitrary("key", &key_type, Some(&mut vars));
            vec![Source { when: this.ask(&is_key, &key).bool(), vars, key }]
        };
        let count = {
            let (test, a, b) = (test.clone(), a.clone(), b.clone());
            lookup(move |this, _| Lowered::Scalar(test.choose(&this.count(&a), &this.count(&b))))
        };
        let keys = Keys { count: Some(count), has, each: remembered(each) };
        if let Type::Map(_) = ty {
            Lowered::map(&ty, keys, either(Self::at))
        } else {
            Lowered::set(&ty, keys)
        }
    }

    /// INVARIANT: `len` is at least 0.
    pub(super) fn sequence(&mut self, ty: &Type, len: &Term, at: Lookup) -> Lowered {
        Many {
            ty: ty.clone(),
            handle: None,
            keys: self.range(&Term::int(1), len),
            len: Some(len.clone()),
            at: Some(at),
        }
        .into()
    }

    pub(super) fn listed_sequence(
        &mut self,
        ty: &Type,
        len: &Term,
        members: Vec<Lowered>,
    ) -> Lowered {
        let at = lookup(move |this, key| {
            let Some((last, rest)) = members.split_last() else { return Lowered::Blank };
            rest.iter().enumerate().rfold(last.clone(), |later, (at, member)| {
                this.choose(&key.number().equals(&Term::int(at as i64 + 1)), member, &later)
            })
        });
        self.sequence(ty, len, at)
    }

    /// Of two pairs with one key, the first counts.
    pub(super) fn listed_map(ty: &Type, pairs: Vec<(Term, Lowered, Lowered)>) -> Lowered {
        let keys =
            Keys::listed(pairs.iter().map(|(when, key, _)| (when.clone(), key.clone())).collect());
        let at = lookup(move |this, key| {
            let Some(((.., last), rest)) = pairs.split_last() else { return Lowered::Blank };
            rest.iter().rfold(last.clone(), |later, (when, own, value)| {
                let is_here = when.both(&this.equal(own, key));
                this.choose(&is_here, value, &later)
            })
        });
        Lowered::map(ty, keys, at)
    }

    pub(super) fn range(&mut self, low: &Term, high: &Term) -> Keys {
        let known = Term::binary(Op::Sub, high, low)
            .as_number()
            .and_then(|span| (span + crate::logic::number(1)).max(Default::default()).to_usize());
        let places = known
            .filter(|&count| count <= SPELT_OUT.max(self.slots.unwrap_or(0)))
            .or_else(|| self.places(low, high).filter(|_| known.is_none()));
        let count = at_most(low, high).choose(
            &Term::binary(Op::Sub, high, &Term::binary(Op::Sub, low, &Term::int(1))),
            &Term::int(0),
        );
        let (low, high) = (low.clone(), high.clone());
        let within = {
            let (low, high) = (low.clone(), high.clone());
            move |at: &Term| {
                Term::and([Type::Int.admits(at), at_most(&low, at), at_most(at, &high)])
            }
        };
        let also = within.clone();
        let each = move |this: &mut Self| match places {
            Some(count) => (0..count)
                .map(|at| sum(&Term::int(at as i64), &low))
                .map(|key| Source {
                    vars: Vec::new(),
                    when: at_most(&key, &high),
                    key: Lowered::Scalar(key),
                })
                .collect(),
            None => {
                let var = this.fresh("index", &Type::Int, true);
                vec![Source {
                    when: also(var.term()),
                    key: Lowered::Scalar(var.term().clone()),
                    vars: vec![var],
                }]
            }
        };
        Keys {
            count: Some(lookup(move |_, _| Lowered::Scalar(count.clone()))),
            ..Keys::new(move |_, key| within(&key.number()), each)
        }
    }
}

/// Sources with one key as one, so that n choices in a row do not make 2^n of them.
fn merged(sources: impl Iterator<Item = Source>) -> Vec<Source> {
    let mut by_key: crate::logic::OrderedMap<(Lowered, Vec<crate::logic::Var>), Vec<Term>> =
        Default::default();
    sources
        .for_each(|source| by_key.entry((source.key, source.vars)).or_default().push(source.when));
    by_key
        .into_iter()
        .map(|((key, vars), whens)| Source { vars, when: Term::or(whens), key })
        .collect()
}

/// Sources without variables can be used again.
fn remembered(each: impl Fn(&mut Lowering) -> Vec<Source> + 'static) -> super::Sources {
    let known = std::cell::OnceCell::<Vec<Source>>::new();
    Rc::new(move |this| {
        known.get().cloned().unwrap_or_else(|| {
            let sources = each(this);
            if sources.iter().all(|source| source.vars.is_empty()) {
                known.get_or_init(|| sources.clone());
            }
            sources
        })
    })
}
