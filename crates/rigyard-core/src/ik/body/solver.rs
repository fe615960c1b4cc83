//! One tick of the body's least-motion problem, and the spring that follows its solution.

use arrayvec::ArrayVec;
use glam::{Vec3, vec3};

use super::posture::{Coordinates, Posture, Stance};
use crate::def::{BodyReachDef, HelperKind, Leader};
use crate::ik::spring::{spring_rate, spring_velocity};

/// The least and the greatest turns at full weight, in degrees about the body's left, up and front. The spine's
/// are shared among its bones.
const HIPS_RANGE: [Vec3; 2] = [vec3(-10.0, -30.0, -10.0), vec3(50.0, 30.0, 10.0)];
const SPINE_RANGE: [Vec3; 2] = [vec3(-20.0, -50.0, -35.0), vec3(60.0, 50.0, 35.0)];
const SHOULDER_RANGE: [Vec3; 2] = [vec3(0.0, -28.0, -28.0), vec3(0.0, 28.0, 28.0)];
/// The same for the hips' shift, in leg lengths. Any more and the body would seem to topple.
const SHIFT_RANGE: [Vec3; 2] = [vec3(-0.12, -0.6, -0.2), vec3(0.12, 0.0, 0.08)];
/// How readily each moves at full weight. A shoulder has a short lever, and should still go first.
const SHIFT_MOBILITY: Vec3 = vec3(0.15, 0.45, 0.15);
const HIPS_MOBILITY: f32 = 0.5;
const SPINE_MOBILITY: f32 = 2.0;
const SHOULDER_MOBILITY: f32 = 6.0;
/// The hardest that an arm pulls. Too low and the body stops short of its range; too high and it strains after
/// what it cannot reach.
const MAX_PULL: f32 = 5.0;
/// The body gives up on a target as that goes from the first to the second of these many arm lengths too far.
const HOPELESS: [f32; 2] = [1.9, 2.8];
/// A body part keeps this many arm lengths from obstacles.
const CLEARANCE: f32 = 0.03;
const MAX_ROWS: usize = 24;
const SWEEPS: usize = 24;
/// It is on its way while a coordinate is this far from the solution, and at rest within `SNAP` of the clip.
const ON_ITS_WAY: f32 = 0.03;
const SNAP: f32 = 1e-4;

/// What an arm asks of the body. Points are in the space of the stance.
pub(crate) struct ArmNeed {
    pub joint: usize,
    /// The arm's root in the stance.
    pub root: Vec3,
    pub target: Vec3,
    pub length: f32,
    pub weight: f32,
}

/// Something near a part of the body as that is now.
pub(crate) struct Obstruction {
    pub part: Leader,
    pub point: Vec3,
    pub normal: Vec3,
    pub gap: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BodyState {
    /// All are empty while the body is as its clip has it.
    coordinates: Coordinates,
    velocity: Coordinates,
    /// The solution, smoothed, so that the spring's acceleration has no step.
    goal: Coordinates,
    /// The arms' multipliers of the last tick, together.
    pull: f32,
    is_on_its_way: bool,
}

/// The constraint `gradient · coordinates >= value`.
struct Row {
    gradient: Coordinates,
    value: f32,
    multiplier: f32,
    max_multiplier: f32,
}

/// One coordinate's weight and bounds.
struct Freedom {
    mobility: Vec3,
    range: [Vec3; 2],
}

impl BodyState {
    pub(crate) fn is_at_rest(&self) -> bool {
        self.coordinates.is_empty()
    }

    pub(crate) fn is_on_its_way(&self) -> bool {
        self.is_on_its_way
    }

    /// `None` while it is at rest.
    pub(crate) fn posture(&self, def: &BodyReachDef, stance: &Stance) -> Option<Posture> {
        (!self.is_at_rest()).then(|| Posture::new(def, stance, &self.coordinates))
    }

    /// `obstructions` visits what is near the body in a posture.
    pub(crate) fn step(
        &mut self,
        def: &BodyReachDef,
        stance: &Stance,
        needs: &[ArmNeed],
        obstructions: impl FnOnce(&Posture, &mut dyn FnMut(Obstruction)),
        dt: f32,
    ) {
        let comfortable = |need: &ArmNeed| need.length * def.settings.comfort;
        if self.is_at_rest() {
            if needs.iter().all(|need| need.root.distance(need.target) <= comfortable(need)) {
                return;
            }
            let zeros: Coordinates = (0..=def.joints.len()).map(|_| Vec3::ZERO).collect();
            *self =
                Self { coordinates: zeros.clone(), velocity: zeros.clone(), goal: zeros, ..Self::default() };
        }
        let (posture, mut rows) =
            (Posture::new(def, stance, &self.coordinates), ArrayVec::<Row, MAX_ROWS>::new());
        for need in needs.iter().take(MAX_ROWS / 2) {
            let (before, root) =
                (need.root.distance(need.target), posture.joints[need.joint].transform_point(need.root));
            let shortfall = (before - comfortable(need)).max(0.0);
            let hope =
                ((HOPELESS[1] - shortfall / need.length) / (HOPELESS[1] - HOPELESS[0])).clamp(0.0, 1.0);
            let allowed = before.max(comfortable(need)) - shortfall * need.weight;
            let (toward, distance) = (need.target - root).normalize_and_length();
            let gradient = gradient(def, stance, &posture, need.joint, root, toward);
            let value = dot(&gradient, &self.coordinates) + (distance - allowed) / stance.scale;
            rows.push(Row { gradient, value, multiplier: 0.0, max_multiplier: MAX_PULL * hope * hope });
        }
        let arms = rows.len();
        obstructions(&posture, &mut |obstruction| {
            let row = self.contact_row(def, stance, &posture, &obstruction);
            let slack = |row: &Row| dot(&row.gradient, &self.coordinates) - row.value;
            match rows.try_push(row).map_err(|full| full.element()) {
                Ok(()) => {}
                Err(row) => {
                    let loosest = rows[arms..].iter_mut().max_by(|a, b| slack(a).total_cmp(&slack(b)));
                    loosest
                        .filter(|it| slack(it) > slack(&row))
                        .into_iter()
                        .zip([row])
                        .for_each(|(it, row)| *it = row);
                }
            }
        });
        let solution = self.solve(&freedoms(def, stance), &mut rows);
        self.pull = rows[..arms].iter().map(|row| row.multiplier).sum();
        self.follow(&solution, spring_rate(def.settings.ease), dt);
    }

    /// A part may come as near as the clearance, or as its clip has it.
    fn contact_row(&self, def: &BodyReachDef, stance: &Stance, posture: &Posture, near: &Obstruction) -> Row {
        let gradient = match near.part {
            Leader::Joint(joint) => gradient(def, stance, posture, joint, near.point, near.normal),
            Leader::Thigh(leg) | Leader::Shin(leg) => {
                // A knee moves as its hip does, by finite differences.
                let (leg, step) = (&stance.legs[leg], stance.scale * 0.05);
                let hip = posture.joints[0].transform_point(leg.hip);
                let height = |hip: Vec3| near.normal.dot(leg.knee_under(hip, stance.axes.z_axis));
                let force =
                    Vec3::from(Vec3::AXES.map(|axis| (height(hip) - height(hip - axis * step)) / step));
                gradient(def, stance, posture, 0, hip, force)
            }
            Leader::Ground => gradient(def, stance, posture, 0, near.point, Vec3::ZERO),
        };
        let value = (dot(&gradient, &self.coordinates) + CLEARANCE - near.gap / stance.scale).min(0.0);
        Row { gradient, value, multiplier: 0.0, max_multiplier: f32::MAX }
    }

    /// The arms' pull curves the problem, which the linearisation misses. A proximal term of that size stands in
    /// for it, or a body that is stretched toward its target would swing about the best pose.
    fn solve(&self, freedoms: &[Freedom], rows: &mut [Row]) -> Coordinates {
        let mobilities: Coordinates =
            freedoms.iter().map(|it| it.mobility / (1.0 + it.mobility * self.pull)).collect();
        let mut forces: Coordinates = self.coordinates.iter().map(|at| at * self.pull).collect();
        let solution = |forces: &Coordinates| -> Coordinates {
            let each = forces.iter().zip(&mobilities).zip(freedoms);
            each.map(|((force, mobility), it)| (force * mobility).clamp(it.range[0], it.range[1])).collect()
        };
        for _ in 0..SWEEPS {
            for row in rows.iter_mut() {
                let response: f32 =
                    row.gradient.iter().zip(&mobilities).map(|(it, by)| (it * by).dot(*it)).sum();
                let error = row.value - dot(&row.gradient, &solution(&forces));
                let multiplier = (row.multiplier + error / (response + 1e-3)).clamp(0.0, row.max_multiplier);
                let change = multiplier - std::mem::replace(&mut row.multiplier, multiplier);
                forces
                    .iter_mut()
                    .zip(&row.gradient)
                    .for_each(|(force, gradient)| *force += gradient * change);
            }
        }
        solution(&forces)
    }

    fn follow(&mut self, solution: &Coordinates, rate: f32, dt: f32) {
        let smoothing = 1.0 - 1.0 / (1.0 + 2.0 * rate * dt);
        for (((at, velocity), goal), &solved) in
            self.coordinates.iter_mut().zip(&mut self.velocity).zip(&mut self.goal).zip(solution)
        {
            *goal = goal.lerp(solved, smoothing);
            *velocity = spring_velocity(*at - *goal, *velocity, rate, dt);
            *at += *velocity * dt;
        }
        self.is_on_its_way =
            self.coordinates.iter().zip(solution).any(|(at, to)| at.distance(*to) > ON_ITS_WAY);
        let all = || self.coordinates.iter().chain(solution);
        if all().all(|it| it.length() < SNAP) || !all().all(|it| it.is_finite()) {
            *self = Self::default();
        }
    }

    pub(crate) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        let vectors = self.coordinates.iter().chain(&self.velocity).chain(&self.goal);
        vectors.for_each(|it| words(&it.to_array().map(f32::to_bits)));
        words(&[self.pull.to_bits()]);
    }
}

fn dot(a: &Coordinates, b: &Coordinates) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

/// How far each coordinate moves a point along a direction, in arm lengths. `joint` carries the point.
fn gradient(
    def: &BodyReachDef,
    stance: &Stance,
    posture: &Posture,
    joint: usize,
    point: Vec3,
    direction: Vec3,
) -> Coordinates {
    let mut gradient: Coordinates = (0..=def.joints.len()).map(|_| Vec3::ZERO).collect();
    gradient[0] = stance.axes.transpose() * direction;
    for joint in std::iter::successors(Some(joint), |&joint| def.joints[joint].parent) {
        let torque = (point - posture.joints[joint].transform_point(stance.joints[joint])).cross(direction);
        let above =
            def.joints[joint].parent.map_or(torque, |it| posture.joints[it].rotation.inverse() * torque);
        gradient[joint + 1] = stance.axes.transpose() * above / stance.scale;
    }
    gradient
}

fn freedoms(def: &BodyReachDef, stance: &Stance) -> ArrayVec<Freedom, { crate::def::MAX_HELPERS + 1 }> {
    let settings = &def.settings;
    let hips = if def.hips_are_free { settings.hips } else { 0.0 };
    let leg =
        stance.legs.iter().map(|leg| leg.length()).reduce(f32::min).unwrap_or(stance.scale) / stance.scale;
    let spine_bones = def.joints.iter().filter(|joint| joint.kind == HelperKind::Spine).count() as f32;
    let of_joint = |kind: HelperKind| {
        let (weight, mobility, range) = match kind {
            HelperKind::Hips => (hips, HIPS_MOBILITY, HIPS_RANGE),
            HelperKind::Spine => (settings.spine / spine_bones, SPINE_MOBILITY, SPINE_RANGE),
            HelperKind::Shoulder => (settings.shoulders, SHOULDER_MOBILITY, SHOULDER_RANGE),
        };
        Freedom {
            mobility: Vec3::splat(mobility * weight),
            range: range.map(|end| end * weight.to_radians()),
        }
    };
    let shift = Freedom { mobility: SHIFT_MOBILITY * hips, range: SHIFT_RANGE.map(|end| end * hips * leg) };
    std::iter::once(shift).chain(def.joints.iter().map(|joint| of_joint(joint.kind))).collect()
}
