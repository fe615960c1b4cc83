//! What a limb does with the freedom that its target leaves: the tip's orientation first, then the
//! pole, then the clip.

use glam::{Quat, Vec3A};

use super::reach::LEAST_DAMPING;
use super::solver::{Solver, Spot};
use crate::def::chain::{Posture, Stance, Step, rotation_vector};
use crate::ik::report::Blocker;

/// The tip is oriented within this many radians.
pub(crate) const ORIENTED: f32 = 2e-3;
/// At full stiffness, this share of the way back to the clip is gone each second, before the limit below.
const RETURN_RATE: f32 = 20.0;
/// The same for the pole.
const POLE_RATE: f32 = 20.0;
/// Neither turns the limb faster than this, in radians a second. Too high and the elbow flips as the
/// target crosses the pole; too low and it trails.
const MAX_SPEED: f32 = 2.0;
/// The pole fades out within this sine of the line to the target.
const POLE_FADE: f32 = 0.2;
/// It also fades as the elbow comes within this share of the reach from that line.
const ELBOW_FADE: f32 = 0.01;
/// How much a pole at full strength gives way to the clip. It must give way to the orientation.
const POLE_SOFTNESS: f32 = 1e-3;
const ORIENTATION_SOFTNESS: f32 = 1e-5;

#[derive(Clone)]
pub(crate) struct Preferences {
    pub orientation: Option<Quat>,
    pub pole: Option<Vec3A>,
    /// The clip's posture a tick ago, and now.
    pub clip: [Posture; 2],
    pub stiffness: f32,
    pub dt: f32,
}

impl Preferences {
    /// The turn that the tip still lacks, as an axis times an angle.
    pub(crate) fn misturn(&self, stance: &Stance) -> Vec3A {
        let misturn = |wanted: Quat| rotation_vector(wanted * stance.tip_rotation().inverse()).into();
        self.orientation.map_or(Vec3A::ZERO, misturn)
    }
}

impl Solver<'_> {
    /// Moves as the clip did, then takes a step that follows the goal and leans
    /// toward the preferences. It tells what held it back.
    pub(crate) fn lean(
        &mut self,
        spot: &mut Spot,
        goal: Vec3A,
        preferences: &Preferences,
        turn: f32,
    ) -> Option<Blocker> {
        let (chain, [before, now]) = (self.chain, &preferences.clip);
        // Played first, the clip comes through exactly where the target agrees with it.
        if before != now
            && let Some(played) = self.slide(spot, &chain.between(before, now))
        {
            *spot = played;
        }
        let stance = &spot.stance;
        let most = MAX_SPEED * preferences.dt;
        let motion = ((goal - stance.tip()) / chain.reach).clamp_length_max(self.care.stride());
        self.begin_sliding(spot);
        self.wish_tip(stance, motion, motion.length_squared() * 0.5 + LEAST_DAMPING);
        if preferences.orientation.is_some() {
            let misturn = preferences.misturn(stance);
            let wanted = misturn.clamp_length_max(turn.min(self.care.turn()));
            for axis in Vec3A::AXES {
                let softness = misturn.length() + ORIENTATION_SOFTNESS;
                self.program.wish(|joint| self.levers[joint] * axis, wanted.dot(axis), softness);
            }
        }
        if let Some(pole) = preferences.pole {
            self.wish_swivel(stance, pole, (POLE_RATE * preferences.dt).min(0.5), most);
        }
        let back = chain.between(&stance.posture, now);
        let share =
            (preferences.stiffness * RETURN_RATE * preferences.dt).min(0.5).min(most / chain.widest(&back));
        let preferred: Step = back.iter().map(|back| back * share).collect();
        let step = self.solve(Some(&preferred));
        let blocker = self.blocker();
        if let Some(leant) = self.land(spot, self.stride(stance, &step, turn)) {
            *spot = leant;
        }
        blocker
    }

    /// Asks the middle of the chain to go round the line from the root to the tip, toward the pole.
    fn wish_swivel(&mut self, stance: &Stance, pole: Vec3A, share: f32, most: f32) {
        let (inner, Some(line)) = (self.chain.last_long(), stance.tip().try_normalize()) else { return };
        let middle = stance.points[1..=inner].iter().sum::<Vec3A>() / inner.max(1) as f32;
        let (outward, bend) = middle.reject_from_normalized(line).normalize_and_length();
        let (poleward, sine) = pole.normalize_or_zero().reject_from_normalized(line).normalize_and_length();
        let strength = (sine / POLE_FADE).min(1.0) * (bend / (self.chain.reach * ELBOW_FADE)).min(1.0);
        if strength < 1e-2 {
            return;
        }
        let round = line.cross(outward);
        let angle = round.dot(poleward).atan2(outward.dot(poleward));
        // The line moves with the tip, and carries the middle part of the way.
        let carried = middle.dot(line) / stance.tip().length();
        let gradient = |joint: usize| {
            let origin = stance.points[joint];
            let beyond =
                stance.points[1..=inner].iter().skip(joint).map(|point| point - origin).sum::<Vec3A>();
            self.levers[joint]
                * (beyond / inner as f32 - (stance.tip() - origin) * carried).cross(round / bend)
        };
        self.program.wish(
            gradient,
            (angle * share).clamp(-most, most) * strength,
            POLE_SOFTNESS / strength.powi(3),
        );
    }
}
