//! What a ragdoll adds to its bodies and joints: drives, and the pairs that pass through each other.

use crate::parts::RagdollMode;
use crate::physics::freedoms::{AxisDrive, Freedoms, TWIST};
use crate::physics::{BodyIndex, CookedDef, JointDef, WorldDef, ragdoll};

/// Whether a body is of a ragdoll that starts on its clip, and so is kinematic.
pub(super) fn is_animated(def: &WorldDef, body: BodyIndex) -> bool {
    def.bodies[body.0]
        .ragdoll
        .is_some_and(|it| def.ragdolls[it.ragdoll].settings.mode == RagdollMode::Animated)
}

/// Gives a ragdoll's joint its drive, or its friction, on each axis that it turns about.
pub(super) fn add_drives(cooked: &CookedDef, joint: &JointDef, freedoms: &mut Freedoms) {
    let def = &cooked.def;
    let Some(place) = joint.near.body.and_then(|body| def.bodies[body.0].ragdoll) else { return };
    let own = &def.ragdolls[place.ragdoll];
    if own.members[place.member].parent.is_some_and(|(_, row)| def.joints[row] == *joint) {
        let drive: AxisDrive = ragdoll::starting_drive(cooked, own, place.member);
        for axis in TWIST..6 {
            freedoms.drives[axis] =
                freedoms.drives[axis].or(Some(drive).filter(|_| !freedoms.is_locked(axis)));
        }
    }
}

/// Each pair once.
pub(super) fn ignored_pairs(def: &WorldDef) -> impl Iterator<Item = [BodyIndex; 2]> {
    let pairs = def.ragdolls.iter().flat_map(|it| {
        it.members
            .iter()
            .enumerate()
            .flat_map(move |(at, a)| it.members[..at].iter().map(move |b| [a.body, b.body]))
    });
    pairs.filter(|pair| def.ragdoll_parts(pair[0], pair[1]) == Some(true))
}
