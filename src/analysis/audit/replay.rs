//! Cuts a short take out of the long route to a fault, and checks that the take ends at the same point.

use glam::Vec3;

use super::pilot::{Attempt, InputLog, Pilot, each_tick};
use super::places::{PlaceId, Places};
use super::props::{MARBLE_NAME, REPLAY_NAME, is_prop};
use crate::analysis::copies::Copies;
use crate::geometry::{Bounds, affine};
use crate::parts::*;
use crate::physics::{CharacterState, Footing};
use crate::project::{Look, Object};
use crate::sim::Scene;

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
    pub(crate) marble: Option<Marble>,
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
}

pub(crate) fn cut(pilot: &mut Pilot, places: &Places, witness: &Witness) -> Replay {
    let level = pilot.level;
    let shortened = |pilot: &mut Pilot, look_back: usize| {
        let (origin, steers) = way_there(places, witness, look_back);
        let states = pilot.follow(&mut Attempt::new(places[origin].state), steers.iter().copied());
        let latest = nearest(&states, witness.focus).saturating_sub(level.ticks(LEAD_IN) as usize);
        let firm = (0..=latest).rev().filter(|&tick| states[tick].footing == Footing::Grounded);
        let starts: Vec<_> = firm.step_by(level.ticks(LEAD_IN / 4.0) as usize).take(24).chain([0]).collect();
        starts.into_iter().find_map(|tick| {
            let from = rounded(states[tick].feet.as_vec3(), START_STEPS);
            let mut attempt = pilot.put(from).0;
            let again = pilot.follow(&mut attempt, steers[tick..].iter().copied());
            let same = attempt.state.feet.distance(states.last()?.feet) as f32 <= level.radius * SAME_END;
            // A take from the audit's own start repeats the exploration exactly, so it always serves.
            (same || (tick, origin) == (0, PlaceId::START)).then(|| {
                let mut drive = Drive::default();
                attempt.inputs.iter().for_each(|&(steer, ticks)| drive.hold(steer, ticks));
                let path = again.iter().map(|state| state.feet.as_vec3()).collect();
                let tick = nearest(&again, witness.focus).max(1) as Tick;
                Replay { from, drive, tick, path, marble: witness.marble }
            })
        })
    };
    let short = shortened(pilot, level.ticks(LOOK_BACK) as usize);
    short.or_else(|| shortened(pilot, usize::MAX)).expect("the whole way from the start always serves")
}

/// A place on the route that is at least `ticks` before both the witness's start and the route's closest
/// approach to the fault, and all the inputs from that place on.
fn way_there(places: &Places, witness: &Witness, ticks: usize) -> (PlaceId, Vec<Steer>) {
    let lineage: Vec<_> = places.lineage(witness.from).collect();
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

    /// The objects and takes that play this replay in a scene. The last object is the character. The audit
    /// left out dynamic bodies, other characters and spawned copies, so takes clear away any that are in the way.
    pub fn staged(&self, scene: &Scene, character: &Character) -> (Vec<Object>, Vec<Take>) {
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
        for collider in def.colliders.iter().filter(|collider| !collider.trigger) {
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
