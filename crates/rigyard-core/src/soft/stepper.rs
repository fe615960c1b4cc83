//! One body's substeps: small-step XPBD, with Verlet integration and one pass over the constraints in each.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::air::{self, AeroDrag};
use super::collide::{EdgeContacts, Odometers, PointContacts, SoftObstacle};
use super::constraints::Constraints;
use super::instance::{SoftInstance, pin_place};
use super::island::Island;
use super::particles::Particles;
use super::rigid_proxy::RigidProxy;
use super::shape_matching::{self, ShapeMatching};
use super::sticks::PreparedSticks;
use super::tethers::PreparedTethers;
use super::volume::VolumeConstraint;
use super::worn::SkinLimits;
use super::{Attachment, CookedMesh};
use crate::Status;
use crate::geometry::SimdVec3;

/// A grabbed point closes the gap to its target at this rate, in 1/s.
const GRAB_RATE: f32 = 25.0;
/// A grab's greatest force gives the whole body this acceleration, in m/s².
const GRAB_ACCELERATION: f32 = 150.0;
/// A grab's target is offset by this many metres, since a flat sheet that is pushed within its own plane
/// never buckles.
const GRAB_OFFSET: SimdVec3 = SimdVec3::new(3e-4, 2e-4, 4e-4);
/// Worn cloth that has snagged slips free once its tethers are this many times as long.
const SNAG_FACTOR: f32 = 1.02;
/// No point is carried into the next tick faster than this, in m/s.
pub(super) const MAX_SPEED: f32 = 400.0;

pub(super) struct Stepper<'a> {
    constraints: &'a Constraints,
    /// A substep's length, and its share of the tick.
    seconds: f32,
    share: f32,
    /// What gravity adds to a step. `drag_factor` is the share of a step that linear drag leaves.
    gravity_step: SimdVec3,
    drag_factor: f32,
    aero_drags: Vec<AeroDrag>,
    sticks: PreparedSticks<'a>,
    tethers: PreparedTethers<'a>,
    /// Each kinematic point's travel in the whole tick.
    pin_travels: Vec<SimdVec3>,
    /// Each point that is pinned to a dynamic body, that body's proxy, and where the pin began the tick.
    body_pins: Vec<(u32, usize, SimdVec3)>,
    volume: Option<VolumeConstraint>,
    shape_matching: ShapeMatching,
    fits: Vec<Quat>,
    /// The grabbed point, its target, and the most that the grab moves it in a substep.
    grab: Option<(usize, SimdVec3, f32)>,
    obstacles: Vec<SoftObstacle>,
    odometers: Odometers,
    /// The time since the tick began.
    elapsed: f32,
    point_contacts: PointContacts,
    edge_contacts: EdgeContacts,
    /// Of a worn cloth.
    skin_limits: Option<SkinLimits>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(
        body: &SoftInstance,
        constraints: &'a Constraints,
        cooked_mesh: &CookedMesh,
        island: &mut Island,
    ) -> (Self, Particles<'a>) {
        let (input, seconds, substeps) = (island.input, island.seconds, island.substeps);
        let world = &input.now.cooked().def;
        let def = &world.soft_bodies[body.index];
        let (settings, count, offset) = (def.settings(), body.positions.len(), body.origin - island.origin);
        let step: Vec<SimdVec3> =
            body.velocities.iter().map(|&velocity| (velocity * seconds).into()).collect();
        let particles = Particles {
            start: body.positions.iter().map(|&position| (position + offset).into()).collect(),
            travel: vec![SimdVec3::ZERO; count + 1],
            before: step.iter().map(|&step| -step).chain([SimdVec3::ZERO]).collect(),
            step,
            inv_mass: &constraints.inv_mass,
            touched: vec![false; count],
            radius: cooked_mesh.radius,
            soft_radius: cooked_mesh.soft_radius,
        };
        let pin_travel = |&point: &u32| {
            SimdVec3::from(body.due(point, cooked_mesh, input) - body.positions[point as usize])
        };
        let body_pin = |&point: &u32| {
            let Attachment::Body { body, .. } =
                def.attachments[constraints.net.points[point as usize].pin? as usize]
            else {
                return None;
            };
            let source = constraints.net.points[point as usize].source;
            let place = pin_place(def, cooked_mesh, source, island.origin, input.start_of(body), input.rigs);
            Some((point, island.proxy_of(body), place.into()))
        };
        let body_pins = constraints.pinned_to_dynamic.iter().filter_map(body_pin).collect();
        let obstacles = island.obstacles(body);
        let (closed, squared) = (body.is_closed(cooked_mesh), seconds * seconds);
        let [rigid, linear] =
            [settings.shape_memory, settings.evenness].map(|it| it / settings.mass * squared);
        let grab = body.grab.map(|(point, target)| {
            let most = settings.mass * GRAB_ACCELERATION * constraints.inv_mass[point as usize] * squared;
            (point as usize, SimdVec3::from(target - island.origin) + GRAB_OFFSET, most)
        });
        let pin_travels: Vec<_> = constraints.kinematic.iter().map(pin_travel).collect();
        let drift =
            pin_travels.iter().sum::<SimdVec3>() / (pin_travels.len().max(1) as f32 * substeps as f32);
        let stepper = Self {
            constraints,
            seconds,
            share: 1.0 / substeps as f32,
            gravity_step: (world.settings.gravity * settings.gravity_factor * squared).into(),
            drag_factor: 1.0 / (1.0 + settings.drag * seconds),
            aero_drags: air::aero_drags(body, input, cooked_mesh.radius, closed, seconds),
            sticks: constraints.sticks.prepare(&body.positions, seconds),
            tethers: constraints.tethers.prepare(&particles),
            pin_travels,
            odometers: Odometers::new(drift, count, obstacles.len()),
            elapsed: 0.0,
            body_pins,
            volume: settings
                .volume
                .as_ref()
                .filter(|_| closed)
                .map(|it| VolumeConstraint::new(&constraints.net, it)),
            shape_matching: ShapeMatching {
                rigid: rigid / (1.0 + rigid + linear),
                linear: linear / (1.0 + rigid + linear),
            },
            fits: body.fits.clone(),
            grab,
            point_contacts: PointContacts::gather(&particles, &obstacles, substeps),
            edge_contacts: EdgeContacts::gather(
                constraints,
                &particles,
                &obstacles,
                &island.proxies,
                substeps,
            ),
            obstacles,
            skin_limits: body.worn.as_ref().zip(cooked_mesh.worn.as_ref()).map(|(state, mesh)| {
                SkinLimits::new(mesh, state, body.origin, &body.positions, &constraints.inv_mass)
            }),
        };
        (stepper, particles)
    }

    /// Verlet's step. `done` is the share of the tick that this substep completes.
    pub(super) fn integrate(&self, particles: &mut Particles, done: f32) {
        let Particles { travel, before, step: steps, .. } = particles;
        let (gravity_step, drag_factor) = (self.gravity_step, self.drag_factor);
        // Only contacts ask how far a point would have gone.
        let keeps_steps = !self.obstacles.is_empty() || self.skin_limits.is_some();
        for (index, ((travel, before), step)) in travel.iter().zip(before.iter_mut()).zip(steps).enumerate() {
            let free = (*travel - *before) * drag_factor + gravity_step;
            let next = self.aero_drags.get(index).map_or(free, |drag| drag.apply(free));
            *before = *travel + next;
            if keeps_steps {
                *step = next;
            }
        }
        std::mem::swap(travel, before);
        for (&point, &pin_travel) in self.constraints.kinematic.iter().zip(&self.pin_travels) {
            particles.travel[point as usize] = pin_travel * done;
        }
    }

    /// One pass over the grab, shape matching, volume, long-range attachments, sticks and pins, in that
    /// order.
    pub(super) fn solve_constraints(&mut self, particles: &mut Particles, proxies: &mut [RigidProxy]) {
        let net = &self.constraints.net;
        if let Some((point, target, most)) = self.grab {
            let wanted = (target - particles.at(point as u32)) * (GRAB_RATE * self.seconds).min(1.0);
            let change = wanted - (particles.travel[point] - particles.before[point]);
            particles.travel[point] += change.clamp_length_max(most);
        }
        if self.shape_matching.rigid + self.shape_matching.linear > 0.0 {
            for (piece, fit) in self.constraints.pieces.iter().zip(&mut self.fits) {
                shape_matching::solve(net, piece, fit, particles, self.shape_matching);
            }
        }
        if let Some(volume) = &mut self.volume {
            volume.solve(net, particles, self.seconds);
        }
        self.tethers.solve(particles, 1.0);
        self.sticks.solve(&mut particles.travel);
        for &(point, proxy, place) in &self.body_pins {
            let (proxy, inv_mass) = (&mut proxies[proxy], particles.inv_mass[point as usize]);
            let at = proxy.carry(place);
            let miss = at - particles.at(point);
            let push = miss / (inv_mass + proxy.inv_mass_along(at, miss.normalize_or_zero()));
            particles.travel[point as usize] += push * inv_mass;
            proxy.push(at, -push);
        }
    }

    /// Point contacts come last, so that no other correction leaves a point behind a surface. But worn cloth
    /// must never be left behind on something, so its limits have the last word, and pull it through.
    pub(super) fn collide(&mut self, particles: &mut Particles, proxies: &mut [RigidProxy], done: f32) {
        self.skin_limits.iter().for_each(|limits| limits.keep_out(particles, done));
        self.elapsed += self.seconds;
        self.odometers.read(particles, &self.obstacles, proxies);
        self.edge_contacts.solve(particles, (&self.obstacles, &self.odometers), proxies, self.elapsed);
        self.point_contacts.solve(particles, (&self.obstacles, &self.odometers), proxies, self.seconds);
        if let Some(limits) = &self.skin_limits {
            limits.soften_knocks(particles, self.share, self.seconds);
            // Backstops and contacts push single points, which would leave their edges stretched.
            self.sticks.solve(&mut particles.travel);
            self.tethers.solve(particles, SNAG_FACTOR);
            limits.keep_near(particles, done);
        }
    }

    /// Writes the tick's result to the body. One whose numbers are no longer finite is frozen as it began
    /// the tick.
    pub(super) fn finish(self, particles: &Particles, body: &mut SoftInstance) {
        if !particles.travel.iter().sum::<SimdVec3>().is_finite() {
            body.status = Status::Frozen;
            body.velocities.fill(Vec3::ZERO);
            return;
        }
        let moved = body
            .positions
            .iter()
            .zip(&particles.travel)
            .map(|(&position, &travel)| position + Vec3::from(travel));
        body.positions = Arc::new(moved.collect());
        for ((velocity, &travel), &before) in
            body.velocities.iter_mut().zip(&particles.travel).zip(&particles.before)
        {
            *velocity = ((travel - before) / self.seconds).clamp_length_max(MAX_SPEED).into();
        }
        body.contacts = particles.touched.iter().filter(|&&touched| touched).count() as u32;
        body.fits = self.fits;
    }
}
