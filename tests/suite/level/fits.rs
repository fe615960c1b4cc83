//! Simplified meshes, compounds, decompositions and ramps.

use glam::{Vec3, vec3};
use proptest::prelude::*;
use rigyard::analysis::fit::listing::collision_triangles;
use rigyard::editor::collision::{CollisionAction, RampFor};
use rigyard::editor::{Action, AddItem, Editor, Intent, SurfacePoint};
use rigyard::geometry::{Mesh, MeshData, Ray, primitives};
use rigyard::parts::*;
use rigyard::physics::Filter;
use rigyard::physics::collision::Placed;

use super::fixtures::*;
use super::judge::strays;
use crate::editor::{editor_of, named, select};
use crate::support::*;
use parry3d::query::PointQuery;

fn fitted(mesh: MeshData, kind: FitKind, settings: FitSettings) -> Art {
    let mut art = Art::of(&[plain("Prop", Vec3::ZERO, mesh)]);
    art.editor.apply(Intent::SetFitSettings(settings));
    select(&mut art.editor, &["Prop"]);
    act(&mut art.editor, Action::Fit(kind));
    art
}

fn worst(editor: &Editor, name: &str) -> f32 {
    let [gap, overhang] = strays(editor.scene(), editor.scene().node(named(editor, name)).unwrap(), 1500);
    gap.max(overhang)
}

fn is_free(editor: &Editor, point: Vec3, radius: f32) -> bool {
    let world = &editor.run().unwrap().moment.world;
    world.closest(&Placed::point(point), radius, &Filter::SOLID).is_none()
}

#[test]
fn a_table_is_five_boxes_and_a_wall_with_a_window_four() {
    for kind in [FitKind::Compound, FitKind::Best] {
        for (mesh, count, opening) in [(table(), 5, Vec3::Y * 0.35), (wall_with_window(), 4, Vec3::X * 0.4)] {
            let art = fitted(mesh, kind, FitSettings::default());
            let all = colliders(&art.editor, "Prop");
            assert!(all.len() == count && all.iter().all(|it| matches!(it.shape, Shape::Box(_))), "{all:#?}");
            assert!(worst(&art.editor, "Prop") < 0.05 && is_free(&art.editor, opening, 0.3));
        }
    }
}

#[test]
fn a_lamp_is_two_cylinders_and_a_ball() {
    let mut lamp = primitives::frustum(0.5, 0.5, 0.2).welded();
    lamp.append_bare(&primitives::frustum(0.1, 0.1, 2.0), &glam::Affine3A::from_translation(Vec3::Y * 1.1));
    lamp.append_bare(&primitives::capsule(0.4, 0.0), &glam::Affine3A::from_translation(Vec3::Y * 2.4));
    let art = fitted(lamp, FitKind::Compound, FitSettings::default());
    let shapes: Vec<_> = colliders(&art.editor, "Prop").into_iter().map(|it| it.shape).collect();
    assert!(matches!(shapes[..], [Shape::Capsule(_), Shape::Cylinder(_), Shape::Cylinder(_)]), "{shapes:?}");
}

#[test]
fn a_compound_keeps_to_its_budget_when_the_tolerance_is_out_of_reach() {
    for pieces in [1, 3] {
        let art = fitted(table(), FitKind::Compound, FitSettings { pieces, ..FitSettings::default() });
        assert!((1..=pieces as usize).contains(&colliders(&art.editor, "Prop").len()));
    }
}

#[test]
fn a_decomposition_goes_on_until_a_small_window_in_a_long_wall_is_open() {
    let window = Opening { along: 3.0, sill: 1.0, width: 0.8, height: 0.8 };
    let wall = Wall { size: vec3(60.0, 6.0, 0.2), openings: vec![window] };
    let art = fitted(wall.mesh(), FitKind::Decomposition, FitSettings::default());
    assert!(worst(&art.editor, "Prop") < 0.05 && is_free(&art.editor, vec3(3.0, -1.6, 0.0), 0.34));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_simplified_mesh_is_within_its_tolerance_both_ways(tolerance in 0.02_f32..0.2, bumps in 0.0_f32..0.3, seed: u64) {
        let (mut rock, mut rng) = (primitives::capsule(1.0, 0.5).welded(), fastrand::Rng::with_seed(seed));
        rock.positions.iter_mut().for_each(|point| *point *= 1.0 + bumps * rng.f32().powi(8));
        let art = fitted(rock.clone(), FitKind::Simplified, FitSettings { tolerance, ..FitSettings::default() });
        prop_assert!(worst(&art.editor, "Prop") <= tolerance);
        prop_assert!(collision_triangles(art.editor.scene()) < rock.triangles.len() * 3 / 4);
    }
}

#[test]
fn the_notch_of_a_sheet_with_faces_on_both_sides_stays_open() {
    let mut front = crate::gltf_files::grid(4.0, 4);
    front.triangles.drain(..2);
    let mut sheet = front.clone();
    // The back is cut along the other diagonals.
    sheet.triangles.extend(
        front
            .triangles
            .chunks(2)
            .flat_map(|quad| [[quad[0][0], quad[1][2], quad[0][1]], [quad[0][0], quad[0][2], quad[1][2]]]),
    );
    sheet.positions.iter_mut().for_each(|at| *at = vec3(at.x, at.z, 0.0) * 0.5);
    assert!(worst(&fitted(sheet, FitKind::Simplified, FitSettings::default()).editor, "Prop") < 0.05);
}

#[test]
fn simplified_tiles_still_meet() {
    let places = [Vec3::X * -2.0, Vec3::X * 2.0];
    let mut art = Art::of(&[
        plain("West", places[0], hills(places[0], 24)),
        plain("East", places[1], hills(places[1], 24)),
    ]);
    let before = collision_triangles(art.editor.scene());
    act(&mut art.editor, Action::Collision(CollisionAction::FitLevel));
    assert!(collision_triangles(art.editor.scene()) * 4 < before);
    let sides = ["West", "East"].map(|name| {
        let node = art.editor.scene().node(named(&art.editor, name)).unwrap();
        let mut mesh = MeshData::default();
        mesh.append_bare(
            &art.editor.scene().def.colliders[node.colliders.start].solid.surface(),
            &node.world_from_object,
        );
        Mesh::from(mesh)
    });
    let border: Vec<_> = hills(places[0], 24)
        .positions
        .into_iter()
        .map(|at| at + places[0])
        .filter(|at| at.x == 0.0)
        .collect();
    assert_eq!(border.len(), 25);
    for point in border.windows(2).flat_map(|ends| [ends[0], ends[0].midpoint(ends[1])]) {
        for side in &sides {
            let faces = (0..side.triangles.len() as u32)
                .map(|at| side.triangle(at).distance_to_local_point(point, true));
            assert_near(faces.fold(f32::MAX, f32::min), 0.0, 0.002);
        }
    }
}

#[test]
fn no_board_of_a_floor_is_dropped_though_its_neighbours_are_within_the_tolerance() {
    let boards = boxes((0..30).map(|nth| (vec3(0.06, 0.03, 2.0), Vec3::X * nth as f32 * 0.062)));
    let art = fitted(boards, FitKind::Simplified, FitSettings::default());
    assert!((0..30).all(|nth| !is_free(&art.editor, vec3(nth as f32 * 0.062, 0.016, 0.3), 0.005)));
}

#[test]
fn a_sealed_room_with_something_in_it_stays_hollow_whichever_way_its_faces_point() {
    let mut art = Art::of(&[
        plain("Room", Vec3::ZERO, primitives::cuboid(Vec3::splat(6.0))),
        plain("Table", Vec3::NEG_Y * 3.0, table()),
    ]);
    act(&mut art.editor, Action::Collision(CollisionAction::FitLevel));
    assert!(is_free(&art.editor, Vec3::Y, 1.0));
}

#[test]
fn a_fit_of_everything_does_not_bring_back_what_was_removed() {
    let mut art = Art::of(&[plain("Table", Vec3::ZERO, table()), plain("Fern", Vec3::X * 3.0, table())]);
    select(&mut art.editor, &["Fern"]);
    act(&mut art.editor, Action::Collision(CollisionAction::Remove));
    for action in
        [Action::SelectAll, Action::Fit(FitKind::Best), Action::Collision(CollisionAction::FitLevel)]
    {
        act(&mut art.editor, action);
    }
    assert_eq!([colliders(&art.editor, "Table").len(), colliders(&art.editor, "Fern").len()], [5, 0]);
}

#[test]
fn a_ramp_lies_on_the_noses_of_the_steps_and_follows_a_blockout() {
    let mut sketch = Sketch::default();
    let stairs =
        sketch.blockout("Stairs", Vec3::Y, Piece::Stairs(Stairs { size: vec3(2.0, 2.0, 4.0), steps: 8 }));
    let mut editor = editor_of(&sketch.project);
    select(&mut editor, &["Stairs"]);
    act(&mut editor, Action::Collision(CollisionAction::Ramp(RampFor::All)));
    for (height, steps) in [(2.0, 8), (3.0, 5)] {
        let piece = Piece::Stairs(Stairs { size: vec3(2.0, height, 4.0), steps });
        let look = Some(rigyard::project::Look::Blockout(Blockout { piece, ..Blockout::default() }));
        act(&mut editor, rigyard::editor::Edit::SetLook { objects: vec![stairs], look });
        let (ramp, run) = (Mesh::from(editor.scene().def.colliders[1].solid.surface()), 4.0 / steps as f32);
        for z in [2.0 + run * 0.9, 1.7, 0.1, -1.1] {
            let hit = ramp
                .cast_ray(Ray { origin: vec3(0.3, 10.0, z), direction: Vec3::NEG_Y }, |_, _| true)
                .unwrap();
            assert_near(10.0 - hit.distance, (2.0 + run - z) * height / 4.0 - height * 0.5, 1e-3);
        }
    }
}

#[test]
fn a_ramp_for_characters_is_met_by_old_and_new_ones_and_not_by_bodies() {
    let mut sketch = Sketch::default();
    sketch.blockout("Stairs", Vec3::Y, Piece::Stairs(Stairs::default()));
    sketch.add("Hero", Vec3::X * 5.0, [Part::Character(Character::default())]);
    sketch.body("Ball", Vec3::X * 8.0, Shape::sphere(0.1), Dynamics::default());
    let mut editor = editor_of(&sketch.project);
    select(&mut editor, &["Stairs"]);
    act(&mut editor, Action::Collision(CollisionAction::Ramp(RampFor::Characters)));
    let at = SurfacePoint { point: Vec3::X * 11.0, normal: Vec3::Y, on: None };
    act(&mut editor, Intent::Place { item: AddItem::Character, at, to: None });
    let (scene, [steps, ramp]) =
        (editor.scene(), <[Collider; 2]>::try_from(colliders(&editor, "Stairs")).unwrap());
    let meets = |name: &str, other: &Collider| {
        let own = scene.def.colliders[scene.node(named(&editor, name)).unwrap().colliders.start].layer;
        scene.project.layers[usize::from(own)].meets(scene.project.layer(&other.layer).unwrap())
    };
    assert_eq!(
        ["Hero", "Character", "Ball"].map(|name| [meets(name, &ramp), meets(name, &steps)]),
        [[true; 2], [true; 2], [false, true]]
    );
}
