//! Foothold selection: candidates in rings round the ideal point are scored by a cost, with early exit.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::foot::FootLock;
use super::ground::Ground;
use super::math::horizontal;
use super::prediction::PredictedLeg;
use super::report::{Candidate, FootholdCandidates, MAX_CANDIDATES, Verdict};
use super::state::GaitState;
use super::swing::Swing;
use crate::collision::Hit;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::{PortableMath, Pose};

/// For each ring, its fraction of the search radius and its number of candidates.
const RINGS: [(f32, u8); 3] = [(0.3, 6), (0.62, 8), (1.0, 10)];
const _: () = assert!((1 + RINGS[0].1 + RINGS[1].1 + RINGS[2].1) as usize == MAX_CANDIDATES);
/// The cost of a slope at the character's limit. A cost of 1 equals one step length from the ideal point.
const STEEPEST_COST: f32 = 0.3;
/// The cost of an edge or a wall's foot within the edge margin.
const EDGE_COST: f32 = 0.35;
/// The cost of a leg that would hit something during its swing or its stance.
const CRAMPED_COST: f32 = 0.8;
/// The cost of a leg that would hit something, or cross another, as it lands.
const BLOCKED_LANDING_COST: f32 = 1.5;
/// The cost for each leg reach of extension beyond the comfortable one, for which the body must sink in time.
const STRAIN_COST: f32 = 12.0;
/// An extension up to this fraction of the leg's reach is always comfortable.
const COMFORTABLE_REACH: f32 = 0.87;
/// Ground that leaves the foot's plane by this fraction of the edge margin is an edge.
const EDGE_DEPTH: f32 = 0.5;
/// A foot lands within this fraction of its leg's reach. Nearer to 1, the knee snaps straight.
const MAX_LANDING_REACH: f32 = 0.96;
/// The body can be counted on to sink this fraction of a leg's reach for a low foothold.
const BODY_DIP: f32 = 0.1;
/// The hip is expected to rise by this fraction of a foothold's height over the support plane.
const HIP_FOLLOW: f32 = 0.2;
/// The ground ray reaches this fraction of a leg's reach above and below the heights that the character can
/// step to.
const PROBE_MARGIN: f32 = 0.15;
/// Feet keep this many padded radii apart.
const FOOT_SPACING: f32 = 2.3;

/// One foot's search for a foothold. Points are in world space.
pub(super) struct FootholdSearch<'a> {
    pub gait: &'a GaitState,
    pub def: &'a WalkerDef,
    pub index: usize,
    /// The point that the foot would best land on, in the support plane.
    pub(crate) ideal: Vec3,
    /// Where the tip starts its swing. `None` for a foot that is planted with no swing.
    pub from: Option<Vec3>,
    /// The arc that the foot is already on, and its progress along that arc.
    pub current: Option<(StepArc, f32)>,
    /// The foot's height above the ground at the start of the swing, in metres.
    pub(crate) start_height: f32,
    /// Seconds until the foot lands.
    pub(crate) swing_time: f32,
    /// Seconds from landing until the foot lifts again.
    pub(crate) stance_time: f32,
    /// Only candidates within this many metres of the ideal point are worth a step.
    pub(crate) max_offset: f32,
    /// A foothold that the limb has just failed to reach.
    pub(crate) excluded: Option<Vec3>,
}

pub(super) struct Foothold {
    pub hit: Hit,
    pub arc: StepArc,
    pub(crate) slowdown: f32,
}

impl Foothold {
    /// `facing` is the character's rotation about Y.
    pub(super) fn lock(&self, ground: &Ground, leg: &LegDef, facing: Quat) -> FootLock {
        let rotation = Quat::from_rotation_arc(Vec3::Y, self.hit.normal) * facing * leg.tip.rotation;
        let mut lock =
            FootLock::new(ground.world, Some(self.hit.collider), Pose::from_parts(self.arc.to, rotation));
        lock.roll_room = leg.roll_room(ground, &lock.pose);
        lock
    }
}

/// A candidate's cost so far.
struct Score {
    cost: f32,
    best_cost: f32,
    /// The largest term of the cost other than distance, and its verdict.
    worst_flaw: (f32, Verdict),
}

impl Score {
    /// Fails as soon as the candidate cannot beat the best, which skips the more expensive tests.
    fn add_cost(&mut self, cost: f32, flaw: Verdict) -> Result<(), Verdict> {
        self.cost += cost.max(0.0);
        self.worst_flaw = if cost > self.worst_flaw.0 { (cost, flaw) } else { self.worst_flaw };
        if self.cost < self.best_cost { Ok(()) } else { Err(self.worst_flaw.1) }
    }

    fn add_cost_if(&mut self, applies: bool, cost: f32, flaw: Verdict) -> Result<(), Verdict> {
        self.add_cost(if applies { cost } else { 0.0 }, flaw)
    }
}

impl<'a> FootholdSearch<'a> {
    /// A search for a foot that is planted with no swing.
    pub(super) fn new(gait: &'a GaitState, def: &'a WalkerDef, index: usize, ideal: Vec3) -> Self {
        let (from, excluded, max_offset) = (None, None, f32::MAX);
        Self {
            gait,
            def,
            index,
            ideal,
            from,
            current: None,
            start_height: 0.0,
            swing_time: 0.0,
            stance_time: 0.0,
            max_offset,
            excluded,
        }
    }

    fn leg(&self) -> &'a LegDef {
        &self.def.legs[self.index]
    }

    /// Scores candidates from the ideal point outward, and skips those too far out to beat the best.
    pub(super) fn run(&self, ground: &Ground) -> (Option<Foothold>, FootholdCandidates) {
        let dt = ground.world.cooked().def.settings.dt();
        let swing = Swing::new(self.gait, self.def, self.index, self.current, self.swing_time, dt);
        let (mut best, mut best_cost, mut candidates) = (None, f32::MAX, FootholdCandidates::new());
        for offset in self.offsets() {
            let (mut point, cost) = (self.ideal + offset, offset.length() / self.def.settings.step_length);
            let mut score = Score { cost, best_cost, worst_flaw: (1e-3, Verdict::Farther) };
            let result = match offset.length() {
                _ if cost >= best_cost => Err(Verdict::Farther),
                distance if distance >= self.max_offset => Err(Verdict::NoGain),
                _ => self.evaluate(ground, &swing, &mut point, &mut score),
            };
            candidates.push(Candidate {
                point,
                verdict: result.as_ref().err().copied().unwrap_or(score.worst_flaw.1),
            });
            if let Ok(foothold) = result {
                (best, best_cost) = (Some((candidates.len() - 1, foothold)), score.cost);
            }
        }
        let chosen = best.map(|(index, foothold)| {
            candidates[index].verdict = Verdict::Chosen;
            foothold
        });
        (chosen, candidates)
    }

    /// Each ring starts on the hip's side, so that of two equal candidates the one under the body wins.
    fn offsets(&self) -> impl Iterator<Item = Vec3> {
        let radius = self.def.settings.step_length * self.def.settings.search;
        let inward =
            horizontal(self.gait.predict_hip(self.index, self.swing_time) - self.ideal).normalize_or(Vec3::Z);
        let ring = move |(fraction, count): (f32, u8)| {
            (0..count).map(move |nth| {
                let turns = f32::from(nth.div_ceil(2)) * if nth % 2 == 0 { 1.0 } else { -1.0 };
                Quat::from_rotation_y(TAU * turns / f32::from(count)) * inward * radius * fraction
            })
        };
        std::iter::once(Vec3::ZERO).chain(RINGS.into_iter().filter(move |_| radius > 0.0).flat_map(ring))
    }

    /// Scores one candidate, cheapest tests first, and moves `point` onto the ground if there is any.
    fn evaluate(
        &self,
        ground: &Ground,
        swing: &Swing,
        point: &mut Vec3,
        score: &mut Score,
    ) -> Result<Foothold, Verdict> {
        let (leg, settings, limit) = (self.leg(), &self.def.settings, self.def.character.slope_limit);
        let hit = self.tread_under(ground, *point)?;
        *point = hit.point;
        let slope = hit.normal.y.clamp(-1.0, 1.0).portable_acos().to_degrees();
        if slope > limit + 0.5 {
            return Err(Verdict::TooSteep);
        }
        let (tip, rise) = (hit.point + hit.normal * leg.ankle, (hit.point.y - self.ideal.y) * HIP_FOLLOW);
        let standing = |seconds: f32| {
            let hip = self.gait.predict_hip(self.index, seconds) + Vec3::Y * rise;
            PredictedLeg::of(
                leg,
                hip,
                tip,
                self.gait.predict_turn(seconds) * self.gait.world_from_body.rotation,
            )
        };
        let landed = standing(self.swing_time);
        let dipped = landed.hip - Vec3::Y * (landed.hip.y - tip.y).clamp(0.0, leg.reach * BODY_DIP);
        if dipped.distance(tip) > leg.extension(MAX_LANDING_REACH)
            || landed.hip.distance(tip) < leg.min_extension
        {
            return Err(Verdict::OutOfReach);
        }
        let is_near = |other: Vec3| other.distance(tip) < leg.padded_radius * FOOT_SPACING;
        if self.other_locks().any(|(_, other)| is_near(other)) {
            return Err(Verdict::Taken);
        }
        let ankle = ground.sweep(tip, tip.lerp(landed.knee, 0.3), leg.radius.midpoint(leg.padded_radius));
        if self.excluded.is_some_and(is_near) || ankle.is_some() {
            return Err(Verdict::NoRoom);
        }
        score.add_cost(STEEPEST_COST * (slope / limit.max(1.0)).squared(), Verdict::Sloping)?;
        score.add_cost(
            STRAIN_COST * (landed.hip.distance(tip) - self.comfortable_extension()) / leg.reach,
            Verdict::Strained,
        )?;
        score.add_cost_if(self.is_near_edge(ground, &hit), EDGE_COST, Verdict::NearEdge)?;

        let hits_obstacle = |predicted: &PredictedLeg| {
            predicted.is_overfolded(leg) || (leg.avoids && predicted.hits_obstacle(ground, leg))
        };
        let is_landing_blocked = self.crosses_other_foot(tip)
            || swing.others().iter().any(|other| landed.hits_leg(other))
            || hits_obstacle(&landed);
        score.add_cost_if(is_landing_blocked, BLOCKED_LANDING_COST, Verdict::Cramped)?;
        let later = [0.5, 1.0].map(|fraction| standing(self.swing_time + self.stance_time * fraction));
        let is_cramped = self.toe_overlap(ground, &hit).is_some()
            || (self.stance_time > 0.0 && later.iter().any(hits_obstacle));
        score.add_cost_if(is_cramped, CRAMPED_COST, Verdict::Cramped)?;

        // A shorter step has a lower arc.
        let from = self.from.unwrap_or(tip);
        let lift =
            settings.step_height * (horizontal(tip - from).length() / settings.step_length).clamp(0.4, 1.0);
        let arc = StepArc::new(from, tip, (lift - self.start_height.max(0.0)).max(lift * 0.1));
        if self.from.is_none() {
            return Ok(Foothold { hit, arc, slowdown: 1.0 });
        }
        let path = swing.find_path(ground, arc, rise).ok_or(Verdict::NoWay)?;
        score.add_cost_if(path.is_tight, CRAMPED_COST, Verdict::Cramped)?;
        Ok(Foothold { hit, arc: path.arc, slowdown: swing.slowdown(&path, rise) })
    }

    /// Finds ground within a step's height of the support plane, so that no leg reaches for the floor below a
    /// ledge.
    fn ground_under(&self, ground: &Ground, point: Vec3) -> Result<Hit, Verdict> {
        let leg = self.leg();
        let character = &self.def.character;
        let [rise, fall] =
            [character.step, character.step.max(character.snap)].map(|it| it + leg.reach * PROBE_MARGIN);
        let hit = ground.ray(point + Vec3::Y * rise, Vec3::NEG_Y, rise + fall).ok_or(Verdict::NoGround)?;
        if hit.distance == 0.0 || ground.is_character(&hit) { Err(Verdict::NoRoom) } else { Ok(hit) }
    }

    /// The hip-to-tip distance that costs nothing, in metres. It covers any landing on level ground.
    fn comfortable_extension(&self) -> f32 {
        let (leg, settings) = (self.leg(), &self.def.settings);
        let rest = (leg.spot - leg.hip + Vec3::Y * (leg.ankle - settings.ride_height)).abs();
        (rest + Vec3::Z * settings.step_length * 0.5 * settings.lead)
            .length()
            .max(leg.reach * COMFORTABLE_REACH)
            * 1.02
    }

    /// The index of each other foot, and the point that it stands on or is stepping to.
    fn other_locks(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let others = self.gait.feet.iter().enumerate().filter(|&(other, _)| other != self.index);
        others.filter_map(|(other, foot)| Some((other, foot.lock()?.pose.translation)))
    }

    /// Whether the foot would land on the wrong side of another foot.
    fn crosses_other_foot(&self, tip: Vec3) -> bool {
        let (feet, facing) =
            (&self.gait.feet, self.gait.predict_turn(self.swing_time) * self.gait.character_pose.rotation);
        self.other_locks().any(|(other, lock)| {
            let line = facing * (feet[self.index].spot - feet[other].spot).normalize_or_zero();
            (tip - lock).dot(line) < self.leg().max_padded_radius * 2.0
        })
    }

    /// How far the toes would be inside an obstacle.
    fn toe_overlap(&self, ground: &Ground, hit: &Hit) -> Option<Vec3> {
        let (leg, facing) =
            (self.leg(), self.gait.predict_turn(self.swing_time) * self.gait.character_pose.rotation);
        let (ahead, room) = (Quat::from_rotation_arc(Vec3::Y, hit.normal) * facing * Vec3::Z, leg.toe * 1.1);
        let riser =
            (room > 0.0).then(|| ground.ray(hit.point + hit.normal * leg.toe * 0.2, ahead, room))??;
        Some(ahead * (room - riser.distance))
    }

    /// The ground at a point, or as far back on the same tread as keeps the toes out of a riser.
    fn tread_under(&self, ground: &Ground, point: Vec3) -> Result<Hit, Verdict> {
        let (hit, toe) = (self.ground_under(ground, point)?, self.leg().toe);
        let back = self.toe_overlap(ground, &hit).and_then(|overlap| {
            self.ground_under(ground, point - overlap.normalize_or_zero() * (overlap.length() + toe * 0.02))
                .ok()
        });
        Ok(back.filter(|back| (back.point.y - hit.point.y).abs() < toe * 0.2).unwrap_or(hit))
    }

    fn is_near_edge(&self, ground: &Ground, hit: &Hit) -> bool {
        let margin = self.def.settings.edge_margin;
        let tilt = Quat::from_rotation_arc(Vec3::Y, hit.normal) * self.gait.character_pose.rotation;
        let depth = margin * EDGE_DEPTH;
        let above = hit.point + hit.normal * depth;
        let is_uneven = |side: Vec3| {
            ground.ray(above, tilt * side, margin + self.leg().padded_radius).is_some()
                || ground.ray(above + tilt * side * margin, -hit.normal, depth * 2.0).is_none()
        };
        margin > 0.0 && [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].into_iter().any(is_uneven)
    }
}
