//! Colliders fitted to meshes, and the report on how well they fit.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3, Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::analysis::Progress;
use rigyard::analysis::fit::{self, FitCache, FitReport};
use rigyard::geometry::fit::{ArtMesh, Ball, ConvexHull, OrientedBox};
use rigyard::geometry::{MeshData, Solid, primitives};
use rigyard::parts::*;
use rigyard::physics::ColliderIndex;
use rigyard::project::{Look, Object};
use rigyard::sim::Scene;

use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

const KINDS: [FitKind; 7] = [
    FitKind::Best,
    FitKind::Box,
    FitKind::Sphere,
    FitKind::Capsule,
    FitKind::Cylinder,
    FitKind::Hull,
    FitKind::Decomposition,
];

/// One object that shows a mesh, under a parent.
struct Prop {
    _folder: tempfile::TempDir,
    sketch: Sketch,
    parent: ObjectId,
    id: ObjectId,
    settings: FitSettings,
}

impl Prop {
    fn new(mesh: &MeshData) -> Self {
        let (_folder, mut sketch) = GltfSketch::of_mesh(mesh).sketch();
        let source = sketch.project.sources[0].id;
        sketch.project.objects.clear();
        let parent = sketch.add("Parent", Vec3::ZERO, []);
        let id = sketch.add("Prop", Vec3::ZERO, [collider(Shape::Mesh)]);
        sketch.object(id).look = Some(Look::Node { source, node: "Thing".into() });
        sketch.object(id).parent = Some(parent);
        Self { _folder, sketch, parent, id, settings: FitSettings::default() }
    }

    fn object(&mut self) -> &mut Object {
        self.sketch.object(self.id)
    }

    fn moving(mut self) -> Self {
        self.sketch.object(self.parent).parts.push(dynamic(Dynamics::default()));
        self
    }

    /// Fits and applies. Gives the first collider.
    fn fit(&mut self, kind: FitKind) -> Collider {
        let (scene, cache, progress) = (self.sketch.scene(), FitCache::default(), Progress::default());
        let [(id, colliders)] =
            &fit::colliders(&scene, &[self.parent], kind, &self.settings, &cache, &progress)[..]
        else {
            panic!("there is one mesh")
        };
        assert_eq!((*id, progress.fraction()), (self.id, Some(1.0)));
        assert!(colliders.len() == 1 || kind == FitKind::Best);
        self.object().parts = colliders.iter().cloned().map(Part::Collider).collect();
        colliders[0].clone()
    }

    fn report(&self) -> FitReport {
        fit::report(&self.sketch.scene(), self.id, &Progress::default()).unwrap()
    }

    fn solid(&self) -> Solid {
        self.sketch.scene().def.colliders[0].solid.clone()
    }

    /// The distance from points to the colliders, as the simulation has them.
    fn distances(&self, points: impl Fn(&Scene) -> Vec<Vec3>) -> Vec<f32> {
        let run = self.sketch.run();
        let world = run.timeline.world().collision().clone();
        let distance = |point| {
            let each = (0..run.scene.def.colliders.len()).map(|index| world.placed(ColliderIndex(index)));
            each.map(|placed| placed.shape.distance_to_point(&placed.pose, point, true))
                .fold(f32::MAX, f32::min)
        };
        points(&run.scene).into_iter().map(distance).collect()
    }

    /// How far the farthest vertex is outside the colliders.
    fn left_out(&self) -> f32 {
        let vertices = |scene: &Scene| {
            let node = scene.node(self.id).unwrap();
            let positions = node.render_mesh.as_ref().unwrap().whole.positions.iter();
            positions.map(|&point| node.world_from_object.transform_point3(point)).collect()
        };
        self.distances(vertices).into_iter().fold(0.0, f32::max)
    }
}

fn moved(mesh: &MeshData, degrees: Vec3, position: Vec3) -> MeshData {
    let mut moved = MeshData::default();
    moved.append_bare(mesh, &Affine3A::from_rotation_translation(quat_from_degrees(degrees), position));
    moved
}

/// Boxes, as their sizes and centres.
fn blocks(boxes: &[(Vec3, Vec3)]) -> MeshData {
    let mut mesh = MeshData::default();
    for &(size, centre) in boxes {
        mesh.append_bare(&primitives::cuboid(size), &Affine3A::from_translation(centre));
    }
    mesh
}

fn inside_out(mut mesh: MeshData) -> MeshData {
    mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    mesh
}

/// Sealed rooms, 4 m across and 3 m high: one of single faces, and one with thick walls.
fn rooms() -> [MeshData; 2] {
    let lining = inside_out(primitives::cuboid(vec3(4.0, 3.0, 4.0)));
    let mut walled = blocks(&[(vec3(4.4, 3.4, 4.4), Vec3::ZERO)]);
    walled.append_bare(&lining, &Affine3A::IDENTITY);
    [lining, walled]
}

fn arch() -> MeshData {
    let post = |x| (vec3(0.4, 2.0, 0.4), vec3(x, 1.0, 0.0));
    blocks(&[post(-1.0), post(1.0), (vec3(2.4, 0.4, 0.4), Vec3::Y * 2.2)])
}

fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(range).prop_map(Vec3::from)
}

fn cloud() -> impl Strategy<Value = Vec<Vec3>> {
    // Points on a coarse lattice are full of the ties that trip hulls up.
    let lattice = vector(-2.0..2.0).prop_map(Vec3::round);
    prop_oneof![prop::collection::vec(vector(-2.0..2.0), 4..40), prop::collection::vec(lattice, 1..40)]
}

fn sorted(size: Vec3) -> Vec3 {
    let mut sides = size.to_array();
    sides.sort_by(f32::total_cmp);
    sides.into()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_ball_holds_every_point_and_no_move_makes_it_smaller(points in cloud(), nudges in prop::collection::vec(vector(-0.05..0.05), 60)) {
        let Ball { centre, radius } = Ball::around(points.iter().copied());
        let needed = |centre: Vec3| points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max);
        assert_near(needed(centre), radius, 1e-5);
        // The radius needed is convex in the centre, so a local minimum is the minimum.
        prop_assert!(nudges.iter().all(|&nudge| needed(centre + nudge) >= radius - 1e-5));
    }

    #[test]
    fn a_hull_is_closed_convex_and_within_its_budget(points in cloud(), budget in 4_usize..12) {
        let (whole, blunt) = (ConvexHull::of(&points, 999).unwrap(), ConvexHull::of(&points, budget).unwrap());
        prop_assert!(blunt.corners.len() <= budget && blunt.volume() > 0.0 && blunt.volume() <= whole.volume() * 1.001);
        for (hull, held) in [(&whole, &points), (&blunt, &blunt.corners)] {
            prop_assert_eq!(hull.faces.len(), hull.corners.len() * 2 - 4);
            for [a, b, c] in hull.triangles() {
                let normal = (b - a).cross(c - a);
                prop_assert!(held.iter().all(|&point| normal.dot(point - a) < 1e-3));
            }
        }
    }

    #[test]
    fn a_box_is_no_larger_than_any_found_by_chance(points in prop::collection::vec(vector(-2.0..2.0), 5..30), turns in prop::collection::vec(vector(-180.0..180.0), 200)) {
        let volume = |turn: &Vec3| {
            let turned = points.iter().map(|&point| quat_from_degrees(*turn) * point);
            rigyard::geometry::Bounds::of(turned).size().element_product()
        };
        let by_chance = turns.iter().map(volume).fold(f32::MAX, f32::min);
        prop_assert!(OrientedBox::around(&points).size.element_product() <= by_chance * 1.02);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_turned_primitive_is_found_again(turn in vector(-180.0..180.0), at in vector(-30.0..30.0), size in vector(0.3..2.0)) {
        let best = |mesh: MeshData| {
            let mut prop = Prop::new(&moved(&mesh, turn, at));
            let collider = prop.fit(FitKind::Best);
            assert_close(collider.offset, at, 0.002);
            assert!(prop.left_out() < 0.001);
            collider.shape
        };
        let (radius, height) = (size.x, size.x * 2.0 + size.y);
        let found = [
            best(primitives::cuboid(size)),
            best(primitives::capsule(radius, 0.0)),
            best(primitives::capsule(radius, size.y / 2.0)),
            best(primitives::frustum(radius, radius, height)),
        ];
        let [Shape::Box(cuboid), Shape::Sphere(sphere), Shape::Capsule(capsule), Shape::Cylinder(cylinder)] = &found else {
            panic!("{found:?}")
        };
        assert_close(sorted(cuboid.size), sorted(size), 0.001);
        assert_near(sphere.radius, radius, 0.001);
        for round in [capsule, cylinder] {
            assert_near(round.radius, radius, 0.005);
            assert_near(round.height, height, 0.005);
        }
    }

    #[test]
    fn every_shape_holds_the_mesh_under_any_scale_mirror_and_shear(
        points in prop::collection::vec(vector(-1.0..1.0), 12),
        outer in vector(0.2..3.0), inner in vector(0.2..3.0), turn in vector(-180.0..180.0), mirror in any::<bool>(),
    ) {
        let mut prop = Prop::new(&MeshData::bare(points, (0..4).map(|i| [i * 3, i * 3 + 1, i * 3 + 2]).collect()));
        prop.sketch.object(prop.parent).transform.scale = outer * vec3(1.0, if mirror { -1.0 } else { 1.0 }, 1.0);
        prop.object().transform = Transform { position: Vec3::ONE, rotation: turn, scale: inner };
        for kind in [FitKind::Box, FitKind::Sphere, FitKind::Capsule, FitKind::Cylinder, FitKind::Hull] {
            prop.fit(kind);
            prop_assert!(prop.left_out() < 0.001, "{kind:?} leaves out {}", prop.left_out());
        }
    }
}

#[test]
fn the_box_round_a_regular_tetrahedron_is_its_cube() {
    let corners = [vec3(1.0, 1.0, 1.0), vec3(1.0, -1.0, -1.0), vec3(-1.0, 1.0, -1.0), vec3(-1.0, -1.0, 1.0)];
    let turned = corners.map(|corner| Quat::from_scaled_axis(vec3(0.3, 0.5, 0.2)) * corner);
    assert_close(OrientedBox::around(&turned).size, Vec3::splat(2.0), 1e-3);
}

#[test]
fn a_fit_is_judged_as_the_mesh_is_in_the_world() {
    // An egg that its node squashes back into a ball.
    let mut egg = MeshData::default();
    egg.append_bare(&primitives::capsule(50.0, 0.0), &Affine3A::from_scale(vec3(1.0, 4.0, 1.0)));
    let mut prop = Prop::new(&egg);
    prop.object().transform.scale = vec3(-0.02, 0.005, 0.02);
    prop.fit(FitKind::Best);
    assert!(
        matches!(prop.solid(), Solid::Capsule { radius, half_segment: 0.0 } if (radius - 1.0).abs() < 1e-3)
    );

    let mut prop = Prop::new(&primitives::capsule(1.0, 0.0));
    prop.object().transform.scale = vec3(1.0, 0.3, 2.0);
    assert!(!matches!(prop.fit(FitKind::Best).shape, Shape::Sphere(_) | Shape::Capsule(_)));
}

#[test]
fn a_sheared_crate_gets_a_box_that_shears_with_it() {
    let mut prop = Prop::new(&primitives::cuboid(Vec3::ONE));
    prop.sketch.object(prop.parent).transform.scale = vec3(3.0, 1.0, 1.0);
    prop.object().transform.rotation.y = 45.0;
    assert_eq!(Collider { fit: None, ..prop.fit(FitKind::Best) }, Collider::of(cube(1.0)));
    let FitReport { gap, overhang, .. } = prop.report();
    assert!(gap < 0.001 && overhang < 0.001, "{gap} and {overhang}");
}

#[test]
fn best_takes_the_cheapest_shape_that_the_tolerance_allows() {
    // A barrel with eight sides is 3.8 cm inside its cylinder at the middle of each.
    let ring = |y: f32| (0..8).map(move |i| Quat::from_rotation_y(i as f32 * PI / 4.0) * vec3(0.5, y, 0.0));
    let barrel =
        Solid::Hull { points: ring(-0.6).chain(ring(0.6)).collect(), stretch: Mat3::IDENTITY }.surface();
    let mut prop = Prop::new(&barrel);
    let chosen = [0.02, 0.05, 0.6].map(|tolerance| {
        prop.settings.tolerance = tolerance;
        prop.fit(FitKind::Best).shape
    });
    assert!(matches!(chosen, [Shape::Hull(_), Shape::Cylinder(_), Shape::Sphere(_)]), "{chosen:?}");
}

#[test]
fn a_die_stays_a_box_though_a_ball_is_within_the_tolerance() {
    assert_eq!(Prop::new(&primitives::cuboid(Vec3::splat(0.02))).fit(FitKind::Best).shape, cube(0.02));
}

#[test]
fn a_crate_with_parts_inside_is_still_a_box() {
    let stuffed = blocks(&[(Vec3::ONE, Vec3::ZERO), (Vec3::splat(0.5), Vec3::X * 0.2)]);
    assert_eq!(Prop::new(&stuffed).fit(FitKind::Best).shape, cube(1.0));
}

#[test]
fn a_crate_with_no_bottom_is_matter_inside_and_the_back_of_a_lone_wall_is_air() {
    let mut open = primitives::cuboid(Vec3::ONE);
    open.triangles.drain(4..6);
    let (open, wall) = (ArtMesh::new(&open).unwrap(), ArtMesh::new(&grid(50.0, 1)).unwrap());
    assert!(!open.is_air(Vec3::ZERO) && open.is_air(Vec3::NEG_Y));
    assert!(wall.is_air(Vec3::Y * 0.1) && wall.is_air(Vec3::NEG_Y * 0.1));
}

#[test]
fn a_room_stays_hollow() {
    for room in rooms() {
        assert_eq!(Prop::new(&room).fit(FitKind::Best).shape, Shape::Mesh);
        let mut prop = Prop::new(&room).moving();
        for kind in [FitKind::Best, FitKind::Decomposition] {
            assert!(matches!(prop.fit(kind).shape, Shape::Box(_) | Shape::Hulls(_)));
            let clearance = prop.distances(|_| vec![Vec3::ZERO])[0];
            assert!(clearance > 1.0, "{clearance}");
            assert!(prop.left_out() < 0.01);
        }
    }
}

#[test]
fn a_small_window_in_a_long_wall_stays_open() {
    let beside = |x: f32| (vec3(29.7, 6.0, 0.2), vec3(x, 0.0, 0.0));
    let over = |y: f32| (vec3(0.6, 2.7, 0.2), vec3(0.0, y, 0.0));
    let wall = blocks(&[
        beside(-15.15),
        beside(15.15),
        over(1.65),
        over(-1.65),
        (vec3(13.0, 6.0, 0.2), Vec3::X * 36.5),
    ]);
    let mut prop = Prop::new(&wall);
    prop.fit(FitKind::Best);
    assert_near(prop.distances(|_| vec![Vec3::ZERO])[0], 0.3, 1e-3);
    prop.fit(FitKind::Box);
    assert_near(prop.report().gap, 0.3, 0.005);
}

#[test]
fn a_decomposition_keeps_to_its_budgets_and_leaves_the_arch_open() {
    for (pieces, vertices) in [(3, 16), (12, 32)] {
        let mut prop = Prop::new(&moved(&arch(), Vec3::Y * 30.0, Vec3::ZERO));
        prop.settings = FitSettings { pieces, vertices, ..FitSettings::default() };
        let Shape::Hulls(hulls) = prop.fit(FitKind::Decomposition).shape else {
            panic!("an arch is not convex")
        };
        assert!(
            hulls.pieces.len() <= pieces as usize
                && hulls.pieces.iter().all(|piece| piece.len() <= vertices as usize)
        );
        let FitReport { gap, overhang, .. } = prop.report();
        assert!(gap < 0.06 && overhang < 0.01, "{gap} and {overhang} with {} pieces", hulls.pieces.len());
    }
}

#[test]
fn a_convex_mesh_decomposes_into_one_hull_within_the_budget() {
    for (mesh, corners) in [(primitives::cuboid(vec3(1.0, 2.0, 3.0)), 8), (primitives::capsule(1.0, 0.0), 32)]
    {
        let shape = Prop::new(&mesh).fit(FitKind::Decomposition).shape;
        assert!(matches!(&shape, Shape::Hull(hull) if hull.points.len() == corners), "{shape:?}");
    }
}

#[test]
fn flat_and_collapsed_meshes_get_valid_colliders_that_hold_them() {
    let triangle = |corners: [Vec3; 3]| MeshData::bare(corners.into(), vec![[0, 1, 2]]);
    let meshes = [
        grid(2.0, 2),
        moved(&grid(2.0, 2), vec3(20.0, 30.0, 40.0), Vec3::ONE),
        triangle([Vec3::ZERO, Vec3::ONE, Vec3::ONE * 2.0]),
        triangle([Vec3::ONE; 3]),
        triangle([Vec3::ZERO, Vec3::X * 1e-7, Vec3::Y * 1e-7]),
    ];
    for (index, mesh) in meshes.iter().enumerate() {
        let mut prop = Prop::new(mesh).moving();
        for kind in KINDS {
            prop.fit(kind);
            assert!(prop.left_out() < 0.002, "{kind:?} of mesh {index} leaves out {}", prop.left_out());
        }
    }
    for scale in [Vec3::ZERO, vec3(1.0, 0.0, 1.0), Vec3::splat(1e-6), Vec3::splat(1e5)] {
        let mut prop = Prop::new(&primitives::ramp(Vec3::ONE));
        prop.object().transform.scale = scale;
        for kind in KINDS {
            prop.fit(kind);
            prop.sketch.project.validate().unwrap();
        }
    }
}

#[test]
fn a_fit_keeps_the_settings_of_the_first_solid_collider_and_writes_tidy_numbers() {
    let mut prop =
        Prop::new(&moved(&primitives::cuboid(vec3(0.3, 0.7, 1.1)), Vec3::Y * 30.0, vec3(0.1, 0.2, 0.3)));
    let layer = prop.sketch.ghost_layer();
    prop.sketch.project.materials.extend(Material::presets());
    let old = Collider { margin: 0.02, layer, material: "Ice".into(), ..Collider::default() };
    prop.object().parts = vec![trigger(cube(9.0)), Part::Collider(old.clone()), collider(cube(1.0))];
    let shape = Shape::cuboid(vec3(0.3, 0.7, 1.1));
    assert_eq!(
        Collider { fit: None, ..prop.fit(FitKind::Best) },
        Collider { shape, offset: vec3(0.1, 0.2, 0.3), rotation: Vec3::Y * 30.0, fit: None, ..old }
    );
}

#[test]
fn like_objects_share_one_fit_and_a_cancelled_fit_gives_nothing() {
    let mut sketch = Sketch::default();
    let ids: Vec<_> = (0..300)
        .map(|i| sketch.blockout("Ramp", Vec3::X * i as f32, Piece::Ramp(Block::default())))
        .collect();
    sketch.object(ids[0]).transform.scale.x = 2.0;
    let (scene, cache) = (sketch.scene(), FitCache::default());
    let fit = |kind, progress: &Progress| {
        fit::colliders(&scene, &ids, kind, &FitSettings::default(), &cache.clone(), progress)
    };

    let first = fit(FitKind::Best, &Progress::default());
    assert_eq!(first.iter().map(|fitted| fitted.0).collect::<Vec<_>>(), ids);
    assert_eq!(fit(FitKind::Best, &Progress::default()), first);
    assert_eq!(cache.count(), 2);
    let cancelled = Progress::default();
    cancelled.cancel();
    assert_eq!(fit(FitKind::Decomposition, &cancelled), []);
    assert_eq!(cache.count(), 2);
}

#[test]
fn gap_and_overhang_are_those_of_geometry() {
    let (block, ball) = (primitives::cuboid(Vec3::splat(2.0)), primitives::capsule(1.0, 0.0));
    let corner = 3_f32.sqrt() - 1.0;
    let [lining, walled] = rooms();
    let cases = [
        (&block, Collider::of(cube(2.0)), 0.0, 0.0),
        (&block, Collider::of(Shape::sphere(1.0)), 0.0, corner),
        (&block, Collider::of(Shape::sphere(3_f32.sqrt())), corner, 0.0),
        (&ball, Collider::of(cube(2.0)), corner, 0.0),
        (&block, Collider { offset: Vec3::X * 0.25, ..Collider::of(cube(2.0)) }, 0.25, 0.25),
        (&ball, Collider { margin: 0.3, ..Collider::of(Shape::sphere(0.9)) }, 0.2, 0.0),
        (&lining, Collider::of(Shape::cuboid(vec3(4.0, 3.0, 4.0))), 1.5, 0.0),
        (&walled, Collider::of(Shape::cuboid(vec3(4.4, 3.4, 4.4))), 1.5, 0.0),
    ];
    for (mesh, collider, gap, overhang) in cases {
        for scale in [1.0, -0.5_f32] {
            let mut prop = Prop::new(mesh);
            let margin = collider.margin * scale.abs();
            prop.object().parts = vec![Part::Collider(Collider { margin, ..collider.clone() })];
            prop.object().transform =
                Transform { position: Vec3::ONE, rotation: Vec3::splat(20.0), scale: Vec3::splat(scale) };
            let report = prop.report();
            assert_near(report.gap, gap * scale.abs(), 0.01);
            assert_near(report.overhang, overhang * scale.abs(), 0.002);
        }
    }
}

#[test]
fn the_paint_is_blue_under_a_gap_vermilion_on_an_overhang_and_grey_where_it_fits() {
    let mut prop = Prop::new(&primitives::cuboid(Vec3::splat(2.0)));
    assert!(fit::report(&prop.sketch.scene(), prop.id, &Progress::default()).is_none());
    prop.object().parts = vec![Part::Collider(Collider { offset: Vec3::X * 0.2, ..Collider::of(cube(2.0)) })];
    let painted = prop.report().painted;
    let colour = |near: Vec3| {
        let nearest =
            (0..painted.positions.len()).min_by_key(|&i| (painted.positions[i].distance(near) * 1e4) as u32);
        painted.colours[nearest.unwrap()].truncate().powf(1.0 / 2.2) * 255.0
    };
    assert_close(colour(Vec3::X), vec3(0.0, 114.0, 178.0), 1.0);
    assert_close(colour(Vec3::NEG_X), vec3(213.0, 94.0, 0.0), 1.0);
    assert_close(colour(Vec3::Y), Vec3::splat(217.0), 1.0);
    assert_eq!((painted.bounds().min, painted.bounds().max), (Vec3::NEG_ONE, Vec3::ONE));
}
