//! Inertia conditioning: makes the slender links of a chain or a limb harder to twist.
//!
//! Rapier keeps a body's inertia in the world's axes for a whole tick. Once a slender link has turned a
//! little, its joints' torques meet the small moment about where its length was, and spin it up out of nothing,
//! at any number of substeps. How it swings is not changed by this.

use glam::Vec3;
use rapier3d::prelude::{MassProperties, PhysicsWorld, RigidBodyHandle};

use super::link::RAIL;
use crate::rigid::portable::portable_mass;

/// A link's moment about its length is raised to this share of the next. At a quarter, a whip still gains energy.
const LEAST_SHARE: f32 = 0.5;
/// Its joints are within this many radii of gyration of its long axis.
const NEAR_AXIS: f32 = 2.0;
/// A hinge whose axis is within this cosine of a body's length makes it a shaft, which is left as it is.
const ALONG: f32 = 0.5;

/// Gives the mass properties that it had, if it is a slender link.
pub(super) fn condition(rapier: &mut PhysicsWorld, body: RigidBodyHandle) -> Option<MassProperties> {
    let own = rapier.bodies[body].mass_properties().local_mprops;
    let mut moments = own.principal_inertia();
    let long = moments.min_position();
    let least = moments[(long + 1) % 3].min(moments[(long + 2) % 3]) * LEAST_SHARE;
    let (length, radius) =
        (own.principal_inertia_local_frame * Vec3::AXES[long], (moments[long] * own.inv_mass).sqrt());
    let mut swings = false;
    for (first, .., joint) in rapier.impulse_joints.attached_joints(body) {
        let (data, free) = (&joint.data, (!joint.data.locked_axes.bits() >> 3) & 7);
        if data.locked_axes.is_empty() || data.user_data == RAIL {
            continue;
        }
        let frame = if first == body { data.local_frame1 } else { data.local_frame2 };
        let is_off_axis = (frame.translation - own.local_com).cross(length).length() > radius * NEAR_AXIS;
        let hinge =
            free.is_power_of_two().then(|| frame.rotation * Vec3::AXES[free.trailing_zeros() as usize]);
        if is_off_axis || hinge.is_some_and(|axis| axis.dot(length).abs() > ALONG) {
            return None;
        }
        swings |= free != 0;
    }
    (swings && moments[long] < least).then(|| {
        moments[long] = least;
        set(rapier, body, MassProperties { inv_principal_inertia: moments.recip(), ..own });
        own
    })
}

pub(super) fn set(rapier: &mut PhysicsWorld, body: RigidBodyHandle, mass: MassProperties) {
    let body = &mut rapier.bodies[body];
    body.set_additional_mass_properties(portable_mass(mass), false);
    body.recompute_mass_properties_from_colliders(&rapier.colliders);
}
