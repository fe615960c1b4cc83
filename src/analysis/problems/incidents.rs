//! What went wrong in the solvers during a run, as problems.

use std::collections::{BTreeSet, HashSet};
use std::mem::discriminant;

use super::{Fix, Problem};
use crate::analysis::copies::Copies;
use crate::parts::{ObjectId, quantity};
use crate::physics::{Cause, CookedDef, Incident, IncidentKind, Motion, WorldDef};
use crate::sim::Scene;

/// The ratio of masses that a fix leaves.
const SOUND_MASS_RATIO: f32 = 20.0;
/// In metres. A joint with a smaller gap is said to have bent.
const NOTABLE_GAP: f32 = 0.005;

/// Of the copies of a prefab that went wrong in the same way, the first speaks for the rest.
pub(super) fn find(scene: &Scene, cooked: &CookedDef, incidents: &[Incident]) -> Vec<Problem> {
    let (copies, mut said) = (Copies::of(&scene.project), HashSet::new());
    let firsts =
        incidents.iter().filter(|it| said.insert((copies.original(it.object), discriminant(&it.kind))));
    firsts.map(|incident| describe(scene, cooked, incident)).collect()
}

fn describe(scene: &Scene, cooked: &CookedDef, incident: &Incident) -> Problem {
    let &Incident { tick, object, kind, cause } = incident;
    let name = scene.name(object);
    let (what, other) = match kind {
        IncidentKind::JointOpened { to, gap, bend } => {
            let far = to.map_or("the level".to_owned(), |to| format!("{:?}", scene.name(to)));
            let how = match gap > NOTABLE_GAP {
                true => format!("came {:.0} mm apart", gap * 1000.0),
                false => format!("bent by {:.0}°", bend.to_degrees()),
            };
            (format!("The joint of {name:?} to {far} {how}"), to)
        }
        IncidentKind::GainedEnergy { joules } => {
            (format!("{name:?} gained {joules:.1} J from nowhere"), None)
        }
        IncidentKind::PassedThrough { other } => {
            (format!("{name:?} passed through {:?}", scene.name(other)), Some(other))
        }
        IncidentKind::SankInto { other } => {
            (format!("{name:?} was stuck inside {:?}", scene.name(other)), Some(other))
        }
        IncidentKind::EndlessLoop => (format!("A rule of {name:?} was switched off"), None),
        IncidentKind::TeleportRefused => (format!("{name:?} was not teleported"), None),
        IncidentKind::Overstretched { strain } => {
            (format!("{name:?} was stretched by {:.0}%", strain * 100.0), None)
        }
    };
    let (why, fix) = explain(scene, cooked, incident, other);
    let blamed = match cause {
        Cause::Unstoppable(other) | Cause::Weight(other) | Cause::Caught(other) | Cause::Load(other) => {
            Some(other)
        }
        _ => None,
    };
    let objects = [Some(object), other, blamed.filter(|&it| Some(it) != other && it != object)];
    let problem = Problem::warning(objects.into_iter().flatten(), format!("{what} at tick {tick}: {why}"));
    Problem { tick: Some(tick), fix, ..problem }
}

/// The likely cause, with what to do about it if no edit is offered.
fn explain(
    scene: &Scene,
    cooked: &CookedDef,
    incident: &Incident,
    other: Option<ObjectId>,
) -> (String, Option<Fix>) {
    let (object, def) = (incident.object, &cooked.def);
    let ticks_for = |least: f32| {
        let rate = def.settings.tick_rate.saturating_mul((least * def.settings.dt()).ceil().max(2.0) as u32);
        (rate as f32 <= quantity::TICK_RATE.max).then_some(Fix::SetTickRate { rate })
    };
    let mass = |object| cooked.body_of(object).map_or(0.0, |body| cooked.mass(body));
    match incident.cause {
        _ if incident.kind == IncidentKind::EndlessLoop => (
format!("it is in a loop, in which rules set each other off {} times with no delay; give one of them a delay", crate::physics::MAX_CHAIN),
None,
),
_ if incident.kind == IncidentKind::TeleportRefused => (
            "a joint ties it to something that stays; teleport that instead, or make the joint a spring"
                .to_owned(),
            None,
        ),
        Cause::Speed(fast, speed) => {
            let is_swept = |object| {
                let motion = cooked.body_of(object).map(|body| &def.bodies[body.0].motion);
                matches!(motion, Some(Motion::Dynamic(dynamics)) if dynamics.continuous)
            };
            let hit_a_body = matches!(incident.kind, IncidentKind::PassedThrough { other } if cooked.body_of(other).is_some());
            let can_sweep = hit_a_body
                && def.is_dynamic(cooked.body_of(fast))
                && !is_swept(object)
                && !other.is_some_and(is_swept);
            // What moves by less than its half thickness in a tick is always found touching.
            let is_joint = matches!(incident.kind, IncidentKind::JointOpened { .. });
            let least_rate = if is_joint { 0.0 } else { speed / half_thickness(cooked, object) };
            let fix =
                if can_sweep { Some(Fix::MakeContinuous { object: fast }) } else { ticks_for(least_rate) };
            let advice = if fix.is_some() { "" } else { "; slow it down, or make it thicker" };
            (format!("{speed:.0} m/s is too fast for one tick{advice}"), fix)
        }
        Cause::Unstoppable(mover) => (
            format!(
                "{:?} forced it, and nothing stops that; give it room, or another route",
                scene.name(mover)
            ),
            None,
        ),
        Cause::Weight(heavy) => {
            let sound = format!("{:.1e}", mass(heavy) / SOUND_MASS_RATIO).parse().unwrap_or(1.0);
            let light: Vec<_> =
                joined_with(cooked, object).into_iter().filter(|&it| mass(it) < sound).collect();
            let ratio = mass(heavy) / light.iter().map(|&it| mass(it)).fold(mass(object), f32::min);
            let why = format!("{:?} is {ratio:.0} times the mass of what bears it", scene.name(heavy));
            (why, (!light.is_empty()).then_some(Fix::SetMasses { objects: light, mass: sound }))
        }
        Cause::Overlap(pair) => {
            let ([first, second], fix) = (pair.map(|object| scene.name(object)), stop_colliding(def, pair));
            let advice =
                if fix.is_some() { "" } else { "; part them, or put them on layers that do not meet" };
            (format!("{first:?} and {second:?} are held inside each other{advice}"), fix)
        }
        Cause::Joints => (
            "its joints are asked for more than they can do; look for two that disagree, or an extreme force"
                .to_owned(),
            None,
        ),
        Cause::Caught(other) => (
            format!(
                "it is caught on {:?}; keep its pins clear of that, or put the two on layers that do not meet",
                scene.name(other)
            ),
            None,
        ),
        Cause::Load(heavy) => {
            (format!("{:?} is too heavy for it; give it more mass, or more substeps", scene.name(heavy)), None)
        }
        Cause::Pulled => (
            "it is pulled harder than it can bear; look for pins that move apart, or give it tethers or more substeps"
                .to_owned(),
            None,
        ),
        Cause::Unknown => ("too much happened within one tick".to_owned(), ticks_for(0.0)),
    }
}

/// Of a body's thinnest collider.
fn half_thickness(cooked: &CookedDef, object: ObjectId) -> f32 {
    let own = cooked.colliders().filter(|it| cooked.def.owner(&cooked.def.colliders[it.0]) == object);
    own.map(|it| cooked.shape(it).compute_local_aabb().half_extents().min_element()).fold(f32::MAX, f32::min)
}

/// A dynamic body, and those that joints tie it to, however far along.
fn joined_with(cooked: &CookedDef, object: ObjectId) -> BTreeSet<ObjectId> {
    let def = &cooked.def;
    let (mut open, mut found): (Vec<_>, _) = (cooked.body_of(object).into_iter().collect(), BTreeSet::new());
    while let Some(body) = open.pop() {
        if def.is_dynamic(Some(body)) && found.insert(def.bodies[body.0].object) {
            let ends = def.joints.iter().map(|joint| [joint.near.body, joint.far.body]);
            open.extend(ends.filter(|ends| ends.contains(&Some(body))).flatten().flatten());
        }
    }
    found
}

/// For two bodies that a joint holds together, and lets collide.
pub(super) fn stop_colliding(def: &WorldDef, pair: [ObjectId; 2]) -> Option<Fix> {
    let between = def.joints.iter().filter(|joint| joint.collide).find(|joint| {
        let ends = [joint.near.body, joint.far.body].map(|body| body.map(|body| def.bodies[body.0].object));
        pair.iter().all(|&object| ends.contains(&Some(object)))
    });
    between.map(|joint| Fix::StopColliding { object: joint.object, nth: joint.nth })
}
