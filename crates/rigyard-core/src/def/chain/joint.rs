//! One joint's freedom, in coordinates where its limits are convex: a straight line between two
//! allowed poses is allowed all along.

use std::f32::consts::{PI, TAU};
use std::fmt;

use glam::{Mat3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::random::Random;
use crate::geometry::wrapped_angle;
use crate::parts::{AngleLimits, BoneBall, BoneHinge, BoneJoint};

/// Twist has no meaning for a bone that points straight back, so a limited ball stops this many
/// radians from its rest direction. Nearer to a half turn, the bone would spin as it passed.
const WIDEST_SWING: f32 = 170.0 * PI / 180.0;
/// Below this many radians a swing's Jacobian is taken from its series.
const SMALL_SWING: f32 = 1e-2;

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

/// Where a joint stands. A hinge keeps its angle in `z`, a limited ball its swing in `xy` and its
/// twist in `z`, and a free ball a quaternion. All are from the rest pose, in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coordinates(pub Vec4);

/// The angles that a hinge or a twist may take. `None` turns for ever.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span(pub Option<[f32; 2]>);

impl Span {
    fn of(limits: &Option<AngleLimits>) -> Self {
        let limits = limits.as_ref().filter(|limits| limits.max - limits.min < 360.0);
        Self(limits.map(|limits| [limits.min, limits.max].map(f32::to_radians)))
    }

    pub(crate) fn ends(self) -> [f32; 2] {
        self.0.unwrap_or([-PI, PI])
    }

    fn keep(self, angle: f32) -> f32 {
        self.0.map_or_else(|| wrapped_angle(angle), |[min, max]| angle.clamp(min, max))
    }

    /// The allowed angle that is nearest round the circle.
    fn nearest(self, angle: f32) -> f32 {
        let [min, max] = self.ends();
        let middle = (min + max) * 0.5;
        self.keep(middle + wrapped_angle(angle - middle))
    }

    fn between(self, from: f32, to: f32) -> f32 {
        if self.0.is_some() { to - from } else { wrapped_angle(to - from) }
    }

    fn sample(self, random: &mut Random) -> f32 {
        let [min, max] = self.ends();
        min + (max - min) * random.unit()
    }
}

/// A bound on a joint's next step: `inward · step` must be at least `-room`.
pub(crate) struct Stop {
    pub limit: Limit,
    pub inward: Vec3A,
    pub room: f32,
}

/// Axes are in the bone's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Freedom {
    Hinge {
        axis: Vec3,
        span: Span,
    },
    /// The columns of `basis` are the two swing axes, then the bone's direction.
    Cone {
        basis: Mat3A,
        swing: f32,
        twist: Span,
    },
    Free {
        along: Vec3,
    },
}

impl Freedom {
    pub(crate) fn new(joint: &BoneJoint, along: Vec3) -> Self {
        match joint {
            BoneJoint::Hinge(BoneHinge { axis, limits }) => {
                Self::Hinge { axis: axis.normalize(), span: Span::of(limits) }
            }
            BoneJoint::Ball(BoneBall { swing, twist }) => {
                let (swing, twist) = (swing.unwrap_or(180.0), Span::of(twist));
                if swing >= 180.0 && twist.0.is_none() {
                    return Self::Free { along };
                }
                let across = along.any_orthonormal_vector();
                let basis = Mat3A::from_cols(across.into(), along.cross(across).into(), along.into());
                Self::Cone { basis, swing: swing.to_radians().min(WIDEST_SWING), twist }
            }
        }
    }

    pub(crate) fn rest(&self) -> Coordinates {
        Coordinates(if matches!(self, Self::Free { .. }) { Vec4::W } else { Vec4::ZERO })
    }

    /// Its rotation from the rest pose.
    pub(crate) fn turn(&self, Coordinates(at): Coordinates) -> Quat {
        match self {
            Self::Hinge { axis, .. } => Quat::from_axis_angle(*axis, at.z),
            Self::Cone { basis, .. } => {
                Quat::from_scaled_axis(*basis * Vec3::new(at.x, at.y, 0.0))
                    * Quat::from_axis_angle(basis.z_axis.into(), at.z)
            }
            Self::Free { .. } => Quat::from_vec4(at),
        }
    }

    /// The allowed coordinates that come nearest to a rotation from the rest pose.
    pub(crate) fn nearest(&self, turn: Quat) -> Coordinates {
        match self {
            Self::Hinge { axis, span } => Coordinates(Vec4::Z * span.nearest(twist_of(turn, *axis))),
            Self::Cone { basis, swing, twist } => {
                let (swung, twisted) = swing_and_twist(turn, basis.z_axis.into());
                let swung = (basis.transpose() * swung).xy().clamp_length_max(*swing);
                Coordinates(Vec4::new(swung.x, swung.y, twist.nearest(twisted), 0.0))
            }
            Self::Free { .. } => Coordinates(turn.into()),
        }
    }

    /// The spin that a unit step in each coordinate gives, in the axes of the rest pose.
    pub(crate) fn spins(&self, Coordinates(at): Coordinates, turn: Quat) -> Mat3A {
        match self {
            Self::Hinge { axis, .. } => Mat3A::from_cols(Vec3A::ZERO, Vec3A::ZERO, (*axis).into()),
            Self::Cone { basis, .. } => {
                let swing = basis.x_axis * at.x + basis.y_axis * at.y;
                let (angle, pointing) = (swing.length(), turn * basis.z_axis);
                // The bone's direction holds the swing's sine and cosine already.
                let (first, second) = if angle < SMALL_SWING {
                    (0.5, 1.0 / 6.0)
                } else {
                    let (sine, cosine) = (pointing.cross(basis.z_axis).length(), pointing.dot(basis.z_axis));
                    ((1.0 - cosine) / (angle * angle), (angle - sine) / (angle * angle * angle))
                };
                let spin = |axis: Vec3A| {
                    let across = swing.cross(axis);
                    axis + across * first + swing.cross(across) * second
                };
                Mat3A::from_cols(spin(basis.x_axis), spin(basis.y_axis), pointing)
            }
            Self::Free { .. } => Mat3A::IDENTITY,
        }
    }

    /// Takes a step, and stops at the limits.
    pub(crate) fn advance(&self, Coordinates(at): Coordinates, step: Vec3A) -> Coordinates {
        if step == Vec3A::ZERO {
            return Coordinates(at);
        }
        Coordinates(match self {
            Self::Hinge { span, .. } => Vec4::Z * span.keep(at.z + step.z),
            Self::Cone { swing, twist, .. } => {
                let swung = Vec2::new(at.x + step.x, at.y + step.y).clamp_length_max(*swing);
                Vec4::new(swung.x, swung.y, twist.keep(at.z + step.z), 0.0)
            }
            Self::Free { .. } => {
                (Quat::from_scaled_axis(step.into()) * Quat::from_vec4(at)).normalize().into()
            }
        })
    }

    /// The step from one pose to another.
    pub(crate) fn between(&self, Coordinates(from): Coordinates, Coordinates(to): Coordinates) -> Vec3A {
        match self {
            Self::Hinge { span, .. } | Self::Cone { twist: span, .. } => {
                Vec3A::new(to.x - from.x, to.y - from.y, span.between(from.z, to.z))
            }
            Self::Free { .. } if from == to => Vec3A::ZERO,
            Self::Free { .. } => {
                rotation_vector(Quat::from_vec4(to) * Quat::from_vec4(from).inverse()).into()
            }
        }
    }

    /// The most that a step can turn the bone, in radians.
    pub(crate) fn angle_of(&self, step: Vec3A) -> f32 {
        match self {
            Self::Cone { .. } => step.xy().length() + step.z.abs(),
            _ => step.length(),
        }
    }

    /// Visits the limits that are less than `within` radians away.
    pub(crate) fn stops(&self, Coordinates(at): Coordinates, within: f32, mut visit: impl FnMut(Stop)) {
        let mut offer = |limit, inward, room: f32| {
            if room < within {
                visit(Stop { limit, inward, room: room.max(0.0) });
            }
        };
        let (span, limit) = match self {
            Self::Hinge { span, .. } => (span, Limit::Hinge),
            Self::Cone { swing, twist, .. } => {
                let (outward, angle) = Vec3A::new(at.x, at.y, 0.0).normalize_and_length();
                if *swing < SMALL_SWING {
                    // A cone this narrow has no one side to lean on.
                    for inward in [Vec3A::X, Vec3A::Y, Vec3A::NEG_X, Vec3A::NEG_Y] {
                        offer(Limit::Swing, inward, 0.0);
                    }
                } else if angle > 0.0 {
                    offer(Limit::Swing, -outward, swing - angle);
                }
                (twist, Limit::Twist)
            }
            Self::Free { .. } => return,
        };
        if let Some([min, max]) = span.0 {
            offer(limit, Vec3A::Z, at.z - min);
            offer(limit, Vec3A::NEG_Z, max - at.z);
        }
    }

    /// Any allowed pose. Without `twisted`, a ball only swings.
    pub(crate) fn sample(&self, twisted: bool, random: &mut Random) -> Coordinates {
        match self {
            Self::Hinge { span, .. } => Coordinates(Vec4::Z * span.sample(random)),
            Self::Cone { swing, twist, .. } => {
                let swung = Vec2::from_angle(random.unit() * TAU) * (swing * random.unit().sqrt());
                Coordinates(Vec4::new(
                    swung.x,
                    swung.y,
                    if twisted { twist.sample(random) } else { 0.0 },
                    0.0,
                ))
            }
            Self::Free { along } => {
                let twist = if twisted { Span(None).sample(random) } else { 0.0 };
                let swing = Quat::from_rotation_arc(*along, random.direction());
                Coordinates((swing * Quat::from_axis_angle(*along, twist)).into())
            }
        }
    }

    /// A hinge's angle and 0, or a ball's swing and twist, in radians.
    pub(crate) fn angles(&self, turn: Quat) -> [f32; 2] {
        let along = match self {
            Self::Hinge { axis, .. } => return [twist_of(turn, *axis), 0.0],
            Self::Cone { basis, .. } => basis.z_axis.into(),
            Self::Free { along } => *along,
        };
        let (swing, twist) = swing_and_twist(turn, along);
        [swing.length(), twist]
    }
}

/// The axis times the angle, the short way round. Unlike an arc cosine, it is exact for small turns.
pub(crate) fn rotation_vector(rotation: Quat) -> Vec3 {
    let sine = rotation.xyz().length();
    if sine == 0.0 {
        return Vec3::ZERO;
    }
    rotation.xyz() * (2.0 * sine.atan2(rotation.w.abs()) / sine).copysign(rotation.w)
}

fn twist_of(turn: Quat, axis: Vec3) -> f32 {
    wrapped_angle(2.0 * turn.xyz().dot(axis).atan2(turn.w))
}

fn swing_and_twist(turn: Quat, along: Vec3) -> (Vec3, f32) {
    let twist = twist_of(turn, along);
    (rotation_vector(turn * Quat::from_axis_angle(along, -twist)), twist)
}
