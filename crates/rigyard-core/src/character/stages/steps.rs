//! Stair stepping, by trial sweeps up, forward and down.
//!
//! A round foot meets the edge of a step at a steep angle, and a slow character stays on that edge for many
//! ticks. So the angle cannot tell a step from a cliff. Trial moves can: a step has a tread on one side, no
//! higher than the character can step, and a floor on the other.

use glam::Vec3;

use super::context::{MAX_SLIDES, Move, STILL, Support, WALL};
use crate::Motion;
use crate::character::collide::{MoveContact, Placement};
use crate::character::trace::length;
use crate::character::{MoveStageKind, level};
use crate::geometry::PortableMath;

/// Heights within this many metres are the same, so that a ledge of exactly the step height is climbed.
const SAME_HEIGHT: f32 = 0.001;
/// A trial aims to stand on an edge at this share of the slope limit.
const FIRM: f32 = 0.8;
/// A sloping riser is tried in this many rises at most.
const MAX_RISES: usize = 4;
/// A trial goes forward by at least this share of the radius.
const LEAST_REACH: f32 = 0.05;
/// A trial slides down an edge by this share of the radius at a time, so as to follow the foot's curve.
const SLIP: f32 = 0.5;

impl Move<'_> {
    /// Rises to the tread of a step that is in the way of `wanted`, if there is one.
    pub(super) fn step_up(&mut self, wanted: Vec3, tries: &mut u32) -> bool {
        let (here, step) = (self.placement.clone(), self.mover.settings.step);
        for &riser in here.contacts.iter().filter(|contact| contact.normal.dot(wanted) < 0.0) {
            if *tries == 0 || step == 0.0 || !self.may_be_riser(&riser) {
                continue;
            }
            let height = riser.point.y - self.base;
            let within = height <= step + SAME_HEIGHT;
            *tries -= u32::from(within);
            let Some(tread) = within.then(|| self.tread(&here, riser)).flatten() else {
                // A plain wall needs no explaining.
                if riser.normal.y > WALL {
                    self.note(MoveStageKind::StepUp, Some(riser), wanted, || {
                        let (height, step) = (length(height), length(step));
                        match within {
                            true => format!("No step: there is no room to stand on this within {step} up."),
                            false => format!("No step: it is {height} up, over the limit of {step}."),
                        }
                    });
                }
                continue;
            };
            let rise = (tread + SAME_HEIGHT - here.at.y).max(0.0);
            self.queries.advance(&mut self.placement, Vec3::Y * rise);
            let (risen, height) = (self.placement.at.y - here.at.y, tread - self.base);
            let summary =
                || format!("Rose {} to clear a step of {}.", length(risen), length(height.max(0.0)));
            self.note(MoveStageKind::StepUp, Some(riser), wanted, summary);
            return true;
        }
        false
    }

    /// The support at a placement, be it a floor or the edge of a step, and the height that the next step
    /// would be measured from.
    pub(super) fn foothold(&mut self, placement: &Placement) -> Option<(Support, f32)> {
        if let Some(support) = self.support_at(placement) {
            return Some((support, support.contact.point.y));
        }
        placement.contacts.iter().find_map(|&edge| {
            let tread =
                (edge.normal.y > 0.0 && self.may_be_riser(&edge)).then(|| self.tread(placement, edge))??;
            let (going_up, lowest) = (tread > self.base + SAME_HEIGHT, tread - self.mover.settings.snap);
            let floor = |this: &mut Self, placement: &Placement| {
                this.support_at(placement).map(|support| (support, 0.0))
            };
            (going_up || self.slip_down(placement, lowest, floor).is_some())
                .then(|| (Support { contact: edge, normal: Vec3::Y }, self.base.min(tread)))
        })
    }

    /// Slides down steep surfaces until `hold` finds a support, which must be no lower than `lowest`.
    pub(super) fn slip_down(
        &mut self,
        from: &Placement,
        lowest: f32,
        hold: impl Fn(&mut Self, &Placement) -> Option<(Support, f32)>,
    ) -> Option<(Placement, Support, f32)> {
        let shape = self.queries.caster.shape;
        // On an edge the feet hang lower than the point that they stand on.
        let deepest = lowest - self.firm_stance(Vec3::X).y;
        let mut placement = from.clone();
        for _ in 0..2 * MAX_SLIDES {
            let (slide, depth) = (placement.slide(Vec3::NEG_Y), placement.at.y - deepest);
            if depth <= SAME_HEIGHT || -slide.y < STILL {
                return None;
            }
            let slide = slide * (depth / -slide.y);
            let free = placement.contacts.is_empty();
            self.queries.advance(
                &mut placement,
                if free { slide } else { slide.clamp_length_max(shape.min_radius * SLIP) },
            );
            if let Some((support, base)) = hold(self, &placement) {
                return (support.contact.point.y >= lowest - SAME_HEIGHT)
                    .then_some((placement, support, base));
            }
        }
        None
    }

    fn may_be_riser(&self, contact: &MoveContact) -> bool {
        let on_character =
            matches!(self.queries.surroundings.motion_of(contact.collider), Some(Motion::Character(_)));
        contact.normal.y > -WALL && !self.is_walkable(contact.normal) && !on_character
    }

    /// The height of the tread above a riser, if there is one within a step of the base. The trial rises no
    /// higher than it must, so a low lintel over the step does not block it.
    fn tread(&mut self, from: &Placement, mut riser: MoveContact) -> Option<f32> {
        let highest = self.base + self.mover.settings.step + SAME_HEIGHT;
        let toward = -level(riser.normal).try_normalize()?;
        let (stance, min_radius) =
            (self.firm_stance(toward).dot(toward), self.queries.caster.shape.min_radius);
        let mut placement = from.clone();
        for _ in 0..MAX_RISES {
            if riser.point.y > highest {
                return None;
            }
            let start = placement.at;
            self.queries.advance(&mut placement, Vec3::Y * (riser.point.y + SAME_HEIGHT - start.y).max(0.0));
            let reach = ((riser.point - placement.at).dot(toward) - stance).max(min_radius * LEAST_REACH);
            self.slide_trial(&mut placement, toward * reach);

            let (mut landed, drop) = (placement.clone(), placement.at.y - start.y + min_radius);
            self.queries.advance(&mut landed, Vec3::NEG_Y * drop);
            let tread = self.most_upright(&landed).filter(|contact| self.is_walkable(contact.normal));
            if let Some(tread) = tread.filter(|tread| tread.point.y >= riser.point.y - SAME_HEIGHT) {
                return Some(tread.point.y).filter(|&height| height <= highest);
            }
            // What blocked the trial going forward, or else what the trial came down on, is more of the
            // riser.
            let more =
                |contact: &&MoveContact| self.may_be_riser(contact) && contact.normal.dot(toward) < -WALL;
            let candidates =
                placement.contacts.iter().filter(more).chain(landed.contacts.iter().filter(more));
            riser = *candidates
                .filter(|next| next.point.y <= highest)
                .max_by(|a, b| a.point.y.total_cmp(&b.point.y))?;
            if placement.at.abs_diff_eq(start, SAME_HEIGHT) {
                return None;
            }
        }
        None
    }

    /// The offset from the feet to an edge that is stood on firmly, when the edge lies in the direction
    /// `toward`.
    fn firm_stance(&self, toward: Vec3) -> Vec3 {
        let (sin, cos) = (self.mover.settings.slope_limit * FIRM).to_radians().portable_sin_cos();
        let (caster, direction) = (&self.queries.caster, toward * sin - Vec3::Y * cos);
        caster.lift() + caster.shape.surface_point(direction) + direction * self.queries.skin
    }

    fn slide_trial(&mut self, placement: &mut Placement, mut wanted: Vec3) {
        for _ in 0..MAX_SLIDES {
            let slide = self.slide_on_floor(placement, wanted);
            let Some(hit) = self.queries.advance(placement, slide) else { break };
            wanted *= 1.0 - hit.fraction;
        }
    }
}
