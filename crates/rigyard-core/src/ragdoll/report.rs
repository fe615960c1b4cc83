//! How a ragdoll stands after a tick.

use super::member::Control;
use super::state::RagdollState;
use crate::geometry::PortableMath;
use crate::geometry::rotation_vector;
use crate::{CollisionWorld, RagdollDef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RagdollStatus {
    #[default]
    Animated,
    /// It is on its way back to the clip.
    Blending,
    /// Its hips follow the clip, and some of its bodies are simulated.
    Powered,
    /// Its hips are loose.
    Limp,
}

/// Each is the greatest among its bodies or its joints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RagdollReport {
    pub status: RagdollStatus,
    /// From where the clip has a body, in degrees and in metres.
    pub clip_angle: f32,
    pub clip_distance: f32,
    /// Of a simulated body's centre of mass, in m/s.
    pub speed: f32,
    /// Between a joint's anchors, in metres, and the member whose joint that is.
    pub joint_gap: (f32, usize),
    /// Past a joint's locks and limits, in degrees, and the member whose joint that is.
    pub limit_excess: (f32, usize),
}

impl RagdollState {
    pub(super) fn report(&self, ragdoll: &RagdollDef, world: &CollisionWorld) -> RagdollReport {
        let status = match () {
            _ if self.members[0].control == Control::Limp => RagdollStatus::Limp,
            _ if self.members.iter().any(|it| it.blend.is_some()) => RagdollStatus::Blending,
            _ if self.members.iter().any(|it| it.is_simulated()) => RagdollStatus::Powered,
            _ => return RagdollReport::default(),
        };
        let mut report = RagdollReport { status, ..RagdollReport::default() };
        let mut least_cosine = 1.0_f32;
        for (at, (member, build)) in self.members.iter().zip(&*self.builds).enumerate() {
            let posed = &member.posed[1];
            least_cosine = least_cosine.min(posed.rotation.normalize().dot(member.clip.rotation).abs());
            report.clip_distance =
                report.clip_distance.max(posed.translation.distance(member.clip.translation));
            if !member.is_simulated() {
                continue;
            }
            report.speed = report.speed.max(world.bodies()[ragdoll.members[at].body.0].velocity.length());
            let Some(joint) = member.parent.and(build.joint.as_ref()) else { continue };
            let near = member.seat.inv_mul(&(member.local_posed[1] * joint.frames[1]));
            let gap = if joint.freedoms.is_pivot() { near.translation.length() } else { 0.0 };
            let allowed = joint.freedoms.nearest_allowed(near.rotation);
            let excess = allowed.map_or(0.0, |it| rotation_vector(near.rotation * it.inverse()).length());
            for (worst, value) in
                [(&mut report.joint_gap, gap), (&mut report.limit_excess, excess.to_degrees())]
            {
                if value > worst.0 {
                    *worst = (value, at);
                }
            }
        }
        RagdollReport { clip_angle: (2.0 * least_cosine.portable_acos()).to_degrees(), ..report }
    }
}
