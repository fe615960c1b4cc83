//! What a game tells its objects. Each call is checked at once, and takes effect in the next step.

use std::ffi::c_char;

use rigyard_runtime::{Playback, RagdollControl, Steering};

use crate::boundary::{optional, slice, text};
use crate::errors::{Failure, RigyardResult};
use crate::registry::{World, with_object, with_world};
use crate::values::{RigyardBonePose, RigyardObject, RigyardPose, RigyardSimulation, RigyardVec3};

/// What a character is told for one tick. A zeroed one stands still.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RigyardSteering {
    /// Along the world's X. With `z`, a length of 1 is full speed.
    pub x: f32,
    /// Along the world's Z.
    pub z: f32,
    /// The way that a character whose facing is steered turns toward, about Y. At 0 it faces +Z.
    pub facing: f32,
    /// Without this it keeps its facing.
    pub has_facing: bool,
    /// It jumps, if it is on the floor.
    pub jump: bool,
}

/// How a clip is played.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RigyardPlayback {
    /// The seconds of the cross-fade.
    pub fade: f32,
    /// Multiplies the clip's own rate, so 1 is usual.
    pub speed: f32,
    /// It begins this many seconds into the clip.
    pub start: f32,
    /// It holds the last pose, and does not loop.
    pub once: bool,
}

/// What is to move a ragdoll.
#[repr(C)]
pub enum RigyardRagdollMode {
    /// The clip. One that was simulated blends back.
    Animated = 0,
    /// Drives pull it toward the clip, and its hips are held up.
    Powered = 1,
    /// Its joints follow the clip, but nothing holds it up.
    Falling = 2,
    /// Only gravity and contacts.
    Limp = 3,
}

/// Steers a character or a walker for one tick. In a tick without this it follows its route, or stands.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_drive(
    simulation: RigyardSimulation,
    character: RigyardObject,
    steering: RigyardSteering,
) -> RigyardResult {
    with_object(simulation, character, |world, character| {
        let plain = Steering::toward([steering.x, steering.z]).jumping(steering.jump);
        Ok(world.drive(character, if steering.has_facing { plain.facing(steering.facing) } else { plain })?)
    })
}

/// Puts the target of a limb or a look-at at a point, until it is moved again or released.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_aim(
    simulation: RigyardSimulation,
    limb: RigyardObject,
    target: RigyardVec3,
) -> RigyardResult {
    with_object(simulation, limb, |world, limb| Ok(world.aim(limb, target.into())?))
}

/// The same, with the rotation that a limb which orients its tip is to give it.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_aim_turned(
    simulation: RigyardSimulation,
    limb: RigyardObject,
    target: RigyardPose,
) -> RigyardResult {
    with_object(simulation, limb, |world, limb| Ok(world.aim_turned(limb, target.into())?))
}

/// Fades the weight of a limb, a look-at, feet or worn cloth over `fade` seconds. At 0 the clip shows alone.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_set_weight(
    simulation: RigyardSimulation,
    object: RigyardObject,
    weight: f32,
    fade: f32,
) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.set_weight(object, weight, fade)?))
}

/// The same for the spring chains at or under an object.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_set_spring_weight(
    simulation: RigyardSimulation,
    object: RigyardObject,
    weight: f32,
    fade: f32,
) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.set_spring_weight(object, weight, fade)?))
}

/// Gives a limb or a look-at its own target back, or a kinematic body its route.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_release(simulation: RigyardSimulation, object: RigyardObject) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.release(object)?))
}

/// Cross-fades to a clip. `model` may be an object above one, such as its character. With a null `playback` it
/// loops, after a fade of 0.2 s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_play_clip(
    simulation: RigyardSimulation,
    model: RigyardObject,
    clip: *const c_char,
    playback: *const RigyardPlayback,
) -> RigyardResult {
    with_object(simulation, model, |world, model| {
        let (clip, given) = unsafe { (text("clip", clip)?, optional("playback", playback)?) };
        let playback = given.map_or_else(Playback::default, |it| {
            let looping = Playback::default().fade(it.fade).speed(it.speed).start(it.start);
            if it.once { looping.once() } else { looping }
        });
        Ok(world.play_clip(model, clip, playback)?)
    })
}

/// Fades back to the animator's own clip, or to rest.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_stop_clip(
    simulation: RigyardSimulation,
    model: RigyardObject,
    fade: f32,
) -> RigyardResult {
    with_object(simulation, model, |world, model| Ok(world.stop_clip(model, fade)?))
}

/// Hands in the game's own pose, with a transform for each of `rigyard_bones`. Limbs still bend the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_set_pose(
    simulation: RigyardSimulation,
    model: RigyardObject,
    bones: *const RigyardBonePose,
    count: usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, poses, .. }| {
        poses.clear();
        poses.extend(
            unsafe { slice("bones", bones, count) }?
                .iter()
                .map(|&bone| rigyard_runtime::BonePose::from(bone)),
        );
        Ok(world.set_pose(world.handle_from_bits(model.bits)?, poses)?)
    })
}

/// Changes what moves a ragdoll, or for a bone its body and all that hang from it. `mode` is a `RigyardRagdollMode`.
/// A `strength` of 1 is as it was tuned, a `weight` of 1 shows all of its pose, and `fade` is in seconds.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_set_ragdoll(
    simulation: RigyardSimulation,
    object: RigyardObject,
    mode: u32,
    strength: f32,
    weight: f32,
    fade: f32,
) -> RigyardResult {
    with_object(simulation, object, |world, object| {
        let modes = [
            RagdollControl::animated(),
            RagdollControl::powered(strength),
            RagdollControl::falling(strength),
            RagdollControl::limp(),
        ];
        let control = modes
            .into_iter()
            .nth(mode as usize)
            .ok_or_else(|| Failure::bad_argument("mode", "is no RigyardRagdollMode"))?;
        Ok(world.set_ragdoll(object, control.weight(weight).fade(fade))?)
    })
}

/// Moves a kinematic body to a pose over the next tick, pushing and carrying what it meets.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_move_to(
    simulation: RigyardSimulation,
    body: RigyardObject,
    pose: RigyardPose,
) -> RigyardResult {
    with_object(simulation, body, |world, body| Ok(world.move_to(body, pose.into())?))
}

/// Gives a dynamic body, a character or a soft body an impulse, in N s.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_push(
    simulation: RigyardSimulation,
    object: RigyardObject,
    impulse: RigyardVec3,
) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.push(object, impulse.into())?))
}

/// The same at a point of the world, so that a dynamic body spins too.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_push_at(
    simulation: RigyardSimulation,
    object: RigyardObject,
    impulse: RigyardVec3,
    point: RigyardVec3,
) -> RigyardResult {
    with_object(simulation, object, |world, object| {
        Ok(world.push_at(object, impulse.into(), point.into())?)
    })
}

/// Puts a body, a character or a soft body at a place, without crossing the space between.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_teleport(
    simulation: RigyardSimulation,
    object: RigyardObject,
    position: RigyardVec3,
) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.teleport(object, position.into())?))
}

/// The same for a body or a character, with a new rotation.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_teleport_turned(
    simulation: RigyardSimulation,
    object: RigyardObject,
    pose: RigyardPose,
) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.teleport_turned(object, pose.into())?))
}

/// Takes a body, a character or a soft body out of the world where it stands, or puts it back.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_set_enabled(
    simulation: RigyardSimulation,
    object: RigyardObject,
    enabled: bool,
) -> RigyardResult {
    with_object(simulation, object, |world, object| Ok(world.set_enabled(object, enabled)?))
}

/// Moves a body, a character or a soft body to a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_set_layer(
    simulation: RigyardSimulation,
    object: RigyardObject,
    layer: *const c_char,
) -> RigyardResult {
    with_object(simulation, object, |world, object| {
        Ok(world.set_layer(object, unsafe { text("layer", layer) }?)?)
    })
}

/// Sets or clears a flag of the level's rules, as a rule would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_set_flag(
    simulation: RigyardSimulation,
    name: *const c_char,
    is_set: bool,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| {
        Ok(world.set_flag(unsafe { text("name", name) }?, is_set)?)
    })
}
