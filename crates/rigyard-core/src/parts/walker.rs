use super::ObjectId;

settings! {
    pub struct Phases {
        /// The share of a cycle that each foot spends in the air at full speed. Too low and it creeps;
        /// too high and too few feet hold it up.
        air: f32 = 0.35 => AIR_SHARE,
    }

    pub struct WalkerSpine {
        /// The first bone of the back, usually the hips.
        root: Option<ObjectId> = None,
        /// The last, which is under the root.
        tip: Option<ObjectId> = None,
        /// How much of the ground's curve the back takes. At 0 it is a plank; too high and it ripples on stairs.
        bend: f32 = 0.6 => FRACTION,
    }

    /// Makes a character walk on the legs that are under it.
    pub struct Walker {
        /// The order in which the feet lift.
        gait: Gait = Gait::default(),
        /// How far the body passes over a planted foot at full speed. Too low and it scurries, and
        /// cannot reach its speed; too high and it crouches and lurches to keep its feet in reach.
        step_length: f32 = 0.4 => STATURE,
        /// How high a foot lifts on level ground. Too low and it shuffles; too high and it prances.
        step_height: f32 = 0.12 => STEP_HEIGHT,
        /// How long a foot is in the air. Too low and the legs flick; too high and they hold it back.
        step_time: f32 = 0.22 => STEP_TIME,
        /// How far ahead of its resting spot a foot lands. At 1 it is as far ahead as it will be behind
        /// when it lifts. Too low and the legs trail; too high and they overreach.
        lead: f32 = 1.0 => LEAD,
        /// How far from the ideal place it looks for a foothold, as a share of the step length. Too low
        /// and rough ground stops it; too high and its stance sprawls.
        search: f32 = 0.6 => FRACTION,
        /// How far from an edge it likes to stand. Too low and toes overhang; too high and no stair will do.
        edge_margin: f32 = 0.05 => MARGIN,
        /// Raises the body from where it was modelled. Too low and the belly drags; too high and the
        /// knees lock straight.
        ride_height: f32 = 0.0 => OFFSET,
        /// How much of the slope between its feet the body takes. At 0 it stays upright, as a biped does.
        tilt: f32 = 0.85 => FRACTION,
        /// Arches a long back over a crest, and hollows it in a dip.
        spine: Option<WalkerSpine> = None,
        /// Plays a walking clip by the gait's steps, so that the arms swing against the legs. Other clips keep
        /// their own time.
        clip_in_step: bool = true,
        /// How far the body rises with each step. At 0 it glides; too high and it bounces.
        bob: f32 = 0.01 => MARGIN,
        /// How long the body takes to follow its feet. Too low and it jolts on every stair; too high and
        /// it wallows.
        smoothing: f32 = 0.14 => STEP_TIME,
        /// How fast it gathers speed. Too low and it is sluggish; too high and it leaves its feet behind.
        acceleration: f32 = 4.0 => PICK_UP,
        /// Keeps its front toward an object, whichever way it goes. Without one the character's facing holds.
        face: Option<ObjectId> = None,
        /// Makes each edit to a leg or its bones on the other side too.
        mirror: bool = true,
    }

    /// Makes a limb a leg of the walker above it. The object's origin is the foot's resting spot.
    pub struct Leg {
        /// When in the cycle it lifts, from 0 to 1. Only the custom gait reads it.
        phase: f32 = 0.0 => FRACTION,
        /// The height of the limb's tip when the foot is down, if that is more than its radius. Too low
        /// and the foot sinks in; too high and it hovers.
        ankle: f32 = 0.0 => MARGIN,
        /// How far the foot reaches ahead of the limb's tip. Too low and toes go into stairs; too high
        /// and no tread has room for them.
        toe: f32 = 0.0 => MARGIN,
        /// How far the heel rises as the foot trails, if it has a toe and its limb orients the tip. Too low and
        /// the body sinks with each stride; too high and it walks on tiptoe.
        heel_lift: f32 = 50.0 => SLOPE,
        /// The bone that stays flat as the heel rises. Without one the foot rolls on its very tip.
        toe_bone: Option<ObjectId> = None,
    }
}

choice! {
    pub enum Gait {
        /// Two groups take turns: a walk on two legs, a trot on four, tripods on six.
        Alternating,
        /// One foot at a time, from back to front along each side. Slow and steady.
        Wave,
        /// Each leg lifts at its own phase.
        Custom(Phases),
    }
}
