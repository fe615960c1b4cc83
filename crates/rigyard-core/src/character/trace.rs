//! A record of one move's stages, in world space, for the editor to show.

use glam::{Quat, Vec3};

use crate::ColliderIndex;
use crate::geometry::{Pose, Solid};

#[derive(Clone, Debug, PartialEq)]
pub struct MoveTrace {
    /// The character's shape. [`Self::ghost`] places it.
    pub solid: Solid,
    /// From the feet to the shape's centre.
    pub centre: Vec3,
    pub rotation: Quat,
    /// The triangles that were near enough to be considered.
    pub triangles: Vec<[Vec3; 3]>,
    /// The colliders other than meshes that were near enough to be considered.
    pub colliders: Vec<ColliderIndex>,
    /// Never empty. Each starts where the one before it ends.
    pub stages: Vec<MoveStage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MoveStage {
    pub kind: MoveStageKind,
    /// One sentence on what happened, and why.
    pub summary: String,
    /// The feet before the stage.
    pub from: Vec3,
    /// The feet after the stage.
    pub to: Vec3,
    pub hit: Option<MoveHit>,
    /// The planes that held the move, each as a point on it and its normal.
    pub planes: Vec<(Vec3, Vec3)>,
    /// The move that is still to be made, from `to`.
    pub remaining: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveHit {
    pub collider: ColliderIndex,
    /// The triangle that was hit, if the collider is a mesh.
    pub triangle: Option<[Vec3; 3]>,
    pub point: Vec3,
    /// From the point toward the character's axis.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveStageKind {
    /// The character moved with its floor, or was pushed by a moving wall.
    Carry,
    PushOut,
    /// What input, wind and gravity ask for.
    Want,
    Jump,
    /// The move was bent along the planes that it touches.
    Slide,
    Sweep,
    StepUp,
    Snap,
    /// The character left the floor.
    Fall,
    Land,
    Bounce,
    Stuck,
}

impl MoveStageKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Carry => "Carry",
            Self::PushOut => "Push out",
            Self::Want => "Want",
            Self::Jump => "Jump",
            Self::Slide => "Slide",
            Self::Sweep => "Sweep",
            Self::StepUp => "Step up",
            Self::Snap => "Snap",
            Self::Fall => "Fall",
            Self::Land => "Land",
            Self::Bounce => "Bounce",
            Self::Stuck => "Stuck",
        }
    }
}

impl MoveTrace {
    /// Where [`Self::solid`] is with its feet at a point.
    pub fn ghost(&self, feet: Vec3) -> Pose {
        Pose::from_parts(feet + self.centre, self.rotation)
    }
}

/// A length as text, in millimetres, centimetres or metres.
pub(super) fn length(metres: f32) -> String {
    match metres.abs() {
        ..0.01 => format!("{:.2} mm", metres * 1000.0),
        ..1.0 => format!("{:.1} cm", metres * 100.0),
        _ => format!("{metres:.2} m"),
    }
}
