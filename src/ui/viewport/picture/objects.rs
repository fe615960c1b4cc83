//! Meshes and colliders.

use std::sync::Arc;

use egui::Color32;

use super::pen::{Ink, Pen};
use crate::editor::{Colouring, Edit, Overlay};
use crate::geometry::Solid;
use crate::parts::Piece;
use crate::parts::Shape;
use crate::physics::{BodyIndex, ColliderDef, Status};
use crate::project::Look;
use crate::render::Finish;
use crate::sim::{Scene, SceneNode};
use crate::ui::Cx;
use crate::ui::theme::{linear, srgb};

pub(crate) struct ObjectPainter<'a> {
    cx: &'a Cx<'a>,
    /// The least Y of a walkable normal.
    least_y: f32,
    /// The ghost of an inspected move stands in for its character.
    replaced: Option<BodyIndex>,
    /// It is made see-through, with all that it carries.
    in_the_way: Option<BodyIndex>,
}

impl<'a> ObjectPainter<'a> {
    pub(crate) fn new(cx: &'a Cx) -> Self {
        let replaced = cx.editor.inspected_move().and(cx.editor.selected_character()).map(|(_, body)| body);
        let least_y = super::slope_limit(cx).to_radians().cos();
        Self { cx, least_y, replaced, in_the_way: cx.editor.character_in_the_way() }
    }

    pub(crate) fn node(&self, pen: &mut Pen, node: &SceneNode, selected: bool) {
        let Self { cx, least_y, replaced, in_the_way } = *self;
        let (staging, view) = (cx.editor.staging(), cx.editor.view());
        if !staging.shows(node) || (replaced.is_some() && node.body == replaced) {
            return;
        }
        let is_edited = cx.editor.stick_mesh().is_some_and(|mesh| mesh.shape.object == node.object.id);
        let shows_sticks = is_edited || (view.shows(Overlay::Strain) && node.object.soft_body().is_some());
        let (scene, selected) = (staging.scene, selected && !is_edited && cx.editor.driven().is_none());
        // What replaces the look of the node's surfaces, if anything does.
        let recoloured = |collider: Option<&ColliderDef>, double_sided| {
            let colour = match view.colouring {
                Colouring::Material => Some(
                    collider
                        .map_or(Color32::DARK_GRAY, |it| srgb(scene.project.materials[it.material].colour)),
                ),
                Colouring::Layer => Some(collider.map_or(Color32::DARK_GRAY, |it| {
                    srgb(scene.project.layers[usize::from(it.layer)].colour)
                })),
                Colouring::Look | Colouring::Slope => None,
            };
            if shows_sticks {
                // Any colour of its own would drown those of its sticks.
                Some(Finish::Paint { colour: linear(Color32::from_gray(72), 1.0), double_sided: true })
            } else if in_the_way.zip(node.body).is_some_and(|(one, other)| scene.def.same_actor(one, other)) {
                Some(Finish::Glass(linear(cx.colours.grid, 0.1)))
            } else if node
                .body
                .and_then(|body| staging.state(body))
                .is_some_and(|it| it.status == Status::Disabled)
            {
                Some(Finish::Glass(linear(cx.colours.asleep, 0.15)))
            } else if view.shows(Overlay::XRay) && node.body.is_none() && node.object.soft_body().is_none() {
                Some(Finish::Glass(linear(colour.unwrap_or(cx.colours.grid), 0.2)))
            } else if view.colouring == Colouring::Slope
                && collider.is_some()
                && node.object.character().is_none()
            {
                Some(Finish::Slope {
                    least_y,
                    colours: [cx.colours.fixed, cx.colours.problem].map(|it| linear(it, 1.0)),
                })
            } else {
                colour.map(|colour| Finish::Paint { colour: linear(colour, 1.0), double_sided })
            }
        };
        let world_from_object = staging.world_from_object(node);
        let piece = match &node.object.look {
            Some(Look::Blockout(it))
                if it.piece.net_size().is_none() && node.object.soft_body().is_none() =>
            {
                Some(&it.piece)
            }
            _ => None,
        };
        if let Some((piece, mesh)) = piece.zip(node.art()) {
            draw_edges(pen, piece, mesh, world_from_object);
        }
        let report = cx.editor.fitting().report(node.object.id).filter(|_| view.shows(Overlay::FitError));
        if let Some(report) = report {
            pen.mesh(report.painted.clone(), world_from_object, Finish::Vertices, selected);
        } else {
            let posed = staging.posed_surfaces(node);
            let world_from_object =
                if posed.is_some() { glam::Affine3A::IDENTITY } else { world_from_object };
            let own = node.render_mesh.as_ref().map_or(&[][..], |render_mesh| &render_mesh.surfaces);
            for surface in posed.as_deref().unwrap_or(own) {
                let collider = staging.colliders(node).iter().find(|collider| !collider.trigger);
                let finish = recoloured(collider, surface.appearance.double_sided);
                // The rules go by the world, and would swim over what moves.
                let ruled =
                    piece.filter(|_| node.body.is_none()).map(|_| Finish::Ruled(surface.appearance.colour));
                let finish = finish.or(ruled).unwrap_or_else(|| Finish::Surface(surface.appearance.clone()));
                pen.mesh(surface.mesh.clone(), world_from_object, finish, selected);
            }
        }
        let is_hidden =
            node.object.look.is_none() && node.bone.is_some() && cx.editor.hides_shapes_of(node.object.id);
        for collider in staging.colliders(node).iter().filter(|_| !is_hidden) {
            let paint = match &node.object.look {
                Some(Look::Painted(painted)) if !collider.trigger => {
                    recoloured(Some(collider), false).or(Some(Finish::Paint {
                        colour: linear(srgb(painted.colour), 1.0),
                        double_sided: false,
                    }))
                }
                _ => None,
            };
            draw_collider(
                pen,
                cx,
                node,
                collider,
                ColliderStyle { paint, selected, filled: report.is_none() },
            );
        }
        let has_left = || match node.object.soft_body() {
            Some(_) => !staging.bounds(node).overlaps(node.bounds),
            None => node.bone.is_none() && staging.travel(node.body).is_some(),
        };
        if selected && has_left() && cx.editor.shows_start() {
            start_ghost(pen, scene, node, cx.colours.selected);
        }
    }
}

/// On a plan, those of doorways and windows show through their lintels.
fn draw_edges(
    pen: &mut Pen,
    piece: &Piece,
    mesh: &Arc<crate::geometry::Mesh>,
    world_from_object: glam::Affine3A,
) {
    let ink = Ink::new(Color32::from_gray(24), 1.0).faded(0.7).behind(0.0);
    let size = match piece {
        Piece::Box(block) => block.size,
        Piece::Wall(wall) if wall.openings.is_empty() => wall.size,
        _ => {
            let is_plan = pen.lens.camera.shows_plan() && matches!(piece, Piece::Wall(_));
            return pen.creases(mesh, world_from_object, ink.behind(f32::from(is_plan)));
        }
    };
    pen.cuboid(world_from_object * glam::Affine3A::from_scale(size), ink);
}

struct ColliderStyle {
    /// Set if the collider is the object's look.
    paint: Option<Finish>,
    selected: bool,
    filled: bool,
}

fn draw_collider(pen: &mut Pen, cx: &Cx, node: &SceneNode, collider: &ColliderDef, showing: ColliderStyle) {
    let (staging, view, colours) = (cx.editor.staging(), cx.editor.view(), cx.colours);
    let pose = staging.pose(&collider.mount);
    let status = node.body.and_then(|body| staging.state(body)).map(|state| state.status);
    let colour = match status {
        _ if collider.trigger => colours.trigger,
        Some(Status::Asleep) if staging.scene.def.is_dynamic(node.body) => colours.asleep,
        Some(Status::Disabled) => colours.asleep,
        Some(Status::Frozen) => colours.problem,
        _ => colours.of_body(&staging.scene.def, node.body),
    };
    let is_painted = showing.paint.is_some();
    if let Some(finish) = showing.paint {
        let finish =
            if status == Some(Status::Disabled) { Finish::Glass(linear(colour, 0.15)) } else { finish };
        pen.solid(&collider.solid, &pose, finish, showing.selected);
    }
    // Triangles that are not drawn are shown as any other shape is.
    let is_drawn = node.render_mesh.as_ref().is_some_and(|render_mesh| !render_mesh.surfaces.is_empty());
    let is_mesh = is_drawn
        && node.triangles.is_none()
        && node.object.colliders().nth(collider.nth).is_some_and(|it| it.shape == Shape::Mesh);
    let wanted = match is_mesh && node.body.is_none() && !collider.trigger {
        true => view.shows(Overlay::MeshColliders),
        // A walker's shape would hide the very motion that is being judged.
        false if node.object.walker().is_some() => showing.selected && !cx.editor.transport().playing,
        false => view.shows(Overlay::Colliders) || showing.selected,
    };
    if !wanted {
        return;
    }
    let solid = with_margin(&collider.solid, collider.margin);
    let is_seen = is_painted || is_drawn || node.object.walker().is_some();
    if showing.filled && !is_painted && (collider.trigger || !is_mesh) {
        let fill = if collider.trigger {
            0.04
        } else if is_seen {
            0.09
        } else {
            0.22
        };
        pen.solid(&solid, &pose, Finish::Glass(linear(colour, fill)), showing.selected && !is_seen);
    }
    // What is large, or plain to see already, gets a quieter line.
    let (opacity, hidden) = match is_seen {
        _ if showing.selected => (1.0, 0.3),
        _ if collider.trigger => (0.45, 0.2),
        true => (if node.body.is_some() { 0.7 } else { 0.35 }, 0.0),
        false => (1.0, 0.2),
    };
    pen.outline(&solid, &pose, Ink::new(colour, 1.2).faded(opacity).behind(hidden));
}

/// Simple shapes are drawn out to their margin. Hulls and meshes are drawn without it.
fn with_margin(solid: &Solid, margin: f32) -> Solid {
    match *solid {
        Solid::Box { half } => Solid::Box { half: half + margin },
        Solid::Capsule { radius, half_segment } => Solid::Capsule { radius: radius + margin, half_segment },
        Solid::Cylinder { radius, half_height } => {
            Solid::Cylinder { radius: radius + margin, half_height: half_height + margin }
        }
        _ => solid.clone(),
    }
}

/// A node as it starts, which is what the gizmo and the handles change.
fn start_ghost(pen: &mut Pen, scene: &Scene, node: &SceneNode, colour: Color32) {
    if let Some(render_mesh) = node.render_mesh.as_ref().filter(|_| node.object.soft_body().is_some()) {
        pen.mesh(
            render_mesh.whole.clone(),
            node.world_from_object,
            Finish::Glass(linear(colour, 0.25)),
            false,
        );
    }
    for collider in &scene.def.colliders[node.colliders.clone()] {
        pen.solid(&collider.solid, &collider.mount.pose, Finish::Glass(linear(colour, 0.18)), false);
        pen.outline(&collider.solid, &collider.mount.pose, Ink::new(colour, 1.2).faded(0.9));
    }
}

pub(crate) fn preview(pen: &mut Pen, cx: &Cx, edit: &Edit) {
    let Edit::Insert { fragment, .. } = edit else { return };
    let scene = Scene::new(Arc::new((**fragment).clone()), cx.editor.scene().models.clone());
    for node in &scene.nodes {
        start_ghost(pen, &scene, node, cx.colours.selected);
        pen.dot(node.world_from_object.translation.into(), Ink::new(cx.colours.selected, 1.5).behind(1.0));
    }
}

/// The boxes of the copies that an array would make.
pub(crate) fn array(pen: &mut Pen, cx: &Cx) {
    const MOST_SHOWN: usize = 2000;
    let Some(bounds) = cx.editor.staging().bounds_under(cx.editor.selection()).non_empty() else { return };
    let solid = Solid::Box { half: bounds.size().max(glam::Vec3::splat(0.05)) * 0.5 };
    for offset in cx.editor.view().building.array.offsets().take(MOST_SHOWN) {
        pen.ghost(
            &solid,
            &crate::geometry::Pose::from_translation(bounds.centre() + offset),
            cx.colours.selected,
            0.15,
        );
    }
}
