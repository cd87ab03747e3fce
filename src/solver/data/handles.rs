//! The general reading: collections as numbers, of which unknown functions give the content.

use super::collections::lookup;
use super::{Keys, Lowered, Lowering, Many, Source, at_most};
use crate::logic::{Op, Term, Type};

/// Types that have the same values to the solver share their handles.
pub(super) fn erased(ty: &Type) -> Type {
    match ty {
        Type::Enum(_) => Type::Enum([].into()),
        Type::Given(_) | Type::Any => Type::Int,
        Type::Record(_, fields) => {
            Type::Record(Default::default(), fields.iter().map(erased).collect())
        }
        _ => ty.with_parts(ty.parts().iter().map(erased).collect()),
    }
}

/// The type of the one scalar that stands for a value which is no record.
pub(super) fn scalar_type(ty: &Type) -> Type {
    if ty.is_plain() { erased(ty) } else { Type::Int }
}

fn scalar_types(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Record(_, fields) => fields.iter().flat_map(scalar_types).collect(),
        _ => vec![scalar_type(ty)],
    }
}

/// Arguments of an unknown function, each with the type that it is taken as.
pub(super) type Arguments = Vec<(Term, Type)>;

impl Lowering {
    pub(super) fn opaque(&mut self, name: &str, arguments: &Arguments, result: &Type) -> Term {
        let signature = Type::Record(
            Default::default(),
            arguments.iter().map(|(_, ty)| ty).chain([result]).cloned().collect(),
        );
        let key = (name.to_owned(), signature);
        if !self.symbols.contains_key(&key) {
            let symbol = self
                .fresh(name.split(' ').next().unwrap_or_default(), &key.1, false)
                .term()
                .clone();
            self.symbols.insert(key.clone(), symbol);
        }
        Term::app(
            Op::Opaque,
            self.symbols
                .get(&key)
                .into_iter()
                .chain(arguments.iter().map(|(term, _)| term))
                .cloned(),
        )
    }

    /// The value of type `ty` that the unknown function `name` gives.
    pub(super) fn unknown(&mut self, name: &str, arguments: &Arguments, ty: &Type) -> Lowered {
        let mut scalars = 0;
        self.made_of(ty, None, &mut |this, ty| {
            scalars += 1;
            this.opaque(&format!("{name} {scalars}"), arguments, &scalar_type(ty))
        })
    }

    pub(super) fn arguments(&mut self, value: &Lowered, ty: &Type) -> Arguments {
        let scalars = match ty {
            Type::Record(_, fields) => {
                return fields
                    .iter()
                    .enumerate()
                    .flat_map(|(at, ty)| self.arguments(&value.field(at), ty))
                    .collect();
            }
            Type::Set(_) | Type::Seq(_) | Type::Map(_) => self.handle(value, ty),
            _ if value.is_wider_than(ty) => Term::app(Op::Floor, [value.number()]),
            _ => value.scalar(ty),
        };
        [scalars].into_iter().zip(scalar_types(ty)).collect()
    }

    /// The collection that `handle` stands for.
    pub(super) fn behind(&mut self, handle: &Term, ty: &Type) -> Lowered {
        let (own, family) = (vec![(handle.clone(), Type::Int)], format!("{:?}", erased(ty)));
        let keyed = |role: &str, result: Type| {
            let (own, name, key_type) = (own.clone(), format!("{role} {family}"), ty.key());
            lookup(move |this, key| {
                let arguments = [own.clone(), this.arguments(key, &key_type)].concat();
                this.unknown(&name, &arguments, &result)
            })
        };
        let (mut len, at) = (None, (!matches!(ty, Type::Set(_))).then(|| keyed("at", ty.member())));
        let keys = if let Type::Seq(_) = ty {
            let length = len.insert(self.opaque(&format!("len {family}"), &own, &Type::Int));
            self.note(length, &at_most(&Term::int(0), length));
            self.unbounded_range(length)
        } else {
            let (has, key_type) = (keyed("has", Type::Bool), ty.key());
            let (also, each_type) = (has.clone(), key_type.clone());
            let source = move |this: &mut Self| {
                let mut vars = Vec::new();
                let key = this.quantified_handles(&each_type, &mut vars);
                Source { when: this.ask(&also, &key).bool(), vars, key }
            };
            let any = source.clone();
            let has = move |this: &mut Self, key: &Lowered| match key.is_wider_than(&key_type) {
                false => this.ask(&has, key).bool(),
                true => {
                    let Source { vars, when, key: own } = any(this);
                    Term::exists(&vars, &when.both(&this.equal(&own, key)))
                }
            };
            let keys = Keys::new(has, move |this| vec![source(this)]);
            let (own, all, name) = (own.clone(), keys.clone(), format!("card {family}"));
            Keys {
                count: Some(lookup(move |this, _| {
                    Lowered::Scalar(this.unknown_count(&name, &own, &all))
                })),
                ..keys
            }
        };
        Many { ty: ty.clone(), handle: Some(handle.clone()), keys, len, at }.into()
    }

    fn unbounded_range(&mut self, len: &Term) -> Keys {
        let slots = self.slots.take();
        let keys = self.range(&Term::int(1), len);
        self.slots = slots;
        keys
    }

    fn quantified_handles(&mut self, ty: &Type, vars: &mut Vec<crate::logic::Var>) -> Lowered {
        let slots = self.slots.take();
        let key = self.arbitrary("key", ty, Some(vars));
        self.slots = slots;
        key
    }

    pub(super) fn own_handle(&self, value: &Lowered, ty: &Type) -> Option<Term> {
        value.many().filter(|many| erased(&many.ty) == erased(ty))?.handle.clone()
    }

    /// A value of `ty` that satisfies `fact`. INVARIANT: some value does, whatever the data.
    pub(super) fn such_that(
        &mut self,
        ty: &Type,
        fact: &dyn Fn(&mut Self, &Lowered) -> Term,
    ) -> Lowered {
        self.fresh += 1;
        let (name, mut arguments) = (format!("some {}", self.fresh), Arguments::new());
        loop {
            let value = self.unknown(&name, &arguments, ty);
            let holds = fact(self, &value);
            // Under a quantifier, the value depends on the variables that the fact turns out to have.
            if arguments.is_empty() && !holds.free().is_empty() {
                arguments =
                    holds.free().iter().map(|var| (var.clone(), var.ty().clone())).collect();
                continue;
            }
            let mut scalars = Vec::new();
            leaves(&value, &mut scalars);
            scalars.iter().for_each(|scalar| self.note(scalar, &holds));
            return value;
        }
    }

    /// The number that stands for `value` as one of `ty`.
    pub(super) fn handle(&mut self, value: &Lowered, ty: &Type) -> Term {
        let key = (value.clone(), erased(ty));
        self.lost |= value.is_wider_than(ty);
        let handle = self
            .own_handle(value, ty)
            .or_else(|| self.handles.get(&key).cloned())
            .unwrap_or_else(|| {
                let copy = self.such_that(ty, &|this, copy| this.same_content(copy, value));
                self.own_handle(&copy, ty).unwrap_or_else(|| Term::int(0))
            });
        if handle.free().is_empty() {
            self.boxed.entry(handle.clone()).or_insert((key.1.clone(), value.clone()));
        }
        self.handles.insert(key, handle.clone());
        handle
    }

    /// Strings are compared by handle, which needs no quantifier.
    pub(super) fn same_text(&mut self, a: &Lowered, b: &Lowered) -> Option<Term> {
        let text = Type::seq(Type::Char);
        let is_known = |value: &Lowered| value.len().as_value().is_some();
        let has_handle = |value: &Lowered| self.own_handle(value, &text).is_some();
        (has_handle(a) && (has_handle(b) || is_known(b)) || has_handle(b) && is_known(a))
            .then(|| self.handle(a, &text).equals(&self.handle(b, &text)))
    }

    /// That equal collections have equal handles, for some pairs of `handles`.
    pub(super) fn extensionality(&mut self, handles: &[Term]) -> Vec<Term> {
        const MOST_PAIRS: usize = 120;
        let boxed: Vec<_> = self
            .boxed
            .iter()
            .filter(|(handle, _)| handles.contains(handle))
            .map(|(handle, (ty, value))| (handle.clone(), ty.clone(), value.clone()))
            .collect();
        let pairs =
            boxed.iter().enumerate().flat_map(|(at, a)| boxed.iter().take(at).map(move |b| (a, b)));
        let pairs = pairs.filter(|((_, ours, _), (_, theirs, _))| ours == theirs);
        self.is_cut_short = pairs.clone().nth(MOST_PAIRS).is_some();
        pairs
            .take(MOST_PAIRS)
            .map(|((ours, _, a), (theirs, _, b))| {
                self.same_content(a, b).implies(&ours.equals(theirs))
            })
            .collect()
    }
}

/// The scalars and handles that `value` consists of.
pub(super) fn leaves(value: &Lowered, found: &mut Vec<Term>) {
    match value {
        Lowered::Blank => {}
        Lowered::Scalar(term) => found.push(term.clone()),
        Lowered::Record(fields) => fields.iter().for_each(|field| leaves(field, found)),
        Lowered::Many(many) => found.extend(many.handle.clone()),
    }
}
