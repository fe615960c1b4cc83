//! Writes the trace of a move. In a move that is not traced, each note costs one branch and allocates
//! nothing.

use std::fmt;

use glam::Vec3;

use super::context::{Move, WALL};
use crate::ColliderIndex;
use crate::character::collide::MoveContact;
use crate::character::state::slope_of;
use crate::character::trace::length;
use crate::character::{MoveHit, MoveStage, MoveStageKind, MoveTrace};

/// A plane counts as active if the slide leaves it at under this angle, in radians.
const HOLDS: f32 = 1e-3;

/// Prints a contact as a floor, a slope, a wall or a ceiling.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceKind {
    normal: Vec3,
    walkable: bool,
}

impl fmt::Display for SurfaceKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let slope = slope_of(self.normal);
        match self.normal.y {
            _ if self.walkable => write!(f, "a floor that slopes {slope:.0}°"),
            WALL.. => write!(f, "a slope or edge of {slope:.0}°, which is too steep to stand on"),
            up if up > -WALL => write!(f, "a wall"),
            _ => write!(f, "a ceiling or overhang"),
        }
    }
}

impl<'a> Move<'a> {
    pub(super) fn start_notes(&mut self, trace: Option<&'a mut MoveTrace>) {
        self.queries.considered = trace.is_some().then(Vec::new);
        self.trace = trace;
    }

    pub(super) fn describe(&self, contact: MoveContact) -> SurfaceKind {
        SurfaceKind { normal: contact.normal, walkable: self.is_walkable(contact.normal) }
    }

    /// Records a stage that has brought the character to where it now is.
    #[inline]
    pub(super) fn note(
        &mut self,
        kind: MoveStageKind,
        hit: Option<MoveContact>,
        remaining: Vec3,
        summary: impl FnOnce() -> String,
    ) {
        if self.trace.is_some() {
            self.write(kind, hit, hit.as_slice(), remaining, summary());
        }
    }

    /// Records that `wanted` was clipped to `slide`, if the two differ.
    #[inline]
    pub(super) fn note_slide(&mut self, wanted: Vec3, slide: Vec3) {
        if self.trace.is_none() || wanted.distance(slide) <= wanted.length() * HOLDS {
            return;
        }
        let holds = |contact: &MoveContact| contact.normal.dot(slide) <= slide.length() * HOLDS;
        let planes: Vec<_> = self.placement.contacts.iter().copied().filter(holds).collect();
        let hardest =
            planes.iter().copied().min_by(|a, b| a.normal.dot(wanted).total_cmp(&b.normal.dot(wanted)));
        let what = hardest
            .map_or_else(|| "what it touches".to_owned(), |contact| self.describe(contact).to_string());
        let (asked, left) = (length(wanted.length()), length(slide.length()));
        let summary = match planes.len() {
            count if slide.length() <= wanted.length() * HOLDS => {
                format!(
                    "None of the move of {asked} is left: of {count} contacts, it is most against {what}."
                )
            }
            ..=1 => format!("The move of {asked} becomes {left} along {what}."),
            count => format!("The move of {asked} becomes {left} along {count} planes, most of all {what}."),
        };
        self.write(MoveStageKind::Slide, hardest, &planes, slide, summary);
    }

    #[cold]
    fn write(
        &mut self,
        kind: MoveStageKind,
        hit: Option<MoveContact>,
        planes: &[MoveContact],
        remaining: Vec3,
        summary: String,
    ) {
        let world = |point| self.in_world(point).as_vec3();
        let hit = hit.map(|MoveContact { collider, triangle, point, normal, .. }| MoveHit {
            collider,
            triangle: self.corners(collider, triangle),
            point: world(point),
            normal,
        });
        let planes = planes.iter().map(|contact| (world(contact.point), contact.normal)).collect();
        let (start, to) = (world(Vec3::ZERO), world(self.placement.at));
        if let Some(trace) = &mut self.trace {
            let from = trace.stages.last().map_or(start, |stage| stage.to);
            trace.stages.push(MoveStage { kind, summary, from, to, hit, planes, remaining });
        }
    }

    pub(super) fn end_notes(&mut self) {
        let Some(mut considered) = self.queries.considered.take() else { return };
        considered.sort_unstable();
        considered.dedup();
        for (collider, triangle) in considered {
            match (self.corners(collider, triangle), &mut self.trace) {
                (Some(corners), Some(trace)) => trace.triangles.push(corners),
                (None, Some(trace)) => trace.colliders.push(collider),
                (_, None) => {}
            }
        }
    }

    fn corners(&self, collider: ColliderIndex, triangle: u32) -> Option<[Vec3; 3]> {
        let triangle = self.queries.surroundings.cooked.shape(collider).as_trimesh()?.triangle(triangle);
        let placed = self.queries.surroundings.world_from_collider(collider);
        Some(
            [triangle.a, triangle.b, triangle.c]
                .map(|corner| placed.transform_point3(corner.as_dvec3()).as_vec3()),
        )
    }
}
