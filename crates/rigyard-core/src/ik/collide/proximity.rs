//! Contact generation and overlap tests for one pose of a limb, self-collision included.

use std::ops::ControlFlow;

use super::carried::LinkFrames;
use super::contact::{DUPLICATE_SPACING, LinkContact, LinkContacts, add_contact, no_contacts};
use super::environment::Environment;
use super::margins::MarginLevel;
use super::separation::{LinkAxis, Separation, to_segment};
use crate::def::chain::ChainPose;
use crate::geometry::SimdVec3;
use crate::ik::report::Blocker;
use crate::ik::work::WorkKind;

/// A limb that has taken over from its clip goes no deeper into a skin capsule than this fraction of a link's
/// girth, however deep the clip goes. For one that follows its clip, `CLIP_DEPTH` is added.
const OWN_DEPTH: f32 = 0.5;
const CLIP_DEPTH: f32 = 8.0;

impl Environment<'_> {
    /// The contacts within the contact range of a pose, ordered by link.
    pub(crate) fn contacts(&self, pose: &ChainPose) -> LinkContacts {
        let mut contacts = no_contacts();
        for link in 0..pose.config.len() {
            let first = contacts.len();
            let size = self.loads.get(link).filter(|load| !load.capsules.is_empty());
            let size = size.map_or(self.chain.links[link].length, |load| load.radius * 4.0);
            self.visit_contacts(pose, link, self.contact_range, |contact| {
                // The links after one that pierces a mesh are on the mesh's far side, and must be free to
                // come back through.
                if !contacts[..first].iter().any(|known| known.pierced && known.blocker == contact.blocker) {
                    add_contact(&mut contacts, first, contact, size);
                }
            });
        }
        contacts
    }

    /// Visits the contacts of one link, and of what it carries, whose gaps are below `range`.
    fn visit_contacts(&self, pose: &ChainPose, link: usize, range: f32, mut visit: impl FnMut(LinkContact)) {
        let (axis, radius) = ([pose.points[link], pose.points[link + 1]], self.chain.links[link].radius);
        let contact = |axis: LinkAxis, radius: f32, gap: Separation, blocker, is_own, pierced| LinkContact {
            link,
            point: axis[0].lerp(axis[1], gap.along),
            normal: gap.normal,
            gap: gap.distance - radius,
            blocker,
            is_own,
            pierced,
        };
        self.for_each_near(&axis, radius + range, |piece| {
            if !self.minds(link, piece) {
                return;
            }
            let (gap, blocker, is_own) = (piece.separation(axis), piece.blocker(), piece.is_own());
            if gap.distance - radius >= range {
                return;
            }
            visit(contact(axis, radius, gap, blocker, is_own, piece.is_pierced(&gap)));
            // A link that lies along a face would rock on one contact, so add one at its far end. The
            // previous link supplies the contact at its near end.
            let rise = (axis[1] - axis[0]).dot(gap.normal) * (1.0 - gap.along);
            if gap.along < 1.0 - DUPLICATE_SPACING
                && gap.distance > 0.0
                && gap.distance + rise < radius + range
            {
                let end = Separation { along: 1.0, ..piece.separation([axis[1]; 2]) };
                if end.distance - radius < range {
                    visit(contact(axis, radius, end, blocker, is_own, false));
                }
            }
        });
        for earlier in self.earlier_links(link) {
            if let Some(gap) = self.self_separation(&pose.points, link, earlier, radius + range) {
                visit(contact(axis, radius, gap, Blocker::OwnLink(earlier), true, false));
            }
        }
        let _: ControlFlow<()> = self.visit_carried(LinkFrames::of(pose), link, [range; 2], |near| {
            visit(contact(near.axis, near.capsule.radius, near.gap, near.blocker, near.is_own, near.pierced));
            ControlFlow::Continue(())
        });
    }

    /// Lets each link come as near to the limb's own body as it is in the clip's pose. Capsules stand proud of the
    /// skin, so a pose that an animator has made may well overlap them. `takeover` is from 0 for a limb that
    /// follows its clip to 1 for one that reaches.
    pub(crate) fn allow_own_gaps(&mut self, clip: &ChainPose, takeover: f32) {
        let mut found = no_contacts();
        for link in 0..clip.config.len() {
            self.visit_contacts(clip, link, self.margins.clearance(link), |contact| {
                found.extend(Some(contact).filter(|contact| contact.is_own));
            });
        }
        for &LinkContact { link, blocker, gap, .. } in found.iter() {
            // Skin capsules fit closely, so a deep overlap is a crouch that has brought a thigh up into the arm.
            let deepest = self.girth(link) * (OWN_DEPTH + CLIP_DEPTH * (1.0 - takeover));
            let is_skin = matches!(blocker, Blocker::OwnBody(_));
            self.margins.allow(link, blocker, if is_skin { gap.max(-deepest) } else { gap });
        }
    }

    /// Whether every link keeps the minimum gap of `level`. Quicker than generating contacts.
    pub(crate) fn is_clear(&self, pose: &ChainPose, level: MarginLevel) -> bool {
        let points = &pose.points;
        points.windows(2).map(|ends| [ends[0], ends[1]]).enumerate().rev().all(|(link, axis)| {
            let (radius, clearance) = (self.chain.links[link].radius, self.margins.clearance(link));
            let test = |gap: f32, blocker| {
                let is_too_near = gap < self.margins.min_gap(link, blocker, level);
                if is_too_near { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let search = || {
                self.visit_near(&axis, radius + clearance, |piece| match self.minds(link, piece) {
                    true => test(piece.separation(axis).distance - radius, piece.blocker()),
                    false => ControlFlow::Continue(()),
                })?;
                for earlier in self.earlier_links(link) {
                    if let Some(gap) = self.self_separation(points, link, earlier, radius + clearance) {
                        test(gap.distance - radius, Blocker::OwnLink(earlier))?;
                    }
                }
                self.visit_carried(LinkFrames::of(pose), link, [clearance; 2], |near| {
                    test(near.gap.distance - near.capsule.radius, near.blocker)
                })
            };
            search().is_continue()
        })
    }

    /// The earlier links that `link` must avoid. Links that are too near it even at rest are left out.
    pub(super) fn earlier_links(&self, link: usize) -> impl Iterator<Item = usize> {
        let min_rest_gap = if self.minds_own_body { self.margins.clearance(0) * 2.0 } else { f32::MAX };
        let gaps = self.chain.links[link].rest_gaps.iter().enumerate();
        gaps.filter(move |&(_, &gap)| gap > min_rest_gap).map(|(earlier, _)| earlier)
    }

    /// The separation of a link's axis from an earlier link's surface, if it is within `range`.
    #[inline]
    pub(super) fn self_separation(
        &self,
        points: &[SimdVec3],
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
