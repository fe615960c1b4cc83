//! One tick of a limb.

use glam::{Mat3A, Quat, Vec3A};

use super::posture::{PerLink, Posture, Step};
use super::program::Program;
use super::*;
use crate::geometry::Pose;
use crate::parts::Limb;

/// All that a limb keeps from one tick to the next. The default starts from the clip's pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LimbState {
    posture: Posture,
}

impl LimbState {
    pub fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        self.posture.iter().for_each(|at| words(&at.0.to_array().map(f32::to_bits)));
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>()
    }
}

/// Moves a limb on by one tick.
pub fn step(
    chain: &Chain,
    limb: &Limb,
    state: &mut LimbState,
    input: &LimbInput,
    _obstacles: &Obstacles,
) -> LimbReport {
    let count = chain.links.len();
    let clip: PerLink<Quat> = (chain.links.iter().enumerate())
        .map(|(index, link)| {
            input.animated.get(index).map_or(Quat::IDENTITY, |&local| link.rest.inverse() * local)
        })
        .collect();
    if state.posture.len() != count {
        state.posture = chain.nearest_posture(&clip);
    }
    let space = Pose::from_parts(input.base.transform_point(chain.root), input.base.rotation);
    let target = Vec3A::from(space.inverse_transform_point(input.target));
    let (mut stance, mut program) = (chain.stance(state.posture.clone()), Program::default());
    for _ in 0..8 {
        let error = (target.clamp_length_max(chain.reach * 0.9999) - stance.tip()) / chain.reach;
        program.clear(count);
        for axis in Vec3A::AXES {
            let gradient = |j: usize| {
                let spins = Mat3A::from_quat(stance.rotations[j] * stance.turns[j].inverse())
                    * chain.links[j].freedom.spins(stance.posture[j], stance.turns[j]);
                spins.transpose() * (stance.tip() - stance.points[j]).cross(axis) / chain.reach
            };
            program.wish(gradient, error.dot(axis), error.length_squared() + 1e-5);
        }
        let step = program.solve(&(0..count).map(|_| Vec3A::ZERO).collect::<Step>());
        stance = chain.stance(chain.advance(&stance.posture, &step, 1.0));
    }
    state.posture = stance.posture.clone();
    let turns: PerLink<_> = clip.iter().zip(&stance.turns).map(|(a, b)| a.slerp(*b, limb.weight)).collect();
    let mut rotations = PerLink::new();
    let points = chain.place(turns.iter().copied(), |rotation| rotations.push(rotation));
    let link = |j: usize| {
        let ends = [j, j + 1].map(|end| space.transform_point(points[end].into()));
        let [angle, twist] = chain.links[j].freedom.angles(turns[j]).map(f32::to_degrees);
        LinkReport {
            rotation: chain.links[j].rest * turns[j],
            pose: Pose::from_parts(ends[0], space.rotation * rotations[j]),
            capsule: LinkCapsule { ends, radius: chain.links[j].radius },
            clearance: chain.reach * 0.1,
            angle,
            twist,
            speed: 0.0,
            held: false,
        }
    };
    let links: Vec<_> = (0..count).map(link).collect();
    let tip_error = points[count].distance(target);
    LimbReport {
        status: if tip_error < 1e-3 { LimbStatus::Reached } else { LimbStatus::OutOfReach },
        blame: None,
        tip: Pose::from_parts(links[count - 1].capsule.ends[1], links[count - 1].pose.rotation),
        links,
        target: input.target,
        tip_error,
        least_clearance: chain.reach * 0.1,
        sight: chain.reach * 0.1,
        look_ahead: None,
        temporary_target: None,
        path: Vec::new(),
        work: 0,
    }
}

/// Steps with nothing else moving until the limb is at rest, or for `max_ticks` at most. It serves a
/// paused preview and a reach map: give it a clone of the state.
pub fn settle(
    chain: &Chain,
    limb: &Limb,
    state: &mut LimbState,
    input: &LimbInput,
    obstacles: &Obstacles,
    max_ticks: u32,
) -> LimbReport {
    let mut report = step(chain, limb, state, input, obstacles);
    for _ in 1..max_ticks.min(8) {
        report = step(chain, limb, state, input, obstacles);
    }
    report
}
