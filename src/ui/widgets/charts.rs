//! What every plot has in common.

use egui_plot::{AxisHints, GridInput, GridMark, Plot};

use crate::sim::series::Sample;
use crate::ui::theme::Colours;

pub(crate) fn plain<'a>(name: &str, colours: &Colours) -> Plot<'a> {
    Plot::new(name)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .custom_y_axes(vec![
            AxisHints::new_y().min_thickness(26.0).label_spacing(12.0..=13.0).formatter(mark_text),
        ])
        .y_grid_spacer(round_marks)
        .x_grid_spacer(round_marks)
        .grid_spacing(14.0..=120.0)
        .grid_color(colours.hover)
}

/// A horizontal axis whose few marks all keep their labels, however narrow the plot.
pub(crate) fn across<'a>(text: impl Fn(f32) -> String + 'a) -> Vec<AxisHints<'a>> {
    vec![AxisHints::new_x().label_spacing(26.0..=27.0).formatter(move |mark, _| text(mark.value as f32))]
}

/// With as many decimals as tell one mark from the next.
fn mark_text(mark: GridMark, _: &std::ops::RangeInclusive<f64>) -> String {
    let decimals = (-mark.step_size.log10() - 1e-6).ceil().max(0.0) as usize;
    format!("{:.decimals$}", mark.value + 0.0)
}

/// About four marks at round values, as a plot is seldom high enough for more.
fn round_marks(grid: GridInput) -> Vec<GridMark> {
    let (low, high) = grid.bounds;
    let step_size = super::round_step((high - low) / 4.5);
    let steps = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    steps.take(16).map(|step| GridMark { value: step as f64 * step_size, step_size }).collect()
}

/// Seconds and values, broken where the signal has no value.
pub(crate) fn pieces(samples: &[Sample], dt: f64) -> Vec<Vec<[f64; 2]>> {
    let point = |sample: &Sample| [f64::from(sample.tick) * dt, sample.value.into()];
    samples
        .split(Sample::is_gap)
        .filter(|it| !it.is_empty())
        .map(|it| it.iter().map(point).collect())
        .collect()
}
