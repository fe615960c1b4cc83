//! Shares a ragdoll's mass among its bodies, and conditions their inertia.
//!
//! Rapier solves a limit or a motor against the inertia of its own two bodies. One that is tiny beside the load on the
//! joint would take hundreds of substeps to hold.

use glam::Vec3;
use parry3d::mass_properties::MassProperties;

use crate::{RagdollDef, WorldDef};

/// A body is at least as hard to turn as this share of its mass would be at its farthest joint. Lower, and a
/// thin limb whips past its limits; higher, and limbs swing as if they were longer.
const OWN_SHARE: f32 = 0.5;
/// It also has this share of the inertia of all that hangs from it. Lower, and a powered spine wobbles.
const LOAD_SHARE: f32 = 0.06;

/// `shapes` has what each member's shapes add up to.
pub(super) fn share(
    def: &WorldDef,
    ragdoll: &RagdollDef,
    mut shapes: Vec<MassProperties>,
) -> Vec<MassProperties> {
    let scale = ragdoll.settings.mass / shapes.iter().map(MassProperties::mass).sum::<f32>();
    shapes.iter_mut().for_each(|it| it.set_mass(it.mass() * scale, true));
    let members = &ragdoll.members;
    let centre = |at: usize| def.bodies[members[at].body.0].pose * shapes[at].local_com;
    let conditioned = |at: usize| {
        let ties =
            members.iter().enumerate().filter_map(|(own, it)| it.parent.filter(|it| own == at || it.0 == at));
        let lever = ties
            .map(|(_, row)| def.joints[row].near.pose.translation.distance(centre(at)))
            .fold(0.0, f32::max);
        let under = (at..members.len()).filter(|&it| ragdoll.is_under(it, at));
        let load: f32 = under.map(|it| shapes[it].mass() * centre(it).distance_squared(centre(at))).sum();
        let least = (OWN_SHARE * shapes[at].mass() * lever * lever).max(LOAD_SHARE * load);
        let moments = shapes[at].principal_inertia().max(Vec3::splat(least));
        MassProperties { inv_principal_inertia: moments.recip(), ..shapes[at] }
    };
    (0..members.len()).map(conditioned).collect()
}
