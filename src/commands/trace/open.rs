//! The cases that may still get events. A log in CSV never ends one, so there may be millions.
//!
//! A hash map of them would need three times their size while it grows. Here only their numbers move.

use std::hash::BuildHasher;

use crate::logic::Map;

const BLOCK: usize = 1 << 10;

struct Slot<C> {
    id: Box<str>,
    case: C,
    /// Another slot whose id has the same hash.
    next: Option<u32>,
}

pub struct OpenCases<C> {
    blocks: Vec<Vec<Option<Slot<C>>>>,
    /// The first slot for each hash.
    firsts: Map<u32, u32>,
    free: Vec<u32>,
}

impl<C> Default for OpenCases<C> {
    fn default() -> Self {
        Self { blocks: Vec::new(), firsts: Map::default(), free: Vec::new() }
    }
}

fn hash(id: &str) -> u32 {
    rustc_hash::FxBuildHasher.hash_one(id) as u32
}

impl<C> OpenCases<C> {
    fn place(&mut self, at: u32) -> Option<&mut Option<Slot<C>>> {
        self.blocks.get_mut(at as usize / BLOCK)?.get_mut(at as usize % BLOCK)
    }

    fn slot(&mut self, at: u32) -> Option<&mut Slot<C>> {
        self.place(at)?.as_mut()
    }

    /// The slot of `id`, and the one that leads to it.
    fn find(&mut self, id: &str) -> Option<(u32, Option<u32>)> {
        let (mut at, mut before) = (*self.firsts.get(&hash(id))?, None);
        loop {
            let slot = self.slot(at)?;
            if *slot.id == *id {
                return Some((at, before));
            }
            (at, before) = (slot.next?, Some(at));
        }
    }

    pub fn get_or_insert(&mut self, id: &str, new: impl FnOnce() -> C) -> Option<&mut C> {
        let at = match self.find(id) {
            Some((at, _)) => at,
            None => {
                let at = self.free.pop().unwrap_or_else(|| self.grow());
                let next = self.firsts.insert(hash(id), at);
                *self.place(at)? = Some(Slot { id: id.into(), case: new(), next });
                at
            }
        };
        Some(&mut self.slot(at)?.case)
    }

    /// Adds a block, and gives its first slot.
    fn grow(&mut self) -> u32 {
        let first = (self.blocks.len() * BLOCK) as u32;
        self.blocks.push(std::iter::repeat_with(|| None).take(BLOCK).collect());
        self.free.extend((first + 1..first + BLOCK as u32).rev());
        first
    }

    pub fn remove(&mut self, id: &str) -> Option<C> {
        let (at, before) = self.find(id)?;
        let Slot { case, next, .. } = self.place(at)?.take()?;
        match (before, next) {
            (Some(before), _) => self.slot(before)?.next = next,
            (None, Some(next)) => drop(self.firsts.insert(hash(id), next)),
            (None, None) => drop(self.firsts.remove(&hash(id))),
        }
        self.free.push(at);
        Some(case)
    }

    /// All of them with their ids, by `rank`.
    pub fn into_sorted(mut self, rank: impl Fn(&C) -> u32) -> impl Iterator<Item = (Box<str>, C)> {
        let slots = (0..).zip(self.blocks.iter().flatten());
        let mut order: Vec<(u32, u32)> =
            slots.filter_map(|(at, slot)| Some((rank(&slot.as_ref()?.case), at))).collect();
        order.sort_unstable();
        let take = move |(_, at)| self.place(at)?.take().map(|slot| (slot.id, slot.case));
        order.into_iter().filter_map(take)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_with_one_hash_stay_apart() {
        let mut seen = Map::default();
        let mut ids = (0u64..).map(|at| format!("{:x}", at.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let pair = ids.find_map(|id| Some([seen.insert(hash(&id), id.clone())?, id])).unwrap();
        for gone in [0, 1] {
            let mut open = OpenCases::default();
            for (at, id) in (0..).zip(&pair) {
                assert_eq!(open.get_or_insert(id, || at), Some(&mut { at }));
            }
            assert_eq!(open.remove(&pair[gone]), Some(gone as u32));
            assert_eq!(open.remove(&pair[gone]), None);
            assert_eq!(open.get_or_insert(&pair[1 - gone], || 9), Some(&mut (1 - gone as u32)));
            assert_eq!(open.into_sorted(|&at| at).count(), 1);
        }
    }
}
