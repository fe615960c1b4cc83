//! Seeded problems for a limb. Each is solved by a walk in joint space that the solver never sees.
//!
//! A walk that starts in the open seldom finds its way behind anything. So it starts with the tip
//! tucked into a nook, and wanders out. Three problems in four ask for the way back in.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, vec3};
use parry3d::shape::Segment;
use rigyard::geometry::{Pose, Solid};
use rigyard::parts::{AngleLimits, BoneBall, BoneHinge, BoneJoint};
use rigyard::physics::collision::Placed;
use rigyard::physics::ik::LinkDef;
use rigyard::physics::{CollisionWorld, Filter};

use crate::judge::{self, Arm, Dice};

/// The walk stops where a link is this many metres from something, and between its steps it keeps the
/// second, which is the solver's default clearance.
const STOP_GAP: f32 = 0.015;
const KEPT_GAP: f32 = 0.01;
/// The poses from which the one deepest in the nook is picked.
const TUCKING_TRIES: usize = 400;
/// The straight runs in a walk, at least and at most.
const LEGS: std::ops::Range<usize> = 12..60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenery {
    Plates,
    Pillars,
    Window,
    Cup,
    Level,
}

pub const SCENERIES: [(Scenery, &str); 5] = [
    (Scenery::Plates, "plates"),
    (Scenery::Pillars, "pillars"),
    (Scenery::Window, "window frame"),
    (Scenery::Cup, "U shape"),
    (Scenery::Level, "level"),
];

pub struct Problem {
    pub scenery: Scenery,
    pub world: Arc<CollisionWorld>,
    pub arm: Arm,
    pub base: Pose,
    pub start: Vec<Quat>,
    pub target: Vec3,
}

/// For each joint, its swing about X and Z and its twist about Y, in radians. A hinge has only X.
type Angles = Vec<Vec3>;

/// Each count of links from 3 to 8 meets each scenery in turn.
pub fn problem(number: usize, levels: &[Arc<CollisionWorld>]) -> Problem {
    let (links, scenery) = (3 + number % 6, SCENERIES[number / 6 % SCENERIES.len()].0);
    let mut dice = Dice(number as u64);
    loop {
        let reach = dice.between(1.2, 2.0);
        let arm = arm(links, reach, &mut dice);
        let site = match scenery {
            Scenery::Level => spot_in(&levels[number / 30 % levels.len()], reach, &mut dice),
            _ => Some(built(scenery, reach, &mut dice)),
        };
        let Some((world, base, nook)) = site else { continue };
        let mut problem = Problem { scenery, world, arm, base, start: Vec::new(), target: nook };
        if let Some(mut ends) = problem.walk(nook, reach, &mut dice) {
            if dice.between(0.0, 1.0) < 0.75 {
                ends.reverse();
            }
            (problem.start, problem.target) = (rotations(&ends[0]), problem.tip(&ends[1]));
            return problem;
        }
    }
}

/// Links run along Y. The root is a ball, and the rest are hinges and balls with limits.
fn arm(count: usize, reach: f32, dice: &mut Dice) -> Arm {
    let shares: Vec<f32> = (0..count).map(|_| dice.between(0.7, 1.3)).collect();
    let spans: Vec<Vec3> =
        shares.iter().map(|share| Vec3::Y * reach * share / shares.iter().sum::<f32>()).collect();
    let radius = dice.between(0.025, 0.05);
    let link = |index: usize| {
        let limits = |min: f32, max: f32| Some(AngleLimits { min, max });
        let ball = |swing: f32, twist: f32| {
            BoneJoint::Ball(BoneBall {
                axis: Vec3::ZERO,
                swing: Some(swing),
                cone: None,
                twist: limits(-twist, twist),
            })
        };
        let joint = match (index, dice.between(0.0, 1.0)) {
            (0, ..0.3) => BoneJoint::default(),
            (0, _) => ball(dice.between(100.0, 150.0), dice.between(90.0, 150.0)),
            (_, ..0.2) => BoneJoint::Hinge(BoneHinge { axis: Vec3::X, limits: limits(0.0, 145.0) }),
            (_, ..0.4) => BoneJoint::Hinge(BoneHinge { axis: Vec3::X, limits: limits(-120.0, 120.0) }),
            _ => ball(dice.between(70.0, 130.0), dice.between(30.0, 90.0)),
        };
        let offset = index.checked_sub(1).map_or(Vec3::ZERO, |before| spans[before]);
        LinkDef { offset, rest: Quat::IDENTITY, joint, radius, stiffness: 0.0 }
    };
    Arm { links: (0..count).map(link).collect(), tip: spans[count - 1] }
}

type Site = (Arc<CollisionWorld>, Pose, Vec3);

/// Obstacles out along X from a base at the origin, and a nook behind or within them. Half of the
/// flat ones are boxes, and half are meshes of no thickness.
fn built(scenery: Scenery, reach: f32, dice: &mut Dice) -> Site {
    let is_thin = dice.between(0.0, 1.0) < 0.5;
    let plate = |half: Vec2| {
        if is_thin { judge::sheet(half.x, half.y) } else { Solid::Box { half: vec3(0.015, half.x, half.y) } }
    };
    let out = reach * dice.between(0.35, 0.55);
    let ahead =
        Pose::from_parts(Vec3::X * out, Quat::from_scaled_axis(dice.direction() * dice.between(0.0, 0.5)));
    let mut solids = Vec::new();
    let depth = reach * dice.between(0.08, 0.25);
    let nook = match scenery {
        Scenery::Plates | Scenery::Pillars => {
            for index in 0..if scenery == Scenery::Plates { 4 } else { 6 } {
                let place = dice.direction() * reach * dice.between(0.4, 0.8);
                let anywhere = Pose::from_parts(
                    place,
                    Quat::from_scaled_axis(dice.direction() * dice.between(0.0, 3.0)),
                );
                let pose = if index == 0 { ahead } else { anywhere };
                solids.push(if scenery == Scenery::Plates {
                    (plate(Vec2::new(dice.between(0.1, 0.25), dice.between(0.1, 0.25)) * reach), pose)
                } else {
                    let pillar =
                        Solid::Cylinder { radius: reach * dice.between(0.04, 0.1), half_height: reach * 2.0 };
                    (pillar, Pose::from_parts(pose.translation.with_y(0.0), ahead.rotation))
                });
            }
            Vec3::X * depth
        }
        Scenery::Window => {
            let (opening, bar) = (reach * dice.between(0.09, 0.18), reach * dice.between(0.1, 0.3));
            for side in 0..4 {
                let turned = ahead * Pose::from_rotation(Quat::from_rotation_x(side as f32 * TAU / 4.0));
                let pose = turned * Pose::from_translation(Vec3::Y * (opening + bar));
                solids.push((plate(Vec2::new(bar, opening + bar * 2.0)), pose));
            }
            Vec3::X * depth + dice.direction().with_x(0.0) * (opening + 0.1)
        }
        Scenery::Cup | Scenery::Level => {
            let (half, height) = (reach * dice.between(0.09, 0.16), reach * dice.between(0.2, 0.4));
            // Its mouth faces anywhere from the base to right away from it.
            let cup = ahead * Pose::from_rotation(Quat::from_rotation_y(dice.between(0.0, TAU)));
            for side in 0..3 {
                let turned = cup * Pose::from_rotation(Quat::from_rotation_y(side as f32 * TAU / 4.0));
                solids
                    .push((plate(Vec2::new(height, half)), turned * Pose::from_translation(Vec3::X * half)));
            }
            Vec3::ZERO
        }
    };
    let base = Pose::from_rotation(Quat::from_rotation_arc(
        Vec3::Y,
        (Vec3::X + dice.direction()).normalize_or(Vec3::X),
    ));
    (Arc::new(judge::world_of(solids)), base, ahead.transform_point(nook))
}

/// A base in the open near some surface of a level, and a nook that is out of its sight.
fn spot_in(level: &Arc<CollisionWorld>, reach: f32, dice: &mut Dice) -> Option<Site> {
    let bounds = level.cooked().level_bounds()?;
    let anywhere = bounds.min + bounds.size() * Vec3::from([(); 3].map(|()| dice.between(0.0, 1.0)));
    let hit =
        level.cast(&Placed::point(anywhere), dice.direction(), bounds.size().length(), &Filter::SOLID)?;
    let root = hit.point + hit.normal * reach * dice.between(0.15, 0.5);
    let is_roomy = |point: Vec3| judge::distance_to_world(level, &Segment::new(point, point), 0.1) >= 0.1;
    let nook = root + dice.direction() * reach * dice.between(0.4, 0.8);
    let base = Pose::from_parts(root, Quat::from_rotation_arc(Vec3::Y, dice.direction()));
    (is_blocked(level, root, nook) && is_roomy(root) && is_roomy(nook)).then(|| (level.clone(), base, nook))
}

fn is_blocked(world: &CollisionWorld, from: Vec3, to: Vec3) -> bool {
    let (direction, length) = (to - from).normalize_and_length();
    world.cast(&Placed::point(from), direction, length, &Filter::SOLID).is_some()
}

fn rotations(angles: &[Vec3]) -> Vec<Quat> {
    angles.iter().map(|at| Quat::from_scaled_axis(at.with_y(0.0)) * Quat::from_rotation_y(at.y)).collect()
}

fn lerp(from: &[Vec3], to: &[Vec3], share: f32) -> Angles {
    from.iter().zip(to).map(|(from, to)| from.lerp(*to, share)).collect()
}

impl Problem {
    fn points(&self, angles: &[Vec3]) -> Vec<Vec3> {
        self.arm.points(&self.base, &rotations(angles))
    }

    fn tip(&self, angles: &[Vec3]) -> Vec3 {
        self.points(angles)[angles.len()]
    }

    fn any_angles(&self, dice: &mut Dice) -> Angles {
        let within = |limits: &Option<AngleLimits>, dice: &mut Dice| {
            let (min, max) = limits.as_ref().map_or((-180.0, 180.0), |limits| (limits.min, limits.max));
            dice.between(min, max).to_radians()
        };
        let joint = |link: &LinkDef| match &link.joint {
            BoneJoint::Hinge(hinge) => Vec3::X * within(&hinge.limits, dice),
            BoneJoint::Twist(_) => Vec3::ZERO,
            BoneJoint::Ball(ball) => {
                let swing = ball.swing.unwrap_or(180.0).to_radians() * dice.between(0.0, 1.0).sqrt();
                let swing = Vec2::from_angle(dice.between(0.0, TAU)) * swing;
                vec3(swing.x, within(&ball.twist, dice), swing.y)
            }
        };
        self.arm.links.iter().map(joint).collect()
    }

    /// The two ends of a clear walk, between whose tips the straight line is blocked.
    fn walk(&self, nook: Vec3, reach: f32, dice: &mut Dice) -> Option<[Angles; 2]> {
        let tucked = self.tuck(nook, dice).filter(|tucked| self.tip(tucked).distance(nook) < reach * 0.1)?;
        let (mut at, from) = (tucked.clone(), self.tip(&tucked));
        for leg in 0..LEGS.end {
            at = self.run(&at, &self.any_angles(dice));
            let tip = self.tip(&at);
            if leg >= LEGS.start && tip.distance(from) > reach * 0.2 && is_blocked(&self.world, from, tip) {
                return Some([tucked, at]);
            }
        }
        None
    }

    /// A clear pose with its tip near the nook. The later tries stay near the best so far.
    fn tuck(&self, nook: Vec3, dice: &mut Dice) -> Option<Angles> {
        let mut best: Option<(Angles, f32)> = None;
        for tried in 0..TUCKING_TRIES {
            let mut angles = self.any_angles(dice);
            if let Some((best, _)) = best.as_ref().filter(|_| tried > TUCKING_TRIES / 2) {
                angles = lerp(best, &angles, dice.between(0.0, 0.2));
            }
            let (points, least) = (self.points(&angles), best.as_ref().map_or(f32::MAX, |best| best.1));
            let distance = points[angles.len()].distance(nook);
            if distance < least && self.arm.gap(&self.world, &points, STOP_GAP) >= STOP_GAP {
                best = Some((angles, distance));
            }
        }
        best.map(|(angles, _)| angles)
    }

    /// Goes straight toward some angles until something is near, in steps too short to pass anything.
    fn run(&self, from: &[Vec3], to: &[Vec3]) -> Angles {
        let (mut done, mut stride, mut points) = (0.0, 0.05, self.points(from));
        let mut gap = self.arm.gap(&self.world, &points, 0.1);
        while done < 1.0 {
            let share = f32::min(done + stride, 1.0);
            let next = self.points(&lerp(from, to, share));
            if judge::farthest(&points, &next) > gap - KEPT_GAP {
                stride *= 0.5;
                continue;
            }
            gap = self.arm.gap(&self.world, &next, 0.1);
            if gap < STOP_GAP {
                break;
            }
            (done, stride, points) = (share, (stride * 1.5).min(0.05), next);
        }
        lerp(from, to, done)
    }
}
