//! The objects that are put into a scene only to replay a finding.

use crate::parts::ObjectId;
use crate::sim::Scene;

/// The name of the character that plays a finding's take. An audit never chooses that character.
pub const REPLAY_NAME: &str = "Audit replay";
pub(crate) const MARBLE_NAME: &str = "Audit marble";

/// Whether an object is there only to play a take.
pub(crate) fn is_prop(scene: &Scene, object: ObjectId) -> bool {
    [REPLAY_NAME, MARBLE_NAME].contains(&scene.name(object))
}
