use glam::Vec3;

use super::ObjectId;

settings! {
    pub struct AngleLimits {
        /// How far it may turn backward from its starting angle.
        min: f32 = -90.0 => JOINT_ANGLE,
        /// How far it may turn forward from its starting angle.
        max: f32 = 90.0 => JOINT_ANGLE,
    }

    pub struct TravelLimits {
        /// How far it may slide backward from its start.
        min: f32 = -1.0 => POSITION,
        /// How far it may slide forward from its start.
        max: f32 = 1.0 => POSITION,
    }

    pub struct TurnMotor {
        /// The speed that it works toward. At 0 it is a brake.
        speed: f32 = 90.0 => SPIN,
        /// The most that it can exert. Too low and it stalls; too high and it crushes what jams it.
        torque: f32 = 1000.0 => TORQUE,
        /// Turns to this angle and holds it. Switch it off to turn for ever.
        target: Option<f32> = None => JOINT_ANGLE,
    }

    pub struct SlideMotor {
        /// The speed that it works toward. At 0 it is a brake.
        speed: f32 = 1.0 => VELOCITY,
        /// The most that it can exert. Too low and it stalls; too high and it crushes what jams it.
        force: f32 = 5000.0 => FORCE,
        /// Slides to this distance and holds it. Switch it off to slide for ever.
        target: Option<f32> = None => POSITION,
    }

    pub struct Hinge {
        /// The axis that it turns about, in the object's own axes.
        axis: Vec3 = Vec3::Y,
        /// Stops it at two angles.
        limits: Option<AngleLimits> = None,
        /// Drives it round.
        motor: Option<TurnMotor> = None,
    }

    pub struct BallJoint {
        /// The axis that the limits are measured from, in the object's own axes.
        axis: Vec3 = Vec3::NEG_Y,
        /// How far the axis may swing away from where it starts. Near 0 it cannot swing at all.
        swing: Option<f32> = None => CONE_ANGLE,
        /// Limits its turn about the axis.
        twist: Option<AngleLimits> = None,
    }

    pub struct Slider {
        /// The direction that it slides in, in the object's own axes.
        axis: Vec3 = Vec3::X,
        /// Stops it at two distances.
        limits: Option<TravelLimits> = None,
        /// Drives it along.
        motor: Option<SlideMotor> = None,
    }

    pub struct Spring {
        /// The far end, on the other object. Without one, from this object's start, in its axes.
        far_anchor: Vec3 = Vec3::Y => POSITION,
        /// The length at which it does not pull. Switch it off to use the length at the start.
        length: Option<f32> = None => DISTANCE,
        /// Too low and the load sags to the floor; too high and it is a rod.
        stiffness: f32 = 2000.0 => STIFFNESS,
        /// At 0 it bobs for ever; too high and it creeps.
        damping: f32 = 20.0 => DRAG,
    }

    pub struct Rope {
        /// The far end, on the other object. Without one, from this object's start, in its axes.
        far_anchor: Vec3 = Vec3::Y => POSITION,
        /// The length at which it goes taut. Switch it off to use the length at the start.
        length: Option<f32> = None => DISTANCE,
    }

    /// Ties an object's body to another, or to the world, as they stand at the start.
    pub struct Joint {
        /// What it lets the two bodies do.
        kind: JointKind = JointKind::Fixed,
        /// What it is tied to.
        to: Option<ObjectId> = None,
        /// Where it holds this object.
        anchor: Vec3 = Vec3::ZERO => POSITION,
        /// Lets the two bodies collide. If they overlap at the joint, they will fight it.
        collide: bool = false,
    }
}

choice! {
    pub enum JointKind {
        /// Welds the two together.
        Fixed,
        /// Turns about one axis, like a door.
        Hinge(Hinge),
        /// Turns every way about a point, like a shoulder.
        Ball(BallJoint),
        /// Moves along one axis, like a drawer.
        Slider(Slider),
        /// Pulls and pushes toward a length.
        Spring(Spring),
        /// Is slack up to a length, and holds there.
        Rope(Rope),
    }
}

impl JointKind {
    pub fn axis(&self) -> Option<Vec3> {
        match self {
            Self::Hinge(Hinge { axis, .. })
            | Self::Ball(BallJoint { axis, .. })
            | Self::Slider(Slider { axis, .. }) => Some(*axis),
            _ => None,
        }
    }

    pub fn far_anchor(&self) -> Option<Vec3> {
        match self {
            Self::Spring(Spring { far_anchor, .. }) | Self::Rope(Rope { far_anchor, .. }) => {
                Some(*far_anchor)
            }
            _ => None,
        }
    }

    /// Its lower and upper limit, with the name of the field that holds them.
    pub fn limits(&self) -> Option<(&'static str, [f32; 2])> {
        match self {
            Self::Hinge(Hinge { limits: Some(limits), .. }) => Some(("limits", [limits.min, limits.max])),
            Self::Slider(Slider { limits: Some(limits), .. }) => Some(("limits", [limits.min, limits.max])),
            Self::Ball(BallJoint { twist: Some(limits), .. }) => Some(("twist", [limits.min, limits.max])),
            _ => None,
        }
    }
}
