//! Points the camera at things.

use glam::Vec3;

use super::{Camera, Editor, Intent, Staging};
use crate::geometry::Bounds;
use crate::parts::ObjectId;
use crate::physics::Event;

/// An event is framed with at least this many metres round it.
const EVENT_ROOM: f32 = 1.0;

/// The least that an object counts for as detail.
const BOX_TRIANGLES: usize = 12;
/// The largest objects are a backdrop if they have less than this share of the triangles, and the rest spans less
/// than the second share of the whole.
const BACKDROP_DETAIL: f32 = 0.05;
const DETAIL_SPAN: f32 = 0.25;

/// The boxes of all but a vast and plain ground or sky. Each is given with its triangles.
fn without_backdrops(mut all: Vec<(Bounds, usize)>) -> Vec<Bounds> {
    all.sort_by(|a, b| a.0.size().length_squared().total_cmp(&b.0.size().length_squared()));
    let (whole, total) =
        (all.iter().map(|it| it.0).collect::<Bounds>(), all.iter().map(|it| it.1).sum::<usize>());
    let (mut span, mut triangles, mut kept) = (Bounds::EMPTY, 0, all.len());
    for (count, &(bounds, weight)) in (1..).zip(&all) {
        (span, triangles) = (span.union(bounds), triangles + weight);
        if (total - triangles) as f32 <= total as f32 * BACKDROP_DETAIL
            && span.size().length() < whole.size().length() * DETAIL_SPAN
        {
            kept = count;
        }
    }
    all[..kept].iter().map(|it| it.0).collect()
}

impl Editor {
    pub(super) fn frame(&mut self, objects: &[ObjectId]) {
        let staging = self.staging();
        let present: Vec<_> = objects.iter().copied().filter(|&id| staging.has(id)).collect();
        if let (Some(&absent), []) = (objects.first(), &present[..]) {
            return self.tell(format!("{:?} is not in the world at this tick", self.scene().name(absent)));
        }
        let bounds = staging.bounds_under(&present);
        // With some of its surroundings.
        let room = Vec3::splat((bounds.size().max_element() * 0.3).max(0.4));
        self.frame_boxes(&[Bounds { min: bounds.min - room, max: bounds.max + room }]);
    }

    pub(super) fn show_event(&mut self, Event { tick, a, b, .. }: Event) {
        self.pause_at(tick);
        self.apply(Intent::Select(vec![a, b]));
        // The run has yet to get there, but its recording has.
        let then =
            Staging { frame: self.run().and_then(|run| run.recording.frame_near(tick)), ..self.staging() };
        // The other object may be the whole floor.
        let boxes = [a, b].into_iter().filter_map(|object| then.bounds_under(&[object]).non_empty());
        if let Some(bounds) = boxes.min_by(|a, b| a.size().length().total_cmp(&b.size().length())) {
            self.frame_boxes(&[bounds.grown(bounds.size().max_element().max(EVENT_ROOM))]);
        }
    }

    /// Where a section plane is first put: through the selection, or else through the level's detail.
    pub(crate) fn section_start(&self) -> Vec3 {
        let selected = self.staging().bounds_under(self.selection()).non_empty();
        selected.or(self.section_range()).map_or(Vec3::ZERO, Bounds::centre)
    }

    /// How far its slider goes. A vast ground would leave the slider too coarse for the rest.
    pub(crate) fn section_range(&self) -> Option<Bounds> {
        let whole = self.level_bounds().non_empty()?;
        let is_small =
            |it: &Bounds| whole.contains(*it) && it.size().length() < whole.size().length() * DETAIL_SPAN;
        Some(self.open.level.detail.filter(is_small).unwrap_or(whole))
    }

    pub(super) fn frame_all(&mut self) {
        let staging = self.staging();
        let shown = staging.scene.nodes.iter().filter(|node| staging.shows(node));
        let weighed = shown.filter_map(|node| {
            let bounds = if node.object.id.is_spawned() { staging.bounds(node) } else { node.bounds };
            Some((bounds.non_empty()?, node.art().map_or(0, |mesh| mesh.triangles.len()).max(BOX_TRIANGLES)))
        });
        let boxes = without_backdrops(weighed.collect());
        self.open.level.detail = boxes.iter().copied().collect::<Bounds>().non_empty();
        self.frame_boxes(&boxes);
        self.open.framed = Some(self.open.camera);
    }

    /// Frames everything from the corner that sees the most floor, as many levels are open on one side.
    pub(super) fn face_the_floor(&mut self) {
        const RAYS_ACROSS: u32 = 14;
        let mut best = (0.0, Camera::default().yaw);
        for (quarter, preference) in [(0.0, 1.25), (-1.0, 1.0), (1.0, 1.0), (2.0, 1.0)] {
            self.open.camera.yaw = Camera::default().yaw + quarter * std::f32::consts::FRAC_PI_2;
            self.frame_all();
            let lens = self.lens();
            let points =
                (0..RAYS_ACROSS.pow(2)).map(|at| glam::uvec2(at % RAYS_ACROSS, at / RAYS_ACROSS).as_vec2());
            let rays = points.map(|at| lens.ray((at + 0.5) / RAYS_ACROSS as f32 * lens.size));
            let hits = rays
                .filter_map(|ray| self.pick_among(ray, |node| node.bone.is_none() && node.skin.is_empty()));
            let score = hits.filter(|hit| hit.normal.y > 0.7).count() as f32 * preference;
            if score > best.0 {
                best = (score, self.open.camera.yaw);
            }
        }
        self.open.camera.yaw = best.1;
        self.frame_all();
    }

    pub(super) fn frame_boxes(&mut self, boxes: &[Bounds]) {
        self.open.follower = self.open.follower.filter(|_| self.open.driving);
        self.open.camera = self.open.camera.framing(boxes, self.viewport_size.x / self.viewport_size.y);
    }
}
