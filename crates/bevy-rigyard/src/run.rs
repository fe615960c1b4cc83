//! Starts a level, steps it, and saves its recording.

use std::path::PathBuf;

use bevy::prelude::*;
use rigyard_runtime::{EventKind, History, Simulation};

use crate::{Objects, Project, RigyardPlugin};

/// The project to play. The run starts again when this is replaced or the project is reloaded, and ends when this is
/// removed. Starting sets Bevy's fixed timestep to the project's tick rate.
#[derive(Resource, Clone, Debug)]
pub struct Level(pub Handle<Project>);

/// The run. It is there from when the [`Level`] has loaded. Copies that are spawned through it get entities too.
#[derive(Resource, Debug, Deref, DerefMut)]
pub struct Physics(Simulation);

/// Something that a tick made happen between two objects. [`Objects`] gives their entities.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct PhysicsEvent {
    /// What happened.
    pub kind: EventKind,
    /// The trigger, the joint's object, or a dynamic body or else a character of the collision.
    pub a: rigyard_runtime::Handle,
    /// The other object.
    pub b: rigyard_runtime::Handle,
}

/// The key for recordings was pressed. It has the file and the tick, or why the file could not be written.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct RecordingSaved(pub Result<(PathBuf, u32), String>);

pub(crate) fn start(
    mut commands: Commands,
    (level, projects, settings): (Option<Res<Level>>, Res<Assets<Project>>, Res<RigyardPlugin>),
    mut changes: MessageReader<AssetEvent<Project>>,
    (mut objects, mut clock): (ResMut<Objects>, ResMut<Time<Fixed>>),
    mut playing: Local<Option<AssetId<Project>>>,
) {
    let loaded = level.as_ref().and_then(|level| Some((level.0.id(), projects.get(&level.0)?)));
    let is_reloaded =
        changes.read().filter(|change| playing.is_some_and(|id| change.is_modified(id))).count() > 0;
    if *playing == loaded.map(|it| it.0) && !is_reloaded && !level.as_ref().is_some_and(Res::is_changed) {
        return;
    }
    *playing = loaded.map(|it| it.0);
    objects.despawn_copies(&mut commands, |_| true);
    commands.remove_resource::<Physics>();
    if let Some((_, project)) = loaded {
        let simulation = Simulation::new(
            project,
            if settings.recording.is_some() { History::Inputs } else { History::Off },
        );
        clock.set_timestep_hz(simulation.tick_rate().into());
        commands.insert_resource(Physics(simulation));
        // Now, so that the game's components are on them for the first tick.
        commands.run_system_cached(crate::objects::mirror_copies);
    }
}

pub(crate) fn step(mut physics: ResMut<Physics>, mut events: MessageWriter<PhysicsEvent>) {
    physics.step();
    events.write_batch(physics.tick_events().map(|it| PhysicsEvent { kind: it.kind, a: it.a, b: it.b }));
}

pub(crate) fn save_recording(
    physics: Res<Physics>,
    settings: Res<RigyardPlugin>,
    keys: Option<Res<ButtonInput<KeyCode>>>,
    mut outcomes: MessageWriter<RecordingSaved>,
) {
    let is_pressed = |it: &&(KeyCode, _)| keys.as_ref().is_some_and(|keys| keys.just_pressed(it.0));
    let Some((_, path)) = settings.recording.as_ref().filter(is_pressed) else { return };
    let outcome =
        physics.save_recording(path).map(|()| (path.clone(), physics.tick())).map_err(|it| it.to_string());
    match &outcome {
        Ok((path, tick)) => {
            info!("Saved the run. See this moment with: rigyard {} --tick {tick}", path.display())
        }
        Err(error) => error!("{error}"),
    }
    outcomes.write(RecordingSaved(outcome));
}
