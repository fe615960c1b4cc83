//! Characters of every kind let loose in whole levels: the yard, and the real ones of the corpus.

use std::f32::consts::TAU;
use std::path::Path;

use glam::{Vec2, Vec3, vec3};
use parry3d::shape::Ball;
use rigyard::geometry::Pose;
use rigyard::parts::*;
use rigyard::physics::collision::Placed;
use rigyard::physics::{Filter, Footing};
use rigyard::sim;

use super::course::{Dice, assert_over};
use super::judge;
use crate::support::Sketch;

const WALKERS: usize = 18;
const TICKS: Tick = 480;

fn let_loose(level: &Path) {
    let mut sketch = Sketch { project: sim::open(level).unwrap().0 };
    let empty = sketch.run().timeline.world().collision().clone();
    let bounds = empty.cooked().level_bounds().unwrap();
    let mut kinds = Character::presets().map(|(_, settings)| settings).to_vec();
    kinds.extend([
        Character { speed: 40.0, ..Character::default() },
        Character { shape: CharacterShape::sphere(0.1), ..Character::default() },
        Character { shape: CharacterShape::ellipsoid(vec3(0.25, 0.5, 0.7)), ..Character::default() },
    ]);

    let (mut dice, room) = (Dice::new(7), Ball::new(1.1));
    let spots =
        std::iter::repeat_with(|| bounds.centre() + bounds.size() * 0.5 * dice.vector()).filter(|&centre| {
            let ball = Placed::new(&room, Pose::from_translation(centre));
            empty.overlap(&ball, &Filter::SOLID).is_empty()
                && empty.cast(&ball, Vec3::NEG_Y, 1.0, &Filter::SOLID).is_some()
        });
    // They pass through each other, so that one's start cannot be in another's way.
    sketch.project.layers.push(Layer { ignores: vec!["Walkers".into()], ..Layer::named("Walkers".into()) });
    for (centre, settings) in spots.take(WALKERS).collect::<Vec<_>>().into_iter().zip(kinds.iter().cycle()) {
        let part = Part::Character(Character { layer: "Walkers".into(), ..settings.clone() });
        let object = sketch.add("Walker", centre - settings.centre(), [part]);
        let mut drive = Drive::default();
        while drive.ticks() < TICKS {
            let steer = Steer {
                direction: Vec2::from_angle(dice.roll() * TAU),
                facing: dice.roll() * 180.0,
                jump: false,
            };
            drive.hold(steer, 39);
            drive.push(Steer { jump: dice.roll() > 0.3, ..steer });
        }
        sketch.project.takes.push(Take { object, start: 0, input: Input::Drive(drive) });
    }

    let mut timeline = sketch.run().timeline;
    assert_eq!(timeline.frame().characters.len(), WALKERS);
    let mut walked = 0.0;
    for tick in 1..=TICKS {
        timeline.step();
        judge::check(timeline.world());
        for (body, state) in &timeline.frame().characters {
            assert_ne!(state.footing, Footing::Stuck, "{body:?} in {level:?} at tick {tick}");
            walked += if state.footing == Footing::Grounded { state.actual_speed / 60.0 } else { 0.0 };
        }
    }
    // Many soon run off an open level, but the walks must not all be falls.
    assert_over(walked / WALKERS as f32, 1.0);
}

#[test]
fn in_the_yard_none_is_ever_inside_or_stuck() {
    let_loose(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/yard.glb")));
}

/// `.ci/run` picks the tests that need the corpus by this name.
mod corpus {
    #[test]
    #[ignore = "needs RIGYARD_CORPUS"]
    fn in_real_levels_none_is_ever_inside_or_stuck() {
        for name in ["recast_nav_test", "fantasy_game_inn", "sauerbraten_zdm2", "ld57_submarine"] {
            super::let_loose(&crate::corpus::corpus().join(format!("levels/{name}.glb")));
        }
    }
}
