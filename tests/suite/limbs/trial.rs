//! A limb in a scene, stepped a tick at a time.

use glam::{Quat, Vec3, vec3};
use rigyard::geometry::{Pose, Solid};
use rigyard::parts::*;
use rigyard::physics::ik::{self, Chain, LimbInput, LimbReport, LimbState, LinkDef, Obstacles, OtherLink};
use rigyard::physics::{ColliderIndex, CollisionWorld};

use super::judge::{self, Arm, MAX_DEPTH};

pub const DT: f32 = 1.0 / 60.0;
pub const RADIUS: f32 = 0.04;
/// Gaps are judged up to this many metres.
pub const RANGE: f32 = 0.1;

pub fn hinge(axis: Vec3, min: f32, max: f32) -> BoneJoint {
    BoneJoint::Hinge(BoneHinge { axis, limits: Some(AngleLimits { min, max }) })
}

pub fn ball(swing: f32, twist: f32) -> BoneJoint {
    BoneJoint::Ball(BoneBall {
        axis: Vec3::ZERO,
        swing: Some(swing),
        cone: None,
        twist: Some(AngleLimits { min: -twist, max: twist }),
    })
}

/// Links of 0.5 m, straight along X.
pub fn arm(joints: impl IntoIterator<Item = BoneJoint>) -> Arm {
    let link = |(index, joint)| {
        let offset = if index == 0 { Vec3::ZERO } else { Vec3::X * 0.5 };
        LinkDef { offset, rest: Quat::IDENTITY, joint, radius: RADIUS, stiffness: 0.0 }
    };
    Arm { links: joints.into_iter().enumerate().map(link).collect(), tip: Vec3::X * 0.5 }
}

pub fn free_arm(links: usize) -> Arm {
    arm(vec![BoneJoint::default(); links])
}

/// Turns about Z, in degrees.
pub fn bent(degrees: &[f32]) -> Vec<Quat> {
    degrees.iter().map(|angle| Quat::from_rotation_z(angle.to_radians())).collect()
}

/// Four links in an arch, which ends at x = 0.5 on the X axis: four sides of a regular pentagon.
pub fn arch() -> Vec<Quat> {
    bent(&[108.0, -72.0, -72.0, -72.0])
}

pub fn block(centre: Vec3, half: Vec3) -> (Solid, Pose) {
    (Solid::Box { half }, Pose::from_translation(centre))
}

/// A square that faces X at x = 0.8, as a box and as a mesh of no thickness.
pub fn plates(side: f32) -> [(Solid, Pose); 2] {
    let (centre, half) = (Vec3::X * 0.8, side * 0.5);
    [block(centre, vec3(0.01, half, half)), (judge::sheet(half, half), Pose::from_translation(centre))]
}

/// Exact for small angles, which an arc cosine is not.
pub fn degrees_between(a: Quat, b: Quat) -> f32 {
    let turn = a.inverse() * b;
    (2.0 * turn.xyz().length().atan2(turn.w.abs())).to_degrees()
}

pub fn widest_turn(from: &[Quat], to: &[Quat]) -> f32 {
    from.iter().zip(to).map(|(&a, &b)| degrees_between(a, b)).fold(0.0, f32::max)
}

/// In degrees, about a unit axis.
pub fn twist_about(turn: Quat, axis: Vec3) -> f32 {
    (2.0 * (turn.xyz().dot(axis) / turn.w).atan()).to_degrees()
}

pub struct Trial {
    pub arm: Arm,
    pub chain: Chain,
    pub limb: Limb,
    pub state: LimbState,
    pub world: CollisionWorld,
    pub ignored: Vec<ColliderIndex>,
    pub others: Vec<OtherLink>,
    pub base: Pose,
    pub clip: Vec<Quat>,
    pub pole: Option<Vec3>,
    pub orientation: Option<Quat>,
    /// Each bone's rotation after the last tick.
    pub pose: Vec<Quat>,
}

impl Trial {
    pub fn new(arm: Arm, avoidance: Avoidance) -> Self {
        let rest: Vec<_> = arm.links.iter().map(|link| link.rest).collect();
        Self {
            chain: arm.chain(),
            arm,
            limb: Limb { avoidance, ..Limb::default() },
            state: LimbState::default(),
            world: judge::world_of([]),
            ignored: Vec::new(),
            others: Vec::new(),
            base: Pose::IDENTITY,
            clip: rest.clone(),
            pole: None,
            orientation: None,
            pose: rest,
        }
    }

    /// One for each mode. Steering's tip is let go as fast as the others'.
    pub fn in_each_mode(arm: &Arm) -> [Self; 3] {
        let steering = Steering { tip_speed: 100.0, ..Steering::default() };
        [Avoidance::Off, Avoidance::Steer(steering), Avoidance::default()]
            .map(|mode| Self::new(arm.clone(), mode))
    }

    pub fn from(self, clip: Vec<Quat>) -> Self {
        Self { pose: clip.clone(), clip, ..self }
    }

    pub fn among(self, solids: impl IntoIterator<Item = (Solid, Pose)>) -> Self {
        Self { world: judge::world_of(solids), ..self }
    }

    fn run(&mut self, target: Vec3, settling: Option<u32>) -> LimbReport {
        let input = LimbInput {
            orientation: self.orientation,
            pole: self.pole,
            animated: &self.clip,
            ..LimbInput::new(self.base, target, DT)
        };
        let obstacles =
            Obstacles { ignored: &self.ignored, limbs: &self.others, ..Obstacles::of(&self.world) };
        let report = match settling {
            Some(ticks) => ik::settle(&self.chain, &self.limb, &mut self.state, &input, &obstacles, ticks),
            None => {
                let mut report = LimbReport::default();
                ik::step(&self.chain, &self.limb, &mut self.state, &input, &obstacles, &mut report);
                report
            }
        };
        self.pose = report.rotations().collect();
        assert!(self.pose.iter().all(|rotation| rotation.is_normalized()), "{:?}", self.pose);
        report
    }

    pub fn step(&mut self, target: Vec3) -> LimbReport {
        self.run(target, None)
    }

    pub fn settle(&mut self, target: Vec3) -> LimbReport {
        self.run(target, Some(600))
    }

    /// Steps, and holds every link to being clear all the way.
    #[track_caller]
    pub fn step_clear(&mut self, target: Vec3) -> LimbReport {
        let before = self.pose.clone();
        let report = self.step(target);
        let gap = self.arm.gap_between(&self.world, &self.base, &before, &self.pose, 0.0);
        assert!(gap >= -MAX_DEPTH, "a link was {} m inside", -gap);
        report
    }

    pub fn points(&self) -> Vec<Vec3> {
        self.arm.points(&self.base, &self.pose)
    }

    pub fn tip(&self) -> Vec3 {
        self.points()[self.pose.len()]
    }

    pub fn gap(&self) -> f32 {
        self.arm.gap(&self.world, &self.points(), RANGE)
    }
}
