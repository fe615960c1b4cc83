//! Problems that show once a world is built or run.

use std::collections::{BTreeMap, BTreeSet};

use super::problem::once_per_prefab;
use super::{Fix, Problem};
use crate::parts::rounded;
use crate::physics::collision::Touch;
use crate::physics::{BodyIndex, Cause, ColliderIndex, CollisionWorld, CookedDef, Footing, Status};
use crate::sim::{Recording, Scene};

/// Shallower overlaps, in metres, are pushed apart without a visible jump.
const OVERLAP_DEPTH: f32 = 0.01;
/// Beyond this ratio of masses the lighter body is squashed.
const MASS_RATIO: f32 = 100.0;
/// The ratio that a fix brings it to.
const SOUND_MASS_RATIO: f32 = 20.0;
/// A body this many metres below or above the whole level has left it.
const WORLD_MARGIN: f32 = 20.0;
const SKY_MARGIN: f32 = 500.0;

/// `world` is at tick 0.
pub fn at_start(scene: &Scene, world: &CollisionWorld) -> Vec<Problem> {
    let (cooked, def) = (world.cooked(), &world.cooked().def);
    let mut problems = Vec::new();
    let shapeless = (0..def.colliders.len()).filter(|&index| !cooked.has_shape(ColliderIndex(index)));
    for object in shapeless.map(|index| def.colliders[index].object).collect::<BTreeSet<_>>() {
        problems.push(Problem::error(
            [object],
            format!(
                "A collider of {:?} has no extent, or one of a million kilometres, so it touches nothing",
                scene.name(object)
            ),
        ));
    }

    let mut deepest = BTreeMap::<_, Touch>::new();
    let solid = |collider: &ColliderIndex| !def.colliders[collider.0].trigger;
    let is_loose =
        |it: &ColliderIndex| def.is_dynamic(def.colliders[it.0].mount.body) && world.is_present(*it);
    // A ragdoll is eased out of what its clip starts it in.
    let is_ragdoll = |it: &ColliderIndex| {
        def.colliders[it.0].mount.body.is_some_and(|it| def.bodies[it.0].ragdoll.is_some())
    };
    for a in cooked.colliders().filter(solid).filter(is_loose).filter(|it| !is_ragdoll(it)) {
        for b in world.near(world.bounds(a)).filter(solid) {
            let (first, second) = (&def.colliders[a.0], &def.colliders[b.0]);
            let (body, other) = (first.mount.body, second.mount.body);
            // Of two dynamic bodies, the later is the one to move.
            let counted = def.is_dynamic(other) && other >= body && !is_ragdoll(&b);
            if counted
                || def.actor_parts([a, b])
                || !def.layers_meet(first.layer, second.layer)
                || def.joint_parting([a, b]).is_some()
            {
                continue;
            }
            let Some(touch) =
                world.placed(a).gap(&world.placed(b), 0.0).filter(|t| t.distance < -OVERLAP_DEPTH)
            else {
                continue;
            };
            let worst = deepest.entry([def.owner(first), def.owner(second)]).or_insert(touch);
            if touch.distance < worst.distance {
                *worst = touch;
            }
        }
    }
    problems.extend(deepest.into_iter().map(|([a, b], touch)| {
        let depth = -touch.distance;
        let joined = super::incidents::stop_colliding(def, [a, b]);
        let outcome = if joined.is_some() { "fight their joint" } else { "jump out" };
        let text = format!(
            "{:?} starts {:.0} cm inside {:?}, and will {outcome}",
            scene.name(a),
            depth * 100.0,
            scene.name(b)
        );
        Problem::warning([a, b], text).fixed_by(
            joined.unwrap_or(Fix::Separate { object: a, by: rounded(touch.normal * (depth + 0.001), 1e4) }),
        )
    }));
    let softs = &def.soft_bodies[def.level_rows().soft_bodies];
    problems.extend(softs.iter().filter_map(|soft| super::softs::caught(scene, world, soft)));
    once_per_prefab(scene, problems)
}

pub fn during_run(scene: &Scene, cooked: &CookedDef, recording: &Recording) -> Vec<Problem> {
    let def = &cooked.def;
    let mut problems = super::incidents::find(scene, cooked, recording.incidents());
    problems.extend(once_per_prefab(scene, mass_ratios(scene, cooked, recording)));
    problems.extend(
        recording.last_frame().into_iter().flat_map(|frame| super::walkers::stopped(scene, def, frame)),
    );

    // A walker that is stopped has said why.
    let is_new = |stuck: &Problem| problems.iter().all(|it| it.objects.first() != stuck.objects.first());
    let stuck: Vec<_> = super::routes::stuck(scene, def, recording).into_iter().filter(is_new).collect();
    problems.extend(stuck);
    for (body, _) in recording
        .last_frame()
        .into_iter()
        .flat_map(|frame| &frame.characters)
        .filter(|(_, it)| it.footing == Footing::Stuck)
    {
        let object = def.bodies[body.0].object;
        let text = format!(
            "{:?} is stuck, with no room to get out; move it, or make it smaller",
            scene.name(object)
        );
        problems.push(Problem::warning([object], text));
    }
    for (object, state) in recording.last_frame().into_iter().flat_map(|frame| scene.movers(frame)) {
        let (name, height) = (scene.name(object), state.pose.translation.y);
        let text = match cooked.level_bounds() {
            _ if state.status == Status::Frozen => {
                format!(
                    "{name:?} was frozen when its numbers stopped being finite; look for an extreme size, mass or force"
                )
            }
            Some(level) if height < level.min.y - WORLD_MARGIN => {
                format!(
                    "{name:?} left the world: it fell past the bottom of the level; follow its trail to the gap"
                )
            }
            Some(level) if height > level.max.y + SKY_MARGIN => {
                format!("{name:?} left the world: it rose far above the level")
            }
            _ => continue,
        };
        problems.push(Problem::warning([object], text));
    }
    problems
}

/// Bodies of very different mass that have touched. Joined ones are given the substeps that they need.
fn mass_ratios(scene: &Scene, cooked: &CookedDef, recording: &Recording) -> Vec<Problem> {
    let def = &cooked.def;
    let masses = (0..def.bodies.len()).map(|body| cooked.mass(BodyIndex(body))).filter(|&mass| mass > 0.0);
    if masses.clone().fold(0.0, f32::max) <= masses.fold(f32::MAX, f32::min) * MASS_RATIO {
        return Vec::new();
    }
    let joined = def.joints.iter().flat_map(|joint| [joint.near.body, joint.far.body]).flatten();
    // What has been crushed is reported as that.
    let crushed = recording.incidents().iter().filter(|incident| matches!(incident.cause, Cause::Weight(_)));
    let exempt: BTreeSet<_> =
        joined.chain(crushed.filter_map(|incident| cooked.body_of(incident.object))).collect();
    let collisions = recording.events().filter(|event| event.kind.is_collision());
    let touched = collisions.filter_map(|event| cooked.body_of(event.a).zip(cooked.body_of(event.b)));
    let mut heaviest = BTreeMap::new();
    for (light, heavy) in
        touched.flat_map(|(a, b)| [(a, b), (b, a)]).filter(|(light, _)| !exempt.contains(light))
    {
        if cooked.mass(light) > 0.0 && cooked.mass(heavy) > cooked.mass(light) * MASS_RATIO {
            let known = heaviest.entry(light).or_insert(heavy);
            *known = if cooked.mass(heavy) > cooked.mass(*known) { heavy } else { *known };
        }
    }
    let problem = |(light, heavy): (BodyIndex, BodyIndex)| {
        let (object, other) = (def.bodies[light.0].object, def.bodies[heavy.0].object);
        let ratio = cooked.mass(heavy) / cooked.mass(light);
        let text = format!(
            "{:?} meets {:?}, which is {ratio:.0} times its mass and can crush it",
            scene.name(object),
            scene.name(other)
        );
        let mass = format!("{:.1e}", cooked.mass(heavy) / SOUND_MASS_RATIO).parse().unwrap_or(1.0);
        Problem::warning([object, other], text).fixed_by(Fix::SetMass { object, mass })
    };
    heaviest.into_iter().map(problem).collect()
}
