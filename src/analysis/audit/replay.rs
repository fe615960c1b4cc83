//! Cuts a short take out of the long route to a fault, and checks that the take ends at the same point.

use glam::Vec3;

use super::machinery::Arrangement;
use super::pilot::{InputLog, Pilot, each_tick};
use super::places::{PlaceId, Places};
use super::props::{MARBLE_NAME, REPLAY_NAME, is_prop};
use super::situations::SituationId;
use crate::analysis::copies::Copies;
use crate::geometry::{Bounds, affine};
use crate::parts::*;
use crate::physics::{CharacterState, Footing};
use crate::project::{Look, Object, Project};
use crate::sim::Scene;
use std::sync::Arc;

/// A take starts at least this many seconds before the fault, if the route is that long.
const LEAD_IN: f32 = 0.6;
/// A start for the take is looked for in the route's last this many seconds, and then in the whole route.
const LOOK_BACK: f32 = 6.0;
/// A start is rounded to this many steps a metre, fine enough that the character still touches its floor.
pub(crate) const START_STEPS: f64 = 1e4;
/// A shortened take must end within this many character radii of the end of the whole route.
const SAME_END: f32 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// Where the character starts, at rest.
    pub(crate) from: Vec3,
    pub drive: Drive,
    /// The tick at which the character is at the fault.
    pub tick: Tick,
    /// The character's feet at each tick.
    pub(crate) path: Vec<Vec3>,
    /// Where it takes off, each time that it jumps.
    pub(crate) jumps: Vec<Vec3>,
    pub(crate) marble: Option<Marble>,
    pub(crate) cast: Cast,
}

/// Who plays a take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cast {
    /// A new character, with whatever is loose cleared out of its way.
    Alone,
    /// A new character, in the level as it is.
    StandIn,
    /// The level's own character, in place of its own takes. `is_moved` if it is first put at the start.
    Itself { object: ObjectId, is_moved: bool },
}

/// A ball that is dropped into a crack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Marble {
    pub at: Vec3,
    pub radius: f32,
}

/// An attempt that shows a fault: the place that it starts from, and its inputs.
pub(crate) struct Witness {
    pub from: PlaceId,
    pub inputs: InputLog,
    /// Where the character's feet are at the fault.
    pub focus: Vec3,
    pub marble: Option<Marble>,
    pub arrangement: Arc<Arrangement>,
    /// Whether its take should show the whole way from the start.
    pub is_whole: bool,
    /// The only one in which it is a fault.
    pub situation: Option<SituationId>,
}

impl Witness {
    pub(crate) fn new(from: PlaceId, arrangement: &Arc<Arrangement>, inputs: InputLog, focus: Vec3) -> Self {
        Self {
            from,
            inputs,
            focus,
            marble: None,
            arrangement: arrangement.clone(),
            is_whole: false,
            situation: None,
        }
    }
}

/// The feet at each tick of the way from the start through a witness's inputs, and where the character jumps.
pub(crate) fn route(pilot: &mut Pilot, places: &Places, witness: &Witness) -> (Vec<Vec3>, Vec<Vec3>) {
    let legs =
        places.lineage(witness.from).map(|id| &places[id]).map(|it| (it.parent, &it.arrangement, &it.inputs));
    let legs: Vec<_> =
        std::iter::once((witness.from, &witness.arrangement, &witness.inputs)).chain(legs).collect();
    let (mut path, mut jumps) = (Vec::new(), Vec::new());
    for (from, arrangement, inputs) in legs.into_iter().rev() {
        let states = pilot.follow(&mut places[from].set_off(arrangement), each_tick(inputs));
        jumps.extend(take_offs(&states, each_tick(inputs)));
        path.extend(states.iter().map(|state| state.feet.as_vec3()));
    }
    (path, jumps)
}

fn take_offs(states: &[CharacterState], steers: impl Iterator<Item = Steer>) -> impl Iterator<Item = Vec3> {
    states
        .iter()
        .zip(steers)
        .filter(|(state, steer)| steer.jump && state.ground().is_some())
        .map(|(state, _)| state.feet.as_vec3())
}

/// Also says whether the take shows the fault wherever the level's lifts and doors are.
pub(crate) fn cut(pilot: &mut Pilot, places: &Places, witness: &Witness) -> (Replay, bool) {
    let level = pilot.level;
    let shortened = |pilot: &mut Pilot, look_back: usize| {
        let (origin, steers) = way_there(places, witness, look_back);
        let states = pilot.follow(&mut places[origin].set_off(&witness.arrangement), steers.iter().copied());
        let latest = nearest(&states, witness.focus).saturating_sub(level.ticks(LEAD_IN) as usize);
        let firm = (0..=latest).rev().filter(|&tick| states[tick].footing == Footing::Grounded);
        let starts: Vec<_> = firm.step_by(level.ticks(LEAD_IN / 4.0) as usize).take(24).chain([0]).collect();
        starts.into_iter().find_map(|tick| {
            let from = rounded(states[tick].feet.as_vec3(), START_STEPS);
            let mut attempt = pilot.put_in(from, &witness.arrangement).0;
            let again = pilot.follow(&mut attempt, steers[tick..].iter().copied());
            let same = attempt.state.feet.distance(states.last()?.feet) as f32 <= level.radius * SAME_END;
            // A take from the audit's own start repeats the exploration exactly, so it always serves.
            (same || (tick == 0 && (origin == PlaceId::START || !places[origin].is_repeatable))).then(|| {
                let mut drive = Drive::default();
                attempt.inputs.iter().for_each(|&(steer, ticks)| drive.hold(steer, ticks));
                let path = again.iter().map(|state| state.feet.as_vec3()).collect();
                let jumps = take_offs(&again, each_tick(&attempt.inputs)).collect();
                let tick = nearest(&again, witness.focus).max(1) as Tick;
                let has_lead_in = origin == PlaceId::START || tick >= level.ticks(LEAD_IN * 0.5);
                (
                    Replay { from, drive, tick, path, jumps, marble: witness.marble, cast: Cast::Alone },
                    attempt.near == 0 && has_lead_in,
                )
            })
        })
    };
    let short = shortened(pilot, level.ticks(LOOK_BACK) as usize);
    short.or_else(|| shortened(pilot, usize::MAX)).expect("the whole way from the start always serves")
}

/// A place on the route that is at least `ticks` before both the witness's start and the route's closest
/// approach to the fault, and all the inputs from that place on.
fn way_there(places: &Places, witness: &Witness, ticks: usize) -> (PlaceId, Vec<Steer>) {
    let mut lineage: Vec<_> = places.lineage(witness.from).collect();
    lineage.truncate(
        lineage.iter().position(|&place| !places[place].is_repeatable).map_or(usize::MAX, |at| at + 1),
    );
    let away = |at: &usize| places[lineage[*at]].feet().distance_squared(witness.focus);
    let closest = (0..lineage.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0);
    let mut gathered = 0;
    let origin = (closest..lineage.len() - 1).find(|&at| {
        let enough = gathered >= ticks;
        gathered += each_tick(&places[lineage[at]].inputs).count();
        enough
    });
    let origin = origin.unwrap_or(lineage.len() - 1);
    let logs = lineage[..origin].iter().rev().map(|&place| &places[place].inputs);
    (lineage[origin], logs.chain([&witness.inputs]).flat_map(each_tick).collect())
}

/// The first tick at which the character is within a centimetre of its closest approach to a point.
fn nearest(states: &[CharacterState], point: Vec3) -> usize {
    let away = |state: &CharacterState| state.feet.as_vec3().distance(point);
    let least = states.iter().map(away).fold(f32::MAX, f32::min);
    states.iter().position(|state| away(state) <= least + 0.01).unwrap_or(0)
}

impl Replay {
    /// The objects that an earlier take has left in a scene.
    pub(crate) fn props_in(scene: &Scene) -> Vec<ObjectId> {
        scene.project.objects.iter().map(|object| object.id).filter(|&id| is_prop(scene, id)).collect()
    }

    /// A scene's project with this replay in it, and the character that plays it.
    pub fn staged_in(&self, scene: &Scene, character: &Character) -> (Project, ObjectId) {
        let ((objects, takes), mut project) = (self.staged(scene, character), Project::clone(&scene.project));
        let player = takes.last().map_or(ObjectId::NONE, |take| take.object);
        project.objects.extend(objects.into_iter().map(Arc::new));
        project.takes = self.beside(&project.takes, takes);
        // A file can name a node of a model only through an override.
        let anchor = scene.node(player).and_then(|node| node.anchor());
        project.overrides.extend(anchor.filter(|_| scene.project.overrides.iter().all(|it| it.id != player)));
        (project, player)
    }

    /// Its own takes, after those of a project that it leaves alone.
    pub(crate) fn beside(&self, others: &[Take], own: Vec<Take>) -> Vec<Take> {
        let is_replaced =
            |take: &&Take| matches!(self.cast, Cast::Itself { object, .. } if object == take.object);
        others.iter().filter(|take| !is_replaced(take)).cloned().chain(own).collect()
    }

    /// The objects and takes that play this replay in a scene. The last take drives the character. The audit
    /// left out dynamic bodies, other characters and spawned copies, so takes clear away any that are in the way.
    pub fn staged(&self, scene: &Scene, character: &Character) -> (Vec<Object>, Vec<Take>) {
        if let Cast::Itself { object, is_moved } = self.cast {
            let inputs = is_moved
                .then(|| Input::Teleport(Teleport::to(self.from)))
                .into_iter()
                .chain([Input::Drive(self.drive.clone())]);
            return (Vec::new(), inputs.map(|input| Take { object, start: 0, input }).collect());
        }
        let id = scene.project.next_id();
        let player = Object {
            transform: Transform::at(self.from),
            look: Some(Look::Painted(Painted { colour: Colour::hex(0x9d8cff) })),
            parts: vec![Part::Character(character.clone())],
            ..Object::new(id, REPLAY_NAME)
        };
        let marble = self.marble.map(|Marble { at, radius }| {
            let ball = Collider { layer: character.layer.clone(), ..Collider::of(Shape::sphere(radius)) };
            Object {
                transform: Transform::at(at),
                look: Some(Look::Painted(Painted::default())),
                parts: vec![Part::Body(Body::Dynamic(Dynamics::default())), Part::Collider(ball)],
                ..Object::new(ObjectId(id.0 + 1), MARBLE_NAME)
            }
        });

        let room = character.shape.half_size() * 1.5 + character.skin;
        let def = &scene.def;
        let (copies, mut in_the_way) = (Copies::of(&scene.project), std::collections::BTreeSet::new());
        for collider in def.colliders.iter().filter(|collider| !collider.trigger && self.cast == Cast::Alone)
        {
            let object = match collider.mount.body.map(|body| &def.bodies[body.0]) {
                _ if collider.object.is_spawned() => collider.object.instance().root(),
                Some(body) if !super::subject::is_part_of_level(body) => body.object,
                _ => continue,
            };
            let bounds = collider.solid.bounds().transformed(&affine(&collider.mount.pose));
            let meets = |&feet: &Vec3| Bounds::around(feet + character.centre(), room).overlaps(bounds);
            in_the_way.extend(self.path.iter().any(meets).then_some(object));
        }
        let clear = |object| match copies.get(object) {
            Some(copy) => (copy.spawned < self.drive.ticks()).then_some(Take {
                object,
                start: copy.spawned,
                input: Input::Despawn,
            }),
            None => Some(Take { object, start: 0, input: Input::Disable }),
        };
        let drive = Take { object: id, start: 0, input: Input::Drive(self.drive.clone()) };
        let takes = in_the_way.into_iter().filter_map(clear).chain([drive]).collect();
        (marble.into_iter().chain([player]).collect(), takes)
    }
}
