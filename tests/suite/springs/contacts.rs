//! What springs meet: the level, their wearer, and spring colliders.

use glam::vec3;

use super::*;

fn limp(contact: SpringContact) -> SpringChain {
    SpringChain { stiffness: 0.0, damping: 0.0, drag: 4.0, sag: 1.0, contact, ..SpringChain::default() }
}

fn spring_collider(shape: SpringShape) -> Part {
    Part::SpringCollider(SpringCollider { shape, ..SpringCollider::default() })
}

#[test]
fn a_whole_link_rests_on_a_thin_bar_that_its_tail_would_miss() {
    let rod = SpringCapsule { radius: 0.01, tail: Vec3::Z * 2.0, inside: false };
    let along_z = Collider { rotation: Vec3::X * 90.0, ..Collider::of(Shape::capsule(0.01, 4.0)) };
    let bars = [
        (spring_collider(SpringShape::Capsule(rod)), true),
        (Part::Collider(along_z.clone()), true),
        (Part::Collider(along_z.clone()), false),
        (
            Part::Collider(Collider {
                shape: Shape::Cylinder(Round { radius: 0.01, height: 4.0 }),
                ..along_z
            }),
            true,
        ),
    ];
    for (bar, is_worn) in bars {
        for contact in [SpringContact::Links, SpringContact::Tails] {
            let mut sketch = Sketch::default();
            let cart = sketch.cart(Vec3::X, 0.001);
            let root = sketch.spring("Bone", &[Vec3::ZERO, Vec3::X], limp(contact));
            let bar = sketch.add("Bar", vec3(0.5, -0.2, -1.0), [bar.clone()]);
            if is_worn {
                [root, bar].into_iter().for_each(|it| sketch.hang(it, cart));
            }
            let span = sketch.run().span(240, "Bone 0", "Bone 1");
            // It is tangent to a circle of both radii.
            let tangent = 0.2_f32.atan2(0.5) - (0.03 / 0.2_f32.hypot(0.5)).asin();
            let wanted = if contact == SpringContact::Links { tangent } else { 90.0_f32.to_radians() };
            assert_near((-span.y).atan2(span.x), wanted, 0.005);
        }
    }
}

#[test]
fn it_lies_still_on_a_floor_of_any_make_and_does_not_fall_through_at_speed() {
    let (_folder, mesh) = crate::gltf_files::GltfSketch::of_mesh(&crate::gltf_files::grid(4.0, 12)).sketch();
    let mut slab = Sketch::default();
    slab.floor();
    for mut sketch in [mesh, slab] {
        sketch.project.settings.tick_rate = 30;
        let heavy = SpringChain { gravity: 30.0, ..limp(SpringContact::Links) };
        let root = sketch.spring("Bone", &line(Vec3::Y * 0.4, vec3(1.2, 0.4, 0.1), 6), heavy);
        let mut run = sketch.run();
        for tick in 0..150 {
            (1..=6).for_each(|nth| {
                assert!(run.joint(tick, &format!("Bone {nth}")).y > 0.018, "{nth} at {tick}")
            });
        }
        assert_near(run.joint(150, "Bone 6").y, 0.02, 5e-4);
        assert_close(run.joint(150, "Bone 6"), run.joint(151, "Bone 6"), 1e-3);
        assert_near(run.spring(151, root).depth, 0.0, 1e-3);
    }
}

#[test]
fn a_moving_body_sweeps_it_aside_unless_layers_or_its_setting_say_not() {
    for (level, is_ghost, is_moved) in [(true, false, true), (false, false, false), (true, true, false)] {
        let mut sketch = Sketch::default();
        let cart = sketch.cart(Vec3::X, 4.0);
        sketch.object(cart).parts.push(collider(cube(0.4)));
        let layer = if is_ghost { sketch.ghost_layer() } else { LayerName::default() };
        let chain = SpringChain { level, layer, ..SpringChain::default() };
        sketch.spring("Bone", &line(vec3(1.0, 0.5, 0.0), vec3(1.0, -0.1, 0.0), 3), chain);
        let tip = sketch.run().joint(120, "Bone 3");
        assert_eq!(tip.x > 1.219 || tip.y > 0.219, is_moved, "{tip}");
    }
}

#[test]
fn it_meets_its_characters_bone_colliders_and_never_the_characters_shape() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let hero = sketch.add("Hero", Vec3::ZERO, [Part::Character(Character::default())]);
    let free = sketch.spring("Free", &[Vec3::Y * 1.5, vec3(0.2, 1.5, 0.0)], limp(SpringContact::Links));
    let held = sketch.spring("Held", &[Vec3::Y, vec3(0.2, 1.0, 0.0)], limp(SpringContact::Links));
    let hip = sketch.add("Hip", vec3(0.1, 0.9, 0.0), [collider(Shape::sphere(0.08))]);
    [free, held, hip].into_iter().for_each(|it| sketch.hang(it, hero));
    let mut run = sketch.run();
    assert_close(run.span(240, "Free 0", "Free 1"), Vec3::NEG_Y * 0.2, 1e-3);
    assert_close(run.span(240, "Held 0", "Held 1"), Vec3::X * 0.2, 1e-3);
}

#[test]
fn planes_and_inside_shapes_hold_it_and_only_the_chains_that_they_name() {
    let shapes = [
        (SpringShape::Plane(SpringPlane { normal: Vec3::Y }), Vec3::NEG_Y * 0.52, -0.5),
        // Two balls of radius 1, whose centres are 1 apart, meet half way.
        (SpringShape::Sphere(SpringSphere { radius: 1.02, inside: true }), Vec3::Y * 0.4, 0.2),
    ];
    for (shape, at, height) in shapes {
        let mut sketch = Sketch::default();
        let start = vec3(0.6, 0.8, 0.0);
        let named = sketch.spring("Named", &[Vec3::ZERO, start], limp(SpringContact::Links));
        sketch.spring("Other", &[Vec3::ZERO, start], limp(SpringContact::Links));
        sketch.add(
            "Shape",
            at,
            [Part::SpringCollider(SpringCollider { shape, offset: Vec3::ZERO, only: vec![named] })],
        );
        let mut run = sketch.run();
        assert_near(run.joint(300, "Named 1").y, height, 1e-3);
        assert_near(run.joint(300, "Other 1").y, -1.0, 1e-3);
    }
}

#[test]
fn what_was_modelled_inside_its_wearer_stays_or_is_eased_out() {
    for keep_overlap in [true, false] {
        let mut sketch = Sketch::default();
        let head = sketch.add("Head", Vec3::ZERO, [spring_collider(SpringShape::default())]);
        let chain = SpringChain { keep_overlap, ..SpringChain::default() };
        let root = sketch.spring("Bone", &line(vec3(0.05, 0.13, 0.0), vec3(0.08, -0.17, 0.0), 2), chain);
        sketch.hang(root, head);
        let mut run = sketch.run();
        if keep_overlap {
            assert_near(run.spring(90, root).offset, 0.0, 1e-4);
        } else {
            assert!(run.joint(90, "Bone 1").length() > 0.119);
            assert!((0..90).all(|tick| run.spring(tick, root).swing < 60.0));
        }
    }
}

#[test]
fn a_tied_panel_catches_a_knee_that_passes_between_loose_chains() {
    for is_tied in [true, false] {
        let mut sketch = Sketch::default();
        let hips = sketch.add("Hips", Vec3::ZERO, []);
        let mut chain = |name, x: f32, tie| {
            let root = sketch.spring(
                name,
                &line(vec3(x, 0.0, 0.2), vec3(x, -0.6, 0.2), 2),
                SpringChain { tie, ..Default::default() },
            );
            sketch.hang(root, hips);
            root
        };
        let right = chain("Right", -0.15, None);
        chain("Left", 0.15, is_tied.then_some(right));
        let knee = sketch.cart(Vec3::Z * 0.35, 3.0);
        let ball = SpringShape::Sphere(SpringSphere { radius: 0.05, inside: false });
        let ball = SpringCollider { shape: ball, offset: Vec3::NEG_Y * 0.2, only: Vec::new() };
        sketch.object(knee).parts.push(Part::SpringCollider(ball));
        sketch.hang(knee, hips);
        let mut run = sketch.run();
        let span = run.span(120, "Left 0", "Left 1");
        let tangent = 0.15_f32.atan2(0.2) + (0.07_f32 / 0.25).asin();
        assert_near(span.z.atan2(-span.y), if is_tied { tangent } else { 0.0 }, 0.01);
    }
}

#[test]
fn a_tie_keeps_two_chains_within_its_stretch() {
    let mut sketch = Sketch::default();
    let mut chain = |name, x: f32, tie| {
        let pull = Some(SpringPull { direction: Vec3::X * x });
        let chain = SpringChain { tie, pull, stretch: 0.5, ..limp(SpringContact::Links) };
        sketch.spring(name, &[Vec3::X * x, vec3(x, -0.5, 0.0)], chain)
    };
    let right = chain("Right", -0.1, None);
    chain("Left", 0.1, Some(right));
    assert_near(sketch.run().span(120, "Right 1", "Left 1").length(), 0.3, 1e-3);
}

#[test]
fn a_collider_on_a_spring_bone_goes_where_that_swings() {
    let mut sketch = Sketch::default();
    let cart = sketch.cart(Vec3::X, 0.001);
    let root = sketch.spring("Bone", &[Vec3::ZERO, Vec3::X], limp(SpringContact::Links));
    sketch.hang(root, cart);
    sketch.give("Bone 1", collider(Shape::sphere(0.1)));
    let mut run = sketch.run();
    for tick in [20, 240] {
        let state = run.at(tick, root);
        assert_close(state.pose * Vec3::X, run.joint(tick, "Bone 1"), 1e-4);
    }
    assert_close(run.span(240, "Bone 0", "Bone 1"), Vec3::NEG_Y, 2e-3);
    assert!(run.at(240, root).spin.length() < 0.02);
}
