//! Clips for a game, played by a reader that shares no code with the writer.

use glam::{Mat4, Vec2};
use rigyard::editor::Template;
use rigyard::editor::rigging::Addition;
use rigyard::exchange::ClipReport;
use rigyard::project::{ClipSettings, ClipTravel, Project, SourcePath, TickRange};

use super::reader::Reader;
use super::*;
use crate::determinism::scene_of;
use crate::rigs::fixtures::{INSTANCE, playing};
use crate::soft::worn::ranger;

const MILLIMETRE: f32 = 0.001;

/// The humanoid, off the origin and turned, walking straight on at a speed.
pub fn walking(speed: f32) -> Sketch {
    let mut sketch =
        Sketch { project: Project::of_model(SourcePath::file(&repository("assets/humanoid.glb"))) };
    sketch.floor();
    sketch.animate(Animator { pace: Some(Pace { ground_speed: 1.4, standing: None }), ..playing("Walk") });
    let hero = sketch.object(INSTANCE);
    hero.transform = Transform { rotation: Vec3::Y * 90.0, ..Transform::at(Vec3::new(-9.0, 0.0, 4.0)) };
    hero.parts.push(Part::Character(Character { speed, facing: Facing::Travel, ..Character::default() }));
    let mut drive = Drive::default();
    drive.hold(Steer { direction: Vec2::X, ..Steer::default() }, 600);
    sketch.input(0, INSTANCE, Input::Drive(drive));
    sketch
}

pub struct Clip {
    file: Reader,
    pub report: ClipReport,
    pub exported: Exported,
}

pub fn over(scene: &Scene, from: Tick, to: Tick) -> ClipSettings {
    ClipSettings::new(gltf::characters(scene)[0], TickRange { from, to })
}

impl Clip {
    pub fn of(scene: &Scene, settings: &ClipSettings) -> Self {
        let exported =
            Exported::by("clip.glb", |path| gltf::clip(scene, settings, path, &mut || true).unwrap());
        Self { file: Reader::open(&exported.path), report: exported.report.clip.clone().unwrap(), exported }
    }

    fn place(&self, bone: &str, time: f32) -> Vec3 {
        self.file.world(self.file.named(bone)[0], Some(time)).w_axis.truncate()
    }
}

/// From the world to the space of the character's model, at the tick that a run is at.
fn model_from_world(run: &Run, character: ObjectId) -> Mat4 {
    let (node, def) = (run.scene.node(character).unwrap(), &run.scene.def);
    let carried =
        node.body.map(|body| run.timeline.frame().bodies[body.0].pose * def.bodies[body.0].pose.inverse());
    let source = node.object.look.as_ref().and_then(|look| run.scene.project.source(look.source()?));
    let unit = Mat4::from_scale(Vec3::splat(source.map_or(1.0, |it| it.scale)));
    let carried =
        carried.map_or(Mat4::IDENTITY, |it| Mat4::from_rotation_translation(it.rotation, it.translation));
    (carried * Mat4::from(node.world_from_object) * unit).inverse()
}

/// For each `step`th tick of a clip, its time and where the run has each bone, in the space of the model.
pub fn bones_of_run(scene: Scene, settings: &ClipSettings, step: usize) -> Vec<(f32, Vec<(String, Vec3)>)> {
    let (mut run, TickRange { from, to }) = (Run::of(scene), settings.ticks);
    run.timeline.seek(from);
    let start = model_from_world(&run, settings.object);
    let at_tick = |tick: Tick| {
        run.timeline.seek(tick);
        let space = if settings.travel == ClipTravel::InPlace {
            model_from_world(&run, settings.object)
        } else {
            start
        };
        let (scene, all) = (&run.scene, run.scene.subtree(settings.object));
        let bones = all.iter().filter(|it| it.is_joint || all.iter().all(|other| !other.is_joint));
        let place = |node: &rigyard::sim::SceneNode| {
            let world = scene.world_from_bone(node, run.timeline.frame())?;
            Some((node.object.name.clone(), space.transform_point3(world.translation.into())))
        };
        ((tick - from) as f32 * scene.def.settings.dt(), bones.filter_map(place).collect())
    };
    (from..=to).step_by(step).map(at_tick).collect()
}

/// Gives the clip. `tolerance` is in the model's units.
#[track_caller]
fn assert_plays_as_it_ran(scene: Scene, settings: &ClipSettings, step: usize, tolerance: f32) -> Clip {
    let clip = Clip::of(&scene, settings);
    for (time, bones) in bones_of_run(scene, settings, step) {
        assert!(bones.len() > 3);
        for (bone, place) in bones {
            let played = clip
                .file
                .named(&bone)
                .into_iter()
                .map(|node| clip.file.world(node, Some(time)).w_axis.truncate());
            let gap = played.map(|it| it.distance(place)).fold(f32::MAX, f32::min);
            assert!(gap < tolerance, "{bone} is {gap} out at {time} s");
        }
    }
    clip
}

/// With foot placement, springs and a cape, on the course of the cape's tests.
pub fn dressed() -> Sketch {
    let (mut sketch, _) = ranger().caped();
    for addition in [Addition::Feet, Addition::Springs] {
        sketch.edit(addition.edit(&sketch.scene(), INSTANCE).unwrap());
    }
    sketch
}

/// For the validator.
pub fn samples() -> Vec<Exported> {
    let built = Sketch { project: Template::Biped.fragment(Vec3::ZERO) };
    let clip =
        |scene: Scene| Clip::of(&scene, &ClipSettings { keep_clips: true, ..over(&scene, 10, 40) }).exported;
    [dressed().scene(), scene_of(example("Walker")), built.scene()].map(clip).into()
}

#[test]
fn a_clip_has_the_models_own_nodes_at_rest_and_nothing_of_the_level() {
    let scene = scene_of(example("Humanoid"));
    let clip = Clip::of(
        &scene,
        &ClipSettings { name: "Walk".to_owned(), keep_clips: true, cloth_bones: 0, ..over(&scene, 0, 30) },
    );
    let original = Reader::open(&repository("assets/humanoid.glb"));
    assert_eq!(clip.file.parents.len(), original.parents.len());
    for (node, json) in original.json["nodes"].as_array().unwrap().iter().enumerate() {
        let [own] = clip.file.named(json["name"].as_str().unwrap())[..] else { panic!("{json}") };
        assert!(clip.file.world(own, None).abs_diff_eq(original.world(node, None), 1e-6), "{json}");
        let parent =
            |file: &Reader, node: usize| file.parents[node].map(|it| file.json["nodes"][it]["name"].clone());
        assert_eq!(parent(&clip.file, own), parent(&original, node));
    }
    let names: Vec<_> = clip.file.json["animations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect();
    assert_eq!(names, ["Walk", "Idle", "Run", "WalkRootMotion"]);
    assert_mentions(&clip.exported.notes(), &["takes the place", "\"Walk\""]);
}

#[test]
fn feet_and_springs_play_as_they_ran_with_root_motion_and_in_place() {
    let mut sketch = dressed();
    sketch.project.sources[0].scale = 1.1;
    for travel in [ClipTravel::RootMotion, ClipTravel::InPlace] {
        let settings = ClipSettings { travel, cloth_bones: 0, ..over(&sketch.scene(), 40, 100) };
        let clip = assert_plays_as_it_ran(sketch.scene(), &settings, 12, MILLIMETRE);
        let root = clip.file.json["skins"][0]["joints"][0].as_u64().unwrap() as usize;
        let [first, last] = [0.0, 1.0].map(|time| clip.file.world(root, Some(time)).w_axis.truncate());
        assert_eq!(first.distance(last) > 1.5, travel == ClipTravel::RootMotion, "{first} to {last}");
        assert!(clip.report.markers.len() >= 2, "{:?}", clip.report);
    }
}

#[test]
fn a_ragdoll_a_limb_and_walkers_play_as_they_ran() {
    let mut fallen = walking(1.4);
    fallen.edit(Addition::Ragdoll.edit(&fallen.scene(), INSTANCE).unwrap());
    fallen.input(10, INSTANCE, Input::SetRagdoll(SetRagdoll::to(RagdollMode::Limp)));
    let mut built = Sketch { project: Template::Quadruped.fragment(Vec3::ZERO) };
    built.floor();
    for scene in [fallen.scene(), scene_of(example("Limbs")), scene_of(example("Walker")), built.scene()] {
        let settings = over(&scene, 0, 60);
        assert_plays_as_it_ran(scene, &settings, 20, MILLIMETRE);
    }
}

#[test]
fn a_loop_is_one_cycle_with_no_seam_and_has_the_speed_and_the_footfalls_of_the_gait() {
    let cycle =
        open(&repository("assets/humanoid.glb")).model_of(INSTANCE).unwrap().clip("Walk").unwrap().duration;
    for (speed, fps) in [(1.4, 30), (1.13, 24)] {
        let scene = walking(speed).scene();
        let clip = Clip::of(&scene, &ClipSettings { looped: true, fps: Some(fps), ..over(&scene, 0, 200) });
        let ClipReport { seconds, ref markers, .. } = clip.report;
        assert_near(seconds, cycle * 1.4 / speed, 1.0 / fps as f32);
        assert_near(clip.report.speed, speed, 0.03);
        for bone in scene.nodes.iter().filter(|it| it.is_joint).map(|it| &it.object.name) {
            assert_close(
                clip.place(bone, seconds) - clip.place(bone, 0.0),
                Vec3::Z * clip.report.speed * seconds,
                1e-4,
            );
        }
        let [first, second] = &markers[..] else { panic!("{markers:?}") };
        assert_ne!(first.bone, second.bone);
        assert_near(second.time - first.time, seconds * 0.5, 0.04);
        for marker in markers {
            // The foot that lands is the one in front.
            assert!(
                clip.place(&marker.bone, marker.time).z > clip.place("Hips", marker.time).z + 0.1,
                "{marker:?}"
            );
        }
        let animation = &clip.file.json["animations"][0];
        assert_eq!(animation["extras"]["markers"][1]["bone"], second.bone);
        let times =
            animation["samplers"].as_array().unwrap().iter().flat_map(|it| clip.file.numbers(&it["input"]));
        times.for_each(|time| assert_near(time * fps as f32, (time * fps as f32).round(), 1e-3));
    }
}

#[test]
fn a_pose_of_the_start_that_comes_round_by_chance_is_no_cycle() {
    let mut sketch = Sketch { project: example("Humanoid").project() };
    sketch.edit(Addition::Feet.edit(&sketch.scene(), INSTANCE).unwrap());
    let settings = ClipSettings { looped: true, cloth_bones: 0, ..over(&sketch.scene(), 0, 200) };
    assert_near(Clip::of(&sketch.scene(), &settings).report.seconds, 1.0, 0.04);
}

#[test]
fn each_step_of_a_bare_clip_is_marked_although_it_fades_in_from_standing() {
    let mut sketch = walking(1.4);
    let standing = Some(Standing { clip: "Idle".into(), fade: 0.3 });
    sketch.animate(Animator { pace: Some(Pace { ground_speed: 1.4, standing }), ..playing("Walk") });
    let markers = Clip::of(&sketch.scene(), &over(&sketch.scene(), 0, 200)).report.markers;
    let steady: Vec<_> = markers.iter().filter(|marker| marker.time > 0.4).collect();
    assert_eq!(steady.len(), 6, "{markers:?}");
    for pair in steady.windows(2) {
        assert!(
            pair[0].bone != pair[1].bone && (pair[1].time - pair[0].time - 0.5).abs() < 0.04,
            "{markers:?}"
        );
    }
}

#[test]
fn a_walkers_loop_has_one_footfall_for_each_leg_and_too_few_ticks_give_no_loop() {
    let mut sketch = Sketch { project: Template::Hexapod.fragment(Vec3::ZERO) };
    sketch.floor();
    let (mut drive, walker) = (Drive::default(), gltf::characters(&sketch.scene())[0]);
    drive.hold(Steer { direction: Vec2::Y, ..Steer::default() }, 300);
    sketch.input(0, walker, Input::Drive(drive));
    let (scene, looped) = (
        sketch.scene(),
        ClipSettings { looped: true, travel: ClipTravel::InPlace, ..over(&sketch.scene(), 0, 240) },
    );
    let report = Clip::of(&scene, &looped).report;
    assert_eq!(report.markers.len(), 6, "{report:?}");
    assert_near(report.speed, object(&scene, scene.name(walker)).character().unwrap().speed, 0.1);

    let (folder, short) =
        (tempfile::tempdir().unwrap(), ClipSettings { ticks: TickRange { from: 100, to: 110 }, ..looped });
    let error = gltf::clip(&scene, &short, &folder.path().join("a.glb"), &mut || true).unwrap_err();
    assert_mentions(&error.to_string(), &["comes round again", "100 to 110"]);
}

#[test]
fn a_wider_tolerance_takes_fewer_keys_and_is_kept() {
    let keys = [0.0, 0.002, 0.02].map(|tolerance| {
        let settings = ClipSettings { tolerance, ..over(&walking(1.4).scene(), 20, 60) };
        let report = assert_plays_as_it_ran(walking(1.4).scene(), &settings, 7, tolerance + 5e-5).report;
        assert!(report.error <= tolerance + 5e-5);
        report.keys
    });
    assert!(keys[0] > keys[1] && keys[1] > keys[2] && keys[0] > keys[2] * 3, "{keys:?}");
}

#[test]
fn cloth_follows_a_few_added_bones_far_better_than_its_skin() {
    let (sketch, cape) = ranger().caped();
    let off = |cloth_bones: u32| {
        let settings = ClipSettings {
            cloth_bones,
            travel: ClipTravel::InPlace,
            fps: Some(20),
            ..over(&sketch.scene(), 30, 90)
        };
        let (clip, mut run, mut gaps) = (Clip::of(&sketch.scene(), &settings), sketch.run(), Vec::new());
        assert!(
            !clip.file.json["meshes"].to_string().contains("targets")
                && clip.report.added_bones <= cloth_bones as usize
        );
        for tick in [36, 60, 84] {
            let meshes = run.shape(tick, cape).meshes().to_vec();
            let space = model_from_world(&run, INSTANCE);
            let ran =
                meshes.iter().flat_map(|mesh| (0..mesh.triangles.len()).flat_map(|at| mesh.corners(at)));
            let played = clip.file.corners(clip.file.named("Cape")[0], (tick - 30) as f32 / 60.0);
            gaps.extend(
                played.into_iter().zip(ran).map(|(played, ran)| played.distance(space.transform_point3(ran))),
            );
        }
        (gaps.iter().sum::<f32>() / gaps.len() as f32, clip.report.cloth_error)
    };
    let ((on_skin, _), (on_bones, reported)) = (off(0), off(8));
    assert!(on_bones < 0.015 && on_bones < on_skin / 5.0, "{on_bones} against {on_skin}");
    assert_near(reported.unwrap(), on_bones, on_bones * 0.5);
}
