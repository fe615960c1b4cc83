//! Feet and look-ats that do nothing, or not as meant.

use super::Problem;
use crate::analysis::feet::describe_fault;
use crate::parts::quantity::short;
use crate::parts::{ObjectId, Part, PartKind, RootMotion};
use crate::physics::FeetDef;
use crate::sim::{RoleFault, Scene};

fn idle(
    scene: &Scene,
    kind: PartKind,
    fault: impl Fn(ObjectId) -> Option<RoleFault>,
) -> impl Iterator<Item = (ObjectId, String)> {
    let owners = scene.notable().filter(move |node| node.object.parts.iter().any(|part| part.kind() == kind));
    owners.map(|node| node.object.id).filter_map(move |id| {
        let roles = scene.lineage(id).find_map(|node| node.object.parts.iter().find_map(Part::rig));
        Some((id, describe_fault(scene, roles, fault(id)?)))
    })
}

pub(crate) fn of_look_ats(scene: &Scene, problems: &mut Vec<Problem>) {
    for (id, why) in idle(scene, PartKind::LookAt, |id| scene.look_at_fault(id)) {
        problems.push(Problem::error([id], format!("{:?} turns no head: {why}", scene.name(id))));
    }
}

pub(crate) fn of_feet(scene: &Scene, problems: &mut Vec<Problem>) {
    for (id, why) in idle(scene, PartKind::Feet, |id| scene.feet_fault(id)) {
        problems.push(Problem::error([id], format!("{:?} places no feet: {why}", scene.name(id))));
    }
    problems.extend(scene.def.feet.iter().filter_map(|feet| of_clip(scene, feet)));
}

/// A clip that leaves its character, or a stride that cannot stretch to the character's speed.
fn of_clip(scene: &Scene, feet: &FeetDef) -> Option<Problem> {
    let (def, name) = (&scene.def, scene.name(feet.model));
    let animator = def.rigs.animators.iter().find(|it| it.object == feet.model)?;
    let (settings, clip) = (&animator.settings, &animator.clip.clip);
    let clips = def.rigs.clips_in_place(scene.skeleton_under(feet.model)?);
    if settings.root_motion == RootMotion::Shown
        && clips.iter().any(|it| it.name == clip.name && it.travel().is_some())
    {
        let text = format!(
            "The clip {:?} carries {name:?} away from its object; set its animator's Root motion to In place",
            clip.name
        );
        return Some(Problem::warning([feet.model, feet.object], text));
    }
    let character = &def.character(animator.carrier?)?.settings;
    let speed = character.speed * character.route.as_ref().map_or(1.0, |route| route.pace);
    let contacts = feet.contacts(clip)?;
    let own = contacts.ground_velocity.length();
    // How far the character goes while one second of the clip plays.
    let real = settings.pace.as_ref().map_or(speed, |pace| pace.ground_speed) / settings.speed.abs();
    let longest = contacts.spans().flatten().map(|[from, to]| to - from).fold(0.0, f32::max);
    let is_torn = (real - own).abs() * longest * 0.5 > feet.settings.stretch * feet.leg_length();
    (own > 0.0 && real.is_finite() && is_torn).then(|| {
        let text = format!(
            "The clip {:?} of {name:?} was made for {} m/s, and its stride cannot stretch to {} m/s; give its \
             animator a pace with the clip's own ground speed",
            clip.name,
            short(own),
            short(real)
        );
        Problem::warning([feet.model, feet.object], text)
    })
}
