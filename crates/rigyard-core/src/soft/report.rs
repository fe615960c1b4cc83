//! What a tick tells about a soft body.

use glam::Vec3;

use crate::def::SoftDef;
use crate::geometry::Pose;
use crate::{BodyState, Status};

/// The few numbers that are recorded for every tick, however large the body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoftState {
    /// The centre of mass.
    pub centre: Vec3,
    pub velocity: Vec3,
    /// The mean stretch or compression of the edges, as a share of their rest lengths.
    pub mean_strain: f32,
    pub greatest_strain: f32,
    /// In m³. `None` unless the surface is closed.
    pub volume: Option<f32>,
    /// The kinetic, elastic and gravitational energy, in joules. Height counts from where the body started.
    pub energy: f32,
    /// How many points had a contact.
    pub contacts: u32,
    /// How many points have split.
    pub tears: u32,
    /// The greatest distance of a point from its skinned place, in metres. `None` unless it is worn.
    pub stray: Option<f32>,
    /// The velocity of the point that is watched.
    pub watched: Option<Vec3>,
    pub status: Status,
    pub layer: u8,
    /// A hash of every point's position and velocity.
    pub hash: u64,
}

impl SoftState {
    /// The centre of mass, as a rigid body that never turns.
    pub fn as_body(&self) -> BodyState {
        BodyState {
            velocity: self.velocity,
            contacts: self.contacts,
            ..BodyState::at_rest(Pose::from_translation(self.centre), self.status)
        }
    }
    /// For a body that cannot be simulated.
    pub(super) fn inert(def: &SoftDef) -> Self {
        Self {
            centre: def.pose.translation,
            velocity: Vec3::ZERO,
            mean_strain: 0.0,
            greatest_strain: 0.0,
            volume: None,
            energy: 0.0,
            contacts: 0,
            tears: 0,
            stray: None,
            watched: None,
            status: Status::Disabled,
            layer: def.layer,
            hash: 0,
        }
    }
}
