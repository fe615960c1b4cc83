//! Arms that reach with the whole body, keep their clips out of walls, and stay calm. The skin is what is judged.

mod calm;
mod corpus;
mod fixtures;
mod giving_way;
pub mod judge;
mod reaching;
mod setup;
