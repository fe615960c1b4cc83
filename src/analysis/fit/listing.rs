//! What each collider of a level costs, and how well it fits.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::subject::cover;
use crate::analysis::Progress;
use crate::geometry::fit::{ArtMesh, Cover, Precision};
use crate::geometry::{MeshData, Solid, split_affine};
use crate::parts::field::Choice;
use crate::parts::{Collider, ObjectId, Shape};
use crate::project::Look;
use crate::sim::{Scene, SceneNode};

/// Gaps and overhangs are found to this many metres.
const PRECISION: f32 = 0.002;
/// Or to this share of the mesh's length, if that is more.
const RELATIVE_PRECISION: f32 = 1.0 / 256.0;

#[derive(Clone, Debug, PartialEq)]
pub struct ListedCollider {
    pub object: ObjectId,
    /// Among the object's colliders.
    pub nth: usize,
    pub shape: &'static str,
    pub is_trigger: bool,
    pub triangles: usize,
    /// In metres. `None` for a trigger, and where there is no mesh to compare it with.
    pub error: Option<FitError>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FitError {
    pub gap: f32,
    /// That of the whole object, as one collider may cover what another leaves out.
    pub overhang: f32,
}

/// The errors of each object's colliders, by a hash of all that they depend on.
pub type FitErrors = HashMap<u64, Vec<FitError>>;

pub fn shape_name(shape: &Shape) -> &'static str {
    if matches!(shape, Shape::Triangles(_)) { "Simplified" } else { shape.chosen_name() }
}

/// The mesh collider of a blockout is the piece's solid shape, where it has one.
fn name_on(node: &SceneNode, collider: &Collider) -> &'static str {
    match (&node.object.look, &collider.shape) {
        (Some(Look::Blockout(it)), Shape::Mesh) if it.piece.convex().is_some() => it.piece.chosen_name(),
        (_, shape) => shape_name(shape),
    }
}

/// Such as "box", "5 shapes" or "simplified". `None` if it has no collider.
pub fn shape_of(node: &SceneNode) -> Option<String> {
    let first = node.object.colliders().next()?;
    Some(match node.object.colliders().count() {
        1 => name_on(node, first).to_lowercase(),
        count => format!("{count} shapes"),
    })
}

/// Counts the faces of each distinct hull once.
#[derive(Default)]
struct Counter(HashMap<u64, usize>);

impl Counter {
    fn of(&mut self, solid: &Solid) -> usize {
        match solid {
            Solid::Hull { .. } => *self.0.entry(solid.key()).or_insert_with(|| solid.triangles()),
            _ => solid.triangles(),
        }
    }
}

/// Those of mesh colliders and of the faces of hulls, with each instance counted. Spawned copies are left out.
pub fn collision_triangles(scene: &Scene) -> usize {
    let mut counter = Counter::default();
    scene.def.colliders.iter().filter(|it| !it.object.is_spawned()).map(|it| counter.of(&it.solid)).sum()
}

/// Every collider of the level, in the order of the tree. `errors` is what was measured before, and is brought
/// up to date. `None` if it was cancelled.
pub fn list(scene: &Scene, errors: &mut FitErrors, progress: &Progress) -> Option<Vec<ListedCollider>> {
    let nodes = scene.nodes.iter().filter(|node| !node.colliders.is_empty() && !node.object.id.is_spawned());
    let keyed: Vec<_> = nodes.map(|node| (key_of(node), node)).collect();
    let wanted: HashMap<_, _> = keyed.iter().filter_map(|&(key, node)| Some((key?, node))).collect();
    errors.retain(|key, _| wanted.contains_key(key));
    let unknown: Vec<_> = wanted.into_iter().filter(|(key, _)| !errors.contains_key(key)).collect();
    progress.expect(unknown.len());
    let measured = unknown.into_par_iter().filter(|_| !progress.is_cancelled()).filter_map(|(key, node)| {
        progress.advance();
        Some((key, measure(node)?))
    });
    errors.extend(measured.collect::<Vec<_>>());

    let (mut counter, mut listed) = (Counter::default(), Vec::new());
    for (key, node) in keyed {
        for (nth, collider) in node.object.colliders().enumerate() {
            let solids = scene.def.colliders[node.colliders.clone()].iter().filter(|it| it.nth == nth);
            let exact = (collider.shape == Shape::Mesh).then(FitError::default);
            let error = key.and_then(|key| errors.get(&key)?.get(nth).copied()).or(exact);
            listed.push(ListedCollider {
                object: node.object.id,
                nth,
                shape: name_on(node, collider),
                is_trigger: collider.trigger,
                triangles: solids.map(|it| counter.of(&it.solid)).sum(),
                error: error.filter(|_| !collider.trigger),
            });
        }
    }
    (!progress.is_cancelled()).then_some(listed)
}

/// `None` if there is nothing to measure.
fn key_of(node: &SceneNode) -> Option<u64> {
    let mesh = node.art().filter(|_| super::solid_colliders(node).any(|it| it.shape != Shape::Mesh))?;
    let stretch = split_affine(&node.world_from_object).1;
    let mut numbers = vec![mesh.key(), xxh3_64(bytemuck::bytes_of(&stretch))];
    for collider in node.object.colliders() {
        let place = [
            collider.offset,
            collider.rotation,
            Vec3::new(collider.margin, f32::from(collider.trigger), 0.0),
        ];
        numbers.push(xxh3_64(bytemuck::cast_slice(&place)));
        numbers.extend(collider.shape.solids(glam::Mat3::IDENTITY).iter().map(Solid::key));
    }
    Some(xxh3_64(bytemuck::cast_slice(&numbers)))
}

fn measure(node: &SceneNode) -> Option<Vec<FitError>> {
    let mesh = node.art()?;
    let metres_from_object = Affine3A::from_mat3(split_affine(&node.world_from_object).1)
        * Affine3A::from_translation(-mesh.bounds().non_empty()?.centre());
    let mut stretched = MeshData::default();
    stretched.append_bare(mesh, &metres_from_object);
    let art_mesh = ArtMesh::new(&stretched)?;
    let overhang = match super::solid_colliders(node).any(|it| it.shape == Shape::Mesh) {
        true => 0.0,
        false => {
            let size = mesh.bounds().transformed(&metres_from_object).size().max_element();
            overhang(
                &stretched,
                &cover(super::solid_colliders(node), metres_from_object),
                size * RELATIVE_PRECISION,
            )
        }
    };
    let gap = |collider: &Collider| {
        cover([collider], metres_from_object).gap(&art_mesh, Precision::Within(PRECISION))
    };
    Some(
        node.object
            .colliders()
            .map(|it| FitError { gap: if it.trigger { 0.0 } else { gap(it) }, overhang })
            .collect(),
    )
}

/// Halves each triangle for as long as some of it could be farther out than the worst so far.
fn overhang(mesh: &MeshData, cover: &Cover, shortest: f32) -> f32 {
    let mut worst = mesh
        .triangles
        .as_flattened()
        .iter()
        .map(|&at| cover.distance(mesh.positions[at as usize]))
        .fold(0.0, f32::max);
    let mut pending: Vec<_> = (0..mesh.triangles.len()).map(|index| (mesh.corners(index), 0)).collect();
    while let Some(([a, b, c], depth)) = pending.pop() {
        const DEEPEST: u32 = 6;
        let centre = (a + b + c) / 3.0;
        let away = cover.distance(centre);
        worst = worst.max(away);
        let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
        let [a, b, c] =
            turns.max_by(|p, q| p[0].distance(p[1]).total_cmp(&q[0].distance(q[1]))).unwrap_or([a, b, c]);
        if depth < DEEPEST && a.distance(b) > shortest && away + a.distance(b) * 0.67 > worst + PRECISION {
            pending.extend([([a, a.midpoint(b), c], depth + 1), ([a.midpoint(b), b, c], depth + 1)]);
        }
    }
    if cover.is_empty() { 0.0 } else { worst }
}
