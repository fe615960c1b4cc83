//! Takes the bodies of one island through a tick together.

use std::sync::Arc;

use super::collide::{FaceContacts, IslandBody, RestingContact};
use super::instance::SoftInstance;
use super::island::{Island, IslandInput, collide};
use super::rigid_proxy::RigidProxy;
use super::stepper::Stepper;
use super::{SoftInput, air, damping, fast_pins};
use crate::Status;
use crate::geometry::PortableMath;
use crate::rigid::{Load, Reaction};

/// Steps an island's bodies through one tick. Gives what they did to dynamic bodies.
pub(super) fn step(
    bodies: &mut [&mut SoftInstance],
    input: &SoftInput,
    shared: IslandInput,
) -> Vec<(Reaction, Load)> {
    let world = &input.now.cooked().def;
    let def = |body: &SoftInstance| &world.soft_bodies[body.index];
    bodies.iter_mut().for_each(|body| fast_pins::share_jolt(body, input));
    let substeps = bodies.iter_mut().map(|body| fast_pins::substeps(body, input)).max().unwrap_or(1);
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
        let done = substep as f32 / substeps as f32;
        proxies.iter_mut().for_each(RigidProxy::advance);
        for (stepper, particles) in steppers.iter_mut().zip(&mut all_particles) {
            stepper.integrate(particles, done);
            stepper.solve_constraints(particles, &mut proxies);
        }
        pairs.solve(&mut all_particles, seconds);
        steppers
            .iter_mut()
            .zip(&mut all_particles)
            .for_each(|(stepper, particles)| stepper.collide(particles, &mut proxies, done));
        // A second pass evens out the corners of a box, which the first one tips.
        resting.iter().chain(resting.iter().rev()).for_each(|contact| contact.solve(&mut proxies));
    }

    for ((body, stepper), particles) in bodies.iter_mut().zip(steppers).zip(&all_particles) {
        stepper.finish(particles, body);
        let rates = [def(body).settings().damping, def(body).settings().viscosity];
        if body.status == Status::Awake {
            if rates != [0.0; 2] {
                let shares = rates.map(|rate| 1.0 - (-rate * world.settings.dt()).portable_exp());
                damping::damp(&body.constraints, &body.positions, &mut body.velocities, shares);
            }
            body.tear(world);
            body.recentre();
        }
    }
    proxies.iter().filter_map(|proxy| proxy.outcome(seconds)).collect()
}
