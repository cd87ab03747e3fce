//! A set of states, each a row of small numbers, in as few bits as those need.
#![expect(clippy::indexing_slicing, reason = "positions come only from the set's own sizes")]

/// Where a column lies in a state's words.
#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

/// States are numbered in the order in which they are first added. Each is stored whole.
pub struct PackedStates {
    fields: Vec<Field>,
    /// A row's hash is made from its numbers, so that it stays when the fields grow.
    factors: Vec<u64>,
    words: usize,
    arena: Vec<u64>,
    /// Open addressing. An entry is the high half of a hash, and a state's number plus 1.
    table: Vec<u64>,
}

/// Rows whose places in the table are fetched together, since to wait for each would take most of the time.
const AHEAD: usize = 32;

/// Grows in long strides, since memory that is only reserved costs nothing, and a copy does.
pub fn make_room<T>(list: &mut Vec<T>, more: usize) {
    if list.len() + more > list.capacity() {
        // If that fails, the list grows as any other.
        let _ = list.try_reserve((15 * list.len()).min(1 << 26) + more);
    }
}

fn mixed(number: u64) -> u64 {
    let number = (number ^ number >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (number ^ number >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

impl PackedStates {
    /// INVARIANT: there is a column.
    pub fn new(columns: usize) -> Self {
        let factors = (1..=columns as u64).map(|at| mixed(at) | 1).collect();
        let (fields, words) = laid_out(&vec![(64 / columns).clamp(6, 16) as u32; columns]);
        Self { fields, factors, words, arena: Vec::new(), table: vec![0; 256] }
    }

    pub fn len(&self) -> usize {
        self.arena.len() / self.words
    }

    pub fn columns(&self) -> usize {
        self.fields.len()
    }

    pub fn bytes(&self) -> usize {
        8 * (self.arena.len() + self.table.len())
    }

    /// Adds the row of state `number` to `rows`.
    pub fn unpack(&self, number: usize, rows: &mut Vec<u32>) {
        let words = &self.arena[number * self.words..][..self.words];
        rows.extend(self.fields.iter().map(|own| (words[own.word] >> own.shift & own.mask) as u32));
    }

    /// Adds each of `rows` that is new, and the numbers of all to `numbers`.
    pub fn add_all(&mut self, rows: &[u32], numbers: &mut Vec<u32>) {
        let (mut packed, mut hashes) = (Vec::new(), [0; AHEAD]);
        for some in rows.chunks(AHEAD * self.columns()) {
            let count = some.len() / self.columns();
            while !self.pack(some, &mut packed, &mut hashes) {
                self.widen(some);
            }
            make_room(&mut self.arena, packed.len());
            if 10 * (self.len() + count) > 7 * self.table.len() {
                self.grow();
            }
            let first = hashes[..count].iter().map(|&hash| self.table[self.place(hash)]);
            let stored = first.map(|entry| (entry as u32).saturating_sub(1) as usize * self.words);
            std::hint::black_box(stored.fold(0, |all, at| all ^ self.arena.get(at).unwrap_or(&0)));
            for (words, &hash) in packed.chunks_exact(self.words).zip(&hashes) {
                numbers.push(self.add(words, hash));
            }
        }
    }

    /// Gives `false` if a number is too large for its field.
    fn pack(&self, rows: &[u32], packed: &mut Vec<u64>, hashes: &mut [u64]) -> bool {
        packed.clear();
        packed.resize(rows.len() / self.columns() * self.words, 0);
        let mut excess = 0;
        let targets = packed.chunks_exact_mut(self.words).zip(hashes);
        for (row, (words, hash)) in rows.chunks_exact(self.columns()).zip(targets) {
            let mut sum = 0u64;
            for ((&number, field), factor) in row.iter().zip(&self.fields).zip(&self.factors) {
                let number = u64::from(number);
                excess |= number & !field.mask;
                words[field.word] |= number << field.shift;
                sum = sum.wrapping_add(number.wrapping_mul(*factor));
            }
            *hash = mixed(sum) & !u64::from(u32::MAX);
        }
        excess == 0
    }

    fn place(&self, hash: u64) -> usize {
        (hash >> (64 - self.table.len().trailing_zeros())) as usize
    }

    fn add(&mut self, words: &[u64], hash: u64) -> u32 {
        let mut at = self.place(hash);
        while self.table[at] != 0 {
            let entry = self.table[at];
            let number = entry as u32 - 1;
            let stored = self.arena[number as usize * self.words..].iter();
            if (entry ^ hash) >> 32 == 0 && words.iter().zip(stored).all(|(a, b)| a == b) {
                return number;
            }
            at = (at + 1) & (self.table.len() - 1);
        }
        let number = self.len() as u32;
        self.table[at] = hash | u64::from(number + 1);
        self.arena.extend_from_slice(words);
        number
    }

    fn grow(&mut self) {
        let larger = vec![0; 2 * self.table.len()];
        for entry in std::mem::replace(&mut self.table, larger).into_iter().filter(|&own| own != 0)
        {
            let mut at = self.place(entry);
            while self.table[at] != 0 {
                at = (at + 1) & (self.table.len() - 1);
            }
            self.table[at] = entry;
        }
    }

    /// Makes room for `rows`, and for some growth of all columns, so that this is seldom needed.
    fn widen(&mut self, rows: &[u32]) {
        let (mut largest, mut row) = (vec![0u32; self.columns()], Vec::new());
        let mut note = |row: &[u32]| largest.iter_mut().zip(row).for_each(|(all, own)| *all |= own);
        rows.chunks_exact(self.columns()).for_each(&mut note);
        for number in 0..self.len() {
            row.clear();
            self.unpack(number, &mut row);
            note(&row);
        }
        let layout = |spare: u32| {
            let widths = largest.iter().map(|own| (32 - own.leading_zeros() + spare).min(32));
            laid_out(&widths.collect::<Vec<_>>())
        };
        let words = layout(2).1;
        let (fields, _) =
            (2..16).map(layout).take_while(|own| own.1 == words).last().unwrap_or_default();
        let mut arena = Vec::new();
        make_room(&mut arena, (self.arena.capacity() / self.words).max(self.len()) * words);
        arena.resize(self.len() * words, 0);
        for (old, new) in self.arena.chunks_exact(self.words).zip(arena.chunks_exact_mut(words)) {
            for (from, to) in self.fields.iter().zip(&fields) {
                new[to.word] |= (old[from.word] >> from.shift & from.mask) << to.shift;
            }
        }
        (self.fields, self.words, self.arena) = (fields, words, arena);
    }
}

/// Fields of these widths, none across two words, and the number of words.
fn laid_out(widths: &[u32]) -> (Vec<Field>, usize) {
    let (mut word, mut shift) = (0, 0);
    let field = |&bits: &u32| {
        if shift + bits > 64 {
            (word, shift) = (word + 1, 0);
        }
        shift += bits;
        Field { word, shift: shift - bits, mask: (1 << bits) - 1 }
    };
    (widths.iter().map(field).collect(), word + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_keep_their_numbers_while_fields_and_table_grow() {
        let row = |at: u32| [at % 7, at * 4_001, u32::MAX / (at + 1), at / 3, 0];
        let rows: Vec<u32> = (0..3_000).chain(0..3_000).flat_map(row).collect();
        let (mut states, mut numbers, mut unpacked) =
            (PackedStates::new(5), Vec::new(), Vec::new());
        states.add_all(&rows, &mut numbers);
        assert_eq!(numbers, (0..3_000).chain(0..3_000).collect::<Vec<_>>());
        numbers.iter().for_each(|&number| states.unpack(number as usize, &mut unpacked));
        assert_eq!(unpacked, rows);
    }
}
