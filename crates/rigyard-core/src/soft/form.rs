//! What acts on a body as a whole: its volume, the memory of its shape, and the damping of its wobble.

use glam::{Mat3A, Quat, Vec3, Vec3A};

use super::plan::Plan;
use super::swarm::Swarm;
use crate::def::soft_mesh::net::{Net, StickKind, volume_of};
use crate::parts::Volume;

/// Pressure moves no point faster than this, in m/s. A body that starts crushed would else explode.
const MAX_SWELL_SPEED: f32 = 2.0;
/// Keeps the inertia of a straight rope, or of a single point, invertible. A share of its trace.
const SLENDERNESS: f32 = 1e-4;
/// The most that the fitted rotation changes in a substep, in radians.
const MAX_TURN: f32 = 0.5;

fn outer(a: Vec3A, b: Vec3A) -> Mat3A {
    Mat3A::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The turn that a moment gives to a body with this spread of mass about its centre.
fn turn_for(moment: Vec3A, spread: Mat3A) -> Vec3A {
    let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    let inertia = Mat3A::from_diagonal(Vec3::splat(1.0 + SLENDERNESS)) - spread * (1.0 / trace);
    let turn = if trace > 0.0 && inertia.determinant() > 0.0 { inertia.inverse() * moment } else { moment };
    Some(turn / trace.abs()).filter(|turn| turn.is_finite()).unwrap_or_default()
}

pub struct Pressure {
    /// Signed as the mesh is wound.
    target: f32,
    /// In m³/Pa.
    compliance: f32,
    gradients: Vec<Vec3A>,
}

impl Pressure {
    pub fn new(net: &Net, settings: &Volume) -> Self {
        let target = volume_of(&net.triangles, |point| net.rest(point)) * settings.inflation;
        let gradients = vec![Vec3A::ZERO; net.points.len()];
        Self { target, compliance: target.abs() / settings.firmness, gradients }
    }

    pub fn solve(&mut self, net: &Net, swarm: &mut Swarm, seconds: f32) {
        let apex = swarm.at(0);
        self.gradients.fill(Vec3A::ZERO);
        let mut sixfold = 0.0;
        for &[i, j, k] in &net.triangles {
            let (a, b, c) = (swarm.at(i), swarm.at(j), swarm.at(k));
            let normal = (b - a).cross(c - a);
            sixfold += f64::from(normal.dot(a - apex));
            for corner in [i, j, k] {
                self.gradients[corner as usize] += normal * (1.0 / 6.0);
            }
        }
        let (mut softness, mut keenest) = (self.compliance / (seconds * seconds), 0.0_f32);
        for (gradient, give) in self.gradients.iter().zip(swarm.give) {
            let squared = gradient.length_squared();
            softness += give * squared;
            keenest = keenest.max(give * give * squared);
        }
        if keenest > 0.0 {
            let most = MAX_SWELL_SPEED * seconds / keenest.sqrt();
            let push = ((self.target - (sixfold / 6.0) as f32) / softness).max(-most).min(most);
            for ((travel, gradient), give) in swarm.travel.iter_mut().zip(&self.gradients).zip(swarm.give) {
                *travel += *gradient * (push * give);
            }
        }
    }
}

/// The shares of the way that points are drawn in a substep: to the rest shape as it best fits them
/// when only turned, and when squashed and sheared as well.
#[derive(Clone, Copy)]
pub struct Recall {
    pub rigid: f32,
    pub linear: f32,
}

/// `rotation` is the piece's fit, which is carried from one substep to the next.
pub fn recall(net: &Net, piece: &[u32], rotation: &mut Quat, swarm: &mut Swarm, shares: Recall) {
    let mut rest_spread = Mat3A::ZERO;
    let (first, home) = (swarm.at(piece[0]), Vec3A::from(net.rest(piece[0])));
    let (mut mass, mut centre, mut rest_centre, mut spread) = (0.0, Vec3A::ZERO, Vec3A::ZERO, Mat3A::ZERO);
    for &index in piece {
        let point = &net.points[index as usize];
        let (now, rest) = ((swarm.at(index) - first) * point.mass, Vec3A::from(point.rest) - home);
        mass += point.mass;
        centre += now;
        rest_centre += rest * point.mass;
        spread += outer(now, rest);
        rest_spread += outer(rest * point.mass, rest);
    }
    (centre, rest_centre) = (centre / mass, rest_centre / mass);
    spread -= outer(centre * mass, rest_centre);
    rest_spread -= outer(rest_centre * mass, rest_centre);
    // Newton's method. An unfinished fit would act as a torque from nowhere.
    for _ in 0..2 {
        let m = spread * Mat3A::from_quat(*rotation).transpose();
        let moment = Vec3A::new(m.y_axis.z - m.z_axis.y, m.z_axis.x - m.x_axis.z, m.x_axis.y - m.y_axis.x);
        let turn = turn_for(moment, (m + m.transpose()) * 0.5).clamp_length_max(MAX_TURN);
        *rotation = (Quat::from_vec4((turn * 0.5).extend(1.0)) * *rotation).normalize();
    }
    let turn = Mat3A::from_quat(*rotation);
    // Along an axis that a flat piece has no extent in, the turn stands in.
    let scale = 1.0 / (rest_spread.x_axis.x + rest_spread.y_axis.y + rest_spread.z_axis.z);
    let linear = (spread * scale + turn * SLENDERNESS)
        * (rest_spread * scale + Mat3A::IDENTITY * SLENDERNESS).inverse();
    let linear = if linear.is_finite() { linear } else { turn };
    let pull = turn * shares.rigid + linear * shares.linear;
    for &index in piece.iter().filter(|&&index| swarm.give[index as usize] > 0.0) {
        let out = swarm.at(index) - first - centre;
        let rest = Vec3A::from(net.rest(index)) - home - rest_centre;
        swarm.travel[index as usize] += pull * rest - out * (shares.rigid + shares.linear);
    }
}

/// Of all motion but that of each piece as a rigid whole, takes away a share, and then a share of the
/// difference along each edge. Momentum is kept.
pub fn calm(plan: &Plan, positions: &[Vec3], velocities: &mut [Vec3], [damped, evened]: [f32; 2]) {
    let mut wobbles = vec![Vec3::ZERO; if evened > 0.0 { velocities.len() } else { 0 }];
    for piece in &plan.pieces {
        let points = || {
            piece
                .iter()
                .map(|&at| at as usize)
                .map(|at| (plan.net.points[at].mass, Vec3A::from(positions[at]), Vec3A::from(velocities[at])))
        };
        let (mass, centre, drift) = points()
            .fold((0.0, Vec3A::ZERO, Vec3A::ZERO), |sum, (mass, at, velocity)| {
                (sum.0 + mass, sum.1 + at * mass, sum.2 + velocity * mass)
            });
        let (centre, drift) = (centre / mass, drift / mass);
        let (moment, spread) = points().fold((Vec3A::ZERO, Mat3A::ZERO), |sum, (mass, at, velocity)| {
            let lever = at - centre;
            (sum.0 + lever.cross(velocity - drift) * mass, sum.1 + outer(lever * mass, lever))
        });
        let spin = turn_for(moment, spread);
        for &at in piece {
            let rigid = drift + spin.cross(Vec3A::from(positions[at as usize]) - centre);
            velocities[at as usize] = velocities[at as usize].lerp(rigid.into(), damped);
            if let Some(wobble) = wobbles.get_mut(at as usize) {
                *wobble = velocities[at as usize] - Vec3::from(rigid);
            }
        }
    }
    let sticks = if evened > 0.0 { &plan.net.sticks[..] } else { &[] };
    for stick in sticks.iter().filter(|stick| stick.kind == StickKind::Edge) {
        let [a, b] = stick.ends.map(|end| end as usize);
        let push =
            (wobbles[b] - wobbles[a]) * (evened / (plan.give[a] + plan.give[b]).max(f32::MIN_POSITIVE));
        for (end, give) in [(a, plan.give[a]), (b, -plan.give[b])].into_iter().filter(|it| it.1 != 0.0) {
            wobbles[end] += push * give;
            velocities[end] += push * give;
        }
    }
}
