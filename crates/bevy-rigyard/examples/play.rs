//! Plays a project: `cargo run -p bevy-rigyard --features example --example play [PROJECT.ron]`.
//!
//! The keys drive its first character. Save the project in the editor, and the game starts again with the change.

use bevy::asset::UnapprovedPathMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_rigyard::runtime::{EventKind, QueryFilter, RagdollControl};
use bevy_rigyard::{Drive, Level, Object, Physics, PhysicsEvent, Ragdoll, RecordingSaved, RigyardPlugin};

const KEYS: &str =
    "W A S D walk · Space jumps · Q and E turn the camera · R falls and gets up · F9 saves the run";
const VAULT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../projects/vault.ron");

/// The way that the camera looks, in radians about Y.
#[derive(Component, Default)]
struct Orbit(f32);

fn main() -> Result<AppExit> {
    let path = std::fs::canonicalize(std::env::args_os().nth(1).unwrap_or(VAULT.into()))?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or("that is not a file")?;
    let assets = AssetPlugin {
        file_path: folder.to_string_lossy().into(),
        // The project's models may be anywhere.
        unapproved_path_mode: UnapprovedPathMode::Allow,
        ..default()
    };
    let window =
        WindowPlugin { primary_window: Some(Window { title: KEYS.into(), ..default() }), ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(assets).set(window), RigyardPlugin::default()));
    let level = Level(app.world().resource::<AssetServer>().load(std::path::PathBuf::from(name)));
    app.insert_resource(level)
        .insert_resource(ClearColor(Color::srgb(0.55, 0.68, 0.82)))
        .add_systems(Startup, light)
        .add_systems(FixedUpdate, take_hero.run_if(resource_exists::<Physics>))
        .add_systems(Update, ((steer, follow).chain(), announce).run_if(resource_exists::<Physics>));
    Ok(app.run())
}

fn light(mut commands: Commands) {
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        AmbientLight { brightness: 500.0, ..default() },
        Tonemapping::AcesFitted,
        Orbit::default(),
    ));
}

/// At the start, and again after each reload. It comes before the first tick, or she would set off on her route.
fn take_hero(
    mut commands: Commands,
    physics: Res<Physics>,
    objects: Res<bevy_rigyard::Objects>,
    heroes: Query<&Drive>,
) {
    // Only characters and walkers have a speed that they want.
    let is_character = |&object: &_| physics.signal(object, "wanted_speed").is_ok();
    if heroes.is_empty()
        && let Some(hero) = physics.object_handles().find(is_character).and_then(|it| objects.entity(it))
    {
        commands.entity(hero).insert(Drive::default());
    }
}

fn steer(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    orbit: Single<&Orbit>,
    hero: Single<(Entity, &mut Drive, Option<&Ragdoll>), With<Object>>,
) {
    let (entity, mut drive, ragdoll) = hero.into_inner();
    let wanted =
        Vec2::new(axis(&keys, KeyCode::KeyA, KeyCode::KeyD), axis(&keys, KeyCode::KeyW, KeyCode::KeyS));
    drive.direction = Vec2::from_angle(-orbit.0).rotate(wanted.normalize_or_zero());
    drive.facing = (wanted != Vec2::ZERO).then(|| ops::atan2(drive.direction.x, drive.direction.y));
    drive.jump |= keys.just_pressed(KeyCode::Space);
    if keys.just_pressed(KeyCode::KeyR) {
        let is_down = ragdoll.is_some_and(|it| it.0 == RagdollControl::limp());
        commands.entity(entity).insert(Ragdoll(if is_down {
            RagdollControl::animated()
        } else {
            RagdollControl::limp()
        }));
    }
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn follow(
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    physics: Res<Physics>,
    hero: Option<Single<(&Transform, &Object), With<Drive>>>,
    camera: Single<(&mut Transform, &mut Orbit), Without<Drive>>,
) {
    let (mut camera, mut orbit) = camera.into_inner();
    orbit.0 += axis(&keys, KeyCode::KeyE, KeyCode::KeyQ) * 2.0 * time.delta_secs();
    let (focus, distance) =
        hero.as_ref().map_or((Vec3::ZERO, 14.0), |hero| (hero.0.translation + Vec3::Y, 5.0));
    let back = |rise| {
        focus + Quat::from_rotation_y(orbit.0) * Vec3::new(0.0, ops::sin(rise), ops::cos(rise)) * distance
    };
    // It rises until it sees over the walls. Under a roof it comes closer instead.
    let filter = hero.map_or_else(QueryFilter::default, |hero| QueryFilter::default().except(hero.1.0));
    let blocker = |eye: Vec3| physics.cast_ray(focus.into(), eye.into(), &filter);
    let clear = (10..30).map(|step| back(step as f32 * 0.05)).find(|&eye| blocker(eye).is_none());
    let close = || blocker(back(0.5)).map_or(back(0.5), |hit| focus.lerp(hit.point.into(), 0.9));
    let eye = camera.translation.lerp(clear.unwrap_or_else(close), (8.0 * time.delta_secs()).min(1.0));
    *camera = Transform::from_translation(eye).looking_at(focus, Vec3::Y);
}

/// In the window's title, before the keys.
fn announce(
    physics: Res<Physics>,
    (mut events, mut saves): (MessageReader<PhysicsEvent>, MessageReader<RecordingSaved>),
    mut window: Single<&mut Window>,
) {
    let seconds = physics.tick() as f32 / physics.tick_rate() as f32;
    let finishes = events
        .read()
        .filter(|it| it.kind == EventKind::Finish)
        .map(|_| format!("Finished in {seconds:.1} s"));
    let saves = saves.read().map(|RecordingSaved(outcome)| match outcome {
        Ok((path, tick)) => format!("Saved. See it with: rigyard {} --tick {tick}", path.display()),
        Err(error) => format!("Not saved: {error}"),
    });
    if let Some(news) = finishes.chain(saves).last() {
        window.title = format!("{news} · {KEYS}");
    }
}
