//! Tears and cuts.

use glam::Vec3;
use rigyard::editor::softs::Mark;
use rigyard::parts::*;
use rigyard::physics::soft::SoftShape;
use rigyard::sim::Timeline;

use super::fixtures::*;
use crate::support::*;

/// A ball that falls on a framed sheet.
fn drum(tearing: Option<Tearing>, mass: f32) -> (Sketch, ObjectId, ObjectId) {
    let mut sketch = Sketch::default();
    let settings = SoftBody { tearing, tethers: None, stretch: 2000.0, ..SoftBody::default() };
    let id = sketch.soft(Vec3::ZERO, FLAT, sheet(2.0, 14), settings);
    sketch.pin(id, border(2.0));
    let ball = sketch.body("Ball", Vec3::Y * 2.0, Shape::sphere(0.25), weighing(mass));
    (sketch, id, ball)
}

/// How many edges of the drawn mesh have a face on one side only.
fn open_edges(shape: &SoftShape) -> usize {
    let mesh = shape.meshes()[0].welded();
    let sides = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut sides: Vec<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    sides.sort_unstable();
    sides.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).count()
}

#[test]
fn a_heavy_ball_tears_through_and_the_drawn_mesh_tears_with_no_cloth_lost() {
    let (sketch, id, ball) = drum(Some(Tearing { strain: 0.2 }), 30.0);
    let mut run = sketch.run();
    let (whole, torn) = (run.shape(0, id), run.shape(150, id));
    assert!(run.position(150, ball).y < -3.0 && run.soft(150, id).tears > 3);
    assert!(open_edges(&torn) > open_edges(&whole) + 6);
    assert_eq!(torn.meshes()[0].triangles.len(), whole.meshes()[0].triangles.len());
    assert_near(torn.net.points.iter().map(|point| point.mass).sum(), 1.0, 1e-4);
    assert!(run.soft(150, id).greatest_strain < 0.2 && run.soft(150, id).volume.is_none());
}

#[test]
fn the_sheet_holds_a_light_ball_and_holds_the_heavy_one_if_it_cannot_tear() {
    for (tearing, mass) in [(Some(Tearing { strain: 0.2 }), 0.3), (None, 30.0)] {
        let (sketch, id, ball) = drum(tearing, mass);
        let mut run = sketch.run();
        assert!(run.position(150, ball).y > -0.5 && run.soft(150, id).tears == 0, "{mass} kg");
    }
}

#[test]
fn rewinding_across_a_tear_gives_the_same_hash() {
    let (sketch, id, _) = drum(Some(Tearing { strain: 0.2 }), 30.0);
    let mut run = sketch.run();
    let first = (0..100).find(|&tick| run.soft(tick, id).tears > 0).unwrap();
    let mut straight = Timeline::of(&run.scene);
    let mut hash = |tick| {
        straight.seek(tick);
        straight.frame().state_hash()
    };
    let expected: Vec<_> = (0..=100).map(&mut hash).collect();
    for tick in [100, first - 1, first + 1, 0, first, 61, first - 1, 100] {
        assert_eq!(run.soft(tick, id).tears > 0, tick >= first);
        assert_eq!(run.timeline.frame().state_hash(), expected[tick as usize], "at {tick}");
    }
}

#[test]
fn a_rope_snaps_under_too_great_a_weight() {
    let mut sketch = Sketch::default();
    let weak = SoftBody { stretch: 2000.0, tearing: Some(Tearing::default()), tethers: None, ..in_vacuum() };
    let id = sketch.soft(Vec3::ZERO, Vec3::Z * -90.0, rope(2.0, 8), weak);
    let weight = sketch.body("Weight", Vec3::NEG_Y * 1.2, Shape::sphere(0.1), weighing(40.0));
    sketch.pin(id, |at| at.x < -0.999);
    sketch.mark(id, Mark::Pin(Some(weight)), |at| at.x > 0.999);
    let mut run = sketch.run();
    assert!(run.position(120, weight).y < -6.0 && run.soft(120, id).tears > 0);
}

#[test]
fn what_is_cut_off_falls_and_one_added_stick_holds_it() {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, sheet(1.0, 6), SoftPreset::Canvas);
    sketch.pin(id, |at| at.y > 0.499);
    sketch.change_marks(id, |marks, cooked_mesh| {
        let crosses = |[a, b]: &[u32; 2]| cooked_mesh.net.rest(*a).y * cooked_mesh.net.rest(*b).y < 0.0;
        marks.cut.extend(cooked_mesh.net.sticks.iter().map(|stick| stick.ends).filter(crosses));
    });
    let cut = sketch.run().shape(90, id);
    assert!(cut.bounds().min.y < -3.0 && cut.meshes()[0].triangles.len() == 40);
    sketch.mark(id, Mark::Join, |at| at.x < -0.499 && at.y.abs() > 0.499);
    assert!(sketch.run().shape(90, id).bounds().min.y > -1.7);
}
