//! Random small sets of use cases.

use proptest::prelude::*;

use crate::reference::use_cases::{Branch, Case, Guard, Set, Step, Then};

const MARKS: usize = 3;

/// Small numbers give the plain choice, so a set that fails shrinks with them.
struct Dice {
    numbers: std::vec::IntoIter<u8>,
    tags: &'static [&'static str],
    subjects: &'static [&'static str],
    /// Of a hundred: how often a step has a mark and a branch a guard, and how often a branch aborts.
    marks: usize,
    aborts: usize,
}

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.numbers.next().unwrap_or(0)) * count / 256
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) + percent >= 100
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn mark(&mut self) -> (usize, bool) {
        (self.below(MARKS), !self.chance(30))
    }

    fn one_or_two<T>(&mut self, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..=usize::from(self.chance(20))).map(|_| make(self)).collect()
    }

    /// Adds a scenario of at most `most` steps to `case`.
    fn scenario(&mut self, case: &mut Case, label: &str, most: usize, tagged: usize, last: Then) {
        let length = 1 + self.below(most);
        for number in 1..=length {
            let tag = |dice: &mut Self| (dice.pick(dice.tags), dice.pick(dice.subjects));
            let tags = if self.chance(tagged) { self.one_or_two(tag) } else { Vec::new() };
            case.steps.push(Step {
                label: format!("{label}{number}"),
                tags: tags.into_iter().collect(),
                mark: self.chance(self.marks / 2).then(|| self.mark()),
                include: None,
                then: if number == length { last } else { Then::Next },
            });
        }
    }

    fn branch(&mut self, case: &mut Case, tagged: usize) {
        let (first, last) = (case.steps.len(), case.branches.last());
        let (parent, is_variation) = match last.filter(|_| self.chance(30)) {
            Some(last) => (last.parent, last.is_variation),
            None => (self.below(first), self.chance(50)),
        };
        let siblings = case.branches.iter().filter(|own| own.parent == parent).count();
        let label = format!("{}{}", case.steps[parent].label, char::from(b'a' + siblings as u8));
        let last = if self.chance(self.aborts) {
            Then::Abort
        } else if self.chance(35) {
            Then::Goto(self.below(first))
        } else {
            Then::Back(parent)
        };
        self.scenario(case, &label, 2, tagged, last);
        let guard = self
            .chance(self.marks)
            .then(|| Guard(self.one_or_two(|dice| dice.one_or_two(Self::mark))));
        // A modeller bounds a loop by having it falsify its own guard.
        if let (Some(guard), Then::Goto(_), true) = (&guard, last, self.chance(60)) {
            case.steps[first].mark = Some((guard.0[0][0].0, !guard.0[0][0].1));
        }
        case.branches.push(Branch { label, is_variation, parent, first, guard });
    }

    fn set(&mut self) -> Set {
        let (size, ordered) = (1 + self.below(5), self.pick(&[10, 35, 70]));
        let mut set = Set(Vec::new());
        for at in 0..size {
            let preceding = (0..at).filter(|_| self.chance(ordered)).collect();
            let mut case = Case { is_primary: !self.chance(25), preceding, ..Case::default() };
            let tagged = self.pick(&[0, 20, 35, 60]);
            self.scenario(&mut case, "", 3, tagged, Then::End);
            (0..self.below(4)).for_each(|_| self.branch(&mut case, tagged));
            set.0.push(case);
        }
        set.0[size - 1].is_primary |= set.0.iter().all(|case| !case.is_primary);
        // Inclusion has no cycle, since it only goes down from some use case, and round.
        let shift = self.below(size);
        let rank = |case: usize| (case + shift) % size;
        for at in 0..size {
            let before = set.with_predecessors([at]);
            let may_include = |&other: &usize| {
                rank(other) < rank(at) && set.0[other].preceding.is_subset(&before)
            };
            let others: Vec<usize> = (0..size).filter(may_include).collect();
            for step in &mut set.0[at].steps {
                step.include = (!others.is_empty() && self.chance(15)).then(|| self.pick(&others));
            }
        }
        set
    }
}

/// Sets whose steps have some of these `tags`.
pub fn sets(tags: &'static [&'static str]) -> impl Strategy<Value = Set> {
    prop::collection::vec(any::<u8>(), 400).prop_map(move |numbers| {
        let mut dice =
            Dice { numbers: numbers.into_iter(), tags, subjects: &[], marks: 0, aborts: 0 };
        dice.subjects = &["a", "b", "c"][..dice.pick(&[1, 1, 2, 3])];
        dice.marks = dice.pick(&[0, 40, 70]);
        dice.aborts = dice.pick(&[0, 15, 40]);
        dice.set()
    })
}
