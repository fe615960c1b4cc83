//! How a check came out.

use crate::parts::Tick;

#[derive(Clone, Debug, PartialEq)]
pub struct CheckVerdict {
    pub passed: bool,
    /// `None` if there was nothing to measure, or what was waited for never came.
    pub value: Option<f32>,
    /// The tick to look at: where it first failed, or else what decided the value.
    pub tick: Option<Tick>,
    /// The value with its unit, or why there is none.
    pub says: String,
}
