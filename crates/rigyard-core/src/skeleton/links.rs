//! Between bones, which may be scaled and mirrored, and the solver's links, which are rigid.

use arrayvec::ArrayVec;
use glam::{Affine3A, Mat3, Quat};

use super::PoseBuffer;
use super::twist::twist_before_hinge;
use crate::def::chain::MAX_LINKS;
use crate::geometry::{Pose, Trs, affine, rigid_part, split_affine};
use crate::{BoneRef, LimbDef, RigsDef};

/// A bone with all the scale above it and on it drawn out.
#[derive(Clone, Copy, Debug)]
pub struct RigidLink {
    /// In the rigid axes of the link before it, in metres.
    pub pose: Pose,
    /// From the bone's own units to its rigid axes.
    pub stretch: Mat3,
    /// From the space of the bone's transform to the rigid axes of the link before it.
    before_from_local: Affine3A,
}

impl RigidLink {
    /// Adds the links of a chain to `links`, and gives its base. Each bone is given as its transform, after the
    /// map from the space of that transform to the bone before. The first's map goes to the space of the base.
    pub fn chain(bones: impl IntoIterator<Item = (Affine3A, Trs)>, links: &mut impl Extend<Self>) -> Pose {
        let (mut base, mut stretch_before) = (Pose::IDENTITY, None);
        for (above_from_local, local) in bones {
            let before_from_local = match stretch_before {
                Some(stretch) => Affine3A::from_mat3(stretch) * above_from_local,
                None => {
                    let (pose, stretch) = split_affine(&above_from_local);
                    base = pose;
                    Affine3A::from_mat3(stretch)
                }
            };
            let (pose, stretch) = split_affine(&(before_from_local * local.affine()));
            links.extend([Self { pose, stretch, before_from_local }]);
            stretch_before = Some(stretch);
        }
        base
    }

    /// Turns the link's rigid axes, and leaves its bone where it is.
    fn turn_axes(&mut self, turn: Quat) {
        self.pose.rotation *= turn;
        self.stretch = Mat3::from_quat(turn.inverse()) * self.stretch;
    }

    /// Leaves the link where it is when the axes of the link before it turn.
    fn turn_axes_before(&mut self, turn: Quat) {
        self.pose = Pose::from_rotation(turn.inverse()) * self.pose;
        self.before_from_local = Affine3A::from_quat(turn.inverse()) * self.before_from_local;
    }
}

impl PoseBuffer {
    /// A limb as the clips have it. Its base is in the world, and is shifted by as much as they move its root.
    pub(crate) fn clip_links(
        &self,
        rigs: &RigsDef,
        limb: &LimbDef,
    ) -> (Pose, ArrayVec<RigidLink, MAX_LINKS>) {
        let bone = |(link, &bone): (usize, &BoneRef)| {
            let above = if link == 0 {
                self.carrier_from_local(rigs, bone)
            } else {
                self.link_from_local(rigs, limb.bones[link - 1], bone)
            };
            (above, self.local.bones[bone.0])
        };
        let mut links = ArrayVec::new();
        let base = RigidLink::chain(limb.bones.iter().enumerate().map(bone), &mut links);
        for link in (1..links.len())
            .filter(|&link| rigs.bones[limb.bones[link].0].parent != Some(limb.bones[link - 1]))
        {
            let turn = twist_before_hinge(&limb.links[link], links[link].pose.rotation);
            links[link - 1].turn_axes(turn);
            links[link].turn_axes_before(turn);
        }
        let base = base.prepend_translation(links[0].pose.translation - limb.chain.root());
        (self.carrier(rigs.bones[limb.root().0].carrier) * base, links)
    }

    /// Turns a limb's bones as its solver says, and takes its followers along. `weight` is how far it has
    /// taken over from the clips.
    pub(crate) fn bend(&mut self, rigs: &RigsDef, limb: &LimbDef, rotations: &[Quat], weight: f32) {
        if rotations.is_empty() {
            return;
        }
        let (_, links) = self.clip_links(rigs, limb);
        for (index, (link, &rotation)) in links.iter().zip(rotations).enumerate() {
            // The solver knows only the rest lengths, so a clip's stretch fades as the limb takes over.
            let rest = if index == 0 { link.pose.translation } else { limb.links[index].offset };
            let pose = Pose::from_parts(link.pose.translation.lerp(rest, weight), rotation);
            let local = link.before_from_local.inverse() * affine(&pose) * Affine3A::from_mat3(link.stretch);
            self.replace(limb.bones[index], local);
        }
        limb.twists
            .iter()
            .for_each(|twist| self.replace(twist.bone, self.local.bones[twist.bone.0].affine()));
        self.refresh_under(rigs, limb.root());
        self.share_twist(rigs, limb, |link| [links[link].pose.rotation, rotations[link]]);
        limb.followers.iter().for_each(|&follower| self.lead(rigs, limb.tip(), follower));
    }

    /// Gives a limb's bones back to the clips.
    pub(crate) fn unbend(&mut self, rigs: &RigsDef, limb: &LimbDef) {
        let twists = limb.twists.iter().map(|twist| &twist.bone);
        for &bone in limb.bones.iter().chain(twists).chain(&limb.followers) {
            self.replace(bone, self.local.bones[bone.0].affine());
        }
        limb.bones[..1].iter().chain(&limb.followers).for_each(|&top| self.refresh_under(rigs, top));
    }

    /// A follower keeps the place beside the tip that the clips give it.
    fn lead(&mut self, rigs: &RigsDef, tip: BoneRef, follower: BoneRef) {
        let moved = affine(&(self.rigid(rigs, tip) * rigid_part(&self.unbent(rigs, tip)).inverse()));
        let world_from_local =
            self.world_from_carrier(rigs, follower) * self.carrier_from_local(rigs, follower);
        self.replace(follower, world_from_local.inverse() * moved * self.unbent(rigs, follower));
        self.refresh_under(rigs, follower);
    }
}
