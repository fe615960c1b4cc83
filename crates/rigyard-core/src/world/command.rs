//! The one way into a world. Takes, the editor's hands and a game all come down to commands.

use std::sync::Arc;

use glam::Vec3;

use crate::CookedDef;
use crate::geometry::{Pose, Trs};
use crate::parts::{
    Input, LayerName, ObjectId, Place, PlayClip, Push, RouteCommand, SetFlag, SetMotor, SetRagdoll,
    SetWeight, Steer, StopClip, Take, Teleport, Tick,
};

/// Something done to an object in one tick. Its numbers must be finite. It does nothing if the object is not
/// in the world, or has no part that it applies to.
#[derive(Clone)]
pub struct Command {
    pub object: ObjectId,
    pub action: Action,
}

/// Each is one tick of the [`Input`], or the effect of a wire, of the same name.
#[derive(Clone)]
pub enum Action {
    /// Of the object's instance. The prefab can be left out if the definition already has rows for it.
    Spawn(Option<(Arc<CookedDef>, Pose)>),
    Despawn,
    Teleport(Teleport),
    Disable,
    Enable,
    ChangeLayer(LayerName),
    Push(Push),
    Grab {
        point: Vec3,
        target: Vec3,
    },
    Release,
    SetWeight(SetWeight),
    PlayClip(PlayClip),
    StopClip(StopClip),
    SetRagdoll(SetRagdoll),
    Drive(Steer),
    Move(Place),
    Aim(Place),
    Pose(Arc<[Trs]>),
    SetFlag(SetFlag),
    Route(RouteCommand),
    SetMotor(SetMotor),
    BreakJoints,
    /// Puts a body into the world at a pose, at rest.
    Appear(Pose),
}

impl Action {
    /// Whether it only sets what is wanted of its object. Such actions are obeyed after all the others and do
    /// not affect each other, so a recording can keep each in a stream and forget their order within a tick.
    pub fn is_streamed(&self) -> bool {
        matches!(self, Self::Drive(_) | Self::Move(..) | Self::Aim(..) | Self::Pose(_))
    }
}

impl Command {
    /// What a take does in the step that leaves `tick`. A spawn comes without its prefab.
    pub fn of(take: &Take, tick: Tick) -> Option<Self> {
        let age = take.acts_at(tick).then(|| tick - take.start)?;
        let action = match &take.input {
            Input::Spawn(_) => Action::Spawn(None),
            Input::Despawn => Action::Despawn,
            Input::SetFlag(flag) => Action::SetFlag(flag.clone()),
            Input::Teleport(teleport) => Action::Teleport(teleport.clone()),
            Input::Disable => Action::Disable,
            Input::Enable => Action::Enable,
            Input::ChangeLayer(change) => Action::ChangeLayer(change.layer.clone()),
            Input::Push(push) => Action::Push(push.clone()),
            Input::Grab(grab) => Action::Grab { point: grab.point, target: grab.targets[age as usize] },
            Input::Release => Action::Release,
            Input::SetWeight(weight) => Action::SetWeight(weight.clone()),
            Input::PlayClip(clip) => Action::PlayClip(clip.clone()),
            Input::StopClip(stop) => Action::StopClip(stop.clone()),
            Input::SetRagdoll(to) => Action::SetRagdoll(to.clone()),
            Input::Drive(drive) => Action::Drive(drive.at(age)?),
            Input::Move(places) => Action::Move(places.at(age)),
            Input::Aim(places) => Action::Aim(places.at(age)),
            Input::Pose(poses) => Action::Pose(poses.at(age)),
        };
        Some(Self { object: take.object, action })
    }
}
