//! The docked panels and their layout.

use std::sync::Arc;

use egui::{Id, Ui, WidgetText};
use egui_dock::{DockArea, DockState, NodeIndex, TabStyle, TabViewer};

use super::panels::{self, Events, Layers, Materials, Outliner, Plots};
use super::viewport::Viewport;
use super::{Cx, theme};
use crate::editor::actions::WindowAction;
use crate::editor::collision::CollisionAction;
use crate::editor::tuning::{Tune, TuneAction};
use crate::editor::{Action, Editor, Intent, MoveView, Panel, Workspace};

impl Panel {
    /// The panel that shows what comes of an intent, and so is brought to the front.
    pub(crate) fn answering(intent: &Intent) -> Option<Self> {
        Some(match intent {
            Intent::Do(Action::Window(WindowAction::ShowPanel(panel))) => *panel,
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

/// For each workspace.
pub(crate) type Layouts = [DockState<Panel>; 2];

pub(crate) struct Dock {
    layouts: Layouts,
    workspace: Workspace,
    pub panels: Panels,
}

/// The panels that a workspace starts with: under the outliner, and under the viewport.
fn own_tabs(workspace: Workspace) -> [&'static [Panel]; 2] {
    use Panel::*;
    match workspace {
        Workspace::Level => [&[Materials, Layers], &[Plots, Events, Checks, Problems, Collision, Audit]],
        Workspace::Rig => [&[Baseline], &[Plots, Inputs, Sweep, Checks, Problems]],
    }
}

fn default_layout(workspace: Workspace) -> DockState<Panel> {
    let (mut layout, [side, below]) = (DockState::new(vec![Panel::Viewport]), own_tabs(workspace));
    let tree = layout.main_surface_mut();
    let [rest, _] = tree.split_right(NodeIndex::root(), 0.775, vec![Panel::Inspector]);
    let [middle, left] = tree.split_left(rest, 0.225, vec![Panel::Outliner]);
    // A skeleton makes a long outliner.
    tree.split_below(left, if workspace == Workspace::Rig { 0.72 } else { 0.6 }, side.to_vec());
    let [viewport, _] = tree.split_below(middle, 0.73, below.to_vec());
    tree[viewport].set_tab_bar_hidden(true);
    layout
}

impl Dock {
    /// A remembered layout that lacks one of its own panels, as one from an older release may, is not used.
    pub(crate) fn new(remembered: Option<Layouts>, gl: Option<Arc<eframe::glow::Context>>) -> Self {
        let layouts = Workspace::ALL.map(|workspace| {
            let default = default_layout(workspace);
            let whole =
                |it: &&DockState<Panel>| default.iter_all_tabs().all(|(_, tab)| it.find_tab(tab).is_some());
            remembered.as_ref().map(|all| &all[workspace as usize]).filter(whole).cloned().unwrap_or(default)
        });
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
        Self { layouts, workspace: Workspace::default(), panels }
    }

    pub(crate) fn layouts(&self) -> &Layouts {
        &self.layouts
    }

    pub(crate) fn reset(&mut self) {
        self.layouts[self.workspace as usize] = default_layout(self.workspace);
    }

    /// A panel that the layout lacks joins those of its shape, until it is closed.
    pub(crate) fn reveal(&mut self, tab: Panel) {
        let (layout, [side, below]) = (&mut self.layouts[self.workspace as usize], own_tabs(self.workspace));
        let is_narrow = matches!(tab, Panel::Materials | Panel::Layers | Panel::Baseline);
        if let Some(path) = layout.find_tab(&tab) {
            _ = layout.set_active_tab(path);
        } else if let Some(path) = layout.find_tab(if is_narrow { &side[0] } else { &below[0] }) {
            layout[path.surface][path.node].append_tab(tab);
        }
    }

    pub(crate) fn rename(&mut self, editor: &Editor) {
        self.reveal(Panel::Outliner);
        self.panels.outliner.rename(editor);
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        self.workspace = cx.editor.view().workspace;
        let mut viewer = Viewer { panels: &mut self.panels, cx, move_view: None, lists_colliders: false };
        DockArea::new(&mut self.layouts[self.workspace as usize])
            .style(theme::dock_style(ui.style(), viewer.cx.colours))
            .hidable_tab_bars(true)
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
    type Tab = Panel;

    fn id(&mut self, tab: &mut Panel) -> Id {
        Id::unique(*tab)
    }

    fn title(&mut self, tab: &mut Panel) -> WidgetText {
        let document = self.cx.editor.document();
        match (tab, self.cx.editor.run().map_or(0, |run| run.problems.len())) {
            (Panel::Viewport, _) => {
                format!("{}{}", document.title(), if document.is_unsaved() { " •" } else { "" })
            }
            (Panel::Problems, count @ 1..) => format!("Problems ({count})"),
            (Panel::Audit, _) if self.cx.editor.open_findings() > 0 => {
                format!("Audit ({})", self.cx.editor.open_findings())
            }
            (Panel::Checks, _) => match self.cx.editor.failed_checks().count() {
                0 => "Checks".to_owned(),
                failed => format!("Checks ({failed})"),
            },
            (tab, _) => tab.title(),
        }
        .into()
    }

    fn on_tab_button(&mut self, tab: &mut Panel, response: &egui::Response) {
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Tab, true, format!("{tab:?} tab"))
        });
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Panel) {
        let (panels, cx) = (&mut *self.panels, &mut *self.cx);
        match tab {
            Panel::Viewport => panels.viewport.show(ui, cx),
            Panel::Outliner => panels.outliner.show(ui, cx),
            Panel::Inspector => panels::inspector(ui, cx),
            Panel::Materials => panels.materials.show(ui, cx),
            Panel::Layers => panels.layers.show(ui, cx),
            Panel::Plots => panels.plots.show(ui, cx),
            Panel::Baseline => panels::baseline(ui, cx),
            Panel::Sweep => panels.sweep.show(ui, cx),
            Panel::Checks => panels.checks.show(ui, cx),
            Panel::Contacts => panels::contacts(ui, cx),
            Panel::Events => panels.events.show(ui, cx),
            Panel::Move => self.move_view = panels::move_stages(ui, cx),
            Panel::Inputs => panels.inputs.show(ui, cx),
            Panel::Pairs => panels::material_pairs(ui, cx),
            Panel::Problems => panels::problems(ui, cx),
            Panel::Audit => panels::audit(ui, cx),
            Panel::Timing => panels::timing(ui, cx),
            Panel::Collision => {
                self.lists_colliders = true;
                panels.collision.show(ui, cx);
            }
        }
    }

    fn is_closeable(&self, tab: &Panel) -> bool {
        Panel::OPTIONAL.contains(tab)
            && !own_tabs(self.cx.editor.view().workspace).iter().any(|own| own.contains(tab))
    }

    fn allowed_in_windows(&self, tab: &mut Panel) -> bool {
        *tab != Panel::Viewport
    }

    /// Each panel scrolls its own contents.
    fn scroll_bars(&self, _: &Panel) -> [bool; 2] {
        [false; 2]
    }

    fn tab_style_override(&self, tab: &Panel, style: &TabStyle) -> Option<TabStyle> {
        let mut style = Some(style.clone()).filter(|_| *tab == Panel::Viewport)?;
        style.tab_body.inner_margin = egui::Margin::ZERO;
        Some(style)
    }
}
