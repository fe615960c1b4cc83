//! Collision meshes under Unreal's names, read as Epic's documentation describes them.

use std::collections::HashSet;

use glam::vec3;
use rigyard::geometry::{Bounds, affine};
use rigyard::project::{LevelSettings, Look};

use super::reader::Reader;
use super::*;

/// Each shape on an object of its own. Two have one name, and one is not drawn.
fn props() -> Sketch {
    let mut sketch = Sketch::default();
    let round = Round { radius: 0.3, height: 2.0 };
    let forms =
        [cube(1.0), Shape::sphere(0.4), Shape::Capsule(round.clone()), Shape::Cylinder(round), cube(0.5)];
    for (nth, (name, shape)) in
        ["Old crate", "Ball", "Post", "post", "Blocker"].into_iter().zip(forms).enumerate()
    {
        let id = sketch.add(name, Vec3::X * 5.0 * nth as f32, [collider(shape)]);
        sketch.object(id).transform.rotation = vec3(20.0, 30.0, 0.0);
        sketch.object(id).look = (name != "Blocker").then(|| Look::Blockout(Blockout::default()));
    }
    sketch.object(ObjectId(1)).transform.scale = vec3(1.0, 2.0, 3.0);
    sketch.object(ObjectId(1)).parts.push(trigger(cube(9.0)));
    sketch
}

#[test]
fn each_collider_is_a_closed_mesh_named_after_one_that_is_drawn() {
    let scene = props().scene();
    for collision_only in [false, true] {
        let settings = LevelSettings { profile: Profile::Unreal, collision_only };
        let exported = Exported::by("out.glb", |path| gltf::export(&scene, settings, path).unwrap());
        let file = Reader::open(&exported.path);
        assert!(file.json["extensionsUsed"].is_null());
        let name = |node: usize| file.json["nodes"][node]["name"].as_str().unwrap();
        let mesh =
            |node: usize| Some(&file.json["meshes"][file.json["nodes"][node]["mesh"].as_u64()? as usize]);
        let drawn: Vec<_> = (0..file.parents.len()).filter(|&node| mesh(node).is_some()).collect();
        assert!(
            drawn.iter().all(|&node| mesh(node).unwrap()["name"] == name(node) && !name(node).contains(' '))
        );
        assert_eq!(
            drawn.iter().map(|&node| name(node).to_lowercase()).collect::<HashSet<_>>().len(),
            drawn.len()
        );

        let shapes: Vec<_> = drawn.iter().copied().filter(|&node| name(node).starts_with('U')).collect();
        assert_eq!(
            Vec::from_iter(shapes.iter().map(|&node| &name(node)[..3])),
            ["UBX", "USP", "UCP", "UCX", "UBX"]
        );
        for (&node, collider) in shapes.iter().zip(scene.def.colliders.iter().filter(|it| !it.trigger)) {
            assert_eq!(name(node)[4..], format!("{}_00", name(file.parents[node].unwrap())));
            let corners = file.corners(node, 0.0);
            let own = Bounds::of(
                corners.iter().map(|&it| affine(&collider.mount.pose).inverse().transform_point3(it)),
            );
            assert_close(own.min, collider.solid.bounds().min, 1e-4);
            assert_close(own.max, collider.solid.bounds().max, 1e-4);
            let edges = corners.chunks(3).flat_map(|it| [[it[0], it[1]], [it[1], it[2]], [it[2], it[0]]]);
            let edges: HashSet<_> =
                edges.map(|edge| edge.map(|it| it.to_array().map(f32::to_bits))).collect();
            assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])), "{} is open", name(node));
        }
        assert_mentions(&exported.notes(), &["trigger", "cylinder", "cannot be seen"]);
    }
}

#[test]
fn it_opens_again_as_the_project_and_by_its_names_alone() {
    let sketch = props();
    let exported = Exported::of(&sketch.scene(), Profile::Unreal);
    let again = exported.scene();
    assert_eq!(again.nodes.len(), sketch.project.objects.len() + 1);
    assert!(sketch.project.objects.iter().all(|it| object(&again, &it.name).parts == it.parts));
    assert_eq!(exported.stripped().scene().def.colliders.len(), 5);
}

#[test]
fn triangles_are_a_hull_only_if_they_are_convex_and_a_distorted_shape_is_one_too() {
    let summary = |scene: &Scene| {
        let exported = Exported::of(scene, Profile::Unreal);
        (exported.json()["meshes"].to_string().matches("UCX_").count(), exported.notes())
    };
    assert_eq!(summary(&imported(&GltfSketch::of_mesh(&primitives::ramp(Vec3::ONE)))).0, 1);
    let (hulls, notes) = summary(&imported(&GltfSketch::of_mesh(&primitives::stairs(Vec3::ONE, 4))));
    assert!(hulls == 0 && notes.contains("Use Complex Collision As Simple"), "{notes}");

    let mut sketch = Sketch::default();
    let ball = sketch.add("Ball", Vec3::ZERO, [collider(Shape::sphere(1.0))]);
    (sketch.object(ball).look, sketch.object(ball).transform.scale) =
        (Some(Look::Blockout(Blockout::default())), vec3(1.0, 3.0, 1.0));
    assert_eq!(summary(&sketch.scene()).0, 1);
}

#[test]
fn blockout_stairs_are_hulls_that_fill_them_exactly() {
    let mut sketch = Sketch::default();
    let stairs =
        sketch.blockout("Stairs", Vec3::X, Piece::Stairs(Stairs { size: vec3(2.0, 1.0, 4.0), steps: 4 }));
    sketch.object(stairs).transform.scale.x = -1.5;
    let file = Exported::by("out.glb", |path| gltf::export(&sketch.scene(), Profile::Unreal, path).unwrap());
    let file = Reader::open(&file.path);
    for step in 0..4_u8 {
        let block = Bounds::of(file.corners(file.named(&format!("UCX_Stairs_0{step}"))[0], 0.0));
        assert_close(block.min, vec3(-0.5, -0.5, 1.0 - f32::from(step)), 1e-5);
        assert_close(block.size(), vec3(3.0, 0.25 * f32::from(step + 1), 1.0), 1e-5);
    }
}
