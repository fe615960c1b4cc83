//! Baked motion, played by a reader that shares no code with the writer.

use std::collections::HashMap;

use glam::{Mat4, vec3};
use rigyard::examples::EXAMPLES;

use super::reader::Reader;
use super::*;
use crate::determinism::scene_of;

fn corners_of<'a>(meshes: impl Iterator<Item = &'a MeshData>) -> Vec<Vec3> {
    meshes.flat_map(|mesh| (0..mesh.triangles.len()).flat_map(|at| mesh.corners(at))).collect()
}

/// Every body, bone, skin and soft body is within a millimetre of the run. Gives how many were compared.
fn assert_plays_as_it_ran(
    scene: Scene,
    ticks: std::ops::RangeInclusive<Tick>,
    looked_at: &[Tick],
) -> (usize, Exported) {
    let baked = Exported::baked(&scene, ticks.clone());
    let (file, mut run, mut compared) = (Reader::open(&baked.path), Run::of(scene), 0);
    assert!(
        file.json["extensionsUsed"]
            .as_array()
            .into_iter()
            .flatten()
            .all(|it| !it.to_string().contains("physics"))
    );
    for &tick in looked_at {
        run.timeline.seek(tick);
        let (scene, frame) = (&run.scene, run.timeline.frame());
        let time = (tick - ticks.start()) as f32 / scene.def.settings.tick_rate as f32;
        let (softs, mut seen) = (run.timeline.world().soft_shapes(), HashMap::<&str, usize>::new());
        for node in &scene.nodes {
            let (id, name) = (node.object.id, node.object.name.as_str());
            let nth = seen.entry(name).and_modify(|count| *count += 1).or_default();
            let in_file = file.named(name)[*nth];
            let body = scene.def.bodies.iter().position(|body| body.object == id);
            let place = scene.world_from_bone(node, frame).map(Mat4::from).or_else(|| {
                let state = frame.bodies[body?].pose * scene.def.bodies[body?].pose.inverse();
                Some(
                    Mat4::from_rotation_translation(state.rotation, state.translation)
                        * Mat4::from(node.world_from_object),
                )
            });
            if let Some(place) = place {
                let played = file.world(in_file, Some(time));
                assert_close(played.w_axis.truncate(), place.w_axis.truncate(), 0.001);
                assert_close(
                    played.y_axis.truncate().normalize(),
                    place.y_axis.truncate().normalize(),
                    0.001,
                );
                compared += 1;
            }
            let expected = match (
                softs.iter().find(|soft| soft.object == id),
                scene.posed_surfaces(node, Some(frame)),
            ) {
                (Some(soft), _) => corners_of(soft.meshes().iter().map(|mesh| &***mesh)),
                (_, Some(skin)) => corners_of(skin.iter().map(|surface| &**surface.mesh)),
                _ => match node
                    .render_mesh
                    .as_ref()
                    .zip(place)
                    .filter(|_| node.end == scene.index_of(id).unwrap() + 1)
                {
                    Some((render_mesh, place)) => {
                        let mut placed = MeshData::default();
                        placed.append_bare(&render_mesh.whole, &glam::Affine3A::from_mat4(place));
                        corners_of([&placed].into_iter())
                    }
                    None => continue,
                },
            };
            // Its own come last, after those of its children.
            let played = file.corners(in_file, time);
            assert!(
                played.len() == expected.len() || node.end > scene.index_of(id).unwrap() + 1,
                "{name} at {tick}"
            );
            let gap = played
                .iter()
                .rev()
                .zip(expected.iter().rev())
                .map(|(a, b)| a.distance(*b))
                .fold(0.0, f32::max);
            assert!(gap < 0.001 && played.len() >= expected.len(), "{name} is {gap} m out at tick {tick}");
            compared += 1;
        }
    }
    (compared, baked)
}

#[test]
fn every_example_plays_as_it_ran() {
    for example in EXAMPLES {
        println!("{}", example.title);
        assert!(assert_plays_as_it_ran(scene_of(example), 0..=45, &[0, 23, 45]).0 >= 3);
    }
}

#[test]
fn bodies_under_scaled_and_moving_parents_play_as_they_ran_over_a_later_range() {
    let mut sketch = super::round_trips::mechanisms();
    let (compound, rider) =
        (id_of(&sketch.scene(), "Compound"), sketch.blockout("Rider", Vec3::Z * 9.0, Piece::default()));
    sketch.object(rider).parent = Some(compound);
    sketch.object(rider).parts.push(dynamic(Dynamics { spin: vec3(0.0, 0.0, 200.0), ..Dynamics::default() }));
    let (compared, baked) = assert_plays_as_it_ran(sketch.scene(), 30..=90, &[30, 31, 64, 90]);
    assert!(compared > 80 && !baked.notes().contains("shear"));
    // What is static stays so, although its parent tumbles.
    let file = Reader::open(&baked.path);
    let [first, last] = [0.0, 1.0].map(|time| file.world(file.named("Anchored")[0], Some(time)));
    assert_close(first.w_axis.truncate(), last.w_axis.truncate(), 0.001);
}

pub fn tearing() -> Sketch {
    let mut sketch = Sketch::default();
    sketch.add("Spike", Vec3::ZERO, [collider(Shape::sphere(0.25))]);
    let sheet = sketch.blockout(
        "Sheet",
        Vec3::Y * 0.4,
        Piece::Sheet(SheetNet { columns: 9, rows: 9, ..SheetNet::default() }),
    );
    let weak = SoftBody {
        mass: 40.0,
        stretch: 2000.0,
        velocity: Vec3::NEG_Y * 8.0,
        tearing: Some(Tearing { strain: 0.1 }),
        ..SoftBody::default()
    };
    (sketch.object(sheet).parts, sketch.object(sheet).transform.rotation.x) =
        (vec![Part::SoftBody(weak)], 90.0);
    sketch
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn rigs_of_the_corpus_play_as_they_ran() {
    for (name, scale) in
        [("Fox", 0.01), ("RiggedFigure", 1.0), ("kaykit_knight", 1.0), ("gdquest_beetle_bot", 1.0)]
    {
        let scene =
            super::round_trips::troupe(&crate::corpus::corpus().join(format!("rigs/{name}.glb")), scale);
        assert!(assert_plays_as_it_ran(scene, 0..=30, &[0, 17]).0 > 40, "{name}");
    }
}

#[test]
fn a_textured_soft_crate_plays_as_it_ran_and_keeps_its_texture() {
    let project =
        rigyard::project::Project::of_model(rigyard::project::SourcePath::Embedded("crate.glb".to_owned()));
    let mut sketch = Sketch { project };
    sketch.object(ObjectId(1)).transform =
        Transform { scale: vec3(-1.0, 2.0, 1.0), ..Transform::at(Vec3::Y * 0.7) };
    sketch.floor();
    let scene = sketch.scene();
    let soft = Part::SoftBody(SoftBody { cage: Some(Cage { spacing: 0.3 }), ..SoftBody::default() });
    let edit = rigyard::editor::Edit::AddPart { objects: vec![id_of(&scene, "Crate")], part: soft };
    let scene = Scene::new(edit.apply(&scene).unwrap().project.into(), scene.models);
    let (compared, baked) = assert_plays_as_it_ran(scene, 0..=20, &[0, 7, 13, 20]);
    let again = baked.scene();
    let render_mesh = again.node(id_of(&again, "Crate")).unwrap().render_mesh.as_ref().unwrap();
    assert!(compared == 4 && (2..=20).contains(&render_mesh.morph_weights().len()));
    assert!(render_mesh.surfaces.iter().all(|it| it.appearance.texture.is_some() && !it.mesh.uvs.is_empty()));
}

#[test]
fn a_sheet_that_tears_plays_as_it_ran() {
    let (compared, baked) = assert_plays_as_it_ran(tearing().scene(), 0..=30, &Vec::from_iter(0..=30));
    assert_eq!(compared, 31);
    assert_mentions(&baked.notes(), &["tears", "\"Sheet\""]);
}

#[test]
fn what_rests_takes_no_keys_and_a_bake_can_be_cancelled() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.body("Crate", Vec3::Y * 0.6, cube(1.0), Dynamics::default());
    let [short, long] = [300, 3000]
        .map(|ticks| std::fs::metadata(&Exported::baked(&sketch.scene(), 0..=ticks).path).unwrap().len());
    assert!(long < short + 100, "{short} and {long}");

    let folder = tempfile::tempdir().unwrap();
    assert!(gltf::bake(&sketch.scene(), 0..=100, &folder.path().join("out.glb"), &mut || false).is_err());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
