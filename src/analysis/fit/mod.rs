//! Colliders fitted to the meshes of a scene, and how well a collider fits.

mod bones;
mod flesh;
pub mod level;
pub mod listing;
pub mod pieces;
pub mod ramp;
mod report;
mod skin_capsules;
mod subject;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::Progress;
use crate::parts::{Collider, FitKind, FitRecord, FitSettings, ObjectId, Shape};
use crate::sim::{FitRequest, Scene, SceneNode};
pub use bones::bone_capsules;
pub(crate) use flesh::{flesh, girth};
pub use report::{FitReport, report};
pub(super) use skin_capsules::{mesh_points, skin_capsules};
use subject::FitSubject;

/// The cache starts afresh when it holds more fits than this.
const CACHED_FITS: usize = 1 << 14;
/// A mesh that is at least this many metres each way, and has another object inside it, is a room.
const LEAST_ROOM: f32 = 1.8;

/// A request's key, and whether its mesh is a room.
type Key = (u64, bool);

/// Fits that have been worked out. Clones share them.
#[derive(Clone, Default)]
pub struct FitCache(Arc<Mutex<HashMap<Key, Vec<Collider>>>>);

impl FitCache {
    /// How many fits it holds.
    pub fn count(&self) -> usize {
        self.fits().len()
    }

    fn fits(&self) -> MutexGuard<'_, HashMap<Key, Vec<Collider>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works out, side by side, those that it lacks. A mesh that can have no collider is left out.
    fn fit_all(
        &self,
        requests: HashMap<Key, &FitRequest>,
        progress: &Progress,
    ) -> HashMap<Key, Vec<Collider>> {
        progress.expect(requests.len());
        let go_on = || !progress.is_cancelled();
        let fit = |(key, request): (Key, &FitRequest)| {
            let known = self.fits().get(&key).cloned();
            let fitted = known.or_else(|| go_on().then(|| fit_one(request, key.1, &go_on))?);
            progress.advance();
            let mut fits = self.fits();
            if fits.len() >= CACHED_FITS {
                fits.clear();
            }
            fits.insert(key, fitted.clone()?);
            Some((key, fitted?))
        };
        requests.into_par_iter().filter_map(fit).collect()
    }
}

/// `None` if the mesh can have no collider, or `go_on` said to stop.
pub fn fit_one(request: &FitRequest, is_room: bool, go_on: &dyn Fn() -> bool) -> Option<Vec<Collider>> {
    let mut fitted = FitSubject::new(request)?.fit(is_room, go_on)?;
    let first = fitted.first_mut()?;
    first.fit = (first.shape != Shape::Mesh).then(|| FitRecord::of(request.kind, &request.mesh));
    Some(fitted)
}

fn key_of(scene: &Scene, node: &SceneNode, request: &FitRequest) -> Key {
    let room = node.bounds;
    let is_inside = |other: &SceneNode| {
        other
            .bounds
            .non_empty()
            .is_some_and(|it| room.grown(0.01).contains(it) && it.size().cmplt(room.size() * 0.9).all())
            && is_enclosed(node, other)
    };
    let may_be_room =
        request.kind == FitKind::Best && !request.is_dynamic && room.size().min_element() >= LEAST_ROOM;
    (request.key(), may_be_room && scene.nodes.iter().any(is_inside))
}

/// Whether a node's mesh is both above and below another's middle.
fn is_enclosed(node: &SceneNode, other: &SceneNode) -> bool {
    let object_from_world = node.world_from_object.inverse();
    [glam::Vec3::Y, glam::Vec3::NEG_Y].into_iter().all(|direction| {
        let ray =
            crate::geometry::Ray { origin: other.bounds.centre(), direction }.transformed(&object_from_world);
        node.art().is_some_and(|mesh| ray.direction.is_finite() && mesh.cast_ray(ray, |_, _| true).is_some())
    })
}

pub(crate) fn solid_colliders(node: &SceneNode) -> impl Iterator<Item = &Collider> {
    node.object.colliders().filter(|collider| !collider.trigger)
}

/// For each node with an unskinned mesh at or under `ids`, the colliders that replace its solid ones. They keep
/// the material, layer and margin of its first. Empty if cancelled.
///
/// A node with no collision is passed over, unless it is the one object asked for, or nothing there ever had any.
pub fn colliders(
    scene: &Scene,
    ids: &[ObjectId],
    kind: FitKind,
    settings: &FitSettings,
    cache: &FitCache,
    progress: &Progress,
) -> Vec<(ObjectId, Vec<Collider>)> {
    let under = scene.topmost(ids).into_iter().flat_map(|id| scene.subtree(id));
    let mut nodes: Vec<_> = under.filter(|node| node.art().is_some()).collect();
    let collides = |node: &SceneNode| solid_colliders(node).next().is_some();
    let ever_collided = |node: &&SceneNode| {
        collides(node)
            || node
                .origin
                .as_ref()
                .is_some_and(|it| it.ruling.is_some() || it.base.colliders().next().is_some())
    };
    // A dynamic body must have some collider.
    let is_bare_body = |id| {
        scene.node(id).is_some_and(|it| scene.def.is_dynamic(it.body)) && !nodes.iter().any(|it| collides(it))
    };
    if nodes.iter().any(ever_collided) && !matches!(ids, &[only] if is_bare_body(only)) {
        nodes.retain(|node| collides(node) || ids == [node.object.id]);
    }
    refitted(scene, &nodes, |_| kind, settings, cache, progress)
}

/// The same for these very nodes, each with its own kind of fit.
pub fn refitted(
    scene: &Scene,
    nodes: &[&SceneNode],
    kind: impl Fn(&SceneNode) -> FitKind,
    settings: &FitSettings,
    cache: &FitCache,
    progress: &Progress,
) -> Vec<(ObjectId, Vec<Collider>)> {
    let requested = nodes.iter().filter_map(|&node| {
        let (mesh, is_dynamic) = (node.art()?.clone(), scene.def.is_dynamic(node.body));
        let request =
            FitRequest::new(mesh, &node.world_from_object, kind(node), settings.clone(), is_dynamic);
        Some((node, key_of(scene, node, &request), request))
    });
    let requested: Vec<_> = requested.collect();
    let fitted =
        cache.fit_all(requested.iter().rev().map(|(_, key, request)| (*key, request)).collect(), progress);
    let replace = |(node, key, _): &(&SceneNode, Key, FitRequest)| {
        Some((node.object.id, alike(fitted.get(key)?, solid_colliders(node).next())))
    };
    requested.iter().filter(|_| !progress.is_cancelled()).filter_map(replace).collect()
}

/// New shapes with the material, layer and margin of an old collider.
pub(crate) fn alike(new: &[Collider], old: Option<&Collider>) -> Vec<Collider> {
    let old = old.cloned().unwrap_or_default();
    let like = |Collider { shape, offset, rotation, fit, .. }| Collider {
        shape,
        offset,
        rotation,
        fit,
        ..old.clone()
    };
    new.iter().cloned().map(like).collect()
}
