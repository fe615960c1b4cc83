//! Bounds on what each link carries.

use std::ops::Range;

use crate::def::chain::{Chain, PerLink};
use crate::geometry::SimdVec3;
use crate::ik::input::CarriedCapsule;

/// What one link carries. The sphere is in the link's axes, and holds the link's own capsule too.
#[derive(Clone)]
pub(super) struct Load {
    pub capsules: Range<usize>,
    pub centre: SimdVec3,
    pub radius: f32,
    /// No capsule's axis is farther than this from the link's joint.
    pub extent: f32,
    /// The radius of its thickest capsule.
    pub girth: f32,
}

impl Load {
    /// `carried` is sorted by link. Empty if nothing is carried.
    pub(super) fn of_each(chain: &Chain, carried: &[CarriedCapsule]) -> PerLink<Self> {
        let load = |link: usize| {
            let [first, end] = [link, link + 1].map(|link| carried.partition_point(|it| it.link < link));
            let all = || carried[first..end].iter().copied().chain([own_capsule(chain, link)]);
            let spheres = || all().flat_map(|it| it.ends.map(|end| (SimdVec3::from(end), it.radius)));
            let (low, high) = spheres()
                .fold((SimdVec3::INFINITY, SimdVec3::NEG_INFINITY), |(low, high), (centre, radius)| {
                    (low.min(centre - radius), high.max(centre + radius))
                });
            let centre = low.midpoint(high);
            Self {
                capsules: first..end,
                centre,
                radius: spheres().map(|(at, radius)| at.distance(centre) + radius).fold(0.0, f32::max),
                extent: spheres().map(|(at, _)| at.length()).fold(0.0, f32::max),
                girth: all().map(|it| it.radius).fold(0.0, f32::max),
            }
        };
        (0..chain.links.len()).filter(|_| !carried.is_empty()).map(load).collect()
    }
}

/// The capsule that a link is, by its radius.
pub(super) fn own_capsule(chain: &Chain, link: usize) -> CarriedCapsule {
    let own = &chain.links[link];
    CarriedCapsule { link, ends: [glam::Vec3::ZERO, own.to_next], radius: own.radius, clear_from: 0 }
}
