//! Every way in which one step of a system can go, on a few values for each that it reads.

use super::performance::{Decider, Message};
use super::simulation::{Offer, Simulation, Taken};
use crate::base::Table;
use crate::logic::{OrderedSet, Term, Type, Value, number};
use crate::program::machines::{Action, InstanceId, VariableKind};
use crate::system::machines::{Configuration, Plan, actions_within};

const MOST_WAYS: usize = 500;

/// The values that are tried for a type that has endlessly many.
pub struct Candidates(pub OrderedSet<Value>);

impl Candidates {
    /// The constants that the conditions have, and their neighbours.
    pub fn of(plans: &Table<InstanceId, Plan>) -> Self {
        let actions = plans.rows().flat_map(|plan| actions_within(plan.behaviours()));
        let tested = actions.filter(|own| matches!(own, Action::If(..) | Action::While(..)));
        let assigned = plans.rows().flat_map(|plan| actions_within(plan.behaviours()));
        let compared = Term::all_subterms(assigned.flat_map(Action::terms));
        let compared = compared.into_iter().filter(|term| term.as_comparison().is_some());
        let conditions =
            plans.rows().flat_map(Plan::conditions).chain(tested.flat_map(Action::terms));
        let terms = Term::all_subterms(conditions.chain(compared));
        let mut values = OrderedSet::from_iter([Value::int(1), Value::int(0)]);
        for value in terms.into_iter().filter_map(Term::as_value) {
            values.insert(value.clone());
            let near =
                value.as_number().into_iter().flat_map(|own| [own + number(1), own - number(1)]);
            values.extend(near.map(Value::Number));
        }
        Self(values)
    }

    /// The values to try, and whether the type has others.
    pub fn of_type(&self, ty: &Type) -> (Vec<Value>, bool) {
        if let Some(all) = ty.values() {
            return (all, false);
        }
        let mut some: OrderedSet<Value> =
            self.0.iter().filter(|own| ty.contains(own)).cloned().collect();
        some.insert(ty.simplest());
        (some.into_iter().collect(), true)
    }
}

/// Goes through every sequence of answers, like an odometer.
struct Odometer<'a> {
    candidates: &'a Candidates,
    /// The first values that are asked for, where they are settled.
    given: &'a [Option<Value>],
    asked: usize,
    /// Each answer, and how many there were to pick from.
    answers: Vec<(usize, usize)>,
    used: usize,
    planned: usize,
    has_guessed: bool,
}

impl Odometer<'_> {
    fn pick(&mut self, count: usize) -> Option<usize> {
        if self.used == self.answers.len() {
            self.answers.push((0, count));
        }
        self.used += 1;
        self.answers.get(self.used - 1).map(|(answer, _)| *answer)
    }

    /// Whether there is a further sequence.
    fn advance(&mut self) -> bool {
        while let Some((answer, count)) = self.answers.pop() {
            if answer + 1 < count {
                self.answers.push((answer + 1, count));
                (self.asked, self.used, self.planned) = (0, 0, self.answers.len());
                return true;
            }
        }
        false
    }
}

impl Decider for Odometer<'_> {
    fn option(&mut self, options: &[String]) -> Option<usize> {
        self.pick(options.len())
    }

    fn value(&mut self, _: &str, ty: &Type) -> Option<Value> {
        self.asked += 1;
        if let Some(Some(given)) = self.given.get(self.asked - 1) {
            return Some(given.clone());
        }
        let (values, has_others) = self.candidates.of_type(ty);
        self.has_guessed |= has_others;
        values.get(self.pick(values.len())?).cloned()
    }

    fn has_ended(&self) -> bool {
        self.used > self.planned
    }
}

pub struct Variations<'p, 'e> {
    /// The system after each way. None was declined.
    pub ways: Vec<(Simulation<'p, 'e>, Taken)>,
    /// Whether a value was read that could have been another than those tried.
    pub has_guessed: bool,
    /// Whether there were too many ways.
    pub is_cut: bool,
}

/// All that the future of a system depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Snapshot {
    instances: Vec<(Configuration, Vec<Message>)>,
    values: Vec<Option<Value>>,
}

impl<'p, 'e> Simulation<'p, 'e> {
    /// `offer` is the `number`th of the offers. `given` has the arguments of an outside event, where they are settled.
    pub fn variations(
        &self,
        (number, offer): (usize, Offer),
        given: &[Option<Value>],
        candidates: &Candidates,
    ) -> Variations<'p, 'e> {
        let (asked, answers, used, planned, has_guessed) = Default::default();
        let mut odometer =
            Odometer { candidates, given, asked, answers, used, planned, has_guessed };
        let mut ways = Vec::new();
        let is_cut = (0..MOST_WAYS).all(|_| {
            let mut next = self.clone();
            let taken = next.perform(number, offer, &mut odometer);
            ways.extend((!matches!(taken, Taken::Declined)).then_some((next, taken)));
            odometer.advance()
        });
        Variations { ways, has_guessed: odometer.has_guessed, is_cut }
    }

    pub fn snapshot(&self) -> Snapshot {
        let undated = |message: &Message| Message { sent_at: 0, ..message.clone() };
        let queues = self.queues.rows().map(|queue| queue.iter().map(undated).collect());
        let own = self.plans.rows().flat_map(|plan| &plan.instance.variables);
        let kept = own.filter(|own| matches!(own.kind, VariableKind::Kept(_))).map(|own| &own.var);
        let shared = self.plans.rows().take(1).flat_map(|plan| &plan.ensemble.shared);
        let vars = kept.chain(shared.map(|(var, _)| var));
        Snapshot {
            instances: self.configurations.rows().cloned().zip(queues).collect(),
            values: vars.map(|var| self.state.get(var).cloned()).collect(),
        }
    }

    /// Whether no step is left but those that come from outside.
    pub fn is_quiet(&self) -> bool {
        self.offers()
            .iter()
            .all(|offer| self.plans[offer.instance].comes_from_outside(offer.stimulus))
    }
}
