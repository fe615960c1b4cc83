//! One tick of a rig's foot placement.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use super::foot::{Foot, Phase};
use super::foothold::Scout;
use super::ground::{Ground, Patch, Piece};
use super::hips::{self, Foresight, Hips};
use super::moment::{Beat, Moment, Schedule};
use super::place::yaw_of;
use super::posing::Posing;
use super::report::{FeetReport, FootReport};
use crate::collision::{CollisionWorld, Filter};
use crate::def::feet::{ClipContacts, Sole};
use crate::geometry::{PortableMath, Pose, affine, wrapped_angle};
use crate::skeleton::Playing;
use crate::{BodyState, BoneRef, CharacterState, ColliderIndex, FeetDef, Footing};

/// The velocity and the clip's rate are smoothed over this many seconds. Too low and footholds waver on stairs;
/// too high and feet land where the character was going.
const SMOOTHING: f32 = 0.12;
/// A clip that plays at less than this share of its own rate counts as playing at it.
const SLOWEST: f32 = 0.02;
/// A carrier whose up has less of Y than this has fallen over.
const UPRIGHT: f32 = 0.8;
/// A foot that its leg leaves this share of its length from its place is out of reach.
const OUT_OF_REACH: f32 = 0.004;
/// Feet step onto what is this many times as high as their character does, since it climbs at an angle.
const ABOVE_STEP: f32 = 1.25;
/// A character that leaves its floor faster than this many m/s has jumped.
const TAKE_OFF: f32 = 0.3;

pub(crate) struct FeetInput<'a> {
    pub world: &'a CollisionWorld,
    /// Each body as the tick began.
    pub before: &'a [BodyState],
    pub carrier: Pose,
    pub character: Option<&'a CharacterState>,
    pub playing: Option<Playing<'a>>,
    /// The rig's bones as the clips have them, on the carrier.
    pub bones: &'a [Affine3A],
    pub weight: f32,
}

/// Working memory. It holds nothing between rigs.
#[derive(Clone, Default)]
pub(crate) struct FeetScratch {
    patch: Patch,
    pieces: Vec<Piece>,
    foresights: Vec<Foresight>,
}

#[derive(Clone, Default)]
pub(crate) struct FeetState {
    /// Empty until its first tick, and after a teleport.
    feet: Vec<Foot>,
    hips: Hips,
    /// The stance's origin and heading in the last tick.
    stance: (Vec3, f32),
    /// Over the ground: in the last tick, and smoothed.
    velocities: [Vec2; 2],
    /// The leading clip's rate, smoothed alike, and its duration, by which a change of clip shows.
    rate: Option<(f32, f32)>,
    is_airborne: bool,
}

impl FeetInput<'_> {
    /// How a collider's surface has moved in this tick. `None` if it has gone, or jumped.
    fn motion_of(&self, collider: ColliderIndex) -> Option<Pose> {
        let (world, def) = (self.world, &self.world.cooked().def);
        let mut motion = Pose::IDENTITY;
        if let Some(body) = world.body_of(collider) {
            let now = Some(&world.bodies()[body.0]).filter(|it| it.in_world() && !it.teleported)?;
            let before = self.before.get(body.0).filter(|it| it.in_world() && it.pose != now.pose);
            motion = before.map_or(motion, |it| now.pose * it.pose.inverse());
        }
        Some(motion.append_translation(world.belt(collider).with_y(0.0) * def.settings.dt()))
    }
}

impl FeetState {
    /// Makes it start afresh from the clip in its next tick.
    pub(crate) fn reset(&mut self) {
        self.feet.clear();
    }

    pub(crate) fn forget(&mut self, colliders: &std::ops::Range<usize>) {
        self.feet.iter_mut().for_each(|foot| foot.forget(colliders));
    }

    /// Lists the moves of the rig's bones, in their carrier's space.
    pub(crate) fn step(
        &mut self,
        def: &FeetDef,
        input: &FeetInput,
        scratch: &mut FeetScratch,
        moves: &mut Vec<(BoneRef, Affine3A)>,
        report: &mut FeetReport,
    ) {
        let (world, legs) = (input.world, &def.rig.legs);
        let contacts = input.playing.as_ref().and_then(|it| def.contacts(it.clip));
        let (moment, floor) = self.moment(def, input, contacts);
        let upright = Pose::from_parts(moment.origin, Quat::from_rotation_y(moment.yaw));
        let stance_from_carrier = upright.inv_mul(&input.carrier);
        let inward = affine(&stance_from_carrier);

        let own = def.carrier.and_then(|body| world.cooked().def.character(body));
        let layers = world.meets(own.map_or(0, |it| world.layer(it.collider)));
        let filter = Filter { layers, except: def.carrier, ..Filter::SOLID };
        let mut ground = Ground { world, filter, patch: &mut scratch.patch, own: def.bones.clone() };
        let mut scout = Scout { ground: &mut ground, pieces: &mut scratch.pieces, moment: &moment };
        let schedule = |nth: usize| -> Schedule { contacts.map(|it| &it.tracks[nth]).zip(moment.beat) };
        let (is_fresh, mut sole) = (self.feet.is_empty(), Sole::new());
        scratch.foresights.clear();
        for (nth, leg) in legs.iter().enumerate() {
            let pose = leg.measure(input.bones, &inward, &mut sole);
            if is_fresh {
                self.feet.push(Foot::new(&mut scout, pose, sole.clone(), schedule(nth)));
            } else {
                // At least half of the feet stay down.
                let stepping = self.feet.iter().filter(|foot| foot.is_taking_own_step()).count();
                let foot = &mut self.feet[nth];
                foot.ride(&floor, |collider| input.motion_of(collider));
                foot.advance(&mut scout, pose, &sole, schedule(nth), stepping < (legs.len() / 3).max(1));
            }
            self.feet[nth].foresee(&moment, leg, schedule(nth), &mut scratch.foresights);
        }
        self.glide(def, &moment, is_fresh, &scratch.foresights);

        let rise = (self.hips.position.y - moment.origin.y) * input.weight;
        let body = self.hips.tilt(legs, moment.size, input.weight).append_translation(Vec3::Y * rise);
        let posing = Posing {
            moment: &moment,
            bones: input.bones,
            stance_from_carrier: inward,
            body,
            weight: input.weight,
        };
        let outward = stance_from_carrier.inverse();
        let mut shift = |bone: usize, by: Pose| {
            moves.push((BoneRef(def.bones.start + bone), affine(&(outward * by * stance_from_carrier))));
        };
        def.rig.body.iter().for_each(|&bone| shift(bone, body));
        for (leg, foot) in legs.iter().zip(&mut self.feet) {
            let posed = posing.leg(leg, foot);
            posed.bones(leg).for_each(|(bone, by)| shift(bone, by));
            let (miss, is_planted) = (posed.miss, matches!(foot.phase, Phase::Planted(_)));
            foot.miss = if miss > OUT_OF_REACH * moment.size { miss } else { 0.0 };
            let (hold, offset) = (foot.hold().map(|it| (it.place, it.print)), foot.offset.length());
            report.feet.push(FootReport {
                is_planted,
                hold,
                miss: if is_planted { miss } else { 0.0 },
                offset,
            });
        }
        (report.hips_offset, report.hips_acceleration) = (rise, self.hips.acceleration);
        report.tilt = (self.hips.position.xz().length() * input.weight).portable_atan().to_degrees();
        report.state_hash = self.hash();
    }

    /// Also gives the move in this tick of what the rig stands on. In the air that is its own.
    fn moment<'a>(
        &mut self,
        def: &'a FeetDef,
        input: &FeetInput,
        contacts: Option<&ClipContacts>,
    ) -> (Moment<'a>, Pose) {
        let (stance, dt) = (input.carrier * def.carrier_from_stance, input.world.cooked().def.settings.dt());
        let (origin, yaw, size) = (stance.translation, yaw_of(stance.rotation), def.rig.size);
        if self.feet.is_empty() {
            *self = Self { feet: std::mem::take(&mut self.feet), stance: (origin, yaw), ..Self::default() };
        }
        let character = def.carrier.and_then(|body| input.world.cooked().def.character(body));
        let step = (def.settings.step * size).max(character.map_or(0.0, |it| it.settings.step * ABOVE_STEP));
        let (was_at, was_facing) = std::mem::replace(&mut self.stance, (origin, yaw));
        let floor = input.character.and_then(|it| it.floor);
        let carried = floor.and_then(|it| input.motion_of(it.collider)).unwrap_or(Pose::IDENTITY);
        let travel = origin - carried * was_at;
        // A character that hops off each stair on its way down is still walking.
        let is_flying = |it: &CharacterState| match it.footing {
            Footing::Airborne => {
                self.is_airborne || travel.y > TAKE_OFF * dt || floor.is_none_or(|it| it.gap > step)
            }
            Footing::Grounded | Footing::Steep | Footing::Stuck => false,
        };
        self.is_airborne = (stance.rotation * Vec3::Y).y < UPRIGHT || input.character.is_some_and(is_flying);
        let ride = if self.is_airborne { Pose::from_translation(origin - was_at) } else { carried };
        self.hips.carry((ride * was_at).y - was_at.y);

        // A paced clip answers to the speed of the tick before, so that is the one to set beside its rate.
        let (share, now) = (1.0 - (-dt / SMOOTHING).portable_exp(), travel.xz() / dt);
        let [last, smoothed] = self.velocities;
        let lead = input.playing.as_ref().map(|it| (it.rate.abs(), it.clip.duration));
        let kept = self.rate.zip(lead).filter(|(old, new)| old.1 == new.1 && old.0 > SLOWEST);
        let is_new = lead.is_some() && kept.is_none();
        self.velocities = [now, if is_new { now } else { smoothed.lerp(last, share) }];
        self.rate = kept.map(|(old, new)| (old.0 + (new.0 - old.0) * share, new.1)).or(lead);
        let beat =
            input.playing.as_ref().zip(contacts).zip(self.rate).map(|((it, contacts), (rate, _))| Beat {
                time: it.seconds * contacts.samples_per_second,
                direction: it.direction,
                played: it.rate * dt * contacts.samples_per_second,
                rate: rate.max(SLOWEST) * contacts.samples_per_second,
                loops: it.loops,
            });
        let turned = wrapped_angle(yaw - was_facing - yaw_of(ride.rotation));
        let (settings, velocity, is_airborne) = (&def.settings, self.velocities[1], self.is_airborne);
        (
            Moment {
                settings,
                size,
                step,
                dt,
                origin,
                yaw,
                turned,
                velocity,
                is_biped: def.rig.legs.len() == 2,
                is_airborne,
                beat,
            },
            ride,
        )
    }

    fn glide(&mut self, def: &FeetDef, moment: &Moment, is_fresh: bool, foresights: &[Foresight]) {
        let goal = hips::plane(moment, &def.rig.legs, self.feet.iter().map(|foot| foot.bearing));
        if is_fresh {
            self.hips = Hips::at_rest(goal);
        }
        let tilt = self.hips.tilt(&def.rig.legs, moment.size, 1.0);
        if is_fresh {
            let soon = foresights.iter().filter(|it| it.seconds < 0.2);
            self.hips.position.y = soon.map(|it| self.hips.ceiling(&tilt, it)).fold(goal.y, f32::min);
        } else {
            self.hips.advance(moment, goal, &tilt, foresights);
        }
    }

    fn hash(&self) -> u64 {
        let feet = self
            .feet
            .iter()
            .flat_map(|it| [it.place.origin, it.detour, Vec3::new(it.place.yaw, it.miss, it.bearing)]);
        let vectors = feet.chain([self.hips.position, self.hips.velocity]);
        vectors.fold(0, |seed, it| {
            xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&it.to_array()), seed)
        })
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.feet)
    }
}
