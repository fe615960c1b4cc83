//! How far and how high the character jumps, measured with the real mover between two blocks.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::level::AuditLevel;
use crate::geometry::{Pose, Solid};
use crate::physics::character::{MoveInput, Scratch, Surroundings};
use crate::physics::{CharacterState, ColliderDef, CollisionWorld, CookedDef, Mount, ShapeCache, WorldDef};

/// Half the side of each block, in the character's heights.
const BLOCK: f32 = 10.0;
const BISECTIONS: u32 = 14;

/// The widest gap that it clears to a floor which is `rise` metres higher. `None` if it cannot get so high.
pub(crate) fn widest_gap(level: &AuditLevel, rise: f32) -> Option<f32> {
    clears(level, 0.0, rise).then(|| greatest(level.character.speed * 10.0, |gap| clears(level, gap, rise)))
}

pub(crate) fn highest_ledge(level: &AuditLevel) -> f32 {
    greatest(level.jump_height + level.climb + level.height, |rise| clears(level, 0.0, rise))
}

fn greatest(most: f32, works: impl Fn(f32) -> bool) -> f32 {
    let halve = |(low, high): (f32, f32), _| {
        if works(low.midpoint(high)) { (low.midpoint(high), high) } else { (low, low.midpoint(high)) }
    };
    (0..BISECTIONS).fold((0.0, most), halve).0
}

fn clears(level: &AuditLevel, gap: f32, rise: f32) -> bool {
    let (whole, half) = (&level.subject.def, level.height * BLOCK);
    let Some(like) = whole.colliders.iter().find(|it| !it.trigger) else { return false };
    let block = |centre: Vec3| ColliderDef {
        mount: Mount { body: None, pose: Pose::from_translation(centre) },
        solid: Solid::Box { half: Vec3::splat(half) },
        margin: 0.0,
        zone: None,
        ..like.clone()
    };
    let colliders = vec![block(Vec3::new(-half, -half, 0.0)), block(Vec3::new(gap + half, rise - half, 0.0))];
    let (settings, materials, layers) =
        (whole.settings.clone(), whole.materials.clone(), whole.layers.clone());
    let def = WorldDef { settings, materials, layers, colliders, ..WorldDef::default() };
    let world = CollisionWorld::at_start(Arc::new(CookedDef::new(Arc::new(def), &mut ShapeCache::default())));
    let (around, scratch) = (Surroundings::of(&world), &mut Scratch::default());
    let mut run = |state: &mut CharacterState, pace: f32, jump: bool| {
        level.mover.advance(
            state,
            &MoveInput { direction: Vec2::X * pace, jump, ..MoveInput::default() },
            &around,
            scratch,
        );
    };
    // It creeps up to the edge, and jumps from each point on the way.
    let mut take_off = CharacterState::at(DVec3::X * f64::from(-level.radius * 1.1), 0.0);
    run(&mut take_off, 0.0, false);
    for _ in 0..24 {
        let mut state = take_off;
        for tick in 0..level.ticks(10.0) {
            run(&mut state, 1.0, tick == 0);
            if state.ground().is_some() || state.feet.y < f64::from(rise.min(0.0) - level.height) {
                break;
            }
        }
        if state.ground().is_some_and(|floor| floor.collider.0 == 1) {
            return true;
        }
        run(&mut take_off, (level.radius * 0.1 / level.pace()).min(1.0), false);
        if take_off.ground().is_none() {
            break;
        }
    }
    false
}
