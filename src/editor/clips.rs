//! The clips and poses that takes give one model, laid out in time.

use super::Editor;
use crate::analysis::copies::Copies;
use crate::parts::{ClipName, Input, ObjectId, PlayClip, StopClip, Take, Tick};
use crate::physics::SkeletonDef;
use crate::sim::Scene;

/// The stretch for which one `PlayClip`, `StopClip` or `Pose` take is the newest that its model was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipSpan {
    /// By its place in the project.
    pub take: usize,
    pub start: Tick,
    /// How many ticks its cross-fade takes, which may be more than it lasts.
    pub fade: f32,
    /// The next one's start, or the model's despawn. `None` if it lasts for ever.
    pub end: Option<Tick>,
}

/// In the order in which they act.
pub fn clip_spans(scene: &Scene, model: ObjectId) -> Vec<ClipSpan> {
    let gone = model.is_spawned().then(|| Copies::of(&scene.project).get(model)?.despawned).flatten();
    let span = |(index, take): (usize, &Take)| {
        let seconds = match &take.input {
            Input::PlayClip(PlayClip { fade, .. }) | Input::StopClip(StopClip { fade }) => *fade,
            Input::Pose(_) => 0.0,
            _ => return None,
        };
        let (start, fade) = (take.start, seconds * scene.def.settings.tick_rate as f32);
        Some(ClipSpan { take: index, start, fade, end: gone.map(|tick| tick.max(start)) })
    };
    let own = scene.project.takes.iter().enumerate().filter(|(_, take)| take.object == model);
    let mut spans: Vec<_> = own.filter_map(span).collect();
    spans.sort_by_key(|span| span.start);
    for at in 1..spans.len() {
        let next = spans[at].start;
        spans[at - 1].end = Some(spans[at - 1].end.map_or(next, |end| end.min(next)));
    }
    spans
}

/// A take that plays each of a model's clips, and one that stops them.
pub(crate) fn clip_offers(skeleton: &SkeletonDef, start: Tick) -> impl Iterator<Item = Take> {
    let clips = skeleton.clips.iter().map(|clip| ClipName(clip.name.clone()));
    let plays = clips.map(|clip| Input::PlayClip(PlayClip { clip, ..PlayClip::default() }));
    let inputs = plays.chain([Input::StopClip(StopClip::default())]);
    inputs.map(move |input| Take { object: skeleton.object, start, input })
}

impl Editor {
    /// The model that the one selected object is, is a node of, or wears.
    pub(crate) fn selected_skeleton(&self) -> Option<&SkeletonDef> {
        let node = self.sole_selection()?;
        self.scene().skeleton_under(node.origin.as_ref().map_or(node.object.id, |origin| origin.instance))
    }
}
