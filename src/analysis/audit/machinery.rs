//! What moves in a level, and what senses the character.

use std::sync::Arc;

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::subject::{is_about_triggers, watched_by};
use crate::geometry::{Bounds, Pose, affine};
use crate::parts::{Effect, Happening, ObjectId, Recipient};
use crate::physics::character::CharacterContact;
use crate::physics::collision::Placed;
use crate::physics::{BodyIndex, ColliderIndex, CollisionWorld, CookedDef, Motion, RuleDef, route};

/// A bit for each mechanism.
pub(crate) type MechanismSet = u64;
/// A bit for each sensor that the character is in, or touches.
pub(crate) type Occupancy = u128;

/// A platform that goes round and round is tried at each of its stops, and between them every so many metres, as long
/// as that makes no more poses than this.
const POSE_SPACING: f32 = 1.0;
const MOST_POSES: usize = 8;

/// A lift, a door or a key. Its place in the list is its body's.
pub(crate) struct Mechanism {
    pub object: ObjectId,
    /// In the order of its route.
    pub poses: Vec<Pose>,
    /// The box that its colliders travel through.
    pub travel: Bounds,
    pub is_solid: bool,
    /// The sensors that ride on it.
    pub sensors: Occupancy,
}

/// The triggers of an object that a rule asks about, or the colliders whose touch one does.
pub(crate) struct Sensor {
    pub object: ObjectId,
    pub colliders: Vec<ColliderIndex>,
    pub is_trigger: bool,
    /// The box that it travels through.
    pub bounds: Bounds,
}

pub(crate) struct Machinery {
    pub mechanisms: Vec<Mechanism>,
    pub sensors: Vec<Sensor>,
    /// The sensors that always take the character elsewhere, as a kill volume does.
    pub fatal: Occupancy,
    pub ignored_sensors: usize,
}

/// The level with each mechanism standing somewhere.
pub(crate) struct Arrangement {
    /// `None` for one that is out of the world.
    pub poses: Vec<Option<Pose>>,
    /// A hash of each, which is the same for poses that rounding alone tells apart.
    pub keys: Vec<u64>,
    pub world: CollisionWorld,
}

/// The places of the bits that are set.
pub(crate) fn members(set: MechanismSet) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl Arrangement {
    pub(crate) fn new(cooked: &Arc<CookedDef>, poses: Vec<Option<Pose>>) -> Self {
        let mut world = CollisionWorld::at_start(cooked.clone());
        poses.iter().enumerate().for_each(|(body, &pose)| world.arrange(BodyIndex(body), pose));
        Self { keys: poses.iter().map(Self::key).collect(), poses, world }
    }

    pub(crate) fn key(pose: &Option<Pose>) -> u64 {
        let Some(pose) = pose else { return 0 };
        let corners =
            [Vec3::ZERO, Vec3::X, Vec3::Z].map(|corner| (*pose * corner * 200.0).round().as_i64vec3());
        xxh3_64(bytemuck::cast_slice(&corners))
    }

    /// Those that stand elsewhere in another.
    pub(crate) fn differences(&self, other: &Self) -> MechanismSet {
        let differing = self.keys.iter().zip(&other.keys).enumerate().filter(|(_, (a, b))| a != b);
        differing.map(|(at, _)| 1 << at).sum()
    }

    pub(crate) fn agrees(&self, other: &Self, on: MechanismSet) -> bool {
        members(on).all(|at| self.keys[at] == other.keys[at])
    }
}

impl Machinery {
    pub(crate) fn of(cooked: &CookedDef) -> Self {
        let def = &cooked.def;
        let mut mechanisms: Vec<_> =
            (0..def.bodies.len()).map(|body| mechanism(cooked, BodyIndex(body))).collect();
        let is_touch = |when: &Happening| {
            matches!(when, Happening::Touches(_) | Happening::PartsFrom(_) | Happening::StandsOn(_))
        };
        let (entered, touched) =
            (watched_by(&def.rules, is_about_triggers), watched_by(&def.rules, is_touch));
        let mut sensors: Vec<Sensor> = Vec::new();
        for (index, collider) in cooked.colliders().map(|index| (index, &def.colliders[index.0])) {
            let (watched, is_trigger) =
                (if collider.trigger { &entered } else { &touched }, collider.trigger);
            let Some(object) =
                [collider.object, def.owner(collider)].into_iter().find(|it| watched.contains(it))
            else {
                continue;
            };
            let own =
                collider.solid.bounds().transformed(&affine(&collider.mount.pose)).grown(collider.margin);
            let bounds = collider.mount.body.map_or(own, |body| mechanisms[body.0].travel);
            match sensors.iter_mut().find(|it| (it.object, it.is_trigger) == (object, is_trigger)) {
                Some(sensor) => {
                    sensor.colliders.push(index);
                    sensor.bounds = sensor.bounds.union(bounds);
                }
                None => sensors.push(Sensor { object, colliders: vec![index], is_trigger, bounds }),
            }
        }
        let ignored_sensors = sensors.len().saturating_sub(Occupancy::BITS as usize);
        sensors.truncate(Occupancy::BITS as usize);
        let mut fatal = 0;
        for (nth, sensor) in sensors.iter().enumerate() {
            def.colliders[sensor.colliders[0].0]
                .mount
                .body
                .inspect(|body| mechanisms[body.0].sensors |= 1 << nth);
            if sensor.is_trigger
                && def.rules.iter().any(|rule| rule.object == sensor.object && always_takes_away(rule))
            {
                fatal |= 1 << nth;
            }
        }
        Self { mechanisms, sensors, fatal, ignored_sensors }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.mechanisms.is_empty() && self.sensors.is_empty()
    }

    /// Those that can get into a box.
    pub(crate) fn near(&self, bounds: Bounds) -> MechanismSet {
        self.mechanisms
            .iter()
            .enumerate()
            .filter(|(_, it)| it.travel.overlaps(bounds))
            .map(|(at, _)| 1 << at)
            .sum()
    }

    /// What senses a character that has this shape, within these bounds, and these contacts.
    pub(crate) fn sense(
        &self,
        world: &CollisionWorld,
        body: &Placed,
        bounds: Bounds,
        contacts: &[CharacterContact],
    ) -> Occupancy {
        let senses = |sensor: &Sensor| match sensor.is_trigger {
            true => sensor.colliders.iter().any(|&it| world.is_present(it) && world.placed(it).touches(body)),
            false => contacts.iter().any(|contact| sensor.colliders.contains(&contact.collider)),
        };
        self.sensors
            .iter()
            .enumerate()
            .filter(|(_, it)| it.bounds.overlaps(bounds) && senses(it))
            .map(|(at, _)| 1 << at)
            .sum()
    }
}

fn always_takes_away(RuleDef { rule, .. }: &RuleDef) -> bool {
    let moves = |it: &crate::parts::Wire| {
        it.to == Recipient::Visitor && matches!(it.does, Effect::Respawn | Effect::Teleport(_))
    };
    rule.when == Happening::Enters(None)
        && rule.only_if.is_empty()
        && !rule.once
        && rule.then.iter().any(moves)
}

fn mechanism(cooked: &CookedDef, body: BodyIndex) -> Mechanism {
    let (def, start) = (&cooked.def, &cooked.def.bodies[body.0]);
    let kinematics = if let Motion::Kinematic(it) = &start.motion { it.clone() } else { Default::default() };
    let stops = route::stops(&start.pose, &kinematics);
    let own = || def.colliders.iter().filter(|it| it.mount.body == Some(body));
    let mut local: Bounds = own()
        .map(|it| it.solid.bounds().transformed(&affine(&def.local(&it.mount))).grown(it.margin))
        .collect();
    if let Some(turn) = kinematics.turn.as_ref().filter(|_| local.non_empty().is_some()) {
        let turned = |nth: u8| {
            glam::Affine3A::from_axis_angle(
                turn.axis.normalize_or(Vec3::Y),
                f32::from(nth) * std::f32::consts::TAU / 16.0,
            )
        };
        local = (0..16).map(|nth| local.transformed(&turned(nth))).collect();
    }
    let sent = def.rules.iter().flat_map(|rule| {
        let wires = rule.rule.wires().filter(|wire| wire.target(rule.object) == Some(start.object));
        wires.filter_map(|wire| Some(rule.place(wire.does.destination()?.at?)?.pose))
    });
    Mechanism {
        object: start.object,
        travel: stops.iter().copied().chain(sent).map(|pose| local.transformed(&affine(&pose))).collect(),
        poses: with_poses_between(&stops),
        is_solid: own().any(|it| !it.trigger),
        sensors: 0,
    }
}

fn with_poses_between(stops: &[Pose]) -> Vec<Pose> {
    let length = |leg: &[Pose]| leg[0].translation.distance(leg[1].translation);
    let spare = MOST_POSES.saturating_sub(stops.len()).max(1) as f32;
    let spacing = POSE_SPACING.max(stops.windows(2).map(length).sum::<f32>() / spare);
    let mut poses = vec![stops[0]];
    for leg in stops.windows(2) {
        let count = (length(leg) / spacing).round().max(1.0);
        let at = |share: f32| {
            Pose::from_parts(
                leg[0].translation.lerp(leg[1].translation, share),
                leg[0].rotation.slerp(leg[1].rotation, share),
            )
        };
        poses.extend((1..count as u32).map(|nth| at(nth as f32 / count)).chain([leg[1]]));
    }
    poses
}
