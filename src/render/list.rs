//! What is to be drawn. Colours are linear, with straight alpha.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};

use super::items::{MeshItem, WireItem};
use crate::geometry::Bounds;

#[derive(Clone, Debug, PartialEq)]
pub struct DrawList {
    pub(crate) sight: Sight,
    /// Straight up, at the horizon, and straight down.
    pub(crate) sky: [Vec4; 3],
    pub(crate) grid: Option<Vec4>,
    /// The box of all that casts shadows, if they are wanted.
    pub(crate) shadows: Option<Bounds>,
    /// Meshes and wires are cut away where the dot product with the normal is above the offset.
    pub(crate) cut: Option<(Vec3, f32)>,
    /// The colour of the line round what is outlined.
    pub(crate) outline: Vec4,
    pub(crate) scenery: Arc<super::Scenery>,
    pub(crate) meshes: Vec<MeshItem>,
    pub(crate) wires: Vec<WireItem>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight {
    pub eye: Vec3,
    pub rotation: Quat,
    pub clip_from_view: Mat4,
    /// How far ahead the interest lies. Shadows and the grid are finest there.
    pub focus_distance: f32,
}

impl Sight {
    pub(crate) fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// From positions relative to the eye.
    pub(crate) fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * Mat4::from_quat(self.rotation.inverse())
    }

    pub(crate) fn focus(&self) -> Vec3 {
        self.eye + self.forward() * self.focus_distance
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        self.clip_from_view.w_axis.w != 0.0
    }
}
