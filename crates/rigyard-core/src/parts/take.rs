use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::field::{Field, Section, Setting, Visitor};
use super::{Drive, LayerName, ObjectId, Tick};

settings! {
    pub struct Grab {
        /// Where the body is held, in its own axes.
        point: Vec3 = Vec3::ZERO => POSITION,
        /// Where that point is pulled to, one for each tick.
        targets: super::Cloud = super::Cloud::default() => POSITION,
    }

    pub struct Teleport {
        /// Where it appears, in the world. It keeps its velocity.
        to: Vec3 = Vec3::ZERO => POSITION,
    }

    pub struct ChangeLayer {
        /// The layer that all its colliders move to.
        layer: LayerName = LayerName::default(),
    }
}

choice! {
    /// Something done to a body from outside the simulation.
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
        self.start.saturating_add(match &self.input {
            Input::Grab(grab) => grab.targets.len() as Tick,
            Input::Drive(drive) => drive.ticks(),
            _ => 1,
        })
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
