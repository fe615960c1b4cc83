use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::field::{Field, Section, Setting, Visitor};
use super::{
    BonePoses, ClipName, Drive, FlagName, LayerName, ObjectId, Places, PrefabName, Repeat, SetRagdoll, Tick,
};

settings! {
    pub struct Grab {
        /// Where the body is held, in its own axes.
        point: Vec3 = Vec3::ZERO => POSITION,
        /// Where that point is pulled to, one for each tick.
        targets: super::Cloud = super::Cloud::default() => POSITION,
    }

    pub struct Turned {
        /// Its rotation in the world. A character takes only the part about Y.
        rotation: Vec3 = Vec3::ZERO => ANGLE,
    }

    pub struct Teleport {
        /// Where it appears, in the world. It keeps its velocity.
        to: Vec3 = Vec3::ZERO => POSITION,
        /// Turns it too. A soft body is never turned.
        turned: Option<Turned> = None,
    }

    pub struct OffCentre {
        /// Where it is struck, in the world.
        point: Vec3 = Vec3::ZERO => POSITION,
    }

    pub struct Push {
        /// Its velocity changes by this over its mass.
        impulse: Vec3 = Vec3::new(0.0, 100.0, 0.0) => IMPULSE,
        /// Strikes a rigid body away from its centre of mass, so that it spins.
        off_centre: Option<OffCentre> = None,
    }

    pub struct SetWeight {
        /// At 0 the clip shows alone, and at 1 the part has its full effect.
        weight: f32 = 1.0 => FRACTION,
        /// How long the change takes. Too short and the pose snaps.
        fade: f32 = 0.2 => DURATION,
    }

    pub struct PlayClip {
        /// The clip that it plays.
        clip: ClipName = ClipName::default(),
        /// How long the cross-fade takes. Too short and the pose snaps; too long and the feet slide.
        fade: f32 = 0.2 => DURATION,
        /// Multiplies the clip's own rate. Below 0 it plays backward.
        speed: f32 = 1.0 => FACTOR,
        /// How far into the clip it begins.
        start: f32 = 0.0 => DURATION,
        /// What it does at the end of the clip.
        repeat: Repeat = Repeat::Loop,
    }

    pub struct StopClip {
        /// How long the fade back to its animator's clip, or to rest, takes.
        fade: f32 = 0.2 => DURATION,
    }

    pub struct Spawn {
        /// What appears.
        prefab: PrefabName = PrefabName::default(),
        /// Where the prefab's origin goes, in the world.
        position: Vec3 = Vec3::ZERO => POSITION,
        /// How the prefab is turned. Its characters stay upright.
        rotation: Vec3 = Vec3::ZERO => ANGLE,
    }

    pub struct SetFlag {
        /// Which flag.
        name: FlagName = FlagName::from("flag"),
        /// What becomes of it.
        to: FlagChange = FlagChange::On,
    }

    pub struct ChangeLayer {
        /// The layer that all its colliders move to.
        layer: LayerName = LayerName::default(),
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum FlagChange {
        /// Sets it.
        On,
        /// Clears it.
        Off,
        /// Sets it if it is clear, and clears it if it is set.
        Toggle,
    }

    /// Something done to an object from outside the simulation.
    pub enum Input {
        /// Moves it at once.
        Teleport(Teleport),
        /// Takes it out of the world, where it stands.
        Disable,
        /// Puts it back.
        Enable,
        /// Changes what it collides with.
        ChangeLayer(ChangeLayer),
        /// Pulls it about, as the mouse did. On a limb, it moves the target.
        Grab(Grab),
        /// Steers a character, as the keys did.
        Drive(Drive),
        /// Gives it an impulse.
        Push(Push),
        /// Moves a kinematic body, in place of its route.
        Move(Places),
        /// Moves a limb's target.
        Aim(Places),
        /// Gives a limb its own target back, or a kinematic body its route.
        Release,
        /// Fades a limb or a spring chain in or out.
        SetWeight(SetWeight),
        /// Cross-fades a model to one of its clips.
        PlayClip(PlayClip),
        /// Fades out the clip or the pose that a model was given.
        StopClip(StopClip),
        /// Poses a model's bones, as a game did.
        Pose(BonePoses),
        /// Makes a ragdoll limp, powered or animated: all of it, or from one bone down.
        SetRagdoll(SetRagdoll),
        /// Adds a copy of a prefab.
        Spawn(Spawn),
        /// Removes a spawned copy.
        Despawn,
        /// Sets or clears a flag that the level's rules ask for.
        SetFlag(SetFlag),
    }
}

impl Teleport {
    pub fn to(to: Vec3) -> Self {
        Self { to, turned: None }
    }
}

impl Spawn {
    pub fn pose(&self) -> crate::geometry::Pose {
        crate::geometry::Pose::from_parts(self.position, super::quat_from_degrees(self.rotation))
    }
}

/// A spawn's prefab decides which objects there are, so it is not a field to edit.
impl Setting for PrefabName {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}

/// A flag is named in a field of its own, which offers those that are in use.
impl Setting for FlagName {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}

impl Input {
    /// How many ticks a stream of samples lasts. `None` for an input that acts once.
    pub fn ticks(&self) -> Option<Tick> {
        match self {
            Self::Grab(grab) => Some(grab.targets.len() as Tick),
            Self::Drive(drive) => Some(drive.ticks()),
            Self::Move(places) | Self::Aim(places) => Some(places.ticks()),
            Self::Pose(poses) => Some(poses.ticks()),
            Self::Teleport(_)
            | Self::Disable
            | Self::Enable
            | Self::ChangeLayer(_)
            | Self::Push(_)
            | Self::Release
            | Self::SetWeight(_)
            | Self::PlayClip(_)
            | Self::StopClip(_)
            | Self::SetRagdoll(_)
            | Self::SetFlag(_)
            | Self::Spawn(_)
            | Self::Despawn => None,
        }
    }
}

/// A recorded input. It replays in every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Take {
    pub object: ObjectId,
    /// It first acts in the step that leaves this tick.
    pub start: Tick,
    pub input: Input,
}

impl Take {
    /// The first tick after it.
    pub fn end(&self) -> Tick {
        self.start.saturating_add(self.input.ticks().unwrap_or(1))
    }

    /// Drops all that it does from `tick` on. False if nothing is left.
    pub fn cut_at(&mut self, tick: Tick) -> bool {
        let kept = tick.saturating_sub(self.start);
        match &mut self.input {
            Input::Grab(grab) => grab.targets = grab.targets.iter().copied().take(kept as usize).collect(),
            Input::Drive(drive) => drive.truncate(kept),
            Input::Move(places) | Input::Aim(places) => places.truncate(kept),
            Input::Pose(poses) => poses.truncate(kept),
            _ => {}
        }
        kept > 0
    }

    pub fn acts_at(&self, tick: Tick) -> bool {
        (self.start..self.end()).contains(&tick)
    }
}

impl Section for Take {
    fn fields(&mut self, visitor: &mut Visitor) {
        self.input.visit(&Field::root("take"), visitor);
    }

    fn blank(&self) -> Box<dyn Section> {
        Box::new(Self { input: Input::default(), ..*self })
    }
}
