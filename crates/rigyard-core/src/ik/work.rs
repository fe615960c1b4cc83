//! Counts what a tick costs without a clock, so that a budget gives the same run on any machine.

use std::cell::Cell;

/// The parts in a unit of the budget.
const COST_PER_UNIT: usize = 16;

/// Each kind of work, with its cost in parts of a unit. They are in rough proportion to time.
#[derive(Clone, Copy)]
pub(super) enum WorkKind {
    /// Comparing two boxes, or multiplying one joint's share of two rows.
    BoundsTest = 1,
    /// Bringing a piece into the limb's space.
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
