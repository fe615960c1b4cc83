//! Small soft bodies, and ways to read them.

use std::collections::BTreeSet;

use glam::{Vec3, vec3};
use rigyard::editor::softs::{Mark, changed};
use rigyard::parts::*;
use rigyard::physics::soft::{CookedMesh, SoftMarks, SoftShape, SoftState};
use rigyard::project::Look;

use crate::support::*;

/// Lays a sheet flat, with its top edge toward -Z.
pub const FLAT: Vec3 = vec3(-90.0, 0.0, 0.0);

/// Nothing takes energy from it.
pub fn in_vacuum() -> SoftBody {
    SoftBody { air: 0.0, damping: 0.0, ..SoftBody::default() }
}

pub fn sheet(side: f32, points: u32) -> Piece {
    Piece::Sheet(SheetNet { width: side, height: side, columns: points, rows: points })
}

pub fn ball(radius: f32) -> Piece {
    Piece::Ball(BallNet { radius, segments: 4 })
}

pub fn block(side: f32) -> Piece {
    Piece::Block(BlockNet { size: Vec3::splat(side), segments: 4 })
}

pub fn rope(length: f32, segments: u32) -> Piece {
    Piece::Rope(RopeNet { length, segments, ..RopeNet::default() })
}

/// Of a sheet with this side.
pub fn top_corners(side: f32) -> impl Fn(Vec3) -> bool {
    move |at| at.x.abs().min(at.y) > side * 0.499
}

/// Of a sheet with this side.
pub fn border(side: f32) -> impl Fn(Vec3) -> bool {
    move |at| at.abs().max_element() > side * 0.499
}

impl Sketch {
    pub fn soft(&mut self, position: Vec3, rotation: Vec3, piece: Piece, settings: SoftBody) -> ObjectId {
        let id = self.add("Soft", position, [Part::SoftBody(settings)]);
        self.object(id).transform.rotation = rotation;
        self.object(id).look = Some(Look::Blockout(Blockout { piece, ..Blockout::default() }));
        id
    }

    pub fn preset(&mut self, position: Vec3, rotation: Vec3, piece: Piece, preset: SoftPreset) -> ObjectId {
        let id = self.soft(position, rotation, piece, SoftBody::default());
        self.soften(id, preset);
        id
    }

    /// Makes any mesh soft.
    pub fn soften(&mut self, id: ObjectId, preset: SoftPreset) {
        let extent = self.scene().node(id).unwrap().recipe(SoftBody::default()).extent();
        let part = Part::SoftBody(preset.applied(&SoftBody::default(), extent));
        self.edit(rigyard::editor::Edit::AddPart { objects: vec![id], part });
    }

    pub fn tune(&mut self, id: ObjectId, change: impl FnOnce(&mut SoftBody)) {
        self.edit(changed(&self.scene(), id, "", change));
    }

    pub fn cooked_mesh<T>(&self, id: ObjectId, read: impl FnOnce(&CookedMesh) -> T) -> T {
        read(self.scene().soft(id).unwrap().soft_mesh.cooked().unwrap())
    }

    pub fn change_marks(&mut self, id: ObjectId, change: impl FnOnce(&mut SoftMarks, &CookedMesh)) {
        let edits = self.cooked_mesh(id, |cooked_mesh| {
            let mut marks = cooked_mesh.marks.clone();
            change(&mut marks, cooked_mesh);
            cooked_mesh.edits_for(&marks)
        });
        self.tune(id, |settings| settings.edits = edits);
    }

    /// Marks the points that rest at chosen places in the body's own axes.
    pub fn mark(&mut self, id: ObjectId, mark: Mark, chosen: impl Fn(Vec3) -> bool) {
        self.change_marks(id, |marks, cooked_mesh| {
            let points: BTreeSet<_> =
                cooked_mesh.net.points.iter().filter(|it| chosen(it.rest)).map(|it| it.source).collect();
            assert!(!points.is_empty());
            mark.apply(marks, cooked_mesh, &points);
        });
    }

    pub fn pin(&mut self, id: ObjectId, chosen: impl Fn(Vec3) -> bool) {
        self.mark(id, Mark::Pin(None), chosen);
    }
}

impl Run {
    pub fn soft(&mut self, tick: Tick, id: ObjectId) -> SoftState {
        self.timeline.seek(tick);
        self.timeline.frame().soft_bodies[self.scene.def.soft_of(id).unwrap()]
    }

    pub fn shape(&mut self, tick: Tick, id: ObjectId) -> SoftShape {
        self.timeline.seek(tick);
        self.timeline.world().soft_shapes().into_iter().find(|shape| shape.object == id).unwrap()
    }
}

/// The heights at which an upright line goes through a body's faces.
pub fn heights_over(shape: &SoftShape, place: Vec3) -> Vec<f32> {
    let ray = rigyard::geometry::Ray { origin: place.with_y(50.0), direction: Vec3::NEG_Y };
    shape.meshes().iter().flat_map(|mesh| mesh.all_hits(ray)).map(|hit| 50.0 - hit.distance).collect()
}
