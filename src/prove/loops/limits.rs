//! Upper limits on sums, which are raised to fit each new state.

use std::rc::Rc;

use crate::logic::{Linear, Number, Op, Term};

/// A limit that has to be raised more often than this is given up.
const MOST_RAISES: usize = 5;

#[derive(Clone)]
struct Limit {
    sum: Linear,
    /// `None` before the first state.
    most: Option<Number>,
    raises: usize,
    /// How many sampled states are right at the limit.
    hits: usize,
}

#[derive(Clone, Default)]
pub struct Limits {
    limits: Vec<Limit>,
    /// The numbers at which a sum that keeps growing may stop, in rising order.
    thresholds: Rc<[Number]>,
    /// Whether a limit that the samples seldom meet is taken for an accident.
    pub is_hasty: bool,
}

impl Limits {
    pub fn new(sums: impl IntoIterator<Item = Linear>, thresholds: Rc<[Number]>) -> Self {
        let limits =
            sums.into_iter().map(|sum| Limit { sum, most: None, raises: 0, hits: 0 }).collect();
        Self { limits, thresholds, is_hasty: false }
    }

    /// Makes room for a state. One that a run has really reached is not counted as a raise.
    pub fn add(&mut self, value: &mut dyn FnMut(&Term) -> Option<Number>, is_reached: bool) {
        self.limits.retain_mut(|limit| {
            let parts = limit.sum.atoms.iter().map(|(atom, factor)| Some(value(atom)? * factor));
            let Some(here) = parts.sum::<Option<Number>>() else { return is_reached };
            if let Some(most) = limit.most.as_ref().filter(|most| here <= **most) {
                limit.hits += usize::from(here == *most);
                return true;
            }
            limit.hits = 1;
            limit.raises += usize::from(!is_reached);
            limit.most = match limit.raises {
                0..=2 => Some(here),
                MOST_RAISES => self.thresholds.last().filter(|own| **own >= here).cloned(),
                3..MOST_RAISES => self.thresholds.iter().find(|own| **own >= here).cloned(),
                _ => None,
            };
            limit.most.is_some()
        });
    }

    /// Ends the sampling.
    pub fn settle(&mut self) {
        self.limits.retain_mut(|limit| {
            let Some(most) = limit.most.as_ref().filter(|_| self.is_hasty) else { return true };
            limit.raises = MOST_RAISES - 2;
            if limit.hits < 4 {
                limit.most = self.thresholds.iter().find(|own| *own >= most).cloned();
            }
            limit.most.is_some()
        });
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.limits.iter().filter_map(|Limit { sum, most, .. }| {
            Some(Linear { constant: -most.clone()?, ..sum.clone() }.whole().compared(Op::Le))
        })
    }
}
