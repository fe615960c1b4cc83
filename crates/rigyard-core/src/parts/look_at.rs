use glam::Vec3;

use super::ObjectId;

settings! {
    /// Turns the head of the rig above it toward a target, with the help of its neck and spine. The rig's roles
    /// say which bones those are.
    pub struct LookAt {
        /// What it looks at. Without one it is this object: drag it, or record a take of it.
        target: Option<ObjectId> = None,
        /// How much of the turn shows over the clip.
        weight: f32 = 1.0 => FRACTION,
        /// The way that the face points in the rest pose, in the model's axes.
        front: Vec3 = Vec3::Z,
        /// The share of the turn that the spine takes. At 0 the shoulders stay still; too high and it turns
        /// like a statue. Bones that carry legs take none.
        spine: f32 = 0.3 => FRACTION,
        /// The neck's share of what the spine leaves. The head takes the rest.
        neck: f32 = 0.45 => FRACTION,
        /// How far it turns to either side. Too low and it loses sight of things; too high and the neck wrings.
        sideways: f32 = 85.0 => CONE_ANGLE,
        /// How far it looks up.
        up: f32 = 45.0 => SLOPE,
        /// How far it looks down.
        down: f32 = 55.0 => SLOPE,
        /// With the target this far round from its front, it goes back to the clip. At 180 it never does, and
        /// swings from side to side when the target passes behind.
        give_up: f32 = 135.0 => CONE_ANGLE,
        /// How long it takes to follow the target. Too low and the head snaps; too high and it lags.
        smoothing: f32 = 0.2 => STEP_TIME,
    }
}
