//! The limits and helpers that the searches for a fit share.

/// Orientations are searched on a hull of at most this many corners. Sizes come from all the points.
pub(crate) const SEARCH_CORNERS: usize = 160;
/// A turned shape must be this much smaller, by volume, to be chosen over one along the mesh's own axes.
pub(crate) const WORTH_TURNING: f32 = 0.99;
/// Flat things are given this thickness, in metres. Thinner, and contacts with them get unsteady.
const SHEET_THICKNESS: f32 = 0.01;

/// The least thickness of a shape for a mesh that is `size` metres long.
pub fn least_thickness(size: f32) -> f32 {
    (size * 0.02).clamp(SHEET_THICKNESS * 0.01, SHEET_THICKNESS)
}

/// The least and greatest of some numbers.
pub(crate) fn min_max(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// The first of the items with the least cost.
pub(super) fn cheapest<T>(items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f32) -> Option<T> {
    let costed = items.into_iter().map(|item| (cost(&item), item));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
