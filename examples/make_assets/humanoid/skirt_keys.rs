//! Keys the skirt's chains out of the legs' way, so that the clips look right with no springs.

use glam::{Quat, Vec2, Vec3, vec2};

use super::pose::Pose;
use super::skeleton::{PANELS, SKIRT_JOINTS, on_skirt, panel_angle};

/// `poses` are a whole cycle, whose last leads to the first.
pub fn clear_the_legs(poses: &mut [Pose]) {
    /// Poses to each side over which a swing is spread.
    const SPREAD: usize = 2;
    let count = poses.len();
    let around = move |nth: usize| (0..=2 * SPREAD).map(move |step| (nth + count + step - SPREAD) % count);
    for panel in 0..PANELS {
        let out = Quat::from_rotation_y(panel_angle(panel)) * Vec3::Z;
        let needed: Vec<_> = poses.iter().map(|pose| swings(pose, panel, out)).collect();
        // The mean of the greatest nearby is smooth, and never less than what is needed.
        let ample: Vec<_> =
            (0..count).map(|nth| around(nth).map(|it| needed[it]).fold(Vec3::ZERO, Vec3::max)).collect();
        for (nth, pose) in poses.iter_mut().enumerate() {
            let swing = around(nth).map(|it| ample[it]).sum::<Vec3>() / (2 * SPREAD + 1) as f32;
            let turns = [swing.x, swing.y - swing.x, swing.z - swing.y];
            for (bone, turn) in pose.skeleton.skirt[panel].into_iter().zip(turns) {
                pose.turns[bone] = Quat::from_axis_angle(out.cross(Vec3::Y), turn);
            }
        }
    }
}

/// How far each of a chain's bones must swing out, against the hips. It works in the chain's own plane,
/// where X is down and Y is out.
fn swings(pose: &Pose, panel: usize, out: Vec3) -> Vec3 {
    /// The share of a bone's swing that the next keeps, at the least.
    const STIFFNESS: f32 = 0.55;
    let flat = |point: Vec3| vec2(-point.y, point.dot(out));
    let to_bind = pose.bind_from_model(pose.skeleton.hips);
    let mut balls = Vec::new();
    for half in &pose.skeleton.halves {
        let [hip, knee, ankle] = [half.thigh, half.shin, half.foot]
            .map(|bone| flat(to_bind.transform_point3(pose.placed(bone).1)));
        for share in (0..=12).map(|step| step as f32 / 12.0) {
            balls.push((hip.lerp(knee, 0.25 + 0.75 * share), 0.098 - 0.02 * share));
            balls.push((knee.lerp(ankle, share), 0.085));
        }
    }
    let points = [SKIRT_JOINTS[0], SKIRT_JOINTS[1], SKIRT_JOINTS[2], 1.0]
        .map(|down| flat(on_skirt(down, panel_angle(panel))));
    let (mut joint, mut least, mut swings) = (points[0], 0.0, Vec3::ZERO);
    for nth in 0..3 {
        let (bone, left) = (points[nth + 1] - points[nth], points[3].distance(points[nth]));
        let clearing = |&(centre, radius): &(Vec2, f32)| {
            let (toward, distance) = (centre - joint).normalize_and_length();
            // The hem may pass over a ball whose tangent it is too short to reach.
            let reach = (distance * distance - radius * radius).max(0.0).sqrt().clamp(1e-3, left);
            let cosine = (distance * distance + reach * reach - radius * radius) / (2.0 * distance * reach);
            if cosine < 1.0 || distance < radius {
                bone.angle_to(toward) + cosine.clamp(0.0, 1.0).acos()
            } else {
                0.0
            }
        };
        let below =
            balls.iter().filter(|ball| (ball.0 - joint).dot(Vec2::from_angle(least).rotate(bone)) > 0.0);
        swings[nth] = below.map(clearing).fold(least * STIFFNESS, f32::max);
        least = swings[nth];
        joint += Vec2::from_angle(least).rotate(bone);
    }
    swings
}
