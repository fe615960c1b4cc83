//! What the viewport and the outliner keep from frame to frame in a large level.

use std::sync::Arc;

use rigyard::editor::{Action, Colouring, Intent};
use rigyard::parts::{Block, Blockout, Collider, ObjectId, Part, Piece, Transform};
use rigyard::project::Look;
use rigyard::render::DrawPlan;

use super::*;
use crate::editor::history::some_edit;

/// Enough of them to be merged, and no two alike.
fn blocks() -> Project {
    let block = |nth: u32| {
        let piece = Piece::Box(Block { size: Vec3::splat(1.0 + nth as f32 * 0.001) });
        Arc::new(Object {
            transform: Transform::at(glam::uvec3(nth % 21, 0, nth / 21).as_vec3() * 3.0),
            look: Some(Look::Blockout(Blockout { piece, ..Blockout::default() })),
            parts: vec![Part::Collider(Collider::default())],
            ..Object::new(ObjectId(u64::from(nth) + 1), format!("Block {nth}"))
        })
    };
    Project { objects: (0..440).map(block).collect(), ..Project::default() }
}

/// Each mesh that is drawn, with its place and its finish, in no order of drawing.
fn drawn(window: &Window) -> Vec<String> {
    let plan = DrawPlan::new(window.0.state().as_ref().unwrap().picture().unwrap());
    let items = plan.opaque.iter().chain(plan.translucent.iter()).flatten();
    let mut all: Vec<_> = items
        .map(|it| format!("{} {} {:?} {}", it.mesh.key(), it.world_from_mesh, it.finish, it.outlined))
        .collect();
    all.sort();
    all
}

#[test]
fn after_any_edits_the_level_is_drawn_as_a_new_window_draws_it() {
    let mut window = Window::of(&blocks());
    assert!((20..200).contains(&drawn(&window).len()), "the blocks are merged");
    for (step, kind) in [0, 2, 3, 7, 4, 0, 13, 5, 16, 17, 2, 9].into_iter().enumerate() {
        let scene = window.editor().scene().clone();
        let editor = window.editor_mut();
        editor.apply(some_edit(&scene, (kind, step * 7919 + 5, step * 104_729 + 1, 1.5)));
        match step % 4 {
            1 => editor.apply(Intent::Select(vec![scene.nodes[step * 30].object.id])),
            2 => editor.apply(Action::SelectAll),
            3 => editor.apply(Action::SelectNone),
            _ => {}
        }
        let colouring = if step > 5 { Colouring::Layer } else { Colouring::Look };
        let view = rigyard::editor::ViewOptions { colouring, ..editor.view().clone() };
        editor.apply(Intent::SetView(view.clone()));
        window.settle();

        let mut anew = Window::of(&window.editor().scene().project);
        anew.editor_mut().apply(Intent::SetView(view));
        anew.editor_mut().apply(Intent::Select(window.editor().selection().to_vec()));
        anew.editor_mut().apply(Intent::SetCamera(window.editor().camera()));
        anew.settle();
        assert!(drawn(&window) == drawn(&anew), "after step {step}");
    }
}

#[test]
fn the_outliner_scrolls_to_what_is_picked_deep_in_a_folded_list() {
    let mut project = blocks();
    project.objects[1..].iter_mut().for_each(|block| Arc::make_mut(block).parent = Some(ObjectId(1)));
    let mut window = Window::of(&project);
    let row = |window: &Window| {
        window.0.query_by_role_and_label(egui::accesskit::Role::TreeItem, "Block 400").is_some()
    };
    assert!(!row(&window));
    window.editor_mut().apply(Intent::Select(vec![ObjectId(401)]));
    window.settle();
    assert!(row(&window));
}
