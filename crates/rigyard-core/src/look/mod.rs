//! Look-at. The direction to the target is eased by a critically damped spring and held within limits, and the
//! turn that is left is shared along a chain of bones (aim IK).

mod gaze;

pub(crate) use gaze::Gaze;
pub use gaze::LookAtReport;
