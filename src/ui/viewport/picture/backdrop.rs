//! Keeps the drawing of all that stands still, so that a frame goes over only what moves.

use std::sync::Arc;

use super::objects::Painter;
use super::pen::{Pen, Shapes};
use crate::editor::{Colouring, Lens, Overlay};
use crate::parts::ObjectId;
use crate::render::{DrawList, Scenery};
use crate::sim::{Scene, SceneNode};
use crate::ui::Cx;

/// A selection of more nodes than this is scenery too, until it is dragged.
const MOST_LIVE_SELECTED: usize = 256;

/// All that the scenery depends on, apart from the scene.
#[derive(PartialEq)]
struct Conditions {
    selection: Vec<ObjectId>,
    is_selection_live: bool,
    overlays: Vec<Overlay>,
    colouring: Colouring,
    slope_limit: f32,
    /// Stands for the theme.
    sky: egui::Color32,
}

#[derive(Default)]
pub struct Backdrop {
    drawn: Option<(Arc<Scene>, Conditions)>,
    shapes: Shapes,
    pub scenery: Arc<Scenery>,
    /// The nodes that are not in the scenery, in order, and whether each is selected.
    pub live: Vec<(usize, bool)>,
}

fn moves(node: &SceneNode) -> bool {
    node.body.is_some() || node.bone.is_some() || !node.skin.is_empty() || node.object.soft_body().is_some()
}

impl Backdrop {
    /// `blank` is the picture with nothing in it yet.
    pub fn update(&mut self, cx: &Cx, lens: &Lens, blank: &DrawList) {
        let (scene, view, selection) = (cx.editor.scene(), cx.editor.view(), cx.editor.selection());
        let tops = scene.topmost(selection).into_iter().filter_map(|id| scene.index_of(id));
        let branches: Vec<_> = tops.map(|at| at..scene.nodes[at].end).collect();
        let is_few = branches.iter().map(ExactSizeIterator::len).sum::<usize>() <= MOST_LIVE_SELECTED;
        let conditions = Conditions {
            selection: selection.to_vec(),
            is_selection_live: is_few || cx.editor.document().in_gesture() || view.shows(Overlay::FitError),
            overlays: view.overlays.clone(),
            colouring: view.colouring,
            slope_limit: super::slope_limit(cx),
            sky: cx.colours.sky[0],
        };
        let before = self.drawn.take();
        if !before.is_some_and(|(old, was)| was == conditions && self.has_same_scenery(&old, scene)) {
            let mut selected = vec![false; scene.nodes.len()];
            branches.into_iter().for_each(|branch| selected[branch].fill(true));
            let (mut pen, painter) = (Pen::new(blank.clone(), &mut self.shapes, *lens), Painter::new(cx));
            self.live.clear();
            for (at, (node, selected)) in scene.nodes.iter().zip(selected).enumerate() {
                if moves(node) || (selected && conditions.is_selection_live) {
                    self.live.push((at, selected));
                } else {
                    painter.node(&mut pen, node, selected);
                }
            }
            let list = pen.finish();
            self.scenery = Arc::new(Scenery::new(list.meshes, list.wires, &self.scenery));
        }
        self.drawn = Some((scene.clone(), conditions));
    }

    /// Whether two scenes differ only in the nodes that are live.
    fn has_same_scenery(&self, old: &Arc<Scene>, new: &Arc<Scene>) -> bool {
        let is_same = |at: usize| {
            let (was, is) = (&old.nodes[at], &new.nodes[at]);
            let is_kept =
                Arc::ptr_eq(&was.object, &is.object) && was.world_from_object == is.world_from_object;
            let is_alike =
                (was.body, was.bone, was.visible, was.end) == (is.body, is.bone, is.visible, is.end);
            is_alike
                && (self.live.binary_search_by_key(&at, |live| live.0).is_ok()
                    || (is_kept
                        && was.figure.as_ref().map(Arc::as_ptr) == is.figure.as_ref().map(Arc::as_ptr)))
        };
        Arc::ptr_eq(old, new)
            || (old.nodes.len() == new.nodes.len()
                && (&old.project.materials, &old.project.layers)
                    == (&new.project.materials, &new.project.layers)
                && old.nodes.unshared(&new.nodes).into_iter().all(is_same))
    }
}
