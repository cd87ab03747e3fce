//! Operators that bind a variable. Their operands are the variable, its range and a body.

use super::{Collection, Op, Stage, Stop, Term, Type, Value, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    /// Repeated strong Kleene `and`. Without a range, the variable runs over its whole type.
    ForAll,
    /// Repeated strong Kleene `or`, likewise.
    ForSome,
    /// The members of the range for which the body is true.
    Filter,
    /// The union of the body's sets.
    Flat,
    /// The map from each member to the body's value.
    MapOf,
    /// The body's values, over a range `{1, ..., n}`.
    SeqOf,
    /// The body's values: ascending if they are numbers, and else in the order of the range.
    Sorted,
}

impl Binder {
    pub fn binding(self, var: &Var, range: Option<Term>, body: Term) -> Term {
        Term::app(Op::Bind(self), [var.term().clone()].into_iter().chain(range).chain([body]))
    }

    /// Binds a variable that cannot capture one of `used`, which are the open terms that `body` uses.
    pub fn over(
        self,
        name: &str,
        range: &Term,
        used: &[&Term],
        body: &dyn Fn(&Term) -> Term,
    ) -> Term {
        let level = used
            .iter()
            .chain([&range])
            .flat_map(|term| term.free())
            .filter_map(Term::level)
            .max()
            .map_or(0, |level| level + 1);
        let var = Var::new(name, &range.ty().key(), Stage::Bound(level));
        self.binding(&var, Some(range.clone()), body(var.term()))
    }

    pub(super) fn result_type(self, range: &Type, body: &Type) -> Type {
        match self {
            Self::ForAll | Self::ForSome => Type::Bool,
            Self::Filter => Type::set(range.key()),
            Self::Flat => Type::set(body.member()),
            Self::MapOf => Type::map(range.key(), body.clone()),
            Self::SeqOf | Self::Sorted => Type::seq(body.clone()),
        }
    }

    /// The collection that is made of each member of the range with the body's value for it.
    pub(super) fn collect(self, pairs: Vec<(Value, Value)>) -> Result<Value, Stop> {
        let mut values: Vec<Value> = pairs.iter().map(|(_, value)| value.clone()).collect();
        Ok(match self {
            Self::Filter => Value::set(
                pairs
                    .into_iter()
                    .filter(|(_, kept)| *kept == Value::Bool(true))
                    .map(|(member, _)| member),
            ),
            Self::Flat => super::Data::Dunion.value(&[Value::seq(values)])?,
            Self::MapOf => Value::map(pairs),
            _ => {
                if self == Self::Sorted && values.iter().all(|value| value.as_number().is_some()) {
                    values.sort();
                }
                Value::seq(values)
            }
        })
    }
}

impl Term {
    pub fn listed(kind: Collection, members: impl IntoIterator<Item = Term>) -> Self {
        Self::app(Op::Listed(kind), members)
    }

    /// The level of a bound variable.
    pub fn level(&self) -> Option<u32> {
        match self.node() {
            super::Node::Var(super::Symbol { stage: Stage::Bound(level), .. }) => Some(*level),
            _ => None,
        }
    }

    /// A binder, its variable, its range if it has one, and its body.
    pub fn as_binder(&self) -> Option<(Binder, &Term, Option<&Term>, &Term)> {
        match self.as_app()? {
            (Op::Bind(binder), [var, range @ .., body]) => Some((binder, var, range.first(), body)),
            _ => None,
        }
    }
}
