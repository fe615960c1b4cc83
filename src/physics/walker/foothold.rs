//! Where a foot can stand.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use parry3d::shape::Ball;

use super::foot::Hold;
use super::{Candidate, LegDef, StepArc, Verdict, WalkerDef, level};
use crate::geometry::Pose;
use crate::physics::query::Placed;
use crate::physics::{CollisionWorld, Filter, Hit};

/// Round the ideal place: each ring's share of the search radius, and how many candidates it has.
const RINGS: [(f32, u8); 3] = [(0.3, 6), (0.62, 8), (1.0, 10)];
/// What counts against a candidate, in step lengths of distance from the ideal place.
const EDGE_COST: f32 = 0.45;
const CRAMPED_COST: f32 = 0.7;
const STEEPEST_COST: f32 = 0.3;
/// Ground that leaves the foot's plane by this share of the edge margin is an edge.
const EDGE_DEPTH: f32 = 0.5;
/// A foot lands within this share of its leg's reach. Nearer to 1, the knee snaps straight.
const LONGEST: f32 = 0.96;
/// The body can be counted on to sink this share of a leg's reach for a low foothold.
const STOOP: f32 = 0.12;
/// Legs are swept at this share of their radius, so that a foot does not meet the ground it stands on.
const SLIM: f32 = 0.9;
/// Feet keep this many radii apart.
const FOOT_SPACING: f32 = 3.5;

/// The world as a walker's feet see it.
pub struct Ground<'a> {
    pub world: &'a CollisionWorld,
    pub filter: Filter<'a>,
}

impl<'a> Ground<'a> {
    pub fn of(def: &WalkerDef, world: &'a CollisionWorld) -> Self {
        let layer = world.bodies()[def.body.0].layer.unwrap_or(def.layer);
        let layers = world.stage().def.layers[usize::from(layer)].1;
        Self { world, filter: Filter { layers, except: Some(def.body), ..Filter::SOLID } }
    }
    pub fn ray(&self, from: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.world.cast(&Placed::point(from), direction, length, &self.filter)
    }

    pub fn sweep(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Hit> {
        let (direction, length) = (to - from).normalize_and_length();
        let ball = Ball::new(radius);
        self.world.cast(&Placed::new(&ball, Pose::from_translation(from)), direction, length, &self.filter)
    }

    fn is_character(&self, hit: &Hit) -> bool {
        let def = &self.world.stage().def;
        def.colliders[hit.collider.0].mount.body.is_some_and(|body| def.character(body).is_some())
    }
}

/// What one foot is looking for.
pub struct Search<'a> {
    pub walker: &'a WalkerDef,
    pub leg: &'a LegDef,
    /// On the plane of the feet.
    pub ideal: Vec3,
    /// The hip when the foot lands, and when it will lift again.
    pub hips: [Vec3; 2],
    /// Of the body when the foot lands.
    pub turn: Quat,
    /// Where the tip sets off from, unless it is put straight down, and the share of the step that is gone.
    pub from: Option<Vec3>,
    pub share: f32,
    /// Only places nearer to the ideal than this, in metres, are worth a step.
    pub within: f32,
    /// The other feet.
    pub taken: &'a [Vec3],
    /// A place that the limb has just failed to get to.
    pub shunned: Option<Vec3>,
}

pub struct Foothold {
    pub hit: Hit,
    pub arc: StepArc,
}

impl Foothold {
    /// `facing` is the body's turn about Y.
    pub fn hold(&self, ground: &Ground, leg: &LegDef, facing: Quat) -> Hold {
        let rotation = Quat::from_rotation_arc(Vec3::Y, self.hit.normal) * facing * leg.tip.rotation;
        Hold::new(ground.world, Some(self.hit.collider), Pose::from_parts(self.arc.to, rotation))
    }
}

struct Rated {
    foothold: Foothold,
    cost: f32,
    /// What counts against it most.
    flaw: Verdict,
}

impl Search<'_> {
    /// Tries places from the ideal outward, until none that is left could beat the best.
    pub fn run(&self, ground: &Ground) -> (Option<Foothold>, Vec<Candidate>) {
        let length = self.walker.settings.step_length;
        let mut best: Option<(usize, Rated)> = None;
        let mut candidates = Vec::new();
        for offset in self.offsets() {
            let (mut point, distance) = (self.ideal + offset, offset.length());
            let to_beat = best.as_ref().map_or(f32::MAX, |(_, best)| best.cost);
            let verdict = if distance / length >= to_beat {
                Verdict::Farther
            } else if distance >= self.within {
                Verdict::NoGain
            } else {
                match self.rate(ground, &mut point, distance / length) {
                    Ok(rated) => {
                        let flaw = rated.flaw;
                        if rated.cost < to_beat {
                            best = Some((candidates.len(), rated));
                        }
                        flaw
                    }
                    Err(refusal) => refusal,
                }
            };
            candidates.push(Candidate { point, verdict });
        }
        let chosen = best.map(|(index, rated)| {
            candidates[index].verdict = Verdict::Chosen;
            rated.foothold
        });
        (chosen, candidates)
    }

    /// Each ring starts on the side of the hip, so that of two equal places the one under the body wins.
    fn offsets(&self) -> impl Iterator<Item = Vec3> {
        let radius = self.walker.settings.step_length * self.walker.settings.search;
        let inward = level(self.hips[0] - self.ideal).normalize_or(Vec3::Z);
        let ring = move |(share, count): (f32, u8)| {
            (0..count).map(move |nth| {
                let turns = f32::from(nth.div_ceil(2)) * if nth % 2 == 0 { 1.0 } else { -1.0 };
                Quat::from_rotation_y(TAU * turns / f32::from(count)) * inward * radius * share
            })
        };
        std::iter::once(Vec3::ZERO).chain(RINGS.into_iter().filter(move |_| radius > 0.0).flat_map(ring))
    }

    /// Moves `point` to the ground, if there is any. The cheap tests come first.
    fn rate(&self, ground: &Ground, point: &mut Vec3, farness: f32) -> Result<Rated, Verdict> {
        let (leg, settings, character) = (self.leg, &self.walker.settings, &self.walker.character);
        let rise = (character.step + leg.radius).max(leg.reach * 0.5);
        let hit = ground.ray(*point + Vec3::Y * rise, Vec3::NEG_Y, rise + leg.reach);
        let hit = hit.ok_or(Verdict::NoGround)?;
        if hit.distance == 0.0 || ground.is_character(&hit) {
            return Err(Verdict::NoRoom);
        }
        *point = hit.point;
        let slope = hit.normal.y.clamp(-1.0, 1.0).acos().to_degrees();
        if slope > character.slope_limit + 0.5 {
            return Err(Verdict::TooSteep);
        }
        let (tip, [hip, last_hip]) = (hit.point + hit.normal * leg.ankle, self.hips);
        let stooped = hip - Vec3::Y * (hip.y - tip.y).clamp(0.0, leg.reach * STOOP);
        if stooped.distance(tip) > leg.reach * LONGEST || hip.distance(tip) < leg.fold {
            return Err(Verdict::OutOfReach);
        }
        let is_by = |other: &Vec3| other.distance(tip) < leg.radius * FOOT_SPACING;
        if self.taken.iter().any(is_by) {
            return Err(Verdict::Taken);
        }
        let (knee, radius) = (leg.knee(hip, tip, self.turn), leg.radius * SLIM);
        if self.shunned.iter().any(is_by)
            || ground.sweep(tip, knee, leg.radius.midpoint(leg.ankle.min(leg.radius * 1.5))).is_some()
            || ground.sweep(knee, hip, radius).is_some()
        {
            return Err(Verdict::NoRoom);
        }
        // A short step is a low one.
        let from = self.from.unwrap_or(tip);
        let stature = (level(tip - from).length() / settings.step_length).clamp(0.35, 1.0);
        let arc = StepArc { from, to: tip, lift: settings.step_height * stature };
        let arc = arc
            .cleared(ground, leg.ankle.min(leg.radius * 1.4), leg.reach, self.share)
            .ok_or(Verdict::NoWay)?;

        let is_cramped = [hip.midpoint(last_hip), last_hip].into_iter().any(|later| {
            let start = tip.move_towards(leg.knee(later, tip, self.turn), leg.radius * 2.0);
            later != hip && ground.sweep(start, leg.knee(later, tip, self.turn), leg.radius * 1.2).is_some()
        });
        let flaws = [
            (Verdict::Farther, f32::EPSILON),
            (Verdict::Sloping, STEEPEST_COST * (slope / character.slope_limit.max(1.0)).powi(2)),
            (Verdict::NearEdge, if self.is_by_edge(ground, &hit) { EDGE_COST } else { 0.0 }),
            (Verdict::Cramped, if is_cramped { CRAMPED_COST } else { 0.0 }),
        ];
        Ok(Rated {
            foothold: Foothold { hit, arc },
            cost: farness + flaws.iter().map(|flaw| flaw.1).sum::<f32>(),
            flaw: flaws.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Verdict::Farther, |flaw| flaw.0),
        })
    }

    fn is_by_edge(&self, ground: &Ground, hit: &Hit) -> bool {
        let margin = self.walker.settings.edge_margin;
        let (tilt, depth) = (Quat::from_rotation_arc(Vec3::Y, hit.normal) * self.turn, margin * EDGE_DEPTH);
        let above = hit.point + hit.normal * depth;
        let is_uneven = |side: Vec3| {
            let side = (tilt * side).reject_from_normalized(hit.normal).normalize_or_zero();
            ground.ray(above, side, margin).is_some()
                || ground.ray(above + side * margin, -hit.normal, depth * 2.0).is_none()
        };
        margin > 0.0 && [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].into_iter().any(is_uneven)
    }
}
