//! A move takes no memory, whatever its stages.

use std::collections::HashSet;
use std::f32::consts::TAU;

use glam::{DVec3, Vec2, vec3};
use rigyard::parts::*;
use rigyard::physics::character::{CharacterState, MoveInput, MoveStageKind, Mover, Scratch, Surroundings};

use super::course::Dice;
use crate::counting::allocations_in;
use crate::support::*;

#[test]
fn a_move_allocates_nothing_and_gives_the_bits_of_a_traced_one() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.blockout(
        "Stairs",
        vec3(0.0, 0.5, -2.0),
        Piece::Stairs(Stairs { size: vec3(4.0, 1.0, 2.0), steps: 5 }),
    );
    sketch.add("Block", vec3(2.0, 1.0, 0.0), [collider(cube(2.0))]);
    sketch.add("Post", vec3(-1.5, 1.0, 0.0), [collider(Shape::capsule(0.5, 3.0))]);
    let world = sketch.run().timeline.world().collision().clone();
    let (surroundings, mut scratch) = (Surroundings::of(&world), Scratch::default());

    let (mut dice, mut stages) = (Dice::new(3), HashSet::new());
    let oblong = CharacterShape::ellipsoid(vec3(0.25, 0.5, 0.7));
    for shape in [Character::default().shape, oblong] {
        let mover = Mover::new(&Character { shape, ..Character::default() }, &world.cooked().def);
        for _ in 0..20 {
            // A little way into the floor, so that it has to be pushed out.
            let mut state = CharacterState::at(DVec3::NEG_Y * 0.05, 0.0);
            let direction = Vec2::from_angle(dice.roll() * TAU);
            for tick in 0..120 {
                let input =
                    MoveInput { direction, facing: Some(1.0), jump: tick == 60, ..MoveInput::default() };
                let mut traced = state;
                let tracing = allocations_in(|| {
                    let (_, trace) = mover.advance_tracing(&mut traced, &input, &surroundings, &mut scratch);
                    stages.extend(trace.stages.iter().map(|stage| stage.kind));
                });
                let moving = allocations_in(|| {
                    mover.advance(&mut state, &input, &surroundings, &mut scratch);
                    assert_eq!(state, traced);
                    mover.probe_ground(&mut state, None, &surroundings, &mut scratch);
                });
                assert!(tracing > 0 && moving == 0, "{moving} allocations at tick {tick}");
            }
        }
    }
    use MoveStageKind::*;
    for kind in [PushOut, Jump, Slide, Sweep, StepUp, Snap, Fall, Land] {
        assert!(stages.contains(&kind), "no move had the stage {kind:?}");
    }
}
