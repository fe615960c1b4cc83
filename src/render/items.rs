//! The meshes and wires of a picture, and which of them can share a draw.

use std::hash::Hash;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use crate::geometry::{Bounds, Mesh, QuickMap};
use crate::model::{Alpha, Appearance};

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
    /// One lit colour, ruled every metre along the world's axes.
    Ruled(Vec4),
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
pub(crate) struct Wire {
    key: u64,
    pub(super) bounds: Bounds,
    pub segments: Vec<[Vec3; 2]>,
}

impl Wire {
    pub(crate) fn new(segments: Vec<[Vec3; 2]>) -> Self {
        let bounds = Bounds::of(segments.as_flattened().iter().copied());
        Self { key: xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&segments)), bounds, segments }
    }

    pub(crate) fn key(&self) -> u64 {
        self.key
    }
}

impl PartialEq for Wire {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WireItem {
    pub wire: Arc<Wire>,
    pub world_from_wire: Affine3A,
    pub colour: Vec4,
    /// In points.
    pub width: f32,
    /// The share of its opacity that is left where something hides it.
    pub hidden: f32,
}

impl MeshItem {
    pub(super) fn is_mirrored(&self) -> bool {
        self.world_from_mesh.matrix3.determinant() < 0.0
    }

    pub(super) fn is_blended(&self) -> bool {
        matches!(&self.finish, Finish::Surface(appearance) if appearance.alpha == Alpha::Blend)
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.mesh.bounds().transformed(&self.world_from_mesh)
    }

    pub(super) fn tint(&self) -> Vec4 {
        match &self.finish {
            Finish::Surface(appearance) => appearance.colour,
            Finish::Paint { colour, .. } | Finish::Glass(colour) | Finish::Ruled(colour) => *colour,
            Finish::Vertices | Finish::Slope { .. } => Vec4::ONE,
        }
    }

    /// All about its shading but the tint.
    pub(super) fn look_key(&self) -> impl Hash + Eq + Copy + use<> {
        let variety = match &self.finish {
            // Each blockout piece has a plain appearance of its own.
            Finish::Surface(it)
                if it.texture.is_none() && it.glow == Vec3::ZERO && it.alpha == Alpha::Opaque =>
            {
                let flags = 1 + usize::from(it.unlit) + 2 * usize::from(it.double_sided);
                (flags, it.roughness.to_bits(), it.metallic.to_bits())
            }
            Finish::Surface(appearance) => (Arc::as_ptr(appearance) as usize, 0, 0),
            Finish::Paint { double_sided, .. } => (usize::from(*double_sided), 0, 0),
            Finish::Slope { least_y, .. } => (0, least_y.to_bits(), 0),
            Finish::Vertices | Finish::Glass(_) | Finish::Ruled(_) => (0, 0, 0),
        };
        (std::mem::discriminant(&self.finish), variety, self.outlined)
    }

    pub(super) fn batch_key(&self) -> impl Hash + Eq + Copy + use<> {
        (self.mesh.key(), self.look_key(), self.is_mirrored())
    }
}

impl WireItem {
    pub(super) fn bounds(&self) -> Bounds {
        self.wire.bounds.transformed(&self.world_from_wire)
    }

    pub(super) fn batch_key(&self) -> impl Hash + Eq + Copy + use<> {
        (self.wire.key(), self.width.to_bits(), self.hidden.to_bits())
    }
}

/// Groups in the order of their first members, so that the picture does not depend on a hash.
pub(super) fn grouped<'a, T, K: Hash + Eq + Copy>(
    items: impl Iterator<Item = &'a T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<&'a T>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), QuickMap::default());
    let mut last = None;
    for item in items {
        let key = key(item);
        let place = match last {
            Some((known, place)) if known == key => place,
            _ => *places.entry(key).or_insert(groups.len()),
        };
        last = Some((key, place));
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}
