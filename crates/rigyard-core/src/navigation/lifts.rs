//! Where a character can get on and off the platforms that follow routes.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::path::{Step, Travel};
use super::scout::Scout;
use crate::geometry::{Bounds, Pose, affine};
use crate::{BodyIndex, CharacterState, Motion, route};

/// A trigger that calls a lift is the place to wait for it, if it is within this many metres of the lift's edge.
const CALLING_RANGE: f32 = 3.0;

/// From the floor beside one stop of a lift to the floor beside another.
pub(super) struct Ride {
    pub from: CharacterState,
    pub steps: [Step; 3],
    pub to: CharacterState,
}

struct Stop {
    origin: Vec3,
    /// The middle of the platform's top.
    deck: Vec3,
    entries: Vec<CharacterState>,
    exits: Vec<CharacterState>,
}

pub(super) fn rides(scout: &Scout) -> Vec<Ride> {
    let (def, mut rides) = (&scout.world.cooked().def, Vec::new());
    for lift in def.level_rows().bodies().filter(|&body| def.is_mechanism(body)) {
        let body = &def.bodies[lift.0];
        let Motion::Kinematic(kinematics) = &body.motion else { continue };
        if kinematics.route.is_none() {
            continue;
        }
        let stops: Vec<_> =
            route::stops(&body.pose, kinematics).iter().filter_map(|pose| stop(scout, lift, pose)).collect();
        for (on, off) in stops
            .iter()
            .flat_map(|on| stops.iter().map(move |off| (on, off)))
            .filter(|(a, b)| a.origin != b.origin)
        {
            for (&from, &to) in on.entries.iter().flat_map(|from| off.exits.iter().map(move |to| (from, to)))
            {
                let board = Step { to: on.deck, by: Travel::Board { lift, stop: on.origin } };
                let alight = Step { to: to.feet.as_vec3(), by: Travel::Alight { lift, stop: off.origin } };
                rides.push(Ride { from, steps: [Step::walk(from.feet.as_vec3()), board, alight], to });
            }
        }
    }
    rides
}

/// `None` if the body is no platform that the character fits on.
fn stop(scout: &Scout, lift: BodyIndex, pose: &Pose) -> Option<Stop> {
    let cooked = scout.world.cooked();
    let solids = cooked.bodies[lift.0].colliders.iter().filter(|(it, _)| !cooked.def.colliders[it.0].trigger);
    let plan = |bounds: &Bounds| bounds.size().xz().element_product();
    let widest = solids
        .map(|(_, bounds)| bounds.transformed(&affine(pose)))
        .max_by(|a, b| plan(a).total_cmp(&plan(b)))?;
    let (deck, half) = (widest.centre().with_y(widest.max.y), widest.size().xz() * 0.5);
    let mut there = scout.clone();
    there.world.arrange(lift, Some(*pose));
    let aboard = there.stand(deck, Vec3::Y).filter(|_| half.min_element() >= scout.radius)?;
    let landing = |at: Vec2| {
        let floors = scout.floors(at).into_iter().filter(|(height, _)| (height - deck.y).abs() <= scout.rise);
        floors.rev().find_map(|(height, normal)| scout.stand(Vec3::new(at.x, height, at.y), normal))
    };
    let around = (0..8).map(|turn| Vec2::from_angle(turn as f32 * TAU / 8.0));
    let around = around.map(|way| deck.xz() + way / way.abs().max_element() * (half + scout.radius * 1.5));
    let landings: Vec<_> = around.filter_map(landing).collect();

    let (def, object) = (&cooked.def, cooked.def.bodies[lift.0].object);
    let callers = def.rules[def.level_rows().rules]
        .iter()
        .filter(|rule| rule.moves(object))
        .filter_map(|it| it.place(it.object));
    let is_near = |at: &Vec3| {
        at.xz().distance(deck.xz()) <= half.length() + CALLING_RANGE
            && (at.y - deck.y).abs() <= scout.character.centre().y * 2.0
    };
    let buttons =
        callers.filter(|mount| mount.body.is_none()).map(|mount| mount.pose.translation).filter(is_near);
    let can_board = |from: &CharacterState| there.walks(from, aboard.feet.as_vec3(), scout.cell, None);
    let mut entries: Vec<_> = buttons.filter_map(|at| landing(at.xz())).filter(can_board).collect();
    if entries.is_empty() {
        entries.extend(landings.iter().copied().filter(can_board));
    }
    let exits =
        landings.into_iter().filter(|to| there.walks(&aboard, to.feet.as_vec3(), scout.cell, None)).collect();
    Some(Stop { origin: pose.translation, deck, entries, exits })
}
