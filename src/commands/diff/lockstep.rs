//! Two systems of machines, given the same events from outside, side by side in the interpreter.
//!
//! What is compared is what can be seen from outside: the events that they take, the signals that leave,
//! their actions in prose, their faults, and the states and variables that both have, whenever they rest.

use std::collections::{BTreeSet, VecDeque};

use super::steps::has_output;
use crate::base::text::{folded, joined, one_line};
use crate::exec::{Candidates, Conditions, Mishap, Simulation, Snapshot, Taken};
use crate::logic::{OrderedMap, OrderedSet, Set, State};
use crate::outcome::{Both, Cause, Code, Difference, Finding, Side, Turn};
use crate::program::machines::{Ensemble, Invariant};
use crate::sofl::is_formal;
use crate::system::machines::{Halt, Plan};

/// The states of both systems that are looked at.
const MOST_STATES: f64 = 20_000.0;
const CONDITIONS: Conditions = Conditions { queue: 8, quiet: false };

pub enum Found {
    /// Every state of both was seen.
    Same,
    Different(Vec<Difference>),
    Open,
}

/// A system after a step, with what is still to be seen of that step.
#[derive(Clone)]
struct Member<'p, 'e> {
    system: Simulation<'p, 'e>,
    unseen: VecDeque<String>,
    has_failed: bool,
}

#[derive(Default)]
struct Prospect<'p, 'e> {
    events: OrderedMap<String, Vec<Member<'p, 'e>>>,
    rests: OrderedMap<String, Member<'p, 'e>>,
}

struct Lockstep<'a> {
    candidates: Candidates,
    /// The names of the states and of the variables that both have.
    states: Set<&'a str>,
    variables: Set<String>,
    /// The actions in prose. Without them, every action counts that is more than an assignment.
    prose: Option<Set<String>>,
    snapshots: OrderedSet<(Side, Snapshot, VecDeque<String>, bool)>,
    budget: usize,
    is_complete: bool,
}

fn state_names(ensemble: &Ensemble) -> Set<&str> {
    ensemble
        .instances
        .rows()
        .flat_map(|own| own.chart.parts.rows())
        .map(|part| part.name.as_str())
        .collect()
}

pub fn compare(ensembles: Both<&Ensemble>, effort: f64) -> Found {
    let names =
        ensembles.map(|own| own.instances.rows().map(|own| &own.name).collect::<BTreeSet<_>>());
    let is_unsettled = |own: &&Ensemble| {
        !own.notes.reservations.is_empty()
            || own.notes.warnings.iter().any(|own| own.code == Code::MissingGuard)
    };
    if !names.agree() && names.iter().any(|own| own.len() > 1) || ensembles.iter().any(is_unsettled)
    {
        return Found::Open;
    }
    let plans = ensembles.map(|own| Plan::all(own, false));
    let starts = plans.each().map(|own| Simulation::new(own, CONDITIONS, &State::default()));
    let holds = |side: Side, own: &Invariant| {
        crate::logic::Evaluator::new(&starts[side].state).holds(&own.condition)
    };
    if !Side::BOTH
        .into_iter()
        .all(|side| ensembles[side].invariants.iter().all(|own| holds(side, own)))
    {
        return Found::Open;
    }
    let variables = starts
        .each()
        .map(|own| own.shown().last.0.into_iter().map(|(name, _)| name).collect::<Set<_>>());
    let (states, words) =
        (ensembles.map(state_names), ensembles.iter().flat_map(|own| &own.notes.open_words));
    let mut search = Lockstep {
        candidates: Candidates(plans.iter().flat_map(|own| Candidates::of(own).0).collect()),
        states: &states.old & &states.new,
        variables: &variables.old & &variables.new,
        prose: Some(words.map(|(_, word)| folded(&word.key)).collect()),
        snapshots: OrderedSet::default(),
        budget: (MOST_STATES * effort) as usize,
        // Shared variables could start with other values.
        is_complete: variables.agree()
            && ensembles
                .iter()
                .all(|own| own.shared.is_empty() && own.notes.unread().next().is_none()),
    };
    let found = search.differences(starts.clone());
    if !found.is_empty() {
        return Found::Different(found);
    }
    (search.prose, search.budget) = (None, (MOST_STATES * effort) as usize);
    if !search.is_complete {
        return Found::Open;
    }
    if search.differences(starts).is_empty() && search.is_complete {
        Found::Same
    } else {
        Found::Open
    }
}

impl Lockstep<'_> {
    /// Breadth first over what can be seen, with all the states that each system may then be in.
    fn differences(&mut self, starts: Both<Simulation>) -> Vec<Difference> {
        let first = starts
            .map(|system| vec![Member { system, unseen: VecDeque::new(), has_failed: false }]);
        let (mut pending, mut seen) =
            (VecDeque::from([(Vec::<String>::new(), first)]), Set::default());
        let mut found: OrderedMap<Code, Difference> = OrderedMap::default();
        while let Some((history, members)) =
            pending.pop_front().filter(|_| self.budget > 0 && found.len() < 3)
        {
            let numbers = Both::of(|side| {
                members[side].iter().map(|own| self.number(side, own)).collect::<BTreeSet<_>>()
            });
            if !seen.insert(numbers) {
                continue;
            }
            let Some(mut next) = Both::of(|side| self.prospect(side, members[side].clone())).all()
            else {
                self.is_complete = false;
                continue;
            };
            for side in [Side::New, Side::Old] {
                let other = &next[side.other()];
                let alone =
                    next[side].events.iter().find(|(event, _)| !other.events.contains_key(*event));
                let alone = alone.and_then(|(event, members)| Some((event, members.first()?)));
                let rest =
                    next[side].rests.iter().find(|(rest, _)| !other.rests.contains_key(*rest));
                let there = other.rests.values().next().or(members[side.other()].first());
                let differences = [
                    alone
                        .map(|(event, member)| (changed_run(side, &history, event, other), member)),
                    rest.zip(other.rests.keys().next()).map(|((own, member), other)| {
                        (changed_rest(side, &history, own, other), member)
                    }),
                ];
                for (finding, member) in differences.into_iter().flatten() {
                    let finding =
                        Finding { counterexample: Some(member.system.shown()), ..finding };
                    found.entry(finding.code).or_insert(Difference {
                        finding,
                        side,
                        other: there.map(|own| own.system.shown()),
                    });
                }
            }
            // What follows a difference in the values only shows it again.
            let has_parted =
                !next.each().map(|own| own.rests.keys().collect::<BTreeSet<_>>()).agree();
            self.is_complete &= !has_parted;
            for (event, old) in
                std::mem::take(&mut next.old.events).into_iter().filter(|_| !has_parted)
            {
                let Some(new) = next.new.events.swap_remove(&event) else { continue };
                pending.push_back(([history.as_slice(), &[event]].concat(), Both { old, new }));
            }
        }
        self.is_complete &= self.budget > 0;
        found.into_values().collect()
    }

    fn number(&mut self, side: Side, member: &Member) -> usize {
        self.snapshots
            .insert_full((side, member.system.snapshot(), member.unseen.clone(), member.has_failed))
            .0
    }

    /// What can be seen next of the `members`, unless that is not known in full.
    fn prospect<'p, 'e>(
        &mut self,
        side: Side,
        members: Vec<Member<'p, 'e>>,
    ) -> Option<Prospect<'p, 'e>> {
        let (mut pending, mut seen, mut found) =
            (VecDeque::from(members), Set::default(), Prospect::default());
        while let Some(mut member) = pending.pop_front() {
            if !seen.insert(self.number(side, &member)) {
                continue;
            }
            self.budget = self.budget.checked_sub(1)?;
            if let Some(event) = member.unseen.pop_front() {
                found.events.entry(event).or_default().push(member);
                continue;
            } else if member.has_failed {
                continue;
            } else if member.system.is_quiet() {
                found.rests.entry(self.rest(&member.system)).or_insert_with(|| member.clone());
            }
            for offer in member.system.offers().into_iter().enumerate() {
                let variations = member.system.variations(offer, &[], &self.candidates);
                self.is_complete &= !variations.has_guessed;
                for (system, taken) in Some(variations).filter(|own| !own.is_cut)?.ways {
                    pending.push_back(self.after(&member.system, system, taken)?);
                }
            }
        }
        Some(found)
    }

    fn rest(&self, system: &Simulation) -> String {
        let mut all = BTreeSet::new();
        for (id, plan) in system.plans.iter() {
            let active = plan
                .chart
                .vertices
                .iter()
                .filter(|(vertex, _)| system.configurations[id].is_in(plan, *vertex));
            let names =
                active.filter_map(|(_, vertex)| Some(plan.chart.parts[vertex.part?].name.as_str()));
            let owner = if system.plans.len() > 1 {
                format!("{}.", plan.instance.name)
            } else {
                String::new()
            };
            all.extend(
                names
                    .filter(|name| self.states.contains(name))
                    .map(|name| format!("in {owner}{name}")),
            );
        }
        let values =
            system.values().0.into_iter().filter(|(name, _)| self.variables.contains(name));
        let values: BTreeSet<String> =
            values.map(|own| crate::outcome::Values(vec![own]).to_string()).collect();
        joined(all.into_iter().chain(values), ", ")
    }

    /// The `system` after one more step, unless that rests on something that is not known.
    fn after<'p, 'e>(
        &mut self,
        before: &Simulation,
        system: Simulation<'p, 'e>,
        taken: Taken,
    ) -> Option<Member<'p, 'e>> {
        let step = system.run.steps.last()?;
        let Turn { cause, event, arguments, is_free, sent, actions, .. } = step.turn.as_ref()?;
        let is_outside = matches!(cause, Cause::Outside | Cause::Time);
        let read = system.run.witness.inputs.len() - before.run.witness.inputs.len();
        // A value that is read on the quiet could be matched with any other.
        if read > arguments.len() || !system.unread.is_empty() {
            return None;
        }
        self.is_complete &= !is_free && actions.len().max(sent.len()) < 100;
        // The values that an output shows are not compared.
        let is_variable =
            |name: &str| self.variables.iter().any(|own| own.rsplit('.').next() == Some(name));
        self.is_complete &= !actions.iter().any(|text| has_output(text, is_variable));
        let is_seen = |text: &&String| match &self.prose {
            Some(prose) => prose.contains(&folded(text)),
            None => !is_formal(text) || text.contains(['(', '"']),
        };
        let mut unseen: VecDeque<String> = is_outside.then(|| event.clone()).into_iter().collect();
        unseen.extend(actions.iter().filter(is_seen).map(|text| one_line(text)));
        unseen.extend(
            sent.iter().filter(|own| own.to.is_none()).map(|own| format!("send {}", own.event)),
        );
        unseen.extend(matches!(taken, Taken::Unexpected).then(|| format!("{event} is unexpected")));
        let mishap = if let Taken::Stopped(mishap) = taken { Some(mishap) } else { system.audit() };
        match &mishap {
            Some(Mishap { halt: Halt::Fault(code, _), .. }) if *code != Code::QueueOverflow => {
                unseen.push_back(format!("the fault {}", code.name()));
            }
            Some(_) => return None,
            None => {}
        }
        if let Some(lane) = step.lane.as_ref().filter(|_| system.plans.len() > 1) {
            unseen.iter_mut().for_each(|own| *own = format!("{lane}: {own}"));
        }
        Some(Member { system, unseen, has_failed: mishap.is_some() })
    }
}

fn changed_run(side: Side, history: &[String], event: &str, other: &Prospect) -> Finding {
    let (code, now) =
        if side == Side::New { (Code::NewRun, "now") } else { (Code::LostRun, "no longer") };
    let place = history.last().map_or("at the start".to_owned(), |last| format!("after `{last}`"));
    let offers = joined(other.events.keys().take(4).map(|own| format!("`{own}`")), " or ");
    let instead = if offers.is_empty() {
        "does nothing more".to_owned()
    } else {
        format!("can go on with {offers}")
    };
    Finding::new(code, format!("`{event}` can {now} come {place}"))
        .detail("run", joined(history.iter().map(String::as_str).chain([event]), " > "))
        .detail("instead", format!("there the {} version {instead}", side.other().name()))
}

fn changed_rest(side: Side, history: &[String], own: &str, other: &str) -> Finding {
    let message = format!("only the {} version can come to rest in this way", side.name());
    let rests = Both::of(|of| if of == side { own } else { other });
    Finding::new(Code::ChangedResult, message)
        .detail("run", if history.is_empty() { "(start)".to_owned() } else { history.join(" > ") })
        .detail("old", rests.old)
        .detail("new", rests.new)
}
