//! Whether an action can be used now, and whether it is switched on.

use std::collections::HashSet;

use super::{Action, unless};
use crate::analysis::copies::{Copies, Holder};
use crate::editor::Editor;
use crate::editor::collision::CollisionAction;
use crate::editor::level::{LevelAction, LevelTool};
use crate::editor::softs::SoftAction;
use crate::parts::{InstanceId, ObjectId};

impl Editor {
    pub fn why_disabled(&self, action: Action) -> Option<&'static str> {
        use Action::*;
        let (scene, selection) = (self.scene(), self.selection());
        let mut selected = selection.iter().filter_map(|&id| scene.node(id));
        let mut under = selection.iter().flat_map(|&id| scene.subtree(id));
        match action {
            Undo => unless(self.open.document.undo_label().is_some(), "There is nothing to undo"),
            Redo => unless(self.open.document.redo_label().is_some(), "There is nothing to redo"),
            Audit(action) => self.why_not_audit(action),
            Paste => unless(self.clipboard.is_some(), "Copy something first"),
            Cut | Copy | Duplicate | Mirror | Group | Unparent | MakeWalker | MakeLimb
                if selection.iter().any(|id| id.is_spawned()) =>
            {
                Some("This cannot be done to what is spawned; do it in the prefab's own project")
            }
            KeepPose if !selection.is_empty() && selection.iter().all(|id| id.is_spawned()) => {
                Some("A spawned copy starts as its prefab is; move its spawn instead")
            }
            Drive
                if self.driven().is_none()
                    && self.selected_character().is_some_and(|(id, _)| !self.staging().has(id)) =>
            {
                Some("This character is not in the world at this tick")
            }
            Cut | Copy | Duplicate | Mirror | Delete | Hide | Group | SelectNone | DropToFloor => {
                unless(!selection.is_empty(), "Select something first")
            }
            Rename | Use(crate::editor::Tool::Level(LevelTool::Array)) => {
                unless(!selection.is_empty(), "Select something first")
            }
            Level(action) => self.why_not_level(action),
            Unparent => {
                unless(selected.any(|node| node.parent.is_some()), "Select an object that has a parent")
            }
            Revert => {
                unless(!self.changed_nodes().is_empty(), "Select a glTF model or node that you have changed")
            }
            ShowAll => unless(scene.nodes.iter().any(|node| !node.visible), "Nothing is hidden"),
            Fit(_) => unless(under.any(|node| node.art().is_some()), "Select an object with a mesh first"),
            Collision(action) => self.why_not_collide(action),
            Pin => unless(!self.measurable(selection).is_empty(), "Select a body, a limb or a probe first"),
            Drive | Window(super::WindowAction::InspectMove) => {
                unless(self.selected_character().is_some(), "Select a character first")
            }
            Follow => unless(
                self.selected_character().is_some() || self.followed().is_some(),
                "Select a character first",
            ),
            StepStage(_) => {
                unless(self.inspected_move().is_some(), "Open the Move panel on a paused character first")
            }
            Use(crate::editor::Tool::Waypoints) => {
                unless(self.routed().is_some(), "Select a character or a kinematic body first")
            }
            Animate => unless(
                self.selected_rig()
                    .and_then(|id| scene.model_of(id))
                    .is_some_and(|model| !model.clips.is_empty()),
                "Select a model that has clips first",
            ),
            FitBones => unless(
                under.any(|node| node.is_joint || !node.skin.is_empty()),
                "Select a skinned model or its bones first",
            ),
            Tune(action) => self.why_not_tune(action),
            MakeWalker => unless(
                self.selected_rig().and_then(|id| scene.model_of(id)).is_some_and(|model| model.joints > 0),
                "Select a skinned model first, or add a walker from a template",
            ),
            Soft(action) => self.why_not_soft(action),
            Ragdoll(action) => self.why_not_ragdoll(action),
            Rig(action) => self.why_not_rig(action),
            Use(crate::editor::Tool::Sticks(tool)) => self.why_not_use(tool),
            MakeLimb => unless(selection.len() == 2, "Select the first and the last bone"),
            Use(crate::editor::Tool::PickLimb) => unless(
                scene.nodes.iter().any(crate::editor::limbs::is_bone),
                "Add a skinned model first, or draw a limb",
            ),
            KeepPose => {
                unless(self.open.transport.playhead > 0, "Play or step first: this is the starting pose")
            }
            Rewind | Step(..0) => unless(self.open.transport.playhead > 0, "This is the first tick"),
            Export(export) => self.why_no_export(export),
            SavedExports(action) => self.why_no_saved_exports(action),
            ReloadProject => unless(self.open.document.file().is_some(), "The project has no file yet"),
            ReloadSources => unless(!scene.project.sources.is_empty(), "The project has no glTF files"),
            _ => None,
        }
    }

    /// `None` for an action that is not a switch.
    pub(crate) fn is_on(&self, action: Action) -> Option<bool> {
        Some(match action {
            Action::Use(tool) => self.view.tool == tool,
            Action::Drive => self.driven().is_some(),
            Action::Follow => self.followed().is_some(),
            Action::Soft(SoftAction::StickMode) => matches!(self.view.tool, crate::editor::Tool::Sticks(_)),
            Action::Audit(crate::editor::auditing::AuditAction::MarkIntended) => {
                self.open.auditing.finding().is_some_and(|finding| self.is_intended(finding))
            }
            Action::Collision(CollisionAction::Edit) => self.shaping().is_some(),
            Action::Collision(CollisionAction::Use(tool)) => self.shaping().is_some_and(|it| it.tool == tool),
            Action::Level(LevelAction::SnapTo(target)) => self.view.snap.target == target,
            Action::Level(LevelAction::Isolate) => self.set_aside().is_some(),
            Action::Snap => self.view.snap.always,
            Action::Window(super::WindowAction::UseLayout(workspace)) => self.view.workspace == workspace,
            Action::LocalAxes => self.view.local_axes,
            Action::Orthographic => self.open.camera.orthographic,
            Action::Show(overlay) => self.view.shows(overlay),
            Action::Colour(colouring) => self.view.colouring == colouring,
            Action::Section => self.view.section.is_some(),
            Action::Loop => self.open.transport.looping.is_some(),
            Action::Pin => {
                let subjects = self.measurable(self.selection());
                !subjects.is_empty() && subjects.iter().all(|id| self.open.pinned.contains(id))
            }
            _ => return None,
        })
    }

    /// The overridden nodes that are selected, or belong to a selected model.
    pub(super) fn changed_nodes(&self) -> Vec<ObjectId> {
        let (project, selection) = (&self.scene().project, self.selection());
        let copies = Copies::of(project);
        let selected: HashSet<_> = selection.iter().map(|&id| copies.original(id)).collect();
        let prefabs = project.prefabs.iter().enumerate();
        let prefabs = prefabs.filter_map(|(at, it)| Some((copies.first(Holder::Prefab(at))?, &it.overrides)));
        let mut changed = Vec::new();
        for (instance, overrides) in std::iter::once((InstanceId::LEVEL, &project.overrides)).chain(prefabs) {
            let is_selected = |id| selected.contains(&instance.object(id));
            let own = overrides
                .iter()
                .filter(|it| (is_selected(it.id) || is_selected(it.of)) && !it.changes_nothing());
            changed.extend(own.map(|it| instance.object(it.id)));
        }
        changed
    }
}
