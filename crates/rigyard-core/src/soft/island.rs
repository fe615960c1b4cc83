//! Soft bodies that can reach each other, or the same dynamic body, and so share their substeps.

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec3A};
use parry3d::shape::SharedShape;

use super::collide::{FaceContacts, IslandBody, ObstacleShape, RestingContact, SharpEdges, SoftObstacle};
use super::instance::SoftInstance;
use super::rigid_proxy::{Load, Reaction, RigidProxy};
use super::stepper::Stepper;
use super::{Attachment, SoftInput, air, damping};
use crate::geometry::{Bounds, Pose};
use crate::parts::Zone;
use crate::{BodyIndex, ColliderIndex, Status, WorldDef};

/// A body looks this many metres beyond where its speed would take it for what moves,
const NEAR: f32 = 0.15;
/// and this many more for the level. A point would have to be jerked to 60 m/s in a tick to get past.
const FAR: f32 = 1.0;

/// What a body may meet in this tick.
pub struct Candidates {
    pub bounds: Bounds,
    /// Those on bodies come first, so that the level has the last word on what is squeezed against it.
    colliders: Vec<ColliderIndex>,
    /// That it may touch, or is pinned to.
    pub dynamic: Vec<BodyIndex>,
}

impl Candidates {
    /// `carried` has the box that each solid collider on a body passes through.
    pub fn of(body: &SoftInstance, input: &SoftInput, carried: &[(ColliderIndex, Bounds)]) -> Self {
        let (world, cooked) = (input.now, input.now.cooked());
        let def = &cooked.def.soft_bodies[body.index];
        let speed = body.velocities.iter().map(|it| it.length_squared()).fold(0.0, f32::max).sqrt();
        let radius = def.soft_mesh.cooked().map_or(0.0, |cooked_mesh| cooked_mesh.radius);
        let bounds = body.bounds().grown(speed * cooked.def.settings.dt() * 1.5 + radius + NEAR);
        let far = bounds.grown(FAR).into();
        let fixed = cooked.fixed_tree.intersect_aabb(&far).map(|leaf| ColliderIndex(leaf as usize));
        let moving =
            carried.iter().filter(|(_, swept)| swept.overlaps(bounds)).map(|&(collider, _)| collider);
        let meets = |&collider: &ColliderIndex| {
            !cooked.def.colliders[collider.0].trigger
                && cooked.def.layers_meet(body.layer, world.layer(collider))
        };
        let colliders: Vec<_> = moving.chain(fixed).filter(meets).collect();
        let attachments = def
            .attachments
            .iter()
            .filter_map(|it| if let Attachment::Body { body, .. } = *it { Some(body) } else { None });
        let touched = colliders.iter().filter_map(|collider| cooked.def.colliders[collider.0].mount.body);
        let dynamic = touched.chain(attachments).filter(|&body| cooked.def.is_dynamic(Some(body))).collect();
        Self { bounds, colliders, dynamic }
    }
}

pub fn collide(world: &WorldDef, a: &SoftInstance, b: &SoftInstance) -> bool {
    let [one, other] = [a, b].map(|body| world.soft_bodies[body.index].settings());
    if a.index == b.index {
        return one.self_collision;
    }
    one.soft_collision && other.soft_collision && world.layers_meet(a.layer, b.layer)
}

pub struct Island<'a> {
    pub input: &'a SoftInput<'a>,
    pub origin: Vec3,
    pub substeps: u32,
    /// A substep's length.
    pub seconds: f32,
    /// The first stands for all that is still.
    pub proxies: Vec<RigidProxy>,
    moved_bodies: Vec<(BodyIndex, usize)>,
    shared: IslandInput<'a>,
}

/// What all islands read.
#[derive(Clone, Copy)]
pub struct IslandInput<'a> {
    /// For each soft body of the definition.
    pub candidates: &'a [Option<Candidates>],
    pub loads: &'a [Load],
    /// For each collider.
    pub sharp_edges: &'a [OnceLock<Arc<SharpEdges>>],
}

/// Steps an island's bodies through one tick. Gives what they did to dynamic bodies.
pub fn step(
    bodies: &mut [&mut SoftInstance],
    input: &SoftInput,
    shared: IslandInput,
) -> Vec<(Reaction, Load)> {
    let world = &input.now.cooked().def;
    let def = |body: &SoftInstance| &world.soft_bodies[body.index];
    let substeps = bodies.iter().map(|body| def(body).settings().substeps).max().unwrap_or(1);
    let (origin, seconds) = (bodies[0].origin, world.settings.dt() / substeps as f32);
    let proxies = vec![RigidProxy::still()];
    let mut island = Island { input, origin, substeps, seconds, proxies, moved_bodies: Vec::new(), shared };
    bodies.iter_mut().for_each(|body| air::attract(body, input));

    let all_constraints: Vec<_> = bodies.iter().map(|body| body.constraints.clone()).collect();
    let start = |(body, constraints): (&&mut SoftInstance, _)| {
        Some(Stepper::new(body, Arc::as_ref(constraints), def(body).soft_mesh.cooked().ok()?, &mut island))
    };
    let (mut steppers, mut all_particles): (Vec<_>, Vec<_>) =
        bodies.iter().zip(&all_constraints).filter_map(start).unzip();
    let pairing = |a: &SoftInstance, b: &SoftInstance| {
        let [one, other] = [a, b].map(|body| &world.materials[def(body).material]);
        collide(world, a, b).then(|| one.paired(other, world.settings.combine_priority))
    };
    let members = bodies.iter().zip(&all_constraints);
    let members = members.map(|(a, constraints)| IslandBody {
        constraints,
        meets: bodies.iter().map(|b| pairing(a, b)).collect(),
    });
    let mut pairs = FaceContacts::gather(&members.collect::<Vec<_>>(), &all_particles, substeps);

    let resting = RestingContact::gather(input, &island.moved_bodies);
    let mut proxies = island.proxies;
    for substep in 1..=substeps {
        proxies.iter_mut().for_each(RigidProxy::advance);
        for (stepper, particles) in steppers.iter_mut().zip(&mut all_particles) {
            stepper.integrate(particles, substep as f32 / substeps as f32);
            stepper.solve_constraints(particles, &mut proxies);
        }
        pairs.solve(&mut all_particles, seconds);
        steppers
            .iter_mut()
            .zip(&mut all_particles)
            .for_each(|(stepper, particles)| stepper.collide(particles, &mut proxies));
        // A second pass evens out the corners of a box, which the first one tips.
        resting.iter().chain(resting.iter().rev()).for_each(|contact| contact.solve(&mut proxies));
    }

    for ((body, stepper), particles) in bodies.iter_mut().zip(steppers).zip(&all_particles) {
        stepper.finish(particles, body);
        let rates = [def(body).settings().damping, def(body).settings().viscosity];
        if body.status == Status::Awake {
            if rates != [0.0; 2] {
                let shares = rates.map(|rate| 1.0 - (-rate * world.settings.dt()).exp());
                damping::damp(&body.constraints, &body.positions, &mut body.velocities, shares);
            }
            body.tear(world);
            body.recentre();
        }
    }
    proxies.iter().filter_map(|proxy| proxy.outcome(seconds)).collect()
}

impl Island<'_> {
    pub fn proxy_of(&mut self, body: BodyIndex) -> usize {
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
        let load = self.shared.loads.iter().find(|load| load.body == body);
        self.proxies.push(match input.inverse_masses[body.0] {
            Some(inverse_mass) => proxy.made_dynamic(body, inverse_mass, load, self.seconds),
            None => proxy,
        });
        self.moved_bodies.push((body, self.proxies.len() - 1));
        self.proxies.len() - 1
    }

    /// The limbs' links and the colliders that a body may meet.
    pub fn obstacles(&mut self, body: &SoftInstance) -> Vec<SoftObstacle> {
        let (input, cooked) = (self.input, self.input.now.cooked());
        let world = &cooked.def;
        let Some(near) = &self.shared.candidates[body.index] else { return Vec::new() };
        let own = &world.materials[world.soft_bodies[body.index].material];
        let pairing =
            |material: usize| own.paired(&world.materials[material], world.settings.combine_priority);
        let mut obstacles = Vec::new();

        let limbs = world.limbs.iter().zip(input.before.limbs.iter().zip(input.limbs));
        for (_, (before, now)) in limbs.filter(|(limb, _)| world.layers_meet(body.layer, limb.layer)) {
            for (from, to) in before.links.iter().zip(&now.links) {
                let (ends, radius) = (from.capsule.ends.map(|end| end - self.origin), from.capsule.radius);
                let swept = Bounds::of(from.capsule.ends.into_iter().chain(to.capsule.ends)).grown(radius);
                if swept.overlaps(near.bounds) {
                    let proxy =
                        RigidProxy::between(&from.pose, &to.pose, Vec3::ZERO, self.origin, self.substeps);
                    let shape = SharedShape::capsule(ends[0], ends[1], radius);
                    let solid = ObstacleShape { shape, pose: Pose::IDENTITY, margin: 0.0 };
                    let sharp_edges = Arc::new(SharpEdges::core(ends, radius));
                    obstacles.push(SoftObstacle::new(
                        solid,
                        sharp_edges,
                        (self.proxies.len(), &proxy),
                        pairing(0),
                    ));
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
                obstacle.belt = Vec3A::from(turn * belt.velocity * self.seconds);
            }
            obstacles.push(obstacle);
        }
        obstacles
    }
}
