//! What the pointer does in the viewport. A press decides it, and it holds until the release.

mod advice;
mod grip;
mod wire;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};

use grip::Grip;

use super::Screen;
use super::gizmo::Gizmo;
use super::handles::{self, Held};
use super::limb_tools::LimbTools;
use super::marks::Marker;
use super::navigate::{self, Navigation};
use crate::editor::actions::Menu;
use crate::editor::softs::{Stroke, StrokeMode};
use crate::editor::{Action, AddItem, Edit, Intent, SurfacePoint, Tool, poses};
use crate::parts::MaterialName;
use crate::ui::keys::Claim;
use crate::ui::{Cx, menus};

/// A press that moves fewer points than this is a click.
const CLICK_SLOP: f32 = 5.0;

enum Doing {
    Navigating(Navigation),
    Selecting,
    Handle(Held),
    Gizmo,
    Grabbing(Grip),
    Placing(AddItem, SurfacePoint),
    AddingWaypoint,
    Wiring(wire::Dragged),
    Building,
    Poking,
    Stroking(Box<Stroke>),
    MakingLimb,
}

struct Press {
    button: PointerButton,
    from: Pos2,
    last: Pos2,
    /// Whether it has gone far enough not to be a click.
    is_drag: bool,
    doing: Doing,
}

pub(crate) struct Tools {
    press: Option<Press>,
    gizmo: Gizmo,
    limbs: LimbTools,
    building: super::building::Building,
    /// Where the context menu was opened.
    menu_spot: Option<SurfacePoint>,
    /// What a click would add.
    pub preview: Option<Edit>,
    pub hint: String,
    pub claim: Claim,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            press: None,
            gizmo: Gizmo::default(),
            limbs: LimbTools::default(),
            building: Default::default(),
            menu_spot: None,
            preview: None,
            hint: String::new(),
            claim: Claim::None,
        }
    }
}

impl Tools {
    /// The stroke that is under way in stick-mesh mode.
    pub(crate) fn stroke(&self) -> Option<&Stroke> {
        if let Doing::Stroking(stroke) = &self.press.as_ref()?.doing { Some(stroke) } else { None }
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx,
        screen: &Screen,
        response: &Response,
        markers: &[Marker],
    ) {
        let (events, pointer, modifiers) =
            ui.input(|input| (input.events.clone(), input.pointer.latest_pos(), input.modifiers));
        let old_preview = self.preview.take();
        self.gizmo.prepare(ui, cx, screen, modifiers);
        let mut wants_menu = false;
        // A slow frame can hold a whole click or drag, so each event is taken in turn.
        for event in events {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if self.press.is_none() && owns(ui, response, pos) =>
                {
                    let doing = self.begin(cx, screen, markers, pos, button, modifiers);
                    self.press =
                        doing.map(|doing| Press { button, from: pos, last: pos, is_drag: false, doing });
                }
                Event::PointerButton { pos, button, pressed: false, modifiers }
                    if self.press.as_ref().is_some_and(|it| it.button == button) =>
                {
                    self.drag(ui, cx, screen, pos, modifiers);
                    wants_menu = self.end(cx, screen, markers, modifiers);
                }
                Event::Key { key: Key::Escape, pressed: true, .. } => self.escape(cx),
                _ => {}
            }
        }
        if self.press.as_ref().is_some_and(|press| !ui.input(|input| input.pointer.button_down(press.button)))
        {
            self.end(cx, screen, markers, modifiers);
        }
        if let Some(pointer) = pointer {
            self.drag(ui, cx, screen, pointer, modifiers);
        }
        navigate::zoom(ui, cx, screen, response);
        if cx.editor.driven().is_some() {
            navigate::drive(ui, cx);
        }

        let hover = response.hover_pos().filter(|_| self.press.is_none());
        let held = self
            .press
            .as_ref()
            .and_then(|it| if let Doing::Handle(held) = &it.doing { Some(held) } else { None });
        let on_handle = hover.and_then(|at| handles::at(cx, screen, at)).is_some();
        self.gizmo.paint(ui, hover.filter(|_| !on_handle), held.is_some());
        handles::paint(ui, cx, screen, hover, held);
        if let Some(Press { doing: Doing::Wiring(wire), last, .. }) = &self.press {
            wire.paint(ui, cx, screen, markers, *last);
        }
        super::shaping::paint(ui, cx, screen, hover);
        super::stick_tools::paint(ui, cx, screen, self.stroke(), hover);
        self.limbs.show(ui, cx, screen, markers, hover.filter(|_| !on_handle));
        if let (Tool::Place(item), Some(at), false) = (cx.editor.view().tool, hover, on_handle) {
            self.preview = Some(item.placed(cx.editor.scene(), spot(cx, screen, at, modifiers), None));
        }
        let is_building = self.press.as_ref().is_some_and(|press| matches!(press.doing, Doing::Building));
        let built = self.building.show(ui, cx, screen, if is_building { pointer } else { hover }, modifiers);
        self.preview = self.preview.take().or(built);
        if self.preview != old_preview {
            ui.ctx().request_repaint();
        }
        receive_material(cx, screen, response, pointer);
        self.context_menu(cx, response, wants_menu);
        self.advise(ui, cx, hover.is_some());
    }

    fn begin(
        &mut self,
        cx: &Cx,
        screen: &Screen,
        markers: &[Marker],
        at: Pos2,
        button: PointerButton,
        modifiers: Modifiers,
    ) -> Option<Doing> {
        let (editor, ray) = (cx.editor, screen.ray(at));
        let orbit = Doing::Navigating(if modifiers.shift { Navigation::Pan } else { Navigation::Orbit });
        match button {
            PointerButton::Primary if editor.driven().is_none() => {}
            PointerButton::Secondary if editor.driven().is_none() => {
                return Some(Doing::Navigating(Navigation::Fly));
            }
            _ => return Some(orbit),
        }
        if let Some(held) = handles::at(cx, screen, at) {
            return Some(Doing::Handle(held));
        }
        if modifiers.alt {
            return Some(orbit);
        }
        let grabs = editor.view().tool == Tool::Grab
            || (editor.transport().playing && !editor.view().tool.is_armed());
        if let Some(grip) =
            Marker::pick(markers, at).filter(|_| grabs).and_then(|id| Grip::on_limb(editor, id))
        {
            return Some(Doing::Grabbing(grip));
        }
        if !super::shaping::is_on_other_point(cx, screen, at) && self.gizmo.begin(cx, at) {
            return Some(Doing::Gizmo);
        }
        Some(match editor.view().tool {
            Tool::Place(item) => Doing::Placing(item, spot(cx, screen, at, modifiers)),
            Tool::Level(tool) => {
                self.building.press(cx, screen, tool, at, modifiers);
                Doing::Building
            }
            Tool::Waypoints => Doing::AddingWaypoint,
            Tool::Wire => Doing::Wiring(wire::Dragged::begin(cx, screen, markers, at)?),
            Tool::Poke => Doing::Poking,
            Tool::Sticks(_) => {
                let mode = match (modifiers.command, modifiers.shift) {
                    (true, _) => StrokeMode::Erase,
                    (false, true) => StrokeMode::Add,
                    (false, false) => StrokeMode::Plain,
                };
                Doing::Stroking(Box::new(Stroke::begin(editor, screen.local(at), mode)?))
            }
            Tool::PickLimb | Tool::DrawLimb => Doing::MakingLimb,
            _ if grabs => Grip::along(editor, ray).map_or(Doing::Selecting, Doing::Grabbing),
            _ => Doing::Selecting,
        })
    }

    fn drag(&mut self, ui: &Ui, cx: &mut Cx, screen: &Screen, at: Pos2, modifiers: Modifiers) {
        let Some(press) = &mut self.press else { return };
        let moved = at - std::mem::replace(&mut press.last, at);
        press.is_drag |= at.distance(press.from) > CLICK_SLOP;
        match &mut press.doing {
            Doing::Navigating(how) => {
                press.is_drag |= ui.input(|input| !input.keys_down.is_empty());
                navigate::drag(ui, cx, screen, *how, moved);
            }
            Doing::Handle(held) if at != press.from || press.is_drag => held.drag(cx, screen, at, modifiers),
            Doing::Gizmo if at != press.from || press.is_drag => self.gizmo.drag(cx, screen, at),
            Doing::Stroking(stroke) => cx.intents.extend(stroke.go(cx.editor, screen.local(at))),
            _ if !press.is_drag => {}
            Doing::Selecting => {
                let (area, accent) = (Rect::from_two_pos(press.from, at), cx.colours.accent);
                ui.painter().rect(area, 0, accent.gamma_multiply(0.12), (1.0, accent), StrokeKind::Inside);
            }
            Doing::Grabbing(grip) => grip.pull(ui, cx, screen, at),
            Doing::Placing(item, from) => {
                self.preview =
                    Some(item.placed(cx.editor.scene(), *from, Some(spot(cx, screen, at, modifiers))));
            }
            _ => {}
        }
    }

    /// Says whether it was a right click, which opens the menu.
    fn end(&mut self, cx: &mut Cx, screen: &Screen, markers: &[Marker], modifiers: Modifiers) -> bool {
        let Some(Press { from, last, is_drag, doing, .. }) = self.press.take() else { return false };
        let (editor, ray, adding) = (cx.editor, screen.ray(last), modifiers.shift || modifiers.command);
        let clicked = || {
            let marked = Marker::pick(markers, last);
            marked.or_else(|| editor.pick(ray).map(|hit| editor.selected_by_click(hit.object)))
        };
        match doing {
            Doing::Navigating(Navigation::Fly) if !is_drag => {
                self.menu_spot = Some(spot(cx, screen, last, modifiers));
                if let Some(object) = clicked().filter(|object| !editor.selection().contains(object)) {
                    cx.click(object, false);
                }
                return true;
            }
            Doing::Navigating(_) => {}
            Doing::Selecting | Doing::Gizmo
                if (matches!(doing, Doing::Selecting) || !editor.document().in_gesture() && !is_drag)
                    && super::shaping::release(cx, screen, is_drag.then_some(from), last, modifiers) =>
            {
                self.gizmo.end()
            }
            Doing::Selecting if is_drag => {
                let within = editor.pick_within(&screen.lens, [screen.local(from), screen.local(last)]);
                cx.send(Intent::Select([if adding { editor.selection() } else { &[] }, &within].concat()));
            }
            Doing::Selecting | Doing::Grabbing(_) | Doing::Gizmo
                if !is_drag && !editor.document().in_gesture() =>
            {
                self.gizmo.end();
                match clicked() {
                    Some(object) => cx.click(object, adding),
                    None if adding => {}
                    None => cx.send(Intent::Select(Vec::new())),
                }
            }
            Doing::Placing(item, at) => {
                cx.send(Intent::Place { item, at, to: is_drag.then(|| spot(cx, screen, last, modifiers)) })
            }
            Doing::Stroking(stroke) => cx.intents.extend(stroke.finish(editor)),
            Doing::Wiring(wire) => wire.finish(cx, screen, markers, last),
            Doing::Poking => cx.send(Intent::Poke(ray)),
            Doing::Building => self.building.release(cx, screen, last, modifiers),
            Doing::MakingLimb => self.limbs.click(cx, screen, markers, last),
            Doing::AddingWaypoint => match editor.routed().and_then(|node| {
                Some((node.object.id, poses::add_waypoint(node, editor.firm_spot(ray).point)?))
            }) {
                Some((id, edit)) => cx.intents.extend([Intent::Select(vec![id]), edit.into()]),
                None => cx.send(Action::Use(Tool::Waypoints)),
            },
            _ => {
                self.gizmo.end();
                cx.send(Intent::Commit);
            }
        }
        false
    }

    fn escape(&mut self, cx: &mut Cx) {
        self.building.cancel();
        self.gizmo.end();
        match self.press.take().map(|press| press.doing) {
            Some(Doing::Navigating(_)) => {}
            Some(_) => cx.send(Intent::Cancel),
            None if self.claim == Claim::Escape => cx.send(Action::Use(Tool::Move)),
            None => {}
        }
    }

    fn context_menu(&mut self, cx: &mut Cx, response: &Response, open: bool) {
        let command = if open { Some(true.into()) } else { response.clicked().then_some(false.into()) };
        egui::Popup::menu(response).open_memory(command).at_pointer_fixed().show(|ui| {
            ui.menu_button("Add here", |ui| {
                // The Add menu's own items, with the place changed.
                let mut intents = Vec::new();
                menus::items(ui, &mut Cx { intents: &mut intents, ..*cx }, &Menu::add_items(Action::Add));
                if let (Some(Intent::Do(Action::Add(item))), Some(at)) = (intents.pop(), self.menu_spot) {
                    cx.send(Intent::Place { item, at, to: None });
                }
            });
            ui.separator();
            menus::items(ui, cx, &Menu::context().items);
        });
    }
}

/// Where something that is placed at the pointer goes.
fn spot(cx: &Cx, screen: &Screen, at: Pos2, modifiers: Modifiers) -> SurfacePoint {
    cx.editor.snapped_spot(screen.ray(at), cx.editor.view().snap.always != modifiers.command)
}

/// Whether a press at a point is the viewport's own, and not a widget's or a menu's above it.
fn owns(ui: &Ui, response: &Response, at: Pos2) -> bool {
    let is_ours = response.is_pointer_button_down_on() || response.hovered() || response.drag_stopped();
    is_ours && response.rect.contains(at) && !egui::Popup::is_any_open(ui.ctx())
}

fn receive_material(cx: &mut Cx, screen: &Screen, response: &Response, pointer: Option<Pos2>) {
    let Some(material) = response.dnd_hover_payload::<MaterialName>() else { return };
    let Some(hit) = pointer.and_then(|at| cx.editor.pick(screen.ray(at))) else { return };
    if response.dnd_release_payload::<MaterialName>().is_some() {
        let (scene, selection) = (cx.editor.scene(), cx.editor.selection());
        let has_shape = |node: &&crate::sim::SceneNode| {
            scene.subtree(node.object.id).iter().any(|it| !it.colliders.is_empty())
        };
        let object = scene.lineage(hit.object).find(has_shape).map_or(hit.object, |node| node.object.id);
        let objects = if selection.contains(&object) { selection.to_vec() } else { vec![object] };
        cx.send(Intent::Select(objects.clone()));
        cx.send(Edit::AssignMaterial { objects, material: (*material).clone() });
    }
}
