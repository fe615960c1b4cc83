//! The places where a limb is near something.

use std::ops::ControlFlow;

use glam::Vec3A;

use super::contact::{Contact, Contacts, SAME_PLACE, no_contacts, offer};
use super::gap::{Gap, between_segments};
use super::margins::Floor;
use super::space::Space;
use crate::ik::report::Blocker;
use crate::ik::work::Chore;

impl Space<'_> {
    /// All that is within sight of the links between these points, link by link.
    pub(crate) fn contacts(&self, points: &[Vec3A]) -> Contacts {
        let mut contacts = no_contacts();
        for (link, axis) in points.windows(2).map(|ends| [ends[0], ends[1]]).enumerate() {
            let (first, radius) = (contacts.len(), self.chain.links[link].radius);
            let contact = |Gap { distance, along, normal }, blocker, pierced| Contact {
                link,
                along,
                normal,
                gap: distance - radius,
                blocker,
                pierced,
            };
            self.each_near(&axis, radius + self.sight, |piece| {
                let blocker = piece.blocker();
                // Beyond a link that goes through a mesh, the rest are on its wrong side, and must
                // be free to come back through.
                let behind = contacts[..first].iter().any(|known| known.pierced && known.blocker == blocker);
                if behind || self.margins.wanted(link, blocker) == f32::NEG_INFINITY {
                    return;
                }
                let gap = piece.gap(axis);
                let pierced = piece.is_pierced(&gap);
                if gap.distance - radius >= self.sight {
                    return;
                }
                offer(&mut contacts, first, contact(gap, blocker, pierced));
                // A link that lies along a face would rock on one contact. Its near end has the
                // contact of the link before.
                let rise = (axis[1] - axis[0]).dot(gap.normal) * (1.0 - gap.along);
                if gap.along < 1.0 - SAME_PLACE
                    && gap.distance > 0.0
                    && gap.distance + rise < radius + self.sight
                {
                    let end = Gap { along: 1.0, ..piece.gap([axis[1]; 2]) };
                    if end.distance - radius < self.sight {
                        offer(&mut contacts, first, contact(end, blocker, false));
                    }
                }
            });
            for earlier in self.earlier_links(link) {
                if let Some(gap) = self.own_gap(points, link, earlier, radius + self.sight) {
                    offer(&mut contacts, first, contact(gap, Blocker::OwnLink(earlier), false));
                }
            }
        }
        contacts
    }

    /// Whether every link is above a floor. It is quicker than finding the contacts.
    pub(crate) fn is_clear(&self, points: &[Vec3A], floor: Floor) -> bool {
        points.windows(2).map(|ends| [ends[0], ends[1]]).enumerate().rev().all(|(link, axis)| {
            let radius = self.chain.links[link].radius;
            let range = radius + self.margins.clearance(link);
            let under = |gap: Gap, blocker| gap.distance - radius < self.margins.floor(link, blocker, floor);
            let met = self.near(&axis, range, |piece| {
                if under(piece.gap(axis), piece.blocker()) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            met.is_continue()
                && !self.earlier_links(link).any(|earlier| {
                    self.own_gap(points, link, earlier, range)
                        .is_some_and(|gap| under(gap, Blocker::OwnLink(earlier)))
                })
        })
    }

    /// The links that one has to keep clear of. Those that crowd it even at rest are left out.
    pub(super) fn earlier_links(&self, link: usize) -> impl Iterator<Item = usize> {
        let room = self.margins.clearance(0) * 2.0;
        let gaps = self.chain.links[link].rest_gaps.iter().enumerate();
        gaps.filter(move |&(_, &gap)| gap > room).map(|(earlier, _)| earlier)
    }

    /// From a link's axis to the surface of an earlier one, if that is within `range`.
    #[inline]
    pub(super) fn own_gap(&self, points: &[Vec3A], link: usize, earlier: usize, range: f32) -> Option<Gap> {
        let (own, other) = (&self.chain.links[link], &self.chain.links[earlier]);
        let [axis, other_axis] = [link, earlier].map(|link| [points[link], points[link + 1]]);
        let within = own.length + other.length + (other.radius + range) * 2.0;
        self.work.add(Chore::Glance, 1);
        if (axis[0] + axis[1]).distance_squared(other_axis[0] + other_axis[1]) > within * within {
            return None;
        }
        self.work.add(Chore::Fetch, 1);
        let gap = between_segments(axis, other_axis);
        Some(Gap { distance: gap.distance - other.radius, ..gap }).filter(|gap| gap.distance < range)
    }
}
