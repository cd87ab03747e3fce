//! Vectors that are indexed by their own kind of id.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $crate::base::Id for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

impl Id for petgraph::graph::NodeIndex {
    fn new(index: usize) -> Self {
        Self::new(index)
    }
    fn index(self) -> usize {
        self.index()
    }
}

impl Id for petgraph::graph::EdgeIndex {
    fn new(index: usize) -> Self {
        Self::new(index)
    }
    fn index(self) -> usize {
        self.index()
    }
}

/// A vector that hands out the ids of its rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> Table<I, T> {
    pub fn filled(len: usize, row: T) -> Self
    where
        T: Clone,
    {
        Self(vec![row; len], PhantomData)
    }

    pub fn push(&mut self, row: T) -> I {
        self.0.push(row);
        I::new(self.0.len() - 1)
    }

    /// Takes back the last rows, whose ids must not have been given to anyone.
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.0.len()).map(I::new)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.0.iter().enumerate().map(|(index, row)| (I::new(index), row))
    }

    pub fn rows(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn rows_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<R: IntoIterator<Item = T>>(rows: R) -> Self {
        Self(rows.into_iter().collect(), PhantomData)
    }
}

#[expect(clippy::indexing_slicing, reason = "ids come only from the table")]
impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

#[expect(clippy::indexing_slicing, reason = "ids come only from the table")]
impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// Values that are known by their numbers.
pub struct Interned<I, T>(IndexSet<T, FxBuildHasher>, PhantomData<I>);

impl<I: Id, T: Eq + std::hash::Hash> Interned<I, T> {
    pub fn id(&mut self, value: T) -> I {
        I::new(self.0.insert_full(value).0)
    }

    pub fn all(&self) -> &IndexSet<T, FxBuildHasher> {
        &self.0
    }
}

impl<I, T> Default for Interned<I, T> {
    fn default() -> Self {
        Self(IndexSet::default(), PhantomData)
    }
}

#[expect(clippy::indexing_slicing, reason = "ids come only from the set")]
impl<I: Id, T> Index<I> for Interned<I, T> {
    type Output = T;
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}
