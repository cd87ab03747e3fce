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
}

#[derive(Clone, Default)]
pub struct Limits {
    limits: Vec<Limit>,
    /// The numbers at which a sum that keeps growing may stop, in rising order.
    thresholds: Rc<[Number]>,
}

impl Limits {
    pub fn new(sums: impl IntoIterator<Item = Linear>, thresholds: Rc<[Number]>) -> Self {
        let limits = sums.into_iter().map(|sum| Limit { sum, most: None, raises: 0 }).collect();
        Self { limits, thresholds }
    }

    /// Makes room for a state. One that a run has really reached is not counted as a raise.
    pub fn add(&mut self, value: &mut dyn FnMut(&Term) -> Option<Number>, is_reached: bool) {
        self.limits.retain_mut(|limit| {
            let parts = limit.sum.atoms.iter().map(|(atom, factor)| Some(value(atom)? * factor));
            let Some(here) = parts.sum::<Option<Number>>() else { return is_reached };
            if limit.most.as_ref().is_some_and(|most| here <= *most) {
                return true;
            }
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

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.limits.iter().filter_map(|Limit { sum, most, .. }| {
            Some(Linear { constant: -most.clone()?, ..sum.clone() }.whole().compared(Op::Le))
        })
    }
}
