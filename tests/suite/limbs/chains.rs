//! What a chain accepts, and how its limits are drawn.

use glam::{Quat, Vec3, vec3};
use rigyard::geometry::Pose;
use rigyard::parts::*;
use rigyard::physics::ik::{Chain, ChainError, Limit, MAX_LINKS};

use super::judge::Arm;
use super::trial::*;
use crate::support::{assert_close, assert_mentions, assert_near};

fn fault(edit: impl FnOnce(&mut Arm)) -> ChainError {
    let mut arm = free_arm(3);
    edit(&mut arm);
    Chain::new(&arm.links, arm.tip).unwrap_err()
}

#[test]
fn a_bone_of_no_length_is_named() {
    assert_eq!(fault(|arm| arm.links[2].offset = Vec3::ZERO), ChainError::NoLength { link: 1 });
    assert_eq!(Chain::new(&free_arm(1).links, Vec3::ZERO), Err(ChainError::NoLength { link: 0 }));
}

#[test]
fn limits_that_exclude_the_rest_pose_are_named() {
    let error = fault(|arm| arm.links[1].joint = hinge(Vec3::Z, 10.0, 90.0));
    assert_eq!(error, ChainError::RestExcluded { link: 1, limit: Limit::Hinge });
    assert_mentions(&error.to_string(), &["hinge", "rest pose"]);
    assert_eq!(
        fault(|arm| arm.links[2].joint = ball(40.0, -5.0)),
        ChainError::RestExcluded { link: 2, limit: Limit::Twist }
    );
}

#[test]
fn other_bad_chains_are_refused() {
    assert_eq!(fault(|arm| arm.links.clear()), ChainError::Empty);
    assert_eq!(fault(|arm| *arm = free_arm(MAX_LINKS + 1)), ChainError::TooLong { count: MAX_LINKS + 1 });
    assert_eq!(
        fault(|arm| arm.links[1].joint = hinge(Vec3::ZERO, -9.0, 9.0)),
        ChainError::NoAxis { link: 1 }
    );
    assert_eq!(
        fault(|arm| arm.links[1].rest = Quat::NAN),
        ChainError::BadNumber { link: 1, what: "rotation" }
    );
    assert_eq!(fault(|arm| arm.links[0].radius = -1.0), ChainError::BadNumber { link: 0, what: "radius" });
    assert_eq!(fault(|arm| arm.tip = Vec3::NAN).link(), Some(2));
}

#[test]
fn the_longest_chain_reaches() {
    let mut trial = Trial::new(free_arm(MAX_LINKS), Avoidance::default());
    trial.settle(vec3(2.0, 3.0, 1.0));
    assert_close(trial.tip(), vec3(2.0, 3.0, 1.0), 0.001);
}

#[test]
fn a_limit_s_outline_is_where_the_solver_stops() {
    for joint in [hinge(Vec3::Z, -20.0, 65.0), ball(35.0, 15.0)] {
        let mut arm = arm([joint]);
        arm.links[0].rest = Quat::from_scaled_axis(vec3(0.3, 1.0, -0.5));
        let mut trial = Trial::new(arm, Avoidance::Off);
        trial.base = Pose::from_parts(vec3(1.0, 2.0, 3.0), Quat::from_rotation_x(0.7));
        let frame = trial.chain.joint_frames(&trial.base, &trial.pose)[0];
        let outline = trial.chain.limit_outlines(0, &frame, 0.5).remove(0);
        let (root, rest) = (trial.points()[0], trial.tip());
        assert_close(outline.needle, rest, 1e-5);
        for edge in [outline.points[0], outline.points[outline.points.len() - 1], outline.points[12]] {
            let past =
                Quat::IDENTITY.slerp(Quat::from_rotation_arc((rest - root) * 2.0, (edge - root) * 2.0), 0.3);
            let is_inside_arc = outline.limit == Limit::Hinge && edge == outline.points[12];
            trial.settle(if is_inside_arc { edge } else { root + past * (edge - root) });
            assert_close(trial.tip(), edge, 0.002);
        }
    }
}

#[test]
fn a_twist_s_outline_spans_its_limits() {
    let chain = arm([ball(35.0, 15.0)]).chain();
    let frame = chain.joint_frames(&Pose::IDENTITY, &bent(&[20.0]))[0];
    let twist = chain.limit_outlines(0, &frame, 1.0).remove(1);
    assert_near(twist.points[0].angle_between(*twist.points.last().unwrap()).to_degrees(), 30.0, 0.01);
    twist.points.iter().for_each(|point| assert_near(point.dot(bent(&[20.0])[0] * Vec3::X), 0.0, 1e-5));
}
