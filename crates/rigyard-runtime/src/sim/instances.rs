//! Finds the scene nodes of each placed model.

use std::sync::Arc;

use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::ObjectId;

use super::{Models, SceneNode};
use crate::model::Model;
use crate::project::{Look, Object, Project};

/// One placement of a model that has joints or clips.
pub(super) struct PlacedModel<'a> {
    /// The scene node that shows the model.
    pub top: usize,
    pub model: &'a Model,
    /// For each node of the model, the scene node that it is, unless it was deleted.
    pub nodes: Vec<Option<usize>>,
}

/// In the order of the tree.
#[derive(Default)]
pub(super) struct PlacedModels<'a> {
    pub all: Vec<PlacedModel<'a>>,
    index: QuickMap<ObjectId, usize>,
}

/// The model that an object shows.
pub(super) fn model_of<'a>(object: &Object, project: &Project, models: &'a Models) -> Option<&'a Arc<Model>> {
    let Some(Look::Model { source }) = object.look else { return None };
    models.model(&project.source(source)?.path)
}

impl<'a> PlacedModels<'a> {
    pub(super) fn find(project: &Project, models: &'a Models, nodes: &[SceneNode]) -> Self {
        let mut placed = Self::default();
        let can_move = |model: &&Arc<Model>| model.joints > 0 || !model.clips.is_empty();
        if !project.sources.iter().filter_map(|source| models.model(&source.path)).any(|it| can_move(&it)) {
            return placed;
        }
        for (top, node) in nodes.iter().enumerate().filter(|(_, node)| node.origin.is_none()) {
            if let Some(model) = model_of(&node.object, project, models).filter(can_move) {
                placed.index.insert(node.object.id, placed.all.len());
                placed.all.push(PlacedModel { top, model, nodes: vec![None; model.nodes.len()] });
            }
        }
        for (at, origin) in
            nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.origin.as_ref()?)))
        {
            placed.index.get(&origin.instance).inspect(|&&it| placed.all[it].nodes[origin.index] = Some(at));
        }
        placed
    }

    /// By the object that shows it.
    pub(super) fn get(&self, object: ObjectId) -> Option<&PlacedModel<'a>> {
        self.index.get(&object).map(|&at| &self.all[at])
    }
}
