//! The springs of a world, as a stage of the pose.

use super::Frame;
use crate::parts::SetWeight;
use crate::skeleton::{PoseBuffer, trees_of};
use crate::springs::{Scratch, SpringInput, SpringReport, SpringState};
use crate::{Anchor, CollisionWorld, Rows, Slots, WorldDef};

/// A chain that hangs on another has a later row of the same instance. No other order matters.
#[derive(Clone, Default)]
pub(super) struct Springs {
    states: Slots<SpringState>,
    live: Vec<usize>,
    /// Those of them whose bones carry bodies.
    laden: Vec<usize>,
    scratch: Scratch,
}

impl Springs {
    /// Once the earlier stages have posed the instance.
    pub(super) fn spawn(
        &mut self,
        world: &CollisionWorld,
        rows: &Rows,
        pose: &PoseBuffer,
        frame: &mut Frame,
    ) {
        for row in rows.springs.clone() {
            let def = &world.cooked().def.springs[row];
            let mut state = SpringState::new(def.net.chains[0].weight);
            state.start(&SpringInput { def, world, tick: frame.tick }, pose, &mut self.scratch);
            self.states.insert(row, state);
            self.live.push(row);
            self.laden.extend(def.carries_bodies.then_some(row));
            frame.springs.insert(row, SpringReport::default());
        }
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.states.remove(&rows.springs);
        self.live.retain(|row| !rows.springs.contains(row));
        self.laden.retain(|row| !rows.springs.contains(row));
    }

    pub(super) fn fade(&mut self, row: usize, weight: &SetWeight, dt: f32) {
        self.states[row].fade(weight, dt);
    }

    /// Keeps the bodies on spring bones where they have swung to, until the springs have had their turn.
    pub(super) fn hold(&mut self, def: &WorldDef, pose: &mut PoseBuffer) {
        self.laden.iter().for_each(|&row| self.states[row].hold(&def.springs[row], &def.rigs, pose));
    }

    /// Says whether any bone that carries a body has moved.
    pub(super) fn step(&mut self, world: &CollisionWorld, pose: &mut PoseBuffer, frame: &mut Frame) -> bool {
        let def = &world.cooked().def;
        self.laden.iter().for_each(|&row| self.states[row].release(&def.springs[row], &def.rigs, pose));
        let bones = |&(row, ..): &(usize, _, _)| {
            let net = &def.springs[row];
            let anchors = [&net.anchor, &net.wearer].into_iter().chain(&net.holders);
            let held =
                anchors.filter_map(|anchor| if let Anchor::Bone(bone) = anchor { Some(*bone) } else { None });
            trees_of(&def.rigs, held.chain(net.bones[net.net.tiers[0].links.clone()].iter().copied()))
        };
        let (tick, jobs) = (frame.tick, (self.states.zip_mut(&mut frame.springs), self.live.len()));
        pose.for_each_rig(jobs, bones, &mut self.scratch, |pose, scratch, (row, state, report)| {
            *report = state.step(&SpringInput { def: &def.springs[row], world, tick }, pose, scratch);
        });
        !self.laden.is_empty()
    }

    pub(super) fn footprint(&self) -> usize {
        self.states.values().map(SpringState::footprint).sum()
    }
}
