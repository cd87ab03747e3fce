//! Which activity of one version is which of the other, and which of them a change can reach.

use super::Revision;
use super::drawn::{describe, elements, unread_in};
use super::elements::{Pairing, pairs_by};
use crate::base::text::{folded, name_key};
use crate::base::{Table, closure, id};
use crate::logic::{Map, OrderedSet};
use crate::model::Activity;
use crate::outcome::{Both, Change, Edited, Side};

id!(CoupleId);

/// An activity, in the versions that have it.
pub struct Couple<'a> {
    pub activities: Both<Option<&'a Activity>>,
    pub changes: Vec<Change>,
    pub has_moved: bool,
    /// Whether it and all that it calls say the same in both, as far as they are read.
    pub is_alike: bool,
    pub callees: Vec<CoupleId>,
    pub is_called: bool,
}

type Key<'k, T> = &'k dyn Fn(&T) -> Option<String>;

/// Pairs `items` by each of the `keys` in turn. What is left over stays alone.
pub fn coupled<'a, T>(items: Both<&'a [T]>, keys: &[Key<T>]) -> Vec<Both<Option<&'a T>>> {
    let mut partners: Both<Map<usize, usize>> = Both::default();
    for key in keys {
        let left = Both::of(|side| {
            (0..items[side].len())
                .filter(|at| !partners[side].contains_key(at))
                .collect::<Vec<_>>()
                .into_iter()
        });
        for pair in pairs_by(left, |side, at: usize| key(items[side].get(at)?)) {
            partners.old.insert(pair.old, pair.new);
            partners.new.insert(pair.new, pair.old);
        }
    }
    let kept = items.new.iter().enumerate().map(|(at, new)| Both {
        old: partners.new.get(&at).and_then(|&at| items.old.get(at)),
        new: Some(new),
    });
    let gone = items.old.iter().enumerate().filter(|(at, _)| !partners.old.contains_key(at));
    kept.chain(gone.map(|(_, old)| Both { old: Some(old), new: None })).collect()
}

/// The change of a whole that has these names and ids in the versions that have it.
pub fn of_whole(noun: &str, own: Both<Option<(&String, &String)>>) -> Option<Change> {
    let (edit, part) = match own.all() {
        Some(both) if both.old.0 == both.new.0 => return None,
        Some(both) => (Edited::Renamed, Some(("name", both.map(|(name, _)| name.clone())))),
        None if own.new.is_some() => (Edited::Added, None),
        None => (Edited::Removed, None),
    };
    let element = format!("{noun} `{}`", own.latest()?.0);
    Some(Change { edit, element, ids: own.map(|own| Some(own?.1.clone())), part })
}

fn couple<'a>(revision: &Revision<'a>, activities: Both<Option<&'a Activity>>) -> Couple<'a> {
    let is_use_case = activities.latest().is_some_and(|own| own.use_case.is_some());
    let whole = of_whole(
        if is_use_case { "use case" } else { "activity" },
        activities.map(|own| own.map(|own| (&own.name, &own.id))),
    );
    let mut couple = Couple {
        activities,
        changes: whole.into_iter().collect(),
        has_moved: false,
        is_alike: false,
        callees: Vec::new(),
        is_called: false,
    };
    let Some(both) = activities.all() else { return couple };
    let pairing = Pairing::new(
        Both::of(|side| elements(revision.contexts[side].model, both[side])),
        is_use_case,
    );
    (couple.is_alike, couple.has_moved) = (pairing.are_alike(), pairing.has_moved());
    if !couple.is_alike {
        couple.changes.extend(pairing.changes(|side, at| describe(both[side], at)));
    }
    // A glossary knows elements by their ids too, and it and a specification know activities by name.
    let is_glossed = revision.contexts.iter().any(|own| !own.glossary.is_empty());
    let is_named = is_glossed || revision.contexts.iter().any(|own| own.specification.is_some());
    couple.is_alike &= revision.has_same_texts
        && (!is_glossed || pairing.keeps_ids() && both.map(|own| &own.hosts).agree())
        && (!is_named || both.old.names().eq(both.new.names()));
    couple
}

pub fn survey<'a>(revision: &Revision<'a>) -> Table<CoupleId, Couple<'a>> {
    let all = revision.contexts.map(|own| own.model.activities.as_slice());
    let sort = |own: &Activity| own.use_case.is_some();
    let only = |own: &Activity| all.iter().all(|all| all.len() == 1).then(|| sort(own).to_string());
    let texts = |own: &Activity| {
        let texts: std::collections::BTreeSet<_> =
            own.graph.node_weights().filter_map(|node| node.title()).map(folded).collect();
        (!texts.is_empty()).then(|| format!("{} {texts:?}", sort(own)))
    };
    let name = |own: &Activity| Some(format!("{} {}", sort(own), name_key(&own.name)));
    let id = |own: &Activity| Some(format!("{} {}", sort(own), own.id));
    // The id of a use case is its number, which moves when another is put before it.
    let first = |own: &Activity| if sort(own) { name(own) } else { id(own) };
    let mut couples: Table<CoupleId, Couple> = coupled(all, &[&first, &name, &id, &texts, &only])
        .into_iter()
        .map(|own| couple(revision, own))
        .collect();
    let called = Both::of(|side| {
        let mut called: Map<&str, Vec<CoupleId>> = Map::default();
        for (id, own) in couples.iter().filter_map(|(id, own)| Some((id, own.activities[side]?))) {
            let keys: OrderedSet<&String> = own.owner.iter().chain([&own.id]).collect();
            keys.into_iter().for_each(|key| called.entry(key).or_default().push(id));
        }
        called
    });
    let mut callers: Table<CoupleId, Vec<CoupleId>> = Table::filled(couples.len(), Vec::new());
    for id in couples.ids() {
        let callees = Both::of(|side| {
            let nodes =
                couples[id].activities[side].into_iter().flat_map(|own| own.graph.node_weights());
            let references = nodes.filter_map(|node| node.callee()).map(|own| own.id.as_str());
            references
                .flat_map(|own| {
                    called[side].get(own).into_iter().flatten().map(move |&callee| (own, callee))
                })
                .collect::<OrderedSet<_>>()
        });
        couples[id].is_alike &= callees.agree();
        for callee in callees.iter().flatten().map(|(_, callee)| *callee).collect::<OrderedSet<_>>()
        {
            couples[id].callees.push(callee);
            couples[callee].is_called |= callee != id;
            callers[callee].push(id);
        }
    }
    let changed = couples.iter().filter(|(_, own)| !own.is_alike).map(|(id, _)| id);
    for id in closure(changed.collect::<Vec<_>>(), |id| callers[id].clone()) {
        couples[id].is_alike = false;
    }
    couples
}

/// `id`, and all that it calls.
pub fn with_callees(couples: &Table<CoupleId, Couple>, id: CoupleId) -> OrderedSet<CoupleId> {
    closure([id], |id| couples[id].callees.clone())
}

/// The first thing that is not read in the activities `ids`: its version, its element and what it is.
pub fn first_unread<'a>(
    couples: &Table<CoupleId, Couple<'a>>,
    ids: &OrderedSet<CoupleId>,
) -> Option<(Side, &'a Activity, &'a str, &'a str)> {
    let activities = ids
        .iter()
        .flat_map(|&id| [Side::New, Side::Old].map(|side| (side, couples[id].activities[side])));
    activities.into_iter().find_map(|(side, own)| {
        unread_in(own?).next().map(|(id, unread)| Some((side, own?, id, unread.what.as_str())))?
    })
}
