//! Ties foot placement to the clips that it follows and the characters that carry it.

use super::Frame;
use crate::character::Crowd;
use crate::feet::{FeetInput, FeetReport, FeetScratch, FeetState};
use crate::geometry::Trs;
use crate::parts::SetWeight;
use crate::skeleton::{Adjustment, Animation, PoseBuffer, StageWeight, trees_of};
use crate::{BodyState, BoneRef, CollisionWorld, Rows, Slots, WorldDef};

/// No rig's feet depend on another's, so their order does not matter.
#[derive(Clone, Default)]
pub(super) struct PlacedFeet {
    instances: Slots<FeetInstance>,
    live: Vec<usize>,
    scratch: (FeetScratch, Adjustment),
}

#[derive(Clone)]
struct FeetInstance {
    state: FeetState,
    weight: StageWeight,
    held: Vec<(BoneRef, Trs)>,
    /// Whether bodies ride on its bones, and so meet things before its turn.
    has_bodies: bool,
}

/// What the stage reads of the rest of a world.
pub(super) struct Surroundings<'a> {
    pub world: &'a CollisionWorld,
    pub crowd: &'a Crowd,
    pub animation: &'a Animation,
    pub before: &'a [BodyState],
}

impl PlacedFeet {
    /// Places an instance's feet, once its characters have found their footing.
    pub(super) fn spawn(
        &mut self,
        around: &Surroundings,
        rows: &Rows,
        pose: &mut PoseBuffer,
        frame: &mut Frame,
    ) {
        let def = &around.world.cooked().def;
        for (row, feet) in rows.feet.clone().map(|row| (row, &def.feet[row])) {
            let has_bodies =
                rows.bodies().filter_map(|it| def.bodies[it.0].bone).any(|it| feet.bones.contains(&it.0));
            let weight = StageWeight::new(feet.settings.weight);
            self.instances.insert(
                row,
                FeetInstance { state: FeetState::default(), weight, held: Vec::new(), has_bodies },
            );
            self.live.push(row);
            frame.feet.insert(row, FeetReport::default());
            self.instances[row].place(row, around, pose, &mut self.scratch, &mut frame.feet[row]);
        }
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.instances.remove(&rows.feet);
        self.live.retain(|row| !rows.feet.contains(row));
        self.instances.values_mut().for_each(|it| it.state.forget(&rows.colliders));
    }

    pub(super) fn fade(&mut self, row: usize, weight: &SetWeight, dt: f32) {
        self.instances[row].weight.fade(weight, dt);
    }

    /// Goes on to the next tick, and shows each rig as it was last placed.
    pub(super) fn hold(&mut self, def: &WorldDef, pose: &mut PoseBuffer) {
        for &row in &self.live {
            let instance = &mut self.instances[row];
            instance.weight.advance();
            if instance.has_bodies {
                pose.hold_adjusted(&def.rigs, def.feet[row].bones.clone(), &instance.held);
            }
        }
    }

    pub(super) fn step(&mut self, around: &Surroundings, pose: &mut PoseBuffer, frame: &mut Frame) {
        let def = &around.world.cooked().def;
        let bones = |&(row, ..): &(usize, _, _)| {
            trees_of(&def.rigs, [def.feet[row].bones.start, def.feet[row].bones.end - 1].map(BoneRef))
        };
        let jobs = (self.instances.zip_mut(&mut frame.feet), self.live.len());
        pose.for_each_rig(jobs, bones, &mut self.scratch, |pose, scratch, (row, instance, report)| {
            instance.place(row, around, pose, scratch, report);
        });
    }

    pub(super) fn footprint(&self) -> usize {
        self.instances.values().map(|it| it.state.footprint() + size_of_val(&*it.held)).sum()
    }
}

impl FeetInstance {
    fn place(
        &mut self,
        row: usize,
        around: &Surroundings,
        pose: &mut PoseBuffer,
        (scratch, adjustment): &mut (FeetScratch, Adjustment),
        report: &mut FeetReport,
    ) {
        let &Surroundings { world, crowd, animation, before } = around;
        let (def, Self { state, weight, held, .. }) = (&world.cooked().def, self);
        let (feet, weight) = (&def.feet[row], weight.now);
        let carrier = feet.carrier.map(|body| &world.bodies()[body.0]);
        let is_idle = weight == 0.0 || carrier.is_some_and(|it| !it.in_world());
        if is_idle || carrier.is_some_and(|it| it.teleported) {
            state.reset();
        }
        report.feet.clear();
        *report = FeetReport { weight, feet: std::mem::take(&mut report.feet), ..FeetReport::default() };
        pose.adjust(&def.rigs, feet.bones.clone(), held, adjustment, |pose, moves| {
            if is_idle {
                return;
            }
            let input = FeetInput {
                world,
                before,
                carrier: pose.carrier(feet.carrier),
                character: feet.carrier.and_then(|body| crowd.state(body)),
                playing: animation.leading(def, feet.skeleton, feet.animator),
                bones: pose.all_in_carrier(feet.bones.clone()),
                weight,
            };
            state.step(feet, &input, scratch, moves, report);
        });
    }
}
