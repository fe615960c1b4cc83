//! Adds lines, arrows and solids to a draw list.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use egui::Color32;
use glam::{Affine3A, Mat3, Vec3};

use super::across;
use crate::editor::Lens;
use crate::geometry::{Mesh, MeshData, Pose, Solid, affine, primitives};
use crate::render::{DrawList, Finish, MeshItem, Wire, WireItem};
use crate::ui::theme::linear;

const DASH_POINTS: f32 = 6.0;

/// The meshes and outlines of solids, kept for as long as each frame asks for them.
#[derive(Default)]
pub(crate) struct Shapes {
    meshes: Kept<Mesh>,
    wires: Kept<Wire>,
}

struct Kept<T> {
    this_frame: HashMap<u64, Arc<T>>,
    last_frame: HashMap<u64, Arc<T>>,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { this_frame: HashMap::new(), last_frame: HashMap::new() }
    }
}

impl<T> Kept<T> {
    fn get(&mut self, key: u64, make: impl FnOnce() -> T) -> Arc<T> {
        self.this_frame
            .entry(key)
            .or_insert_with(|| self.last_frame.remove(&key).unwrap_or_else(|| Arc::new(make())))
            .clone()
    }

    fn end_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Ink {
    colour: glam::Vec4,
    width: f32,
    hidden: f32,
}

impl Ink {
    pub(crate) fn new(colour: Color32, width: f32) -> Self {
        Self { colour: linear(colour, 1.0), width, hidden: 0.3 }
    }

    pub(crate) fn faded(self, opacity: f32) -> Self {
        Self { colour: self.colour.with_w(opacity), ..self }
    }

    /// The share of its opacity that is left where something hides it.
    pub(crate) fn behind(self, hidden: f32) -> Self {
        Self { hidden, ..self }
    }
}

pub(crate) struct Pen<'a> {
    list: DrawList,
    shapes: &'a mut Shapes,
    pub lens: Lens,
    /// From the origin to X. Every loose line is an instance of it.
    unit: Arc<Wire>,
}

impl<'a> Pen<'a> {
    pub(crate) fn new(list: DrawList, shapes: &'a mut Shapes, lens: Lens) -> Self {
        Self { list, shapes, lens, unit: Arc::new(Wire::new(vec![[Vec3::ZERO, Vec3::X]])) }
    }

    pub(crate) fn finish(self) -> DrawList {
        self.shapes.meshes.end_frame();
        self.shapes.wires.end_frame();
        self.list
    }

    /// What it has drawn so far.
    pub(crate) fn take(&mut self) -> (Vec<MeshItem>, Vec<WireItem>) {
        (std::mem::take(&mut self.list.meshes), std::mem::take(&mut self.list.wires))
    }

    pub(crate) fn mesh(
        &mut self,
        mesh: Arc<Mesh>,
        world_from_mesh: Affine3A,
        finish: Finish,
        outlined: bool,
    ) {
        self.list.meshes.push(MeshItem { mesh, world_from_mesh, finish, outlined });
    }

    pub(crate) fn solid(&mut self, solid: &Solid, pose: &Pose, finish: Finish, outlined: bool) {
        let (mesh, stretch) = match solid {
            Solid::Triangles { mesh, stretch } => (mesh.clone(), *stretch),
            _ => {
                let (unit, scale) = solid.as_scaled_unit();
                (self.shapes.meshes.get(unit.key(), || unit.surface().into()), Mat3::from_diagonal(scale))
            }
        };
        self.mesh(mesh, affine(pose) * Affine3A::from_mat3(stretch), finish, outlined);
    }

    pub(crate) fn outline(&mut self, solid: &Solid, pose: &Pose, ink: Ink) {
        let (wire, stretch) = match solid {
            Solid::Triangles { mesh, stretch } => {
                (self.shapes.wires.get(mesh.key(), || Wire::new(mesh.creases().to_vec())), *stretch)
            }
            _ => {
                let (unit, scale) = solid.as_scaled_unit();
                (self.shapes.wires.get(unit.key(), || Wire::new(unit.outline())), Mat3::from_diagonal(scale))
            }
        };
        self.wire(wire, affine(pose) * Affine3A::from_mat3(stretch), ink);
    }

    /// The borders and sharp edges of a mesh.
    pub(crate) fn creases(&mut self, mesh: &Mesh, world_from_mesh: Affine3A, ink: Ink) {
        let wire = self.shapes.wires.get(mesh.key(), || Wire::new(mesh.creases().to_vec()));
        self.wire(wire, world_from_mesh, ink);
    }

    /// A translucent solid with a crisp outline.
    pub(crate) fn ghost(&mut self, solid: &Solid, pose: &Pose, colour: Color32, fill: f32) {
        self.solid(solid, pose, Finish::Glass(linear(colour, fill)), false);
        self.outline(solid, pose, Ink::new(colour, 1.2).faded(0.85));
    }

    fn wire(&mut self, wire: Arc<Wire>, world_from_wire: Affine3A, Ink { colour, width, hidden }: Ink) {
        self.list.wires.push(WireItem { wire, world_from_wire, colour, width, hidden });
    }

    /// Many lines at once, from an origin.
    pub(crate) fn segments(&mut self, segments: Vec<[Vec3; 2]>, origin: Vec3, ink: Ink) {
        self.wire(Arc::new(Wire::new(segments)), Affine3A::from_translation(origin), ink);
    }

    pub(crate) fn cuboid(&mut self, world_from_cube: Affine3A, ink: Ink) {
        let cube = Solid::Box { half: Vec3::splat(0.5) };
        let wire = self.shapes.wires.get(cube.key(), || Wire::new(cube.outline()));
        self.wire(wire, world_from_cube, ink);
    }

    pub(crate) fn line(&mut self, from: Vec3, to: Vec3, ink: Ink) {
        let zero = glam::Vec3A::ZERO;
        self.wire(self.unit.clone(), Affine3A::from_cols((to - from).into(), zero, zero, from.into()), ink);
    }

    /// The same short line at each of many points, which seldom change.
    pub(crate) fn ticks(&mut self, points: &[Vec3], along: Vec3, ink: Ink) {
        let key = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(points));
        let wire =
            self.shapes.wires.get(key, || Wire::new(points.iter().map(|&at| [at, at + along]).collect()));
        self.wire(wire, Affine3A::IDENTITY, ink);
    }

    pub(crate) fn path(&mut self, points: impl IntoIterator<Item = Vec3>, ink: Ink) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, ink);
            to
        });
    }

    /// A path in dashes of about one length in the picture.
    pub(crate) fn dashes(&mut self, points: impl IntoIterator<Item = Vec3>, ink: Ink) {
        let mut run = 0.0_f32;
        points.into_iter().reduce(|from, to| {
            // A step that is far longer than a dash is near the eye, or a teleport.
            let steps = (from.distance(to) / self.points(DASH_POINTS, from)).clamp(0.0, 32.0);
            let end = run + steps;
            while run < end {
                let next = (run.floor() + 1.0).min(end);
                if run % 2.0 < 1.0 {
                    let at = |along: f32| to.lerp(from, (end - along) / steps);
                    self.line(at(run), at(next), ink);
                }
                run = next;
            }
            to
        });
    }

    /// A length, at a place, that is this many points in the picture.
    pub(crate) fn points(&self, count: f32, at: Vec3) -> f32 {
        self.lens.metres_per_point(at) * count
    }

    pub(crate) fn arrow(&mut self, from: Vec3, to: Vec3, ink: Ink) {
        let (along, length) = (to - from).normalize_and_length();
        let head = self.points(9.0, to).min(length * 0.4);
        let side = along.cross(self.lens.camera.forward()).normalize_or(across(along).0) * head * 0.45;
        if length > 0.0 {
            self.line(from, to, ink);
            self.path([to - along * head + side, to, to - along * head - side], ink);
        }
    }

    /// From `u` toward `v`, between two angles in radians.
    pub(crate) fn arc(&mut self, centre: Vec3, (u, v): (Vec3, Vec3), angles: [f32; 2], ink: Ink) {
        primitives::arc(u, v, angles[0], angles[1]).for_each(|[a, b]| self.line(centre + a, centre + b, ink));
    }

    pub(crate) fn ring(&mut self, centre: Vec3, normal: Vec3, radius: f32, ink: Ink) {
        let (u, v) = across(normal);
        self.arc(centre, (u * radius, v * radius), [0.0, TAU], ink);
    }

    /// A small ring that faces the camera.
    pub(crate) fn dot(&mut self, at: Vec3, ink: Ink) {
        self.ring(at, self.lens.camera.forward(), self.points(3.5, at), ink);
    }

    /// A see-through flat face, from both sides.
    pub(crate) fn face(&mut self, corners: &[Vec3], colour: Color32, opacity: f32) {
        let mut mesh = MeshData::default();
        mesh.face(corners);
        mesh.face(&corners.iter().rev().copied().collect::<Vec<_>>());
        self.mesh(Arc::new(mesh.into()), Affine3A::IDENTITY, Finish::Glass(linear(colour, opacity)), false);
    }
}
