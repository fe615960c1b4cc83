//! A table with a value for only some of its rows.

use std::ops::{Index, IndexMut, Range};

/// State for the rows of a definition's table. A row whose instance is not in the world has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Slots<T>(Vec<Option<T>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    pub fn get(&self, row: usize) -> Option<&T> {
        self.0.get(row)?.as_ref()
    }

    pub(crate) fn get_mut(&mut self, row: usize) -> Option<&mut T> {
        self.0.get_mut(row)?.as_mut()
    }

    /// In the order of the rows, which no result of a run may depend on.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten()
    }

    /// Each row that both tables have, with its two values.
    pub(crate) fn zip_mut<'a, U>(
        &'a mut self,
        other: &'a mut Slots<U>,
    ) -> impl Iterator<Item = (usize, &'a mut T, &'a mut U)> {
        self.0
            .iter_mut()
            .zip(&mut other.0)
            .enumerate()
            .filter_map(|(row, (a, b))| Some((row, a.as_mut()?, b.as_mut()?)))
    }

    /// Each value, after the row of the definition's table that it is for.
    pub fn beside<'a, D>(&'a self, table: &'a [D]) -> impl Iterator<Item = (&'a D, &'a T)> {
        table.iter().zip(&self.0).filter_map(|(def, value)| Some((def, value.as_ref()?)))
    }

    /// Of the table itself, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.0)
    }

    pub(crate) fn insert(&mut self, row: usize, value: T) {
        if row >= self.0.len() {
            self.0.resize_with(row + 1, || None);
        }
        self.0[row] = Some(value);
    }

    pub(crate) fn remove(&mut self, rows: &Range<usize>) {
        self.0.iter_mut().take(rows.end).skip(rows.start).for_each(|slot| *slot = None);
    }
}

impl<T> Index<usize> for Slots<T> {
    type Output = T;

    fn index(&self, row: usize) -> &T {
        self.get(row).expect("the row's instance is in the world")
    }
}

impl<T> IndexMut<usize> for Slots<T> {
    fn index_mut(&mut self, row: usize) -> &mut T {
        self.get_mut(row).expect("the row's instance is in the world")
    }
}
