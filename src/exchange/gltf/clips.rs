//! Animations: each instance's own copy of its model's clips.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec4;
use serde_json::{Value, json};

use super::Exporter;
use super::writer::{Usage, Writer};
use crate::geometry::{Channel, Interpolation};
use crate::parts::{ClipName, ObjectId};
use crate::project::Look;

/// What each clip of each instance is called in the file.
pub(crate) type ClipNames = HashMap<(ObjectId, Arc<str>), ClipName>;

#[derive(Default)]
pub(crate) struct Animation {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Animation {
    pub(crate) fn tracks(&self) -> usize {
        self.channels.len()
    }

    pub(crate) fn add(
        &mut self,
        out: &mut Writer,
        node: usize,
        channel: Channel,
        keys: (Interpolation, &[f32], &[f32]),
    ) {
        let (interpolation, mut times, mut values) = (keys.0, keys.1.to_vec(), keys.2.to_vec());
        // glTF wants times that rise from zero, and whole rotations.
        let mut least = 0.0_f32;
        for time in &mut times {
            *time = time.max(least);
            least = time.next_up();
        }
        if channel == Channel::Rotation && interpolation != Interpolation::Cubic {
            for key in values.as_chunks_mut().0.iter_mut().filter(|key| !Vec4::from(**key).is_normalized()) {
                *key = Vec4::from(*key).normalize_or(Vec4::W).into();
            }
        }
        let (path, width) = match channel {
            Channel::Translation => ("translation", 3),
            Channel::Rotation => ("rotation", 4),
            Channel::Scale => ("scale", 3),
            Channel::Weights(_) => ("weights", 1),
        };
        let interpolation = match interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        let (input, output) = (out.floats(&times, 1, Usage::Times), out.floats(&values, width, Usage::Other));
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }

    /// One with no tracks is left out.
    pub(crate) fn finish(self, out: &mut Writer, name: &str) {
        if !self.channels.is_empty() {
            out.push(
                &["animations"],
                json!({"name": name, "channels": self.channels, "samplers": self.samplers}),
            );
        }
    }
}

pub(crate) fn copy(exporter: &mut Exporter) -> ClipNames {
    let scene = exporter.scene;
    let origins = scene.nodes.iter().enumerate().filter_map(|(at, node)| Some((node.origin.as_ref()?, at)));
    let nodes: HashMap<_, _> = origins.map(|(origin, at)| ((origin.instance, origin.index), at)).collect();
    let (mut names, mut taken) = (ClipNames::new(), HashSet::new());
    for instance in
        scene.nodes.iter().map(|node| &node.object).filter(|it| matches!(it.look, Some(Look::Model { .. })))
    {
        for clip in scene.model_of(instance.id).iter().flat_map(|model| &model.clips) {
            let mut animation = Animation::default();
            for track in clip.tracks() {
                let Some(&at) = nodes.get(&(instance.id, track.node)) else { continue };
                let node = exporter.placed[at].node;
                let has_morphs =
                    !scene.nodes[at].render_mesh.as_ref().is_none_or(|it| it.morph_weights().is_empty());
                if track.channel().moves_node()
                    || (has_morphs && exporter.out.node(node).get("mesh").is_some())
                {
                    animation.add(&mut exporter.out, node, track.channel(), track.keys());
                }
            }
            let owned = format!("{} ({})", clip.name, instance.name);
            let numbered = (2..).map(|number| format!("{owned} {number}"));
            let mut free = [clip.name.to_string(), owned.clone()].into_iter().chain(numbered);
            let name = free.find(|name| taken.insert(name.clone())).unwrap_or_default();
            animation.finish(&mut exporter.out, &name);
            names.insert((instance.id, clip.name.clone()), name.as_str().into());
        }
    }
    names
}
