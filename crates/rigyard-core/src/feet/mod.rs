//! Foot placement over a clip. The clip's contacts say when each foot is down. A planted foot is locked to the
//! ground and rolls on it without slipping, a swinging one has its path warped onto a foothold (stride warping),
//! the hips glide under the limits that the legs set, and each leg is then fitted by inverse kinematics.

mod foot;
mod foothold;
mod ground;
mod hips;
mod leg_ik;
mod moment;
mod place;
mod posing;
mod report;
mod swing;
mod tick;

pub use place::Place;
pub use report::{FeetReport, FootReport};
pub(crate) use tick::{FeetInput, FeetScratch, FeetState};
