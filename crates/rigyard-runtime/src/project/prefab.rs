//! Other projects that takes spawn copies of.

use std::sync::Arc;

use rigyard_core::parts::{Input, InstanceId, ObjectId, PrefabName, Spawn, Take};
use serde::{Deserialize, Serialize};

use super::{Object, Override};

/// The objects of another project, held whole so that a recording needs no file but its models. They use
/// the sources, materials and layers of the project that holds them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prefab {
    pub name: PrefabName,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<Arc<Object>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Arc<Override>>,
}

/// A valid one has no NaN. With this, shared prefabs compare by their address first.
impl Eq for Prefab {}

impl Prefab {
    /// Whether a take may name this object of a copy. The node of a model must first have an override.
    pub fn has(&self, local: ObjectId) -> bool {
        local == InstanceId::LEVEL.root()
            || self.objects.iter().any(|it| it.id == local)
            || self.overrides.iter().any(|it| it.id == local)
    }
}

/// The takes that spawn, with the instance that each makes.
pub fn spawns(takes: &[Take]) -> impl Iterator<Item = (InstanceId, &Spawn)> {
    takes.iter().filter_map(|take| match &take.input {
        Input::Spawn(spawn) => Some((take.object.instance(), spawn)),
        _ => None,
    })
}
