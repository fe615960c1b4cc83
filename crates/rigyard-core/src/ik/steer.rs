//! Steering: the tip turns aside from what it sees ahead, and links that touch something hold still.

use std::ops::Range;

use glam::Vec3A;

use super::collide::{LinkContact, LinkContacts};
use super::report::{Blocker, LimbStatus, LookAhead, LookHit};
use super::solve::{Iterate, Solver};
use super::track::{Outcome, TrackResult, TrackTask};
use crate::geometry::Pose;
use crate::parts::{AlongSurface, Detour, Steering};

/// The tip travels in up to this many parts a tick, so that a touch is seen before it is deep.
const MAX_SUBSTEPS: usize = 4;
/// Getting this share of the reach nearer than ever before counts as progress.
const MIN_PROGRESS: f32 = 0.005;
/// A target that moves this share of the reach is a new attempt.
const NEW_TARGET_DISTANCE: f32 = 0.05;
/// Within this sine of the normal, the direction to the base has no projection on the surface.
const HEAD_ON_SINE: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SteeringState {
    /// The last cast. While a detour lasts, the one that began it.
    pub look_ahead: Option<LookAhead>,
    /// In the world.
    pub temporary_target: Option<glam::Vec3>,
    /// How many links from the root were held all through the last tick.
    pub held: usize,
    attempt: Option<SteeringAttempt>,
}

/// Progress toward one target. A loop comes back to where it was, so it never betters its best.
#[derive(Clone, Copy, Debug, PartialEq)]
struct SteeringAttempt {
    target: Vec3A,
    least_error: f32,
    /// Seconds since then.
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
            self.temporary_target.map(|point| Vec3A::from(world_from_limb.inverse_transform_point(point)));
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

    /// A detour round a collider that is gone ends at once.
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

    /// Casts toward the target, and on a hit sets a temporary one.
    fn cast_ahead(
        &mut self,
        solver: &Solver,
        tip: Vec3A,
        target: Vec3A,
        settings: &Steering,
        world_from_limb: &Pose,
    ) -> Option<Blocker> {
        let (direction, distance) = (target - tip).normalize_and_length();
        let length = distance.min(settings.look_ahead);
        let in_world = |point: Vec3A| world_from_limb.transform_point(point.into());
        let mut look_ahead =
            LookAhead { from: in_world(tip), to: in_world(tip + direction * length), hit: None };
        // A target that lies on a surface is not behind it.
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

    /// Moves the tip along the line to a point, and tells what made links hold.
    fn move_tip(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        settings: &Steering,
        point: Vec3A,
    ) -> (TrackResult, Option<Blocker>) {
        let distance = (settings.tip_speed * task.secondary.dt).min(iterate.pose.tip().distance(point));
        let substeps = ((distance / solver.env.margins.clearance(0)).ceil() as usize).clamp(1, MAX_SUBSTEPS);
        let (mut tracked, mut touched) = (TrackResult::Approaching, None);
        let mut touching = touching_contacts(solver, iterate, settings);
        self.held = usize::MAX;
        for substep in 0..substeps {
            let next = iterate.pose.tip().move_towards(point, distance / substeps as f32);
            let task = task.substep(solver.chain, substep, substeps);
            solver.held = 0;
            // A link that the step takes away from what it touches is let go, or it would hold for ever.
            loop {
                let mut tried = iterate.clone();
                tracked = solver.track(&mut tried, &task, next);
                let contact_point = |iterate: &Iterate, contact: &LinkContact| {
                    iterate.pose.points[contact.link]
                        .lerp(iterate.pose.points[contact.link + 1], contact.along)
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

/// What the links touch, with the last one cut short so that the tip is left to the look-ahead.
fn touching_contacts(solver: &Solver, iterate: &Iterate, settings: &Steering) -> LinkContacts {
    let (last, mut points) = (solver.chain.last_nonzero_link(), iterate.pose.points.clone());
    points.truncate(last + 2);
    points[last + 1] = points[last].lerp(points[last + 1], settings.last_link);
    let mut contacts = solver.env.contacts(&points);
    contacts.retain(|contact| contact.gap < solver.env.margins.desired_gap(contact.link, contact.blocker));
    contacts
        .iter_mut()
        .filter(|contact| contact.link == last)
        .for_each(|contact| contact.along *= settings.last_link);
    contacts
}
