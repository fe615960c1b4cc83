//! All that the caller holds a handle to. Ids are never used again, so a stale one finds nothing.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use rigyard_runtime::{Asset, BonePose, Handle, PrefabHandle, Simulation, SoftVertices};

use crate::errors::{Failure, Outcome, RigyardResult, guarded};
use crate::values::{RigyardObject, RigyardSimulation};

pub(crate) static ASSETS: Registry<Asset> = Registry::new("asset");
pub(crate) static SIMULATIONS: Registry<Mutex<World>> = Registry::new("simulation");
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Registry<T> {
    noun: &'static str,
    items: RwLock<BTreeMap<u64, Arc<T>>>,
}

/// A simulation, with buffers that its calls reuse.
pub(crate) struct World {
    pub simulation: Simulation,
    pub prefabs: Vec<PrefabHandle>,
    pub poses: Vec<BonePose>,
    pub matrices: Vec<[f32; 16]>,
    pub softs: HashMap<Handle, SoftVertices>,
}

impl<T> Registry<T> {
    const fn new(noun: &'static str) -> Self {
        Self { noun, items: RwLock::new(BTreeMap::new()) }
    }

    fn stale(&self) -> Failure {
        Failure(
            RigyardResult::StaleHandle,
            format!("the {} has been destroyed, or was never made", self.noun),
        )
    }

    pub(crate) fn add(&self, item: T) -> u64 {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.items.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::new(item));
        id
    }

    pub(crate) fn get(&self, id: u64) -> Outcome<Arc<T>> {
        self.items
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
            .cloned()
            .ok_or_else(|| self.stale())
    }

    /// As with `free`, a zeroed handle does nothing. A call that another thread is making ends first.
    pub(crate) fn remove(&self, id: u64) -> Outcome {
        let removed = self.items.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
        if removed.is_some() || id == 0 { Ok(()) } else { Err(self.stale()) }
    }
}

pub(crate) fn with_world(
    simulation: RigyardSimulation,
    call: impl FnOnce(&mut World) -> Outcome,
) -> RigyardResult {
    guarded(|| {
        let world = SIMULATIONS.get(simulation.id)?;
        let halted = |_| {
            Failure(RigyardResult::Internal, "the simulation stopped on an earlier internal error".to_owned())
        };
        call(&mut *world.lock().map_err(halted)?)
    })
}

/// For a call on one object.
pub(crate) fn with_object(
    simulation: RigyardSimulation,
    object: RigyardObject,
    call: impl FnOnce(&mut Simulation, Handle) -> Outcome,
) -> RigyardResult {
    with_world(simulation, |World { simulation, .. }| {
        let handle = simulation.handle_from_bits(object.bits)?;
        call(simulation, handle)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulations::*;

    #[test]
    fn a_panic_is_an_error_and_halts_only_its_simulation() {
        let level = Asset::from_bytes("empty.ron", b"(version: 2)").unwrap();
        let level = crate::values::RigyardAsset { id: ASSETS.add(level) };
        let [mut broken, mut sound] = [RigyardSimulation { id: 0 }; 2];
        for made in [&raw mut broken, &raw mut sound] {
            assert_eq!(unsafe { rigyard_simulation_create(level, 0, made) }, RigyardResult::Ok);
        }
        assert_eq!(with_world(broken, |_| panic!("a solver's fault")), RigyardResult::Internal);
        let mut message = [0_u8; 64];
        let length = unsafe { crate::errors::rigyard_last_error(message.as_mut_ptr().cast(), message.len()) };
        assert_eq!(&message[..length], b"an internal error: a solver's fault");
        assert_eq!([broken, sound].map(|it| rigyard_step(it)), [RigyardResult::Internal, RigyardResult::Ok]);
        assert_eq!(rigyard_simulation_destroy(broken), RigyardResult::Ok);
    }
}
