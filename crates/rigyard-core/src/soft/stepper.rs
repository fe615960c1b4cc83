//! One body's substeps.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec3A};

use super::air::{self, Draught};
use super::collide::{Obstacle, Snags, Touches};
use super::instance::{SoftInstance, pin_place};
use super::island::Island;
use super::plan::Plan;
use super::rigid_proxy::RigidProxy;
use super::shape_matching::{self, Recall};
use super::sticks::Taut;
use super::swarm::Swarm;
use super::volume::Pressure;
use super::{Attachment, CookedMesh};
use crate::Status;

/// A held point closes its gap to the pointer at this rate, in 1/s.
const GRAB_RATE: f32 = 25.0;
/// The hand pulls hard enough to speed the whole body up by this many m/s².
const GRAB_ACCELERATION: f32 = 150.0;
/// The hand is off by this many metres, since a flat sheet that is pushed within its own plane never buckles.
const GRAB_TREMOR: Vec3A = Vec3A::new(3e-4, 2e-4, 4e-4);
/// No point is carried into the next tick faster than this, in m/s.
const MAX_SPEED: f32 = 400.0;

pub struct Stepper<'a> {
    plan: &'a Plan,
    /// A substep's length.
    seconds: f32,
    /// What gravity adds to a step, and the share of a step that drag leaves.
    fall: Vec3A,
    glide: f32,
    draughts: Vec<Draught>,
    sticks: Taut<'a>,
    /// For each led point, its travel in the whole tick.
    leads: Vec<Vec3A>,
    /// A point, the mover that it is pinned to, and where on that it began the tick.
    hitches: Vec<(u32, usize, Vec3A)>,
    pressure: Option<Pressure>,
    recall: Recall,
    fits: Vec<Quat>,
    /// A point, where it is pulled to, and the most that the hand moves it in a substep.
    grab: Option<(usize, Vec3A, f32)>,
    obstacles: Vec<Obstacle>,
    touches: Touches,
    snags: Snags,
}

impl<'a> Stepper<'a> {
    pub fn new(
        body: &SoftInstance,
        plan: &'a Plan,
        cooked_mesh: &CookedMesh,
        island: &mut Island,
    ) -> (Self, Swarm<'a>) {
        let (around, seconds, substeps) = (island.around, island.seconds, island.substeps);
        let world = &around.now.cooked().def;
        let def = &world.soft_bodies[body.index];
        let (settings, count, offset) = (def.settings(), body.positions.len(), body.origin - island.origin);
        let step: Vec<Vec3A> = body.velocities.iter().map(|&velocity| (velocity * seconds).into()).collect();
        let swarm = Swarm {
            start: body.positions.iter().map(|&position| (position + offset).into()).collect(),
            travel: vec![Vec3A::ZERO; count + 1],
            before: step.iter().map(|&step| -step).collect(),
            step,
            give: &plan.give,
            touched: vec![false; count],
            radius: cooked_mesh.radius,
        };
        let lead = |&point: &u32| {
            let due = pin_place(def, cooked_mesh, point, body.origin, around.now.bodies(), around.rigs);
            Vec3A::from(due - body.positions[point as usize])
        };
        let hitch = |&point: &u32| {
            let Attachment::Body { body, .. } =
                def.attachments[plan.net.points[point as usize].pin? as usize]
            else {
                return None;
            };
            let place = pin_place(def, cooked_mesh, point, island.origin, around.start_of(body), around.rigs);
            Some((point, island.proxy_of(body), place.into()))
        };
        let hitches = plan.hitched.iter().filter_map(hitch).collect();
        let obstacles = island.obstacles(body);
        let (closed, squared) = (body.is_closed(cooked_mesh), seconds * seconds);
        let [rigid, linear] =
            [settings.shape_memory, settings.evenness].map(|it| it / settings.mass * squared);
        let grab = body.grab.map(|(point, target)| {
            let most = settings.mass * GRAB_ACCELERATION * plan.give[point as usize] * squared;
            (point as usize, Vec3A::from(target - island.origin) + GRAB_TREMOR, most)
        });
        let stepper = Self {
            plan,
            seconds,
            fall: (world.settings.gravity * settings.gravity_factor * squared).into(),
            glide: 1.0 / (1.0 + settings.drag * seconds),
            draughts: air::draughts(body, around, cooked_mesh.radius, closed, seconds),
            sticks: plan.sticks.taut(&body.positions, seconds),
            leads: plan.led.iter().map(lead).collect(),
            hitches,
            pressure: settings.volume.as_ref().filter(|_| closed).map(|it| Pressure::new(&plan.net, it)),
            recall: Recall { rigid: rigid / (1.0 + rigid + linear), linear: linear / (1.0 + rigid + linear) },
            fits: body.fits.clone(),
            grab,
            touches: Touches::gather(&swarm, &obstacles, substeps),
            snags: Snags::gather(plan, &swarm, &obstacles, &island.proxies, substeps),
            obstacles,
        };
        (stepper, swarm)
    }

    /// Verlet's step. `done` is the share of the tick that this substep completes.
    pub fn coast(&self, swarm: &mut Swarm, done: f32) {
        let points = swarm.travel.iter_mut().zip(&mut swarm.before).zip(&mut swarm.step);
        for (index, ((travel, before), step)) in points.enumerate() {
            *step = (*travel - *before) * self.glide + self.fall;
            if let Some(draught) = self.draughts.get(index) {
                *step = draught.blow(*step);
            }
            *before = *travel;
            *travel += *step;
        }
        for (&point, &lead) in self.plan.led.iter().zip(&self.leads) {
            swarm.travel[point as usize] = lead * done;
        }
    }

    /// All that holds the body together.
    pub fn hold(&mut self, swarm: &mut Swarm, proxies: &mut [RigidProxy]) {
        let net = &self.plan.net;
        if let Some((point, target, most)) = self.grab {
            let wanted = (target - swarm.at(point as u32)) * (GRAB_RATE * self.seconds).min(1.0);
            let change = wanted - (swarm.travel[point] - swarm.before[point]);
            swarm.travel[point] += change.clamp_length_max(most);
        }
        if self.recall.rigid + self.recall.linear > 0.0 {
            for (piece, fit) in self.plan.pieces.iter().zip(&mut self.fits) {
                shape_matching::recall(net, piece, fit, swarm, self.recall);
            }
        }
        if let Some(pressure) = &mut self.pressure {
            pressure.solve(net, swarm, self.seconds);
        }
        self.plan.tethers.solve(swarm);
        self.sticks.solve(&mut swarm.travel);
        for &(point, proxy, place) in &self.hitches {
            let (proxy, give) = (&mut proxies[proxy], swarm.give[point as usize]);
            let at = proxy.carry(place);
            let miss = at - swarm.at(point);
            let push = miss / (give + proxy.give(at, miss.normalize_or_zero()));
            swarm.travel[point as usize] += push * give;
            proxy.push(at, -push);
        }
    }

    /// Points come last, so that nothing leaves one behind a surface.
    pub fn collide(&mut self, swarm: &mut Swarm, proxies: &mut [RigidProxy]) {
        self.snags.solve(swarm, &self.obstacles, proxies, self.seconds);
        self.touches.solve(swarm, &self.obstacles, proxies, self.seconds);
    }

    /// A body whose numbers are no longer finite is left as it began the tick.
    pub fn finish(self, swarm: &Swarm, body: &mut SoftInstance) {
        if !swarm.travel.iter().sum::<Vec3A>().is_finite() {
            body.status = Status::Frozen;
            body.velocities.fill(Vec3::ZERO);
            return;
        }
        let moved = body
            .positions
            .iter()
            .zip(&swarm.travel)
            .map(|(&position, &travel)| position + Vec3::from(travel));
        body.positions = Arc::new(moved.collect());
        for ((velocity, &travel), &before) in body.velocities.iter_mut().zip(&swarm.travel).zip(&swarm.before)
        {
            *velocity = ((travel - before) / self.seconds).clamp_length_max(MAX_SPEED).into();
        }
        body.contacts = swarm.touched.iter().filter(|&&touched| touched).count() as u32;
        body.fits = self.fits;
    }
}
