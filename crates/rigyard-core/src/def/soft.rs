//! A soft body at tick 0.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};

use super::soft_mesh::net::Net;
use super::soft_mesh::{SoftMesh, WornMesh};
use crate::geometry::{Bounds, Mesh, MeshData, Pose};
use crate::parts::{ObjectId, SoftBody};
use crate::{BodyIndex, BoneRef, RigsDef};

#[derive(Clone, Debug, PartialEq)]
pub struct SoftDef {
    pub object: ObjectId,
    /// From the soft mesh's axes to the world.
    pub pose: Pose,
    /// At the start, in the world.
    pub velocity: Vec3,
    pub soft_mesh: Arc<SoftMesh>,
    /// The body or bone that carries the object, and so decides where the soft body starts.
    pub parent: Attachment,
    /// For each group of pins.
    pub attachments: Vec<Attachment>,
    pub layer: u8,
    pub material: usize,
    pub start: StartShape,
    /// Empty unless it is worn.
    pub wearer: WearerDef,
}

/// What a worn cloth is worn on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WearerDef {
    /// Those of each of the recipe's wearer meshes in turn.
    pub joints: Vec<WearerJoint>,
    /// Those on its rig, which may ride on no body.
    pub colliders: Range<usize>,
}

/// Each has the transform from a mesh's bind pose to the space of what it names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WearerJoint {
    World(Affine3A),
    Body(BodyIndex, Affine3A),
    Bone(BoneRef, Affine3A),
}

/// A cache of the shape at tick 0. It follows from the rest of the definition, so comparisons ignore it.
#[derive(Clone, Default)]
pub struct StartShape(OnceLock<Option<SoftShape>>);

impl PartialEq for StartShape {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for StartShape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

/// What a pin is fixed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attachment {
    World,
    Body { body: BodyIndex, from_world: Affine3A },
    Bone { bone: BoneRef, from_world: Affine3A },
}

impl Attachment {
    /// The body that it is, or that its rig rides on.
    pub fn carrier(&self, rigs: &RigsDef) -> Option<BodyIndex> {
        match *self {
            Self::World => None,
            Self::Body { body, .. } => Some(body),
            Self::Bone { bone, .. } => rigs.bones[bone.0].carrier,
        }
    }
}

impl SoftDef {
    /// The shape at tick 0. `None` if the body cannot be simulated.
    pub fn shape_at_start(&self) -> Option<&SoftShape> {
        self.start.0.get_or_init(|| SoftShape::at_start(self)).as_ref()
    }

    /// The bodies that it is on or pinned to, and so whose actors wear it.
    pub fn wearers<'a>(&'a self, rigs: &'a RigsDef) -> impl Iterator<Item = BodyIndex> + 'a {
        self.attachments.iter().chain([&self.parent]).filter_map(|it| it.carrier(rigs))
    }

    /// `None` unless it is worn, and can be simulated.
    pub fn worn_mesh(&self) -> Option<&WornMesh> {
        self.soft_mesh.cooked().ok()?.worn.as_ref()
    }

    pub fn settings(&self) -> &SoftBody {
        &self.soft_mesh.recipe.settings
    }
}

/// Every point of a soft body at one tick. It is not recorded.
#[derive(Clone)]
pub struct SoftShape {
    pub object: ObjectId,
    pub soft_mesh: Arc<SoftMesh>,
    /// The net as it is now, with any tears.
    pub net: Arc<Net>,
    pub origin: Vec3,
    /// From the origin, in the world's axes.
    pub positions: Arc<Vec<Vec3>>,
    meshes: Arc<OnceLock<Vec<Arc<Mesh>>>>,
}

impl SoftShape {
    pub fn new(def: &SoftDef, net: Arc<Net>, origin: Vec3, positions: Arc<Vec<Vec3>>) -> Self {
        Self {
            object: def.object,
            soft_mesh: def.soft_mesh.clone(),
            net,
            origin,
            positions,
            meshes: Arc::default(),
        }
    }
    /// The shape at tick 0. `None` if the body cannot be simulated.
    pub fn at_start(def: &SoftDef) -> Option<Self> {
        let cooked_mesh = def.soft_mesh.cooked().ok()?;
        let positions = cooked_mesh.start.iter().map(|&point| def.pose.rotation * point).collect();
        Some(Self::new(def, cooked_mesh.net.clone(), def.pose.translation, Arc::new(positions)))
    }

    /// In the world.
    pub fn point(&self, point: u32) -> Vec3 {
        self.origin + self.positions[point as usize]
    }

    /// In the world.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.positions.iter().map(|&position| self.origin + position)
    }

    /// The point for which the two positions that `places` gives are nearest to each other.
    pub fn nearest(&self, places: impl Fn(u32) -> (Vec3, Vec3)) -> Option<u32> {
        let miss = |&point: &u32| {
            let (a, b) = places(point);
            a.distance_squared(b).to_bits()
        };
        (0..self.positions.len() as u32).min_by_key(miss)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.points())
    }

    /// The drawn surfaces as they are now, relative to `origin`.
    pub fn drawn(&self) -> Vec<MeshData> {
        let mut drawn = super::soft_mesh::DrawnSurfaces::default();
        self.soft_mesh.draw(&self.net, &self.positions, &mut drawn);
        drawn.surfaces
    }

    /// The drawn surfaces in the world. The first call builds them.
    pub fn meshes(&self) -> &[Arc<Mesh>] {
        let placed = |mut mesh: MeshData| {
            mesh.positions.iter_mut().for_each(|position| *position += self.origin);
            Arc::new(mesh.into())
        };
        self.meshes.get_or_init(|| self.drawn().into_iter().map(placed).collect())
    }
}
