//! The small values that go in and out.

use rigyard_core::parts::{ObjectId, Repeat};

/// An object of one simulation. It goes stale when its object is despawned, and never comes to mean another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    pub(super) simulation: u32,
    pub(super) object: ObjectId,
}

impl Handle {
    /// As plain numbers, for another language. Two zeros are never a handle.
    pub fn to_bits(self) -> [u64; 2] {
        [u64::from(self.simulation) + 1, self.object.0]
    }
}

/// A project that one simulation can spawn copies of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PrefabHandle {
    pub(super) simulation: u32,
    pub(super) index: usize,
}

/// A place and a rotation in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldPose {
    /// In metres.
    pub position: [f32; 3],
    /// A quaternion, as x, y, z, w. One that is given need not be of unit length.
    pub rotation: [f32; 4],
}

impl WorldPose {
    /// Not turned.
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0] }
    }
}

/// A bone against its parent, as glTF has it: in the model's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BonePose {
    /// Applied last.
    pub translation: [f32; 3],
    /// A quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// Applied first.
    pub scale: [f32; 3],
}

impl Default for BonePose {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

impl From<rigyard_core::geometry::Trs> for BonePose {
    fn from(trs: rigyard_core::geometry::Trs) -> Self {
        Self { translation: trs.translation.into(), rotation: trs.rotation.into(), scale: trs.scale.into() }
    }
}

/// What a character is told for one tick. The default stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steering {
    pub(super) direction: [f32; 2],
    pub(super) facing: Option<f32>,
    pub(super) jump: bool,
}

impl Steering {
    /// Along the world's X and Z. A length of 1 is full speed, and so is any more.
    pub fn toward(direction: [f32; 2]) -> Self {
        Self { direction, ..Self::default() }
    }

    /// The way that a character whose facing is `Steered` turns toward, in radians about Y. At 0 it faces +Z.
    /// Without this it keeps its facing.
    pub fn facing(self, radians: f32) -> Self {
        Self { facing: Some(radians), ..self }
    }

    /// Jumps, if it is on the floor.
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }
}

/// How a clip is played. The default loops from the start at the clip's own rate, after a fade of 0.2 s.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Playback(pub(super) rigyard_core::parts::PlayClip);

impl Playback {
    /// Cross-fades for this many seconds.
    pub fn fade(mut self, seconds: f32) -> Self {
        self.0.fade = seconds;
        self
    }

    /// Multiplies the clip's own rate. Below 0 it plays backward.
    pub fn speed(mut self, factor: f32) -> Self {
        self.0.speed = factor;
        self
    }

    /// Begins this many seconds into the clip.
    pub fn start(mut self, seconds: f32) -> Self {
        self.0.start = seconds;
        self
    }

    /// Holds the last pose, and does not loop.
    pub fn once(mut self) -> Self {
        self.0.repeat = Repeat::Once;
        self
    }
}
