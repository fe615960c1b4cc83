//! Physics read from glTF files, and all that is exported.

mod baking;
mod blender;
mod clips;
mod commands;
mod engines;
mod extensions;
mod names;
mod other_tools;
mod reader;
mod recordings;
mod round_trips;
mod saved;
mod unreal;
mod validators;

use std::path::{Path, PathBuf};

use glam::Vec3;
use rigyard::analysis::problems;
use rigyard::exchange::ExportReport;
use rigyard::exchange::gltf::{self, Profile};
use rigyard::geometry::{MeshData, primitives};
use rigyard::parts::*;
use rigyard::project::Object;
use rigyard::sim::Scene;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gltf_files::GltfSketch;
use crate::support::*;

const PROFILES: [Profile; 2] = [Profile::Khr, Profile::Godot];

pub fn example(title: &str) -> &'static rigyard::examples::Example {
    rigyard::examples::EXAMPLES.iter().find(|example| example.title == title).unwrap()
}

/// A file with these nodes, of which those with no parent are its scene. Mesh 0 is a unit cube.
fn file_of(nodes: Value, extensions: Value) -> GltfSketch {
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
    let list = nodes.as_array().unwrap();
    let is_child = |index: &usize| {
        list.iter().any(|it| it["children"].as_array().is_some_and(|it| it.contains(&json!(index))))
    };
    file.json["scenes"][0]["nodes"] = (0..list.len()).filter(|index| !is_child(index)).collect();
    file.json["extensionsUsed"] = extensions.as_object().unwrap().keys().cloned().collect();
    (file.json["nodes"], file.json["extensions"]) = (nodes, extensions);
    file
}

fn add_mesh(file: &mut GltfSketch, mesh: &MeshData) {
    let positions = file.accessor(bytemuck::cast_slice(&mesh.positions), 5126, "VEC3", mesh.positions.len());
    let indices =
        file.accessor(bytemuck::cast_slice(&mesh.triangles), 5125, "SCALAR", mesh.triangles.len() * 3);
    let mesh = json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices}]});
    file.json["meshes"].as_array_mut().unwrap().push(mesh);
}

fn imported(file: &GltfSketch) -> Scene {
    let scene = open(&file.file().1);
    scene.project.validate().unwrap();
    scene
}

fn object<'a>(scene: &'a Scene, name: &str) -> &'a Object {
    &scene.node(id_of(scene, name)).unwrap().object
}

fn shapes(scene: &Scene, name: &str) -> Vec<Shape> {
    object(scene, name).colliders().map(|collider| collider.shape.clone()).collect()
}

fn dynamics_of(scene: &Scene, name: &str) -> Dynamics {
    let Some(Body::Dynamic(dynamics)) = object(scene, name).body() else { panic!("{name} is not dynamic") };
    *dynamics
}

fn warnings(scene: &Scene) -> String {
    problems::in_scene(scene).into_iter().map(|problem| problem.text + "\n").collect()
}

struct Exported {
    path: PathBuf,
    report: ExportReport,
    _folder: TempDir,
}

impl Exported {
    fn by(name: &str, write: impl FnOnce(&Path) -> ExportReport) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        Self { report: write(&path), path, _folder: folder }
    }

    fn of(scene: &Scene, profile: Profile) -> Self {
        Self::by("out.gltf", |path| gltf::export(scene, profile, path).unwrap())
    }

    fn baked(scene: &Scene, ticks: std::ops::RangeInclusive<Tick>) -> Self {
        Self::by("baked.glb", |path| gltf::bake(scene, ticks, path, &mut || true).unwrap())
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&std::fs::read(&self.path).unwrap()).unwrap()
    }

    /// Changes it as another tool would.
    fn changed(self, change: impl FnOnce(&mut Value)) -> Self {
        let mut json = self.json();
        change(&mut json);
        std::fs::write(&self.path, json.to_string()).unwrap();
        self
    }

    /// Changes the extras of one of its scenes or nodes.
    fn with_extras(self, item: &str, change: impl FnOnce(&mut Value)) -> Self {
        self.changed(|json| {
            let text = &mut json.pointer_mut(item).unwrap()["extras"]["rigyard"];
            let mut extras: Value = serde_json::from_str(text.as_str().unwrap()).unwrap();
            change(&mut extras);
            *text = extras.to_string().into();
        })
    }

    fn stripped(self) -> Self {
        fn strip(value: &mut Value) {
            value.as_object_mut().map(|fields| (fields.remove("extras"), fields.remove("generator")));
            value.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()).for_each(strip);
            value.as_array_mut().into_iter().flatten().for_each(strip);
        }
        self.changed(strip)
    }

    fn scene(&self) -> Scene {
        let scene = open(&self.path);
        scene.project.validate().unwrap();
        scene
    }

    fn notes(&self) -> String {
        self.report.notes.iter().map(|note| format!("{note}\n")).collect()
    }
}
