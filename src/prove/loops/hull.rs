//! The affine equalities that all the states seen so far satisfy (Karr's domain).

use num_traits::Zero;

use crate::logic::{Linear, Number, Term};

#[derive(Clone)]
pub struct Hull {
    /// The terms whose values make a state, those that the loop changes first.
    pub dimensions: Vec<Term>,
    changing: usize,
    /// Sums that are 0 in every state seen; `None` before the first.
    equalities: Option<Vec<Linear>>,
}

impl Hull {
    pub fn new(changing: Vec<Term>, fixed: Vec<Term>) -> Self {
        Self { changing: changing.len(), dimensions: [changing, fixed].concat(), equalities: None }
    }

    /// Gives up all equalities.
    pub fn forget(&mut self) {
        self.equalities = Some(Vec::new());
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
        let Some(broken) = equalities.iter().rposition(|sum| !error(sum).is_zero()) else { return };
        let spent = equalities.remove(broken);
        for sum in equalities {
            *sum = sum.clone().plus(&spent, &(-error(sum) / error(&spent)));
        }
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
            Some(left.term().equals(&left.clone().plus(&whole, &crate::logic::number(-1)).term()))
        };
        equalities.iter().filter_map(equation).collect()
    }
}
