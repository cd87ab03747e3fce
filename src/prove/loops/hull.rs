//! The affine equalities that all the states seen so far satisfy (Karr's domain), and the
//! congruences (Granger's).

use num_integer::Integer;
use num_traits::{One, Zero};

use crate::logic::{Linear, Number, Op, Term, Type, number};

/// Z3 is slow on a sum modulo a larger number, so only its common divisors with this one are used.
const MODULI: u32 = 1_680;

#[derive(Clone)]
pub struct Hull {
    /// The terms whose values make a state, those that the loop changes first.
    pub dimensions: Vec<Term>,
    changing: usize,
    /// Sums that are 0 in every state seen; `None` before the first.
    equalities: Option<Vec<Linear>>,
    /// Sums that are whole in every state seen, if such are wanted.
    congruences: Option<Vec<Linear>>,
}

impl Hull {
    pub fn new(changing: Vec<Term>, fixed: Vec<Term>) -> Self {
        let (equalities, congruences) = (None, None);
        Self {
            changing: changing.len(),
            dimensions: [changing, fixed].concat(),
            equalities,
            congruences,
        }
    }

    pub fn with_congruences(self) -> Self {
        let is_whole = self.dimensions.iter().all(|term| *term.ty() == Type::Int);
        Self { congruences: is_whole.then(Vec::new), ..self }
    }

    /// Gives up all equalities.
    pub fn forget(&mut self) {
        (self.equalities, self.congruences) = (Some(Vec::new()), None);
    }

    pub fn add(&mut self, state: &[Number]) {
        let values = || self.dimensions.iter().zip(state);
        let Some(equalities) = &mut self.equalities else {
            let fixed = |(term, value): (&Term, &Number)| {
                Linear::difference(term, &Term::number(value.clone()))
            };
            self.equalities = Some(values().map(fixed).collect());
            return;
        };
        let error = |sum: &Linear| {
            values().filter_map(|(term, value)| Some(sum.atoms.get(term)? * value)).sum::<Number>()
                + &sum.constant
        };
        // Spending the last broken equality keeps each of the others led by its own dimension.
        let Some(broken) = equalities.iter().rposition(|sum| !error(sum).is_zero()) else {
            return self.congruences.iter_mut().for_each(|sums| make_whole(sums, &error));
        };
        let spent = equalities.remove(broken);
        let unit = spent.times(&error(&spent).recip());
        for sum in equalities.iter_mut().chain(self.congruences.iter_mut().flatten()) {
            *sum = sum.clone().plus(&unit, &-error(sum));
        }
        self.congruences.iter_mut().for_each(|sums| sums.push(unit.clone()));
    }

    /// The equalities that speak of what the loop changes; `false` before any state is seen.
    pub fn terms(&self) -> Vec<Term> {
        let Some(equalities) = &self.equalities else { return vec![Term::bool(false)] };
        let equation = |sum: &Linear| {
            let subject = self
                .dimensions
                .iter()
                .take(self.changing)
                .find(|term| sum.atoms.contains_key(*term))?;
            let whole = sum.times(&sum.atoms.get(subject)?.recip()).whole();
            let mut left = Linear::default();
            left.atoms.insert(subject.clone(), whole.atoms.get(subject)?.clone());
            Some(left.term().equals(&left.clone().plus(&whole, &number(-1)).term()))
        };
        let changes = |term: &Term| {
            let parts = Term::subterms([term]);
            self.dimensions.iter().take(self.changing).any(|own| parts.contains(&own))
        };
        let congruences = self.congruences.iter().flatten().filter_map(congruence).filter(changes);
        equalities.iter().filter_map(equation).chain(congruences).collect()
    }
}

/// Replaces `sums` by the combinations of them that have a whole `value`, by Euclid's algorithm.
fn make_whole(sums: &mut [Linear], value: &dyn Fn(&Linear) -> Number) {
    let mut broken = sums.iter_mut().filter(|sum| !value(sum).is_integer());
    let Some(last) = broken.next() else { return };
    for sum in broken {
        while !value(sum).is_integer() {
            let [a, b] = [&*last, &*sum].map(|own| value(own) - value(own).floor());
            *last = last.clone().plus(sum, &-(a / b).floor());
            std::mem::swap(last, sum);
        }
    }
    *last = last.times(&number(value(last).denom().clone()));
}

/// That `sum` is whole, as a remainder.
fn congruence(sum: &Linear) -> Option<Term> {
    let mut sum = sum.clone();
    sum.atoms.retain(|_, factor| !factor.is_integer());
    let scale =
        sum.atoms.values().fold(sum.constant.denom().clone(), |lcm, own| own.denom().lcm(&lcm));
    let is_cheap = sum.atoms.len() == 1 || scale <= 32.into();
    let modulus = if is_cheap { scale.clone() } else { scale.gcd(&MODULI.into()) };
    let mut sum = sum.times(&number(scale));
    let first = sum.atoms.values().next()?.numer().extended_gcd(&modulus);
    let unit = if first.gcd.is_one() { first.x } else { One::one() };
    let rest = |own: &Number| number((own.numer() * &unit).mod_floor(&modulus));
    sum.atoms.values_mut().for_each(|factor| *factor = rest(factor));
    sum.atoms.retain(|_, factor| !factor.is_zero());
    let wanted = Term::number(rest(&-std::mem::take(&mut sum.constant)));
    Some(Term::binary(Op::Mod, &sum.term(), &Term::number(number(modulus))).equals(&wanted))
}
