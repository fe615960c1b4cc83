//! Walking, with ground snapping. Input sets the horizontal velocity, and the floor sets the height.

use glam::Vec3;

use super::context::{MAX_SLIDES, MAX_SPEED, Move, STILL};
use crate::character::collide::{ARRIVED, TOUCH};
use crate::character::trace::length;
use crate::character::{Floor, MoveStageKind, level};

/// The floor is found again after each stride of this share of the radius. Higher, and a fast character can
/// miss the treads of a stair.
const STRIDE: f32 = 0.5;
const MAX_STRIDES: f32 = 32.0;
/// A drop of this many metres is followed even with no snap, as a floor is never quite flat.
const LEAST_SNAP: f32 = 0.002;
/// One stride tries this many steps at most.
const STEP_TRIES: u32 = 2;

impl Move<'_> {
    /// Coulomb friction on the skid from wind and knocks. Static friction holds until the pull exceeds it,
    /// and dynamic friction then only slows the skid.
    pub(super) fn grip(&mut self, floor: Floor, pull: Vec3) {
        let pushed = self.state.skid + level(pull) * self.dt;
        if pushed == Vec3::ZERO {
            return;
        }
        let pairing = self.mover.pairing(self.queries.surroundings.def(), floor.collider);
        let hold = self.mover.settings.grip * -pull.y * self.dt;
        let holds = self.state.skid == Vec3::ZERO && pushed.length() <= hold * pairing.static_friction;
        let speed = if holds { 0.0 } else { pushed.length() - hold * pairing.dynamic_friction };
        self.state.skid = pushed.normalize_or_zero() * speed.clamp(0.0, MAX_SPEED);
    }

    /// A skid bounces off walls and rubs along them, as a body would. Walking does neither.
    pub(super) fn skid_off_walls(&mut self) {
        for contact in self.contacts.iter().filter(|contact| contact.normal.y < self.mover.least_up) {
            let normal = level(contact.normal).normalize_or_zero();
            let approach = -self.state.skid.dot(normal);
            if approach > 0.0 {
                let pairing = self.mover.pairing(self.queries.surroundings.def(), contact.collider);
                let push = approach + super::fly::rebound(approach, &pairing);
                let along = self.state.skid.reject_from_normalized(normal);
                self.state.skid += normal * push - along.clamp_length_max(push * pairing.dynamic_friction);
            }
        }
    }

    /// Walks for `time` seconds. On leaving the floor, returns the time that is left.
    pub(super) fn walk(&mut self, wanted: Vec3, time: f32) -> Option<f32> {
        let (skid, belt) = (self.state.skid, self.conveyed);
        let whole = (wanted + skid + belt) * time;
        self.note(MoveStageKind::Want, None, whole, || {
            let part = |name, velocity: Vec3| {
                let speed = velocity.length();
                if speed > 0.0 { format!(", and {name} adds {speed:.2} m/s") } else { String::new() }
            };
            let (speed, skid, belt) = (wanted.length(), part("a skid", skid), part("the moving floor", belt));
            format!("On the floor, it wants to go at {speed:.2} m/s{skid}{belt}.")
        });
        let strides =
            (whole.length() / (self.queries.caster.shape.min_radius * STRIDE)).ceil().clamp(1.0, MAX_STRIDES);
        let stride = whole / strides;
        for done in 1..=strides as u32 {
            let start = self.placement.clone();
            let stepped = self.stride(stride, STEP_TRIES);
            let mut settled = self.settle(start.at, stride.length());
            if stepped && !settled {
                self.placement = start.clone();
                let summary = || "Took the step back: it led to no footing.".to_owned();
                self.note(MoveStageKind::StepUp, None, stride, summary);
                self.stride(stride, 0);
                settled = self.settle(start.at, stride.length());
            }
            if !settled {
                self.leave_floor(start.at, stride, time / strides);
                return Some(time * (1.0 - done as f32 / strides));
            }
            if self.placement.at == start.at {
                break;
            }
        }
        None
    }

    /// Collides and slides through a horizontal move. Returns whether it stepped up on the way.
    fn stride(&mut self, mut wanted: Vec3, mut step_tries: u32) -> bool {
        let mut stepped = false;
        for _ in 0..MAX_SLIDES {
            let mut slide = self.slide_on_floor(&self.placement, wanted);
            if level(slide) != wanted && self.step_up(wanted, &mut step_tries) {
                (stepped, slide) = (true, self.slide_on_floor(&self.placement, wanted));
            }
            self.note_slide(wanted, slide);
            if slide.length() < STILL {
                break;
            }
            let Some(hit) = self.advance(slide) else { break };
            wanted *= 1.0 - hit.fraction;
        }
        stepped
    }

    /// Snaps to the floor after a stride from `start` that was to be `stride` long. Returns false if there
    /// is no floor.
    fn settle(&mut self, start: Vec3, stride: f32) -> bool {
        let resting = self.support_at(&self.placement).filter(|support| support.contact.clearance <= ARRIVED);
        if resting.is_some() {
            self.stand_on(resting);
            return true;
        }
        let snap = self.mover.settings.snap.max(LEAST_SNAP);
        let mut below = self.placement.clone();
        if self
            .queries
            .advance(&mut below, Vec3::NEG_Y * (snap + (self.placement.at.y - start.y).max(0.0)))
            .is_none()
        {
            return false;
        }
        // A stride that rose can end over a leaning wall, and has to come back down that wall. But a slip
        // that goes farther than the stride is a fall.
        let found =
            self.foothold(&below).map(|(support, base)| (below.clone(), support, base)).or_else(|| {
                let slipped = self.slip_down(&below, start.y - snap, Self::foothold);
                slipped.filter(|(placement, ..)| level(placement.at - start).length() <= stride + TOUCH)
            });
        let Some((placement, support, base)) = found else { return false };
        let before = std::mem::replace(&mut self.placement, placement).at;
        (self.support, self.base) = (Some(support), base);
        if self.placement.at != before {
            let (drop, firm) = (before.y - self.placement.at.y, self.is_walkable(support.contact.normal));
            let onto = if firm { "the floor" } else { "the edge of a step or a groove" };
            let how = if self.placement.at == below.at { "" } else { ", slipping down something steep" };
            let summary = || format!("Came down {} onto {onto}{how}.", length(drop));
            self.note(MoveStageKind::Snap, Some(support.contact), Vec3::ZERO, summary);
        }
        true
    }

    /// Starts a fall, at the velocity of the stride from `start`.
    fn leave_floor(&mut self, start: Vec3, wanted: Vec3, time: f32) {
        // The stride ran down the tangent of a floor that has ended. From here only gravity lowers the
        // character.
        if self.placement.at.y < start.y {
            let back = Vec3::Y * (start.y - self.placement.at.y);
            self.queries.advance(&mut self.placement, back);
        }
        let made = level(self.placement.at - start).clamp_length_max(wanted.length());
        self.state.velocity = if time > 0.0 { made / time } else { Vec3::ZERO };
        self.support = None;
        let snap = self.mover.settings.snap;
        let summary =
            || format!("Left the floor: it has nothing to stand on within its snap of {}.", length(snap));
        self.note(MoveStageKind::Fall, None, Vec3::ZERO, summary);
    }
}
