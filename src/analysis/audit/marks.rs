//! Marks of "intended": which finding each covers, and how they are made.

use glam::Vec3;

use super::finding::Finding;
use super::lines::straight_lines;
use crate::geometry::Bounds;
use crate::parts::{Intended, rounded};

/// A mark that has only a point applies to a finding that comes within this many metres of it.
const POINT_RANGE: f32 = 1.0;
/// Any other covers the points within this many metres of its lines. Too low and another seed reports the finding again;
/// too high and it can grow unseen.
const LINE_RANGE: f32 = 0.75;
/// The distance between the points that lines are fitted to.
const SPACING: f32 = 0.45;

/// How a finding stands to a project's marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marking {
    Unmarked,
    /// It was marked, and has since grown, moved or merged with another.
    Outgrown,
    /// It is intended, by a mark that has only a point and would cover it at any size.
    Loose,
    Covered,
}

fn is_near(point: Vec3, [from, to]: [Vec3; 2], range: f32) -> bool {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0))) <= range
}

impl Finding {
    pub fn marking(&self, marks: &[Intended]) -> Marking {
        let covers = |mark: &Intended| {
            self.points.iter().all(|&point| mark.covers.iter().any(|&line| is_near(point, line, LINE_RANGE)))
        };
        let marking = |mark: &Intended| match mark.covers.is_empty() {
            true => Marking::Loose,
            false if covers(mark) => Marking::Covered,
            false => Marking::Outgrown,
        };
        let own = marks.iter().filter(|mark| self.is_touched_by(mark));
        own.map(marking).max_by_key(|&marking| marking as u8).unwrap_or(Marking::Unmarked)
    }

    pub fn is_intended(&self, marks: &[Intended]) -> bool {
        matches!(self.marking(marks), Marking::Loose | Marking::Covered)
    }

    /// Whether a mark is of this finding, as it is or as it was.
    pub(crate) fn is_touched_by(&self, mark: &Intended) -> bool {
        let mut points = self.points.iter().chain([&self.position]);
        mark.kind == self.kind
            && match mark.covers.is_empty() {
                true => points.any(|point| point.distance(mark.at) <= POINT_RANGE),
                false => {
                    points.any(|&point| mark.covers.iter().any(|&line| is_near(point, line, LINE_RANGE)))
                }
            }
    }

    /// The mark that covers it as it is now.
    pub fn mark(&self) -> Intended {
        let lines = straight_lines(&self.points, SPACING).into_iter();
        let mut covers: Vec<_> = lines.map(|line| line.map(|end| rounded(end, 1e2))).collect();
        for &point in &self.points {
            if !covers.iter().any(|&line| is_near(point, line, LINE_RANGE * 0.6)) {
                covers.push([rounded(point, 1e2); 2]);
            }
        }
        Intended { kind: self.kind, at: self.position, covers }
    }

    /// What is said of a [`Marking::Loose`] one.
    pub fn loose_warning(&self) -> String {
        let size = Bounds::of(self.points.iter().copied()).size();
        format!(
            "The mark on the {} at {:.1} has only a point, so it hides that however much it grows. It now covers {:.1} m by {:.1} m",
            self.kind.noun(),
            self.position,
            size.x.max(size.z),
            size.x.min(size.z)
        )
    }
}

/// `marks`, with each of some findings marked as it is now, in place of any earlier mark that serves no other finding.
pub fn marked<'a>(
    marks: &[Intended],
    chosen: impl IntoIterator<Item = &'a Finding>,
    all: &[Finding],
) -> Vec<Intended> {
    let mut marks = marks.to_vec();
    for finding in chosen {
        if finding.marking(&marks) != Marking::Covered {
            marks.push(finding.mark());
        }
        let is_needed = |mark: &Intended, marks: &[Intended]| match mark.covers.is_empty() {
            true => all.iter().any(|it| it.is_touched_by(mark) && it.marking(marks) == Marking::Loose),
            false => all.iter().any(|it| it.is_intended(std::slice::from_ref(mark))),
        };
        marks = marks
            .iter()
            .filter(|mark| !finding.is_touched_by(mark) || is_needed(mark, &marks))
            .cloned()
            .collect();
    }
    marks
}
