//! Long runs as plots see them.

use rigyard::sim::Timeline;
use rigyard::sim::series::Series;

use super::*;

#[test]
fn a_spike_of_one_tick_outlasts_thinning_and_any_coarseness() {
    let mut fall = Fall::new();
    // Dropped again at odd ticks, so that no landing is on a frame that thinning keeps by luck.
    for start in [701, 1502, 2303] {
        fall.sketch.input(start, fall.ball, Input::Teleport(Teleport::to(Vec3::Y * 3.0)));
    }
    let scene = fall.sketch.scene();
    let series = Series::find(&scene.def, fall.ball, "impulse").unwrap();
    let mut timeline = Timeline::of(&scene).with_budget(40_000);
    let mut all = vec![series.sample(timeline.frame())];
    for _ in 0..4000 {
        timeline.step();
        all.push(series.sample(timeline.frame()));
    }
    let recording = timeline.recording();
    assert!(recording.frames(0).filter(|frame| frame.tick < 3000).count() < 200);
    for fell in [0, 701, 1502, 2303] {
        let peak = *all[fell..fell + 100].iter().max_by(|a, b| a.value.total_cmp(&b.value)).unwrap();
        assert!(peak.value > 5.0);
        for (ticks, stretches) in [(0..=4000, 20), (0..=4000, 600), (peak.tick - 5..=peak.tick + 5, 600)] {
            let curve = recording.curve(series, ticks, stretches);
            assert!(curve.contains(&peak), "{peak:?} is lost at {stretches}");
            assert!(curve.len() <= 2 * stretches as usize + 4 && curve.is_sorted_by_key(|it| it.tick));
            assert!(curve.iter().all(|sample| all[sample.tick as usize] == *sample));
        }
    }
}

#[test]
fn a_curve_forgets_what_a_changed_input_undid() {
    let mut fall = Fall::new();
    fall.sketch.input(300, fall.ball, Input::Teleport(Teleport::to(Vec3::Y * 50.0)));
    let scene = fall.sketch.scene();
    let series = Series::find(&scene.def, fall.ball, "y").unwrap();
    let mut timeline = Timeline::of(&scene).with_budget(40_000);
    let highest = |timeline: &mut Timeline| {
        timeline.seek(2000);
        timeline.recording().curve(series, 0..=2000, 10).iter().map(|it| it.value).fold(0.0, f32::max)
    };
    assert_near(highest(&mut timeline), 50.0, 0.01);
    timeline.set_takes(Vec::new());
    assert_eq!(highest(&mut timeline), 10.5);
}
