//! Inverse kinematics for a leg of any number of segments. All its joints flex or straighten by one share of
//! their range until it has the length that is wanted, and the leg is then swung onto its target. With two
//! segments this gives the pose of two-bone IK, in the plane that the clip has the knee in.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use crate::def::feet::MAX_SEGMENTS;
use crate::geometry::PortableMath;

/// No joint folds by more than this many radians.
const MOST_FOLD: f32 = 2.85;
/// A joint that is bent by less than about this sine goes by its hinge, and not by its own plane.
const NEARLY_STRAIGHT: f32 = 0.15;
/// The share is found by this many bisections, and then this many steps of false position.
const SEARCH: (u8, u8) = (5, 4);

struct Joint {
    axis: Vec3,
    /// The turns that make it straight, and that fold it.
    range: [f32; 2],
}

/// The turn of each segment that makes them add up to `target`, or to as near to its length as they can.
/// `hinges` flex the joints between the segments.
pub(super) fn solve(segments: &[Vec3], hinges: &[Vec3], target: Vec3) -> ArrayVec<Quat, MAX_SEGMENTS> {
    let shorter = |pair: &[Vec3]| pair[0].length().min(pair[1].length());
    let greatest = segments.windows(2).map(shorter).fold(1e-9, f32::max);
    let joint = |(pair, &hinge): (&[Vec3], &Vec3)| {
        let (above, below) = (pair[0].normalize_or_zero(), pair[1].normalize_or_zero());
        let plane = above.cross(below);
        let axis = (plane * plane.dot(hinge).signum() + hinge * NEARLY_STRAIGHT).normalize_or(hinge);
        let bend = plane.dot(axis).portable_atan2(above.dot(below));
        // A joint beside a short bone, such as a fetlock, does little for the length and so folds little.
        Joint { axis, range: [-bend, (MOST_FOLD - bend).max(0.0) * shorter(pair) / greatest] }
    };
    let joints: ArrayVec<_, MAX_SEGMENTS> = segments.windows(2).zip(hinges).map(joint).collect();
    let turn = |joint: &Joint, share: f32| {
        Quat::from_axis_angle(joint.axis, joint.range[usize::from(share > 0.0)] * share.abs())
    };
    let end = |share: f32| {
        let inward = joints.iter().zip(segments).rev();
        inward.fold(segments[joints.len()], |below, (joint, &segment)| segment + turn(joint, share) * below)
    };
    let length = target.length();
    let share = root(|share| end(share).length() - length, length * 1e-6);
    let mut turns = ArrayVec::new();
    turns.push(Quat::from_rotation_arc(
        end(share).normalize_or(Vec3::NEG_Y),
        target.normalize_or(Vec3::NEG_Y),
    ));
    for joint in &joints {
        turns.push(turns[turns.len() - 1] * turn(joint, share));
    }
    turns
}

/// Where from -1 to 1 a falling function is zero, or the end at which it comes nearest.
fn root(excess: impl Fn(f32) -> f32, tolerance: f32) -> f32 {
    let mut near = (0.0_f32, excess(0.0));
    if near.1.abs() <= tolerance {
        return 0.0;
    }
    let mut far = (near.1.signum(), excess(near.1.signum()));
    if (far.1 > 0.0) == (near.1 > 0.0) {
        return far.0;
    }
    let between = |near: (f32, f32), far: (f32, f32)| near.0 + (far.0 - near.0) * near.1 / (near.1 - far.1);
    for step in 0..SEARCH.0 + SEARCH.1 {
        let share = if step < SEARCH.0 { near.0.midpoint(far.0) } else { between(near, far) };
        let tried = (share, excess(share));
        if tried.1.abs() <= tolerance {
            return share;
        }
        *(if (tried.1 > 0.0) == (near.1 > 0.0) { &mut near } else { &mut far }) = tried;
    }
    between(near, far)
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    fn posed(segments: &[Vec3], hinges: &[Vec3], target: Vec3) -> Vec<Vec3> {
        solve(segments, hinges, target).iter().zip(segments).map(|(turn, &it)| *turn * it).collect()
    }

    #[test]
    fn two_segments_bend_by_the_law_of_cosines_even_from_straight() {
        let (a, b) = (0.45_f32, 0.4_f32);
        for length in [0.25_f32, 0.5, 0.7, 0.84] {
            let target = vec3(0.0, -0.8, 0.6) * length;
            let leg = posed(&[Vec3::NEG_Y * a, Vec3::NEG_Y * b], &[Vec3::X], target);
            let wanted = ((length * length - a * a - b * b) / (2.0 * a * b)).portable_acos();
            assert!((leg[0].angle_between(leg[1]) - wanted).abs() < 2e-3, "{length}");
            assert!((leg[0] + leg[1]).distance(target) < 1e-4 && leg[0].cross(leg[1]).x > 0.0);
        }
    }

    #[test]
    fn a_hind_leg_keeps_its_zigzag_and_straightens_toward_what_is_too_far() {
        let (leg, hinges) =
            ([vec3(0.0, -0.2, 0.1), vec3(0.0, -0.3, -0.2), vec3(0.0, -0.3, 0.05)], [Vec3::X, Vec3::NEG_X]);
        let near = posed(&leg, &hinges, Vec3::NEG_Y * 0.5);
        assert!(near.iter().sum::<Vec3>().distance(Vec3::NEG_Y * 0.5) < 1e-4);
        assert!(near[0].cross(near[1]).x > 0.0 && near[1].cross(near[2]).x < 0.0);
        assert!(
            posed(&leg, &hinges, Vec3::NEG_Y * 5.0).iter().all(|it| it.angle_between(Vec3::NEG_Y) < 2e-3)
        );
    }
}
