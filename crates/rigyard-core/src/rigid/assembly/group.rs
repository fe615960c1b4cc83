//! One assembly.

use glam::Vec2;
use rapier3d::prelude::{
    ImpulseJoint, JointEnabled, MassProperties, PhysicsWorld, RigidBodyHandle, SpringCoefficients,
};

use super::effort::{Effort, Support};
use super::energy::{Energy, Parts};
use super::inertia;
use super::link::{Link, Opening, RAIL};
use super::loads;
use super::projection::{Projection, held_back};
use super::settling::Settling;
use super::springs::Spring;
use super::substeps::substeps_of_body;
use crate::BodyState;
use crate::geometry::QuickMap;
use crate::parts::WorldSettings;

/// Joints are closed by projection once one gives way by this many times its tolerance.
const SUDDEN_STRAIN: f32 = 4.0;
/// A limit that gives way asks for substeps as a lock would that gave this share as much. Projection does the rest.
const LIMIT_SHARE: f32 = 0.4;
/// A blow is over within this many seconds.
const BLOW_SECONDS: f32 = 0.25;
/// A joint that stays so for this many seconds counts as open at this share of the usual gap.
const LASTING_SECONDS: f32 = 0.5;
const LASTING_SHARE: f32 = 0.25;

#[derive(Clone)]
pub(super) struct Assembly {
    /// All dynamic.
    pub bodies: Vec<RigidBodyHandle>,
    pub links: Vec<Link>,
    pub(crate) springs: Vec<Spring>,
    pub(crate) effort: Effort,
    energy: Energy,
    settling: Settling,
    /// The bodies whose inertia has been conditioned, each with its own.
    conditioned: Vec<(RigidBodyHandle, MassProperties)>,
    /// The substeps that its springs are set for.
    tuned_for: u32,
    /// For how many seconds a joint has been overstrained.
    strained: f32,
    /// The joules that it has gained while nothing drove it, less those that it has lately lost.
    gained: f32,
}

/// What the watch is shown of an assembly after a step.
pub(crate) struct Watched<'a> {
    pub bodies: &'a [RigidBodyHandle],
    /// The widest.
    pub opening: Option<Opening>,
    pub gained: &'a mut f32,
}

fn is_whole(joint: &ImpulseJoint) -> bool {
    joint.data.enabled != JointEnabled::Disabled
}

impl Assembly {
    /// The one that a dynamic body is in, unless it has no joint or is in `places` already. That is given
    /// each body's place in its assembly.
    pub(super) fn around(
        rapier: &PhysicsWorld,
        body: RigidBodyHandle,
        places: &mut QuickMap<RigidBodyHandle, usize>,
        is_spring: impl Fn(&Spring) -> bool,
        settings: &WorldSettings,
    ) -> Option<Self> {
        let joints = |body| rapier.impulse_joints.attached_joints(body).filter(|it| is_whole(it.3));
        let is_joined = joints(body).any(|(.., joint)| joint.data.user_data != RAIL);
        if !is_joined || !rapier.bodies[body].is_dynamic() || places.contains_key(&body) {
            return None;
        }
        places.insert(body, 0);
        let (mut bodies, mut links, mut springs, mut next) = (vec![body], Vec::new(), Vec::new(), 0);
        while let Some(&body) = bodies.get(next) {
            for (.., handle, joint) in joints(body) {
                let ends = [joint.body1(), joint.body2()].map(|end| {
                    rapier.bodies[end].is_dynamic().then(|| {
                        *places.entry(end).or_insert_with(|| {
                            bodies.push(end);
                            bodies.len() - 1
                        })
                    })
                });
                if ends.iter().flatten().all(|&end| end >= next) {
                    links.push(Link::new(rapier, handle, joint, ends));
                    springs.extend(Spring::all_of(rapier, handle, joint));
                }
            }
            next += 1;
        }
        // Of two joints between the same bodies, one that holds is to be taken as bearing the load.
        links.sort_by_key(|link| !link.holds);
        springs.retain(is_spring);
        let (mut rates, support) = loads::estimate(rapier, &bodies, &links);
        let substep = settings.dt() / settings.substeps as f32;
        rates.least = springs.iter().map(|spring| spring.rate(substep)).fold(rates.least, f32::max);
        Some(Self {
            bodies,
            links,
            springs,
            effort: Effort::new(rates, support, settings),
            energy: Energy::default(),
            settling: Settling::default(),
            conditioned: Vec::new(),
            tuned_for: 0,
            strained: 0.0,
            gained: 0.0,
        })
    }

    /// Its bodies sleep and wake together.
    pub(crate) fn is_awake(&self, rapier: &PhysicsWorld) -> bool {
        let body = &rapier.bodies[self.bodies[0]];
        body.is_enabled() && !body.is_sleeping()
    }

    pub(crate) fn has_lost_a_joint(&self, rapier: &PhysicsWorld) -> bool {
        !self.links.iter().all(|link| rapier.impulse_joints.get(link.joint).is_some_and(is_whole))
    }

    /// Before its first step.
    pub(super) fn condition(&mut self, rapier: &mut PhysicsWorld) {
        let whole: f32 = self.bodies.iter().map(|&body| rapier.bodies[body].mass()).sum();
        // One pass solves a lone body's joint exactly. And most of a free assembly is a chassis, not a link.
        for &body in self.bodies.iter().filter(|_| self.bodies.len() > 1) {
            if self.effort.support == Support::Anchor || rapier.bodies[body].mass() <= whole * 0.5 {
                self.conditioned.extend(inertia::condition(rapier, body).map(|own| (body, own)));
            }
        }
    }

    /// Sets its joints for its own substeps. More than those only make them steadier.
    pub(super) fn soften(&self, rapier: &mut PhysicsWorld, dt: f32) {
        let softness = self.effort.softness(dt);
        self.links.iter().for_each(|link| link.set_softness(rapier, softness));
    }

    /// Puts its joints back as they came, so that its pieces can be made assemblies of their own.
    pub(super) fn release(&mut self, rapier: &mut PhysicsWorld) {
        self.settling.set_drowsy(rapier, &self.bodies, false);
        self.links.iter().for_each(|link| link.set_softness(rapier, SpringCoefficients::joint_defaults()));
        self.springs.iter().for_each(|spring| spring.release(rapier));
        self.conditioned.iter().for_each(|&(body, own)| inertia::set(rapier, body, own));
    }

    /// Sets its springs for the substeps that it has been given.
    pub(crate) fn tune_springs(&mut self, rapier: &mut PhysicsWorld, dt: f32) {
        let substeps = substeps_of_body(rapier, self.bodies[0]);
        if std::mem::replace(&mut self.tuned_for, substeps) != substeps {
            self.springs.iter().for_each(|spring| spring.tune(rapier, dt / substeps as f32));
        }
    }

    /// Before a step.
    pub(crate) fn note_energy(&mut self, rapier: &PhysicsWorld, states: &[BodyState]) {
        self.energy.note(
            rapier,
            Parts { bodies: &self.bodies, links: &self.links, springs: &self.springs },
            states,
        );
    }

    /// After a step: gives back the energy that it lost, closes what a blow has opened, and says whether its effort has changed.
    pub(crate) fn review(
        &mut self,
        rapier: &mut PhysicsWorld,
        projection: &mut Projection,
        before: &[BodyState],
        dt: f32,
    ) -> bool {
        self.energy.restore(
            rapier,
            Parts { bodies: &self.bodies, links: &self.links, springs: &self.springs },
            before,
        );
        let strains = self.links.iter().map(|link| link.strain(rapier)).fold(Vec2::ZERO, Vec2::max);
        let strain = strains.max_element();
        let was_stopped = || self.bodies.iter().any(|&body| held_back(rapier, body, before).is_some());
        // A load that goes on is left to show. So is one that hangs, as to close its joints is to lift it.
        let is_blow = || self.strained < BLOW_SECONDS && self.effort.support == Support::Contacts;
        if strain > SUDDEN_STRAIN && (is_blow() || was_stopped()) {
            projection.close(rapier, &self.bodies, &self.links, before);
        }
        self.strained = if strain > SUDDEN_STRAIN { self.strained + dt } else { 0.0 };
        if self.effort.support == Support::Contacts {
            self.settling.damp(rapier, &self.bodies, &self.links, before);
        }
        let hangs = self.effort.support == Support::Anchor && self.bodies.len() > 1;
        let burden = if hangs { loads::burden(rapier, &self.bodies) } else { 1.0 };
        let stretch = || {
            let mass: f32 = self.bodies.iter().map(|&body| rapier.bodies[body].mass()).sum();
            // A lone body's joint is solved exactly, and stores nothing.
            let links = self.links.iter().filter(|_| self.bodies.len() > 1);
            links.map(|link| link.stretch(rapier)).sum::<f32>() / (mass * burden)
        };
        self.effort.adapt(strains.x.max(strains.y * LIMIT_SHARE), burden, stretch, dt)
    }

    pub(super) fn watched(&mut self, rapier: &PhysicsWorld) -> Watched<'_> {
        let share = if self.strained > LASTING_SECONDS { LASTING_SHARE } else { 1.0 };
        let suspects = if self.strained > 0.0 { &self.links[..] } else { &[] };
        let openings = suspects.iter().filter_map(|link| link.opening(rapier, share));
        let opening = openings.max_by(|a, b| a.gap.total_cmp(&b.gap));
        Watched { bodies: &self.bodies, opening, gained: &mut self.gained }
    }
}
