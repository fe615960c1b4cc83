//! Idle, Walk and Run in place, and the walk again with root motion.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{EulerRot, Quat, Vec3, vec3};

use super::pose::Pose;
use super::skeleton::{ELBOW_BEND, Half, Skeleton, hand_frame};
use super::skirt_keys::clear_the_legs;
use super::stride::{FootPose, Stride};
use crate::glb::{Glb, Samples};

/// Lengths are in metres and angles in degrees. A cycle starts as the left heel strikes.
struct Gait {
    stride: Stride,
    bob: f32,
    /// The share of the cycle at which the hips are lowest.
    lowest_at: f32,
    sway: f32,
    hip_yaw: f32,
    hip_roll: f32,
    chest_yaw: f32,
    lean: f32,
    /// Each as its mean, and how far it goes to each side of that.
    arm_swing: [f32; 2],
    elbow: [f32; 2],
    fist: f32,
}

const WALK: Gait = Gait {
    stride: Stride {
        speed: 1.4,
        seconds: 1.0,
        stance: 0.6,
        lands_ahead: 0.32,
        half_track: 0.072,
        strike_pitch: 20.0,
        flat_at: 0.2,
        heel_off_at: 0.5,
        push_pitch: 60.0,
        swing: &[
            (0.2, [-0.335, 0.235, 66.0, 54.0]),
            (0.55, [0.0, 0.158, 12.0, 6.0]),
            (0.82, [0.262, 0.114, -12.0, -16.0]),
        ],
    },
    bob: 0.016,
    lowest_at: 0.02,
    sway: 0.018,
    hip_yaw: 7.0,
    hip_roll: 3.5,
    chest_yaw: 5.0,
    lean: 3.0,
    arm_swing: [-6.0, 18.0],
    elbow: [22.0, 10.0],
    fist: 20.0,
};

const RUN: Gait = Gait {
    stride: Stride {
        speed: 3.8,
        seconds: 0.7,
        stance: 2.0 / 7.0,
        lands_ahead: 0.27,
        half_track: 0.062,
        strike_pitch: 10.0,
        flat_at: 0.2,
        heel_off_at: 0.4,
        push_pitch: 55.0,
        swing: &[
            (0.16, [-0.52, 0.33, 92.0, 84.0]),
            (0.4, [-0.3, 0.44, 88.0, 86.0]),
            (0.66, [0.12, 0.29, 26.0, 22.0]),
            (0.87, [0.345, 0.165, -8.0, -12.0]),
        ],
    },
    bob: 0.032,
    lowest_at: 0.13,
    sway: 0.008,
    hip_yaw: 8.0,
    hip_roll: 4.0,
    chest_yaw: 11.0,
    lean: 11.0,
    arm_swing: [-4.0, 33.0],
    elbow: [88.0, 14.0],
    fist: 68.0,
};

/// A sample at each tick of 60 Hz, so that planted feet are exact there.
const SAMPLES_A_SECOND: f32 = 60.0;
const IDLE_SECONDS: f32 = 4.0;

pub fn write(glb: &mut Glb, skeleton: &Skeleton) {
    let standing = (0..24).map(|nth| idle(skeleton, nth as f32 / 24.0)).collect();
    glb.sampled_clip("Idle", IDLE_SECONDS, &tracks(standing, 0.0));
    for (name, gait, travels) in [("Walk", WALK, false), ("Run", RUN, false), ("WalkRootMotion", WALK, true)]
    {
        let Stride { speed, seconds, .. } = gait.stride;
        glb.sampled_clip(
            name,
            seconds,
            &tracks(gait.cycle(skeleton), if travels { speed * seconds } else { 0.0 }),
        );
    }
}

fn tracks(mut cycle: Vec<Pose>, travel: f32) -> Vec<(usize, Samples)> {
    clear_the_legs(&mut cycle);
    let skeleton = cycle[0].skeleton;
    let looped = || cycle.iter().chain(&cycle[..1]);
    let hips = looped().map(|pose| skeleton.offset(skeleton.hips) + pose.shift).collect();
    let mut tracks = vec![(skeleton.hips, Samples::Translation(hips))];
    if travel > 0.0 {
        tracks.push((skeleton.root, Samples::Translation(vec![Vec3::ZERO, Vec3::Z * travel])));
    }
    for bone in 0..skeleton.joints.len() {
        let mut keys: Vec<_> =
            looped().map(|pose| pose.turns[bone]).map(|it| if it.w < 0.0 { -it } else { it }).collect();
        if keys.iter().all(|key| key.abs_diff_eq(keys[0], 1e-5)) {
            keys.truncate(2);
        }
        if keys.iter().any(|key| !key.abs_diff_eq(Quat::IDENTITY, 1e-5)) {
            tracks.push((bone, Samples::Rotation(keys)));
        }
    }
    tracks
}

/// To the left, forward, and with the left side up, in degrees.
fn turn(yaw: f32, pitch: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians())
}

/// Shares the way from the hips' rotation to the chest's along the spine, and on to the head's.
fn pose_trunk(pose: &mut Pose, [hips, chest, head]: [Quat; 3]) {
    let skeleton = pose.skeleton;
    pose.face(skeleton.hips, hips);
    for (bone, share) in skeleton.spine.into_iter().zip([0.35, 0.7, 1.0]) {
        pose.face(bone, hips.slerp(chest, share));
    }
    pose.face(skeleton.neck, chest.slerp(head, 0.5));
    pose.face(skeleton.head, head);
}

/// In degrees.
struct Arm {
    forward: f32,
    out: f32,
    elbow: f32,
    wrist: f32,
    fist: f32,
}

fn pose_arm(pose: &mut Pose, half: &Half, arm: Arm) {
    const SHRUG: f32 = -6.0;
    const PRONATION: f32 = 14.0;
    let mut set = |bone, left: Quat| {
        pose.turns[bone] = Quat::from_xyzw(left.x, left.y * half.x, left.z * half.x, left.w);
    };
    let about = |axis: Vec3, degrees: f32| {
        Quat::from_axis_angle(hand_frame().transform_vector3(axis), degrees.to_radians())
    };
    set(half.clavicle, turn(-arm.forward * 0.15, 0.0, SHRUG));
    let inward = turn(-arm.elbow * 0.16, 0.0, 0.0);
    set(
        half.upper_arm,
        turn(0.0, -arm.forward, arm.out - SHRUG) * inward * Quat::from_rotation_z(-FRAC_PI_4),
    );
    set(half.forearm, about(Vec3::NEG_X, arm.elbow - ELBOW_BEND.to_degrees()));
    set(half.twist, about(Vec3::NEG_Y, PRONATION / 2.0));
    set(half.hand, about(Vec3::NEG_Y, PRONATION) * about(Vec3::NEG_X, arm.wrist));
    for (bones, curl) in [(half.index, arm.fist * 0.85), (half.middle, arm.fist * 1.1)] {
        set(bones[0], about(Vec3::NEG_Z, curl));
        set(bones[1], about(Vec3::NEG_Z, curl * 1.3));
    }
    set(half.thumb[0], about(Vec3::NEG_Z, arm.fist * 0.35) * about(Vec3::X, 10.0));
    set(half.thumb[1], about(Vec3::X, arm.fist * 0.5));
}

fn idle(skeleton: &Skeleton, phase: f32) -> Pose<'_> {
    let wave = |cycles: f32, late: f32| (TAU * (phase * cycles - late)).sin();
    let (weight, breath) = (wave(1.0, 0.0), wave(2.0, 0.1));
    let mut pose = Pose::new(skeleton);
    pose.shift = vec3(0.014 * weight, -0.0042, 0.004);
    let hips = turn(1.5 * weight, 0.0, 1.2 * weight);
    let chest = turn(-wave(1.0, 0.1), -0.5 - 0.9 * breath, -wave(1.0, 0.05));
    pose_trunk(&mut pose, [hips, chest, turn(5.0 * wave(1.0, 0.2), 0.6 * wave(2.0, 0.25), 0.0)]);
    for half in &skeleton.halves {
        let (forward, out) = (-3.0 + wave(1.0, 0.2) * half.x, 14.0 + 0.7 * wave(2.0, 0.2));
        pose_arm(&mut pose, half, Arm { forward, out, elbow: 19.0 + 1.5 * breath, wrist: 0.0, fist: 18.0 });
        let ankle = skeleton.at(half.foot).with_x(0.105 * half.x);
        pose.place_foot(
            half,
            &FootPose { ankle, heading: turn(8.0 * half.x, 0.0, 0.0), pitch: 0.0, toe_pitch: 0.0 },
        );
    }
    pose
}

impl Gait {
    /// With the hips as high as the legs allow.
    fn cycle<'a>(&self, skeleton: &'a Skeleton) -> Vec<Pose<'a>> {
        let count = (self.stride.seconds * SAMPLES_A_SECOND).round();
        let phases = (0..count as usize).map(|nth| nth as f32 / count);
        let feet = |phase: f32| {
            let halves = skeleton.halves.iter().zip([0.0, 0.5]);
            halves.map(move |(half, late)| (half, self.stride.foot(skeleton, half, phase + late)))
        };
        let headroom = |phase: f32| {
            let pose = self.upper_body(skeleton, phase);
            feet(phase).map(move |(half, foot)| pose.headroom(half, &foot))
        };
        let rise = phases.clone().flat_map(headroom).fold(f32::INFINITY, f32::min);
        let whole = |phase| {
            let mut pose = self.upper_body(skeleton, phase);
            pose.shift.y += rise;
            feet(phase).for_each(|(half, foot)| pose.place_foot(half, &foot));
            pose
        };
        phases.map(whole).collect()
    }

    fn upper_body<'a>(&self, skeleton: &'a Skeleton, phase: f32) -> Pose<'a> {
        let peak_at = |at: f32| (TAU * (phase - at)).cos();
        let dip = |late: f32| (2.0 * TAU * (phase - self.lowest_at - late)).cos();
        // The left leg is furthest ahead before it lands, by more the shorter its stance.
        let (ahead, loaded) = ((self.stride.stance - 0.6) * 0.4, self.stride.stance / 2.0);
        let mut pose = Pose::new(skeleton);
        pose.shift = vec3(self.sway * peak_at(loaded), -self.bob * dip(0.0), 0.0);
        let hips = turn(-self.hip_yaw * peak_at(ahead), self.lean * 0.7, self.hip_roll * peak_at(0.15));
        let chest = turn(self.chest_yaw * peak_at(ahead), self.lean + dip(0.05), -1.2 * peak_at(0.2));
        pose_trunk(&mut pose, [hips, chest, turn(peak_at(ahead), self.lean * 0.3 + 0.7 * dip(0.1), 0.0)]);
        for half in &skeleton.halves {
            let swing = |late: f32| -half.x * peak_at(ahead + late);
            let arm = Arm {
                forward: self.arm_swing[0] + self.arm_swing[1] * swing(0.01),
                out: 15.0 - 1.5 * swing(0.0),
                elbow: self.elbow[0] + self.elbow[1] * swing(0.07),
                wrist: 6.0 * swing(0.15),
                fist: self.fist,
            };
            pose_arm(&mut pose, half, arm);
        }
        pose
    }
}
