//! Spring chains with their thickness, limits and ties, and the shapes that only they meet.

use glam::{Affine3A, Quat, Vec3};

use super::across;
use super::pen::{Ink, Pen};
use crate::editor::{Overlay, Staging};
use crate::geometry::{Pose, Solid};
use crate::parts::{Part, SpringCollider, SpringContact, SpringShape};
use crate::physics::SpringDef;
use crate::sim::{SceneNode, largest_scale};
use crate::ui::Cx;

/// Half the side of the square that stands for a plane, in points of the picture.
const PLANE_POINTS: f32 = 60.0;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (staging, is_shown) = (cx.editor.staging(), cx.editor.view().shows(Overlay::Springs));
    let (scene, selection) = (staging.scene, cx.editor.selection());
    for (strand, wanted) in cx.editor.proposed_springs() {
        let Some(root) = scene.node(strand.root) else { continue };
        let moved = staging.world_from_object(root) * root.world_from_object.inverse();
        let ink = Ink::new(if wanted { cx.colours.selected } else { cx.colours.asleep }, 3.0).behind(0.7);
        pen.path(strand.path.iter().map(|&point| moved.transform_point3(point)), ink);
    }
    let mut chosen = Vec::new();
    for spring in &scene.def.springs {
        let bones = || spring.bones.iter().map(|bone| scene.def.rigs.bones[bone.0].object);
        let is_selected = bones().any(|id| selection.contains(&id));
        let nodes = || {
            bones().map(|id| scene.node(id).filter(|node| staging.shows(node))).collect::<Option<Vec<_>>>()
        };
        if let Some(nodes) = (is_shown || is_selected).then(nodes).flatten() {
            chains(pen, cx, spring, &nodes, is_selected);
            chosen.extend(is_selected.then_some(spring));
        }
    }
    for node in scene.notable().filter(|node| staging.shows(node)) {
        for collider in node.object.parts.iter().filter_map(Part::spring_collider) {
            let is_met = |spring: &&SpringDef| match &collider.only[..] {
                [] => scene.wearer_of(spring.roots[0]) == scene.wearer_of(node.object.id),
                only => only.iter().any(|root| spring.roots.contains(root)),
            };
            let ink = match selection.contains(&node.object.id) {
                true => Ink::new(cx.colours.selected, 1.5).behind(0.6),
                false if chosen.iter().any(is_met) => Ink::new(cx.colours.guide, 1.2).faded(0.8).behind(0.5),
                false => continue,
            };
            shape(pen, &staging.world_from_object(node), collider, ink);
        }
    }
}

fn chains(pen: &mut Pen, cx: &Cx, spring: &SpringDef, nodes: &[&SceneNode], is_selected: bool) {
    let (staging, net) = (cx.editor.staging(), &spring.net);
    let ends = |link: usize| {
        let placed = staging.world_from_object(nodes[link]);
        [Vec3::ZERO, net.links[link].tail].map(|point| placed.transform_point3(point))
    };
    let ink = Ink::new(cx.colours.soft, if is_selected { 2.2 } else { 1.4 }).behind(0.6);
    let thin = Ink::new(cx.colours.soft, 1.0).faded(0.6).behind(0.4);
    for (at, link) in net.links.iter().enumerate() {
        let [pivot, tail] = ends(at);
        pen.line(pivot, tail, ink);
        if !is_selected {
            continue;
        }
        let is_whole = net.chains[link.chain].contact == SpringContact::Links;
        capsule(pen, [if is_whole { pivot } else { tail }, tail], link.radius, thin);
        if let Some(limit) = link.limit.filter(|_| cx.editor.selection().contains(&nodes[at].object.id)) {
            cone(
                pen,
                pivot,
                rest_direction(&staging, nodes[at], link.tail),
                limit,
                Ink::new(cx.colours.guide, 1.2),
            );
        }
    }
    for panel in &net.panels {
        let [a, b] = panel.links.map(|link| ends(link)[1]);
        pen.line(a, b, thin);
    }
}

/// A bone from its pivot to its tail, as it was modelled against its parent.
fn rest_direction(staging: &Staging, node: &SceneNode, tail: Vec3) -> Vec3 {
    let parent = node.parent.map(|parent| &staging.scene.nodes[parent]);
    let moved = parent
        .map_or(Affine3A::IDENTITY, |it| staging.world_from_object(it) * it.world_from_object.inverse());
    (moved * node.world_from_object).transform_vector3(tail)
}

fn cone(pen: &mut Pen, apex: Vec3, axis: Vec3, half_angle: f32, ink: Ink) {
    let (centre, radius, (u, v)) =
        (apex + axis * half_angle.cos(), axis.length() * half_angle.sin(), across(axis));
    pen.ring(centre, axis, radius, ink);
    [u, v, -u, -v].into_iter().for_each(|out| pen.line(apex, centre + out * radius, ink));
}

fn capsule(pen: &mut Pen, [a, b]: [Vec3; 2], radius: f32, ink: Ink) {
    // Rounded, so that a moving bone keeps the same outline from frame to frame.
    let half_segment = (a.distance(b) / radius * 16.0).round() / 32.0 * radius;
    if radius > 0.0 {
        let turn = Quat::from_rotation_arc(Vec3::Y, (b - a).normalize_or(Vec3::Y));
        pen.outline(&Solid::Capsule { radius, half_segment }, &Pose::from_parts(a.midpoint(b), turn), ink);
    }
}

fn shape(pen: &mut Pen, placed: &Affine3A, collider: &SpringCollider, ink: Ink) {
    let (at, scale) = (placed.transform_point3(collider.offset), largest_scale(placed));
    match &collider.shape {
        SpringShape::Sphere(it) => capsule(pen, [at; 2], it.radius * scale, ink),
        SpringShape::Capsule(it) => {
            capsule(pen, [at, placed.transform_point3(it.tail)], it.radius * scale, ink)
        }
        SpringShape::Plane(it) => {
            let normal = (placed.matrix3.inverse().transpose() * it.normal).normalize_or(Vec3::Y);
            let ((u, v), half) = (across(normal), pen.points(PLANE_POINTS, at));
            pen.path([u + v, u - v, -u - v, v - u, u + v].map(|corner| at + corner * half), ink);
            pen.arrow(at, at + normal * half * 0.5, ink);
        }
    }
}
