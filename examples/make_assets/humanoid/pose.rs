//! A pose of the skeleton, and two-bone IK for its legs.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::skeleton::{Bone, Half, Skeleton};
use super::stride::FootPose;

pub struct Pose<'a> {
    pub skeleton: &'a Skeleton,
    /// Each bone's, against its parent.
    pub turns: Vec<Quat>,
    /// From the hips' place in the bind pose.
    pub shift: Vec3,
}

impl<'a> Pose<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        Self { skeleton, turns: vec![Quat::IDENTITY; skeleton.joints.len()], shift: Vec3::ZERO }
    }

    /// A bone's rotation and place in the model.
    pub fn placed(&self, bone: Bone) -> (Quat, Vec3) {
        let Some(parent) = self.skeleton.joints[bone].parent else { return (Quat::IDENTITY, Vec3::ZERO) };
        let (turn, at) = self.placed(parent);
        let shift = if bone == self.skeleton.hips { self.shift } else { Vec3::ZERO };
        (turn * self.turns[bone], at + turn * self.skeleton.offset(bone) + shift)
    }

    /// Takes a point that the bone carries back to the bind pose.
    pub fn bind_from_model(&self, bone: Bone) -> Affine3A {
        let (turn, at) = self.placed(bone);
        Affine3A::from_translation(self.skeleton.at(bone))
            * Affine3A::from_rotation_translation(turn, at).inverse()
    }

    /// Gives a bone this rotation in the model.
    pub fn face(&mut self, bone: Bone, turn: Quat) {
        let above = self.skeleton.joints[bone].parent.map_or(Quat::IDENTITY, |parent| self.placed(parent).0);
        self.turns[bone] = (above.inverse() * turn).normalize();
    }

    /// How far the hips could rise before this leg is all but straight.
    pub fn headroom(&self, half: &Half, foot: &FootPose) -> f32 {
        const STRAIGHTEST: f32 = 0.996;
        let length = STRAIGHTEST
            * (self.skeleton.offset(half.shin).length() + self.skeleton.offset(half.foot).length());
        let reach = self.placed(half.thigh).1 - foot.ankle;
        (length * length - reach.with_y(0.0).length_squared()).sqrt() - reach.y
    }

    pub fn place_foot(&mut self, half: &Half, foot: &FootPose) {
        let (upper, lower) = (self.skeleton.offset(half.shin), self.skeleton.offset(half.foot));
        let reach = foot.ankle - self.placed(half.thigh).1;
        let (toward, distance) = reach.normalize_and_length();
        let hinge = (foot.heading * Vec3::X).reject_from(toward).normalize();
        let along =
            (distance * distance + upper.length_squared() - lower.length_squared()) / (2.0 * distance);
        assert!(along < upper.length(), "the foot is out of reach");
        let knee = toward * along + toward.cross(hinge) * (upper.length_squared() - along * along).sqrt();
        let frame = |hinge: Vec3, bone: Vec3| {
            Quat::from_mat3(&Mat3::from_cols(hinge, bone.normalize(), hinge.cross(bone.normalize())))
        };
        self.face(half.thigh, frame(hinge, knee) * frame(Vec3::X, upper).inverse());
        self.face(half.shin, frame(hinge, reach - knee) * frame(Vec3::X, lower).inverse());
        self.face(half.foot, foot.heading * Quat::from_rotation_x(foot.pitch));
        self.face(half.toe, foot.heading * Quat::from_rotation_x(foot.toe_pitch));
    }
}
