//! Rolling ground in tiles of 200 triangles, no two alike, with a collider over every fifth.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::project::{Look, PlacedPrefab, PrefabInstance};
use rigyard::project::{Object, Project, ProjectFile, SourcePath};
use serde_json::json;

/// Along a tile's side, each of one metre.
const QUADS: usize = 10;
const MATERIALS: usize = 8;

fn ground(x: f32, z: f32) -> Vec3 {
    vec3(x, (x * 0.05).sin() * 3.0 + (z * 0.037 + x * 0.011).cos() * 4.0, z)
}

/// Gives the project's path.
pub fn write(folder: &Path, tiles: usize) -> PathBuf {
    let across = (tiles as f32).sqrt().ceil() as usize;
    let corner = |tile: usize| vec3((tile % across) as f32, 0.0, (tile / across) as f32) * QUADS as f32;
    let model = folder.join(format!("{tiles} nodes.glb"));
    std::fs::write(&model, glb(tiles, corner)).expect("the folder can be written");
    let mut project = Project::of_model(SourcePath::file(&model));
    for nth in 0..tiles / 5 {
        let (middle, size) = (corner(nth * 5) + 5.0, 1.0 + nth as f32 * 0.001);
        let shape =
            if nth % 3 == 0 { Shape::sphere(size * 0.5) } else { Shape::cuboid(vec3(size, 2.0, 1.5)) };
        // One in ten falls.
        let body = (nth % 10 == 0).then(|| Part::Body(Body::Dynamic(Dynamics::default())));
        project.objects.push(Arc::new(Object {
            transform: Transform::at(rounded(ground(middle.x, middle.z) + Vec3::Y * 3.0, 1e2)),
            parts: body.into_iter().chain([Part::Collider(Collider::of(shape))]).collect(),
            ..Object::new(ObjectId(nth as u64 + 2), format!("Collider {nth}"))
        }));
    }
    let path = model.with_extension("ron");
    ProjectFile::save(&project, &path).expect("the folder can be written");
    path
}

fn glb(tiles: usize, corner: impl Fn(usize) -> Vec3) -> Vec<u8> {
    let (mut bytes, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |data: &[u8], mut accessor: serde_json::Value| {
        views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len()}));
        bytes.extend(data);
        accessor["bufferView"] = json!(views.len() - 1);
        accessors.push(accessor);
        accessors.len() - 1
    };
    let side = QUADS + 1;
    let quads = (0..QUADS * QUADS).map(|quad| quad / QUADS * side + quad % QUADS);
    let indices: Vec<u16> =
        quads.flat_map(|at| [0, side, 1, 1, side, side + 1].map(|by| (at + by) as u16)).collect();
    let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
    for tile in 0..tiles {
        let origin = corner(tile);
        let place = |at: usize, by: [f32; 2]| {
            ground(origin.x + (at % side) as f32 + by[0], origin.z + (at / side) as f32 + by[1])
        };
        let normal = |at| {
            (place(at, [0.0, 0.5]) - place(at, [0.0; 2])).cross(place(at, [0.5, 0.0]) - place(at, [0.0; 2]))
        };
        let positions: Vec<_> = (0..side * side).map(|at| place(at, [0.0; 2]) - origin).collect();
        let normals: Vec<_> = (0..side * side).map(|at| normal(at).normalize()).collect();
        let vectors = json!({"componentType": 5126, "type": "VEC3", "count": positions.len()});
        let attributes = [&positions, &normals].map(|it| add(bytemuck::cast_slice(it), vectors.clone()));
        let indices = add(
            bytemuck::cast_slice(&indices),
            json!({"componentType": 5123, "type": "SCALAR", "count": indices.len()}),
        );
        let attributes = json!({"POSITION": attributes[0], "NORMAL": attributes[1]});
        meshes.push(json!({"primitives": [{"attributes": attributes, "indices": indices, "material": tile / 7 % MATERIALS}]}));
        nodes.push(json!({"name": format!("Tile {tile}"), "mesh": tile, "translation": origin}));
    }
    let material = |nth| json!({"pbrMetallicRoughness": {"baseColorFactor": [0.2 + nth as f32 * 0.03, 0.4, 0.15, 1.0], "metallicFactor": 0.0}});
    let document = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": Vec::from_iter(0..tiles)}], "nodes": nodes,
        "meshes": meshes, "materials": Vec::from_iter((0..MATERIALS).map(material)), "accessors": accessors,
        "bufferViews": views, "buffers": [{"byteLength": bytes.len()}],
    });
    rigyard::model::glb(&document, &bytes).expect("it fits")
}

/// The same level with instances of a prefab of three blockouts. Gives its path.
pub fn with_prefabs(level: &Path, instances: usize) -> PathBuf {
    let piece = |(id, (at, size)): (u64, (Vec3, Vec3))| Object {
        transform: Transform::at(at),
        look: Some(Look::Blockout(Blockout { piece: Piece::Box(Block { size }), ..Blockout::default() })),
        parts: vec![Part::Collider(Collider::default())],
        ..Object::new(ObjectId(id), format!("Stone {id}"))
    };
    let post = vec3(0.5, 3.0, 0.5);
    let stones =
        [(vec3(-1.0, 1.5, 0.0), post), (vec3(1.0, 1.5, 0.0), post), (Vec3::Y * 3.25, vec3(3.0, 0.5, 0.5))];
    let contents =
        Project { objects: (1..).zip(stones).map(piece).map(Arc::new).collect(), ..Project::default() };
    let prefab =
        ProjectFile::save(&contents, &level.with_file_name("arch.ron")).expect("the folder can be written");
    let mut project = ProjectFile::open(level).expect("it was just written").project;
    let roots = (project.next_id().0..).map(ObjectId).take(instances);
    let instances = roots.map(|root| PrefabInstance { root, ids: Default::default() }).collect::<Vec<_>>();
    for (nth, instance) in instances.iter().enumerate() {
        let transform = Transform::at(rounded(
            ground((nth % 32) as f32 * 30.0 + 2.0, (nth / 32) as f32 * 30.0 + 2.0),
            1e2,
        ));
        project
            .objects
            .push(Arc::new(Object { transform, ..Object::new(instance.root, format!("Arch {nth}")) }));
    }
    project.placed.push(Arc::new(PlacedPrefab {
        path: SourcePath::file(&prefab.path),
        contents: Default::default(),
        instances,
    }));
    project.follow_prefab(0, Arc::new(contents));
    let path = level.with_file_name("with prefabs.ron");
    ProjectFile::save(&project, &path).expect("the folder can be written");
    path
}
