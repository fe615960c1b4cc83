//! One joint's degrees of freedom: a hinge, a swing-twist cone or a free ball. A straight line between two
//! allowed rotations is allowed all along, but for a wide cone that leans far, whose rim it then follows.

use std::f32::consts::{PI, TAU};
use std::fmt;

use glam::{Mat3A, Quat, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::rng::CounterRng;
use super::swing::{SMALL_SWING, SwingRange};
use crate::def::cone::Cone;
use crate::geometry::wrapped_angle;
use crate::geometry::{PortableMath, SimdVec3};
use crate::parts::{AngleLimits, BoneBall, BoneHinge, BoneJoint};

/// An angle this many radians past a limit is still taken to be at it, and not a whole turn away.
const AT_LIMIT: f32 = 1e-2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    Hinge,
    Swing,
    Twist,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Hinge => "hinge",
            Self::Swing => "swing",
            Self::Twist => "twist",
        })
    }
}

/// A joint's coordinates, measured from the rest pose in radians. A hinge has its angle in `z`, a limited
/// ball its swing in `xy` and its twist in `z`, and a free ball a quaternion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointCoords(pub Vec4);

/// The least and greatest angle of a hinge or a twist, in radians. `None` is unlimited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AngleRange(pub Option<[f32; 2]>);

impl AngleRange {
    fn of(limits: &Option<AngleLimits>) -> Self {
        Self(limits.as_ref().map(|limits| [limits.min, limits.max].map(f32::to_radians)))
    }

    /// A twist that may go all the way round has no limit.
    fn of_twist(limits: &Option<AngleLimits>) -> Self {
        Self::of(&limits.clone().filter(|limits| limits.max - limits.min < 360.0))
    }

    pub(crate) fn ends(self) -> [f32; 2] {
        self.0.unwrap_or([-PI, PI])
    }

    fn constrain(self, angle: f32) -> f32 {
        self.0.map_or_else(|| wrapped_angle(angle), |[min, max]| angle.clamp(min, max))
    }

    /// The angle itself if it is in the range, or else the one that is whole turns from it and nearest to the range.
    fn unwrap(self, angle: f32) -> f32 {
        let [min, max] = self.ends();
        let middle = (min + max) * 0.5;
        let is_within = (min - AT_LIMIT..=max + AT_LIMIT).contains(&angle);
        if is_within && max - min > TAU - 2.0 * AT_LIMIT {
            angle
        } else {
            middle + wrapped_angle(angle - middle)
        }
    }

    /// The allowed angle that is nearest round the circle.
    fn nearest(self, angle: f32) -> f32 {
        self.constrain(self.unwrap(angle))
    }

    fn difference(self, from: f32, to: f32) -> f32 {
        if self.0.is_some() { to - from } else { wrapped_angle(to - from) }
    }

    fn sample(self, rng: &mut CounterRng) -> f32 {
        let [min, max] = self.ends();
        min + (max - min) * rng.unit()
    }
}

/// A joint limit as a constraint on the next step: `inward · step >= -distance`.
pub(crate) struct LimitConstraint {
    pub limit: Limit,
    pub inward: SimdVec3,
    pub distance: f32,
}

/// A joint's kind and limits. Axes are in the bone's local space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JointModel {
    Hinge {
        axis: Vec3,
        range: AngleRange,
    },
    /// The columns of `basis` are the two swing axes, then the bone's direction.
    Cone {
        basis: Mat3A,
        swing: SwingRange,
        twist: AngleRange,
    },
    Free {
        direction: Vec3,
    },
}

impl JointModel {
    pub(crate) fn new(joint: &BoneJoint, direction: Vec3) -> Self {
        match joint {
            BoneJoint::Hinge(BoneHinge { axis, limits }) => {
                Self::Hinge { axis: axis.normalize(), range: AngleRange::of(limits) }
            }
            BoneJoint::Ball(BoneBall { axis, swing, cone, twist }) => {
                let direction = axis.try_normalize().unwrap_or(direction);
                let shape = cone.as_ref().filter(|_| swing.is_some());
                let (swing, twist) = (swing.unwrap_or(180.0), AngleRange::of_twist(twist));
                if swing >= 180.0 && shape.is_none() && twist.0.is_none() {
                    return Self::Free { direction };
                }
                let across = direction.any_orthonormal_vector();
                let basis = Mat3A::from_cols(across.into(), direction.cross(across).into(), direction.into());
                let swing = shape.map_or(SwingRange::round(swing.to_radians()), |shape| {
                    let cone = Cone::new(swing, shape);
                    let frame = Quat::from_mat3a(&basis).inverse() * shape.frame(direction) * cone.frame;
                    SwingRange::shaped(Cone { frame: frame.normalize(), ..cone })
                });
                Self::Cone { basis, swing, twist }
            }
            BoneJoint::Twist(_) => Self::Hinge { axis: direction, range: AngleRange(Some([0.0; 2])) },
        }
    }

    pub(crate) fn rest(&self) -> JointCoords {
        JointCoords(if matches!(self, Self::Free { .. }) { Vec4::W } else { Vec4::ZERO })
    }

    /// The joint's rotation from the rest pose.
    pub(crate) fn rotation(&self, JointCoords(coords): JointCoords) -> Quat {
        match self {
            Self::Hinge { axis, .. } => Quat::from_axis_angle(*axis, coords.z),
            Self::Cone { basis, .. } => {
                Quat::from_scaled_axis(*basis * Vec3::new(coords.x, coords.y, 0.0))
                    * Quat::from_axis_angle(basis.z_axis.into(), coords.z)
            }
            Self::Free { .. } => Quat::from_vec4(coords),
        }
    }

    /// The allowed coordinates that come nearest to a rotation from the rest pose.
    pub(crate) fn nearest(&self, rotation: Quat) -> JointCoords {
        match self {
            Self::Hinge { axis, range } => JointCoords(Vec4::Z * range.nearest(twist_angle(rotation, *axis))),
            Self::Cone { basis, swing, twist } => {
                let (swung, twisted) = swing_twist(rotation, basis.z_axis.into());
                let swung = swing.constrain((basis.transpose() * swung).xy());
                JointCoords(Vec4::new(swung.x, swung.y, twist.nearest(twisted), 0.0))
            }
            Self::Free { .. } => JointCoords(rotation.into()),
        }
    }

    /// The angular velocity for a unit rate of each coordinate, in the axes of the rest pose.
    pub(crate) fn angular_jacobian(&self, JointCoords(coords): JointCoords, rotation: Quat) -> Mat3A {
        match self {
            Self::Hinge { axis, .. } => SimdVec3::matrix([SimdVec3::ZERO, SimdVec3::ZERO, (*axis).into()]),
            Self::Cone { basis, .. } => {
                let [x, y, z] = SimdVec3::columns(*basis);
                let swing = x * coords.x + y * coords.y;
                let (angle, pointing) = (swing.length(), rotation * z);
                // The swing's sine and cosine follow from the bone's direction, with no trigonometry.
                let (first, second) = if angle < SMALL_SWING {
                    (0.5, 1.0 / 6.0)
                } else {
                    let (sine, cosine) = (pointing.cross(z).length(), pointing.dot(z));
                    ((1.0 - cosine) / (angle * angle), (angle - sine) / (angle * angle * angle))
                };
                let column = |axis: SimdVec3| {
                    let across = swing.cross(axis);
                    axis + across * first + swing.cross(across) * second
                };
                SimdVec3::matrix([column(x), column(y), pointing])
            }
            Self::Free { .. } => Mat3A::IDENTITY,
        }
    }

    /// Applies a step, and clamps the result to the limits.
    pub(crate) fn integrate(&self, JointCoords(coords): JointCoords, step: SimdVec3) -> JointCoords {
        if step == SimdVec3::ZERO {
            return JointCoords(coords);
        }
        JointCoords(match self {
            Self::Hinge { range, .. } => Vec4::Z * range.constrain(coords.z + step.z),
            Self::Cone { swing, twist, .. } => {
                let swung = swing.constrain(coords.xy() + step.xy());
                Vec4::new(swung.x, swung.y, twist.constrain(coords.z + step.z), 0.0)
            }
            Self::Free { .. } => {
                (Quat::from_scaled_axis(step.into()) * Quat::from_vec4(coords)).normalize().into()
            }
        })
    }

    /// The step that takes `from` to `to`.
    pub(crate) fn difference(
        &self,
        JointCoords(from): JointCoords,
        JointCoords(to): JointCoords,
    ) -> SimdVec3 {
        match self {
            Self::Hinge { range, .. } | Self::Cone { twist: range, .. } => {
                SimdVec3::new(to.x - from.x, to.y - from.y, range.difference(from.z, to.z))
            }
            Self::Free { .. } if from == to => SimdVec3::ZERO,
            Self::Free { .. } => {
                rotation_vector(Quat::from_vec4(to) * Quat::from_vec4(from).inverse()).into()
            }
        }
    }

    /// An upper bound on the angle that a step turns the bone by, in radians.
    pub(crate) fn angle_bound(&self, step: SimdVec3) -> f32 {
        match self {
            Self::Cone { .. } => step.xy().length() + step.z.abs(),
            _ => step.length(),
        }
    }

    /// Visits the limits that are less than `within` radians away.
    pub(crate) fn near_limits(
        &self,
        JointCoords(coords): JointCoords,
        within: f32,
        mut visit: impl FnMut(LimitConstraint),
    ) {
        let mut visit_if_near = |limit, inward, distance: f32| {
            if distance < within {
                visit(LimitConstraint { limit, inward, distance: distance.max(0.0) });
            }
        };
        let (range, limit) = match self {
            Self::Hinge { range, .. } => (range, Limit::Hinge),
            Self::Cone { swing, twist, .. } => {
                swing.sides(coords.xy(), |inward, distance| {
                    visit_if_near(Limit::Swing, inward.extend(0.0).into(), distance);
                });
                (twist, Limit::Twist)
            }
            Self::Free { .. } => return,
        };
        if let Some([min, max]) = range.0 {
            visit_if_near(limit, SimdVec3::Z, coords.z - min);
            visit_if_near(limit, SimdVec3::NEG_Z, max - coords.z);
        }
    }

    /// Random coordinates within the limits. Without `twisted`, a ball only swings.
    pub(crate) fn sample(&self, twisted: bool, rng: &mut CounterRng) -> JointCoords {
        match self {
            Self::Hinge { range, .. } => JointCoords(Vec4::Z * range.sample(rng)),
            Self::Cone { swing, twist, .. } => {
                let swung = swing.sample(rng);
                JointCoords(Vec4::new(swung.x, swung.y, if twisted { twist.sample(rng) } else { 0.0 }, 0.0))
            }
            Self::Free { direction } => {
                let twist = if twisted { AngleRange(None).sample(rng) } else { 0.0 };
                let swing = Quat::from_rotation_arc(*direction, rng.direction());
                JointCoords((swing * Quat::from_axis_angle(*direction, twist)).into())
            }
        }
    }

    /// A hinge's angle and 0, or a ball's swing and twist, in radians.
    pub(crate) fn angles(&self, rotation: Quat) -> [f32; 2] {
        let direction = match self {
            // A quaternion's sign tells an angle from the one that is a whole turn away.
            Self::Hinge { axis, range } => {
                let ([min, max], angle) =
                    (range.ends(), 2.0 * rotation.xyz().dot(*axis).portable_atan2(rotation.w));
                let angle = if angle.abs() > TAU - AT_LIMIT && !(min..=max).contains(&angle) {
                    angle.abs().copysign(min + max)
                } else {
                    angle
                };
                return [range.unwrap(angle), 0.0];
            }
            Self::Cone { basis, .. } => basis.z_axis.into(),
            Self::Free { direction } => *direction,
        };
        let (swing, twist) = swing_twist(rotation, direction);
        [swing.length(), twist]
    }
}

/// A rotation's axis times its angle, the short way round. Unlike an arc cosine, it is accurate for small
/// angles.
pub(crate) fn rotation_vector(rotation: Quat) -> Vec3 {
    let sine = rotation.xyz().length();
    if sine == 0.0 {
        return Vec3::ZERO;
    }
    rotation.xyz() * (2.0 * sine.portable_atan2(rotation.w.abs()) / sine).copysign(rotation.w)
}

/// The part of a rotation that is about a unit axis, in radians.
pub(crate) fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    wrapped_angle(2.0 * rotation.xyz().dot(axis).portable_atan2(rotation.w))
}

fn swing_twist(rotation: Quat, direction: Vec3) -> (Vec3, f32) {
    let twist = twist_angle(rotation, direction);
    (rotation_vector(rotation * Quat::from_axis_angle(direction, -twist)), twist)
}
