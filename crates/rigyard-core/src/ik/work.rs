//! Counts a tick's cost in units of work and not in time, so that a budget gives the same run on any machine.

use std::cell::Cell;

/// The cost that makes one unit of the planning budget.
const COST_PER_UNIT: usize = 16;

/// Each kind of work, with its cost. The costs are roughly in proportion to time.
#[derive(Clone, Copy)]
pub(super) enum WorkKind {
    /// Comparing two boxes, or one joint's term of a dot product.
    BoundsTest = 1,
    /// Transforming a triangle into limb space, or the distance between two links.
    Transform = 6,
    /// A distance in closed form.
    Distance = 16,
    /// One joint's rotation, difference or Jacobian.
    Joint = 14,
    /// A distance by GJK.
    Gjk = 300,
}

#[derive(Default)]
pub(super) struct WorkCounter(Cell<usize>);

impl WorkCounter {
    #[inline]
    pub(super) fn add(&self, kind: WorkKind, count: usize) {
        self.0.set(self.0.get() + kind as usize * count);
    }

    pub(super) fn units(&self) -> u32 {
        (self.0.get() / COST_PER_UNIT) as u32
    }
}
