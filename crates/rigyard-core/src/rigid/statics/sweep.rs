//! Continuous collision detection against a static collider, by bilateral advancement.
//!
//! A body that would end its step deep in a surface is stopped where it first touches. One that was already
//! near that surface is left to its contacts, since a stop loses the rest of the tick and would stall a slide.
//! Whatever its contacts do, a small ball about its centre never gets through.

use glam::{Quat, Vec3};
use parry3d::query::NonlinearRigidMotion;
use parry3d::shape::Shape;

use super::convex::Convex;
use super::face::{Face, Plane, best_face, faces};
use super::patch::Patch;
use super::seams::Surface;
use crate::geometry::{Bounds, Pose};

/// A body may sink by this share of its inradius without being stopped.
const ALLOWED_DEPTH: f32 = 0.5;
/// The radius of the ball that never gets through, as a share of the inradius.
const CORE: f32 = 0.4;
/// Rapier makes contacts within this many metres. Higher and bodies sink in; lower and they stall.
const PREDICTED: f32 = 0.02;
/// A path is taken to be straight over a turn of this many radians.
const STRAIGHT_TURN: f32 = 0.2;
/// Most pieces are passed on the outside of some face. This many are tried before the slower advancement.
const TRIED_FACES: usize = 6;
/// A face takes one or two advances. A path that grazes an edge, or turns, takes more.
const MAX_ADVANCES: usize = 16;

/// A body's move in one step. Time runs from 0 to 1.
pub(super) struct Path<'a> {
    start: Convex<'a>,
    /// The centre of mass, in the body's collider's axes.
    pivot: Vec3,
    travel: Vec3,
    end_rotation: Quat,
    /// In radians.
    turn: f32,
}

impl<'a> Path<'a> {
    /// In the axes of `space`. `None` for a triangle mesh.
    pub(super) fn new(
        shape: &'a dyn Shape,
        motion: &NonlinearRigidMotion,
        seconds: f32,
        space: &Pose,
    ) -> Option<Self> {
        let [travel, turn] = [motion.linvel, motion.angvel].map(|it| space.rotation.inverse() * it * seconds);
        let start = Convex::new(shape, space.inv_mul(&motion.start))?;
        let end_rotation = Quat::from_scaled_axis(turn) * start.pose.rotation;
        Some(Self { start, pivot: motion.local_center, travel, end_rotation, turn: turn.length() })
    }

    fn at(&self, time: f32) -> Convex<'a> {
        // Not a slerp, as Rapier does not use one to place a body that has been stopped.
        let rotation = self.start.pose.rotation.lerp(self.end_rotation, time);
        let pivot = self.start.pose * self.pivot + self.travel * time;
        self.start.moved_to(Pose::from_parts(pivot - rotation * self.pivot, rotation))
    }

    /// The ends of its straight stretches after a time.
    fn times_after(&self, from: f32) -> impl Iterator<Item = f32> {
        let count = (self.turn * (1.0 - from) / STRAIGHT_TURN).ceil().clamp(1.0, 16.0);
        (1..=count as u32).map(move |nth| from + (1.0 - from) * nth as f32 / count)
    }

    /// The first time after `from` at which some height of the body falls below zero.
    fn first_below(&self, from: f32, height: impl Fn(&Convex) -> f32) -> Option<f32> {
        let (mut before, mut above) = (from, height(&self.at(from)));
        for time in self.times_after(from) {
            let now = height(&self.at(time));
            if now < 0.0 {
                return Some(if above > 0.0 {
                    before + (time - before) * above / (above - now)
                } else {
                    before
                });
            }
            (before, above) = (time, now);
        }
        None
    }

    /// When the body's lowest point comes within `gap` of a plane.
    fn reaches(&self, from: f32, plane: &Plane, gap: f32) -> Option<f32> {
        self.first_below(from, |body| plane.height_of(body.support(-plane.normal)) - gap)
    }

    /// The time at which the body has to stop.
    pub(super) fn time_of_impact(&self, surface: Surface) -> Option<f32> {
        let bounds =
            self.times_after(0.0).map(|time| self.at(time).bounds()).fold(self.start.bounds(), Bounds::union);
        let (centre, depth) = (self.start.centre, self.start.inradius * ALLOWED_DEPTH);
        let (end, mut first) = (self.at(1.0).centre, None::<f32>);
        surface.collider.for_each_piece(bounds, |piece| {
            let is_passed = |face: &Face| face.plane.height_of(centre).min(face.plane.height_of(end)) > 0.0;
            let mut passed = faces(piece, centre).filter(is_passed).take(TRIED_FACES);
            if !passed.any(|face| self.reaches(0.0, &face.plane, -depth).is_none()) {
                let times = [first, self.first_touch(surface, piece), self.core_touch(piece)];
                first = times.into_iter().flatten().reduce(f32::min);
            }
        });
        first
    }

    fn first_touch(&self, surface: Surface, piece: &dyn Shape) -> Option<f32> {
        let depth = self.start.inradius * ALLOWED_DEPTH;
        let range = self.travel.length() + self.start.bounds().size().length() + self.pivot.length() * 2.0;
        let mut time = 0.0;
        for advance in 1..=MAX_ADVANCES {
            let body = self.at(time);
            let patch = Patch::between(piece, &body, range)?;
            let deepest = patch.deepest()?;
            if deepest.gap > -depth * 0.5 && advance < MAX_ADVANCES {
                time = self.reaches(time, &Plane { point: deepest.at, normal: patch.normal }, -depth)?;
                continue;
            }
            let plane = Plane { point: deepest.at, normal: surface.correct(piece, &body, patch).normal };
            let was_clear = plane.height_of(self.start.support(-plane.normal)) > PREDICTED;
            return was_clear.then(|| self.reaches(0.0, &plane, 0.0).map_or(time, |touch| touch.min(time)));
        }
        None
    }

    fn core_touch(&self, piece: &dyn Shape) -> Option<f32> {
        let (core, start) =
            (self.start.inradius * CORE, piece.distance_to_local_point(self.start.centre, true));
        // A core that starts in the surface may come a little nearer, so that the body can still slide.
        let least = core.min(start * 0.5).max(start.min(core * 0.25));
        let mut time = 0.0;
        for _ in 0..MAX_ADVANCES {
            let centre = self.at(time).centre;
            let point = piece.project_local_point(centre, true).point;
            let facing = best_face(faces(piece, centre), |plane| plane.height_of(centre));
            let square = facing.filter(|face| face.plane.height_of(centre) > 0.0 && face.spans(centre, 0.0));
            let plane = match (square, (centre - point).try_normalize()) {
                (Some(face), _) => face.plane,
                (None, Some(normal)) => Plane { point, normal },
                (None, None) => return (time > 0.0).then_some(time),
            };
            let next = self.first_below(time, |body| plane.height_of(body.centre) - least)?;
            if plane.height_of(centre) <= least * 1.1 {
                return Some(next);
            }
            time = next;
        }
        Some(time)
    }
}
