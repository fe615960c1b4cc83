//! Steering: the tip turns aside from what it sees ahead, and links that touch something hold still.

use std::ops::Range;

use glam::Vec3A;

use super::collide::{Contact, Contacts};
use super::report::{Blocker, LimbStatus, LookAhead, LookHit};
use super::solve::{Solver, Spot};
use super::track::{Task, Tracked, Verdict};
use crate::geometry::Pose;
use crate::parts::{AlongSurface, Detour, Steering};

/// The tip travels in up to this many parts a tick, so that a touch is seen before it is deep.
const MAX_SUBSTEPS: usize = 4;
/// Getting this share of the reach nearer than ever before counts as progress.
const PROGRESS: f32 = 0.005;
/// A target that moves this share of the reach is a new attempt.
const NEW_TARGET: f32 = 0.05;
/// Within this sine of the normal, the direction to the base has no projection on the surface.
const HEAD_ON: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Steerer {
    /// The last cast. While a detour lasts, the one that began it.
    pub look_ahead: Option<LookAhead>,
    /// In the world.
    pub temporary_target: Option<glam::Vec3>,
    /// How many links from the root were held all through the last tick.
    pub held: usize,
    attempt: Option<Attempt>,
}

/// Progress toward one target. A loop comes back to where it was, so it never betters its best.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Attempt {
    target: Vec3A,
    best: f32,
    /// Seconds since then.
    idle: f32,
    obstacle: Option<Blocker>,
}

impl Steerer {
    pub(super) fn step(
        &mut self,
        solver: &mut Solver,
        spot: &mut Spot,
        task: &Task,
        settings: &Steering,
        world_from_limb: &Pose,
    ) -> Verdict {
        let (aim, dt, reach) = (&task.aim, task.preferences.dt, solver.chain.reach);
        let fresh = Attempt { target: aim.point, best: f32::MAX, idle: 0.0, obstacle: None };
        let mut attempt = self
            .attempt
            .filter(|attempt| attempt.target.distance(aim.point) < reach * NEW_TARGET)
            .unwrap_or(fresh);
        if self.temporary_target.is_none() {
            attempt.obstacle = self
                .look(solver, spot.stance.tip(), aim.point, settings, world_from_limb)
                .or(attempt.obstacle);
        }
        let detour =
            self.temporary_target.map(|point| Vec3A::from(world_from_limb.inverse_transform_point(point)));
        let (tracked, touched) = self.travel(solver, spot, task, settings, detour.unwrap_or(aim.point));
        attempt.obstacle = touched.or(attempt.obstacle);

        let tip = spot.stance.tip();
        let is_stuck = matches!(tracked, Tracked::Stuck(_));
        if detour
            .is_some_and(|detour| is_stuck || tip.distance(detour) <= settings.arrival.max(aim.tolerance))
        {
            self.temporary_target = None;
        }
        let error = tip.distance(aim.point);
        attempt.idle += dt;
        if error < attempt.best - (reach * PROGRESS).min(settings.tip_speed * settings.stall_time * 0.5) {
            (attempt.best, attempt.idle) = (error, 0.0);
        }
        self.attempt = (!aim.is_met(tip)).then_some(attempt);
        match tracked {
            Tracked::There(verdict) if aim.is_met(tip) => verdict,
            Tracked::Stuck(limit) if detour.is_none() && touched.is_none() => {
                Verdict::at_rest(aim, tip, limit)
            }
            _ if attempt.idle >= settings.stall_time && attempt.obstacle.is_some() => {
                Verdict { status: LimbStatus::Stalled, blocker: attempt.obstacle }
            }
            _ => Verdict::MOVING,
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
        words(&self.attempt.map_or([0.0; 2], |attempt| [attempt.best, attempt.idle]).map(f32::to_bits));
    }

    /// Casts toward the target, and on a hit sets a temporary one.
    fn look(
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
        let short = length.min(distance - solver.chain.reach * PROGRESS);
        let found = (short > 0.0).then(|| solver.space.cast(tip, direction, short)).flatten();
        if let Some((gap, _)) = found {
            let (hit, normal) = (tip + direction * gap.distance, gap.normal);
            let to_base = (-hit).normalize_or(normal);
            let aside = match settings.detour {
                Detour::HalfAngle => (normal + to_base).normalize_or(normal) * settings.distance,
                Detour::AlongSurface(AlongSurface { offset }) => {
                    let (along, sine) = to_base.reject_from_normalized(normal).normalize_and_length();
                    let radius = solver.chain.links[solver.chain.last_long()].radius;
                    along * if sine > HEAD_ON { settings.distance } else { 0.0 } + normal * (radius + offset)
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
    fn travel(
        &mut self,
        solver: &mut Solver,
        spot: &mut Spot,
        task: &Task,
        settings: &Steering,
        point: Vec3A,
    ) -> (Tracked, Option<Blocker>) {
        let way = (settings.tip_speed * task.preferences.dt).min(spot.stance.tip().distance(point));
        let parts = ((way / solver.space.margins.clearance(0)).ceil() as usize).clamp(1, MAX_SUBSTEPS);
        let (mut tracked, mut touched) = (Tracked::Closing, None);
        let mut touching = touches(solver, spot, settings);
        self.held = usize::MAX;
        for part in 0..parts {
            let next = spot.stance.tip().move_towards(point, way / parts as f32);
            let task = task.part(solver.chain, part, parts);
            solver.held = 0;
            // A link that the step takes away from what it touches is let go, or it would hold for ever.
            loop {
                let mut tried = spot.clone();
                tracked = solver.track(&mut tried, &task, next);
                let place = |spot: &Spot, contact: &Contact| {
                    spot.stance.points[contact.link].lerp(spot.stance.points[contact.link + 1], contact.along)
                };
                let presses = |contact: &&Contact| {
                    (place(&tried, contact) - place(spot, contact)).dot(contact.normal) < 0.0
                };
                match touching.iter().rev().filter(|contact| contact.link >= solver.held).find(presses) {
                    Some(contact) => (solver.held, touched) = (contact.link + 1, Some(contact.blocker)),
                    None => break *spot = tried,
                }
            }
            self.held = self.held.min(std::mem::take(&mut solver.held));
            if part + 1 < parts {
                touching = touches(solver, spot, settings);
            }
        }
        (tracked, touched)
    }
}

/// What the links touch, with the last one cut short so that the tip is left to the look-ahead.
fn touches(solver: &Solver, spot: &Spot, settings: &Steering) -> Contacts {
    let (last, mut points) = (solver.chain.last_long(), spot.stance.points.clone());
    points.truncate(last + 2);
    points[last + 1] = points[last].lerp(points[last + 1], settings.last_link);
    let mut contacts = solver.space.contacts(&points);
    contacts.retain(|contact| contact.gap < solver.space.margins.wanted(contact.link, contact.blocker));
    contacts
        .iter_mut()
        .filter(|contact| contact.link == last)
        .for_each(|contact| contact.along *= settings.last_link);
    contacts
}
