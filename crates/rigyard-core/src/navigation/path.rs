//! A way from one place to another.

use glam::{Vec2, Vec3};

use crate::BodyIndex;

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
    Leap { direction: Vec2, jump: bool },
    /// Onto the middle of a lift, once that has its origin at `stop`.
    Board { lift: BodyIndex, stop: Vec3 },
    /// Off it again, likewise.
    Alight { lift: BodyIndex, stop: Vec3 },
}

impl Step {
    pub(super) fn walk(to: Vec3) -> Self {
        Self { to, by: Travel::Walk }
    }
}
