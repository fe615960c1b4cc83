//! The document: objects, their validation, and the RON file.

pub mod autosave;
mod differences;
mod disk;
mod exports;
mod format;
mod locate;
mod mistakes;
mod object;
mod overrides;
mod placed;
mod prefab;
mod rules;
mod source;
mod target;
mod tokens;
pub mod unfinished;
mod validate;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use differences::{FieldPath, differences, with_field};
pub use disk::{MAX_PROJECT_BYTES, ProjectError, ProjectFile, write_atomically};
pub use exports::{ClipSettings, ClipTravel, ExportContent, LevelSettings, Profile, SavedExport, TickRange};
pub(crate) use format::SyntaxError;
pub use format::{FORMAT_VERSION, data_from_ron, data_to_ron, from_ron, has_comments, to_ron};
pub use object::{Look, NodePath, Object};
pub use overrides::{Override, Parent};
pub use placed::{PlacedPrefab, PrefabInstance, Translation};
pub use prefab::{Prefab, spawns};
pub use rules::{CollisionRule, RuleCollision, SavedFits, matches_pattern};
pub(crate) use source::built_in_asset;
pub use source::{Source, SourceId, SourcePath};
pub use target::Target;
pub use validate::Invalid;

use rigyard_core::parts::field::{Section, Visitor};
use rigyard_core::parts::{
    Break, Check, Layer, LayerName, Material, MaterialName, ObjectId, Part, Take, WorldSettings, is_default,
};

/// Everything that is saved. Cloning is cheap: the large parts are shared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: WorldSettings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub audit: rigyard_core::parts::AuditSettings,
    #[serde(default)]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub materials: Vec<Material>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<CollisionRule>,
    /// If it is set, each node that no rule speaks of gets its best fit. Rules fit by these settings too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level_fit: Option<rigyard_core::parts::FitSettings>,
    /// Siblings keep the order that they have here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<Arc<Object>>,
    /// Changes to the nodes of glTF sources. Any node that something refers to has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Arc<Override>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prefabs: Vec<Arc<Prefab>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub takes: Vec<Take>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub breaks: Vec<Break>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exports: Vec<SavedExport>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub placed: Vec<Arc<PlacedPrefab>>,
    /// An earlier version of the project, which the editor runs beside it to compare. It changes no run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Arc<Project>>,
    /// Last in the file, as it is long and nobody reads it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fits: Arc<SavedFits>,
}

impl Default for Project {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            settings: WorldSettings::default(),
            audit: Default::default(),
            layers: vec![Layer::named(LayerName::default())],
            materials: vec![Material::named(MaterialName::default())],
            sources: Vec::new(),
            objects: Vec::new(),
            overrides: Vec::new(),
            prefabs: Vec::new(),
            takes: Vec::new(),
            checks: Vec::new(),
            breaks: Vec::new(),
            exports: Vec::new(),
            rules: Vec::new(),
            level_fit: None,
            placed: Vec::new(),
            baseline: None,
            fits: Arc::default(),
        }
    }
}

impl Project {
    /// The project that a glTF file stands for: one object that shows the whole of it.
    pub fn of_model(path: SourcePath) -> Self {
        let mut project = Self::default();
        let name = path.stem();
        let look = Look::Model { source: project.add_source(path, 1.0) };
        project.objects.push(Arc::new(Object { look: Some(look), ..Object::new(project.next_id(), name) }));
        project
    }

    /// The lowest counted id above all those in use. A check keeps the id of a deleted object in use,
    /// so that it never comes to measure another.
    pub fn next_id(&self) -> ObjectId {
        let ids =
            self.objects.iter().map(|object| object.id).chain(self.overrides.iter().map(|change| change.id));
        // An object that was deleted from an instance keeps its id too, or the prefab would take another for it.
        let instances = self.placed.iter().flat_map(|prefab| &prefab.instances);
        let ids = ids
            .chain(self.watched_objects())
            .chain(instances.flat_map(|it| it.ids.values().copied().chain([it.root])));
        ObjectId(ids.map(|id| id.0).filter(|&id| id < ObjectId::FIRST_DERIVED).max().unwrap_or(0) + 1)
    }

    /// Those that checks, breaks and exports name. They may be gone.
    pub fn watched_objects(&self) -> Vec<ObjectId> {
        let mut ids: Vec<_> = self.checks.iter().flat_map(|check| check.measure.objects()).collect();
        for Break { mut on, .. } in self.breaks.iter().cloned() {
            ids.extend(on.objects_mut().into_iter().map(|id| *id));
        }
        ids.extend(self.exports.iter().filter_map(|export| match &export.content {
            ExportContent::Clip(clip) => Some(clip.object),
            ExportContent::Level(_) | ExportContent::Bake(_) => None,
        }));
        ids
    }

    pub fn prefab(&self, name: &rigyard_core::parts::PrefabName) -> Option<&Arc<Prefab>> {
        self.prefabs.iter().find(|prefab| prefab.name == *name)
    }

    /// A prefab as a project of its own, with this one's settings and libraries.
    pub fn of_prefab(&self, prefab: &Prefab) -> Self {
        Self {
            settings: self.settings.clone(),
            layers: self.layers.clone(),
            materials: self.materials.clone(),
            sources: self.sources.clone(),
            objects: prefab.objects.clone(),
            overrides: prefab.overrides.clone(),
            ..Self::default()
        }
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty() || self.level_fit.is_some()
    }

    /// Whether both give the nodes of a model the same collision.
    pub(crate) fn has_rules_of(&self, other: &Self) -> bool {
        (&self.rules, &self.level_fit, &self.fits) == (&other.rules, &other.level_fit, &other.fits)
    }

    /// The same project without its rules, its fits, its baseline and its links to prefabs, whose instances stay.
    pub fn unlinked(&self) -> Self {
        Self {
            rules: Vec::new(),
            level_fit: None,
            fits: Arc::default(),
            placed: Vec::new(),
            baseline: None,
            ..self.clone()
        }
    }

    pub fn source(&self, id: SourceId) -> Option<&Source> {
        self.sources.iter().find(|source| source.id == id)
    }

    /// The paths of a source's nodes that it changes, refers to or shows, in order.
    pub fn nodes_used(&self, of: SourceId) -> Vec<&NodePath> {
        let mut paths = std::collections::BTreeSet::new();
        let prefabs = self.prefabs.iter().map(|prefab| (&prefab.objects, &prefab.overrides));
        for (objects, overrides) in std::iter::once((&self.objects, &self.overrides)).chain(prefabs) {
            let mut instances = std::collections::HashSet::new();
            for object in objects {
                match &object.look {
                    Some(Look::Model { source }) if *source == of => _ = instances.insert(object.id),
                    Some(Look::Node { source, node }) if *source == of => _ = paths.insert(node),
                    _ => {}
                }
            }
            paths.extend(overrides.iter().filter(|it| instances.contains(&it.of)).map(|it| &it.node));
        }
        paths.into_iter().collect()
    }

    /// The source with this path, added with `scale` if the project does not have it yet.
    pub fn add_source(&mut self, path: SourcePath, scale: f32) -> SourceId {
        if let Some(known) = self.sources.iter().find(|source| source.path == path) {
            return known.id;
        }
        let free = (1..).map(SourceId).find(|&id| self.source(id).is_none());
        let id = free.expect("there are fewer sources than ids");
        self.sources.push(Source { id, path, scale });
        id
    }

    pub fn material(&self, name: &MaterialName) -> Option<&Material> {
        self.materials.iter().find(|material| material.name == *name)
    }

    pub fn layer(&self, name: &LayerName) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.name == *name)
    }

    /// Its place, by which a world refers to it. The first stands in for one that is missing.
    pub(crate) fn material_index(&self, name: &MaterialName) -> usize {
        self.materials.iter().position(|material| material.name == *name).unwrap_or(0)
    }

    /// The same for a layer.
    pub fn layer_index(&self, name: &LayerName) -> u8 {
        self.layers.iter().position(|layer| layer.name == *name).unwrap_or(0) as u8
    }

    /// Whether both have the same materials in the same places, whatever their values.
    pub(crate) fn has_materials_of(&self, other: &Self) -> bool {
        self.materials.iter().map(|it| &it.name).eq(other.materials.iter().map(|it| &it.name))
    }

    /// Every part of every object and override, with those of its prefabs.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        let prefabs = self.prefabs.iter().map(|prefab| (&prefab.objects, &prefab.overrides));
        std::iter::once((&self.objects, &self.overrides)).chain(prefabs).flat_map(|(objects, overrides)| {
            let overridden = overrides.iter().flat_map(|change| change.parts.iter().flatten());
            objects.iter().flat_map(|object| &object.parts).chain(overridden)
        })
    }

    /// Lets `visitor` change every field that can refer to something. Objects that it leaves as they
    /// were stay shared.
    pub fn rewrite(&mut self, visitor: &mut Visitor) {
        self.audit.fields(visitor);
        self.rules.iter_mut().for_each(|rule| rule.fields(visitor));
        self.layers.iter_mut().for_each(|layer| layer.fields(visitor));
        self.materials.iter_mut().for_each(|material| material.fields(visitor));
        self.takes.iter_mut().for_each(|take| take.fields(visitor));
        rewrite_parts(&mut self.objects, &mut self.overrides, visitor);
        for prefab in &mut self.prefabs {
            // A prefab numbers its objects apart from the project's.
            let mut new = Prefab::clone(prefab);
            rewrite_parts(&mut new.objects, &mut new.overrides, &mut |field, slot| {
                if !matches!(slot, rigyard_core::parts::field::Slot::Object(_)) {
                    visitor(field, slot);
                }
            });
            if new != **prefab {
                *prefab = Arc::new(new);
            }
        }
    }
}

fn rewrite_parts(objects: &mut [Arc<Object>], overrides: &mut [Arc<Override>], visitor: &mut Visitor) {
    let mut rewritten = |parts: &[Part]| {
        let mut new = parts.to_vec();
        new.iter_mut().for_each(|part| part.fields(visitor));
        (new != parts).then_some(new)
    };
    for object in objects {
        if let Some(parts) = rewritten(&object.parts) {
            Arc::make_mut(object).parts = parts;
        }
    }
    for change in overrides {
        if let Some(parts) = change.parts.as_deref().and_then(&mut rewritten) {
            Arc::make_mut(change).parts = Some(parts);
        }
    }
}
