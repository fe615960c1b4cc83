//! Every change to a project. An edit turns a scene into a new project, whole or not at all.

mod arms;
mod clipboard;
mod copies;
mod draft;
mod following;
mod libraries;
mod mirror;
mod parts;
mod prefabs;
mod sources;
mod tree;
mod walkers;

use std::sync::Arc;

pub use clipboard::copy;
use draft::Draft;
pub use prefabs::{PrefabEdit, place as place_prefab};

use crate::analysis::copies::Holder;
use crate::analysis::knob::owner_name;
use crate::analysis::walkers::Proposal;
use crate::parts::field::{FieldError, Value, set_in_any};
use crate::parts::{
    Break, Check, Collider, LayerName, Material, MaterialName, ObjectId, Part, PartRef, Take, Tick, Transform,
};
pub use crate::project::Target;
use crate::project::{Invalid, Look, NodePath, Object, Project, SourceId, SourcePath};
use crate::sim::Scene;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    SetAudit(crate::parts::AuditSettings),
    /// Sets the field on those of the target's objects that have it, and is refused if none has.
    SetField {
        target: Target,
        path: String,
        value: Value,
    },
    SetTransforms(Vec<(ObjectId, Transform)>),
    SetLook {
        objects: Vec<ObjectId>,
        look: Option<Look>,
    },
    SetPart {
        object: ObjectId,
        which: PartRef,
        part: Part,
    },
    AddPart {
        objects: Vec<ObjectId>,
        part: Part,
    },
    RemovePart {
        objects: Vec<ObjectId>,
        which: PartRef,
    },
    /// Replaces all the parts of each object.
    SetParts(Vec<(ObjectId, Vec<Part>)>),
    /// Replaces solid colliders, and keeps triggers.
    ReplaceColliders(Vec<(ObjectId, Vec<Collider>)>),
    /// Replaces all of an object's colliders, triggers too.
    SetColliders(ObjectId, Vec<Collider>),
    SetRules(Vec<crate::project::CollisionRule>),
    SetLevelFit(Option<crate::parts::FitSettings>),
    SetFits(Arc<crate::project::SavedFits>),
    SetLayers(Vec<crate::parts::Layer>),
    /// Adds the objects of another project, where they stand in it.
    Insert {
        fragment: Box<Project>,
        parent: Option<ObjectId>,
    },
    /// Adds objects as they are, with ids that are free. The last is selected.
    Add(Vec<Object>),
    MakeWalker(Box<Proposal>),
    AddArms(Box<crate::analysis::arms::ArmsSetup>),
    Duplicate(Vec<ObjectId>),
    /// Makes a copy of the objects at each place, which is a move in the world.
    Repeat {
        objects: Vec<ObjectId>,
        places: Vec<glam::Affine3A>,
    },
    Prefab(PrefabEdit),
    RenameAll(Vec<(ObjectId, String)>),
    /// To the other side of their rig, or else as copies.
    Mirror(Vec<ObjectId>),
    Delete(Vec<ObjectId>),
    Rename {
        object: ObjectId,
        name: String,
    },
    SetHidden {
        objects: Vec<ObjectId>,
        hidden: bool,
    },
    Reparent {
        objects: Vec<ObjectId>,
        parent: Option<ObjectId>,
    },
    Group(Vec<ObjectId>),
    /// Gives glTF nodes back what their file says, deleted ones too.
    Revert(Vec<ObjectId>),
    ScaleSource {
        source: SourceId,
        scale: f32,
    },
    RelinkSource {
        source: SourceId,
        path: SourcePath,
    },
    /// Gives all that the project says of some nodes to others. Each pair is the old path, then the new.
    FollowNodes {
        source: SourceId,
        renames: Vec<(NodePath, NodePath)>,
    },
    AddMaterial(Material),
    RenameMaterial {
        from: MaterialName,
        to: MaterialName,
    },
    RemoveMaterial(MaterialName),
    /// To every collider at or under the objects.
    AssignMaterial {
        objects: Vec<ObjectId>,
        material: MaterialName,
    },
    AddLayer(LayerName),
    RenameLayer {
        from: LayerName,
        to: LayerName,
    },
    RemoveLayer(LayerName),
    AssignLayer {
        objects: Vec<ObjectId>,
        layer: LayerName,
    },
    SetLayersMeet {
        layers: [LayerName; 2],
        meet: bool,
    },
    /// Without its spawn, the other takes of a copy go too.
    SetTakes(Vec<Take>),
    SetChecks(Vec<Check>),
    SetBreaks(Vec<Break>),
    SetExports(Vec<crate::project::SavedExport>),
    /// Takes on all the values of another version of the project, but keeps its checks, breaks and exports.
    Become(Arc<Project>),
    /// The project with other values on these objects, which their mirror images and fitted colliders then follow.
    Vary(Arc<Project>, Vec<ObjectId>),
    SetBaseline(Option<Arc<Project>>),
    /// Several edits as one step, under a name.
    Many(&'static str, Vec<Edit>),
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{owner:?}: {error}")]
    Field { owner: String, error: FieldError },
    #[error("{0}")]
    Refused(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Whole,
    /// One of [`Edit::Many`].
    Part,
}

pub struct Edited {
    pub project: Project,
    /// What the edit made, to be selected.
    pub(crate) created: Option<Vec<ObjectId>>,
}

impl Edit {
    /// Gives a take, by its place in the project, another start.
    pub fn move_take(scene: &Scene, index: usize, start: Tick) -> Self {
        let mut takes = scene.project.takes.clone();
        takes.get_mut(index).into_iter().for_each(|take| take.start = start);
        Self::Many("move input", vec![Self::SetTakes(takes)])
    }

    pub fn remove_take(scene: &Scene, index: usize) -> Self {
        let others = scene.project.takes.iter().enumerate().filter(|&(at, _)| at != index);
        Self::Many("remove input", vec![Self::SetTakes(others.map(|(_, take)| take.clone()).collect())])
    }

    pub fn apply(&self, scene: &Scene) -> Result<Edited, EditError> {
        self.apply_as(Step::Whole, scene)
    }

    fn apply_as(&self, step: Step, scene: &Scene) -> Result<Edited, EditError> {
        copies::check(self, scene)?;
        let mut draft = Draft::new(scene);
        match self {
            Self::SetField { target, path, value } => set_field(&mut draft, target, path, value)?,
            Self::SetAudit(settings) => draft.project.audit.clone_from(settings),
            Self::SetTransforms(moves) => {
                moves.iter().for_each(|&(id, transform)| draft.change(id, |it| it.transform = transform));
                arms::aim_moved(&mut draft, moves);
            }
            Self::SetLook { objects, look } => draft.change_all(objects, |it| it.look.clone_from(look)),
            Self::SetPart { object, which, part } => parts::change(&mut draft, *object, *which, |old| {
                old.clone_from(part);
            }),
            Self::AddPart { objects, part } => parts::add(&mut draft, objects, part),
            Self::RemovePart { objects, which } => parts::remove(&mut draft, objects, *which),
            Self::SetParts(all) => {
                all.iter().for_each(|(id, parts)| draft.change(*id, |it| it.parts.clone_from(parts)))
            }
            Self::Mirror(objects) => mirror::mirror(&mut draft, objects)?,
            Self::ReplaceColliders(fitted) => parts::replace_colliders(&mut draft, fitted),
            Self::SetColliders(object, colliders) => {
                draft.change(*object, |it| parts::set_colliders(it, colliders, |_| true))
            }
            Self::SetRules(rules) => draft.project.rules.clone_from(rules),
            Self::SetLevelFit(settings) => draft.project.level_fit.clone_from(settings),
            Self::SetFits(fits) => draft.project.fits.clone_from(fits),
            Self::SetLayers(layers) => draft.project.layers.clone_from(layers),
            Self::Insert { fragment, parent } => clipboard::insert(&mut draft, fragment, *parent),
            Self::Add(objects) => {
                draft.project.objects.extend(objects.iter().cloned().map(Arc::new));
                draft.created = objects.last().map(|object| vec![object.id]);
            }
            Self::MakeWalker(proposal) => walkers::make(&mut draft, proposal)?,
            Self::AddArms(setup) => arms::add(&mut draft, setup),
            Self::Duplicate(objects) => clipboard::duplicate(&mut draft, objects),
            Self::Repeat { objects, places } => clipboard::repeat(&mut draft, objects, places),
            Self::Prefab(edit) => edit.apply(&mut draft)?,
            Self::RenameAll(names) => {
                names.iter().try_for_each(|(id, name)| tree::rename(&mut draft, *id, name))?
            }
            Self::Delete(objects) => {
                copies::delete(scene, &mut draft.project, objects)?;
                tree::delete(
                    &mut draft,
                    &Vec::from_iter(objects.iter().copied().filter(|id| !id.is_spawned())),
                );
            }
            Self::Rename { object, name } => tree::rename(&mut draft, *object, name)?,
            Self::SetHidden { objects, hidden } => draft.change_all(objects, |it| it.hidden = *hidden),
            Self::Reparent { objects, parent } => tree::reparent(&mut draft, objects, *parent)?,
            Self::Group(objects) => tree::group(&mut draft, objects),
            Self::Revert(nodes) => tree::revert(&mut draft, nodes),
            Self::ScaleSource { source, scale } => draft.change_source(*source, |it| it.scale = *scale),
            Self::RelinkSource { source, path } => draft.change_source(*source, |it| it.path = path.clone()),
            Self::FollowNodes { source, renames } => {
                for holder in Holder::all_in(&draft.project) {
                    holder.change(&mut draft.project, |it| sources::follow_nodes(it, *source, renames));
                }
            }
            Self::AddMaterial(material) => draft.project.materials.push(material.clone()),
            Self::RenameMaterial { from, to } => {
                libraries::rename_material(draft.claim_material(from), from, to)?
            }
            Self::RemoveMaterial(name) => libraries::remove_material(draft.claim_material(name), name)?,
            Self::AssignMaterial { objects, material } => {
                parts::assign(&mut draft, objects, "material", &Value::Material(material.clone()))?;
            }
            Self::AddLayer(name) => libraries::add_layer(&mut draft.project, name),
            Self::RenameLayer { from, to } => libraries::rename_layer(draft.claim_layer(from), from, to)?,
            Self::RemoveLayer(name) => libraries::remove_layer(draft.claim_layer(name), name)?,
            Self::AssignLayer { objects, layer } => {
                parts::assign(&mut draft, objects, "layer", &Value::Layer(layer.clone()))?;
            }
            Self::SetLayersMeet { layers, meet } => libraries::set_meeting(&mut draft.project, layers, *meet),
            Self::SetTakes(takes) => copies::set_takes(&mut draft.project, takes.clone()),
            Self::SetChecks(checks) => draft.project.checks.clone_from(checks),
            Self::SetBreaks(breaks) => draft.project.breaks.clone_from(breaks),
            Self::SetExports(exports) => draft.project.exports.clone_from(exports),
            Self::Become(other) => {
                let Project { checks, breaks, exports, baseline, .. } = draft.project;
                draft.project = Project { checks, breaks, exports, baseline, ..(**other).clone() };
            }
            Self::Vary(other, objects) => {
                let varied = scene.revised(other.clone());
                draft.project = Project::clone(other);
                for node in objects.iter().filter_map(|&id| varied.node(id)) {
                    draft.change(node.object.id, |it| it.clone_from(&node.object));
                }
            }
            Self::SetBaseline(baseline) => draft.project.baseline.clone_from(baseline),
            Self::Many(_, edits) => return apply_all(edits, scene),
        }
        if matches!(
            self,
            Self::SetField { .. }
                | Self::Vary(..)
                | Self::SetTransforms(_)
                | Self::SetPart { .. }
                | Self::AddPart { .. }
                | Self::RemovePart { .. }
        ) {
            walkers::mirror_changes(&mut draft);
        }
        if matches!(
            self,
            Self::SetField { .. } | Self::Vary(..) | Self::SetLook { .. } | Self::SetPart { .. }
        ) {
            following::follow_sizes(&mut draft);
        }
        // An action that adds parts step by step sees to both sides itself.
        let adds = matches!(self, Self::AddPart { .. } | Self::RemovePart { .. });
        if matches!(self, Self::SetField { .. } | Self::Vary(..) | Self::SetPart { .. })
            || (adds && step == Step::Whole)
        {
            mirror::repeat_on_twins(&mut draft);
        }
        if !draft.project.has_rules() && !draft.project.fits.0.is_empty() {
            draft.project.fits = Arc::default();
        }
        let outcome = draft.finish()?;
        outcome.project.validate_after(&scene.project)?;
        Ok(outcome)
    }

    /// What the Edit menu calls it, after "Undo".
    pub fn label(&self) -> String {
        let label = match self {
            Self::SetField { path, .. } => {
                return format!("set {}", path.rsplit('.').next().unwrap_or(path).replace('_', " "));
            }
            Self::SetPart { part, .. } => return format!("change {}", part.kind().noun()),
            Self::AddPart { part, .. } => return format!("add {}", part.kind().noun()),
            Self::RemovePart { which, .. } => return format!("remove {}", which.kind.noun()),
            Self::SetAudit(_) => "change the audit",
            Self::SetTransforms(_) => "move",
            Self::SetLook { .. } => "change look",
            Self::ReplaceColliders(_) | Self::SetFits(_) => "fit colliders",
            Self::SetColliders(..) => "edit colliders",
            Self::SetRules(_) | Self::SetLevelFit(_) => "change rules",
            Self::SetLayers(_) => "change layers",
            Self::Insert { .. } | Self::Add(_) => "add",
            Self::MakeWalker(_) => "make walker",
            Self::AddArms(_) => "add arms",
            Self::SetParts(_) => "change parts",
            Self::Mirror(_) => "mirror",
            Self::Duplicate(_) | Self::Repeat { .. } => "duplicate",
            Self::Prefab(edit) => edit.label(),
            Self::RenameAll(_) => "rename",
            Self::Delete(_) => "delete",
            Self::Rename { .. } | Self::RenameMaterial { .. } | Self::RenameLayer { .. } => "rename",
            Self::SetHidden { hidden: true, .. } => "hide",
            Self::SetHidden { hidden: false, .. } => "show",
            Self::Reparent { .. } => "reparent",
            Self::Group(_) => "group",
            Self::Revert(_) => "revert to file",
            Self::ScaleSource { .. } => "set unit scale",
            Self::RelinkSource { .. } => "relink",
            Self::FollowNodes { .. } => "follow renamed nodes",
            Self::AddMaterial(_) => "add material",
            Self::RemoveMaterial(_) => "remove material",
            Self::AssignMaterial { .. } => "assign material",
            Self::AddLayer(_) => "add layer",
            Self::RemoveLayer(_) => "remove layer",
            Self::AssignLayer { .. } => "assign layer",
            Self::SetLayersMeet { .. } => "change the layer matrix",
            Self::SetTakes(_) => "change recorded inputs",
            Self::SetChecks(_) => "change checks",
            Self::SetBreaks(_) => "change breaks",
            Self::SetExports(_) => "change saved exports",
            Self::Become(_) | Self::Vary(..) => "set values",
            Self::SetBaseline(Some(_)) => "pin baseline",
            Self::SetBaseline(None) => "clear baseline",
            Self::Many(label, _) => label,
        };
        label.to_owned()
    }
}

fn apply_all(edits: &[Edit], scene: &Scene) -> Result<Edited, EditError> {
    let Some((first, rest)) = edits.split_first() else { return Draft::new(scene).finish() };
    rest.iter().try_fold(first.apply_as(Step::Part, scene)?, |so_far, edit| {
        let next = edit.apply_as(Step::Part, &scene.revised(Arc::new(so_far.project)))?;
        Ok(Edited { created: next.created.or(so_far.created), ..next })
    })
}

fn set_field(draft: &mut Draft, target: &Target, path: &str, value: &Value) -> Result<(), EditError> {
    let mut outcomes = Vec::new();
    if let Target::Part(objects, which) = target {
        outcomes.extend(objects.iter().filter_map(|&id| parts::set_field(draft, id, *which, path, value)));
    } else {
        outcomes.extend(target.in_project(&mut draft.project).map(|section| section.set(path, value)));
        draft.change_all(target.objects(), |object| {
            outcomes.extend(target.in_object(object).map(|section| section.set(path, value)));
        });
    }
    set_in_any(path, outcomes).map_err(|error| match owner_name(draft.scene, target) {
        Some(owner) => EditError::Field { owner, error },
        None => EditError::Refused(format!("The owner of {path} is no longer in the project")),
    })
}

/// `wanted`, or else the same with the lowest free number after it.
pub(crate) fn free_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = wanted.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok());
    let stem = numbered.map_or(wanted, |(stem, _)| stem);
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| !taken(name)).unwrap_or_default()
}
