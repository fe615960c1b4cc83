//! Puts things on the grid, on vertices and on faces.

use glam::{BVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::editor::{Editor, Staging, SurfacePoint};
use crate::geometry::{Bounds, QuickSet, Ray};
use crate::parts::{ObjectId, rounded};
use crate::sim::Scene;

/// Of a selection with more vertices than this, the corners of its box stand for them.
const MOST_VERTICES: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SnapTarget {
    #[default]
    Grid,
    Vertices,
    Faces,
}

impl SnapTarget {
    pub const ALL: [Self; 3] = [Self::Grid, Self::Vertices, Self::Faces];
}

/// The nearest point of a grid.
pub fn on_grid(point: Vec3, step: f32) -> Vec3 {
    rounded(((point.as_dvec3() / f64::from(step)).round() * f64::from(step)).as_vec3(), 1e5)
}

/// The nearest point of the same surface that is on the grid along the other two axes.
pub fn along_surface(spot: SurfacePoint, step: f32) -> SurfacePoint {
    let axis = spot.normal.abs().max_position();
    let mut point = on_grid(spot.point, step);
    point[axis] -= (point - spot.point).dot(spot.normal) / spot.normal[axis];
    SurfacePoint { point: rounded(point, 1e4), ..spot }
}

/// The move that puts a box on the grid. Where its size is a whole number of steps its faces land there, and else
/// its pivot does, or its foot.
pub fn onto_grid(bounds: Bounds, pivot: Vec3, step: f32) -> Vec3 {
    let is_whole = (on_grid(bounds.size(), step) - bounds.size()).abs().cmplt(Vec3::splat(1e-3));
    let mark = Vec3::select(is_whole | BVec3::new(false, true, false), bounds.min, pivot);
    on_grid(mark, step) - mark
}

fn vertices(scene: &Scene, objects: &[ObjectId], bounds: Bounds) -> Vec<Vec3> {
    let mut all = Vec::new();
    for node in scene.topmost(objects).into_iter().flat_map(|id| scene.subtree(id)) {
        match node.art() {
            Some(mesh) if all.len() + mesh.positions.len() > MOST_VERTICES => return bounds.corners().into(),
            Some(mesh) => {
                all.extend(mesh.positions.iter().map(|&at| node.world_from_object.transform_point3(at)))
            }
            None => {
                for collider in &scene.def.colliders[node.colliders.clone()] {
                    all.extend(
                        collider.solid.surface().positions.into_iter().map(|at| collider.mount.pose * at),
                    );
                }
            }
        }
    }
    if all.is_empty() { bounds.corners().into() } else { all }
}

impl Editor {
    /// Where something that is added along a ray goes.
    pub fn snapped_spot(&self, ray: Ray, snaps: bool) -> SurfacePoint {
        let (spot, snap) = (self.spot(ray), self.view.snap);
        let vertex = || self.vertex_near(&self.pick(ray)?).map(|point| SurfacePoint { point, ..spot });
        match snap.target {
            _ if !snaps => spot,
            SnapTarget::Grid => along_surface(spot, snap.metres),
            SnapTarget::Vertices => vertex().unwrap_or_else(|| along_surface(spot, snap.metres)),
            SnapTarget::Faces => spot,
        }
    }

    /// What a drag of the selection by `step` comes to. It keeps to the axes that the drag has moved along.
    /// `before` is the scene at its start, where the gizmo was at `pivot`, and `ray` is under the pointer.
    pub fn snapped_step(&self, before: &Scene, pivot: Vec3, step: Vec3, ray: Ray) -> Vec3 {
        let (selection, snap, is_shaping) = (self.selection(), self.view.snap, self.shaping().is_some());
        let bounds =
            if is_shaping { Bounds::of([pivot]) } else { Staging::at_rest(before).bounds_under(selection) };
        let moving = before.topmost(selection).into_iter().flat_map(|id| before.subtree(id));
        let moving: QuickSet<_> = moving
            .filter(|_| snap.target != SnapTarget::Grid && !is_shaping)
            .map(|it| it.object.id)
            .collect();
        let hit = (snap.target != SnapTarget::Grid)
            .then(|| self.pick_among(ray, |it| !moving.contains(&it.object.id)));
        let own = || if is_shaping { vec![pivot] } else { vertices(before, selection, bounds) };
        let is_free = step.abs().cmpgt(Vec3::splat(1e-4));
        let snapped = match (snap.target, hit.flatten()) {
            (SnapTarget::Grid, _) => {
                step + onto_grid(
                    Bounds { min: bounds.min + step, max: bounds.max + step },
                    pivot + step,
                    snap.metres,
                )
            }
            (SnapTarget::Vertices, Some(hit)) => {
                let target = self.vertex_near(&hit).unwrap_or(hit.point);
                let steps = own().into_iter().map(|vertex| target - vertex);
                steps
                    .min_by(|a, b| a.distance_squared(step).total_cmp(&b.distance_squared(step)))
                    .unwrap_or(step)
            }
            (SnapTarget::Faces, Some(hit)) => {
                // It goes on along the drag's own axes until it rests on the face's plane.
                let along = Vec3::select(is_free, hit.normal, Vec3::ZERO);
                let start = if is_free.all() { hit.point - bounds.centre() } else { step };
                let heights = own().into_iter().map(|vertex| (vertex + start - hit.point).dot(hit.normal));
                let slope = along.dot(hit.normal);
                if slope < 0.05 { step } else { start - along * heights.fold(f32::MAX, f32::min) / slope }
            }
            (_, None) => step,
        };
        rounded(Vec3::select(is_free, snapped, Vec3::ZERO), 1e5)
    }
}
