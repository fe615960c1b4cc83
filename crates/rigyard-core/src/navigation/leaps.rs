//! The jumps and drops that can be made from a place.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::path::{Launch, Step, Travel};
use super::scout::Scout;
use crate::character::MoveInput;
use crate::collision::Placed;
use crate::{CharacterState, Footing};

/// A flight that lasts more seconds than this is not taken.
pub(super) const LONGEST_FLIGHT: f32 = 4.0;
/// The shares of full speed that jumps are tried at.
const PACES: [f32; 2] = [1.0, 0.55];

/// The walk to a take-off and the leap from it, with the character as it lands.
pub(super) type Leap = ([Step; 2], CharacterState);

/// `ahead` is a unit direction in which the character cannot walk.
pub(super) fn from(scout: &Scout, start: &CharacterState, ahead: Vec2, deepest_drop: f32) -> Vec<Leap> {
    let gravity = -scout.world.cooked().def.settings.gravity.y;
    let (jump, mut brink) = (scout.character.jump, *start);
    let stride =
        MoveInput { root_velocity: Some(ahead * scout.cell * 0.25 / scout.dt()), ..MoveInput::default() };
    let mut is_at_edge = false;
    for _ in 0..6 {
        let mut next = brink;
        scout.advance(&mut next, &stride);
        is_at_edge = !scout.is_safe(&next);
        if is_at_edge || (next.feet - brink.feet).as_vec3().xz().dot(ahead) < scout.cell * 0.2 {
            break;
        }
        brink = next;
    }
    let takeoff = if is_at_edge { brink } else { *start };
    let is_low = || {
        let over = Placed::point(
            start.feet.as_vec3() + Vec3::Y * (jump * jump / (2.0 * gravity) + scout.radius * 0.3),
        );
        scout
            .world
            .cast(&over, Vec3::new(ahead.x, 0.0, ahead.y), scout.radius + scout.cell * 2.0, &scout.filter())
            .is_none()
    };
    let can_jump = jump > 0.0 && gravity > 0.0 && (is_at_edge || is_low());
    let launch = if is_at_edge { Launch::Running } else { Launch::Standing };
    let jumps = PACES.into_iter().filter(|_| can_jump).map(|pace| (ahead * pace, launch));
    let drop = (is_at_edge && deepest_drop > 0.0).then_some((ahead * PACES[1], Launch::Drop));
    let leap = |(direction, launch): (Vec2, Launch)| {
        let landed = fly(scout, takeoff, direction, launch, deepest_drop)?;
        let through_air = Step { to: landed.feet.as_vec3(), by: Travel::Leap { direction, launch } };
        Some(([Step::walk(takeoff.feet.as_vec3()), through_air], landed))
    };
    drop.into_iter().chain(jumps).filter_map(leap).collect()
}

fn fly(
    scout: &Scout,
    mut state: CharacterState,
    direction: Vec2,
    launch: Launch,
    deepest_drop: f32,
) -> Option<CharacterState> {
    let (lowest, mut has_flown) = (state.feet.y - f64::from(deepest_drop + scout.character.step), false);
    for tick in 0..(LONGEST_FLIGHT / scout.dt()) as u32 {
        let (steer, jump) = launch.input(direction, tick);
        scout.advance(&mut state, &MoveInput { direction: steer, jump, ..MoveInput::default() });
        let is_down = state.footing == Footing::Grounded;
        let has_walked_on = !has_flown
            && tick as f32 * scout.dt() * scout.character.speed * direction.length() > scout.cell * 3.0;
        if state.feet.y < lowest || has_walked_on || scout.is_deadly(state.feet.as_vec3()) {
            return None;
        } else if is_down && has_flown {
            return scout.is_safe(&state).then_some(state);
        }
        has_flown |= !is_down;
    }
    None
}
