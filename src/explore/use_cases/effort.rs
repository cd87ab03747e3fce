//! What searches may cost, and the graph that a question is first put to: the finest that is cheap.

use super::focus::{Focus, Letters, Setting};
use super::space::{Search, Space};
use crate::logic::OrderedSet;
use crate::model::use_case::CaseId;

/// How searches begin. Only tests choose another way than the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Beginning {
    #[default]
    Fitting,
    /// With as little as is sound.
    Coarse,
    /// With every order and every mark.
    Whole,
}

/// The work that is left, and the states that have been stored.
pub struct Effort {
    beginning: Beginning,
    all: usize,
    left: usize,
    pub states: usize,
}

/// Work for one graph, which keeps it within a few hundred megabytes.
const ONE_GRAPH: usize = 1_000_000;

impl Effort {
    pub fn new(beginning: Beginning, all: usize) -> Self {
        Self { beginning, all, left: all, states: 0 }
    }

    /// Gives `work` one `share`th of what is left, so that a hopeless question leaves something for the others.
    pub fn limited<T>(&mut self, share: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.left - self.left / share;
        self.left -= kept;
        let result = work(self);
        self.left += kept;
        result
    }

    /// Gives a little to `work` that no verdict depends on, and takes it from no other.
    pub fn spare<T>(&self, work: impl FnOnce(&mut Self) -> T) -> T {
        work(&mut Self::new(self.beginning, self.all / 25))
    }

    pub(super) fn spend(&mut self, work: usize) {
        self.left = self.left.saturating_sub(work);
    }

    pub(super) fn for_one_graph(&self) -> usize {
        self.left.min(ONE_GRAPH)
    }

    /// The graph of `focus`, unless it takes more work than `budget`, or than is left.
    pub(super) fn search(
        &mut self,
        setting: Setting,
        mut focus: Focus,
        letters: &Letters,
        budget: usize,
    ) -> Option<(Focus, Space)> {
        focus.pin_loops(setting);
        let mut search = Search::new(setting, &focus, letters);
        let space = search.at_start(budget.min(self.for_one_graph()));
        self.spend(search.work);
        self.states += space.as_ref().map_or(0, |space| space.situations.len());
        Some((focus, space?))
    }

    /// A graph in which the `cases` are open.
    pub(super) fn first_search(
        &mut self,
        setting: Setting,
        cases: &OrderedSet<CaseId>,
        letters: &Letters,
    ) -> Option<(Focus, Space)> {
        let bare = || Focus { open: cases.clone(), ..Focus::default() };
        match self.beginning {
            Beginning::Coarse => self.search(setting, bare(), letters, usize::MAX),
            Beginning::Whole => self.search(setting, Focus::whole(setting), letters, usize::MAX),
            Beginning::Fitting => {
                let parts = setting.footprints.parts(cases.iter().copied());
                let text = parts.iter().map(|&case| setting.footprints.cases[case].points.len());
                let text: usize = text.sum();
                let cone = Focus::cone(setting, cases);
                self.search(setting, cone, letters, 1_000 + 8 * text)
                    .or_else(|| {
                        let local = Focus::local(setting, cases);
                        self.search(setting, local, letters, 10_000 + 200 * text)
                    })
                    .or_else(|| self.search(setting, bare(), letters, usize::MAX))
            }
        }
    }
}
