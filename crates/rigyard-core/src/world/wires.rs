//! Turns the effect of a wire into a command.

use super::{Action, Command, Firing, Frame};
use crate::CookedDef;
use crate::geometry::Pose;
use crate::parts::{Destination, Effect, InstanceId, ObjectId};

/// What effects leave behind for later ones.
#[derive(Clone, Default)]
pub(super) struct WireMemory {
    /// For each object that has passed a checkpoint: the last, and where that was.
    pub checkpoints: Vec<(ObjectId, ObjectId, Pose)>,
    /// For each object that has been spawned from, which of its bodies is next.
    pub turns: Vec<(ObjectId, usize)>,
}

impl WireMemory {
    /// `None` for an effect that moves nothing, or whose place is gone.
    pub(super) fn command(&mut self, cooked: &CookedDef, frame: &Frame, firing: &Firing) -> Option<Command> {
        let (def, object) = (&cooked.def, firing.target);
        let rule = &def.rules[firing.rule];
        let pose = |place: ObjectId| Some(cooked.pose(rule.place(place)?, &frame.bodies));
        let at = |destination: &Destination| pose(destination.at?);
        let action = match &firing.wire(def).does {
            effect @ (Effect::Start | Effect::Stop | Effect::Reverse | Effect::Return) => {
                Action::Route(effect.route_command()?)
            }
            Effect::SetMotor(motor) => Action::SetMotor(motor.clone()),
            Effect::Disable => Action::Disable,
            Effect::Enable => Action::Enable,
            Effect::Teleport(destination) => Action::Appear(at(destination)?),
            Effect::Spawn => {
                let body =
                    &def.bodies[rule.stock(object).get(self.take_turn(object, rule.stock(object).len()))?.0];
                return Some(Command { object: body.object, action: Action::Appear(body.pose) });
            }
            Effect::Push(push) => Action::Push(push.clone()),
            Effect::BreakJoints => Action::BreakJoints,
            Effect::PlayClip(clip) => Action::PlayClip(clip.clone()),
            Effect::StopClip(stop) => Action::StopClip(stop.clone()),
            Effect::Aim(destination) => Action::Aim((at(destination)?.translation, None)),
            Effect::Release => Action::Release,
            Effect::SetWeight(weight) => Action::SetWeight(weight.clone()),
            Effect::SetRagdoll(to) => Action::SetRagdoll(to.clone()),
            Effect::SetFlag(flag) => Action::SetFlag(flag.clone()),
            Effect::Checkpoint => {
                self.checkpoints.retain(|(who, ..)| *who != object);
                self.checkpoints.push((object, rule.object, pose(rule.object)?));
                return None;
            }
            Effect::Respawn => {
                let saved = self.checkpoints.iter().find(|(who, ..)| *who == object).map(|&(.., pose)| pose);
                Action::Appear(saved.or_else(|| Some(def.bodies[cooked.body_of(object)?.0].pose))?)
            }
            Effect::Finish => return None,
        };
        Some(Command { object, action })
    }

    fn take_turn(&mut self, stock: ObjectId, count: usize) -> usize {
        let turn = self.turns.extract_if(.., |(it, _)| *it == stock).next().map_or(0, |(_, turn)| turn);
        self.turns.push((stock, (turn + 1) % count.max(1)));
        turn
    }

    pub(super) fn forget(&mut self, instance: InstanceId) {
        self.checkpoints.retain(|(who, ..)| who.instance() != instance);
        self.turns.retain(|(stock, _)| stock.instance() != instance);
    }
}
