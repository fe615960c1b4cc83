//! Finds one cycle of a gait: two frames with nearly the same pose and the same change of pose, and a stride
//! between them. Of those it takes the one that is steadiest, straightest and most level.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

use super::motion::{Motion, MotionFrame};
use super::skeleton::Skeleton;

/// In seconds. An idle clip may be this long.
const LONGEST: f32 = 12.0;
const SHORTEST: f32 = 0.15;
/// Each pose is compared together with the one this many seconds on, which tells a swing out from the swing back.
const LOOK_AHEAD: f32 = 0.05;
/// The bones that move most are compared, and no more than this many.
const MOST_BONES: usize = 16;
/// A long run is tried from only this many frames.
const MOST_STARTS: usize = 400;
/// A pose has come round when it is within this share of the farthest that it has been.
const RETURNED: f32 = 0.3;
/// Bones that stray less than this share of the rig's size are at rest.
const AT_REST: f32 = 1e-3;
/// A cycle keeps at least this share of the usual speed, or it is a start, a stop or a pause.
const STEADY: f32 = 0.7;
/// A character is under way above this many times its size a second.
const UNDER_WAY: f32 = 0.02;

/// The first and the last frame. `motion` has `rate` frames a second.
pub(super) fn find(motion: &Motion, skeleton: &Skeleton, rate: u32) -> Option<RangeInclusive<usize>> {
    let (frames, poses) = (&motion.frames, poses(motion, skeleton));
    let ticks = |seconds: f32| ((seconds * rate as f32).round() as usize).max(1);
    let ahead = ticks(LOOK_AHEAD);
    let count = frames.len().checked_sub(ahead)?;
    let apart = |a: usize, b: usize| {
        let squares = |a: usize, b: usize| {
            poses[a].iter().zip(&poses[b]).map(|(a, b)| a.distance_squared(*b)).sum::<f32>()
        };
        ((squares(a, b) + squares(a + ahead, b + ahead)) / (2 * poses[a].len().max(1)) as f32).sqrt()
    };
    let way = |a: usize, b: usize| frames[b].travel.translation - frames[a].travel.translation;
    let speed = |a: usize, b: usize| {
        way(a, b).reject_from_normalized(skeleton.up).length() * rate as f32 / (b - a) as f32
    };
    let mut moving: Vec<_> =
        (0..count).map(|at| speed(at, at + 1)).filter(|&it| it > UNDER_WAY * skeleton.size).collect();
    moving.sort_by(f32::total_cmp);
    // A shove of a few ticks does not make an idle into a gait.
    let usual = if moving.len() > ticks(SHORTEST * 2.0) { moving[moving.len() / 2] } else { 0.0 };

    let cycle_from = |start: usize| {
        let (mut farthest, mut gap) = (0.0_f32, f32::MAX);
        for end in start + 1..count.min(start + ticks(LONGEST)) {
            let before = std::mem::replace(&mut gap, apart(start, end));
            farthest = farthest.max(gap);
            let has_returned = before < RETURNED * farthest && gap >= before;
            if has_returned && end - start > ticks(SHORTEST) && farthest > AT_REST * skeleton.size {
                return Some((start, end - 1, before / farthest));
            }
        }
        None
    };
    let starts =
        (0..count).step_by(count / MOST_STARTS + 1).filter(|&at| usual == 0.0 || speed(at, at + 1) > 0.0);
    let is_steady = |&(start, end, _): &(usize, usize, f32)| speed(start, end) >= STEADY * usual;
    let mut cycles: Vec<_> = starts.filter_map(cycle_from).filter(is_steady).collect();
    cycles.sort_by_key(|(start, end, _)| end - start);
    // A pose of a start or a stumble can come round by chance, but not after the time that most do.
    let period = cycles.get(cycles.len() / 2).map(|(start, end, _)| (end - start) as f32)?;
    let cost = |&(start, end, seam): &(usize, usize, f32)| {
        let turn = (frames[start].travel.rotation.inverse() * frames[end].travel.rotation)
            .angle_between(Quat::IDENTITY);
        let height = |at: usize| way(start, at).dot(skeleton.up).abs();
        let climb = (start..=end).map(height).fold(0.0, f32::max) / skeleton.size;
        let unsteadiness = if usual > 0.0 { (speed(start, end) / usual - 1.0).abs() } else { 0.0 };
        let oddness = ((end - start) as f32 / period - 1.0).abs();
        ((seam + climb + oddness) * 4.0 + turn + unsteadiness).to_bits()
    };
    cycles.into_iter().min_by_key(cost).map(|(start, end, _)| start..=end)
}

/// For each frame, points of the bones that move most, from the middle of the body.
fn poses(motion: &Motion, skeleton: &Skeleton) -> Vec<Vec<Vec3>> {
    let firm: Vec<_> = skeleton.keyed().filter(|&at| !skeleton.members[at].dangles).collect();
    let pose = |frame: &MotionFrame| {
        let worlds = skeleton.worlds(&frame.locals);
        let centre = MotionFrame::centre(skeleton, &worlds).reject_from_normalized(skeleton.up);
        // Off the joint, so that the turn of a last bone shows.
        let point = |&at: &usize| {
            let out = worlds[at].transform_vector3(Vec3::ONE).normalize_or_zero();
            Vec3::from(worlds[at].translation) + out * 0.05 * skeleton.size - centre
        };
        firm.iter().map(point).collect()
    };
    let all: Vec<Vec<_>> = motion.frames.iter().map(pose).collect();
    let mut liveliest: Vec<_> = (0..firm.len()).collect();
    let path = |bone: usize| all.windows(2).map(|pair| pair[0][bone].distance(pair[1][bone])).sum::<f32>();
    liveliest.sort_by_cached_key(|&bone| std::cmp::Reverse(path(bone).to_bits()));
    // Spread over the livelier half, or one hand's fingers would be all of them.
    let lively = &liveliest[..liveliest.len().min((liveliest.len() / 2).max(MOST_BONES))];
    let chosen = lively.iter().step_by(lively.len().div_ceil(MOST_BONES).max(1));
    all.iter().map(|pose| chosen.clone().map(|&bone| pose[bone]).collect()).collect()
}
