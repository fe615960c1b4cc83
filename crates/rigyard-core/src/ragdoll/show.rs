//! After the rigid step: writes a ragdoll's bodies into the pose.

use super::blend::{between, ease};
use super::state::RagdollState;
use crate::geometry::{Trs, affine};
use crate::skeleton::PoseBuffer;
use crate::{BoneTie, CollisionWorld, RagdollDef};

impl RagdollState {
    /// Says whether it has changed the pose.
    pub(super) fn show(
        &mut self,
        ragdoll: &RagdollDef,
        world: &CollisionWorld,
        pose: &mut PoseBuffer,
    ) -> bool {
        let rigs = &world.cooked().def.rigs;
        for (at, (def, build)) in ragdoll.members.iter().zip(&*self.builds).enumerate() {
            let (member, above) = Self::with_parent(&mut self.members, at);
            member.clip = pose.rigid(rigs, def.bone);
            member.bent = member.sampled.inv_mul(&member.clip);
            let mut local = if member.is_simulated() {
                let body = |at: usize| world.bodies()[ragdoll.members[at].body.0].pose;
                // A kinematic body was at its goal in the step, and has been moved to its bone since.
                let space = above
                    .zip(member.parent)
                    .map(|(above, (parent, _))| if above.is_simulated() { body(parent) } else { above.goal });
                space.map_or(body(at), |space| space.inv_mul(&body(at)))
            } else {
                let clip = member.local_clip(build, above);
                member.blend.map_or(clip, |blend| blend.toward(&clip))
            };
            local.rotation = local.rotation.normalize();
            member.local_posed = [member.local_posed[1], local];
            member.posed = [member.posed[1], above.map_or(local, |above| above.posed[1] * local)];
            if member.weight < 1.0 {
                let clip = above.map_or(member.clip, |above| above.clip.inv_mul(&member.clip));
                local = between(&clip, &local, ease(member.weight));
            }
            member.shown = above.map_or(local, |above| above.shown * local);
        }
        if self.members.iter().all(|member| member.is_idle()) {
            return false;
        }
        for &(bone, member, tie) in &ragdoll.bones {
            let member = &self.members[member];
            let relaxed = ease(member.relaxed) * ease(member.weight);
            let on_body = || affine(&member.clip.inverse()) * pose.world_from_bone(rigs, bone);
            let on_body = match tie {
                BoneTie::Carried => {
                    pose.relax(rigs, bone, relaxed);
                    continue;
                }
                BoneTie::Follower(rest) if relaxed > 0.0 => {
                    Trs::from_affine(&on_body()).lerp(&Trs::from_affine(&rest), relaxed).affine()
                }
                BoneTie::Own | BoneTie::Follower(_) => on_body(),
            };
            pose.place(rigs, bone, affine(&member.shown) * on_body);
        }
        true
    }
}
