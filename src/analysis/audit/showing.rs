//! Gives a finding the take, the route and the view that show it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::finding::{Finding, FindingDraft};
use super::level::AuditLevel;
use super::math::ray;
use super::pilot::Pilot;
use super::places::Places;
use super::player::{Aim, Player};
use super::replay;
use super::ways::Ways;
use crate::parts::rounded;

/// The camera stands off by this many of the character's heights, where there is room.
const VIEW_DISTANCE: f32 = 5.0;

impl FindingDraft {
    pub(crate) fn finish(
        self,
        level: &AuditLevel,
        places: &Places,
        player: &Player,
        ways: &Arc<Ways>,
    ) -> Finding {
        let Self { kind, position, text, points, stray, blocker, witness } = self;
        let pilot = &mut Pilot::new(level);
        let (short, stands_alone) = replay::cut(pilot, places, &witness);
        let needs_logic =
            !level.machinery.is_empty() && witness.marble.is_none() && (witness.is_whole || !stands_alone);
        let played = needs_logic.then(|| player.play(&Aim::Fault(&witness)).ok()).flatten();
        let (route, jumps) = played
            .as_ref()
            .map_or_else(|| replay::route(pilot, places, &witness), |it| (it.path.clone(), it.jumps.clone()));
        let (eye, replay) = (eye(level, position, short.from - position), played.unwrap_or(short));
        Finding {
            kind,
            position: rounded(position, 1e3),
            text,
            points,
            stray,
            replay,
            route,
            jumps,
            eye,
            blocker,
            ways: ways.clone(),
        }
    }
}

/// The camera position with the most room. It prefers a view from above, and a little to the side of the
/// character's approach.
fn eye(level: &AuditLevel, position: Vec3, behind: Vec3) -> Vec3 {
    let (target, most) = (position + Vec3::Y * level.radius, level.height * VIEW_DISTANCE);
    let first = behind.x.atan2(behind.z) + TAU / 6.0;
    let turns = [0, -4, 1, -5, -1, -3, 2, -6, 3, 4, 5, -2].map(|turn| first + turn as f32 * TAU / 12.0);
    let pitches = [0.65, 0.35, 1.0, 0.15, 1.4].into_iter();
    let views =
        pitches.flat_map(|pitch| turns.map(|yaw| Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch)));
    let mut best = (0.0, target + Vec3::Y * most);
    for view in views {
        let clear = |direction: Vec3| {
            ray(&level.drawn, target, view * direction, most).map_or(most, |it| it.distance)
        };
        let cone =
            [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].map(|off| clear(Vec3::Z + off * 0.1));
        let room = cone.into_iter().fold(most, f32::min);
        // The views are in order of preference, so a later one must have much more room to win.
        if room > best.0 * 1.2 {
            best = (room, target + view * Vec3::Z * room * 0.92);
        }
    }
    best.1
}
