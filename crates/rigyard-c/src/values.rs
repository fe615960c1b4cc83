//! Handles, and the small values that go in and out.

use rigyard_runtime::{BonePose, Handle, WorldPose};

/// A project or a model, read and ready to simulate.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RigyardAsset {
    /// Opaque.
    pub id: u64,
}

/// A project being simulated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RigyardSimulation {
    /// Opaque.
    pub id: u64,
}

/// A project that one simulation can spawn copies of.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RigyardPrefab {
    /// Opaque.
    pub bits: [u64; 2],
}

/// An object of one simulation. Two are the same object if their bits are equal.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RigyardObject {
    /// Opaque.
    pub bits: [u64; 2],
}

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct RigyardVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation. One that is given need not be of unit length, but cannot be zero.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct RigyardQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// A transform.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RigyardMatrix {
    /// One column after another, so the translation is at 12, 13 and 14.
    pub m: [f32; 16],
}

/// A place and a rotation in the world.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct RigyardPose {
    pub position: RigyardVec3,
    pub rotation: RigyardQuat,
}

/// A bone against its parent, as glTF has it: in the model's own units.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct RigyardBonePose {
    pub translation: RigyardVec3,
    pub rotation: RigyardQuat,
    pub scale: RigyardVec3,
}

impl From<Handle> for RigyardObject {
    fn from(handle: Handle) -> Self {
        Self { bits: handle.to_bits() }
    }
}

impl From<[f32; 3]> for RigyardVec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<RigyardVec3> for [f32; 3] {
    fn from(RigyardVec3 { x, y, z }: RigyardVec3) -> Self {
        [x, y, z]
    }
}

impl From<[f32; 4]> for RigyardQuat {
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { x, y, z, w }
    }
}

impl From<RigyardQuat> for [f32; 4] {
    fn from(RigyardQuat { x, y, z, w }: RigyardQuat) -> Self {
        [x, y, z, w]
    }
}

impl From<RigyardPose> for WorldPose {
    fn from(pose: RigyardPose) -> Self {
        Self { position: pose.position.into(), rotation: pose.rotation.into() }
    }
}

impl From<BonePose> for RigyardBonePose {
    fn from(pose: BonePose) -> Self {
        Self {
            translation: pose.translation.into(),
            rotation: pose.rotation.into(),
            scale: pose.scale.into(),
        }
    }
}

impl From<RigyardBonePose> for BonePose {
    fn from(pose: RigyardBonePose) -> Self {
        Self {
            translation: pose.translation.into(),
            rotation: pose.rotation.into(),
            scale: pose.scale.into(),
        }
    }
}
