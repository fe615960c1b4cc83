//! The character mover: a kinematic character controller that moves by collide and slide.
//!
//! [`Mover`] makes one character's move for one tick, in the stages under `stages`. They ask the
//! geometry under `collide` two things only: what touches here, and what is first in the way.

mod advance;
mod collide;
mod crowd;
mod horizontal;
mod member;
mod mover;
mod patrol;
mod planes;
mod pushes;
mod stages;
mod state;
mod surroundings;
mod trace;

pub use collide::{Scratch, distance_to_triangle};
pub(super) use crowd::Crowd;
use horizontal::level;
pub use mover::{CharacterContact, CharacterContacts, MoveInput, Mover};

pub use state::{CharacterState, Floor, Footing};

pub use surroundings::Surroundings;
pub(crate) use trace::MoveHit;
pub use trace::{MoveStage, MoveStageKind, MoveTrace};

pub(crate) use patrol::ARRIVAL;
pub use patrol::PatrolProgress;
