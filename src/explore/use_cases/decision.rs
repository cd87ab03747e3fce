//! Whether a formula holds in every order: search, replay, widen the focus, and again.

use petgraph::graph::NodeIndex;

use super::effort::Effort;
use super::focus::{Focus, Letters, Setting};
use super::replay::{Obstacle, Replay};
use super::space::{Act, Move, Search, Space};
use crate::exec::History;
use crate::explore::ctl::Firmness;
use crate::explore::kripke::Refutation;
use crate::explore::tree::Tree;
use crate::logic::{Map, OrderedSet, Set};
use crate::model::use_case::{AmbiguityId, CaseId};
use crate::program::{Formula, Letter};
use crate::system::use_cases::{Lack, Next};

/// The evidence for a proof: a complete graph that has every run, and no breach.
#[derive(Clone, Debug)]
pub struct Unbroken(());

pub enum Answer {
    Holds(Unbroken),
    Broken(Box<Breach>),
    /// It holds under one reading, and is broken so under the other.
    Ambiguous(AmbiguityId, bool, Box<Breach>),
    TooLarge,
}

/// A run that was performed on the whole set.
pub struct Breach {
    pub history: History,
    /// How many of its steps it takes to break the formula.
    pub length: usize,
    pub ending: Ending,
    /// The use cases that the breach may be due to.
    pub involved: OrderedSet<CaseId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Nothing that comes later could mend it.
    Settled,
    /// It takes the end of the run.
    Ended,
    /// The steps from this index on repeat for ever.
    Repeats(usize),
}

/// Formulas over one set of tags, which share their first graphs.
pub struct Inquest<'a> {
    setting: Setting<'a>,
    letters: &'a Letters,
    /// By the tags that a formula has.
    first: Map<Letter, (Letters, Option<(Focus, Space)>)>,
}

impl<'a> Inquest<'a> {
    pub fn new(setting: Setting<'a>, letters: &'a Letters) -> Self {
        Self { setting, letters, first: Map::default() }
    }

    pub fn answer(&mut self, formula: &Formula, effort: &mut Effort) -> Answer {
        let (setting, tags) = (self.setting, formula.tags());
        let (letters, first) = self.first.entry(tags).or_insert_with(|| {
            let own = self.letters.iter().map(|(&step, letter)| (step, letter & tags));
            let letters: Letters = own.filter(|&(_, letter)| letter != 0).collect();
            let first = effort.first_search(setting, &setting.showing(&letters), &letters);
            (letters, first)
        });
        let Some(first) = first else { return Answer::TooLarge };
        let decided = Question { setting, letters, formula }.decide(first, effort);
        decided.unwrap_or_else(|ambiguity| self.both_ways(ambiguity, formula, effort))
    }

    fn both_ways(&self, ambiguity: AmbiguityId, formula: &Formula, effort: &mut Effort) -> Answer {
        let mut read = |value| {
            let mut readings = self.setting.readings.clone();
            readings.insert(ambiguity, value);
            let setting = Setting { readings: &readings, ..self.setting };
            crate::base::deep(|| Inquest::new(setting, self.letters).answer(formula, effort))
        };
        let one = read(false);
        if matches!(one, Answer::Ambiguous(..) | Answer::TooLarge) {
            return one;
        }
        match (one, read(true)) {
            (Answer::Broken(breach), Answer::Holds(_)) => {
                Answer::Ambiguous(ambiguity, false, breach)
            }
            (Answer::Holds(_), Answer::Broken(breach)) => {
                Answer::Ambiguous(ambiguity, true, breach)
            }
            (one, Answer::Broken(_)) => one,
            (_, other) => other,
        }
    }
}

struct Question<'a> {
    setting: Setting<'a>,
    letters: &'a Letters,
    formula: &'a Formula,
}

fn firmness(own: Move) -> Firmness {
    own.firmness
}

fn lacks(moves: impl IntoIterator<Item = Move>, most: Firmness) -> Obstacle {
    let doubtful = moves.into_iter().filter(|own| own.firmness <= most);
    Obstacle::Lacks(doubtful.filter_map(|own| own.lack).collect())
}

impl Question<'_> {
    /// It fails with an ambiguity that must first be read one way.
    fn decide(&self, first: &(Focus, Space), effort: &mut Effort) -> Result<Answer, AmbiguityId> {
        let mut wider = None;
        loop {
            let (focus, space) = wider.as_ref().unwrap_or(first);
            // Under one reading a loop may have no way out, which the other's way out would hide.
            focus.reading_in_loops(self.setting).map_or(Ok(()), Err)?;
            effort.spend(space.situations.len());
            let refutation = match self.formula.is_linear() {
                true => space.kripke.refute_linear(self.formula),
                false => space.kripke.suspect_branching(self.formula, &firmness),
            };
            let (way, cycle) = match refutation {
                Refutation::None => return Ok(Answer::Holds(Unbroken(()))),
                Refutation::TooLarge => return Ok(Answer::TooLarge),
                Refutation::Run(way, cycle) => (way, cycle),
            };
            let mut obstacles = match self.confirm(focus, space, &way, !cycle.is_empty(), effort) {
                Ok(breach) => return Ok(Answer::Broken(breach.into())),
                Err(obstacles) => obstacles,
            };
            obstacles.push(lacks(way.iter().copied(), Firmness::Doubtful));
            obstacles
                .extend([Firmness::Doubtful, Firmness::Firm].map(|own| lacks(space.moves(), own)));
            let Some(focus) = self.widened(focus, obstacles)? else { return Ok(Answer::TooLarge) };
            if let Some(breach) = self.hunt(&focus, &way, effort) {
                return Ok(Answer::Broken(breach.into()));
            }
            wider = effort.search(self.setting, focus, self.letters, usize::MAX);
            if wider.is_none() {
                return Ok(Answer::TooLarge);
            }
        }
    }

    /// A breach among the tracked use cases and those of `way`. The shortest suspect may go on to
    /// another untracked one each time, though a few suffice for a real breach.
    fn hunt(&self, focus: &Focus, way: &[Move], effort: &mut Effort) -> Option<Breach> {
        const FEW: usize = 8;
        let mut focus = focus.clone();
        for own in way {
            if let Act::Start(case) = own.act {
                focus.track(case);
            }
        }
        while self.formula.is_linear() && focus.tracked.len() <= FEW && focus.open.len() > FEW {
            let few = Focus { open: focus.tracked.clone(), ..focus.clone() };
            let (_, space) = effort.search(self.setting, few, self.letters, usize::MAX)?;
            let Refutation::Run(way, cycle) = space.kripke.refute_linear(self.formula) else {
                break;
            };
            match self.confirm(&focus, &space, &way, !cycle.is_empty(), effort) {
                Ok(breach) => return Some(breach),
                Err(obstacles) => focus = self.widened(&focus, obstacles).ok()??,
            }
        }
        None
    }

    /// `focus` with the first of the `obstacles` that is news to it.
    fn widened(
        &self,
        focus: &Focus,
        obstacles: Vec<Obstacle>,
    ) -> Result<Option<Focus>, AmbiguityId> {
        let mut wider = focus.clone();
        for obstacle in obstacles {
            match obstacle {
                Obstacle::Conduct(case) => wider.look_into(self.setting, case),
                Obstacle::Lacks(lacks) => {
                    for lack in lacks.into_iter().collect::<OrderedSet<_>>() {
                        match lack {
                            Lack::Case(case) => wider.track(case),
                            Lack::Mark(mark) => wider.follow(self.setting, mark),
                            Lack::Reading(ambiguity) => return Err(ambiguity),
                        }
                    }
                }
            }
            if wider.size() > focus.size() {
                return Ok(Some(wider));
            }
        }
        Ok(None)
    }

    /// The real run that `way` stands for, or what may be in its way, the likeliest first.
    fn confirm(
        &self,
        focus: &Focus,
        space: &Space,
        way: &[Move],
        goes_on: bool,
        effort: &mut Effort,
    ) -> Result<Breach, Vec<Obstacle>> {
        let mut replay = Replay::new(self.setting, focus, self.letters);
        let stumbled = replay.follow(way).err();
        effort.spend(replay.work);
        let mut obstacles = Vec::new();
        match stumbled {
            None if self.formula.is_linear() => {
                if let Some(breach) = self.linear_breach(focus, &mut replay, goes_on, effort) {
                    return Ok(breach);
                }
            }
            None => {
                let mut late = Replay::new(self.setting, focus, self.letters);
                let breach = self.branching_breach(focus, replay.history(), effort).or_else(|| {
                    // Where many use cases could meet a need, it is unmet only once all have run.
                    late.follow_late(way).ok()?;
                    self.branching_breach(focus, late.history(), effort)
                });
                effort.spend(late.work);
                if let Some(breach) = breach {
                    return Ok(breach);
                }
                obstacles.push(lacks(towards_tags(space, space.end_of(way)), Firmness::Doubtful));
            }
            Some(Obstacle::Conduct(case)) => {
                let others = [replay.intruders(), vec![Lack::Case(case)]].map(Obstacle::Lacks);
                obstacles.extend([Obstacle::Conduct(case)].into_iter().chain(others));
            }
            Some(obstacle) => obstacles.push(obstacle),
        }
        let others = [replay.intruders(), replay.first_added().into_iter().collect()];
        obstacles.extend(others.map(Obstacle::Lacks));
        Err(obstacles)
    }

    /// The run `history`, and if it `goes_on`, all that can follow.
    fn after(
        &self,
        focus: &Focus,
        history: &History,
        goes_on: bool,
        effort: &mut Effort,
    ) -> Option<Space> {
        let mut focus = focus.clone();
        if let Next::At(place) = &history.at {
            focus.open.insert(place.case);
            focus.pin_loops(self.setting);
        }
        if goes_on && focus.reading_in_loops(self.setting).is_some() {
            return None;
        }
        let mut search = Search::new(self.setting, &focus, self.letters);
        let space = search.after(history, goes_on.then(|| effort.for_one_graph()));
        effort.spend(search.work);
        space
    }

    fn linear_breach(
        &self,
        focus: &Focus,
        replay: &mut Replay,
        goes_on: bool,
        effort: &mut Effort,
    ) -> Option<Breach> {
        let is_over = replay.history().at == Next::Over;
        let space = self.after(focus, replay.history(), goes_on || is_over, effort)?;
        if space.moves().any(|own| own.firmness != Firmness::Firm) {
            return None;
        }
        let Refutation::Run(way, cycle) = space.kripke.refute_linear(self.formula) else {
            return None;
        };
        let steps = |replay: &Replay| replay.history().steps.len();
        replay.follow(&way).ok()?;
        let (length, ending) = match way.last().map(|own| own.act) {
            None => (0, Ending::Settled),
            Some(Act::Recall(at)) if at < steps(replay) && cycle.is_empty() => {
                (at + 1, Ending::Settled)
            }
            _ if replay.history().at == Next::Over => (steps(replay), Ending::Ended),
            _ if cycle.is_empty() => (steps(replay), Ending::Settled),
            _ => {
                let before = steps(replay);
                replay.follow(&cycle).ok()?;
                (steps(replay), Ending::Repeats(before))
            }
        };
        Some(Breach {
            history: replay.history().clone(),
            length,
            ending,
            involved: focus.open.clone(),
        })
    }

    fn branching_breach(
        &self,
        focus: &Focus,
        history: &History,
        effort: &mut Effort,
    ) -> Option<Breach> {
        let (space, length) = (self.after(focus, history, true, effort)?, history.steps.len());
        let (depth, ending) = match history.at {
            Next::Over => (length + 1, Ending::Ended),
            // Only at the start, and at a step, does the graph have all that can come next.
            _ if history.order.is_empty() => (0, Ending::Settled),
            _ if space.kripke.graph[Space::root()].is_some() => (length, Ending::Settled),
            _ => return None,
        };
        let breach =
            || Breach { history: history.clone(), length, ending, involved: focus.open.clone() };
        space.kripke.is_breach_at(depth, self.formula, &firmness).then(breach)
    }
}

/// The moves that lead from `node` to the nearest step with each letter.
fn towards_tags(space: &Space, node: NodeIndex) -> Vec<Move> {
    let (graph, mut seen) = (&space.kripke.graph, Set::from_iter([0]));
    let tree = Tree::new(graph, node);
    let nearest =
        tree.nodes().skip(1).filter(|&own| graph[own].is_some_and(|own| seen.insert(own)));
    nearest.flat_map(|own| tree.way_to(own)).filter_map(|edge| graph[edge]).collect()
}
