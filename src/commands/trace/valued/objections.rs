//! What to say of a trace whose values do not fit.

use num_traits::Signed;

use super::{Logged, Progress, ValuedRuns};
use crate::base::text::shortened;
use crate::commands::trace::failures::Objection;
use crate::explore::{Goal, Moment, Point, Watched, Which};
use crate::logic::{Evaluator, Number, OrderedSet, State, Term, Type, Value, number};
use crate::outcome::Values;

/// Whether `logged` is `exact` to its last decimal, or as nearly as floating point allows.
fn is_rounded(logged: &Number, exact: &Number) -> bool {
    let scale = |places: i32| number(10).pow(places);
    let places = (0..12).find(|&places| (logged * scale(places)).is_integer()).unwrap_or(12);
    (logged - exact).abs() * scale(places) * number(2) <= number(1)
}

impl ValuedRuns<'_> {
    fn shown<'v>(&self, values: impl IntoIterator<Item = (usize, &'v Value)>) -> String {
        let named =
            values.into_iter().collect::<OrderedSet<_>>().into_iter().filter_map(|(at, value)| {
                let Watched { var, ty, .. } = self.watched.get(at)?;
                Some((var.name().to_owned(), Some(ty.labelled(value))))
            });
        shortened(&Values(named.collect()).to_string(), 300)
    }

    /// The values that all the `points` agree on.
    fn agreed(&self, points: &[Point]) -> Vec<(usize, Value)> {
        let agreed = |(at, own): (usize, &Watched)| {
            let mut values = points.iter().map(|point| self.follower.value(point, &own.var));
            let first = values.next()??;
            values.all(|value| value == Some(first)).then(|| (at, first.clone()))
        };
        self.watched.iter().enumerate().filter_map(agreed).collect()
    }

    pub(super) fn misfit(&self, values: &[Logged]) -> Option<Objection> {
        values.iter().find_map(|(at, _, value)| {
            let Watched { var, ty, .. } =
                self.watched.get(*at).filter(|own| !own.ty.contains(value))?;
            Some(Objection {
                message: Some(format!("`{}` has a value outside its type `{ty}`", var.name())),
                details: vec![("logged", self.shown([(*at, value)]))],
                ..Objection::default()
            })
        })
    }

    /// Why `goal` cannot be reached `from` these points with these `values`.
    pub(super) fn objection(
        &mut self,
        from: &[Point],
        goal: Goal,
        values: &[Logged],
        held: [Which; 2],
    ) -> Objection {
        let known = self.agreed(from);
        let is_new = |own: &&(usize, Value)| values.iter().all(|(at, ..)| *at != own.0);
        let all = values.iter().map(|(at, _, value)| (*at, value));
        let all: Vec<_> =
            known.iter().filter(is_new).map(|(at, value)| (*at, value)).chain(all).collect();
        let mut objection = Objection::default();
        objection
            .details
            .extend((!all.is_empty()).then(|| ("values", self.shown(all.iter().copied()))));
        let initial = |(at, value): &(usize, &Value)| {
            let own = self.watched.get(*at)?;
            let is_first = values.iter().any(|logged| (logged.0, logged.1) == (*at, Moment::First));
            Some((own.initial.clone().filter(|_| is_first || !own.is_assigned)?, (*value).clone()))
        };
        let initial: State = all.iter().filter_map(initial).collect();
        // The flag of an input that is not logged would be read as false.
        let is_broken = |part: &Term| {
            part.vars()
                .iter()
                .all(|var| initial.contains_key(&var.flagged().unwrap_or(var.clone())))
                && Evaluator::new(&initial).truth(part) == Ok(false)
        };
        if let Some(part) = self.net.process.pre.conjuncts().into_iter().find(is_broken) {
            objection.message = Some(format!("the values break the precondition `{part}`"));
            return objection;
        }
        let reached = self.ask(from, goal, &[], held, false);
        let computed = self.agreed(&reached);
        let differing = computed.iter().filter_map(|(at, own)| {
            let is_other =
                |logged: &&Logged| logged.0 == *at && logged.1 != Moment::First && logged.2 != *own;
            Some((*at, &values.iter().find(is_other)?.2, own))
        });
        let differing: Vec<_> = differing.collect();
        let Some(first) = differing.first().and_then(|own| self.watched.get(own.0)) else {
            return objection;
        };
        let name = first.var.name();
        objection.message = Some(format!("`{name}` has another value than the diagram gives it"));
        objection
            .details
            .push(("diagram", self.shown(differing.iter().map(|(at, _, own)| (*at, *own)))));
        let may_be_rounded = |(at, logged, own): &(usize, &Value, &Value)| {
            self.watched.get(*at).is_some_and(|own| *own.ty.base() == Type::Real && own.is_assigned)
                && logged.as_number().zip(own.as_number()).is_some_and(|(a, b)| is_rounded(a, b))
        };
        if differing.iter().all(may_be_rounded) {
            objection.is_doubt = true;
            objection.help = Some(
                "the log may have rounded it; log it exactly, or leave its column out".to_owned(),
            );
        } else if first.initial.is_some() && first.is_assigned {
            objection.help = Some(format!(
                "a cell is the value after its step; if the column has the first value, call it `case:{name}`"
            ));
        }
        objection
    }

    pub(super) fn doubt(
        &mut self,
        from: &Progress,
        goal: Goal,
        values: &[Logged],
        held: [Which; 2],
    ) -> Objection {
        let objection = self.objection(&from.plain, goal, values, held);
        let help = if from.carried.is_empty() {
            "it fits if a step in prose changes a value unlogged; log the values at each step, or say \
             what the prose does, in the glossary or with `--prose skip`"
        } else {
            "it fits without a value that is logged too early, or on an event that is left out; \
             log each value at the end of the step that gives it"
        };
        Objection {
            is_doubt: true,
            help: objection.help.clone().or(Some(help.to_owned())),
            ..objection
        }
    }
}
