//! A way from one place to another.

use glam::{Vec2, Vec3};

use crate::BodyIndex;
use crate::parts::Tick;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// The first is where it starts.
    pub steps: Vec<Step>,
    /// False if there is no way, and it ends as near as it can.
    pub arrives: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub to: Vec3,
    pub by: Travel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Travel {
    /// In a straight line.
    Walk,
    /// Through the air, with this input held from the last step on.
    Leap { direction: Vec2, launch: Launch },
    /// Onto the middle of a lift, once that has its origin at `stop`.
    Board { lift: BodyIndex, stop: Vec3 },
    /// Off it again, likewise.
    Alight { lift: BodyIndex, stop: Vec3 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launch {
    /// It walks off an edge.
    Drop,
    Running,
    /// It jumps straight up and steers after, since a wall that it ran into would brake its rise.
    Standing,
}

impl Launch {
    /// The direction to steer in, and whether to jump, so many ticks after the take-off.
    pub(super) fn input(self, direction: Vec2, tick: Tick) -> (Vec2, bool) {
        (
            if self == Self::Standing && tick == 0 { Vec2::ZERO } else { direction },
            self != Self::Drop && tick == 0,
        )
    }
}

impl Step {
    pub(super) fn walk(to: Vec3) -> Self {
        Self { to, by: Travel::Walk }
    }
}
