//! Finds roles from a skeleton's shape. The trunk is what lies on the midline, a leg is a branch beside it whose
//! skin comes down to the ground, and an arm is another long one. Names only break ties.

use glam::Vec3;

use super::limb_shape::{Branch, LimbShape};
use super::skeleton::{Skeleton, greatest};
use crate::parts::{LimbKind, Rig, RigLimb, Side};

/// A leg's skin comes within this share of the rig's height from its lowest point.
const NEAR_GROUND: f32 = 0.2;
/// It also comes within this share of the lowest leg's, which a skirt does not.
const AS_LOW: f32 = 0.1;
/// A branch shorter than this share of the longest leg is a claw or a feeler.
const SHORTEST_LEG: f32 = 0.45;
/// An arm is at least this share of the rig's height.
const SHORTEST_ARM: f32 = 0.18;

pub(super) fn roles(skeleton: &Skeleton) -> Rig {
    let (legs, others) = legs(skeleton, branches(skeleton));
    let front = front(skeleton, &legs);
    let column = column(skeleton, front);
    let (arms, others) = arms(skeleton, others, &column, &legs);
    let limbs: Vec<_> = legs.into_iter().map(|leg| (LimbKind::Leg, leg)).chain(arms).collect();

    let ids = |bones: &[usize]| bones.iter().map(|&at| skeleton.joints[at].id).collect::<Vec<_>>();
    let shoulders = limbs.iter().filter_map(|(_, limb)| place_on(skeleton, &column, limb)).max().unwrap_or(0);
    let forks = |&nth: &usize| skeleton.joints[column[nth]].children.len() > 1;
    let is_named = |&nth: &usize| skeleton.joints[column[nth]].words.has(&["head"]);
    let head = (1..column.len()).find(is_named).or_else(|| (shoulders + 1..column.len()).find(forks));
    let head = head.or(Some(column.len() - 1).filter(|&last| last > shoulders));
    let end = head.unwrap_or(column.len());
    // With no arms to mark the shoulders, the neck is the last bone.
    let neck = if shoulders == 0 { (end - 1).max(2) } else { shoulders + 1 }.min(end);
    let mut rig = Rig {
        hips: Some(skeleton.joints[column[0]].id),
        spine: ids(&column[1..neck]),
        neck: ids(&column[neck..end]),
        head: head.map(|nth| skeleton.joints[column[nth]].id),
        tail: ids(&tail(skeleton, &column, &limbs, front)),
        ..Rig::default()
    };

    let left = Vec3::Y.cross(front).dot(skeleton.across);
    let side = |limb: &Branch| if skeleton.offset(limb.tip) * left > 0.0 { Side::Left } else { Side::Right };
    let mut limbs: Vec<_> = limbs.into_iter().map(|(kind, limb)| (kind, side(&limb), limb)).collect();
    limbs.sort_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(b.2.tip.dot(front).total_cmp(&a.2.tip.dot(front))));
    for (nth, (kind, side, branch)) in limbs.iter().enumerate() {
        let LimbShape { girdle, segments, end, toe, twists, helpers } =
            branch.clone().divide(skeleton, *kind);
        let [girdle, end, toe] = [girdle, end, toe].map(|it| it.map(|at| skeleton.joints[at].id));
        let follows = |claw: &&Branch| {
            let gap = |nth: usize| limbs[nth].2.tip.distance(claw.point(skeleton, 0));
            skeleton.joints[claw.bones[0]].parent != skeleton.joints[claw.bones[0]].above
                && greatest(0..limbs.len(), |nth| -gap(nth)) == Some(nth)
                && gap(nth) < branch.length_from(skeleton, 0) * SHORTEST_LEG
        };
        let followers = others.iter().filter(follows).map(|claw| skeleton.joints[claw.bones[0]].id).collect();
        rig.limbs.push(RigLimb {
            kind: *kind,
            side: *side,
            girdle,
            segments: ids(&segments),
            end,
            toe,
            followers,
        });
        rig.twists.extend(ids(&twists));
        rig.helpers.extend(ids(&helpers));
    }
    rig
}

/// The branches that leave the midline. One that soon forks into several as long, as a spider's may, is each of those.
fn branches(skeleton: &Skeleton) -> Vec<Branch> {
    let (mut found, mut open) = (Vec::new(), skeleton.joints[skeleton.root].children.clone());
    while let Some(top) = open.pop() {
        let joint = &skeleton.joints[top];
        if joint.words.is_accessory() {
            continue;
        }
        if skeleton.is_central(top) {
            open.extend(&joint.children);
            continue;
        }
        let branch = Branch::of(skeleton, top);
        let is_long = |&&child: &&usize| {
            Branch::of(skeleton, child).length_from(skeleton, 0) > branch.length_from(skeleton, 0) * 0.6
        };
        match joint.children.iter().filter(is_long).count() {
            0 | 1 => found.push(branch),
            _ => open.extend(&joint.children),
        }
    }
    found.sort_by_key(|branch| branch.bones[0]);
    found
}

/// The legs, and the other branches.
fn legs(skeleton: &Skeleton, branches: Vec<Branch>) -> (Vec<Branch>, Vec<Branch>) {
    let tall = skeleton.bounds.size().y;
    let low =
        |it: &Branch| skeleton.skin_under(it.bones[0]).map(|at| skeleton.height(at)).fold(tall, f32::min);
    let length = |it: &Branch| it.length_from(skeleton, 0);
    let grounded = branches.iter().filter(|it| low(it) < tall * NEAR_GROUND);
    let longest = grounded.clone().map(length).fold(f32::EPSILON, f32::max);
    let long = grounded.filter(|it| length(it) >= longest * SHORTEST_LEG);
    let lowest = long.clone().map(low).fold(tall, f32::min);
    let standing: Vec<_> = long.filter(|it| low(it) <= lowest + tall * AS_LOW).collect();
    // A long arm or a coat's tail hangs beside a leg, and ends higher.
    let hangs_beside = |it: &Branch, leg: &Branch| {
        skeleton.offset(it.tip) * skeleton.offset(leg.tip) > 0.0
            && !leg.sprawls(skeleton)
            && low(it) > low(leg) + tall * 0.02
            && (it.point(skeleton, 0) - leg.point(skeleton, 0)).with_y(0.0).length() < length(leg) * 0.4
    };
    let is_leg = |it: &&&Branch| !standing.iter().any(|leg| hangs_beside(it, leg));
    let tops: Vec<_> = standing.iter().filter(is_leg).map(|it| it.bones[0]).collect();
    branches.into_iter().partition(|it| tops.len() > 1 && tops.contains(&it.bones[0]))
}

/// The way that it faces, by its head, else its toes, else its names, else as glTF has it.
fn front(skeleton: &Skeleton, legs: &[Branch]) -> Vec3 {
    let ahead = skeleton.across.cross(Vec3::Y).abs();
    let by_head = || {
        let head = skeleton.body().find(|&at| skeleton.joints[at].words.has(&["head"]))?;
        let line = skeleton.joints[head].at - skeleton.joints[skeleton.root].at;
        Some(line.dot(ahead)).filter(|it| it.abs() > line.y.abs() * 0.5)
    };
    let by_toes = || {
        let toes = |leg: &Branch| {
            let foot = leg.clone().divide(skeleton, LimbKind::Leg).end?;
            Some(
                (skeleton.centroid(foot) - skeleton.joints[foot].at).dot(ahead)
                    / leg.length_from(skeleton, 0),
            )
        };
        Some(legs.iter().filter_map(toes).sum::<f32>()).filter(|it| it.abs() > legs.len() as f32 * 0.01)
    };
    let by_sides = || {
        let vote = |at: usize| {
            Some(skeleton.joints[at].words.side()?.sign() * skeleton.offset(skeleton.joints[at].at))
        };
        let left = skeleton.across * skeleton.body().filter_map(vote).sum::<f32>();
        Some(left.cross(Vec3::Y).dot(ahead)).filter(|&it| it != 0.0)
    };
    ahead * by_head().or_else(by_toes).or_else(by_sides).unwrap_or(1.0).signum()
}

/// The trunk, from the hips up and forward for as long as much of the body lies that way.
fn column(skeleton: &Skeleton, front: Vec3) -> Vec<usize> {
    let is_head = |&at: &usize| skeleton.joints[at].words.has(&["head"]) && skeleton.is_central(at);
    if let Some(head) = skeleton.under(skeleton.root).into_iter().skip(1).find(is_head) {
        let mut column: Vec<_> = skeleton.lineage(head).collect();
        column.reverse();
        return column;
    }
    let next = |&at: &usize| {
        let (joint, amount) = (&skeleton.joints[at], |top| skeleton.skin_under(top).count() as f32);
        let leads_on = |&child: &usize| {
            skeleton.is_central(child)
                && !skeleton.joints[child].words.is_accessory()
                && (skeleton.centroid(child) - joint.at).dot(front + Vec3::Y) > 0.0
                && amount(child) > joint.skin.len() as f32 * 0.1
        };
        greatest(joint.children.iter().copied().filter(leads_on), amount)
    };
    std::iter::successors(Some(skeleton.root), next).collect()
}

/// How far up the trunk a branch hangs.
fn place_on(skeleton: &Skeleton, column: &[usize], branch: &Branch) -> Option<usize> {
    skeleton.lineage(branch.bones[0]).find_map(|at| column.iter().position(|&it| it == at))
}

/// The arms and wings, and the other branches. Beyond the heaviest pair, only what is named so counts.
fn arms(
    skeleton: &Skeleton,
    branches: Vec<Branch>,
    column: &[usize],
    legs: &[Branch],
) -> (Vec<(LimbKind, Branch)>, Vec<Branch>) {
    let longest_leg = legs.iter().map(|leg| leg.length_from(skeleton, 0)).fold(0.0, f32::max);
    let least = (skeleton.bounds.size().y * SHORTEST_ARM).max(longest_leg * SHORTEST_LEG);
    let is_named = |it: &Branch, words| it.bones.iter().any(|&at| skeleton.joints[at].words.has(words));
    let may_be = |it: &&Branch| {
        let head = (column.len() > 1).then(|| column.len() - 1);
        it.length_from(skeleton, 0) > least
            && place_on(skeleton, column, it) != head
            && !is_named(it, &["tail"])
    };
    let heaviest = [1.0, -1.0].map(|side| {
        let beside = branches.iter().filter(may_be).filter(|it| skeleton.offset(it.tip) * side > 0.0);
        greatest(beside, |it| skeleton.skin_under(it.bones[0]).count() as f32).map(|it| it.bones[0])
    });
    let is_arm = |it: &Branch| {
        may_be(&it) && (heaviest.contains(&Some(it.bones[0])) || is_named(it, &["arm", "hand", "wing"]))
    };
    let kind = |it: &Branch| {
        let is_vast = legs.len() > 2 && it.length_from(skeleton, 0) > longest_leg * 1.5;
        if is_vast || is_named(it, &["wing"]) { LimbKind::Wing } else { LimbKind::Arm }
    };
    let (arms, others): (Vec<_>, Vec<_>) = branches.iter().cloned().partition(is_arm);
    (arms.into_iter().map(|arm| (kind(&arm), arm)).collect(), others)
}

/// The branch of the hips that leads farthest back, if it goes more back than down or is named as a tail.
fn tail(skeleton: &Skeleton, column: &[usize], limbs: &[(LimbKind, Branch)], front: Vec3) -> Vec<usize> {
    let line = |top: usize| skeleton.centroid(top) - skeleton.joints[top].at;
    let may_be = |&top: &usize| {
        let (words, under) = (&skeleton.joints[top].words, skeleton.under(top));
        let leads_back = skeleton.is_central(top) && -line(top).dot(front) > line(top).y.abs() * 0.6;
        let is_taken = column.contains(&top) || limbs.iter().any(|(_, limb)| under.contains(&limb.bones[0]));
        !is_taken && !words.is_accessory() && (leads_back || words.has(&["tail"]))
    };
    let children = column.iter().take(2).flat_map(|&at| &skeleton.joints[at].children).copied();
    greatest(children.filter(may_be), |top| line(top).length())
        .map_or(Vec::new(), |top| skeleton.longest_path(top))
}

/// The way that a rig with these roles faces. Its limbs' sides say, so that a correction turns it round.
pub(super) fn facing(skeleton: &Skeleton, rig: &Rig) -> Vec3 {
    let vote = |limb: &RigLimb| {
        let root = skeleton.joints.iter().position(|joint| limb.segments.first() == Some(&joint.id))?;
        Some(skeleton.offset(skeleton.centroid(root)) * limb.side.sign())
    };
    let left = skeleton.across * rig.limbs.iter().filter_map(vote).sum::<f32>();
    left.cross(Vec3::Y).try_normalize().unwrap_or_else(|| front(skeleton, &[]))
}
