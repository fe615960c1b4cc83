//! Finds an arc that is clear for the whole leg, and how fast the leg can be swung along it.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::ground::Ground;
use super::math::{ease, level};
use super::outlook::Sketch;
use super::state::GaitState;
use crate::def::{LegDef, WalkerDef};
use crate::ik::{Pool, Scratch};

/// An arc is swept as this many straight pieces.
const PIECES: usize = 8;
/// The arcs that are tried in turn: how much higher, and how far out, as shares of the leg's reach.
const VARIANTS: [(f32, f32); 7] =
    [(0.0, 0.0), (0.07, 0.0), (0.0, 0.1), (0.15, 0.0), (0.07, 0.2), (0.25, 0.0), (0.15, -0.12)];
/// Away from its ends, an arc keeps this many times the leg's girth from the ground, as far as its lift allows.
const BERTH: f32 = 1.3;
/// A knee may gather speed this many times as sharply as the tip does in a full step on the level.
const KNEE_SHARPNESS: f32 = 1.6;
/// A step that the limb must squeeze through takes this many times as long.
const CARE: f32 = 1.35;
/// No step takes more than this many times the step time.
const SLOWEST: f32 = 2.5;

thread_local! {
    static OTHER_LEGS: Pool<Sketch> = const { Pool::new(PIECES + 1, 16) };
}

/// The rest of the walker at one moment of a step.
struct Moment {
    share: f32,
    hip: Vec3,
    turn: Quat,
    others: Scratch<Sketch>,
}

/// What is left of one foot's step.
pub(super) struct Swing<'a> {
    def: &'a WalkerDef,
    leg: &'a LegDef,
    under_way: Option<(StepArc, f32)>,
    moments: [Moment; PIECES + 1],
    /// How far the body goes in a tick. A limb is carried that far before it is solved, and needs the room.
    drift: Vec3,
}

pub(super) struct Way {
    pub arc: StepArc,
    /// Only the tip is sure to be clear, and the limb must get the rest by.
    pub is_tight: bool,
}

impl<'a> Swing<'a> {
    /// `under_way` is any arc that the foot is on, with the share that is gone. The rest takes `seconds`.
    pub(super) fn new(
        stride: &GaitState,
        def: &'a WalkerDef,
        index: usize,
        under_way: Option<(StepArc, f32)>,
        seconds: f32,
        dt: f32,
    ) -> Self {
        let share = under_way.map_or(0.0, |(_, share)| share);
        let moment = |piece: usize| {
            let part = piece as f32 / PIECES as f32;
            let (legs, mut others) = (0..def.legs.len(), Scratch::new(&OTHER_LEGS));
            others.extend(
                legs.filter(|&other| other != index).map(|other| stride.leg_in(def, other, seconds * part)),
            );
            Moment {
                share: share + (1.0 - share) * part,
                hip: stride.hip_in(index, seconds * part),
                turn: stride.turn_in(seconds * part) * stride.pose.rotation,
                others,
            }
        };
        let drift = stride.foresee(stride.body.translation, dt) - stride.body.translation;
        Self {
            def,
            leg: &def.legs[index],
            under_way,
            moments: std::array::from_fn(moment),
            drift: drift.with_y(drift.y.max(0.0)),
        }
    }

    /// The other legs, as this one lands.
    pub(super) fn others(&self) -> &[Sketch] {
        &self.moments[PIECES].others
    }

    /// `rise` is how much higher the hip will end for this foothold.
    pub(super) fn legs(&self, arc: &StepArc, rise: f32) -> [Sketch; PIECES + 1] {
        self.moments.each_ref().map(|moment| {
            let hip = moment.hip + Vec3::Y * rise * ease(moment.share);
            Sketch::of(self.leg, hip, arc.at(moment.share), moment.turn)
        })
    }

    /// The first variant of a plain arc that is clear for the leg, or else for its tip.
    pub(super) fn way(&self, ground: &Ground, plain: StepArc, rise: f32) -> Option<Way> {
        let (leg, turn) = (self.leg, self.moments[0].turn);
        let along = level(plain.to - plain.from).normalize_or_zero();
        let out = level(turn * leg.spot.with_z(0.0)).reject_from_normalized(along).normalize_or_zero();
        let mut tight = ArrayVec::<_, { VARIANTS.len() }>::new();
        for (higher, aside) in VARIANTS {
            let arc = plain.varied(higher * leg.reach, out * aside * leg.reach);
            let arc = self.under_way.map_or(arc, |(before, share)| arc.taking_over(&before, share));
            if !leg.avoids {
                return Some(Way { arc, is_tight: false });
            }
            let legs = self.legs(&arc, rise);
            let berth = (leg.girth * BERTH).min(leg.ankle + arc.lift * 0.3);
            let is_piece_clear = |piece: usize, offset: Vec3, radius: f32| {
                ground.sweep(legs[piece].tip + offset, legs[piece + 1].tip + offset, radius).is_none()
            };
            let snug = leg.radius.midpoint(leg.girth);
            let is_clear = |offset: Vec3| {
                let is_high = |piece: usize| piece >= 2 && self.moments[piece].share < 0.7;
                (1..PIECES - 1)
                    .all(|piece| is_piece_clear(piece, offset, if is_high(piece) { berth } else { snug }))
            };
            // A foot that starts out against something must still be able to leave.
            if !(0..PIECES).all(|piece| {
                is_piece_clear(piece, Vec3::ZERO, if piece < 2 { leg.radius * 0.6 } else { snug })
            }) {
                continue;
            }
            let is_free = |(sketch, moment): (&Sketch, &Moment)| {
                let carried = Sketch {
                    knee: sketch.knee + self.drift * 0.5,
                    tip: sketch.tip + self.drift * 0.5,
                    ..*sketch
                };
                !(sketch.is_pinched(leg)
                    || moment.others.iter().any(|other| sketch.meets(other))
                    || carried.is_hit(ground, leg))
            };
            let toe = level(turn * Vec3::Z) * leg.toe + Vec3::Y * leg.toe * 0.25;
            if is_clear(Vec3::ZERO)
                && is_clear(self.drift)
                && (leg.toe == 0.0 || is_clear(toe))
                && legs.iter().zip(&self.moments).take(PIECES - 1).skip(2).all(is_free)
            {
                return Some(Way { arc, is_tight: false });
            }
            tight.push(arc);
        }
        // The lowest may only just be clear.
        tight.get(1).or(tight.first()).map(|&arc| Way { arc, is_tight: true })
    }

    /// How many times the step time a step must take, to be no sharper than a full one on the level.
    pub(super) fn effort(&self, way: &Way, rise: f32) -> f32 {
        let (settings, legs) = (&self.def.settings, self.legs(&way.arc, rise));
        let piece = (1.0 - self.moments[0].share) / PIECES as f32;
        let sharpest = |joint: fn(&Sketch) -> Vec3| {
            let bend =
                |three: &[Sketch]| (joint(&three[0]) + joint(&three[2]) - joint(&three[1]) * 2.0).length();
            legs.windows(3).map(bend).fold(0.0, f32::max) / (piece * piece)
        };
        // The greatest second derivatives of the arc, across and up.
        let level = (5.8 * settings.step_length / (1.0 - self.def.air)).hypot(20.0 * settings.step_height);
        let sharpness = sharpest(|leg| leg.tip).max(sharpest(|leg| leg.knee) / KNEE_SHARPNESS) / level;
        (sharpness.sqrt().max(1.0) * if way.is_tight { CARE } else { 1.0 }).min(SLOWEST)
    }
}
