//! The small quadratic program behind every step: the shortest step that meets some rows as nearly
//! as their softness allows, and breaks none of the others.
//!
//! A soft equality is damped least squares. It is solved in the dual by an active set, since few rows
//! are active at once however many joints there are.

use arrayvec::ArrayVec;
use glam::Vec3A;

use crate::def::chain::{MAX_LINKS, Step};
use crate::ik::collide::MAX_PER_LINK;
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, Scratch};

/// Six limits and all contacts for each link, then three rows for the tip's position, three for its
/// orientation and one for the pole.
const MAX_ROWS: usize = MAX_LINKS * (6 + MAX_PER_LINK) + 7;
/// Rows beyond this many are left unmet, and the collision check catches what follows from that.
const MAX_ACTIVE: usize = 32;
/// A bound is met if it is broken by less than this, in radians or shares of the reach.
const MET: f32 = 1e-6;
/// Bounds give way this much, so that those which contradict each other still have an answer.
const BOUND_SOFTNESS: f32 = 1e-7;

#[derive(Clone, Copy)]
struct Row {
    value: f32,
    softness: f32,
    /// A bound only pushes, and has something to blame. The other rows are equalities.
    bound: Option<Blocker>,
}

thread_local! {
    static ROWS: Pool<Row> = const { Pool::new(1, MAX_ROWS) };
    static GRADIENTS: Pool<Vec3A> = const { Pool::new(1, MAX_ROWS * MAX_LINKS) };
}

pub(super) struct Program {
    joints: usize,
    rows: Scratch<Row>,
    /// One for each joint of each row.
    gradients: Scratch<Vec3A>,
    /// The rows in force, and how hard each pushes.
    active: ArrayVec<(usize, f64), MAX_ACTIVE>,
    /// The Cholesky factor of the active rows' Gram matrix, as a packed triangle with its diagonal inverted.
    factor: ArrayVec<f64, { MAX_ACTIVE * (MAX_ACTIVE + 1) / 2 }>,
    /// Counts products of one joint's gradients.
    pub products: usize,
}

impl Program {
    pub(super) fn new() -> Self {
        Self {
            joints: 0,
            rows: Scratch::new(&ROWS),
            gradients: Scratch::new(&GRADIENTS),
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

    /// Asks that `gradient · step` equal `value`.
    pub(super) fn wish(&mut self, gradient: impl Fn(usize) -> Vec3A, value: f32, softness: f32) {
        self.add(gradient, Row { value, softness, bound: None });
    }

    /// Demands that `gradient · step` be at least `value`, or what a step of length `most` can make it.
    pub(super) fn bound(
        &mut self,
        gradient: impl Fn(usize) -> Vec3A,
        value: f32,
        most: f32,
        blocker: Blocker,
    ) {
        self.add(gradient, Row { value, softness: BOUND_SOFTNESS, bound: Some(blocker) });
        if value > 0.0 {
            let row = self.rows.len() - 1;
            let length = dot(self.gradient(row), self.gradient(row)).sqrt();
            self.rows[row].value = value.min(length * most);
        }
    }

    fn add(&mut self, gradient: impl Fn(usize) -> Vec3A, row: Row) {
        self.gradients.extend((0..self.joints).map(gradient));
        self.rows.push(row);
        self.products += self.joints;
    }

    fn gradient(&self, row: usize) -> &[Vec3A] {
        &self.gradients[row * self.joints..][..self.joints]
    }

    /// The step nearest to `preferred`.
    pub(super) fn solve(&mut self, preferred: &Step) -> Step {
        self.active.clear();
        self.factor.clear();
        for row in 0..self.rows.len() {
            if self.rows[row].bound.is_none() {
                self.activate(row);
            }
        }
        let mut step = self.balance(preferred);
        for _ in 0..2 * MAX_ACTIVE {
            let Some(row) = self.most_broken(&step).filter(|_| !self.active.is_full()) else { break };
            self.activate(row);
            step = self.balance(preferred);
            if self.active.last().is_none_or(|last| last.0 != row) {
                break;
            }
        }
        step
    }

    /// The bound that pushed hardest in the last solution. Obstacles come before limits, since a limb
    /// that is pressed against something often has a joint at its limit too.
    pub(super) fn blocker(&self) -> Option<Blocker> {
        let bounds = self.active.iter().filter_map(|&(row, push)| Some((self.rows[row].bound?, push)));
        let rank = |blocker: &Blocker| match blocker {
            Blocker::Limit { .. } => 0,
            Blocker::OwnLink(_) => 1,
            Blocker::Collider(_) | Blocker::Limb(_) => 2,
        };
        bounds
            .max_by(|a, b| rank(&a.0).cmp(&rank(&b.0)).then(a.1.total_cmp(&b.1)))
            .map(|(blocker, _)| blocker)
    }

    fn most_broken(&mut self, step: &Step) -> Option<usize> {
        self.products += self.rows.len() * self.joints;
        let mut worst = (None, MET);
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.bound.is_some()) {
            let shortfall = row.value - dot(self.gradient(index), step);
            if shortfall > worst.1 && self.active.iter().all(|active| active.0 != index) {
                worst = (Some(index), shortfall);
            }
        }
        worst.0
    }

    fn activate(&mut self, row: usize) {
        self.active.push((row, 0.0));
        self.factor_row(self.active.len() - 1);
    }

    fn factor_row(&mut self, place: usize) {
        let (row, start) = (self.active[place].0, self.factor.len());
        let softness = f64::from(self.rows[row].softness);
        let mut diagonal = exact_dot(self.gradient(row), self.gradient(row)) + softness;
        for other in 0..place {
            let known = &self.factor[other * (other + 1) / 2..][..=other];
            let shared: f64 = known[..other].iter().zip(&self.factor[start..]).map(|(a, b)| a * b).sum();
            let gram = exact_dot(self.gradient(row), self.gradient(self.active[other].0));
            let entry = (gram - shared) * known[other];
            diagonal -= entry * entry;
            self.factor.push(entry);
        }
        self.factor.push(diagonal.max(softness).sqrt().recip());
        self.products += 2 * (place + 1) * self.joints;
    }

    /// Finds the pushes that meet the active rows, letting go of any bound that would have to pull.
    fn balance(&mut self, preferred: &Step) -> Step {
        loop {
            let pushes = self.pushes(preferred);
            let pulling = self.active.iter().zip(&pushes).enumerate();
            let first_slack = pulling
                .filter(|(_, (active, push))| self.rows[active.0].bound.is_some() && **push < 0.0)
                .map(|(place, (active, push))| (place, active.1 / (active.1 - push)))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let share = first_slack.map_or(1.0, |(_, share)| share);
            self.active
                .iter_mut()
                .zip(pushes)
                .for_each(|(active, push)| active.1 += (push - active.1) * share);
            let Some((place, _)) = first_slack else { break };
            self.active.remove(place);
            self.factor.truncate(place * (place + 1) / 2);
            (place..self.active.len()).for_each(|place| self.factor_row(place));
        }
        // Opposed rows push hard and nearly cancel, so the sum needs f64.
        let joint = |joint: usize| {
            let pushed = |&(row, push): &(usize, f64)| self.gradient(row)[joint].as_dvec3() * push;
            preferred[joint] + self.active.iter().map(pushed).sum::<glam::DVec3>().as_vec3a()
        };
        (0..self.joints).map(joint).collect()
    }

    fn pushes(&mut self, preferred: &Step) -> ArrayVec<f64, MAX_ACTIVE> {
        self.products += self.active.len() * (2 * self.joints + self.active.len() / 2);
        let line = |place: usize| &self.factor[place * (place + 1) / 2..][..=place];
        let mut pushes = ArrayVec::<f64, MAX_ACTIVE>::new();
        for (place, &(row, _)) in self.active.iter().enumerate() {
            let wanted = f64::from(self.rows[row].value - dot(self.gradient(row), preferred));
            let known: f64 = line(place).iter().zip(&pushes).map(|(a, b)| a * b).sum();
            pushes.push((wanted - known) * line(place)[place]);
        }
        for place in (0..pushes.len()).rev() {
            let push = pushes[place] * line(place)[place];
            pushes[place] = push;
            pushes[..place].iter_mut().zip(line(place)).for_each(|(earlier, entry)| *earlier -= entry * push);
        }
        pushes
    }
}

fn dot(a: &[Vec3A], b: &[Vec3A]) -> f32 {
    a.iter().zip(b).map(|(a, b)| *a * *b).sum::<Vec3A>().element_sum()
}

/// The Gram matrix squares the rows' condition, which near full stretch is more than f32 holds.
fn exact_dot(a: &[Vec3A], b: &[Vec3A]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.as_dvec3().dot(b.as_dvec3())).sum()
}
