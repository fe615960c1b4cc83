//! Between bones, which may be scaled and mirrored, and the solver's links, which are rigid.

use glam::{Affine3A, Mat3, Quat};

use super::{BoneRef, LimbDef, Posing};
use crate::geometry::{Pose, Trs, affine, split_affine};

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
    /// The base and the links of a chain. Each bone is given as its transform, after the map from the
    /// space of that to the bone before; the first's goes to the world.
    pub fn chain(bones: impl IntoIterator<Item = (Affine3A, Trs)>) -> (Pose, Vec<Self>) {
        let (mut base, mut links) = (Pose::IDENTITY, Vec::<Self>::new());
        for (above_from_local, local) in bones {
            let before_from_local = match links.last() {
                Some(before) => Affine3A::from_mat3(before.stretch) * above_from_local,
                None => {
                    let (pose, stretch) = split_affine(&above_from_local);
                    base = pose;
                    Affine3A::from_mat3(stretch)
                }
            };
            let (pose, stretch) = split_affine(&(before_from_local * local.affine()));
            links.push(Self { pose, stretch, before_from_local });
        }
        (base, links)
    }
}

impl Posing<'_> {
    /// A limb as the clips have it. Its base is shifted by as much as they move its root.
    pub fn clip_links(&self, limb: &LimbDef) -> (Pose, Vec<RigidLink>) {
        let bone = |(link, &bone): (usize, &BoneRef)| {
            let above =
                if link == 0 { self.world_from_local(bone) } else { self.bone(bone).above_from_local };
            (above, self.local.bones[bone.0])
        };
        let (base, links) = RigidLink::chain(limb.bones.iter().enumerate().map(bone));
        let shift = base.rotation * (links[0].pose.translation - limb.chain.root());
        (base.append_translation(shift), links)
    }

    /// Turns a limb's bones as its solver says, and takes its followers along.
    pub fn bend(&mut self, limb: &LimbDef, rotations: &[Quat]) {
        let weight = limb.settings.weight;
        if weight == 0.0 || rotations.is_empty() {
            return;
        }
        let (_, links) = self.clip_links(limb);
        for (index, (link, &rotation)) in links.iter().zip(rotations).enumerate() {
            // The solver knows only the rest lengths, so a clip's stretch fades as the limb takes over.
            let rest = if index == 0 { link.pose.translation } else { limb.links[index].offset };
            let pose = Pose::from_parts(link.pose.translation.lerp(rest, weight), rotation);
            let local = link.before_from_local.inverse() * affine(&pose) * Affine3A::from_mat3(link.stretch);
            self.replace(limb.bones[index], local);
        }
        self.refresh_under(limb.root());
        self.lead_followers(limb);
    }

    /// A follower keeps the place beside the tip that the clips give it.
    fn lead_followers(&mut self, limb: &LimbDef) {
        let rigid = |bones: &[Affine3A]| split_affine(&bones[limb.tip().0]).0;
        let moved = affine(&(rigid(&self.world_from_bones) * rigid(self.unbent()).inverse()));
        for &follower in &limb.followers {
            self.replace(
                follower,
                self.world_from_local(follower).inverse() * moved * self.unbent()[follower.0],
            );
            self.refresh_under(follower);
        }
    }
}
