//! Takes settings from one bone's axes to another's: its mirror image, or the same role in another skeleton.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::geometry::{rigid_part, split_affine};
use crate::parts::field::{Section, Slot};
use crate::parts::*;
use crate::sim::{SceneNode, mirror};

/// The axes that an object's settings are in, at rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoneSpace {
    /// From its own units to the world's axes, in metres.
    scaled: Mat3,
    /// Its parent's, without their scale.
    parent: Quat,
}

impl BoneSpace {
    pub fn of(node: &SceneNode) -> Self {
        Self {
            scaled: node.world_from_object.matrix3.into(),
            parent: rigid_part(&node.world_from_parent).rotation,
        }
    }

    /// Without its scale: as a body has them, and as a limb does, which keeps a mirror.
    fn axes(&self) -> [Mat3; 2] {
        let (pose, stretch) = split_affine(&glam::Affine3A::from_mat3(self.scaled));
        let rigid = Mat3::from_quat(pose.rotation);
        [rigid, rigid * Mat3::from_diagonal(mirror(&stretch))]
    }

    /// How many metres one of its units is.
    fn unit(&self) -> f32 {
        self.scaled.determinant().abs().cbrt()
    }
}

/// Each matrix goes from the first bone's axes to the second's.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    /// For the directions of bodies and joints.
    rigid: Mat3,
    /// For the directions of limbs.
    axes: Mat3,
    /// For points in the bone's own units.
    units: Mat3,
    /// For points in metres.
    metres: Mat3,
    /// For points in the axes of the bone's parent.
    parent: Mat3,
    /// How much thicker the second bone is, in metres and in own units.
    girth: f32,
    unit_girth: f32,
}

impl Transfer {
    /// `turn` is a rotation or a reflection in the world.
    pub fn rigid(from: BoneSpace, to: BoneSpace, turn: Mat3) -> Self {
        Self::between(from, to, turn, turn, 1.0)
    }

    /// `stretched` is `turn` with the change of proportions, of which `girth` is the part across the bone.
    pub fn between(from: BoneSpace, to: BoneSpace, turn: Mat3, stretched: Mat3, girth: f32) -> Self {
        let ([from_rigid, from_axes], [to_rigid, to_axes]) = (from.axes(), to.axes());
        Self {
            rigid: to_rigid.transpose() * turn * from_rigid,
            axes: to_axes.transpose() * turn * from_axes,
            units: to.scaled.inverse() * stretched * from.scaled,
            metres: to_axes.transpose() * stretched * from_axes,
            parent: Mat3::from_quat(to.parent.inverse()) * stretched * Mat3::from_quat(from.parent),
            girth,
            unit_girth: girth * from.unit() / to.unit(),
        }
    }

    fn point(&self, point: Vec3) -> Vec3 {
        tidy(self.units * point)
    }

    fn direction(&self, direction: Vec3) -> Vec3 {
        tidy(self.rigid * direction)
    }

    /// Of a turn: a reflection reverses it.
    fn axis(&self, axis: Vec3) -> Vec3 {
        self.direction(axis * self.handedness())
    }

    fn handedness(&self) -> f32 {
        self.rigid.determinant().signum()
    }

    /// A reflected frame is made right-handed again by reversing its Z.
    fn frame(turn: Mat3, degrees: Vec3) -> Vec3 {
        let flip = Mat3::from_diagonal(Vec3::new(1.0, 1.0, turn.determinant().signum()));
        degrees_from_quat(Quat::from_mat3(&(turn * Mat3::from_quat(quat_from_degrees(degrees)) * flip)))
    }
}

/// Drops the noise of the last digits, whatever the unit.
fn tidy(vector: Vec3) -> Vec3 {
    rounded(vector, 10_f64.powi(4 - vector.abs().max_element().max(1e-9).log10().floor() as i32))
}

fn times(value: &mut f32, factor: f32) {
    *value = quantity::to_digits(*value * factor, 5);
}

/// For an object that a part is on or names: the one that takes its place, and how its axes get there.
pub type Counterparts<'a> = dyn Fn(ObjectId) -> Option<(ObjectId, Transfer)> + 'a;

/// A part of `owner` as its counterpart would have it. An object with no counterpart is no longer named.
pub fn transferred(part: &Part, owner: ObjectId, counterparts: &Counterparts) -> Option<Part> {
    let own = counterparts(owner)?.1;
    let of = |id: Option<ObjectId>| id.and_then(counterparts).map_or(own, |(_, transfer)| transfer);
    let mut part = part.clone();
    match &mut part {
        Part::Collider(collider) => move_collider(collider, &own),
        Part::Joint(joint) => {
            let far = of(joint.to);
            move_joint(joint, &own, &far);
        }
        Part::Body(Body::Dynamic(body)) => {
            body.centre_of_mass = own.point(body.centre_of_mass);
            body.inertia.iter_mut().for_each(|it| it.rotation = Transfer::frame(own.rigid, it.rotation));
        }
        Part::Bone(bone) => {
            bone.joint = bone.joint.in_axes(own.axes).rounded();
            bone.radius.iter_mut().for_each(|radius| times(radius, own.girth));
        }
        Part::Limb(limb) => {
            let (root, tip) = (of(limb.root), of(limb.tip));
            limb.tip_offset = tidy(tip.metres * limb.tip_offset);
            limb.pole.iter_mut().for_each(|pole| pole.at = tidy(root.parent * pole.at));
            times(&mut limb.radius, root.girth);
            if let LimbTarget::Path(path) = &mut limb.target {
                path.waypoints.iter_mut().for_each(|point| *point = own.point(*point));
            }
        }
        Part::Probe(Probe {
            query: Query::Ray(RayProbe { reach }) | Query::Sweep(SweepProbe { reach, .. }),
            ..
        }) => {
            *reach = tidy(own.metres * *reach);
        }
        Part::Walker(_) | Part::Leg(_) => scale_lengths(&mut part, own.girth),
        Part::SkinCapsule(capsule) => {
            (capsule.from, capsule.to) = (own.point(capsule.from), own.point(capsule.to));
            times(&mut capsule.radius, own.unit_girth);
        }
        Part::SpringChain(chain) => {
            times(&mut chain.radius, own.girth);
            chain.hinge.iter_mut().for_each(|hinge| hinge.axis = own.axis(hinge.axis));
        }
        Part::SpringBone(bone) => bone.tail = own.point(bone.tail),
        Part::SpringCollider(collider) => move_spring_collider(collider, &own),
        // These hold nothing that is in a bone's axes, or follows its size.
        Part::Body(Body::Kinematic(_) | Body::Static)
        | Part::Zone(_)
        | Part::Probe(_)
        | Part::Rule(_)
        | Part::Character(_)
        | Part::Animator(_)
        | Part::Rig(_)
        | Part::Feet(_)
        | Part::LookAt(_)
        | Part::BodyReach(_)
        | Part::Ragdoll(_)
        | Part::RagdollBody(_)
        | Part::SoftBody(_) => {}
    }
    part.fields(&mut |_, slot| {
        if let Slot::Object(named) = slot {
            *named = named.and_then(counterparts).map(|(id, _)| id);
        }
    });
    Some(part)
}

fn scale_lengths(part: &mut Part, factor: f32) {
    part.fields(&mut |field, slot| {
        if let (Slot::Number(length) | Slot::MaybeNumber(Some(length)), "m") = (slot, field.quantity.unit) {
            times(length, factor);
            *length = length.clamp(field.quantity.min, field.quantity.max);
        }
    });
}

fn move_collider(collider: &mut Collider, by: &Transfer) {
    if collider.shape == Shape::Mesh {
        return;
    }
    let before = Mat3::from_quat(quat_from_degrees(collider.rotation));
    collider.offset = by.point(collider.offset);
    collider.rotation = Transfer::frame(by.axes, collider.rotation);
    let shape = Mat3::from_quat(quat_from_degrees(collider.rotation)).transpose() * by.units * before;
    let scale = Vec3::new(shape.x_axis.length(), shape.y_axis.length(), shape.z_axis.length());
    let moved = |points: &Cloud| points.iter().map(|&point| tidy(shape * point)).collect();
    match &mut collider.shape {
        Shape::Box(cuboid) => cuboid.size = tidy(cuboid.size * scale),
        Shape::Sphere(sphere) => times(&mut sphere.radius, by.unit_girth),
        Shape::Capsule(round) | Shape::Cylinder(round) | Shape::Cone(round) => {
            times(&mut round.radius, scale.x.midpoint(scale.z));
            times(&mut round.height, scale.y);
        }
        Shape::Hull(hull) => hull.points = moved(&hull.points),
        Shape::Hulls(hulls) => hulls.pieces = hulls.pieces.iter().map(moved).collect(),
        Shape::Triangles(own) => {
            let mut mesh = crate::geometry::MeshData::default();
            mesh.append_bare(&own.0, &glam::Affine3A::from_mat3(shape));
            *own = crate::parts::Triangles::of(&mesh);
        }
        Shape::Mesh => {}
    }
    // It was fitted to another mesh.
    collider.fit = None;
}

fn move_spring_collider(collider: &mut SpringCollider, by: &Transfer) {
    collider.offset = by.point(collider.offset);
    match &mut collider.shape {
        SpringShape::Sphere(sphere) => times(&mut sphere.radius, by.unit_girth),
        SpringShape::Capsule(capsule) => {
            capsule.tail = by.point(capsule.tail);
            times(&mut capsule.radius, by.unit_girth);
        }
        SpringShape::Plane(plane) => plane.normal = tidy(by.axes * plane.normal),
    }
}

fn reverse(min: &mut f32, max: &mut f32) {
    (*min, *max) = (0.0 - *max, 0.0 - *min);
}

fn move_joint(joint: &mut Joint, by: &Transfer, far: &Transfer) {
    let is_reflected = by.handedness() < 0.0;
    joint.anchor = by.point(joint.anchor);
    match &mut joint.kind {
        JointKind::Fixed => {}
        JointKind::Hinge(hinge) => hinge.axis = by.axis(hinge.axis),
        JointKind::Slider(slider) => slider.axis = by.direction(slider.axis),
        JointKind::Spring(Spring { far_anchor, .. }) | JointKind::Rope(Rope { far_anchor, .. }) => {
            *far_anchor = far.point(*far_anchor);
        }
        JointKind::Ball(ball) => {
            ball.axis = by.direction(ball.axis);
            if let Some(cone) = &mut ball.cone {
                cone.toward = by.direction(cone.toward);
                cone.lean_across = cone.lean_across * by.handedness() + 0.0;
            }
            ball.twist.iter_mut().filter(|_| is_reflected).for_each(|it| reverse(&mut it.min, &mut it.max));
            if let Some(drive) = &mut ball.drive {
                let target = by.axis(quat_from_degrees(drive.target).to_scaled_axis());
                (drive.target, drive.spin) =
                    (degrees_from_quat(Quat::from_scaled_axis(target)), by.axis(drive.spin));
            }
        }
        JointKind::General(general) => {
            general.rotation = Transfer::frame(by.rigid, general.rotation);
            if is_reflected {
                reverse_z(general);
            }
        }
    }
}

/// With the joint's Z reversed, so are travel along it and turns about the other two axes.
fn reverse_z(joint: &mut GeneralJoint) {
    if let Travel::Limited(limits) = &mut joint.z {
        reverse(&mut limits.min, &mut limits.max);
    }
    joint.drive_z.iter_mut().for_each(|it| (it.target, it.speed) = (0.0 - it.target, 0.0 - it.speed));
    for (turn, drive) in
        [(&mut joint.turn_x, &mut joint.drive_turn_x), (&mut joint.turn_y, &mut joint.drive_turn_y)]
    {
        if let Turning::Limited(limits) = turn {
            reverse(&mut limits.min, &mut limits.max);
        }
        drive.iter_mut().for_each(|it| (it.target, it.speed) = (0.0 - it.target, 0.0 - it.speed));
    }
    joint.start_travel = joint.start_travel * Vec3::new(1.0, 1.0, -1.0) + 0.0;
    joint.start_turn = joint.start_turn * Vec3::new(-1.0, -1.0, 1.0) + 0.0;
}
