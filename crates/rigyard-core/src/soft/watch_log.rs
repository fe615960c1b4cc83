//! What the watch remembers of one soft body between ticks.

#[derive(Clone, Default)]
pub(crate) struct SoftWatch {
    /// For how long it has been overstretched without a break, in seconds.
    pub stretched_for: f32,
    pub has_reported_stretch: bool,
}
