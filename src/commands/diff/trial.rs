//! Both versions on one input, step by step. Every difference that is reported is found here.

use std::collections::VecDeque;

use super::unfolding::{NodeId, Orders, Prospect, Seeds, Stop, TrailId, Unfolding};
use super::versions::Versions;
use crate::exec::Run;
use crate::logic::{OrderedMap, OrderedSet, Set, State, Value};
use crate::outcome::{Both, Code, Side};

/// The stages that are looked at where a change of results is known.
const MOST_STAGES_AFTER: usize = 2_000;

/// Something that the version `side` does from `initial`, and the other cannot.
pub struct Witness {
    pub code: Code,
    pub side: Side,
    pub initial: State,
    pub runs: Both<Run>,
    /// Absent for a run that is shown only in part.
    pub stops: Both<Option<Stop>>,
    /// The steps of the run of `side`.
    pub steps: Vec<String>,
    /// How many of them the other version follows, and the steps that it has in place of the next.
    pub parting: (usize, Vec<String>),
}

#[derive(Default)]
pub struct Trial {
    /// At most one for each code.
    pub witnesses: Vec<Witness>,
    /// Whether every run of both was seen.
    pub is_complete: bool,
    /// Whether the two were seen to differ, even if no replay shows it.
    pub differs: bool,
    /// A difference if its version, which went on past the budget, can be proved never to stop.
    pub runaway: Option<Witness>,
    pub spent: usize,
}

/// Where both versions are after the same steps.
struct Stage {
    /// The stage before, and the step from there.
    before: Option<(usize, String)>,
    depth: usize,
    /// For a version that does not get here: the last stage that it has.
    parted: Option<usize>,
    /// A way here, and how it can stop.
    example: Both<Option<(TrailId, Option<Stop>)>>,
    offers: Both<Vec<String>>,
}

/// A run of `side` that comes to a stage.
#[derive(Clone)]
struct Lead {
    side: Side,
    stage: usize,
    trail: TrailId,
    stop: Option<Stop>,
}

struct Search<'v> {
    initial: &'v State,
    each: Both<Unfolding<'v>>,
    stages: Vec<Stage>,
    /// Every way to stop, whatever the steps.
    stops: Both<OrderedMap<Stop, Lead>>,
    /// A stop that the other version lacks after the same steps, where it has some other.
    results: Option<Lead>,
    /// The first of each stop after whose steps the other version does not stop at all.
    alone: Both<OrderedMap<Stop, Lead>>,
    /// Steps that the other version cannot follow.
    prefixes: Both<Option<Lead>>,
    runaway: Option<Lead>,
    is_complete: bool,
}

/// `pool` has the values to try where a run reads one of a large type.
pub fn trial(
    versions: &Versions,
    orders: &Both<Orders>,
    initial: &State,
    pool: &[Value],
    budget: usize,
) -> Trial {
    let mut search = Search {
        initial,
        each: Both::of(|side| Unfolding::new(versions, side, initial, pool, &orders[side], budget)),
        stages: Vec::new(),
        stops: Both::default(),
        results: None,
        alone: Both::default(),
        prefixes: Both::default(),
        runaway: None,
        is_complete: true,
    };
    search.explore();
    let of_runs = [(Side::New, Code::NewRun), (Side::Old, Code::LostRun)]
        .map(|(side, code)| (code, search.run_of(side)));
    let leads = [(Code::ChangedResult, search.changed_result())].into_iter().chain(of_runs);
    let leads: Vec<(Code, Lead)> = leads.filter_map(|(code, lead)| Some((code, lead?))).collect();
    Trial {
        differs: !leads.is_empty() || search.alone.iter().any(|own| !own.is_empty()),
        witnesses: leads.iter().filter_map(|(code, lead)| search.witness(*code, lead)).collect(),
        is_complete: search.is_complete,
        runaway: search.runaway.as_ref().and_then(|lead| search.witness(Code::ChangedResult, lead)),
        spent: search.each.iter().map(|own| budget - own.budget).sum(),
    }
}

impl Search<'_> {
    /// Breadth first, so that what is found first has the fewest steps.
    fn explore(&mut self) {
        let start = Both::of(|side| self.each[side].start());
        let (mut pending, mut seen) = (VecDeque::from([(None, start)]), Set::default());
        while let Some((before, seeds)) = pending.pop_front() {
            let nodes = |own: &Seeds| {
                own.iter().map(|(node, _)| *node).collect::<std::collections::BTreeSet<NodeId>>()
            };
            if !seen.insert(seeds.each().map(nodes)) {
                continue;
            }
            // With endlessly many states, what has not shown by now is left to the solver.
            if self.results.is_some() && self.stages.len() > MOST_STAGES_AFTER {
                self.is_complete = false;
                return;
            }
            let mut prospects = Both::of(|side| self.each[side].prospect(&seeds[side]));
            let stage = self.add_stage(before, &seeds, &prospects);
            self.is_complete &= prospects.iter().all(|own| !own.is_open && !own.reads_more);
            if prospects.iter().any(|own| own.is_open) {
                self.note_runaway(stage, &prospects);
                if self.each.iter().any(|own| own.budget == 0) {
                    return;
                }
                continue;
            }
            self.compare(stage, &seeds, &prospects);
            let events: OrderedSet<_> =
                prospects.iter().flat_map(|own| own.events.keys()).cloned().collect();
            for event in events {
                let next = Both::of(|side| prospects[side].events.swap_remove(&event));
                let shown = next
                    .each()
                    .map(Option::as_ref)
                    .latest()
                    .map(|(shown, _)| (stage, shown.clone()));
                pending.push_back((
                    shown,
                    next.map(|own| own.map(|(_, seeds)| seeds).unwrap_or_default()),
                ));
            }
        }
    }

    fn add_stage(
        &mut self,
        before: Option<(usize, String)>,
        seeds: &Both<Seeds>,
        prospects: &Both<Prospect>,
    ) -> usize {
        let earlier = before.as_ref().and_then(|(at, _)| Some((*at, self.stages.get(*at)?)));
        let example = Both::of(|side| {
            let stops = || prospects[side].stops.iter();
            // One that the other version lacks says the most.
            let stop = stops()
                .find(|(stop, _)| !prospects[side.other()].stops.contains_key(*stop))
                .or(stops().next());
            let stopped = stop.map(|(stop, trail)| (*trail, Some(stop.clone())));
            stopped.or(seeds[side].first().map(|(_, trail)| (*trail, None)))
        });
        let offers =
            |own: &Prospect| own.events.values().take(4).map(|(shown, _)| shown.clone()).collect();
        let parted = earlier
            .filter(|_| seeds.iter().any(Vec::is_empty))
            .map(|(at, own)| own.parted.unwrap_or(at));
        let depth = earlier.map_or(0, |(_, own)| own.depth + 1);
        self.stages.push(Stage {
            before,
            depth,
            parted,
            example,
            offers: prospects.each().map(offers),
        });
        self.stages.len() - 1
    }

    fn note_runaway(&mut self, stage: usize, prospects: &Both<Prospect>) {
        for side in Side::BOTH {
            let other = &prospects[side.other()];
            let stops = other.stops.keys().any(|stop| *stop != Stop::Never);
            if let Some(trail) = prospects[side].runaway.filter(|_| stops) {
                self.runaway = Some(Lead { side, stage, trail, stop: Some(Stop::Never) });
            }
        }
    }

    fn compare(&mut self, stage: usize, seeds: &Both<Seeds>, prospects: &Both<Prospect>) {
        for side in [Side::New, Side::Old] {
            let other = &prospects[side.other()].stops;
            for (stop, &trail) in &prospects[side].stops {
                let lead = Lead { side, stage, trail, stop: Some(stop.clone()) };
                self.stops[side].entry(stop.clone()).or_insert_with(|| lead.clone());
                if other.is_empty() {
                    self.alone[side].entry(stop.clone()).or_insert(lead);
                } else if !other.contains_key(stop) {
                    self.results.get_or_insert(lead);
                }
            }
            if let Some(&(_, trail)) =
                seeds[side].first().filter(|_| seeds[side.other()].is_empty())
            {
                self.prefixes[side].get_or_insert(Lead { side, stage, trail, stop: None });
            }
        }
    }

    fn changed_result(&self) -> Option<Lead> {
        let lacks = |side: Side, stop: &Stop| !self.stops[side.other()].contains_key(stop);
        let only = |side: Side| {
            let mut stops = self.stops[side].iter().filter(|(stop, _)| lacks(side, stop));
            // Results that come after other steps may yet be found, unless the search is complete.
            let is_sure = |stop: &Stop| {
                self.is_complete
                    || !matches!(stop, Stop::Results(_)) && self.alone[side].contains_key(stop)
            };
            stops.find(|(stop, _)| is_sure(stop)).map(|(_, lead)| lead.clone())
        };
        let trapped = || {
            let traps = Both::of(|side| self.each[side].trap());
            let side = Side::BOTH.into_iter().find(|side| traps[side.other()].is_none())?;
            Some(Lead { side, stage: 0, trail: traps[side]?, stop: Some(Stop::Never) })
        };
        let found = self.results.clone().or_else(|| only(Side::New)).or_else(|| only(Side::Old));
        found.or_else(|| self.is_complete.then(trapped)?)
    }

    /// A shortest run of `side` whose steps the other lacks: a complete one, if there is any.
    fn run_of(&self, side: Side) -> Option<Lead> {
        let alone = || self.alone[side].iter();
        let complete = alone().find(|(stop, _)| matches!(stop, Stop::Results(_)));
        let failing = || alone().find(|(stop, _)| self.stops[side.other()].contains_key(*stop));
        complete.or_else(failing).map(|(_, lead)| lead).or(self.prefixes[side].as_ref()).cloned()
    }

    fn witness(&self, code: Code, lead: &Lead) -> Option<Witness> {
        let (side, other) = (lead.side, lead.side.other());
        let stage = self.stages.get(lead.stage)?;
        let last = stage.parted.map_or(Some(stage), |at| self.stages.get(at))?;
        let mut example = last.example[other].clone()?;
        if code == Code::ChangedResult && (stage.parted.is_some() || example.1.is_none()) {
            let first = self.stops[other].values().next();
            example = first.map_or(example, |own| (own.trail, own.stop.clone()));
        }
        let ways =
            Both::of(
                |of| if of == side { (lead.trail, lead.stop.clone()) } else { example.clone() },
            );
        let runs = Both::of(|of| self.each[of].replay(ways[of].0, ways[of].1.as_ref())).all()?;
        let earlier = std::iter::successors(stage.before.as_ref(), |(at, _)| {
            self.stages.get(*at)?.before.as_ref()
        });
        let mut steps: Vec<String> = earlier.map(|(_, shown)| shown.clone()).collect();
        steps.reverse();
        Some(Witness {
            code,
            side,
            initial: self.initial.clone(),
            runs,
            stops: ways.map(|(_, stop)| stop),
            steps,
            parting: (last.depth, last.offers[other].clone()),
        })
    }
}
