//! Why an audit could not run.

use glam::Vec3;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AuditError {
    #[error("there is no floor that the character fits on; check the level's colliders and its unit scale")]
    NoFloor,
    #[error("the start at {at:.2} is inside {inside:?}; move it into the open, on or above a floor")]
    StartInside { at: Vec3, inside: String },
    #[error("the start at {at:.2} is over nothing that the character can stand on; move it above a floor")]
    StartOverNothing { at: Vec3 },
    #[error("{0:?} is not a character; choose another in audit.character")]
    NotACharacter(String),
    #[error("{0:?} is too slow to explore; give it a character.speed of 0.1 m/s or more")]
    TooSlow(String),
    #[error(
        "{0:?} cannot be the goal: it needs a trigger or a collider of its own, and must be part of the level"
    )]
    NotAGoal(String),
    #[error("an audit needs gravity that pulls down; change settings.gravity")]
    NoGravity,
    #[error("the audit was cancelled")]
    Cancelled,
}
