//! Measures what has stopped a walker's body, to name the setting that would let it go on.

use glam::Vec3;

use super::ground::Ground;
use super::report::Hindrance;
use super::report::Remedy;
use super::state::{GaitState, STOPPED_FRACTION};
use crate::def::WalkerDef;
use crate::geometry::PortableMath;

/// No ledge or drop of more than this many leg reaches is worth a setting.
const MAX_LEDGE: f32 = 1.2;
/// Ground whose normal has less height than this is a wall, and no slope.
const WALL_NORMAL: f32 = 0.25;
/// The ground ahead is followed by this many rays.
const RAYS: u8 = 48;

impl GaitState {
    /// `None` while it goes on, and for a stop that is not the body's or that no setting would end.
    pub(super) fn find_remedy(&self, def: &WalkerDef, ground: &Ground) -> Option<Remedy> {
        let limits = [self.input_limits.tightest_limit, self.input_limits.wall_limit];
        let stop = limits.into_iter().flatten().find(|limit| limit.0 < STOPPED_FRACTION).map(|limit| limit.1);
        if !self.is_blocked() && stop.is_none() {
            return None;
        }
        let (character, origin) = (&def.character, self.character_pose.translation);
        let ahead = self.input_limits.requested.try_normalize()?;
        let heading = self.character_pose.inverse_transform_vector(ahead);
        let shape = (character.shape.half_size() * heading).length() + character.skin;
        let feet = def.legs.iter().map(|leg| leg.spot.dot(heading)).fold(shape, f32::max);
        let (far, most) = (feet + def.settings.step_length * 1.5, def.size() * MAX_LEDGE);
        let (mut height, spacing) = (origin.y, far / f32::from(RAYS));
        for nth in 1..=RAYS {
            let over = (origin + ahead * spacing * f32::from(nth)).with_y(height + most);
            let hit = ground.ray(over, Vec3::NEG_Y, most * 2.0).filter(|hit| hit.distance > 0.0)?;
            // A ray that starts inside a wall of triangles finds the floor there.
            let clear = (over - ahead * spacing).with_y(hit.point.y.max(height) + def.size() * 0.02);
            if ground.ray(clear, ahead, spacing).is_some() {
                return None;
            }
            let (rise, slope) = (hit.point.y - height, hit.normal.y.portable_acos().to_degrees());
            match () {
                () if slope > character.slope_limit && hit.normal.y > WALL_NORMAL => {
                    return Some(Remedy::SlopeLimit(slope));
                }
                () if rise > character.step => return Some(Remedy::Step(rise)),
                () if -rise > character.step.max(character.snap) => return Some(Remedy::Snap(-rise)),
                () => height = hit.point.y,
            }
        }
        let is_body = matches!(stop, None | Some(Hindrance::Wall(_))) && self.blocking_collider.is_some();
        is_body.then_some(Remedy::Shape)
    }
}
