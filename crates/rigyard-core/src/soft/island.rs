//! Soft bodies that can reach each other, or the same dynamic body, and so share their substeps.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use parry3d::shape::SharedShape;

use super::collide::{ObstacleShape, SharpEdges, SoftObstacle};
use super::instance::SoftInstance;
use super::leeway::{ObstaclePoses, leeways};
use super::rigid_proxy::RigidProxy;
use super::{Attachment, SoftInput};
use crate::geometry::{Bounds, Pose, QuickMap, SimdVec3};
use crate::parts::Zone;
use crate::rigid::Load;
use crate::{BodyIndex, ColliderIndex, Slots, WorldDef};

/// A body looks this many metres beyond where its speed would take it for what moves,
const NEAR: f32 = 0.15;
/// and this many more for the level. A point would have to be jerked to 60 m/s in a tick to get past.
const FAR: f32 = 1.0;

/// What a body may meet in this tick.
pub(crate) struct Candidates {
    pub bounds: Bounds,
    /// Those on bodies come first, so that the level has the last word on what is squeezed against it.
    colliders: Vec<ColliderIndex>,
    /// That it may touch, or is pinned to.
    pub dynamic: Vec<BodyIndex>,
}

impl Candidates {
    pub(super) fn of(body: &SoftInstance, input: &SoftInput) -> Self {
        let (world, cooked) = (input.now, input.now.cooked());
        let def = &cooked.def.soft_bodies[body.index];
        let speed = body.velocities.iter().map(|it| it.length_squared()).fold(0.0, f32::max).sqrt();
        let radius = def.soft_mesh.cooked().map_or(0.0, |cooked_mesh| cooked_mesh.radius);
        let bounds = body.bounds().grown(speed * cooked.def.settings.dt() * 1.5 + radius + NEAR);
        let is_seen = |&collider: &ColliderIndex| body.meets(world, collider);
        let moving = world.moving_candidates(bounds, world.meets(body.layer)).filter(is_seen);
        let mut colliders: Vec<_> =
            moving.filter(|&collider| world.swept_bounds(collider).overlaps(bounds)).collect();
        // The tree's own order would depend on bodies that are far away.
        colliders.sort_unstable_by_key(|&collider| cooked.def.collider_rank(collider));
        colliders.extend(world.fixed_near(bounds.grown(FAR)).filter(is_seen));
        let attachments = def
            .attachments
            .iter()
            .filter_map(|it| if let Attachment::Body { body, .. } = *it { Some(body) } else { None });
        let touched = colliders.iter().filter_map(|collider| cooked.def.colliders[collider.0].mount.body);
        let mut dynamic: Vec<_> =
            touched.chain(attachments).filter(|&body| cooked.def.is_dynamic(Some(body))).collect();
        dynamic.sort_unstable_by_key(|&body| cooked.def.rank(body));
        dynamic.dedup();
        Self { bounds, colliders, dynamic }
    }
}

pub(super) fn collide(world: &WorldDef, a: &SoftInstance, b: &SoftInstance) -> bool {
    let [one, other] = [a, b].map(|body| world.soft_bodies[body.index].settings());
    if a.index == b.index {
        return one.self_collision;
    }
    one.soft_collision && other.soft_collision && world.layers_meet(a.layer, b.layer)
}

pub(crate) struct Island<'a> {
    pub input: &'a SoftInput<'a>,
    pub origin: Vec3,
    pub substeps: u32,
    /// A substep's length.
    pub seconds: f32,
    /// The first stands for all that is still.
    pub(crate) proxies: Vec<RigidProxy>,
    pub(crate) moved_bodies: Vec<(BodyIndex, usize)>,
    pub shared: IslandInput<'a>,
}

/// What all islands read.
#[derive(Clone, Copy)]
pub(crate) struct IslandInput<'a> {
    /// For each soft body of the definition.
    pub candidates: &'a Slots<Candidates>,
    pub loads: &'a QuickMap<BodyIndex, Load>,
    /// For each collider.
    pub(crate) sharp_edges: &'a [OnceLock<Arc<SharpEdges>>],
}

impl Island<'_> {
    pub(crate) fn proxy_of(&mut self, body: BodyIndex) -> usize {
        if let Some(&(_, proxy)) = self.moved_bodies.iter().find(|(known, _)| *known == body) {
            return proxy;
        }
        let input = self.input;
        let (from, to) = (&input.start_of(body)[body.0].pose, &input.now.bodies()[body.0].pose);
        let proxy = RigidProxy::between(
            from,
            to,
            input.now.cooked().centre_of_mass(body),
            self.origin,
            self.substeps,
        );
        let load = self.shared.loads.get(&body);
        self.proxies.push(match input.rigid.inverse_mass(input.now, body) {
            Some(inverse_mass) => proxy.made_dynamic(body, inverse_mass, load, self.seconds),
            None => proxy,
        });
        self.moved_bodies.push((body, self.proxies.len() - 1));
        self.proxies.len() - 1
    }

    /// The limbs' links and the colliders that a body may meet.
    pub(super) fn obstacles(&mut self, body: &SoftInstance) -> Vec<SoftObstacle> {
        let (input, cooked) = (self.input, self.input.now.cooked());
        let world = &cooked.def;
        let near = &self.shared.candidates[body.index];
        let own = &world.materials[world.soft_bodies[body.index].material];
        let pairing =
            |material: usize| own.paired(&world.materials[material], world.settings.combine_priority);
        let (soft, mut obstacles) = (&world.soft_bodies[body.index], Vec::new());

        let meets = |&limb: &usize| world.layers_meet(body.layer, input.now.limb_layer(&world.limbs[limb]));
        let mut limbs: Vec<_> = input.limb_tree.candidates(near.bounds).filter(meets).collect();
        limbs.sort_unstable_by_key(|&limb| (world.limbs[limb].object.instance(), limb));
        for limb in limbs {
            let [before, now] = input.limbs.map(|reports| &reports[limb]);
            for (from, to) in before.links.iter().zip(&now.links) {
                let (ends, radius) = (from.capsule.ends.map(|end| end - self.origin), from.capsule.radius);
                let swept = Bounds::of(from.capsule.ends.into_iter().chain(to.capsule.ends)).grown(radius);
                if swept.overlaps(near.bounds) {
                    let proxy =
                        RigidProxy::between(&from.pose, &to.pose, Vec3::ZERO, self.origin, self.substeps);
                    let shape = SharedShape::capsule(ends[0], ends[1], radius);
                    let solid = ObstacleShape { shape, pose: Pose::IDENTITY, margin: 0.0 };
                    let sharp_edges = Arc::new(SharpEdges::core(ends, radius));
                    let mut obstacle =
                        SoftObstacle::new(solid, sharp_edges, (self.proxies.len(), &proxy), pairing(0));
                    if soft.is_on_rig_of(&world.rigs, world.limbs[limb].root()) {
                        let poses =
                            ObstaclePoses { rest: None, path: [from.pose, to.pose], origin: self.origin };
                        obstacle.leeways = leeways(body, &obstacle, &poses, input);
                    }
                    obstacles.push(obstacle);
                    self.proxies.push(proxy);
                }
            }
        }
        for &index in &near.colliders {
            let (collider, shape) = (&world.colliders[index.0], cooked.shape(index));
            let (carrier, local) = (collider.mount.body, cooked.locals[index.0]);
            let proxy = carrier.map_or(0, |body| self.proxy_of(body));
            let pose = match carrier {
                Some(body) => input.start_of(body)[body.0].pose.append_translation(-self.origin) * local,
                None => local.append_translation(-self.origin),
            };
            let sharp_edges = self.shared.sharp_edges[index.0]
                .get_or_init(|| Arc::new(SharpEdges::of(&collider.solid, shape)));
            let solid = ObstacleShape { shape: shape.clone(), pose, margin: collider.margin };
            let mut obstacle = SoftObstacle::new(
                solid,
                sharp_edges.clone(),
                (proxy, &self.proxies[proxy]),
                pairing(collider.material),
            );
            if let Some(zone) = collider.zone.map(|zone| &world.zones[zone])
                && let Zone::Conveyor(belt) = &zone.zone
            {
                let turn = cooked.pose(&zone.mount, input.now.bodies()).rotation;
                obstacle.belt = SimdVec3::from(turn * belt.velocity * self.seconds);
            }
            if soft.is_worn_over(world, index) {
                let path = carrier.map_or([local; 2], |body| {
                    [input.start_of(body), input.now.bodies()].map(|states| states[body.0].pose * local)
                });
                let poses = ObstaclePoses { rest: Some(collider.mount.pose), path, origin: self.origin };
                obstacle.leeways = leeways(body, &obstacle, &poses, input);
            }
            obstacles.push(obstacle);
        }
        obstacles
    }
}
