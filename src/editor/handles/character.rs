//! Handles on a character's size, step height and waypoints. Its feet stay where they are.

use glam::Vec3;

use super::points::{unscaled, waypoints};
use super::{DragConstraint, Handle, Owner};
use crate::parts::field::Value;
use crate::parts::quantity::{STATURE, STEP_HEIGHT};
use crate::parts::{Character, CharacterShape};
use crate::sim::SceneNode;

pub(crate) fn of_character(node: &SceneNode, owner: Owner, character: &Character) -> Vec<Handle> {
    let (space, half) = (unscaled(node), character.shape.half_size());
    // Sets a field to the distance that the handle is dragged along `out` from `base`.
    let slider = |base: Vec3, out: Vec3, length: f32, label, set: fn(f32) -> (&'static str, Value)| {
        let (base, out) = (space.transform_point3(base), space.transform_vector3(out));
        let range = if label == "step" { STEP_HEIGHT } else { STATURE };
        Handle::new(base + out * length, DragConstraint::Line(out), label, move |drag| {
            let length = drag.metres((drag.to - base).dot(out)).clamp(range.min, range.max);
            let (path, value) = set(length);
            (owner.set_field(path, value), format!("{length} m"))
        })
    };
    let (centre, sole) = (character.centre(), Vec3::Y * character.skin);
    let radius = |out: Vec3| {
        let set: fn(f32) -> _ = match (&character.shape, out.x != 0.0) {
            (CharacterShape::Ellipsoid(_), true) => {
                |length| ("character.shape.radii", Value::Component(0, length))
            }
            (CharacterShape::Ellipsoid(_), false) => {
                |length| ("character.shape.radii", Value::Component(2, length))
            }
            _ => |length| ("character.shape.radius", Value::Number(length)),
        };
        slider(centre, out, half.dot(out.abs()), "radius", set)
    };
    let mut handles = Vec::from([Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(radius));
    let set: fn(f32) -> _ = match character.shape {
        CharacterShape::Capsule(_) => |height| ("character.shape.height", Value::Number(height)),
        CharacterShape::Sphere(_) => |height| ("character.shape.radius", Value::Number(height * 0.5)),
        CharacterShape::Ellipsoid(_) => |height| ("character.shape.radii", Value::Component(1, height * 0.5)),
    };
    handles.push(slider(sole, Vec3::Y, half.y * 2.0, "height", set));
    let toe = Vec3::Z * half.z * Handle::STEP_RING;
    handles
        .push(slider(toe, Vec3::Y, character.step, "step", |step| ("character.step", Value::Number(step))));
    if let Some(route) = &character.route {
        handles.extend(waypoints(
            node,
            &route.waypoints,
            DragConstraint::Plane(Vec3::Y),
            owner,
            "character.route.waypoints",
        ));
    }
    handles
}

impl Handle {
    /// The ring that shows a character's step height is this many times as wide as the character.
    pub(crate) const STEP_RING: f32 = 1.35;
}
