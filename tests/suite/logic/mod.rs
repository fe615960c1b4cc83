//! Rules, their wires, and the pieces that are made of them.

mod keeping;
mod pieces;
mod rules;

use glam::{Vec2, Vec3, vec3};
use rigyard::editor::LogicPiece;
use rigyard::parts::*;

use crate::support::*;

pub fn wire(to: ObjectId, does: Effect) -> Wire {
    Wire::new(Recipient::Object(to), does)
}

fn flag(name: &str, to: FlagChange) -> Wire {
    Wire::new(Recipient::Itself, Effect::SetFlag(SetFlag { name: name.into(), to }))
}

/// A floor, and a player at the origin who goes each way for so many ticks.
pub fn walking(spans: &[(Vec2, Tick)]) -> (Sketch, ObjectId) {
    let (mut sketch, mut drive) = (Sketch::default(), Drive::default());
    sketch.floor();
    let hero = sketch.add("Hero", Vec3::ZERO, [Part::Character(Character::default())]);
    for &(direction, ticks) in spans {
        drive.hold(Steer { direction, ..Steer::default() }, ticks);
    }
    if !spans.is_empty() {
        sketch.input(0, hero, Input::Drive(drive));
    }
    (sketch, hero)
}

impl Sketch {
    /// A rule that fires once, so many seconds into the run.
    fn after(&mut self, delay: f32, then: impl Into<Vec<Wire>>) -> ObjectId {
        let rule = Rule { when: Happening::Always, delay, then: then.into(), ..Rule::default() };
        self.add("Timer", Vec3::ZERO, [Part::Rule(rule)])
    }

    /// A parked body that goes 4 m along X at 1 m/s.
    fn slider(&mut self) -> ObjectId {
        let route = Route {
            waypoints: vec![Vec3::X * 4.0],
            speed: 1.0,
            wait: 0.0,
            repeat: Repeat::Once,
            ease: false,
        };
        let body = Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: true });
        self.add("Slider", vec3(0.0, 5.0, 5.0), [Part::Body(body), collider(cube(1.0))])
    }
}
