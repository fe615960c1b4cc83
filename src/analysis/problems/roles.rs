//! Rigs whose roles cannot be used.

use super::Problem;
use crate::analysis::rig::faults;
use crate::parts::Part;
use crate::sim::Scene;

pub(super) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    for node in scene.notable() {
        let Some(rig) = node.object.parts.iter().find_map(Part::rig) else { continue };
        let (id, name) = (node.object.id, &node.object.name);
        // A model that cannot be opened is a problem of its own.
        if scene.model_of(id).is_none() && node.object.look.is_some() {
            continue;
        }
        let mut found = rig.clone();
        found.retain(|bone| scene.node(bone).is_some());
        let lost =
            rig.bones().filter(|&(_, bone)| scene.node(bone).is_none()).map(|(role, _)| rig.role_name(role));
        let lost = lost.map(|role| format!("bone for {role:?} in its file any more"));
        let lacking = if found == *rig { faults(rig) } else { lost.collect() };
        if let Some(first) = lacking.first() {
            let text = format!(
                "The rig {name:?} has no {first}. Pick it on the rig's diagram, or find its roles again"
            );
            problems.push(Problem::warning([id], text));
        }
    }
}
