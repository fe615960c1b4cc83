//! The panels round the viewport.

mod audit;
mod baseline;
mod checks;
mod contacts;
mod events;
mod inputs;
mod inspector;
mod layers;
mod material_pairs;
mod materials;
mod move_stages;
mod outliner;
mod plots;
mod problems;
mod swatches;
mod sweep;

pub use audit::audit;
pub use baseline::baseline;
pub use checks::Checks;
pub use contacts::contacts;
pub use events::{Events, describe as describe_event};
pub use inputs::inputs;
pub use inspector::inspector;
pub use layers::Layers;
pub use material_pairs::material_pairs;
pub use materials::Materials;
pub use move_stages::move_stages;
pub use outliner::Outliner;
pub use plots::Plots;
pub use problems::problems;
pub use sweep::SweepPanel;
