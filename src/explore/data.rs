//! The data of a searched state, kept symbolic: values over the inputs, and what guards have shown of those.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::facts::{Inquiry, connected, is_known, sort, symbols};
use crate::base::Table;
use crate::logic::{
    Definedness, Linear, Map, OrderedMap, Set, Stage, Substitution, Symbol, Term, Var,
    simplified_conjunction,
};
use crate::program::Statement;
use crate::symbolic::perform_all;
use crate::system::{Marking, Net, PlaceId, Transition, TransitionId};

/// INVARIANT: some values of the symbols satisfy the facts, unless the solver gave up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Knowledge {
    /// By the position of each tracked variable; `None` for one that nothing will read.
    pub(super) values: Vec<Option<Term>>,
    pub(super) facts: Vec<Term>,
}

impl Knowledge {
    pub fn is_concrete(&self) -> bool {
        self.facts.is_empty()
            && self.values.iter().flatten().all(|value| value.as_value().is_some())
    }

    /// Whether a value is one that may double in size with each pass.
    pub fn is_unwieldy(&self) -> bool {
        let is_long =
            |number: &crate::logic::Number| number.numer().bits() + number.denom().bits() > 256;
        self.values
            .iter()
            .flatten()
            .any(|value| value.as_number().map_or_else(|| crate::solver::is_hard(value), is_long))
    }

    pub fn is_empty(&self) -> bool {
        self.values.iter().all(Option::is_none)
    }

    pub fn size(&self) -> usize {
        self.values.len() + 100 * self.facts.len()
    }

    pub fn assuming(&self, fact: Term) -> Self {
        // Each pass of a counting loop gives a bound that replaces the last.
        let mut facts =
            simplified_conjunction(&Term::and(self.facts.iter().cloned().chain([fact])))
                .conjuncts();
        sort(&mut facts);
        Self { values: self.values.clone(), facts }
    }
}

pub struct Reasoner<'n> {
    net: &'n Net,
    /// Each variable and flag that a step reads, with the places from which a token may still come to read it.
    pub(super) tracked: OrderedMap<Var, Table<PlaceId, bool>>,
    /// Those of them that are never forgotten.
    pub(super) kept: Set<Var>,
    /// For each step, that its guard is defined, and that it is true.
    guards: Table<TransitionId, [Term; 2]>,
    definedness: Definedness,
    pub inquiry: Inquiry,
}

impl<'n> Reasoner<'n> {
    pub fn new(net: &'n Net, effort: f64) -> Self {
        let mut readers: OrderedMap<Var, Vec<TransitionId>> = OrderedMap::default();
        for (id, step) in net.transitions.iter() {
            step.read().into_iter().for_each(|var| readers.entry(var).or_default().push(id));
        }
        let mut tracked = OrderedMap::default();
        for (var, mut pending) in readers {
            let overwrites = |statement: &Statement| match statement {
                Statement::Assign(written, _) => *written == var,
                Statement::Choose { vars, skip, .. } => {
                    skip.is(false) && vars.iter().any(|(written, _)| *written == var)
                }
                _ => false,
            };
            let mut live = Table::filled(net.places.len(), false);
            while let Some(step) = pending.pop() {
                for &place in
                    net.transitions[step].takes.iter().filter(|&&place| net.holds_tokens(place))
                {
                    if !std::mem::replace(&mut live[place], true) {
                        pending.extend(net.places[place].givers.iter().filter(|&&giver| {
                            !net.transitions[giver].statements.iter().any(overwrites)
                        }));
                    }
                }
            }
            tracked.extend(var.flag().into_iter().chain([var]).map(|var| (var, live.clone())));
        }
        let guards = net
            .transitions
            .rows()
            .map(|step| [step.guard.is_defined(), step.guard.is_true()])
            .collect();
        Self {
            net,
            tracked,
            kept: net
                .watched()
                .into_iter()
                .flat_map(|var| var.flag().into_iter().chain([var]))
                .collect(),
            guards,
            definedness: Definedness::default(),
            inquiry: Inquiry::new(effort),
        }
    }

    pub fn start(&self) -> Knowledge {
        let initial = self.net.initial_values();
        let values = self.tracked.keys().map(|var| Some(var.term().substitute(&initial))).collect();
        self.tidied(Knowledge { values, facts: self.net.process.pre.conjuncts() }, &self.net.start)
    }

    /// `data` without what can no longer matter, so that equal states meet.
    pub(super) fn tidied(&self, mut data: Knowledge, marking: &Marking) -> Knowledge {
        for (value, (var, live)) in data.values.iter_mut().zip(&self.tracked) {
            value.take_if(|_| {
                !marking.places().any(|place| live[place]) && !self.kept.contains(var)
            });
        }
        data.facts = self.facts_that_matter(&data);
        sort(&mut data.facts);
        data
    }

    /// Whether only a token in a place that is `inside` can come to read `var`.
    pub fn is_dead_outside(&self, var: &Var, inside: impl Fn(&PlaceId) -> bool) -> bool {
        let mut places = self.tracked.get(var).into_iter().flat_map(Table::iter);
        !self.kept.contains(var) && places.all(|(place, &is_live)| !is_live || inside(&place))
    }

    /// Those about the values, and those that wait for the values of a log.
    fn facts_that_matter(&self, data: &Knowledge) -> Vec<Term> {
        let waits = |fact: &&Term| self.inquiry.has_known && fact.vars().iter().any(is_known);
        let waiting = data.facts.iter().filter(waits);
        connected(&data.facts, data.values.iter().flatten().chain(waiting))
    }

    /// `data` without the values that `step` chooses afresh, so that each pass of a loop chooses the same symbols.
    fn without_replaced<'d>(&self, data: &'d Knowledge, step: &Transition) -> Cow<'d, Knowledge> {
        let mut data = Cow::Borrowed(data);
        let chooses = |statement: &&Statement| matches!(statement, Statement::Choose { skip, .. } if skip.is(false));
        let read = LazyCell::new(|| step.read());
        for var in step.statements.iter().filter(chooses).flat_map(Statement::written) {
            let Some(at) = self.tracked.get_index_of(var) else { continue };
            if data.values.get(at).is_some_and(Option::is_some) && !read.contains(var) {
                data.to_mut().values.get_mut(at).map(Option::take);
            }
        }
        if let Cow::Owned(data) = &mut data {
            data.facts = self.facts_that_matter(data);
        }
        data
    }

    fn at(&self, data: &Knowledge, term: &Term) -> Term {
        Substitution::new(|part| data.values.get(self.tracked.get_index_of(part)?)?.clone())
            .apply(term)
    }

    fn is_possible(&mut self, data: &Knowledge, condition: &Term) -> bool {
        self.inquiry.is_possible(&data.facts, condition)
    }

    /// That the guard of `step` is true in `data`.
    pub fn guard(&self, data: &Knowledge, step: TransitionId) -> Term {
        self.at(data, &self.guards[step][1])
    }

    /// Whether `step` is open, unless that depends on the symbols.
    pub fn is_open(&mut self, data: &Knowledge, step: TransitionId) -> Option<bool> {
        let guard = self.guard(data, step);
        if guard.is(true) || !self.is_possible(data, &guard) {
            return Some(guard.is(true));
        }
        (!self.is_possible(data, &guard.negated())).then_some(true)
    }

    pub fn guard_may_fail(&mut self, data: &Knowledge, step: TransitionId) -> bool {
        !self.guards[step][0].is(true)
            && self.is_possible(data, &self.at(data, &self.guards[step][0]).negated())
    }

    /// The data after `step`, which leads to `marking`, and whether the step may fail instead.
    pub fn after(
        &mut self,
        data: &Knowledge,
        step: TransitionId,
        marking: &Marking,
    ) -> (Option<Knowledge>, bool) {
        let step = &self.net.transitions[step];
        if step.statements.is_empty() {
            return (Some(self.tidied(data.clone(), marking)), false);
        }
        let data = &*self.without_replaced(data, step);
        let mut values: Map<Var, Term> = self
            .tracked
            .keys()
            .zip(&data.values)
            .filter_map(|(var, value)| Some((var.clone(), value.clone()?)))
            .collect();
        let mut used = None;
        let mut fresh = |var: &Var| {
            let in_use = || symbols(data.values.iter().flatten().chain(&data.facts));
            unused(var, used.get_or_insert_with(in_use))
        };
        let effects = perform_all(&step.statements, &mut values, &mut self.definedness, &mut fresh);
        let may_fail = self.is_possible(data, &effects.passes.negated());
        let holds = effects.passes.both(&effects.promised);
        // Every type has a value, so only a failure or a contract can leave no way on.
        if (may_fail || effects.is_constrained) && !self.is_possible(data, &holds) {
            return (None, true);
        }
        // As sums, values stay short, and `1 - (1 - x)` meets `x` again.
        let short = |value: Term| {
            if value.ty().is_numeric() && value.as_app().is_some() {
                Linear::of(&value).term()
            } else {
                value
            }
        };
        let values = self.tracked.keys().map(|var| values.remove(var).map(short)).collect();
        let facts =
            [data.facts.clone(), if may_fail { holds } else { effects.promised }.conjuncts()]
                .concat();
        (Some(self.tidied(Knowledge { values, facts }, marking)), may_fail)
    }

    /// Data that have all the states of `now`, and say nothing of what has changed since `before`.
    pub fn widened(&self, before: &Knowledge, now: &Knowledge) -> Knowledge {
        let mut facts: Vec<Term> =
            now.facts.iter().filter(|fact| before.facts.contains(fact)).cloned().collect();
        let kept = || {
            now.values
                .iter()
                .zip(&before.values)
                .filter(|(now, before)| now == before)
                .filter_map(|(now, _)| now.as_ref())
        };
        facts = connected(&facts, kept());
        let mut used = symbols(kept().chain(&facts));
        let value = |((now, before), var): ((&Option<Term>, &Option<Term>), &Var)| {
            if now == before || now.is_none() {
                now.clone()
            } else {
                Some(unused(var, &mut used).term().clone())
            }
        };
        Knowledge {
            values: now
                .values
                .iter()
                .zip(&before.values)
                .zip(self.tracked.keys())
                .map(value)
                .collect(),
            facts,
        }
    }
}

/// The first symbol like `var` that is not `used`, which it then is.
fn unused(var: &Var, used: &mut Set<Var>) -> Var {
    let like = |number| {
        Var::of(
            Symbol {
                stage: Stage::Fresh(number),
                optional: false,
                flag_of: None,
                ..var.symbol().clone()
            },
            var.ty(),
        )
    };
    (0..=u32::MAX)
        .map(like)
        .find(|symbol| used.insert(symbol.clone()))
        .unwrap_or_else(|| var.clone())
}
