//! Steers a character through its waypoints.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::geometry::Pose;
use crate::parts::{Patrol, Repeat, Tick, WorldSettings};

/// A waypoint this near, in metres, is reached. Too low and a character on a conveyor never arrives.
const ARRIVAL: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PatrolProgress {
    /// How many stops it has left behind.
    pub reached: u32,
    /// How long it has stood at the next one.
    pub waited: Tick,
}

impl PatrolProgress {
    /// The direction for this tick. `start` is the character's pose at tick 0, and `speed` its full speed.
    pub(super) fn steer(
        &mut self,
        patrol: &Patrol,
        start: &Pose,
        feet: DVec3,
        speed: f32,
        world: &WorldSettings,
    ) -> Vec2 {
        let way_to =
            |stop: Vec3| (start.translation.as_dvec3() - feet).as_vec3().xz() + (start.rotation * stop).xz();
        let Some(mut way) = stop(patrol, self.reached).map(way_to) else { return Vec2::ZERO };
        if self.waited > 0 || way.length() <= ARRIVAL {
            if self.waited < (patrol.wait * world.tick_rate as f32).round() as Tick {
                self.waited += 1;
                return Vec2::ZERO;
            }
            *self = Self { reached: self.reached.wrapping_add(1), waited: 0 };
            way = stop(patrol, self.reached).map_or(Vec2::ZERO, way_to);
        }
        let reach = speed * world.dt();
        if reach > 0.0 { way.clamp_length_max(reach * patrol.pace) / reach } else { Vec2::ZERO }
    }
}

/// The stop that comes after `reached` others.
fn stop(patrol: &Patrol, reached: u32) -> Option<Vec3> {
    let (count, next) = (patrol.waypoints.len(), reached as usize + 1);
    // The start is place 0, and the waypoints follow it.
    let place = match patrol.repeat {
        _ if count == 0 => return None,
        Repeat::Once => next,
        Repeat::Loop => next % (count + 1),
        Repeat::BackAndForth => count - (next % (2 * count)).abs_diff(count),
    };
    place.checked_sub(1).map_or(Some(Vec3::ZERO), |index| patrol.waypoints.get(index).copied())
}
