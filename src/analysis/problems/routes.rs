//! Characters that do not get along their routes.

use glam::{Vec3, Vec3Swizzles};

use super::Problem;
use crate::parts::ObjectId;
use crate::physics::navigation::WayStatus;
use crate::physics::ragdoll::RagdollStatus;
use crate::physics::{BodyIndex, CharacterState, Frame, WorldDef};
use crate::sim::{Recording, Scene};

/// A route is stuck once its character has got no farther for this many seconds; or for longer, if it is waiting for a
/// door, a lift or another body.
const STUCK: f32 = 3.0;
const KEPT_WAITING: f32 = 20.0;

pub(super) fn stuck(scene: &Scene, def: &WorldDef, recording: &Recording) -> Vec<Problem> {
    let Some(frame) = recording.last_frame() else { return Vec::new() };
    frame
        .characters
        .iter()
        .filter_map(|(body, state)| of_character(scene, def, recording, frame, *body, state))
        .collect()
}

fn of_character(
    scene: &Scene,
    def: &WorldDef,
    recording: &Recording,
    frame: &Frame,
    body: BodyIndex,
    state: &CharacterState,
) -> Option<Problem> {
    let (own, route) = (&def.bodies[body.0], def.character(body)?.settings.route.as_ref()?);
    let ragdoll = def.ragdolls.iter().position(|it| it.object == own.object);
    let is_down =
        ragdoll.and_then(|row| frame.ragdolls.get(row)).is_some_and(|it| it.status == RagdollStatus::Limp);
    let place = state.patrol.place(route).filter(|_| frame.bodies[body.0].in_world() && !is_down)?;
    let (name, seconds) = (scene.name(own.object), def.settings.seconds(state.patrol.stalled));
    let stop = if place == 0 { "its start".to_owned() } else { format!("waypoint {place}") };
    let point = own.pose * place.checked_sub(1).map_or(Vec3::ZERO, |at| route.waypoints[at]);
    let short = point.xz().distance(state.feet.as_vec3().xz());
    let (other, text) = match frame.way(body).map(|way| way.status) {
        Some(WayStatus::NoWay) => (
            None,
            format!(
                "{name:?} finds no way to {stop}, at {point:.1}; move that onto a floor that it can get to"
            ),
        ),
        Some(WayStatus::Waiting(other)) if seconds >= KEPT_WAITING => (
            Some(other),
            format!(
                "{name:?} is stuck on its way to {stop}: it has waited {seconds:.0} s for {:?}",
                scene.name(other)
            ),
        ),
        Some(WayStatus::Waiting(_)) => return None,
        Some(_) if seconds < KEPT_WAITING => return None,
        Some(_) => (None, format!("{name:?} is stuck on its route, {short:.1} m short of {stop}")),
        None if seconds < STUCK => return None,
        None => {
            let blocker = blocker(def, recording, own.object, state);
            let against = blocker.map_or(String::new(), |it| format!(" against {:?}", scene.name(it)));
            (
                blocker,
                format!(
                    "{name:?} is stuck on its route{against}, {short:.1} m short of {stop}; switch on Find way, or add a waypoint"
                ),
            )
        }
    };
    let problem = Problem::warning(std::iter::once(own.object).chain(other), text);
    Some(Problem { tick: Some(frame.tick.saturating_sub(state.patrol.stalled)), ..problem })
}

/// What a character last ran into and still touches, but for its floor.
fn blocker(
    def: &WorldDef,
    recording: &Recording,
    object: ObjectId,
    state: &CharacterState,
) -> Option<ObjectId> {
    let mut touching = Vec::new();
    for event in
        recording.events().filter(|event| event.kind.is_collision() && [event.a, event.b].contains(&object))
    {
        let other = if event.a == object { event.b } else { event.a };
        touching.retain(|&it| it != other);
        touching.extend((event.kind == crate::physics::EventKind::CollisionEnter).then_some(other));
    }
    let floor = state.floor.map(|floor| def.owner(&def.colliders[floor.collider.0]));
    touching.into_iter().rfind(|&it| Some(it) != floor)
}
