settings! {
    /// Has the shoulders, the spine and the hips help the arms of its object's rig to reach, while the feet stay
    /// put. It goes by the roles in the rig part, and helps each limb that starts at an upper arm.
    pub struct BodyReach {
        /// How readily and how far a shoulder moves toward its hand's target. At 0 it never does.
        shoulders: f32 = 0.7 => FRACTION,
        /// How readily and how far the spine bends and twists. Too low and the arms fall short; too high and it
        /// stoops for what the hips should crouch to.
        spine: f32 = 0.8 => FRACTION,
        /// How readily and how far the hips tilt, shift and sink. At 0 the legs stay as they are.
        hips: f32 = 0.8 => FRACTION,
        /// The share of an arm's length beyond which the body helps. Too low and it leans toward what is at
        /// hand; too high and the elbow locks first.
        comfort: f32 = 0.88 => FRACTION,
        /// Roughly how long the body takes to follow. Too low and it lurches; too high and the arm waits for it.
        ease: f32 = 0.4 => DURATION,
    }
}
