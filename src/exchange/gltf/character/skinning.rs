//! Skinning decomposition, after Le and Deng's SSDR: rigid bones and weights that follow a moving mesh.
//!
//! The rig's own joints take part, and keep their motion. A bone is added wherever the mesh is followed worst, and
//! then the weights and the added bones' motions are solved in turn.

use glam::{Affine3A, Mat3, Quat, Vec3};

/// As many as every engine takes for one vertex.
pub(super) const INFLUENCES: usize = 4;
/// Weights are solved on at most this many frames.
const PROBES: usize = 24;
const ROUNDS: usize = 5;
/// A smaller weight would let its bone fly far off to move the vertex a little.
const LEAST_WEIGHT: f32 = 0.02;

/// A bone and its weight, for each bone that holds a vertex.
pub(super) type Weights = Vec<(usize, f32)>;

pub(super) struct Decomposition {
    /// For each bone and frame, from the rest pose to that frame. The joints that were given come first.
    pub bones: Vec<Vec<Affine3A>>,
    /// For each vertex.
    pub weights: Vec<Weights>,
    /// The mean distance of a vertex from its place.
    pub error: f32,
}

struct Problem<'a> {
    rest: &'a [Vec3],
    frames: &'a [&'a [Vec3]],
    probes: Vec<usize>,
}

/// Adds at most `most` bones to `joints`, and none for an error below `enough`. It adds one if there are no joints.
pub(super) fn decompose(
    rest: &[Vec3],
    frames: &[&[Vec3]],
    joints: Vec<Vec<Affine3A>>,
    most: usize,
    enough: f32,
) -> Decomposition {
    let problem =
        Problem { rest, frames, probes: (0..frames.len()).step_by(frames.len().div_ceil(PROBES)).collect() };
    let (given, mut bones) = (joints.len(), joints);
    let of_joints: Vec<_> = (0..rest.len()).map(|vertex| problem.nearest(&bones, 0..given, vertex)).collect();
    let miss = |(vertex, near): (usize, &Vec<usize>)| match near.is_empty() {
        true => f32::MAX,
        false => problem.miss(&bones, &problem.weigh(&bones, near.clone(), vertex), vertex),
    };
    let mut misses: Vec<_> = of_joints.iter().enumerate().map(miss).collect();
    while bones.len() < given + most && misses.iter().any(|&miss| miss > enough * enough) {
        bones.push(problem.grow_bone(&mut misses, rest.len() / (4 * most) + 6));
    }
    let weigh_all = |bones: &[Vec<Affine3A>]| -> Vec<Weights> {
        let near = |vertex: usize| {
            [of_joints[vertex].clone(), problem.nearest(bones, given..bones.len(), vertex)].concat()
        };
        (0..rest.len()).map(|vertex| problem.weigh(bones, near(vertex), vertex)).collect()
    };
    let mut weights = weigh_all(&bones);
    for _ in 0..ROUNDS {
        problem.move_bones(&mut bones, given, &weights);
        weights = weigh_all(&bones);
    }
    let off = |frame: usize| {
        (0..rest.len()).map(|at| problem.residual(&bones, &weights[at], at, frame).length()).sum::<f32>()
    };
    let error = (0..frames.len()).map(off).sum::<f32>() / (frames.len() * rest.len()) as f32;
    Decomposition { bones, weights, error }
}

impl Problem<'_> {
    /// From where the bones put a vertex to where it is.
    fn residual(
        &self,
        bones: &[Vec<Affine3A>],
        weights: &[(usize, f32)],
        vertex: usize,
        frame: usize,
    ) -> Vec3 {
        let share =
            |&(bone, weight): &(usize, f32)| bones[bone][frame].transform_point3(self.rest[vertex]) * weight;
        self.frames[frame][vertex] - weights.iter().map(share).sum::<Vec3>()
    }

    /// The mean of its square.
    fn miss(&self, bones: &[Vec<Affine3A>], weights: &[(usize, f32)], vertex: usize) -> f32 {
        let squares =
            self.probes.iter().map(|&frame| self.residual(bones, weights, vertex, frame).length_squared());
        squares.sum::<f32>() / self.probes.len() as f32
    }

    /// Of some bones, the few that follow a vertex best by themselves.
    fn nearest(&self, bones: &[Vec<Affine3A>], among: std::ops::Range<usize>, vertex: usize) -> Vec<usize> {
        let mut near: Vec<_> = among.collect();
        near.sort_by_cached_key(|&bone| self.miss(bones, &[(bone, 1.0)], vertex).to_bits());
        near.truncate(INFLUENCES);
        near
    }

    /// A bone for the vertex that is followed worst, and all that it then follows better than any other does.
    fn grow_bone(&self, misses: &mut [f32], seeds: usize) -> Vec<Affine3A> {
        let worst = (0..misses.len()).max_by_key(|&vertex| misses[vertex].to_bits()).unwrap_or(0);
        let mut patch: Vec<_> = (0..misses.len()).collect();
        patch.sort_by_cached_key(|&vertex| self.rest[vertex].distance_squared(self.rest[worst]).to_bits());
        patch.truncate(seeds);
        let mut turn = Quat::IDENTITY;
        let follow = |frame: &&[Vec3]| {
            let moved = procrustes(patch.iter().map(|&vertex| (self.rest[vertex], frame[vertex], 1.0)), turn);
            turn = Quat::from_mat3a(&moved.matrix3).normalize();
            moved
        };
        let bone = [self.frames.iter().map(follow).collect::<Vec<_>>()];
        misses
            .iter_mut()
            .enumerate()
            .for_each(|(vertex, it)| *it = it.min(self.miss(&bone, &[(0, 1.0)], vertex)));
        // Or a crumpled spot that no rigid bone can follow would take them all.
        patch.iter().for_each(|&vertex| misses[vertex] = 0.0);
        bone.into_iter().next().unwrap_or_default()
    }

    /// Least squares over weights that are positive and add up to 1.
    fn weigh(&self, bones: &[Vec<Affine3A>], near: Vec<usize>, vertex: usize) -> Weights {
        let residuals = |&bone: &usize| {
            Vec::from_iter(self.probes.iter().map(|&at| self.residual(bones, &[(bone, 1.0)], vertex, at)))
        };
        let alone: Vec<_> = near.iter().map(residuals).collect();
        let dot = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f32>();
        let gram: Vec<Vec<_>> = alone.iter().map(|a| alone.iter().map(|b| dot(a, b)).collect()).collect();
        let mut chosen: Vec<_> = (0..near.len()).collect();
        loop {
            let mut weights: Vec<_> = chosen.iter().copied().zip(least_on_simplex(&gram, &chosen)).collect();
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            weights.retain(|it| it.1 > 0.0);
            if weights.len() <= INFLUENCES && weights.iter().all(|it| it.1 >= LEAST_WEIGHT) {
                return weights.into_iter().map(|(nth, weight)| (near[nth], weight)).collect();
            }
            weights.pop();
            chosen = weights.into_iter().map(|it| it.0).collect();
        }
    }

    /// Gives each bone from `first` on the motion that best takes up what the others leave.
    fn move_bones(&self, bones: &mut [Vec<Affine3A>], first: usize, weights: &[Weights]) {
        let mut held = vec![Vec::new(); bones.len()];
        for (vertex, weights) in weights.iter().enumerate() {
            weights.iter().for_each(|&(bone, weight)| held[bone].push((vertex, weight)));
        }
        for (bone, held) in
            held.iter().enumerate().skip(first).filter(|(_, held)| held.iter().any(|it| it.1 > 0.3))
        {
            for frame in 0..self.frames.len() {
                let was = bones[bone][frame];
                let pair = |&(vertex, weight): &(usize, f32)| {
                    let left = self.residual(bones, &weights[vertex], vertex, frame) / weight;
                    (self.rest[vertex], was.transform_point3(self.rest[vertex]) + left, weight * weight)
                };
                let pairs: Vec<_> = held.iter().map(pair).collect();
                bones[bone][frame] =
                    procrustes(pairs.into_iter(), Quat::from_mat3a(&was.matrix3).normalize());
            }
        }
    }
}

/// The weights of the `chosen` rows that make `w · gram · w` least, by moving weight between one pair at a time.
fn least_on_simplex(gram: &[Vec<f32>], chosen: &[usize]) -> Vec<f32> {
    const STEPS: usize = 32;
    let (at, all) = (|a: usize, b: usize| gram[chosen[a]][chosen[b]], 0..chosen.len());
    let Some(best) = all.clone().min_by_key(|&it| at(it, it).to_bits()) else { return Vec::new() };
    let mut weights: Vec<_> = all.clone().map(|it| f32::from(it == best)).collect();
    let mut slopes: Vec<_> = all.clone().map(|it| at(it, best)).collect();
    for _ in 0..STEPS {
        let order = |a: &usize, b: &usize| slopes[*a].total_cmp(&slopes[*b]);
        let to = all.clone().min_by(order).unwrap_or(best);
        let from = all.clone().filter(|&it| weights[it] > 0.0).max_by(order).unwrap_or(best);
        let step = (slopes[from] - slopes[to]) / (at(to, to) + at(from, from) - 2.0 * at(to, from));
        if step.is_nan() || step < 1e-4 {
            break;
        }
        let step = step.min(weights[from]);
        (weights[to], weights[from]) = (weights[to] + step, weights[from] - step);
        slopes.iter_mut().enumerate().for_each(|(it, slope)| *slope += step * (at(it, to) - at(it, from)));
    }
    weights
}

/// The rigid motion that best takes points to others, each pair with a weight. The rotation is found by Müller's
/// iteration from `turn`, which is kept about any axis that the points leave open.
fn procrustes(pairs: impl Iterator<Item = (Vec3, Vec3, f32)> + Clone, mut turn: Quat) -> Affine3A {
    const STEPS: usize = 24;
    let (from, to, total) = pairs.clone().fold((Vec3::ZERO, Vec3::ZERO, 0.0), |sum, (from, to, weight)| {
        (sum.0 + from * weight, sum.1 + to * weight, sum.2 + weight)
    });
    let (from, to) = (from / total, to / total);
    let covariance = pairs.fold(Mat3::ZERO, |sum, (a, b, weight)| {
        let (a, b) = (a - from, (b - to) * weight);
        sum + Mat3::from_cols(b * a.x, b * a.y, b * a.z)
    });
    let size = (0..3).map(|axis| covariance.col(axis).length()).sum::<f32>();
    for _ in 0..STEPS {
        let axes = Mat3::from_quat(turn);
        let torque = (0..3).map(|axis| axes.col(axis).cross(covariance.col(axis))).sum::<Vec3>() / size;
        if !torque.is_finite() || torque.length() < 1e-6 {
            break;
        }
        turn = (Quat::from_scaled_axis(torque) * turn).normalize();
    }
    Affine3A::from_rotation_translation(turn, to - turn * from)
}
