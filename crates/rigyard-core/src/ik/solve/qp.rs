//! The quadratic program (QP) behind every step, solved by a dual active-set method.
//!
//! It finds the step nearest to a preferred one that meets the objectives, by damped least squares, and
//! violates no inequality constraint. The dual is small, since few rows are active at once however many
//! joints there are.

use arrayvec::ArrayVec;

use crate::def::chain::{JointStep, MAX_LINKS};
use crate::geometry::SimdVec3;
use crate::ik::collide::MAX_CONTACTS_PER_LINK;
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, PooledVec};

/// Six limits and all contacts for each link, then three rows for the tip's position, three for its
/// orientation and one for the pole.
const MAX_ROWS: usize = MAX_LINKS * (6 + MAX_CONTACTS_PER_LINK) + 7;
/// Constraints that would be active beyond this many are left violated. The collision check rejects a step
/// that is unsafe as a result.
const MAX_ACTIVE: usize = 32;
/// A constraint counts as satisfied if it is violated by less than this, in radians or fractions of the
/// reach.
const FEASIBILITY_TOLERANCE: f32 = 1e-6;
/// Constraints are regularised by this much, so that contradictory ones still have a solution.
const CONSTRAINT_DAMPING: f32 = 1e-7;

#[derive(Clone, Copy)]
struct QpRow {
    value: f32,
    damping: f32,
    /// The source of an inequality constraint. `None` for an objective.
    blocker: Option<Blocker>,
}

thread_local! {
    static ROWS: Pool<QpRow> = const { Pool::new(1, MAX_ROWS) };
    static GRADIENTS: Pool<SimdVec3> = const { Pool::new(1, MAX_ROWS * MAX_LINKS) };
}

pub(super) struct Qp {
    joints: usize,
    rows: PooledVec<QpRow>,
    /// The rows of the Jacobian, one after another, each with an entry for every joint.
    gradients: PooledVec<SimdVec3>,
    /// The active set: each row's index and its Lagrange multiplier.
    active: ArrayVec<(usize, f64), MAX_ACTIVE>,
    /// The Cholesky factor of the active rows' Gram matrix, as a packed triangle with its diagonal inverted.
    factor: ArrayVec<f64, { MAX_ACTIVE * (MAX_ACTIVE + 1) / 2 }>,
    /// The per-joint dot products computed so far, for the work budget.
    pub(crate) products: usize,
}

impl Qp {
    pub(super) fn new() -> Self {
        Self {
            joints: 0,
            rows: PooledVec::new(&ROWS),
            gradients: PooledVec::new(&GRADIENTS),
            active: ArrayVec::new(),
            factor: ArrayVec::new(),
            products: 0,
        }
    }

    pub(super) fn clear(&mut self, joints: usize) {
        self.joints = joints;
        self.rows.clear();
        self.gradients.clear();
    }

    /// Adds the objective `gradient · step = value`.
    pub(super) fn add_objective(&mut self, gradient: impl Fn(usize) -> SimdVec3, value: f32, damping: f32) {
        self.add_row(gradient, QpRow { value, damping, blocker: None });
    }

    /// Adds the constraint `gradient · step >= value`. `value` is capped at what a step of length `max_step`
    /// can achieve.
    pub(super) fn add_constraint(
        &mut self,
        gradient: impl Fn(usize) -> SimdVec3,
        value: f32,
        max_step: f32,
        blocker: Blocker,
    ) {
        self.add_row(gradient, QpRow { value, damping: CONSTRAINT_DAMPING, blocker: Some(blocker) });
        if value > 0.0 {
            let row = self.rows.len() - 1;
            let length = dot(self.gradient(row), self.gradient(row)).sqrt();
            self.rows[row].value = value.min(length * max_step);
        }
    }

    /// Lets the last constraint give, as an objective with this damping would.
    pub(super) fn soften_last(&mut self, compliance: f32) {
        if let Some(row) = self.rows.last_mut() {
            row.damping = compliance;
        }
    }

    fn add_row(&mut self, gradient: impl Fn(usize) -> SimdVec3, row: QpRow) {
        self.gradients.extend((0..self.joints).map(gradient));
        self.rows.push(row);
        self.products += self.joints;
    }

    fn gradient(&self, row: usize) -> &[SimdVec3] {
        &self.gradients[row * self.joints..][..self.joints]
    }

    /// Returns the step nearest to `preferred` that meets the rows.
    pub(super) fn solve(&mut self, preferred: &JointStep) -> JointStep {
        self.active.clear();
        self.factor.clear();
        for row in 0..self.rows.len() {
            if self.rows[row].blocker.is_none() {
                self.activate(row);
            }
        }
        let mut step = self.solve_active_set(preferred);
        for _ in 0..2 * MAX_ACTIVE {
            let Some(row) = self.most_violated(&step).filter(|_| !self.active.is_full()) else { break };
            self.activate(row);
            step = self.solve_active_set(preferred);
            if self.active.last().is_none_or(|last| last.0 != row) {
                break;
            }
        }
        step
    }

    /// The source of the constraint with the largest multiplier in the last solution. Obstacles outrank
    /// limits, since a limb that is pressed against an obstacle often has a joint at its limit too.
    pub(super) fn blocker(&self) -> Option<Blocker> {
        let constraints =
            self.active.iter().filter_map(|&(row, multiplier)| Some((self.rows[row].blocker?, multiplier)));
        let rank = |blocker: &Blocker| match blocker {
            Blocker::Limit { .. } => 0,
            Blocker::OwnLink(_) | Blocker::OwnBody(_) => 1,
            Blocker::Collider(_) | Blocker::Limb(_) => 2,
        };
        constraints
            .max_by(|a, b| rank(&a.0).cmp(&rank(&b.0)).then(a.1.total_cmp(&b.1)))
            .map(|(blocker, _)| blocker)
    }

    fn most_violated(&mut self, step: &JointStep) -> Option<usize> {
        self.products += self.rows.len() * self.joints;
        let mut worst = (None, FEASIBILITY_TOLERANCE);
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.blocker.is_some()) {
            let violation = row.value - dot(self.gradient(index), step);
            if violation > worst.1 && self.active.iter().all(|active| active.0 != index) {
                worst = (Some(index), violation);
            }
        }
        worst.0
    }

    fn activate(&mut self, row: usize) {
        self.active.push((row, 0.0));
        self.extend_factor(self.active.len() - 1);
    }

    /// Appends the Cholesky factor's line for the active row in `slot`.
    fn extend_factor(&mut self, slot: usize) {
        let (row, start) = (self.active[slot].0, self.factor.len());
        let damping = f64::from(self.rows[row].damping);
        let mut diagonal = dot_f64(self.gradient(row), self.gradient(row)) + damping;
        for other in 0..slot {
            let known = &self.factor[other * (other + 1) / 2..][..=other];
            let shared: f64 = known[..other].iter().zip(&self.factor[start..]).map(|(a, b)| a * b).sum();
            let gram = dot_f64(self.gradient(row), self.gradient(self.active[other].0));
            let entry = (gram - shared) * known[other];
            diagonal -= entry * entry;
            self.factor.push(entry);
        }
        self.factor.push(diagonal.max(damping).sqrt().recip());
        self.products += 2 * (slot + 1) * self.joints;
    }

    /// Solves for the active rows' multipliers, drops each constraint whose multiplier would be negative, and
    /// returns the step.
    fn solve_active_set(&mut self, preferred: &JointStep) -> JointStep {
        loop {
            let multipliers = self.multipliers(preferred);
            let entries = self.active.iter().zip(&multipliers).enumerate();
            let first_negative = entries
                .filter(|(_, (active, multiplier))| {
                    self.rows[active.0].blocker.is_some() && **multiplier < 0.0
                })
                .map(|(slot, (active, multiplier))| (slot, active.1 / (active.1 - multiplier)))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let fraction = first_negative.map_or(1.0, |(_, fraction)| fraction);
            self.active
                .iter_mut()
                .zip(multipliers)
                .for_each(|(active, multiplier)| active.1 += (multiplier - active.1) * fraction);
            let Some((slot, _)) = first_negative else { break };
            self.active.remove(slot);
            self.factor.truncate(slot * (slot + 1) / 2);
            (slot..self.active.len()).for_each(|slot| self.extend_factor(slot));
        }
        // Opposed rows have large multipliers that nearly cancel, so the sum needs f64.
        let joint = |joint: usize| {
            let contribution =
                |&(row, multiplier): &(usize, f64)| self.gradient(row)[joint].as_dvec3() * multiplier;
            preferred[joint]
                + SimdVec3::from(self.active.iter().map(contribution).sum::<glam::DVec3>().as_vec3())
        };
        (0..self.joints).map(joint).collect()
    }

    /// The multipliers that meet all active rows as equalities, by forward and back substitution.
    fn multipliers(&mut self, preferred: &JointStep) -> ArrayVec<f64, MAX_ACTIVE> {
        self.products += self.active.len() * (2 * self.joints + self.active.len() / 2);
        let factor_line = |slot: usize| &self.factor[slot * (slot + 1) / 2..][..=slot];
        let mut multipliers = ArrayVec::<f64, MAX_ACTIVE>::new();
        for (slot, &(row, _)) in self.active.iter().enumerate() {
            let residual = f64::from(self.rows[row].value - dot(self.gradient(row), preferred));
            let known: f64 = factor_line(slot).iter().zip(&multipliers).map(|(a, b)| a * b).sum();
            multipliers.push((residual - known) * factor_line(slot)[slot]);
        }
        for slot in (0..multipliers.len()).rev() {
            let multiplier = multipliers[slot] * factor_line(slot)[slot];
            multipliers[slot] = multiplier;
            multipliers[..slot]
                .iter_mut()
                .zip(factor_line(slot))
                .for_each(|(earlier, entry)| *earlier -= entry * multiplier);
        }
        multipliers
    }
}

fn dot(a: &[SimdVec3], b: &[SimdVec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| *a * *b).sum::<SimdVec3>().element_sum()
}

/// The Gram matrix squares the rows' condition number, which near full extension exceeds f32's precision.
fn dot_f64(a: &[SimdVec3], b: &[SimdVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.as_dvec3().dot(b.as_dvec3())).sum()
}
