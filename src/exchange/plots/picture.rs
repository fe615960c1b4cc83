//! Curves as a picture for a report: a chart for each plot, one above another, on white.

use std::error::Error;
use std::io::Cursor;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::curve::ExportedCurve;
use crate::exchange::csv::seconds;
use crate::parts::Tick;
use crate::parts::quantity::titled;
use crate::sim::Scene;
use crate::sim::series::{Envelope, Sample};

/// Of one chart, in pixels.
const SIZE: (u32, u32) = (1200, 320);
/// Lines are drawn this many times as large and then shrunk, which smooths them.
const OVERSAMPLING: u32 = 2;
const LEGEND_WIDTH: u32 = 230;
const LEGEND_LINE: u32 = 20;
/// Longer names are cut short in the legend, in characters.
const LONGEST_NAME: usize = 26;
/// A chart spans at least this much, so that rounding noise does not look like a signal.
const LEAST_RANGE: f64 = 0.005;
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(0x20, 0x24, 0x2c);
const GRID: RGBColor = RGBColor(0xe2, 0xe5, 0xea);
/// Apart for colour-blind eyes too.
const COLOURS: [u32; 8] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x444b57, 0x8f8500];

type PlotResult<T> = Result<T, Box<dyn Error>>;

/// The curves of each plot, in the order in which the plots first come.
fn charts<'a>(curves: &'a [ExportedCurve<'a>]) -> Vec<Vec<&'a ExportedCurve<'a>>> {
    let mut charts: Vec<Vec<&ExportedCurve>> = Vec::new();
    for curve in curves {
        match charts.iter_mut().find(|chart| chart[0].series.signal.plot == curve.series.signal.plot) {
            Some(chart) => chart.push(curve),
            None => charts.push(vec![curve]),
        }
    }
    charts
}

pub(crate) fn png(scene: &Scene, curves: &[ExportedCurve]) -> PlotResult<Vec<u8>> {
    let charts = charts(curves);
    let (width, height) = (SIZE.0, SIZE.1 * charts.len() as u32);
    let mut large = image::RgbImage::new(width * OVERSAMPLING, height * OVERSAMPLING);
    let size = large.dimensions();
    draw(BitMapBackend::with_buffer(&mut large, size).into_drawing_area(), scene, &charts, OVERSAMPLING)?;
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(large)
        .thumbnail_exact(width, height)
        .write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

pub(crate) fn svg(scene: &Scene, curves: &[ExportedCurve]) -> PlotResult<Vec<u8>> {
    let (charts, mut text) = (charts(curves), String::new());
    draw(
        SVGBackend::with_string(&mut text, (SIZE.0, SIZE.1 * charts.len() as u32)).into_drawing_area(),
        scene,
        &charts,
        1,
    )?;
    Ok(text.into_bytes())
}

fn draw<B: DrawingBackend<ErrorType: 'static>>(
    whole: DrawingArea<B, Shift>,
    scene: &Scene,
    charts: &[Vec<&ExportedCurve>],
    scale: u32,
) -> PlotResult<()> {
    plotters::style::register_font(FONT, FontStyle::Normal, fonts::UBUNTU_LIGHT)
        .map_err(|_| "its font is damaged")?;
    whole.fill(&WHITE)?;
    for (area, curves) in whole.split_evenly((charts.len(), 1)).iter().zip(charts) {
        let (chart, legend) = area.split_horizontally((SIZE.0 - LEGEND_WIDTH) * scale);
        draw_chart(&chart, scene, curves, scale)?;
        draw_legend(&legend, curves, scale)?;
    }
    Ok(whole.present()?)
}

fn lettering(size: u32) -> TextStyle<'static> {
    (FONT, size).into_font().color(&INK)
}

fn pen(nth: usize, scale: u32) -> ShapeStyle {
    let [_, red, green, blue] = COLOURS[nth % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue).stroke_width(2 * scale)
}

fn draw_chart<B: DrawingBackend<ErrorType: 'static>>(
    area: &DrawingArea<B, Shift>,
    scene: &Scene,
    curves: &[&ExportedCurve],
    scale: u32,
) -> PlotResult<()> {
    let (signal, samples) = (curves[0].series.signal, &curves[0].samples);
    let [from, to] = [0, samples.len() - 1].map(|at| seconds(scene, samples[at].tick));
    let values = || {
        curves
            .iter()
            .flat_map(|curve| &curve.samples)
            .filter(|it| it.value.is_finite())
            .map(|it| f64::from(it.value))
    };
    let (low, high) = (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(0.0));
    let room = (high - low).max(LEAST_RANGE).max(high.abs() * 1e-5) * 0.08;
    let mut chart = ChartBuilder::on(area)
        .caption(titled(signal.plot, signal.unit), lettering(20 * scale))
        .margin(12 * scale)
        .x_label_area_size(28 * scale)
        .y_label_area_size(60 * scale)
        .build_cartesian_2d(from..to.max(from + LEAST_RANGE), low - room..high + room)?;
    let short = |value: &f64| (((value * 1e6).round() / 1e6) as f32 + 0.0).to_string();
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID.stroke_width(scale))
        .axis_style(INK.stroke_width(scale))
        .set_all_tick_mark_size(4 * scale)
        .y_labels(7)
        .label_style(lettering(16 * scale))
        .x_label_formatter(&|time| format!("{} s", short(time)))
        .y_label_formatter(&short)
        .draw()?;
    let stride = samples.len() as Tick / SIZE.0 + 1;
    for (nth, curve) in curves.iter().enumerate() {
        for piece in Envelope::of(stride, curve.samples.iter().copied()).split(|it| !it.value.is_finite()) {
            let point = |sample: &Sample| (seconds(scene, sample.tick), f64::from(sample.value));
            // A stroke at a time, since the mitre of a sharp peak would overstate it.
            let strokes = piece
                .windows(2)
                .map(|pair| PathElement::new([point(&pair[0]), point(&pair[1])], pen(nth, scale)));
            chart.draw_series(strokes)?;
            chart.draw_series(
                piece
                    .iter()
                    .map(|it| Circle::new(point(it), scale, pen(nth, scale).filled()))
                    .filter(|_| scale > 1 || piece.len() == 1),
            )?;
        }
    }
    Ok(())
}

fn draw_legend<B: DrawingBackend<ErrorType: 'static>>(
    area: &DrawingArea<B, Shift>,
    curves: &[&ExportedCurve],
    scale: u32,
) -> PlotResult<()> {
    let lines = (SIZE.1 / LEGEND_LINE) as usize - 4;
    let at = |x: u32, line: usize, down: u32| {
        ((x * scale) as i32, ((44 + line as u32 * LEGEND_LINE + down) * scale) as i32)
    };
    for (nth, curve) in curves.iter().enumerate().take(lines) {
        let mut name: String = curve.object.chars().filter(|c| !c.is_control()).take(LONGEST_NAME).collect();
        name.extend((curve.object.chars().count() > LONGEST_NAME).then_some('…'));
        let label = format!("{name} {}", curve.series.signal.component.unwrap_or_default());
        area.draw(&PathElement::new([at(0, nth, 8), at(18, nth, 8)], pen(nth, scale)))?;
        area.draw_text(label.trim_end(), &lettering(16 * scale), at(24, nth, 0))?;
    }
    if curves.len() > lines {
        area.draw_text(
            &format!("and {} more", curves.len() - lines),
            &lettering(16 * scale),
            at(24, lines, 0),
        )?;
    }
    Ok(())
}
