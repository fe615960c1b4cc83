//! Where one rig looks, and the turns that take its head there.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::geometry::{PortableMath, Pose, rigid_part, wrapped_angle};
use crate::{BoneRef, LookAtDef};

/// A target that was given up is taken up again this many degrees nearer the front, so that it cannot flicker.
const HYSTERESIS: f32 = 10.0;
/// Interest comes and goes this many times slower than the gaze follows.
const FADING: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LookAtReport {
    pub weight: f32,
    /// The head's joint, the way that the face points and the target, in the world.
    pub head: Vec3,
    pub gaze: Vec3,
    pub target: Vec3,
    /// From the gaze to the target, in degrees.
    pub error: f32,
    /// False while the target is too far behind.
    pub is_looking: bool,
    /// The bits of what it keeps for later ticks.
    pub(crate) state: [u32; 6],
}

#[derive(Clone, Copy, Debug, Default)]
struct Spring {
    position: Vec3,
    velocity: Vec3,
}

impl Spring {
    /// In closed form, so that no tick rate makes it ring.
    fn follow(&mut self, goal: Vec3, seconds: f32, dt: f32) {
        let (rate, offset) = (2.0 / seconds, self.position - goal);
        let (drift, decay) = ((self.velocity + offset * rate) * dt, (-rate * dt).portable_exp());
        (self.position, self.velocity) =
            (goal + (offset + drift) * decay, (self.velocity - drift * rate) * decay);
    }
}

/// All is in the carrier's space. Slices of bones start at the rig's first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gaze {
    /// Yaw and pitch in radians, and how much it cares, from 0 to 1. `None` until its first tick.
    eased: Option<Spring>,
    /// The axes that those angles are in. They stay level, so that the head does not sway with the hips.
    front: Quat,
    is_looking: bool,
    /// The point that it looks at.
    focus: Vec3,
}

fn angles(direction: Vec3) -> Vec2 {
    Vec2::new(direction.x.portable_atan2(direction.z), direction.y.portable_atan2(direction.xz().length()))
}

fn facing(angles: Vec2) -> Quat {
    Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(-angles.y)
}

/// The head's joint, and the way that the face points.
fn face(def: &LookAtDef, bones: &[Affine3A]) -> (Vec3, Vec3) {
    let head = &bones[def.head().0 - def.bones.start];
    (head.translation.into(), head.transform_vector3(def.gaze).normalize_or(Vec3::Z))
}

/// The axes that the limits are in.
fn trunk(def: &LookAtDef, bones: &[Affine3A]) -> Quat {
    let base = def.base.map_or(Quat::IDENTITY, |it| rigid_part(&bones[it.0 - def.bones.start]).rotation);
    base * def.base_from_front
}

impl Gaze {
    pub(crate) fn new(def: &LookAtDef, bones: &[Affine3A]) -> Self {
        let yaw = angles(trunk(def, bones) * Vec3::Z).x;
        Self { front: Quat::from_rotation_y(yaw), is_looking: true, ..Self::default() }
    }

    /// Makes it start afresh, on its target, in its next tick.
    pub(crate) fn reset(&mut self) {
        self.eased = None;
    }

    /// `bones` are as they show. `target` is in the world.
    pub(crate) fn report(
        &self,
        def: &LookAtDef,
        bones: &[Affine3A],
        carrier: &Pose,
        target: Vec3,
        weight: f32,
    ) -> LookAtReport {
        let (head, gaze) = face(def, bones);
        let (head, gaze) = (*carrier * head, carrier.rotation * gaze);
        let error = gaze.cross(target - head).length().portable_atan2(gaze.dot(target - head)).to_degrees();
        let Spring { position, velocity } = self.eased.unwrap_or_default();
        let state = bytemuck::cast([position.to_array(), velocity.to_array()]);
        LookAtReport { weight, head, gaze, target, error, is_looking: self.is_looking, state }
    }

    /// Follows the target for one tick. `bones` are as the clips have them.
    pub(crate) fn follow(&mut self, def: &LookAtDef, bones: &[Affine3A], target: Vec3, dt: f32) {
        let (settings, (head, _), trunk) = (&def.settings, face(def, bones), trunk(def, bones));
        let to_target = (target - head).normalize_or(trunk * Vec3::Z);
        let round = angles(trunk.inverse() * to_target).x.abs().to_degrees();
        self.is_looking = round <= settings.give_up - if self.is_looking { 0.0 } else { HYSTERESIS };
        let limited = |direction: Vec3| {
            let least = -Vec2::new(settings.sideways, settings.down).map(f32::to_radians);
            let most = Vec2::new(settings.sideways, settings.up).map(f32::to_radians);
            trunk * facing(angles(trunk.inverse() * direction).clamp(least, most)) * Vec3::Z
        };
        let wanted = angles(self.front.inverse() * limited(to_target)).extend(f32::from(self.is_looking));
        let eased = self.eased.get_or_insert(Spring { position: wanted, velocity: Vec3::ZERO });
        if self.is_looking {
            eased.follow(wanted, settings.smoothing, dt);
        } else {
            // It lets go from where it is, and does not swing across as the target passes behind.
            let faded = eased.position.z < 0.01;
            let goal = if faded { wanted } else { eased.position.with_z(0.0) };
            eased.follow(goal, settings.smoothing * FADING, dt);
        }
        // A point that is nearer than the neck is long would send the head round in circles.
        let root = def.spine.first().unwrap_or(&def.neck[0]).0;
        let least = head.distance(bones[root.0 - def.bones.start].translation.into()) * 1.2 + 1e-3;
        let direction = limited(self.front * facing(eased.position.truncate()) * Vec3::Z);
        self.focus = head + direction * head.distance(target).max(least);
    }

    /// Lists the moves of the spine's bones, or else those of the neck and the head.
    pub(crate) fn turn(
        &self,
        def: &LookAtDef,
        chain: &[(BoneRef, f32)],
        bones: &[Affine3A],
        weight: f32,
        moves: &mut Vec<(BoneRef, Affine3A)>,
    ) {
        let weight = weight * self.eased.map_or(0.0, |it| it.position.z.clamp(0.0, 1.0));
        if weight == 0.0 {
            return;
        }
        let ((head, gaze), trunk) = (face(def, bones), trunk(def, bones));
        let later = def.spine.iter().chain(&def.neck).skip_while(|it| Some(*it) != chain.first());
        let mut left: f32 = later.map(|it| it.1).sum();
        // The bones before these have made only `weight` of their share, and the rest of that is not made up for.
        let before = 1.0 - left / def.spine.iter().chain(&def.neck).map(|it| it.1).sum::<f32>();
        let weight = if weight < 1.0 { weight * (1.0 - before) / (1.0 - before * weight) } else { 1.0 };
        let about = |joint: Vec3, turn: Quat| Affine3A::from_rotation_translation(turn, joint - turn * joint);
        let (mut whole, mut shown) = (Affine3A::IDENTITY, Affine3A::IDENTITY);
        for &(bone, share) in chain {
            // By yaw and pitch, since the shortest turn would roll the head.
            let own = |direction: Vec3| angles(trunk.inverse() * direction);
            let (from, to) =
                (own(whole.transform_vector3(gaze)), own(self.focus - whole.transform_point3(head)));
            let part = if left > share { share / left } else { 1.0 };
            let way = Vec2::new(wrapped_angle(to.x - from.x), to.y - from.y);
            let turn = |share: f32| trunk * facing(from + way * share) * (trunk * facing(from)).inverse();
            let joint = Vec3::from(bones[bone.0 - def.bones.start].translation);
            whole = about(whole.transform_point3(joint), turn(part)) * whole;
            shown = about(shown.transform_point3(joint), turn(part * weight)) * shown;
            moves.push((bone, shown));
            left -= share;
        }
    }
}
