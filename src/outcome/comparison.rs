//! What `diff` found between two versions of a model.

use std::ops::{Index, IndexMut};

use super::{Assumption, Counterexample, Finding, Kind, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];

    pub fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Old { "old" } else { "new" }
    }
}

/// One thing for each version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Both<T> {
    pub old: T,
    pub new: T,
}

impl<T> Both<T> {
    pub fn of(mut each: impl FnMut(Side) -> T) -> Self {
        Self { old: each(Side::Old), new: each(Side::New) }
    }

    pub fn map<U>(self, mut each: impl FnMut(T) -> U) -> Both<U> {
        Both { old: each(self.old), new: each(self.new) }
    }

    pub fn each(&self) -> Both<&T> {
        Both { old: &self.old, new: &self.new }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        [&self.old, &self.new].into_iter()
    }

    pub fn agree(&self) -> bool
    where
        T: PartialEq,
    {
        self.old == self.new
    }
}

impl<T> Both<Option<T>> {
    pub fn all(self) -> Option<Both<T>> {
        Some(Both { old: self.old?, new: self.new? })
    }

    /// The new one, unless it is gone.
    pub fn latest(self) -> Option<T> {
        self.new.or(self.old)
    }
}

impl<T> Index<Side> for Both<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Old { &self.old } else { &self.new }
    }
}

impl<T> IndexMut<Side> for Both<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Old { &mut self.old } else { &mut self.new }
    }
}

/// From the weakest to the strongest, like a [`Verdict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    Unknown,
    Same,
}

impl Likeness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Different => "different",
            Self::Unknown => "unknown",
            Self::Same => "same",
        }
    }

    /// The verdict that has its colour and its exit code.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Different => Verdict::Violated,
            Self::Unknown => Verdict::Unknown,
            Self::Same => Verdict::Proved,
        }
    }
}

/// What was found for one activity, the machines of a model, or its use cases as a set.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub kind: Kind,
    pub name: String,
    /// Its id, in the versions that have it.
    pub ids: Both<Option<String>>,
    pub process: Option<String>,
    pub likeness: Likeness,
    /// What the verdict rests on, as the end of a sentence.
    pub grounds: String,
    pub changes: Vec<Change>,
    /// Whether a shape or a line lies elsewhere.
    pub has_moved: bool,
    pub findings: Vec<Difference>,
    pub assumptions: Vec<Assumption>,
}

impl Comparison {
    /// One that says nothing yet.
    pub fn unknown(kind: Kind, name: &str, ids: Both<Option<String>>) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            ids,
            process: None,
            likeness: Likeness::Unknown,
            grounds: String::new(),
            changes: Vec::new(),
            has_moved: false,
            findings: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    /// Whether a report has nothing to say of it.
    pub fn is_untouched(&self) -> bool {
        self.likeness == Likeness::Same && self.changes.is_empty() && !self.has_moved
    }
}

/// A finding, whose counterexample is the run of the version `side`.
#[derive(Clone, Debug)]
pub struct Difference {
    pub finding: Finding,
    pub side: Side,
    /// What the other version does from the same inputs.
    pub other: Option<Counterexample>,
}

impl Difference {
    pub fn plain(side: Side, finding: Finding) -> Self {
        Self { finding, side, other: None }
    }

    pub fn run(&self, side: Side) -> Option<&Counterexample> {
        if side == self.side { self.finding.counterexample.as_ref() } else { self.other.as_ref() }
    }
}

/// One edit to the drawing.
#[derive(Clone, Debug)]
pub struct Change {
    pub edit: Edited,
    /// The element, as in a sentence.
    pub element: String,
    /// Its id, in the versions that have it.
    pub ids: Both<Option<String>>,
    /// Which part of it differs, with what that was and is.
    pub part: Option<(&'static str, Both<String>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edited {
    Added,
    Removed,
    Renamed,
    Reworded,
    Reconnected,
    Changed,
}

impl Edited {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Reworded => "reworded",
            Self::Reconnected => "reconnected",
            Self::Changed => "changed",
        }
    }
}
