use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{SourceId, is_default};
use rigyard_core::parts::{
    Blockout, Body, Bone, Character, Collider, Leg, Limb, ObjectId, Painted, Part, PartRef, SoftBody,
    Transform, Walker,
};

/// The names from a glTF scene's root down to a node, joined by `/`.
pub type NodePath = Arc<str>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    pub id: ObjectId,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<ObjectId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transform: Transform,
    /// Not drawn or picked, along with its children. It still collides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub look: Option<Look>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

/// A valid one has no NaN. With this, shared objects compare by their address first.
impl Eq for Object {}

/// What an object is drawn as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Look {
    /// A whole glTF scene, whose nodes become this object's children.
    Model {
        source: SourceId,
    },
    /// The mesh of one glTF node.
    Node {
        source: SourceId,
        node: NodePath,
    },
    Blockout(Blockout),
    Painted(Painted),
}

impl Look {
    pub fn source(&self) -> Option<SourceId> {
        match self {
            Self::Model { source } | Self::Node { source, .. } => Some(*source),
            Self::Blockout(_) | Self::Painted(_) => None,
        }
    }
}

impl Object {
    pub fn new(id: ObjectId, name: impl Into<String>) -> Self {
        let transform = Transform::default();
        Self { id, name: name.into(), parent: None, transform, hidden: false, look: None, parts: Vec::new() }
    }

    pub fn body(&self) -> Option<&Body> {
        self.parts.iter().find_map(Part::body)
    }

    pub fn character(&self) -> Option<&Character> {
        self.parts.iter().find_map(Part::character)
    }

    pub fn walker(&self) -> Option<&Walker> {
        self.parts.iter().find_map(Part::walker)
    }

    pub fn leg(&self) -> Option<&Leg> {
        self.parts.iter().find_map(Part::leg)
    }

    pub fn limb(&self) -> Option<&Limb> {
        self.parts.iter().find_map(Part::limb)
    }

    pub fn bone(&self) -> Option<&Bone> {
        self.parts.iter().find_map(Part::bone)
    }

    pub fn soft_body(&self) -> Option<&SoftBody> {
        self.parts.iter().find_map(Part::soft_body)
    }

    pub fn colliders(&self) -> impl Iterator<Item = &Collider> {
        self.parts.iter().filter_map(Part::collider)
    }

    pub fn colliders_mut(&mut self) -> impl Iterator<Item = &mut Collider> {
        self.parts
            .iter_mut()
            .filter_map(|part| if let Part::Collider(collider) = part { Some(collider) } else { None })
    }

    /// Its parts in order, each with the reference that finds it again.
    pub fn indexed_parts(&self) -> impl Iterator<Item = (PartRef, &Part)> {
        self.parts.iter().enumerate().map(|(index, part)| {
            let kind = part.kind();
            (
                PartRef {
                    kind,
                    nth: self.parts[..index].iter().filter(|other| other.kind() == kind).count(),
                },
                part,
            )
        })
    }

    pub fn part_index(&self, wanted: PartRef) -> Option<usize> {
        self.indexed_parts().position(|(part, _)| part == wanted)
    }
}
