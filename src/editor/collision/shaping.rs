//! Editing one object's colliders by hand: what is picked of them, and the edits that gestures make.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine3A, Vec3};

use crate::analysis::fit::pieces;
use crate::editor::{Edit, Editor};
use crate::geometry::{Bounds, Mesh, MeshData, Pose, Ray, rigid_part};
use crate::parts::{Collider, ObjectId, Shape};
use crate::sim::{Scene, SceneNode};

/// A click on a face takes in its neighbours while they turn by less than this (its cosine: 25°) from each other.
const SMOOTH: f32 = 0.906;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShapingTool {
    #[default]
    Pieces,
    Points,
    AddPoints,
    DrawHull,
    PickFaces,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shaping {
    pub object: ObjectId,
    pub tool: ShapingTool,
    /// Places among [`pieces::of`] the object.
    pub pieces: BTreeSet<usize>,
    /// Of the first of those pieces.
    pub points: BTreeSet<usize>,
    /// Triangles of the object's mesh.
    pub faces: BTreeSet<u32>,
    /// Those of the hull that is being drawn, in the object's own space.
    pub drawn: Vec<Vec3>,
}

impl Shaping {
    pub fn of(object: ObjectId, tool: ShapingTool) -> Self {
        Self {
            object,
            tool,
            pieces: BTreeSet::new(),
            points: BTreeSet::new(),
            faces: BTreeSet::new(),
            drawn: Vec::new(),
        }
    }

    pub fn all_pieces(&self, scene: &Scene) -> Vec<Collider> {
        scene.node(self.object).into_iter().flat_map(|node| pieces::of(&node.object)).map(|it| it.1).collect()
    }

    pub fn picked(&self, scene: &Scene) -> Vec<Collider> {
        let all = self.all_pieces(scene);
        self.pieces.iter().filter_map(|&at| all.get(at).cloned()).collect()
    }

    pub fn shows_points(&self) -> bool {
        matches!(self.tool, ShapingTool::Points | ShapingTool::AddPoints)
    }

    /// All those of the first picked piece, in the object's own space.
    pub fn all_points(&self, scene: &Scene) -> Vec<Vec3> {
        self.picked(scene).first().map(pieces::points).unwrap_or_default()
    }

    /// Where the gizmo goes.
    pub fn pivot(&self, scene: &Scene) -> Option<Pose> {
        let (node, picked) = (scene.node(self.object)?, self.picked(scene));
        let points: Vec<_> = match self.tool {
            ShapingTool::Pieces => picked.iter().flat_map(|piece| pieces::surface(piece).positions).collect(),
            ShapingTool::Points => {
                let all = self.all_points(scene);
                self.points.iter().filter_map(|&at| all.get(at).copied()).collect()
            }
            _ => return None,
        };
        let centre = node.world_from_object.transform_point3(Bounds::of(points).non_empty()?.centre());
        let rotation = rigid_part(&(node.world_from_object * picked.first()?.object_from_shape())).rotation;
        Some(Pose::from_parts(centre, rotation))
    }

    /// The edit that moves, turns or stretches what is picked, in the world.
    pub fn transformed(&self, scene: &Scene, by: &Affine3A) -> Option<Edit> {
        let world_from_object = scene.node(self.object)?.world_from_object;
        let by = world_from_object.inverse() * *by * world_from_object;
        if self.tool == ShapingTool::Points {
            let moved =
                |(at, point)| if self.points.contains(&at) { by.transform_point3(point) } else { point };
            return self.with_points(
                scene,
                "move points",
                self.all_points(scene).into_iter().enumerate().map(moved).collect(),
            );
        }
        let moved = |(at, piece): (usize, Collider)| {
            if self.pieces.contains(&at) { pieces::transformed(&piece, &by) } else { piece }
        };
        Some(self.with_pieces(
            scene,
            "move collider",
            self.all_pieces(scene).into_iter().enumerate().map(moved).collect(),
        ))
    }

    /// The edit that gives the first picked piece other points.
    pub(super) fn with_points(&self, scene: &Scene, label: &'static str, points: Vec<Vec3>) -> Option<Edit> {
        let mut all = self.all_pieces(scene);
        let piece = all.get_mut(*self.pieces.first()?).filter(|piece| pieces::is_convex(piece))?;
        *piece = pieces::with_points(piece, points);
        Some(self.with_pieces(scene, label, all))
    }

    /// The edit that gives the object other pieces. The record of its fit stays with the first.
    pub(super) fn with_pieces(&self, scene: &Scene, label: &'static str, mut all: Vec<Collider>) -> Edit {
        let mut record = self.all_pieces(scene).iter().find_map(|piece| piece.fit);
        for piece in &mut all {
            piece.fit = if piece.trigger || piece.shape == Shape::Mesh { None } else { record.take() };
        }
        Edit::Many(label, vec![Edit::SetColliders(self.object, all)])
    }

    /// The edit that adds a point of the world to the first picked piece.
    pub fn with_point(&self, scene: &Scene, point: Vec3) -> Option<Edit> {
        let local = scene.node(self.object)?.world_from_object.inverse().transform_point3(point);
        self.with_points(scene, "add point", [self.all_points(scene), vec![local]].concat())
    }

    /// The pieces along a ray, nearest first. The mesh itself comes last, as all the others wrap it.
    pub fn pieces_along(&self, scene: &Scene, ray: Ray) -> Vec<usize> {
        let Some(node) = scene.node(self.object) else { return Vec::new() };
        let ray = ray.transformed(&node.world_from_object.inverse());
        let hit = |(at, piece): (usize, Collider)| {
            let distance = match piece.shape {
                Shape::Mesh => node.art()?.cast_ray(ray, |_, _| true).map(|_| f32::MAX),
                _ => {
                    Mesh::from(pieces::surface(&piece)).all_hits(ray).map(|hit| hit.distance).reduce(f32::min)
                }
            };
            Some((distance?, at))
        };
        let mut hits: Vec<_> = self.all_pieces(scene).into_iter().enumerate().filter_map(hit).collect();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits.into_iter().map(|(_, at)| at).collect()
    }

    /// The picked faces as a mesh of their own.
    pub fn picked_faces(&self, scene: &Scene) -> Option<Mesh> {
        let mesh = scene.node(self.object)?.art().filter(|_| !self.faces.is_empty())?;
        let triangles = self.faces.iter().filter_map(|&at| mesh.triangles.get(at as usize).copied());
        Some(MeshData::bare(mesh.positions.clone(), triangles.collect()).welded().into())
    }
}

/// The triangles that make one smooth surface with one of them.
pub fn surface_around(mesh: &Mesh, first: u32) -> BTreeSet<u32> {
    let edges = |index: u32| {
        let [a, b, c] =
            mesh.corners(index as usize).map(|point| (point + Vec3::ZERO).to_array().map(f32::to_bits));
        [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
    };
    let mut sharing = HashMap::<_, Vec<u32>>::new();
    for index in 0..mesh.triangles.len() as u32 {
        edges(index).into_iter().for_each(|edge| sharing.entry(edge).or_default().push(index));
    }
    let normal = |index: u32| mesh.triangle(index).scaled_normal().normalize_or_zero();
    let (mut found, mut pending) = (BTreeSet::from([first]), vec![first]);
    while let Some(index) = pending.pop() {
        let beside = edges(index).into_iter().flat_map(|edge| &sharing[&edge]).copied();
        pending
            .extend(beside.filter(|&other| normal(other).dot(normal(index)) > SMOOTH && found.insert(other)));
    }
    found
}

/// The triangle of a node's mesh that a point of the world is on.
pub fn triangle_at(node: &SceneNode, world_from_object: &Affine3A, point: Vec3) -> Option<u32> {
    use parry3d::query::PointQuery;
    let (mesh, local) = (node.art()?, world_from_object.inverse().transform_point3(point));
    let near = Bounds::around(local, Vec3::splat(mesh.bounds().size().max_element() * 1e-3)).into();
    let away = |index: &u32| mesh.triangle(*index).distance_to_local_point(local, true);
    mesh.tree().intersect_aabb(&near).min_by(|a, b| away(a).total_cmp(&away(b)))
}

impl Editor {
    /// Set while an object's colliders are edited by hand.
    pub fn shaping(&self) -> Option<&Shaping> {
        self.open.collision.shaping.as_ref()
    }

    /// The mode goes with the selection, and forgets what an undo has taken away.
    pub(super) fn sync_shaping(&mut self) {
        let (scene, Some(mut shaping)) = (self.scene().clone(), self.open.collision.shaping.take()) else {
            return;
        };
        let Some(node) =
            self.sole_selection().filter(|node| can_be_shaped(node) && !self.view.tool.is_armed())
        else {
            return;
        };
        if node.object.id != shaping.object {
            shaping = Shaping::of(node.object.id, shaping.tool);
        }
        let count = shaping.all_pieces(&scene).len();
        shaping.pieces.retain(|&at| at < count);
        if shaping.shows_points() && count == 1 {
            shaping.pieces.insert(0);
        }
        if !shaping.points.is_empty() {
            let count = shaping.all_points(&scene).len();
            shaping.points.retain(|&at| at < count);
        }
        self.open.collision.shaping = Some(shaping);
    }
}

pub(super) fn can_be_shaped(node: &SceneNode) -> bool {
    (node.art().is_some() || node.object.colliders().next().is_some()) && node.object.soft_body().is_none()
}
