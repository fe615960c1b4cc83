//! Runs the project, and keeps what one character does.

use glam::{Affine3A, DAffine3, Vec3};

use super::cloth::Cloth;
use super::footfalls::Footfalls;
use super::motion::{Motion, MotionFrame};
use super::skeleton::Skeleton;
use crate::exchange::ExportError;
use crate::exchange::gltf::estimate::{KEY_BYTES, require_fit};
use crate::exchange::gltf::nodes::world_at;
use crate::exchange::run::play;
use crate::geometry::Trs;
use crate::physics::Frame;
use crate::project::ClipSettings;
use crate::sim::{Notes, Scene};

/// A bone whose axes its keys miss by more than this share is reported as sheared.
const SHEAR: f32 = 2e-3;

pub(super) struct Recorded {
    /// A frame for each tick.
    pub motion: Motion,
    pub cloths: Vec<Cloth>,
    pub footfalls: Footfalls,
}

pub(super) fn record(
    scene: &Scene,
    skeleton: &Skeleton,
    settings: &ClipSettings,
    notes: &mut Notes,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<Recorded, ExportError> {
    let top = &scene.nodes[skeleton.top];
    if !skeleton.metres.is_normal() {
        return Err(ExportError::Refused(format!("{:?} is scaled to nothing", top.object.name)));
    }
    let mut cloths = Cloth::all(scene, skeleton);
    for cloth in cloths.extract_if(.., |_| settings.cloth_bones == 0) {
        notes.add("cloth gets no bones, and stays as it was modelled", &skeleton.members[cloth.member].name);
    }
    let (ticks, rate) = (settings.ticks, scene.def.settings.tick_rate);
    let vertices: usize = cloths.iter().map(|cloth| cloth.rest.len()).sum();
    let per_frame = skeleton.members.len() * KEY_BYTES.iter().sum::<usize>() + vertices * size_of::<Vec3>();
    let frames =
        (ticks.to - ticks.from) as usize * settings.fps.unwrap_or(rate).max(rate) as usize / rate as usize;
    require_fit(per_frame * frames, ticks.to - ticks.from, "")?;

    let (mut frames, mut footfalls) = (Vec::<MotionFrame>::new(), Footfalls::of(scene, skeleton));
    let mut start_from_world = None;
    play(scene, ticks.from..=ticks.to, goes_on, |timeline| {
        let frame = timeline.frame();
        if !frame.has(top.object.id) {
            let (name, tick) = (&top.object.name, frame.tick);
            return Err(ExportError::Refused(format!(
                "{name:?} is not in the world at tick {tick}; bake the ticks in which it is"
            )));
        }
        // In double precision, or a bone far from the origin would tremble.
        let world_from_clip = (world_at(scene, top, frame) * skeleton.top_from_clip).as_daffine3();
        let clip_from_world = world_from_clip.inverse();
        let travel = *start_from_world.get_or_insert(clip_from_world) * world_from_clip;
        let shapes = if cloths.is_empty() { Vec::new() } else { timeline.world().soft_shapes() };
        let weights =
            |at: usize| Some(frame.rigs.find(scene.nodes[at].object.id, scene.nodes[at].bone?)?.1.to_vec());
        footfalls.record(scene, frame, &clip_from_world);
        frames.push(MotionFrame {
            travel: Trs::from_affine(&travel.as_affine3a()),
            locals: locals(scene, skeleton, frame, &clip_from_world, notes),
            weights: skeleton.members.iter().map(|it| it.at.and_then(weights).unwrap_or_default()).collect(),
            cloths: cloths.iter().map(|cloth| cloth.vertices(scene, &shapes, &clip_from_world)).collect(),
        });
        Ok(())
    })?;
    for nth in (0..cloths.len()).rev() {
        if frames.iter().any(|frame| frame.cloths[nth].len() != cloths[nth].rest.len()) {
            let name = &skeleton.members[cloths.remove(nth).member].name;
            notes.add("no bones can show cloth that tears, so it stays as it was modelled", name);
            frames.iter_mut().for_each(|frame| _ = frame.cloths.remove(nth));
        }
    }
    Ok(Recorded { motion: Motion { frames }, cloths, footfalls })
}

fn locals(
    scene: &Scene,
    skeleton: &Skeleton,
    frame: &Frame,
    clip_from_world: &DAffine3,
    notes: &mut Notes,
) -> Vec<Trs> {
    let (mut locals, mut worlds) = (Vec::new(), Vec::<DAffine3>::new());
    for member in &skeleton.members {
        let above = member.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
        let wanted = member.at.filter(|_| member.is_keyed).map(|at| {
            (above.inverse() * *clip_from_world * world_at(scene, &scene.nodes[at], frame).as_daffine3())
                .as_affine3a()
        });
        // Under a scale of zero, any pose looks the same.
        let wanted = wanted.filter(Affine3A::is_finite);
        let local = wanted.map_or(member.rest, |it| Trs::from_affine(&it));
        let is_missed = |it: Affine3A| {
            !it.matrix3.abs_diff_eq(local.affine().matrix3, SHEAR * local.scale.abs().max_element())
        };
        if wanted.is_some_and(is_missed) && notes.iter().all(|note| !note.names.contains(&member.name)) {
            notes.add(
                "a bone that turns under an uneven scale is sheared, which no track can hold",
                &member.name,
            );
        }
        worlds.push(above * local.affine().as_daffine3());
        locals.push(local);
    }
    locals
}
