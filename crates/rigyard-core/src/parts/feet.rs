settings! {
    /// Puts the feet of the rig above it on the ground, over whatever clip plays. The rig's roles say which
    /// bones are legs.
    pub struct Feet {
        /// How much of the placed pose shows over the clip. Below 1 the feet slide and sink in part.
        weight: f32 = 1.0 => FRACTION,
        /// The highest rise that a foot steps onto, as a share of the leg's length. It is never less than
        /// its character's step. Too low and feet go through rocks; too high and they climb furniture.
        step: f32 = 0.45 => LEG_SHARE,
        /// How far a planted foot may be from where the clip has it, as a share of the leg's length. Too low
        /// and a fast character lifts its feet early; too high and it does the splits.
        stretch: f32 = 0.4 => LEG_SHARE,
        /// How far ahead or back a foot may land to find a whole tread, as a share of the leg's length. Too
        /// low and it stands on edges; too high and the steps are uneven.
        search: f32 = 0.22 => LEG_SHARE,
        /// The gap that a foot keeps from risers and edges, as a share of the leg's length. Too low and toes
        /// scrape; too high and no tread has room.
        edge_margin: f32 = 0.02 => LEG_SHARE,
        /// The steepest ground that a sole lies flat on. Too low and feet stand on heel or toe on a ramp; too
        /// high and ankles wring.
        slope_limit: f32 = 42.0 => SLOPE,
        /// How much of the slope between its feet a long or wide body takes. A biped always stays upright. Too
        /// low and the uphill legs fold.
        tilt: f32 = 0.9 => FRACTION,
        /// How long the hips take to follow the feet. Too low and they show every stair; too high and the
        /// knees take all of a climb.
        smoothing: f32 = 0.3 => STEP_TIME,
        /// How long a step takes that the clip does not make, as after a stop or a turn on the spot. Too low and
        /// the foot flicks; too high and it trails.
        step_time: f32 = 0.28 => STEP_TIME,
    }
}
