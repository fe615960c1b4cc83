//! Following the target by local steps, which all three modes do when nothing is in the way.

use glam::Vec3A;

use super::aim::{Aim, Hindrance};
use super::collide::Floor;
use super::report::{Blocker, LimbStatus};
use super::solve::{Care, Descent, Ending, ORIENTED, Preferences, Solver, Spot};
use crate::def::chain::{Chain, Stance};

/// The steps in one tick. A moving target takes two or three; a jump without a speed limit, more.
const MAX_STEPS: usize = 12;
/// A move that fails its sweep is halved this often before the limb stays where it is.
const MAX_HALVINGS: usize = 3;
/// A limb that is on target and would turn less than this, in radians a second, stays exactly still.
const STILL: f32 = 2e-3;
/// The shares of the speed limit that a lean which broke it is cut to, in turn.
const LESSER_LEANS: [f32; 3] = [0.85, 0.5, 0.1];

/// What is asked of a limb in one tick, in its own space.
#[derive(Clone)]
pub(super) struct Task {
    pub aim: Aim,
    pub preferences: Preferences,
    /// The most that a joint may turn, in radians.
    pub turn: f32,
    /// The tip was at its aim a tick ago, so there is freedom to spare for the preferences.
    pub was_on_aim: bool,
}

impl Task {
    /// The task for one of several equal parts of the tick, with that part of the clip's motion.
    pub(super) fn part(&self, chain: &Chain, part: usize, parts: usize) -> Self {
        let (mut task, [before, now]) = (self.clone(), &self.preferences.clip);
        if parts > 1 && before != now {
            let step = chain.between(before, now);
            task.preferences.clip =
                [part, part + 1].map(|end| chain.advance(before, &step, end as f32 / parts as f32));
        }
        task.preferences.dt /= parts as f32;
        Self { turn: self.turn / parts as f32, ..task }
    }
}

/// How a tick went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Verdict {
    pub status: LimbStatus,
    pub blocker: Option<Blocker>,
}

impl Verdict {
    pub(super) const MOVING: Self = Self { status: LimbStatus::Moving, blocker: None };

    /// For a limb that has done all that it can.
    pub(super) fn at_rest(aim: &Aim, tip: Vec3A, blocker: Option<Blocker>) -> Self {
        let blocker = match aim.hindrance {
            Some(Hindrance::Range) => None,
            Some(Hindrance::Surface(blocker) | Hindrance::Buried(blocker)) => Some(blocker),
            None if aim.is_met(tip) => return Self { status: LimbStatus::Reached, blocker: None },
            None => blocker,
        };
        Self::short(blocker)
    }

    fn short(blocker: Option<Blocker>) -> Self {
        Self { status: if blocker.is_some() { LimbStatus::Blocked } else { LimbStatus::OutOfReach }, blocker }
    }
}

pub(super) enum Tracked {
    /// The tip is at the point.
    There(Verdict),
    Closing,
    Stuck(Option<Blocker>),
}

impl Solver<'_> {
    /// Moves toward a point, which is the task's aim or somewhere on the way to it.
    pub(super) fn track(&mut self, spot: &mut Spot, task: &Task, point: Vec3A) -> Tracked {
        let (chain, preferences, turn) = (self.chain, &task.preferences, task.turn);
        let (mut to, mut descent, mut hindered) = (spot.clone(), Descent::toward(point), None);
        self.bend_if_straight(&mut to, point, preferences.pole);
        if task.was_on_aim {
            hindered = self.lean(&mut to, point, preferences, turn);
        }
        let mut ending = self.descend(&mut to, &mut descent, MAX_STEPS, turn);
        // Over the speed limit, it is the leaning that gives way. Otherwise the tip would come off its
        // target every other tick.
        for share in LESSER_LEANS.into_iter().filter(|_| task.was_on_aim) {
            let step = chain.between(&spot.stance.posture, &to.stance.posture);
            let excess = chain.widest(&step) / turn;
            if excess <= 1.0 {
                break;
            }
            to = self
                .slide(spot, &step.iter().map(|it| it * (share / excess)).collect())
                .unwrap_or_else(|| spot.clone());
            descent = Descent::toward(point);
            ending = self.descend(&mut to, &mut descent, MAX_STEPS, turn);
        }
        let is_there = |stance: &Stance| stance.tip().distance(point) <= task.aim.tolerance;
        let turned = chain.widest(&chain.between(&spot.stance.posture, &to.stance.posture));
        let is_still = turned < STILL * preferences.dt
            && (ending == Ending::Stuck || spot.stance.tip().distance(point) < task.aim.tolerance * 0.1);
        let misturn = preferences.misturn(&spot.stance).length();
        let moved = is_still || self.make_move(spot, to, turn);
        if !is_there(&spot.stance) {
            return if moved && ending != Ending::Stuck {
                Tracked::Closing
            } else {
                Tracked::Stuck(descent.blocker)
            };
        }
        let verdict = Verdict::at_rest(&task.aim, spot.stance.tip(), None);
        let left = preferences.misturn(&spot.stance).length();
        Tracked::There(if left <= ORIENTED || verdict.status != LimbStatus::Reached {
            verdict
        } else if !task.was_on_aim || misturn - left > left.min(turn) * 0.01 {
            Verdict::MOVING
        } else {
            Verdict::short(hindered)
        })
    }

    /// Goes as far toward a spot as the speed limit allows and a sweep proves clear. False if nowhere.
    pub(super) fn make_move(&mut self, spot: &mut Spot, to: Spot, turn: f32) -> bool {
        let step = self.chain.between(&spot.stance.posture, &to.stance.posture);
        let share = (turn / self.chain.widest(&step)).min(1.0);
        let mut whole = (share == 1.0).then_some(to);
        for halvings in 0..=MAX_HALVINGS {
            let part = || self.chain.advance(&spot.stance.posture, &step, share / (1 << halvings) as f32);
            let to = whole.take().unwrap_or_else(|| self.spot(self.stance(part())));
            if self.can_move(spot, &to) {
                *spot = to;
                return true;
            }
        }
        false
    }

    pub(super) fn can_move(&self, from: &Spot, to: &Spot) -> bool {
        // A push and a move are drawn as one, which could cut the corner between them.
        let mut starts = std::iter::once(&from.stance).chain(&self.pushed_from);
        self.care == Care::Blind
            || (!self.is_under(to, Floor::Moving)
                && starts.all(|start| self.space.is_move_clear(start, &to.stance)))
    }
}
