//! The picture of the level, with its toolbar above and the timeline below.

mod axes;
mod banners;
mod bones;
mod building;
mod building_card;
mod cards;
mod clip_track;
mod footfalls;
mod gizmo;
mod handles;
mod limb_tools;
mod marks;
mod navigate;
mod picture;
mod pins;
mod shaping;
mod spring_card;
mod status_band;
mod stick_card;
mod stick_tools;
mod take_marks;
mod timeline;
mod toolbar;
mod tools;
mod walkers;

use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui_glow::CallbackFn;
use egui::{Align2, FontId, Id, PaintCallback, Pos2, Rect, Sense, Ui, UiBuilder};
use glam::{Vec2, Vec3};

use super::Cx;
use super::keys::Claim;
use crate::editor::{Intent, Lens};
use crate::geometry::Ray;
use crate::render::{Area, DrawList, Renderer};

use timeline::TimelineBar;
use tools::Tools;

const TOOLBAR_HEIGHT: f32 = 32.0;

/// The renderer, or why there is none.
type Gpu = Arc<Mutex<Result<Renderer, String>>>;

pub(crate) struct Viewport {
    pub welcome: bool,
    gpu: Gpu,
    memory: picture::Memory,
    /// What was last drawn.
    pub picture: Option<Arc<DrawList>>,
    tools: Tools,
    timeline: TimelineBar,
    clip_track: clip_track::ClipTrack,
    rect: Rect,
}

/// The picture's place in the window, and the lens that fills it.
#[derive(Clone, Copy)]
struct Screen {
    rect: Rect,
    lens: Lens,
}

impl Screen {
    fn local(&self, at: Pos2) -> Vec2 {
        Vec2::new(at.x - self.rect.left(), at.y - self.rect.top())
    }

    fn ray(&self, at: Pos2) -> Ray {
        self.lens.ray(self.local(at))
    }

    fn project(&self, point: Vec3) -> Option<Pos2> {
        self.lens.project(point).map(|at| self.rect.min + egui::vec2(at.x, at.y))
    }
}

impl Viewport {
    pub(crate) fn new(gl: Option<Arc<eframe::glow::Context>>) -> Self {
        let renderer = gl.ok_or_else(|| "there is no OpenGL".to_owned());
        Self {
            welcome: false,
            gpu: Arc::new(Mutex::new(
                renderer.and_then(|gl| Renderer::new(gl).map_err(|error| error.to_string())),
            )),
            memory: Default::default(),
            picture: None,
            tools: Tools::default(),
            timeline: TimelineBar::default(),
            clip_track: Default::default(),
            rect: Rect::ZERO,
        }
    }

    pub(crate) fn rect(&self) -> Rect {
        self.rect
    }

    /// What the mouse does just now.
    pub(crate) fn hint(&self) -> &str {
        &self.tools.hint
    }

    pub(crate) fn keyboard(&self) -> Claim {
        self.tools.claim
    }

    /// GPU objects must be freed while their context is still alive.
    pub(crate) fn release_gpu(&self) {
        *self.gpu.lock().unwrap_or_else(PoisonError::into_inner) = Err("the window is closing".to_owned());
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let whole = ui.max_rect();
        let (bar, rest) = whole.split_top_bottom_at_y(whole.top() + TOOLBAR_HEIGHT);
        let (rect, strip) =
            rest.split_top_bottom_at_y((rest.bottom() - timeline::HEIGHT).max(rest.top() + 1.0));
        self.rect = rect;
        toolbar::show(&mut ui.new_child(UiBuilder::new().max_rect(bar.shrink2(egui::vec2(6.0, 4.0)))), cx);
        self.timeline.show(ui, cx, strip);

        let size = Vec2::new(rect.width(), rect.height()).max(Vec2::ONE);
        let mut screen = Screen { rect, lens: cx.editor.lens() };
        if std::mem::replace(&mut screen.lens.size, size) != size {
            cx.send(Intent::SetViewportSize(size));
        }
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect));
        ui.set_clip_rect(rect.intersect(ui.clip_rect()));
        let response = ui.interact(rect, Id::unique("viewport"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "Viewport"));

        let list = picture::build(
            cx,
            &screen.lens,
            &mut self.memory,
            self.tools.preview.as_ref(),
            self.tools.stroke(),
        );
        let list = self.picture.insert(Arc::new(list)).clone();
        self.paint(ui, cx, list);
        let markers = marks::show(ui, cx, &screen);
        self.tools.show(ui, cx, &screen, &response, &markers);
        marks::limb_tags(ui, cx, &screen);
        let ruler = self.timeline.ruler(strip);
        let chart = footfalls::show(ui, cx, &ruler, strip);
        self.clip_track.show(ui, cx, &ruler, chart.unwrap_or(strip));
        pins::show(ui, cx, &screen);
        axes::show(ui, cx, rect);
        cards::show(ui, cx, rect, &mut self.welcome);
    }

    fn paint(&self, ui: &Ui, cx: &Cx, list: Arc<DrawList>) {
        if let Err(why) = &*self.gpu.lock().unwrap_or_else(PoisonError::into_inner) {
            let (text, font) = (format!("The level cannot be drawn: {why}"), FontId::proportional(14.0));
            ui.painter().rect_filled(self.rect, 0, cx.colours.well);
            ui.painter().text(self.rect.center(), Align2::CENTER_CENTER, text, font, cx.colours.weak);
            return;
        }
        let gpu = self.gpu.clone();
        let callback = CallbackFn::new(move |info, painter| {
            let mut gpu = gpu.lock().unwrap_or_else(PoisonError::into_inner);
            let Ok(renderer) = &mut *gpu else { return };
            let pixels = info.viewport_in_pixels();
            let (width, height) = (pixels.width_px.max(0) as u32, pixels.height_px.max(0) as u32);
            let area = Area { left: pixels.left_px, bottom: pixels.from_bottom_px, width, height };
            if let Err(error) = renderer.draw(&list, area, info.pixels_per_point, painter.intermediate_fbo())
            {
                eprintln!("error: {error}");
                *gpu = Err("the graphics driver failed; the reason is on the terminal".to_owned());
            }
        });
        ui.painter().add(PaintCallback { rect: self.rect, callback: Arc::new(callback) });
    }
}
