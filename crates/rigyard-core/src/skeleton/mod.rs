//! Bones and their poses: clip sampling, cross-fades, and the buffer that the stages of a pose share.

mod adjust;
mod animation;
mod buffer;
mod layers;
mod links;
mod place;
mod playhead;
mod playing;
mod pose;
mod sharing;
mod swing;
mod turns;
mod twist;

pub(crate) use adjust::{Adjustment, StageWeight};
pub(crate) use animation::Animation;
pub use animation::bones_at_start;
pub(crate) use buffer::PoseBuffer;
pub use links::RigidLink;
pub(crate) use playing::Playing;
pub(crate) use pose::RigPose;

pub(crate) use sharing::trees_of;
