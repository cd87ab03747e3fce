//! The five points of each step (in, variation, jump, extension, out) to a graph of [`Point`]s.
//! A choice with one way is left out, so most steps keep only their jump.

use super::written::{Ending, Leaving, Place, Written};
use crate::model::use_case::{
    Ambiguity, Branch, CaseId, Guard, Point, PointId, StepId, UseCases, Way,
};

/// A scenario, with what its annotations say.
#[derive(Default)]
pub struct Course {
    pub condition: String,
    /// A main scenario has none.
    pub leaving: Option<Leaving>,
    /// All must hold.
    pub guards: Vec<Guard>,
    pub steps: Vec<StepId>,
    pub exit: Option<Exit>,
}

#[derive(Clone, Copy)]
pub enum Exit {
    Goto(Place),
    Abort,
}

/// The points of one step. Without variations `entry` is `jump`.
#[derive(Clone, Copy)]
struct Row {
    entry: PointId,
    jump: PointId,
    extension: Option<PointId>,
    out: PointId,
}

fn row(rows: &[Vec<Row>], (scenario, step): Place) -> Option<Row> {
    rows.get(scenario)?.get(step).copied()
}

fn plain(to: PointId) -> Way {
    Way { to, branch: None, guard: None, reading: None }
}

/// Adds the points of `written`, which has one of the `courses` for each scenario. Gives its entry.
pub fn lower(set: &mut UseCases, case: CaseId, written: &Written, courses: &[Course]) -> PointId {
    let end = set.points.push(Point::End);
    let mut rows = allot(set, written, courses, end);
    let (mut abort, mut starts) = (None, Vec::new());
    for (at, (scenario, course)) in written.scenarios.iter().zip(courses).enumerate() {
        let id = match scenario.label.as_str() {
            "" => format!("{}.main{}", written.id, at + 1),
            label => format!("{}.{label}", written.id),
        };
        let parent = scenario.parent.and_then(|(_, at, step)| row(&rows, (at, step)));
        let entry = |place| row(&rows, place).map_or(end, |row| row.entry);
        let ambiguity = |readings: [String; 2], help: &str| Ambiguity {
            case,
            element: id.clone(),
            line: scenario.line,
            readings: readings.map(|clause| format!("branch `{id}` {clause}")),
            help: help.to_owned(),
        };
        let mut next = match (course.exit, scenario.ending) {
            (Some(Exit::Abort), _) => *abort.get_or_insert_with(|| set.points.push(Point::Abort)),
            (Some(Exit::Goto(place)), _) => row(&rows, place).map_or(end, |row| row.jump),
            (None, Ending::Onwards) => parent.map_or(end, |parent| parent.out),
            (None, Ending::End) => end,
            (None, Ending::Rejoins(at, step)) => entry((at, step)),
            (None, Ending::EndsOrRejoins(at, step)) => {
                let target = written.scenarios.get(at).and_then(|own| own.steps.get(step));
                let label = target.map_or("", |step| &step.label);
                let open = set.ambiguities.push(ambiguity(
                    ["ends the use case".to_owned(), format!("goes on at step {label}")],
                    "set the step at which the branch joins, or reword its last step",
                ));
                let ways = [(end, false), (entry((at, step)), true)]
                    .map(|(to, reading)| Way { reading: Some((open, reading)), ..plain(to) });
                set.points.push(Point::Choice(ways.into()))
            }
        };
        for (row, &step) in
            rows.get_mut(at).into_iter().flat_map(|own| own.iter_mut().zip(&course.steps).rev())
        {
            row.out = next;
            set.points[row.jump] = Point::Step(step, row.extension.unwrap_or(next));
            if let Some(extension) = row.extension {
                set.points[extension] = Point::Choice(vec![plain(next)]);
            }
            next = row.entry;
        }
        if parent.is_none() && starts.is_empty() {
            starts.push(plain(next));
            continue;
        }
        let branch =
            Branch { id: id.clone(), condition: course.condition.clone(), line: scenario.line };
        let guard = match course.guards.as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            all => Some(Guard::All(all.to_vec())),
        };
        let way = Way { to: next, branch: Some(set.branches.push(branch)), guard, reading: None };
        let Some(parent) = parent else {
            starts.push(way);
            continue;
        };
        let open = (course.leaving == Some(Leaving::Either)).then(|| {
            set.ambiguities.push(ambiguity(
                ["follows its step".to_owned(), "replaces its step".to_owned()],
                "put `#extension` in the branch's name if it follows its step, or `#variation` if it replaces it",
            ))
        });
        for (point, replaces) in [(Some(parent.entry), true), (parent.extension, false)] {
            if let Some(point) = point.filter(|_| may(course, replaces))
                && let Point::Choice(ways) = &mut set.points[point]
            {
                ways.push(Way { reading: open.map(|open| (open, replaces)), ..way.clone() });
            }
        }
    }
    match starts.as_slice() {
        [] => end,
        [only] => only.to,
        _ => set.points.push(Point::Choice(starts)),
    }
}

/// Whether the branch may replace its step, or else whether it may follow it.
fn may(course: &Course, replace: bool) -> bool {
    course.leaving != Some(if replace { Leaving::Extension } else { Leaving::Variation })
}

/// Numbers the points of each step, since a `goto` may name one before it is filled in.
fn allot(set: &mut UseCases, written: &Written, courses: &[Course], end: PointId) -> Vec<Vec<Row>> {
    let mut new_row = |_| {
        let jump = set.points.push(Point::End);
        Row { entry: jump, jump, extension: None, out: end }
    };
    let mut rows: Vec<Vec<Row>> =
        courses.iter().map(|course| course.steps.iter().map(&mut new_row).collect()).collect();
    for (scenario, course) in written.scenarios.iter().zip(courses) {
        let Some(row) = scenario.parent.and_then(|(_, at, step)| rows.get_mut(at)?.get_mut(step))
        else {
            continue;
        };
        if may(course, true) && row.entry == row.jump {
            row.entry = set.points.push(Point::Choice(vec![plain(row.jump)]));
        }
        if may(course, false) {
            row.extension.get_or_insert_with(|| set.points.push(Point::End));
        }
    }
    rows
}
