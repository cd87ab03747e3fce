//! The orders of parallel branches that a comparison must look at.

use fixedbitset::FixedBitSet;

use super::steps::Labels;
use super::versions::Version;
use crate::base::{Id, Table};
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::{Definedness, OrderedSet, Stage, Substitution, Term, Type, Var};
use crate::program::Statement;
use crate::solver::Prover;
use crate::symbolic::ControlGraph;
use crate::system::{Net, PlaceId, Transition};

const MOST_STATES: usize = 20_000;

/// The variables that surely have a value when a token is in a place.
struct Assigned {
    /// The flags of those that never lose their value, so that no other token can matter.
    flags: OrderedSet<Term>,
    /// Absent where no token comes.
    places: Table<PlaceId, Option<FixedBitSet>>,
}

impl Assigned {
    fn of(net: &Net) -> Self {
        let mut flags: OrderedSet<Term> = net.optional.iter().map(Var::has_value).collect();
        for statement in net.transitions.rows().flat_map(|step| &step.statements) {
            if let Statement::Unset(var) = statement {
                flags.swap_remove(&var.has_value());
            }
        }
        let mut this = Self { flags, places: Table::filled(net.places.len(), None) };
        let mut pending: Vec<PlaceId> = net.start.places().collect();
        pending.iter().for_each(|&place| {
            this.places[place] = Some(FixedBitSet::with_capacity(this.flags.len()))
        });
        while let Some(place) = pending.pop() {
            for step in net.places[place].takers.iter().map(|&step| &net.transitions[step]) {
                let Some(mut set) = this.before(step) else { continue };
                step.statements.iter().for_each(|statement| this.perform(statement, &mut set));
                for &given in &step.gives {
                    let known = &mut this.places[given];
                    let common = known.as_ref().map_or(set.clone(), |known| known & &set);
                    if known.replace(common.clone()) != Some(common) {
                        pending.push(given);
                    }
                }
            }
        }
        this
    }

    fn before(&self, step: &Transition) -> Option<FixedBitSet> {
        let none = FixedBitSet::with_capacity(self.flags.len());
        step.takes.iter().try_fold(none, |all, &place| Some(&all | self.places[place].as_ref()?))
    }

    fn perform(&self, statement: &Statement, set: &mut FixedBitSet) {
        if matches!(statement, Statement::Assign(..) | Statement::Choose { .. }) {
            set.extend(
                statement
                    .written()
                    .into_iter()
                    .filter_map(|var| self.flags.get_index_of(&var.has_value())),
            );
        }
    }

    /// Whether the guard of `step` may be undefined, and whether its statements may fail or read a value.
    fn risks(&self, step: &Transition, reading: &mut Definedness) -> (bool, bool) {
        let Some(mut set) = self.before(step) else { return (false, false) };
        let mut is_defined = |term: &Term, set: &FixedBitSet| {
            let known = |flag: &Term| {
                set.contains(self.flags.get_index_of(flag)?).then(|| Term::bool(true))
            };
            Substitution::new(known).apply(&reading.defined(term)).is(true)
        };
        let guard = is_defined(&step.guard, &set);
        let statements = step.statements.iter().all(|statement| {
            let is_plain =
                !matches!(statement, Statement::Choose { .. } | Statement::Require { .. });
            let is_safe =
                is_plain && statement.terms().into_iter().all(|term| is_defined(term, &set));
            self.perform(statement, &mut set);
            is_safe
        });
        (!guard, !statements)
    }
}

/// The control graph in which no step, and nothing that can fail, is put in another order.
/// For `only_results`, prose changes nothing.
pub fn graph_of(
    version: &Version,
    labels: &Labels,
    only_results: bool,
    prover: &mut Prover,
) -> Option<ControlGraph> {
    let last = Var::new("last step", &Type::Int, Stage::Current);
    let mut net = if only_results { version.net.clone() } else { version.net.clone().loosened() };
    let (assigned, mut reading, mut schedule) =
        (Assigned::of(&version.net), Definedness::default(), Schedule::Reduced);
    for (id, step) in version.net.transitions.iter() {
        let (guard_may_fail, may_fail) = assigned.risks(step, &mut reading);
        // No two such steps commute, since each leaves its own number.
        if labels[id].is_some() || may_fail {
            net.transitions[id]
                .statements
                .push(Statement::Assign(last.clone(), Term::int(id.index() as i64)));
        }
        // What a step shows depends on its order among the assignments.
        for word in labels[id].iter().flat_map(|label| &label.tells) {
            for (var, _) in version.net.variables.iter().filter(|(var, _)| var.name() == word) {
                let seen = Var::new(&format!("seen {word}"), var.ty(), Stage::Current);
                net.transitions[id].statements.push(Statement::Assign(seen, var.term().clone()));
            }
        }
        // A guard fails as soon as its token is there, whichever step is tried.
        if guard_may_fail {
            schedule = Schedule::Full;
        }
    }
    control_graph(&mut Dependence::new(&net), schedule, MOST_STATES, prover).ok()
}
