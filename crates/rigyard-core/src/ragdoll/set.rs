//! All the ragdolls of a world.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::RagdollReport;
use super::member::Member;
use super::state::RagdollState;
use crate::character::{CharacterState, MoveInput};
use crate::parts::SetRagdoll;
use crate::rigid::Rigid;
use crate::skeleton::PoseBuffer;
use crate::{BodyIndex, BoneRef, CollisionWorld, CookedDef, RagdollPlace, Rows, Slots, WorldDef};

/// A character that goes after its ragdoll closes the gap in about this many seconds, if it is fast enough.
const CHASE_SECONDS: f32 = 0.15;
/// It stands once it is within this share of the ragdoll's size.
const NEAR_ENOUGH: f32 = 0.03;
/// One that is farther behind than this share when the ragdoll gets up is teleported.
const LEFT_BEHIND: f32 = 0.5;

#[derive(Clone, Default)]
pub(crate) struct Ragdolls {
    states: Slots<RagdollState>,
    /// Their rows, in the order of spawning.
    live: Vec<usize>,
    /// For the body of a character, the row of the ragdoll that leads it.
    leaders: Slots<usize>,
    /// For each bone, whether a ragdoll moved it in the last tick.
    displaced: Vec<bool>,
}

impl Ragdolls {
    /// Its bodies start as kinematic, and take up their modes at the next [`Self::switch`].
    pub(crate) fn spawn(
        &mut self,
        world: &CollisionWorld,
        rigid: &mut Rigid,
        rows: &Rows,
        pose: &PoseBuffer,
        reports: &mut Slots<RagdollReport>,
    ) {
        let def = &world.cooked().def;
        for row in rows.ragdolls.clone() {
            let ragdoll = &def.ragdolls[row];
            self.states.insert(row, RagdollState::new(world.cooked(), ragdoll, pose));
            self.live.push(row);
            self.displaced.resize(def.rigs.bones.len(), false);
            Self::led_by(def, row).inspect(|character| self.leaders.insert(character.0, row));
            rigid.switch_ragdoll(def, ragdoll, |_| false, |_| false);
            reports.insert(row, RagdollReport::default());
        }
    }

    fn led_by(def: &WorldDef, row: usize) -> Option<BodyIndex> {
        let ragdoll = &def.ragdolls[row];
        def.carrier(ragdoll.members[0].body)
            .filter(|&body| ragdoll.settings.leads_character && def.character(body).is_some())
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        self.states.remove(&rows.ragdolls);
        self.leaders.remove(&rows.bodies);
        self.live.retain(|row| !rows.ragdolls.contains(row));
        self.displaced.iter_mut().take(rows.bones.end).skip(rows.bones.start).for_each(|it| *it = false);
    }

    /// Takes effect at once, so that a push in the same tick finds its body dynamic. `top` is a member, or `None` for
    /// all. Gives the character that has been left behind, if the ragdoll gets up far from it, and where the hips are.
    pub(crate) fn command(
        &mut self,
        row: usize,
        top: Option<usize>,
        to: &SetRagdoll,
        world: &mut CollisionWorld,
        rigid: &mut Rigid,
    ) -> Option<(BodyIndex, Vec3)> {
        let (def, state) = (world.cooked().def.clone(), &mut self.states[row]);
        let was_loose = state.is_loose();
        state.command(&def.ragdolls[row], top, to, def.settings.dt());
        state.switch(&def.ragdolls[row], world, rigid);
        let character = Self::led_by(&def, row).filter(|_| was_loose && !state.is_loose())?;
        let hips = state.members[0].posed[1].translation;
        let gap = hips - world.bodies()[character.0].pose.translation;
        (gap.xz().length() > LEFT_BEHIND * state.size || gap.y.abs() > state.size)
            .then_some((character, hips))
    }

    /// Hands over the bodies of those whose modes have changed.
    pub(crate) fn switch(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid) {
        for &row in &self.live {
            if self.states[row].is_pending {
                let def = world.cooked().def.clone();
                self.states[row].switch(&def.ragdolls[row], world, rigid);
            }
        }
    }

    /// Before the rigid step.
    pub(crate) fn drive(&mut self, pose: &PoseBuffer, world: &mut CollisionWorld, rigid: &mut Rigid) {
        if self.live.is_empty() {
            return;
        }
        self.switch(world, rigid);
        let def = world.cooked().def.clone();
        self.live.iter().for_each(|&row| self.states[row].drive(&def.ragdolls[row], pose, world, rigid));
    }

    /// The stage itself. Says whether it has changed the pose.
    pub(crate) fn show(
        &mut self,
        world: &CollisionWorld,
        rigid: &Rigid,
        pose: &mut PoseBuffer,
        reports: &mut Slots<RagdollReport>,
    ) -> bool {
        let (mut has_changed, broken) = (false, rigid.joints().just_broken());
        for &row in &self.live {
            let (ragdoll, state) = (&world.cooked().def.ragdolls[row], &mut self.states[row]);
            if !broken.is_empty() {
                state.sever(broken);
            }
            let has_moved = state.show(ragdoll, world, pose);
            if self.displaced[ragdoll.members[0].bone.0] != has_moved {
                ragdoll.bones.iter().for_each(|(bone, ..)| self.displaced[bone.0] = has_moved);
            }
            reports[row] = state.report(ragdoll, world);
            has_changed |= has_moved;
        }
        has_changed
    }

    /// Whether the rigid solver places a body.
    pub(crate) fn simulates(&self, place: Option<RagdollPlace>) -> bool {
        place
            .and_then(|it| self.states.get(it.ragdoll).map(|state| &state.members[it.member]))
            .is_some_and(Member::is_simulated)
    }

    /// Whether a body is of a ragdoll whose hips are loose.
    pub(crate) fn is_loose(&self, place: Option<RagdollPlace>) -> bool {
        place.and_then(|it| self.states.get(it.ragdoll)).is_some_and(RagdollState::is_loose)
    }

    pub(crate) fn displaces(&self, bone: BoneRef) -> bool {
        self.displaced.get(bone.0).is_some_and(|&it| it)
    }

    /// Sends a character after the hips of its ragdoll, while those are loose.
    pub(crate) fn lead(
        &self,
        cooked: &CookedDef,
        body: BodyIndex,
        state: &CharacterState,
        input: &mut MoveInput,
    ) {
        let ragdoll = self.leaders.get(body.0).map(|&row| &self.states[row]).filter(|it| it.is_loose());
        let Some((ragdoll, character)) = ragdoll.zip(cooked.def.character(body)) else { return };
        let gap = (ragdoll.members[0].posed[1].translation - state.feet.as_vec3()).xz();
        let direction = gap / (character.settings.speed * CHASE_SECONDS).max(f32::EPSILON);
        let is_near = gap.length() < NEAR_ENOUGH * ragdoll.size;
        input.direction = if is_near { Vec2::ZERO } else { direction.clamp_length_max(1.0) };
        (input.facing, input.jump) = (None, false);
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        self.states.values().map(|it| size_of_val(&*it.members)).sum::<usize>() + self.displaced.len()
    }
}
