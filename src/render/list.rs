//! What is to be drawn. Colours are linear, with straight alpha.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};

use super::items::{MeshItem, WireItem};
use crate::geometry::Bounds;

#[derive(Clone, Debug, PartialEq)]
pub struct DrawList {
    pub sight: Sight,
    /// Straight up, at the horizon, and straight down.
    pub sky: [Vec4; 3],
    pub grid: Option<Vec4>,
    /// The box of all that casts shadows, if they are wanted.
    pub shadows: Option<Bounds>,
    /// Meshes are cut away where the dot product with the normal is above the offset.
    pub cut: Option<(Vec3, f32)>,
    /// The colour of the line round what is outlined.
    pub outline: Vec4,
    pub scenery: Arc<super::Scenery>,
    pub meshes: Vec<MeshItem>,
    pub wires: Vec<WireItem>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub eye: Vec3,
    pub rotation: Quat,
    pub clip_from_view: Mat4,
    /// How far ahead the interest lies. Shadows and the grid are finest there.
    pub focus_distance: f32,
}

impl Sight {
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// From positions relative to the eye.
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * Mat4::from_quat(self.rotation.inverse())
    }

    pub fn focus(&self) -> Vec3 {
        self.eye + self.forward() * self.focus_distance
    }

    pub fn is_orthographic(&self) -> bool {
        self.clip_from_view.w_axis.w != 0.0
    }
}
