//! Scratch buffers that a thread reuses, so that a steady tick does not allocate.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

/// The idle buffers of one kind. Declare it in a `thread_local!`.
pub(crate) struct Pool<T> {
    idle: RefCell<Vec<Vec<T>>>,
    buffers: usize,
    capacity: usize,
}

impl<T> Pool<T> {
    /// The first use allocates `buffers` buffers of `capacity` items each. A tick that needs more of either
    /// allocates once, and the pool keeps the growth.
    pub(crate) const fn new(buffers: usize, capacity: usize) -> Self {
        Self { idle: RefCell::new(Vec::new()), buffers, capacity }
    }
}

/// A `Vec` that starts empty and returns to its pool when dropped.
pub(crate) struct PooledVec<T: 'static> {
    items: Vec<T>,
    pool: &'static LocalKey<Pool<T>>,
}

impl<T> PooledVec<T> {
    pub(crate) fn new(pool: &'static LocalKey<Pool<T>>) -> Self {
        let items = pool.with(|Pool { idle, buffers, capacity }| {
            let mut idle = idle.borrow_mut();
            if idle.is_empty() {
                idle.resize_with(*buffers, || Vec::with_capacity(*capacity));
            }
            idle.pop().unwrap_or_default()
        });
        Self { items, pool }
    }
}

impl<T> Drop for PooledVec<T> {
    fn drop(&mut self) {
        self.items.clear();
        self.pool.with(|pool| pool.idle.borrow_mut().push(std::mem::take(&mut self.items)));
    }
}

impl<T: Clone> Clone for PooledVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.pool);
        copy.extend_from_slice(self);
        copy
    }
}

impl<T> Deref for PooledVec<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for PooledVec<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    thread_local!(static NUMBERS: Pool<u32> = const { Pool::new(1, 4) });

    #[test]
    fn a_buffer_comes_back_empty_with_its_growth() {
        let mut first = PooledVec::new(&NUMBERS);
        first.extend(0..100);
        drop(first);
        let second = PooledVec::new(&NUMBERS);
        assert!(second.is_empty() && second.capacity() >= 100);
    }

    #[test]
    fn more_buffers_than_the_pool_started_with_are_independent() {
        let mut first = PooledVec::new(&NUMBERS);
        first.push(1);
        let mut second = first.clone();
        second.push(2);
        assert_eq!((&first[..], &second[..]), (&[1][..], &[1, 2][..]));
    }
}
