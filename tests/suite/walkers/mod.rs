//! Walkers: their gaits, their footholds, where they stop, and how they are made.

mod course;
mod creatures;
pub mod editing;
mod gaits;
mod ground;
pub mod judge;
mod skin;

use glam::{Vec2, Vec3, vec3};
use rigyard::editor::Template;
use rigyard::parts::*;

use crate::support::*;
use judge::Walk;

/// The first object of a template.
const WALKER: ObjectId = ObjectId(1);

/// A walker at the origin that faces +Z, with no ground yet.
fn alone(template: Template) -> Sketch {
    Sketch { project: template.fragment(Vec3::ZERO) }
}

fn on_floor(template: Template) -> Sketch {
    let mut sketch = alone(template);
    sketch.floor();
    sketch
}

impl Sketch {
    fn gait(&mut self) -> &mut Walker {
        let part = self.object(WALKER).parts.iter_mut();
        part.filter_map(|part| if let Part::Walker(it) = part { Some(it) } else { None }).last().unwrap()
    }

    fn mover(&mut self) -> &mut Character {
        let part = self.object(WALKER).parts.iter_mut();
        part.filter_map(|part| if let Part::Character(it) = part { Some(it) } else { None }).last().unwrap()
    }

    /// Steers it along X and Z for some ticks each, from the start.
    fn send(&mut self, spans: &[(Vec2, Tick)]) {
        let mut drive = Drive::default();
        spans
            .iter()
            .for_each(|&(direction, ticks)| drive.hold(Steer { direction, ..Steer::default() }, ticks));
        self.input(0, WALKER, Input::Drive(drive));
    }

    /// Ground from behind the walker up to some Z, with nothing below it.
    fn ledge(&mut self, end: f32) -> ObjectId {
        self.block("Ledge", vec3(-5.0, -1.0, -5.0), vec3(5.0, 0.0, end))
    }

    fn walk(&self, ticks: Tick) -> Walk {
        Walk::of(self.scene(), ticks)
    }
}
