//! Two drawings as lists of elements: which is which, and what differs.
//!
//! The pairing is a guess, and no verdict rests on it: two drawings are alike only if each pair is.

use std::borrow::Cow;
use std::hash::Hash;

use crate::base::text::{folded, one_line};
use crate::base::{Id, Table, id};
use crate::logic::{Map, OrderedSet};
use crate::model::{Bounds, Point};
use crate::outcome::{Both, Change, Edited, Side};

id!(ElementId);

/// The name of a part that counts, and is not worth listing.
pub const UNLISTED: &str = "";

const CONTROLS: [&str; 7] = ["initial", "final", "flow_final", "decision", "merge", "fork", "join"];

#[derive(Default)]
pub struct Element<'a> {
    pub id: &'a str,
    pub kind: &'a str,
    /// Whether it is a flow or a transition, whose first two `links` are its ends.
    pub is_line: bool,
    /// The words by which it is known.
    pub text: &'a str,
    /// All else that it says, less what is empty.
    pub parts: Vec<(&'static str, Cow<'a, str>)>,
    /// The elements that it refers to.
    pub links: Vec<ElementId>,
    pub bounds: Option<Bounds>,
    pub bends: &'a [Point],
}

impl<'a> Element<'a> {
    pub fn says(&mut self, part: &'static str, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        if !text.is_empty() {
            self.parts.push((part, text));
        }
    }

    fn part(&self, name: &str) -> String {
        let own = self.parts.iter().filter(|(part, _)| *part == name);
        crate::base::text::joined(own.map(|(_, text)| one_line(text)), "; ")
    }
}

pub type Elements<'a> = Table<ElementId, Element<'a>>;

/// Pairs the `items` of the two versions that have the same key, in their order.
pub fn pairs_by<T: Copy, K: Eq + Hash>(
    items: Both<impl Iterator<Item = T>>,
    mut key: impl FnMut(Side, T) -> Option<K>,
) -> Vec<Both<T>> {
    let mut waiting: Map<K, std::collections::VecDeque<T>> = Map::default();
    for old in items.old {
        key(Side::Old, old)
            .into_iter()
            .for_each(|key| waiting.entry(key).or_default().push_back(old));
    }
    let paired =
        |new| Some(Both { old: waiting.get_mut(&key(Side::New, new)?)?.pop_front()?, new });
    items.new.filter_map(paired).collect()
}

pub struct Pairing<'a> {
    elements: Both<Elements<'a>>,
    partners: Both<Table<ElementId, Option<ElementId>>>,
    pairs: Vec<Both<ElementId>>,
}

impl<'a> Pairing<'a> {
    /// Pairs by id, then by text, then by neighbours. Ids that only number the elements come last.
    pub fn new(elements: Both<Elements<'a>>, ids_are_numbers: bool) -> Self {
        let partners = elements.each().map(|own| Table::filled(own.len(), None));
        let mut this = Self { elements, partners, pairs: Vec::new() };
        let Both { old, new } = &this.elements;
        let is_same = |(a, b): (&Element, &Element)| (a.id, a.kind) == (b.id, b.kind);
        if !ids_are_numbers && old.len() == new.len() && old.rows().zip(new.rows()).all(is_same) {
            old.ids().for_each(|id| this.pair(Both { old: id, new: id }));
            return this;
        }
        // An action does not turn into a diamond, so where one seems to, the ids were dealt out afresh.
        let was: Map<&str, &str> = old.rows().map(|own| (own.id, own.kind)).collect();
        let is_dealt_afresh = new.rows().any(|own| {
            let kinds = [own.kind, was.get(own.id).copied().unwrap_or(own.kind)];
            kinds.contains(&"action") && kinds.iter().any(|kind| CONTROLS.contains(kind))
        });
        if !ids_are_numbers && !is_dealt_afresh {
            this.pair_by(|own| Some((own.id, own.is_line)));
        }
        let mut uses: Map<(&str, String), Both<usize>> = Map::default();
        for side in Side::BOTH {
            for own in this.unpaired(side).map(|id| &this.elements[side][id]) {
                uses.entry((own.kind, folded(own.text))).or_default()[side] += 1;
            }
        }
        let text = |own: &Element<'a>| (!own.is_line).then(|| (own.kind, folded(own.text)));
        this.pair_by(|own| text(own).filter(|key| uses.get(key) == Some(&Both { old: 1, new: 1 })));
        this.pair_neighbours(true);
        this.pair_by(text);
        this.pair_by(|own| (!own.is_line).then_some((own.id, own.kind)));
        this.pair_neighbours(true);
        this.pair_neighbours(false);
        this
    }

    fn pair(&mut self, pair: Both<ElementId>) {
        if self.partners.old[pair.old].is_none() && self.partners.new[pair.new].is_none() {
            self.partners.old[pair.old] = Some(pair.new);
            self.partners.new[pair.new] = Some(pair.old);
            self.pairs.push(pair);
        }
    }

    fn unpaired(&self, side: Side) -> impl Iterator<Item = ElementId> {
        self.partners[side].iter().filter(|(_, partner)| partner.is_none()).map(|(id, _)| id)
    }

    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(&Element<'a>) -> Option<K>) {
        let unpaired = Both::of(|side| self.unpaired(side));
        for pair in pairs_by(unpaired, |side, id| key(&self.elements[side][id])) {
            self.pair(pair);
        }
    }

    /// Pairs what refers to a pair in the same way, and the other things that it refers to.
    fn pair_neighbours(&mut self, by_text: bool) {
        let referrers = Both::of(|side| {
            let mut all = Table::filled(self.elements[side].len(), Vec::new());
            for id in self.unpaired(side) {
                self.elements[side][id].links.iter().for_each(|&link| all[link].push(id));
            }
            all
        });
        let mut next = 0;
        while let Some(&known) = self.pairs.get(next) {
            next += 1;
            let around = Both::of(|side| referrers[side][known[side]].iter().copied());
            let found = pairs_by(around, |side, id: ElementId| {
                let (elements, partners) = (&self.elements[side], &self.partners[side]);
                let end = |&link: &ElementId| match partners[link] {
                    Some(partner) => Ok(if side == Side::Old { partner } else { link }),
                    None => Err((elements[link].kind, elements[link].text)),
                };
                let own = &elements[id];
                let ends: Vec<_> = own.links.iter().map(end).collect();
                partners[id].is_none().then_some((own.kind, by_text.then_some(own.text), ends))
            });
            for pair in found {
                self.pair(pair);
                let Both { old, new } =
                    Both::of(|side| self.elements[side][pair[side]].links.clone());
                old.into_iter().zip(new).for_each(|(old, new)| self.pair(Both { old, new }));
            }
        }
    }

    fn at(&self, pair: Both<ElementId>) -> Both<&Element<'a>> {
        Both::of(|side| &self.elements[side][pair[side]])
    }

    fn links_agree(&self, Both { old, new }: Both<&Element>) -> bool {
        let mapped = old.links.iter().map(|&link| self.partners.old[link]);
        mapped.eq(new.links.iter().copied().map(Some))
    }

    fn is_alike(&self, pair: Both<ElementId>) -> bool {
        let own = self.at(pair);
        own.map(|own| (own.kind, own.is_line, own.text, &own.parts)).agree()
            && self.links_agree(own)
    }

    /// Whether the two say the same, but for their ids and their layout.
    pub fn are_alike(&self) -> bool {
        self.elements.iter().all(|own| own.len() == self.pairs.len())
            && self.pairs.iter().all(|&pair| self.is_alike(pair))
    }

    pub fn keeps_ids(&self) -> bool {
        self.pairs.iter().all(|&pair| self.at(pair).map(|own| own.id).agree())
    }

    pub fn has_moved(&self) -> bool {
        self.pairs.iter().any(|&pair| !self.at(pair).map(|own| (own.bounds, own.bends)).agree())
    }

    /// `describe` gives an element as in a sentence, by its position.
    pub fn changes(&self, describe: impl Fn(Side, usize) -> String) -> Vec<Change> {
        let mut changes = Vec::new();
        for (side, edit) in [(Side::Old, Edited::Removed), (Side::New, Edited::Added)] {
            for id in self.unpaired(side) {
                let own = &self.elements[side][id];
                // A node comes and goes with its flows.
                let is_implied = own.is_line
                    && own.text.is_empty()
                    && own.links.iter().any(|&end| self.partners[side][end].is_none());
                let ids = Both::of(|of| (of == side).then(|| own.id.to_owned()));
                let element = describe(side, id.index());
                changes.extend((!is_implied).then_some(Change { edit, element, ids, part: None }));
            }
        }
        let mut pairs: Vec<_> = self.pairs.iter().filter(|&&pair| !self.is_alike(pair)).collect();
        pairs.sort_by_key(|pair| pair.new);
        for &pair in pairs {
            let own = self.at(pair);
            let mut note = |edit, part, texts: Both<String>| {
                if !texts.agree() {
                    let (element, ids) = (
                        describe(Side::New, pair.new.index()),
                        own.map(|own| Some(own.id.to_owned())),
                    );
                    changes.push(Change { edit, element, ids, part: Some((part, texts)) });
                }
            };
            note(Edited::Changed, "kind", own.map(|own| own.kind.replace('_', " ")));
            let (edit, part) = match own.new.kind {
                _ if own.new.is_line => (Edited::Reworded, "label"),
                "action" | "decision" => (Edited::Reworded, "text"),
                _ => (Edited::Renamed, "name"),
            };
            note(edit, part, own.map(|own| one_line(own.text)));
            let parts = own.iter().flat_map(|own| &own.parts).map(|(part, _)| *part);
            for part in parts.filter(|part| *part != UNLISTED).collect::<OrderedSet<_>>() {
                let edit = if part == "name" { Edited::Renamed } else { Edited::Changed };
                note(edit, part, own.map(|own| own.part(part)));
            }
            if !self.links_agree(own) {
                let (part, between) =
                    if own.new.is_line { ("way", " to ") } else { ("place", ", ") };
                let links = Both::of(|side| {
                    let links = own[side].links.iter().map(|link| describe(side, link.index()));
                    crate::base::text::joined(links, between).replace('`', "")
                });
                note(Edited::Reconnected, part, links);
            }
        }
        changes
    }
}
