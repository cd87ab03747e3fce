//! Where a counting loop ends, as a formula of where it began. It is only a proposal, until the draft is proved.

use super::algebra::{expanded, product, term_of};
use crate::logic::{Linear, Map, Op, Substitution, Term, Type, Var, number};
use crate::symbolic::{CutLoop, Summary};

/// The highest power of the number of passes in a closed form.
const DEGREE: usize = 3;

#[derive(Default)]
pub struct ClosedForms {
    /// For the state at a loop's head when it is left, and for the loop's test there.
    images: Map<Term, Term>,
    /// When a loop is entered and never left.
    pub endless: Vec<Term>,
}

impl ClosedForms {
    pub fn of(summary: &Summary) -> Self {
        let mut all = Self::default();
        for cut in summary.cuts.iter().rev() {
            all.add(cut);
            all.images.insert(cut.holds.term().clone(), Term::bool(true));
        }
        all
    }

    /// `term` with each loop's symbols replaced, as far as they have a closed form.
    pub fn apply(&self, term: &Term) -> Term {
        let mut substitution = Substitution::new(|part: &Term| self.images.get(part).cloned());
        // An image speaks only of loops that come earlier or lie further out.
        let steps = std::iter::successors(Some(term.clone()), |term| {
            Some(substitution.apply(term)).filter(|next| next != term)
        });
        steps.take(self.images.len() + 1).last().unwrap_or_else(|| term.clone())
    }

    fn add(&mut self, cut: &CutLoop) -> Option<()> {
        let (_, back) = cut.back.as_ref()?;
        let vars =
            cut.found.written.iter().flat_map(|var| [Some(var.clone()), var.flag()]).flatten();
        let state = vars.filter_map(|var| {
            let symbol = cut
                .inside
                .value(&var)
                .as_var()
                .filter(|own| *own.term() != cut.entry.value(&var))?;
            Some((symbol, cut.entry.value(&var), self.apply(&back.value(&var))))
        });
        let state: Vec<(Var, Term, Term)> = state.collect();
        let pass = Pass::new(
            state.iter().map(|(symbol, _, next)| (symbol.clone(), next.clone())).collect(),
        );
        let before = cut.inside.reach.conjuncts();
        let own = back.reach.conjuncts().into_iter().filter(|part| !before.contains(part));
        let (tests, fixed): (Vec<Term>, Vec<Term>) =
            own.map(|part| self.apply(&part)).partition(|part| pass.changes(part));
        let [test] = tests.as_slice() else { return None };
        let (count, ends) = pass.count(test)?;
        let entry: Map<Var, Term> =
            state.iter().map(|(symbol, own, _)| (symbol.clone(), own.clone())).collect();
        let enters = Term::and(fixed.iter().chain([test]).cloned());
        let endless = Term::and([cut.entry.reach.clone(), enters.clone(), ends.negated()]);
        self.endless.push(endless.substitute(&entry));
        for (symbol, ..) in &state {
            if let Some(last) = pass.after(symbol, &count) {
                let image = enters.choose(&last, symbol.term()).substitute(&entry);
                self.images.insert(symbol.term().clone(), image);
            }
        }
        if fixed.is_empty() {
            self.images
                .extend([(test.clone(), Term::bool(false)), (test.negated(), Term::bool(true))]);
        }
        Some(())
    }
}

/// The state at a loop's head after each of the first few passes, over the state before them.
struct Pass(Vec<Map<Var, Term>>);

/// `next - symbol`, with the subtraction made in each branch.
fn change(next: &Term, symbol: &Var) -> Term {
    match next.as_app() {
        Some((Op::If, [test, a, b])) if Term::subterms([next]).len() < 100 => {
            test.choose(&change(a, symbol), &change(b, symbol))
        }
        _ => Linear::difference(next, symbol.term()).term(),
    }
}

impl Pass {
    fn new(mut next: Map<Var, Term>) -> Self {
        for (symbol, term) in &mut next {
            if symbol.ty().is_numeric() && !change(term, symbol).vars().contains(symbol) {
                *term = Term::binary(Op::Add, symbol.term(), &change(term, symbol));
            }
        }
        let first = next.keys().map(|symbol| (symbol.clone(), symbol.term().clone())).collect();
        let states = std::iter::successors(Some(first), |state: &Map<Var, Term>| {
            let later = |term: &Term| match term.substitute(state) {
                own if own.ty().is_numeric() => expanded(&own).term(),
                own => own,
            };
            Some(next.iter().map(|(symbol, term)| (symbol.clone(), later(term))).collect())
        });
        Self(states.take(DEGREE + 3).collect())
    }

    fn changes(&self, term: &Term) -> bool {
        term.vars().iter().any(|var| self.0.iter().take(1).any(|state| state.contains_key(var)))
    }

    /// How many passes are made, given that `test` holds at first, and when that number is finite.
    fn count(&self, test: &Term) -> Option<(Linear, Term)> {
        let (op, left, right) =
            test.as_comparison().filter(|(_, left, _)| left.ty().is_numeric())?;
        let (high, low) = if matches!(op, Op::Lt | Op::Le) { (right, left) } else { (left, right) };
        let (gap, zero, one) = (Term::binary(Op::Sub, high, low), Term::int(0), Term::int(1));
        let fall = expanded(&Term::binary(Op::Sub, &gap, &gap.substitute(self.0.get(1)?))).term();
        if self.changes(&fall) {
            return None;
        }
        let is_whole = *gap.ty() != Type::Real && *fall.ty() != Type::Real;
        let quotient = |gap: &Term, fall: &Term| match (is_whole, fall.as_number()) {
            (true, Some(fall)) if *fall == number(1) => gap.clone(),
            (true, Some(fall)) if *fall == number(-1) => Term::app(Op::Neg, [gap.clone()]),
            (true, _) => Term::binary(Op::Div, gap, fall),
            (false, _) => Term::binary(Op::Divide, gap, fall).floored(),
        };
        let falls = Term::binary(Op::Gt, &fall, &zero);
        let beyond = |less: i64| {
            Linear::difference(&Term::binary(Op::Add, &gap, &fall), &Term::int(less)).term()
        };
        let (count, ends) = match op {
            Op::Eq => (one.clone(), Term::binary(Op::Ne, &fall, &zero)),
            Op::Ne => {
                let count = quotient(&gap, &fall);
                let meets =
                    expanded(&Term::binary(Op::Sub, &Term::binary(Op::Mul, &count, &fall), &gap));
                let parts = [
                    Term::binary(Op::Ne, &fall, &zero),
                    meets.compared(Op::Eq),
                    Term::binary(Op::Gt, &count, &zero),
                ];
                (count, Term::app(Op::AndThen, parts))
            }
            Op::Le | Op::Ge => (quotient(&beyond(0), &fall), falls),
            _ if is_whole => (quotient(&beyond(1), &fall), falls),
            _ => (Term::app(Op::Neg, [quotient(&Term::app(Op::Neg, [gap.clone()]), &fall)]), falls),
        };
        Some((expanded(&count), ends))
    }

    /// The value after `count` passes, which is at least 1, by Newton's differences from the first pass on.
    fn after(&self, symbol: &Var, count: &Linear) -> Option<Term> {
        let values: Vec<&Term> =
            self.0.iter().skip(1).filter_map(|state| state.get(symbol)).collect();
        if values.iter().all(|own| Some(own) == values.first()) {
            return values.first().map(|&own| own.clone());
        } else if !symbol.ty().is_numeric() {
            return None;
        }
        let mut row: Vec<Linear> = values.into_iter().map(expanded).collect();
        let constant = |own: i64| Linear { constant: number(own), ..Linear::default() };
        let (mut sum, mut binomial) = (Linear::default(), constant(1));
        for order in 1..=DEGREE as i64 + 1 {
            sum = sum.plus(&product(row.first()?, &binomial), &number(1));
            let factor =
                count.clone().plus(&constant(order), &number(-1)).times(&number(order).recip());
            binomial = product(&binomial, &factor);
            let pairs = row.iter().zip(row.iter().skip(1));
            row = pairs.map(|(a, b)| b.clone().plus(a, &number(-1))).collect();
        }
        row.iter().all(|own| *own == Linear::default()).then(|| term_of(&sum, symbol.ty()))
    }
}
