//! Soft bodies against the level, bodies, characters, limbs and each other.

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::geometry::primitives;
use rigyard::parts::*;

use super::fixtures::*;
use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

fn verdict(sketch: &Sketch, a: ObjectId, b: ObjectId) -> String {
    let run = sketch.run();
    rigyard::analysis::explain::pair(&run.scene, run.timeline.world().collision(), a, b).verdict
}

#[test]
fn a_ball_at_thirty_metres_a_second_stays_above_a_floor_of_no_thickness_of_either_winding() {
    for (flipped, preset) in
        [false, true].into_iter().flat_map(|it| [(it, SoftPreset::Jelly), (it, SoftPreset::Rubber)])
    {
        let mut floor = grid(40.0, 8);
        floor.triangles.iter_mut().filter(|_| flipped).for_each(|corners| corners.reverse());
        let (_folder, mut sketch) = GltfSketch::of_mesh(&floor).sketch();
        let id = sketch.preset(vec3(0.1, 2.0, 0.2), Vec3::ZERO, ball(0.3), preset);
        sketch.tune(id, |it| it.velocity = Vec3::NEG_Y * 30.0);
        let mut run = sketch.run();
        let lowest = (0..=120).map(|tick| run.shape(tick, id).bounds().min.y).fold(f32::MAX, f32::min);
        assert!((0.0..0.02).contains(&lowest), "{lowest}");
        assert_near(run.soft(120, id).volume.unwrap() / run.soft(0, id).volume.unwrap(), 1.0, 0.05);
    }
}

#[test]
fn cloth_stays_on_a_slope_that_grips_and_slides_as_the_formula_says_on_one_that_does_not() {
    let slid = |friction: f32| {
        let mut sketch = Sketch::default();
        (sketch.material().static_friction, sketch.material().dynamic_friction) = (friction, friction);
        let slope = sketch.add("Slope", Vec3::ZERO, [collider(Shape::cuboid(vec3(40.0, 1.0, 40.0)))]);
        sketch.object(slope).transform.rotation = vec3(20.0, 0.0, 0.0);
        let above = Quat::from_rotation_x(20_f32.to_radians()) * Vec3::Y * 0.51;
        let id = sketch.soft(above, vec3(-70.0, 0.0, 0.0), sheet(1.0, 8), in_vacuum());
        let mut run = sketch.run();
        assert_eq!(run.soft(120, id).contacts, 64);
        run.soft(120, id).centre.distance(above)
    };
    assert!(slid(0.6) < 1e-3, "{}", slid(0.6));
    let (sin, cos) = 20_f32.to_radians().sin_cos();
    assert_near(slid(0.1), 0.5 * GRAVITY * (sin - 0.1 * cos) * 4.0, 0.1);
}

/// Drops a coarse sheet, with a face over the origin, and gives the height at which that ends.
fn height_when_draped(sketch: &mut Sketch) -> f32 {
    sketch.floor();
    let id = sketch.preset(vec3(0.03, 1.4, 0.05), FLAT, sheet(2.0, 8), SoftPreset::Canvas);
    heights_over(&sketch.run().shape(90, id), Vec3::ZERO).into_iter().fold(0.0, f32::max)
}

#[test]
fn cloth_drapes_over_every_shape() {
    let round = Round { radius: 0.4, height: 1.0 };
    let hull = Shape::Hull(Hull { points: primitives::cuboid(Vec3::ONE).positions.into() });
    let shapes = [
        cube(1.0),
        Shape::sphere(0.5),
        Shape::capsule(0.3, 1.0),
        Shape::Cylinder(round.clone()),
        Shape::Cone(round),
        hull,
    ];
    for shape in shapes {
        let mut sketch = Sketch::default();
        sketch.add("Thing", Vec3::Y * 0.5, [collider(shape.clone())]);
        let height = height_when_draped(&mut sketch);
        assert!((0.995..1.15).contains(&height), "{height} over {shape:?}");
    }
}

#[test]
fn neither_a_pole_nor_the_corner_of_a_table_slips_between_the_points() {
    let mut pole = Sketch::default();
    pole.add("Pole", Vec3::Y * 0.5, [collider(Shape::capsule(0.02, 1.0))]);
    let mut post = Sketch::default();
    post.blockout("Post", Vec3::Y * 0.5, Piece::Cylinder(Round { radius: 0.02, height: 1.0 }));
    let mut corner = Sketch::default();
    let tipped = corner.add("Table", Vec3::Y * (1.0 - 0.75_f32.sqrt()), [collider(cube(1.0))]);
    corner.object(tipped).transform.rotation =
        degrees_from_quat(Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y));
    for (name, mut sketch) in [("pole", pole), ("post", post), ("corner", corner)] {
        let height = height_when_draped(&mut sketch);
        assert!((0.995..1.1).contains(&height), "{height} over the {name}");
    }
}

#[test]
fn a_rope_hangs_over_a_bar_that_is_thinner_than_its_segments() {
    let mut sketch = Sketch::default();
    sketch.add("Bar", Vec3::ZERO, [collider(Shape::cuboid(vec3(0.02, 0.02, 2.0)))]);
    let id = sketch.preset(Vec3::Y * 0.5, Vec3::ZERO, rope(2.0, 7), SoftPreset::Rope);
    let bounds = sketch.run().shape(240, id).bounds();
    assert!(bounds.max.y > 0.0 && bounds.min.y < -0.7, "{bounds:?}");
}

#[test]
fn cloth_falls_through_what_its_layer_ignores_and_through_triggers() {
    let mut sketch = Sketch::default();
    let floor = sketch.floor();
    sketch.add("Trigger", Vec3::Y * 0.3, [trigger(Shape::cuboid(vec3(3.0, 0.2, 3.0)))]);
    let id = sketch.soft(Vec3::Y, FLAT, sheet(1.0, 4), in_vacuum());
    assert_near(sketch.run().soft(60, id).centre.y, 0.01, 1e-3);
    assert_mentions(&verdict(&sketch, floor, id), &["can collide"]);
    let layer = sketch.ghost_layer();
    sketch.edit_collider(floor, |it| it.layer = layer.clone());
    assert_mentions(&verdict(&sketch, floor, id), &["cannot collide", "layers"]);
    assert!(sketch.run().soft(60, id).centre.y < -3.0);
}

#[test]
fn a_conveyor_and_a_lift_carry_cloth() {
    let mut sketch = Sketch::default();
    let belt = sketch.floor();
    sketch.object(belt).parts.push(Part::Zone(Zone::Conveyor(Conveyor::default())));
    let route = Route { wait: 0.0, ..Route::default() };
    let lift = Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }));
    let lift = sketch.add("Lift", vec3(0.0, 1.0, 5.0), [lift, collider(Shape::cuboid(vec3(2.0, 0.1, 2.0)))]);
    let [low, high] =
        [Vec3::Y * 0.02, vec3(0.0, 1.07, 5.0)].map(|at| sketch.soft(at, FLAT, sheet(1.0, 4), in_vacuum()));
    let mut run = sketch.run();
    assert_close(run.soft(90, low).velocity, Vec3::X * 1.5, 0.01);
    assert_near(run.soft(90, high).centre.y - run.position(90, lift).y, 0.06, 2e-3);
    assert!(run.position(90, lift).y > 2.0);
}

/// A taut sheet of 2 kg with so many points to a side, and a crate of 20 kg over it.
fn hammock(points: u32, height: f32) -> (Sketch, ObjectId) {
    let mut sketch = Sketch::default();
    let id = sketch.soft(Vec3::ZERO, FLAT, sheet(2.0, points), SoftBody { mass: 2.0, ..SoftBody::default() });
    sketch.pin(id, border(2.0));
    let load = sketch.body("Crate", Vec3::Y * height, cube(0.5), weighing(20.0));
    (sketch, load)
}

#[test]
fn a_hammock_holds_a_crate_ten_times_its_mass_and_both_come_to_rest() {
    for points in [9, 11, 12, 15] {
        let (sketch, load) = hammock(points, 0.3);
        let mut run = sketch.run();
        let [before, rest] = [340, 400].map(|tick| run.position(tick, load));
        assert!((0.0..0.26).contains(&rest.y) && rest.distance(before) < 0.03, "{before}, then {rest}");
    }
}

/// Where its later bounces take it is chaotic, and may be over the edge.
#[test]
fn a_crate_dropped_on_a_hammock_bounces_lower_than_it_fell_from() {
    for points in [9, 11, 12, 15] {
        let (sketch, load) = hammock(points, 0.8);
        let mut run = sketch.run();
        let highest = (25..70).map(|tick| run.position(tick, load).y).fold(f32::MIN, f32::max);
        assert!((0.3..0.8).contains(&highest), "{highest} m with {points} points");
    }
}

#[test]
fn a_jelly_that_hits_a_crate_shares_its_momentum() {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::NEG_X, Vec3::ZERO, block(0.5), SoftPreset::Jelly);
    sketch.tune(id, |it| (it.velocity, it.gravity_factor, it.air) = (Vec3::X * 2.0, 0.0, 0.0));
    let mass = sketch.scene().soft(id).unwrap().settings().mass;
    let target =
        sketch.body("Crate", Vec3::ZERO, cube(0.7), Dynamics { mass: Some(mass), ..drifting(Vec3::ZERO) });
    let mut run = sketch.run();
    let (soft, rigid) = (run.soft(90, id).velocity, run.at(90, target).velocity);
    assert_close(soft + rigid, Vec3::X * 2.0, 0.04);
    assert!((0.98..2.02).contains(&rigid.x), "{rigid}");
}

#[test]
fn a_heavy_jelly_never_presses_a_light_body_through_a_floor_of_no_thickness() {
    let plank = Shape::cuboid(vec3(1.0, 0.05, 1.0));
    for (shape, rest, mass) in
        [(Shape::sphere(0.1), 0.1, 0.5), (cube(0.2), 0.1, 1.0), (cube(0.6), 0.3, 20.0), (plank, 0.025, 3.0)]
    {
        // At rest, and then in the air when the jelly comes.
        for (gap, gravity_factor, sinks) in [(0.0, 1.0, 0.04), (0.3, 0.0, rest * 0.9)] {
            let (_folder, mut sketch) = GltfSketch::of_mesh(&grid(60.0, 3)).sketch();
            let id = sketch.body(
                "Thing",
                Vec3::Y * (rest + gap),
                shape.clone(),
                Dynamics { gravity_factor, ..weighing(mass) },
            );
            sketch.preset(Vec3::Y * 2.2, Vec3::ZERO, block(0.7), SoftPreset::Jelly);
            let track = sketch.run().track(0..=90, id);
            let (lowest, spin) =
                (-most(&track, |it| -it.pose.translation.y), most(&track, |it| it.spin.length()));
            assert!(lowest > (rest - sinks).max(rest * 0.1), "{shape:?} from {gap} sank to {lowest}");
            assert!(spin < 100.0, "{shape:?} from {gap} spun at {spin} rad/s");
        }
    }
}

#[test]
fn a_character_parts_a_curtain_and_is_never_pierced() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let route =
        Patrol { waypoints: vec![Vec3::Z * 5.0], pace: 0.4, repeat: Repeat::Once, ..Patrol::default() };
    let character = Character { route: Some(route), ..Character::default() };
    let half = character.shape.half_size();
    let walker = sketch.add("Walker", Vec3::NEG_Z * 1.5, [Part::Character(character)]);
    let id = sketch.preset(Vec3::Y * 1.3, Vec3::ZERO, sheet(2.0, 14), SoftPreset::Canvas);
    sketch.pin(id, |at| at.y > 0.999);
    let (mut run, mut farthest) = (sketch.run(), 0.0_f32);
    for tick in 0..300 {
        let feet = run.position(tick, walker);
        for point in run.shape(tick, id).points() {
            let core = feet.with_y(point.y.clamp(feet.y + half.x, feet.y + half.y * 2.0 - half.x));
            assert!(point.distance(core) > half.x - 0.01, "{point} at {tick}");
            farthest = farthest.max(point.z);
        }
    }
    assert!(farthest > 1.0 && run.soft(420, id).centre.z.abs() < 0.3, "{farthest}");
}

#[test]
fn cloth_hangs_over_the_link_of_a_limb() {
    let mut sketch = Sketch::default();
    let joints = [Vec3::NEG_X, vec3(1.0, 0.0, 0.0), vec3(1.0, 0.0, 1.5)];
    let chain = sketch.chain("Bone", &joints);
    sketch.limb("Arm", &chain, joints[2]);
    let id = sketch.preset(Vec3::Y * 0.4, FLAT, sheet(1.2, 8), SoftPreset::Canvas);
    let bounds = sketch.run().shape(150, id).bounds();
    assert!(bounds.max.y > 0.0 && bounds.min.y < -0.25, "{bounds:?}");
}

#[test]
fn two_soft_bodies_meet_only_if_both_are_set_to() {
    for (meet, expected) in [([true, true], true), ([true, false], false)] {
        let mut sketch = Sketch::default();
        let net =
            sketch.soft(Vec3::ZERO, FLAT, sheet(2.0, 10), SoftBody { mass: 4.0, ..SoftBody::default() });
        sketch.pin(net, border(2.0));
        let jelly = sketch.preset(Vec3::Y, Vec3::ZERO, ball(0.25), SoftPreset::Jelly);
        [net, jelly].into_iter().zip(meet).for_each(|(id, on)| sketch.tune(id, |it| it.soft_collision = on));
        assert_eq!(sketch.run().soft(180, jelly).centre.y > -0.2, expected);
        assert_eq!(verdict(&sketch, net, jelly).contains("soft collision"), !expected);
    }
}

#[test]
fn with_self_collision_a_fold_lies_on_the_layer_below_it() {
    let lowest = |self_collision| {
        let mut sketch = Sketch::default();
        let limp = SoftBody { self_collision, bend: 0.0, tethers: None, ..SoftBody::default() };
        let id = sketch.soft(Vec3::ZERO, FLAT, sheet(2.0, 15), limp);
        // One half is a held table. The other starts folded back above it, as a wedge.
        sketch.pin(id, |at| at.y < 0.01);
        sketch.change_marks(id, |marks, cooked_mesh| {
            let folded = cooked_mesh.net.points.iter().filter(|it| it.rest.y > 0.01);
            marks.pose.extend(folded.map(|it| (it.source, vec3(0.0, -1.8, 0.6) * it.rest.y)));
        });
        let shape = sketch.run().shape(90, id);
        let inner =
            shape.net.points.iter().filter(|it| it.rest.y > 0.2 && it.rest.y < 0.9 && it.rest.x.abs() < 0.9);
        inner.map(|it| shape.point(it.source).y).fold(f32::MAX, f32::min)
    };
    assert!(lowest(true) > 0.005 && lowest(false) < -0.3, "{} {}", lowest(true), lowest(false));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn nothing_thrown_about_a_closed_room_gets_out(
        velocity in prop::array::uniform3(-25.0_f32..25.0),
        preset in prop::sample::select(SoftPreset::ALL.to_vec()),
        piece in prop::sample::select(vec![ball(0.3), block(0.5), sheet(1.0, 8), rope(1.5, 10)]),
    ) {
        let mut sketch = Sketch::default();
        let (_folder, room) = GltfSketch::of_mesh(&primitives::cuboid(Vec3::splat(3.0))).sketch();
        sketch.project = room.project;
        let id = sketch.preset(Vec3::ZERO, vec3(20.0, 30.0, 0.0), piece, preset);
        sketch.tune(id, |it| it.velocity = velocity.into());
        let mut run = sketch.run();
        for tick in 0..60 {
            prop_assert!(run.shape(tick, id).points().all(|point| point.abs().max_element() < 1.5), "at {tick}");
        }
        prop_assert_eq!(run.soft(60, id).status, rigyard::physics::Status::Awake);
    }
}

#[test]
fn a_sheet_that_starts_through_a_wall_is_a_problem_and_one_that_only_touches_it_is_not() {
    for (near_side, is_caught) in [(0.6, true), (1.0, false), (1.2, false)] {
        let mut sketch = Sketch::default();
        sketch.add("Wall", Vec3::X * (near_side + 1.0), [collider(Shape::cuboid(vec3(2.0, 4.0, 1.0)))]);
        sketch.soft(Vec3::ZERO, Vec3::ZERO, sheet(2.0, 9), SoftBody::default());
        let problems = crate::problems::problems_of(&mut sketch.run(), 0);
        assert_eq!(
            problems.iter().any(|it| it.text.contains("partly in \"Wall\"")),
            is_caught,
            "{near_side}"
        );
    }
}

#[test]
fn cloth_that_a_press_swallows_is_a_problem_and_cloth_that_it_only_pins_is_not() {
    let problems = |depth: f32| {
        let mut sketch = Sketch::default();
        sketch.floor();
        sketch.preset(Vec3::Y * 0.01, FLAT, sheet(1.0, 6), SoftPreset::Canvas);
        let route =
            Route { waypoints: vec![Vec3::NEG_Y * (0.2 + depth)], repeat: Repeat::Once, ..Route::default() };
        let moving =
            Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }));
        sketch.add("Press", Vec3::Y * 1.2, [moving, collider(cube(2.0))]);
        crate::problems::problems_of(&mut sketch.run(), 150)
    };
    assert_eq!(problems(-0.02), []);
    assert_mentions(&problems(0.3)[0].text, &["\"Soft\" was stuck inside \"Press\""]);
}
