//! The example projects, inside the binary.

use crate::project::{Project, SourcePath, from_ron};

#[derive(Debug, PartialEq)]
pub struct Example {
    pub title: &'static str,
    pub(crate) summary: &'static str,
    text: &'static str,
}

/// The first is what the editor opens when it is given no file.
pub static EXAMPLES: &[Example] = &[
    Example {
        title: "Playground",
        summary: "Balls, capsules and crates let loose in the test yard",
        text: include_str!("../projects/playground.ron"),
    },
    Example {
        title: "Character",
        summary: "A recorded walk up the stairs, down the ramp and round the dome",
        text: include_str!("../projects/character.ron"),
    },
    Example {
        title: "Humanoid",
        summary: "A ranger climbs stairs, brushes through a door, reaches into a shelf, and falls down the stairs",
        text: include_str!("../projects/humanoid.ron"),
    },
    Example {
        title: "Contraption",
        summary: "A chain reaction through every shape, joint, zone and probe",
        text: include_str!("../projects/colliders.ron"),
    },
    Example {
        title: "Audit",
        summary: "A court with a leak, a trap, a snag and a crack for the Audit panel to find, and a sound one",
        text: include_str!("../projects/audit.ron"),
    },
    Example {
        title: "Vault",
        summary: "A plate, a door, a guard, a key, a pit and a lift: a level that the audit proves can be finished",
        text: include_str!("../projects/vault.ron"),
    },
    Example {
        title: "Blockout",
        summary: "Two rooms that were drawn on the grid, with doors from one prefab, a ramp over the stairs and fitted props",
        text: include_str!("../projects/blockout.ron"),
    },
    Example {
        title: "Limbs",
        summary: "Three robot arms on one obstacle course: no avoidance, steering and planning",
        text: include_str!("../projects/limb.ron"),
    },
    Example {
        title: "Walker",
        summary: "A six-legged scarab crosses stairs, a moving platform, a ramp, rubble and a narrow door",
        text: include_str!("../projects/walker.ron"),
    },
    Example {
        title: "Soft bodies",
        summary: "A flag, a curtain, a rope bridge, a jelly and a sheet that tears",
        text: include_str!("../projects/soft_bodies.ron"),
    },
    Example {
        title: "Imported physics",
        summary: "A wrecking ball whose bodies, colliders and rope all come from its glTF file",
        text: include_str!("../projects/imported.ron"),
    },
];

impl Example {
    pub fn project(&self) -> Project {
        let mut project = from_ron(self.text).expect("the tests open every example");
        project.rewrite_paths(&mut |path| *path = SourcePath::Embedded(path.file_name()));
        project
    }
}
