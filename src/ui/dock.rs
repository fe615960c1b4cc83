//! The docked panels and their layout.

use std::sync::Arc;

use egui::{Id, Ui, WidgetText};
use egui_dock::{DockArea, DockState, NodeIndex, TabStyle, TabViewer};
use serde::{Deserialize, Serialize};

use super::panels::{self, Events, Layers, Materials, Outliner, Plots};
use super::viewport::Viewport;
use super::{Cx, theme};
use crate::editor::actions::WindowAction;
use crate::editor::collision::CollisionAction;
use crate::editor::tuning::{Tune, TuneAction};
use crate::editor::{Action, Editor, Intent, MoveView};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Tab {
    Viewport,
    Outliner,
    Inspector,
    Materials,
    Layers,
    Baseline,
    Plots,
    Sweep,
    Checks,
    Contacts,
    Events,
    Move,
    Inputs,
    Pairs,
    Problems,
    Audit,
    Collision,
}

impl Tab {
    /// The panel that shows what comes of an intent, and so is brought to the front.
    pub(crate) fn answering(intent: &Intent) -> Option<Self> {
        Some(match intent {
            Intent::Do(Action::Window(WindowAction::ShowProblems)) => Self::Problems,
            Intent::Do(Action::Window(WindowAction::ShowChecks)) => Self::Checks,
            Intent::Do(Action::Tune(TuneAction::AddCheck | TuneAction::AddBreak)) => Self::Checks,
            Intent::Do(Action::Tune(TuneAction::PinBaseline)) => Self::Baseline,
            Intent::Do(Action::Tune(TuneAction::RunSweep)) => Self::Sweep,
            Intent::Do(Action::Audit(_)) | Intent::ShowFinding(_) => Self::Audit,
            Intent::Do(Action::Collision(
                CollisionAction::ShowPanel | CollisionAction::FitLevel | CollisionAction::AddRule,
            )) => Self::Collision,
            Intent::AddTake(_) | Intent::ShowTake(_) | Intent::OpenTake(_) => Self::Inputs,
            Intent::Tune(Tune::Sweep(_) | Tune::SweepAlso(_)) => Self::Sweep,
            _ => return None,
        })
    }
}

/// The panels that keep something from frame to frame.
pub(crate) struct Panels {
    pub viewport: Viewport,
    outliner: Outliner,
    materials: Materials,
    layers: Layers,
    pub plots: Plots,
    sweep: panels::SweepPanel,
    checks: panels::Checks,
    events: Events,
    inputs: panels::Inputs,
    pub collision: panels::CollisionPanel,
}

pub(crate) struct Dock {
    layout: DockState<Tab>,
    pub panels: Panels,
}

fn default_layout() -> DockState<Tab> {
    use Tab::*;
    let mut layout = DockState::new(vec![Viewport]);
    let tree = layout.main_surface_mut();
    let [rest, _] = tree.split_right(NodeIndex::root(), 0.775, vec![Inspector]);
    let [middle, left] = tree.split_left(rest, 0.225, vec![Outliner]);
    tree.split_below(left, 0.6, vec![Materials, Layers, Baseline]);
    let [viewport, _] = tree.split_below(
        middle,
        0.73,
        vec![Plots, Contacts, Events, Move, Inputs, Pairs, Sweep, Checks, Problems, Audit, Collision],
    );
    tree[viewport].set_tab_bar_hidden(true);
    layout
}

impl Dock {
    /// A remembered layout that lacks a panel, as one from an older release may, is not used.
    pub(crate) fn new(remembered: Option<DockState<Tab>>, gl: Option<Arc<eframe::glow::Context>>) -> Self {
        let whole =
            |it: &DockState<Tab>| default_layout().iter_all_tabs().all(|(_, tab)| it.find_tab(tab).is_some());
        let panels = Panels {
            viewport: Viewport::new(gl),
            outliner: Outliner::default(),
            materials: Materials::default(),
            layers: Layers::default(),
            plots: Plots::default(),
            sweep: Default::default(),
            checks: Default::default(),
            events: Events::default(),
            inputs: Default::default(),
            collision: Default::default(),
        };
        Self { layout: remembered.filter(whole).unwrap_or_else(default_layout), panels }
    }

    pub(crate) fn layout(&self) -> &DockState<Tab> {
        &self.layout
    }

    pub(crate) fn reset(&mut self) {
        self.layout = default_layout();
    }

    pub(crate) fn reveal(&mut self, tab: Tab) {
        if let Some(path) = self.layout.find_tab(&tab) {
            _ = self.layout.set_active_tab(path);
        }
    }

    pub(crate) fn rename(&mut self, editor: &Editor) {
        self.reveal(Tab::Outliner);
        self.panels.outliner.rename(editor);
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let mut viewer = Viewer { panels: &mut self.panels, cx, move_view: None, lists_colliders: false };
        DockArea::new(&mut self.layout)
            .style(theme::dock_style(ui.style(), viewer.cx.colours))
            .hidable_tab_bars(true)
            .show_close_buttons(false)
            .tab_context_menus(false)
            .show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .show_inside(ui, &mut viewer);
        let (wanted, lists_colliders) = (viewer.move_view, viewer.lists_colliders);
        if lists_colliders != cx.editor.lists_colliders() {
            cx.send(Intent::ListColliders(lists_colliders));
        }
        if wanted != cx.editor.move_view() {
            cx.send(Intent::InspectMove(wanted));
        }
    }
}

struct Viewer<'a, 'b> {
    panels: &'a mut Panels,
    cx: &'a mut Cx<'b>,
    /// Set only while the Move panel is in view, so that no move is traced otherwise.
    move_view: Option<MoveView>,
    lists_colliders: bool,
}

impl TabViewer for Viewer<'_, '_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::unique(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        let document = self.cx.editor.document();
        match (tab, self.cx.editor.run().map_or(0, |run| run.problems.len())) {
            (Tab::Viewport, _) => {
                format!("{}{}", document.title(), if document.is_unsaved() { " •" } else { "" })
            }
            (Tab::Problems, count @ 1..) => format!("Problems ({count})"),
            (Tab::Audit, _) if self.cx.editor.open_findings() > 0 => {
                format!("Audit ({})", self.cx.editor.open_findings())
            }
            (Tab::Checks, _) => match self.cx.editor.failed_checks().count() {
                0 => "Checks".to_owned(),
                failed => format!("Checks ({failed})"),
            },
            (Tab::Pairs, _) => "Material pairs".to_owned(),
            (tab, _) => format!("{tab:?}"),
        }
        .into()
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &egui::Response) {
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Tab, true, format!("{tab:?} tab"))
        });
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let (panels, cx) = (&mut *self.panels, &mut *self.cx);
        match tab {
            Tab::Viewport => panels.viewport.show(ui, cx),
            Tab::Outliner => panels.outliner.show(ui, cx),
            Tab::Inspector => panels::inspector(ui, cx),
            Tab::Materials => panels.materials.show(ui, cx),
            Tab::Layers => panels.layers.show(ui, cx),
            Tab::Plots => panels.plots.show(ui, cx),
            Tab::Baseline => panels::baseline(ui, cx),
            Tab::Sweep => panels.sweep.show(ui, cx),
            Tab::Checks => panels.checks.show(ui, cx),
            Tab::Contacts => panels::contacts(ui, cx),
            Tab::Events => panels.events.show(ui, cx),
            Tab::Move => self.move_view = panels::move_stages(ui, cx),
            Tab::Inputs => panels.inputs.show(ui, cx),
            Tab::Pairs => panels::material_pairs(ui, cx),
            Tab::Problems => panels::problems(ui, cx),
            Tab::Audit => panels::audit(ui, cx),
            Tab::Collision => {
                self.lists_colliders = true;
                panels.collision.show(ui, cx);
            }
        }
    }

    fn is_closeable(&self, _: &Tab) -> bool {
        false
    }

    fn allowed_in_windows(&self, tab: &mut Tab) -> bool {
        *tab != Tab::Viewport
    }

    /// Each panel scrolls its own contents.
    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false; 2]
    }

    fn tab_style_override(&self, tab: &Tab, style: &TabStyle) -> Option<TabStyle> {
        let mut style = Some(style.clone()).filter(|_| *tab == Tab::Viewport)?;
        style.tab_body.inner_margin = egui::Margin::ZERO;
        Some(style)
    }
}
