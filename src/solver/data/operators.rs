//! The operators that have no meaning in simpler ones.

use super::collections::lookup;
use super::{Keys, Lowered, Lowering, Scope, Source, at_most, for_all, one_if, sum};
use crate::logic::{Binder, Collection, Data, Op, Stage, Term, Type, Value, Var};

impl Lowering {
    pub(super) fn literal(&mut self, value: &Value, ty: &Type) -> Lowered {
        let parts: Vec<Lowered> = value
            .inner()
            .map(|part| self.lower(&Term::value(part.clone()), &Scope::default()))
            .collect();
        match value {
            Value::Char(letter) => Lowered::Scalar(Term::int(u32::from(*letter).into())),
            Value::Token(_, number) => Lowered::Scalar(Term::value(Value::int(number.clone()))),
            Value::Set(_) => self.listed(Collection::Set, ty, parts),
            Value::Seq(..) => self.listed(Collection::Seq, ty, parts),
            Value::Map(_) => self.listed(Collection::Map, ty, parts),
            Value::Record(..) => Lowered::Record(parts),
            _ => Lowered::Scalar(Term::value(value.clone())),
        }
    }

    fn listed(&mut self, kind: Collection, ty: &Type, parts: Vec<Lowered>) -> Lowered {
        match kind {
            Collection::Set => Lowered::set(
                ty,
                Keys::listed(parts.into_iter().map(|member| (Term::bool(true), member)).collect()),
            ),
            Collection::Seq => self.listed_sequence(ty, &Term::int(parts.len() as i64), parts),
            Collection::Map => Self::listed_map(
                ty,
                parts
                    .as_chunks()
                    .0
                    .iter()
                    .map(|[key, value]| (Term::bool(true), key.clone(), value.clone()))
                    .collect(),
            ),
        }
    }

    pub(super) fn application(
        &mut self,
        term: &Term,
        op: Op,
        args: &[Term],
        scope: &Scope,
    ) -> Lowered {
        if let Some((binder, var, range, body)) = term.as_binder() {
            return self.binder(term.ty(), binder, var, range, body, scope);
        } else if let Some((function, arguments)) = term.as_call() {
            return self.call(op, function, arguments, scope);
        }
        match (op, args) {
            (Op::Exists, [vars @ .., body]) => return self.exists(vars, body, scope),
            (Op::Data(Data::Card), [set]) => return Lowered::Scalar(self.card(set, scope)),
            (Op::Data(data @ (Data::Union | Data::Inter | Data::Diff)), [a, b])
                if let Some(meaning) = data.meaning(args) =>
            {
                let [result, a, b] = [&meaning, a, b].map(|set| self.lower(set, scope));
                return Self::with_count(term.ty(), data, &result, a, b);
            }
            (Op::Data(data), _) if let Some(meaning) = data.meaning(args) => {
                return self.lower(&meaning, scope);
            }
            _ => {}
        }
        let parts: Vec<Lowered> = args.iter().map(|arg| self.lower(arg, scope)).collect();
        match (op, parts.as_slice()) {
            (Op::Eq, [a, b]) => Lowered::Scalar(self.equal(a, b)),
            (Op::Ne, [a, b]) => Lowered::Scalar(self.equal(a, b).negated()),
            (Op::If, [test, a, b]) => self.choose(&test.bool(), a, b),
            (Op::NoArm, _) => Lowered::Blank,
            (Op::Listed(kind), _) => self.listed(kind, term.ty(), parts),
            (Op::Make, [_, fields @ ..]) => Lowered::Record(fields.to_vec()),
            (Op::Field(at), [record]) => record.field(at),
            (Op::With(at), [record, new]) => Lowered::Record(
                (0..term.ty().parts().len())
                    .map(|own| if own == at { new.clone() } else { record.field(own) })
                    .collect(),
            ),
            (Op::Data(data), _) => self.core(data, term.ty(), &parts),
            _ => Lowered::Scalar(Term::app(
                op,
                parts.iter().map(|part| part.scalar(&op.operand_type().unwrap_or(Type::Int))),
            )),
        }
    }

    fn core(&mut self, data: Data, ty: &Type, parts: &[Lowered]) -> Lowered {
        match (data, parts) {
            (Data::Member, [member, set]) => Lowered::Scalar(self.has(set, member)),
            (Data::Len, [seq]) => Lowered::Scalar(seq.len()),
            (Data::Dom, [map]) => Lowered::set(ty, map.keys()),
            // An end that is a fraction leaves the range undefined, so any whole number will do.
            (Data::Range, [low, high]) => {
                Lowered::set(ty, self.range(&low.number().floored(), &high.number().floored()))
            }
            // Blank where it is undefined, so that equal collections give equal answers even there.
            (Data::At, [collection, key]) => {
                let (has, found) = (self.has(collection, key), self.at(collection, key));
                self.choose(&has, &found, &Lowered::Blank)
            }
            (Data::Only, [set]) => {
                let keys = set.keys();
                let some = match self.finite(&keys) {
                    Some(members) => {
                        members.iter().fold(Lowered::Blank, |other, (when, member)| {
                            self.choose(when, member, &other)
                        })
                    }
                    None => self.such_that(ty, &|this, member| {
                        this.some(&keys, |_, _| Term::bool(true)).implies(&this.has(set, member))
                    }),
                };
                let is_only = self
                    .has(set, &some)
                    .both(&self.all(&keys, |this, member| this.equal(member, &some)));
                self.choose(&is_only, &some, &Lowered::Blank)
            }
            (Data::Get, [set]) => self.member_of(ty, set),
            (Data::Power, [set]) => self.power(ty, set),
            (Data::Dconc, [seqs]) => self.joined(ty, seqs),
            _ => {
                self.lost = true;
                Lowered::Blank
            }
        }
    }

    /// The prover's own quantifier, whose variables are not marked as bound.
    fn exists(&mut self, vars: &[Term], body: &Term, scope: &Scope) -> Lowered {
        let (mut scalars, mut scope, mut images) =
            (Vec::new(), scope.clone(), crate::logic::Map::default());
        for var in vars.iter().filter_map(Term::as_var) {
            self.fresh += 1;
            let bound =
                Var::new(&format!("{} {}", var.name(), self.fresh), var.ty(), Stage::Bound(0))
                    .term()
                    .clone();
            scope
                .bound
                .push((bound.clone(), self.arbitrary(var.name(), var.ty(), Some(&mut scalars))));
            images.insert(var, bound);
        }
        Lowered::Scalar(Term::exists(
            &scalars,
            &self.lower(&body.substitute(&images), &scope).bool(),
        ))
    }

    fn binder(
        &mut self,
        ty: &Type,
        binder: Binder,
        var: &Term,
        range: Option<&Term>,
        body: &Term,
        scope: &Scope,
    ) -> Lowered {
        let value = {
            let (var, body, scope) = (var.clone(), body.clone(), scope.clone());
            move |this: &mut Self, key: &Lowered| this.within(&body, &var, key, &scope)
        };
        let Some(range) = range else {
            let mut vars = Vec::new();
            let any = self.arbitrary("bound", var.ty(), Some(&mut vars));
            let holds = value(self, &any).bool();
            return Lowered::Scalar(if binder == Binder::ForAll {
                for_all(&vars, &holds)
            } else {
                Term::exists(&vars, &holds)
            });
        };
        let set = self.lower(range, scope);
        let (keys, own) = (set.keys(), var.ty().clone());
        // A result that the diagram gives fractions is wider than the specification's variable for it.
        self.lost |= set.many().is_some_and(|many| many.ty.key().is_wider_than(&own));
        // A key that is looked up may be a fraction where the range has only whole numbers.
        let found = {
            let (keys, value) = (keys.clone(), value.clone());
            move |this: &mut Self, key: &Lowered| match key.is_wider_than(&own) {
                false => value(this, key),
                true => {
                    let member = this.such_that(&own, &|this, member| {
                        this.some(&keys, |this, other| this.equal(other, key))
                            .implies(&this.equal(member, key))
                    });
                    value(this, &member)
                }
            }
        };
        match binder {
            Binder::ForAll => {
                let holds = self.all(&keys, |this, key| value(this, key).bool());
                self.note_order(&holds, var, body, scope);
                Lowered::Scalar(holds)
            }
            Binder::ForSome => {
                Lowered::Scalar(self.some(&keys, |this, key| value(this, key).bool()))
            }
            Binder::Filter => {
                Lowered::set(ty, keys.filtered(move |this, key| found(this, key).bool()))
            }
            Binder::MapOf => Lowered::map(ty, keys, lookup(found)),
            Binder::SeqOf => {
                let len = self.card(range, scope);
                self.sequence(ty, &len, lookup(found))
            }
            Binder::Sorted => {
                let len = self.card(range, scope);
                self.sorted(ty, &len, &keys, &value)
            }
            Binder::Flat => {
                let (all, inner) = (keys.clone(), value.clone());
                let each = move |this: &mut Self| {
                    let mut sources = Vec::new();
                    for outer in this.sources(&all) {
                        let keys = inner(this, &outer.key).keys();
                        let within = this.sources(&keys).into_iter();
                        sources.extend(within.map(|source| Source {
                            vars: [outer.vars.clone(), source.vars].concat(),
                            when: outer.when.both(&source.when),
                            key: source.key,
                        }));
                    }
                    sources
                };
                let has = move |this: &mut Self, member: &Lowered| {
                    this.some(&keys, |this, key| {
                        let set = value(this, key);
                        this.has(&set, member)
                    })
                };
                Lowered::set(ty, Keys::new(has, each))
            }
        }
    }

    /// Some member, the same for equal sets. A proof holds for any such choice; the evaluator's is the least.
    fn member_of(&mut self, ty: &Type, set: &Lowered) -> Lowered {
        let keys = set.keys();
        if let Some(members) = self.finite(&keys).filter(|_| self.slots.is_some()) {
            let (mut found, mut least) = (Term::bool(false), Lowered::Blank);
            for (when, member) in members {
                let is_less = Term::binary(Op::Lt, &member.number(), &least.number())
                    .both(&Term::bool(!matches!(ty, Type::Bool | Type::Enum(_))));
                least = self.choose(&when.both(&found.implies(&is_less)), &member, &least);
                found = Term::or([found, when]);
            }
            return least;
        }
        let arguments = self.arguments(set, &Type::set(ty.clone()));
        let (member, mut about) =
            (self.unknown(&format!("get {ty:?}"), &arguments, ty), Vec::new());
        let fact = self.some(&keys, |_, _| Term::bool(true)).implies(&self.has(set, &member));
        super::handles::leaves(&member, &mut about);
        about.iter().for_each(|term| self.note(term, &fact));
        member
    }

    fn power(&mut self, ty: &Type, set: &Lowered) -> Lowered {
        let (whole, also, member) = (set.clone(), set.clone(), ty.member());
        let each = move |this: &mut Self| match this
            .finite(&also.keys())
            .filter(|members| members.len() <= 8)
        {
            Some(members) => {
                let chosen = |bits: usize| {
                    members
                        .iter()
                        .enumerate()
                        .filter(|(at, _)| bits >> at & 1 == 1)
                        .map(|(_, member)| member.clone())
                        .collect()
                };
                (0..1 << members.len())
                    .map(|bits| Source {
                        vars: Vec::new(),
                        when: Term::bool(true),
                        key: Lowered::set(&member, Keys::listed(chosen(bits))),
                    })
                    .collect()
            }
            None => {
                let mut vars = Vec::new();
                let key = this.arbitrary("subset", &member, Some(&mut vars));
                vec![Source { when: this.subset(&key, &also), vars, key }]
            }
        };
        Lowered::set(ty, Keys::new(move |this, part| this.subset(part, &whole), each))
    }

    fn joined(&mut self, ty: &Type, seqs: &Lowered) -> Lowered {
        let Some(places) = self.finite(&seqs.keys()) else {
            let arguments = self.arguments(seqs, &Type::seq(ty.clone()));
            return self.unknown(&format!("dconc {ty:?}"), &arguments, ty);
        };
        let (mut len, mut parts) = (Term::int(0), Vec::new());
        for (when, at) in places {
            let part = self.at(seqs, &at);
            let before = std::mem::replace(&mut len, Term::int(0));
            len = sum(&before, &when.choose(&part.len(), &Term::int(0)));
            parts.push((before, len.clone(), part));
        }
        let at = lookup(move |this, key| {
            let mut found = None;
            for (before, after, part) in parts.iter().rev() {
                let own =
                    this.at(part, &Lowered::Scalar(Term::binary(Op::Sub, &key.number(), before)));
                found = Some(found.map_or(own.clone(), |later| {
                    this.choose(&at_most(&key.number(), after), &own, &later)
                }));
            }
            found.unwrap_or(Lowered::Blank)
        });
        self.sequence(ty, &len, at)
    }

    fn sorted(
        &mut self,
        ty: &Type,
        len: &Term,
        keys: &Keys,
        value: &dyn Fn(&mut Self, &Lowered) -> Lowered,
    ) -> Lowered {
        let by_value = ty.member().is_numeric();
        let Some(members) = self.finite(keys) else {
            return self.such_that(ty, &|this, seq| {
                let number = |this: &mut Self, at: &Lowered| this.at(seq, at).number();
                let is_at = |this: &mut Self, key: &Lowered, at: &Lowered| {
                    let (wanted, found) = (value(this, key), this.at(seq, at));
                    this.equal(&wanted, &found)
                };
                let ascends = if by_value {
                    this.all(&seq.keys(), |this, i| {
                        this.all(&seq.keys(), |this, j| {
                            at_most(&i.number(), &j.number())
                                .implies(&at_most(&number(this, i), &number(this, j)))
                        })
                    })
                } else {
                    Term::bool(true)
                };
                let has_all = this
                    .all(keys, |this, key| this.some(&seq.keys(), |this, at| is_at(this, key, at)));
                Term::and([
                    seq.len().equals(len),
                    ascends,
                    has_all,
                    this.all(&seq.keys(), |this, at| {
                        this.some(keys, |this, key| is_at(this, key, at))
                    }),
                ])
            });
        };
        let members: Vec<_> = self
            .distinct(&members)
            .into_iter()
            .map(|(when, key)| (when, key.number(), value(self, &key)))
            .collect();
        let position = |(_, key, own): &(Term, Term, Lowered)| {
            let precedes = |(when, other, its): &(Term, Term, Lowered)| {
                let (earlier, [a, b]) =
                    (Term::binary(Op::Lt, other, key), [its, own].map(Lowered::number));
                one_if(&when.both(&if by_value {
                    a.equals(&b).choose(&earlier, &Term::binary(Op::Lt, &a, &b))
                } else {
                    earlier
                }))
            };
            Lowered::Scalar(
                members.iter().map(precedes).fold(Term::int(1), |count, next| sum(&count, &next)),
            )
        };
        let placed = Self::listed_map(
            ty,
            members
                .iter()
                .map(|member| (member.0.clone(), position(member), member.2.clone()))
                .collect(),
        );
        self.sequence(ty, len, lookup(move |this, at| this.at(&placed, at)))
    }
}
