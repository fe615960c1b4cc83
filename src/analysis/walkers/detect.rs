//! Finds legs by their shape, and not by their names: a leg is a branch of the skeleton that keeps to
//! one side of the body and whose skin comes down to the ground.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{LegPlan, Proposal};
use crate::analysis::fit::{flesh, girth};
use crate::geometry::{Bounds, split_affine};
use crate::parts::ObjectId;
use crate::sim::{LEAST_LEGS, Scene};

/// A leg's skin comes within this share of the rig's height from its lowest point.
const NEAR_GROUND: f32 = 0.2;
/// The middle of a bone's skin is off the body's midline by this share of the rig's width.
const OFF_CENTRE: f32 = 0.04;
/// A branch shorter than this share of the longest is a claw, and not a leg.
const SHORTEST_LEG: f32 = 0.45;
/// The first joint that is lower than this share of the hip's height is the ankle. One from which toes
/// point forward may be higher.
const ANKLE_HEIGHT: f32 = 0.22;
/// A leg is at least this thick, and at most this, as shares of its length.
const THICKNESS: [f32; 2] = [0.02, 0.08];

struct Rig<'a> {
    scene: &'a Scene,
    /// In the proposal's axes, as are the joints.
    flesh: BTreeMap<usize, Vec<Vec3>>,
    joint: &'a dyn Fn(usize) -> Vec3,
    bounds: Bounds,
}

/// For the model that an object is, or is part of.
pub(crate) fn propose(scene: &Scene, id: ObjectId) -> Result<Proposal, String> {
    let node = scene.node(id).ok_or("The model is no longer in the scene")?;
    let object = node.origin.as_ref().map_or(id, |origin| origin.instance);
    let (top, name) =
        (scene.index_of(object).ok_or("The model is no longer in the scene")?, scene.name(object));
    let (pose, under) = (split_affine(&scene.nodes[top].world_from_object).0, top..scene.nodes[top].end);
    let mut flesh = flesh(scene, |at| under.contains(&at) && scene.nodes[at].is_joint);
    flesh.retain(|_, skin| !skin.is_empty());
    flesh.values_mut().flatten().for_each(|point| *point = pose.inverse_transform_point(*point));
    let bounds = Bounds::of(flesh.values().flatten().copied()).non_empty();
    let bounds = bounds.ok_or_else(|| format!("{name:?} has no skinned mesh to find legs in"))?;
    let joint =
        |at: usize| pose.inverse_transform_point(scene.nodes[at].world_from_object.translation.into());
    let rig = Rig { scene, flesh, joint: &joint, bounds };

    let mut branches = Vec::new();
    let mut at = top + 1;
    while at < under.end {
        if scene.nodes[at].is_joint && rig.is_low_branch(at) {
            branches.push((at, rig.leg(at)));
            at = scene.nodes[at].end;
        } else {
            at += 1;
        }
    }
    let length = |leg: &Option<LegPlan>| leg.as_ref().map_or(0.0, LegPlan::reach);
    let longest = branches.iter().map(|(_, leg)| length(leg)).fold(f32::EPSILON, f32::max);
    let in_branch = |at: usize| branches.iter().any(|&(root, _)| (root..scene.nodes[root].end).contains(&at));
    let trunk = Bounds::of(rig.flesh.iter().filter(|(at, _)| !in_branch(**at)).flat_map(|it| it.1).copied());
    let (legs, claws): (Vec<_>, Vec<_>) =
        branches.into_iter().partition(|it| length(&it.1) >= longest * SHORTEST_LEG);
    let mut legs: Vec<_> = legs.into_iter().filter_map(|(_, leg)| leg).collect();
    if legs.len() < LEAST_LEGS {
        return Err(format!(
            "Found no pair of legs in {name:?}. It should stand on its feet and face +Z. Or make each leg a \
             limb yourself, give it a leg part, and put it under a character with a walker part"
        ));
    }
    for (claw, _) in claws {
        let distance = |leg: &&mut LegPlan| leg.tip().distance(joint(claw));
        let nearest = legs.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(leg) = nearest.filter(|leg| distance(leg) < leg.reach() * SHORTEST_LEG) {
            leg.followers.push(scene.nodes[claw].object.id);
            rig.lengthen(leg, claw);
        }
    }
    legs.sort_by(|a, b| (b.tip().x > 0.0).cmp(&(a.tip().x > 0.0)).then(b.hip().z.total_cmp(&a.hip().z)));
    Ok(Proposal { object, legs, trunk: trunk.non_empty().unwrap_or(bounds) })
}

impl Rig<'_> {
    fn skins(&self, root: usize) -> impl Iterator<Item = &Vec<Vec3>> {
        self.flesh.range(root..self.scene.nodes[root].end).map(|(_, skin)| skin)
    }

    fn is_low_branch(&self, root: usize) -> bool {
        let (size, middle) = (self.bounds.size(), self.bounds.centre().x);
        let off =
            |skin: &Vec<Vec3>| skin.iter().map(|point| point.x - middle).sum::<f32>() / skin.len() as f32;
        let keeps_to = |side: f32| self.skins(root).all(|skin| off(skin) * side > size.x * OFF_CENTRE);
        let is_low = |point: &Vec3| point.y < self.bounds.min.y + size.y * NEAR_GROUND;
        (keeps_to(1.0) || keeps_to(-1.0)) && self.skins(root).flatten().any(is_low)
    }

    /// From a branch's root until it forks into toes.
    fn path(&self, root: usize) -> Vec<usize> {
        let nodes = &self.scene.nodes;
        let next = |&at: &usize| {
            let children = (at + 1..nodes[at].end).filter(|&child| nodes[child].parent == Some(at));
            let children: Vec<_> =
                children.filter(|&it| nodes[it].is_joint && self.skins(it).next().is_some()).collect();
            // A twist bone forks off the leg too, but has nothing under it.
            let mut long = children.iter().filter(|&&it| children.len() == 1 || self.skins(it).count() > 1);
            long.next().copied().filter(|_| long.next().is_none())
        };
        std::iter::successors(Some(root), next).collect()
    }

    fn leg(&self, root: usize) -> Option<LegPlan> {
        let mut path = self.path(root);
        let height = |at: usize| (self.joint)(at).y - self.bounds.min.y;
        let is_ankle = |nth: &usize| {
            let toes =
                path.get(nth + 1).map_or(Vec3::ZERO, |&next| (self.joint)(next) - (self.joint)(path[*nth]));
            height(path[*nth]) < height(root) * ANKLE_HEIGHT * if toes.z > -toes.y * 0.7 { 1.6 } else { 1.0 }
        };
        let ankle = (0..path.len()).find(is_ankle).filter(|&nth| nth >= 2);
        path.truncate(ankle.map_or(path.len(), |nth| nth + 1));
        let last = *path.last().filter(|_| path.len() >= 2)?;
        let mut points: Vec<_> = path.iter().map(|&at| (self.joint)(at)).collect();
        let (joint, skin) =
            (points[points.len() - 1], self.skins(last).flatten().copied().collect::<Vec<_>>());
        if ankle.is_none() {
            let axis = skin.iter().map(|&point| point - joint).sum::<Vec3>().try_normalize()?;
            let along = |point: &Vec3| (*point - joint).dot(axis);
            let length = skin.iter().map(along).fold(0.0, f32::max);
            let end: Vec<_> = skin.iter().filter(|point| along(point) > length * 0.9).collect();
            let end = end.iter().copied().sum::<Vec3>() / end.len().max(1) as f32 - joint;
            points.push(joint + end * length / end.dot(axis).max(f32::EPSILON));
        }
        let girth_of = |(at, ends): (&usize, &[Vec3])| {
            girth(self.flesh.get(at)?, ends[0], (ends[1] - ends[0]).try_normalize()?)
        };
        let thinnest = path.iter().zip(points.windows(2)).filter_map(girth_of).fold(f32::MAX, f32::min);
        let mut leg = LegPlan {
            bones: path.iter().map(|&at| self.scene.nodes[at].object.id).collect(),
            points,
            radius: 0.0,
            ankle: ankle.map(|_| height(last)),
            toe: ankle.map_or(0.0, |_| skin.iter().map(|point| point.z - joint.z).fold(0.0, f32::max)),
            followers: Vec::new(),
            wanted: true,
        };
        let [least, most] = THICKNESS.map(|share| share * leg.reach());
        leg.radius = thinnest.clamp(least, most);
        if leg.ankle.is_none() {
            // The tip is the middle of the capsule's cap, and the skin's end stands on the ground.
            let tip = leg.tip().move_towards(joint, (leg.radius * 1.2).min(leg.tip().distance(joint) * 0.5));
            *leg.points.last_mut()? = tip;
        }
        Some(leg).filter(|leg| leg.points.windows(2).all(|ends| ends[0].distance(ends[1]) > least))
    }

    /// A leg that ends in a claw stands on the claw.
    fn lengthen(&self, leg: &mut LegPlan, claw: usize) {
        let ([.., joint, tip], None) = (&mut leg.points[..], leg.ankle) else { return };
        let axis = (*tip - *joint).normalize_or_zero();
        let beyond = self.skins(claw).flatten().map(|point| (*point - *tip).dot(axis)).fold(0.0, f32::max);
        *tip += axis * (beyond - leg.radius * 1.2).max(0.0);
    }
}
