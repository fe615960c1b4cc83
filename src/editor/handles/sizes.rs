//! Handles on the faces of colliders and blockout pieces.

use glam::{Affine3A, Vec3};

use super::{Drag, DragConstraint, Handle, Owner};
use crate::editor::Edit;
use crate::editor::part_rules::PartRules;
use crate::geometry::split_affine;
use crate::parts::*;
use crate::project::Look;
use crate::sim::{Scene, SceneNode};

/// No drag makes anything smaller than this, in metres.
const LEAST_SIZE: f32 = 0.01;

/// Which of a shape's three sizes are one diameter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Roundness {
    Box,
    AboutY,
    Ball,
}

/// Six handles round a shape of `size`. `resize` gets the new size, and how far the centre moves in
/// the shape's own axes.
pub(super) fn faces(
    world_from_shape: Affine3A,
    size: Vec3,
    roundness: Roundness,
    resize: impl Fn(Vec3, Vec3) -> Edit + Clone + Send + Sync + 'static,
) -> Vec<Handle> {
    let (pose, stretch) = split_affine(&world_from_shape);
    let signed = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    let round = match roundness {
        Roundness::Box => [false; 3],
        Roundness::AboutY => [true, false, true],
        Roundness::Ball => [true; 3],
    };
    // Round shapes take the largest scale across them.
    let widest = Vec3::select(round.into(), signed.abs(), Vec3::ZERO).max_element();
    let scale = Vec3::select(round.into(), Vec3::splat(widest), signed.abs());
    let face = |(axis, sign): (usize, f32)| {
        let (out, half) = (pose.rotation * Vec3::AXES[axis] * sign, size[axis] * scale[axis] * 0.5);
        let label = if round[axis] { "radius" } else { ["width", "height", "depth"][axis] };
        let resize = resize.clone();
        Handle::new(pose.translation + out * half, DragConstraint::Line(out), label, move |drag: Drag| {
            let reach = (drag.to - pose.translation).dot(out);
            let (shown, length, shift) = if round[axis] {
                let radius = drag.metres(reach).max(LEAST_SIZE);
                (radius, radius * 2.0, 0.0)
            } else {
                let length = match drag.snap.filter(|_| out.abs().max_element() > 0.99999 && !drag.symmetric)
                {
                    // The face lands on the grid, wherever the opposite one is.
                    Some(_) => {
                        super::stepped(drag.metres(drag.to.dot(out)) - pose.translation.dot(out) + half, 1e-4)
                    }
                    None => drag.metres(reach + if drag.symmetric { reach } else { half }),
                };
                let length = length.max(LEAST_SIZE);
                (length, length, if drag.symmetric { 0.0 } else { length * 0.5 - half })
            };
            let changed = if round[axis] { round } else { [0, 1, 2].map(|other| other == axis) };
            let size = Vec3::select(changed.into(), rounded(Vec3::splat(length / scale[axis]), 1e5), size);
            (resize(size, Vec3::AXES[axis] * sign * shift / signed[axis]), format!("{shown} m"))
        })
    };
    let sides =
        (0..3).filter(|&axis| scale[axis] * size[axis] > 0.0).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]);
    sides.map(face).collect()
}

pub(super) fn round_size(round: &Round) -> Vec3 {
    Vec3::new(round.radius * 2.0, round.height, round.radius * 2.0)
}

/// The edit that moves an object by a step in its own axes.
fn nudge(object: ObjectId, transform: Transform, by: Vec3) -> Edit {
    let position = rounded(transform.affine().transform_point3(by), 1e5);
    Edit::SetTransforms(vec![(object, Transform { position, ..transform })])
}

pub(crate) fn of_collider(scene: &Scene, node: &SceneNode, owner: Owner, collider: &Collider) -> Vec<Handle> {
    let (size, roundness) = match &collider.shape {
        Shape::Box(cuboid) => (cuboid.size, Roundness::Box),
        Shape::Sphere(sphere) => (Vec3::splat(sphere.radius * 2.0), Roundness::Ball),
        Shape::Capsule(round) => {
            (round_size(round).with_y(round.height.max(round.radius * 2.0)), Roundness::AboutY)
        }
        Shape::Cylinder(round) | Shape::Cone(round) => (round_size(round), Roundness::AboutY),
        _ => return Vec::new(),
    };
    // An object that is only this shape keeps its origin at the shape's centre.
    let is_alone = node.render_mesh.is_none()
        && scene.subtree(owner.object).len() == 1
        && node.object.parts.iter().filter(|part| !PartRules::of(part).follows_shape).count() == 1;
    let (collider, transform) = (collider.clone(), node.object.transform);
    faces(node.world_from_object * collider.object_from_shape(), size, roundness, move |size, shift| {
        let mut resized = collider.clone();
        resized.shape.resize(size);
        let shift = collider.object_from_shape().transform_vector3(shift);
        let mut edits = Vec::new();
        match shift == Vec3::ZERO {
            true => {}
            false if is_alone => edits.push(nudge(owner.object, transform, shift)),
            false => resized.offset = rounded(resized.offset + shift, 1e5),
        }
        edits.push(owner.set(Part::Collider(resized)));
        Edit::Many("resize", edits)
    })
}

pub(crate) fn of_blockout(node: &SceneNode) -> Vec<Handle> {
    let Some(Look::Blockout(blockout)) = node.object.look.clone() else { return Vec::new() };
    let (size, roundness) = match &blockout.piece {
        Piece::Box(Block { size }) | Piece::Ramp(Block { size }) | Piece::Stairs(Stairs { size, .. }) => {
            (*size, Roundness::Box)
        }
        Piece::Cylinder(round) => (round_size(round), Roundness::AboutY),
        Piece::QuarterDome(dome) => (Vec3::splat(dome.radius * 2.0), Roundness::Ball),
        Piece::Block(block) => (block.size, Roundness::Box),
        Piece::Wall(wall) => (wall.size, Roundness::Box),
        Piece::Ball(ball) => (Vec3::splat(ball.radius * 2.0), Roundness::Ball),
        Piece::Sheet(sheet) => (Vec3::new(sheet.width, sheet.height, 0.0), Roundness::Box),
        Piece::Rope(rope) => (Vec3::X * rope.length, Roundness::Box),
    };
    let (object, transform) = (node.object.id, node.object.transform);
    faces(node.world_from_object, size, roundness, move |new, shift| {
        let mut resized = blockout.clone();
        match &mut resized.piece {
            Piece::Box(Block { size }) | Piece::Ramp(Block { size }) | Piece::Stairs(Stairs { size, .. }) => {
                *size = new;
            }
            Piece::Cylinder(round) => *round = Round { radius: new.x * 0.5, height: new.y },
            Piece::QuarterDome(dome) => dome.radius = new.x * 0.5,
            Piece::Block(block) => block.size = new,
            Piece::Wall(wall) => {
                wall.size = new;
                // Its openings stay where they are in the world.
                wall.openings
                    .iter_mut()
                    .for_each(|it| it.along = rounded(Vec3::splat(it.along - shift.x), 1e5).x);
            }
            Piece::Ball(ball) => ball.radius = new.x * 0.5,
            Piece::Sheet(sheet) => (sheet.width, sheet.height) = (new.x, new.y),
            Piece::Rope(rope) => rope.length = new.x,
        }
        let look = Edit::SetLook { objects: vec![object], look: Some(Look::Blockout(resized)) };
        Edit::Many("resize", vec![nudge(object, transform, shift), look])
    })
}

/// Handles on the sides of each opening of a wall.
pub(crate) fn of_openings(node: &SceneNode) -> Vec<Handle> {
    let Some(Look::Blockout(blockout)) = &node.object.look else { return Vec::new() };
    let Piece::Wall(wall) = &blockout.piece else { return Vec::new() };
    let handles = |(at, opening): (usize, &crate::parts::Opening)| {
        let ([low, high], object, blockout) = (wall.corners_of(opening), node.object.id, blockout.clone());
        let world_from_opening =
            node.world_from_object * Affine3A::from_translation(low.midpoint(high).extend(0.0));
        faces(world_from_opening, (high - low).extend(0.0), Roundness::Box, move |size, shift| {
            let mut resized = blockout.clone();
            if let Piece::Wall(wall) = &mut resized.piece {
                let old = wall.openings[at];
                let foot = old.sill + shift.y + (old.height - size.y) * 0.5;
                let place = rounded(
                    Vec3::new(old.along + shift.x, foot.max(0.0), (size.y + foot.min(0.0)).max(LEAST_SIZE)),
                    1e4,
                );
                wall.openings[at] =
                    crate::parts::Opening { along: place.x, sill: place.y, width: size.x, height: place.z };
            }
            Edit::Many(
                "resize",
                vec![Edit::SetLook { objects: vec![object], look: Some(Look::Blockout(resized)) }],
            )
        })
    };
    wall.openings.iter().enumerate().flat_map(handles).collect()
}
