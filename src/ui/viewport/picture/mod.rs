//! Turns the editor's state into a draw list.

mod audit;
mod backdrop;
mod baseline;
mod characters;
mod feet;
mod joint;
mod joints;
mod limbs;
mod motion;
mod objects;
mod pen;
mod queries;
mod shaping;
mod springs;
pub(crate) mod sticks;
mod walkers;
mod ways;
mod wires;

use glam::Vec3;

pub(crate) use characters::MOVE_MAGNIFICATION;
pub(crate) use motion::shown_contacts;

use crate::editor::softs::Stroke;
use crate::editor::{Edit, Lens, Overlay};
use crate::parts::PartKind;
use crate::render::{DrawList, Sight};
use crate::ui::Cx;
use crate::ui::theme::linear;
use pen::Pen;

/// What is kept from one picture to the next.
#[derive(Default)]
pub(crate) struct Memory {
    shapes: pen::Shapes,
    backdrop: backdrop::Backdrop,
}

/// `preview` is what a click would add.
pub(crate) fn build(
    cx: &Cx,
    lens: &Lens,
    Memory { shapes, backdrop }: &mut Memory,
    preview: Option<&Edit>,
    stroke: Option<&Stroke>,
) -> DrawList {
    let (view, camera, colours) = (cx.editor.view(), lens.camera, cx.colours);
    // With room for what is thrown above the level.
    let casters =
        cx.editor.level_bounds().non_empty().map(|it| it.grown(it.size().max_element() * 0.05 + 1.0));
    let list = DrawList {
        sight: Sight {
            eye: camera.eye(),
            rotation: camera.rotation(),
            clip_from_view: lens.clip_from_view(),
            focus_distance: camera.distance,
        },
        sky: colours.sky.map(|colour| linear(colour, 1.0)),
        grid: view.shows(Overlay::Grid).then(|| linear(colours.grid, 0.55)),
        shadows: casters.filter(|_| view.shows(Overlay::Shadows) && !camera.shows_plan()),
        cut: view.section.map(|section| section.hidden_side(camera.forward())),
        outline: linear(colours.selected, 1.0),
        scenery: backdrop.scenery.clone(),
        meshes: Vec::new(),
        wires: Vec::new(),
    };
    backdrop.update(cx, lens, &list);
    let mut pen = Pen::new(DrawList { scenery: backdrop.scenery.clone(), ..list }, shapes, *lens);
    let (painter, nodes) = (objects::ObjectPainter::new(cx), &cx.editor.scene().nodes);
    backdrop.live.iter().for_each(|&(at, selected)| painter.node(&mut pen, &nodes[at], selected));
    if let Some(edit) = preview {
        objects::preview(&mut pen, cx, edit);
    }
    shaping::draw(&mut pen, cx);
    if view.tool == crate::editor::Tool::Level(crate::editor::level::LevelTool::Array) {
        objects::array(&mut pen, cx);
    }
    audit::draw(&mut pen, cx);
    baseline::draw(&mut pen, cx);
    // Backward, so that the contacts and trails of bodies come last, over the rest.
    PartKind::ALL.iter().rev().for_each(|&kind| draw_overlay(&mut pen, cx, kind, stroke));
    pen.finish()
}

/// Draws what all the parts of a kind add to the picture.
fn draw_overlay(pen: &mut Pen, cx: &Cx, kind: PartKind, stroke: Option<&Stroke>) {
    match kind {
        PartKind::Body => motion::draw(pen, cx),
        PartKind::Joint if cx.editor.view().shows(Overlay::Joints) => joints::draw(pen, cx),
        PartKind::Joint => {}
        PartKind::Probe => queries::draw(pen, cx),
        PartKind::Rule => wires::draw(pen, cx),
        PartKind::Character => {
            ways::draw(pen, cx);
            characters::draw(pen, cx);
        }
        PartKind::Walker => walkers::draw(pen, cx),
        PartKind::Feet => feet::footholds(pen, cx),
        PartKind::LookAt => feet::gazes(pen, cx),
        PartKind::Limb => limbs::draw(pen, cx),
        PartKind::SkinCapsule => limbs::draw_skin_capsules(pen, cx),
        // Its work shows in the skin.
        PartKind::BodyReach => {}
        PartKind::SoftBody => sticks::draw(pen, cx, stroke),
        // Their colliders and joints are drawn as any are.
        PartKind::Ragdoll | PartKind::RagdollBody => {}
        PartKind::SpringChain => springs::draw(pen, cx),
        // These are drawn with the chains.
        PartKind::SpringBone | PartKind::SpringCollider => {}
        // Each is drawn with its object.
        PartKind::Collider | PartKind::Animator | PartKind::Rig => {}
        // Zones are drawn with the joints, legs with their walker, and the limits of bones with their limb.
        PartKind::Zone | PartKind::Leg | PartKind::Bone => {}
    }
}

/// The slope limit of the selected character, or else the first, or else a new one, in degrees.
pub(crate) fn slope_limit(cx: &Cx) -> f32 {
    let def = &cx.editor.scene().def;
    let bodies = (0..def.bodies.len()).map(crate::physics::BodyIndex);
    let character = cx
        .editor
        .selected_character()
        .map(|(_, body)| body)
        .into_iter()
        .chain(bodies)
        .find_map(|it| def.character(it));
    character.map_or_else(|| crate::parts::Character::default().slope_limit, |it| it.settings.slope_limit)
}

/// Two unit vectors at right angles to a direction and to each other.
fn across(direction: Vec3) -> (Vec3, Vec3) {
    direction.normalize_or(Vec3::Y).any_orthonormal_pair()
}
