//! Art for the tests.

use std::path::PathBuf;

use glam::{Affine3A, Vec3, vec3};
use rigyard::editor::Editor;
use rigyard::geometry::{MeshData, primitives};
use rigyard::parts::{Collider, Opening, Wall};
use rigyard::project::{Project, SourcePath};
use serde_json::json;
use tempfile::TempDir;

use crate::editor::{editor_of, named};
use crate::gltf_files::{GltfSketch, grid};

/// Each is a size and a centre.
pub fn boxes(all: impl IntoIterator<Item = (Vec3, Vec3)>) -> MeshData {
    let mut mesh = MeshData::default();
    all.into_iter()
        .for_each(|(size, at)| mesh.append_bare(&primitives::cuboid(size), &Affine3A::from_translation(at)));
    mesh
}

pub fn table() -> MeshData {
    let legs = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        .map(|(x, z)| (vec3(0.1, 0.7, 0.1), vec3(x * 0.7, 0.35, z * 0.4)));
    boxes(legs.into_iter().chain([(vec3(1.6, 0.1, 1.0), Vec3::Y * 0.75)]))
}

/// One welded surface.
pub fn wall_with_window() -> MeshData {
    Wall { openings: vec![Opening { along: 0.4, sill: 1.0, width: 1.2, height: 1.0 }], ..Wall::default() }
        .mesh()
}

/// A tile of rolling ground, 4 m wide, as it is at a place.
pub fn hills(at: Vec3, cells: u32) -> MeshData {
    let mut mesh = grid(4.0, cells);
    for point in &mut mesh.positions {
        let world = *point + at;
        point.y = (world.x * 1.1).sin() * 0.3 + (world.z * 1.7).cos() * 0.2;
    }
    mesh
}

/// Each node is a name, a place, and meshes with the names of their materials.
pub type ArtNode<'a> = (&'a str, Vec3, Vec<(MeshData, &'a str)>);

pub fn glb(nodes: &[ArtNode]) -> Vec<u8> {
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
    let (mut meshes, mut materials) = (Vec::new(), Vec::new());
    for (.., surfaces) in nodes {
        let primitive = |(mesh, material): &(MeshData, &str)| {
            let positions =
                file.accessor(bytemuck::cast_slice(&mesh.positions), 5126, "VEC3", mesh.positions.len());
            let indices = file.accessor(
                bytemuck::cast_slice(&mesh.triangles),
                5125,
                "SCALAR",
                mesh.triangles.len() * 3,
            );
            materials.push(json!({"name": material}));
            json!({"attributes": {"POSITION": positions}, "indices": indices, "material": materials.len() - 1})
        };
        meshes.push(json!({"primitives": surfaces.iter().map(primitive).collect::<Vec<_>>()}));
    }
    let listed = nodes
        .iter()
        .enumerate()
        .map(|(at, (name, place, _))| json!({"name": name, "mesh": at, "translation": place}));
    file.json["nodes"] = listed.collect();
    file.json["scenes"][0]["nodes"] = (0..nodes.len()).collect();
    (file.json["meshes"], file.json["materials"]) = (meshes.into(), materials.into());
    file.glb()
}

pub fn plain(name: &str, at: Vec3, mesh: MeshData) -> ArtNode<'_> {
    (name, at, vec![(mesh, "Plain")])
}

/// An editor with `level.glb` open.
pub struct Art {
    pub editor: Editor,
    pub path: PathBuf,
    pub folder: TempDir,
}

impl Art {
    pub fn of(nodes: &[ArtNode]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.glb");
        std::fs::write(&path, glb(nodes)).unwrap();
        Self { editor: editor_of(&Project::of_model(SourcePath::file(&path))), path, folder }
    }
}

pub fn colliders(editor: &Editor, name: &str) -> Vec<Collider> {
    editor.scene().node(named(editor, name)).unwrap().object.colliders().cloned().collect()
}

/// Does something, and waits for what comes of it.
pub fn act(editor: &mut Editor, intent: impl Into<rigyard::editor::Intent>) {
    editor.apply(intent);
    crate::editor::settle(editor);
    let errors: Vec<_> = editor.take_notices().into_iter().filter(|it| it.is_error).collect();
    assert_eq!(errors, []);
}

pub fn problems(editor: &Editor) -> Vec<rigyard::analysis::problems::Problem> {
    rigyard::analysis::problems::in_scene(editor.scene())
}
