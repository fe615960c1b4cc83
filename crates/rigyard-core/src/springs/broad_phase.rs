//! Which shapes each link and each panel of a tier may touch. They are measured against four shapes at a time, and
//! again only once they have moved.

use wide::f32x4;

use super::contact::Segment;
use crate::geometry::Extremes;
use crate::geometry::SimdVec3;
use crate::geometry::distance::{closest_between_segments_x4, closest_on_segments_x4};
use crate::geometry::lanes::{LANES, Vec3x4};
use crate::{SpringForm, SpringShapeDef};

/// Taken off each distance for its rounding, in metres.
const ROUNDING: f32 = 1e-5;

#[derive(Default)]
pub(super) struct BroadPhase {
    /// The shapes within the tier's reach, in the order that they are solved in.
    near: Vec<usize>,
    groups: Vec<Capsules>,
    /// For each element, its tails when it was last measured.
    measured_at: Vec<Option<[SimdVec3; 2]>>,
    /// For each element and then each group, a bit for each lane that it may touch.
    masks: Vec<u32>,
}

struct Capsules {
    ends: [Vec3x4; 2],
    /// Infinite for a shape of another form, which is never ruled out.
    radii: f32x4,
    /// A bit for each lane that is in use.
    lanes: u32,
}

/// A link or a panel, where it is now.
pub(super) struct Element {
    /// Its number in its tier.
    pub nth: usize,
    pub outline: Outline,
    pub radius: f32,
}

pub(super) enum Outline {
    Link(Segment),
    Panel([Segment; 2]),
}

/// A shape that an element may touch.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub shape: usize,
    /// Its place among those that are near.
    place: usize,
}

impl BroadPhase {
    /// Starts a tier of so many elements, which all stay within a box.
    pub(super) fn start(
        &mut self,
        shapes: &[SpringShapeDef],
        ends: &[Segment],
        [low, high]: [SimdVec3; 2],
        elements: usize,
    ) {
        let radius = |shape: usize| match shapes[shape].form {
            SpringForm::Capsule => shapes[shape].radius + ROUNDING,
            SpringForm::InsideCapsule | SpringForm::Plane => f32::INFINITY,
        };
        let is_near = |&shape: &usize| {
            let ([a, b], radius) = (ends[shape], radius(shape));
            (a.min(b) - radius).is_at_most(high) & low.is_at_most(a.max(b) + radius)
        };
        self.near.clear();
        self.near.extend((0..shapes.len()).filter(is_near));
        // The shapes behind the panels have the last word.
        self.near.sort_unstable_by_key(|&shape| (shapes[shape].is_behind, shape));
        self.groups.clear();
        self.groups.extend(self.near.chunks(LANES).map(|group| {
            let lanes: [usize; LANES] = std::array::from_fn(|lane| group[lane.min(group.len() - 1)]);
            Capsules {
                ends: [0, 1].map(|end| Vec3x4::of(lanes.map(|shape| ends[shape][end]))),
                radii: f32x4::from_array(lanes.map(radius)),
                lanes: (1 << group.len()) - 1,
            }
        }));
        self.measured_at.clear();
        self.measured_at.resize(elements, None);
        self.masks.resize(elements * self.groups.len(), 0);
    }

    /// The first shape that an element may touch, of those that come after `last`.
    #[inline]
    pub(super) fn next(&mut self, element: &Element, last: Option<Candidate>) -> Option<Candidate> {
        let masks = &mut self.masks[element.nth * self.groups.len()..][..self.groups.len()];
        let tails = Some(match element.outline {
            Outline::Link([_, tail]) => [tail; 2],
            Outline::Panel([[_, a], [_, b]]) => [a, b],
        });
        if std::mem::replace(&mut self.measured_at[element.nth], tails) != tails {
            masks.iter_mut().zip(&self.groups).for_each(|(mask, group)| *mask = group.touched_by(element));
        }
        let from = last.map_or(0, |last| last.place + 1);
        let place = (from / LANES..masks.len()).find_map(|group| {
            let mask = masks[group] & (u32::MAX << from.saturating_sub(group * LANES));
            (mask != 0).then(|| group * LANES + mask.trailing_zeros() as usize)
        })?;
        Some(Candidate { shape: self.near[place], place })
    }

    /// Until the element moves.
    pub(super) fn rule_out(&mut self, element: &Element, Candidate { place, .. }: Candidate) {
        self.masks[element.nth * self.groups.len() + place / LANES] &= !(1 << (place % LANES));
    }
}

impl Capsules {
    fn touched_by(&self, element: &Element) -> u32 {
        let (reach, splat) = (self.radii + f32x4::splat(element.radius), |it: SimdVec3| Vec3x4::splat(*it));
        let is_near = match element.outline {
            Outline::Link([pivot, tail]) => {
                let (_, apart) = closest_between_segments_x4([splat(pivot), splat(tail)], self.ends);
                apart.dot(apart).simd_le(reach * reach)
            }
            // The plane that faces its middle parts a panel from most capsules.
            Outline::Panel([[a, b], [c, d]]) => {
                let middle = splat((a + b + c + d) * 0.25);
                let nearest = closest_on_segments_x4(middle, self.ends);
                let axis = middle - nearest;
                let height = |corner: SimdVec3| (splat(corner) - nearest).dot(axis);
                let least = height(a).smaller(height(b)).smaller(height(c).smaller(height(d)));
                least.simd_le(reach * axis.dot(axis).sqrt())
            }
        };
        is_near.to_bitmask() & self.lanes
    }
}
