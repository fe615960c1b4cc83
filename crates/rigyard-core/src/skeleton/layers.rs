//! Cross-fades between the clips and poses that commands give a skeleton.

use super::playhead::smoothstep;
use super::playing::{Playing, clip_time};
use super::pose::LocalPose;
use crate::geometry::{Trs, unit_rotation};
use crate::parts::{PlayClip, Tick};
use crate::{Posability, RigsDef, SkeletonDef};

/// With more fades under way than this, the oldest is cut short.
const MAX_LAYERS: usize = 8;

/// Each layer fades in over all those before it, which keep playing until it hides them. So a fade can be
/// interrupted by another without a jump.
#[derive(Clone, Default)]
pub(super) struct LayerStack {
    layers: Vec<Layer>,
    /// The last pose that was handed in, with a transform for each of the skeleton's bones.
    handed: Vec<Trs>,
}

#[derive(Clone)]
struct Layer {
    source: Source,
    age: Tick,
    fade_seconds: f32,
}

#[derive(Clone)]
enum Source {
    /// What its animators play, or else its rest pose.
    Own,
    Clip(usize, PlayClip),
    Handed,
}

/// Working memory. It holds nothing between skeletons.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    own: LocalPose,
    pub layer: LocalPose,
}

impl Layer {
    fn weight(&self, tick_rate: u32) -> f32 {
        smoothstep((self.age as f32 / (self.fade_seconds * tick_rate as f32).max(1.0)).min(1.0))
    }
}

impl LayerStack {
    pub(super) fn play(&mut self, def: &SkeletonDef, settings: &PlayClip) {
        if let Some(clip) = def.clip_named(&settings.clip) {
            self.push(Source::Clip(clip, settings.clone()), settings.fade);
        }
    }

    pub(super) fn stop(&mut self, fade_seconds: f32) {
        self.push(Source::Own, fade_seconds);
    }

    /// A pose for another number of bones is passed over.
    pub(super) fn hand(&mut self, def: &SkeletonDef, pose: &[Trs]) {
        if pose.len() != def.bones().count() {
            return;
        }
        self.handed.clear();
        self.handed.extend(pose.iter().map(|bone| Trs { rotation: unit_rotation(bone.rotation), ..*bone }));
        self.push(Source::Handed, 0.0);
    }

    fn push(&mut self, source: Source, fade_seconds: f32) {
        if self.layers.len() == MAX_LAYERS {
            self.layers.remove(0);
            self.layers[0].fade_seconds = 0.0;
        }
        self.layers.push(Layer { source, age: 0, fade_seconds });
    }

    pub(super) fn advance(&mut self, tick_rate: u32) {
        self.layers.iter_mut().for_each(|layer| layer.age += 1);
        if let Some(whole) = self.layers.iter().rposition(|layer| layer.weight(tick_rate) >= 1.0) {
            self.layers.drain(..whole + usize::from(matches!(self.layers[whole].source, Source::Own)));
        }
    }

    /// Whether the newest layer is a command's clip or pose, and not the animator's own.
    pub(super) fn overrules(&self) -> bool {
        self.layers.last().is_some_and(|layer| !matches!(layer.source, Source::Own))
    }

    /// The newest layer, if it is a clip.
    pub(super) fn leading<'a>(&self, def: &'a SkeletonDef, tick_rate: u32) -> Option<Playing<'a>> {
        let Layer { source: Source::Clip(clip, it), age, .. } = self.layers.last()? else { return None };
        let played = f64::from(*age) / f64::from(tick_rate);
        Some(Playing::new(&def.clips[*clip], it.start, it.speed, it.repeat, played, 1.0))
    }

    /// Blends the layers over the skeleton's bones in `pose`, which are as its animators left them.
    pub(super) fn sample(
        &self,
        def: &SkeletonDef,
        rigs: &RigsDef,
        tick_rate: u32,
        pose: &mut LocalPose,
        scratch: &mut Scratch,
    ) {
        if self.layers.is_empty() {
            return;
        }
        let Scratch { own, layer: sampled } = scratch;
        own.grow(rigs);
        sampled.grow(rigs);
        def.bones().for_each(|(bone, _)| own.blend_toward(pose, rigs, bone, 1.0));
        for layer in &self.layers {
            def.bones().for_each(|(bone, _)| sampled.blend_toward(own, rigs, bone, 1.0));
            match &layer.source {
                Source::Own => {}
                Source::Clip(clip, settings) => {
                    sample_clip(
                        def,
                        rigs,
                        *clip,
                        settings,
                        f64::from(layer.age) / f64::from(tick_rate),
                        sampled,
                    );
                }
                Source::Handed => {
                    let posable = def
                        .bones()
                        .zip(&self.handed)
                        .filter(|((_, node), _)| node.posability == Posability::Posable);
                    posable.for_each(|((bone, _), &local)| sampled.bones[bone.0] = local);
                }
            }
            let weight = layer.weight(tick_rate);
            def.bones().for_each(|(bone, _)| pose.blend_toward(sampled, rigs, bone, weight));
        }
    }
}

fn sample_clip(
    def: &SkeletonDef,
    rigs: &RigsDef,
    clip: usize,
    settings: &PlayClip,
    played: f64,
    pose: &mut LocalPose,
) {
    let clip = &def.clips[clip];
    let seconds = clip_time(clip.duration, settings.start, settings.speed, settings.repeat, played);
    def.bones().for_each(|(bone, _)| pose.reset(rigs, bone));
    for track in clip.tracks() {
        let node = def.nodes[track.node]
            .filter(|node| node.posability == Posability::Posable || !track.channel().moves_node());
        if let Some(bone) = node.and_then(|node| node.bone) {
            track.apply(
                seconds,
                &mut pose.bones[bone.0],
                &mut pose.weights[rigs.bones[bone.0].weights.clone()],
            );
        }
    }
}
