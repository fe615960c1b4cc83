//! Skinning and morphs, against values worked out by hand.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec3, vec3};
use rigyard::analysis::fit;
use rigyard::editor::Edit;
use rigyard::geometry::{MeshData, Solid};
use rigyard::parts::*;
use serde_json::json;

use super::fixtures::*;
use crate::gltf_files::GltfSketch;
use crate::support::*;

/// The first corner is on the lower bone, the second half on each, and the third on the upper.
fn elbow() -> GltfSketch {
    let mut file = triangle();
    file.normals(&[Vec3::X; 3]);
    file.skin(2);
    file.weights(0, &[[0, 1, 0, 0]; 3], &[[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    file.clip("Bend", (2, "rotation"), "STEP", &[0.0], &about_z(90.0));
    file
}

#[track_caller]
fn assert_points(actual: &[Vec3], expected: [Vec3; 3]) {
    assert_eq!(actual.len(), 3);
    actual.iter().zip(expected).for_each(|(&actual, expected)| assert_close(actual, expected, 1e-5));
}

fn start_pose(sketch: &Sketch) -> MeshData {
    let scene = sketch.scene();
    MeshData::clone(&scene.posed_surfaces(scene.node(id_of(&scene, "Thing")).unwrap(), None).unwrap()[0].mesh)
}

#[test]
fn a_vertex_goes_to_the_weighted_mean_of_where_its_joints_take_it() {
    let mut file = elbow();
    file.json["nodes"][0]["translation"] = json!([50, 0, 0]);
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Bend"));
    let skin = sketch.run().skin(0, "Thing");
    // The upper bone takes (1, 2, 0) to (-1, 2, 0), and the lower leaves it.
    assert_points(&skin.positions, [Vec3::X, vec3(0.0, 2.0, 0.0), Vec3::Y]);
    assert_points(&skin.normals, [Vec3::X, vec3(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0), Vec3::Y]);
    assert_points(&start_pose(&sketch).positions, [Vec3::X, vec3(1.0, 2.0, 0.0), Vec3::Y]);
}

#[test]
fn the_skin_is_in_the_world_under_the_unit_scale_and_the_instance() {
    let (_folder, mut sketch) = elbow().sketch();
    sketch.animate(playing("Bend"));
    sketch.project.sources[0].scale = 0.01;
    sketch.object(INSTANCE).transform =
        Transform { rotation: Vec3::Y * 90.0, ..Transform::at(Vec3::X * 3.0) };
    let skin = sketch.run().skin(5, "Thing");
    assert_points(&skin.positions, [vec3(3.0, 0.0, -0.01), vec3(3.0, 0.02, 0.0), vec3(3.0, 0.01, 0.0)]);
    assert_close(skin.normals[0], Vec3::NEG_Z, 1e-5);
}

#[test]
fn eight_joints_share_a_vertex_and_weights_are_scaled_to_add_up() {
    let mut file = triangle();
    file.skin(8);
    file.weights(0, &[[0, 1, 2, 3]; 3], &[[1.0; 4], [1.0; 4], [0.0; 4]]);
    file.weights(1, &[[4, 5, 6, 7]; 3], &[[1.0; 4], [0.0, 0.0, 0.0, 4.0], [0.0; 4]]);
    file.clip("Slide", (8, "translation"), "STEP", &[0.0], &[0.0, 1.0, 8.0]);
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Slide"));
    // The last joint has an eighth of the first corner and half of the second. No joint has the third.
    assert_points(
        &sketch.run().skin(0, "Thing").positions,
        [vec3(1.0, 0.0, 1.0), vec3(1.0, 2.0, 4.0), Vec3::Y],
    );
}

#[test]
fn moving_a_bones_object_moves_the_skin_at_the_start_and_in_the_run() {
    let (_folder, mut sketch) = elbow().sketch();
    sketch.edit(Edit::SetTransforms(vec![(sketch.id("Bone 1"), Transform::at(vec3(0.0, 1.0, 2.0)))]));
    let moved = [Vec3::X, vec3(1.0, 2.0, 1.0), vec3(0.0, 1.0, 2.0)];
    assert_points(&start_pose(&sketch).positions, moved);
    assert_points(&sketch.run().skin(3, "Thing").positions, moved);
}

#[test]
fn the_skin_of_a_deleted_bone_goes_with_the_bone_above() {
    let (_folder, mut sketch) = elbow().sketch();
    sketch.edit(Edit::Delete(vec![sketch.id("Bone 1")]));
    sketch.edit(Edit::SetTransforms(vec![(sketch.id("Bone 0"), Transform::at(Vec3::Z))]));
    assert_points(
        &start_pose(&sketch).positions,
        [vec3(1.0, 0.0, 1.0), vec3(1.0, 2.0, 1.0), vec3(0.0, 1.0, 1.0)],
    );
}

#[test]
fn normals_stay_square_to_a_stretched_skin_and_outside_a_mirrored_one() {
    let mut file = elbow();
    file.normals(&[vec3(0.6, 0.8, 0.0), Vec3::Z, Vec3::X]);
    let (_folder, mut sketch) = file.sketch();
    sketch.object(INSTANCE).transform.scale = vec3(-3.0, 4.0, 1.0);
    let skin = start_pose(&sketch);
    assert_points(&skin.normals, [vec3(-FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0), Vec3::Z, Vec3::NEG_X]);
    let [a, b, c] = skin.corners(0);
    assert_close((b - a).cross(c - a).normalize(), Vec3::Z, 1e-5);
}

fn add_morphs(file: &mut GltfSketch) {
    let out = file.floats("VEC3", &[0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let up = file.floats("VEC3", &[0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
    file.primitive()["targets"] = json!([{"POSITION": out}, {"POSITION": up, "NORMAL": up}]);
    file.json["meshes"][0]["weights"] = json!([0.25, 0.0]);
    file.clip("Swell", (0, "weights"), "LINEAR", &[0.0, 1.0], &[1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn morph_targets_add_up_by_the_weights_of_the_mesh_or_the_clip() {
    let mut file = triangle();
    file.normals(&[Vec3::Z; 3]);
    add_morphs(&mut file);
    file.json["nodes"][0]["translation"] = json!([10, 0, 0]);
    let (_folder, mut sketch) = file.sketch();
    assert_close(sketch.run().skin(30, "Thing").positions[0], vec3(11.0, 0.0, 1.0), 1e-5);
    sketch.animate(playing("Swell"));
    let skin = sketch.run().skin(30, "Thing");
    assert_points(&skin.positions, [vec3(11.0, 1.0, 2.0), vec3(11.0, 2.0, 0.0), vec3(10.0, 2.0, 0.0)]);
    assert_close(skin.normals[0], vec3(0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2), 1e-5);
}

#[test]
fn a_vertex_is_morphed_before_it_is_skinned() {
    let mut file = elbow();
    add_morphs(&mut file);
    file.json["nodes"][2]["rotation"] = json!(about_z(90.0));
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Swell"));
    // Raised to (0, 2, 0), and then turned about (0, 1, 0).
    assert_close(sketch.run().skin(30, "Thing").positions[2], vec3(-1.0, 1.0, 0.0), 1e-5);
}

#[test]
fn a_rigid_figure_has_no_posed_surfaces_and_is_no_bone() {
    let (_folder, sketch) = triangle().sketch();
    let scene = sketch.scene();
    let node = scene.node(id_of(&scene, "Thing")).unwrap();
    assert!(scene.posed_surfaces(node, None).is_none() && node.bone.is_none() && !scene.def.moves());
}

#[test]
fn a_frame_from_before_an_edit_still_poses_the_right_bones() {
    let (_folder, mut sketch) = elbow().sketch();
    sketch.animate(playing("Bend"));
    let chain = sketch.chain("Joint", &[Vec3::ZERO, Vec3::X]);
    let limb = sketch.limb("Limb", &chain, Vec3::X);
    sketch.project.objects.rotate_left(1);
    let old = sketch.run().timeline.frame().clone();
    sketch.edit(Edit::Delete(vec![limb]));
    let scene = sketch.scene();
    let skin = scene.posed_surfaces(scene.node(id_of(&scene, "Thing")).unwrap(), Some(&old)).unwrap();
    assert_close(skin[0].mesh.positions[1], vec3(0.0, 2.0, 0.0), 1e-5);
}

#[test]
fn a_damaged_skin_or_morph_is_an_error_that_says_what_is_wrong() {
    let refused = |damage: fn(&mut GltfSketch), words: &[&str]| {
        let mut file = elbow();
        damage(&mut file);
        assert_mentions(&file.model().unwrap_err().to_string(), words);
    };
    refused(|file| file.weights(0, &[[9, 0, 0, 0]; 3], &[[1.0; 4]; 3]), &["joint 9", "has 2"]);
    refused(|file| file.weights(1, &[[0; 4]; 2], &[[1.0; 4]; 2]), &["2 values for 3 vertices"]);
    refused(|file| file.weights(0, &[[0; 4]; 3], &[[f32::NAN; 4]; 3]), &["not finite"]);
    refused(|file| file.json["skins"][0]["joints"] = json!([1, 77]), &["node 77"]);
    refused(|file| file.json["skins"][0]["joints"] = json!([1, 2, 0]), &["3 joints", "2 inverse bind"]);
    refused(|file| file.json["skins"][0]["inverseBindMatrices"] = json!(0), &["16 are needed"]);
    refused(|file| file.json["nodes"][0]["skin"] = json!(4), &["skin 4"]);
    refused(|file| file.primitive()["targets"] = json!([{"POSITION": 99}]), &["accessor 99"]);
}

#[test]
fn a_bone_whose_own_vertices_are_all_at_one_end_still_gets_its_share_of_the_length() {
    let mut file = tube();
    let joints: Vec<_> = (0..72).map(|vertex| [if vertex < 60 { 1 } else { 2 }, 0, 0, 0]).collect();
    file.weights(0, &joints, &[[1.0, 0.0, 0.0, 0.0]; 72]);
    let (_folder, sketch) = file.sketch();
    let fitted = fit::bone_capsules(&sketch.scene(), &[sketch.id("Bone 2")]);
    let Shape::Capsule(Round { height, .. }) = fitted[0].1[0].shape else { panic!("{fitted:?}") };
    // Its weight is four fifths of its neighbour's at five ninths of the way down.
    assert_near(height, 5.0 / 9.0, 0.02);
}

#[test]
fn each_bone_gets_a_capsule_that_fills_its_own_skin_under_any_unit() {
    for unit in [1.0, 0.01, 100.0] {
        let (_folder, mut sketch) = tube().sketch();
        sketch.project.sources[0].scale = unit;
        sketch.object(INSTANCE).transform.rotation = Vec3::Z * -90.0;
        let fitted = fit::bone_capsules(&sketch.scene(), &[INSTANCE]);
        assert_eq!(fitted, fit::bone_capsules(&sketch.scene(), &[sketch.id("Thing")]));
        assert_eq!(fit::bone_capsules(&sketch.scene(), &[sketch.id("Bone 1")]), fitted[1..]);
        sketch.edit(Edit::ReplaceColliders(fitted));
        let scene = sketch.scene();
        assert_eq!(scene.def.colliders.len(), 3);
        for (collider, (middle, girth)) in
            scene.def.colliders.iter().zip([(0.5, 0.2), (1.5, 0.1), (2.5, 0.1)])
        {
            let Solid::Capsule { radius, half_segment } = collider.solid else { panic!("{collider:?}") };
            assert_near(radius / unit, girth, 0.005);
            assert_near((half_segment + radius) / unit, 0.5, 0.01);
            assert_close(collider.mount.pose.translation / unit, Vec3::X * middle, 0.005);
            assert_near((collider.mount.pose.rotation * Vec3::Y).x.abs(), 1.0, 1e-3);
        }
    }
}
