use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Repeat;

/// Refers to one of a model's clips. The empty name stands for its first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ClipName(pub Arc<str>);

impl From<&str> for ClipName {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl fmt::Display for ClipName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

settings! {
    pub struct Standing {
        /// The clip for standing still.
        clip: ClipName = ClipName::default(),
        /// How long the change from one clip to the other takes. Too short and the pose snaps; too
        /// long and the feet slide.
        fade: f32 = 0.2 => DURATION,
    }

    pub struct Pace {
        /// The ground speed that the clip was made for. Too low and the feet race; too high and they drag.
        ground_speed: f32 = 1.5 => PACE,
        /// Fades to another clip when the body stops. Without it the stride freezes there.
        standing: Option<Standing> = None,
    }

    /// Plays one of the clips of its object's model.
    pub struct Animator {
        /// The clip that it plays.
        clip: ClipName = ClipName::default(),
        /// Multiplies the clip's own rate. Below 0 it plays backward.
        speed: f32 = 1.0 => FACTOR,
        /// How far into the clip it is at the start. Vary it to put a crowd out of step.
        start: f32 = 0.0 => DURATION,
        /// What it does at the end of the clip.
        repeat: Repeat = Repeat::Loop,
        /// Plays as fast as the character or body that carries it moves over the ground.
        pace: Option<Pace> = None,
        /// Lets a game or a take play any clip of the model, or hand in a pose, where colliders ride on
        /// bones that this clip leaves still. Each such bone then costs a body.
        any_pose: bool = false,
        /// What becomes of the travel of a clip whose root moves over the ground.
        root_motion: RootMotion = RootMotion::default(),
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum RootMotion {
        /// The model walks away from its object, and jumps back when the clip starts again.
        Shown,
        /// It is taken out, so the model stays on its object.
        InPlace,
        /// The same, and a clip that a take or a game plays moves the character by it, as for a roll or a lunge.
        Moves,
    }
}
