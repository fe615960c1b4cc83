//! Where a foot can stand.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::foot::Hold;
use super::ground::Ground;
use super::math::level;
use super::outlook::Sketch;
use super::report::{Candidate, Candidates, MAX_CANDIDATES, Verdict};
use super::state::GaitState;
use super::swing::Swing;
use crate::collision::Hit;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::Pose;

/// Round the ideal place: each ring's share of the search radius, and how many candidates it has.
const RINGS: [(f32, u8); 3] = [(0.3, 6), (0.62, 8), (1.0, 10)];
const _: () = assert!((1 + RINGS[0].1 + RINGS[1].1 + RINGS[2].1) as usize == MAX_CANDIDATES);
/// What counts against a candidate, in step lengths of distance from the ideal place: the steepest
/// slope, an edge, a leg that will meet something while it stands or on its way, and as it lands.
const STEEPEST_COST: f32 = 0.3;
const EDGE_COST: f32 = 0.35;
const CRAMPED_COST: f32 = 0.8;
const JAMMED_COST: f32 = 1.5;
/// The same for each reach that a leg stretches beyond this share of it, where the body must sink in time.
const STRAIN_COST: f32 = 12.0;
const EASY_SPAN: f32 = 0.87;
/// Ground that leaves the foot's plane by this share of the edge margin is an edge.
const EDGE_DEPTH: f32 = 0.5;
/// A foot lands within this share of its leg's reach. Nearer to 1, the knee snaps straight.
const LONGEST: f32 = 0.96;
/// The body can be counted on to sink this share of a leg's reach for a low foothold,
const STOOP: f32 = 0.1;
/// and the hip to follow this share of a foothold's height over the plane of the feet.
const FOLLOWED: f32 = 0.2;
/// It looks for ground this share of a leg's reach above and below what the body could step to.
const BEYOND_A_STEP: f32 = 0.15;
/// Feet keep this many girths apart.
const FOOT_SPACING: f32 = 2.3;

/// What one foot is looking for.
pub(super) struct Search<'a> {
    pub stride: &'a GaitState,
    pub def: &'a WalkerDef,
    pub index: usize,
    /// On the plane of the feet.
    pub ideal: Vec3,
    /// Where the tip sets off from, unless it is put straight down.
    pub from: Option<Vec3>,
    /// The arc that it is on already, and the share of that which is gone.
    pub under_way: Option<(StepArc, f32)>,
    /// How high off the ground it sets off.
    pub perch: f32,
    /// Seconds until it lands, and from then until it lifts again.
    pub flight: f32,
    pub stance: f32,
    /// Only places nearer to the ideal than this, in metres, are worth a step.
    pub within: f32,
    /// A place that the limb has just failed to get to.
    pub shunned: Option<Vec3>,
}

pub(super) struct Foothold {
    pub hit: Hit,
    pub arc: StepArc,
    pub effort: f32,
}

impl Foothold {
    /// `facing` is the body's turn about Y.
    pub(super) fn hold(&self, ground: &Ground, leg: &LegDef, facing: Quat) -> Hold {
        let rotation = Quat::from_rotation_arc(Vec3::Y, self.hit.normal) * facing * leg.tip.rotation;
        Hold::new(ground.world, Some(self.hit.collider), Pose::from_parts(self.arc.to, rotation))
    }
}

/// What counts against a candidate so far.
struct Rating {
    cost: f32,
    to_beat: f32,
    /// The greatest part of it but distance.
    flaw: (f32, Verdict),
}

impl Rating {
    /// Fails as soon as it cannot win, which spares the dearer tests.
    fn charge(&mut self, cost: f32, flaw: Verdict) -> Result<(), Verdict> {
        self.cost += cost.max(0.0);
        self.flaw = if cost > self.flaw.0 { (cost, flaw) } else { self.flaw };
        if self.cost < self.to_beat { Ok(()) } else { Err(self.flaw.1) }
    }

    fn charge_if(&mut self, is_so: bool, cost: f32, flaw: Verdict) -> Result<(), Verdict> {
        self.charge(if is_so { cost } else { 0.0 }, flaw)
    }
}

impl<'a> Search<'a> {
    /// For a foot that is put straight down.
    pub(super) fn new(stride: &'a GaitState, def: &'a WalkerDef, index: usize, ideal: Vec3) -> Self {
        let (from, shunned, within) = (None, None, f32::MAX);
        Self {
            stride,
            def,
            index,
            ideal,
            from,
            under_way: None,
            perch: 0.0,
            flight: 0.0,
            stance: 0.0,
            within,
            shunned,
        }
    }

    fn leg(&self) -> &'a LegDef {
        &self.def.legs[self.index]
    }

    /// Tries places from the ideal outward, until none that is left could beat the best.
    pub(super) fn run(&self, ground: &Ground) -> (Option<Foothold>, Candidates) {
        let dt = ground.world.cooked().def.settings.dt();
        let swing = Swing::new(self.stride, self.def, self.index, self.under_way, self.flight, dt);
        let (mut best, mut to_beat, mut candidates) = (None, f32::MAX, Candidates::new());
        for offset in self.offsets() {
            let (mut point, cost) = (self.ideal + offset, offset.length() / self.def.settings.step_length);
            let mut rating = Rating { cost, to_beat, flaw: (1e-3, Verdict::Farther) };
            let rated = match offset.length() {
                _ if cost >= to_beat => Err(Verdict::Farther),
                distance if distance >= self.within => Err(Verdict::NoGain),
                _ => self.rate(ground, &swing, &mut point, &mut rating),
            };
            candidates
                .push(Candidate { point, verdict: rated.as_ref().err().copied().unwrap_or(rating.flaw.1) });
            if let Ok(foothold) = rated {
                (best, to_beat) = (Some((candidates.len() - 1, foothold)), rating.cost);
            }
        }
        let chosen = best.map(|(index, foothold)| {
            candidates[index].verdict = Verdict::Chosen;
            foothold
        });
        (chosen, candidates)
    }

    /// Each ring starts on the side of the hip, so that of two equal places the one under the body wins.
    fn offsets(&self) -> impl Iterator<Item = Vec3> {
        let radius = self.def.settings.step_length * self.def.settings.search;
        let inward = level(self.stride.hip_in(self.index, self.flight) - self.ideal).normalize_or(Vec3::Z);
        let ring = move |(share, count): (f32, u8)| {
            (0..count).map(move |nth| {
                let turns = f32::from(nth.div_ceil(2)) * if nth % 2 == 0 { 1.0 } else { -1.0 };
                Quat::from_rotation_y(TAU * turns / f32::from(count)) * inward * radius * share
            })
        };
        std::iter::once(Vec3::ZERO).chain(RINGS.into_iter().filter(move |_| radius > 0.0).flat_map(ring))
    }

    /// Moves `point` to the ground, if there is any. The cheap tests come first.
    fn rate(
        &self,
        ground: &Ground,
        swing: &Swing,
        point: &mut Vec3,
        rating: &mut Rating,
    ) -> Result<Foothold, Verdict> {
        let (leg, settings, limit) = (self.leg(), &self.def.settings, self.def.character.slope_limit);
        let hit = self.ground_under(ground, *point)?;
        *point = hit.point;
        let slope = hit.normal.y.clamp(-1.0, 1.0).acos().to_degrees();
        if slope > limit + 0.5 {
            return Err(Verdict::TooSteep);
        }
        let (tip, rise) = (hit.point + hit.normal * leg.ankle, (hit.point.y - self.ideal.y) * FOLLOWED);
        let standing = |seconds: f32| {
            let hip = self.stride.hip_in(self.index, seconds) + Vec3::Y * rise;
            Sketch::of(leg, hip, tip, self.stride.turn_in(seconds) * self.stride.pose.rotation)
        };
        let landed = standing(self.flight);
        let stooped = landed.hip - Vec3::Y * (landed.hip.y - tip.y).clamp(0.0, leg.reach * STOOP);
        if stooped.distance(tip) > leg.reach * LONGEST || landed.hip.distance(tip) < leg.fold {
            return Err(Verdict::OutOfReach);
        }
        let is_by = |other: Vec3| other.distance(tip) < leg.girth * FOOT_SPACING;
        if self.other_holds().any(|(_, other)| is_by(other)) {
            return Err(Verdict::Taken);
        }
        let ankle = ground.sweep(tip, tip.lerp(landed.knee, 0.3), leg.radius.midpoint(leg.girth));
        if self.shunned.is_some_and(is_by) || ankle.is_some() {
            return Err(Verdict::NoRoom);
        }
        rating.charge(STEEPEST_COST * (slope / limit.max(1.0)).powi(2), Verdict::Sloping)?;
        rating.charge(
            STRAIN_COST * (landed.hip.distance(tip) - self.easy_span()) / leg.reach,
            Verdict::Strained,
        )?;
        rating.charge_if(self.is_by_edge(ground, &hit), EDGE_COST, Verdict::NearEdge)?;

        let is_hit = |sketch: &Sketch| sketch.is_pinched(leg) || (leg.avoids && sketch.is_hit(ground, leg));
        let is_jammed =
            self.crosses(tip) || swing.others().iter().any(|other| landed.meets(other)) || is_hit(&landed);
        rating.charge_if(is_jammed, JAMMED_COST, Verdict::Cramped)?;
        let later = [0.5, 1.0].map(|share| standing(self.flight + self.stance * share));
        let is_cramped = self.is_stubbed(ground, &hit) || (self.stance > 0.0 && later.iter().any(is_hit));
        rating.charge_if(is_cramped, CRAMPED_COST, Verdict::Cramped)?;

        // A short step is a low one.
        let from = self.from.unwrap_or(tip);
        let lift = settings.step_height * (level(tip - from).length() / settings.step_length).clamp(0.4, 1.0);
        let arc = StepArc::new(from, tip, (lift - self.perch.max(0.0)).max(lift * 0.1));
        if self.from.is_none() {
            return Ok(Foothold { hit, arc, effort: 1.0 });
        }
        let way = swing.way(ground, arc, rise).ok_or(Verdict::NoWay)?;
        rating.charge_if(way.is_tight, CRAMPED_COST, Verdict::Cramped)?;
        Ok(Foothold { hit, arc: way.arc, effort: swing.effort(&way, rise) })
    }

    /// Within a step of the plane of the feet, so that no leg feels for the floor below a ledge.
    fn ground_under(&self, ground: &Ground, point: Vec3) -> Result<Hit, Verdict> {
        let leg = self.leg();
        let character = &self.def.character;
        let [rise, fall] =
            [character.step, character.step.max(character.snap)].map(|it| it + leg.reach * BEYOND_A_STEP);
        let hit = ground.ray(point + Vec3::Y * rise, Vec3::NEG_Y, rise + fall).ok_or(Verdict::NoGround)?;
        if hit.distance == 0.0 || ground.is_character(&hit) { Err(Verdict::NoRoom) } else { Ok(hit) }
    }

    /// From hip to tip, as long as any landing on the level needs.
    fn easy_span(&self) -> f32 {
        let (leg, settings) = (self.leg(), &self.def.settings);
        let rest = (leg.spot - leg.hip + Vec3::Y * (leg.ankle - settings.ride_height)).abs();
        (rest + Vec3::Z * settings.step_length * 0.5 * settings.lead).length().max(leg.reach * EASY_SPAN)
            * 1.02
    }

    /// Where the other feet are, or are going.
    fn other_holds(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let others = self.stride.feet.iter().enumerate().filter(|&(other, _)| other != self.index);
        others.filter_map(|(other, foot)| Some((other, foot.hold()?.pose.translation)))
    }

    /// Whether the foot would be on the wrong side of another.
    fn crosses(&self, tip: Vec3) -> bool {
        let (feet, facing) =
            (&self.stride.feet, self.stride.turn_in(self.flight) * self.stride.body.rotation);
        self.other_holds().any(|(other, hold)| {
            let line = facing * (feet[self.index].spot - feet[other].spot).normalize_or_zero();
            (tip - hold).dot(line) < self.leg().bulk * 2.0
        })
    }

    /// Whether its toes would be in something.
    fn is_stubbed(&self, ground: &Ground, hit: &Hit) -> bool {
        let (leg, facing) = (self.leg(), self.stride.turn_in(self.flight) * self.stride.body.rotation);
        let ahead = Quat::from_rotation_arc(Vec3::Y, hit.normal) * facing * Vec3::Z;
        leg.toe > 0.0 && ground.ray(hit.point + hit.normal * leg.toe * 0.2, ahead, leg.toe * 1.1).is_some()
    }

    fn is_by_edge(&self, ground: &Ground, hit: &Hit) -> bool {
        let margin = self.def.settings.edge_margin;
        let tilt = Quat::from_rotation_arc(Vec3::Y, hit.normal) * self.stride.body.rotation;
        let depth = margin * EDGE_DEPTH;
        let above = hit.point + hit.normal * depth;
        let is_uneven = |side: Vec3| {
            ground.ray(above, tilt * side, margin + self.leg().girth).is_some()
                || ground.ray(above + tilt * side * margin, -hit.normal, depth * 2.0).is_none()
        };
        margin > 0.0 && [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].into_iter().any(is_uneven)
    }
}
