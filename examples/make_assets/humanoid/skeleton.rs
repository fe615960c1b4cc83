//! The bones. None is turned in the bind pose, so each has the model's axes.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::glb::Glb;

/// A bone's number, as a joint of the skin and as a node.
pub type Bone = usize;

pub const UPPER_ARM: f32 = 0.28;
pub const FOREARM: f32 = 0.25;
/// The elbow's bend in the bind pose, in radians.
pub const ELBOW_BEND: f32 = 0.2;
/// Where the sole leaves the ground, along the model.
pub const HEEL_Z: f32 = -0.07;
pub const TIP_Z: f32 = 0.18;
pub const PANELS: usize = 8;
/// How far down the skirt each of a chain's bones starts.
pub const SKIRT_JOINTS: [f32; 3] = [0.1, 0.4, 0.7];
/// The ponytail's joints, and then its tip.
pub const PONYTAIL: [Vec3; 6] = [
    vec3(0.0, 1.69, -0.105),
    vec3(0.0, 1.69, -0.175),
    vec3(0.0, 1.63, -0.22),
    vec3(0.0, 1.55, -0.23),
    vec3(0.0, 1.47, -0.225),
    vec3(0.0, 1.39, -0.235),
];

pub struct Joint {
    name: String,
    pub parent: Option<Bone>,
    pub at: Vec3,
}

/// The limbs of one side.
pub struct Half {
    /// 1 on the left and -1 on the right.
    pub x: f32,
    pub clavicle: Bone,
    pub upper_arm: Bone,
    pub forearm: Bone,
    pub twist: Bone,
    pub hand: Bone,
    pub thumb: [Bone; 2],
    pub index: [Bone; 2],
    /// These move the other three fingers.
    pub middle: [Bone; 2],
    pub thigh: Bone,
    pub shin: Bone,
    pub foot: Bone,
    pub toe: Bone,
}

#[derive(Default)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
    pub root: Bone,
    pub hips: Bone,
    pub spine: [Bone; 3],
    pub neck: Bone,
    pub head: Bone,
    pub ponytail: [Bone; 5],
    /// From the front, round by the left.
    pub skirt: [[Bone; 3]; PANELS],
    pub halves: Vec<Half>,
}

/// The left upper arm's frame: -Y runs down the arm, +Z is forward, and the palm faces -X.
pub fn upper_arm_frame() -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_z(FRAC_PI_4), vec3(0.165, 1.385, -0.015))
}

pub fn forearm_frame() -> Affine3A {
    upper_arm_frame()
        * Affine3A::from_rotation_translation(Quat::from_rotation_x(-ELBOW_BEND), Vec3::NEG_Y * UPPER_ARM)
}

pub fn hand_frame() -> Affine3A {
    forearm_frame() * Affine3A::from_translation(Vec3::NEG_Y * FOREARM)
}

/// A point of the skirt, `down` from 0 at the waist to 1 at the hem, and `angle` from the front.
pub fn on_skirt(down: f32, angle: f32) -> Vec3 {
    let hip = 1.0 - (-down * 6.0).exp();
    let (wide, deep) = (0.122 + 0.062 * hip + 0.05 * down, 0.09 + 0.04 * hip + 0.06 * down);
    vec3(angle.sin() * wide, 1.05 - 0.5 * down, angle.cos() * deep - 0.004 * hip)
}

pub fn panel_angle(panel: usize) -> f32 {
    TAU * panel as f32 / PANELS as f32
}

impl Skeleton {
    pub fn new() -> Self {
        let mut it = Self::default();
        it.joints.push(Joint { name: "Root".into(), parent: None, at: Vec3::ZERO });
        it.hips = it.add("Hips".into(), it.root, vec3(0.0, 0.98, 0.0));
        let spine = [vec3(0.0, 1.06, -0.005), vec3(0.0, 1.17, -0.01), vec3(0.0, 1.28, -0.015)];
        it.spine = it.chain("Spine", "", it.hips, spine);
        it.neck = it.add("Neck".into(), it.spine[2], vec3(0.0, 1.44, -0.02));
        it.head = it.add("Head".into(), it.neck, vec3(0.0, 1.535, -0.008));
        it.halves = vec![it.half(".L", 1.0), it.half(".R", -1.0)];
        it.ponytail = it.chain("Ponytail", "", it.head, std::array::from_fn(|nth| PONYTAIL[nth]));
        let panels = [
            ("Front", ""),
            ("Front", ".L"),
            ("Side", ".L"),
            ("Back", ".L"),
            ("Back", ""),
            ("Back", ".R"),
            ("Side", ".R"),
            ("Front", ".R"),
        ];
        for (panel, (name, side)) in panels.into_iter().enumerate() {
            let places = SKIRT_JOINTS.map(|down| on_skirt(down, panel_angle(panel)));
            it.skirt[panel] = it.chain(&format!("Skirt{name}"), side, it.hips, places);
        }
        it
    }

    fn add(&mut self, name: String, parent: Bone, at: Vec3) -> Bone {
        self.joints.push(Joint { name, parent: Some(parent), at });
        self.joints.len() - 1
    }

    fn chain<const N: usize>(&mut self, name: &str, side: &str, mut above: Bone, at: [Vec3; N]) -> [Bone; N] {
        std::array::from_fn(|nth| {
            above = self.add(format!("{name}{}{side}", nth + 1), above, at[nth]);
            above
        })
    }

    fn half(&mut self, side: &str, x: f32) -> Half {
        let (chest, hips, mirror) = (self.spine[2], self.hips, vec3(x, 1.0, 1.0));
        let mut add = |name: &str, parent, at: Vec3| self.add(format!("{name}{side}"), parent, at * mirror);
        let thigh = add("Thigh", hips, vec3(0.088, 0.93, 0.0));
        let shin = add("Shin", thigh, vec3(0.088, 0.51, 0.015));
        let foot = add("Foot", shin, vec3(0.088, 0.085, -0.015));
        let toe = add("Toe", foot, vec3(0.088, 0.025, 0.11));
        add("Heel", foot, vec3(0.088, 0.0, HEEL_Z));
        let clavicle = add("Clavicle", chest, vec3(0.025, 1.4, 0.0));
        let upper_arm = add("UpperArm", clavicle, upper_arm_frame().translation.into());
        let forearm = add("Forearm", upper_arm, forearm_frame().translation.into());
        let twist = add("ForearmTwist", forearm, forearm_frame().transform_point3(Vec3::NEG_Y * 0.13));
        let hand = add("Hand", forearm, hand_frame().translation.into());
        let mut digit = |name, at: [Vec3; 2]| {
            self.chain(name, side, hand, at.map(|at| hand_frame().transform_point3(at) * mirror))
        };
        let thumb = digit("Thumb", [vec3(-0.004, -0.025, 0.018), vec3(-0.014, -0.06, 0.05)]);
        let index = digit("Index", [vec3(0.0, -0.09, 0.028), vec3(-0.004, -0.13, 0.031)]);
        let middle = digit("Middle", [vec3(0.0, -0.09, -0.008), vec3(-0.004, -0.13, -0.008)]);
        Half { x, clavicle, upper_arm, forearm, twist, hand, thumb, index, middle, thigh, shin, foot, toe }
    }

    pub fn at(&self, bone: Bone) -> Vec3 {
        self.joints[bone].at
    }

    /// From the bone's parent.
    pub fn offset(&self, bone: Bone) -> Vec3 {
        self.at(bone) - self.joints[bone].parent.map_or(Vec3::ZERO, |parent| self.at(parent))
    }

    /// Writes the file's first nodes, and gives each with its place.
    pub fn write(&self, glb: &mut Glb) -> Vec<(usize, Vec3)> {
        let node =
            |(bone, it): (Bone, &Joint)| (glb.node(&it.name, it.parent, None, self.offset(bone)), it.at);
        self.joints.iter().enumerate().map(node).collect()
    }
}
