//! The one table of what a person can ask for. Menus, toolbars, the palette and the keys read it.

mod perform;
mod state;
mod table;

pub(crate) use table::{Entry, Menu, MenuItem, fit_text, menus};

use super::{AddItem, Colouring, Overlay, Tool};
use crate::examples::Example;
use crate::parts::FitKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    OpenExample(&'static Example),
    Save,
    SaveAs,
    AddModel,
    Export(super::Export),
    SavedExports(super::SavedExports),
    ReloadSources,
    ReloadProject,
    Recover,
    Quit,

    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Mirror,
    Delete,
    Rename,
    Hide,
    ShowAll,
    Group,
    Unparent,
    Revert,
    SelectAll,
    SelectNone,
    DropToFloor,
    Fit(FitKind),
    Level(super::level::LevelAction),
    Collision(super::collision::CollisionAction),
    Add(AddItem),
    Animate,
    FitBones,
    Soft(super::softs::SoftAction),
    MakeLimb,
    MakeWalker,
    Rig(super::rigging::RigAction),
    Ragdoll(super::ragdolls::RagdollAction),

    PlayPause,
    Rewind,
    ToEnd,
    /// By this many ticks.
    Step(i32),
    Loop,
    Slower,
    Faster,
    KeepPose,
    Pin,
    Drive,
    Follow,
    Audit(super::auditing::AuditAction),
    /// By this many stages of the inspected move.
    StepStage(isize),
    Tune(super::tuning::TuneAction),

    Use(Tool),
    Snap,
    LocalAxes,
    Frame,
    LookFrom(Side),
    Orthographic,
    Show(Overlay),
    Colour(Colouring),
    Section,

    /// Carried out by the window, which the editor knows nothing of.
    Window(WindowAction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Right,
    Top,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowAction {
    Palette,
    KeyList,
    Welcome,
    SwitchTheme,
    ResetLayout,
    UseLayout(super::Workspace),
    ShowPanel(super::Panel),
    InspectMove,
}

impl Action {
    /// Every action that has a place in a menu.
    pub(crate) fn all() -> Vec<Self> {
        fn collect(items: &[MenuItem], all: &mut Vec<Action>) {
            for item in items {
                match item {
                    MenuItem::Action(action) => all.push(*action),
                    MenuItem::Menu(menu) => collect(&menu.items, all),
                    MenuItem::Separator | MenuItem::RecentFiles => {}
                }
            }
        }
        let mut all = Vec::new();
        menus().iter().for_each(|menu| collect(&menu.items, &mut all));
        all
    }
}

/// Why an action cannot be used, if it cannot.
pub(super) fn unless(possible: bool, reason: &'static str) -> Option<&'static str> {
    (!possible).then_some(reason)
}
