//! Moves a character with its floor, and ahead of whatever kinematic body runs into it.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::{MAX_SLIDES, Move, STILL};
use crate::character::collide::{Contact, Sight};
use crate::character::surroundings::travel;
use crate::character::trace::length;
use crate::character::{Floor, MoveStageKind};
use crate::geometry::Bounds;
use crate::{BodyIndex, Motion};

/// If more bodies than this run into a character in one tick, the rest are left to the push-out.
const MAX_SHOVERS: usize = 8;

impl Move<'_> {
    /// Returns how far the floor has turned it about Y, in radians.
    pub(super) fn carry(&mut self, ground: Option<Floor>) -> f32 {
        let around = self.space.around;
        let floor = ground.and_then(|floor| around.body_of(floor.collider));
        let riding =
            floor.zip(self.state.floor_pose).filter(|&(body, _)| around.def().character(body).is_none());
        let mut spun = 0.0;
        if let Some((body, before)) = riding.filter(|(body, before)| around.bodies[body.0].pose != *before) {
            let now = around.bodies[body.0].pose;
            let front = (now.rotation * before.rotation.inverse()) * Vec3::Z;
            spun = front.x.atan2(front.z);
            let (to, hit) =
                self.glide(Sight::Except(body), Vec3::ZERO, travel(self.state.feet, &before, &now));
            (self.spot.at, self.ride) = (to, to / self.dt);
            let what = hit.map(|contact| self.describe(contact));
            self.note(MoveStageKind::Carry, hit, Vec3::ZERO, || match what {
                Some(what) => format!("Its floor carried it {}, against {what}.", length(to.length())),
                None => format!("Its floor carried it {}.", length(to.length())),
            });
        }

        let near = self.space.viewer.in_world(self.space.reach(Bounds::of([Vec3::ZERO, self.spot.at])));
        let mut shovers = ArrayVec::<BodyIndex, MAX_SHOVERS>::new();
        for (body, _) in around.carried_near(near) {
            let (view, motion) = (&around.bodies[body.0], &around.def().bodies[body.0].motion);
            let moves = matches!(motion, Motion::Kinematic(_))
                && view.pose != view.before
                && self.space.viewer.body.is_none_or(|own| !around.def().same_actor(own, body));
            if moves && riding.is_none_or(|(floor, _)| floor != body) && shovers.last() != Some(&body) {
                _ = shovers.try_push(body);
            }
        }
        shovers.into_iter().for_each(|body| self.shove(body));
        spun
    }

    /// Sweeps the character as the body sees it go by, so that a fast, thin wall cannot skip over it.
    fn shove(&mut self, body: BodyIndex) {
        let view = self.space.around.bodies[body.0];
        let start = travel(self.in_world(self.space.viewer.lift()), &view.before, &view.pose);
        let (ahead, Some(contact)) = self.glide(Sight::Only(body), start, self.spot.at - start) else {
            return;
        };
        let from = self.spot.at;
        self.spot.at = self.glide(Sight::Except(body), from, ahead - from).0;
        let shove = self.spot.at - from;
        self.shoved += shove;
        self.remember(&contact);
        let summary = || format!("A moving body ran into it, and pushed it {}.", length(shove.length()));
        self.note(MoveStageKind::Carry, Some(contact), Vec3::ZERO, summary);
    }

    /// Slides freely among what `sight` shows. Gives the place reached, and the first thing in the way.
    fn glide(&mut self, sight: Sight, from: Vec3, mut wanted: Vec3) -> (Vec3, Option<Contact>) {
        self.space.look(sight, Bounds::of([from, from + wanted]));
        let mut spot = self.space.spot(from);
        let mut first = spot.contacts.iter().copied().find(|contact| contact.normal.dot(wanted) < -STILL);
        for _ in 0..MAX_SLIDES {
            let slide = spot.slide(wanted);
            let Some(hit) = self.space.advance(&mut spot, slide) else { break };
            first = first.or(Some(hit.contact));
            wanted *= 1.0 - hit.fraction;
        }
        (spot.at, first)
    }
}
