use glam::{Mat3, Quat, Vec3};

use super::{
    DriveMode, ObjectId, SlideDrive, SlideMotor, SoftTravel, SoftTurn, Travel, TravelLimits, TurnDrive,
    TurnLimits, TurnMotor, Turning, quat_from_degrees,
};

settings! {
    pub struct Hinge {
        /// The axis that it turns about, in the object's own axes.
        axis: Vec3 = Vec3::Y,
        /// Stops it at two angles.
        limits: Option<TurnLimits> = None,
        /// Turns it at a set speed.
        motor: Option<TurnMotor> = None,
        /// A spring and a damper, toward an angle and a speed.
        drive: Option<TurnDrive> = None,
    }

    pub struct SwingCone {
        /// The side toward which the swing and the lean count, in the object's own axes.
        toward: Vec3 = Vec3::X,
        /// How far it may swing at right angles to that side. Switch it off for a round cone.
        across: Option<f32> = None => CONE_ANGLE,
        /// Tilts the cone toward that side, so that it swings farther there than back.
        lean: f32 = 0.0 => JOINT_ANGLE,
        /// Tilts the cone at right angles to that side.
        lean_across: f32 = 0.0 => JOINT_ANGLE,
    }

    pub struct BallDrive {
        /// The turn from its start that its stiffness pulls toward, in the object's own axes.
        target: Vec3 = Vec3::ZERO => ANGLE,
        /// The spin that its damping pulls toward, in those axes as they start.
        spin: Vec3 = Vec3::ZERO => SPIN,
        /// Too low and it sags under load; too high and it is a weld. At 0 only the spin counts.
        stiffness: f32 = 100.0 => TURN_STIFFNESS,
        /// At 0 it swings about its target for ever; too high and it creeps there.
        damping: f32 = 10.0 => TURN_DRAG,
        /// The most that it can exert. Switch it off for no bound.
        torque: Option<f32> = None => TORQUE,
        /// What the stiffness and the damping give.
        mode: DriveMode = DriveMode::Force,
    }

    pub struct BallJoint {
        /// The axis that the limits are measured from, in the object's own axes.
        axis: Vec3 = Vec3::NEG_Y,
        /// How far the axis may swing away from where it starts. Near 0 it cannot swing at all.
        swing: Option<f32> = None => CONE_ANGLE,
        /// Makes the limit on the swing elliptical, or off-centre. It needs a swing.
        cone: Option<SwingCone> = None,
        /// Lets it pass the limit on the swing, against a spring. It needs a swing.
        soft_swing: Option<SoftTurn> = None,
        /// Limits its turn about the axis.
        twist: Option<TurnLimits> = None,
        /// A spring and a damper, toward a pose and a spin.
        drive: Option<BallDrive> = None,
    }

    pub struct Slider {
        /// The direction that it slides in, in the object's own axes.
        axis: Vec3 = Vec3::X,
        /// Stops it at two distances.
        limits: Option<TravelLimits> = None,
        /// Moves it at a set speed.
        motor: Option<SlideMotor> = None,
        /// A spring and a damper, toward a distance and a speed.
        drive: Option<SlideDrive> = None,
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
        /// Lets it stretch, like a bungee cord.
        soft: Option<SoftTravel> = None,
    }

    /// Travel is along the joint's axes on the other body. A turn is a twist about X, then a swing of that axis.
    pub struct GeneralJoint {
        /// Turns the joint's axes from the object's own.
        rotation: Vec3 = Vec3::ZERO => ANGLE,
        /// Travel along the joint's X.
        x: Travel = Travel::Locked,
        /// Travel along the joint's Y.
        y: Travel = Travel::Locked,
        /// Travel along the joint's Z.
        z: Travel = Travel::Locked,
        /// The twist about the joint's X. Use this one for what spins, such as a wheel.
        turn_x: Turning = Turning::Locked,
        /// The swing of X about the joint's Y.
        turn_y: Turning = Turning::Locked,
        /// The swing of X about the joint's Z.
        turn_z: Turning = Turning::Locked,
        /// A spring and a damper along X, unless that is locked.
        drive_x: Option<SlideDrive> = None,
        /// A spring and a damper along Y, unless that is locked.
        drive_y: Option<SlideDrive> = None,
        /// A spring and a damper along Z, unless that is locked.
        drive_z: Option<SlideDrive> = None,
        /// A spring and a damper about X, unless that is locked.
        drive_turn_x: Option<TurnDrive> = None,
        /// A spring and a damper about Y, unless that is locked.
        drive_turn_y: Option<TurnDrive> = None,
        /// A spring and a damper about Z, unless that is locked.
        drive_turn_z: Option<TurnDrive> = None,
        /// Limits the whole angle by which X swings: a round cone. A min of 0 or less is none.
        swing: Option<TurnLimits> = None,
        /// Limits the distance from the X axis: a tube. A min of 0 or less is none.
        radius: Option<TravelLimits> = None,
        /// Limits the distance from the joint's origin: a sphere. A min of 0 or less is none.
        distance: Option<TravelLimits> = None,
        /// How far it has already travelled along each axis at the start.
        start_travel: Vec3 = Vec3::ZERO => POSITION,
        /// How it is already turned at the start.
        start_turn: Vec3 = Vec3::ZERO => ANGLE,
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
        /// It breaks for good when its force over a tick is more than this. Plot the joint's force to choose one.
        break_force: Option<f32> = None => FORCE,
        /// It breaks for good when its torque about the anchor, over a tick, is more than this.
        break_torque: Option<f32> = None => TORQUE,
    }
}

choice! {
    // Parts are few, and shared between snapshots.
    #[allow(clippy::large_enum_variant)]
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
        /// Has each of its six axes locked, limited or free, like a wheel on a suspension.
        General(GeneralJoint),
    }
}

/// The limits of one of a joint's six axes: travel along X, Y and Z, then turns about them.
#[derive(Clone, Copy, Debug)]
pub struct AxisLimits {
    /// The name of the field that holds them.
    pub field: &'static str,
    pub axis: usize,
    /// In metres or degrees.
    pub ends: [f32; 2],
}

impl GeneralJoint {
    /// With nothing locked.
    pub fn free() -> Self {
        let ([x, y, z], [turn_x, turn_y, turn_z]) =
            ([const { Travel::Free }; 3], [const { Turning::Free }; 3]);
        Self { x, y, z, turn_x, turn_y, turn_z, ..Self::default() }
    }
}

impl SwingCone {
    /// The axes whose X is the unit vector `axis`, and whose Y is the side that the cone counts toward.
    pub fn frame(&self, axis: Vec3) -> Quat {
        let side = self.toward.normalize_or_zero().reject_from_normalized(axis);
        match Some(side).filter(|side| side.length() > 1e-3).map(Vec3::normalize) {
            Some(y) => Quat::from_mat3(&Mat3::from_cols(axis, y, axis.cross(y))).normalize(),
            None => Quat::from_rotation_arc(Vec3::X, axis),
        }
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

    /// The joint's axes in its object's. X is its axis, and Y the side that a cone counts toward.
    pub fn frame(&self) -> Quat {
        if let Self::General(general) = self {
            return quat_from_degrees(general.rotation);
        }
        let Some(x) = self.axis().map(|axis| axis.normalize_or(Vec3::X)) else { return Quat::IDENTITY };
        match self {
            Self::Ball(BallJoint { cone: Some(cone), .. }) => cone.frame(x),
            _ => Quat::from_rotation_arc(Vec3::X, x),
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

    pub fn limits(&self) -> Vec<AxisLimits> {
        let travel = |field, axis, it: &TravelLimits| AxisLimits { field, axis, ends: [it.min, it.max] };
        let turn = |field, axis, it: &TurnLimits| AxisLimits { field, axis, ends: [it.min, it.max] };
        match self {
            Self::Hinge(Hinge { limits: Some(limits), .. }) => vec![turn("limits", 3, limits)],
            Self::Slider(Slider { limits: Some(limits), .. }) => vec![travel("limits", 0, limits)],
            Self::Ball(BallJoint { twist: Some(limits), .. }) => vec![turn("twist", 3, limits)],
            Self::General(it) => {
                let travels = [("x", 0, &it.x), ("y", 1, &it.y), ("z", 2, &it.z)].map(|entry| match entry {
                    (field, axis, Travel::Limited(limits)) => Some(travel(field, axis, limits)),
                    _ => None,
                });
                let turns = [("turn_x", 3, &it.turn_x), ("turn_y", 4, &it.turn_y), ("turn_z", 5, &it.turn_z)];
                let turns = turns.map(|entry| match entry {
                    (field, axis, Turning::Limited(limits)) => Some(turn(field, axis, limits)),
                    _ => None,
                });
                travels.into_iter().chain(turns).flatten().collect()
            }
            _ => Vec::new(),
        }
    }

    /// What no single number shows: a field's path and what is wrong with it.
    pub(super) fn check_whole(&self) -> Result<(), (String, String)> {
        let mut ranges: Vec<_> = self.limits().iter().map(|it| (it.field, it.ends)).collect();
        if let Self::General(GeneralJoint { swing, radius, distance, .. }) = self {
            let round = [
                swing.as_ref().map(|it| ("swing", [it.min, it.max])),
                radius.as_ref().map(|it| ("radius", [it.min, it.max])),
                distance.as_ref().map(|it| ("distance", [it.min, it.max])),
            ];
            for (field, [min, max]) in round.into_iter().flatten() {
                if max < 0.0 {
                    return Err((
                        format!("joint.kind.{field}.max"),
                        format!("is {max}, but must not be below 0"),
                    ));
                }
                ranges.push((field, [min, max]));
            }
        }
        match ranges.into_iter().find(|(_, [min, max])| min > max) {
            Some((field, [min, max])) => Err((
                format!("joint.kind.{field}.min"),
                format!("is {min}, but must not be above the max, {max}"),
            )),
            None => Ok(()),
        }
    }
}
