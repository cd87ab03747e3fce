//! A partial search that remembers one bit for each state (Holzmann). It can find a fault, and proves nothing.

use std::hash::BuildHasher;

use super::explorer::{Explorer, Label, Search};
use super::suspects::Suspect;

const BITS: u32 = 30;
const DEPTH: usize = 20_000;

impl Explorer<'_> {
    /// The first fault that it meets, and how many states it has seen.
    pub fn bitstate(&mut self) -> (Option<Suspect>, usize) {
        let (mut seen, mut count, budget) =
            (vec![0u8; 1 << (BITS - 3)], 0, self.spent() + 10 * self.budget);
        let (mut way, mut pending) = (Vec::<Label>::new(), vec![(0, None, self.start())]);
        while let Some((depth, label, state)) = pending.pop().filter(|_| self.spent() < budget) {
            let hash = rustc_hash::FxBuildHasher.hash_one(&state) as usize & ((1 << BITS) - 1);
            let Some(byte) = seen.get_mut(hash >> 3).filter(|byte| **byte & 1 << (hash & 7) == 0)
            else {
                continue;
            };
            *byte |= 1 << (hash & 7);
            count += 1;
            way.truncate(depth);
            way.extend(label);
            let moves = self.moves(&state, Search::Safety, None);
            let labels = moves.next.iter().map(|(label, _)| *label);
            if let Some(symptom) = self.symptom(&state.marking, &moves.failing, Some(labels)) {
                return (Some(Suspect { symptom, way, cycle: Vec::new() }), count);
            }
            // The other way round than the exact search, which has seen the last moves.
            if way.len() < DEPTH {
                pending.extend(
                    moves
                        .next
                        .into_iter()
                        .rev()
                        .map(|(label, next)| (way.len(), Some(label), next)),
                );
            }
        }
        (None, count)
    }
}
