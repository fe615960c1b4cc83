//! The order of one tick.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, Vec3A};

use super::aim::Aim;
use super::collide::Space;
use super::describe::{Outcome, describe};
use super::input::{LimbInput, Obstacles};
use super::plan::Planner;
use super::report::{LimbReport, LimbStatus};
use super::solve::{Care, Preferences, Solver};
use super::state::{LastTick, LimbState};
use super::steer::Steerer;
use super::track::{Task, Verdict};
use crate::def::chain::{Chain, PerLink};
use crate::geometry::Pose;
use crate::parts::{Avoidance, Limb, Planning};

/// With no obstacles to avoid, a limb can still be stuck on a joint's limit, and restarts free it.
const WITHOUT_OBSTACLES: Planning =
    Planning { clearance: 0.0, budget: 2000, patience: 0.5, restarts: true, search: false };
/// Among obstacles no joint turns more than this many radians a tick. Toward a half turn, there would
/// be no telling which way it went between two ticks.
const WIDEST_SWEPT_TURN: f32 = FRAC_PI_2;
/// A limb has settled when no joint turns faster than this, in degrees a second.
const SETTLED: f32 = 0.5;

/// Moves a limb on by one tick. Of its settings, those that name objects are for the caller to
/// resolve into the chain and the input. If the input is not finite, the limb holds its pose and is
/// out of reach. Every field of `report` is overwritten, and its buffers are reused.
pub fn step(
    chain: &Chain,
    limb: &Limb,
    state: &mut LimbState,
    input: &LimbInput,
    obstacles: &Obstacles,
    report: &mut LimbReport,
) {
    let clip = clip_turns(chain, input.animated);
    let clip_posture = chain.nearest_posture(&clip);
    let frame = Pose::from_parts(input.base.transform_point(chain.root), input.base.rotation);
    let frame = Some(frame).filter(|frame| frame.translation.is_finite() && frame.rotation.is_finite());
    if state.last.as_ref().is_some_and(|last| last.posture.len() != clip.len()) {
        *state = LimbState::default();
    }
    let LimbState { last, planner, steerer } = state;
    let last = last.get_or_insert_with(|| {
        let (world_from_limb, posture) = (frame.unwrap_or(Pose::IDENTITY), clip_posture.clone());
        Box::new(LastTick {
            world_from_limb,
            clip: posture.clone(),
            posture,
            shown: clip.clone(),
            on_aim: false,
        })
    });
    let world_from_limb = frame.unwrap_or(last.world_from_limb);
    let in_limb = |point: Vec3| {
        Some(Vec3A::from(world_from_limb.inverse_transform_point(point)))
            .filter(|point| point.length().is_finite())
    };
    let dt = if input.dt.is_finite() { input.dt.max(0.0) } else { 0.0 };

    let (care, clearance, beyond, widest) = match &limb.avoidance {
        Avoidance::Plan(planning) => (Care::Clear, planning.clearance, 0.0, WIDEST_SWEPT_TURN),
        Avoidance::Steer(steering) => (Care::Blind, steering.touch, steering.look_ahead, TAU),
        Avoidance::Off => (Care::Blind, 0.0, 0.0, TAU),
    };
    let space =
        Space::gather(chain, obstacles, [last.world_from_limb, world_from_limb], dt, clearance, beyond);
    let mut solver = Solver::new(space, care);
    let target = in_limb(input.target).filter(|_| frame.is_some());
    let aim = target.map(|target| Aim::within_reach(chain, target, limb.soft_reach));
    let aim = aim.map(|aim| if care == Care::Clear { aim.clear_of(&mut solver.space) } else { aim });
    let mut spot = solver.give_way(solver.stance(last.posture.clone()), planner.floor());
    solver.space.margins.excuse(&spot.contacts);

    let orientation = input.orientation.filter(|wanted| limb.orient_tip && wanted.length().is_normal());
    let preferences = Preferences {
        orientation: orientation.map(|wanted| world_from_limb.rotation.inverse() * wanted.normalize()),
        pole: input.pole.and_then(in_limb),
        clip: [std::mem::replace(&mut last.clip, clip_posture.clone()), clip_posture],
        stiffness: limb.stiffness,
        dt,
    };
    let turn = limb.speed_limit.map_or(widest, |speed| (speed.to_radians() * dt).min(widest));
    let task = aim.map(|aim| Task { aim, preferences, turn, was_on_aim: last.on_aim });
    let verdict = match (&task, &limb.avoidance) {
        (None, _) => Verdict { status: LimbStatus::OutOfReach, blocker: None },
        (Some(task), Avoidance::Steer(steering)) => {
            *planner = Planner::default();
            steerer.step(&mut solver, &mut spot, task, steering, &world_from_limb)
        }
        (Some(task), avoidance) => {
            *steerer = Steerer::default();
            let planning =
                if let Avoidance::Plan(planning) = avoidance { planning } else { &WITHOUT_OBSTACLES };
            planner.step(&mut solver, &mut spot, task, planning)
        }
    };

    let is_whole = limb.weight >= 1.0;
    let blend =
        |(clip, solved): (&Quat, &Quat)| if is_whole { *solved } else { clip.slerp(*solved, limb.weight) };
    let shown: PerLink<_> = clip.iter().zip(&spot.stance.turns).map(blend).collect();
    report.path.clear();
    planner
        .tip_path(chain, &spot.stance, |tip| report.path.push(world_from_limb.transform_point(tip.into())));
    let contacts = (is_whole && care == Care::Clear).then_some(spot.contacts);
    let outcome = Outcome { world_from_limb, shown: [&last.shown, &shown], contacts, verdict, steerer };
    describe(&solver, input, outcome, report);
    last.on_aim = aim.is_some_and(|aim| aim.is_met(spot.stance.tip()));
    (last.world_from_limb, last.posture, last.shown) = (world_from_limb, spot.stance.posture, shown);
}

/// Steps with nothing else moving until the limb is at rest, or for `max_ticks` at most. It serves a
/// paused preview and a reach map: give it a clone of the state.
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
        let is_still = report.links.iter().all(|link| link.speed < SETTLED);
        let is_over = match report.status {
            LimbStatus::Moving => false,
            LimbStatus::Stalled => matches!(limb.avoidance, Avoidance::Steer(_)),
            // The first tick on target is before any leaning.
            _ => is_still && tick > 1 && !state.planner.is_busy(),
        };
        if is_over {
            break;
        }
        step(chain, limb, state, input, obstacles, &mut report);
    }
    report
}

/// Each joint's turn from rest in the clip.
fn clip_turns(chain: &Chain, animated: &[Quat]) -> PerLink<Quat> {
    let turn = |index: usize| {
        let local = animated.get(index).filter(|local| local.length().is_normal());
        local.map_or(Quat::IDENTITY, |local| (chain.links[index].rest.inverse() * *local).normalize())
    };
    (0..chain.links.len()).map(turn).collect()
}
