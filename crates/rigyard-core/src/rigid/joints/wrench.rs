//! Forces with torques, and how a joint's two bodies yield to them.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::geometry::PortableMath;
use arrayvec::ArrayVec;
use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::RigidBody;

/// A force and a torque about some point, in the world's axes. Also a row of a constraint's Jacobian.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wrench {
    pub force: Vec3,
    pub torque: Vec3,
}

impl Wrench {
    pub(super) fn force(force: Vec3) -> Self {
        Self { force, torque: Vec3::ZERO }
    }

    pub(super) fn torque(torque: Vec3) -> Self {
        Self { force: Vec3::ZERO, torque }
    }

    /// The same, about a point from which `lever` leads to the present one.
    pub(super) fn with_lever(self, lever: Vec3) -> Self {
        Self { torque: self.torque + lever.cross(self.force), ..self }
    }
}

impl Add for Wrench {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { force: self.force + other.force, torque: self.torque + other.torque }
    }
}

impl AddAssign for Wrench {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Wrench {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Wrench {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor }
    }
}

/// The inverse masses of two bodies, for wrenches about one point that act on one and back on the other.
pub(super) struct Compliance {
    /// Each dynamic body's inverse mass, inverse inertia and lever to the point.
    bodies: ArrayVec<(Vec3, Mat3, Vec3), 2>,
    /// Locked rows, made orthogonal in turn by Gram-Schmidt, each with its own inverse mass.
    locks: ArrayVec<(Wrench, f32), 6>,
}

impl Compliance {
    pub(super) fn new(bodies: [&RigidBody; 2], point: Vec3) -> Self {
        let bodies = bodies.into_iter().filter(|body| body.is_dynamic()).map(|body| {
            let mass = body.mass_properties();
            let [x, y, z] = Vec3::AXES.map(|axis| mass.effective_world_inv_inertia.mul_vec(axis));
            (mass.effective_inv_mass, Mat3::from_cols(x, y, z), point - body.center_of_mass())
        });
        Self { bodies: bodies.collect(), locks: ArrayVec::new() }
    }

    /// The speed along one row that a unit impulse along another gives, with nothing locked.
    pub(super) fn between(&self, a: Wrench, b: Wrench) -> f32 {
        let of_body = |&(inverse_mass, inverse_inertia, lever): &(Vec3, Mat3, Vec3)| {
            a.force.dot(inverse_mass * b.force)
                + a.with_lever(lever).torque.dot(inverse_inertia * b.with_lever(lever).torque)
        };
        self.bodies.iter().map(of_body).sum()
    }

    /// A row together with the reaction of the locks to it.
    pub(super) fn with_reaction(&self, row: Wrench) -> Wrench {
        self.locks.iter().fold(row, |row, &(lock, own)| row - lock * (self.between(row, lock) / own))
    }

    /// Three axes such that a torque about one turns the joint about no other, by Jacobi rotations of a guess.
    pub(super) fn principal_axes(&self, guess: Quat) -> [Vec3; 3] {
        let mut rows = Vec3::AXES.map(|axis| self.with_reaction(Wrench::torque(guess * axis)));
        let mut axes = Vec3::AXES.map(|axis| guess * axis);
        for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(6) {
            let [ii, ij, jj] = [(i, i), (i, j), (j, j)].map(|(a, b)| self.between(rows[a], rows[b]));
            if ij * ij > 1e-4 * ii * jj {
                let (sin, cos) = (0.5 * (2.0 * ij).portable_atan2(ii - jj)).portable_sin_cos();
                (rows[i], rows[j]) = (rows[i] * cos + rows[j] * sin, rows[j] * cos - rows[i] * sin);
                (axes[i], axes[j]) = (axes[i] * cos + axes[j] * sin, axes[j] * cos - axes[i] * sin);
            }
        }
        axes
    }

    /// Gives the row with the reaction of the earlier locks.
    pub(super) fn lock(&mut self, row: Wrench) -> Wrench {
        let row = self.with_reaction(row);
        let own = self.between(row, row);
        if own > 1e-20 {
            self.locks.push((row, own));
        }
        row
    }
}
