//! A log of events or of states against the runs of a system of machines.

use std::cell::OnceCell;

use super::columns::Columns;
use super::comparison::{Comparison, Runs, Wording};
use super::failures::Objection;
use super::following::{Following, Mark, Position, Sighting};
use super::machine_values::{MachineValues, named};
use super::names::Names;
use super::{Log, Tracing, numbers_in};
use crate::base::Diagnostic;
use crate::base::text::{joined, name_key};
use crate::commands::check::machines::reach_of;
use crate::exec::{Candidates, Simulation};
use crate::import::log::{Cell, Record};
use crate::logic::{OrderedMap, OrderedSet, Set, State, Type, Value, Var};
use crate::outcome::{Assumed, Assumption, Kind, Outcome, Reach};
use crate::program::machines::*;
use crate::program::{Context, Notes, Section, untagged};
use crate::sofl::{Declarations, split_arguments};
use crate::system::machines::{Loosened, Plan};

const MOST_LINES: usize = 10_000;
const MOST_LOGGED_VALUES: usize = 20;
const MOST_FIRST_STATES: usize = 1_000;

/// A log has all of a sort, or nothing of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    OutsideEvent,
    Signal,
    State,
    /// It may be logged or not: a time or a change event, and a state that holds others or is final.
    Optional,
}

fn sort_of(ensemble: &Ensemble, mark: Mark) -> Sort {
    match mark {
        Mark::Takes(id, event) => match &ensemble.instances[id].events[event].outside {
            None => Sort::Signal,
            Some(own) if own.is_time || !own.when.is(true) => Sort::Optional,
            Some(_) => Sort::OutsideEvent,
        },
        Mark::IsIn(id, state)
            if ensemble.instances[id].chart.vertices[state].kind == VertexKind::Final =>
        {
            Sort::Optional
        }
        Mark::IsIn(..) => Sort::State,
    }
}

fn names(context: Context, ensemble: &Ensemble) -> Result<Names<Mark>, Vec<Diagnostic>> {
    let mut all = Vec::new();
    for (id, Instance { name: instance, chart, events, .. }) in ensemble.instances.iter() {
        let mut add = |mark, name: &str, drawn: Option<&String>| {
            let (name, others) = (untagged(name).trim().to_owned(), drawn.cloned());
            let full = format!("{instance}.{name}");
            let shown = if ensemble.instances.len() > 1 { &full } else { &name }.clone();
            all.push((mark, shown, others.into_iter().chain([name, full]).collect()));
        };
        events.iter().for_each(|(event, own)| add(Mark::Takes(id, event), &own.name, None));
        for (state, vertex) in chart.vertices.iter() {
            let is_state = matches!(vertex.kind, VertexKind::State | VertexKind::Final);
            if let Some(part) = vertex.part.filter(|_| is_state).map(|own| &chart.parts[own]) {
                add(Mark::IsIn(id, state), &part.name, Some(&part.id));
            }
        }
    }
    let runs = |id: &String| ensemble.instances.rows().any(|own| own.machine == *id);
    let machines = context.model.machines.iter().filter(|machine| runs(&machine.id));
    let entries = machines.flat_map(|machine| context.glossary.all(machine, Section::Events));
    let entries: OrderedMap<_, _> = entries.map(|entry| (&entry.key, entry)).collect();
    // A general table may be meant for another system or an activity of the file.
    let is_elsewhere = |key: &str| {
        let model = context.model;
        let others = || model.machines.iter().filter(|machine| !runs(&machine.id));
        let triggers =
            others().flat_map(|own| own.transitions.rows()).flat_map(|own| &own.triggers);
        let states = others().flat_map(|own| own.vertices.rows()).map(|own| &own.name);
        let actions =
            model.activities.iter().flat_map(|own| own.graph.node_weights()).map(|own| &own.name);
        let events =
            triggers.map(|own| own.signal.as_ref().map_or(&own.text, |signal| &signal.name));
        let key = key.rsplit('.').next().unwrap_or(key);
        states.chain(actions).chain(events).any(|name| name_key(&untagged(name)) == key)
    };
    let no = format!("no event or state of `{}`", ensemble.name);
    Names::new(&all).with_glossary(entries.into_values().collect(), &is_elsewhere, &no)
}

/// The number of the line's name, and each thing that the line can mean.
fn meanings(
    names: &mut Names<Mark>,
    ensemble: &Ensemble,
    line: &str,
) -> Option<(usize, Vec<Sighting>)> {
    if let Some(number) = names.number(line) {
        return Some((
            number,
            names.steps(number).iter().map(|&mark| (mark, Vec::new())).collect(),
        ));
    }
    let (name, texts) = split_arguments(line);
    let number = names.number(name)?;
    let sighting = |&mark: &Mark| {
        let parameters = Some(mark.parameters(ensemble)).filter(|own| own.len() == texts.len())?;
        let value = |(text, (_, ty)): (&String, &(Var, Type))| {
            Declarations::default().value_of(text, ty).ok().map(Some)
        };
        Some((mark, texts.iter().zip(parameters).map(value).collect::<Option<_>>()?))
    };
    Some((number, names.steps(number).iter().filter_map(sighting).collect()))
}

/// What must be logged, given the numbers of the names that the log has. Also the sorts that it lacks.
fn logged(
    names: &Names<Mark>,
    ensemble: &Ensemble,
    numbers: &OrderedSet<usize>,
    hides: bool,
) -> (Set<Mark>, Vec<Sort>) {
    let sorts_of =
        |&number: &usize| names.steps(number).iter().map(|&mark| sort_of(ensemble, mark));
    // A name of both an event and a state is what the other names are, or else the event.
    let is_plain = |number: &&usize| sorts_of(number).collect::<Set<_>>().len() == 1;
    let mut sorts: Set<Sort> = numbers.iter().filter(is_plain).flat_map(sorts_of).collect();
    for number in numbers {
        if !sorts_of(number).any(|sort| sorts.contains(&sort)) {
            sorts.extend(sorts_of(number).next());
        }
    }
    if sorts.contains(&Sort::Signal) || !sorts.contains(&Sort::State) {
        sorts.insert(Sort::OutsideEvent);
    }
    sorts.remove(&Sort::Optional);
    let all = || names.own().flat_map(|(_, marks)| marks).copied();
    let named: Set<Mark> =
        numbers.iter().flat_map(|&number| names.steps(number)).copied().collect();
    let logged = all().filter(|&mark| {
        sorts.contains(&sort_of(ensemble, mark)) && (!hides || named.contains(&mark))
    });
    let mut lacking = vec![Sort::OutsideEvent, Sort::Signal];
    lacking
        .retain(|sort| !sorts.contains(sort) && all().any(|mark| sort_of(ensemble, mark) == *sort));
    (logged.collect(), lacking)
}

pub fn trace_system(
    context: Context,
    whole: &Ensemble,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Outcome, Vec<Diagnostic>> {
    let mut names = names(context, whole)?;
    let (mut valued, mut values, mut seen) =
        (OrderedSet::default(), OrderedSet::default(), Set::<String>::default());
    let mut number = |line: &str| {
        if seen.contains(line) {
            return None;
        }
        seen.extend((seen.len() < MOST_LINES).then(|| line.to_owned()));
        let (number, sightings) = meanings(&mut names, whole, line)?;
        for (mark, arguments) in sightings {
            valued.extend(
                mark.parameters(whole).iter().take(arguments.len()).map(|(var, _)| var.clone()),
            );
            // What one machine passes on to another may have come unlogged from outside.
            if sort_of(whole, mark) == Sort::Signal && values.len() < MOST_LOGGED_VALUES {
                values.extend(arguments.into_iter().flatten());
            }
        }
        Some(number)
    };
    let (named, error) = (named(whole), OnceCell::new());
    let machines = context
        .model
        .machines
        .iter()
        .filter(|own| whole.instances.rows().any(|it| it.machine == own.id));
    let entries = machines.flat_map(|machine| context.glossary.all(machine, Section::Columns));
    let mut columns = Columns::new(file, named.keys().cloned().collect(), entries.collect());
    let mut numbers = numbers_in(&mut |visit| columns.survey(log, visit), &mut number)?;
    let log: Log = &mut |visit| columns.with_cells(log, visit);
    let mut cells = MachineValues::new(whole, &columns, &named, &error);
    if !columns.read.is_empty() {
        numbers.extend(numbers_in(log, &mut number)?);
        valued.extend(cells.parameters());
        add_logged_values(log, (&mut names, whole), &mut cells, &mut values)?;
    }
    let (logged, lacking) = logged(&names, whole, &numbers, tracing.hide_unlogged);
    let is_outside = |var: &Var| {
        let events = whole.instances.rows().flat_map(|own| own.events.rows());
        events
            .filter(|own| own.outside.is_some())
            .flat_map(|own| &own.parameters)
            .any(|own| own.0 == *var)
    };
    let valued: Vec<Var> = valued.into_iter().filter(|var| !is_outside(var)).collect();
    let mut system =
        Loosened::new(whole, &Vec::from_iter(valued.into_iter().chain(cells.variables())));
    // A few values cannot stand for all that a log may show.
    system.only_compares &= cells.variables().next().is_none();
    let plans = Plan::all(&system.ensemble, false);
    let mut candidates = Candidates::of(&plans);
    candidates.0.extend(values);
    let (first, is_first_cut) = first_values(&system, &candidates);
    let runs = SystemRuns {
        ensemble: &system.ensemble,
        first: first.iter().map(|own| Simulation::new(&plans, tracing.conditions, own)).collect(),
        is_first_cut,
        following: Following::new(&system, candidates, logged),
        names,
        lines: OrderedMap::default(),
        values: cells,
        cells: Vec::new(),
        objection: None,
    };
    // What is unread or left out may do what a rejected trace shows.
    let notes = Notes { repeats: whole.notes.doubts().cloned().collect(), ..whole.notes.clone() };
    let about = (whole.id.clone(), whole.name.clone());
    let comparison = Comparison::of(runs, log, tracing)?;
    if let Some(error) = error.get() {
        return Err(error.clone().in_file(file).into());
    }
    let mut outcome = comparison.outcome(about, &notes, [&context.model.file, file])?;
    columns.account(&mut outcome);
    outcome.assumptions.extend(lacking.into_iter().map(|sort| {
        let what = if sort == Sort::Signal { "signal between machines" } else { "outside event" };
        Assumption {
            about: Assumed::LeftOut,
            text: format!("the log names no {what}, so those happen unseen"),
        }
    }));
    let instances = whole.instances.rows().map(|own| (own.name.clone(), own.machine.clone()));
    Ok(Outcome { kind: Kind::Machines, instances: instances.collect(), ..outcome })
}

/// Adds the first few values in the cells of `log`, since they may have come unlogged from outside.
fn add_logged_values(
    log: Log,
    (names, ensemble): (&mut Names<Mark>, &Ensemble),
    reader: &mut MachineValues,
    values: &mut OrderedSet<Value>,
) -> Result<(), Diagnostic> {
    log(&mut |record| {
        let Record::Event { name, cells: cells @ [_, ..], .. } = record else { return };
        let meant = (values.len() < MOST_LOGGED_VALUES).then(|| meanings(names, ensemble, name));
        for mut sighting in meant.flatten().into_iter().flat_map(|(_, sightings)| sightings) {
            values.extend(reader.read(&mut sighting, cells).into_iter().flatten().map(|own| own.1));
            if sort_of(ensemble, sighting.0) == Sort::Signal {
                values.extend(sighting.1.into_iter().flatten());
            }
        }
    })
}

/// The first values of the shared variables that matter, and whether some may be missing.
fn first_values(system: &Loosened, candidates: &Candidates) -> (Vec<State>, bool) {
    let (mut states, mut is_cut) = (vec![State::default()], false);
    for (var, ty) in system.ensemble.shared.iter().filter(|(var, _)| system.steering.contains(var))
    {
        let (values, has_others) = candidates.of_type(ty);
        is_cut |=
            has_others && !system.only_compares || states.len() * values.len() > MOST_FIRST_STATES;
        let with = |state: &State, value: &Value| {
            state.clone().into_iter().chain([(var.clone(), value.clone())]).collect()
        };
        let all =
            states.iter().flat_map(|state| values.iter().map(move |value| with(state, value)));
        states = all.take(MOST_FIRST_STATES).collect();
    }
    (states, is_cut)
}

struct SystemRuns<'p> {
    ensemble: &'p Ensemble,
    first: Vec<Simulation<'p, 'p>>,
    is_first_cut: bool,
    following: Following<'p>,
    names: Names<Mark>,
    /// The lines as they are written, each with the number of its name and what it can mean.
    lines: OrderedMap<String, (usize, Vec<Sighting>)>,
    values: MachineValues<'p>,
    /// Those of the next event.
    cells: Vec<Cell>,
    objection: Option<Objection>,
}

impl<'p> SystemRuns<'p> {
    /// Where `line` leads with its `cells`.
    fn after_cells(
        &mut self,
        from: &Position<'p>,
        line: usize,
        cells: &[Cell],
    ) -> Option<Position<'p>> {
        let (text, (name, sightings)) =
            self.lines.get_index(line).map(|(text, own)| (text.clone(), own.clone()))?;
        let mut reached = Vec::new();
        for mut sighting in sightings {
            let Some(values) = self.values.read(&mut sighting, cells) else { continue };
            let (key, sightings) = (format!("{text}\0{sighting:?}"), vec![sighting]);
            let line = self.lines.insert_full(key, (name, sightings.clone())).0;
            let Some(next) = self.following.after(from, Some((line, &sightings))) else { continue };
            let details = vec![(
                "logged",
                joined(values.iter().map(|(var, own)| format!("{} = {own}", var.name())), ", "),
            )];
            let message = Some("a variable has another value than the diagram gives it".to_owned());
            self.objection = Some(Objection { message, details, ..Objection::default() });
            reached.push((next, values));
        }
        let next = self.following.having(&reached);
        self.objection.take_if(|_| next.is_some());
        next
    }

    fn marks(&self, line: usize) -> &[Mark] {
        self.lines.get_index(line).map_or(&[], |(_, (name, _))| self.names.steps(*name))
    }
}

impl<'p> Runs for SystemRuns<'p> {
    type Position = Position<'p>;
    const WORDING: Wording = Wording {
        noun: "event or state",
        cut: "a queue fills, a value is not in the log, or too many states fit it",
        if_cut: "log the events with their arguments, as in `Vote(3)`; or give `--outside quiet` or a larger `--queue`",
    };

    fn number(&mut self, line: &str) -> Option<usize> {
        if self.lines.len() >= MOST_LINES {
            self.lines.clear();
            self.following.forget_positions();
        } else if let Some(known) = self.lines.get_index_of(line) {
            return Some(known);
        }
        let meanings = meanings(&mut self.names, self.ensemble, line)?;
        Some(self.lines.insert_full(line.to_owned(), meanings).0)
    }

    fn is_skipped(&self, line: usize) -> bool {
        self.marks(line).is_empty()
    }

    fn nodes(&self, line: usize) -> Vec<String> {
        let drawn = |&mark: &Mark| {
            let (Mark::Takes(id, _) | Mark::IsIn(id, _)) = mark;
            let chart = &self.ensemble.instances[id].chart;
            let parts: Vec<PartId> = match mark {
                Mark::IsIn(_, state) => chart.vertices[state].part.into_iter().collect(),
                Mark::Takes(_, event) => {
                    let taking = chart.segments.rows().filter(|own| own.triggers.contains(&event));
                    taking.filter_map(|own| own.part).collect()
                }
            };
            parts.into_iter().map(|part| chart.parts[part].id.clone())
        };
        self.marks(line).iter().flat_map(drawn).collect::<OrderedSet<_>>().into_iter().collect()
    }

    fn nearest(&self, name: &str) -> Option<&str> {
        self.names.nearest(name)
    }

    fn start(&mut self, anywhere: bool) -> Option<Position<'p>> {
        self.following.is_cut |= self.is_first_cut;
        self.following.start(&self.first, anywhere)
    }

    fn after(&mut self, from: &Position<'p>, line: usize) -> Option<Position<'p>> {
        if !self.cells.is_empty() {
            let cells = std::mem::take(&mut self.cells);
            return self.after_cells(from, line, &cells);
        }
        let (_, (_, sightings)) = self.lines.get_index(line)?;
        self.following.after(from, Some((line, sightings)))
    }

    fn give(&mut self, _: &mut Position<'p>, cells: &[Cell], is_of_step: bool) {
        if is_of_step { self.cells = cells.to_vec() } else { self.values.pass_over(cells) }
    }

    fn take_objection(&mut self) -> Option<Objection> {
        self.objection.take()
    }

    fn omission(&self) -> Option<String> {
        self.values.omission()
    }

    fn can_end(&mut self, from: &Position<'p>, _: bool) -> bool {
        self.following.after(from, None).is_some()
    }

    fn possible(&mut self, from: &Position<'p>) -> Vec<String> {
        let possible = self.following.possible(from);
        let names =
            self.names.own().filter(|(_, marks)| marks.iter().any(|own| possible.contains(own)));
        names.map(|(name, _)| name.clone()).collect()
    }

    fn take_cut(&mut self) -> bool {
        std::mem::take(&mut self.following.is_cut)
    }

    /// Each run that is followed is a concrete one.
    fn is_loose(&self) -> bool {
        false
    }

    fn forget(&mut self) {
        self.following.forget_positions();
        self.following.passed.clear();
    }

    fn reach(&self) -> Reach {
        reach_of(self.ensemble, &self.following.passed)
    }
}
