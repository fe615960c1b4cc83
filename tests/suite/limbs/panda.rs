//! MotionBenchMaker's problems for a seven-joint arm, from `reach/panda.jsonl` beside `RIGYARD_CORPUS`, and a
//! limb's attempt at one. Their witnesses are never read. The benchmark shares this.

use std::error::Error;
use std::path::PathBuf;

use glam::{Quat, Vec3};
use rigyard::geometry::{Pose, Solid};
use rigyard::parts::{AngleLimits, BoneHinge, BoneJoint, Limb};
use rigyard::physics::CollisionWorld;
use rigyard::physics::ik::{self, LimbInput, LimbReport, LimbState, LinkDef, Obstacles};
use serde::Deserialize;

use super::judge::{self, Arm};

const TICK_RATE: usize = 60;
pub const SECONDS: usize = 3;
/// The tip must end within this many metres and degrees of the target.
const REACHED: [f32; 2] = [0.001, 1.0];

#[derive(Deserialize)]
struct Line {
    name: String,
    radius: f32,
    hinges: Vec<Hinge>,
    tip: [f32; 3],
    target: [f32; 3],
    target_rotation: [f32; 4],
    obstacles: Vec<Obstacle>,
}

#[derive(Deserialize)]
struct Hinge {
    at: [f32; 3],
    axis: [f32; 3],
    limits: [f32; 2],
}

#[derive(Deserialize)]
struct Obstacle {
    #[serde(flatten)]
    shape: Shape,
    position: [f32; 3],
    rotation: [f32; 4],
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Box([f32; 3]),
    Cylinder { height: f32, radius: f32 },
}

pub struct Problem {
    /// Such as `cage-0001`.
    pub name: String,
    arm: Arm,
    world: CollisionWorld,
    target: Pose,
}

pub struct Attempt {
    /// The seconds after which the tip had the target's place and rotation, and kept them.
    pub arrival: Option<f32>,
    /// The farthest that a link was ever inside anything, between ticks too, in metres.
    pub depth: f32,
}

impl Attempt {
    pub fn went_inside(&self) -> bool {
        self.depth > judge::MAX_DEPTH
    }

    pub fn is_solved(&self) -> bool {
        self.arrival.is_some() && !self.went_inside()
    }
}

/// `None` if there is no such file.
pub fn path() -> Option<PathBuf> {
    let corpus = PathBuf::from(std::env::var_os("RIGYARD_CORPUS")?);
    Some(corpus.join("../reach/panda.jsonl")).filter(|path| path.exists())
}

/// Every `stride`th problem of the file.
pub fn problems(stride: usize) -> Result<Vec<Problem>, Box<dyn Error>> {
    let text = std::fs::read_to_string(path().ok_or("there is no reach/panda.jsonl beside RIGYARD_CORPUS")?)?;
    text.lines().step_by(stride).map(|line| Ok(Problem::new(serde_json::from_str(line)?))).collect()
}

impl Problem {
    fn new(line: Line) -> Self {
        let mut before = Vec3::ZERO;
        let link = |hinge: &Hinge| {
            let limits = Some(AngleLimits { min: hinge.limits[0], max: hinge.limits[1] });
            let joint = BoneJoint::Hinge(BoneHinge { axis: hinge.axis.into(), limits });
            let offset = Vec3::from(hinge.at) - std::mem::replace(&mut before, hinge.at.into());
            LinkDef { offset, rest: Quat::IDENTITY, joint, radius: line.radius, stiffness: 0.0 }
        };
        let links = line.hinges.iter().map(link).collect();
        let pose = |at: [f32; 3], turn| Pose::from_parts(at.into(), Quat::from_array(turn).normalize());
        let solid = |obstacle: &Obstacle| match obstacle.shape {
            Shape::Box(size) => Solid::Box { half: Vec3::from(size) * 0.5 },
            Shape::Cylinder { height, radius } => Solid::Cylinder { radius, half_height: height * 0.5 },
        };
        Self {
            arm: Arm { links, tip: Vec3::from(line.tip) - before },
            world: judge::world_of(
                line.obstacles.iter().map(|it| (solid(it), pose(it.position, it.rotation))),
            ),
            target: pose(line.target, line.target_rotation),
            name: line.name,
        }
    }

    pub fn scene(&self) -> &str {
        self.name.split('-').next().unwrap_or_default()
    }

    /// `around_tick` is given each tick's step to run, so that it can time it.
    pub fn attempt(&self, limb: &Limb, mut around_tick: impl FnMut(&mut dyn FnMut())) -> Attempt {
        let Self { arm, world, target, .. } = self;
        let (chain, obstacles, dt) = (arm.chain(), Obstacles::of(world), 1.0 / TICK_RATE as f32);
        let input = LimbInput {
            orientation: Some(target.rotation),
            ..LimbInput::new(Pose::IDENTITY, target.translation, dt)
        };
        let (mut state, mut report) = (LimbState::default(), LimbReport::default());
        let (mut pose, mut away, mut depth) = (vec![Quat::IDENTITY; arm.links.len()], 0, 0.0_f32);
        for tick in 1..=SECONDS * TICK_RATE {
            around_tick(&mut || ik::step(&chain, limb, &mut state, &input, &obstacles, &mut report));
            let next: Vec<_> = report.rotations().collect();
            if next != pose {
                depth = depth.max(-arm.gap_between(world, &Pose::IDENTITY, &pose, &next, 0.0));
            }
            pose = next;
            let distance = arm.points(&Pose::IDENTITY, &pose)[pose.len()].distance(target.translation);
            let turn = pose.iter().product::<Quat>().inverse() * target.rotation;
            let degrees = (2.0 * turn.xyz().length().atan2(turn.w.abs())).to_degrees();
            if distance > REACHED[0] || degrees > REACHED[1] {
                away = tick;
            }
        }
        Attempt { arrival: (away < SECONDS * TICK_RATE).then_some((away + 1) as f32 * dt), depth }
    }
}
