//! The pose that is shown. It follows a wanted pose, which is the solved one blended with the clip, on a
//! critically damped spring, and gives way to obstacles as it goes.
//!
//! The solver's steps may be abrupt, and the spring takes that out. It adds no lag to what is already smooth:
//! the clip's motion is fed forward, and a tip that has arrived is held on its target by a second spring, which
//! acts only on its error.

use glam::{Quat, Vec3};

use super::report::Blocker;
use super::solve::{CollisionMode, Iterate, Solver, TipGoal};
use super::spring::spring_velocity;
use crate::def::chain::{ChainPose, Configuration, JointStep, rotation_vector};
use crate::geometry::{Pose, SimdVec3};

/// Within this many radians of the wanted pose, and moving less than that in a tick, it has arrived.
const SNAP_ANGLE: f32 = 2e-4;
/// A limb is caught on an obstacle while it is held more than this many radians from the wanted pose, and moves
/// at less than `CAUGHT_SPEED` times the speed that the spring would give it.
const CAUGHT_ANGLE: f32 = 0.08;
const CAUGHT_SPEED: f32 = 0.25;
/// A push adds at most this much to the limb's speed, in radians a second. The rest would fling it.
const MAX_KICK: f32 = 0.3;
/// A target whose velocity changes faster than this, in reaches or radians a second squared, has jumped.
const JUMP_ACCELERATION: f32 = 40.0;
/// A held tip that misses its goal by less than this, in reaches or radians, is taken to have met it. The spring
/// would otherwise pile up the solver's residuals.
const RESIDUAL: f32 = 1e-3;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shown {
    pub config: Configuration,
    /// Beyond what is fed forward, in radians a second.
    velocity: JointStep,
    /// The wanted pose of the last tick.
    pub wanted: Configuration,
    /// For how many seconds it has been caught on an obstacle.
    pub caught_for: f32,
    /// The target of the last tick, in the world.
    target: Option<Pose>,
    /// Of the tip's position in reaches, and of its rotation in radians. Both are in the world's axes.
    errors: [TipError; 2],
}

/// How the shown pose is to move in one tick.
pub(super) struct Easing {
    pub wanted: Configuration,
    /// A share of the motion between these two is fed forward.
    pub lead: [Configuration; 2],
    pub lead_share: f32,
    /// The spring's natural frequency, in 1/s.
    pub rate: f32,
    /// In radians a second.
    pub max_speed: f32,
    /// What the tip is to be held on, if it has arrived.
    pub hold: Option<Hold>,
    /// The wanted pose is the clip's own, in which the limb may touch its own body as it likes.
    pub is_clip: bool,
    pub dt: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hold {
    Point,
    PointAndRotation,
}

/// The tip's offset from its target. The target's smooth motion leaves it alone, and a jump is added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct TipError {
    offset: Vec3,
    velocity: Vec3,
    /// The target's velocity in the last tick, and in the last tick in which it did not jump.
    target_velocity: Vec3,
    smooth_velocity: Vec3,
    /// The offset that the tip is sent to in this tick.
    due: Option<Vec3>,
}

impl TipError {
    fn follow(&mut self, target_motion: Vec3, dt: f32) {
        let velocity = target_motion / dt;
        if velocity.distance(self.target_velocity) <= JUMP_ACCELERATION * dt {
            self.velocity -= self.target_velocity - self.smooth_velocity;
            self.smooth_velocity = velocity;
        }
        self.offset -= target_motion - self.smooth_velocity * dt;
        self.target_velocity = velocity;
    }

    fn next(&mut self, rate: f32, dt: f32) -> Vec3 {
        *self.due.insert(self.offset + spring_velocity(self.offset, self.velocity, rate, dt) * dt)
    }
}

impl Shown {
    pub(super) fn at(config: Configuration) -> Self {
        Self {
            velocity: config.iter().map(|_| SimdVec3::ZERO).collect(),
            wanted: config.clone(),
            config,
            caught_for: 0.0,
            target: None,
            errors: Default::default(),
        }
    }

    /// Shows a pose as it is, and at rest.
    pub(super) fn jump_to(&mut self, config: &Configuration) {
        self.velocity.fill(SimdVec3::ZERO);
        (self.config, self.wanted, self.caught_for) = (config.clone(), config.clone(), 0.0);
        self.errors.iter_mut().for_each(|error| error.velocity = Vec3::ZERO);
    }

    /// Starts a tick with where the tip is wanted, in limb space.
    pub(super) fn watch_target(&mut self, [target, world_from_limb]: [&Pose; 2], reach: f32, dt: f32) {
        let now = *world_from_limb * *target;
        if let Some(before) = self.target.replace(now).filter(|_| dt > 0.0) {
            self.errors[0].follow((now.translation - before.translation) / reach, dt);
            self.errors[1].follow(rotation_vector(now.rotation * before.rotation.inverse()), dt);
        }
    }

    /// Ends a tick with where the tip has got to. `eased_over` is the tick's length, if the springs took it there.
    pub(super) fn watch_tip(
        &mut self,
        pose: &ChainPose,
        [target, world_from_limb]: [&Pose; 2],
        reach: f32,
        eased_over: Option<f32>,
    ) {
        let offset = (Vec3::from(pose.tip()) - target.translation) / reach;
        let turn = rotation_vector(pose.tip_rotation() * target.rotation.inverse());
        for (error, offset) in self.errors.iter_mut().zip([offset, turn]) {
            let offset = world_from_limb.rotation * offset;
            let offset = error.due.take().filter(|due| due.distance(offset) < RESIDUAL).unwrap_or(offset);
            error.velocity = eased_over.map_or(Vec3::ZERO, |dt| (offset - error.offset) / dt);
            error.offset = offset;
        }
    }

    /// Moves by one tick, and returns what held it back. `prepare` runs before the limb's own body is minded.
    pub(super) fn advance(
        &mut self,
        solver: &mut Solver,
        easing: Easing,
        [target, world_from_limb]: [&Pose; 2],
        prepare: impl FnOnce(&mut Solver),
    ) -> (Iterate, Option<Blocker>) {
        if easing.dt == 0.0 && easing.lead[0] == easing.lead[1] {
            return (solver.with_contacts(solver.pose(self.config.clone())), None);
        }
        let (chain, Easing { wanted, lead: [before, now], lead_share, rate, dt, .. }) =
            (solver.chain, &easing);
        let led = if *lead_share == 1.0 && self.config == *before {
            now.clone()
        } else {
            chain.integrate(&self.config, &chain.difference(before, now), *lead_share)
        };
        let toward = solver.pose(self.spring(solver, &led, &easing));
        let goal = easing.hold.map(|hold| {
            let [offset, turn] =
                self.errors.each_mut().map(|it| world_from_limb.rotation.inverse() * it.next(*rate, *dt));
            TipGoal {
                point: (target.translation + offset * chain.reach).into(),
                rotation: (hold == Hold::PointAndRotation)
                    .then(|| Quat::from_scaled_axis(turn) * target.rotation),
            }
        });
        let from = solver.pose(self.config.clone());
        let is_exact = toward.config == *wanted && (wanted == now && *lead_share == 1.0);
        let is_clip = is_exact && easing.is_clip;
        let free = is_clip.then(|| unhindered(solver, &from, &toward, true, false)).flatten().or_else(|| {
            prepare(solver);
            (goal.is_none() && !is_clip).then(|| unhindered(solver, &from, &toward, is_exact, true))?
        });
        let (mut iterate, blocker) = match free {
            Some(iterate) => (iterate, None),
            None => solver.give_way(from, &toward, goal, *dt),
        };

        let mut own_step = chain.difference(&led, &iterate.pose.config);
        let allowed = easing.max_speed * dt / chain.largest_angle(&own_step);
        if allowed < 0.99 {
            own_step.iter_mut().for_each(|step| *step *= allowed);
            iterate = solver.with_contacts(solver.pose(chain.integrate(&led, &own_step, 1.0)));
        }
        if iterate.pose.config != toward.config && *dt > 0.0 {
            let most = chain.largest_angle(&self.velocity) + MAX_KICK;
            let kept = (most * dt / chain.largest_angle(&own_step)).min(1.0);
            self.velocity = own_step.iter().map(|&step| step * (kept / dt)).collect();
        }
        let lag = chain.largest_angle(&chain.difference(&iterate.pose.config, wanted));
        let is_slow = chain.largest_angle(&own_step) / dt < CAUGHT_SPEED * lag * rate * 0.5;
        let is_caught = blocker.is_some() && lag > CAUGHT_ANGLE && is_slow;
        self.caught_for = if is_caught { self.caught_for + dt } else { 0.0 };
        (self.config, self.wanted) = (iterate.pose.config.clone(), easing.wanted);
        (iterate, blocker)
    }

    /// Where the spring alone takes the limb.
    fn spring(&mut self, solver: &Solver, from: &Configuration, easing: &Easing) -> Configuration {
        let (chain, &Easing { rate, dt, max_speed, .. }) = (solver.chain, easing);
        let lag = chain.difference(&easing.wanted, from);
        for (velocity, &lag) in self.velocity.iter_mut().zip(&lag) {
            *velocity = spring_velocity(lag, *velocity, rate, dt);
        }
        let speed = chain.largest_angle(&self.velocity);
        if chain.largest_angle(&lag).max(speed * dt) < SNAP_ANGLE {
            self.velocity.fill(SimdVec3::ZERO);
            return easing.wanted.clone();
        }
        self.velocity.iter_mut().for_each(|velocity| *velocity *= (max_speed / speed).min(1.0));
        chain.integrate(from, &self.velocity, dt)
    }

    pub(super) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        self.config.iter().for_each(|at| words(&at.0.to_array().map(f32::to_bits)));
        let errors = self.errors.iter().flat_map(|it| [it.offset, it.velocity, it.smooth_velocity]);
        let vectors = self.velocity.iter().map(|&it| Vec3::from(it)).chain(errors);
        vectors.for_each(|it| words(&it.to_array().map(f32::to_bits)));
        words(&[self.caught_for.to_bits()]);
    }
}

/// The pose `to` with its contacts, if nothing holds the move back. A pose that `is_exact` may pass near things,
/// and any other is left to the contacts' dampers.
fn unhindered(
    solver: &mut Solver,
    from: &ChainPose,
    to: &ChainPose,
    is_exact: bool,
    minds_own_body: bool,
) -> Option<Iterate> {
    solver.env.minds_own_body = minds_own_body;
    let iterate = solver.with_contacts(to.clone());
    solver.env.minds_own_body = false;
    let is_short = solver.env.max_travel(from, to) < solver.env.margins.clearance(0) * 2.0;
    let is_free = solver.collision_mode == CollisionMode::Ignore
        || (iterate.contacts.iter().all(|contact| is_exact && contact.gap >= solver.shown_gap(contact))
            && (is_short || !solver.env.has_foreign_obstacles() || solver.env.is_move_clear(from, to)));
    solver.env.minds_own_body = true;
    is_free.then_some(iterate)
}
