//! Moves the camera, or the driven character, by mouse and keys.

use egui::{InputState, Key, Response, Ui};
use glam::{Vec2, Vec3};

use super::Screen;
use crate::editor::{Camera, Intent};
use crate::ui::Cx;

/// In radians for each point that the pointer moves.
const TURN_RATE: f32 = 0.006;
/// The zoom is e times closer after this many points of scrolling.
const ZOOM_POINTS: f32 = 320.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Navigation {
    Orbit,
    Pan,
    Fly,
}

fn axis(input: &InputState, more: Key, less: Key) -> f32 {
    let down = |key| f32::from(input.key_down(key) || input.key_pressed(key));
    down(more) - down(less)
}

/// `moved` is how far the pointer went in this frame.
pub(crate) fn drag(ui: &Ui, cx: &mut Cx, screen: &Screen, how: Navigation, moved: egui::Vec2) {
    let (camera, moved) = (cx.editor.camera(), Vec2::new(moved.x, moved.y));
    let new = match how {
        _ if cx.editor.followed().is_some() => camera.orbited(moved * TURN_RATE),
        Navigation::Orbit => camera.orbited(moved * TURN_RATE),
        Navigation::Pan => camera.moved(
            camera.rotation()
                * Vec3::new(-moved.x, moved.y, 0.0)
                * screen.lens.metres_per_point(camera.pivot),
        ),
        Navigation::Fly => fly(ui, camera.turned(moved * TURN_RATE * 0.6)),
    };
    if new != camera {
        cx.send(Intent::SetCamera(new));
    }
}

fn fly(ui: &Ui, camera: Camera) -> Camera {
    let (step, fast) = ui.input(|input| {
        let level =
            camera.rotation() * Vec3::new(axis(input, Key::D, Key::A), 0.0, axis(input, Key::S, Key::W));
        ((level + Vec3::Y * axis(input, Key::E, Key::Q)) * input.stable_dt.min(0.1), input.modifiers.shift)
    });
    camera.moved(step * (camera.distance * 0.6).max(2.0) * if fast { 4.0 } else { 1.0 })
}

pub(crate) fn zoom(ui: &Ui, cx: &mut Cx, screen: &Screen, response: &Response) {
    let factor = ui.input(|input| (-input.smooth_scroll_delta.y / ZOOM_POINTS).exp() / input.zoom_delta());
    if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
        let (camera, ray) = (cx.editor.camera(), screen.ray(pointer));
        let toward = match cx.editor.pick(ray) {
            _ if cx.editor.followed().is_some() => camera.pivot,
            Some(hit) => hit.point,
            None => ray.meet_plane(camera.pivot, camera.forward()).unwrap_or(camera.pivot),
        };
        cx.send(Intent::SetCamera(camera.zoomed(toward, factor)));
    }
}

/// The arrow keys turn the camera, so that a hand need not leave the keyboard.
pub(crate) fn drive(ui: &Ui, cx: &mut Cx) {
    let (stick, turn, jump, done) = ui.input(|input| {
        let stick = Vec2::new(axis(input, Key::D, Key::A), axis(input, Key::W, Key::S));
        let turn = Vec2::new(
            axis(input, Key::ArrowRight, Key::ArrowLeft),
            axis(input, Key::ArrowDown, Key::ArrowUp) * 0.5,
        );
        let jump = input.key_down(Key::Space) || input.key_pressed(Key::Space);
        (stick, turn * input.stable_dt.min(0.1) * 2.2, jump, input.key_pressed(Key::Escape))
    });
    if turn != Vec2::ZERO {
        cx.send(Intent::SetCamera(cx.editor.camera().orbited(turn)));
    }
    let typing = ui.ctx().text_edit_focused();
    cx.send(if done {
        Intent::Commit
    } else {
        Intent::Steer { stick: if typing { Vec2::ZERO } else { stick }, jump: jump && !typing }
    });
}
