//! What any kind of joint comes to, axis by axis, in metres and radians. The solver, the gizmos and the exports read this.

use glam::{Quat, Vec2, Vec3};

use super::{Cone, JointDef};
use crate::parts::{
    BallJoint, DriveMode, GeneralJoint, JointKind, SlideDrive, SoftTravel, SoftTurn, Travel, TravelLimits,
    TurnDrive, TurnLimits, Turning, quat_from_degrees,
};

/// The place of the turn about X among a joint's six axes. Those before it are travels.
pub const TWIST: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gains {
    pub stiffness: f32,
    pub damping: f32,
    pub mode: DriveMode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub min: f32,
    pub max: f32,
    pub soft: Option<Gains>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freedom {
    Locked,
    Limited(Limit),
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisDrive {
    pub target: f32,
    pub speed: f32,
    pub gains: Gains,
    pub strength: Option<f32>,
}

/// In the joint's far frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoseDrive {
    pub target: Quat,
    pub spin: Vec3,
    pub gains: Gains,
    pub strength: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwingLimit {
    pub cone: Cone,
    /// The least angle from the cone's axis, if it is above 0. Only a round cone has one.
    pub min: f32,
    pub soft: Option<Gains>,
}

/// All but a motor, and the pull of a spring joint.
#[derive(Clone, Debug, PartialEq)]
pub struct Freedoms {
    pub axes: [Freedom; 6],
    /// Never on a locked axis.
    pub drives: [Option<AxisDrive>; 6],
    pub pose_drive: Option<PoseDrive>,
    pub swing: Option<SwingLimit>,
    /// From the far frame's X axis.
    pub radius: Option<Limit>,
    /// From the far frame's origin.
    pub distance: Option<Limit>,
}

impl JointDef {
    /// The distance between its two frames at the start.
    pub fn span(&self) -> f32 {
        self.near.pose.translation.distance(self.far.pose.translation)
    }

    pub fn freedoms(&self) -> Freedoms {
        let mut it = Freedoms {
            axes: [Freedom::Locked; 6],
            drives: [None; 6],
            pose_drive: None,
            swing: None,
            radius: None,
            distance: None,
        };
        match &self.kind {
            JointKind::Fixed => {}
            JointKind::Hinge(hinge) => {
                it.axes[TWIST] = Freedom::within(hinge.limits.as_ref().map(Limit::from));
                it.drives[TWIST] = hinge.drive.as_ref().map(AxisDrive::from);
            }
            JointKind::Slider(slider) => {
                it.axes[0] = Freedom::within(slider.limits.as_ref().map(Limit::from));
                it.drives[0] = slider.drive.as_ref().map(AxisDrive::from);
            }
            JointKind::Ball(ball) => it.add_ball(ball, self.kind.frame()),
            JointKind::Spring(_) => it.axes = [Freedom::Free; 6],
            JointKind::Rope(rope) => {
                let (max, soft) = (rope.length.unwrap_or(self.span()), rope.soft.as_ref().map(Gains::from));
                (it.axes, it.distance) = ([Freedom::Free; 6], Some(Limit { min: 0.0, max, soft }));
            }
            JointKind::General(general) => it.add_general(general),
        }
        it
    }
}

impl Freedoms {
    pub fn is_locked(&self, axis: usize) -> bool {
        self.axes[axis] == Freedom::Locked
    }

    pub fn limit(&self, axis: usize) -> Option<Limit> {
        if let Freedom::Limited(limit) = self.axes[axis] { Some(limit) } else { None }
    }

    /// The one axis that it turns about, if the other two are locked.
    pub fn hinge_axis(&self) -> Option<usize> {
        let mut turning = (TWIST..6).filter(|&axis| !self.is_locked(axis));
        turning.next().filter(|_| turning.next().is_none())
    }

    fn add_ball(&mut self, ball: &BallJoint, frame: Quat) {
        let twist = Freedom::within(ball.twist.as_ref().map(Limit::from));
        self.axes[TWIST..].copy_from_slice(&[twist, Freedom::Free, Freedom::Free]);
        self.swing = ball.swing.map(|swing| {
            let cone = Cone::new(swing, &ball.cone.clone().unwrap_or_default());
            SwingLimit { cone, min: 0.0, soft: ball.soft_swing.as_ref().map(Gains::from) }
        });
        self.pose_drive = ball.drive.as_ref().map(|drive| PoseDrive {
            target: frame.inverse() * quat_from_degrees(drive.target) * frame,
            spin: frame.inverse() * drive.spin.map(f32::to_radians),
            gains: Gains { stiffness: drive.stiffness, damping: drive.damping, mode: drive.mode },
            strength: drive.torque,
        });
    }

    fn add_general(&mut self, it: &GeneralJoint) {
        for (axis, (travel, drive)) in
            [(&it.x, &it.drive_x), (&it.y, &it.drive_y), (&it.z, &it.drive_z)].iter().enumerate()
        {
            self.axes[axis] = match travel {
                Travel::Locked => continue,
                Travel::Limited(limits) => Freedom::Limited(limits.into()),
                Travel::Free => Freedom::Free,
            };
            self.drives[axis] = drive.as_ref().map(AxisDrive::from);
        }
        let turns =
            [(&it.turn_x, &it.drive_turn_x), (&it.turn_y, &it.drive_turn_y), (&it.turn_z, &it.drive_turn_z)];
        for (axis, (turning, drive)) in (TWIST..).zip(turns) {
            self.axes[axis] = match turning {
                Turning::Locked => continue,
                Turning::Limited(limits) => Freedom::Limited(limits.into()),
                Turning::Free => Freedom::Free,
            };
            self.drives[axis] = drive.as_ref().map(AxisDrive::from);
        }
        self.swing = it.swing.as_ref().map(Limit::from).map(|Limit { min, max, soft }| {
            let half_angles = Vec2::splat(max.min(std::f32::consts::PI));
            SwingLimit { cone: Cone { frame: Quat::IDENTITY, half_angles }, min, soft }
        });
        [self.radius, self.distance] = [&it.radius, &it.distance].map(|it| it.as_ref().map(Limit::from));
    }
}

impl Freedom {
    fn within(limit: Option<Limit>) -> Self {
        limit.map_or(Self::Free, Self::Limited)
    }
}

impl From<&SoftTurn> for Gains {
    fn from(soft: &SoftTurn) -> Self {
        Self { stiffness: soft.stiffness, damping: soft.damping, mode: DriveMode::Force }
    }
}

impl From<&SoftTravel> for Gains {
    fn from(soft: &SoftTravel) -> Self {
        Self { stiffness: soft.stiffness, damping: soft.damping, mode: DriveMode::Force }
    }
}

impl From<&TurnLimits> for Limit {
    fn from(it: &TurnLimits) -> Self {
        Self { min: it.min.to_radians(), max: it.max.to_radians(), soft: it.soft.as_ref().map(Gains::from) }
    }
}

impl From<&TravelLimits> for Limit {
    fn from(it: &TravelLimits) -> Self {
        Self { min: it.min, max: it.max, soft: it.soft.as_ref().map(Gains::from) }
    }
}

impl From<&TurnDrive> for AxisDrive {
    fn from(it: &TurnDrive) -> Self {
        let gains = Gains { stiffness: it.stiffness, damping: it.damping, mode: it.mode };
        Self { target: it.target.to_radians(), speed: it.speed.to_radians(), gains, strength: it.torque }
    }
}

impl From<&SlideDrive> for AxisDrive {
    fn from(it: &SlideDrive) -> Self {
        let gains = Gains { stiffness: it.stiffness, damping: it.damping, mode: it.mode };
        Self { target: it.target, speed: it.speed, gains, strength: it.force }
    }
}
