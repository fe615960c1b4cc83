//! Questions about a scene and its run.

pub mod arms;
pub mod audit;
pub mod checks;
pub(crate) mod compare;
pub(crate) mod copies;
pub mod explain;
pub(crate) mod feet;
pub mod fit;
pub(crate) mod flipped;
pub mod knob;
pub mod limbs;
pub mod problems;
mod progress;
pub mod ragdoll;
pub mod reach;
pub mod rig;
pub mod springs;
pub mod summary;
pub mod walkers;
pub(crate) mod wires;

pub use progress::Progress;
