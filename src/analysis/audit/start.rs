//! Where the exploring begins.

use glam::{Vec2, Vec3};

use super::error::AuditError;
use super::level::AuditLevel;
use super::math::ray;
use super::pilot::{End, Pilot};
use super::subject::AuditSubject;
use super::survey::Survey;
use crate::physics::Filter;
use crate::physics::collision::Placed;

/// This many samples of the largest floor are tried as the start.
const TRIES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    /// On the floor.
    pub feet: Vec3,
    pub reason: StartReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StartReason {
    Given,
    Character,
    LargestFloor,
}

impl Start {
    /// Such as `"Hero" from where it stands, [0.0, 0.0, 2.0]`.
    pub(crate) fn describe(&self, subject: &AuditSubject) -> String {
        let who = subject.name.as_ref().map_or("the default character".to_owned(), |it| format!("{it:?}"));
        let place = match self.reason {
            StartReason::Given => "the given start",
            StartReason::Character => "where it stands",
            StartReason::LargestFloor => "the largest walkable floor",
        };
        format!("{who} from {place}, {:.1}", crate::parts::rounded(self.feet, 10.0))
    }
}

pub(crate) fn choose(
    level: &AuditLevel,
    subject: &AuditSubject,
    survey: &Survey,
) -> Result<Start, AuditError> {
    let pilot = &mut Pilot::new(level);
    let (feet, reason) = match (subject.given_start, subject.stands_at) {
        (Some(at), _) => (let_down(pilot, at)?, StartReason::Given),
        (None, Some(at)) => (let_down(pilot, at)?, StartReason::Character),
        (None, None) => {
            let mut samples = survey.largest_floor(level).into_iter().take(TRIES);
            let feet = samples.find_map(|sample| fall(pilot, sample.feet));
            (feet.ok_or(AuditError::NoFloor)?, StartReason::LargestFloor)
        }
    };
    // From a rounded position and at rest, as a take would start it.
    let feet = crate::parts::rounded(feet, super::replay::START_STEPS);
    Ok(Start { feet, reason })
}

/// Stands the character on the floor under a point, which may be anywhere up to the ceiling.
fn let_down(pilot: &mut Pilot, at: Vec3) -> Result<Vec3, AuditError> {
    let level = pilot.level;
    let inside = |collider| AuditError::StartInside { at, inside: level.name(collider).to_owned() };
    let point = at + Vec3::Y * level.radius * 0.25;
    if let Some(&collider) = level.world.overlap(&Placed::point(point), &Filter::SOLID).first() {
        return Err(inside(collider));
    }
    let below = ray(&level.solid, point, Vec3::NEG_Y, f32::MAX);
    // With no floor under its axis, the character may still stand astride a crack.
    let floor = below.map_or(at, |hit| point - Vec3::Y * hit.distance);
    let mut deepest = None;
    for feet in [floor, floor + Vec3::Y * level.climb, floor + Vec3::Y * level.radius] {
        let contacts = pilot.put(feet).1;
        deepest = contacts.into_iter().max_by(|a, b| a.depth.total_cmp(&b.depth));
        // A start that is close to a wall is accepted, but one that is half inside a wall is not.
        if deepest.is_none_or(|contact| contact.depth < level.radius * 0.5 - level.character.skin) {
            return fall(pilot, feet).ok_or(AuditError::StartOverNothing { at });
        }
    }
    Err(deepest.map_or(AuditError::StartOverNothing { at }, |contact| inside(contact.collider)))
}

fn fall(pilot: &mut Pilot, from: Vec3) -> Option<Vec3> {
    let mut attempt = pilot.put(from).0;
    pilot.hold(&mut attempt, Vec2::ZERO, 1);
    (pilot.land(&mut attempt, Vec2::ZERO) == End::Down && attempt.is_grounded()).then(|| attempt.feet())
}
