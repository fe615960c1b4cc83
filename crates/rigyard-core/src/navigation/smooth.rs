//! String pulling: takes the corners of the grid out of a path, and draws the rest tight.

use glam::Vec3;

use super::path::{Step, Travel};
use super::scout::{Obstacles, Scout};

/// A straight walk may graze a corner by this share of the character's radius.
pub(super) const GRAZE: f32 = 0.1;

pub(super) fn smoothed(scout: &Scout, steps: &[Step], avoid: Option<Obstacles>) -> Vec<Step> {
    let sees = |from: Vec3, to: Vec3| scout.walks(&scout.put(from).0, to, scout.radius * GRAZE, avoid);
    let mut result = Vec::new();
    // Each stretch is a step of any kind, and the walks that follow it.
    for stretch in steps.chunk_by(|_, next| next.by == Travel::Walk) {
        let mut points = pulled(&stretch.iter().map(|step| step.to).collect::<Vec<_>>(), &sees);
        if points.len() > 2 {
            // A pull overshoots each corner, and one from the other end takes that back.
            points = std::iter::once(points[0])
                .chain(points.windows(2).flat_map(|leg| scout.trail(leg[0], leg[1])))
                .collect();
            points.reverse();
            points = pulled(&points, &|from, to| sees(to, from));
            points.reverse();
        }
        result.push(stretch[0]);
        result.extend(points.into_iter().skip(1).map(Step::walk));
    }
    result
}

/// Keeps only the farthest point that each one sees, which is found by doubling and then halving.
fn pulled(points: &[Vec3], sees: &dyn Fn(Vec3, Vec3) -> bool) -> Vec<Vec3> {
    let (mut kept, mut at, last) = (vec![points[0]], 0, points.len() - 1);
    while at < last {
        let (mut seen, mut hidden, mut stride) = (at + 1, last + 1, 4);
        while seen + 1 < hidden {
            let next = if hidden > last { (seen + stride).min(last) } else { seen.midpoint(hidden) };
            *if sees(points[at], points[next]) { &mut seen } else { &mut hidden } = next;
            stride *= 3;
        }
        kept.push(points[seen]);
        at = seen;
    }
    kept
}
