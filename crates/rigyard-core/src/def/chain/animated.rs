//! A chain as a clip has it. A clip may turn a joint beyond its limits or off its hinge, and may stretch a link.

use glam::{Quat, Vec3};

use super::joint::JointCoords;
use super::links::Chain;

impl Chain {
    /// Makes this copy of `rest` take a share of what the joints' coordinates cannot say of a clip. With all of
    /// it, `config` gives the clip's own pose. `rotations` are the clip's from rest, and `offsets` its joints'
    /// positions, each in the link before it.
    pub(crate) fn follow_clip(
        &mut self,
        rest: &Self,
        rotations: &[Quat],
        config: &[JointCoords],
        offsets: &[Vec3],
        share: f32,
    ) {
        for (index, (link, rest)) in self.links.iter_mut().zip(&rest.links).enumerate() {
            let beyond = rotations[index] * rest.joint.rotation(config[index]).inverse();
            link.rest = (rest.rest * Quat::IDENTITY.slerp(beyond, share)).normalize();
            let next = offsets.get(index + 1).filter(|next| rest.length > 0.0 && next.length().is_normal());
            link.to_next = next.map_or(rest.to_next, |&next| rest.to_next.lerp(next, share));
            link.length = link.to_next.length();
        }
    }
}
