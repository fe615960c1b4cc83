//! What keeps a soft body from working as it was set up.

use super::{Fix, Problem};
use crate::physics::Status;
use crate::physics::soft::Unfit;
use crate::sim::{Recording, Scene};

pub fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    for soft in &scene.def.soft_bodies {
        let (object, name) = (soft.object, scene.name(soft.object));
        let woven = match soft.fabric.woven() {
            Ok(woven) => woven,
            Err(unfit) => {
                let cage = || Fix::Cage { object, spacing: soft.fabric.recipe.suggested_spacing() };
                let problem = Problem::error([object], format!("{name:?} cannot be soft: {unfit}"));
                problems.push(Problem { fix: (unfit != Unfit::Empty).then(cage), ..problem });
                continue;
            }
        };
        if let Some(leak) = woven.leak.filter(|_| soft.settings().volume.is_some()) {
            let text = format!("The volume of {name:?} is switched off: {leak}");
            problems.push(Problem::warning([object], text).fixed_by(Fix::NoVolume { object }));
        }
        if let lost @ 1.. = woven.lost_edits() {
            let text = format!(
                "Some edits of {name:?} match no point of its mesh ({lost}); they are kept in case it returns"
            );
            problems.push(Problem::warning([object], text).fixed_by(Fix::DropLostEdits { object }));
        }
        if soft.settings().edits.pins.iter().filter_map(|pins| pins.to).any(|to| scene.node(to).is_none()) {
            let text =
                format!("{name:?} is pinned to a node that is no longer in its file, so the world holds it");
            problems.push(Problem::error([object], text));
        }
    }
}

pub fn during_run(scene: &Scene, recording: &Recording, problems: &mut Vec<Problem>) {
    let states = recording.last_frame().map_or(&[][..], |frame| &frame.soft_bodies);
    for (soft, _) in scene.def.soft_bodies.iter().zip(states).filter(|(_, it)| it.status == Status::Frozen) {
        let text = format!(
            "{:?} was frozen when its numbers stopped being finite; look for an extreme size, mass or force",
            scene.name(soft.object)
        );
        problems.push(Problem::warning([soft.object], text));
    }
}
