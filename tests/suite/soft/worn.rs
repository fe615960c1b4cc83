//! Worn cloth.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{Mat4, Vec2, Vec3, vec3};
use rigyard::editor::softs::{Mark, make_worn};
use rigyard::parts::*;
use rigyard::physics::soft::SoftShape;
use rigyard::project::{Project, SourcePath, from_ron, to_ron};

use super::fixtures::*;
use super::worn_judge::Trunk;
use crate::problems::problems_of;
use crate::rigs::fixtures::*;
use crate::support::*;
use rigyard::editor::Edit;
use rigyard::editor::rigging::Addition;

/// A model with a cape, and the names of its parts.
pub struct Wearer {
    pub path: PathBuf,
    pub cape: &'static str,
    pub body: &'static str,
    /// The lowest and the highest bone of its trunk.
    pub spine: [&'static str; 2],
    pub is_trunk: fn(&str) -> bool,
    /// Its run, and the speed of that in m/s.
    pub run: (&'static str, f32),
    pub size: CharacterCapsule,
}

pub fn ranger() -> Wearer {
    Wearer {
        path: repository("assets/humanoid.glb"),
        cape: "Cape",
        body: "Body",
        spine: ["Hips", "Neck"],
        is_trunk: |bone| ["Hips", "Spine", "Skirt"].iter().any(|it| bone.starts_with(it)),
        run: ("Run", 3.8),
        size: CharacterCapsule { radius: 0.3, height: 1.75 },
    }
}

pub fn knight() -> Wearer {
    Wearer {
        path: crate::corpus::corpus().join("rigs/kaykit_knight.glb"),
        cape: "Knight_Cape",
        body: "Knight_Body",
        spine: ["hips", "head"],
        is_trunk: |bone| ["hips", "spine", "chest"].contains(&bone),
        run: ("Running_A", 3.0),
        size: CharacterCapsule { radius: 0.4, height: 2.2 },
    }
}

/// The ticks of the course: it stands, runs, turns a corner, turns about, and stops dead.
pub const COURSE: Tick = 240;

impl Sketch {
    pub fn wear(&mut self, names: &[&str]) {
        let objects: Vec<_> = names.iter().map(|name| self.id(name)).collect();
        self.edit(make_worn(&self.scene(), &objects).unwrap());
    }

    pub fn tune_worn(&mut self, id: ObjectId, change: impl FnOnce(&mut Worn)) {
        self.tune(id, |settings| change(settings.worn.as_mut().unwrap()));
    }
}

impl Wearer {
    /// As a character on the course, with nothing soft yet.
    pub fn runner(&self, speed: f32) -> Sketch {
        let mut sketch = Sketch { project: Project::of_model(SourcePath::file(&self.path)) };
        sketch.floor();
        let standing = Some(Standing { clip: "Idle".into(), fade: 0.2 });
        let pace = Pace { ground_speed: self.run.1.max(speed / 1.5), standing };
        sketch.animate(Animator { pace: Some(pace), ..playing(self.run.0) });
        let shape = CharacterShape::Capsule(self.size.clone());
        let character = Character { shape, speed, facing: Facing::Travel, ..Character::default() };
        sketch.object(INSTANCE).parts.push(Part::Character(character));
        let mut drive = Drive::default();
        for (direction, ticks) in [(Vec2::Y, 60), (Vec2::X, 45), (Vec2::NEG_X, 55)] {
            drive.hold(Steer { direction, ..Steer::default() }, ticks);
        }
        sketch.input(10, INSTANCE, Input::Drive(drive));
        sketch
    }

    pub fn caped(&self) -> (Sketch, ObjectId) {
        let mut sketch = self.runner(self.run.1);
        sketch.wear(&[self.cape]);
        let cape = sketch.id(self.cape);
        (sketch, cape)
    }

    /// For every `step`th tick: how much deeper under the trunk's skin the cape is than it was modelled.
    pub fn sinkings(&self, run: &mut Run, step: usize) -> Vec<f32> {
        let (trunk, cape) = (Trunk::read(&self.path, self.body, self.is_trunk), id_of(&run.scene, self.cape));
        // The middles of its faces too, as a bulge can come through between points.
        let samples = |shape: &SoftShape| {
            let middles = shape.net.triangles.iter().step_by(2);
            let middles =
                middles.map(|corners| corners.iter().map(|&it| shape.point(it)).sum::<Vec3>() / 3.0);
            shape.points().chain(middles).collect::<Vec<_>>()
        };
        let depths = |bones: HashMap<&str, Mat4>, shape: &SoftShape| {
            trunk.depths(
                |name| bones[name],
                self.spine.map(|it| bones[it].w_axis.truncate()),
                &samples(shape),
            )
        };
        let at_rest = run.scene.nodes.iter().map(|it| (&*it.object.name, it.world_from_object.into()));
        let modelled = depths(at_rest.collect(), run.scene.soft(cape).unwrap().shape_at_start().unwrap());
        let sinking = |tick| {
            let (shape, frame) = (run.shape(tick, cape), run.timeline.frame());
            let bones =
                run.scene.nodes.iter().filter_map(|it| Some((&*it.object.name, frame.bone(it.bone?).into())));
            // What is modelled deep under a collar never shows.
            let shown =
                depths(bones.collect(), &shape).into_iter().zip(&modelled).filter(|(_, was)| **was < 0.01);
            shown.map(|(now, was)| now - was).fold(0.0, f32::max)
        };
        (0..=COURSE).step_by(step).map(sinking).collect()
    }

    fn assert_wears_it_well(&self, step: usize, most_sinking: f32) {
        let (sketch, cape) = self.caped();
        let mut run = sketch.run();
        let sinking = self.sinkings(&mut run, step).into_iter().fold(0.0, f32::max);
        let frames: Vec<_> = (0..=COURSE).map(|tick| run.soft(tick, cape)).collect();
        let strain = frames.iter().map(|it| it.greatest_strain).fold(0.0, f32::max);
        let stray = frames.iter().filter_map(|it| it.stray).fold(0.0, f32::max);
        assert!(
            strain < 0.1 && sinking < most_sinking && stray > 0.3,
            "strain {strain}, sinking {sinking}, stray {stray}"
        );
        assert_eq!(problems_of(&mut run, COURSE), []);
    }
}

#[test]
fn the_ranger_runs_turns_and_stops_with_her_cape_unstretched_and_out_of_her_back() {
    ranger().assert_wears_it_well(4, 0.01);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn corpus_the_knight_runs_turns_and_stops_with_his_cape_unstretched_and_out_of_his_back() {
    knight().assert_wears_it_well(1, 0.012);
}

/// His legs are hardly longer than a step is high, so they snap round by 80° in a tick.
#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn corpus_the_knights_legs_do_not_fling_his_cape_on_stairs() {
    let mut sketch = Sketch { project: Project::of_model(SourcePath::file(&knight().path)) };
    for addition in [Addition::Feet, Addition::Ragdoll] {
        sketch.edit(addition.edit(&sketch.scene(), INSTANCE).unwrap());
    }
    let yard = Project::of_model(SourcePath::file(&repository("assets/yard.glb")));
    sketch.edit(Edit::Insert { fragment: Box::new(yard), parent: None });
    sketch.object(INSTANCE).transform.position = vec3(0.24, 0.0, 3.45);
    let route = Patrol { waypoints: vec![vec3(-2.49, 2.16, -10.72)], ..Patrol::default() };
    for part in &mut sketch.object(INSTANCE).parts {
        if let Part::Character(character) = part {
            character.route = Some(route.clone());
        }
    }
    sketch.wear(&["Knight_Cape"]);
    let (cape, mut run) = (sketch.id("Knight_Cape"), sketch.run());
    let fastest = (0..900).map(|tick| run.soft(tick, cape).velocity.length()).fold(0.0, f32::max);
    assert!(fastest < 10.0, "{fastest}");
}

fn sinking_without_capsules(backstop: Option<Backstop>) -> f32 {
    let (mut sketch, cape) = ranger().caped();
    let ghosts = sketch.ghost_layer();
    sketch.tune(cape, |it| it.layer = ghosts);
    sketch.tune_worn(cape, |it| it.backstop = backstop);
    // She stands, and the cape falls toward her front.
    (sketch.project.takes, sketch.project.settings.gravity) = (Vec::new(), vec3(0.0, -9.0, 4.0));
    ranger().sinkings(&mut sketch.run(), 40).into_iter().fold(0.0, f32::max)
}

#[test]
fn the_backstop_alone_keeps_cloth_out_of_the_skin() {
    let [with, without] = [Some(Backstop::default()), None].map(sinking_without_capsules);
    assert!(with < 0.005 && without > 0.05, "{with} and {without}");
}

/// The greatest distance between the corners of a cloth's triangles and those of its mesh, plainly skinned.
fn gap_to_skin(run: &mut Run, tick: Tick, id: ObjectId) -> f32 {
    let shape = run.shape(tick, id);
    let skinned = run.scene.posed_surfaces(run.scene.node(id).unwrap(), Some(run.timeline.frame())).unwrap();
    let gaps = shape.meshes().iter().zip(&skinned).flat_map(|(cloth, skin)| {
        assert_eq!(cloth.triangles.len(), skin.mesh.triangles.len());
        let corners = (0..cloth.triangles.len())
            .flat_map(|at| cloth.corners(at).into_iter().zip(skin.mesh.corners(at)));
        corners.map(|(a, b)| a.distance(b))
    });
    gaps.fold(0.0, f32::max)
}

#[test]
fn no_point_strays_farther_than_its_paint_times_the_weight_that_a_take_fades() {
    let (mut sketch, cape) = ranger().caped();
    sketch.tune_worn(cape, |it| it.max_distance = 0.1);
    sketch.input(40, cape, Input::SetWeight(SetWeight { weight: 0.0, fade: 0.5 }));
    sketch.input(80, cape, Input::SetWeight(SetWeight { weight: 1.0, fade: 0.0 }));
    let mut run = sketch.run();
    // The wind of her run holds the hem at its limit.
    for (tick, limit) in [(0, 0.0), (40, 0.1), (55, 0.05), (70, 0.0), (80, 0.0), (100, 0.1)] {
        let gap = gap_to_skin(&mut run, tick, cape);
        assert!(gap < limit + 1e-4 && gap >= limit * 0.85, "{gap} at {tick}");
        assert_near(run.soft(tick, cape).stray.unwrap(), gap, 1e-4);
    }
    let hash = run.timeline.frame().state_hash();
    run.timeline.seek(35);
    run.timeline.seek(100);
    assert_eq!(run.timeline.frame().state_hash(), hash);
}

#[test]
fn a_game_fades_a_cape_back_onto_its_skin() {
    let (sketch, cape) = ranger().caped();
    let (mut game, _) = crate::feet::placing::game_of(&sketch.project);
    let cape = game.find(sketch.run().scene.name(cape)).unwrap();
    let mut stray_at = |weight| {
        game.set_weight(cape, weight, 0.2).unwrap();
        (0..20).for_each(|_| game.step());
        game.signal(cape, "stray").unwrap().unwrap()
    };
    assert!(stray_at(1.0) > 0.05);
    assert!(stray_at(0.0) < 1e-3);
}

#[test]
fn a_teleport_changes_nothing_but_where_the_cape_is() {
    let (mut sketch, cape) = ranger().caped();
    let mut plain = sketch.run();
    let (at, shift) = (plain.position(30, INSTANCE), vec3(60.0, 0.0, -40.0));
    sketch.input(30, INSTANCE, Input::Teleport(Teleport::to(at + shift)));
    let mut run = sketch.run();
    for tick in [31, 32, 40] {
        assert_close(run.soft(tick, cape).centre - shift, plain.soft(tick, cape).centre, 0.02);
        assert!(run.soft(tick, cape).greatest_strain < 0.1);
    }
}

/// The tube with a sheet under its middle bone, a clip that cuts to 50 m away, and a slow one.
pub fn bannered() -> (tempfile::TempDir, Sketch, ObjectId) {
    let mut file = tube();
    file.clip("Cut", (1, "translation"), "STEP", &[0.0, 0.5], &[0.0, 0.0, 0.0, 50.0, 0.0, 0.0]);
    file.clip("Walk", (1, "translation"), "LINEAR", &[0.0, 2.0], &[0.0, 0.0, 0.0, 0.0, 0.0, 3.0]);
    let (folder, mut sketch) = file.sketch();
    let banner = sketch.blockout("Banner", vec3(0.0, 0.5, -0.3), sheet(1.0, 4));
    sketch.edit(Edit::Reparent { objects: vec![banner], parent: Some(sketch.id("Bone 1")) });
    sketch.object(banner).transform = Transform::at(vec3(0.0, 0.5, -0.3));
    sketch.object(banner).parts.clear();
    (folder, sketch, banner)
}

#[test]
fn a_coarse_mesh_under_a_bone_is_refined_hangs_from_that_bone_and_survives_a_cut_in_its_clip() {
    let (_folder, mut sketch, banner) = bannered();
    sketch.animate(Animator { repeat: Repeat::Once, ..playing("Cut") });
    sketch.wear(&["Banner"]);
    assert_eq!(sketch.cooked_mesh(banner, |it| (it.start.len(), it.marks.distance.len())), (169, 156));
    assert!(sketch.scene().node(sketch.id("Bone 1")).unwrap().object.colliders().count() == 1);
    let mut run = sketch.run();
    for tick in 25..40 {
        let state = run.soft(tick, banner);
        assert_close(state.centre, run.joint(tick, "Bone 1") + vec3(0.0, 0.5, -0.3), 0.02);
        assert!(state.greatest_strain < 0.02 && state.velocity.length() < 0.5);
    }
    assert_near(run.joint(39, "Bone 1").x, 50.0, 1e-3);
}

#[test]
fn cloth_that_snags_slips_free_and_is_not_left_behind() {
    let (_folder, mut sketch, banner) = bannered();
    sketch.animate(Animator { repeat: Repeat::Once, ..playing("Walk") });
    sketch.wear(&["Banner"]);
    sketch.add("Wall", vec3(0.0, 1.5, 0.5), [collider(Shape::cuboid(vec3(9.0, 9.0, 0.05)))]);
    let after = sketch.run().soft(200, banner);
    assert!(after.centre.z > 2.4 && after.greatest_strain < 0.05, "{after:?}");
}

#[test]
fn paint_outlasts_refining_and_saving() {
    let (_folder, mut sketch, banner) = bannered();
    sketch.give("Banner", Part::SoftBody(SoftBody { worn: Some(Worn::default()), ..SoftBody::default() }));
    sketch.assert_problem(&["Banner", "only follows its skin"]);
    let due = |at: Vec3| (-at.y - 1.0 / 6.0).max(0.0) * 1.8;
    sketch.mark(banner, Mark::Distance(0.6), |at| at.y < -0.499);
    for refine in [1, 2, 0] {
        sketch.tune_worn(banner, |it| it.refine = refine);
        // Any edit writes the paint anew.
        sketch.mark(banner, Mark::Watch, |_| true);
        sketch.project = from_ron(&to_ron(&sketch.project)).unwrap();
        sketch.cooked_mesh(banner, |mesh| {
            assert_eq!(mesh.start.len(), ((3 << refine) + 1_usize).pow(2));
            for point in &mesh.net.points {
                assert_near(
                    mesh.marks.distance.get(&point.source).map_or(0.0, |it| *it),
                    due(point.rest),
                    0.002,
                );
            }
        });
    }
}

#[test]
fn the_skin_on_some_bones_becomes_cloth_and_the_rest_of_the_mesh_stays_skinned() {
    let mut sketch = ranger().runner(3.8);
    let scene = sketch.scene();
    let hips = scene.index_of(id_of(&scene, "Hips"));
    let panels = scene.nodes.iter().filter(|it| it.parent == hips && it.object.name.starts_with("Skirt"));
    sketch.wear(&panels.map(|it| &*it.object.name).collect::<Vec<_>>());
    let (body, mut run) = (sketch.id("Body"), sketch.run());
    assert_eq!(run.scene.def.soft_bodies.len(), 1);
    let [simulated, all] = sketch.cooked_mesh(body, |it| [it.simulated_net().points.len(), it.start.len()]);
    assert!(simulated * 4 < all, "{simulated} of {all}");
    let (shape, frame) = (run.shape(45, body), run.timeline.frame().clone());
    let skinned = run.scene.posed_surfaces(run.scene.node(body).unwrap(), Some(&frame)).unwrap();
    let skinned: Vec<_> = skinned.iter().flat_map(|it| it.mesh.positions.clone()).collect();
    let hips = run.joint(45, "Hips").y;
    let gap = |point: Vec3| skinned.iter().map(|it| it.distance(point)).fold(f32::MAX, f32::min);
    let sampled = || shape.points().step_by(29);
    assert!(sampled().filter(|point| point.y > hips + 0.2 || point.y < 0.3).all(|point| gap(point) < 1e-4));
    assert!(sampled().any(|point| gap(point) > 0.02));

    assert_eq!(problems_of(&mut run, 45), []);
}
