//! Limbs: their links, their limits, what they are trying, and what they can reach.

use egui::Color32;
use glam::{Quat, Vec3};

use super::pen::{Ink, Pen};
use crate::analysis::reach;
use crate::editor::Overlay;
use crate::editor::limbs::PosedLimb;
use crate::geometry::{Pose, Solid};
use crate::parts::{Avoidance, LimbTarget, Part};
use crate::physics::ik::{Blocker, LimbStatus, Limit, LinkReport};
use crate::render::Finish;
use crate::ui::Cx;
use crate::ui::theme::linear;

/// A link that is deeper than this many metres is inside something.
const INSIDE: f32 = 0.001;
/// A link is drawn as fully clear at this share of the limb's length from anything.
const CLEAR: f32 = 0.06;
/// The limits of a bone that is neither selected nor to blame are only hinted at, at this share of their size.
const HINT_SIZE: f32 = 0.3;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let staging = cx.editor.staging();
    for limb in staging.limbs() {
        let Some(node) = staging.scene.node(limb.def.object).filter(|node| node.visible) else { continue };
        let selected = cx.editor.selected_limb() == Some(limb.def.object);
        let mut bones = limb.def.bone_objects.iter().filter_map(|&id| staging.scene.node(id));
        let is_bare = bones.all(|bone| !bone.is_joint && bone.render_mesh.is_none());
        let shown = selected || cx.editor.view().shows(Overlay::Limbs);
        for link in limb.report.links.iter().filter(|_| shown || is_bare) {
            draw_link(
                pen,
                cx,
                limb,
                link,
                if is_bare {
                    LinkStyle::Solid
                } else if selected {
                    LinkStyle::Bold
                } else {
                    LinkStyle::Quiet
                },
            );
        }
        if shown {
            attempt(pen, cx, limb);
        }
        if let (LimbTarget::Path(path), true) = (&limb.def.settings.target, shown) {
            let (space, ink) = (node.stance(), Ink::new(cx.colours.limb, 1.2).faded(0.5));
            let stops = || {
                std::iter::once(Vec3::ZERO).chain(path.waypoints.iter().copied()).map(|point| space * point)
            };
            pen.path(stops(), ink);
            stops().for_each(|stop| pen.dot(stop, ink));
        }
        if selected {
            limits(pen, cx, limb);
            reach_map(pen, cx, limb);
        }
    }
}

/// Those of a selected object, those that the selected limb carries, and those that hold it back.
pub(crate) fn draw_skin_capsules(pen: &mut Pen, cx: &Cx) {
    let staging = cx.editor.staging();
    let limb = cx.editor.selected_limb().and_then(|id| staging.limb(id));
    let blamed = limb
        .and_then(|it| if let Some(Blocker::OwnBody(bone)) = it.report.blocker { Some(bone) } else { None });
    let carried = limb.map_or(&[][..], |it| staging.scene.subtree(it.def.bone_objects[0]));
    let others = cx.editor.selection().iter().chain(&blamed).filter_map(|&id| staging.scene.node(id));
    for node in carried.iter().chain(others).filter(|node| node.visible) {
        let ink = match node.object.id {
            id if Some(id) == blamed => Ink::new(cx.colours.problem, 1.4),
            id if cx.editor.selection().contains(&id) => Ink::new(cx.colours.selected, 1.4),
            _ => Ink::new(cx.colours.limb, 1.0).faded(0.45),
        };
        let posed = staging.frame.and_then(|frame| staging.scene.world_from_bone(node, frame));
        let place = posed.unwrap_or(node.world_from_object);
        for skin in node.object.parts.iter().filter_map(Part::skin_capsule) {
            let (solid, pose) =
                capsule([skin.from, skin.to].map(|end| place.transform_point3(end)), skin.radius_in(&place));
            pen.outline(&solid, &pose, ink);
        }
    }
}

/// Its sizes are rounded, so that the same mesh serves every tick.
fn capsule([from, to]: [Vec3; 2], radius: f32) -> (Solid, Pose) {
    let (axis, length) = (to - from).normalize_and_length();
    let solid = Solid::Capsule {
        radius: (radius * 1e4).round() / 1e4,
        half_segment: (length * 500.0).round() / 1000.0,
    };
    (solid, Pose::from_parts(from.midpoint(to), Quat::from_rotation_arc(Vec3::Y, axis.normalize_or(Vec3::Y))))
}

#[derive(Clone, Copy, PartialEq)]
enum LinkStyle {
    /// The limb has no other look.
    Solid,
    Bold,
    /// Seen only when something is wrong.
    Quiet,
}

fn draw_link(pen: &mut Pen, cx: &Cx, limb: PosedLimb, link: &LinkReport, showing: LinkStyle) {
    let ([from, to], colours) = (link.capsule.ends, cx.colours);
    let clear = (link.clearance / (CLEAR * limb.def.chain.reach()).min(limb.report.sight)).clamp(0.0, 1.0);
    let colour = if link.clearance < -INSIDE {
        colours.problem
    } else {
        colours.warning.lerp_to_gamma(colours.limb, clear)
    };
    let (solid, pose) = capsule([from, to], link.capsule.radius.max(0.004));
    match showing {
        LinkStyle::Solid => pen.solid(
            &solid,
            &pose,
            Finish::Paint { colour: linear(colour, 1.0), double_sided: false },
            false,
        ),
        LinkStyle::Quiet if link.clearance >= -INSIDE && !link.held => {}
        _ => {
            pen.solid(&solid, &pose, Finish::Glass(linear(colour, 0.22)), false);
            pen.outline(&solid, &pose, Ink::new(colour, 1.2).behind(0.45));
        }
    }
    if link.held {
        pen.line(from, to, Ink::new(Color32::WHITE, 4.0).behind(1.0));
    }
}

/// The look-ahead, the temporary target, the planned path, and what is to blame.
fn attempt(pen: &mut Pen, cx: &Cx, limb: PosedLimb) {
    let (report, colours) = (limb.report, cx.colours);
    let tip = report.tip.translation;
    if report.status != LimbStatus::Reached {
        pen.line(
            tip,
            report.target,
            Ink::new(colours.of_limb_status(report.status), 1.0).faded(0.7).behind(0.5),
        );
    }
    pen.path(report.path.iter().copied(), Ink::new(colours.limb, 2.5).behind(0.45));
    if let (Some(look), Avoidance::Steer(_)) = (&report.look_ahead, &limb.def.settings.avoidance) {
        pen.arrow(
            look.from,
            look.hit.map_or(look.to, |hit| hit.point),
            Ink::new(colours.guide, 1.6).behind(0.6),
        );
        if let Some(hit) = look.hit {
            let ink = Ink::new(colours.contact, 2.0).behind(0.6);
            pen.ring(hit.point, hit.normal, pen.points(6.0, hit.point), ink);
            pen.arrow(hit.point, hit.point + hit.normal * pen.points(28.0, hit.point), ink);
        }
    }
    if let Some(detour) = report.temporary_target {
        let ink = Ink::new(colours.trigger, 2.0).behind(0.7);
        pen.dot(detour, ink);
        pen.line(tip, detour, ink.faded(0.6));
    }
    let blamed = if let Some(Blocker::Collider(it)) = report.blocker { Some(it) } else { None };
    if let (Some(collider), Some(run)) = (blamed, cx.editor.staging().run) {
        let solid = &run.scene.def.colliders[collider.0].solid;
        if !matches!(solid, Solid::Triangles { .. }) {
            pen.outline(
                solid,
                &run.moment.world.pose(collider),
                Ink::new(colours.of_limb_status(report.status), 1.8),
            );
        }
    }
}

fn limits(pen: &mut Pen, cx: &Cx, limb: PosedLimb) {
    for (link, bone) in limb.def.bone_objects.iter().enumerate() {
        let (frame, chosen) = (limb.joint(link), cx.editor.selection().contains(bone));
        let centre = frame.world_from_rest.translation;
        for outline in limb.def.chain.limit_outlines(link, &frame, limb.limit_size()) {
            let blamed = limb.report.blocker == Some(Blocker::Limit { link, limit: outline.limit });
            let colour = if blamed { cx.colours.problem } else { cx.colours.guide };
            if !(chosen || blamed) {
                let hint = outline.points.iter().map(|&point| centre.lerp(point, HINT_SIZE));
                pen.path(hint, Ink::new(colour, 1.0).faded(0.4).behind(0.5));
                continue;
            }
            let ink = Ink::new(colour, 1.4).behind(0.7);
            pen.path(outline.points.iter().copied(), ink);
            let spokes = if outline.limit == Limit::Swing { 4 } else { 1 };
            outline
                .points
                .iter()
                .step_by((outline.points.len() - 1) / spokes)
                .for_each(|&point| pen.line(centre, point, ink));
            if let Some(cone) =
                limb.def.chain.shaped_cone(link, &frame).filter(|_| outline.limit == Limit::Swing)
            {
                pen.line(centre, centre + cone.frame * Vec3::X * limb.limit_size(), ink.faded(0.5));
            }
            if chosen {
                pen.line(centre, outline.needle, Ink::new(cx.colours.selected, 2.0).behind(1.0));
            }
        }
    }
    if let Some(pole) = &limb.def.settings.pole {
        let (at, links) = (limb.def.chain.pole_point(&limb.base(), pole), &limb.report.links);
        pen.line(
            links[links.len() / 2].capsule.ends[0],
            at,
            Ink::new(cx.colours.limb, 1.0).faded(0.5).behind(0.7),
        );
    }
}

fn reach_map(pen: &mut Pen, cx: &Cx, limb: PosedLimb) {
    let spacing = reach::spacing(limb.def.chain.reach());
    for &(at, status) in cx.editor.reach_map() {
        // Failures are what one looks for, so they are the largest.
        let share = match status {
            LimbStatus::OutOfReach => 0.035,
            LimbStatus::Reached => 0.07,
            _ => 0.12,
        };
        let paint =
            Finish::Paint { colour: linear(cx.colours.of_limb_status(status), 1.0), double_sided: false };
        pen.solid(
            &Solid::Box { half: Vec3::splat(spacing * share) },
            &Pose::from_translation(at),
            paint,
            false,
        );
    }
}
