//! The extensions' motions as bodies.

use std::collections::HashMap;

use glam::{Mat3, Quat, Vec3};
use parry3d::mass_properties::MassProperties;
use serde_json::Value;

use super::Reader;
use super::extensions::{Dialect, number, numbers, rotation, vector, world_axis};
use rigyard_core::geometry::{Solid, rigid_part, split_affine};
use rigyard_core::parts::quantity::INERTIA;
use rigyard_core::parts::{
    Body, Dynamics, Inertia, Kinematics, Part, Repeat, Route, Shape, Turn, degrees_from_quat, rounded,
};
use rigyard_core::{combined_mass, mass_of, principal_axes};

/// Ends the name of the kinematic node that an export ties a joint to in place of the world, as some engines
/// want a body at each end. It is read as the world again.
pub const WORLD_ANCHOR: &str = " (world)";
/// A kinematic body keeps its velocity for this many seconds. Longer and its route dwarfs the level.
const COAST_SECONDS: f32 = 600.0;
/// An infinite moment that no lock can stand for is this many times the body's greatest.
const IMMOVABLE: f32 = 1e6;

/// The nearest node at or above this one that has a body.
pub(super) fn owner(reader: &Reader, at: usize) -> Option<usize> {
    reader.lineage(at).find(|&at| reader.nodes[at].parts.iter().any(|part| part.body().is_some()))
}

pub(super) fn dynamics<'a>(reader: &'a mut Reader, at: usize) -> Option<&'a mut Dynamics> {
    reader.nodes[at].parts.iter_mut().find_map(|part| match part {
        Part::Body(Body::Dynamic(dynamics)) => Some(dynamics),
        _ => None,
    })
}

/// Once the colliders are there.
pub(super) fn read(reader: &mut Reader, open: &[usize], dialect: Dialect) {
    let mut centres = HashMap::new();
    for &at in open {
        let extension = &reader.json(at)["extensions"][dialect.bodies()];
        // OMI's older form has the motion's fields in the extension itself.
        let motion = if extension["type"].is_string() { extension } else { &extension["motion"] };
        let is_world = reader.nodes[at].name.ends_with(WORLD_ANCHOR)
            && reader.nodes[at].parts.is_empty()
            && *motion == serde_json::json!({"isKinematic": true});
        if !motion.is_object() || is_world {
            continue;
        }
        let usual = if motion["isKinematic"] == true { "kinematic" } else { "dynamic" };
        let body = match motion["type"].as_str().unwrap_or(usual) {
            "trigger" => continue,
            "static" => Body::Static,
            "kinematic" | "animatable" => kinematic(reader, at, motion),
            "dynamic" | "rigid" => dynamic(reader, at, motion, dialect),
            "character" => {
                reader.note(at, "a body of the type \"character\" becomes a kinematic one");
                kinematic(reader, at, motion)
            }
            other => {
                reader.note(at, format!("a body of the type {other:?} becomes a dynamic one"));
                dynamic(reader, at, motion, dialect)
            }
        };
        let colliders = std::mem::take(&mut reader.nodes[at].parts);
        reader.add(at, Part::Body(body));
        reader.nodes[at].parts.extend(colliders);
        centres
            .extend(vector(&motion["centerOfMass"]).map(|centre| (at, (centre, MassProperties::default()))));
    }
    if centres.is_empty() {
        return;
    }
    for at in 0..reader.nodes.len() {
        if let Some((body, (_, sum))) = owner(reader, at).and_then(|it| Some((it, centres.get_mut(&it)?))) {
            *sum = combined_mass(*sum, shapes_mass(reader, at, body));
        }
    }
    // Ours is measured from where the shapes put it.
    for (at, (centre, sum)) in centres {
        let wanted = split_affine(&reader.model_from(at)).1 * centre;
        let offset = rounded(wanted - if sum.mass().is_normal() { sum.local_com } else { Vec3::ZERO }, 1e5);
        if offset.abs().cmplt(Vec3::splat(rigyard_core::parts::quantity::POSITION.max)).all() {
            dynamics(reader, at).into_iter().for_each(|dynamics| dynamics.centre_of_mass = offset);
        }
    }
}

/// A dynamic body's, in the model.
pub(super) fn centre_of_mass(reader: &mut Reader, body: usize) -> Vec3 {
    let own = (0..reader.nodes.len()).filter(|&at| owner(reader, at) == Some(body));
    let sum =
        own.fold(MassProperties::default(), |sum, at| combined_mass(sum, shapes_mass(reader, at, body)));
    let shift = dynamics(reader, body).map_or(Vec3::ZERO, |it| it.centre_of_mass);
    rigid_part(&reader.model_from(body))
        * (shift + if sum.mass().is_normal() { sum.local_com } else { Vec3::ZERO })
}

/// Of a node's solid colliders, in the axes of a body.
fn shapes_mass(reader: &Reader, at: usize, body: usize) -> MassProperties {
    let (node, body_pose) = (&reader.nodes[at], rigid_part(&reader.model_from(body)));
    let mut sum = MassProperties::default();
    for collider in node.parts.iter().filter_map(Part::collider).filter(|collider| !collider.trigger) {
        let (pose, stretch) = split_affine(&(reader.model_from(at) * collider.object_from_shape()));
        let mesh = node.triangles.clone().or_else(|| Some(node.render_mesh.as_ref()?.whole.clone()));
        let mesh =
            mesh.filter(|_| collider.shape == Shape::Mesh).map(|mesh| Solid::Triangles { mesh, stretch });
        for shape in collider.shape.solids(stretch).iter().chain(&mesh).filter_map(Solid::shape) {
            let own = mass_of(&shape, Dynamics::default().density).transform_by(&body_pose.inv_mul(&pose));
            sum = combined_mass(sum, own);
        }
    }
    sum
}

fn velocities(motion: &Value) -> [Vec3; 2] {
    ["linearVelocity", "angularVelocity"].map(|key| vector(&motion[key]).unwrap_or_default())
}

fn kinematic(reader: &mut Reader, at: usize, motion: &Value) -> Body {
    let [linear, angular] = velocities(motion);
    let route = (linear != Vec3::ZERO).then(|| {
        reader.note(
            at,
            format!("a kinematic body's velocity becomes a route that ends after {COAST_SECONDS} s"),
        );
        let waypoints = vec![linear * COAST_SECONDS];
        Route { waypoints, speed: linear.length(), wait: 0.0, repeat: Repeat::Once, ease: false }
    });
    let turn = angular.try_normalize().map(|axis| Turn {
        axis,
        speed: angular.length().to_degrees(),
        swing: None,
        once: false,
    });
    Body::Kinematic(Kinematics { route, turn, parked: false })
}

fn dynamic(reader: &mut Reader, at: usize, motion: &Value, dialect: Dialect) -> Body {
    let turn = rigid_part(&reader.model_from(at)).rotation;
    let [linear, angular] = velocities(motion);
    let mut dynamics = Dynamics {
        mass: number(&motion["mass"]).or((dialect == Dialect::Omi).then_some(1.0)),
        gravity_factor: number(&motion["gravityFactor"]).unwrap_or(1.0),
        velocity: rounded(turn * linear, 1e6),
        spin: rounded((turn * angular).map(f32::to_degrees), 1e4),
        ..Dynamics::default()
    };
    if dynamics.mass.take_if(|mass| *mass == 0.0).is_some() {
        reader.note(at, "an infinite mass becomes a lock on the body's position");
        dynamics.lock_position = [true; 3];
    }
    let tensor = numbers(&motion["inertiaTensor"]).map(|it| Mat3::from_cols_array(&it));
    let principal = tensor
        .filter(|it| it.is_finite() && it.determinant() > 0.0)
        .map(|tensor| principal_axes(tensor.as_dmat3()));
    let diagonal = vector(&motion["inertiaDiagonal"]).map(|it| (it, rotation(&motion["inertiaOrientation"])));
    match diagonal.or(principal) {
        None => {}
        Some((Vec3::ZERO, _)) if dialect == Dialect::Omi => {}
        Some((moments, _)) if dialect == Dialect::Omi && moments.min_element() <= 0.0 => {
            reader.note(at, "an inertia that is only partly given is worked out from the shapes");
        }
        Some((Vec3::ZERO, _)) => dynamics.lock_rotation = [true; 3],
        Some((moments, axes)) => set_inertia(&mut dynamics, moments, axes, turn),
    }
    Body::Dynamic(dynamics)
}

/// A moment of zero is an infinite one.
fn set_inertia(dynamics: &mut Dynamics, mut moments: Vec3, axes: Quat, turn: Quat) {
    let greatest = moments.max_element();
    for axis in 0..3 {
        if moments[axis] == 0.0 {
            let locked = world_axis(turn * axes * Vec3::AXES[axis]);
            locked.inspect(|&locked| dynamics.lock_rotation[locked] = true);
            moments[axis] = if locked.is_some() { greatest } else { (greatest * IMMOVABLE).min(INERTIA.max) };
        }
    }
    dynamics.inertia = Some(Inertia { moments, rotation: degrees_from_quat(axes) });
}
