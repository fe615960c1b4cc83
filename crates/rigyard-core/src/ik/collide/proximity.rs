//! Contact generation and overlap tests for one pose of a limb, self-collision included.

use std::ops::ControlFlow;

use glam::Vec3A;

use super::contact::{DUPLICATE_SPACING, LinkContact, LinkContacts, add_contact, no_contacts};
use super::environment::Environment;
use super::margins::MarginLevel;
use super::separation::{Separation, to_segment};
use crate::ik::report::Blocker;
use crate::ik::work::WorkKind;

impl Environment<'_> {
    /// The contacts within the contact range of the links between `points`, ordered by link.
    pub(crate) fn contacts(&self, points: &[Vec3A]) -> LinkContacts {
        let mut contacts = no_contacts();
        for (link, axis) in points.windows(2).map(|ends| [ends[0], ends[1]]).enumerate() {
            let (first, radius) = (contacts.len(), self.chain.links[link].radius);
            let contact = |Separation { distance, along, normal }, blocker, pierced| LinkContact {
                link,
                along,
                normal,
                gap: distance - radius,
                blocker,
                pierced,
            };
            self.for_each_near(&axis, radius + self.contact_range, |piece| {
                let blocker = piece.blocker();
                // The links after one that pierces a mesh are on the mesh's far side, and must be free to
                // come back through.
                let is_behind_mesh =
                    contacts[..first].iter().any(|known| known.pierced && known.blocker == blocker);
                if is_behind_mesh || self.margins.desired_gap(link, blocker) == f32::NEG_INFINITY {
                    return;
                }
                let gap = piece.separation(axis);
                let pierced = piece.is_pierced(&gap);
                if gap.distance - radius >= self.contact_range {
                    return;
                }
                add_contact(&mut contacts, first, contact(gap, blocker, pierced));
                // A link that lies along a face would rock on one contact, so add one at its far end. The
                // previous link supplies the contact at its near end.
                let rise = (axis[1] - axis[0]).dot(gap.normal) * (1.0 - gap.along);
                if gap.along < 1.0 - DUPLICATE_SPACING
                    && gap.distance > 0.0
                    && gap.distance + rise < radius + self.contact_range
                {
                    let end = Separation { along: 1.0, ..piece.separation([axis[1]; 2]) };
                    if end.distance - radius < self.contact_range {
                        add_contact(&mut contacts, first, contact(end, blocker, false));
                    }
                }
            });
            for earlier in self.earlier_links(link) {
                if let Some(gap) = self.self_separation(points, link, earlier, radius + self.contact_range) {
                    add_contact(&mut contacts, first, contact(gap, Blocker::OwnLink(earlier), false));
                }
            }
        }
        contacts
    }

    /// Whether every link keeps the minimum gap of `level`. Quicker than generating contacts.
    pub(crate) fn is_clear(&self, points: &[Vec3A], level: MarginLevel) -> bool {
        points.windows(2).map(|ends| [ends[0], ends[1]]).enumerate().rev().all(|(link, axis)| {
            let radius = self.chain.links[link].radius;
            let range = radius + self.margins.clearance(link);
            let is_too_near =
                |gap: Separation, blocker| gap.distance - radius < self.margins.min_gap(link, blocker, level);
            let search = self.visit_near(&axis, range, |piece| {
                if is_too_near(piece.separation(axis), piece.blocker()) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            search.is_continue()
                && !self.earlier_links(link).any(|earlier| {
                    self.self_separation(points, link, earlier, range)
                        .is_some_and(|gap| is_too_near(gap, Blocker::OwnLink(earlier)))
                })
        })
    }

    /// The earlier links that `link` must avoid. Links that are too near it even at rest are left out.
    pub(super) fn earlier_links(&self, link: usize) -> impl Iterator<Item = usize> {
        let min_rest_gap = self.margins.clearance(0) * 2.0;
        let gaps = self.chain.links[link].rest_gaps.iter().enumerate();
        gaps.filter(move |&(_, &gap)| gap > min_rest_gap).map(|(earlier, _)| earlier)
    }

    /// The separation of a link's axis from an earlier link's surface, if it is within `range`.
    #[inline]
    pub(super) fn self_separation(
        &self,
        points: &[Vec3A],
        link: usize,
        earlier: usize,
        range: f32,
    ) -> Option<Separation> {
        let (own, other) = (&self.chain.links[link], &self.chain.links[earlier]);
        let [axis, other_axis] = [link, earlier].map(|link| [points[link], points[link + 1]]);
        let max_distance = own.length + other.length + (other.radius + range) * 2.0;
        self.work.add(WorkKind::BoundsTest, 1);
        if (axis[0] + axis[1]).distance_squared(other_axis[0] + other_axis[1]) > max_distance * max_distance {
            return None;
        }
        self.work.add(WorkKind::Transform, 1);
        let gap = to_segment(axis, other_axis);
        Some(Separation { distance: gap.distance - other.radius, ..gap }).filter(|gap| gap.distance < range)
    }
}
