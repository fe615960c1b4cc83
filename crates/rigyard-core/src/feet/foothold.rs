//! Chooses where a foot lands: near where the clip puts it, with as much of its sole borne as can be.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::ground::{DROP, Ground, Piece, turn};
use super::moment::Moment;
use super::place::{Place, flat};
use crate::geometry::{Bounds, PortableMath};
use crate::{ColliderIndex, Print};

/// Ground within this share of a leg's length under a sole bears it in part.
const BEARING_GAP: f32 = 0.025;
/// A sole takes the slope of the faces within this share of its length of the highest.
const TOP_LAYER: f32 = 0.12;
/// With this much of the sole borne, no other place is tried.
const GOOD: f32 = 0.97;
/// How many places are tried ahead, and how many behind.
const TRIES: i8 = 7;
/// What a place at the end of the search costs, against 1 for a sole that nothing bears.
const SHIFT_COST: f32 = 0.22;
/// What a place costs that is a leg's length above or below those round it.
const CLIMB_COST: f32 = 0.8;
/// What it costs to change to another tread once one has been chosen.
const CHANGE_COST: f32 = 0.2;
/// The ground is followed from one place to the next in strides of this share of the highest step.
const TRACE_STRIDE: f32 = 0.6;

/// A slope is measured over this share of a leg's length.
pub(super) const SLOPE_RUN: f32 = 0.7;
/// On a slope of 1, feet land uphill by this share of the way that the body makes over them, going up and going
/// down. Too low and it crouches on stairs; too high and it walks behind its feet.
const UPHILL: (f32, f32) = (0.42, 0.25);
/// A body that tilts with the slope needs only this share of that.
const TILTING: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Foothold {
    pub place: Place,
    pub print: Print,
    /// `None` over a drop, where the foot stands as if the floor went on.
    pub collider: Option<ColliderIndex>,
    /// From where the clip would put the foot, along the world's X and Z.
    pub shift: Vec2,
    /// The share of the sole that is borne.
    pub support: f32,
    /// Two things that move apart are under the sole, so either may come to bear it.
    pub is_shared: bool,
}

pub(super) struct Scout<'a, 'w> {
    pub ground: &'a mut Ground<'w>,
    pub pieces: &'a mut Vec<Piece>,
    pub moment: &'a Moment<'a>,
}

impl Scout<'_, '_> {
    /// Takes in the ground within `radius` of the way from a point to each of some spots.
    pub(super) fn survey(&mut self, from: Vec3, to: &[Vec2], radius: f32) {
        let way = Bounds::of(to.iter().map(|&it| flat(it).with_y(from.y)).chain([from]));
        let climb = way.size().length() + radius + self.moment.step + self.moment.size;
        self.ground.gather(Bounds::around(way.centre(), way.size() * 0.5 + Vec3::new(radius, climb, radius)));
    }

    /// Follows the ground from a place to a spot, a step at a time, so that a table is not taken for a stair.
    pub(super) fn trace(&self, mut place: Place, to: Vec2, print: Print) -> Place {
        let (way, step) = (to - place.origin.xz(), self.moment.step);
        let strides = (way.length() / (step * TRACE_STRIDE)).ceil().clamp(1.0, 32.0);
        place.slope = Vec2::ZERO;
        for _ in 0..strides as u8 {
            place.origin += flat(way / strides);
            place.origin.y = self.ground.height(&place, print, step).unwrap_or(place.origin.y);
        }
        place
    }

    /// The body is on the ground for certain, which a foot in the air or over a drop is not.
    pub(super) fn trace_from_body(&self, to: Vec2, print: Print) -> Place {
        self.trace(Place { origin: self.moment.origin, yaw: self.moment.yaw, slope: Vec2::ZERO }, to, print)
    }

    /// How far along a unit direction from a place a foot does better to land, so that the hips can stay up. It
    /// is always uphill, which shortens the reach to the foot that is downhill of the body.
    pub(super) fn uphill(&self, near: &Place, along: Vec2, print: Print, stance: f32) -> f32 {
        let run = self.moment.size * SLOPE_RUN;
        let [ahead, behind] = [run, -run].map(|it| {
            let rise = self.trace(*near, near.origin.xz() + along * it, print).origin.y - near.origin.y;
            (rise / run).clamp(0.0, 0.7)
        });
        (ahead * UPHILL.0 - behind * UPHILL.1)
            * stance.min(self.moment.size)
            * if self.moment.is_biped { 1.0 } else { TILTING }
    }

    /// Lays a print on the ground that is within a step of a place.
    pub(super) fn fit(&mut self, near: &Place, print: Print) -> Foothold {
        let (moment, pieces) = (self.moment, &mut *self.pieces);
        let (room, step) = (print.grown(moment.margin().max(moment.size * 1e-3)), moment.step);
        pieces.clear();
        self.ground.under(near, room, |piece| {
            if (-step * DROP..=step).contains(&piece.top(Vec2::ZERO)) {
                pieces.push(piece);
            }
        });
        let highest = |slope: Vec2| pieces.iter().map(|it| it.top(slope)).fold(f32::MIN, f32::max);
        let layer = highest(Vec2::ZERO) - TOP_LAYER * room.size().max_element();
        let steepest = moment.settings.slope_limit.to_radians().portable_tan();
        let on_top = pieces.iter().filter(|it| it.top(Vec2::ZERO) >= layer && it.slope.length() <= steepest);
        let sum: Vec3 = on_top.clone().map(|it| it.slope.extend(1.0) * it.area()).sum();
        let mean = if sum.z > 0.0 { sum.truncate() / sum.z } else { Vec2::ZERO };
        let body = |piece: &Piece| self.ground.world.body_of(piece.collider);
        let is_shared = pieces.windows(2).any(|two| body(&two[0]) != body(&two[1]));
        let rest = |slope: Vec2| {
            let own = turn(near.yaw).transpose() * slope;
            let (top, mut support, mut bearer) = (highest(own), 0.0, (f32::MIN, None));
            for piece in pieces.iter() {
                let heights = piece.corners.iter().map(|it| it.y - own.dot(it.xz()));
                let gap = top - heights.sum::<f32>() / piece.corners.len() as f32;
                let borne = piece.area() * (1.0 - gap / (BEARING_GAP * moment.size)).max(0.0);
                support += borne / room.size().element_product();
                // With nothing flat under it, the foot goes with what it touches.
                let claim = if borne > 0.0 { borne } else { piece.top(own) - top };
                bearer = if claim > bearer.0 { (claim, Some(piece.collider)) } else { bearer };
            }
            let origin = near.origin + Vec3::Y * if bearer.1.is_some() { top } else { 0.0 };
            let place = Place { origin, yaw: near.yaw, slope };
            Foothold {
                place,
                print,
                collider: bearer.1,
                shift: Vec2::ZERO,
                support: support.min(1.0),
                is_shared,
            }
        };
        // The mean suits rough ground, and one face's own slope a sole that hangs over its edge.
        let widest = on_top.max_by(|a, b| a.area().total_cmp(&b.area())).map(|it| it.slope);
        let (smooth, sharp) = (rest(mean), widest.filter(|it| !it.abs_diff_eq(mean, 1e-3)).map(rest));
        sharp.filter(|it| it.support > smooth.support * 0.9).unwrap_or(smooth)
    }

    /// The best foothold along a unit direction through a place. `chosen` is the height of an earlier choice.
    pub(super) fn search(
        &mut self,
        near: &Place,
        print: Print,
        along: Vec2,
        chosen: Option<f32>,
    ) -> Foothold {
        let (first, moment) = (self.fit(near, print), self.moment);
        if first.support >= GOOD {
            return first;
        }
        let tries = (1..=TRIES).flat_map(|nth| [nth, -nth]).map(|nth| {
            let shift = along * (moment.search() * f32::from(nth) / f32::from(TRIES));
            Foothold { shift, ..self.fit(&Place { origin: near.origin + flat(shift), ..*near }, print) }
        });
        let tries: arrayvec::ArrayVec<_, { 2 * TRIES as usize + 1 }> =
            [first].into_iter().chain(tries).collect();
        let mean = tries.iter().map(|it| it.place.origin.y).sum::<f32>() / tries.len() as f32;
        let cost = |it: &Foothold| {
            let height = it.place.origin.y;
            let is_changed = chosen.is_some_and(|old| (old - height).abs() > 2.0 * BEARING_GAP * moment.size);
            SHIFT_COST * it.shift.length_squared() / moment.search().squared().max(1e-12) - it.support
                + CLIMB_COST * (height - mean).abs() / moment.size
                + if is_changed { CHANGE_COST } else { 0.0 }
        };
        tries.iter().copied().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(first)
    }
}
