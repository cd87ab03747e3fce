//! Stubborn sets of instances. It is `explore::reduction` with a bit for each actor, since here it
//! is asked millions of times.
//!
//! An instance needs the other senders to each queue that it sends to. It needs its own senders
//! while a new message could give it a move, and where it matters how full its queue can get.

/// Columns by their bits. The last bit stands for all further ones, and is in no set.
pub type Columns = u64;

pub const BEYOND: Columns = 1 << 63;
/// The tag of a node at which all moves are tried.
pub const ALL: u16 = u16::MAX;

pub fn bit(column: usize) -> Columns {
    1 << column.min(63)
}

/// What the reduction knows of an instance in one state.
#[derive(Clone, Copy, Default)]
pub struct Stance {
    /// The others that must be in a set with it.
    pub needs: Columns,
    pub moves: u32,
}

/// The others in the set that grows from `key`, unless it would have one of `barred`.
pub fn closure(stance: impl Fn(usize) -> Stance, key: usize, barred: Columns) -> Option<Columns> {
    let mut set = stance(key).needs;
    let mut pending = set;
    while pending != 0 && set & barred == 0 {
        let more = stance(pending.trailing_zeros() as usize).needs & !set;
        set |= more;
        pending = pending & (pending - 1) | more;
    }
    (set & barred == 0).then_some(set & !bit(key))
}

/// The key of the set with the fewest moves, and the others in that set.
pub fn smallest(
    stance: impl Fn(usize) -> Stance + Copy,
    keys: impl Iterator<Item = usize>,
) -> Option<(usize, Columns)> {
    let (mut tried, mut best) = (BEYOND, None);
    for key in keys.filter(|&key| stance(key).moves > 0) {
        if let Some(others) = closure(stance, key, tried) {
            let (mut moves, mut rest) = (stance(key).moves, others);
            while rest != 0 {
                moves += stance(rest.trailing_zeros() as usize).moves;
                rest &= rest - 1;
            }
            if moves == 1 {
                return Some((key, others));
            } else if best.is_none_or(|(_, _, least)| moves < least) {
                best = Some((key, others, moves));
            }
        }
        // A set that has this key would be no smaller than its own.
        tried |= bit(key);
    }
    best.map(|(key, others, _)| (key, others))
}
