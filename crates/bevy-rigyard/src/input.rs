//! Components that give an [`Object`] its input. Input that the runtime refuses is logged, and its component removed.

use bevy::prelude::*;
use rigyard_runtime::{RagdollControl, Steering};

use crate::{Object, Physics};

/// Steers a character or a walker, in every tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Drive {
    /// Along the world's X and Z. A length of 1 is full speed.
    pub direction: Vec2,
    /// For a character whose facing is `Steered`, in radians about Y.
    pub facing: Option<f32>,
    /// The next tick clears it, so that a press between ticks is neither lost nor repeated.
    pub jump: bool,
}

/// Puts the target of a limb or a look-at at a point of the world. Removing it gives the object its own target back.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Aim(pub Vec3);

/// What moves a ragdoll, or one of its bones and all that hangs from it. It acts when it is inserted or changed.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Ragdoll(pub RagdollControl);

pub(crate) fn send(
    mut commands: Commands,
    mut physics: ResMut<Physics>,
    drives: Query<(Entity, &Object, &mut Drive)>,
    aims: Query<(Entity, &Object, &Aim), Changed<Aim>>,
    ragdolls: Query<(Entity, &Object, &Ragdoll), Changed<Ragdoll>>,
) {
    for (entity, object, mut drive) in drives {
        let steering = Steering::toward(drive.direction.into()).jumping(std::mem::take(&mut drive.jump));
        if let Err(error) = physics.drive(object.0, drive.facing.map_or(steering, |it| steering.facing(it))) {
            refuse::<Drive>(&mut commands, entity, error);
        }
    }
    for (entity, object, aim) in aims {
        if let Err(error) = physics.aim(object.0, aim.0.into()) {
            refuse::<Aim>(&mut commands, entity, error);
        }
    }
    for (entity, object, ragdoll) in ragdolls {
        if let Err(error) = physics.set_ragdoll(object.0, ragdoll.0.clone()) {
            refuse::<Ragdoll>(&mut commands, entity, error);
        }
    }
}

fn refuse<C: Component>(commands: &mut Commands, entity: Entity, error: rigyard_runtime::SimulationError) {
    error!("{error}");
    commands.entity(entity).try_remove::<C>();
}

pub(crate) fn release(removed: On<Remove, Aim>, objects: Query<&Object>, physics: Option<ResMut<Physics>>) {
    if let (Ok(object), Some(mut physics)) = (objects.get(removed.entity), physics) {
        // An object that is gone, or that never had a target, has nothing to give back.
        _ = physics.release(object.0);
    }
}
