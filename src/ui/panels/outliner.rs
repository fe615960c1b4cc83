//! The tree of objects.

use std::collections::HashSet;
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{
    DragAndDrop, Id, Rect, Response, ScrollArea, Sense, StrokeKind, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};

use crate::editor::actions::Menu;
use crate::editor::{Action, Edit, Editor, Intent};
use crate::parts::{MaterialName, ObjectId};
use crate::sim::{Scene, SceneNode};
use crate::ui::part_style::icon_of_node;
use crate::ui::theme::ROW;
use crate::ui::{Cx, icons, menus, widgets};

const INDENT: f32 = 13.0;
/// A top-level object with more than this many under it starts folded, as does a spawned copy.
const MOST_UNFOLDED: usize = 12;

#[derive(Default)]
pub(crate) struct Outliner {
    search: String,
    /// The roots of prefabs' instances, which start folded, as of the last listing.
    instances: crate::geometry::QuickSet<ObjectId>,
    /// The objects that are not folded as they started.
    toggled: HashSet<ObjectId>,
    renaming: Option<ObjectId>,
    /// Where a Shift+click range starts.
    anchor: Option<ObjectId>,
    /// The selected object that was last scrolled to.
    revealed: Option<ObjectId>,
    /// The part of the list that is in view.
    view: (f32, f32),
    /// egui stops a scroll at the end of the last frame's list, so one that unfolds rows is asked for twice.
    scroll_again: Option<f32>,
    /// Kept until the tree, the search or a fold changes.
    listing: Option<Listing>,
}

struct Listing {
    scene: Arc<Scene>,
    search: String,
    /// Places in the scene.
    rows: Arc<[usize]>,
}

impl Outliner {
    pub(crate) fn rename(&mut self, editor: &Editor) {
        (self.renaming, self.revealed) = (editor.selection().first().copied(), None);
    }

    fn is_open(&self, scene: &Scene, node: &SceneNode) -> bool {
        let small = scene.subtree(scene.lineage(node.object.id).last().unwrap_or(node).object.id).len()
            <= MOST_UNFOLDED;
        (small && !node.object.id.is_spawn_root() && !self.instances.contains(&node.object.id))
            != self.toggled.contains(&node.object.id)
    }

    fn toggle(&mut self, id: ObjectId) {
        self.listing = None;
        if !self.toggled.remove(&id) {
            self.toggled.insert(id);
        }
    }

    fn rows(&mut self, scene: &Arc<Scene>) -> Arc<[usize]> {
        let search = self.search.trim().to_lowercase();
        let still_holds = |old: &Listing| {
            // A patch leaves the tree as it is, but may change a name.
            let is_alike = search.is_empty() && old.scene.nodes.is_kin_of(&scene.nodes);
            old.search == search && (is_alike || Arc::ptr_eq(&old.scene, scene))
        };
        let rows = self.listing.take().filter(still_holds).map(|it| it.rows).unwrap_or_else(|| {
            self.instances =
                scene.project.placed.iter().flat_map(|it| &it.instances).map(|it| it.root).collect();
            self.list(scene, &search)
        });
        self.listing.insert(Listing { scene: scene.clone(), search, rows }).rows.clone()
    }

    /// The nodes that have a row: those that match the search, or else those not folded away.
    fn list(&self, scene: &Scene, search: &str) -> Arc<[usize]> {
        let nodes = &scene.nodes;
        if !search.is_empty() {
            let filter = crate::editor::level::selecting::Filter::new(search);
            return (0..nodes.len()).filter(|&at| filter.admits(scene, &nodes[at])).collect();
        }
        let next = |&at: &usize| {
            let node = nodes.get(at)?;
            Some(if node.end > at + 1 && self.is_open(scene, node) { at + 1 } else { node.end })
        };
        std::iter::successors(Some(0), next).take_while(|&at| at < nodes.len()).collect()
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let scene = &**cx.editor.scene();
        cx.editor.filter().clone_into(&mut self.search);
        if self.renaming.is_some() {
            self.search.clear();
        }
        let field =
            ui.scope(|ui| widgets::search(ui, &mut self.search, "Search objects", ui.available_width()));
        field.response.on_hover_text("Words of a name, wildcards as in wall*, kind:body or kind:hull, and -word to leave out. Ctrl+A then selects what is listed");
        if self.search != cx.editor.filter() {
            cx.send(Intent::SetFilter(self.search.clone()));
        }
        let newly = cx.editor.selection().last().copied().filter(|&id| self.revealed != Some(id));
        self.revealed = cx.editor.selection().last().copied();
        for above in newly.into_iter().flat_map(|id| scene.lineage(id).skip(1)) {
            if !self.is_open(scene, above) {
                self.toggle(above.object.id);
            }
        }
        let rows = self.rows(cx.editor.scene());
        if rows.is_empty() {
            let text = if scene.nodes.is_empty() {
                "Open a glTF level, or use the Add menu"
            } else {
                "Nothing meets that search"
            };
            return widgets::empty(ui, icons::ICON_ACCOUNT_TREE, text);
        }

        let background =
            ui.interact(ui.available_rect_before_wrap(), Id::unique("outliner background"), Sense::click());
        background.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Top level"));
        let mut area = ScrollArea::vertical().auto_shrink(false);
        if let Some(offset) = self.scroll_again.take() {
            area = area.vertical_scroll_offset(offset);
        }
        if let Some(top) = newly.and_then(|id| row_of(scene, &rows, id)).map(|row| row as f32 * ROW)
            && !(self.view.0..self.view.0 + self.view.1 - ROW).contains(&top)
        {
            area = area.vertical_scroll_offset(*self.scroll_again.insert((top - self.view.1 * 0.5).max(0.0)));
            ui.ctx().request_repaint();
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let selected: HashSet<_> = cx.editor.selection().iter().copied().collect();
        // One spare row is left at the end, to drop things on.
        let shown = area.show_rows(ui, ROW, rows.len() + 1, |ui, range| {
            for node in rows.iter().take(range.end).skip(range.start).map(|&at| &scene.nodes[at]) {
                self.row(ui, cx, node, &rows, selected.contains(&node.object.id));
            }
        });
        self.view = (shown.state.clamped_offset().y, shown.inner_rect.height());
        if let Some(objects) = background.dnd_release_payload::<Vec<ObjectId>>() {
            cx.send(Edit::Reparent { objects: objects.to_vec(), parent: None });
        } else if background.clicked() {
            cx.send(Intent::Select(Vec::new()));
        }
    }

    fn row(&mut self, ui: &mut Ui, cx: &mut Cx, node: &SceneNode, rows: &[usize], selected: bool) {
        let (scene, colours, id) = (&**cx.editor.scene(), cx.colours, node.object.id);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
        let response = ui.interact(rect, Id::unique(("outliner", id)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, selected, &node.object.name));
        if selected || response.hovered() {
            ui.painter().rect_filled(rect, 3, if selected { colours.accent_fill } else { colours.raised });
        }
        let depth = if self.search.trim().is_empty() { node.depth as f32 } else { 0.0 };
        let left = rect.left() + (depth * INDENT).min(rect.width() * 0.45);
        let cell = |left: f32| Rect::from_min_size(pos2(left, rect.top()), vec2(18.0, ROW));
        let button = |left, name: &str| {
            let response = ui.interact(cell(left), response.id.with(name), Sense::CLICK);
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{name} {}", node.object.name))
            });
            response
        };
        if scene.subtree(id).len() > 1 && self.search.trim().is_empty() {
            let chevron =
                if self.is_open(scene, node) { icons::ICON_EXPAND_MORE } else { icons::ICON_CHEVRON_RIGHT };
            icons::paint(ui.painter(), cell(left).center(), chevron, colours.weak);
            if button(left, "Fold").clicked() {
                self.toggle(id);
            }
        }
        let (icon, tint) = icon_of_node(scene, node, colours);
        let staging = cx.editor.staging();
        let fade = if staging.shows(node) { 1.0 } else { 0.4 };
        icons::paint(ui.painter(), cell(left + 17.0).center(), icon, tint.gamma_multiply(fade));

        let eye = button(rect.right() - 28.0, if node.object.hidden { "Show" } else { "Hide" });
        if node.object.hidden || response.contains_pointer() {
            let icon = if node.object.hidden { icons::ICON_VISIBILITY_OFF } else { icons::ICON_VISIBILITY };
            icons::paint(
                ui.painter(),
                eye.rect.center(),
                icon,
                if eye.hovered() { colours.strong } else { colours.weak },
            );
        }
        if eye.clicked() {
            cx.send(Edit::SetHidden { objects: vec![id], hidden: !node.object.hidden });
        }
        let mut name = rect.with_min_x(left + 39.0).with_max_x(eye.rect.left());
        if !staging.has(id) {
            name.max.x -= 18.0;
            let mark = ui.interact(cell(name.right()), response.id.with("absent"), Sense::hover());
            icons::paint(ui.painter(), mark.rect.center(), icons::ICON_HOURGLASS_EMPTY, colours.weak);
            mark.widget_info(|| {
                WidgetInfo::labeled(Role::Image, true, format!("{} is absent", node.object.name))
            });
            mark.on_hover_text("Not in the world at this tick");
        }
        // The name comes first in a narrow panel.
        if let Some(shape) =
            crate::analysis::fit::listing::shape_of(node).filter(|_| self.renaming != Some(id))
        {
            let shape = ui.painter().layout_no_wrap(
                shape,
                egui::FontId::proportional(11.5),
                colours.weak.gamma_multiply(fade),
            );
            let place = egui::Align2::RIGHT_CENTER.align_size_within_rect(shape.size(), name);
            if widgets::name_width(ui, &node.object.name) < place.left() - name.left() - 6.0 {
                name.max.x = place.left() - 4.0;
                ui.painter().galley(place.min, shape, colours.weak);
            }
        }
        if self.renaming == Some(id) {
            self.name_field(&mut ui.new_child(UiBuilder::new().max_rect(name)), cx, node);
        } else {
            let problems = cx.editor.run().map_or(&[][..], |run| &run.problems);
            let has_problem = problems.iter().any(|problem| problem.objects.first() == Some(&id));
            let ink = if has_problem { colours.problem } else { colours.text };
            widgets::paint_name(ui, name, &node.object.name, ink.gamma_multiply(fade));
        }
        self.select(ui, cx, &response, id, rows, selected);
        drag_and_drop(ui, cx, &response, id, selected);
    }

    fn name_field(&mut self, ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
        let id = Id::unique(("rename", node.object.id));
        let is_new = ui.ctx().read_response(id).is_none();
        if is_new {
            widgets::focus_all(ui.ctx(), id);
        }
        if let Some(name) = widgets::name_field(ui, id, &node.object.name, "New name") {
            cx.send(Edit::Rename { object: node.object.id, name });
        }
        self.renaming = self.renaming.filter(|_| ui.memory(|memory| memory.has_focus(id)));
    }

    fn select(
        &mut self,
        ui: &Ui,
        cx: &mut Cx,
        response: &Response,
        id: ObjectId,
        rows: &[usize],
        selected: bool,
    ) {
        let modifiers = ui.input(|input| input.modifiers);
        let scene = cx.editor.scene();
        let place = |id| row_of(scene, rows, id);
        if response.double_clicked() && !modifiers.any() {
            cx.send(Intent::Select(vec![id]));
            cx.send(Action::Frame);
        } else if response.clicked() {
            match self.anchor.and_then(place).zip(place(id)).filter(|_| modifiers.shift) {
                Some((a, b)) => cx.send(Intent::Select(
                    rows[a.min(b)..=a.max(b)].iter().map(|&at| scene.nodes[at].object.id).collect(),
                )),
                None => {
                    cx.click(id, modifiers.command || modifiers.shift);
                    self.anchor = Some(id);
                }
            }
        } else if response.secondary_clicked() && !selected {
            cx.click(id, false);
        }
        response.context_menu(|ui| menus::items(ui, cx, &Menu::context().items));
    }
}

fn row_of(scene: &Scene, rows: &[usize], id: ObjectId) -> Option<usize> {
    rows.binary_search(&scene.index_of(id)?).ok()
}

fn drag_and_drop(ui: &Ui, cx: &mut Cx, response: &Response, id: ObjectId, selected: bool) {
    if response.drag_started() {
        response.dnd_set_drag_payload(if selected { cx.editor.selection().to_vec() } else { vec![id] });
    }
    if response.contains_pointer() && DragAndDrop::has_any_payload(ui.ctx()) {
        ui.painter().rect_stroke(response.rect, 3, (1.0, cx.colours.accent), StrokeKind::Inside);
    }
    // Asking for a payload of the wrong type would throw it away.
    if response.dnd_hover_payload::<MaterialName>().is_some() {
        if let Some(material) = response.dnd_release_payload::<MaterialName>() {
            let objects = if selected { cx.editor.selection().to_vec() } else { vec![id] };
            cx.send(Edit::AssignMaterial { objects, material: (*material).clone() });
        }
    } else if let Some(objects) =
        response.dnd_release_payload::<Vec<ObjectId>>().filter(|it| !it.contains(&id))
    {
        cx.send(Edit::Reparent { objects: objects.to_vec(), parent: Some(id) });
    }
}
