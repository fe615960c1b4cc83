//! The order of a limb's tick: gather obstacles, solve for the target, blend with the clip, ease the shown pose
//! toward that blend while it gives way, and report.

mod show;

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3};

use super::calm::Request;
use super::collide::Environment;
use super::engagement::{DEFAULT_EASE, Phase};
use super::foresight::HORIZON;
use super::input::{Duty, LimbInput, Obstacles};
use super::plan::Planner;
use super::report::{LimbReport, LimbStatus};
use super::reporting::{TickResult, write_report};
use super::solve::{CollisionMode, Iterate, SecondaryGoals, Solver};
use super::spring::spring_rate;
use super::state::{LastTick, LimbState};
use super::steer::SteeringState;
use super::target::ClampedTarget;
use super::track::{Outcome, TrackTask};
use crate::def::chain::{Chain, ChainPose, Configuration, PerLink};
use crate::geometry::{Pose, SimdVec3};
use crate::parts::{Avoidance, Limb, Planning};

/// The planner's settings with avoidance off. A limb can still be stuck on a joint limit, and restarts free
/// it.
const WITHOUT_OBSTACLES: Planning =
    Planning { clearance: 0.0, budget: 2000, patience: 0.5, restarts: true, search: false };
/// Among obstacles no joint turns more than this many radians a tick. Near a half turn, the direction of
/// rotation between two ticks would be ambiguous.
const MAX_SWEPT_ANGLE: f32 = FRAC_PI_2;
/// A limb has settled when no joint turns faster than this, in degrees a second.
const SETTLED_SPEED: f32 = 0.5;
/// The ease of a calm limb that has none of its own, in seconds.
const CALM_EASE: f32 = 0.4;
/// The same once it has rested. Too low and a long chain wanders as its root sways.
const GENTLE_EASE: f32 = 1.2;
/// The solved pose waits when it is this many radians ahead of the shown one. Too low and the limb is slow; too
/// high and the shown pose cuts the corners of a planned path, and is caught there.
const MAX_LEAD: f32 = 0.55;
/// The speed of a limb that moves on after it has been at rest, in radians a second.
const GENTLE_SPEED: f32 = 0.8;
/// While it waits, the solved pose still creeps at this many radians a second, or it would count as stuck.
const CREEP_SPEED: f32 = 0.15;

/// What one tick's stages share. Poses and points are in limb space.
struct Tick<'a> {
    limb: &'a Limb,
    input: &'a LimbInput<'a>,
    world_from_limb: Pose,
    /// The clip's configuration a tick ago, and now.
    clip: [Configuration; 2],
    /// The natural frequency of the shown pose's spring, in 1/s.
    rate: f32,
    /// The solver's motion is shown as it is, with no easing.
    is_direct: bool,
    dt: f32,
}

/// What the solver made of a tick.
struct Solved {
    iterate: Iterate,
    /// `None` if the input is not finite.
    target: Option<ClampedTarget>,
    orientation: Option<Quat>,
    outcome: Outcome,
}

/// Advances a limb by one tick. The caller resolves the settings that name objects into `chain` and `input`.
/// If the input is not finite, the limb holds its pose and reports `OutOfReach`. Every field of `report` is
/// overwritten, and its buffers are reused.
pub fn step(
    chain: &Chain,
    limb: &Limb,
    state: &mut LimbState,
    input: &LimbInput,
    obstacles: &Obstacles,
    report: &mut LimbReport,
) {
    let clip = clip_rotations(chain, input.animated);
    let clip_config = chain.nearest_config(&clip);
    let frame = Pose::from_parts(input.base.transform_point(chain.root), input.base.rotation);
    let frame = Some(frame).filter(|frame| frame.translation.is_finite() && frame.rotation.is_finite());
    if state.last.as_ref().is_some_and(|last| last.config.len() != clip.len()) {
        *state = LimbState::default();
    }
    let LimbState { last, planner, steering_state, animated_chain } = state;
    let last = last.get_or_insert_with(|| {
        Box::new(LastTick::new(frame.unwrap_or(Pose::IDENTITY), &clip_config, &clip, limb, input.duty))
    });
    let (was_reaching, last_blend) = (last.engagement.phase == Phase::Reach, last.engagement.blend);
    let tick = Tick::begin(chain, limb, input, frame, clip_config, last);
    let (phase, takeover) = (last.engagement.phase, last.engagement.takeover);
    // A limb that was eased or pushed aside is shown as solved again only from where it is.
    let shows_solved = tick.is_direct
        && last.engagement.blend == 1.0
        && (last_blend == 1.0 || !was_reaching || last.shown.config != last.shown.wanted);
    if phase == Phase::Reach && !was_reaching {
        (*planner, *steering_state, last.on_target, last.approach) = Default::default();
    }
    if shows_solved || (phase == Phase::Reach && !was_reaching) {
        last.config.clone_from(&last.shown.config);
    }

    let posed = if takeover < 1.0 {
        let posed = animated_chain.get_or_insert_with(|| Box::new(chain.clone()));
        posed.follow_clip(chain, &clip, &tick.clip[1], input.offsets, 1.0 - takeover);
        &**posed
    } else {
        chain
    };
    let mut solver = tick.solver(posed, obstacles, last);
    let solved = (phase != Phase::Clip).then(|| {
        tick.allow_clip(&mut solver, takeover);
        tick.solve(&mut solver, last, planner, steering_state, frame.is_some())
    });
    report.path.clear();
    if let Some(solved) = &solved {
        let in_world = |tip: SimdVec3| report.path.push(tick.world_from_limb.transform_point(tip.into()));
        planner.tip_path(posed, &solved.iterate.pose, in_world);
    }
    let (pose, contacts, outcome) = tick.show(&mut solver, last, solved, shows_solved);

    last.is_on_clip = takeover == 0.0 && pose.config == tick.clip[1];
    let turned = |index: usize| match pose.joint_rotations[index] {
        _ if last.is_on_clip => clip[index],
        rotation if takeover == 1.0 => rotation,
        rotation => (chain.links[index].rest.inverse() * posed.links[index].rest * rotation).normalize(),
    };
    let rotations: PerLink<_> = (0..clip.len()).map(turned).collect();
    let target = match last.engagement.phase {
        Phase::Reach => input.target,
        _ if last.is_on_clip => tick.world_from_limb.transform_point(pose.tip().into()),
        _ => tick.world_from_limb.transform_point(solver.pose(tick.clip[1].clone()).tip().into()),
    };
    let result = TickResult {
        chain,
        world_from_limb: tick.world_from_limb,
        pose: &pose,
        rotations: [&last.rotations, &rotations],
        contacts,
        outcome,
        jerk: last.trail.push(&tick.world_from_limb, &pose.points, tick.dt),
        steering_state,
    };
    let orientation = tick.orientation(last.engagement.phase);
    write_report(&solver, &LimbInput { target, orientation, ..*input }, result, report);
    (last.world_from_limb, last.rotations) = (tick.world_from_limb, rotations);
}

impl<'a> Tick<'a> {
    /// Takes note of what has changed since the last tick. `frame` is `None` if the base is not finite.
    fn begin(
        chain: &Chain,
        limb: &'a Limb,
        input: &'a LimbInput<'a>,
        frame: Option<Pose>,
        clip: Configuration,
        last: &mut LastTick,
    ) -> Self {
        let dt = if input.dt.is_finite() { input.dt.max(0.0) } else { 0.0 };
        let world_from_limb = frame.unwrap_or(last.world_from_limb);
        let clip = [std::mem::replace(&mut last.clip, clip.clone()), clip];
        last.engagement.advance(limb, input.duty, last.is_on_clip, dt);
        let reaches = last.engagement.phase == Phase::Reach;
        if reaches && input.duty == Duty::Reach {
            let rotation = input.orientation.filter(|_| limb.orient_tip);
            let target = Pose::from_parts(input.target, rotation.unwrap_or(Quat::IDENTITY));
            let mut carried = input.carrier.inv_mul(&target);
            carried.rotation = rotation.map_or(Quat::IDENTITY, |_| carried.rotation);
            let sways = world_from_limb != last.world_from_limb || clip[0] != clip[1];
            let request = Request { targets: [target, carried], weight: limb.weight };
            last.calm.watch_request(request, sways, chain.reach, dt);
        } else {
            last.calm = Default::default();
        }
        last.watch_travel(&world_from_limb, chain.reach, dt);
        let has_ease = limb.ease > 0.0 && input.duty != Duty::Leg;
        let ease = match reaches {
            _ if has_ease => limb.ease,
            true if last.calm.is_gentle() => GENTLE_EASE,
            true => CALM_EASE,
            false => DEFAULT_EASE,
        };
        let is_direct = reaches && !has_ease && !last.calm.is_calm();
        Self { limb, input, world_from_limb, clip, rate: spring_rate(ease), is_direct, dt }
    }

    /// The tip's rotation in the world, if that is part of the goal.
    fn orientation(&self, phase: Phase) -> Option<Quat> {
        let is_wanted = phase == Phase::Reach && self.limb.orient_tip;
        self.input.orientation.filter(|wanted| is_wanted && wanted.length().is_normal())
    }

    fn in_limb(&self, point: Vec3) -> Option<SimdVec3> {
        Some(SimdVec3::from(self.world_from_limb.inverse_transform_point(point)))
            .filter(|point| point.length().is_finite())
    }

    fn solver<'c>(&self, chain: &'c Chain, obstacles: &Obstacles<'c>, last: &LastTick) -> Solver<'c> {
        let (collision_mode, clearance, extra_range) = match &self.limb.avoidance {
            Avoidance::Plan(planning) if last.engagement.phase == Phase::Clip => {
                (CollisionMode::Avoid, planning.clearance, last.travel.length() * HORIZON)
            }
            Avoidance::Plan(planning) => (CollisionMode::Avoid, planning.clearance, 0.0),
            Avoidance::Steer(steering) => (CollisionMode::Ignore, steering.touch, steering.look_ahead),
            Avoidance::Off => (CollisionMode::Ignore, 0.0, 0.0),
        };
        let frames = [last.world_from_limb, self.world_from_limb];
        let env = Environment::gather(chain, obstacles, frames, self.dt, clearance, extra_range);
        let mut solver = Solver::new(env, collision_mode);
        solver.takeover = last.engagement.takeover;
        solver
    }

    /// Lets the limb come as near to its own body as its clip does.
    fn allow_clip(&self, solver: &mut Solver, takeover: f32) {
        if solver.collision_mode == CollisionMode::Avoid && (solver.env.has_own_body() || takeover < 1.0) {
            let clip = solver.pose(self.clip[1].clone());
            solver.env.allow_own_gaps(&clip, takeover);
        }
    }

    /// Moves the solved pose: depenetrates it, and then steers or plans.
    fn solve(
        &self,
        solver: &mut Solver,
        last: &mut LastTick,
        planner: &mut Planner,
        steering_state: &mut SteeringState,
        has_frame: bool,
    ) -> Solved {
        let (limb, input, chain) = (self.limb, self.input, solver.chain);
        let (reaches, avoids) =
            (last.engagement.phase == Phase::Reach, solver.collision_mode == CollisionMode::Avoid);
        let asked =
            if reaches { self.in_limb(input.target) } else { Some(solver.pose(self.clip[1].clone()).tip()) };
        let target = asked.filter(|_| has_frame).map(|target| {
            let target = ClampedTarget::within_reach(chain, target, limb.soft_reach);
            if avoids { target.clear_of(&mut solver.env) } else { target }
        });
        let mut iterate = solver.yield_to_obstacles(solver.pose(last.config.clone()), planner.margin_level());
        if let Some(speed) = limb.speed_limit.filter(|_| input.duty == Duty::Leg && self.dt > 0.0) {
            // A leg that brushes its neighbour is not flung aside.
            let push = chain.difference(&last.config, &iterate.pose.config);
            let share = speed.to_radians() * self.dt / chain.largest_angle(&push);
            if share < 1.0 {
                iterate = solver.with_contacts(solver.pose(chain.integrate(&last.config, &push, share)));
            }
        }
        solver.env.margins.allow_existing_gaps(&iterate.contacts);

        let orientation = self.orientation(last.engagement.phase);
        let orientation =
            orientation.map(|wanted| self.world_from_limb.rotation.inverse() * wanted.normalize());
        let secondary = SecondaryGoals {
            orientation,
            pole: input.pole.filter(|_| reaches).and_then(|pole| self.in_limb(pole)),
            clip: self.clip.clone(),
            plans_orientation: input.plans_orientation,
            stiffness: if input.is_guided { 1.0 } else { limb.stiffness },
            is_guided: input.is_guided,
            dt: self.dt,
        };
        let cap = if avoids { MAX_SWEPT_ANGLE } else { TAU };
        let max_angle = limb.speed_limit.map_or(cap, |speed| (speed.to_radians() * self.dt).min(cap));
        let max_angle =
            max_angle.min(self.leash(solver, last, &iterate.pose, target, planner.is_following()));
        let was_on_target = last.on_target || input.is_guided;
        let task = target.map(|target| TrackTask { target, secondary, max_angle, was_on_target });
        let was_searching = planner.is_searching();
        let outcome = match (&task, &limb.avoidance) {
            (None, _) => Outcome { status: LimbStatus::OutOfReach, blocker: None },
            (Some(task), Avoidance::Steer(steering)) => {
                *planner = Planner::default();
                steering_state.step(solver, &mut iterate, task, steering, &self.world_from_limb)
            }
            (Some(task), _)
                if !planner.is_following() && self.approach(solver, &mut iterate, task, asked, last) =>
            {
                *planner = Planner::default();
                Outcome::MOVING
            }
            (Some(task), avoidance) => {
                *steering_state = SteeringState::default();
                let mut planning =
                    if let Avoidance::Plan(planning) = avoidance { planning } else { &WITHOUT_OBSTACLES }
                        .clone();
                let (tip, obstacles) = (iterate.pose.tip(), solver.env.world_hash);
                if !last.calm.allows_search(task.target.point, tip, obstacles, chain.reach) && !was_searching
                {
                    (planning.restarts, planning.search) = (false, false);
                }
                planner.step(solver, &mut iterate, task, &planning)
            }
        };

        let is_early = input.awaits_body && reaches && outcome.status != LimbStatus::Reached;
        let outcome = if is_early { Outcome::MOVING } else { outcome };
        last.calm.watch_status(outcome.status, was_searching && !planner.is_searching(), self.dt);
        last.on_target = target.is_some_and(|target| target.is_reached(iterate.pose.tip()));
        last.config.clone_from(&iterate.pose.config);
        last.target = target.map(|target| target.point);
        Solved { iterate, target, orientation, outcome }
    }

    /// Takes the tip of an eased limb toward a corner from which it will see `target`. False if it has no need
    /// to, or if that has come to nothing.
    fn approach(
        &self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        target: Option<SimdVec3>,
        last: &mut LastTick,
    ) -> bool {
        let looks_for_ways = matches!(&self.limb.avoidance, Avoidance::Plan(it) if it.restarts || it.search);
        let Some(target) = target.filter(|_| self.limb.ease > 0.0 && looks_for_ways && !self.is_direct)
        else {
            return false;
        };
        let up = self.world_from_limb.rotation.inverse() * SimdVec3::Y;
        let shown = solver.pose(last.shown.config.clone()).tip();
        last.approach.step(solver, iterate, task, [shown, target], up)
    }

    /// The most that the solved pose may turn in this tick, so that the shown one can keep up.
    fn leash(
        &self,
        solver: &mut Solver,
        last: &LastTick,
        solved: &ChainPose,
        target: Option<ClampedTarget>,
        has_path: bool,
    ) -> f32 {
        if self.is_direct || last.engagement.blend < 1.0 || (last.on_target && !has_path) {
            return f32::MAX;
        }
        let chain = solver.chain;
        // The shown pose heads straight for the solved one, so that must not go round a corner without it.
        solver.env.minds_own_body = false;
        let is_in_sight = solver.collision_mode == CollisionMode::Ignore
            || !solver.env.has_foreign_obstacles()
            || solver.env.is_move_clear(&solver.pose(last.shown.config.clone()), solved);
        solver.env.minds_own_body = true;
        if !is_in_sight {
            return CREEP_SPEED * self.dt;
        }
        // A spring that follows at a steady speed trails by the distance that it covers in this time.
        let trail = 2.0 / self.rate;
        let moved = target.zip(last.target).map_or(0.0, |(now, before)| now.point.distance(before));
        let tracking_speed = moved / (chain.reach * 0.25 * self.dt.max(f32::EPSILON));
        let most = if last.calm.is_gentle() { MAX_LEAD.min(GENTLE_SPEED * trail) } else { MAX_LEAD };
        let lead = chain.largest_angle(&chain.difference(&last.shown.config, &last.config));
        (most + if has_path { 0.0 } else { tracking_speed * trail } - lead).max(CREEP_SPEED * self.dt)
    }
}

/// Steps with all else still until the limb is at rest, or for `max_ticks` at most. For a paused preview or a
/// reach map, pass a clone of the state.
pub fn settle(
    chain: &Chain,
    limb: &Limb,
    state: &mut LimbState,
    input: &LimbInput,
    obstacles: &Obstacles,
    max_ticks: u32,
) -> LimbReport {
    let mut report = LimbReport::default();
    step(chain, limb, state, input, obstacles, &mut report);
    for tick in 1..max_ticks {
        let is_still = report.links.iter().all(|link| link.speed < SETTLED_SPEED);
        let is_over = match report.status {
            LimbStatus::Moving => false,
            LimbStatus::Stalled => matches!(limb.avoidance, Avoidance::Steer(_)),
            // The null-space step starts only in the tick after the tip arrives.
            _ => is_still && tick > 1 && !state.planner.is_busy(),
        };
        if is_over {
            break;
        }
        step(chain, limb, state, input, obstacles, &mut report);
    }
    report
}

/// Each joint's rotation from rest in the clip.
fn clip_rotations(chain: &Chain, animated: &[Quat]) -> PerLink<Quat> {
    let from_rest = |index: usize| {
        let local = animated.get(index).filter(|local| local.length().is_normal());
        local.map_or(Quat::IDENTITY, |local| (chain.links[index].rest.inverse() * *local).normalize())
    };
    (0..chain.links.len()).map(from_rest).collect()
}
