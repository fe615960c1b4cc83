//! The fits that a project's rules ask for, and the fit of a whole level.

use std::collections::HashMap;
use std::sync::Arc;

use super::{FitCache, key_of, solid_colliders};
use crate::analysis::Progress;
use crate::parts::{Collider, Shape};
use crate::project::{Look, Project, SavedFits};
use crate::sim::{Scene, SceneNode};

/// The nodes that keep their triangles because the project has yet to save their fit.
pub fn pending(scene: &Scene) -> impl Iterator<Item = &SceneNode> {
    let nodes = if scene.project.has_rules() { &scene.nodes[..] } else { &[] };
    nodes.iter().filter(|node| node.ruling().is_some_and(|ruling| ruling.is_pending))
}

/// The fits that the rules ask for now, and no others. `None` if it was cancelled.
pub fn saved_fits(scene: &Scene, cache: &FitCache, progress: &Progress) -> Option<Arc<SavedFits>> {
    let known = &scene.project.fits.0;
    // The fits of a model that cannot be read will be wanted again.
    let is_whole = scene.project.sources.iter().all(|source| scene.model(source.id).is_some());
    let (mut fits, mut wanted) = (if is_whole { Default::default() } else { known.clone() }, HashMap::new());
    for node in &scene.nodes {
        // A node that was edited by hand keeps its fit, so that its edits stay told apart from the rule's.
        let Some(request) = node.origin.as_ref().and_then(|it| it.ruling.as_ref()?.request.as_ref()) else {
            continue;
        };
        match known.get(&request.key()) {
            Some(fit) => _ = fits.entry(request.key()).or_insert_with(|| fit.clone()),
            None if node.ruling().is_some() => {
                _ = wanted.entry(key_of(scene, node, request)).or_insert(request)
            }
            None => {}
        }
    }
    // In order, so that a mesh which is a room anywhere stays hollow.
    let mut keys: Vec<_> = wanted.keys().copied().collect();
    keys.sort_unstable();
    let mut fitted = cache.fit_all(wanted, progress);
    for key in keys {
        fits.insert(key.0, fitted.remove(&key).unwrap_or_else(|| vec![Collider::of(Shape::Mesh)]));
    }
    (!progress.is_cancelled()).then(|| Arc::new(SavedFits(fits)))
}

/// The scene with every fit that its rules ask for. `None` if it was cancelled.
pub fn completed(scene: &Scene, cache: &FitCache, progress: &Progress) -> Option<Scene> {
    let fits = saved_fits(scene, cache, progress)?;
    Some(scene.revised(Arc::new(Project { fits, ..(*scene.project).clone() })))
}

/// The meshes that collide as they are drawn and that rules cannot reach: copies of nodes, and nodes that were
/// given a material or a body by hand. One that a hand put back to its triangles is not among them.
pub fn beyond_rules(scene: &Scene) -> Vec<&SceneNode> {
    let instances = scene.project.placed.iter().flat_map(|prefab| &prefab.instances);
    let of_prefabs: crate::geometry::QuickSet<_> = instances.flat_map(|it| it.ids.values()).collect();
    let is_drawn = |collider: &Collider| collider.shape == Shape::Mesh;
    let wanted = |node: &&SceneNode| {
        let is_held = node.origin.as_ref().is_none_or(|origin| {
            origin.base.parts != node.object.parts
                && origin.base.colliders().any(is_drawn)
                && origin.ruling.as_ref().is_none_or(|ruling| ruling.collision.is_none())
        });
        is_held
            && matches!(node.object.look, Some(Look::Node { .. }))
            && solid_colliders(node).map(is_drawn).eq([true])
            && node.object.soft_body().is_none()
            && !node.object.id.is_spawned()
            && !of_prefabs.contains(&node.object.id)
    };
    scene.nodes.iter().filter(wanted).collect()
}
