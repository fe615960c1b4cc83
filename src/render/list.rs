//! What is to be drawn. Colours are linear, with straight alpha.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use crate::geometry::{Bounds, Mesh};
use crate::model::Appearance;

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

#[derive(Clone, Debug, PartialEq)]
pub struct MeshItem {
    pub mesh: Arc<Mesh>,
    pub world_from_mesh: Affine3A,
    pub finish: Finish,
    pub outlined: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finish {
    /// As a glTF file has it.
    Surface(Arc<Appearance>),
    /// One lit colour.
    Paint { colour: Vec4, double_sided: bool },
    /// The mesh's own vertex colours, lit.
    Vertices,
    /// Faces whose normal has at least this Y take the first colour, steeper ones the second, and
    /// walls and ceilings stay grey.
    Slope { least_y: f32, colours: [Vec4; 2] },
    /// See-through, and brighter toward its rim.
    Glass(Vec4),
}

/// Line segments that are uploaded once and drawn many times.
#[derive(Debug)]
pub struct Wire {
    key: u64,
    pub(super) bounds: Bounds,
    pub segments: Vec<[Vec3; 2]>,
}

impl Wire {
    pub fn new(segments: Vec<[Vec3; 2]>) -> Self {
        let bounds = Bounds::of(segments.as_flattened().iter().copied());
        Self { key: xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&segments)), bounds, segments }
    }

    pub fn key(&self) -> u64 {
        self.key
    }
}

impl PartialEq for Wire {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct WireItem {
    pub wire: Arc<Wire>,
    pub world_from_wire: Affine3A,
    pub colour: Vec4,
    /// In points.
    pub width: f32,
    /// The share of its opacity that is left where something hides it.
    pub hidden: f32,
}
