//! Bounce and friction, and how two materials combine.

use super::*;

#[test]
fn a_ball_rebounds_to_the_square_of_its_bounce() {
    for (height, bounce) in
        [(2.0, 0.8), (1.93, 0.8), (2.06, 0.8), (1.0, 0.8), (5.0, 0.8), (2.0, 0.5), (2.0, 1.0)]
    {
        let mut sketch = Sketch::default();
        sketch.material().bounce = bounce;
        sketch.floor();
        let ball = sketch.body("Ball", Vec3::Y * (height + 0.25), Shape::sphere(0.25), weighing(1.0));
        let track = sketch.run().track(0..=150, ball);
        let rising = track.iter().position(|state| state.velocity.y > 0.0).unwrap();
        let expected = height * bounce * bounce;
        assert_near(
            most(&track[rising..], |state| state.pose.translation.y) - 0.25,
            expected,
            expected * 0.05,
        );
    }
}

#[test]
fn a_resting_box_does_not_bounce_however_bouncy() {
    let mut sketch = Sketch::default();
    sketch.material().bounce = 1.0;
    sketch.floor();
    let block = sketch.body("Box", Vec3::Y * 0.5, cube(1.0), Dynamics { can_sleep: false, ..weighing(5.0) });
    let track = sketch.run().track(0..=300, block);
    assert!(most(&track, |state| (state.pose.translation.y - 0.5).abs()) < 0.001);
    assert!(most(&track[10..], |state| state.velocity.length()) < 0.001);
}

#[test]
fn a_box_slides_down_a_slope_as_its_friction_says() {
    assert_near(sliding(20.0, 0.2), 1.51, 0.005);
    for (degrees, friction) in [(20.0, 0.2), (10.0, 0.0), (40.0, 0.6)] {
        let (mut sketch, [_, block]) = on_slope(degrees);
        *sketch.material() = gripping(friction, friction);
        assert_near(sketch.run().acceleration(30, 90, block).length(), sliding(degrees, friction), 0.01);
    }
}

#[test]
fn static_friction_holds_and_dynamic_friction_takes_over() {
    assert_near(sliding(28.0, 0.2), 2.87, 0.005);
    for tick_rate in [30, 60, 240] {
        let run = |degrees| {
            let (mut sketch, [_, block]) = on_slope(degrees);
            *sketch.material() = gripping(0.5, 0.2);
            sketch.project.settings.tick_rate = tick_rate;
            (sketch.run(), block)
        };
        let (mut held, block) = run(25.0);
        assert_close(held.position(3 * tick_rate, block), held.position(0, block), 0.002);
        let (mut slid, block) = run(28.0);
        assert_near(slid.acceleration(tick_rate, 2 * tick_rate, block).length(), sliding(28.0, 0.2), 0.02);
    }
}

#[test]
fn frictions_combine_by_the_mode_that_the_priority_picks() {
    use Combine::*;
    // Frictions of 0.1 and 0.6: what Unity's rule and glTF's come to.
    let table = [
        (Any, Any, 0.35, 0.35),
        (Any, Multiply, 0.06, 0.06),
        (Maximum, Any, 0.6, 0.6),
        (Minimum, Average, 0.1, 0.35),
        (Average, Maximum, 0.6, 0.35),
        (Average, Multiply, 0.06, 0.35),
        (Minimum, Maximum, 0.6, 0.1),
        (Multiply, Minimum, 0.06, 0.1),
        (Multiply, Maximum, 0.6, 0.6),
    ];
    for (low, high, unity, gltf) in table {
        for (priority, friction) in [(CombinePriority::Unity, unity), (CombinePriority::Gltf, gltf)] {
            let (mut sketch, [slope, block]) = on_slope(40.0);
            sketch.project.settings.combine_priority = priority;
            sketch.make_of(slope, Material { friction_combine: low, ..gripping(0.1, 0.1) });
            sketch.make_of(block, Material { friction_combine: high, ..gripping(0.6, 0.6) });
            assert_near(sketch.run().acceleration(10, 40, block).length(), sliding(40.0, friction), 0.02);
        }
    }
}

#[test]
fn bounces_combine_by_the_mode_that_the_priority_picks() {
    use Combine::*;
    // Bounces of 0.4 and 0.8.
    for (low, high, unity, gltf) in
        [(Any, Any, 0.6, 0.6), (Minimum, Maximum, 0.8, 0.4), (Average, Multiply, 0.32, 0.6)]
    {
        for (priority, bounce) in [(CombinePriority::Unity, unity), (CombinePriority::Gltf, gltf)] {
            let mut sketch = Sketch::default();
            sketch.project.settings.combine_priority = priority;
            let floor = sketch.floor();
            let ball = sketch.body("Ball", Vec3::Y, Shape::sphere(0.25), drifting(Vec3::NEG_Y * 4.0));
            sketch.make_of(floor, Material { bounce: 0.4, bounce_combine: low, ..Material::default() });
            sketch.make_of(ball, Material { bounce: 0.8, bounce_combine: high, ..Material::default() });
            assert_near(sketch.run().at(30, ball).velocity.y, 4.0 * bounce, 0.04);
        }
    }
}
