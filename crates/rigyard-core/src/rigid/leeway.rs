//! Lets a ragdoll's bodies overlap where its clip has them overlap.
//!
//! Shapes only roughly fit a skin, so a clip sinks its feet into the floor and its arms into its sides. Contacts
//! that resisted that would drag a powered ragdoll off its clip, and throw one that goes limp.

use glam::Vec3;
use rapier3d::prelude::SolverContact;

use crate::geometry::Pose;

/// A surface is a floor if its normal is within this cosine of up.
const FLOOR: f32 = 0.5;
/// The share of the floor's leeway that is left clear round the clip's pose, so that it does not rub.
const CLEARANCE: f32 = 0.075;
/// Two bodies of one ragdoll have this many times the floor's leeway.
const OWN: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) enum Leeway {
    /// It follows a goal.
    Goal {
        /// From where it is to its goal, at the start of the tick and at the end.
        shifts: [Pose; 2],
        /// How deep it may follow that into a floor, in metres.
        depth: f32,
        /// Whether something but the floor bears its weight.
        is_supported: bool,
    },
    /// It has just gone limp, and only this share of an overlap pushes it out.
    Easing(f32),
}

/// What the first side of a contact is to the second.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    SameRagdoll,
    /// One of them is not dynamic.
    Firm,
    Loose,
}

/// `normal` points from the first side to the second.
pub(super) fn allow(
    leeways: [Option<&Leeway>; 2],
    relation: Relation,
    normal: Vec3,
    contacts: &mut [SolverContact],
) {
    const STILL: [Pose; 2] = [Pose::IDENTITY; 2];
    let is_floor = |up: f32| relation == Relation::Firm && up > FLOOR;
    let (shifts, depth, most) = match leeways {
        [Some(&Leeway::Easing(share)), _] | [_, Some(&Leeway::Easing(share))] => {
            return contacts.iter_mut().for_each(|it| it.dist = it.dist.max(it.dist * share));
        }
        [Some(&Leeway::Goal { shifts: a, depth, .. }), Some(&Leeway::Goal { shifts: b, .. })]
            if relation == Relation::SameRagdoll =>
        {
            ([a, b], depth, depth * OWN)
        }
        [Some(&Leeway::Goal { shifts, depth, is_supported: true }), None] if is_floor(-normal.y) => {
            ([shifts, STILL], depth, depth)
        }
        [None, Some(&Leeway::Goal { shifts, depth, is_supported: true })] if is_floor(normal.y) => {
            ([STILL, shifts], depth, depth)
        }
        _ => return,
    };
    for contact in contacts {
        let opening = |end: usize| {
            let [a, b] =
                [(0, contact.anchor1), (1, contact.anchor2)].map(|(side, at)| shifts[side][end] * at - at);
            (b - a).dot(normal)
        };
        let at_goal = contact.dist + opening(0).min(opening(1));
        contact.dist += (depth * CLEARANCE - at_goal).clamp(0.0, most);
    }
}
