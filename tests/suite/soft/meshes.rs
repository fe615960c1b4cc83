//! From any mesh to a net, and back to a drawn mesh.

use glam::{Affine3A, Vec3, vec3};
use proptest::prelude::*;
use rigyard::analysis::problems::{self, Fix};
use rigyard::editor::softs::Mark;
use rigyard::geometry::{MeshData, nets, primitives};
use rigyard::parts::*;
use rigyard::physics::Status;
use rigyard::physics::soft::{Leak, StickKind};
use rigyard::project::{from_ron, to_ron};
use tempfile::TempDir;

use super::fixtures::*;
use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

/// A glTF node, made soft, above a floor.
fn softened(file: &GltfSketch, preset: SoftPreset) -> (TempDir, Sketch, ObjectId) {
    let (folder, mut sketch) = file.sketch();
    sketch.add("Floor", Vec3::NEG_Y * 2.0, [collider(Shape::cuboid(vec3(50.0, 1.0, 50.0)))]);
    let id = sketch.id("Thing");
    sketch.soften(id, preset);
    (folder, sketch, id)
}

#[test]
fn a_cube_that_is_split_at_its_seams_is_eight_points_and_no_gap_opens() {
    let cube = primitives::cuboid(Vec3::ONE);
    assert_eq!(cube.positions.len(), 24);
    let (_folder, sketch, id) = softened(&GltfSketch::of_mesh(&cube), SoftPreset::Jelly);
    assert_eq!(
        sketch.cooked_mesh(id, |cooked_mesh| (cooked_mesh.net.points.len(), cooked_mesh.leak)),
        (8, None)
    );
    let mut run = sketch.run();
    for tick in [0, 30, 120] {
        let drawn = run.shape(tick, id).meshes()[0].clone();
        assert_eq!((drawn.positions.len(), drawn.welded().positions.len()), (24, 8));
    }
    assert_near(run.soft(120, id).centre.y, -1.0, 0.1);
}

#[test]
fn a_grid_has_every_kind_of_stick_and_its_mass_goes_by_area() {
    let mut sketch = Sketch::default();
    let id =
        sketch.soft(Vec3::ZERO, Vec3::ZERO, sheet(1.0, 5), SoftBody { mass: 16.0, ..SoftBody::default() });
    sketch.cooked_mesh(id, |cooked_mesh| {
        let count = |kind| cooked_mesh.net.sticks.iter().filter(|stick| stick.kind == kind).count();
        assert_eq!([StickKind::Edge, StickKind::Shear, StickKind::Bend].map(count), [40, 32, 30]);
        for (index, point) in cooked_mesh.net.points.iter().enumerate() {
            // Each face is half a kilogram, shared among three corners.
            let faces = cooked_mesh.net.triangles.iter().filter(|it| it.contains(&(index as u32))).count();
            assert_near(point.mass, faces as f32 / 6.0, 1e-4);
        }
    });
}

#[test]
fn a_mesh_with_no_inside_works_with_its_volume_off_and_says_why() {
    let cube = primitives::cuboid(Vec3::ONE);
    let with_another = |at: Vec3| {
        let mut both = MeshData::default();
        [Vec3::ZERO, at].into_iter().for_each(|at| both.append_bare(&cube, &Affine3A::from_translation(at)));
        both
    };
    let mut open = cube.clone();
    open.triangles.truncate(10);
    for (mesh, leak, words) in [
        (open, Leak::Open(4), "open along 4 edges"),
        (with_another(vec3(1.0, 0.0, 1.0)), Leak::NonManifold(1), "not manifold"),
        (with_another(Vec3::X * 2.0), Leak::Pieces(2), "in 2 pieces"),
    ] {
        let (_folder, sketch, id) = softened(&GltfSketch::of_mesh(&mesh), SoftPreset::Jelly);
        assert_eq!(sketch.cooked_mesh(id, |cooked_mesh| cooked_mesh.leak), Some(leak));
        sketch.assert_problem(&["volume", "Thing", words]);
        let end = sketch.run().soft(180, id);
        assert!(end.status == Status::Awake && end.volume.is_none() && end.mean_strain < 0.1, "{end:?}");
        assert_near(end.centre.y, -1.0, 0.2);
    }
}

#[test]
fn past_a_quarter_of_a_million_points_a_cage_is_offered_and_works() {
    let (_folder, mut sketch, id) = softened(&GltfSketch::of_mesh(&grid(2.0, 500)), SoftPreset::Canvas);
    let mut run = sketch.run();
    assert_eq!(run.soft(2, id).status, Status::Disabled);
    let found = problems::in_scene(&run.scene);
    assert_mentions(&found[0].text, &["Thing", "251001 points"]);
    let Some(Fix::Cage { spacing, .. }) = found[0].fix else { panic!("{found:?}") };
    sketch.tune(id, |it| it.cage = Some(Cage { spacing }));
    let shape = sketch.run().shape(20, id);
    assert!(shape.positions.len() < 2500 && shape.meshes()[0].triangles.len() == 500_000);
    assert!(shape.meshes()[0].bounds().max.y < -0.2);
}

#[test]
fn a_dense_mesh_rides_on_its_cage_exactly_at_rest_and_closely_when_it_has_rolled() {
    let (_folder, mut sketch, id) = softened(&GltfSketch::of_mesh(&nets::ball(0.5, 20)), SoftPreset::Rubber);
    sketch.tune(id, |it| (it.cage, it.velocity) = (Some(Cage { spacing: 0.2 }), Vec3::X * 2.0));
    let mut run = sketch.run();
    for (tick, tolerance) in [(0, 1e-4), (150, 0.04)] {
        let (centre, shape) =
            (if tick == 0 { Vec3::ZERO } else { run.soft(tick, id).centre }, run.shape(tick, id));
        assert!(shape.positions.len() < 150 && shape.meshes()[0].positions.len() > 2400);
        shape.meshes()[0]
            .positions
            .iter()
            .for_each(|point| assert_near(point.distance(centre), 0.5, tolerance));
    }
    assert!(run.soft(150, id).centre.x > 1.0);
}

#[test]
fn the_drawn_mesh_keeps_its_texture_and_gets_fresh_normals() {
    let mut sketch = Sketch {
        project: rigyard::project::Project::of_model(rigyard::project::SourcePath::Embedded(
            "crate.glb".into(),
        )),
    };
    let id = sketch.scene().nodes.iter().find(|node| node.render_mesh.is_some()).unwrap().object.id;
    sketch.soften(id, SoftPreset::Rubber);
    sketch.pin(id, |at| at.min_element() > 0.29);
    let mut run = sketch.run();
    let (shape, render_mesh) = (run.shape(50, id), run.scene.node(id).unwrap().render_mesh.clone().unwrap());
    assert_eq!(shape.meshes().len(), render_mesh.surfaces.len());
    for (drawn, own) in shape.meshes().iter().zip(&render_mesh.surfaces) {
        assert_eq!(drawn.triangles.len(), own.mesh.triangles.len());
        for (index, corners) in drawn.triangles.iter().enumerate() {
            let uvs = own.mesh.triangles[index].map(|corner| own.mesh.uvs[corner as usize]);
            assert_eq!(corners.map(|corner| drawn.uvs[corner as usize]), uvs);
            let facing = drawn.triangle(index as u32).scaled_normal().normalize();
            // A side has twisted a little, and a corner's normal is that of both its triangles.
            assert_close(drawn.normals[corners[0] as usize], facing, 0.2);
        }
        assert!(drawn.normals[0].abs().max_element() < 0.99, "it has not turned");
    }
}

#[test]
fn edits_survive_a_new_export_where_the_points_match_and_are_kept_where_they_do_not() {
    let (folder, mut sketch, id) = softened(&GltfSketch::of_mesh(&grid(2.0, 4)), SoftPreset::Canvas);
    sketch.pin(id, |at| at.z < -0.99);
    sketch.mark(id, Mark::Mass(10.0), |at| at == Vec3::ZERO);
    let export = |mut mesh: MeshData| {
        // In another order, and off by an exporter's rounding.
        let last = mesh.positions.len() as u32 - 1;
        mesh.positions = mesh.positions.iter().rev().map(|&point| point + 2e-6).collect();
        mesh.triangles.iter_mut().flatten().for_each(|corner| *corner = last - *corner);
        std::fs::write(folder.path().join("level.glb"), GltfSketch::of_mesh(&mesh).glb()).unwrap();
    };
    export(grid(2.0, 8));
    sketch.cooked_mesh(id, |cooked_mesh| {
        assert!(
            cooked_mesh.marks.pins.len() == 5
                && cooked_mesh.marks.pins.keys().all(|&it| cooked_mesh.net.rest(it).z < -0.99)
        );
        assert_close(cooked_mesh.net.rest(*cooked_mesh.marks.mass.keys().next().unwrap()), Vec3::ZERO, 1e-5);
    });
    sketch.assert_no_problem();

    export(grid(2.0, 3));
    sketch.assert_problem(&["Thing", "match no point", "(4)"]);
    sketch.pin(id, |at| at.x.min(at.z) > 0.99);
    export(grid(2.0, 4));
    assert_eq!(
        sketch.cooked_mesh(id, |cooked_mesh| (cooked_mesh.marks.pins.len(), cooked_mesh.lost_edits())),
        (6, 0)
    );
}

#[test]
fn a_generated_sheet_keeps_its_corner_pins_when_it_is_resized_and_divided_anew() {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, sheet(1.0, 6), SoftPreset::Canvas);
    sketch.pin(id, top_corners(1.0));
    sketch.object(id).look =
        Some(rigyard::project::Look::Blockout(Blockout { piece: sheet(3.0, 11), ..Blockout::default() }));
    sketch.cooked_mesh(id, |cooked_mesh| assert!(cooked_mesh.marks.pins.keys().eq(&[110, 120])));
}

#[test]
fn painting_a_whole_sheet_takes_a_few_characters_a_point_and_a_damaged_list_is_refused() {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, sheet(2.0, 40), SoftPreset::Canvas);
    let bare = to_ron(&sketch.project).len();
    sketch.mark(id, Mark::Stiffness(10.0), |_| true);
    let text = to_ron(&sketch.project);
    assert!(text.len() - bare < 1600 * 8, "{}", text.len() - bare);
    assert_eq!(from_ron(&text).unwrap(), sketch.project);
    let error = from_ron(&text.replace("stiffness: \"", "stiffness: \"!")).unwrap_err();
    assert_mentions(&error.to_string(), &["damaged"]);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_table_is_read_back_as_it_was_written(rows in prop::collection::vec(any::<[i32; 4]>(), 0..20)) {
        let table: Table<4> = rows.into_iter().collect();
        prop_assert_eq!(Table::try_from(String::from(table.clone())), Ok(table));
    }

    /// Corners on a small lattice give doubled, collapsed and crossing faces.
    #[test]
    fn any_heap_of_triangles_is_simulated_or_refused_and_never_panics(
        corners in prop::collection::vec(prop::array::uniform3(0_u8..3), 9..60),
        preset in prop::sample::select(SoftPreset::ALL.to_vec()),
        extras in any::<[bool; 3]>(),
    ) {
        let positions: Vec<_> = corners.iter().map(|it| Vec3::from(it.map(f32::from)) * 0.4).collect();
        let triangles = (0..positions.len() as u32 / 3).map(|it| [it * 3, it * 3 + 1, it * 3 + 2]).collect();
        let (_folder, mut sketch, id) = softened(&GltfSketch::of_mesh(&MeshData::bare(positions, triangles)), preset);
        sketch.tune(id, |it| {
            it.cage = extras[0].then_some(Cage { spacing: 0.5 });
            (it.self_collision, it.tearing) = (extras[1], extras[2].then_some(Tearing { strain: 0.01 }));
        });
        let mut run = sketch.run();
        prop_assert_ne!(run.soft(50, id).status, Status::Frozen);
        for shape in run.timeline.world().soft_shapes() {
            prop_assert!(shape.meshes().iter().all(|mesh| mesh.positions.iter().all(|it| it.is_finite())));
        }
    }
}

#[test]
fn a_thickness_beyond_the_spacing_is_a_problem_and_counts_only_so_far() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let thick = SoftBody { thickness: 1.0, self_collision: true, ..SoftBody::default() };
    let id = sketch.soft(Vec3::Y * 0.3, FLAT, sheet(1.0, 26), thick);
    let found = problems::in_scene(&sketch.scene());
    assert_mentions(&found[0].text, &["thickness", "Soft", "1 m", "0.040 m"]);
    // What each point looks through for faces, and so what a tick costs.
    assert_near(sketch.cooked_mesh(id, |it| it.soft_radius), 0.04, 1e-4);
    assert_near(sketch.run().soft(40, id).centre.y, 0.2, 0.005);
    let Some(Fix::SetThickness { thickness, .. }) = found[0].fix else { panic!("{found:?}") };
    sketch.tune(id, |it| it.thickness = thickness);
    assert_eq!(problems::in_scene(&sketch.scene()), []);
}
