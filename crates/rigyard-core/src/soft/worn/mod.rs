//! Worn cloth: max-distance and backstop constraints about each point's skinned place.

mod limits;
mod state;

pub(super) use limits::{PUSH_SHARE, SkinLimits};
pub(super) use state::WornState;
