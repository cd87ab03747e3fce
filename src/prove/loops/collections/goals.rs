//! Proposals that say what the postcondition says, but only of the part that is done.

use super::miner::{Breadth, Miner};
use super::terms::{holds_in, is_connective, is_seq, keys, replaced, shifted, source};
use crate::logic::{Binder, Data, Linear, Op, OrderedSet, Stage, Substitution, Term, Type};

/// The part of the data that a loop may have dealt with, or may have left.
#[derive(Clone)]
enum Part {
    /// The positions up to this one, in place of those up to `limit`, or of any sequence.
    UpTo {
        limit: Option<Term>,
        last: Term,
    },
    From(Term),
    /// Another collection in place of the first.
    Instead(Term, Term),
    /// One for each of several sequences.
    Each(Vec<Part>),
}

impl Part {
    fn of(&self, goal: &Term, changes: &dyn Fn(&Term) -> bool) -> Term {
        if let Self::Each(parts) = self {
            return parts.iter().fold(goal.clone(), |goal, part| part.of(&goal, changes));
        }
        crate::base::deep(|| Substitution::new(|part: &Term| self.image(part, changes)).apply(goal))
    }

    fn image(&self, term: &Term, changes: &dyn Fn(&Term) -> bool) -> Option<Term> {
        let one = Term::int(1);
        let ends = |seq: &Term| {
            let len = Data::Len.of([seq]);
            match self {
                _ if !is_seq(seq) || seq.as_var().is_none() || seq.level().is_some() => None,
                Self::UpTo { limit, last } if limit.as_ref().is_none_or(|own| *own == len) => {
                    Some([one.clone(), last.clone()])
                }
                Self::From(first) => Some([first.clone(), len]),
                _ => None,
            }
        };
        let slice = |seq: &Term| {
            ends(seq)
                .filter(|_| !changes(seq))
                .map(|[first, last]| Data::Slice.of([seq, &first, &last]))
        };
        match (self, term.as_app()) {
            (Self::Instead(old, new), _) => (term == old).then(|| new.clone()),
            (Self::UpTo { limit: Some(limit), last }, _) if term == limit => Some(last.clone()),
            (Self::UpTo { limit: None, last }, Some((Op::Data(Data::Len), [seq]))) => {
                slice(seq).map(|_| last.clone())
            }
            (_, Some((Op::Data(Data::Inds), [seq]))) => {
                ends(seq).map(|[first, last]| Data::Range.of([&first, &last]))
            }
            (Self::From(first), Some((Op::Data(Data::Range), [low, high]))) if *low == one => {
                Some(Data::Range.of([first, high]))
            }
            (_, Some((op @ (Op::Data(Data::Elems | Data::Conc) | Op::Eq | Op::Call), args))) => {
                // A function that takes a position is told the part by that.
                let is_position = |arg: &Term| {
                    *arg == one
                        || *arg.ty() == Type::Int && arg.level().is_some()
                        || matches!(arg.as_app(), Some((Op::Data(Data::Len), _)))
                };
                let has_position = op == Op::Call && args.iter().any(is_position);
                let image = |arg: &Term| match (self, slice(arg)) {
                    (Self::From(first), _) if has_position && *arg == one => first.clone(),
                    (_, Some(slice)) if !has_position => slice,
                    _ => self.of(arg, changes),
                };
                Some(Term::app(op, args.iter().map(image)))
            }
            _ => None,
        }
    }
}

/// Whether `term` sums up a whole collection.
fn is_summary(term: &Term) -> bool {
    match term.as_app() {
        Some((Op::Bind(binder), _)) => !matches!(binder, Binder::ForAll | Binder::ForSome),
        Some((op, _)) => matches!(op, Op::Call | Op::Data(Data::Card | Data::Elems)),
        None => false,
    }
}

fn has_call(term: &Term) -> bool {
    Term::all_subterms([term]).into_iter().any(|part| part.as_call().is_some())
}

/// Whether `term` says more of a collection than its length.
fn is_about_members(term: &Term) -> bool {
    let is_about = |part: &Term| match part.as_app() {
        Some((Op::Data(Data::Len), _)) | None => false,
        Some((_, args)) => args.iter().any(|arg| !arg.ty().is_plain()) || part.as_call().is_some(),
    };
    Term::all_subterms([term]).into_iter().any(is_about)
}

impl Miner<'_, '_> {
    /// Proposes the `goals` and their parts. Gives those of which no form is true in the samples.
    pub(super) fn goals(&mut self, mut goals: Vec<Term>) -> Vec<Term> {
        let (words, parts) = (self.words, self.parts());
        // Once a flag is set, the result may be settled.
        for goal in
            goals.iter().filter(|goal| words.cut.changes(goal) && !holds_in(self.states, goal))
        {
            for case in words.cases.iter().filter(|case| !case.is(true)) {
                self.propose(&case.implies(goal));
            }
        }
        goals.retain(|goal| !self.propose_forms(goal, &parts));
        self.frames();
        if !goals.is_empty() || self.is_wide() || words.goals.iter().any(has_call) {
            for wish in self.wishes().iter().filter(|wish| !words.goals.contains(wish)) {
                self.propose_forms(wish, &parts);
            }
        }
        goals
    }

    /// What the diagram's own variables may be meant to gather, and the parts of the goals.
    fn wishes(&self) -> Vec<Term> {
        let (words, mut wishes) = (self.words, Vec::new());
        let (subterms, is_wide) = (Term::all_subterms(&words.goals), self.is_wide());
        let mut summaries = OrderedSet::default();
        for &summary in subterms.iter().filter(|part| is_summary(part) && !words.cut.changes(part))
        {
            match summary.free() {
                [] => summaries.extend([summary.clone()]),
                [place] if *place.ty() == Type::Int => {
                    let places =
                        words.cursors.iter().flat_map(|own| [own.clone(), shifted(own, -1)]);
                    summaries.extend(places.map(|own| replaced(summary, place, &own)));
                }
                _ => {}
            }
        }
        let sequences = words.vars.iter().filter(|var| is_seq(var) && !words.cut.changes(var));
        let members: Vec<Term> = sequences.map(|seq| Data::Elems.of([seq])).collect();
        for var in words.vars.iter().filter(|var| words.cut.changes(var)) {
            let gathered = keys(var).unwrap_or_else(|| var.clone());
            let alike = summaries.iter().chain(&members).filter(|own| own.ty() == gathered.ty());
            wishes.extend(alike.map(|summary| gathered.equals(summary)));
            let holders = members
                .iter()
                .filter(|own| own.ty().member() == *var.ty() && !words.cursors.contains(var));
            wishes
                .extend(holders.filter(|_| is_wide).map(|members| Data::Member.of([var, members])));
        }
        let joined =
            subterms.iter().filter(|part| is_wide && is_connective(part) && part.free().is_empty());
        let parts = joined.flat_map(|part| part.args()).filter(|part| is_about_members(part));
        wishes.extend(parts.filter(|part| words.cut.changes(part)).cloned());
        wishes
    }

    /// Proposes `goal`, or else the forms of it that are true in the samples.
    fn propose_forms(&mut self, goal: &Term, parts: &[Part]) -> bool {
        let cut = self.words.cut;
        if self.propose(goal) {
            // That it is defined for each member may need an invariant too.
            if self.is_wide() && goal.as_binder().is_some() {
                self.propose(&goal.is_true());
            }
            return true;
        } else if !is_about_members(goal) {
            return !cut.changes(goal);
        } else if !cut.changes(goal) {
            return false;
        }
        let (changes, mut is_met) = (|term: &Term| cut.changes(term), false);
        // Only a recursive function can make one form easier to prove than another.
        let is_call = has_call(goal);
        let done = parts.iter().map(|part| part.of(goal, &changes));
        let left = parts.iter().flat_map(|part| with_rest(goal, part, &changes));
        let mut met = 0;
        for form in done.chain(left).filter(|form| form != goal) {
            met += usize::from(!self.found.contains(&form) && self.propose(&form));
            is_met |= self.found.contains(&form) && !self.refuted.contains(&form);
            if is_met && (!is_call || met > 1) {
                break;
            }
        }
        is_met
    }

    fn parts(&self) -> Vec<Part> {
        let (words, cut) = (self.words, self.words.cut);
        let mut parts = Vec::new();
        let sets = Term::subterms(&words.goals).into_iter().filter(|own| keys(own).is_some());
        let wholes: Vec<&Term> =
            sets.filter(|own| own.as_value().is_none() && own.args().len() < 2).collect();
        for (var, entry) in words.changing() {
            if entry.as_value().is_none() && !is_seq(var)
                || entry.as_var().is_some_and(|own| own.stage() != Stage::OnEntry)
                    && words.is_resized(var, self.states)
            {
                parts.push(Part::Instead(entry.clone(), var.clone()));
            }
            let Some((left, all)) =
                keys(var).zip(keys(&entry)).filter(|_| entry.as_value().is_none())
            else {
                continue;
            };
            if holds_in(self.states, &left.equals(&all)) {
                continue;
            }
            for &whole in
                wholes.iter().filter(|whole| whole.ty().key() == left.ty().key() && **whole != var)
            {
                for chosen in [Data::Diff.of([&all, &left]), left.clone()] {
                    let is_map = matches!(whole.ty(), Type::Map(_));
                    let new = if is_map { Data::Domrt.of([&chosen, whole]) } else { chosen };
                    parts.push(Part::Instead(whole.clone(), new));
                }
            }
        }
        let has_cursor = self
            .positions
            .iter()
            .any(|(own, _)| cut.changes(own) && !own.has_data() && !words.limits(own).is_empty());
        for offset in [-1, 0, 1] {
            let mut each = Vec::new();
            for (position, _) in &self.positions {
                let (limits, last) = (words.limits(position), shifted(position, offset));
                let follows = Linear::of(position)
                    .atoms
                    .keys()
                    .any(|own| cut.changes(own) && !words.limits(own).is_empty());
                if !follows
                    && limits.is_empty()
                    && (has_cursor && self.breadth < Breadth::All || !position.has_data())
                {
                    continue;
                }
                parts.extend([
                    Part::UpTo { limit: None, last: last.clone() },
                    Part::From(shifted(&last, 1)),
                ]);
                for limit in
                    limits.into_iter().filter(|own| own.as_value().is_none() && !cut.changes(own))
                {
                    each.push(Part::UpTo { limit: Some(limit), last: last.clone() });
                }
            }
            parts.extend(each.clone());
            parts.extend((each.len() > 1).then_some(Part::Each(each)));
        }
        parts
    }

    /// How a collection that is used up or built up stands to what it was.
    fn frames(&mut self) {
        let one = Term::int(1);
        for (var, entry) in self.words.changing().filter(|(_, entry)| entry.as_value().is_none()) {
            if let Some((now, then)) = keys(var).zip(keys(&entry)) {
                let relations = [
                    now.equals(&then),
                    Data::Subset.of([&now, &then]),
                    Data::Subset.of([&then, &now]),
                ];
                relations.iter().any(|relation| self.propose(relation));
                let sets = self.words.changing().filter_map(|(own, _)| keys(own));
                for set in sets.filter(|set| now != *var && set.ty() == now.ty()) {
                    self.propose(&Binder::ForAll.over("k", &set, &[], &|key| {
                        Data::At.of([var, key]).equals(&Data::At.of([&entry, key]))
                    }));
                }
                continue;
            }
            let whole = source(&entry);
            let [len, all] = [var, whole].map(|seq| Data::Len.of([seq]));
            if !self.words.is_resized(var, self.states) {
                continue;
            }
            let first = shifted(&Linear::difference(&all, &len).term(), 1);
            for [first, last] in [[&first, &all], [&one, &len]] {
                self.propose(&var.equals(&Data::Slice.of([whole, first, last])));
            }
        }
    }
}

/// That what is gathered so far, together with what `part` will give, is what `goal` asks for.
fn with_rest(goal: &Term, part: &Part, changes: &dyn Fn(&Term) -> bool) -> Vec<Term> {
    let Some((Op::Eq, [a, b])) = goal.as_app() else { return Vec::new() };
    let (gathered, whole) = if changes(b) { (b, a) } else { (a, b) };
    let last = |test: fn(&Term) -> bool| Term::subterms([whole]).into_iter().rfind(|own| test(own));
    let rest = last(is_summary).or(last(is_seq)).map(|own| part.of(own, changes));
    let joined = rest.iter().filter(|rest| changes(rest)).flat_map(|rest| joinings(gathered, rest));
    joined.map(|all| all.equals(whole)).collect()
}

/// The ways to put two values of one type together.
fn joinings(a: &Term, b: &Term) -> Vec<Term> {
    match (a.ty(), b.ty()) {
        (ours, theirs) if ours.is_numeric() && theirs.is_numeric() => {
            vec![Term::binary(Op::Add, a, b), Term::binary(Op::Mul, a, b)]
        }
        (ours, theirs) if ours != theirs => Vec::new(),
        (Type::Seq(_), _) => vec![Data::Conc.of([a, b]), Data::Conc.of([b, a])],
        (Type::Set(_), _) => vec![Data::Union.of([a, b])],
        _ => Vec::new(),
    }
}
