//! What a game tells its objects. Each call is checked at once, and takes effect in the next step.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use rigyard_core::geometry::{PortableMath, Trs};
use rigyard_core::parts::quantity::{ANGLE, DURATION, FACTOR, FRACTION, IMPULSE, PLAIN, POSITION, SCALE};
use rigyard_core::parts::{
    BonePoses, ClipName, ObjectId, OffCentre, PlayClip, Push, SetWeight, Steer, StopClip, Teleport, Turned,
    degrees_from_quat,
};
use rigyard_core::{Action, BodyDef, Command, Motion, Posability};

use super::state::Found;
use super::{BonePose, Handle, Playback, Simulation, SimulationError, Steering, WorldPose};

type Outcome = Result<(), SimulationError>;

impl<'a> Found<'a> {
    fn body(&self) -> Option<&'a BodyDef> {
        self.rows.body.map(|body| &self.scene.def.bodies[body.0])
    }

    fn require(&self, is_so: bool, needed: &'static str) -> Outcome {
        is_so.then_some(()).ok_or_else(|| self.is_not(needed))
    }

    fn require_mover(&self) -> Outcome {
        self.require(
            self.rows.body.is_some() || self.rows.soft_body.is_some(),
            "a body, a character or a soft body",
        )
    }

    fn has_target(&self) -> bool {
        self.rows.limb.is_some() || self.rows.look_at.is_some()
    }

    fn is_routed(&self) -> bool {
        self.body().is_some_and(|body| matches!(body.motion, Motion::Kinematic(_)) && body.bone.is_none())
    }

    fn position(&self, position: [f32; 3]) -> Result<Vec3, SimulationError> {
        self.check("position", POSITION, &position).map(|()| position.into())
    }

    fn pinned(&self, bone: ObjectId) -> SimulationError {
        SimulationError::PinnedBone { object: self.name().to_owned(), bone: self.scene.name(bone).to_owned() }
    }
}

impl Simulation {
    pub(super) fn send(&mut self, object: ObjectId, action: Action) -> Outcome {
        // Streamed actions are obeyed last, so one that this overrules has to be taken back.
        let overrules = |earlier: &Action| match action {
            Action::Release => matches!(earlier, Action::Aim(_) | Action::Move(_)),
            Action::Teleport(_) => matches!(earlier, Action::Move(_)),
            _ => matches!(earlier, Action::Pose(_)),
        };
        if matches!(action, Action::Release | Action::Teleport(_) | Action::PlayClip(_) | Action::StopClip(_))
        {
            self.pending.retain(|it| it.object != object || !overrules(&it.action));
        }
        self.pending.push(Command { object, action });
        Ok(())
    }

    /// Steers a character or a walker for one tick. In a tick without this it follows its route, or stands.
    pub fn drive(&mut self, character: Handle, steering: Steering) -> Outcome {
        let found = self.to_command(character)?;
        found.require(
            found.body().is_some_and(|it| matches!(it.motion, Motion::Character(_))),
            "a character",
        )?;
        found.check("direction", PLAIN, &steering.direction)?;
        let facing = steering.facing.unwrap_or_else(|| self.facing_of(found)).to_degrees();
        found.check("facing", ANGLE, &[facing])?;
        let steer = Steer { direction: Vec2::from(steering.direction), facing, jump: steering.jump };
        self.send(character.object, Action::Drive(steer.as_recorded()))
    }

    /// The facing that keeps a character as it is. Only one that is steered reads it.
    fn facing_of(&self, character: Found) -> f32 {
        let settings = character.rows.body.and_then(|body| character.scene.def.character(body));
        if settings.is_none_or(|it| it.settings.facing != rigyard_core::parts::Facing::Steered) {
            return 0.0;
        }
        let (world, id) = (self.world(), character.id);
        let now = world.cooked().body_of(id).and_then(|body| world.frame().character(body));
        now.map(|state| state.facing).unwrap_or_else(|| {
            let spawn =
                self.copies.get(&id.instance()).map_or(Quat::IDENTITY, |copy| copy.spawn.pose().rotation);
            let front = spawn * character.node().stance().rotation * Vec3::Z;
            front.x.portable_atan2(front.z)
        })
    }

    /// Puts the target of a limb or a look-at at a point, where it stays until it is moved again or
    /// [released](Self::release).
    pub fn aim(&mut self, limb: Handle, target: [f32; 3]) -> Outcome {
        self.aim_at(limb, target, None)
    }

    /// The same, with the rotation that a limb which orients its tip is to give it.
    pub fn aim_turned(&mut self, limb: Handle, target: WorldPose) -> Outcome {
        self.aim_at(limb, target.position, Some(target.rotation))
    }

    fn aim_at(&mut self, limb: Handle, position: [f32; 3], rotation: Option<[f32; 4]>) -> Outcome {
        let found = self.to_command(limb)?;
        found.require(found.has_target(), "a working limb or look-at")?;
        found.require(
            found.node().object.leg().is_none() || !found.scene.def.is_leg(found.id.local()),
            "free to be aimed: its walker places it",
        )?;
        let place = (found.position(position)?, rotation.map(|it| found.rotation(it)).transpose()?);
        self.send(limb.object, Action::Aim(place))
    }

    /// Fades the weight of a limb, a look-at, feet or worn cloth, over `fade` seconds. At 0 the clip shows alone.
    pub fn set_weight(&mut self, limb: Handle, weight: f32, fade: f32) -> Outcome {
        let found = self.to_command(limb)?;
        let is_worn = found.node().object.soft_body().is_some_and(|it| it.worn.is_some());
        found.require(
            found.has_target() || found.rows.feet.is_some() || is_worn,
            "a working limb, look-at, feet or worn cloth",
        )?;
        found.check("weight", FRACTION, &[weight])?;
        found.check("fade", DURATION, &[fade])?;
        self.send(limb.object, Action::SetWeight(SetWeight { weight, fade }))
    }

    /// Fades the spring chains at or under an object, and those tied to them, over `fade` seconds. At 0 they show
    /// the animated pose and cost nothing, and at 1 they swing.
    pub fn set_spring_weight(&mut self, object: Handle, weight: f32, fade: f32) -> Outcome {
        let found = self.to_command(object)?;
        found.check("weight", FRACTION, &[weight])?;
        found.check("fade", DURATION, &[fade])?;
        let roots = found.scene.subtree(found.id.local()).iter().filter_map(|node| {
            let is_root = node.active()?.parts.iter().any(|part| part.spring_chain().is_some());
            is_root.then(|| found.sibling(node.object.id))
        });
        let roots: Vec<_> =
            roots.filter(|&root| self.look_up(root).is_some_and(|it| it.rows.spring.is_some())).collect();
        found.require(!roots.is_empty(), "the root of a spring chain, or above one")?;
        roots.into_iter().try_for_each(|root| self.send(root, Action::SetWeight(SetWeight { weight, fade })))
    }
    /// Gives a limb or a look-at its own target back, or a kinematic body its route.
    pub fn release(&mut self, object: Handle) -> Outcome {
        let found = self.to_command(object)?;
        found.require(found.has_target() || found.is_routed(), "a working limb or a kinematic body")?;
        self.send(object.object, Action::Release)
    }

    /// Cross-fades to a clip, from whatever is showing. `model` is a model, or an object above one, such as its
    /// character. Limbs still bend the result. Each call starts the clip afresh.
    pub fn play_clip(&mut self, model: Handle, clip: &str, playback: Playback) -> Outcome {
        let found = self.to_command(model)?;
        let (skeleton, Playback(settings)) = (found.skeleton()?, playback);
        let index = skeleton
            .clips
            .iter()
            .position(|it| *it.name == *clip)
            .ok_or_else(|| found.has_no("clip", clip))?;
        skeleton.pinned_in(index).map_or(Ok(()), |bone| Err(found.pinned(bone)))?;
        found.check("fade", DURATION, &[settings.fade])?;
        found.check("start", DURATION, &[settings.start])?;
        found.check("speed", FACTOR, &[settings.speed])?;
        let clip = ClipName(skeleton.clips[index].name.clone());
        self.send(found.sibling(skeleton.object), Action::PlayClip(PlayClip { clip, ..settings }))
    }

    /// Fades from the clip or the pose that a model was given back to its animator's own clip, or to rest.
    pub fn stop_clip(&mut self, model: Handle, fade: f32) -> Outcome {
        let found = self.to_command(model)?;
        found.check("fade", DURATION, &[fade])?;
        self.send(found.sibling(found.skeleton()?.object), Action::StopClip(StopClip { fade }))
    }

    /// Hands in the game's own pose, in place of any clip: one transform for each of the model's
    /// [bones](Self::bones). It holds until the next pose or clip. Limbs still bend the result, and a bone that has
    /// a dynamic body goes where that does. Rotations are kept to 0.004°.
    pub fn set_pose(&mut self, model: Handle, pose: &[BonePose]) -> Outcome {
        let spare = self.spare_poses.iter().rposition(|buffer| buffer.len() == pose.len());
        let mut buffer = spare.map_or_else(
            || vec![Trs::from_affine(&Default::default()); pose.len()].into(),
            |at| self.spare_poses.swap_remove(at),
        );
        let found = self.to_command(model)?;
        let skeleton = found.skeleton()?;
        found.check_length(skeleton.bones().count(), pose.len())?;
        found.require(pose.len() <= BonePoses::MAX_BONES, "small enough to be handed a pose")?;
        for ((given, (_, node)), bone) in pose.iter().zip(skeleton.bones()).zip(Arc::make_mut(&mut buffer)) {
            if node.posability == Posability::Pinned
                && found.scene.node(node.object).is_some_and(|it| it.is_joint || !is_at_rest(given, it.rest))
            {
                return Err(found.pinned(node.object));
            }
            found.check("translation", POSITION, &given.translation)?;
            found.check("scale", SCALE, &given.scale)?;
            let rotation = found.rotation(given.rotation)?;
            *bone = BonePoses::as_recorded(Trs {
                translation: given.translation.into(),
                rotation,
                scale: given.scale.into(),
            });
        }
        self.send(found.sibling(skeleton.object), Action::Pose(buffer))
    }

    /// Moves a kinematic body to a pose over the next tick, pushing and carrying what it meets. It stays there until
    /// it is moved again or [released](Self::release). This is also how to show the world a thing that the game moves.
    pub fn move_to(&mut self, body: Handle, pose: WorldPose) -> Outcome {
        let found = self.to_command(body)?;
        found.require(found.is_routed(), "a kinematic body that no bone carries")?;
        let place = (found.position(pose.position)?, Some(found.rotation(pose.rotation)?));
        self.send(body.object, Action::Move(place))
    }

    /// Gives a dynamic body, a character or a soft body an impulse, in N·s.
    pub fn push(&mut self, object: Handle, impulse: [f32; 3]) -> Outcome {
        self.push_with(object, impulse, None)
    }

    /// The same at a point of the world, so that a dynamic body spins too.
    pub fn push_at(&mut self, object: Handle, impulse: [f32; 3], point: [f32; 3]) -> Outcome {
        self.push_with(object, impulse, Some(point))
    }

    fn push_with(&mut self, object: Handle, impulse: [f32; 3], point: Option<[f32; 3]>) -> Outcome {
        let found = self.to_command(object)?;
        let yields = found.body().is_some_and(|it| !matches!(it.motion, Motion::Kinematic(_)));
        found.require(
            yields || found.rows.soft_body.is_some(),
            "a dynamic body, a character or a soft body",
        )?;
        found.check("impulse", IMPULSE, &impulse)?;
        let off_centre =
            point.map(|point| found.position(point)).transpose()?.map(|point| OffCentre { point });
        self.send(object.object, Action::Push(Push { impulse: impulse.into(), off_centre }))
    }

    /// Puts a body, a character or a soft body's centre at a place, without crossing the space between. It keeps its
    /// velocity.
    pub fn teleport(&mut self, object: Handle, position: [f32; 3]) -> Outcome {
        self.teleport_to(object, position, None)
    }

    /// The same for a body or a character, with a new rotation. A character takes only the part about Y.
    pub fn teleport_turned(&mut self, object: Handle, pose: WorldPose) -> Outcome {
        self.teleport_to(object, pose.position, Some(pose.rotation))
    }

    fn teleport_to(&mut self, object: Handle, position: [f32; 3], rotation: Option<[f32; 4]>) -> Outcome {
        let found = self.to_command(object)?;
        found.require_mover()?;
        found.require(
            found.body().is_none_or(|body| body.bone.is_none() || body.ragdoll.is_some()),
            "free to be teleported: its bone places it",
        )?;
        found.require(rotation.is_none() || found.body().is_some(), "a body or a character")?;
        let turned = rotation
            .map(|it| found.rotation(it))
            .transpose()?
            .map(|it| Turned { rotation: degrees_from_quat(it) });
        self.send(object.object, Action::Teleport(Teleport { to: found.position(position)?, turned }))
    }

    /// Takes a body, a character or a soft body out of the world where it stands, or puts it back.
    pub fn set_enabled(&mut self, object: Handle, enabled: bool) -> Outcome {
        self.to_command(object)?.require_mover()?;
        self.send(object.object, if enabled { Action::Enable } else { Action::Disable })
    }

    /// Moves a body, a character or a soft body to a layer, with the colliders and limbs of its rig.
    pub fn set_layer(&mut self, object: Handle, layer: &str) -> Outcome {
        let found = self.to_command(object)?;
        found.require_mover()?;
        let mut layers = self.world().cooked().def.layers.iter().chain(&found.scene.def.layers);
        let (name, _) =
            layers.find(|(name, _)| *name.0 == *layer).ok_or_else(|| found.has_no("layer", layer))?;
        self.send(object.object, Action::ChangeLayer(name.clone()))
    }
}

/// A node that is pinned but is no joint, such as a skinned mesh with a collider, may be handed its rest pose.
fn is_at_rest(given: &BonePose, rest: Trs) -> bool {
    let turn = Quat::from_array(given.rotation).normalize().dot(rest.rotation).abs();
    rest.translation.abs_diff_eq(given.translation.into(), 1e-4)
        && rest.scale.abs_diff_eq(given.scale.into(), 1e-4)
        && turn > 1.0 - 1e-6
}
