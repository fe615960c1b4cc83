//! Where a step's time goes.

use rigyard_runtime::Stage;

use crate::boundary::answer;
use crate::errors::{Failure, RigyardResult};
use crate::registry::{World, with_world};
use crate::values::RigyardSimulation;

/// A part of a tick.
#[repr(C)]
pub enum RigyardStage {
    /// Input, rules, zones, triggers, probes and events.
    Logic = 0,
    /// Sampling clips, and writing the finished poses.
    Clips = 1,
    /// Their moves, and finding their way.
    Characters = 2,
    /// Rigid bodies and joints, those of ragdolls included.
    Bodies = 3,
    /// Foot placement, and the gaits of walkers.
    Feet = 4,
    /// IK limbs, the legs of walkers included.
    Limbs = 5,
    /// Heads and spines that turn to a target.
    LookAt = 6,
    /// Their drives, and the poses that they give.
    Ragdolls = 7,
    /// Spring bones.
    Springs = 8,
    /// Cloth, rope and jelly.
    SoftBodies = 9,
}

/// Has each step time its stages, which changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_time_stages(simulation: RigyardSimulation, on: bool) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| {
        world.time_stages(on);
        Ok(())
    })
}

/// How long a `RigyardStage` took in the last step. Zero unless stages are timed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_stage_time(
    simulation: RigyardSimulation,
    stage: u32,
    seconds: *mut f64,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| {
        let stage = Stage::ALL
            .get(stage as usize)
            .ok_or_else(|| Failure::bad_argument("stage", "is no RigyardStage"))?;
        unsafe { answer("seconds", seconds, || Ok(world.stage_time(*stage).as_secs_f64())) }
    })
}
