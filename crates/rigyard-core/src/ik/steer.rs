//! Reactive steering: a ray cast from the tip turns it aside from obstacles, and a link that touches an
//! obstacle locks its joints.

use std::ops::Range;

use super::collide::{LinkContact, LinkContacts};
use super::report::{Blocker, LimbStatus, LookAhead, LookHit};
use super::solve::{Iterate, Solver};
use super::track::{Outcome, TrackResult, TrackTask};
use crate::geometry::{Pose, SimdVec3};
use crate::parts::{AlongSurface, Detour, Steering};

/// The tip moves in up to this many substeps a tick, so that a touch is found before it is deep.
const MAX_SUBSTEPS: usize = 4;
/// Beating the least error so far by this fraction of the reach counts as progress.
const MIN_PROGRESS: f32 = 0.005;
/// A target that moves this fraction of the reach starts a new attempt.
const NEW_TARGET_DISTANCE: f32 = 0.05;
/// If the sine between the normal and the direction to the base is below this, that direction has no usable
/// projection on the surface.
const HEAD_ON_SINE: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SteeringState {
    /// The last ray cast. During a detour, the cast that began the detour.
    pub look_ahead: Option<LookAhead>,
    /// The end of the current detour, in world space.
    pub temporary_target: Option<glam::Vec3>,
    /// How many joints from the root were locked throughout the last tick.
    pub held: usize,
    attempt: Option<SteeringAttempt>,
}

/// Progress toward one target, to detect a stall: a tip that goes round in a loop never beats its least
/// error.
#[derive(Clone, Copy, Debug, PartialEq)]
struct SteeringAttempt {
    target: SimdVec3,
    least_error: f32,
    /// Seconds since the least error last fell.
    stalled_time: f32,
    obstacle: Option<Blocker>,
}

impl SteeringState {
    pub(super) fn step(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        settings: &Steering,
        world_from_limb: &Pose,
    ) -> Outcome {
        let (target, dt, reach) = (&task.target, task.secondary.dt, solver.chain.reach);
        let fresh = SteeringAttempt {
            target: target.point,
            least_error: f32::MAX,
            stalled_time: 0.0,
            obstacle: None,
        };
        let mut attempt = self
            .attempt
            .filter(|attempt| attempt.target.distance(target.point) < reach * NEW_TARGET_DISTANCE)
            .unwrap_or(fresh);
        if self.temporary_target.is_none() {
            attempt.obstacle = self
                .cast_ahead(solver, iterate.pose.tip(), target.point, settings, world_from_limb)
                .or(attempt.obstacle);
        }
        let detour =
            self.temporary_target.map(|point| SimdVec3::from(world_from_limb.inverse_transform_point(point)));
        let (tracked, touched) =
            self.move_tip(solver, iterate, task, settings, detour.unwrap_or(target.point));
        attempt.obstacle = touched.or(attempt.obstacle);

        let tip = iterate.pose.tip();
        let is_stuck = matches!(tracked, TrackResult::Stuck(_));
        if detour
            .is_some_and(|detour| is_stuck || tip.distance(detour) <= settings.arrival.max(target.tolerance))
        {
            self.temporary_target = None;
        }
        let error = tip.distance(target.point);
        attempt.stalled_time += dt;
        if error
            < attempt.least_error - (reach * MIN_PROGRESS).min(settings.tip_speed * settings.stall_time * 0.5)
        {
            (attempt.least_error, attempt.stalled_time) = (error, 0.0);
        }
        self.attempt = (!target.is_reached(tip)).then_some(attempt);
        match tracked {
            TrackResult::Reached(outcome) if target.is_reached(tip) => outcome,
            TrackResult::Stuck(limit) if detour.is_none() && touched.is_none() => {
                Outcome::at_rest(target, tip, limit)
            }
            _ if attempt.stalled_time >= settings.stall_time && attempt.obstacle.is_some() => {
                Outcome { status: LimbStatus::Stalled, blocker: attempt.obstacle }
            }
            _ => Outcome::MOVING,
        }
    }

    /// Ends a detour round a collider that has been despawned.
    pub(super) fn forget(&mut self, colliders: &Range<usize>) {
        if self.attempt.and_then(|attempt| attempt.obstacle).is_some_and(|it| it.is_among(colliders)) {
            *self = Self::default();
        }
    }

    pub(super) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        words(&self.temporary_target.unwrap_or_default().to_array().map(f32::to_bits));
        words(
            &self
                .attempt
                .map_or([0.0; 2], |attempt| [attempt.least_error, attempt.stalled_time])
                .map(f32::to_bits),
        );
    }

    /// Casts a ray toward the target, and on a hit sets a temporary target.
    fn cast_ahead(
        &mut self,
        solver: &Solver,
        tip: SimdVec3,
        target: SimdVec3,
        settings: &Steering,
        world_from_limb: &Pose,
    ) -> Option<Blocker> {
        let (direction, distance) = (target - tip).normalize_and_length();
        let length = distance.min(settings.look_ahead);
        let in_world = |point: SimdVec3| world_from_limb.transform_point(point.into());
        let mut look_ahead =
            LookAhead { from: in_world(tip), to: in_world(tip + direction * length), hit: None };
        // Stop the ray short, so that a surface which the target lies on is not hit.
        let short = length.min(distance - solver.chain.reach * MIN_PROGRESS);
        let found = (short > 0.0).then(|| solver.env.cast_ray(tip, direction, short)).flatten();
        if let Some((gap, _)) = found {
            let (hit, normal) = (tip + direction * gap.distance, gap.normal);
            let to_base = (-hit).normalize_or(normal);
            let aside = match settings.detour {
                Detour::HalfAngle => (normal + to_base).normalize_or(normal) * settings.distance,
                Detour::AlongSurface(AlongSurface { offset }) => {
                    let (along, sine) = to_base.reject_from_normalized(normal).normalize_and_length();
                    let radius = solver.chain.links[solver.chain.last_nonzero_link()].radius;
                    along * if sine > HEAD_ON_SINE { settings.distance } else { 0.0 }
                        + normal * (radius + offset)
                }
            };
            look_ahead.hit =
                Some(LookHit { point: in_world(hit), normal: (world_from_limb.rotation * normal).into() });
            self.temporary_target = Some(in_world(hit + aside));
        }
        self.look_ahead = Some(look_ahead);
        found.map(|(_, blocker)| blocker)
    }

    /// Moves the tip in a straight line toward a point. Also returns the obstacle that locked any joints.
    fn move_tip(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        settings: &Steering,
        point: SimdVec3,
    ) -> (TrackResult, Option<Blocker>) {
        let distance = (settings.tip_speed * task.secondary.dt).min(iterate.pose.tip().distance(point));
        let substeps = ((distance / solver.env.margins.clearance(0)).ceil() as usize).clamp(1, MAX_SUBSTEPS);
        let (mut tracked, mut touched) = (TrackResult::Approaching, None);
        let mut touching = touching_contacts(solver, iterate, settings);
        self.held = usize::MAX;
        for substep in 0..substeps {
            let next = iterate.pose.tip().move_towards(*point, distance / substeps as f32).into();
            let task = task.substep(solver.chain, substep, substeps);
            solver.held = 0;
            // Lock a link only if the step presses it into what it touches. Otherwise it would stay locked
            // for ever.
            loop {
                let mut tried = iterate.clone();
                tracked = solver.track(&mut tried, &task, next);
                let before = &iterate.pose;
                let contact_point = |iterate: &Iterate, contact: &LinkContact| {
                    let (pose, link) = (&iterate.pose, contact.link);
                    let local = before.rotations[link].inverse() * (contact.point - before.points[link]);
                    pose.points[link] + pose.rotations[link] * local
                };
                let presses = |contact: &&LinkContact| {
                    (contact_point(&tried, contact) - contact_point(iterate, contact)).dot(contact.normal)
                        < 0.0
                };
                match touching.iter().rev().filter(|contact| contact.link >= solver.held).find(presses) {
                    Some(contact) => (solver.held, touched) = (contact.link + 1, Some(contact.blocker)),
                    None => break *iterate = tried,
                }
            }
            self.held = self.held.min(std::mem::take(&mut solver.held));
            if substep + 1 < substeps {
                touching = touching_contacts(solver, iterate, settings);
            }
        }
        (tracked, touched)
    }
}

/// The contacts within the touch distance. The last link is shortened, which leaves the tip to the ray cast.
fn touching_contacts(solver: &Solver, iterate: &Iterate, settings: &Steering) -> LinkContacts {
    let (last, mut pose) = (solver.chain.last_nonzero_link(), iterate.pose.clone());
    pose.config.truncate(last + 1);
    pose.points[last + 1] = pose.points[last].lerp(pose.points[last + 1], settings.last_link);
    let mut contacts = solver.env.contacts(&pose);
    contacts.retain(|contact| contact.gap < solver.env.margins.desired_gap(contact.link, contact.blocker));
    contacts
}
