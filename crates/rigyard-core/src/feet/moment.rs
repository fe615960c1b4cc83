//! What all the feet of a rig know in one tick.

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};

use super::ground::turn;
use super::place::flat;
use crate::def::feet::Track;
use crate::parts::Feet;

pub(super) struct Moment<'a> {
    pub settings: &'a Feet,
    /// The length of a leg, in metres.
    pub size: f32,
    /// The highest rise that a foot steps onto, in metres.
    pub step: f32,
    pub dt: f32,
    /// The stance's origin and heading.
    pub origin: Vec3,
    pub yaw: f32,
    /// How far the stance turned over its floor in this tick, in radians.
    pub turned: f32,
    /// Over the ground, smoothed, in m/s along X and Z.
    pub velocity: Vec2,
    pub is_biped: bool,
    pub is_airborne: bool,
    pub beat: Option<Beat>,
}

/// Where the leading clip is. Its times are in the samples of its contacts.
#[derive(Clone, Copy)]
pub(super) struct Beat {
    pub time: f32,
    /// 1, or -1 if it plays backward.
    pub direction: f32,
    /// How much of it played in this tick.
    pub played: f32,
    /// How much of it plays in a second, smoothed as the velocity is. Above 0.
    pub rate: f32,
    pub loops: bool,
}

/// A leg's part of the leading clip.
pub(super) type Schedule<'a> = Option<(&'a Track, Beat)>;

impl Moment<'_> {
    /// From the stance's X and Z to the world's.
    pub(super) fn axes(&self) -> Mat2 {
        turn(self.yaw)
    }

    /// A point of the stance in the world, seen from above.
    pub(super) fn spot(&self, point: Vec3) -> Vec2 {
        self.origin.xz() + self.axes() * point.xz()
    }

    pub(super) fn stretch(&self) -> f32 {
        self.settings.stretch * self.size
    }

    pub(super) fn margin(&self) -> f32 {
        self.settings.edge_margin * self.size
    }

    pub(super) fn search(&self) -> f32 {
        self.settings.search * self.size
    }

    /// Whether the rig could have a foot on a point. A character stands on slopes of about 45° at most.
    pub(super) fn could_stand_on(&self, point: Vec3) -> bool {
        let away = point - self.origin;
        away.y.abs() <= self.step + self.size * 0.5 + flat(away.xz()).length()
    }
}
