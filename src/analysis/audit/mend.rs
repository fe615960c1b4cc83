//! The objects that block a finding off, with every way that is in use left open.

use glam::{Vec3, Vec3Swizzles};

use super::blocker::Blocker;
use super::finding::Finding;
use super::ways;
use crate::analysis::Progress;
use crate::geometry::Bounds;
use crate::parts::{ObjectId, Part, Transform};
use crate::project::Object;
use crate::sim::Scene;

/// Floor within this many of the character's radii of a wall is the brink that the wall is meant to keep it from.
const BRINK: f32 = 2.5;
/// An opening leaves this many radii on each side of a way.
const ELBOW_ROOM: f32 = 1.6;

#[derive(Clone, Debug, PartialEq)]
pub struct Mend {
    /// With ids from 1. Any others are children of the first.
    pub objects: Vec<Object>,
    /// Whether something was left out, so that a way stays open.
    pub spares_a_way: bool,
}

impl Finding {
    /// It has no objects if the finding has no blocker, or if all of that would be in a way.
    pub fn mend(&self, scene: &Scene, progress: &Progress) -> Mend {
        let root = Object {
            transform: Transform::at(self.position),
            ..Object::new(ObjectId(1), format!("Blocker for {}", self.kind.key()))
        };
        let (ways, Some(blocker)) = (&self.ways, self.blocker) else {
            return Mend { objects: Vec::new(), spares_a_way: false };
        };
        let in_use = || {
            let played = ways.played.iter().flat_map(|path| path.windows(2)).map(|leg| [leg[0], leg[1]]);
            played.filter(|[from, to]| from.distance(*to) < ways.height).chain(ways::walked(scene, progress))
        };
        if let Some(collider) = blocker.collider(&self.points, self.position) {
            let hole = Bounds::of(self.points.iter().copied());
            let is_over =
                |point: Vec3| point.xz().cmpge(hole.min.xz()).all() && point.xz().cmple(hole.max.xz()).all();
            let goes_down = |[from, to]: [Vec3; 2]| {
                (from.y > hole.min.y - ways.height) != (to.y > hole.min.y - ways.height)
                    && is_over(from.midpoint(to))
            };
            let is_a_way = matches!(blocker, Blocker::Lid { .. })
                && (in_use().any(goes_down) || !ways.needed(goes_down, |feet| !is_over(feet)).is_empty());
            let objects =
                Vec::from_iter((!is_a_way).then(|| Object { parts: vec![Part::Collider(collider)], ..root }));
            return Mend { objects, spares_a_way: is_a_way };
        }
        let walls = blocker.walls(&self.points);
        let stops = |line| walls.iter().any(|wall| wall.met(line, ways.radius, ways.height).is_some());
        let matters = |feet| walls.iter().all(|wall| wall.distance(feet) > ways.radius * BRINK);
        let lines: Vec<_> =
            ways.needed(stops, matters).into_iter().chain(in_use().filter(|&line| stops(line))).collect();
        let pieces = walls.iter().flat_map(|wall| {
            wall.without(
                lines.iter().filter_map(|&line| wall.met(line, ways.radius, ways.height)).collect(),
                ways.radius * ELBOW_ROOM,
            )
        });
        let child = |(nth, wall): (u64, super::walls::Wall)| Object {
            parent: Some(root.id),
            ..wall.object(ObjectId(nth + 1), format!("Wall {nth}"), self.position)
        };
        let children: Vec<_> = (1..).zip(pieces).map(child).collect();
        let objects = (!children.is_empty()).then_some(root).into_iter().chain(children).collect();
        Mend { objects, spares_a_way: !lines.is_empty() }
    }
}
