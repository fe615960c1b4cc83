//! Swing planning: sphere sweeps find an arc that is clear for the whole leg, and the arc's acceleration sets
//! how fast the leg may follow it.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::ground::Ground;
use super::math::{horizontal, smoothstep};
use super::prediction::PredictedLeg;
use super::state::GaitState;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::PortableMath;
use crate::ik::{Pool, PooledVec};

/// An arc is swept as this many line segments.
const SEGMENTS: usize = 8;
/// The arcs that are tried in turn: extra lift and outward offset, as fractions of the leg's reach.
const ARC_VARIANTS: [(f32, f32); 7] =
    [(0.0, 0.0), (0.07, 0.0), (0.0, 0.1), (0.15, 0.0), (0.07, 0.2), (0.25, 0.0), (0.15, -0.12)];
/// Away from its ends, an arc keeps this many padded radii from the ground, as far as its lift allows.
const GROUND_CLEARANCE: f32 = 1.3;
/// A knee may accelerate this many times as hard as the tip does in a full step on level ground.
const KNEE_ACCELERATION_RATIO: f32 = 1.6;
/// A step that the limb must squeeze through takes this many times as long.
const TIGHT_SLOWDOWN: f32 = 1.35;
/// No step takes more than this many times the step time.
const MAX_SLOWDOWN: f32 = 2.5;

thread_local! {
    static OTHER_LEGS: Pool<PredictedLeg> = const { Pool::new(SEGMENTS + 1, 16) };
}

/// The predicted hip, body and other legs at one moment of a step.
struct SwingSample {
    progress: f32,
    hip: Vec3,
    body_rotation: Quat,
    others: PooledVec<PredictedLeg>,
}

/// The remainder of one foot's swing.
pub(super) struct Swing<'a> {
    def: &'a WalkerDef,
    leg: &'a LegDef,
    current: Option<(StepArc, f32)>,
    samples: [SwingSample; SEGMENTS + 1],
    /// How far the body moves in a tick. A limb is carried that far before it is solved, so its arc needs
    /// that much room.
    body_step: Vec3,
}

pub(super) struct SwingPath {
    pub arc: StepArc,
    /// Only the tip is known to be clear, and the limb's own avoidance must clear the rest of the leg.
    pub(crate) is_tight: bool,
}

impl<'a> Swing<'a> {
    /// `current` is the arc that the foot is already on, with its progress. The rest of the swing takes
    /// `seconds`.
    pub(super) fn new(
        gait: &GaitState,
        def: &'a WalkerDef,
        index: usize,
        current: Option<(StepArc, f32)>,
        seconds: f32,
        dt: f32,
    ) -> Self {
        let progress = current.map_or(0.0, |(_, progress)| progress);
        let sample = |segment: usize| {
            let part = segment as f32 / SEGMENTS as f32;
            let (legs, mut others) = (0..def.legs.len(), PooledVec::new(&OTHER_LEGS));
            others.extend(
                legs.filter(|&other| other != index)
                    .map(|other| gait.predict_leg(def, other, seconds * part)),
            );
            SwingSample {
                progress: progress + (1.0 - progress) * part,
                hip: gait.predict_hip(index, seconds * part),
                body_rotation: gait.predict_turn(seconds * part) * gait.world_from_body.rotation,
                others,
            }
        };
        let body_step =
            gait.predict_point(gait.character_pose.translation, dt) - gait.character_pose.translation;
        Self {
            def,
            leg: &def.legs[index],
            current,
            samples: std::array::from_fn(sample),
            body_step: body_step.with_y(body_step.y.max(0.0)),
        }
    }

    /// The other legs, as this one lands.
    pub(super) fn others(&self) -> &[PredictedLeg] {
        &self.samples[SEGMENTS].others
    }

    /// This leg at each sample of an arc. `rise` is how much higher the hip will end for the arc's foothold.
    pub(super) fn legs(&self, arc: &StepArc, rise: f32) -> [PredictedLeg; SEGMENTS + 1] {
        self.samples.each_ref().map(|sample| {
            let hip = sample.hip + Vec3::Y * rise * smoothstep(sample.progress);
            PredictedLeg::of(self.leg, hip, arc.at(sample.progress), sample.body_rotation)
        })
    }

    /// The first variant of a plain arc that is clear for the whole leg, or failing that one that is clear
    /// for the tip.
    pub(super) fn find_path(&self, ground: &Ground, plain: StepArc, rise: f32) -> Option<SwingPath> {
        let (leg, body_rotation) = (self.leg, self.samples[0].body_rotation);
        let along = horizontal(plain.to - plain.from).normalize_or_zero();
        let out = horizontal(body_rotation * leg.spot.with_z(0.0))
            .reject_from_normalized(along)
            .normalize_or_zero();
        let mut tight = ArrayVec::<_, { ARC_VARIANTS.len() }>::new();
        for (higher, aside) in ARC_VARIANTS {
            let arc = plain.with_offsets(higher * leg.reach, out * aside * leg.reach);
            let arc = self.current.map_or(arc, |(before, progress)| arc.blended_from(&before, progress));
            if !leg.avoids {
                return Some(SwingPath { arc, is_tight: false });
            }
            let legs = self.legs(&arc, rise);
            let wide_radius = (leg.padded_radius * GROUND_CLEARANCE).min(leg.ankle + arc.lift * 0.3);
            let is_segment_clear = |segment: usize, offset: Vec3, radius: f32| {
                ground.sweep(legs[segment].tip + offset, legs[segment + 1].tip + offset, radius).is_none()
            };
            let tight_radius = leg.radius.midpoint(leg.padded_radius);
            let is_clear = |offset: Vec3| {
                let is_high = |segment: usize| segment >= 2 && self.samples[segment].progress < 0.7;
                (1..SEGMENTS - 1).all(|segment| {
                    is_segment_clear(
                        segment,
                        offset,
                        if is_high(segment) { wide_radius } else { tight_radius },
                    )
                })
            };
            // The first segments use a smaller radius, so that a foot which starts against an obstacle can
            // still leave.
            if !(0..SEGMENTS).all(|segment| {
                is_segment_clear(
                    segment,
                    Vec3::ZERO,
                    if segment < 2 { leg.radius * 0.6 } else { tight_radius },
                )
            }) {
                continue;
            }
            let is_free = |(predicted, sample): (&PredictedLeg, &SwingSample)| {
                let carried = PredictedLeg {
                    knee: predicted.knee + self.body_step * 0.5,
                    tip: predicted.tip + self.body_step * 0.5,
                    ..*predicted
                };
                !(predicted.is_overfolded(leg)
                    || sample.others.iter().any(|other| predicted.hits_leg(other))
                    || carried.hits_obstacle(ground, leg))
            };
            let toe = horizontal(body_rotation * Vec3::Z) * leg.toe + Vec3::Y * leg.toe * 0.25;
            if is_clear(Vec3::ZERO)
                && is_clear(self.body_step)
                && (leg.toe == 0.0 || is_clear(toe))
                && legs.iter().zip(&self.samples).take(SEGMENTS - 1).skip(2).all(is_free)
            {
                return Some(SwingPath { arc, is_tight: false });
            }

            tight.push(arc);
        }
        // Prefer the second of the tight arcs, since the first may only just be clear.
        tight.get(1).or(tight.first()).map(|&arc| SwingPath { arc, is_tight: true })
    }

    /// How many times the step time a step must take, to accelerate no harder than a full step on level
    /// ground.
    pub(super) fn slowdown(&self, path: &SwingPath, rise: f32) -> f32 {
        let (settings, legs) = (&self.def.settings, self.legs(&path.arc, rise));
        let segment = (1.0 - self.samples[0].progress) / SEGMENTS as f32;
        let peak_acceleration = |joint: fn(&PredictedLeg) -> Vec3| {
            let second_difference = |three: &[PredictedLeg]| {
                (joint(&three[0]) + joint(&three[2]) - joint(&three[1]) * 2.0).length()
            };
            legs.windows(3).map(second_difference).fold(0.0, f32::max) / (segment * segment)
        };
        // The arc's greatest second derivatives, horizontal and vertical.
        let reference =
            (5.8 * settings.step_length / (1.0 - self.def.air)).portable_hypot(20.0 * settings.step_height);
        let relative_acceleration = peak_acceleration(|leg| leg.tip)
            .max(peak_acceleration(|leg| leg.knee) / KNEE_ACCELERATION_RATIO)
            / reference;
        (relative_acceleration.sqrt().max(1.0) * if path.is_tight { TIGHT_SLOWDOWN } else { 1.0 })
            .min(MAX_SLOWDOWN)
    }
}
