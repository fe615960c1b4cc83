//! Fits straight lines to the points of a finding.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::cluster::thinned;
use super::math::lifted;

/// A straight line through a finding's points is looked for in this many directions, and then refined.
const DIRECTIONS: u32 = 12;
/// How far a point may be to the side of a line, and from the next point along it, in spacings.
pub(crate) const OFF_LINE: f32 = 0.6;
const WIDEST_BREAK: f32 = 5.0;

/// Straight lines that between them pass by all the points.
pub(crate) fn straight_lines(points: &[Vec3], spacing: f32) -> Vec<[Vec3; 2]> {
    let mut left = thinned(points.iter().copied(), spacing * 0.5, |&point| point);
    let mut straight_lines = Vec::new();
    while let Some(&seed) = left.first() {
        let turns = (0..DIRECTIONS).map(|turn| Vec2::from_angle(turn as f32 * PI / DIRECTIONS as f32));
        let grown = turns.map(|along| grow(&left, seed, along, spacing));
        let (line, members) = grown.max_by_key(|(_, members)| members.len()).expect("there are directions");
        straight_lines.push(line);
        let mut taken = vec![false; left.len()];
        members.into_iter().chain([0]).for_each(|index| taken[index] = true);
        left = left.into_iter().zip(taken).filter(|(_, taken)| !taken).map(|(point, _)| point).collect();
    }
    straight_lines
}

/// The line through `seed` that gathers the most points, found by refitting it to the points so far.
fn grow(points: &[Vec3], seed: Vec3, along: Vec2, spacing: f32) -> ([Vec3; 2], Vec<usize>) {
    let (mut through, mut along) = (seed, lifted(along, 0.0));
    let mut best = ([seed; 2], Vec::new());
    loop {
        let beside = |(index, &point): (usize, &Vec3)| {
            let distance = (point - through).xz().dot(along.xz());
            let off = point - through - along * distance;
            (off.xz().length() <= spacing * OFF_LINE && off.y.abs() <= spacing).then_some((distance, index))
        };
        let mut near: Vec<_> = points.iter().enumerate().filter_map(beside).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut stretches = near.chunk_by(|a, b| b.0 - a.0 <= spacing * WIDEST_BREAK);
        let own = stretches.find(|stretch| stretch.iter().any(|&(_, index)| index == 0));
        let Some(own) = own.filter(|own| own.len() > best.1.len()) else { return best };

        let count = own.len() as f32;
        let middle = own.iter().map(|&(distance, _)| distance).sum::<f32>() / count;
        through = seed + own.iter().map(|&(_, index)| points[index] - seed).sum::<Vec3>() / count;
        let slope: Vec3 =
            own.iter().map(|&(distance, index)| (points[index] - through) * (distance - middle)).sum();
        along = Some(slope / slope.xz().length()).filter(|it| it.is_finite()).unwrap_or(along);
        let ends = [own[0].0, own[own.len() - 1].0].map(|distance| through + along * (distance - middle));
        best = (ends, own.iter().map(|&(_, index)| index).collect());
    }
}
