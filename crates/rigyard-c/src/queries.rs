//! Rays, sweeps, overlaps and distances against the world as it is now.

use std::ffi::c_char;

use rigyard_runtime::{QueryFilter, QueryHit, QueryShape, Simulation};

use crate::boundary::{answer, list, optional, slice, text};
use crate::errors::{Failure, Outcome, RigyardResult};
use crate::registry::{World, with_world};
use crate::values::{RigyardObject, RigyardPose, RigyardSimulation, RigyardVec3};

/// Round ones stand along Y.
#[repr(C)]
pub enum RigyardShapeKind {
    /// Of `radius`.
    Sphere = 0,
    /// Of the full `size`.
    Box = 1,
    /// Of `radius` and `height`, which includes the caps.
    Capsule = 2,
    /// Of `radius` and `height`.
    Cylinder = 3,
    /// Of `radius` and `height`, with its tip up.
    Cone = 4,
}

/// A convex shape to query with. One whose sizes are not above zero finds nothing.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct RigyardShape {
    /// A `RigyardShapeKind`.
    pub kind: u32,
    pub radius: f32,
    pub height: f32,
    pub size: RigyardVec3,
    /// Of its centre. A zeroed rotation is none.
    pub pose: RigyardPose,
}

/// Which colliders a query sees. A zeroed one, like a null pointer, sees the solid ones of every layer.
#[repr(C)]
pub struct RigyardFilter {
    /// The names of layers to pass through.
    pub ignored_layers: *const *const c_char,
    /// How many there are.
    pub ignored_count: usize,
    /// A body or a character to pass through, with the bones that ride on it.
    pub except: RigyardObject,
    /// It finds triggers too.
    pub triggers: bool,
}

/// What a query found.
#[repr(C)]
#[derive(Default)]
pub struct RigyardHit {
    /// If it is false, the rest is zeroed.
    pub found: bool,
    /// It has the collider.
    pub object: RigyardObject,
    /// The body or character that the collider rides on, or else that object itself.
    pub body: RigyardObject,
    /// How far the cast went, or how wide the gap is. Zero if they overlap at the start.
    pub distance: f32,
    /// On the collider's surface.
    pub point: RigyardVec3,
    /// Out of that surface.
    pub normal: RigyardVec3,
}

fn shape_of(RigyardShape { kind, radius, height, size, pose }: RigyardShape) -> Outcome<QueryShape> {
    let shape = match kind {
        0 => QueryShape::sphere(radius),
        1 => QueryShape::cuboid(size.into()),
        2 => QueryShape::capsule(radius, height),
        3 => QueryShape::cylinder(radius, height),
        4 => QueryShape::cone(radius, height),
        _ => return Err(Failure::bad_argument("shape.kind", "is no RigyardShapeKind")),
    };
    let (placed, rotation): (_, [f32; 4]) = (shape.at(pose.position.into()), pose.rotation.into());
    Ok(if rotation == [0.0; 4] { placed } else { placed.turned(rotation) })
}

unsafe fn filter_of(world: &Simulation, filter: *const RigyardFilter) -> Outcome<QueryFilter> {
    let mut made = QueryFilter::default();
    let Some(given) = unsafe { optional("filter", filter) }? else { return Ok(made) };
    for &layer in unsafe { slice("filter.ignored_layers", given.ignored_layers, given.ignored_count) }? {
        made = made.ignoring(unsafe { text("filter.ignored_layers", layer) }?);
    }
    if given.except != RigyardObject::default() {
        made = made.except(world.handle_from_bits(given.except.bits)?);
    }
    Ok(if given.triggers { made.with_triggers() } else { made })
}

unsafe fn report(found: Option<QueryHit>, hit: *mut RigyardHit) -> Outcome {
    let described = |it: QueryHit| RigyardHit {
        found: true,
        object: it.handle.into(),
        body: it.body.into(),
        distance: it.distance,
        point: it.point.into(),
        normal: it.normal.into(),
    };
    unsafe { answer("hit", hit, || Ok(found.map(described).unwrap_or_default())) }
}

/// The first surface on the line from `from` to `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_cast_ray(
    simulation: RigyardSimulation,
    from: RigyardVec3,
    to: RigyardVec3,
    filter: *const RigyardFilter,
    hit: *mut RigyardHit,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        report(world.cast_ray(from.into(), to.into(), &filter_of(world, filter)?), hit)
    })
}

/// The first surface that a shape meets as its centre moves to `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_sweep(
    simulation: RigyardSimulation,
    shape: RigyardShape,
    to: RigyardVec3,
    filter: *const RigyardFilter,
    hit: *mut RigyardHit,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        report(world.sweep(&shape_of(shape)?, to.into(), &filter_of(world, filter)?), hit)
    })
}

/// The nearest surface to a shape, within `range`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_closest(
    simulation: RigyardSimulation,
    shape: RigyardShape,
    range: f32,
    filter: *const RigyardFilter,
    hit: *mut RigyardHit,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        report(world.closest(&shape_of(shape)?, range, &filter_of(world, filter)?), hit)
    })
}

/// Lists the objects with a collider that a shape overlaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_overlap(
    simulation: RigyardSimulation,
    shape: RigyardShape,
    filter: *const RigyardFilter,
    buffer: *mut RigyardObject,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, .. }| unsafe {
        let found = world.overlap_handles(&shape_of(shape)?, &filter_of(world, filter)?);
        list(found.into_iter().map(Into::into), buffer, capacity, count)
    })
}
