//! Where a limb can get to.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::Progress;
use crate::parts::ObjectId;
use crate::physics::ik::LimbStatus;
use crate::sim::{Moment, Scene};

/// The grid has this many steps from the root to full stretch. The work grows with its cube.
const STEPS: i32 = 5;
/// Samples go this far out, as a share of the reach, so that the map shows its own edge.
const OVERREACH: f32 = 1.1;

/// The distance between neighbouring samples of the map of a limb with this reach, in metres.
pub(crate) fn spacing(reach: f32) -> f32 {
    reach / STEPS as f32
}

/// Targets on a grid round a limb's root, each with how the limb ends up if it sets off for it from
/// where it is at `moment`. Empty if cancelled, or if the object has no working limb.
pub fn map(scene: &Scene, moment: &Moment, limb: ObjectId, progress: &Progress) -> Vec<(Vec3, LimbStatus)> {
    let trial = scene.def.limb_of(limb).and_then(|_| moment.rigs.trial(&moment.world, limb));
    let Some(trial) = trial else { return Vec::new() };
    let side = || -STEPS - 1..=STEPS;
    let cells = side().flat_map(|x| side().flat_map(move |y| side().map(move |z| IVec3::new(x, y, z))));
    // The cells' centres, so that no sample is on the root, or on a floor level with it.
    let targets: Vec<Vec3> = (cells.map(|cell| (cell.as_vec3() + 0.5) * spacing(trial.reach())))
        .filter(|offset| offset.length() <= trial.reach() * OVERREACH)
        .map(|offset| trial.root() + offset)
        .collect();
    progress.expect(targets.len());
    let outcome = |target: Vec3| {
        let status = (!progress.is_cancelled()).then(|| trial.settle(target).status)?;
        progress.advance();
        Some((target, status))
    };
    targets.into_par_iter().map(outcome).collect::<Option<_>>().unwrap_or_default()
}
