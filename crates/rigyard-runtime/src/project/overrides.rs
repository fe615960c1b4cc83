use serde::{Deserialize, Serialize};

use super::{Look, NodePath, Object, is_default};
use rigyard_core::parts::{ObjectId, Part, Transform};

/// What a project changes about one node of a glTF source. All else follows the file, so that a new
/// export of it still comes through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub id: ObjectId,
    /// The object whose look is the model.
    pub of: ObjectId,
    pub node: NodePath,
    #[serde(default, skip_serializing_if = "is_default")]
    pub deleted: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<Parent>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transform: Option<Transform>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Shows a node that its file hides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown: bool,
    /// A blockout or paint, in place of the node's own look.
    #[serde(default, skip_serializing_if = "is_default")]
    pub look: Option<Look>,
    /// Replaces all the parts that the node came with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parts: Option<Vec<Part>>,
    /// A hash of the mesh and the place of a node whose parts were edited. It finds the node under a new name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fingerprint: Option<u64>,
}

/// As for an object.
impl Eq for Override {}

/// Where a node was moved to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Parent {
    Root,
    Object(ObjectId),
}

impl Parent {
    pub fn id(self) -> Option<ObjectId> {
        match self {
            Self::Root => None,
            Self::Object(id) => Some(id),
        }
    }
}

impl Override {
    /// One that changes nothing, and only gives the node its id.
    pub fn none(id: ObjectId, of: ObjectId, node: NodePath) -> Self {
        let object = Object::new(id, "");
        Self::between(&object, &object, of, node)
    }
    /// The override that turns `base`, the node as its file has it, into `edited`.
    pub fn between(base: &Object, edited: &Object, of: ObjectId, node: NodePath) -> Self {
        Self {
            id: edited.id,
            of,
            node,
            deleted: false,
            name: (edited.name != base.name).then(|| edited.name.clone()),
            parent: (edited.parent != base.parent)
                .then(|| edited.parent.map_or(Parent::Root, Parent::Object)),
            transform: (edited.transform != base.transform).then_some(edited.transform),
            hidden: edited.hidden && !base.hidden,
            shown: base.hidden && !edited.hidden,
            look: edited.look.clone().filter(|look| look.source().is_none() && edited.look != base.look),
            parts: (edited.parts != base.parts).then(|| edited.parts.clone()),
            fingerprint: None,
        }
    }

    pub fn applied_to(&self, base: &Object) -> Object {
        Object {
            id: self.id,
            name: self.name.as_ref().unwrap_or(&base.name).clone(),
            parent: self.parent.map_or(base.parent, Parent::id),
            transform: self.transform.unwrap_or(base.transform),
            hidden: self.hidden || (base.hidden && !self.shown),
            look: self.look.clone().filter(|look| look.source().is_none()).or_else(|| base.look.clone()),
            parts: self.parts.as_ref().unwrap_or(&base.parts).clone(),
        }
    }

    pub fn changes_nothing(&self) -> bool {
        *self == Self::none(self.id, self.of, self.node.clone())
    }
}
