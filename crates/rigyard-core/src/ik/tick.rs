//! The order of a limb's tick: gather obstacles, clamp the target, depenetrate, steer or plan, blend with the
//! clip, and report.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, Vec3A};

use super::collide::Environment;
use super::input::{LimbInput, Obstacles};
use super::plan::Planner;
use super::report::{LimbReport, LimbStatus};
use super::reporting::{TickResult, write_report};
use super::solve::{CollisionMode, SecondaryGoals, Solver};
use super::state::{LastTick, LimbState};
use super::steer::SteeringState;
use super::target::ClampedTarget;
use super::track::{Outcome, TrackTask};
use crate::def::chain::{Chain, PerLink};
use crate::geometry::Pose;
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
    let LimbState { last, planner, steering_state } = state;
    let last = last.get_or_insert_with(|| {
        let (world_from_limb, config) = (frame.unwrap_or(Pose::IDENTITY), clip_config.clone());
        Box::new(LastTick {
            world_from_limb,
            clip: config.clone(),
            config,
            shown: clip.clone(),
            on_target: false,
        })
    });
    let world_from_limb = frame.unwrap_or(last.world_from_limb);
    let in_limb = |point: Vec3| {
        Some(Vec3A::from(world_from_limb.inverse_transform_point(point)))
            .filter(|point| point.length().is_finite())
    };
    let dt = if input.dt.is_finite() { input.dt.max(0.0) } else { 0.0 };

    let (collision_mode, clearance, extra_range, angle_cap) = match &limb.avoidance {
        Avoidance::Plan(planning) => (CollisionMode::Avoid, planning.clearance, 0.0, MAX_SWEPT_ANGLE),
        Avoidance::Steer(steering) => (CollisionMode::Ignore, steering.touch, steering.look_ahead, TAU),
        Avoidance::Off => (CollisionMode::Ignore, 0.0, 0.0, TAU),
    };
    let env = Environment::gather(
        chain,
        obstacles,
        [last.world_from_limb, world_from_limb],
        dt,
        clearance,
        extra_range,
    );
    let mut solver = Solver::new(env, collision_mode);
    let target = in_limb(input.target).filter(|_| frame.is_some());
    let target = target.map(|target| ClampedTarget::within_reach(chain, target, limb.soft_reach));
    let target = target.map(|target| {
        if collision_mode == CollisionMode::Avoid { target.clear_of(&mut solver.env) } else { target }
    });
    let mut iterate = solver.yield_to_obstacles(solver.pose(last.config.clone()), planner.margin_level());
    solver.env.margins.allow_existing_gaps(&iterate.contacts);

    let orientation = input.orientation.filter(|wanted| limb.orient_tip && wanted.length().is_normal());
    let secondary = SecondaryGoals {
        orientation: orientation.map(|wanted| world_from_limb.rotation.inverse() * wanted.normalize()),
        plans_orientation: input.plans_orientation,
        pole: input.pole.and_then(in_limb),
        clip: [std::mem::replace(&mut last.clip, clip_config.clone()), clip_config],
        stiffness: if input.is_guided { 1.0 } else { limb.stiffness },
        is_guided: input.is_guided,
        dt,
    };
    let max_angle = limb.speed_limit.map_or(angle_cap, |speed| (speed.to_radians() * dt).min(angle_cap));
    let task = target.map(|target| TrackTask { target, secondary, max_angle, was_on_target: last.on_target });
    let outcome = match (&task, &limb.avoidance) {
        (None, _) => Outcome { status: LimbStatus::OutOfReach, blocker: None },
        (Some(task), Avoidance::Steer(steering)) => {
            *planner = Planner::default();
            steering_state.step(&mut solver, &mut iterate, task, steering, &world_from_limb)
        }
        (Some(task), avoidance) => {
            *steering_state = SteeringState::default();
            let planning =
                if let Avoidance::Plan(planning) = avoidance { planning } else { &WITHOUT_OBSTACLES };
            planner.step(&mut solver, &mut iterate, task, planning)
        }
    };

    let is_full_weight = limb.weight >= 1.0;
    let blend = |(clip, solved): (&Quat, &Quat)| {
        if is_full_weight { *solved } else { clip.slerp(*solved, limb.weight) }
    };
    let shown: PerLink<_> = clip.iter().zip(&iterate.pose.joint_rotations).map(blend).collect();
    report.path.clear();
    planner
        .tip_path(chain, &iterate.pose, |tip| report.path.push(world_from_limb.transform_point(tip.into())));
    let contacts = (is_full_weight && collision_mode == CollisionMode::Avoid).then_some(iterate.contacts);
    let result =
        TickResult { world_from_limb, shown: [&last.shown, &shown], contacts, outcome, steering_state };
    write_report(&solver, &LimbInput { orientation, ..*input }, result, report);
    last.on_target = target.is_some_and(|target| target.is_reached(iterate.pose.tip()));
    (last.world_from_limb, last.config, last.shown) = (world_from_limb, iterate.pose.config, shown);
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
