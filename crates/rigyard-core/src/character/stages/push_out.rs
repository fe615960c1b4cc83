//! Depenetration: finds the nearest free position by adding the deepest contact's plane, one at a time.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::context::Move;
use crate::character::MoveStageKind;
use crate::character::collide::{BodyFilter, CoreShape, MoveContact, SLACK};
use crate::character::planes::{HalfSpace, nearest_feasible};
use crate::character::trace::length;
use crate::geometry::Bounds;
use crate::parts::CharacterShape;

/// Deeper into the skin than this, in metres, is an overlap. A sweep never leaves one.
const OVERLAP: f32 = 2.0 * SLACK;
/// Rapier pushes dynamic bodies out of a character. The character itself is pushed only by a heavier body
/// that is this many metres inside it.
const CRUSH_DEPTH: f32 = 0.02;
/// An escape that needs more planes than this has failed.
const MAX_PLANES: usize = 10;
/// An escape finds its contacts again after each step of this share of the radius, so that the axis cannot
/// cross a thin wall unseen.
const ESCAPE_STRIDE: f32 = 0.45;
const MAX_ESCAPE_STRIDES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum OffFloors {
    /// So that a character put down on a slope stays where it was put.
    StraightUp,
    AlongNormal,
}

/// The attempts to depenetrate, in order, each with the share of the skin that it keeps.
const ATTEMPTS: [(f32, OffFloors); 5] = [
    (1.0, OffFloors::StraightUp),
    (1.0, OffFloors::AlongNormal),
    (0.5, OffFloors::AlongNormal),
    (0.2, OffFloors::AlongNormal),
    (0.0, OffFloors::AlongNormal),
];

impl Move<'_> {
    /// Turns to `facing` if there is room, and leaves any overlap. Returns false if the character is stuck.
    pub(super) fn depenetrate(&mut self, facing: f32, places: Bounds) -> bool {
        let settings = &self.mover.settings;
        let oblong =
            matches!(&settings.shape, CharacterShape::Ellipsoid(shape) if shape.radii.x != shape.radii.z);
        if oblong && facing != self.state.facing {
            let shape = std::mem::replace(&mut self.queries.caster.shape, CoreShape::new(settings, facing));
            if self.push_out(places, &ATTEMPTS[..2]) {
                self.state.facing = facing;
                return true;
            }
            self.queries.caster.shape = shape;
        } else {
            self.state.facing = facing;
        }
        let free = self.push_out(places, &ATTEMPTS);
        if !free {
            let deepest = self.deepest(self.placement.at);
            let depth = deepest.map_or(0.0, |contact| -contact.clearance - self.queries.skin);
            let summary = || format!("Stuck {} inside something, with no room near to go to.", length(depth));
            self.note(MoveStageKind::Stuck, deepest, Vec3::ZERO, summary);
        }
        free
    }

    fn push_out(&mut self, places: Bounds, attempts: &[(f32, OffFloors)]) -> bool {
        let (start, skin) = (self.placement.at, self.mover.settings.skin);
        self.queries.gather(BodyFilter::All, places);
        self.queries.place(&mut self.placement, start);
        if self.placement.contacts.iter().all(|contact| contact.clearance >= -OVERLAP) {
            return true;
        }
        let Some(deepest) = self.deepest(start) else { return true };
        for &(share, off_floors) in attempts {
            self.queries.skin = skin * share;
            if let Some(free) = self.escape(start, off_floors) {
                self.queries.place(&mut self.placement, free);
                self.note(MoveStageKind::PushOut, Some(deepest), Vec3::ZERO, || {
                    let (pushed, depth) = (length(free.distance(start)), length(-deepest.clearance));
                    let tight = format!(", and has room for only {} of skin", length(skin * share));
                    let tight = if share < 1.0 { &tight } else { "" };
                    format!("Something was {depth} into its skin, so it was pushed out by {pushed}{tight}.")
                });
                return true;
            }
        }
        self.queries.skin = skin;
        false
    }

    /// The nearest free position within the character's own length. Only the deepest contact is trusted,
    /// and the rest are tested again from where it leads: seen from inside a wall, the wall's internal
    /// edges would push sideways.
    fn escape(&mut self, start: Vec3, off_floors: OffFloors) -> Option<Vec3> {
        let shape = self.queries.caster.shape;
        let farthest = 2.0 * (shape.half.max_element() + self.queries.caster.skin);
        let mut planes = ArrayVec::<HalfSpace, MAX_PLANES>::new();
        let (mut at, mut target) = (start, start);
        for _ in 0..MAX_ESCAPE_STRIDES {
            if let Some((MoveContact { normal, .. }, depth)) = self.deepest_toward(at, target) {
                let lifts = off_floors == OffFloors::StraightUp && self.is_walkable(normal);
                let (normal, depth) = if lifts { (Vec3::Y, depth / normal.y) } else { (normal, depth) };
                planes.try_push(HalfSpace::new(normal, normal.dot(target - start) + depth)).ok()?;
                let way = nearest_feasible(Vec3::ZERO, &planes)?;
                target = start + Some(way).filter(|way| way.length() <= farthest)?;
            } else if at == target {
                return Some(at);
            }
            at = at.move_towards(target, shape.min_radius * ESCAPE_STRIDE);
        }
        None
    }

    fn deepest(&mut self, at: Vec3) -> Option<MoveContact> {
        self.deepest_toward(at, at).map(|(contact, _)| contact)
    }

    /// Of the overlaps at `at`, the one whose plane `target` is farthest behind, and how far.
    fn deepest_toward(&mut self, at: Vec3, target: Vec3) -> Option<(MoveContact, f32)> {
        let (surroundings, skin, mass) =
            (self.queries.surroundings, self.queries.skin, self.mover.settings.mass);
        let floor = self.state.ground().and_then(|floor| surroundings.body_of(floor.collider));
        let mut worst: Option<(MoveContact, f32)> = None;
        self.queries.each_contact(at, |contact| {
            let allowed = match surroundings.body_of(contact.collider) {
                Some(body) if surroundings.def().is_dynamic(Some(body)) && Some(body) != floor => {
                    if surroundings.cooked.mass(body) > mass {
                        skin + CRUSH_DEPTH
                    } else {
                        f32::MAX
                    }
                }
                _ => 0.0,
            };
            let depth = -contact.clearance - allowed - contact.normal.dot(target - at);
            if -contact.clearance - allowed > OVERLAP && depth > worst.map_or(OVERLAP, |(_, depth)| depth) {
                worst = Some((contact, depth));
            }
        });
        worst
    }
}
