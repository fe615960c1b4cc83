//! What a game reads after a step.

use std::ffi::c_char;

use rigyard_runtime::{ContactPoint, EventKind, ObjectStatus, TickEvent};

use crate::boundary::{answer, list, text, write_text};
use crate::errors::RigyardResult;
use crate::registry::{World, with_object, with_world};
use crate::values::{RigyardObject, RigyardPose, RigyardSimulation, RigyardVec3};

/// An object that can move, at the current tick.
#[repr(C)]
pub struct RigyardState {
    /// Of its origin. A soft body is given by its centre of mass, and never turns.
    pub pose: RigyardPose,
    /// Of its centre of mass.
    pub velocity: RigyardVec3,
    /// In the world's axes.
    pub angular_velocity: RigyardVec3,
    /// How many points it touches others at.
    pub contacts: u32,
    /// It has come to rest, and is not being simulated.
    pub asleep: bool,
}

/// What happened between two objects.
#[repr(C)]
pub enum RigyardEventKind {
    /// A kind that this header has no name for.
    Other = 0,
    /// They began to touch.
    CollisionEnter = 1,
    /// They stopped touching.
    CollisionExit = 2,
    /// `b` entered a trigger of `a`.
    TriggerEnter = 3,
    /// `b` left the triggers of `a`.
    TriggerExit = 4,
    /// A joint of `a` broke. `b` is what it was tied to, or `a` again if that was the world.
    JointBreak = 5,
    /// A rule of `a` sent a command to `b`.
    WireFired = 6,
    /// `b` finished the level at the goal `a`.
    Finish = 7,
}

/// Something that the last step made happen.
#[repr(C)]
pub struct RigyardEvent {
    /// What it was.
    pub kind: RigyardEventKind,
    /// The trigger, the joint's object, or a dynamic body or else a character of the collision.
    pub a: RigyardObject,
    /// The other object. In an exit, either may just have been despawned.
    pub b: RigyardObject,
}

/// A point at which two objects touch.
#[repr(C)]
pub struct RigyardContact {
    /// A dynamic body or a character.
    pub a: RigyardObject,
    /// The other body, or the object with the collider if that is on no body.
    pub b: RigyardObject,
    /// In the world.
    pub point: RigyardVec3,
    /// The way that `a` is pushed.
    pub normal: RigyardVec3,
    /// How far they overlap.
    pub depth: f32,
    /// In N s. Zero for the contacts of a character's own move.
    pub impulse: f32,
}

fn event(TickEvent { kind, a, b, .. }: TickEvent) -> RigyardEvent {
    let kind = match kind {
        EventKind::CollisionEnter => RigyardEventKind::CollisionEnter,
        EventKind::CollisionExit => RigyardEventKind::CollisionExit,
        EventKind::TriggerEnter => RigyardEventKind::TriggerEnter,
        EventKind::TriggerExit => RigyardEventKind::TriggerExit,
        EventKind::JointBreak => RigyardEventKind::JointBreak,
        EventKind::WireFired => RigyardEventKind::WireFired,
        EventKind::Finish => RigyardEventKind::Finish,
        _ => RigyardEventKind::Other,
    };
    RigyardEvent { kind, a: a.into(), b: b.into() }
}

fn contact(ContactPoint { a, b, point, normal, depth, impulse, .. }: ContactPoint) -> RigyardContact {
    RigyardContact { a: a.into(), b: b.into(), point: point.into(), normal: normal.into(), depth, impulse }
}

/// Lists everything that can move: bodies, characters and soft bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_objects(
    simulation: RigyardSimulation,
    buffer: *mut RigyardObject,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        list(world.object_handles().map(Into::into), buffer, capacity, count)
    })
}

/// The state of one of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_state(
    simulation: RigyardSimulation,
    object: RigyardObject,
    state: *mut RigyardState,
) -> RigyardResult {
    with_object(simulation, object, |world, object| {
        let now = world.state(object)?;
        let described = RigyardState {
            pose: RigyardPose { position: now.position.into(), rotation: now.rotation.into() },
            velocity: now.velocity.into(),
            angular_velocity: now.angular_velocity.into(),
            contacts: now.contacts,
            asleep: now.asleep,
        };
        unsafe { answer("state", state, || Ok(described)) }
    })
}

/// How an object is doing, as the words that a project's checks use, with a space between: "awake grounded".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_statuses(
    simulation: RigyardSimulation,
    object: RigyardObject,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> RigyardResult {
    with_object(simulation, object, |world, object| {
        let words: Vec<_> = world.statuses(object)?.map(ObjectStatus::key).collect();
        unsafe { write_text(&words.join(" "), buffer, capacity, length) }
    })
}

/// One of the numbers that the editor plots, by its CSV column, such as "tip_error". NaN while it has no value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_signal(
    simulation: RigyardSimulation,
    object: RigyardObject,
    key: *const c_char,
    value: *mut f32,
) -> RigyardResult {
    with_object(simulation, object, |world, object| unsafe {
        answer("value", value, || Ok(world.signal(object, text("key", key)?)?.unwrap_or(f32::NAN)))
    })
}

/// Lists the events of the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_tick_events(
    simulation: RigyardSimulation,
    buffer: *mut RigyardEvent,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        list(world.tick_events().map(event), buffer, capacity, count)
    })
}

/// Lists every point at which a dynamic body or a character touches something.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_contacts(
    simulation: RigyardSimulation,
    buffer: *mut RigyardContact,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        list(world.contacts().map(contact), buffer, capacity, count)
    })
}

/// The names of the flags that are set, each with a newline after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_flags(
    simulation: RigyardSimulation,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| {
        let names: String = world.flags().flat_map(|name| [name, "\n"]).collect();
        unsafe { write_text(&names, buffer, capacity, length) }
    })
}
