//! Turns spring chains, and what they meet on their wearers, into definitions.

mod chains;
mod net;
mod shapes;

pub(super) use chains::find;
pub(super) use net::define;
pub use shapes::largest_scale;
