//! Which variable each name in a text stands for, where an event's argument or a declared local could be meant.

use super::addresses::Sent;
use super::chart::{SegmentId, VertexId, VertexKind};
use super::draft::{Draft, unsupported};
use super::ensemble::EventId;
use super::names::Names;
use super::pseudostates::Ends;
use super::script::{Item, Piece, walk};
use crate::base::text::counted;
use crate::base::{Id, Table};
use crate::logic::{Map, OrderedMap, OrderedSet, Set};
use crate::model::machine::Attribute;
use crate::program::text::Text;
use crate::sofl::Problem;

const RENAME: &str = "give the argument a name of its own, the same in each trigger of its event";

/// A text that declares a name of the machine has a variable of its own under it.
pub fn separate_locals(draft: &mut Draft, is_outer: &dyn Fn(&str) -> bool) {
    let (mut current, mut locals) = ([String::new(), String::new()], Set::default());
    draft.walk(&mut |_, mut item| {
        let Some((text, _)) = item.exprs() else { return };
        if current != [&*text.id, &*text.owner] {
            (current, locals) = ([text.id.clone(), text.owner.clone()], Set::default());
        }
        if let Item::Piece(Piece::Line(_, line)) = &item
            && line.declares.is_some()
        {
            locals.extend(
                line.targets().iter().map(|own| own.text.clone()).filter(|own| is_outer(own)),
            );
        }
        if !locals.is_empty() {
            item.rename(&|name, is_own| {
                (!is_own && locals.contains(name)).then(|| format!("local {name}"))
            });
        }
    });
}

/// The parameters of each event, named as their variables are. The texts are renamed to match.
pub fn bind(
    draft: &mut Draft,
    sent: &OrderedMap<EventId, Sent>,
    is_outer: &dyn Fn(&str) -> bool,
) -> Table<EventId, Vec<Attribute>> {
    let mut all: Table<EventId, Vec<Attribute>> =
        draft.events.values().map(|event| event.parameters.clone()).collect();
    let mut called: OrderedMap<(EventId, usize), OrderedSet<String>> = OrderedMap::default();
    if all.rows().any(|own| !own.is_empty()) {
        let mentioned = Names::of(draft).mentioned;
        for (event, names) in draft.segments.rows().flat_map(|own| &own.arguments) {
            for (at, name) in names.iter().enumerate().filter(|(_, name)| mentioned.contains(*name))
            {
                called.entry((*event, at)).or_default().insert(name.clone());
            }
        }
    }
    let kept = if called.is_empty() { Set::default() } else { kept(draft) };
    let mut types: Map<&String, Set<_>> = Map::default();
    // Those that stand for two arguments of one event.
    let (mut seen, mut moved) = (Set::default(), Set::default());
    for (&(event, at), names) in &called {
        moved.extend(names.iter().filter(|name| !seen.insert((event, *name))));
        let ty = all[event].get(at).map(|own| (own.ty.clone(), own.literals.clone()));
        names.iter().for_each(|name| types.entry(name).or_default().extend(ty.clone()));
    }
    let is_variable = |name: &str| is_outer(name) || kept.contains(name);
    let is_plain =
        |name: &String| !is_variable(name) && types.get(name).is_none_or(|own| own.len() < 2);
    for (event, parameters) in all.ids().collect::<Vec<_>>().into_iter().zip(all.rows_mut()) {
        let name = draft
            .events
            .get_index(event.index())
            .map(|(_, own)| own.name.clone())
            .unwrap_or_default();
        let needed = (0..parameters.len())
            .rfind(|&at| called.contains_key(&(event, at)))
            .map_or(0, |at| at + 1);
        let count = sent.get(&event).map_or(needed, |sent| sent.fewest.0);
        if let Some(Sent { fewest, most }) = sent.get(&event) {
            let has = parameters.len();
            let wrong = Some(fewest)
                .filter(|_| count < needed)
                .or(Some(most).filter(|own| has > 0 && own.0 > has));
            draft.found.errors.extend(wrong.map(|(given, text)| {
                let message = format!(
                    "`{name}` has {} in `{}`, but {given} here",
                    counted(has, "argument"),
                    draft.name
                );
                let problem = Problem::error(&(0..text.text.len()), message);
                text.diagnostic(
                    &problem.help("give the send one argument for each of the trigger's"),
                )
            }));
        }
        parameters.resize(count.max(needed), Attribute::default());
        for (at, parameter) in parameters.iter_mut().enumerate() {
            let names = called.get(&(event, at));
            parameter.name = match names.and_then(|names| Some((names.first()?, names.len()))) {
                Some((first, _)) if moved.contains(first) => format!("{name}.{}", at + 1),
                Some((only, 1)) if is_plain(only) => only.clone(),
                Some((first, _)) => format!("{name}.{first}"),
                None => format!("argument {} of {name}", at + 1),
            };
        }
    }
    if !called.is_empty() {
        rename(draft, &all, &called, &is_variable);
    }
    all
}

/// The names that are assigned where no trigger makes them an argument.
fn kept(draft: &mut Draft) -> Set<String> {
    let bound: Table<SegmentId, Vec<String>> = draft
        .segments
        .rows()
        .map(|own| own.arguments.iter().flat_map(|(_, names)| names.clone()).collect())
        .collect();
    let mut kept = Set::default();
    draft.walk(&mut |segment, item| {
        let Item::Piece(Piece::Line(text, line)) = item else { return };
        for target in line.targets() {
            let is_own =
                text.text.get(target.span.clone()).is_some_and(|source| source != target.text);
            if is_own || segment.is_none_or(|at| !bound[at].contains(&target.text)) {
                kept.insert(target.text.clone());
            }
        }
    });
    kept
}

fn rename(
    draft: &mut Draft,
    all: &Table<EventId, Vec<Attribute>>,
    called: &OrderedMap<(EventId, usize), OrderedSet<String>>,
    is_variable: &dyn Fn(&str) -> bool,
) {
    let (mut ends, mut renamed) = (None, Set::default());
    let mut doubtful: Vec<(String, Text)> = Vec::new();
    for at in draft.segments.ids() {
        let mut images: OrderedMap<String, OrderedSet<String>> = OrderedMap::default();
        for (event, names) in &draft.segments[at].arguments {
            for (position, (name, parameter)) in names.iter().zip(&all[*event]).enumerate() {
                if called.get(&(*event, position)).is_some_and(|own| own.contains(name)) {
                    images.entry(name.clone()).or_default().insert(parameter.name.clone());
                }
            }
        }
        images.retain(|name, own| own.iter().any(|image| image != name));
        if images.is_empty() {
            continue;
        }
        let image = |name: &str| images.get(name).and_then(|own| own.first().cloned());
        let mut own = Names::default();
        draft.segments[at].walk(&mut |mut item| {
            item.rename(&|name, is_own| image(name).filter(|_| !is_own));
            own.note(item);
        });
        let later =
            rest_of_step(draft, at, ends.get_or_insert_with(|| Ends::of(&draft.chart.clone())));
        for (name, all) in &images {
            let Some(image) = all.first() else { continue };
            let of_several = own.read.get(image).filter(|_| all.len() > 1);
            let written = own.assigned.get(image).filter(|_| is_variable(name));
            let read_later = later.read.get(name).filter(|_| !own.assigned.contains_key(name));
            doubtful.extend(
                of_several.or(written).or(read_later).map(|text| (name.clone(), text.clone())),
            );
            renamed.extend((!is_variable(name)).then(|| name.clone()));
        }
    }
    // Elsewhere such a name would be taken for an outside input.
    renamed.retain(|name| all.rows().flatten().all(|parameter| parameter.name != *name));
    if !renamed.is_empty() {
        doubtful
            .extend(Names::of(draft).read.into_iter().filter(|(name, _)| renamed.contains(name)));
    }
    for (name, text) in doubtful {
        let predicate = format!(
            "has `{name}`, which may be an event's argument or something else of that name"
        );
        draft.found.reasons.push(unsupported(&text, &predicate, RENAME));
    }
}

/// The names in what may run with `segment`: the exits around its source, and all up to the entries
/// around the states that it leads to.
fn rest_of_step(draft: &mut Draft, segment: SegmentId, ends: &Ends) -> Names {
    let (mut names, first) = (Names::default(), &draft.chart.segments[segment]);
    let Some(target) = first.target else { return names };
    let chart = &draft.chart;
    let around = |at: VertexId| {
        std::iter::successors(Some(at), |&inner| chart.regions[chart.vertices[inner].region].owner)
    };
    // It, the states that it lies in, and all that lies in `inner`.
    let nested = |at: VertexId, inner: VertexId| {
        let inside = chart.vertices.ids().filter(move |&own| around(own).any(|own| own == inner));
        around(at).chain(inside)
    };
    for left in nested(first.source, first.source) {
        walk(&mut draft.vertices[left].exit, &mut |item| names.note(item));
    }
    let (mut pending, mut seen) = (vec![target], Set::default());
    while let Some(vertex) = pending.pop() {
        if !seen.insert(vertex) {
            continue;
        }
        let own = &chart.vertices[vertex];
        if matches!(own.kind, VertexKind::ShallowHistory | VertexKind::DeepHistory) {
            pending.extend(nested(vertex, chart.regions[own.region].owner.unwrap_or(vertex)));
            pending
                .extend(chart.vertices.ids().filter(|&at| chart.vertices[at].region == own.region));
        }
        pending
            .extend(around(vertex).filter(|&outer| !around(first.source).any(|own| own == outer)));
        let texts = &mut draft.vertices[vertex];
        walk(&mut texts.entry, &mut |item| names.note(item));
        texts
            .decision
            .iter_mut()
            .flat_map(|own| &mut own.question)
            .for_each(|own| names.note(Item::Test(own)));
        let inside = draft.chart.regions.rows().filter(|region| region.owner == Some(vertex));
        pending.extend(inside.filter_map(|region| region.initial));
        for &next in ends.from[vertex]
            .iter()
            .filter(|_| draft.chart.vertices[vertex].kind != VertexKind::State)
        {
            draft.segments[next].walk(&mut |item| names.note(item));
            pending.extend(draft.chart.segments[next].target);
        }
    }
    names
}
