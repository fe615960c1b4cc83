//! Which bones get a body. The others are merged into the body above them.

use crate::analysis::rig::{Anatomy, LimbPart, Role};
use crate::parts::{LimbKind, ObjectId};

const FEWEST: usize = 11;
const MOST: usize = 20;
/// The spine is cut in at most this many places.
const SPINE_CUTS: usize = 2;
/// Once there are enough bodies, a cut must be worth this much: its weight times the shorter piece, over the rig's size.
const LEAST_WORTH: f32 = 0.08;
/// With fewer points of skin, a piece has no shape to fit.
const LEAST_POINTS: usize = 8;

/// The hips first, and each after the one that it hangs from. The limbs and the head are cut off first, and then
/// whichever joint leaves the longest pieces.
pub(super) fn choose(anatomy: &Anatomy) -> Vec<ObjectId> {
    let mut chosen = Vec::from_iter(anatomy.roles.hips);
    let size = anatomy.bounds.size().max_element();
    loop {
        let cuts =
            anatomy.roles.joints().filter(|(_, bone)| !chosen.contains(bone)).filter_map(|(role, bone)| {
                let twin = matches!(role, Role::Limb { .. }).then(|| anatomy.opposite(bone)).flatten();
                let bones: Vec<_> =
                    [bone].into_iter().chain(twin.filter(|it| !chosen.contains(it))).collect();
                let worth =
                    weight(anatomy, role, &chosen) * shorter_piece(anatomy, role, bone, &chosen)? / size;
                (chosen.len() + bones.len() <= MOST && worth > 0.0).then_some((worth, bones))
            });
        match cuts.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((worth, bones)) if worth >= LEAST_WORTH || chosen.len() < FEWEST => chosen.extend(bones),
            _ => {
                return anatomy
                    .roles
                    .joints()
                    .map(|(_, bone)| bone)
                    .filter(|it| chosen.contains(it))
                    .collect();
            }
        }
    }
}

/// How much a fall shows a joint's bending.
fn weight(anatomy: &Anatomy, role: Role, chosen: &[ObjectId]) -> f32 {
    const ESSENTIAL: f32 = 100.0;
    let spine_cuts = anatomy.roles.spine.iter().filter(|it| chosen.contains(it)).count();
    match role {
        Role::Head | Role::Limb { part: LimbPart::Segment(0), .. } => ESSENTIAL,
        Role::Spine(_) if spine_cuts == 0 => 6.0,
        Role::Spine(_) if spine_cuts < SPINE_CUTS => 1.5,
        Role::Tail(0) => 3.0,
        Role::Neck(_) | Role::Tail(_) => 1.0,
        Role::Limb { limb, part } => match (anatomy.roles.limbs[limb].kind, part) {
            (LimbKind::Wing, LimbPart::Segment(_) | LimbPart::End) => 1.2,
            (_, LimbPart::Segment(_)) => 4.0,
            (LimbKind::Leg, LimbPart::End) => 2.0,
            (LimbKind::Arm, LimbPart::End) => 1.3,
            _ => 0.05,
        },
        Role::Hips | Role::Spine(_) | Role::Twist | Role::Helper => 0.0,
    }
}

/// The body that a bone is part of.
pub(super) fn host(anatomy: &Anatomy, bone: ObjectId, bodies: &[ObjectId]) -> Option<ObjectId> {
    std::iter::successors(Some(bone), |&it| anatomy.parent_role(it)).find(|it| bodies.contains(it))
}

/// Whether two roles are in one chain: the trunk, the tail or a limb.
pub(super) fn in_one_chain(a: Role, b: Role) -> bool {
    let chain = |role| match role {
        Role::Limb { limb, .. } => Some(Some(limb)),
        Role::Tail(_) => Some(None),
        _ => None,
    };
    chain(a) == chain(b)
}

/// Of the two that a cut at a bone would leave, in metres. `None` if either would have no skin.
fn shorter_piece(anatomy: &Anatomy, role: Role, bone: ObjectId, chosen: &[ObjectId]) -> Option<f32> {
    let (above, with_cut) = (host(anatomy, bone, chosen)?, [chosen, &[bone]].concat());
    let piece = |body: ObjectId| {
        let own: Vec<_> =
            anatomy.roles.joints().filter(|it| host(anatomy, it.1, &with_cut) == Some(body)).collect();
        let points: usize = own.iter().map(|it| anatomy.flesh(it.1).len()).sum();
        let chain = own.iter().filter(|it| in_one_chain(it.0, role));
        (points, chain.map(|it| anatomy.joint(it.1).distance(anatomy.tip(it.1))).sum::<f32>())
    };
    let [(upper_points, upper), (lower_points, lower)] = [above, bone].map(piece);
    let is_alongside = role != Role::Head && in_one_chain(anatomy.role(above)?, role);
    (upper_points.min(lower_points) >= LEAST_POINTS).then_some(if is_alongside {
        upper.min(lower)
    } else {
        lower
    })
}
