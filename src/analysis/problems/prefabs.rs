//! Prefabs whose files cannot be followed.

use super::problem::{Fix, Problem};
use crate::sim::Scene;
use crate::wording::counted;

pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    for (prefab, placed) in scene.project.placed.iter().enumerate().filter(|(_, it)| !it.instances.is_empty())
    {
        let Some(fault) = scene.models.prefab(&placed.path).and_then(|reading| reading.fault.as_ref()) else {
            continue;
        };
        let instances =
            counted(placed.instances.len(), "instance stays as it was", "instances stay as they were");
        let text =
            format!("Cannot follow the prefab {}, as {fault}. Its {instances}", placed.path.file_name());
        problems.push(
            Problem::error(placed.instances.iter().map(|it| it.root), text)
                .fixed_by(Fix::RelinkPrefab { prefab }),
        );
    }
}
