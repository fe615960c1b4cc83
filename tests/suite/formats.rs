//! Files of each released format, which must go on meaning what they meant.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::Status;
use rigyard::project::{FORMAT_VERSION, from_ron, to_ron};

use crate::examples::assert_has_every_kind;
use crate::support::*;

#[test]
fn there_is_a_sample_of_every_format() {
    for version in 1..=FORMAT_VERSION {
        let text =
            std::fs::read_to_string(repository(&format!("tests/formats/format-{version}.ron"))).unwrap();
        let project = from_ron(&text).unwrap();
        assert_eq!(from_ron(&to_ron(&project)).unwrap(), project);
    }
}

#[test]
fn format_1_still_means_what_it_meant() {
    let mut run = Run::of(open(&repository("tests/formats/format-1.ron")));
    assert_has_every_kind(&run.scene.project, &["General", "Triangles"]);
    assert_eq!(crate::problems::problems_of(&mut run, 0), []);
    let id = |name| id_of(&run.scene, name);
    let [node, shapes, lift, hinged, sliding, renamed] =
        ["Node", "Every shape", "Lift", "Hinged", "Sliding", "Renamed"].map(id);
    assert_close(run.scene.subtree_bounds(node).centre(), vec3(-4.0, 0.6, 3.0), 1e-4);
    assert!(run.scene.nodes.iter().all(|node| node.object.name != "Crate"));

    // Fifty ticks are its second.
    assert_close(run.at(50, shapes).velocity, vec3(1.0, -2.5, 0.0), 1e-3);
    assert_close(run.position(50, lift), vec3(5.0, 3.0, 0.0), 1e-3);
    assert_close(run.position(50, renamed), vec3(-4.0, 9.0, 0.0), 0.05);
    assert_eq!(run.at(50, renamed).status, Status::Disabled);
    assert_close(run.at(150, hinged).pose.rotation * Vec3::X, vec3(0.5, 0.866, 0.0), 0.005);
    assert_close(run.position(150, sliding), vec3(12.0, 3.0, 0.5), 0.005);
    assert_eq!(run.at(150, renamed).layer, Some(1));
    let distances: Vec<_> =
        run.timeline.frame().probes.values().filter_map(|probe| Some(probe.hit?.distance)).collect();
    assert_close(Vec3::from_slice(&distances), vec3(1.0, 0.75, 0.8), 0.002);
}

#[test]
fn the_rigs_of_format_1_still_move_as_they_moved() {
    let mut run = Run::of(open(&repository("tests/formats/format-1.ron")));
    assert_eq!(run.scene.def.limbs.len(), 4);
    // Half a second in and two more played: half a second back from the end.
    assert_close(run.joint(50, "Slid"), vec3(1.5, 0.0, -10.0), 1e-4);
    assert_close(run.joint(150, "Claw"), vec3(1.0, 4.0, -13.5), 0.002);
}

#[test]
fn the_soft_bodies_of_format_1_keep_their_edits_and_their_motion() {
    let mut run = Run::of(open(&repository("tests/formats/format-1.ron")));
    let [cloth, cord, bladder, pudding] =
        ["Cloth", "Cord", "Bladder", "Pudding"].map(|it| id_of(&run.scene, it));
    let shape = run.shape(0, cloth);
    let marks = &shape.soft_mesh.cooked().unwrap().marks;
    assert_eq!(marks.pins, [(6, None), (8, Some(ObjectId(10)))].into());
    assert_eq!([marks.stiffness[&4], marks.mass[&0]], [10.0, 0.1].map(Level::of));
    assert!(marks.added.iter().eq(&[[0, 8]]) && marks.cut.iter().eq(&[[2, 5]]));
    assert_eq!((marks.lengths[&[3, 4]], marks.watched), (0.8, Some(2)));
    // The kept pose knows only point 3, and the others go with it.
    assert_close(shape.point(1), vec3(0.0, 4.25, 20.5), 1e-4);
    assert_close(shape.point(3), vec3(-0.5, 5.0, 20.5), 1e-4);
    assert_eq!(run.shape(0, pudding).positions.len(), 8);
    let slack = run.soft(0, bladder).volume.unwrap();
    assert_near(run.soft(50, bladder).volume.unwrap() / slack, 1.5, 0.02);
    assert_close(run.soft(50, cord).centre, vec3(3.0, 5.0, 21.0), 1e-3);
}

#[test]
fn the_joints_of_format_2_still_hold_as_they_held() {
    let mut run = Run::of(open(&repository("tests/formats/format-2.ron")));
    let [wound, shoulder, carriage, snapped] =
        ["Wound", "Shoulder", "Carriage", "Snapped"].map(|it| id_of(&run.scene, it));
    // Each drive is a third as stiff as the soft limit that it leans on.
    let turned = |axis, degrees: f32| glam::Quat::from_axis_angle(axis, degrees.to_radians());
    assert_near(run.at(150, wound).pose.rotation.angle_between(turned(Vec3::Y, 210.0)), 0.0, 0.01);
    assert_near(run.at(150, shoulder).pose.rotation.angle_between(turned(Vec3::X, -60.0)), 0.0, 0.01);
    assert_close(run.position(150, carriage), vec3(44.0, 0.0, -1.5), 0.005);
    // The cord takes a quarter of the energy before it snaps, and then at most one more tick of 10 N.
    assert_near(run.at(150, snapped).velocity.y, 0.15 - 3.0_f32.sqrt(), 0.15);
}

#[test]
fn the_springs_of_format_2_still_rest_where_they_rested() {
    let mut run = Run::of(open(&repository("tests/formats/format-2.ron")));
    // The plane holds it 30° out, and it is shown at half its weight.
    let (sine, cosine) = 15.0_f32.to_radians().sin_cos();
    assert_close(run.joint(150, "Lock end"), vec3(60.0 + sine, -cosine, 0.0), 1e-3);
}

/// A file leaves out what is at its default, so a changed default would change every old project.
#[test]
fn the_defaults_of_format_1_have_not_moved() {
    let text = std::fs::read_to_string(repository("tests/formats/defaults-1.ron")).unwrap();
    let spelt_out = from_ron(&text).unwrap();
    assert_eq!(spelt_out.settings, WorldSettings::default());
    assert_eq!(spelt_out.audit, AuditSettings::default());
    assert_eq!(spelt_out.materials, [Material::named(MaterialName::default())]);
    let written = to_ron(&spelt_out);
    let parts: Vec<_> = written
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != "parts: [")
        .skip(1)
        .take_while(|line| *line != "],")
        .collect();
    assert_eq!(parts.len(), spelt_out.parts().count());
    assert!(
        parts.iter().all(|part| !part.contains(|c: char| c.is_ascii_digit())
            && !part.contains("true")
            && !part.contains("false")),
        "{parts:#?}"
    );
}

#[test]
fn the_checks_of_format_1_still_pass() {
    let verdicts = crate::tuning::verdicts(&open(&repository("tests/formats/format-1.ron")));
    assert!(verdicts.len() >= 7 && verdicts.iter().all(|verdict| verdict.passed), "{verdicts:#?}");
}

#[test]
fn the_spawns_and_pushes_of_format_2_still_do_what_they_did() {
    let mut run = Run::of(open(&repository("tests/formats/format-2.ron")));
    assert_eq!(crate::problems::problems_of(&mut run, 0), []);
    let thrown = id_of(&run.scene, "Box #1");
    assert_eq!(thrown, ObjectId(10_000_000_001));
    assert_close(run.position(10, thrown), vec3(0.0, 5.0, -1.0), 1e-5);
    // 2 N·s on a cube of 2 kg and 1 m, half a metre above its centre.
    assert_close(run.at(20, thrown).velocity, Vec3::X, 1e-4);
    assert_close(run.at(20, thrown).spin, Vec3::NEG_Z * 3.0, 1e-3);
    assert_close(run.position(51, thrown), vec3(0.02, 9.0, 0.0), 1e-4);
    assert_close(run.at(51, thrown).pose.rotation * Vec3::Z, Vec3::NEG_Z, 1e-4);
    for (tick, is_there) in [(0, false), (100, true), (101, false)] {
        run.timeline.seek(tick);
        assert_eq!(run.timeline.frame().has(thrown), is_there, "at {tick}");
    }
}

#[test]
fn the_streams_and_clips_of_format_2_still_play_as_they_played() {
    let mut run = Run::of(open(&repository("tests/formats/format-2.ron")));
    // A sixteenth of a metre each tick, on past the second whole row.
    let lift = id_of(&run.scene, "Lift");
    for (tick, height) in [(16, 1.0), (36, 2.25), (90, 2.5), (110, 0.0)] {
        assert_close(run.position(tick, lift), vec3(10.0, height, 0.0), 1e-5);
    }
    assert_close(run.at(16, lift).pose.rotation * Vec3::X, Vec3::NEG_Z, 1e-5);
    for (tick, direction) in [(50, Vec3::Z), (100, Vec3::X), (150, Vec3::Y)] {
        assert_close(run.bone(tick, "Arm").transform_vector3(Vec3::Y), direction, 0.02);
    }
    assert_close(run.joint(25, "Bead"), vec3(31.5, 0.0, 0.0), 1e-4);
    assert_close(run.joint(50, "Bead"), vec3(32.0, 0.0, 0.0), 1e-4);
    assert_close(run.bone(80, "Bead").transform_point3(Vec3::X), vec3(30.0, 0.0, -1.0), 1e-3);
    assert_close(run.joint(110, "Bead"), vec3(30.0, 0.0, 0.5), 1e-3);
    assert_close(run.joint(150, "Bead"), vec3(30.0, 0.0, 0.0), 1e-4);
}

#[test]
fn each_field_of_a_rig_in_format_2_is_still_read() {
    use PartKind::*;
    let project =
        from_ron(&std::fs::read_to_string(repository("tests/formats/rigs-2.ron")).unwrap()).unwrap();
    assert_eq!(from_ron(&to_ron(&project)).unwrap(), project);
    for kind in [Feet, LookAt, BodyReach, SkinCapsule, Ragdoll, RagdollBody] {
        let part = project.parts().find(|part| part.kind() == kind).unwrap();
        let values = field::rows(part).into_iter().filter(|row| {
            !matches!(row.value, field::Value::Choice(..) | field::Value::Flag(_) | field::Value::Object(_))
        });
        values.for_each(|row| assert_ne!(row.value, row.default, "{}", row.path));
    }
}

#[test]
fn the_rules_of_format_2_still_do_what_they_did() {
    let mut run = Run::of(open(&repository("tests/formats/logic-2.ron")));
    let [guard, gate] = ["Guard", "Gate"].map(|it| id_of(&run.scene, it));
    assert_near(run.position(60, guard).x, 0.0, 1e-3);
    assert_near(run.position(240, guard).x, 4.0, 0.06);
    assert_near(run.at(240, gate).pose.rotation.to_axis_angle().1.to_degrees(), 90.0, 0.1);
    assert!(run.event_kinds(240).contains(&rigyard::EventKind::Finish));
}

#[test]
fn the_walls_triangles_and_placed_prefabs_of_format_2_are_what_they_were() {
    let scene = open(&repository("tests/formats/format-2.ron"));
    let solids = &scene.def.colliders[scene.node(id_of(&scene, "Pierced")).unwrap().colliders.clone()];
    assert_eq!(solids.iter().map(|it| it.solid.triangles()).collect::<Vec<_>>(), [12, 12, 12, 12, 1]);
    assert_close(solids[1].solid.bounds().max, vec3(2.0, -1.0, 0.25), 1e-5);
    // The prefab's file has changed since the level was saved.
    assert_close(scene.subtree_bounds(id_of(&scene, "Placed")).max, vec3(203.0, 3.0, 3.0), 1e-4);
}

#[test]
fn the_baseline_of_format_2_is_still_a_project_of_its_own() {
    let baseline = open(&repository("tests/formats/format-2.ron")).project.baseline.clone().unwrap();
    assert_eq!((baseline.settings.tick_rate, &*baseline.objects[0].name), (30, "Lift as it was"));
}
