//! How full a queue can get, by counting: in any run, each state is entered as often as it is left, or
//! once more, and a queue holds what was sent less what was taken (the state equation of a Petri net).
//!
//! A reduced search takes messages early, so it does not see this itself. But it makes every step
//! that any run makes until a queue is full, and those steps are the net's transitions.

use super::components::Components;
use super::space::Space;
use super::steps::LocalId;
use super::work::Post;
use crate::base::Id;
use crate::logic::{Linear, Map, Op, OrderedMap, OrderedSet, Stage, Term, Type, Var, number};
use crate::program::machines::{EventId, InstanceId};
use crate::solver::Answer;

/// Up to so many states of an instance are told apart by their values too.
const FINE: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    State(usize, usize),
    Queue(usize, EventId, Option<InstanceId>),
}

impl Space<'_> {
    /// The instances whose queues are not shown to have room for all that is sent. INVARIANT: the search is complete.
    pub fn crowded(&mut self) -> Vec<InstanceId> {
        let start = self.graph.state(0);
        let system = &self.search.system;
        let Components { steps, moves, .. } = &system.components;
        let mut counts: Map<usize, usize> = Map::default();
        steps.locals.all().iter().for_each(|(column, _)| *counts.entry(*column).or_default() += 1);
        let place = |local: LocalId| {
            let (column, own) = &steps.locals[local];
            let is_fine = counts.get(column).is_some_and(|&count| count <= FINE);
            Place::State(*column, if is_fine { local.index() } else { own.configuration.index() })
        };
        let all = || steps.plans.iter().map(|plan| plan.id).collect();
        let mut transitions = OrderedSet::default();
        let outcomes: OrderedSet<_> =
            moves.rows().filter(|own| own.is_used).map(|own| own.outcome).collect();
        for outcome in outcomes.into_iter().map(|own| &steps.outcomes[own]) {
            let taken =
                outcome.start.message.map(|(post, _)| (outcome.start.column as usize, post, -1));
            let mut changes = vec![(place(outcome.start.local), -1), (place(outcome.local), 1)];
            for (column, post, change) in
                outcome.posts.iter().map(|&(to, post)| (to, post, 1)).chain(taken)
            {
                let Post::Message(event, _, sender) = steps.posts[post] else { return all() };
                changes.push((Place::Queue(column, event, sender), change));
            }
            transitions.insert(changes);
        }
        let mut tokens: OrderedMap<Place, Linear> = OrderedMap::default();
        for column in 0..system.width() {
            tokens.entry(place(system.local(&start, column))).or_default().constant = number(1);
        }
        let (zero, mut facts) = (Term::int(0), Vec::new());
        for (at, changes) in transitions.iter().enumerate() {
            let times = Var::new("times", &Type::Real, Stage::Fresh(at as u32));
            facts.push(Term::binary(Op::Ge, times.term(), &zero));
            for (place, change) in changes {
                *tokens
                    .entry(*place)
                    .or_default()
                    .atoms
                    .entry(times.term().clone())
                    .or_default() += number(*change);
            }
        }
        let mut lengths: OrderedMap<usize, Linear> = OrderedMap::default();
        for (place, count) in &tokens {
            facts.push(Term::binary(Op::Ge, &count.times(&number(1)).term(), &zero));
            if let Place::Queue(column, ..) = place {
                let length = lengths.entry(*column).or_default();
                *length = std::mem::take(length).plus(count, &number(1));
            }
        }
        let too_many = Term::int(system.view.queue as i64 + 1);
        let overfull = |(column, length): (usize, Linear)| {
            (steps.plan(column).id, Term::binary(Op::Ge, &length.term(), &too_many))
        };
        let mut questions: Vec<(InstanceId, Term)> = lengths.into_iter().map(overfull).collect();
        self.prover().assuming(&Term::and(facts), |prover| {
            questions.retain(|(_, overfull)| !matches!(prover.probe(overfull), Answer::Never(_)))
        });
        questions.into_iter().map(|(id, _)| id).collect()
    }
}
