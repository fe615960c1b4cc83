//! What the watch remembers of one soft body between ticks.

#[derive(Clone, Default)]
pub(crate) struct SoftWatch {
    pub stretch: Symptom,
    pub sinking: Symptom,
}

#[derive(Clone, Default)]
pub(crate) struct Symptom {
    /// For how long it has shown without a break, in seconds.
    pub seconds: f32,
    pub is_reported: bool,
}
