//! Rays, sweeps, overlaps, distances and probes, against distances worked out by hand.

use glam::{Vec2, Vec3, vec2, vec3};
use parry3d::shape::Ball;
use proptest::prelude::*;
use rigyard::geometry::Pose;
use rigyard::parts::*;
use rigyard::physics::collision::Placed;
use rigyard::physics::{ColliderIndex, CollisionWorld, Filter, Reading};
use rigyard::project::ProjectFile;
use rigyard::{QueryFilter, QueryShape, Simulation};

use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

fn to_segment(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
}

fn to_box(point: Vec3) -> f32 {
    (point.abs() - vec3(0.5, 0.3, 0.7)).max(Vec3::ZERO).length()
}

fn profile(point: Vec3) -> Vec2 {
    vec2(point.x.hypot(point.z), point.y)
}

type Distance = fn(Vec3) -> f32;

/// Every shape, with the distance to it from a point outside.
fn shapes() -> Vec<(Shape, Distance)> {
    let size = vec3(1.0, 0.6, 1.4);
    let corners: Cloud = rigyard::geometry::Bounds::around(Vec3::ZERO, size * 0.5).corners().into();
    let half =
        |side: f32| corners.iter().map(|corner| corner.with_x((corner.x * side).max(0.0) * side)).collect();
    let round = Round { radius: 0.4, height: 1.4 };
    vec![
        (Shape::cuboid(size), to_box),
        (Shape::Hull(Hull { points: corners.clone() }), to_box),
        (Shape::Hulls(Hulls { pieces: vec![half(1.0), half(-1.0)] }), to_box),
        (Shape::Mesh, to_box),
        (Shape::sphere(0.6), |p| p.length() - 0.6),
        (Shape::Capsule(round.clone()), |p| to_segment(profile(p), vec2(0.0, -0.3), vec2(0.0, 0.3)) - 0.4),
        (Shape::Cylinder(round.clone()), |p| (profile(p).abs() - vec2(0.4, 0.7)).max(Vec2::ZERO).length()),
        (Shape::Cone(round), |p| {
            let rim = vec2(0.4, -0.7);
            to_segment(profile(p), rim, vec2(0.0, 0.7)).min(to_segment(profile(p), rim, vec2(0.0, -0.7)))
        }),
    ]
}

fn world_of(sketch: &Sketch) -> CollisionWorld {
    sketch.run().timeline.world().collision().clone()
}

fn direction() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-1.0_f32..1.0).prop_map(|xyz| Vec3::from(xyz).normalize_or(Vec3::Y))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn all_queries_agree_on_where_every_surface_is(from in direction(), turn in direction(), margin in prop::sample::select(vec![0.0_f32, 0.02, 0.15])) {
        const SLACK: f32 = 0.001;
        for (shape, distance) in shapes() {
            let mut sketch = Sketch::default();
            // One step is a box made of triangles.
            let id = sketch.blockout("Target", vec3(3.0, 1.0, -2.0), Piece::Stairs(Stairs { size: vec3(1.0, 0.6, 1.4), steps: 1 }));
            sketch.object(id).transform.rotation = turn * 90.0;
            sketch.edit_collider(id, |collider| *collider = Collider { margin, ..Collider::of(shape.clone()) });
            let world_from_shape = sketch.object(id).transform.affine();
            let outside = |point: Vec3| distance(world_from_shape.inverse().transform_point3(point)) - margin;
            let (world, start) = (world_of(&sketch), vec3(3.0, 1.0, -2.0) + from * 4.0);

            for radius in [0.0, 0.25] {
                let ball = Ball::new(radius);
                let at = |travel: f32| Placed::new(&ball, Pose::from_translation(start - from * travel));
                let hit = world.cast(&at(0.0), -from, 10.0, &Filter::SOLID).unwrap();
                let case = format!("{shape:?} with radius {radius}: {hit:?}");
                prop_assert!((outside(start - from * hit.distance) - radius).abs() < SLACK, "cast at {case}");
                prop_assert!(outside(hit.point + hit.normal * 0.01) > 0.01 - SLACK, "normal of {case}");
                prop_assert!((outside(hit.point + hit.normal * 0.01) - 0.01).abs() < SLACK, "point of {case}");
                prop_assert!(world.overlap(&at(hit.distance - 0.005), &Filter::SOLID).is_empty(), "early at {case}");
                // Bare triangles have no inside for a point to be in.
                if shape != Shape::Mesh || radius + margin > 0.0 {
                    prop_assert!(!world.overlap(&at(hit.distance + 0.005), &Filter::SOLID).is_empty(), "late at {case}");
                }
                let nearest = world.closest(&at(0.0), 10.0, &Filter::SOLID).unwrap();
                prop_assert!((nearest.distance - (outside(start) - radius)).abs() < SLACK, "closest to {case}");
            }
        }
    }

    #[test]
    fn the_hierarchy_finds_what_trying_every_collider_finds(from in direction(), toward in direction()) {
        let mut sketch = Sketch::default();
        let centres: Vec<_> = (0..40).map(|i| (vec3(0.82, 0.67, 0.55) * i as f32).fract() * 8.0 - 4.0).collect();
        for (i, &centre) in centres.iter().enumerate() {
            let body = (i % 2 == 0).then(|| dynamic(Dynamics::default()));
            sketch.add("Ball", centre, body.into_iter().chain([collider(Shape::sphere(0.7))]));
        }
        let (start, along) = (from * 9.0, (toward * 3.0 - from * 9.0).normalize());
        let entry = |centre: &Vec3| {
            let ahead = (*centre - start).dot(along);
            let inside = 0.49 - (centre.distance_squared(start) - ahead * ahead);
            (inside > 0.0).then(|| ahead - inside.sqrt())
        };
        let world = world_of(&sketch);
        let hit = world.cast(&Placed::point(start), along, 30.0, &Filter::SOLID).map_or(99.0, |hit| hit.distance);
        assert_near(hit, centres.iter().filter_map(entry).fold(99.0, f32::min), 0.001);
        let nearest = world.closest(&Placed::point(start), 30.0, &Filter::SOLID).unwrap().distance;
        assert_near(nearest, centres.iter().map(|centre| centre.distance(start) - 0.7).fold(99.0, f32::min), 0.001);
    }
}

#[test]
fn a_body_rests_where_a_ray_finds_the_surface() {
    for (shape, _) in shapes().into_iter().filter(|(shape, _)| *shape != Shape::Mesh) {
        let mut sketch = Sketch::default();
        let target = sketch.add("Target", Vec3::ZERO, [collider(shape)]);
        sketch.edit_collider(target, |collider| collider.margin = 0.1);
        let upright = Dynamics { lock_position: [true, false, true], ..weighing(1.0) };
        let hit =
            world_of(&sketch).cast(&Placed::point(Vec3::Y * 5.0), Vec3::NEG_Y, 9.0, &Filter::SOLID).unwrap();
        let ball = sketch.body("Ball", Vec3::Y * 1.2, Shape::sphere(0.2), upright);
        assert_near(sketch.run().position(90, ball).y - 0.2, hit.point.y, 0.002);
    }
}

#[test]
fn rays_down_the_seams_of_a_mesh_never_slip_through() {
    let (_folder, sketch) = GltfSketch::of_mesh(&grid(8.0, 16)).sketch();
    let world = world_of(&sketch);
    for (i, side) in (0..225).flat_map(|i| [(i, 1.0), (i, -1.0)]) {
        let start = vec3((i % 15) as f32 * 0.25, side * 2.0, (i / 15) as f32 * 0.25);
        let hit = world.cast(&Placed::point(start), Vec3::NEG_Y * side, 5.0, &Filter::SOLID).unwrap();
        assert_near(hit.distance, 2.0, 1e-5);
        assert_close(hit.normal, Vec3::Y * side, 1e-5);
    }
}

/// What a probe 3 m above a floor reads, with a trigger and a ghostly shelf between.
fn reading(probe: Probe) -> Reading {
    let mut sketch = Sketch::default();
    let layer = sketch.ghost_layer();
    sketch.floor();
    let shelf = sketch.add("Shelf", Vec3::Y * 0.5, [collider(Shape::cuboid(vec3(9.0, 1.0, 9.0)))]);
    sketch.edit_collider(shelf, |collider| collider.layer = layer.clone());
    sketch.add("Trigger", Vec3::Y * 1.5, [trigger(Shape::cuboid(vec3(9.0, 1.0, 9.0)))]);
    sketch.add(
        "Probe",
        Vec3::Y * 3.0,
        [dynamic(drifting(Vec3::ZERO)), collider(cube(0.5)), Part::Probe(probe)],
    );
    sketch.run().timeline.frame().probes[0].clone()
}

#[test]
fn each_probe_obeys_its_mask_and_skips_its_own_body() {
    let shape = ProbeShape::Capsule(Round { radius: 0.2, height: 1.0 });
    let queries = [
        (Query::Ray(RayProbe::default()), 0.0),
        (Query::Sweep(SweepProbe { shape: shape.clone(), ..SweepProbe::default() }), 0.5),
        (Query::Distance(DistanceProbe { shape, range: 5.0 }), 0.5),
    ];
    for (query, half) in queries {
        for (ignores, triggers, top) in
            [(vec![], true, 2.0), (vec![], false, 1.0), (vec!["Ghosts".into()], false, 0.0)]
        {
            let hit = reading(Probe { query: query.clone(), ignores, triggers }).hit.unwrap();
            assert_near(hit.distance, 3.0 - half - top, 0.001);
            assert_near(hit.point.y, top, 0.001);
        }
    }
    let query = Query::Overlap(OverlapProbe { shape: ProbeShape::Sphere(Sphere { radius: 2.5 }) });
    assert_eq!(reading(Probe { query, triggers: true, ..Probe::default() }).found, [1, 2].map(ColliderIndex));
}

#[test]
fn a_probe_that_falls_short_finds_nothing() {
    let queries = [
        Query::Ray(RayProbe { reach: Vec3::NEG_Y * 1.9 }),
        Query::Ray(RayProbe { reach: Vec3::ZERO }),
        Query::Sweep(SweepProbe { reach: Vec3::NEG_Y * 1.4, ..SweepProbe::default() }),
        Query::Distance(DistanceProbe { range: 1.4, ..DistanceProbe::default() }),
    ];
    for query in queries {
        assert_eq!(reading(Probe { query, ..Probe::default() }), Reading::default());
    }
}

#[test]
fn a_probe_lights_only_the_nodes_on_its_way() {
    let (_folder, mut sketch) = GltfSketch::of_mesh(&grid(16.0, 32)).sketch();
    let over = vec3(1.1, 2.0, 3.3);
    sketch.add("Probe", over, [Part::Probe(Probe::default())]);
    let world = world_of(&sketch);
    let trace = world.cooked().def.probes[0].trace(&world);
    let nodes = world.hierarchy(64, Some(&trace));
    assert_eq!(nodes.iter().filter(|node| node.is_leaf).count(), 32 * 32 * 2);
    for node in nodes.iter().filter(|node| node.visited) {
        assert_near(node.bounds.distance(rigyard::geometry::Bounds::of([over.with_y(0.0)])), 0.0, 1e-5);
    }
    assert!((1..=2).contains(&nodes.iter().filter(|node| node.visited && node.is_leaf).count()));
    assert!(world.hierarchy(3, None).iter().all(|node| node.depth <= 3 && !node.visited));
}

#[test]
fn the_library_answers_queries_at_its_tick() {
    let mut sketch = Sketch::default();
    let layer = sketch.ghost_layer();
    sketch.floor();
    let ball = sketch.body("Ball", vec3(-2.0, 2.0, 0.0), Shape::sphere(0.5), drifting(Vec3::X * 2.0));
    sketch.edit_collider(ball, |collider| collider.layer = layer.clone());
    sketch.add("Gate", Vec3::Y * 0.75, [trigger(cube(0.5))]);
    let folder = tempfile::tempdir().unwrap();
    let mut run =
        Simulation::open(ProjectFile::save(&sketch.project, &folder.path().join("a.ron")).unwrap().path)
            .unwrap();
    let (above, below, all) = ([0.0, 5.0, 0.0], [0.0, -5.0, 0.0], QueryFilter::default());
    assert_eq!(run.cast_ray(above, below, &all).unwrap().object, "Floor");
    let gate = run.cast_ray(above, below, &all.clone().with_triggers()).unwrap();
    assert_eq!(gate.object, "Gate");
    assert_near(gate.distance, 4.0, 0.001);

    run.seek(60);
    assert_near(run.cast_ray(above, below, &all).unwrap().distance, 2.5, 0.001);
    assert_eq!(run.cast_ray(above, below, &all.clone().ignoring("Ghosts")).unwrap().object, "Floor");
    let shapes = [
        QueryShape::sphere(0.5),
        QueryShape::cuboid([1.0; 3]),
        QueryShape::capsule(0.2, 1.0),
        QueryShape::cylinder(0.2, 1.0),
        QueryShape::cone(0.2, 1.0),
        QueryShape::capsule(0.5, 3.0).turned(glam::Quat::from_rotation_z(90_f32.to_radians()).into()),
    ];
    for shape in shapes {
        let high = shape.clone().at(above);
        assert_near(run.sweep(&high, below, &all).unwrap().distance, 2.0, 0.001);
        assert_near(run.closest(&high, f32::INFINITY, &all).unwrap().distance, 2.0, 0.001);
        assert_eq!(run.overlap(&shape.at([0.0, 2.9, 0.0]), &all), ["Ball"]);
    }
    for unsound in
        [QueryShape::sphere(-1.0), QueryShape::sphere(f32::NAN), QueryShape::sphere(1.0).at([f32::NAN; 3])]
    {
        assert!(run.overlap(&unsound, &all).is_empty() && run.sweep(&unsound, below, &all).is_none());
    }
    assert_eq!(run.cast_ray([f32::NAN; 3], below, &all), None);
    assert_eq!(run.cast_ray(above, above, &all), None);
}
