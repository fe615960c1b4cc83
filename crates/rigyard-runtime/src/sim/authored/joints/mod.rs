//! The extensions' joints as ours: the plainest kind that matches, and general joints for all that is left.

mod general;
mod simple;
mod spec;

use glam::{Affine3A, Vec3};
use serde_json::Value;

use self::spec::{Axes, Round, Spec};
use super::extensions::{Dialect, item, items, world_axis};
use super::{Reader, bodies};
use rigyard_core::freedoms::TWIST;
use rigyard_core::geometry::{Pose, rigid_part};
use rigyard_core::parts::{
    BallJoint, Body, Hinge, Joint, JointKind, ObjectId, Part, Slider, degrees_from_quat, quat_from_degrees,
};

/// One side of a joint.
#[derive(Clone, Copy)]
struct End {
    /// `None` for the world.
    node: Option<usize>,
    /// The node whose place is the joint's frame on this side.
    frame: usize,
}

pub(super) fn read(reader: &mut Reader, at: usize, dialect: Dialect) {
    let root = &reader.model.file.json["extensions"];
    let extensions = &reader.json(at)["extensions"];
    let own = [&extensions[dialect.bodies()]["joint"], &extensions["OMI_physics_joint"]];
    let Some(joint) = own[..if dialect == Dialect::Omi { 2 } else { 1 }].iter().find(|it| it.is_object())
    else {
        return;
    };
    let mut spec = Spec::new();
    // OMI's older joint is a node of its own that names both bodies.
    let is_older = joint["constraints"].is_array();
    let (nodes, settings) = if is_older {
        for constraint in items(&joint["constraints"]) {
            let listed = item(&root[dialect.joints()]["constraints"], constraint);
            spec.add_limit(listed.unwrap_or(constraint), dialect, true);
        }
        match ["nodeA", "nodeB"].map(|key| reader.placed(&joint[key])) {
            [None, b] => ([b, None], Some(&Value::Null)),
            nodes => (nodes, Some(&Value::Null)),
        }
    } else {
        let lists = [dialect.joints(), dialect.bodies()].map(|name| &root[name]["physicsJoints"]);
        let settings = lists.into_iter().find_map(|list| item(list, &joint["joint"]));
        let other = reader.placed(&joint["connectedNode"]);
        ([Some(at), other], settings.filter(|_| other.is_some()))
    };
    let ([Some(owner), other], Some(settings)) = (nodes, settings) else {
        return reader.note(at, "a joint is left out, as the file lacks its settings or a node of it");
    };
    if other == Some(owner) {
        return reader.note(at, "a joint from a node to itself is left out");
    }
    items(&settings["limits"]).iter().for_each(|limit| spec.add_limit(limit, dialect, false));
    items(&settings["drives"]).iter().for_each(|drive| spec.add_drive(drive));
    spec.notes.drain(..).for_each(|text| reader.note(at, text));
    let connected = End { node: other, frame: other.filter(|_| !is_older).unwrap_or(at) };
    add_all(
        reader,
        [End { node: Some(owner), frame: at }, connected],
        spec,
        joint["enableCollision"] == true,
    );
}

fn pose(model_from_node: Affine3A) -> Pose {
    rigid_part(&model_from_node)
}

fn add_all(reader: &mut Reader, [own, connected]: [End; 2], mut spec: Spec, collide: bool) {
    let offset = pose(reader.model_from(own.frame)).inv_mul(&pose(reader.model_from(connected.frame)));
    let (axes, is_alone) = (spec.sets[0].clone(), spec.sets.len() == 1);
    let plain = match spec.rounds[..] {
        [(Round::Sphere, range)] if axes.is_empty() => {
            simple::tether(&range).inspect(|_| spec.rounds.clear())
        }
        _ => simple::mechanism(&axes, &mut spec.rounds, &offset),
    };
    if plain.is_none()
        && is_alone
        && spec.rounds.is_empty()
        && lock_world_axes(reader, [own, connected], &axes)
    {
        return;
    }
    if simple::starts_apart(&axes, &offset) {
        reader.note(
            own.frame,
            match plain {
                Some(_) => "a joint whose frames start apart holds its bodies as they stand",
                None => "a joint whose frames start apart pulls them together in the first tick",
            },
        );
    }
    // The file has said how these turns are damped, so a body's usual damping would be on top of it.
    if spec.sets.iter().flat_map(|set| &set.drives[TWIST..]).flatten().any(|it| !simple::is_motor(it)) {
        for end in [own.node, connected.node].into_iter().flatten() {
            let Some(body) = bodies::owner(reader, end).filter(|&it| !reader.restored[it]) else { continue };
            bodies::dynamics(reader, body).into_iter().for_each(|it| it.angular_damping = 0.0);
        }
    }
    if let Some(kind) = plain {
        add(reader, [own, connected], kind, collide);
        spec.sets.remove(0);
    } else if axes.is_empty() && !spec.rounds.is_empty() {
        spec.sets.remove(0);
    }
    let ends = if connected.node.is_some() { [connected, own] } else { [own, connected] };
    if connected.node.is_none() {
        spec.reverse();
    }
    for general in general::all(&spec.sets, &spec.rounds, &offset) {
        add(reader, ends, JointKind::General(general), collide);
    }
    if !collide {
        [own.node, connected.node].into_iter().flatten().for_each(|node| make_fixture(reader, node));
    }
}

/// `kind` is in the axes of the near frame.
fn add(reader: &mut Reader, [near, far]: [End; 2], mut kind: JointKind, collide: bool) {
    let Some(owner) = near.node else { return };
    let mut anchor = Vec3::ZERO;
    if owner != near.frame {
        let [frame, own] = [near.frame, owner].map(|it| reader.model_from(it));
        let turn = pose(own).rotation.inverse() * pose(frame).rotation;
        match &mut kind {
            JointKind::Hinge(Hinge { axis, .. })
            | JointKind::Ball(BallJoint { axis, .. })
            | JointKind::Slider(Slider { axis, .. }) => *axis = turn * *axis,
            JointKind::General(it) => it.rotation = degrees_from_quat(turn * quat_from_degrees(it.rotation)),
            JointKind::Fixed | JointKind::Spring(_) | JointKind::Rope(_) => {}
        }
        anchor = own.inverse().transform_point3(frame.translation.into());
    }
    let to = far.node.map(|it| ObjectId(it as u64));
    reader.add(owner, Part::Joint(Joint { kind, to, anchor, collide, ..Joint::default() }));
}

/// To the extensions a collider with no motion is a body too, which a joint stops colliding with.
fn make_fixture(reader: &mut Reader, end: usize) {
    let is_solid =
        |&at: &usize| reader.nodes[at].parts.iter().filter_map(Part::collider).any(|it| !it.trigger);
    let holder = reader
        .lineage(end)
        .find(is_solid)
        .filter(|&it| bodies::owner(reader, end).is_none() && !reader.restored[it]);
    holder.inspect(|&holder| reader.nodes[holder].parts.insert(0, Part::Body(Body::Static)));
}

/// Makes axis locks of a joint to the world that only locks some of the world's axes.
fn lock_world_axes(reader: &mut Reader, ends: [End; 2], axes: &Axes) -> bool {
    let is_plain =
        axes.limits.iter().flatten().all(|range| range.is_lock()) && !axes.is_driven() && !axes.is_empty();
    let moving = ends.map(|end| {
        let body = bodies::owner(reader, end.node?)?;
        (!reader.nodes[body].parts.contains(&Part::Body(Body::Static))).then_some(body)
    });
    let frame = pose(reader.model_from(ends[0].frame));
    let along = Vec3::AXES.map(|axis| world_axis(frame.rotation * axis));
    let ([Some(body), None] | [None, Some(body)], [Some(x), Some(y), Some(z)]) = (moving, along) else {
        return false;
    };
    if !is_plain || !locks_hold_centre(reader, body, ends[usize::from(moving[0].is_none())], axes, &frame) {
        return false;
    }
    let Some(dynamics) = bodies::dynamics(reader, body) else { return false };
    for (own, world) in [x, y, z].into_iter().enumerate() {
        dynamics.lock_position[world] |= axes.is_locked(own);
        dynamics.lock_rotation[world] |= axes.is_locked(TWIST + own);
    }
    true
}

/// A position lock holds the centre of mass. A joint elsewhere is the same only if no open turn moves that against it.
fn locks_hold_centre(reader: &mut Reader, body: usize, end: End, axes: &Axes, frame: &Pose) -> bool {
    let lever = bodies::centre_of_mass(reader, body) - pose(reader.model_from(end.frame)).translation;
    axes.open(TWIST..6).into_iter().all(|turn| {
        let along = Vec3::AXES[turn - TWIST];
        let reach = (frame.rotation.inverse() * lever).reject_from_normalized(along).length();
        reach < 1e-3 || (0..TWIST).all(|axis| !axes.is_locked(axis) || axis == turn - TWIST)
    })
}
