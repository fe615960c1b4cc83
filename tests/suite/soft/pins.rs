//! Pins, tethers and the hand.

use glam::{Vec2, Vec3, vec3};
use proptest::prelude::*;
use rigyard::editor::Edit;
use rigyard::editor::softs::Mark;
use rigyard::parts::*;

use super::fixtures::*;
use crate::rigs::fixtures::{playing, robot_arm};
use crate::support::*;

#[test]
fn tethers_keep_stretchy_cloth_to_its_length() {
    let length = |tethers| {
        let mut sketch = Sketch::default();
        let stretchy = SoftBody { stretch: 10.0, shear: 0.0, bend: 0.0, drag: 4.0, tethers, ..in_vacuum() };
        let id = sketch.soft(Vec3::ZERO, Vec3::ZERO, sheet(1.0, 6), stretchy);
        sketch.pin(id, |at| at.y > 0.499);
        sketch.run().shape(180, id).bounds().size().y
    };
    assert!(length(None) > 1.3);
    assert_near(length(Some(Tethers { slack: 0.0 })), 1.0, 0.002);
    assert_near(length(Some(Tethers { slack: 0.1 })), 1.1, 0.002);
}

#[test]
fn a_weight_on_a_rope_swings_with_a_pendulum_s_period() {
    let mut sketch = Sketch::default();
    let tilt = glam::Quat::from_rotation_z(-80_f32.to_radians());
    let id = sketch.preset(tilt * Vec3::X, vec3(0.0, 0.0, -80.0), rope(2.0, 8), SoftPreset::Rope);
    let weight = sketch.body("Weight", tilt * Vec3::X * 2.0, Shape::sphere(0.05), weighing(5.0));
    let layer = sketch.ghost_layer();
    sketch.edit_collider(weight, |it| it.layer = layer.clone());
    sketch.pin(id, |at| at.x < -0.999);
    sketch.mark(id, Mark::Pin(Some(weight)), |at| at.x > 0.999);
    let track = sketch.run().track(0..=400, weight);
    assert!(most(&track, |it| it.pose.translation.length()) < 2.03);
    let crosses =
        |tick: &usize| track[tick - 1].pose.translation.x > 0.0 && track[*tick].pose.translation.x <= 0.0;
    let crossings: Vec<_> = (1..track.len()).filter(crosses).collect();
    assert_near(
        (crossings[1] - crossings[0]) as f32 / 60.0,
        std::f32::consts::TAU * (2.0 / GRAVITY).sqrt(),
        0.06,
    );
}

#[test]
fn cloth_that_is_pinned_to_a_bone_goes_with_the_clip() {
    let mut sketch = robot_arm();
    sketch.animate(playing("Pick and place"));
    let finger = sketch.id("Finger 1");
    let at: Vec3 = sketch.scene().node(finger).unwrap().world_from_object.translation.into();
    let id = sketch.preset(at + Vec3::X * 0.25, Vec3::ZERO, rope(0.5, 4), SoftPreset::Rope);
    sketch.mark(id, Mark::Pin(Some(finger)), |at| at.x < -0.249);
    let mut run = sketch.run();
    for tick in [0, 60, 150, 300] {
        assert_close(run.shape(tick, id).point(0), run.joint(tick, "Finger 1"), 1e-3);
    }
    assert!(run.joint(0, "Finger 1").distance(run.joint(60, "Finger 1")) > 0.1);
}

#[test]
fn a_cape_goes_through_a_teleport_and_falls_to_the_world_when_its_wearer_is_deleted() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let wearer = sketch.add("Wearer", Vec3::ZERO, [Part::Character(Character::default())]);
    let id = sketch.preset(vec3(0.0, 1.0, -0.5), Vec3::ZERO, sheet(1.0, 6), SoftPreset::Silk);
    sketch.mark(id, Mark::Pin(Some(wearer)), top_corners(1.0));
    sketch.input(10, wearer, Input::Teleport(Teleport::to(Vec3::X * 50.0)));
    let after = sketch.run().soft(12, id);
    assert!((after.centre.x - 50.0).abs() < 0.05 && after.velocity.length() < 1.0, "{after:?}");
    sketch.edit(Edit::Delete(vec![wearer]));
    assert_close(sketch.run().soft(60, id).centre, vec3(0.0, 1.0, -0.5), 0.1);
}

#[test]
fn the_hand_lifts_cloth_by_a_corner_and_that_point_s_velocity_is_measured() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let id = sketch.preset(Vec3::Y * 0.01, FLAT, sheet(1.0, 8), SoftPreset::Canvas);
    sketch.mark(id, Mark::Watch, |at| at.x.max(at.y) < -0.499);
    let targets = (0..120).map(|tick| vec3(-0.5, tick as f32 / 60.0, 0.5)).collect();
    sketch.input(0, id, Input::Grab(Grab { point: vec3(-0.5, -0.5, 0.0), targets }));
    let mut run = sketch.run();
    assert_close(run.shape(120, id).point(0), vec3(-0.5, 1.95, 0.5), 0.1);
    assert_close(run.soft(120, id).watched.unwrap(), Vec3::Y, 0.2);
    assert!(run.shape(300, id).bounds().max.y < 0.4);
}

/// The greatest strain in each tick of a cape whose wearer sets off at once, runs for 1.5 s, and stops dead.
pub fn cape_strains(tick_rate: u32, speed: f32, direction: Vec2, mass: f32, rows: u32) -> Vec<f32> {
    let mut sketch = Sketch::default();
    sketch.project.settings.tick_rate = tick_rate;
    sketch.add("Floor", Vec3::NEG_Y * 0.5, [collider(Shape::cuboid(vec3(1000.0, 1.0, 1000.0)))]);
    let wearer =
        sketch.add("Wearer", Vec3::ZERO, [Part::Character(Character { speed, ..Character::default() })]);
    let body = sketch.add("Body", Vec3::Y * 0.9, [collider(Shape::capsule(0.3, 1.8))]);
    sketch.object(body).parent = Some(wearer);
    let piece = Piece::Sheet(SheetNet { width: 0.6, height: 1.0, columns: rows * 3 / 4, rows });
    let id = sketch.soft(vec3(0.0, 1.0, -0.35), Vec3::ZERO, piece, SoftBody { mass, ..SoftBody::default() });
    sketch.mark(id, Mark::Pin(Some(wearer)), |at| at.y > 0.499);
    let mut drive = Drive::default();
    drive.hold(Steer { direction, ..Steer::default() }, tick_rate * 3 / 2);
    sketch.input(tick_rate / 2, wearer, Input::Drive(drive));
    let mut run = sketch.run();
    (0..=tick_rate * 5 / 2).map(|tick| run.soft(tick, id).greatest_strain).collect()
}

#[test]
fn a_cape_keeps_its_length_at_sixty_metres_a_second_and_through_the_stop() {
    let greatest = cape_strains(60, 60.0, Vec2::Y, 0.5, 13).into_iter().fold(0.0, f32::max);
    assert!(greatest < 0.1, "{greatest}");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn any_cape_keeps_its_length_on_fast_pins(
        tick_rate in prop::sample::select(&[30, 60, 120][..]),
        (speed, radians) in (10.0_f32..60.0, -1.5_f32..1.5),
        (mass, rows) in (0.15_f32..2.0, 8_u32..16),
    ) {
        let strains = cape_strains(tick_rate, speed, Vec2::from_angle(radians).perp(), mass, rows);
        let greatest = strains[..=2 * tick_rate as usize].iter().fold(0.0, |most, it| it.max(most));
        prop_assert!(greatest < 0.1, "{}", greatest);
    }
}
