//! A soft body's run as morph targets.
//!
//! A target is its whole shape at one tick, and two neighbours blend between theirs, so weights stay
//! from 0 to 1 as every engine expects. A tear changes the triangles, which no target can do: each
//! state of tearing is a mesh of its own, shown in turn by its scale.

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use super::clips::Animation;
use super::keys::Keyframes;
use super::nodes::world_at;
use super::writer::Usage;
use super::{Exporter, meshes};
use crate::geometry::{Channel, Interpolation, MeshData, Trs};
use crate::physics::Frame;
use crate::physics::soft::SoftShape;
use crate::sim::{Scene, SceneNode};

/// A tick gets no target if blending its neighbours puts every vertex this near, in metres.
const TOLERANCE: f32 = 0.0005;
/// The most ticks between two targets, which bounds the work of testing them.
const LONGEST_BLEND: usize = 60;
/// Past this many targets a mesh is reported as heavy.
const MANY_TARGETS: usize = 256;

/// The positions and normals of all surfaces, end to end, at one time.
struct MorphTarget {
    time: f32,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
}

/// A stretch of the run in which the triangles stay the same.
struct Epoch {
    surfaces: Vec<MeshData>,
    /// The first is the mesh itself.
    keys: Vec<MorphTarget>,
    /// Since the last key. Blending from that to the last of these passes through the rest.
    since: Vec<MorphTarget>,
}

pub(crate) struct SoftBake {
    at: usize,
    epochs: Vec<Epoch>,
}

/// Whether a bake draws this node by morph targets.
pub(crate) fn is_baked(scene: &Scene, node: &SceneNode) -> bool {
    let is_drawn =
        node.visible && node.render_mesh.as_ref().is_some_and(|render_mesh| !render_mesh.surfaces.is_empty());
    is_drawn
        && node.object.soft_body().is_some()
        && scene.soft(node.object.id).is_some_and(|it| it.soft_mesh.cooked().is_ok())
}

impl SoftBake {
    pub(crate) fn all(scene: &Scene) -> Vec<Self> {
        (0..scene.nodes.len())
            .filter(|&at| is_baked(scene, &scene.nodes[at]))
            .map(|at| Self { at, epochs: Vec::new() })
            .collect()
    }

    pub(crate) fn targets(&self) -> usize {
        self.epochs.iter().map(|epoch| epoch.keys.len() - 1).sum()
    }

    /// What it would take in the file with this many targets.
    pub(crate) fn most_bytes(&self, scene: &Scene, targets: usize) -> usize {
        let modelled = scene.nodes[self.at].render_mesh.as_ref().map_or(0, |it| it.whole.positions.len());
        let vertices = self.epochs.last().map_or(modelled, |epoch| epoch.keys[0].positions.len());
        targets * (vertices * size_of::<Vec3>() * 2 + targets * size_of::<f32>())
    }

    /// Roughly what it will take in the file.
    pub(crate) fn bytes(&self) -> usize {
        let of_epoch = |it: &Epoch| {
            it.keys.len() * (size_of_val(&*it.keys[0].positions) * 2 + it.keys.len() * size_of::<f32>())
        };
        self.epochs.iter().map(of_epoch).sum()
    }

    pub(crate) fn record(&mut self, scene: &Scene, frame: &Frame, shapes: &[SoftShape], time: f32) {
        let node = &scene.nodes[self.at];
        let Some(soft) = shapes.iter().find(|shape| shape.object == node.object.id) else { return };
        let world = world_at(scene, node, frame);
        let from_origin = world.inverse() * Affine3A::from_translation(soft.origin);
        if !from_origin.is_finite() {
            return;
        }
        let mut surfaces = soft.drawn();
        for surface in &mut surfaces {
            surface.positions.iter_mut().for_each(|it| *it = from_origin.transform_point3(*it));
            surface.normals.iter_mut().for_each(|it| {
                *it = (glam::Mat3::from(world.matrix3).transpose() * *it).normalize_or(Vec3::Y)
            });
            if world.matrix3.determinant() < 0.0 {
                surface.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        }
        let all = |of: fn(&MeshData) -> &Vec<Vec3>| surfaces.iter().flat_map(of).copied().collect();
        let shape = MorphTarget { time, positions: all(|it| &it.positions), normals: all(|it| &it.normals) };
        let is_alike =
            |a: &MeshData, b: &MeshData| a.triangles == b.triangles && a.positions.len() == b.positions.len();
        match self
            .epochs
            .last_mut()
            .filter(|epoch| epoch.surfaces.iter().zip(&surfaces).all(|(a, b)| is_alike(a, b)))
        {
            Some(epoch) => {
                let scale = (0..3).map(|axis| world.matrix3.col(axis).length()).fold(0.0, f32::max);
                epoch.add(shape, TOLERANCE / scale);
            }
            None => {
                self.epochs.last_mut().into_iter().for_each(Epoch::close);
                self.epochs.push(Epoch { surfaces, keys: vec![shape], since: Vec::new() });
            }
        }
    }

    /// Gives how many targets it wrote.
    pub(crate) fn write(mut self, exporter: &mut Exporter, animation: &mut Animation) -> usize {
        self.epochs.iter_mut().for_each(Epoch::close);
        let (name, space) = (&exporter.scene.nodes[self.at].object.name, exporter.placed[self.at].space);
        let is_torn = self.epochs.len() > 1;
        if is_torn {
            exporter
                .notes
                .add("a soft body that tears becomes several meshes, which scale tracks show in turn", name);
        }
        for (nth, epoch) in self.epochs.iter().enumerate() {
            let Some(mesh) = epoch.mesh(exporter, self.at) else { continue };
            let mut node = space;
            if is_torn {
                let scale = Vec3::splat(f32::from(nth == 0));
                node = exporter.out.add_node(
                    Some(space),
                    &format!("{name} {}", nth + 1),
                    Trs { scale, ..Trs::from_affine(&Affine3A::IDENTITY) },
                );
                // Half a tick early, so that no rounding of the time shows the wrong one.
                let start = |epoch: &Epoch| epoch.keys[0].time - exporter.scene.def.settings.dt() * 0.5;
                let mut shown = Keyframes::default();
                shown.push(0.0, &scale.to_array());
                (nth > 0).then(|| shown.push(start(epoch), &[1.0; 3]));
                self.epochs.get(nth + 1).inspect(|&next| shown.push(start(next), &[0.0; 3]));
                shown.write(exporter, animation, node, Channel::Scale, Interpolation::Step);
            }
            exporter.out.node(node)["mesh"] = mesh.into();
            let count = epoch.keys.len() - 1;
            if count > 0 {
                let mut weights = Keyframes::default();
                for (key, shape) in epoch.keys.iter().enumerate() {
                    weights.push(
                        shape.time,
                        &(1..=count).map(|target| f32::from(target == key)).collect::<Vec<_>>(),
                    );
                }
                weights.write(exporter, animation, node, Channel::Weights(count), Interpolation::Linear);
            }
            if count > MANY_TARGETS {
                exporter.notes.add(format!("more than {MANY_TARGETS} morph targets on one mesh are slow in some engines; bake fewer ticks"), name);
            }
        }
        self.targets()
    }
}

impl Epoch {
    fn add(&mut self, shape: MorphTarget, tolerance: f32) {
        let from = &self.keys[self.keys.len() - 1];
        let is_passed = |between: &MorphTarget| {
            let part = (between.time - from.time) / (shape.time - from.time);
            let ends = from.positions.iter().zip(&shape.positions);
            ends.zip(&between.positions)
                .all(|((a, b), at)| a.lerp(*b, part).distance_squared(*at) <= tolerance * tolerance)
        };
        if self.since.len() >= LONGEST_BLEND || !self.since.iter().all(is_passed) {
            self.close();
        }
        self.since.push(shape);
    }

    /// Makes a key of the newest shape.
    fn close(&mut self) {
        self.keys.extend(self.since.pop());
        self.since.clear();
    }

    fn mesh(&self, exporter: &mut Exporter, at: usize) -> Option<usize> {
        let primitives = meshes::redrawn(exporter, at, &self.surfaces);
        let (mut written, mut firsts) = (Vec::new(), [0; 2]);
        for (primitive, surface) in primitives.into_iter().zip(&self.surfaces) {
            let [positions, normals] = firsts;
            firsts = [positions + surface.positions.len(), normals + surface.normals.len()];
            let Some(mut primitive) = primitive else { continue };
            let mut target = |shape: &MorphTarget| {
                let mut shifts = |now: &[Vec3], rest: &[Vec3], usage| {
                    exporter.out.vectors(
                        &now.iter().zip(rest).map(|(now, rest)| now - rest).collect::<Vec<_>>(),
                        usage,
                    )
                };
                let mut target = json!({"POSITION": shifts(&shape.positions[positions..], &surface.positions, Usage::Positions)});
                if !surface.normals.is_empty() {
                    target["NORMAL"] =
                        shifts(&shape.normals[normals..], &surface.normals, Usage::Vertices).into();
                }
                target
            };
            if self.keys.len() > 1 {
                primitive["targets"] = self.keys[1..].iter().map(&mut target).collect::<Value>();
            }
            written.push(primitive);
        }
        let name = &exporter.scene.nodes[at].object.name;
        (!written.is_empty())
            .then(|| exporter.out.push(&["meshes"], json!({"name": name, "primitives": written})))
    }
}
