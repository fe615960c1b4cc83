//! Finding objects, and adding and removing copies of other projects.

use std::ffi::c_char;

use rigyard_runtime::{Handle, SimulationError};

use crate::boundary::{answer, text, write_text};
use crate::errors::{Failure, Outcome, RigyardResult};
use crate::registry::{ASSETS, World, with_object, with_world};
use crate::values::{RigyardAsset, RigyardObject, RigyardPose, RigyardPrefab, RigyardSimulation};

fn found(handle: Option<Handle>, name: &str) -> Outcome<RigyardObject> {
    handle
        .map(Into::into)
        .ok_or_else(|| Failure(RigyardResult::UnknownName, format!("no object there is named {name:?}")))
}

/// The first object of this name in the level. It searches, so keep the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_find(
    simulation: RigyardSimulation,
    name: *const c_char,
    object: *mut RigyardObject,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        let name = text("name", name)?;
        answer("object", object, || found(world.find(name), name))
    })
}

/// The same under an object, such as a spawned copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_find_under(
    simulation: RigyardSimulation,
    parent: RigyardObject,
    name: *const c_char,
    object: *mut RigyardObject,
) -> RigyardResult {
    with_object(simulation, parent, |world, parent| unsafe {
        let name = text("name", name)?;
        let under = world.find_under(parent, name);
        // That also finds nothing under a copy that has been despawned.
        if under.is_none() && world.transform(parent, 1.0) == Err(SimulationError::StaleHandle) {
            return Err(SimulationError::StaleHandle.into());
        }
        answer("object", object, || found(under, name))
    })
}

/// An object's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_name(
    simulation: RigyardSimulation,
    object: RigyardObject,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> RigyardResult {
    with_object(simulation, object, |world, object| unsafe {
        write_text(world.name(object)?, buffer, capacity, length)
    })
}

/// Makes a project ready to be spawned. This cooks its shapes, so do it while loading.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_add_prefab(
    simulation: RigyardSimulation,
    asset: RigyardAsset,
    prefab: *mut RigyardPrefab,
) -> RigyardResult {
    with_world(simulation, |world| {
        let add = || {
            world.prefabs.push(world.simulation.add_prefab(&*ASSETS.get(asset.id)?)?);
            Ok(RigyardPrefab { bits: [simulation.id, world.prefabs.len() as u64 - 1] })
        };
        unsafe { answer("prefab", prefab, add) }
    })
}

/// Adds a copy in the next step. `copy` is its root, and it takes input at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_spawn(
    simulation: RigyardSimulation,
    prefab: RigyardPrefab,
    pose: RigyardPose,
    copy: *mut RigyardObject,
) -> RigyardResult {
    with_world(simulation, |world| {
        let [owner, index] = prefab.bits;
        let own = usize::try_from(index)
            .ok()
            .and_then(|index| world.prefabs.get(index))
            .filter(|_| owner == simulation.id);
        let prefab = *own.ok_or(SimulationError::StaleHandle)?;
        unsafe { answer("copy", copy, || Ok(world.simulation.spawn(prefab, pose.into())?.into())) }
    })
}

/// Removes a copy in the next step, by the handle that `rigyard_spawn` gave.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_despawn(simulation: RigyardSimulation, copy: RigyardObject) -> RigyardResult {
    with_object(simulation, copy, |world, copy| Ok(world.despawn(copy)?))
}
