//! A teleport or a disable takes along what is joined.

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::parts::*;
use rigyard::physics::Status;

use super::fixtures::*;
use crate::problems::problems_of;
use crate::support::*;

fn teleport(to: Vec3) -> Input {
    Input::Teleport(Teleport::to(to))
}

fn welded_pair() -> (Sketch, [ObjectId; 2]) {
    let mut sketch = Sketch::default();
    sketch.project.settings.gravity = Vec3::ZERO;
    let pair = [0.0, 1.0].map(|z| sketch.body("Body", Vec3::Z * z, cube(0.5), massed(10.0)));
    sketch.join(pair[1], Some(pair[0]), Vec3::ZERO, JointKind::Fixed);
    (sketch, pair)
}

#[test]
fn a_welded_part_goes_with_its_body_awake_or_asleep() {
    for tick in [10, 100] {
        let (mut sketch, [body, part]) = welded_pair();
        sketch.input(tick, body, teleport(Vec3::X * 20.0));
        let mut run = sketch.run();
        assert!(run.at(tick + 1, part).teleported);
        assert_close(run.position(120, body), Vec3::X * 20.0, 1e-4);
        assert_close(run.position(120, part), vec3(20.0, 0.0, 1.0), 1e-4);
    }
}

#[test]
fn of_two_teleports_that_would_tear_a_joint_the_later_has_its_way() {
    let (mut sketch, [body, part]) = welded_pair();
    sketch.input(10, body, teleport(Vec3::X * 20.0));
    sketch.input(10, part, teleport(Vec3::Y * 5.0));
    assert_close(sketch.run().position(20, body), vec3(0.0, 5.0, -1.0), 1e-4);
}

#[test]
fn each_body_of_an_assembly_can_be_placed_in_one_tick() {
    let (mut sketch, [body, part]) = welded_pair();
    sketch.object(part).parts.pop();
    sketch.join(part, Some(body), Vec3::ZERO, ball());
    sketch.input(10, body, teleport(Vec3::X * 20.0));
    let turned = Some(Turned { rotation: Vec3::Y * 40.0 });
    sketch.input(10, part, Input::Teleport(Teleport { to: vec3(20.0, 0.0, 1.0), turned }));
    let mut run = sketch.run();
    assert_close(run.at(20, body).pose * Vec3::Z, vec3(20.0, 0.0, 1.0), 1e-4);
    assert_near(run.at(20, part).pose.rotation.angle_between(Quat::IDENTITY).to_degrees(), 40.0, 0.1);
}

#[test]
fn what_hangs_from_a_kinematic_body_or_a_character_goes_and_is_disabled_with_it() {
    let holders = [
        vec![Part::Body(Body::Kinematic(Kinematics::default()))],
        vec![Part::Character(Character::default())],
    ];
    for parts in holders {
        let mut sketch = Sketch::default();
        sketch.floor();
        let holder = sketch.add("Holder", Vec3::ZERO, parts);
        let load = Chain { links: 3, top: vec3(1.0, 1.5, 0.0), ..Chain::default() }
            .add(&mut sketch, Some(holder))[2];
        sketch.input(10, holder, teleport(Vec3::Z * 30.0));
        sketch.input(20, holder, Input::Disable);
        sketch.input(30, holder, teleport(Vec3::Z * 60.0));
        sketch.input(40, holder, Input::Enable);
        let mut run = sketch.run();
        assert_close(run.position(11, load), vec3(1.0, 1.0, 30.0), 0.03);
        assert_eq!(run.at(25, load).status, Status::Disabled);
        assert_close(run.position(90, load), vec3(1.0, 1.0, 60.0), 0.03);
        assert_ne!(run.at(90, load).status, Status::Disabled);
        run.assert_no_incident();
    }
}

#[test]
fn a_disabled_ragdoll_waits_whole_and_goes_on_whole() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let hips = ragdoll(&mut sketch, Vec3::Y * 3.0, Vec3::X);
    let hand = sketch.project.objects.last().unwrap().id;
    sketch.input(10, hand, Input::Disable);
    sketch.input(50, hips, Input::Enable);
    let mut run = sketch.run();
    assert_eq!(run.position(10, hips), run.position(50, hips));
    assert!(run.timeline.frame().bodies.iter().all(|body| body.status == Status::Disabled));
    assert!(run.widest_gap(120) < 0.01 && run.position(120, hand).y < 1.5);
}

#[test]
fn a_chain_that_is_enabled_brings_back_the_hook_that_it_hangs_from() {
    let mut sketch = Sketch::default();
    let hook = sketch.add("Hook", Vec3::ZERO, [Part::Body(Body::Kinematic(Kinematics::default()))]);
    let load = Chain { links: 2, ..Chain::default() }.add(&mut sketch, Some(hook))[1];
    sketch.input(5, hook, Input::Disable);
    sketch.input(10, load, Input::Enable);
    let mut run = sketch.run();
    assert_ne!(run.at(60, hook).status, Status::Disabled);
    assert_near(run.position(60, load).y, -0.3, 0.005);
}

#[test]
fn what_is_tied_to_the_level_is_teleported_only_as_far_as_its_joint_lets_it() {
    let mut sketch = Sketch::default();
    let drawer = sketch.body("Drawer", Vec3::ZERO, cube(0.5), massed(1.0));
    sketch.join(drawer, None, Vec3::ZERO, JointKind::Slider(Slider::default()));
    sketch.input(5, drawer, teleport(Vec3::X * 3.0));
    sketch.input(20, drawer, teleport(Vec3::splat(9.0)));
    let mut run = sketch.run();
    assert_eq!(problems_of(&mut run, 15), []);
    assert_close(run.position(40, drawer), Vec3::X * 3.0, 1e-3);
    assert_mentions(&problems_of(&mut run, 40)[0].text, &["\"Drawer\" was not teleported at tick 21"]);
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_tumbling_chain_goes_on_after_any_teleport_as_it_would_have(
        to in [-30.0..30.0_f32, -30.0..30.0, -30.0..30.0], rotation in [-180.0..180.0_f32, -80.0..80.0, -180.0..180.0],
        which in 0..4_usize,
    ) {
        let mut sketch = Sketch::default();
        sketch.project.settings.gravity = Vec3::ZERO;
        let links = Chain { links: 4, ratio: 5.0, ..Chain::default() }.add(&mut sketch, None);
        sketch.object(links[0]).parts = vec![dynamic(Dynamics { velocity: Vec3::X, ..massed(1.0) }), collider(cube(0.1))];
        let mut plain = sketch.run();
        let turned = Some(Turned { rotation: rotation.into() });
        sketch.input(20, links[which], Input::Teleport(Teleport { to: to.into(), turned }));
        let mut run = sketch.run();
        prop_assert!(run.widest_gap(40) < 0.003);
        assert_close(run.position(21, links[which]), to.into(), 0.03);
        let shape = |run: &mut Run| run.at(21, links[0]).pose.inv_mul(&run.at(21, links[3]).pose).translation;
        assert_close(shape(&mut run), shape(&mut plain), 0.003);
    }
}
