//! What a tick tells about a soft body.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::{Net, SoftDef, SoftMesh};
use crate::geometry::{Bounds, Mesh, MeshData, Pose};
use crate::parts::ObjectId;
use crate::{BodyState, Status};

/// The few numbers that are recorded for every tick, however large the body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoftState {
    /// Of its mass.
    pub centre: Vec3,
    pub velocity: Vec3,
    /// Of its edges, stretched or squeezed, as a share of their rest lengths.
    pub mean_strain: f32,
    pub greatest_strain: f32,
    /// In m³, while it is closed.
    pub volume: Option<f32>,
    /// Of its motion, its sticks and its height above where it started, in joules.
    pub energy: f32,
    /// How many of its points were pushed by something.
    pub contacts: u32,
    /// How many points have split.
    pub tears: u32,
    /// The velocity of the point that is watched.
    pub watched: Option<Vec3>,
    pub status: Status,
    /// Of every point's position and velocity.
    pub hash: u64,
}

/// Every point of a soft body at one tick. It is not recorded.
#[derive(Clone)]
pub struct SoftShape {
    pub object: ObjectId,
    pub soft_mesh: Arc<SoftMesh>,
    /// With its tears.
    pub net: Arc<Net>,
    pub origin: Vec3,
    /// From the origin, in the world's axes.
    pub positions: Arc<Vec<Vec3>>,
    meshes: Arc<OnceLock<Vec<Arc<Mesh>>>>,
}

impl SoftState {
    /// Its centre of mass, as a body that never turns.
    pub fn as_body(&self) -> BodyState {
        BodyState {
            pose: Pose::from_translation(self.centre),
            velocity: self.velocity,
            spin: Vec3::ZERO,
            contacts: self.contacts,
            impulse: 0.0,
            depth: 0.0,
            status: self.status,
            layer: None,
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
            watched: None,
            status: Status::Disabled,
            hash: 0,
        }
    }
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
    /// As the document has it. `None` if it cannot be simulated.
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

    /// The point for which two places are nearest to each other.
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

    /// The surfaces of its look as they are now, from the origin.
    pub fn drawn(&self) -> Vec<MeshData> {
        self.soft_mesh.drawn(&self.net, &self.positions)
    }

    /// The same in the world. They are made once.
    pub fn meshes(&self) -> &[Arc<Mesh>] {
        let placed = |mut mesh: MeshData| {
            mesh.positions.iter_mut().for_each(|position| *position += self.origin);
            Arc::new(mesh.into())
        };
        self.meshes.get_or_init(|| self.drawn().into_iter().map(placed).collect())
    }
}
