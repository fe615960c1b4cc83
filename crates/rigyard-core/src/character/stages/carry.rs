//! Moves a character with its floor, and ahead of whatever kinematic body runs into it.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::context::{MAX_SLIDES, Move, STILL};
use crate::character::collide::{BodyFilter, MoveContact, Placement};
use crate::character::surroundings::travel;
use crate::character::trace::length;
use crate::character::{Floor, MoveStageKind};
use crate::geometry::{Bounds, PortableMath};
use crate::{BodyIndex, Filter};

/// The most moving bodies that push a character in a tick. Any others are left to depenetration.
const MAX_PUSHERS: usize = 8;

impl Move<'_> {
    /// Returns how far the floor has turned the character about Y, in radians.
    pub(super) fn carry(&mut self, ground: Option<Floor>) -> f32 {
        let surroundings = self.queries.surroundings;
        let floor = ground.and_then(|floor| surroundings.body_of(floor.collider));
        let riding = floor
            .zip(self.state.floor_pose)
            .filter(|&(body, _)| surroundings.def().character(body).is_none());
        let mut spun = 0.0;
        if let Some((body, before)) = riding.filter(|(body, before)| surroundings.pose(*body) != before) {
            let now = *surroundings.pose(body);
            let front = (now.rotation * before.rotation.inverse()) * Vec3::Z;
            spun = front.x.portable_atan2(front.z);
            let (to, hit) = self.collide_and_slide(
                BodyFilter::Except(body),
                Vec3::ZERO,
                travel(self.state.feet, &before, &now),
            );
            (self.placement.at, self.ride) = (to, to / self.dt);
            let what = hit.map(|contact| self.describe(contact));
            self.note(MoveStageKind::Carry, hit, Vec3::ZERO, || match what {
                Some(what) => format!("Its floor carried it {}, against {what}.", length(to.length())),
                None => format!("Its floor carried it {}.", length(to.length())),
            });
        }

        let near =
            self.queries.caster.in_world(self.queries.reach(Bounds::of([Vec3::ZERO, self.placement.at])));
        let mut pushers = ArrayVec::<BodyIndex, MAX_PUSHERS>::new();
        let world = surroundings.world;
        let filter = Filter { except: self.queries.caster.body, ..Filter::SOLID };
        world.visit_kinematic_candidates(near, |collider| {
            let Some(body) = world.body_of(collider).filter(|_| world.passes(&filter, collider)) else {
                return;
            };
            let is_new = riding.is_none_or(|(floor, _)| floor != body) && !pushers.contains(&body);
            if is_new
                && surroundings.pose(body) != world.start(body)
                && world.swept_bounds(collider).overlaps(near)
            {
                _ = pushers.try_push(body);
            }
        });
        pushers.into_iter().for_each(|body| self.shove(body));
        spun
    }

    /// Sweeps the character in the moving body's frame, so that a fast, thin wall cannot tunnel through it.
    fn shove(&mut self, body: BodyIndex) {
        let surroundings = self.queries.surroundings;
        let start = travel(
            self.in_world(self.queries.caster.lift()),
            surroundings.world.start(body),
            surroundings.pose(body),
        );
        let (ahead, Some(contact)) =
            self.collide_and_slide(BodyFilter::Only(body), start, self.placement.at - start)
        else {
            return;
        };
        let from = self.placement.at;
        self.placement.at = self.collide_and_slide(BodyFilter::Except(body), from, ahead - from).0;
        let shove = self.placement.at - from;
        self.shoved += shove;
        self.remember(&contact);
        let summary = || format!("A moving body ran into it, and pushed it {}.", length(shove.length()));
        self.note(MoveStageKind::Carry, Some(contact), Vec3::ZERO, summary);
    }

    /// Slides among the bodies that pass `filter`. Returns the position reached, and the first blocking
    /// contact.
    fn collide_and_slide(
        &mut self,
        filter: BodyFilter,
        from: Vec3,
        mut wanted: Vec3,
    ) -> (Vec3, Option<MoveContact>) {
        self.queries.gather(filter, Bounds::of([from, from + wanted]));
        let mut placement = Placement::default();
        self.queries.place(&mut placement, from);
        let mut first =
            placement.contacts.iter().copied().find(|contact| contact.normal.dot(wanted) < -STILL);
        for _ in 0..MAX_SLIDES {
            let slide = placement.slide(wanted);
            let Some(hit) = self.queries.advance(&mut placement, slide) else { break };
            first = first.or(Some(hit.contact));
            wanted *= 1.0 - hit.fraction;
        }
        (placement.at, first)
    }
}
