//! The plug-in in an app with no window, against the runtime alone.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::asset::{LoadState, UnapprovedPathMode};
use bevy::math::FloatPow;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rigyard::runtime::{Asset, EventKind, History, RagdollControl, Simulation, Steering, WorldPose};
use bevy_rigyard::*;
use tempfile::TempDir;

/// A ball 2 m over a floor, a character, and a sheet with nothing under it.
const YARD: &str = r#"(version: 2, objects: [
    (id: 1, name: "Floor", transform: (position: (0, -0.5, 0)), look: Blockout(piece: Box(size: (20, 1, 20))), parts: [Collider()]),
    (id: 2, name: "Ball", transform: (position: (3, 2, 0)), parts: [Body(Dynamic()), Collider(shape: Sphere(radius: 0.5))]),
    (id: 3, name: "Hero", parts: [Character()]),
    (id: 4, name: "Sheet", transform: (position: (30, 5, 0)), look: Blockout(piece: Sheet(columns: 3, rows: 3)), parts: [SoftBody(air: 0, drag: 0)]),
])"#;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}

struct Game {
    app: App,
    /// For the recording, and any project of the test's own.
    folder: TempDir,
}

impl Game {
    fn loading(folder: TempDir, path: &Path) -> Self {
        let (mut app, file_path) = (App::new(), path.parent().unwrap().to_str().unwrap().to_owned());
        let assets = AssetPlugin { file_path, unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
        let plugin = RigyardPlugin { recording: Some((KeyCode::F9, folder.path().join("run.ron"))) };
        app.add_plugins((MinimalPlugins, assets, TransformPlugin, plugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
            .init_resource::<ButtonInput<KeyCode>>();
        let level =
            Level(app.world().resource::<AssetServer>().load(PathBuf::from(path.file_name().unwrap())));
        app.insert_resource(level);
        Self { app, folder }
    }

    fn of_text(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.ron");
        std::fs::write(&path, text).unwrap();
        Self::loading(folder, &path)
    }

    fn started(mut self) -> Self {
        self.wait(|world| world.contains_resource::<Physics>());
        self
    }

    /// With the clock stopped.
    fn wait(&mut self, is_done: impl Fn(&World) -> bool) {
        let start = Instant::now();
        while !is_done(self.app.world()) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never came");
            self.pass(0.0);
        }
    }

    /// One frame that is this many ticks long.
    fn pass(&mut self, ticks: f64) {
        let step = self.app.world().resource::<Time<Fixed>>().timestep();
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(step.mul_f64(ticks))).update();
    }

    fn play(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.pass(1.0));
    }

    fn physics(&self) -> &Physics {
        self.app.world().resource()
    }

    fn named(&mut self, name: &str) -> Vec<Entity> {
        let mut query = self.app.world_mut().query_filtered::<(Entity, &Name), With<Object>>();
        query.iter(self.app.world()).filter(|it| it.1.as_str() == name).map(|it| it.0).collect()
    }

    fn entity(&mut self, name: &str) -> EntityWorldMut<'_> {
        let entity =
            self.app.world().resource::<Objects>().entity(self.physics().find(name).unwrap()).unwrap();
        self.app.world_mut().entity_mut(entity)
    }

    fn place(&mut self, name: &str) -> Vec3 {
        self.entity(name).get::<GlobalTransform>().unwrap().translation()
    }

    /// The vertices of an object's first surface, in the world, as a GPU would skin them.
    fn vertices(&mut self, name: &str) -> Vec<Vec3> {
        let object = self.entity(name).id();
        let mut query =
            self.app.world_mut().query::<(&Surface, &Mesh3d, &GlobalTransform, Option<&SkinnedMesh>)>();
        let world = self.app.world();
        let (_, mesh, placed, skin) = query.iter(world).find(|it| it.0.object == object).unwrap();
        let mesh = world.resource::<Assets<Mesh>>().get(mesh).unwrap();
        let positions = mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
            .as_float3()
            .unwrap()
            .iter()
            .map(|&it| Vec3::from(it));
        let Some(skin) = skin else { return positions.map(|it| placed.transform_point(it)).collect() };
        let (Some(VertexAttributeValues::Uint16x4(joints)), Some(VertexAttributeValues::Float32x4(weights))) =
            (mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX), mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT))
        else {
            panic!("it has no weights")
        };
        let binds =
            world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes).unwrap();
        let carried = |joint: usize, at| {
            world
                .get::<GlobalTransform>(skin.joints[joint])
                .unwrap()
                .transform_point(binds[joint].transform_point3(at))
        };
        positions
            .enumerate()
            .map(|(nth, at)| (0..4).map(|k| carried(joints[nth][k].into(), at) * weights[nth][k]).sum())
            .collect()
    }
}

#[test]
fn objects_and_soft_meshes_fall_as_the_formula_says_and_between_ticks_too() {
    let mut game = Game::of_text(YARD).started();
    let height = |game: &mut Game| game.vertices("Sheet").iter().map(|it| it.y).sum::<f32>() / 9.0;
    assert_eq!((game.place("Ball"), game.vertices("Floor").len()), (Vec3::new(3.0, 2.0, 0.0), 24));
    assert!((height(&mut game) - 5.0).abs() < 1e-4);
    game.play(24);
    game.pass(0.5);
    // A frame shows the last step as far as the clock has gone into the next.
    let fallen = 0.5 * 9.81 * (23.5_f32 / 60.0).squared();
    assert!((game.place("Ball").y - (2.0 - fallen)).abs() < 0.012, "{}", game.place("Ball"));
    assert!((height(&mut game) - (5.0 - fallen)).abs() < 0.012, "{}", height(&mut game));
}

#[test]
fn a_drive_gives_the_runtimes_own_run_at_any_frame_rate_and_a_key_saves_it() {
    let mut game = Game::of_text(YARD).started();
    game.entity("Hero").insert(Drive { direction: Vec2::NEG_X, jump: true, ..default() });
    [0.3, 0.3, 0.6, 4.0, 0.1, 2.5].into_iter().cycle().take(48).for_each(|ticks| game.pass(ticks));

    let mut alone =
        Simulation::new(&Asset::open(game.folder.path().join("level.ron")).unwrap(), History::Off);
    while alone.tick() < game.physics().tick() {
        alone
            .drive(alone.find("Hero").unwrap(), Steering::toward([-1.0, 0.0]).jumping(alone.tick() == 0))
            .unwrap();
        alone.step();
    }
    assert_eq!((alone.tick(), alone.state_hash()), (62, game.physics().state_hash()));
    assert!(game.place("Hero").x < -2.0);

    game.app.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::F9);
    game.pass(0.0);
    let path = game.folder.path().join("run.ron");
    let saves: Vec<_> = game
        .app
        .world_mut()
        .resource_mut::<Messages<bevy_rigyard::RecordingSaved>>()
        .drain()
        .map(|it| it.0)
        .collect();
    assert_eq!(saves, [Ok((path.clone(), 62))]);
    let mut replay = Simulation::open(path).unwrap();
    replay.seek(62);
    assert_eq!(replay.state_hash(), alone.state_hash());
}

#[test]
fn a_skin_follows_its_bones_a_hand_its_aim_and_a_limp_ragdoll_falls() {
    let mut game =
        Game::loading(tempfile::tempdir().unwrap(), &repository("projects/humanoid.ron")).started();
    game.entity("Ranger").insert(Drive::default());
    let target = game.place("Ranger")
        + Vec3::new(0.0, 1.3, 0.0)
        + game.entity("Ranger").get::<Transform>().unwrap().rotation * Vec3::new(-0.2, 0.0, 0.45);
    let arm = game.physics().find("Right arm").unwrap();
    game.app.world_mut().resource_mut::<Physics>().set_weight(arm, 1.0, 0.0).unwrap();
    game.entity("Right arm").insert(Aim(target));
    game.play(50);
    let miss = game.physics().signal(arm, "tip_error").unwrap();
    assert!(miss.is_some_and(|it| it < 0.01), "{miss:?}");
    assert!(game.vertices("Body").iter().any(|it| it.distance(target) < 0.08));
    let top = |game: &mut Game| {
        game.vertices("Body").iter().map(|it| it.y).fold(f32::MIN, f32::max) - target.y + 1.3
    };
    assert!((1.5..1.9).contains(&top(&mut game)));

    game.entity("Right arm").remove::<Aim>();
    game.entity("Ranger").insert(Ragdoll(RagdollControl::limp()));
    game.play(90);
    assert!(top(&mut game) < 0.9, "{}", top(&mut game));

    // The recording finds the model from another folder.
    game.app.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::F9);
    game.pass(0.0);
    Asset::open(game.folder.path().join("run.ron")).unwrap();
}

#[test]
fn a_saved_project_starts_again_and_a_damaged_one_leaves_the_run_alone() {
    let mut game = Game::of_text(YARD).started();
    game.play(5);
    let save = |game: &Game, text: &str| {
        std::fs::write(game.folder.path().join("level.ron"), text).unwrap();
        game.app.world().resource::<AssetServer>().reload("level.ron");
    };
    save(&game, &YARD.replace("(3, 2, 0)", "(4, 7, 0)"));
    game.wait(|world| world.resource::<Physics>().tick() == 0);
    assert_eq!((game.named("Ball").len(), game.place("Ball")), (1, Vec3::new(4.0, 7.0, 0.0)));

    game.play(5);
    save(&game, "(version: 2, objects: [");
    game.wait(|world| world.resource::<AssetServer>().load_state(&world.resource::<Level>().0).is_failed());
    game.play(1);
    assert_eq!(game.physics().tick(), 6);

    game.app.world_mut().remove_resource::<Level>();
    game.pass(0.0);
    assert!(game.named("Ball").is_empty() && !game.app.world().contains_resource::<Physics>());
    assert_eq!(game.app.world_mut().query::<&Surface>().iter(game.app.world()).count(), 0);
}

#[test]
fn a_missing_model_fails_the_load_by_name() {
    let mut game = Game::of_text(
        r#"(version: 2, sources: [(id: 1, path: "gone.glb")], objects: [(id: 1, name: "Art", look: Model(source: 1))])"#,
    );
    let state = |world: &World| world.resource::<AssetServer>().load_state(&world.resource::<Level>().0);
    game.wait(|world| state(world).is_failed());
    assert!(
        matches!(state(game.app.world()), LoadState::Failed(error) if error.to_string().contains("gone.glb"))
    );
}

#[test]
fn copies_come_and_go_the_disabled_hide_events_arrive_and_wrong_input_is_dropped() {
    let mut game = Game::of_text(YARD).started();
    let mut physics = game.app.world_mut().resource_mut::<Physics>();
    let prefab = physics.add_prefab(&Asset::open(repository("examples/game/crate.ron")).unwrap()).unwrap();
    let (copy, ball) =
        (physics.spawn(prefab, WorldPose::at([-3.0, 0.5, 0.0])).unwrap(), physics.find("Ball").unwrap());
    game.entity("Floor").insert(Drive::default());
    let (mut reader, mut landed) = (bevy::ecs::message::MessageCursor::<PhysicsEvent>::default(), None);
    for tick in 1..=40 {
        game.play(1);
        let mut events = reader.read(game.app.world().resource());
        landed =
            landed.or(events.any(|it| it.kind == EventKind::CollisionEnter && it.a == ball).then_some(tick));
    }
    // A fall of 1.5 m takes 0.553 s.
    assert!(matches!(landed, Some(33..=35)), "{landed:?}");
    assert!(game.named("Crate").len() == 1 && !game.entity("Floor").contains::<Drive>());

    let mut physics = game.app.world_mut().resource_mut::<Physics>();
    physics.despawn(copy).and(physics.set_enabled(ball, false)).unwrap();
    game.play(1);
    assert!(game.named("Crate").is_empty());
    assert_eq!(game.entity("Ball").get::<Visibility>(), Some(&Visibility::Hidden));
}

#[test]
fn painted_colliders_and_characters_are_drawn_where_they_collide() {
    let painted = YARD
        .replace("(3, 2, 0)),", "(3, 2, 0), scale: (2, 2, 2)), look: Painted(),")
        .replace(r#""Hero","#, r#""Hero", look: Painted(),"#);
    let mut game = Game::of_text(&painted).started();
    game.pass(0.0);
    assert!(
        game.vertices("Ball").iter().all(|it| (it.distance(Vec3::new(3.0, 2.0, 0.0)) - 1.0).abs() < 1e-4)
    );
    let top = game.vertices("Hero").iter().map(|it| it.y).fold(0.0, f32::max);
    assert!((top - 1.8).abs() < 0.03, "{top}");
}
