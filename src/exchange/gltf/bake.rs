//! A run as node tracks, with a key at every tick at which something changes.

use std::ops::RangeInclusive;

use glam::{Affine3A, Quat, Vec3};

use super::Exporter;
use super::clips::Animation;
use super::copies::Presence;
use super::estimate::{MOST_BYTES, OR_A_CLIP, require_fit};
use super::keys::Keyframes;
use super::morphs::SoftBake;
use super::nodes::world_at;
use crate::exchange::ExportError;
use crate::exchange::run::play;
use crate::geometry::{Channel, Interpolation, Trs};
use crate::parts::Tick;
use crate::physics::{Frame, Status};
use crate::sim::authored::without_hint;
use crate::wording::counted;

/// The share of a bake after which its size so far is carried on to its end.
const TELLING_SHARE: Tick = 4;

/// A node whose axes a track misses by more than this share is reported as sheared.
const SHEAR: f32 = 2e-3;

/// The tracks of one object.
struct NodeTracks {
    at: usize,
    first: Option<Trs>,
    last_rotation: Quat,
    /// Translation, rotation, scale and morph weights.
    keys: [Keyframes; 4],
    is_sheared: bool,
}

pub(crate) fn write(
    exporter: &mut Exporter,
    ticks: RangeInclusive<Tick>,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<String, ExportError> {
    let scene = exporter.scene;
    let may_move = |&at: &usize| {
        let (node, parent) = (&scene.nodes[at], scene.nodes[at].parent.map(|parent| &scene.nodes[parent]));
        node.bone.is_some()
            || node.body != parent.and_then(|it| it.body)
            || parent.is_some_and(|it| it.bone.is_some())
    };
    let tracks = |at| NodeTracks {
        at,
        first: None,
        last_rotation: Quat::IDENTITY,
        keys: Default::default(),
        is_sheared: false,
    };
    let mut moving: Vec<_> = (0..scene.nodes.len()).filter(may_move).map(tracks).collect();
    let (mut softs, mut copies) = (SoftBake::all(scene), Presence::all(scene));
    let mut size = 0;
    let mut taken_out = std::collections::BTreeSet::new();
    let time_of =
        |tick: Tick| (f64::from(tick - ticks.start()) / f64::from(scene.def.settings.tick_rate)) as f32;
    play(scene, ticks.clone(), goes_on, |timeline| {
        let (frame, tick) = (timeline.frame(), timeline.tick());
        moving.iter_mut().for_each(|tracks| tracks.record(exporter, frame, time_of(tick)));
        // Half a tick early, so that no rounding of the time shows a copy a tick late.
        let early = (time_of(tick) - scene.def.settings.dt() * 0.5).max(0.0);
        copies.iter_mut().for_each(|copy| copy.record(frame, early));
        if !softs.is_empty() {
            let shapes = timeline.world().soft_shapes();
            softs.iter_mut().for_each(|soft| soft.record(scene, frame, &shapes, time_of(tick)));
        }
        taken_out
            .extend((0..frame.bodies.len()).filter(|&body| frame.bodies[body].status == Status::Disabled));
        let numbers: usize =
            moving.iter().flat_map(|tracks| &tracks.keys).map(|it| it.values.len() + it.times.len()).sum();
        let bytes = numbers * size_of::<f32>() + softs.iter().map(SoftBake::bytes).sum::<usize>();
        let (done, count) = (tick - ticks.start(), ticks.end() - ticks.start());
        let last = std::mem::replace(&mut size, bytes);
        // Past that share, what is still growing is unlikely to stop.
        let is_telling = done > count / TELLING_SHARE && bytes > MOST_BYTES / TELLING_SHARE as usize;
        let to_come = if is_telling || bytes > MOST_BYTES {
            bytes.saturating_sub(last) * (count - done) as usize
        } else {
            0
        };
        require_fit(bytes + to_come, count, OR_A_CLIP)
    })?;
    for body in taken_out {
        let text = "a body that an input takes out of the world stays in sight";
        exporter.notes.add(text, scene.name(scene.def.bodies[body].object));
    }
    let mut animation = Animation::default();
    moving.into_iter().for_each(|tracks| tracks.write(exporter, &mut animation));
    let targets: usize = softs.into_iter().map(|soft| soft.write(exporter, &mut animation)).sum();
    copies.into_iter().for_each(|copy| copy.write(exporter, &mut animation));
    let mut summary =
        format!("{} over {:.2} s", counted(animation.tracks(), "track", "tracks"), time_of(*ticks.end()));
    if targets > 0 {
        summary += &format!(", with {}", counted(targets, "morph target", "morph targets"));
    }
    if animation.tracks() == 0 {
        exporter.notes.say("nothing moves in these ticks, so the file has no animation");
    }
    animation.finish(&mut exporter.out, "Run");
    exporter.notes.say("a baked file has no physics, and no clip but the run");
    for name in
        scene.def.bodies.iter().map(|body| scene.name(body.object)).filter(|it| without_hint(it).is_some())
    {
        exporter
            .notes
            .add("Godot adds physics for a name like this, unless its name suffixes are switched off", name);
    }
    Ok(summary)
}

impl NodeTracks {
    fn record(&mut self, exporter: &Exporter, frame: &Frame, time: f32) {
        let (scene, placed) = (exporter.scene, exporter.placed[self.at]);
        let node = &scene.nodes[self.at];
        if !frame.has(node.object.id) {
            return;
        }
        let above =
            node.parent.map_or(Affine3A::IDENTITY, |parent| world_at(scene, &scene.nodes[parent], frame));
        // In double precision, or a bone far from the origin would tremble.
        let [above, world] =
            [above * placed.parent_from_above, world_at(scene, node, frame) * placed.object_from_node];
        let local = (above.as_daffine3().inverse() * world.as_daffine3()).as_affine3a();
        let mut trs = if local.is_finite() { Trs::from_affine(&local) } else { node.rest };
        let missed = |axis| trs.affine().matrix3.col(axis).distance(local.matrix3.col(axis));
        self.is_sheared |= (0..3).any(|axis| missed(axis) > SHEAR * trs.scale.abs().max_element());
        if trs.rotation.dot(self.last_rotation) < 0.0 {
            trs.rotation = -trs.rotation;
        }
        self.last_rotation = trs.rotation;
        let first = *self.first.get_or_insert(trs);
        // Taking a matrix apart leaves more noise in its scale than a track should show.
        if trs.scale.abs_diff_eq(first.scale, 1e-5 * first.scale.abs().max_element()) {
            trs.scale = first.scale;
        }
        let weights =
            node.bone.and_then(|bone| frame.rigs.find(node.object.id, bone)).map_or(&[][..], |it| it.1);
        let values =
            [&trs.translation.to_array()[..], &trs.rotation.to_array(), &trs.scale.to_array(), weights];
        self.keys.iter_mut().zip(values).for_each(|(keys, value)| keys.push(time, value));
    }

    fn write(self, exporter: &mut Exporter, animation: &mut Animation) {
        let (node, own) = (&exporter.scene.nodes[self.at], exporter.placed[self.at].node);
        let Some(mut first) = self.first else { return };
        if first.scale.abs_diff_eq(Vec3::ONE, 1e-5) {
            first.scale = Vec3::ONE;
        }
        // With no player it stands as the run starts, and a channel that holds still needs no track.
        exporter.out.set_transform(own, first);
        let count = node.render_mesh.as_ref().map_or(0, |render_mesh| render_mesh.morph_weights().len());
        let has_morphs = count > 0
            && exporter.out.node(own).get("mesh").is_some()
            && !super::morphs::is_baked(exporter.scene, node);
        if has_morphs {
            exporter.out.node(own)["weights"] = self.keys[3].values[..count].into();
        }
        let channels = [Channel::Translation, Channel::Rotation, Channel::Scale, Channel::Weights(count)];
        for (keys, channel) in self
            .keys
            .iter()
            .zip(channels)
            .filter(|(keys, it)| keys.moves() && (it.moves_node() || has_morphs))
        {
            keys.write(exporter, animation, own, channel, Interpolation::Linear);
        }
        if self.is_sheared {
            exporter.notes.add(
                "a bone that turns under an uneven scale is sheared, which no track can hold",
                &node.object.name,
            );
        }
    }
}
