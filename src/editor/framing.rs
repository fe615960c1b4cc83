//! Points the camera at things.

use glam::Vec3;

use super::{Camera, Editor};
use crate::geometry::Bounds;
use crate::parts::ObjectId;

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

    pub(super) fn frame_all(&mut self) {
        let staging = self.staging();
        let shown = staging.scene.nodes.iter().filter(|node| staging.shows(node));
        let boxes =
            shown.map(|node| if node.object.id.is_spawned() { staging.bounds(node) } else { node.bounds });
        self.frame_boxes(&boxes.collect::<Vec<_>>());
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
