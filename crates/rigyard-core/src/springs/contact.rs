//! How deep links, and the panels between them, are in the shapes of their wearer.

use crate::geometry::SimdVec3;
use crate::geometry::distance::{closest_between_segments, closest_on_segment};
use crate::{SpringForm, SpringShapeDef};

/// A pivot and a tail, or a shape's two ends.
pub(super) type Segment = [SimdVec3; 2];

/// A contact nearer to the pivot than this share of the link is pushed as if it were this far. Too low and a
/// touch at the pivot flings the link; too high and thin things sink in there.
const LEAST_LEVER: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// From 0 at the pivot to 1 at the tail.
    pub along: f32,
    /// On a panel, from 0 at its first link to 1 at its second.
    pub across: f32,
    /// The way out.
    pub normal: SimdVec3,
    pub depth: f32,
}

impl Contact {
    /// How far the tail must go to clear it.
    pub(super) fn push(&self) -> f32 {
        self.depth / self.along.max(LEAST_LEVER)
    }

    fn or_harder(self, other: Option<Self>) -> Self {
        other.filter(|other| other.push() > self.push()).unwrap_or(self)
    }
}

/// A shape where it is now, as something of a given thickness meets it.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    form: SpringForm,
    ends: Segment,
    /// From its axis, or its plane, to where the axis of a link touches.
    reach: f32,
    /// How deep a tail may be. A pivot may be as deep as it is, since the link cannot move it.
    allowance: f32,
}

impl Obstacle {
    #[inline]
    pub(super) fn new(shape: &SpringShapeDef, ends: Segment, radius: f32, allowance: f32) -> Self {
        let reach = shape.radius + if shape.form == SpringForm::InsideCapsule { -radius } else { radius };
        Self { form: shape.form, ends, reach, allowance }
    }

    /// Negative for a point that is clear.
    #[inline]
    fn depth(&self, point: SimdVec3) -> f32 {
        let distance = || self.outward(point).length();
        match self.form {
            SpringForm::Capsule => self.reach - distance(),
            SpringForm::InsideCapsule => distance() - self.reach,
            SpringForm::Plane => self.reach - (point - self.ends[0]).dot(self.normal(point)),
        }
    }

    #[inline]
    fn outward(&self, point: SimdVec3) -> SimdVec3 {
        point - self.ends[0].lerp(self.ends[1], closest_on_segment(point, self.ends))
    }

    fn normal(&self, point: SimdVec3) -> SimdVec3 {
        match self.form {
            SpringForm::Capsule => self.outward(point),
            SpringForm::InsideCapsule => -self.outward(point),
            SpringForm::Plane => self.ends[1] - self.ends[0],
        }
        .normalize_or(SimdVec3::Y)
    }

    pub(super) fn at_tail(&self, tail: SimdVec3) -> Contact {
        let depth = self.depth(tail) - self.allowance;
        let normal = if depth > 0.0 { self.normal(tail) } else { SimdVec3::Y };
        Contact { along: 1.0, across: 0.0, normal, depth }
    }

    /// The contact that needs the greatest push. The other forms leave a convex space, which holds all of a
    /// link once it holds the ends.
    pub(super) fn on_link(&self, link: Segment) -> Contact {
        let inner = || {
            let closest = closest_between_segments(link, self.ends);
            self.between(link[0], closest.along[0], 0.0, closest.apart)
        };
        self.at_tail(link[1]).or_harder((self.form == SpringForm::Capsule).then(inner).flatten())
    }

    /// The same between two links, and not on either. The panel is a bilinear patch, whose closest point is
    /// found by turns along its two families of straight lines.
    pub(super) fn on_panel(&self, [a, b]: [Segment; 2]) -> Option<Contact> {
        let tie = |along: f32| [a[0].lerp(a[1], along), b[0].lerp(b[1], along)];
        let link = |across: f32| [a[0].lerp(b[0], across), a[1].lerp(b[1], across)];
        let on_tie = |along: f32| {
            let closest = closest_between_segments(tie(along), self.ends);
            let across = closest.along[0];
            let is_inner = 0.0 < across && across < 1.0;
            (across, self.between(link(across)[0], along, across, closest.apart).filter(|_| is_inner))
        };
        let (across, hem) = on_tie(1.0);
        let along = closest_between_segments(link(across), self.ends).along[0];
        let face = (along < 1.0).then(|| on_tie(along).1).flatten();
        hem.map(|hem| hem.or_harder(face)).or(face)
    }

    fn between(&self, pivot: SimdVec3, along: f32, across: f32, apart: SimdVec3) -> Option<Contact> {
        let distance = apart.length();
        if distance >= self.reach || along <= 0.0 {
            return None;
        }
        let allowed = self.depth(pivot).max(0.0) * (1.0 - along) + self.allowance * along;
        Some(Contact {
            along,
            across,
            normal: apart.try_normalize()?,
            depth: self.reach - distance - allowed,
        })
    }

    /// Whether its axis goes through a panel. The test is on the panel's outline, so that no axis slips
    /// between two panels that share an edge.
    pub(super) fn pierces(&self, [a, b]: [Segment; 2]) -> bool {
        let ([from, to], normal) = (self.ends, outward([a, b]));
        let corners = [a[0], a[1], b[1], b[0]].map(|corner| corner - from);
        let height = corners.iter().sum::<SimdVec3>().dot(normal) * 0.25;
        let sides = [0, 1, 2, 3].map(|at| corners[at].cross(corners[(at + 1) % 4]).dot(to - from));
        height * (height - (to - from).dot(normal)) < 0.0
            && (sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0))
    }
}

/// A panel's normal, of any length.
pub(super) fn outward([a, b]: [Segment; 2]) -> SimdVec3 {
    (b[1] - a[0]).cross(b[0] - a[1])
}
