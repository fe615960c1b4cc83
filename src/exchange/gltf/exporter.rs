//! The state that all the stages of an export share.

use std::collections::HashMap;

use glam::Affine3A;

use super::writer::Writer;
use crate::model::Model;
use crate::project::{Profile, SourceId};
use crate::sim::{Notes, Scene};

/// A file in the making.
pub(crate) struct Exporter<'a> {
    pub scene: &'a Scene,
    /// `None` for baked motion.
    pub profile: Option<Profile>,
    /// Nothing is drawn, and there are no extras.
    pub collision_only: bool,
    /// The sources that it draws on, if not all.
    pub sources: Option<Vec<SourceId>>,
    pub out: Writer,
    pub notes: Notes,
    /// For each of the scene's nodes.
    pub placed: Vec<PlacedNodes>,
    /// By the place of a scene's node, the node that draws its mesh.
    pub drawn: HashMap<usize, usize>,
    /// What has been written for an item of a source's list. `None` if it could not be.
    copies: HashMap<(SourceId, &'static str, usize), Option<usize>>,
}

/// The nodes that stand for one object.
#[derive(Clone, Copy)]
pub(crate) struct PlacedNodes {
    pub node: usize,
    /// The one in the object's own space, which its children hang from.
    pub space: usize,
    /// From the space that `node` is placed in to that of the object's parent.
    pub parent_from_above: Affine3A,
    pub object_from_node: Affine3A,
}

impl PlacedNodes {
    /// For an object that is left out of the file.
    pub(crate) const NONE: Self = Self::at(usize::MAX);

    /// One node, in the object's own space.
    pub(crate) const fn at(node: usize) -> Self {
        Self {
            node,
            space: node,
            parent_from_above: Affine3A::IDENTITY,
            object_from_node: Affine3A::IDENTITY,
        }
    }
}

impl<'a> Exporter<'a> {
    pub(crate) fn new(scene: &'a Scene, profile: Option<Profile>) -> Self {
        let (collision_only, sources, out, notes, placed, drawn, copies) = Default::default();
        Self { scene, profile, collision_only, sources, out, notes, placed, drawn, copies }
    }

    pub(crate) fn model(&self, source: SourceId) -> &'a Model {
        self.scene.model(source).expect("only a source that was read has nodes")
    }

    /// Writes an item of a source's list the first time that it is asked for.
    pub(crate) fn once(
        &mut self,
        key: (SourceId, &'static str, usize),
        copy: impl FnOnce(&mut Self) -> Option<usize>,
    ) -> Option<usize> {
        if let Some(&known) = self.copies.get(&key) {
            return known;
        }
        let made = copy(self);
        self.copies.insert(key, made);
        made
    }
}
