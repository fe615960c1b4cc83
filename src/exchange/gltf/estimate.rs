//! Refuses a bake that would be too large, before the work is done.
//!
//! What holds still takes no keys, so the size cannot be told from the scene alone. Unless even the worst case
//! fits, the first ticks are run and their rate is carried on to the end.

use std::ops::RangeInclusive;

use glam::Affine3A;

use super::keys::is_still;
use super::morphs::SoftBake;
use crate::exchange::ExportError;
use crate::exchange::run::play;
use crate::geometry::Trs;
use crate::parts::Tick;
use crate::physics::{BoneRef, Frame};
use crate::sim::Scene;

/// What the keys and shapes of one file may take. Engines hold several times as much while they import it.
pub(super) const MOST_BYTES: usize = 256 << 20;
/// A time and a rotation, and a time and a translation.
pub(super) const KEY_BYTES: [usize; 2] = [20, 16];
const TRIAL_TICKS: Tick = 8;
/// Bodies are taken to come to rest within this many seconds. Those that go on are caught as the bake grows.
const SETTLING: f32 = 5.0;

/// `bytes` is for a bake of this many ticks.
pub(super) fn require_fit(bytes: usize, ticks: Tick, advice: &str) -> Result<(), ExportError> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let fitting = f64::from(ticks) * MOST_BYTES as f64 / bytes as f64;
    Err(ExportError::Refused(format!(
        "the bake would take about {} MB, and the limit is {} MB; bake at most {fitting:.0} ticks{advice}",
        bytes >> 20,
        MOST_BYTES >> 20
    )))
}

pub(super) const OR_A_CLIP: &str = ", or one character as a clip";

pub(super) fn require_room(
    scene: &Scene,
    ticks: RangeInclusive<Tick>,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<(), ExportError> {
    let (def, first, count) = (&scene.def, *ticks.start(), ticks.end() - ticks.start());
    let mut softs = SoftBake::all(scene);
    let worst = (def.rigs.bones.len() + def.bodies.len()) * KEY_BYTES.iter().sum::<usize>();
    let worst_of_softs: usize = softs.iter().map(|soft| soft.most_bytes(scene, count as usize)).sum();
    if count <= TRIAL_TICKS || worst * count as usize + worst_of_softs <= MOST_BYTES {
        return Ok(());
    }
    let (mut before, mut bytes) = (None::<std::sync::Arc<Frame>>, [0; 2]);
    play(scene, first..=first + TRIAL_TICKS, goes_on, |timeline| {
        let frame = timeline.frame();
        let shapes = if softs.is_empty() { Vec::new() } else { timeline.world().soft_shapes() };
        softs.iter_mut().for_each(|soft| soft.record(scene, frame, &shapes, frame.tick as f32));
        if let Some(before) = before.replace(frame.clone()) {
            bytes[0] += bone_keys(scene, &before, frame);
            let moved = before.bodies.iter().zip(&frame.bodies).zip(&def.bodies);
            bytes[1] += moved.filter(|((a, b), body)| body.bone.is_none() && a.pose != b.pose).count();
        }
        Ok(())
    })?;
    let over = |bytes: usize, ticks: Tick| bytes * ticks as usize / TRIAL_TICKS as usize;
    let unsettled = count.min((SETTLING * def.settings.tick_rate as f32) as Tick);
    let of_softs =
        softs.iter().map(|soft| soft.most_bytes(scene, over(soft.targets(), count))).sum::<usize>();
    let of_bodies = over(bytes[1] * KEY_BYTES.iter().sum::<usize>(), unsettled);
    require_fit(over(bytes[0], count) + of_bodies + of_softs, count, OR_A_CLIP)
}

/// The bytes of the keys that the bones take in one tick.
fn bone_keys(scene: &Scene, before: &Frame, now: &Frame) -> usize {
    let of_bone = |(at, bone): (usize, &crate::physics::BoneDef)| {
        let local = |frame: &Frame| {
            let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| frame.bone(parent));
            let local = (above.as_daffine3().inverse() * frame.bone(BoneRef(at)).as_daffine3()).as_affine3a();
            Trs::from_affine(&local)
        };
        let (a, b) = (local(before), local(now));
        let changes = [
            !is_still(&a.rotation.to_array(), &b.rotation.to_array()),
            !is_still(&a.translation.to_array(), &b.translation.to_array()),
        ];
        changes.into_iter().zip(KEY_BYTES).map(|(changes, bytes)| usize::from(changes) * bytes).sum::<usize>()
    };
    let bones = scene.def.rigs.bones.iter().enumerate();
    bones.filter(|(_, bone)| before.has(bone.object) && now.has(bone.object)).map(of_bone).sum()
}
