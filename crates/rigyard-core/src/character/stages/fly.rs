//! Ballistic motion through the air and down steep slopes, with restitution and Coulomb friction.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::context::{MAX_SLIDES, MAX_SPEED, Move};
use crate::character::collide::{MAX_CONTACTS, MoveContact};
use crate::character::planes::{HalfSpace, nearest_feasible};
use crate::character::{MoveStageKind, level};
use crate::parts::Pairing;

/// A bounce slower than this, in m/s, does not happen, so that a landing ends.
const LEAST_BOUNCE: f32 = 1.0;
/// A character that moves away from a floor faster than this, in m/s, has not landed on it.
const SEPARATING_SPEED: f32 = 0.01;
/// On a slope over the limit, friction holds back at most this share of the pull down the slope. So a
/// character always slides there, whatever the material.
const MAX_STEEP_FRICTION: f32 = 0.75;

/// The speed of separation after an impact at the speed `approach`.
pub(super) fn rebound(approach: f32, pairing: &Pairing) -> f32 {
    Some(approach * pairing.bounce).filter(|&speed| speed >= LEAST_BOUNCE).unwrap_or(0.0)
}

#[derive(Clone, Copy, PartialEq)]
enum ContactPhase {
    Impact,
    /// Leaning on something under a steady pull, which never bounces.
    Resting,
}

impl Move<'_> {
    /// Flies for `time` seconds. On landing, returns the time that is left.
    pub(super) fn fly(&mut self, wanted: Vec3, pull: Vec3, mut time: f32) -> Option<f32> {
        let steering = self.steering(wanted, time);
        self.state.steered += steering;
        let mut velocity = self.state.velocity + steering;
        if time > 0.0 {
            self.note(MoveStageKind::Want, None, velocity * time, || {
                format!(
                    "In the air, it goes at {:.2} m/s across and {:.2} m/s up.",
                    level(velocity).length(),
                    velocity.y
                )
            });
        }
        for _ in 0..MAX_SLIDES {
            if pull.y <= 0.0 && self.land(velocity) {
                return Some(time);
            }
            let unhindered = (velocity + pull * (time * 0.5)) * time;
            velocity = self.without_pressing(velocity);
            velocity = self.apply_contacts(velocity, ContactPhase::Impact);
            if time <= 0.0 {
                break;
            }
            // Moving by the mean of the two velocities follows a parabola exactly, at any tick rate.
            let end = self
                .apply_contacts(velocity + pull * time, ContactPhase::Resting)
                .clamp_length_max(MAX_SPEED);
            let mut motion = velocity.midpoint(end) * time;
            // A wall that pushed the character earlier in the tick has made that much of the move already.
            let (ahead, shoved) = std::mem::take(&mut self.shoved).normalize_and_length();
            motion -= ahead * motion.dot(ahead).clamp(0.0, shoved);
            let slide = self.placement.slide(motion);
            self.note_slide(unhindered, slide);
            let fraction = self.advance(slide).map_or(1.0, |hit| hit.fraction);
            (velocity, time) = (velocity.lerp(end, fraction), time * (1.0 - fraction));
        }
        self.state.velocity = velocity;
        None
    }

    /// Air control: the change of velocity that input makes. It never brakes a character that is already
    /// faster than wanted. Nor does it press against a surface, which would let a character cling to walls
    /// and climb cliffs.
    fn steering(&self, wanted: Vec3, time: f32) -> Vec3 {
        let Some(ahead) = wanted.try_normalize() else { return Vec3::ZERO };
        let lacking = wanted - level(self.state.velocity + self.ride - self.state.floor_velocity);
        let change = lacking - ahead * lacking.dot(ahead).min(0.0);
        self.placement.slide_over(Vec3::Y, change.clamp_length_max(self.mover.settings.air_control * time))
    }

    /// Removes the air control that presses against a contact, before friction can act on that pressure.
    fn without_pressing(&mut self, mut velocity: Vec3) -> Vec3 {
        for contact in &self.placement.contacts {
            let (away, steepness) = level(contact.normal).normalize_and_length();
            let pressing = (-velocity.dot(contact.normal) / steepness).min(-self.state.steered.dot(away));
            if steepness > 0.0 && pressing > 0.0 {
                velocity += away * pressing;
                self.state.steered += away * pressing;
            }
        }
        velocity
    }

    /// Lands on a floor that the character touches, unless it is leaving that floor or will bounce off it.
    fn land(&mut self, velocity: Vec3) -> bool {
        let Some(support) = self.support_at(&self.placement) else { return false };
        let surface = self.surface_velocity(&support.contact);
        let relative = velocity - surface;
        let approach = -relative.dot(support.normal);
        if approach < -SEPARATING_SPEED || rebound(approach, &self.pairing(&support.contact)) > 0.0 {
            return false;
        }
        self.stand_on(Some(support));
        // A dynamic floor has yet to make this tick's move, and will carry the character through all of it.
        self.conveyed = if self.is_dynamic(&support.contact) { Vec3::ZERO } else { level(surface) };
        // The legs absorb up to the walking speed. The rest becomes a skid.
        self.state.skid = level(relative) - level(relative).clamp_length_max(self.mover.settings.speed);
        let what = self.describe(MoveContact { normal: support.normal, ..support.contact });
        let summary = || format!("Landed at {:.2} m/s on {what}.", approach.max(0.0));
        self.note(MoveStageKind::Land, Some(support.contact), Vec3::ZERO, summary);
        true
    }

    /// The velocity after the normal and friction impulses of all contacts.
    fn apply_contacts(&mut self, velocity: Vec3, phase: ContactPhase) -> Vec3 {
        let mut planes = ArrayVec::<HalfSpace, MAX_CONTACTS>::new();
        let mut hardest: Option<(MoveContact, Vec3, f32)> = None;
        for contact in &self.placement.contacts {
            // A dynamic body's impacts arrive as knocks, which take the masses into account.
            let surface = if self.is_dynamic(contact) { -self.ride } else { self.surface_velocity(contact) };
            let approach = (surface - velocity).dot(contact.normal);
            let back =
                if phase == ContactPhase::Impact { rebound(approach, &self.pairing(contact)) } else { 0.0 };
            planes.push(HalfSpace::new(contact.normal, surface.dot(contact.normal) + back));
            if approach > hardest.map_or(0.0, |(.., approach)| approach) {
                hardest = Some((*contact, surface, approach));
            }
        }
        let Some((contact, surface, approach)) = hardest else { return velocity };
        // In a tight corner a bounce off each side at once could be faster than the impact.
        let fastest = (velocity - surface).length() * 1.001;
        let held = nearest_feasible(velocity, &planes).filter(|held| held.distance(surface) <= fastest);
        let held = held.unwrap_or_else(|| self.placement.slide(velocity));

        let pairing = self.pairing(&contact);
        let (normal, push) = (held - velocity).normalize_and_length();
        let slips_at =
            if normal.y > 0.0 { MAX_STEEP_FRICTION * level(normal).length() / normal.y } else { f32::MAX };
        let friction = if self.is_walkable(normal) {
            pairing.dynamic_friction
        } else {
            pairing.dynamic_friction.min(slips_at)
        };
        let with_friction =
            held - (held - surface).reject_from_normalized(normal).clamp_length_max(friction * push);
        let back = rebound(approach, &pairing);
        if phase == ContactPhase::Impact && back > 0.0 {
            let what = self.describe(contact);
            let summary = || format!("Bounced off {what}: in at {approach:.2} m/s and out at {back:.2} m/s.");
            self.note(MoveStageKind::Bounce, Some(contact), Vec3::ZERO, summary);
        }
        with_friction
    }

    fn is_dynamic(&self, contact: &MoveContact) -> bool {
        self.queries.surroundings.def().is_dynamic(self.queries.surroundings.body_of(contact.collider))
    }

    fn pairing(&self, contact: &MoveContact) -> Pairing {
        self.mover.pairing(self.queries.surroundings.def(), contact.collider)
    }
}
