//! The panels round the viewport.

mod audit;
mod baseline;
mod checks;
mod collision;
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
mod timing;

pub(crate) use audit::audit;
pub(crate) use baseline::baseline;
pub(crate) use checks::Checks;
pub(crate) use collision::CollisionPanel;
pub(crate) use contacts::contacts;
pub(crate) use events::{Events, describe as describe_event};
pub(crate) use inputs::Inputs;
pub(crate) use inspector::inspector;
pub(crate) use layers::Layers;
pub(crate) use material_pairs::material_pairs;
pub(crate) use materials::Materials;
pub(crate) use move_stages::move_stages;
pub(crate) use outliner::Outliner;
pub(crate) use plots::Plots;
pub(crate) use problems::problems;
pub(crate) use sweep::SweepPanel;
pub(crate) use timing::timing;
