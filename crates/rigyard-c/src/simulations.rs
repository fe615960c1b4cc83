//! Starting, stepping, rewinding and recording.

use std::ffi::c_char;

use rigyard_runtime::{History, Simulation};

use crate::boundary::{answer, text, write_text};
use crate::errors::{Failure, RigyardResult, guarded};
use crate::registry::{ASSETS, SIMULATIONS, World, with_world};
use crate::values::{RigyardAsset, RigyardSimulation};

/// What a simulation keeps of its past. The run itself is the same bits with any of them.
#[repr(C)]
pub enum RigyardHistory {
    /// Nothing. Memory stays flat.
    Off = 0,
    /// What the game handed in, so that the run can be saved and opened in the editor.
    Inputs = 1,
    /// That and checkpoints, so that it can also seek back. They take up to about 400 MB.
    Full = 2,
}

/// Starts a level at tick 0. `history` is a `RigyardHistory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_simulation_create(
    level: RigyardAsset,
    history: u32,
    simulation: *mut RigyardSimulation,
) -> RigyardResult {
    let create = || {
        let history = [History::Off, History::Inputs, History::Full].get(history as usize).copied();
        let history = history.ok_or_else(|| Failure::bad_argument("history", "is no RigyardHistory"))?;
        let simulation = Simulation::new(&*ASSETS.get(level.id)?, history);
        let (prefabs, poses, matrices, softs) = Default::default();
        Ok(RigyardSimulation {
            id: SIMULATIONS.add(World { simulation, prefabs, poses, matrices, softs }.into()),
        })
    };
    guarded(|| unsafe { answer("simulation", simulation, create) })
}

/// All its handles go stale. A zeroed handle does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_simulation_destroy(simulation: RigyardSimulation) -> RigyardResult {
    guarded(|| SIMULATIONS.remove(simulation.id))
}

/// Simulates one tick, with the input that has been given since the last.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_step(simulation: RigyardSimulation) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| {
        world.step();
        Ok(())
    })
}

/// Goes to a tick. Going back needs `RIGYARD_HISTORY_FULL`.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_seek(simulation: RigyardSimulation, tick: u32) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| Ok(world.try_seek(tick)?))
}

/// How many ticks have been simulated to get here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_tick(simulation: RigyardSimulation, tick: *mut u32) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        answer("tick", tick, || Ok(world.tick()))
    })
}

/// How many ticks make a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_tick_rate(simulation: RigyardSimulation, rate: *mut u32) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        answer("rate", rate, || Ok(world.tick_rate()))
    })
}

/// A hash of the current state, which `rigyard run --json` prints in hexadecimal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_state_hash(simulation: RigyardSimulation, hash: *mut u64) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        answer("hash", hash, || Ok(world.state_hash()))
    })
}

/// Saves the level, its prefabs and all the input so far as a project, which replays to the same hash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_save_recording(
    simulation: RigyardSimulation,
    path: *const c_char,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| {
        Ok(world.save_recording(unsafe { text("path", path) }?)?)
    })
}

/// The text of that project, for a game with no disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_recording_text(
    simulation: RigyardSimulation,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        write_text(&world.recording_text()?, buffer, capacity, length)
    })
}
