//! The actions on soft bodies: their words, when they can be used, and what they do.

use super::making::{candidates, make_soft};
use super::wearing::{NOTHING_WEARABLE, loosened, make_worn, wearable};
use super::{Mark, StickTool, changed};
use crate::editor::actions::{Entry, Menu, MenuItem, unless};
use crate::editor::{Action, Editor, Tool};
use crate::parts::{Cage, SoftPreset, Table};

/// More meshes than this at once are probably a whole level, selected by mistake.
const MOST_MADE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoftAction {
    Make(SoftPreset),
    Wear,
    StickMode,
    UseCage,
    ForgetPose,
    SelectAll,
    Loosen,
    Pin,
    Unpin,
    Join,
    Cut,
    Watch,
    Restore,
}

impl SoftAction {
    /// Those that act on the selected points.
    pub(crate) const ON_POINTS: [Self; 6] =
        [Self::Pin, Self::Unpin, Self::Join, Self::Cut, Self::Watch, Self::Restore];

    pub(crate) fn entry(self) -> Entry {
        let (label, short, help) = match self {
            Self::Make(preset) => {
                let short = format!("{preset:?}");
                return Entry {
                    label: format!("Make soft: {}", short.to_lowercase()),
                    short,
                    help: preset.help(),
                    keys: &[],
                };
            }
            Self::Wear => (
                "Make worn cloth",
                "Worn cloth",
                "Makes a cape or a skirt of the selected mesh, or of the skin on the selected bones",
            ),
            Self::Loosen => (
                "Make cloth of selected points",
                "Make cloth",
                "Paints their distances by how far each is from where they hang",
            ),
            Self::StickMode => (
                "Edit points and sticks",
                "Edit sticks",
                "Pins, paints, moves and cuts the selected soft body",
            ),
            Self::UseCage => ("Use a cage", "Use a cage", "Simulates a coarser net, on which the mesh rides"),
            Self::ForgetPose => {
                ("Forget the kept pose", "Forget pose", "Makes the soft body start as its mesh is")
            }
            Self::SelectAll => ("Select all points", "All points", "Selects every point of the soft body"),
            Self::Pin => ("Pin selected points", "Pin", "Fixes them to what \"Pin to\" names"),
            Self::Unpin => ("Free selected points", "Free", "Takes their pins out"),
            Self::Join => ("Join two points", "Join", "Adds a stick between them"),
            Self::Cut => ("Cut selected sticks", "Cut", "Removes the sticks between the selected points"),
            Self::Watch => {
                ("Plot this point's velocity", "Plot", "Adds its velocity to the plots, or takes it off")
            }
            Self::Restore => {
                ("Restore selected points", "Restore", "Takes back every edit to them and their sticks")
            }
        };
        let keys: &[_] = if self == Self::StickMode { &["V"] } else { &[] };
        Entry { label: label.to_owned(), short: short.to_owned(), help, keys }
    }

    pub(crate) fn presets() -> Menu {
        let items = SoftPreset::ALL.map(|preset| MenuItem::Action(Action::Soft(Self::Make(preset))));
        let worn = [MenuItem::Action(Action::Soft(Self::Wear)), MenuItem::Separator];
        Menu { title: "Make soft", items: worn.into_iter().chain(items).collect() }
    }

    pub(crate) fn menu() -> MenuItem {
        let of = |actions: &[Self]| {
            actions.iter().map(|&it| MenuItem::Action(Action::Soft(it))).collect::<Vec<_>>()
        };
        let mut items = of(&[Self::StickMode, Self::UseCage, Self::ForgetPose]);
        items.push(MenuItem::Separator);
        items.extend(StickTool::ALL.map(|tool| MenuItem::Action(Action::Use(Tool::Sticks(tool)))));
        items.push(MenuItem::Separator);
        items.extend(of(&[Self::SelectAll, Self::Loosen]).into_iter().chain(of(&Self::ON_POINTS)));
        MenuItem::Menu(Menu { title: "Soft body", items })
    }
}

impl Editor {
    /// In stick-mesh mode, some keys mean the points and not the objects.
    pub(in crate::editor) fn aimed_at_points(&self, action: Action) -> Action {
        match (self.view.tool, action) {
            (Tool::Sticks(_), Action::SelectAll) => Action::Soft(SoftAction::SelectAll),
            (Tool::Sticks(_), Action::Delete) => Action::Soft(SoftAction::Cut),
            _ => action,
        }
    }

    pub(in crate::editor) fn why_not_use(&self, tool: StickTool) -> Option<&'static str> {
        let is_worn =
            || self.selected_soft().and_then(|it| self.scene().soft(it)?.settings().worn.as_ref()).is_some();
        self.why_not_soft(SoftAction::StickMode)
            .or_else(|| unless(tool != StickTool::Distance || is_worn(), "Make it worn cloth first"))
    }

    pub(in crate::editor) fn why_not_soft(&self, action: SoftAction) -> Option<&'static str> {
        if let SoftAction::Make(_) = action {
            return match candidates(self.scene(), self.selection()).take(MOST_MADE + 1).count() {
                0 => Some("Select an object with a mesh first"),
                count => unless(count <= MOST_MADE, "That is a whole level; select fewer meshes"),
            };
        }
        if action == SoftAction::Wear {
            return match wearable(self.scene(), self.selection()).take(MOST_MADE + 1).count() {
                0 => Some(NOTHING_WEARABLE),
                count => unless(count <= MOST_MADE, "That is too many meshes; select fewer"),
            };
        }
        let Some(def) = self.selected_soft().and_then(|object| self.scene().soft(object)) else {
            return Some("Select one soft body first");
        };
        let mesh = || self.stick_mesh();
        let selected = || mesh().map_or(0, |mesh| mesh.selected.len());
        match action {
            SoftAction::Make(_) | SoftAction::Wear => None,
            SoftAction::StickMode => unless(
                !matches!(def.soft_mesh.cooked_if_quick(), Some(Err(_))),
                "Its mesh cannot be simulated; see the Problems panel",
            ),
            SoftAction::UseCage => unless(def.settings().cage.is_none(), "It has a cage already"),
            SoftAction::ForgetPose => unless(!def.settings().edits.pose.is_empty(), "It has no kept pose"),
            _ if !matches!(self.view.tool, Tool::Sticks(_)) => Some("Press V to edit its points first"),
            SoftAction::SelectAll => None,
            SoftAction::Join => unless(selected() == 2, "Select two points first"),
            SoftAction::Watch => unless(selected() == 1, "Select one point first"),
            SoftAction::Cut => unless(
                mesh().is_some_and(|mesh| mesh.selected.len() > 1 && mesh.selected_sticks().next().is_some()),
                "Select both ends of a stick first",
            ),
            SoftAction::Loosen if def.settings().worn.is_none() => Some("Make it worn cloth first"),
            SoftAction::Loosen | SoftAction::Pin | SoftAction::Unpin | SoftAction::Restore => {
                unless(selected() > 0, "Select some points first")
            }
        }
    }

    /// A body has nothing painted yet, so the brush is put in the hand.
    fn wear(&mut self) {
        match make_worn(self.scene(), self.selection()) {
            Ok(edit) => _ = self.edit(&edit),
            Err(why) => return self.complain(why),
        }
        let worn = self.selected_soft().and_then(|object| self.scene().soft(object)?.worn_mesh());
        if worn.is_some_and(|worn| !worn.has_free_points()) {
            self.view.tool = Tool::Sticks(StickTool::Distance);
            self.tell("This mesh is a whole body: paint the part of it that is cloth".to_owned());
        }
    }

    pub(in crate::editor) fn perform_soft(&mut self, action: SoftAction) {
        let scene = self.scene().clone();
        let def = self.selected_soft().and_then(|object| scene.soft(object));
        let edit = match action {
            SoftAction::Make(preset) => Some(make_soft(&scene, self.selection(), preset)),
            SoftAction::Wear => return self.wear(),
            SoftAction::Loosen => def.and_then(|def| loosened(&scene, def, self.stick_mesh()?.selected)),
            SoftAction::StickMode => {
                let is_on = matches!(self.view.tool, Tool::Sticks(_));
                return self.view.tool = if is_on { Tool::Move } else { Tool::Sticks(StickTool::Select) };
            }
            SoftAction::UseCage => def.map(|def| {
                let spacing = def.soft_mesh.recipe.suggested_spacing();
                changed(&scene, def.object, "use a cage", |it| it.cage = Some(Cage { spacing }))
            }),
            SoftAction::ForgetPose => def
                .map(|def| changed(&scene, def.object, "forget pose", |it| it.edits.pose = Table::default())),
            SoftAction::SelectAll => {
                let count = self.stick_mesh().map_or(0, |mesh| mesh.shape.positions.len());
                return self.select_points((0..count as u32).collect());
            }
            SoftAction::Pin => self.marked(Mark::Pin(self.view.brush.holder)),
            SoftAction::Unpin => self.marked(Mark::Unpin),
            SoftAction::Join => self.marked(Mark::Join),
            SoftAction::Cut => self.marked(Mark::Cut),
            SoftAction::Watch => self.marked(Mark::Watch),
            SoftAction::Restore => self.marked(Mark::Restore),
        };
        edit.inspect(|edit| _ = self.edit(edit));
    }
}
