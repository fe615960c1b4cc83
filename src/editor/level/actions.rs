//! What can be asked of a level's objects.

use std::sync::Arc;

use super::LevelTool;
use super::arranging::{self, Edge};
use super::drawing::Drawn;
use super::openings::OpeningKind;
use super::prefabs::{PrefabFile, instance_over};
use super::selecting::{self, Filter};
use super::snapping::SnapTarget;
use crate::editor::actions::{Entry, Menu, MenuItem, unless};
use crate::editor::edit::PrefabEdit;
use crate::editor::{Action, Departure, Edit, Editor, PathPurpose, Prompt, Staging, Tool};
use crate::geometry::QuickSet;
use crate::parts::ObjectId;
use crate::project::SourcePath;
use crate::sim::SceneNode;

/// An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LevelAction {
    SnapTo(SnapTarget),
    ToGrid,
    Align(usize, Edge),
    Distribute(usize),
    Flip(usize),
    Mirror(usize),
    MakeArray,
    Isolate,
    Invert,
    SelectSimilar,
    /// The window asks for the names.
    RenameAll,
    MakePrefab,
    AddPrefab,
    PlaceAgain,
    TurnPlaced,
    ApplyPrefab,
    RevertPrefab,
    UnpackPrefab,
    OpenPrefab,
}

impl LevelTool {
    pub(crate) fn entry(self) -> Entry {
        let (label, help, keys): (_, _, &[_]) = match self {
            Self::Draw(Drawn::Box) => {
                ("Draw a box", "Drag its base on any surface, then click at its height", &["D"])
            }
            Self::Draw(Drawn::Wall) => ("Draw a wall", "Drag along the floor from one end to the other", &[]),
            Self::Draw(Drawn::Room) => {
                ("Draw a room", "Drag its outline. It shares the walls that are there already", &["Shift+D"])
            }
            Self::Draw(Drawn::Stairs) => {
                ("Draw stairs", "Drag their base from the foot to the top, then click at their height", &[])
            }
            Self::Draw(Drawn::Ramp) => {
                ("Draw a ramp", "Drag its base from the foot to the top, then click at its height", &[])
            }
            Self::Draw(Drawn::Pillar) => ("Draw a pillar", "Drag its base, then click at its height", &[]),
            Self::Cut(OpeningKind::Doorway) => {
                ("Cut a doorway", "Click a blockout wall, or drag the opening's size on it", &[])
            }
            Self::Cut(OpeningKind::Window) => {
                ("Cut a window", "Click a blockout wall, or drag the opening's size on it", &[])
            }
            Self::Ruler => ("Ruler", "Drag between two points to measure", &["Shift+M"]),
            Self::Array => {
                ("Array", "Set the counts, click where the last copy goes, and press Enter", &["Shift+A"])
            }
            Self::PlacePrefab(_) => {
                ("Place the prefab", "Each click puts an instance there; Shift+R turns it", &[])
            }
        };
        Entry { label: label.to_owned(), short: label.to_owned(), help, keys }
    }

    pub(crate) fn drawing_items() -> Vec<MenuItem> {
        let cuts = [OpeningKind::Doorway, OpeningKind::Window].map(Self::Cut);
        let tools = Drawn::ALL.map(Self::Draw).into_iter().chain(cuts).chain([Self::Ruler]);
        tools.map(|tool| MenuItem::Action(Action::Use(Tool::Level(tool)))).collect()
    }
}

impl LevelAction {
    pub(crate) fn entry(self) -> Entry {
        let along = |verb: &str, axis: usize, help| {
            let label = format!("{verb} {}", ["X", "Y", "Z"][axis]);
            Entry { short: label.clone(), label, help, keys: &[] }
        };
        let (label, help, keys): (_, _, &[_]) = match self {
            Self::Align(axis, edge) => {
                let verb = ["Align to least", "Align to middle", "Align to greatest"][edge as usize];
                return along(verb, axis, "Lines the selected objects up by their boxes");
            }
            Self::Distribute(axis) => {
                return along("Distribute along", axis, "Makes the gaps equal; the outermost two stay");
            }
            Self::Flip(axis) => return along("Flip along", axis, "Mirrors the selection where it is"),
            Self::Mirror(axis) => {
                return along(
                    "Mirrored copy along",
                    axis,
                    "Adds a mirror image against the selection's far side",
                );
            }
            Self::SnapTo(SnapTarget::Grid) => {
                ("Snap to the grid", "What is moved or placed lands on the grid", &[])
            }
            Self::SnapTo(SnapTarget::Vertices) => {
                ("Snap to vertices", "Its nearest vertex lands on the one under the pointer", &[])
            }
            Self::SnapTo(SnapTarget::Faces) => {
                ("Snap to faces", "It comes to rest on the face under the pointer", &[])
            }
            Self::ToGrid => ("Move to the grid", "Puts each selected object on the nearest grid lines", &[]),
            Self::MakeArray => ("Make the array", "Adds the copies", &[]),
            Self::Isolate => (
                "Isolate",
                "Shows only the selection, until it is asked again; the project is unchanged",
                &["/"],
            ),
            Self::Invert => {
                ("Invert selection", "Selects the rest of what Select all would", &["Ctrl+Shift+I"])
            }
            Self::SelectSimilar => (
                "Select similar",
                "Selects all with the same prefab, the same mesh or the same parts",
                &["Shift+G"],
            ),
            Self::RenameAll => {
                ("Batch rename…", "Numbers the selected objects, or replaces a part of their names", &[])
            }
            Self::MakePrefab => (
                "Make a prefab…",
                "Saves the selection as a project of its own, to place many times or to spawn",
                &["Ctrl+P"],
            ),
            Self::AddPrefab => ("Place a prefab file…", "Places instances of any project", &[]),
            Self::PlaceAgain => ("Place more of this prefab", "Each click puts another instance there", &[]),
            Self::TurnPlaced => ("Turn what is placed", "Turns the next instance by 90°", &["Shift+R"]),
            Self::ApplyPrefab => (
                "Apply to prefab",
                "Gives all that is changed on this instance to the prefab, and so to the others",
                &[],
            ),
            Self::RevertPrefab => {
                ("Revert to prefab", "Drops this instance's overrides; what was added to it stays", &[])
            }
            Self::UnpackPrefab => ("Unpack", "Leaves plain objects, which no longer follow the prefab", &[]),
            Self::OpenPrefab => ("Open the prefab", "Opens its own project", &[]),
        };
        Entry { label: label.to_owned(), short: label.to_owned(), help, keys }
    }

    pub(crate) fn items(actions: impl IntoIterator<Item = Self>) -> Vec<MenuItem> {
        actions.into_iter().map(|action| MenuItem::Action(Action::Level(action))).collect()
    }

    pub(crate) fn menus() -> Vec<MenuItem> {
        use LevelAction::*;
        let menu = |title, items| MenuItem::Menu(Menu { title, items });
        let aligns =
            (0..3).flat_map(|axis| [Edge::Least, Edge::Middle, Edge::Greatest].map(|edge| Align(axis, edge)));
        let prefabs = [
            MakePrefab,
            AddPrefab,
            PlaceAgain,
            TurnPlaced,
            ApplyPrefab,
            RevertPrefab,
            UnpackPrefab,
            OpenPrefab,
        ];
        vec![
            menu("Draw", LevelTool::drawing_items()),
            menu("Snap", Self::items(SnapTarget::ALL.map(SnapTo).into_iter().chain([ToGrid]))),
            menu("Align", Self::items(aligns.chain((0..3).map(Distribute)))),
            menu("Mirror", Self::items((0..3).map(Mirror).chain((0..3).map(Flip)))),
            MenuItem::Action(Action::Use(Tool::Level(LevelTool::Array))),
            menu("Prefab", Self::items(prefabs)),
        ]
    }
}

impl Editor {
    /// What the outliner lists.
    pub fn filter(&self) -> &str {
        &self.open.level.filter
    }

    /// What isolating has put out of sight.
    pub fn set_aside(&self) -> Option<&Arc<QuickSet<ObjectId>>> {
        self.open.level.set_aside.as_ref()
    }

    /// What Select all takes: those that the outliner's filter lists, or else each that is in view and has a mesh or a part.
    pub(in crate::editor) fn selectable(&self) -> Vec<ObjectId> {
        let (scene, staging, filter) = (self.scene(), self.staging(), Filter::new(self.filter()));
        let wanted = |node: &&SceneNode| match filter.is_empty() {
            true => {
                staging.shows(node)
                    && !node.object.id.is_spawned()
                    && (node.render_mesh.is_some() || !node.object.parts.is_empty())
            }
            false => filter.admits(scene, node),
        };
        scene.nodes.iter().filter(wanted).map(|node| node.object.id).collect()
    }

    /// The roots of the instances that the selection is in.
    fn selected_instances(&self) -> Vec<ObjectId> {
        let mut roots: Vec<_> = self
            .selection()
            .iter()
            .filter_map(|&id| Some(instance_over(self.scene(), id)?.instance.root))
            .collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    pub(in crate::editor) fn why_not_level(&self, action: LevelAction) -> Option<&'static str> {
        use LevelAction::*;
        let (scene, selection) = (self.scene(), self.selection());
        let first = || selection.first().and_then(|&id| instance_over(scene, id));
        match action {
            SnapTo(_) | AddPrefab | Invert => None,
            Isolate if self.set_aside().is_some() => None,
            Align(..) => unless(selection.len() > 1, "Select two objects or more first"),
            Distribute(_) => unless(selection.len() > 2, "Select three objects or more first"),
            ToGrid | Flip(_) | Mirror(_) | MakeArray | Isolate | SelectSimilar | RenameAll | MakePrefab => {
                unless(!selection.is_empty(), "Select something first")
            }
            TurnPlaced => unless(
                matches!(self.view.tool, Tool::Level(LevelTool::PlacePrefab(_))),
                "Start placing a prefab first",
            ),
            ApplyPrefab => match first() {
                Some(found)
                    if selection
                        .iter()
                        .all(|&id| scene.lineage(id).any(|it| it.object.id == found.instance.root)) =>
                {
                    unless(!found.differences(scene).is_empty(), "This instance is as its prefab is")
                }
                _ => Some("Select one instance of a prefab first"),
            },
            PlaceAgain | RevertPrefab | UnpackPrefab | OpenPrefab => {
                unless(first().is_some(), "Select an instance of a prefab first")
            }
        }
    }

    pub(in crate::editor) fn take_up(&mut self, tool: LevelTool) {
        if tool == LevelTool::Array {
            let bounds = Staging::at_rest(self.scene()).bounds_under(self.selection());
            self.view.building.array = self.view.building.array.spaced_for(bounds, self.view.snap.metres);
        }
        self.view.tool = Tool::Level(tool);
    }

    pub(in crate::editor) fn perform_level(&mut self, action: LevelAction) {
        let (scene, selection) = (self.scene().clone(), self.selection().to_vec());
        let first = selection.first().and_then(|&id| instance_over(&scene, id));
        let edit = match action {
            LevelAction::ToGrid => arranging::to_grid(&scene, &selection, self.view.snap.metres),
            LevelAction::Align(axis, edge) => arranging::align(&scene, &selection, axis, edge),
            LevelAction::Distribute(axis) => arranging::distribute(&scene, &selection, axis),
            LevelAction::Flip(axis) => arranging::flip(&scene, &selection, axis),
            LevelAction::Mirror(axis) => arranging::mirror(&scene, &selection, axis),
            LevelAction::MakeArray => match self.view.building.array.edit(&scene, &selection) {
                Ok(edit) => {
                    self.view.tool = Tool::Move;
                    edit
                }
                Err(why) => return self.complain(why),
            },
            LevelAction::ApplyPrefab => {
                Edit::Prefab(PrefabEdit::Apply { root: self.selected_instances()[0], field: None })
            }
            LevelAction::RevertPrefab => {
                let each = self
                    .selected_instances()
                    .into_iter()
                    .map(|root| Edit::Prefab(PrefabEdit::Revert { root, field: None }));
                Edit::Many("revert to prefab", each.collect())
            }
            LevelAction::UnpackPrefab => Edit::Prefab(PrefabEdit::Unpack(self.selected_instances())),
            LevelAction::SnapTo(target) => {
                return (self.view.snap.target, self.view.snap.always) = (target, true);
            }
            LevelAction::Isolate => {
                let shown: QuickSet<_> =
                    selection.iter().flat_map(|&id| scene.subtree(id)).map(|it| it.object.id).collect();
                let rest = scene.nodes.iter().map(|node| node.object.id).filter(|id| !shown.contains(id));
                return self.open.level.set_aside =
                    self.set_aside().is_none().then(|| Arc::new(rest.collect()));
            }
            LevelAction::Invert => {
                // Neither what is under the selection nor what it is under, as that would bring it along.
                let related =
                    selection.iter().flat_map(|&id| scene.subtree(id).iter().chain(scene.lineage(id)));
                let related: QuickSet<_> = related.map(|node| node.object.id).collect();
                let rest = self.selectable().into_iter().filter(|id| !related.contains(id)).collect();
                return self.open.document.select(rest);
            }
            LevelAction::SelectSimilar => {
                return self.open.document.select(selecting::similar(&scene, &selection));
            }
            LevelAction::RenameAll => return,
            LevelAction::MakePrefab => {
                return self.open.prompt = Some(Prompt::Path(PathPurpose::Prefab(PrefabFile::Make)));
            }
            LevelAction::AddPrefab => {
                return self.open.prompt = Some(Prompt::Path(PathPurpose::Prefab(PrefabFile::Add)));
            }
            LevelAction::PlaceAgain => {
                return first.into_iter().for_each(|it| self.take_up(LevelTool::PlacePrefab(it.prefab)));
            }
            LevelAction::TurnPlaced => {
                return self.view.building.quarter_turns = (self.view.building.quarter_turns + 1) % 4;
            }
            LevelAction::OpenPrefab => {
                if let Some(SourcePath::File(path)) = first.map(|it| &it.placed.path) {
                    self.leave(Departure::Open(path.clone()));
                }
                return;
            }
        };
        self.edit(&edit);
    }
}
