//! The largest stretches of a sequence in which a property is true, in all the samples.

use super::miner::{Breadth, Miner};
use super::properties::{Property, places};
use super::terms::{column, shifted};
use crate::logic::{
    Binder, Data, Evaluator, Map, Op, OrderedMap, Stage, State, Term, Type, Value, Var,
};

/// Later members are not looked at, so that the pairs of one sample fit in a word.
const SEEN: i64 = 8;

/// For each sample, a bit for each pair of places: a byte for each first place.
type Cells = Vec<u64>;

/// The places from `first` to `last`; an end that is absent is that of the sequence.
#[derive(Clone, Default)]
struct Stretch {
    first: Option<Term>,
    last: Option<Term>,
}

/// Each with a bit for each of its places, for each sample.
type Stretches = OrderedMap<Vec<u8>, Stretch>;

fn bits(first: i64, last: i64) -> u8 {
    (first.max(1)..=last.min(SEEN)).fold(0, |bits, place| bits | 1 << (place - 1))
}

/// The pairs of a place in `rows` and one in `columns`.
fn pairs(rows: u8, columns: u8) -> u64 {
    (0..8)
        .filter(|row| rows >> row & 1 == 1)
        .fold(0, |all, row| all | u64::from(columns) << (8 * row))
}

fn count(cells: &[u64]) -> u32 {
    cells.iter().map(|own| own.count_ones()).sum()
}

fn is_within(cells: &[u64], others: &[u64]) -> bool {
    cells.iter().zip(others).all(|(own, other)| own & !other == 0)
}

/// Where a property can be asked, and where it is true.
struct Table<'p> {
    property: &'p Property,
    all: Cells,
    holds: Cells,
}

impl<'p> Table<'p> {
    fn new(property: &'p Property, states: &mut [State]) -> Self {
        let lengths: Vec<_> =
            property.homes.iter().map(|home| column(states, &Data::Len.of([home]))).collect();
        let is_ordered = matches!(property.homes.as_slice(), [a, b] if a == b);
        let (mut table, [first, second]) =
            (Self { property, all: vec![], holds: vec![] }, places());
        for (at, state) in states.iter_mut().enumerate() {
            let length = |home: usize| {
                lengths
                    .get(home)
                    .map_or(1, |own| own.get(at).copied().flatten().unwrap_or(0))
                    .min(SEEN)
            };
            let (mut all, mut holds) = (0, 0);
            for row in 1..=length(0) {
                state.insert(first.clone(), Value::int(row));
                for place in if is_ordered { row + 1 } else { 1 }..=length(1) {
                    state.insert(second.clone(), Value::int(place));
                    let cell = 1u64 << (8 * (row - 1) + place - 1);
                    all |= cell;
                    holds |= if Evaluator::new(state).holds(&property.body) { cell } else { 0 };
                }
            }
            table.all.push(all);
            table.holds.push(holds);
        }
        table
    }
}

impl Miner<'_, '_> {
    pub(super) fn stretches(&mut self, properties: &[Property]) {
        let mut states = self.states.to_vec();
        let mut tables: Vec<Table> = properties
            .iter()
            .take_while(|_| !self.is_tired())
            .map(|own| Table::new(own, &mut states))
            .collect();
        // The strongest first, since it makes the weaker ones needless.
        tables.sort_by_key(|table| count(&table.holds));
        let mut covered: Vec<Cells> = Vec::new();
        for case in &self.words.cases {
            let applies: Vec<bool> =
                states.iter().map(|state| Evaluator::new(state).holds(case)).collect();
            let mut stretches: Map<&Term, Stretches> = Map::default();
            let mut settled: Vec<Cells> = Vec::new();
            for (at, table) in tables.iter().enumerate() {
                for home in &table.property.homes {
                    stretches.entry(home).or_insert_with(|| self.stretches_of(home, &applies));
                }
                let mut cover = covered.get(at).cloned().unwrap_or_else(|| vec![0; states.len()]);
                for (stronger, cells) in tables.iter().zip(&settled) {
                    if stronger.property.homes == table.property.homes
                        && stronger.property.body.args() == table.property.body.args()
                        && is_within(&stronger.holds, &table.holds)
                    {
                        cover.iter_mut().zip(cells).for_each(|(own, more)| *own |= more);
                    }
                }
                let own: Vec<&Stretches> =
                    table.property.homes.iter().filter_map(|home| stretches.get(home)).collect();
                self.largest(case, table, &own, &mut cover);
                if let [only] = own.as_slice()
                    && self.is_wide()
                    && !case.is(true)
                {
                    self.somewhere(case, table, only, &applies, &cover);
                }
                settled.push(cover);
            }
            if case.is(true) {
                covered = settled;
            }
        }
    }

    /// The different stretches of `home` in the samples to which a case `applies`, the simplest first.
    fn stretches_of(&self, home: &Term, applies: &[bool]) -> Stretches {
        let lengths = column(self.states, &Data::Len.of([home]));
        let mut cuts = Vec::new();
        for offset in [0, 1, -1, 2] {
            for (position, values) in self
                .positions
                .iter()
                .filter(|(own, _)| self.breadth == Breadth::All || self.words.may_part(own, home))
            {
                let is_likely = matches!(offset, 0 | 1)
                    || self.is_wide()
                    || matches!(position.as_app(), Some((Op::Sub, _)));
                if is_likely
                    && values
                        .iter()
                        .zip(applies)
                        .all(|(value, applies)| value.is_some() || !applies)
                {
                    cuts.push(Some((position, values, offset)));
                }
            }
        }
        let singly = cuts.iter().flat_map(|&cut| [(None, cut), (cut, None)]);
        let both = cuts.iter().flat_map(|&first| cuts.iter().map(move |&after| (first, after)));
        let mut found = Stretches::default();
        for (first, after) in [(None, None)].into_iter().chain(singly).chain(both) {
            let places =
                (0..applies.len()).zip(applies).zip(&lengths).map(|((at, &applies), length)| {
                    let value = |cut: Option<(&Term, &Vec<Option<i64>>, i64)>| {
                        cut.and_then(|(_, values, offset)| Some((*values.get(at)?)? + offset))
                    };
                    let last =
                        value(after).map_or(SEEN, |after| after - 1).min(length.unwrap_or(0));
                    if applies { bits(value(first).unwrap_or(1), last) } else { 0 }
                });
            found.entry(places.collect()).or_insert_with(|| Stretch {
                first: first.map(|(position, _, offset)| shifted(position, offset)),
                last: after.map(|(position, _, offset)| shifted(position, offset - 1)),
            });
        }
        found
    }

    /// Proposes the stretches in which the property always holds, unless they are within `cover`.
    fn largest(&mut self, case: &Term, table: &Table, stretches: &[&Stretches], cover: &mut Cells) {
        // What few samples bear out is mostly chance.
        let relevant = stretches
            .first()
            .and_then(|own| own.keys().next())
            .map_or(0, |all| all.iter().filter(|bits| **bits != 0).count());
        let fewest = |ends: usize| {
            relevant * ends.saturating_sub(1) / if self.breadth == Breadth::All { 30 } else { 10 }
        };
        let ends = |stretches: &[&Stretch]| {
            stretches.iter().flat_map(|own| own.first.iter().chain(&own.last)).count()
        };
        let only = Stretches::from_iter([(vec![1; cover.len()], Stretch::default())]);
        let (Some(rows), columns) = (stretches.first(), stretches.get(1).copied().unwrap_or(&only))
        else {
            return;
        };
        let mut true_ones: Vec<(Cells, [&Stretch; 2])> = Vec::new();
        for (row_bits, row) in rows.iter() {
            let spread: Vec<u64> = row_bits.iter().map(|&bits| pairs(bits, 1)).collect();
            for (column_bits, column) in columns {
                let cells = spread.iter().zip(column_bits).zip(&table.all);
                let cells = cells.map(|((rows, &columns), all)| (rows * u64::from(columns)) & all);
                if cells.clone().zip(&table.holds).all(|(cells, holds)| cells & !holds == 0)
                    && cells.clone().zip(cover.iter()).any(|(cells, cover)| cells & !cover != 0)
                {
                    true_ones.push((cells.collect(), [row, column]));
                }
            }
        }
        true_ones
            .sort_by_cached_key(|(cells, own)| (ends(own).max(1), std::cmp::Reverse(count(cells))));
        let (mut left, vars) =
            (if self.breadth == Breadth::All { 6 } else { 3 }, table.property.body.vars());
        for (cells, stretches) in true_ones {
            // One member, compared with itself.
            let is_idle = || {
                let ends = stretches.iter().flat_map(|own| own.first.iter().chain(&own.last));
                cells.iter().all(|own| own.count_ones() < 2)
                    && ends.flat_map(Term::vars).any(|var| vars.contains(&var))
            };
            let support = cells
                .iter()
                .zip(cover.iter())
                .filter(|(cells, cover)| *cells & !*cover != 0)
                .count();
            if left == 0 {
                return;
            } else if support <= fewest(ends(&stretches)) || is_idle() {
                continue;
            }
            let term = case.implies(&self.quantified(Binder::ForAll, table.property, &stretches));
            if !self.refuted.contains(&term) {
                cover.iter_mut().zip(&cells).for_each(|(own, more)| *own |= more);
                left -= 1;
            }
            self.found.extend(self.words.cut.changes(&term).then_some(term));
        }
    }

    /// Proposes the smallest stretch in which the property is always true somewhere, as once it is found.
    fn somewhere(
        &mut self,
        case: &Term,
        table: &Table,
        stretches: &Stretches,
        applies: &[bool],
        cover: &Cells,
    ) {
        let is_met = |places: &[u8], cells: &Cells| {
            let mut each = places.iter().zip(cells).zip(applies);
            each.all(|((&places, cells), applies)| !applies || pairs(places, 1) & cells != 0)
        };
        let is_telling =
            table.holds.iter().zip(applies).any(|(holds, applies)| !applies && *holds == 0);
        let open = stretches.iter().filter(|(_, own)| own.first.is_none() || own.last.is_none());
        let met = open.filter(|(places, _)| is_met(places, &table.holds) && !is_met(places, cover));
        let terms = met.map(|(places, own)| {
            let size: u32 = places.iter().map(|bits| bits.count_ones()).sum();
            (size, case.implies(&self.quantified(Binder::ForSome, table.property, &[own])))
        });
        let smallest =
            terms.filter(|(_, term)| !self.refuted.contains(term)).min_by_key(|(size, _)| *size);
        self.found.extend(
            smallest.filter(|_| is_telling && applies.contains(&true)).map(|(_, term)| term),
        );
    }

    fn quantified(&self, binder: Binder, property: &Property, stretches: &[&Stretch]) -> Term {
        // Far above the levels of the quantifiers in the property.
        const LEVEL: u32 = 1_000;
        let taken = Term::all_subterms(self.words.vars.iter().chain([&property.body]));
        let is_free = |name: &&str| {
            !taken.iter().copied().filter_map(Term::as_var).any(|var| var.name() == *name)
        };
        let names =
            ["k", "l", "m", "n", "k1", "k2"].into_iter().filter(is_free).chain(["k3", "k4"]);
        let vars: Vec<Var> = (LEVEL..)
            .zip(names)
            .take(property.homes.len())
            .map(|(level, name)| Var::new(name, &Type::Int, Stage::Bound(level)))
            .collect();
        let mut limits = Vec::new();
        for (var, Stretch { first, last }) in vars.iter().map(Var::term).zip(stretches) {
            limits.extend(first.iter().map(|first| Term::binary(Op::Le, first, var)));
            limits.extend(last.iter().map(|last| Term::binary(Op::Le, var, last)));
        }
        if let ([a, b], [first, second]) = (property.homes.as_slice(), vars.as_slice())
            && a == b
        {
            limits.push(Term::binary(Op::Lt, first.term(), second.term()));
        }
        let images = places().into_iter().zip(vars.iter().map(|var| var.term().clone())).collect();
        let (limits, body) = (Term::and(limits), property.body.substitute(&images));
        let body =
            if binder == Binder::ForAll { limits.implies(&body) } else { limits.both(&body) };
        vars.iter()
            .zip(&property.homes)
            .rfold(body, |body, (var, home)| binder.binding(var, Some(Data::Inds.of([home])), body))
    }
}
