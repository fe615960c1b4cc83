//! Ties each look-at to its target. The spine turns before the limbs are solved, since arms hang from it, and the
//! neck and the head after them, since a reach may bend the spine further.

use glam::Vec3;

use super::Frame;
use crate::geometry::Trs;
use crate::look::{Gaze, LookAtReport};
use crate::parts::SetWeight;
use crate::skeleton::{Adjustment, PoseBuffer, StageWeight};
use crate::{Anchor, BoneRef, CollisionWorld, Rows, Slots, WorldDef};

#[derive(Clone, Default)]
pub(super) struct LookAts {
    instances: Slots<LookAtInstance>,
    /// In the order of spawning.
    live: Vec<usize>,
    adjustment: Adjustment,
}

#[derive(Clone)]
struct LookAtInstance {
    gaze: Gaze,
    weight: StageWeight,
    /// Where a command has put its target.
    aimed: Option<Vec3>,
    /// In the world, for this tick.
    target: Vec3,
    held: Vec<(BoneRef, Trs)>,
    /// Whether bodies ride on its bones, and so meet things before its turn.
    has_bodies: bool,
}

impl LookAts {
    /// Gives the place of the first of an instance's look-ats among all that are in the world.
    pub(super) fn spawn(
        &mut self,
        def: &WorldDef,
        rows: &Rows,
        pose: &PoseBuffer,
        frame: &mut Frame,
    ) -> usize {
        let first = self.live.len();
        for (row, look) in rows.look_ats.clone().map(|row| (row, &def.look_ats[row])) {
            let instance = LookAtInstance {
                gaze: Gaze::new(look, pose.all_in_carrier(look.bones.clone())),
                weight: StageWeight::new(look.settings.weight),
                aimed: None,
                target: Vec3::ZERO,
                held: Vec::new(),
                has_bodies: rows
                    .bodies()
                    .filter_map(|it| def.bodies[it.0].bone)
                    .any(|it| look.bones.contains(&it.0)),
            };
            self.instances.insert(row, instance);
            self.live.push(row);
            frame.look_ats.insert(row, LookAtReport::default());
        }
        first
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.instances.remove(&rows.look_ats);
        self.live.retain(|row| !rows.look_ats.contains(row));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    pub(super) fn aim(&mut self, row: usize, target: Option<Vec3>) {
        self.instances[row].aimed = target;
    }

    pub(super) fn fade(&mut self, row: usize, weight: &SetWeight, dt: f32) {
        self.instances[row].weight.fade(weight, dt);
    }

    /// Goes on to the next tick, and shows each spine as it was last turned.
    pub(super) fn hold(&mut self, def: &WorldDef, pose: &mut PoseBuffer) {
        for &row in &self.live {
            let instance = &mut self.instances[row];
            instance.weight.advance();
            if instance.has_bodies {
                pose.hold_adjusted(&def.rigs, def.look_ats[row].bones.clone(), &instance.held);
            }
        }
    }

    pub(super) fn turn_spines(&mut self, first: usize, world: &CollisionWorld, pose: &mut PoseBuffer) {
        let def = &world.cooked().def;
        // Two that look at each other each see the other before it turns.
        for &row in &self.live[first..] {
            let instance = &mut self.instances[row];
            instance.target = instance.aimed.unwrap_or_else(|| match def.look_ats[row].aim {
                Anchor::Bone(bone) => pose.world_from_bone(&def.rigs, bone).translation.into(),
                Anchor::Mount(mount) => world.cooked().pose(&mount, world.bodies()).translation,
            });
        }
        for &row in &self.live[first..] {
            let (look, LookAtInstance { gaze, weight, target, held, .. }) =
                (&def.look_ats[row], &mut self.instances[row]);
            if look.carrier.is_some_and(|body| world.bodies()[body.0].teleported) {
                gaze.reset();
            }
            pose.adjust(&def.rigs, look.bones.clone(), held, &mut self.adjustment, |pose, moves| {
                let (bones, target) = (
                    pose.all_in_carrier(look.bones.clone()),
                    pose.carrier(look.carrier).inverse_transform_point(*target),
                );
                gaze.follow(look, bones, target, def.settings.dt());
                gaze.turn(look, &look.spine, bones, weight.now, moves);
            });
        }
    }

    pub(super) fn turn_heads(
        &mut self,
        first: usize,
        def: &WorldDef,
        pose: &mut PoseBuffer,
        frame: &mut Frame,
    ) {
        for &row in &self.live[first..] {
            let (look, moves) = (&def.look_ats[row], &mut self.adjustment.moves);
            let LookAtInstance { gaze, weight, target, held, .. } = &mut self.instances[row];
            moves.clear();
            gaze.turn(look, &look.neck, pose.all_in_carrier(look.bones.clone()), weight.now, moves);
            pose.make_moves(&def.rigs, moves, held);
            let (bones, carrier) = (pose.all_in_carrier(look.bones.clone()), pose.carrier(look.carrier));
            frame.look_ats[row] = gaze.report(look, bones, &carrier, *target, weight.now);
        }
    }

    pub(super) fn footprint(&self) -> usize {
        self.instances.footprint() + self.instances.values().map(|it| size_of_val(&*it.held)).sum::<usize>()
    }
}
