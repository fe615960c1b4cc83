//! Keeps the drawing of all that stands still, so that a frame goes over only what moves.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, IVec3};

use super::objects::ObjectPainter;
use super::pen::{Pen, Shapes};
use crate::editor::{Colouring, Lens, Overlay};
use crate::geometry::{Mesh, QuickMap};
use crate::model::RenderMesh;
use crate::parts::{Colour, LayerName, MaterialName};
use crate::project::Object;
use crate::render::{District, DrawList, Scenery};
use crate::sim::{Scene, SceneNode};
use crate::ui::Cx;

/// A selection of more nodes than this is scenery too, until it is dragged.
const MOST_LIVE_SELECTED: usize = 256;
/// Fewer meshes than this are not merged.
const LEAST_MERGED: usize = 400;
/// A district is a cube of about this share of the level's length.
const DISTRICT_SHARE: f32 = 1.0 / 6.0;

/// What the whole scenery depends on.
#[derive(PartialEq)]
struct Conditions {
    overlays: Vec<Overlay>,
    colouring: Colouring,
    slope_limit: Option<f32>,
    /// Stands for the theme.
    sky: egui::Color32,
    materials: Vec<(MaterialName, Colour)>,
    layers: Vec<(LayerName, Colour)>,
    district_side: Option<f32>,
    is_plan: bool,
    /// How many are set aside, if anything is isolated.
    set_aside: Option<usize>,
}

#[derive(PartialEq)]
struct Selection {
    /// Of places in the scene.
    branches: Vec<Range<usize>>,
    is_live: bool,
}

/// All that a node's part of the scenery depends on, apart from the conditions. The addresses stand for
/// what they point to, since the scene that they are from is kept until the next has been compared.
#[derive(PartialEq)]
struct Likeness {
    object: *const Object,
    render_mesh: Option<*const RenderMesh>,
    triangles: Option<*const Mesh>,
    world_from_object: Affine3A,
    visible: bool,
    selected: bool,
}

impl Likeness {
    fn of(node: &SceneNode, selected: bool) -> Self {
        Self {
            object: Arc::as_ptr(&node.object),
            render_mesh: node.render_mesh.as_ref().map(Arc::as_ptr),
            triangles: node.triangles.as_ref().map(Arc::as_ptr),
            world_from_object: node.world_from_object,
            visible: node.visible,
            selected,
        }
    }
}

#[derive(Default)]
pub(crate) struct Backdrop {
    drawn: Option<(Arc<Scene>, Conditions, Selection)>,
    shapes: Shapes,
    /// By their cells, each with the nodes that it was drawn from.
    districts: BTreeMap<[i32; 3], (Vec<Likeness>, District)>,
    pub scenery: Arc<Scenery>,
    /// The nodes that are not in the scenery, in order, and whether each is selected.
    pub live: Vec<(usize, bool)>,
}

/// Or comes and goes.
fn moves(node: &SceneNode) -> bool {
    node.body.is_some()
        || node.object.id.is_spawned()
        || node.bone.is_some()
        || !node.skin.is_empty()
        || node.active().is_some_and(|it| it.soft_body().is_some())
}

/// In metres. `None` if the level is small enough to be drawn piece by piece.
fn district_side(scene: &Scene) -> Option<f32> {
    let side = (scene.bounds.size().max_element() * DISTRICT_SHARE).log2().round().exp2();
    (scene.surfaces().max(scene.nodes.len()) >= LEAST_MERGED && side.is_normal()).then_some(side)
}

impl Backdrop {
    /// `blank` is the picture with nothing in it yet.
    pub(crate) fn update(&mut self, cx: &Cx, lens: &Lens, blank: &DrawList) {
        let (scene, view) = (cx.editor.scene(), cx.editor.view());
        let tops = scene.topmost(cx.editor.selection()).into_iter().filter_map(|id| scene.index_of(id));
        // Nothing is outlined while a character is driven.
        let branches: Vec<_> =
            tops.filter(|_| cx.editor.driven().is_none()).map(|at| at..scene.nodes[at].end).collect();
        let is_few = branches.iter().map(ExactSizeIterator::len).sum::<usize>() <= MOST_LIVE_SELECTED;
        let is_live = is_few || cx.editor.document().in_gesture() || view.shows(Overlay::FitError);
        let selection = Selection { branches, is_live };
        let conditions = Conditions {
            overlays: view.overlays.clone(),
            colouring: view.colouring,
            slope_limit: (view.colouring == Colouring::Slope).then(|| super::slope_limit(cx)),
            sky: cx.colours.sky[0],
            is_plan: lens.camera.shows_plan(),
            set_aside: cx.editor.set_aside().map(|it| it.len()),
            materials: scene.project.materials.iter().map(|it| (it.name.clone(), it.colour)).collect(),
            layers: scene.project.layers.iter().map(|it| (it.name.clone(), it.colour)).collect(),
            district_side: match &self.drawn {
                // A drag that changes the level's size must not merge it all again.
                Some((_, was, _)) if cx.editor.document().in_gesture() => was.district_side,
                _ => district_side(scene),
            },
        };
        let before = self.drawn.take();
        let alike = before.as_ref().filter(|(_, was, _)| *was == conditions);
        if alike.is_none() {
            // Their merged meshes may still serve.
            self.districts.values_mut().for_each(|(members, _)| members.clear());
        }
        if !alike.is_some_and(|(old, _, was)| *was == selection && self.has_same_scenery(old, scene)) {
            self.redraw(cx, lens, blank, &selection, conditions.district_side);
        }
        self.drawn = Some((scene.clone(), conditions, selection));
    }

    /// Sorts the nodes into districts, and draws those that have changed.
    fn redraw(&mut self, cx: &Cx, lens: &Lens, blank: &DrawList, selection: &Selection, side: Option<f32>) {
        let nodes = &cx.editor.scene().nodes;
        let mut selected = vec![false; nodes.len()];
        selection.branches.iter().for_each(|branch| selected[branch.clone()].fill(true));
        let mut cells = QuickMap::<IVec3, Vec<usize>>::default();
        self.live.clear();
        for (at, node) in nodes.iter().enumerate() {
            if moves(node) || (selected[at] && selection.is_live) {
                self.live.push((at, selected[at]));
            } else {
                // Cells are centred on the origin, so that ground which rolls about Y = 0 is not cut in two.
                let cell = side.map_or(IVec3::ZERO, |side| (node.bounds.centre() / side).round().as_ivec3());
                cells.entry(cell).or_default().push(at);
            }
        }
        let mut old = std::mem::take(&mut self.districts);
        let (mut pen, painter) = (Pen::new(blank.clone(), &mut self.shapes, *lens), ObjectPainter::new(cx));
        for (cell, places) in cells {
            let (mut members, mut district) = old.remove(&cell.to_array()).unwrap_or_default();
            let now = places.iter().map(|&at| Likeness::of(&nodes[at], selected[at]));
            if members.len() != places.len() || !now.clone().zip(&members).all(|(is, was)| is == *was) {
                places.iter().for_each(|&at| painter.node(&mut pen, &nodes[at], selected[at]));
                let (meshes, wires) = pen.take();
                let plain = District::plain(meshes, wires);
                district = match side {
                    Some(side) => plain.merged(cell.as_vec3() * side, &district),
                    None => plain,
                };
                members = now.collect();
            }
            self.districts.insert(cell.to_array(), (members, district));
        }
        pen.finish();
        self.scenery = Arc::new(Scenery::of(self.districts.values().map(|(_, district)| district)));
    }

    /// Whether a patch has changed only the nodes that are live.
    fn has_same_scenery(&self, old: &Arc<Scene>, new: &Arc<Scene>) -> bool {
        let is_same = |at: usize| {
            self.live.binary_search_by_key(&at, |live| live.0).is_ok()
                || Likeness::of(&old.nodes[at], false) == Likeness::of(&new.nodes[at], false)
        };
        Arc::ptr_eq(old, new) || old.nodes.unshared(&new.nodes).is_some_and(|it| it.into_iter().all(is_same))
    }
}
