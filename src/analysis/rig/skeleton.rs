//! A model's bones with their skin, and the tree that those of its body make.

use glam::Vec3;

use super::names::Words;
use crate::analysis::fit::flesh;
use crate::geometry::{Bounds, Pose, rigid_part};
use crate::parts::ObjectId;
use crate::sim::Scene;

/// A branch is on the midline if at least this share of its skin is on each side.
const STRADDLE: f32 = 0.2;

/// Places are in the axes of the object that shows the model, in metres.
pub(super) struct Joint {
    pub id: ObjectId,
    pub words: Words,
    pub at: Vec3,
    pub skin: Vec<Vec3>,
    /// The nearest joint above it in the scene.
    pub above: Option<usize>,
    /// What it hangs from in the body. Rigs that are driven by constraints often have another tree in their file.
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// It moves skin, or lies between bones that do.
    pub in_body: bool,
}

pub(super) struct Skeleton {
    pub world_from_model: Pose,
    /// Each after those above it.
    pub joints: Vec<Joint>,
    pub bounds: Bounds,
    /// The top of the body's tree.
    pub root: usize,
    /// X or Z: the normal of the plane that mirrors it.
    pub across: Vec3,
    /// Where that plane is along `across`.
    middle: f32,
}

impl Skeleton {
    /// `None` if nothing under the node at `top` moves skin.
    pub(super) fn of(scene: &Scene, top: usize) -> Option<Self> {
        let world_from_model = rigid_part(&scene.nodes[top].world_from_object);
        let under = top..scene.nodes[top].end;
        let instance = scene.nodes[top].object.id;
        let is_own = |at: usize| {
            let node = &scene.nodes[at];
            node.is_joint && node.origin.as_ref().is_some_and(|origin| origin.instance == instance)
        };
        let nodes: Vec<usize> = under.clone().filter(|&at| is_own(at)).collect();
        let mut flesh = flesh(scene, |at| under.contains(&at) && is_own(at));
        let local = |point: Vec3| world_from_model.inverse_transform_point(point);
        let joint = |&at: &usize| {
            let node = &scene.nodes[at];
            let mut lineage = std::iter::successors(node.parent, |&at| scene.nodes[at].parent);
            Joint {
                id: node.object.id,
                words: Words::of(&node.object.name),
                at: local(node.world_from_object.translation.into()),
                skin: flesh.remove(&at).unwrap_or_default().into_iter().map(local).collect(),
                above: lineage.find_map(|at| nodes.binary_search(&at).ok()),
                parent: None,
                children: Vec::new(),
                in_body: false,
            }
        };
        let joints: Vec<_> = nodes.iter().map(joint).collect();
        let bounds = Bounds::of(joints.iter().flat_map(|it| &it.skin).copied()).non_empty()?;
        let mut skeleton = Self { world_from_model, joints, bounds, root: 0, across: Vec3::X, middle: 0.0 };
        skeleton.mark_body();
        skeleton.find_mirror();
        skeleton.join_up()?;
        Some(skeleton)
    }

    fn mark_body(&mut self) {
        let joints = &mut self.joints;
        let mut skin_below: Vec<_> = joints.iter().map(|it| !it.skin.is_empty()).collect();
        for at in (0..joints.len()).rev() {
            joints[at].above.inspect(|&above| skin_below[above] |= skin_below[at]);
        }
        for at in 0..joints.len() {
            let parent = joints[at].above.filter(|&above| joints[above].in_body);
            joints[at].in_body = !joints[at].skin.is_empty() || (parent.is_some() && skin_below[at]);
            if let Some(parent) = parent.filter(|_| joints[at].in_body) {
                joints[at].parent = Some(parent);
                joints[parent].children.push(at);
            }
        }
        // Hips may move no skin of their own. A root bone, which does not either, is on the ground.
        let tops = self.tops();
        let shared = tops.first().and_then(|&top| self.joints[top].above);
        let shared =
            shared.filter(|_| tops.len() > 1 && tops.iter().all(|&it| self.joints[it].above == shared));
        if let Some(hips) = shared.filter(|&it| self.height(self.joints[it].at) > self.bounds.size().y * 0.15)
        {
            self.joints[hips].in_body = true;
            tops.into_iter().for_each(|top| self.hang(top, hips));
        }
    }

    fn tops(&self) -> Vec<usize> {
        self.body().filter(|&at| self.joints[at].parent.is_none()).collect()
    }

    fn hang(&mut self, joint: usize, parent: usize) {
        self.joints[joint].parent = Some(parent);
        self.joints[parent].children.push(joint);
    }

    /// glTF's models face +Z, so X is taken unless many more bones pair up across Z.
    fn find_mirror(&mut self) {
        let places: Vec<_> = self.body().map(|at| self.joints[at].at).collect();
        let size = self.bounds.size().max_element();
        let [x, z] = [Vec3::X, Vec3::Z].map(|across| {
            let mut along: Vec<_> = places.iter().map(|at| at.dot(across)).collect();
            along.sort_by(f32::total_cmp);
            let middle = (along[along.len() / 2] + along[(along.len() - 1) / 2]) * 0.5;
            let is_paired = |at: &&Vec3| {
                let off = at.dot(across) - middle;
                let image = **at - across * off * 2.0;
                off.abs() > size * 0.01 && places.iter().any(|other| other.distance(image) < off.abs() * 0.2)
            };
            (places.iter().filter(is_paired).count(), across, middle)
        });
        (_, self.across, self.middle) = if z.0 > x.0 * 2 { z } else { x };
    }

    /// Makes one tree of the body, by hanging each loose branch on the nearest bone of the trunk.
    fn join_up(&mut self) -> Option<()> {
        let tops = self.tops();
        self.root = *tops.iter().max_by_key(|&&top| (self.is_central(top), self.skin_under(top).count()))?;
        // A root bone on the ground may have a stray weight or two.
        while let [only] = self.joints[self.root].children[..]
            && self.joints[self.root].skin.len() * 200 < self.skin_under(only).count()
            && self.height(self.joints[self.root].at) < self.bounds.size().y * 0.05
        {
            (self.joints[self.root].in_body, self.joints[only].parent, self.root) = (false, None, only);
        }
        let trunk: Vec<_> = self.under(self.root).into_iter().filter(|&at| self.is_central(at)).collect();
        for top in self.tops().into_iter().filter(|&top| top != self.root).collect::<Vec<_>>() {
            // A collar bone starts beside the neck, but hangs from the chest below it.
            let at = self.joints[top].at;
            let is_above = |bone: usize| {
                let rise =
                    self.joints[bone].parent.map(|parent| self.joints[bone].at - self.joints[parent].at);
                !self.is_central(top)
                    && self.joints[bone].at.y > at.y
                    && rise.is_some_and(|it| it.y > it.length() * 0.7)
            };
            let nearest = self.nearest_skin(trunk.iter().copied(), at);
            let host = nearest.and_then(|nearest| self.lineage(nearest).find(|&bone| !is_above(bone)));
            self.hang(top, host.unwrap_or(self.root));
        }
        Some(())
    }

    pub(super) fn body(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.joints.len()).filter(|&at| self.joints[at].in_body)
    }

    /// A bone, and all that hang from it in the body.
    pub(super) fn under(&self, top: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![top], 0);
        while let Some(&at) = found.get(next) {
            found.extend(&self.joints[at].children);
            next += 1;
        }
        found
    }

    /// A bone, then what it hangs from in the body, and so on up.
    pub(super) fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&at| self.joints[at].parent)
    }

    pub(super) fn skin_under(&self, top: usize) -> impl Iterator<Item = Vec3> + '_ {
        self.under(top).into_iter().flat_map(|at| &self.joints[at].skin).copied()
    }

    /// The middle of the skin at and under a bone.
    pub(super) fn centroid(&self, top: usize) -> Vec3 {
        mean(self.skin_under(top)).unwrap_or(self.joints[top].at)
    }

    /// Of some bones, the one whose skin is nearest to a point.
    pub(super) fn nearest_skin(&self, bones: impl Iterator<Item = usize>, to: Vec3) -> Option<usize> {
        let gap = |at: usize| self.joints[at].skin.iter().map(|it| it.distance(to)).fold(f32::MAX, f32::min);
        greatest(bones, |at| -gap(at))
    }

    pub(super) fn height(&self, point: Vec3) -> f32 {
        point.y - self.bounds.min.y
    }

    /// How far a point is from the midline, along `across`.
    pub(super) fn offset(&self, point: Vec3) -> f32 {
        point.dot(self.across) - self.middle
    }

    pub(super) fn is_central(&self, top: usize) -> bool {
        let (all, beyond) = self
            .skin_under(top)
            .fold((0.0, 0.0), |(all, beyond), it| (all + 1.0, beyond + f32::from(self.offset(it) > 0.0)));
        (all * STRADDLE..=all * (1.0 - STRADDLE)).contains(&beyond)
    }

    /// Where the skin at and under a bone ends, seen from its joint.
    pub(super) fn skin_end(&self, top: usize) -> Vec3 {
        skin_end(self.joints[top].at, &self.skin_under(top).collect::<Vec<_>>())
    }

    /// From a bone down through the child that leads farthest, again and again.
    pub(super) fn longest_path(&self, top: usize) -> Vec<usize> {
        let farthest = |&at: &usize| {
            let reach =
                |child| self.skin_under(child).map(|it| it.distance(self.joints[top].at)).fold(0.0, f32::max);
            let children = self.joints[at].children.iter().copied();
            greatest(children.filter(|&child| !self.joints[child].words.is_accessory()), reach)
        };
        std::iter::successors(Some(top), farthest).collect()
    }
}

/// Where some skin ends, seen from its joint.
pub(super) fn skin_end(joint: Vec3, skin: &[Vec3]) -> Vec3 {
    let Some(axis) = mean(skin.iter().map(|&point| point - joint)).and_then(Vec3::try_normalize) else {
        return joint;
    };
    let along = |point: &Vec3| (*point - joint).dot(axis);
    let length = skin.iter().map(along).fold(0.0, f32::max);
    let end = mean(skin.iter().copied().filter(|point| along(point) > length * 0.9));
    end.map_or(joint, |end| joint + (end - joint) * length / along(&end).max(f32::EPSILON))
}

pub(super) fn mean(points: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    let (sum, count) = points.fold((Vec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub(super) fn greatest<T: Copy>(items: impl IntoIterator<Item = T>, score: impl Fn(T) -> f32) -> Option<T> {
    items.into_iter().map(|item| (score(item), item)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
