//! The last stage of a limb's tick: the pose that is shown, eased toward the solved one, and its status.

use glam::{Quat, Vec3};

use super::{Solved, Tick};
use crate::def::chain::ChainPose;
use crate::geometry::{Pose, SimdVec3};
use crate::ik::collide::{LinkContacts, MarginLevel};
use crate::ik::engagement::Phase;
use crate::ik::foresight::{Course, HORIZON, draw_in};
use crate::ik::input::Duty;
use crate::ik::report::LimbStatus;
use crate::ik::shown::{Easing, Hold};
use crate::ik::solve::{CollisionMode, Iterate, ORIENTATION_TOLERANCE, Solver};
use crate::ik::state::LastTick;
use crate::ik::target::ClampReason;
use crate::ik::track::Outcome;

/// After this many seconds caught on an obstacle, the solver starts again from the shown pose.
const CAUGHT_SECONDS: f32 = 0.15;
/// A limb that turns slower than this, in radians a second, only keeps up with its root's sway.
const RESTING_SPEED: f32 = 0.25;
/// A limb counts as following its clip within this many radians of it.
const FOLLOWING_ANGLE: f32 = 5e-3;
/// An eased tip has arrived within this many times the solver's tolerance.
const SHOWN_TOLERANCE: f32 = 10.0;

impl Tick<'_> {
    /// Moves the shown pose. Returns it, its contacts if they are known, and the status to report.
    pub(super) fn show(
        &self,
        solver: &mut Solver,
        last: &mut LastTick,
        solved: Option<Solved>,
        shows_solved: bool,
    ) -> (ChainPose, Option<LinkContacts>, Outcome) {
        let target = solved.as_ref().and_then(|it| it.target);
        let orientation = solved.as_ref().and_then(|it| it.orientation);
        let aim = Pose::from_parts(
            target.map_or(Vec3::ZERO, |it| it.point.into()),
            orientation.unwrap_or(Quat::IDENTITY),
        );
        let (frames, reach) = ([&aim, &self.world_from_limb], solver.chain.reach);
        last.shown.watch_target(frames, reach, self.dt);
        let (iterate, outcome) = match solved {
            Some(solved) if shows_solved => {
                last.shown.jump_to(&solved.iterate.pose.config);
                (solved.iterate, solved.outcome)
            }
            solved => self.ease(solver, last, solved.as_ref(), frames),
        };
        let eased_over = (!shows_solved && self.dt > 0.0).then_some(self.dt);
        last.shown.watch_tip(&iterate.pose, frames, reach, eased_over);
        let has_contacts = solver.collision_mode == CollisionMode::Avoid;
        (iterate.pose, has_contacts.then_some(iterate.contacts), outcome)
    }

    fn ease(
        &self,
        solver: &mut Solver,
        last: &mut LastTick,
        solved: Option<&Solved>,
        frames: [&Pose; 2],
    ) -> (Iterate, Outcome) {
        let (limb, chain, clip) = (self.limb, solver.chain, &self.clip[1]);
        let (phase, blend, takeover) =
            (last.engagement.phase, last.engagement.blend, last.engagement.takeover);
        solver.held = 0;
        solver.env.margins.forget_existing_gaps();
        let is_clip_clear =
            |solver: &Solver| solver.env.is_clear(&solver.pose(clip.clone()), MarginLevel::Moving);
        let is_guarded = self.input.duty != Duty::Leg && (limb.weight > 0.0 || limb.guard_clip);
        if !is_guarded && (self.input.duty == Duty::Leg || last.is_on_clip || !is_clip_clear(solver)) {
            solver.collision_mode = CollisionMode::Ignore;
        }
        let avoids = solver.collision_mode == CollisionMode::Avoid;
        let mut wanted = match blend {
            0.0 => clip.clone(),
            1.0 => last.config.clone(),
            _ => chain.integrate(clip, &chain.difference(clip, &last.config), blend),
        };
        let mut foreseen = None;
        if avoids
            && phase == Phase::Clip
            && let Some((drawn_in, blocker)) = draw_in(solver, &wanted, &self.course(last))
        {
            (wanted, foreseen) = (drawn_in, Some(blocker));
        }
        let is_giving_way = avoids && phase == Phase::Clip && takeover == 0.0 && !last.is_on_clip;
        let pressed = [foreseen.map(|_| wanted.clone()), is_giving_way.then(|| last.shown.config.clone())];
        let hold = solved.filter(|_| phase == Phase::Reach && blend == 1.0 && !self.is_direct).and_then(hold);
        let easing = Easing {
            lead: if self.is_direct {
                [last.shown.wanted.clone(), wanted.clone()]
            } else {
                self.clip.clone()
            },
            lead_share: if self.is_direct { 1.0 } else { 1.0 - takeover },
            rate: self.rate,
            max_speed: limb.speed_limit.map_or(f32::MAX, f32::to_radians),
            hold,
            is_clip: takeover == 0.0 && wanted == *clip,
            dt: self.dt,
            wanted,
        };
        let prepare = |solver: &mut Solver| {
            if solved.is_none() {
                self.allow_clip(solver, takeover);
            }
            // In a gap that is too narrow for both, a sleeve pressed into a hip looks better than an arm that drags.
            // It comes out again as the spring takes it.
            for config in pressed.iter().flatten() {
                solver.env.allow_own_gaps(&solver.pose(config.clone()), takeover);
            }
        };
        let before = last.shown.config.clone();
        let (iterate, held_by) = last.shown.advance(solver, easing, frames, prepare);
        let speed = chain.largest_angle(&chain.difference(&before, &iterate.pose.config)) / self.dt;
        let has_come_to_rest = last.calm.has_had_time() && hold.is_none() && speed < RESTING_SPEED;

        if last.shown.caught_for > CAUGHT_SECONDS && (blend == 1.0 || (blend == 0.0 && is_clip_clear(solver)))
        {
            last.config.clone_from(&last.shown.config);
            (last.on_target, last.shown.caught_for) = (false, 0.0);
            if blend == 0.0 {
                last.engagement.start_return();
            }
        }
        let outcome = match (solved, phase) {
            (Some(Solved { outcome: Outcome::MOVING, .. }), Phase::Reach) if has_come_to_rest => {
                Outcome { status: LimbStatus::Blocked, blocker: held_by }
            }
            (Some(solved), Phase::Reach) => shown_outcome(solved, &iterate.pose, hold),
            (Some(solved), _) => {
                let has_stopped = !matches!(solved.outcome.status, LimbStatus::Moving | LimbStatus::Stalled);
                let home = solver.pose(clip.clone());
                if has_stopped || !avoids || solver.env.is_edge_clear(&iterate.pose, &home) {
                    last.engagement.phase = Phase::Clip;
                }
                Outcome::MOVING
            }
            (None, _) => match foreseen.or(held_by) {
                blocker @ Some(_) => Outcome { status: LimbStatus::GivingWay, blocker },
                None if chain.largest_angle(&chain.difference(clip, &iterate.pose.config)).max(takeover)
                    > FOLLOWING_ANGLE =>
                {
                    Outcome::MOVING
                }
                None => Outcome { status: LimbStatus::Following, blocker: None },
            },
        };
        (iterate, outcome)
    }

    fn course(&self, last: &LastTick) -> Course {
        let limb_from_world = self.world_from_limb.rotation.inverse();
        Course {
            travel: (limb_from_world * last.travel * HORIZON).into(),
            up: limb_from_world * SimdVec3::Y,
            middle: self.in_limb(self.input.base.translation).unwrap_or_default(),
        }
    }
}

/// What the shown tip is held on. At full stretch the smallest change of distance would swing the elbow.
fn hold(solved: &Solved) -> Option<Hold> {
    let target = solved.target.filter(|it| it.clamp_reason != Some(ClampReason::Reach))?;
    let is_oriented = solved.orientation.is_some() && solved.outcome.status == LimbStatus::Reached;
    let hold = if is_oriented { Hold::PointAndRotation } else { Hold::Point };
    target.is_reached(solved.iterate.pose.tip()).then_some(hold)
}

/// The solver's outcome, unless the shown tip is still short of where the solved one has arrived.
fn shown_outcome(solved: &Solved, shown: &ChainPose, hold: Option<Hold>) -> Outcome {
    let Some(target) = solved.target.filter(|_| hold.is_some()) else { return solved.outcome };
    let turn = shown.tip_rotation().inverse() * solved.iterate.pose.tip_rotation();
    let tolerance = target.tolerance * SHOWN_TOLERANCE;
    let has_arrived = shown.tip().distance(target.point) <= tolerance
        && (hold == Some(Hold::Point) || turn.xyz().length() <= ORIENTATION_TOLERANCE);
    if has_arrived { solved.outcome } else { Outcome::MOVING }
}
