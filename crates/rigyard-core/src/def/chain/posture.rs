//! A chain's joints taken together, and where they put its links.
//!
//! Places are in the limb's space: the base's axes, with the first joint at the origin. So f32 serves
//! however far out the level lies.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3A};

use super::joint::{Coordinates, Freedom};
use super::links::{Chain, Link, MAX_LINKS};
use super::random::Random;

pub(crate) type PerLink<T> = ArrayVec<T, MAX_LINKS>;
pub(crate) type Posture = PerLink<Coordinates>;
/// A change to each joint's coordinates.
pub(crate) type Step = PerLink<Vec3A>;
/// Each joint's place, and then the tip's.
pub(crate) type Points = ArrayVec<Vec3A, { MAX_LINKS + 1 }>;

/// A posture with its forward kinematics.
#[derive(Clone, Debug)]
pub(crate) struct Stance {
    pub posture: Posture,
    /// Each joint's rotation from its rest pose.
    pub turns: PerLink<Quat>,
    /// Each link's rotation in the limb's space.
    pub rotations: PerLink<Quat>,
    pub points: Points,
}

impl Stance {
    pub(crate) fn tip(&self) -> Vec3A {
        self.points[self.points.len() - 1]
    }

    /// The farthest that any joint or the tip is from its place in another stance.
    pub(crate) fn farthest_from(&self, other: &Self) -> f32 {
        self.points.iter().zip(&other.points).map(|(a, b)| a.distance_squared(*b)).fold(0.0, f32::max).sqrt()
    }

    pub(crate) fn tip_rotation(&self) -> Quat {
        self.rotations[self.rotations.len() - 1]
    }
}

impl Chain {
    fn freedoms(&self) -> impl Iterator<Item = &Freedom> {
        self.links.iter().map(|link| &link.freedom)
    }

    pub(crate) fn rest_posture(&self) -> Posture {
        self.freedoms().map(Freedom::rest).collect()
    }

    /// The allowed posture that is nearest to some turns from the rest pose.
    pub(crate) fn nearest_posture(&self, turns: &[Quat]) -> Posture {
        self.freedoms().zip(turns).map(|(freedom, &turn)| freedom.nearest(turn)).collect()
    }

    pub(crate) fn turns(&self, posture: &[Coordinates]) -> impl Iterator<Item = Quat> {
        self.freedoms().zip(posture).map(|(freedom, &at)| freedom.turn(at))
    }

    /// Forward kinematics. `visit` sees each link's rotation in the limb's space.
    #[inline]
    pub(crate) fn place(&self, turns: impl Iterator<Item = Quat>, mut visit: impl FnMut(Quat)) -> Points {
        let (mut rotation, mut point) = (Quat::IDENTITY, Vec3A::ZERO);
        let mut points = Points::new();
        points.push(point);
        for (link, turn) in self.links.iter().zip(turns) {
            rotation *= link.rest * turn;
            point += rotation * Vec3A::from(link.span);
            visit(rotation);
            points.push(point);
        }
        points
    }

    pub(crate) fn stance(&self, posture: Posture) -> Stance {
        let (turns, mut rotations): (PerLink<_>, _) = (self.turns(&posture).collect(), PerLink::new());
        let points = self.place(turns.iter().copied(), |rotation| rotations.push(rotation));
        Stance { posture, turns, rotations, points }
    }

    pub(crate) fn advance(&self, from: &[Coordinates], step: &[Vec3A], share: f32) -> Posture {
        let joints = self.freedoms().zip(from).zip(step);
        joints.map(|((freedom, &at), &step)| freedom.advance(at, step * share)).collect()
    }

    pub(crate) fn between(&self, from: &[Coordinates], to: &[Coordinates]) -> Step {
        self.freedoms().zip(from).zip(to).map(|((freedom, &from), &to)| freedom.between(from, to)).collect()
    }

    /// The most that a step can turn each joint, in radians.
    pub(crate) fn angles_of(&self, step: &[Vec3A]) -> impl Iterator<Item = f32> {
        self.freedoms().zip(step).map(|(freedom, &step)| freedom.angle_of(step))
    }

    /// The most that a step can turn any joint, which is what it takes under the speed limit.
    pub(crate) fn widest(&self, step: &[Vec3A]) -> f32 {
        self.angles_of(step).fold(0.0, f32::max)
    }

    /// Roughly how far a step moves the links, in metres, if each joint's share is at right angles to
    /// the others' and the chain is half folded.
    pub(crate) fn travel(&self, step: &[Vec3A]) -> f32 {
        let mut beyond = self.reach;
        let mut squared = 0.0;
        for (link, step) in self.links.iter().zip(step) {
            squared += step.length_squared() * ((beyond + link.length) * 0.5).powi(2);
            beyond -= link.length;
        }
        squared.sqrt()
    }

    /// Any allowed posture. Joints that never turn stay as they are in `like`.
    pub(crate) fn sample(&self, like: &[Coordinates], random: &mut Random) -> Posture {
        let joint = |index: usize| {
            let link = &self.links[index];
            // A link is round, so its twist matters only if it aims a hinge.
            let aims = |next: &Link| matches!(next.freedom, Freedom::Hinge { .. });
            let twisted = self.links.get(index + 1).is_some_and(aims);
            if link.mobility > 0.0 { link.freedom.sample(twisted, random) } else { like[index] }
        };
        (0..self.links.len()).map(joint).collect()
    }
}
