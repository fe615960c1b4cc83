//! How far each joint of a body may turn: by its role, or as far as the clips take it.

use glam::{Quat, Vec2, Vec3, vec2};

use crate::parts::{LimbKind, LimbPart, Rig, Role};

/// An elbow or a knee closes to this many degrees from straight.
const FULL_FLEX: f32 = 145.0;
/// A joint that was modelled with more of a bend than this shows which way it flexes, in degrees.
const TELLING_BEND: f32 = 12.0;
/// What a fitted range leaves beyond the clips, in degrees. A joint that they turn less than this is not fitted.
const SLACK: f32 = 4.0;
const WIDEST_SWING: f32 = 170.0;

/// In degrees from the rest pose, and in the world's axes there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointRange {
    /// A positive turn about the axis flexes it.
    Hinge { axis: Vec3, min: f32, max: f32 },
    Ball {
        /// The bone at rest.
        along: Vec3,
        /// The axis of the cone that the bone stays in.
        centre: Vec3,
        /// Across the centre, toward the first half angle.
        wide: Vec3,
        /// The cone's half angles.
        swing: [f32; 2],
        twist: [f32; 2],
    },
}

/// What decides a joint's range.
pub(super) struct JointFacts<'a> {
    pub rig: &'a Rig,
    pub role: Role,
    /// The directions of its own bone, and of the one that it hangs from.
    pub along: Vec3,
    pub before: Vec3,
    pub front: Vec3,
    pub left: Vec3,
    pub is_upright: bool,
    pub sprawls: bool,
    pub turns: &'a [Quat],
}

impl JointFacts<'_> {
    pub(super) fn anatomical(&self) -> Option<JointRange> {
        // Across the bone, in the plane that mirrors the body: forward on an upright spine, and down on a level one.
        let sagittal = self.left.cross(self.along).normalize_or(self.front);
        let shared = |bones: usize, whole: f32| (whole / bones.max(1) as f32).clamp(10.0, 45.0);
        Some(match self.role {
            Role::Hips | Role::Twist | Role::Helper => return None,
            Role::Spine(_) => {
                let share = |whole| shared(self.rig.spine.len(), whole);
                let lean = if self.is_upright { share(55.0) * 0.4 } else { 0.0 };
                let centre = tilted(self.along, sagittal * lean);
                self.ball(
                    centre,
                    sagittal,
                    [share(if self.is_upright { 55.0 } else { 35.0 }), share(40.0)],
                    share(45.0),
                )
            }
            Role::Neck(_) | Role::Head => {
                let share = |whole| shared(self.rig.neck.len() + 1, whole);
                self.ball(self.along, sagittal, [share(65.0), share(50.0)], share(80.0))
            }
            Role::Tail(_) => self.ball(self.along, sagittal, [40.0, 40.0], 10.0),
            Role::Limb { limb, part } => self.of_limb(limb, part, sagittal),
        })
    }

    fn of_limb(&self, limb: usize, part: LimbPart, sagittal: Vec3) -> JointRange {
        let own = &self.rig.limbs[limb];
        let (up, out) = (self.front.cross(self.left), self.left * own.side.sign());
        let is_biped = self.is_upright && self.rig.limbs_of(LimbKind::Leg).count() == 2;
        match (own.kind, part) {
            (_, LimbPart::Girdle) => self.ball(self.along, up, [25.0, 20.0], 10.0),
            (LimbKind::Arm, LimbPart::Segment(0)) if self.is_upright => {
                self.ball(tilted(out, self.front * 35.0 - up * 25.0), up, [105.0, 85.0], 85.0)
            }
            (LimbKind::Arm | LimbKind::Wing, LimbPart::Segment(0)) => {
                self.ball(self.along, up, [75.0, 50.0], 30.0)
            }
            (LimbKind::Leg, LimbPart::Segment(0)) if self.sprawls => {
                self.ball(self.along, up, [45.0, 50.0], 25.0)
            }
            (LimbKind::Leg, LimbPart::Segment(0)) if is_biped => {
                self.ball(tilted(-up, self.front * 38.0 + out * 12.0), self.front, [75.0, 40.0], 40.0)
            }
            (LimbKind::Leg, LimbPart::Segment(0)) => self.ball(self.along, sagittal, [60.0, 25.0], 15.0),
            (LimbKind::Wing, LimbPart::Segment(_) | LimbPart::End) => {
                self.ball(self.along, up, [45.0, 60.0], 15.0)
            }
            (LimbKind::Arm, LimbPart::Segment(_)) => self.hinge(self.before.cross(self.front), None),
            (LimbKind::Leg, LimbPart::Segment(_)) if self.sprawls => self.hinge(up.cross(self.before), None),
            (LimbKind::Leg, LimbPart::Segment(nth)) => {
                // Joints take turns down a leg. A hind leg's first is a knee, and a foreleg's last is a wrist.
                let is_fore = !is_biped && self.rig.rank(limb).0 == 0 && self.rig.rank(limb).1 > 1;
                let flexes_back = (nth % 2 == 1) != is_fore;
                self.hinge(if flexes_back { self.left } else { -self.left }, Some(self.left))
            }
            (LimbKind::Arm, LimbPart::End) => self.ball(self.along, up, [70.0, 45.0], 80.0),
            (LimbKind::Leg, LimbPart::End) => self.ball(self.along, sagittal, [50.0, 25.0], 20.0),
            (_, LimbPart::Toe) => self.ball(self.along, sagittal, [45.0, 10.0], 5.0),
        }
    }

    /// A cone that is widened until it holds the rest pose.
    fn ball(&self, centre: Vec3, wide: Vec3, swing: [f32; 2], twist: f32) -> JointRange {
        let wide =
            wide.reject_from_normalized(centre).try_normalize().unwrap_or(centre.any_orthonormal_vector());
        let swing = Vec2::from(swing);
        let swing = swing * ((tilt(centre, wide, self.along) / swing).length() * 1.05).max(1.0);
        let swing = swing.min(Vec2::splat(WIDEST_SWING)).into();
        JointRange::Ball { along: self.along, centre, wide, swing, twist: [-twist, twist] }
    }

    /// The axis is the clips', or else that of the bend that it was modelled with, or else `usual`. A leg under
    /// the body bends only about `normal`, however it splays.
    fn hinge(&self, usual: Vec3, normal: Option<Vec3>) -> JointRange {
        let bent = self.before.cross(self.along);
        let bent = normal.map_or(bent, |normal| bent.project_onto(normal));
        let is_bent = bent.length() > TELLING_BEND.to_radians().sin();
        let across = |axis: Vec3| axis.reject_from_normalized(self.along).try_normalize();
        let modelled =
            across(if is_bent { bent } else { usual }).unwrap_or(self.along.any_orthonormal_vector());
        // A clip may straighten a bent joint as much as it flexes it, but can only flex a straight one.
        let animated = self.clips_axis().map(|it| if is_bent { it * it.dot(modelled).signum() } else { it });
        let axis = animated.and_then(across).unwrap_or(modelled);
        let bend = self.before.cross(self.along).dot(axis).atan2(self.before.dot(self.along)).to_degrees();
        JointRange::Hinge { axis, min: (-bend).min(0.0), max: (FULL_FLEX - bend).max(SLACK) }
    }

    /// The axis that the clips mostly turn it about, pointing the way of their greater turns.
    fn clips_axis(&self) -> Option<Vec3> {
        let turns = || self.turns.iter().map(|turn| turn.to_scaled_axis().reject_from_normalized(self.along));
        let widest = turns().max_by(|a, b| a.length().total_cmp(&b.length()))?;
        let axis = turns().map(|turn| turn * turn.dot(widest)).sum::<Vec3>().try_normalize()?;
        let skew: f32 = turns().map(|turn| turn.dot(axis).powi(3)).sum();
        (widest.length().to_degrees() > 20.0).then(|| axis * skew.signum())
    }
}

impl JointRange {
    /// The least range of its kind that holds the rest pose and some turns from it.
    pub fn fitted(self, turns: &[Quat]) -> Self {
        if turns.iter().all(|turn| turn.angle_between(Quat::IDENTITY).to_degrees() < SLACK) {
            return self;
        }
        let about = |axis: Vec3| {
            let angles = turns.iter().map(|turn| 2.0 * turn.xyz().dot(axis).atan2(turn.w).to_degrees());
            let [min, max] = angles.fold([0.0_f32; 2], |[min, max], angle| [min.min(angle), max.max(angle)]);
            [(min - SLACK).max(-180.0), (max + SLACK).min(180.0)]
        };
        match self {
            Self::Hinge { axis, .. } => {
                let [min, max] = about(axis);
                Self::Hinge { axis, min, max }
            }
            Self::Ball { along, centre, wide, .. } => {
                let directions: Vec<_> = turns.iter().map(|&turn| turn * along).chain([along]).collect();
                let tilts = |centre, wide| directions.iter().map(move |&it| tilt(centre, wide, it));
                let middle = tilts(centre, wide)
                    .fold(Vec2::MAX, Vec2::min)
                    .midpoint(tilts(centre, wide).fold(Vec2::MIN, Vec2::max));
                let moved = tilted(centre, wide * middle.x + centre.cross(wide) * middle.y);
                let (centre, wide) = (moved, Quat::from_rotation_arc(centre, moved) * wide);
                let half = tilts(centre, wide).map(Vec2::abs).fold(Vec2::splat(SLACK), Vec2::max);
                let corners = tilts(centre, wide).map(|it| (it / half).length()).fold(0.0, f32::max);
                let swing = (half * corners + SLACK).min(Vec2::splat(WIDEST_SWING)).into();
                Self::Ball { along, centre, wide, swing, twist: about(along) }
            }
        }
    }
}

/// A direction that is turned toward `by`, through as many degrees as that is long.
fn tilted(direction: Vec3, by: Vec3) -> Vec3 {
    (Quat::from_scaled_axis(direction.cross(by) * 1.0_f32.to_radians()) * direction).normalize()
}

/// A direction's angle from a cone's axis, in degrees, as a vector toward the cone's two half angles.
fn tilt(centre: Vec3, wide: Vec3, direction: Vec3) -> Vec2 {
    let side = vec2(direction.dot(wide), direction.dot(centre.cross(wide))).normalize_or(Vec2::X);
    side * centre.angle_between(direction).to_degrees()
}
