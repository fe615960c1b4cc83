//! A level that brings its own physics: in the KHR extensions, and in Godot's and Unreal's names.

use glam::{Affine3A, Vec3, vec3};
use rigyard::geometry::{MeshData, primitives};
use serde_json::json;

use crate::glb::{Finish, Glb, MaterialId};

const BODIES: &str = "KHR_physics_rigid_bodies";
const BALL_RADIUS: f32 = 0.45;
const BLOCK: f32 = 0.6;

fn mesh(glb: &mut Glb, material: MaterialId, name: &str, pieces: Vec<(MeshData, Vec3)>) -> Option<usize> {
    let pieces: Vec<_> =
        pieces.into_iter().map(|(it, at)| (material, it, Affine3A::from_translation(at))).collect();
    Some(glb.mesh(name, &pieces, Vec3::ZERO))
}

fn slab(size: Vec3, at: Vec3) -> (MeshData, Vec3) {
    (primitives::cuboid(size), at)
}

pub fn build() -> Glb {
    let mut glb = Glb::default();
    let [ground, stone, paint, steel] =
        [("Ground", 0x9aa0a8), ("Stone", 0xd9c7a0), ("Paint", 0xe69f00), ("Steel", 0x4a5566)]
            .map(|(name, colour)| glb.finish(name, Finish { colour, metallic: 0.0, roughness: 0.7 }));

    let floor = mesh(&mut glb, ground, "Floor", vec![slab(vec3(16.0, 0.4, 9.0), Vec3::NEG_Y * 0.2)]);
    glb.node("Floor-col", None, floor, Vec3::ZERO);
    let (flight, at) = (vec3(2.0, 1.2, 2.4), vec3(-5.5, 0.6, -2.5));
    let steps = mesh(&mut glb, stone, "Steps", vec![(primitives::stairs(flight, 6), Vec3::ZERO)]);
    glb.node("Steps", None, steps, at);
    let slope = mesh(&mut glb, stone, "Slope", vec![(primitives::ramp(flight), Vec3::ZERO)]);
    glb.node("Slope-convcolonly", None, slope, at);
    let block = mesh(&mut glb, stone, "Block", vec![slab(Vec3::splat(BLOCK), Vec3::ZERO)]);
    let places = [(-1.0, 0.0), (0.0, 0.0), (1.0, 0.0), (-0.5, 1.0), (0.5, 1.0), (0.0, 2.0)];
    for (number, (across, row)) in (1..).zip(places) {
        glb.node(
            &format!("Block {number}-rigid"),
            None,
            block,
            vec3(1.2, (row + 0.5) * BLOCK, across * BLOCK * 1.05),
        );
    }

    let post = |z: f32| (vec3(0.3, 5.0, 0.3), vec3(0.0, 2.5, z));
    let members = [post(-2.0), post(2.0), (vec3(0.3, 0.3, 4.3), Vec3::Y * 5.15)];
    let gantry = mesh(&mut glb, paint, "Gantry", members.map(|(size, at)| slab(size, at)).into());
    glb.node("Gantry", None, gantry, Vec3::ZERO);
    for (number, (size, at)) in (1..).zip(members) {
        let name = format!("UBX_Gantry_0{number}");
        let member = mesh(&mut glb, paint, &name, vec![slab(size, Vec3::ZERO)]);
        glb.node(&name, None, member, at);
    }

    let hook = glb.node("Hook", None, None, Vec3::Y * 5.0);
    let start = vec3(-3.2, 2.6, 0.0);
    let sphere = mesh(&mut glb, steel, "Ball", vec![(primitives::capsule(BALL_RADIUS, 0.0), Vec3::ZERO)]);
    let ball = glb.node("Wrecking ball", None, sphere, start);
    let physics = json!({
        "motion": { "mass": 900 },
        "collider": { "geometry": { "shape": 0 }, "physicsMaterial": 0 },
        "joint": { "connectedNode": hook, "joint": 0 },
    });
    glb.extend(Some(ball), BODIES, physics);
    let rope = json!({ "limits": [{ "linearAxes": [0, 1, 2], "max": 4 }] });
    let material =
        json!({ "name": "Steel", "staticFriction": 0.4, "dynamicFriction": 0.3, "restitution": 0.2 });
    glb.extend(None, BODIES, json!({ "physicsMaterials": [material], "physicsJoints": [rope] }));
    glb.extend(
        None,
        "KHR_implicit_shapes",
        json!({ "shapes": [{ "type": "sphere", "sphere": { "radius": BALL_RADIUS } }] }),
    );
    glb
}
