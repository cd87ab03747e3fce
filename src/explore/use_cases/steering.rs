//! A way through a use case that a search has left out, found with the real marks.

use super::focus::Setting;
use crate::base::Id;
use crate::exec::History;
use crate::logic::OrderedMap;
use crate::model::use_case::{MarkId, Point, StepId};
use crate::system::use_cases::{Lack, Next, open_ways};

/// Where a run is, and the marks that differ from those that it came with.
type State = (Next, Vec<MarkId>);

/// How a use case is to end, and the value that a mark is to have then.
pub struct Goal(pub Next, pub Option<(MarkId, bool)>);

const MOST_STATES: usize = 250_000;

/// The ways that lead from where `history` is to `goal`, past no step that `is_avoided`. They keep to
/// the main scenario where they can. Without any, it gives a reading under which there might be some.
pub fn steer(
    setting: Setting,
    history: &History,
    goal: &Goal,
    is_avoided: &dyn Fn(StepId) -> bool,
    work: &mut usize,
) -> Result<Vec<usize>, Option<Lack>> {
    let set = setting.set;
    let mut reached = OrderedMap::<State, Option<(usize, usize)>>::default();
    let (mut pending, mut lacking) = (vec![((history.at.clone(), Vec::new()), None)], None);
    let value = |flipped: &[MarkId], mark: MarkId| {
        history.marks.contains(mark.index()) != flipped.contains(&mark)
    };
    while let Some((state, from)) = pending.pop().filter(|_| reached.len() < MOST_STATES) {
        *work += 1;
        let is_met = |(mark, wanted)| value(&state.1, mark) == wanted;
        if state.0 == goal.0 && goal.1.is_none_or(is_met) {
            let back = std::iter::successors(from, |&(at, _)| *reached.get_index(at)?.1);
            let mut ways: Vec<usize> = back.map(|(_, way)| way).collect();
            ways.reverse();
            return Ok(ways);
        }
        let (Next::At(place), mut flipped) = state.clone() else { continue };
        let indexmap::map::Entry::Vacant(entry) = reached.entry(state) else { continue };
        let at = entry.index();
        entry.insert(from);
        let open = match &set.points[place.point] {
            Point::Step(step, _) if !is_avoided(*step) => {
                for &(mark, new) in &set.steps[*step].marks {
                    flipped.retain(|&own| own != mark);
                    flipped.extend((value(&flipped, mark) != new).then_some(mark));
                }
                flipped.sort_unstable();
                vec![(0, None)]
            }
            Point::Choice(ways) => {
                open_ways(ways, &|mark| Some(value(&flipped, mark)), setting.readings)
            }
            _ => Vec::new(),
        };
        for (way, lack) in open.into_iter().rev() {
            lacking = lacking.or(lack);
            let next = place.next(set, way).filter(|_| lack.is_none());
            pending.extend(next.map(|next| ((next, flipped.clone()), Some((at, way)))));
        }
    }
    Err(lacking)
}
