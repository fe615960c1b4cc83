//! A character's frames, with its travel apart from its pose.

use std::ops::RangeInclusive;

use glam::{Affine3A, Quat, Vec3};

use super::skeleton::Skeleton;
use crate::geometry::Trs;
use crate::sim::Notes;

/// A pose that ends this share of the rig's size from where it began has travel in it.
const DRIFT: f32 = 0.25;
/// A loop that climbs less than this share of the rig's size is made level.
const LEVEL: f32 = 0.02;
/// One that turns less than this many degrees is made straight.
const STRAIGHT: f32 = 5.0;
/// Closing a seam of more than this share of the rig's size makes the feet slide visibly.
const WIDE_SEAM: f32 = 0.04;

pub(super) struct Motion {
    /// Evenly spaced, and at least two.
    pub frames: Vec<MotionFrame>,
}

#[derive(Clone)]
pub(super) struct MotionFrame {
    /// From the clip space of this frame to that of the first.
    pub travel: Trs,
    /// For each member, as are the morph `weights`.
    pub locals: Vec<Trs>,
    pub weights: Vec<Vec<f32>>,
    /// The vertices of each cloth, in clip space.
    pub cloths: Vec<Vec<Vec3>>,
}

fn blend<T>(from: &[T], to: &[T], mix: impl Fn(&T, &T) -> T) -> Vec<T> {
    from.iter().zip(to).map(|(a, b)| mix(a, b)).collect()
}

impl MotionFrame {
    fn lerp(&self, to: &Self, share: f32) -> Self {
        Self {
            travel: self.travel.lerp(&to.travel, share),
            locals: blend(&self.locals, &to.locals, |a, b| a.lerp(b, share)),
            weights: blend(&self.weights, &to.weights, |a, b| blend(a, b, |a, b| a + (b - a) * share)),
            cloths: blend(&self.cloths, &to.cloths, |a, b| blend(a, b, |a, b| a.lerp(*b, share))),
        }
    }

    /// The middle of the bones that do not dangle.
    pub(super) fn centre(skeleton: &Skeleton, worlds: &[Affine3A]) -> Vec3 {
        let firm = skeleton.keyed().filter(|&at| !skeleton.members[at].dangles);
        firm.clone().map(|at| Vec3::from(worlds[at].translation)).sum::<Vec3>() / firm.count().max(1) as f32
    }
}

impl Motion {
    /// Some of its frames, which are `rate` a second, at another rate. Also gives the seconds that each old frame
    /// now takes: a loop is stretched by up to half a frame, so that it ends on one.
    pub(super) fn resampled(
        self,
        span: RangeInclusive<usize>,
        rate: u32,
        fps: u32,
        looped: bool,
    ) -> (Self, f32) {
        let (first, length) = (*span.start(), span.end() - span.start());
        let exact = length as f64 * f64::from(fps) / f64::from(rate);
        let count = if looped { exact.round().max(2.0) } else { (exact + 1e-9).floor().max(1.0) };
        let step = if looped { length as f64 / count } else { f64::from(rate) / f64::from(fps) };
        let start_from_first = self.frames[first].travel.affine().inverse();
        let frame = |nth: usize| {
            let place = (nth as f64 * step).min(length as f64);
            let (at, share) = (first + place as usize, place.fract() as f32);
            let mut frame = if share > 0.0 {
                self.frames[at].lerp(&self.frames[at + 1], share)
            } else {
                self.frames[at].clone()
            };
            frame.travel = Trs::from_affine(&(start_from_first * frame.travel.affine()));
            frame
        };
        (Self { frames: (0..=count as usize).map(frame).collect() }, (1.0 / (step * f64::from(fps))) as f32)
    }

    /// Each frame with how far through the motion it is, from 0 to 1.
    fn shares(&mut self) -> impl Iterator<Item = (&mut MotionFrame, f32)> {
        let last = (self.frames.len() - 1) as f32;
        self.frames.iter_mut().enumerate().map(move |(nth, frame)| (frame, nth as f32 / last))
    }

    fn last(&self) -> &MotionFrame {
        &self.frames[self.frames.len() - 1]
    }

    /// A ragdoll, or a clip that shows its root motion, leaves the object that it is on. That is travel too.
    pub(super) fn take_out_drift(&mut self, skeleton: &Skeleton) {
        let [first, last] = [&self.frames[0], self.last()]
            .map(|it| MotionFrame::centre(skeleton, &skeleton.worlds(&it.locals)));
        let drift = (last - first).reject_from_normalized(skeleton.up);
        if drift.length() < DRIFT * skeleton.size {
            return;
        }
        let roots = skeleton.roots();
        for (frame, share) in self.shares() {
            let shift = drift * share;
            frame.travel.translation += frame.travel.affine().transform_vector3(shift);
            frame.cloths.iter_mut().flatten().for_each(|vertex| *vertex -= shift);
            for (root, space) in &roots {
                frame.locals[*root].translation -= space.inverse().transform_vector3(shift);
            }
        }
    }

    /// Makes the last pose the first, by spreading their difference over all the frames.
    pub(super) fn close(&mut self, skeleton: &Skeleton, notes: &mut Notes) {
        let (first, last) = (self.frames[0].clone(), self.last().clone());
        let (climb, turn) = (last.travel.translation.dot(skeleton.up), last.travel.rotation);
        let degrees = turn.angle_between(Quat::IDENTITY).to_degrees();
        let (is_level, is_straight) = (climb.abs() < LEVEL * skeleton.size, degrees < STRAIGHT);
        if !is_level {
            notes.say(format!(
                "the best loop is on a slope or stairs, and rises {:.2} m",
                climb * skeleton.metres
            ));
        }
        if !is_straight {
            notes.say(format!("the best loop is on a curve, and turns {degrees:.0}°"));
        }
        let [start, end] = [&first, &last].map(|it| skeleton.worlds(&it.locals));
        let firm = skeleton.keyed().filter(|&at| !skeleton.members[at].dangles);
        let seam = firm.map(|at| start[at].translation.distance(end[at].translation)).fold(0.0, f32::max);
        if seam > WIDE_SEAM * skeleton.size {
            notes.say(format!("the best loop had a seam of {:.2} m to spread out; a longer, steadier run may give a better one", seam * skeleton.metres));
        }
        let part = |rotation: Quat, share: f32| Quat::IDENTITY.slerp(rotation, share);
        for (frame, share) in self.shares() {
            for (local, (first, last)) in frame.locals.iter_mut().zip(first.locals.iter().zip(&last.locals)) {
                local.translation += (first.translation - last.translation) * share;
                local.scale += (first.scale - last.scale) * share;
                local.rotation =
                    (local.rotation * part(last.rotation.inverse() * first.rotation, share)).normalize();
            }
            let ends = first.weights.iter().flatten().zip(last.weights.iter().flatten());
            frame
                .weights
                .iter_mut()
                .flatten()
                .zip(ends)
                .for_each(|(it, (first, last))| *it += (first - last) * share);
            if is_level {
                frame.travel.translation -= skeleton.up * climb * share;
            }
            if is_straight {
                frame.travel.rotation = (frame.travel.rotation * part(turn.inverse(), share)).normalize();
            }
            if share == 1.0 {
                (frame.locals, frame.weights) = (first.locals.clone(), first.weights.clone());
            }
        }
    }

    /// How far it goes over the ground, in metres. A loop repeats only the way from its start to its end.
    pub(super) fn distance(&self, skeleton: &Skeleton, looped: bool) -> f32 {
        let between = |a: &MotionFrame, b: &MotionFrame| {
            (b.travel.translation - a.travel.translation).reject_from_normalized(skeleton.up).length()
        };
        let along = || self.frames.windows(2).map(|pair| between(&pair[0], &pair[1])).sum();
        skeleton.metres * if looped { between(&self.frames[0], self.last()) } else { along() }
    }

    pub(super) fn put_travel_on_roots(&mut self, skeleton: &Skeleton) {
        for (root, space) in skeleton.roots() {
            for frame in &mut self.frames {
                let moved = space.inverse() * frame.travel.affine() * space * frame.locals[root].affine();
                frame.locals[root] = Trs::from_affine(&moved);
            }
        }
    }
}
