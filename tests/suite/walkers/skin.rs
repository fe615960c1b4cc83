//! Measures a walk on its skin, which is skinned here and tested against the level with parry's point queries.

use glam::{Affine3A, Vec3};
use rigyard::analysis::rig::Anatomy;
use rigyard::geometry::Bounds;
use rigyard::parts::ObjectId;

use super::judge::Walk;

/// Enough to find a sole or a belly, and few enough to skin at every tick.
const MOST_POINTS: usize = 1500;

struct Vertex {
    /// For each node that moves it: that node, the vertex in its space, and its weight.
    holds: Vec<(usize, Vec3, f32)>,
    /// The bone with the greatest weight.
    bone: ObjectId,
}

pub struct Skin<'a> {
    walk: &'a Walk,
    pub anatomy: Anatomy,
    vertices: Vec<Vertex>,
}

impl<'a> Skin<'a> {
    pub fn of(walk: &'a Walk) -> Self {
        let (scene, mut vertices) = (&walk.scene, Vec::new());
        for node in scene.nodes.iter().filter(|node| !node.skin.is_empty()) {
            for shape in &node.render_mesh.as_ref().unwrap().deformer.as_ref().unwrap().surfaces {
                for (index, &bind) in shape.positions.iter().enumerate() {
                    let holds = shape.influences(index).iter().map(|it| {
                        let joint = &node.skin[it.joint as usize];
                        (joint.node, joint.node_from_bind.transform_point3(bind), it.weight)
                    });
                    let holds: Vec<_> = holds.collect();
                    let most = holds.iter().max_by(|a, b| a.2.total_cmp(&b.2)).map(|it| it.0);
                    vertices.extend(most.map(|most| Vertex { bone: scene.nodes[most].object.id, holds }));
                }
            }
        }
        let every = vertices.len().div_ceil(MOST_POINTS);
        let anatomy = Anatomy::of(scene, walk.def().object).unwrap();
        Self { walk, anatomy, vertices: vertices.into_iter().step_by(every).collect() }
    }

    /// The points of the bones that `wanted` picks. With no tick they are in the rest pose.
    pub fn points(&self, tick: impl Into<Option<usize>>, wanted: impl Fn(ObjectId) -> bool) -> Vec<Vec3> {
        let (scene, frame) = (&self.walk.scene, tick.into().map(|tick| &self.walk.frames[tick]));
        let place = |at: usize| -> Affine3A {
            let node = &scene.nodes[at];
            frame.zip(node.bone).map_or(node.world_from_object, |(frame, bone)| frame.bone(bone))
        };
        let skinned = |it: &Vertex| {
            it.holds.iter().map(|&(at, point, weight)| place(at).transform_point3(point) * weight).sum()
        };
        self.vertices.iter().filter(|it| wanted(it.bone)).map(skinned).collect()
    }

    /// Picks a bone and all that are under it.
    pub fn under(&self, top: ObjectId) -> impl Fn(ObjectId) -> bool + use<> {
        let all: Vec<_> = self.walk.scene.subtree(top).iter().map(|node| node.object.id).collect();
        move |bone| all.contains(&bone)
    }

    /// Picks the hips and the spine.
    pub fn trunk(&self) -> impl Fn(ObjectId) -> bool {
        |bone| self.anatomy.roles.hips == Some(bone) || self.anatomy.roles.spine.contains(&bone)
    }

    /// Picks the last bone of a leg, and its toes.
    pub fn foot(&self, leg: usize) -> impl Fn(ObjectId) -> bool + use<> {
        let limb = &self.walk.scene.def.limbs[self.walk.def().legs[leg].limb];
        self.under(*limb.bone_objects.last().unwrap())
    }

    pub fn middle(&self, tick: impl Into<Option<usize>>, wanted: impl Fn(ObjectId) -> bool) -> Vec3 {
        let points = self.points(tick, wanted);
        assert!(!points.is_empty());
        points.iter().sum::<Vec3>() / points.len() as f32
    }

    /// The least height of some points over what is under them, up to half a metre. It is negative inside.
    pub fn height(&self, tick: usize, wanted: impl Fn(ObjectId) -> bool) -> f32 {
        let (world, points, walk) = (self.walk.world(tick), self.points(tick, wanted), self.walk);
        let level = world.near(Bounds::of(points.iter().copied()).grown(0.5));
        let mut least = 0.5_f32;
        for other in level.filter(|it| walk.scene.def.colliders[it.0].mount.body != Some(walk.def().body)) {
            for &point in &points {
                let down = parry3d::query::Ray::new(point + Vec3::Y * 0.5, Vec3::NEG_Y);
                let hit = world.cooked().shape(other).cast_ray(&world.pose(other), &down, 1.0, true);
                let Some(height) = hit.map(|distance| distance - 0.5) else { continue };
                // Just inside a riser is not as deep as the step is high.
                let gap =
                    world.cooked().shape(other).distance_to_point(&world.pose(other), point, false).abs();
                least = least.min(height.max(-gap));
            }
        }
        least
    }

    /// The deepest that any foot is in the level, and the highest that a planted one hovers.
    pub fn soles(&self) -> (f32, f32) {
        let (mut depth, mut hover) = (0.0_f32, 0.0_f32);
        for leg in 0..self.walk.def().legs.len() {
            let foot = self.foot(leg);
            for tick in (0..=self.walk.last()).step_by(3) {
                let height = self.height(tick, &foot);
                depth = depth.max(-height);
                hover = hover.max(if self.walk.is_planted(tick, leg) { height } else { 0.0 });
            }
        }
        (depth, hover)
    }
}
