//! Runs Rigyard projects in Bevy.
//!
//! Add [`RigyardPlugin`] and insert a [`Level`]. Once that has loaded, each of its objects is an entity with an
//! [`Object`] and a `Name`, which follows the simulation. [`Drive`], [`Aim`] and [`Ragdoll`] on those entities are the
//! usual input, and [`Physics`] has all the rest of the [runtime].

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod follow;
mod input;
#[cfg(feature = "pbr")]
mod materials;
mod meshes;
mod objects;
mod project;
mod run;

use std::path::PathBuf;

use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;

pub use input::{Aim, Drive, Ragdoll};
pub use meshes::Surface;
pub use objects::{Object, Objects};
pub use project::Project;
pub use rigyard_runtime as runtime;
pub use run::{Level, Physics, PhysicsEvent, RecordingSaved};

/// Add it after Bevy's own plug-ins.
#[derive(Clone, Debug, Resource)]
pub struct RigyardPlugin {
    /// The key that saves the run so far, and the project that it writes. With `None` nothing is recorded, and memory
    /// stays flat. The default is F9 and `recording.ron`.
    pub recording: Option<(KeyCode, PathBuf)>,
}

impl Default for RigyardPlugin {
    fn default() -> Self {
        Self { recording: Some((KeyCode::F9, "recording.ron".into())) }
    }
}

/// Where the plug-in's systems run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SystemSet)]
pub enum RigyardSystems {
    /// In `FixedPostUpdate`: takes the input of components, and simulates a tick.
    Step,
    /// In `RunFixedMainLoop`, after the frame's ticks and before `Update`: moves entities and meshes to the frame's moment.
    Follow,
}

impl Plugin for RigyardPlugin {
    fn build(&self, app: &mut App) {
        // A renderer has these already, and a server has not.
        if !app.world().contains_resource::<Assets<Mesh>>() {
            app.init_asset::<Mesh>().init_asset::<SkinnedMeshInverseBindposes>();
        }
        let is_running = resource_exists::<Physics>;
        let follow = (objects::mirror_copies, follow::move_objects, follow::bend_soft_meshes);
        let loader = project::ProjectLoader::of(app);
        app.insert_resource(self.clone())
            .init_asset::<Project>()
            .register_asset_loader(loader)
            .init_resource::<Objects>()
            .add_message::<PhysicsEvent>()
            .add_message::<RecordingSaved>()
            .add_systems(PreUpdate, run::start)
            .add_systems(
                FixedPostUpdate,
                (input::send, run::step).chain().run_if(is_running).in_set(RigyardSystems::Step),
            )
            .add_systems(
                RunFixedMainLoop,
                follow
                    .chain()
                    .run_if(is_running)
                    .in_set(RigyardSystems::Follow)
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
            .add_systems(Update, run::save_recording.run_if(is_running))
            .add_observer(input::release);
        #[cfg(feature = "pbr")]
        app.add_systems(Update, materials::paint.run_if(resource_exists::<Assets<StandardMaterial>>));
    }
}
