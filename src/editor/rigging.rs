//! Rigging a model in one action, by its bones' roles. The window and `rigyard rig` share these edits.

use super::actions::Entry;
use super::edit::Edited;
use super::presets::Preset;
use super::{Edit, Editor, PathPurpose, Prompt};
use crate::analysis::rig::Anatomy;
use crate::analysis::walkers::propose;
use crate::parts::{Block, Blockout, Collider, ObjectId, Part, PartKind, Piece, Transform};
use crate::project::{Look, Object};
use crate::sim::Scene;

/// What one action adds to a rig. Adding it again replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Addition {
    /// Foot placement over its clips
    Feet,
    /// A look-at, shared along its neck and spine
    Look,
    /// A gait that walks on its legs
    Walker,
    /// Arms that reach with the whole body, and keep their clips out of walls
    Arms,
    /// Bodies and joints that let it fall, and be pushed about
    Ragdoll,
    /// Springs for its tail, hair, ears and skirt
    Springs,
}

impl Addition {
    /// The action's label, which also names its undo step, and its help.
    fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Feet => {
                ("Place feet", "Puts the selected model's feet on the ground, over whatever clip it plays")
            }
            Self::Look => {
                ("Add a look-at", "Has the selected model turn its head, neck and spine toward a target")
            }
            Self::Ragdoll => (
                "Make a ragdoll",
                "Fits bodies and joints to the selected model, so that it can fall and be hit",
            ),
            Self::Springs => ("Add springs", "Makes the selected model's tail, hair, ears and skirt swing"),
            Self::Walker => ("Make a walker", "Makes the selected model walk on its legs"),
            Self::Arms => {
                ("Add arms", "Has the selected model's arms reach with its whole body, and keep out of walls")
            }
        }
    }

    fn own_edit(self, scene: &Scene, anatomy: &Anatomy) -> Result<Edit, String> {
        match self {
            Self::Feet => super::feet::add_feet(scene, anatomy),
            Self::Look => super::feet::add_look_at(scene, anatomy),
            Self::Ragdoll => super::ragdolls::make(scene, anatomy),
            Self::Springs => super::springs::add_springs(scene, anatomy),
            Self::Walker => Ok(Edit::MakeWalker(Box::new(propose(scene, anatomy.object)?))),
            Self::Arms => Ok(Edit::AddArms(Box::new(crate::analysis::arms::setup(scene, anatomy)?))),
        }
    }

    /// A rig that has a part of this kind has the addition.
    pub(crate) fn mark(self) -> PartKind {
        match self {
            Self::Feet => PartKind::Feet,
            Self::Look => PartKind::LookAt,
            Self::Walker => PartKind::Walker,
            Self::Arms => PartKind::BodyReach,
            Self::Ragdoll => PartKind::Ragdoll,
            Self::Springs => PartKind::SpringChain,
        }
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        <Self as clap::ValueEnum>::value_variants().iter().copied()
    }

    /// For the model that an object shows, or is part of. Roles that are found on the way are kept.
    pub fn edit(self, scene: &Scene, id: ObjectId) -> Result<Edit, String> {
        let anatomy = Anatomy::of(scene, id)?;
        let edits = keep_roles(scene, &anatomy).into_iter().chain([self.own_edit(scene, &anatomy)?]);
        Ok(Edit::Many(self.text().0, edits.collect()))
    }
}

/// The scene after an edit, for the next step to work on.
pub fn revised(scene: &Scene, edit: &Edit) -> Result<Scene, String> {
    Ok(scene.revised(std::sync::Arc::new(edit.apply(scene).map_err(|error| error.to_string())?.project)))
}

/// The edit that saves a rig's roles, if they are not saved yet.
pub fn keep_roles(scene: &Scene, anatomy: &Anatomy) -> Option<Edit> {
    let is_kept = scene.node(anatomy.object)?.object.parts.iter().any(|part| part.rig().is_some());
    (!is_kept)
        .then(|| Edit::AddPart { objects: vec![anatomy.object], part: Part::Rig(anatomy.roles.clone()) })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RigAction {
    FindRoles,
    Add(Addition),
    ChooseSprings,
    /// Makes a spring chain from each selected bone.
    Swing,
    ApplyPreset,
}

impl RigAction {
    /// Those that add to a rig. A walker has an action of its own, which shows its legs first.
    pub(crate) fn additions() -> impl Iterator<Item = Self> {
        Addition::all()
            .filter(|&it| it != Addition::Walker)
            .map(Self::Add)
            .chain([Self::ChooseSprings, Self::Swing])
    }

    pub(super) fn entry(self) -> Entry {
        let (label, help) = match self {
            Self::FindRoles => {
                ("Find roles", "Finds which of the selected model's bones are its hips, spine and limbs")
            }
            Self::ChooseSprings => {
                ("Choose springs…", "Shows the chains that could swing, to take or leave each")
            }
            Self::Swing => ("Make it swing", "Makes a spring chain of each selected bone and those under it"),
            Self::ApplyPreset => {
                ("Apply a rig preset…", "Gives the selected model a saved setup, by role and in proportion")
            }
            Self::Add(addition) => addition.text(),
        };
        Entry { label: label.to_owned(), short: label.to_owned(), help, keys: &[] }
    }
}

impl Editor {
    /// The object that shows the skinned model which the selection is, is part of or carries.
    pub(crate) fn selected_skin(&self) -> Option<ObjectId> {
        let (scene, &first) = (self.scene(), self.selection().first()?);
        Anatomy::model_of(scene, first).filter(|&id| scene.model_of(id).is_some_and(|model| model.joints > 0))
    }

    pub(super) fn why_not_rig(&self, action: RigAction) -> Option<&'static str> {
        if action == RigAction::Swing {
            let is_bone =
                |id: &ObjectId| self.selected_skin() != Some(*id) && self.scene().node(*id).is_some();
            return (!self.selection().first().is_some_and(is_bone))
                .then_some("Select the first bone of a chain");
        }
        match self.selected_skin() {
            None => Some("Select a skinned model first"),
            Some(id) if id.is_spawned() => {
                Some("This cannot be done to what is spawned; do it in the prefab's own project")
            }
            Some(_) => None,
        }
    }

    /// A model that was opened alone gets a floor with the edit that has it stand or fall.
    pub(super) fn edit_rig(&mut self, model: ObjectId, edit: Edit) -> bool {
        let scene = self.scene().clone();
        let own = scene.subtree(model);
        let is_alone =
            scene.def.colliders.len() == own.iter().map(|node| node.colliders.len()).sum::<usize>();
        let needs_floor = |edited: &Edited| {
            edited
                .project
                .parts()
                .any(|part| matches!(part, Part::Character(_) | Part::Ragdoll(_) | Part::Feet(_)))
        };
        let Some(edited) = is_alone.then(|| edit.apply(&scene).ok()).flatten().filter(needs_floor) else {
            return self.edit(&edit);
        };
        let selection = edited.created.unwrap_or_else(|| self.selection().to_vec());
        let floor = floor_under(&scene, model, edited.project.next_id());
        let label = if let Edit::Many(label, _) = edit { label } else { "rig the model" };
        let is_done = self.edit(&Edit::Many(label, vec![edit, Edit::Add(vec![floor])]));
        if is_done {
            self.open.document.select(selection);
            self.tell("Added a floor for it to stand on".to_owned());
        }
        is_done
    }

    pub(super) fn apply_preset(&mut self, model: ObjectId, path: &std::path::Path) {
        let (title, text) = match Preset::read(path).and_then(|preset| preset.apply(self.scene(), model)) {
            Ok(applied) if !self.edit_rig(model, applied.edit.clone()) || applied.skipped.is_empty() => {
                return;
            }
            Ok(applied) => ("Some of the preset did not fit", applied.skipped.join("\n")),
            Err(why) => ("Cannot apply the preset", why),
        };
        self.open.prompt = Some(Prompt::Failure { title, text });
    }

    pub(super) fn perform_rigging(&mut self, action: RigAction) {
        // A chain need not be in a model.
        let Some(model) = self.selected_skin().or(self.selection().first().copied()) else { return };
        let edit = match action {
            RigAction::ChooseSprings => return self.propose_springs(model),
            RigAction::Swing => super::springs::make_swing(self.scene(), self.selection()),
            RigAction::FindRoles => find_roles(self.scene(), model),
            RigAction::ApplyPreset => {
                return self.open.prompt = Some(Prompt::Path(PathPurpose::ApplyPreset(model)));
            }
            RigAction::Add(addition) => addition.edit(self.scene(), model),
        };
        match edit {
            Ok(edit) => _ = self.edit_rig(model, edit),
            Err(why) => self.complain(why),
        }
    }
}

/// Replaces the roles, and keeps the settings beside them.
fn find_roles(scene: &Scene, model: ObjectId) -> Result<Edit, String> {
    let mut roles = Anatomy::found(scene, model)?.roles;
    let old = scene.node(model).and_then(|node| node.object.parts.iter().find_map(Part::rig));
    old.inspect(|old| (roles.limits, roles.mirror) = (old.limits, old.mirror));
    Ok(Edit::Many("find roles", vec![Edit::AddPart { objects: vec![model], part: Part::Rig(roles) }]))
}

fn floor_under(scene: &Scene, model: ObjectId, id: ObjectId) -> Object {
    let bounds = scene.subtree_bounds(model);
    let side = (bounds.size().max_element() * 20.0).ceil();
    let size = glam::vec3(side, side / 200.0, side);
    let origin = scene.node(model).map_or(glam::Vec3::ZERO, |node| node.world_from_object.translation.into());
    // A rig's origin is usually between its feet, a little above its soles.
    let top = if (origin.y - bounds.min.y).abs() < bounds.size().y * 0.1 { origin.y } else { bounds.min.y };
    Object {
        transform: Transform::at(origin.with_y(top - size.y * 0.5)),
        look: Some(Look::Blockout(Blockout { piece: Piece::Box(Block { size }), ..Blockout::default() })),
        parts: vec![Part::Collider(Collider::default())],
        ..Object::new(id, "Floor")
    }
}
