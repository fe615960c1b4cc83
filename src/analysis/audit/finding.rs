//! One fault of the level, with the replay that shows it and the collider that mends it.

use std::sync::Arc;

use glam::Vec3;

use super::blocker::Blocker;
use super::replay::{Replay, Witness};
use super::ways::Ways;
use crate::geometry::Bounds;
use crate::parts::{FindingKind, ObjectId, PartRef};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    pub position: Vec3,
    /// What is wrong, in a sentence.
    pub text: String,
    /// Every point at which the fault was seen.
    pub points: Vec<Vec3>,
    /// The collider that should not be there, if that is the fault.
    pub(crate) stray: Option<(ObjectId, PartRef)>,
    pub replay: Replay,
    /// The feet at each tick of one way from the audit's start to the fault.
    pub route: Vec<Vec3>,
    /// Where the character takes off on that way, each time that it jumps.
    pub jumps: Vec<Vec3>,
    /// A camera position with a clear view of the fault.
    pub(crate) eye: Vec3,
    pub(super) blocker: Option<Blocker>,
    pub(super) ways: Arc<Ways>,
}

impl Finding {
    /// What would block it off, such as "a lid". `None` if nothing would.
    pub(crate) fn blocker_name(&self) -> Option<&'static str> {
        self.blocker.map(Blocker::name)
    }
}

/// A finding before its take is made.
pub(crate) struct FindingDraft {
    pub kind: FindingKind,
    pub position: Vec3,
    pub text: String,
    pub points: Vec<Vec3>,
    pub stray: Option<(ObjectId, PartRef)>,
    pub blocker: Option<Blocker>,
    pub witness: Witness,
}

/// The diagonal of the box round some points.
pub(crate) fn extent(points: &[Vec3]) -> f32 {
    Bounds::of(points.iter().copied()).size().length()
}
