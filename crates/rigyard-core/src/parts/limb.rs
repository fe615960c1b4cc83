use glam::{Mat3, Vec3};

use super::{LayerName, ObjectId, Repeat, SwingCone, rounded};

settings! {
    pub struct TargetObject {
        /// The object whose origin the tip goes to.
        object: Option<ObjectId> = None,
    }

    pub struct TargetPath {
        /// Where the target goes from this object's origin, in its own axes.
        waypoints: Vec<Vec3> = vec![Vec3::new(0.0, 0.5, 0.0)] => POSITION,
        /// How fast the target travels. Too high and the tip lags behind it.
        speed: f32 = 0.5 => SPEED,
        /// How long it waits at each point. Too low and a limb that plans has no time to get there.
        wait: f32 = 1.0 => DURATION,
        /// What it does at the last waypoint.
        repeat: Repeat = Repeat::BackAndForth,
    }

    /// A point that the elbow or knee turns toward.
    pub struct Pole {
        /// From the root joint, in the axes of the root's parent. Near the line from the root to the
        /// target it has no say.
        at: Vec3 = Vec3::Z => POSITION,
    }

    pub struct Planning {
        /// The gap that each link keeps from everything. Too low and the skin scrapes walls; too high
        /// and the limb no longer fits through openings.
        clearance: f32 = 0.01 => MARGIN,
        /// The work that it may spend on finding a way in one tick; a unit is about one distance test.
        /// Too low and it stands thinking; too high and the ticks in which it thinks are slow.
        budget: u32 = 8000 => WORK,
        /// How long it looks for a way before it gives up until something moves. Too low and it misses
        /// hard ways; too high and a hopeless target keeps a core busy.
        patience: f32 = 4.0 => DURATION,
        /// When stuck, looks for other poses that reach, and goes to one directly or by drawing in
        /// first. Without it and the search, the limb only slides along what is in its way.
        restarts: bool = true,
        /// When there is no simple way, searches among all poses. Without it, openings defeat the limb.
        search: bool = true,
    }

    pub struct AlongSurface {
        /// How far out from the surface the temporary target lies, beyond the tip's radius. Too low and
        /// the tip drags; too high and it swings wide.
        offset: f32 = 0.08 => DISTANCE,
    }

    pub struct Steering {
        /// How far ahead of the tip it looks. Too low and it touches before it turns; too high and it
        /// shies from what it would never meet.
        look_ahead: f32 = 0.3 => DISTANCE,
        /// Where it puts the temporary target.
        detour: Detour = Detour::default(),
        /// From the hit to the temporary target. Too low and it meets the same obstacle again; too high
        /// and it draws far back.
        distance: f32 = 0.3 => DISTANCE,
        /// How near the temporary target the tip must come before it resumes. Too low and it lingers;
        /// too high and it cuts the corner.
        arrival: f32 = 0.03 => DISTANCE,
        /// How fast the tip travels. Too low and it lags; too high and links are inside before they hold.
        tip_speed: f32 = 2.0 => SPEED,
        /// A link this near to something touches it, and holds. Too low and it sinks in first; too high
        /// and it freezes in the open.
        touch: f32 = 0.01 => MARGIN,
        /// The share of the last link that is tested for touch. Too low and it cuts through corners; too
        /// high and it holds just when the tip should steer.
        last_link: f32 = 0.8 => FRACTION,
        /// How long it may get no nearer before it reports a stall. Too low and a long way round counts
        /// as one; too high and it loops for that long.
        stall_time: f32 = 1.0 => DURATION,
    }

    /// A chain of bones that reaches for a target.
    pub struct Limb {
        /// The first bone that it turns, such as the upper arm.
        root: Option<ObjectId> = None,
        /// The last bone, such as the hand. It must be under the root.
        tip: Option<ObjectId> = None,
        /// Where the chain ends, from the tip bone and in its axes.
        tip_offset: Vec3 = Vec3::ZERO => POSITION,
        /// The thickness of each link that sets none of its own. Too low and the skin goes into walls;
        /// too high and the limb stops short of them.
        radius: f32 = 0.04 => DISTANCE,
        /// How much of the solved pose shows over the clip. Below 1 the tip falls short.
        weight: f32 = 1.0 => FRACTION,
        /// With no weight, it still keeps its clip out of what that would enter. Without this, a limb with no
        /// weight is off.
        guard_clip: bool = false,
        /// What the tip goes to.
        target: LimbTarget = LimbTarget::default(),
        /// Turns the elbow or knee toward a point. Without it the clip or the rest pose decides.
        pole: Option<Pole> = None,
        /// How firmly it returns to the clip or the rest pose, as far as the target allows. At 0 it keeps
        /// any contortion that it gets into; too high and it snaps back.
        stiffness: f32 = 0.3 => FRACTION,
        /// The fastest that any joint turns. Too low and the tip lags; switched off, the limb jumps.
        speed_limit: Option<f32> = Some(540.0) => TURN_RATE,
        /// Roughly how long it takes to get going, and to come to rest. At 0 it sets off at its speed limit and
        /// stops dead; too high and it is sluggish.
        ease: f32 = 0.0 => DURATION,
        /// The last share of its length, over which it eases into full stretch. At 0 the knee pops
        /// straight; too high and it falls short of targets that it could reach.
        soft_reach: f32 = 0.0 => SOFT_REACH,
        /// Also turns the tip bone to match the target's rotation.
        orient_tip: bool = false,
        /// Decides what it avoids, through the matrix in the Layers panel.
        layer: LayerName = LayerName::default(),
        /// What it does about things in its way.
        avoidance: Avoidance = Avoidance::default(),
    }

    pub struct AngleLimits {
        /// How far it may turn backward from its starting angle.
        min: f32 = -90.0 => TURN_ANGLE,
        /// How far it may turn forward from its starting angle.
        max: f32 = 90.0 => TURN_ANGLE,
    }

    pub struct BoneBall {
        /// The direction that the limits are measured from, in the bone's own axes. At zero it is the bone's
        /// link, which for a hand or a foot with no tip offset continues the link before.
        axis: Vec3 = Vec3::ZERO,
        /// How far the bone may swing from its rest direction. Too low and targets are out of its range;
        /// too high and it folds back through its parent.
        swing: Option<f32> = None => CONE_ANGLE,
        /// Makes the limit on the swing elliptical, or off-centre. It needs a swing, and must hold the rest pose.
        cone: Option<SwingCone> = None,
        /// Limits its turn about its own length. Too narrow and the next hinge cannot be aimed; too wide
        /// and the skin wrings.
        twist: Option<AngleLimits> = None,
    }

    pub struct BoneHinge {
        /// The axis that it turns about, in the bone's own axes.
        axis: Vec3 = Vec3::X,
        /// Stops it at two angles from its rest pose. Without them a knee can bend backward.
        limits: Option<AngleLimits> = None,
    }

    pub struct BoneTwist {
        /// The share of the next joint's twist that it takes, as a forearm takes the wrist's. Too low and the
        /// skin wrings at that joint; too high and it wrings before this bone.
        share: f32 = 0.5 => FRACTION,
        /// The share of the twist of the joint before it that it undoes, for a bone by a shoulder or a hip.
        /// Too low and the skin wrings at that joint; too high and it wrings after this bone.
        counter: f32 = 0.0 => FRACTION,
    }

    /// The skin round a bone, as the limbs of its rig see it. A limb keeps those that it carries clear, and keeps
    /// out of the others. Nothing else meets it.
    pub struct SkinCapsule {
        /// The centre of one cap, in this object's own axes and units.
        from: Vec3 = Vec3::ZERO => POSITION,
        /// The centre of the other cap.
        to: Vec3 = Vec3::new(0.0, 0.1, 0.0) => POSITION,
        /// Too low and the skin goes into things; too high and the limb stops short of them.
        radius: f32 = 0.05 => DISTANCE,
    }

    /// How one bone of a limb moves.
    pub struct Bone {
        /// How it may turn against its parent.
        joint: BoneJoint = BoneJoint::default(),
        /// Its thickness. Switch it off to use the limb's.
        radius: Option<f32> = None => DISTANCE,
        /// How much it leaves the work to the other joints. At 0 it does its share; at 1 it never turns.
        stiffness: f32 = 0.0 => FRACTION,
        /// A limb whose tip carries this bone, for a claw or foot that is not under the chain.
        follows: Option<ObjectId> = None,
    }
}

choice! {
    pub enum LimbTarget {
        /// This object: drag it, or record a take of it.
        Origin,
        /// Another object.
        Object(TargetObject),
        /// A point that travels through waypoints.
        Path(TargetPath),
        /// Nothing, until a take or a game aims it. It follows its clip, and gives way only where that would
        /// enter something.
        Clip,
    }

    pub enum Avoidance {
        /// Keeps the whole limb clear, and finds a way round when it is stuck.
        Plan(Planning),
        /// Turns the tip aside from what it sees ahead. Cheap, but it can loop and links can sink in.
        Steer(Steering),
        /// Goes straight through everything.
        Off,
    }

    pub enum Detour {
        /// Along the surface toward the limb's base, and a little out from it.
        AlongSurface(AlongSurface),
        /// Halfway between the surface's normal and the direction to the limb's base.
        HalfAngle,
    }

    pub enum BoneJoint {
        /// Turns every way, like a shoulder.
        Ball(BoneBall),
        /// Turns about one axis, like a knee.
        Hinge(BoneHinge),
        /// Is no joint: it never bends, and spreads a joint's twist along the skin.
        Twist(BoneTwist),
    }
}

impl BoneJoint {
    /// The same joint in other axes. `to_from_own` is a rotation or a reflection. A reflected bone turns the
    /// other way, so its limits become the mirror image.
    pub fn in_axes(&self, to_from_own: Mat3) -> Self {
        let (mut joint, handed) = (self.clone(), to_from_own.determinant().signum());
        match &mut joint {
            Self::Hinge(hinge) => hinge.axis = to_from_own * hinge.axis * handed,
            Self::Ball(BoneBall { axis, cone, twist, .. }) => {
                *axis = to_from_own * *axis;
                if let Some(cone) = cone {
                    cone.toward = to_from_own * cone.toward;
                    cone.lean_across = cone.lean_across * handed + 0.0;
                }
                if let Some(twist) = twist.as_mut().filter(|_| handed < 0.0) {
                    *twist = AngleLimits { min: -twist.max, max: -twist.min };
                }
            }
            Self::Twist(_) => {}
        }
        joint
    }

    /// With its directions to four decimals, for a file.
    pub fn rounded(mut self) -> Self {
        if let Self::Hinge(BoneHinge { axis, .. }) | Self::Ball(BoneBall { axis, .. }) = &mut self {
            *axis = rounded(*axis, 1e4);
        }
        if let Self::Ball(BoneBall { cone: Some(SwingCone { toward, .. }), .. }) = &mut self {
            *toward = rounded(*toward, 1e4);
        }
        self
    }
}

impl SkinCapsule {
    /// Its radius under a transform. It stays round, and takes the largest scale.
    pub fn radius_in(&self, transform: &glam::Affine3A) -> f32 {
        let scales = transform.matrix3.to_cols_array_2d().map(|axis| Vec3::from(axis).length());
        self.radius * Vec3::from(scales).max_element()
    }
}
