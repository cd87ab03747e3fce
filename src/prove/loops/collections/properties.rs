//! What may be true of each member in a stretch of a sequence, or of each two.

use num_traits::Signed;

use super::terms::{is_seq, reads, replaced, source};
use super::vocabulary::Vocabulary;
use crate::logic::{
    Binder, Data, Linear, Op, OrderedSet, Stage, Substitution, Term, Type, Var, number,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Property {
    /// Over the [`places`].
    pub body: Term,
    /// The sequence that each place runs over. If there are two and they are the same, the first place is lower.
    pub homes: Vec<Term>,
}

/// The variables that stand for the positions while a property is tried.
pub fn places() -> [Var; 2] {
    ["first place", "second place"].map(|name| Var::new(name, &Type::Int, Stage::Current))
}

#[derive(Default)]
pub struct Properties(pub OrderedSet<Property>);

impl Properties {
    /// Adds `body`, if it reads a sequence at each place that it has.
    fn add(&mut self, body: &Term) -> bool {
        let (vars, reads) = (body.vars(), reads(body));
        let has_place = |term: &Term| places().iter().any(|place| term.vars().contains(place));
        let home = |place: &Var| {
            let mut own = reads.iter().filter(|(seq, _)| seq.free().is_empty() && !has_place(seq));
            let plain = own.clone().find(|(_, index)| *index == place.term());
            Some(plain.or(own.find(|(_, index)| index.vars().contains(place)))?.0.clone())
        };
        let used: Vec<Var> =
            places().into_iter().take_while(|place| vars.contains(place)).collect();
        let homes: Option<Vec<Term>> = used.iter().map(home).collect();
        let homes = homes.filter(|homes| !homes.is_empty() && body.free().is_empty());
        homes.map(|homes| self.0.insert(Property { body: body.clone(), homes })).is_some()
    }

    /// Adds `test` and its opposite; for numbers, each way to compare them.
    fn add_variants(&mut self, test: &Term) {
        match test.as_comparison().filter(|(_, a, _)| a.ty().is_numeric()) {
            Some((own, a, b)) => {
                let is_order = !matches!(own, Op::Eq | Op::Ne);
                let is_pair = places().iter().all(|place| test.vars().contains(place));
                let orders = [Op::Lt, Op::Gt, Op::Le, Op::Ge].into_iter().filter(|_| is_order);
                let orders = orders.skip(if is_pair { 2 } else { 0 });
                for op in [Op::Eq, Op::Ne].into_iter().filter(|_| !is_order).chain(orders) {
                    self.add(&Term::binary(op, a, b));
                }
            }
            None => {
                self.add(test);
                self.add(&test.negated());
            }
        }
    }

    /// Adds what the `body` of a quantifier says of members, and says whether there was any.
    fn add_said(&mut self, body: &Term, is_universal: bool) -> bool {
        let mut parts = body.conjuncts();
        parts.retain(|part| !reads(part).is_empty());
        // That there is no such member is what can be said of a stretch.
        let parts = if is_universal { parts } else { vec![Term::and(parts).negated()] };
        // A stretch takes the place of a condition on the positions.
        let cores = parts.iter().flat_map(|part| match part.as_app() {
            Some((Op::Implies, [when, then])) if reads(when).is_empty() => then.conjuncts(),
            Some((Op::Iff, [when, then])) if reads(when).is_empty() => {
                vec![then.clone(), then.negated()]
            }
            _ => vec![part.clone()],
        });
        cores.filter(|core| self.add(&of_any_two(core).unwrap_or_else(|| core.clone()))).count() > 0
    }

    /// Adds what the quantifiers in `goal` say of a member. With `cursors`, it also adds what an inner
    /// one says while the outer one is at a cursor.
    pub fn of_goal(&mut self, goal: &Term, cursors: &[Term]) {
        let [first, second] = places().map(|place| place.term().clone());
        for part in Term::subterms([goal]) {
            let Some(body) = member_condition(part, &first) else { continue };
            let is_universal = is_universal(part);
            let inner = member_condition(&body, &second)
                .filter(|_| self::is_universal(&body) == is_universal);
            if !inner.is_some_and(|inner| self.add_said(&inner, is_universal)) {
                self.add_said(&body, is_universal);
                for cursor in cursors.iter().filter(|_| body.as_binder().is_some()) {
                    self.of_goal(&replaced(&body, &first, cursor), &[]);
                }
            }
        }
    }

    /// Adds each property with one of the `lengths` for that of a sequence that stays as it is.
    pub fn with_lengths(&mut self, lengths: &[Term], changes: &dyn Fn(&Term) -> bool) {
        for Property { body, .. } in self.0.clone() {
            let is_length = |part: &&Term| matches!(part.as_app(), Some((Op::Data(Data::Len), _)));
            for old in
                Term::subterms([&body]).into_iter().filter(is_length).filter(|own| !changes(own))
            {
                for new in lengths {
                    self.add(&replaced(&body, old, new));
                }
            }
        }
    }

    /// Adds what the diagram tests and what it writes.
    pub fn of_diagram(&mut self, words: &Vocabulary) {
        let [first, second] = places().map(|place| place.term().clone());
        for test in &words.tests {
            let test = &Substitution::new(|part: &Term| match part.as_app()? {
                (Op::Data(Data::Hd), [seq]) => {
                    let entry = words.cut.at_entry(seq);
                    Some(Data::At.of([source(&entry), &Data::Len.of([seq])]))
                }
                _ => None,
            })
            .apply(test);
            let indices: OrderedSet<&Term> =
                reads(test).into_iter().map(|(_, index)| index).collect();
            for &index in indices.iter().take(3) {
                self.add_variants(&read_at(test, index, &first));
                moved_to(test, index, &first).iter().for_each(|test| self.add_variants(test));
            }
            if let [a, b] = indices.iter().collect::<Vec<_>>().as_slice() {
                self.add_variants(&read_at(&read_at(test, a, &first), b, &second));
            }
        }
        // What is true of a member goes with it into the sequence that it is put in.
        let results: Vec<&Term> =
            words.changing().map(|(var, _)| var).filter(|var| is_seq(var)).collect();
        for property in self.0.clone() {
            for (home, &result) in
                property.homes.iter().flat_map(|home| results.iter().map(move |own| (home, own)))
            {
                if home.ty() == result.ty() && !words.cut.changes(home) {
                    self.add(&replaced(&property.body, home, result));
                }
            }
        }
    }

    /// Adds that a member is as it was, or is what the loop writes.
    pub fn of_writes(&mut self, words: &Vocabulary, is_wide: bool) {
        let [first, _] = places().map(|place| place.term().clone());
        for (var, entry) in words.changing().filter(|(var, _)| is_seq(var)) {
            if !is_wide && entry.as_var().is_none_or(|own| own.stage() == Stage::OnEntry) {
                continue;
            }
            let member = Data::At.of([var, &first]);
            self.add(&member.equals(&Data::At.of([&entry, &first])));
            for (_, value) in
                words.assignments.iter().filter(|(own, _)| is_wide && own.term() == var)
            {
                if let Some((Op::Data(Data::Put), [_, index, new])) = value.as_app() {
                    let new = moved_to(&replaced(new, var, &entry), index, &first);
                    if let Some(new) = new {
                        self.add(&member.equals(&new));
                    }
                }
            }
        }
    }
}

/// `term` with `place` for each `index` at which it reads a sequence.
fn read_at(term: &Term, index: &Term, place: &Term) -> Term {
    let mut moved = Substitution::new(|part: &Term| match part.as_app()? {
        (Op::Data(Data::At), [seq, own]) if own == index => Some(Data::At.of([seq, place])),
        _ => None,
    });
    moved.apply(term)
}

/// `test` for any two members, if it puts two neighbours in order.
fn of_any_two(test: &Term) -> Option<Term> {
    let [first, second] = places().map(|place| place.term().clone());
    let (_, a, b) = test.as_comparison().filter(|(op, ..)| *op != Op::Ne)?;
    let [&[(seq, i)], &[(other, j)]] = [&reads(a)[..], &reads(b)[..]] else { return None };
    let gap = Linear::difference(j, i).as_constant()?.clone();
    let (low, high) = if gap == number(1) { (i, j) } else { (j, i) };
    let is_alike = seq == other && read_at(a, i, j) == *b && gap.abs() == number(1);
    is_alike.then(|| read_at(&read_at(test, high, &second), low, &first))
}

/// `term` as it is when the variable in `index` has moved so far that `index` is `place`.
fn moved_to(term: &Term, index: &Term, place: &Term) -> Option<Term> {
    let sum = Linear::of(index);
    let (var, _) =
        sum.atoms.iter().find(|(atom, factor)| atom.as_var().is_some() && **factor == number(1))?;
    let value = Linear::difference(place, index).plus(&Linear::of(var), &number(1)).term();
    let moved = replaced(term, var, &value);
    let tidied = Substitution::new(|part: &Term| match part.as_app()? {
        (Op::Data(Data::At), [seq, index]) if is_seq(seq) => {
            Some(Data::At.of([seq, &Linear::of(index).term()]))
        }
        _ => None,
    });
    Some({ tidied }.apply(&moved))
}

fn is_universal(term: &Term) -> bool {
    !matches!(term.as_app(), Some((Op::Bind(Binder::ForSome) | Op::Data(Data::Member), _)))
}

/// What `term` asks of the member of a sequence at `place`, if it runs over one.
fn member_condition(term: &Term, place: &Term) -> Option<Term> {
    let member = |set: &Term| match set.as_app()? {
        (Op::Data(Data::Elems), [seq]) => Some(Data::At.of([seq, place])),
        _ => None,
    };
    let is_positions =
        |set: &Term| matches!(set.as_app(), Some((Op::Data(Data::Inds | Data::Range), _)));
    if let Some((binder, var, range, body)) = term.as_binder() {
        let value = range.and_then(member).or_else(|| {
            (*var.ty() == Type::Int && range.is_none_or(is_positions)).then(|| place.clone())
        })?;
        return matches!(binder, Binder::ForAll | Binder::ForSome)
            .then(|| replaced(body, var, &value));
    }
    match term.as_app()? {
        (Op::Data(Data::Member), [wanted, set]) => Some(member(set)?.equals(wanted)),
        (Op::Data(Data::Subset), [part, whole]) => Some(Data::Member.of([&member(part)?, whole])),
        (Op::Eq, [a, b]) if is_seq(a) && is_seq(b) && b.as_value().is_none() => {
            Some(Data::At.of([a, place]).equals(&Data::At.of([b, place])))
        }
        _ => None,
    }
}
