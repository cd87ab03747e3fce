//! The ways through one step. It is followed from pause to pause, so that orders that meet go on as
//! one. A pause from which no way leads to an end is a livelock.

use super::work::{Data, Decision, NEEDS_KNOWLEDGE, Setting, Work};
use crate::logic::{Map, OrderedMap};
use crate::outcome::Code;
use crate::system::machines::{Halt, Plan, Stepping};

pub struct End<'a> {
    pub stepping: Stepping<'a>,
    pub data: Data,
    pub halt: Option<Halt>,
    pub decisions: Vec<Decision>,
}

/// The work and the queries that one step may take, on all its ways together, and the facts of one way.
const MOST_WORK: usize = 20_000_000;
const MOST_QUERIES: usize = 2_000;
const MOST_FACTS: usize = 100;

/// Each with the pause before it, and the decisions since that. They count from 1; 0 is the beginning.
type Pauses<'a> = OrderedMap<(Stepping<'a>, Data), (usize, Vec<Decision>)>;

fn decisions_to(pauses: &Pauses, from: usize, last: Vec<Decision>) -> Vec<Decision> {
    let before = |at: usize| Some(pauses.get_index(at.checked_sub(1)?)?.1);
    let way: Vec<_> = std::iter::successors(before(from), |own| before(own.0)).collect();
    if way.is_empty() {
        last
    } else {
        way.into_iter().rev().flat_map(|own| &own.1).chain(&last).copied().collect()
    }
}

/// The error says why the state does not settle what the step does.
pub fn ends<'a>(
    plan: &Plan<'a>,
    setting: &mut Setting<'a>,
    first: (Stepping<'a>, Data),
    spent: &mut usize,
) -> Result<Vec<End<'a>>, Halt> {
    let (mut pauses, mut ends, mut links, mut ending) =
        (Pauses::default(), Vec::new(), Vec::new(), Vec::new());
    let (most_work, most_queries) =
        (*spent + MOST_WORK, setting.inquiry.queries + setting.inquiry.surcharge + MOST_QUERIES);
    let mut pending = vec![(0usize, Vec::new())];
    while let Some((from, decisions)) = pending.pop() {
        let pause = from.checked_sub(1).and_then(|at| pauses.get_index(at));
        let (mut stepping, data) = pause.map_or(&first, |(own, _)| own).clone();
        let (mut work, evaluated) =
            (Work::new(setting, data, decisions), crate::logic::work_done());
        let result = stepping.advance(plan, &mut work);
        let Work { data, decisions, others, lacks_knowledge, .. } = work;
        *spent += 150 + 20 * decisions.len() + 2 * data.values.len() + 10 * data.assumed.len();
        *spent += 5 * crate::logic::work_done().wrapping_sub(evaluated);
        pending.extend(others.into_iter().map(|other| (from, other)));
        let halt = match result {
            _ if lacks_knowledge.get() => return Err(NEEDS_KNOWLEDGE),
            Err(halt @ Halt::Depends(_)) => return Err(halt),
            _ if *spent > most_work
                || data.assumed.len() > MOST_FACTS
                || (setting.inquiry.queries + setting.inquiry.surcharge) > most_queries =>
            {
                let halt = Some(Halt::Beyond("a step with very many ways or passes"));
                ends.truncate(100);
                ends.push(End { stepping, data, halt, decisions: Vec::new() });
                return Ok(ends);
            }
            Err(halt) => Some(halt),
            Ok(true) => None,
            Ok(false) => {
                let entry = pauses.entry((stepping, data));
                links.push((from, entry.index() + 1));
                if let indexmap::map::Entry::Vacant(new) = entry {
                    pending.push((new.index() + 1, Vec::new()));
                    new.insert((from, decisions));
                }
                continue;
            }
        };
        let decisions = decisions_to(&pauses, from, decisions);
        *spent += decisions.len();
        ending.push(from);
        ends.push(End { stepping, data, halt, decisions });
    }
    if let Some(at) = trapped(&links, ending)
        && let Some((pause, _)) = pauses.get_index(at - 1)
    {
        let (mut stepping, data) = pause.clone();
        stepping.at = stepping.paused_at(plan);
        let halt = Some(Halt::Fault(Code::Livelock, String::new()));
        ends.push(End { stepping, data, halt, decisions: decisions_to(&pauses, at, Vec::new()) });
    }
    Ok(ends)
}

/// The first pause from which no `links` lead to one of `ending`.
fn trapped(links: &[(usize, usize)], ending: Vec<usize>) -> Option<usize> {
    let mut before: Map<usize, Vec<usize>> = Map::default();
    links.iter().for_each(|&(from, to)| before.entry(to).or_default().push(from));
    let mut pending = ending;
    while let Some(pause) = pending.pop() {
        pending.extend(before.remove(&pause).into_iter().flatten());
    }
    before.into_keys().min()
}
