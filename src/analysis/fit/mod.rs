//! Colliders fitted to the meshes of a scene, and how well a collider fits.

mod bones;
mod flesh;
mod report;
mod skin_capsules;
mod subject;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Mat3;
use rayon::prelude::*;

pub use bones::bone_capsules;
pub(crate) use flesh::{flesh, girth};
pub use report::{FitReport, report};
pub(super) use skin_capsules::{mesh_points, skin_capsules};

use super::Progress;
use crate::geometry::{Mesh, split_affine};
use crate::parts::{Collider, FitKind, FitSettings, ObjectId};
use crate::sim::{Scene, SceneNode};
use subject::{FitSubject, LastResort};

/// The cache starts afresh when it holds more fits than this.
const CACHED_FITS: usize = 1 << 14;

/// Fits that have been worked out. Clones share them.
#[derive(Clone, Default)]
pub struct FitCache(Arc<Mutex<HashMap<Key, Collider>>>);

impl FitCache {
    /// How many fits it holds.
    pub fn count(&self) -> usize {
        self.fits().len()
    }

    fn fits(&self) -> MutexGuard<'_, HashMap<Key, Collider>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_fit(&self, key: Key, fit: impl FnOnce() -> Option<Collider>) -> Option<Collider> {
        if let Some(known) = self.fits().get(&key) {
            return Some(known.clone());
        }
        let fitted = fit()?;
        let mut fits = self.fits();
        if fits.len() >= CACHED_FITS {
            fits.clear();
        }
        fits.insert(key, fitted.clone());
        Some(fitted)
    }
}

/// All that a fit depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    mesh: u64,
    stretch: [u32; 9],
    kind: FitKind,
    settings: [u32; 3],
    last_resort: LastResort,
}

/// For each node with an unskinned mesh at or under `ids`, the colliders that replace its solid ones.
/// They keep the material, layer and margin of its first. Empty if cancelled.
pub fn colliders(
    scene: &Scene,
    ids: &[ObjectId],
    kind: FitKind,
    settings: &FitSettings,
    cache: &FitCache,
    progress: &Progress,
) -> Vec<(ObjectId, Vec<Collider>)> {
    let mut jobs: HashMap<Key, (&Mesh, Mat3)> = HashMap::new();
    let mut nodes: Vec<(&SceneNode, Key)> = Vec::new();
    for node in scene.topmost(ids).into_iter().flat_map(|id| scene.subtree(id)) {
        let Some(render_mesh) = node.render_mesh.as_ref().filter(|render_mesh| !render_mesh.skinned) else {
            continue;
        };
        let stretch = split_affine(&node.world_from_object).1;
        let moves = kind == FitKind::Best && scene.def.is_dynamic(node.body);
        let key = Key {
            mesh: render_mesh.whole.key(),
            stretch: stretch.to_cols_array().map(f32::to_bits),
            kind,
            settings: [settings.tolerance.to_bits(), settings.vertices, settings.pieces],
            last_resort: if moves { LastResort::Hulls } else { LastResort::Triangles },
        };
        jobs.insert(key, (&render_mesh.whole, stretch));
        nodes.push((node, key));
    }

    progress.expect(jobs.len());
    let go_on = || !progress.is_cancelled();
    let fit = |(key, (mesh, stretch)): (Key, (&Mesh, Mat3))| {
        let fitted = cache.get_or_fit(key, || {
            go_on().then(|| FitSubject::new(mesh, stretch, settings))??.fit(kind, key.last_resort, &go_on)
        });
        progress.advance();
        Some((key, fitted?))
    };
    let fitted: HashMap<Key, Collider> = jobs.into_par_iter().filter_map(fit).collect();
    if progress.is_cancelled() {
        return Vec::new();
    }
    let replace = |(node, key): (&SceneNode, Key)| {
        let Collider { shape, offset, rotation, .. } = fitted.get(&key)?.clone();
        let old = node.object.colliders().find(|collider| !collider.trigger).cloned().unwrap_or_default();
        Some((node.object.id, vec![Collider { shape, offset, rotation, ..old }]))
    };
    nodes.into_iter().filter_map(replace).collect()
}
