//! What is picked of the colliders that are edited by hand.

use std::sync::Arc;

use super::pen::{Ink, Pen};
use crate::analysis::fit::pieces;
use crate::geometry::split_affine;
use crate::parts::{Collider, Shape};
use crate::render::Finish;
use crate::ui::Cx;
use crate::ui::theme::linear;

pub(super) fn draw(pen: &mut Pen, cx: &Cx) {
    let scene = cx.editor.scene();
    let Some((shaping, node)) = cx.editor.shaping().and_then(|it| Some((it, scene.node(it.object)?))) else {
        return;
    };
    let colour = cx.colours.selected;
    let drawn = pieces::hull_around(&Collider::default(), &shaping.drawn).filter(|_| shaping.drawn.len() > 1);
    for piece in shaping.picked(scene).into_iter().chain(drawn) {
        let (pose, stretch) = split_affine(&(node.world_from_object * piece.object_from_shape()));
        let mesh = node.art().filter(|_| piece.shape == Shape::Mesh).cloned();
        for solid in piece
            .shape
            .solids(stretch)
            .into_iter()
            .chain(mesh.map(|mesh| crate::geometry::Solid::Triangles { mesh, stretch }))
        {
            pen.solid(&solid, &pose, Finish::Glass(linear(colour, 0.22)), false);
            pen.outline(&solid, &pose, Ink::new(colour, 2.0).behind(0.5));
        }
    }
    if let Some(faces) = shaping.picked_faces(scene) {
        pen.mesh(Arc::new(faces), node.world_from_object, Finish::Glass(linear(colour, 0.6)), false);
    }
}
