//! Watches soft bodies for what a run should never do.

use glam::Vec3;

use super::SoftState;
use super::instance::SoftInstance;
use crate::collision::Placed;
use crate::def::soft_mesh::net::{Stick, StickKind};
use crate::parts::Tick;
use crate::{Cause, ColliderIndex, CollisionWorld, Incident, IncidentKind};

/// An edge that is longer by this share is reported at once, however soft it is meant to be.
const WILD_STRAIN: f32 = 2.0;
/// From this share on it is reported if that lasts, and it is too stiff to have been meant to.
const HIGH_STRAIN: f32 = 0.5;
/// In seconds. A whip or a blow is over sooner.
const LASTING: f32 = 0.5;
/// An edge is too stiff for its strain if that would take a force which gives the whole body this acceleration,
/// in m/s². It is above that of a grab.
const ABSURD_ACCELERATION: f32 = 200.0;
/// A dynamic body is blamed for its weight if it has this many times the soft body's mass.
const HEAVY: f32 = 10.0;
/// A body has sunk into a collider if half of about this many of its free points are in there.
const SAMPLES: usize = 8;

/// What has gone wrong with a body in the tick that has left it in `state`. Each kind is reported once.
pub(super) fn look_at(
    body: &mut SoftInstance,
    state: &SoftState,
    world: &CollisionWorld,
    tick: Tick,
) -> impl Iterator<Item = Incident> {
    [stretch(body, state, world, tick), sinking(body, world, tick)].into_iter().flatten()
}

fn sinking(body: &mut SoftInstance, world: &CollisionWorld, tick: Tick) -> Option<Incident> {
    let (def, seconds) = (&world.cooked().def, std::mem::take(&mut body.watch.sinking.seconds));
    let (soft, inv_mass) = (&def.soft_bodies[body.index], &body.constraints.inv_mass);
    let free = inv_mass.len() - body.constraints.kinematic.len();
    // What is inside is being pushed out, and so is in contact.
    if body.watch.sinking.is_reported || body.contacts == 0 || (body.contacts as usize) * 4 < free {
        return None;
    }
    let points = body.positions.iter().zip(inv_mass).filter(|(_, inv_mass)| **inv_mass > 0.0);
    let samples = points.map(|(&at, _)| body.origin + at).step_by(free.div_ceil(SAMPLES));
    let holds = |&collider: &ColliderIndex| {
        let Placed { shape, pose, .. } = world.placed(collider);
        let inside = samples.clone().filter(|&place| shape.contains_point(&pose, place));
        shape.is_convex() && inside.count() * 2 >= samples.clone().count()
    };
    let near = world.near(body.bounds()).filter(|&it| body.meets(world, it) && !soft.is_worn_over(def, it));
    let other = def.owner(&def.colliders[near.filter(holds).min_by_key(|&it| def.collider_rank(it))?.0]);
    body.watch.sinking.seconds = seconds + def.settings.dt();
    body.watch.sinking.is_reported = body.watch.sinking.seconds >= LASTING;
    let (object, kind) = (soft.object, IncidentKind::SankInto { other });
    body.watch.sinking.is_reported.then_some(Incident {
        tick,
        object,
        kind,
        cause: Cause::Overlap([object, other]),
    })
}

fn stretch(
    body: &mut SoftInstance,
    state: &SoftState,
    world: &CollisionWorld,
    tick: Tick,
) -> Option<Incident> {
    let def = &world.cooked().def;
    let soft = &def.soft_bodies[body.index];
    let stretched_for = std::mem::take(&mut body.watch.stretch.seconds);
    if state.greatest_strain < HIGH_STRAIN || body.watch.stretch.is_reported {
        return None;
    }
    let edges = body.constraints.net.sticks.iter().filter(|stick| stick.kind == StickKind::Edge);
    let (&edge, strain) = edges.map(|edge| (edge, body.strain(edge))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let force = strain * edge.length / edge.compliance;
    if strain >= HIGH_STRAIN && force > soft.settings().mass * ABSURD_ACCELERATION {
        body.watch.stretch.seconds = stretched_for + def.settings.dt();
    }
    body.watch.stretch.is_reported = strain >= WILD_STRAIN || body.watch.stretch.seconds >= LASTING;
    body.watch.stretch.is_reported.then(|| Incident {
        tick,
        object: soft.object,
        kind: IncidentKind::Overstretched { strain },
        cause: cause_of_stretch(body, &edge, world),
    })
}

/// Blames the collider that the edge is deepest in, or else lies against.
fn cause_of_stretch(body: &SoftInstance, edge: &Stick, world: &CollisionWorld) -> Cause {
    let (cooked, def) = (world.cooked(), &world.cooked().def);
    let soft = &def.soft_bodies[body.index];
    let range = soft.settings().thickness * 2.0;
    let [a, b] = edge.ends.map(|end| body.origin + body.positions[end as usize]);
    let gap = |collider| {
        let gap_at =
            |place: Vec3| Some(Placed::point(place).nearest(&world.placed(collider), range)?.distance);
        let least = [a, a.midpoint(b), b].into_iter().filter_map(gap_at).reduce(f32::min)?;
        Some((least, def.collider_rank(collider)))
    };
    let near = world.near(crate::geometry::Bounds::of([a, b]).grown(range));
    let gaps = near.filter(|&collider| body.meets(world, collider)).filter_map(gap);
    let Some((_, (_, collider))) = gaps.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) else {
        return Cause::Pulled;
    };
    let collider = &def.colliders[collider.0];
    let is_heavy = |&other: &_| cooked.mass(other) > soft.settings().mass * HEAVY;
    match collider.mount.body.filter(|&other| def.is_dynamic(Some(other))).filter(is_heavy) {
        Some(_) => Cause::Load(def.owner(collider)),
        None => Cause::Caught(collider.object),
    }
}
