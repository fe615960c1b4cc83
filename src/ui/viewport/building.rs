//! The pointer while a level is drawn, cut, measured or filled with copies.

use egui::{Key, Modifiers, Pos2, Ui, vec2};
use glam::Vec3;

use super::Screen;
use crate::editor::level::drawing::Footprint;
use crate::editor::level::snapping::{SnapTarget, along_surface};
use crate::editor::level::{LevelAction, LevelTool, openings, prefabs};
use crate::editor::{Action, Edit, Intent, SurfacePoint, Tool};
use crate::ui::widgets::number::short;
use crate::ui::{Cx, widgets};

/// The ruler takes a vertex that is within this many points of the pointer.
const VERTEX_RADIUS: f32 = 10.0;

#[derive(Default)]
enum Stage {
    #[default]
    Waiting,
    Base(Footprint),
    Height(Footprint),
    /// From a spot, to cut or to measure.
    Dragging(SurfacePoint),
    Measured([Vec3; 2]),
}

#[derive(Default)]
pub(crate) struct Building {
    /// The tool that the stage is of.
    tool: Option<LevelTool>,
    stage: Stage,
}

/// Drawing keeps to the grid unless Ctrl is held. Placing goes by the toolbar's switch.
fn spot(cx: &Cx, screen: &Screen, tool: LevelTool, at: Pos2, modifiers: Modifiers) -> SurfacePoint {
    let (editor, ray, snap) = (cx.editor, screen.ray(at), cx.editor.view().snap);
    let vertex = || {
        editor
            .vertex_near(&editor.pick(ray)?)
            .filter(|&it| screen.project(it).is_some_and(|it| it.distance(at) < VERTEX_RADIUS))
    };
    match tool {
        LevelTool::Cut(_) if !modifiers.command => along_surface(editor.spot(ray), snap.metres),
        LevelTool::Ruler if let Some(point) = vertex() => SurfacePoint { point, ..editor.spot(ray) },
        LevelTool::Cut(_) => editor.spot(ray),
        _ => editor.snapped_spot(ray, snap.always != modifiers.command),
    }
}

/// Where a drag on a wall has got to.
fn dragged_to(cx: &Cx, screen: &Screen, from: SurfacePoint, at: Pos2, modifiers: Modifiers) -> Option<Vec3> {
    let spot = SurfacePoint { point: screen.ray(at).meet_plane(from.point, from.normal)?, ..from };
    Some(if modifiers.command { spot } else { along_surface(spot, cx.editor.view().snap.metres) }.point)
}

impl Building {
    pub(crate) fn cancel(&mut self) {
        self.stage = Stage::Waiting;
    }

    pub(crate) fn hint(&self, tool: LevelTool) -> String {
        match (&self.stage, tool) {
            (Stage::Height(_), _) => "Move to set its height, and click · Escape stops".to_owned(),
            (_, LevelTool::Draw(_) | LevelTool::Cut(_)) => {
                format!("{} · Ctrl leaves the grid · Escape stops", tool.entry().help)
            }
            _ => format!("{} · Escape stops", tool.entry().help),
        }
    }

    pub(crate) fn press(
        &mut self,
        cx: &Cx,
        screen: &Screen,
        tool: LevelTool,
        at: Pos2,
        modifiers: Modifiers,
    ) {
        self.stage = match (std::mem::take(&mut self.stage), tool) {
            (Stage::Height(base), _) if self.tool == Some(tool) => Stage::Height(base),
            (_, LevelTool::Draw(drawn)) => {
                Stage::Base(Footprint::begin(cx.editor, drawn, screen.ray(at), !modifiers.command))
            }
            _ => Stage::Dragging(spot(cx, screen, tool, at, modifiers)),
        };
        self.tool = Some(tool);
    }

    pub(crate) fn release(&mut self, cx: &mut Cx, screen: &Screen, at: Pos2, modifiers: Modifiers) {
        let (scene, view, ray) = (cx.editor.scene(), cx.editor.view(), screen.ray(at));
        let Some(tool) = self.tool else { return };
        match (std::mem::take(&mut self.stage), tool) {
            (Stage::Base(mut base), _) => {
                base.reach(ray);
                // From straight above there is no height to point at.
                let asks_height = base.drawn.asks_height() && ray.direction.dot(base.normal()).abs() < 0.98;
                match base.edit(scene, &view.building) {
                    Some(_) if asks_height => self.stage = Stage::Height(base),
                    edit => cx.intents.extend(edit.map(Intent::Edit)),
                }
            }
            (Stage::Height(mut base), _) => {
                base.raise(ray);
                cx.intents.extend(base.edit(scene, &view.building).map(Intent::Edit));
            }
            (Stage::Dragging(from), LevelTool::Cut(kind)) => {
                let cut = openings::cut(scene, kind, from, dragged_to(cx, screen, from, at, modifiers));
                cx.send(
                    cut.map_or(
                        Intent::Complain("Click a blockout wall or an upright box".to_owned()),
                        |it| it.edit.into(),
                    ),
                );
            }
            (Stage::Dragging(from), LevelTool::Ruler) => {
                self.stage = Stage::Measured([from.point, spot(cx, screen, tool, at, modifiers).point]);
            }
            (Stage::Dragging(_), LevelTool::PlacePrefab(prefab)) => {
                let placing = prefabs::placing(
                    scene,
                    prefab,
                    spot(cx, screen, tool, at, modifiers).point,
                    view.building.quarter_turns,
                );
                cx.intents.extend(placing.map(|(edit, _)| Intent::Edit(edit)));
            }
            (Stage::Dragging(_), LevelTool::Array) => space_array(cx, screen, at, modifiers),
            _ => {}
        }
    }

    /// Paints what is under way, and gives what a click would add. `pointer` is set while it is over the picture.
    pub(crate) fn show(
        &mut self,
        ui: &Ui,
        cx: &mut Cx,
        screen: &Screen,
        pointer: Option<Pos2>,
        modifiers: Modifiers,
    ) -> Option<Edit> {
        let (scene, view) = (cx.editor.scene(), cx.editor.view());
        let tool = if let Tool::Level(tool) = view.tool { Some(tool) } else { None };
        if std::mem::replace(&mut self.tool, tool) != tool {
            self.cancel();
        }
        let tool = tool?;
        if tool == LevelTool::Array
            && !ui.ctx().text_edit_focused()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && pointer.is_some()
        {
            cx.send(Action::Level(LevelAction::MakeArray));
        }
        if let Stage::Measured(ends) = self.stage {
            paint_ruler(ui, cx, screen, ends);
        }
        let (at, colour) = (pointer?, cx.colours.selected);
        let dot = |point| {
            screen.project(point).map(|at| ui.painter().circle(at, 4.0, colour, (1.0, egui::Color32::BLACK)))
        };
        let base = match (&mut self.stage, tool) {
            (Stage::Base(base), _) => {
                base.reach(screen.ray(at));
                *base
            }
            (Stage::Height(base), _) => {
                base.raise(screen.ray(at));
                *base
            }
            (stage, LevelTool::Cut(kind)) => {
                let (from, to) = match *stage {
                    Stage::Dragging(from) => (from, dragged_to(cx, screen, from, at, modifiers)),
                    _ => (spot(cx, screen, tool, at, modifiers), None),
                };
                let corners =
                    openings::cut(scene, kind, from, to)?.outline.into_iter().map(|it| screen.project(it));
                ui.painter().add(egui::Shape::closed_line(corners.collect::<Option<_>>()?, (2.0, colour)));
                return None;
            }
            (_, LevelTool::PlacePrefab(prefab)) => {
                let (_, fragment) = prefabs::placing(
                    scene,
                    prefab,
                    spot(cx, screen, tool, at, modifiers).point,
                    view.building.quarter_turns,
                )?;
                return Some(Edit::Insert { fragment: Box::new(fragment), parent: None });
            }
            (stage, _) => {
                match (stage, tool) {
                    (Stage::Dragging(from), LevelTool::Ruler) => {
                        paint_ruler(
                            ui,
                            cx,
                            screen,
                            [from.point, spot(cx, screen, tool, at, modifiers).point],
                        );
                    }
                    (Stage::Dragging(_), _) => space_array(cx, screen, at, modifiers),
                    (_, LevelTool::Draw(drawn)) => {
                        _ = dot(Footprint::begin(cx.editor, drawn, screen.ray(at), !modifiers.command).from)
                    }
                    _ => _ = dot(spot(cx, screen, tool, at, modifiers).point),
                }
                return None;
            }
        };
        dot(base.from);
        dot(base.to);
        let [x, y, z] = base.extent(&view.building).abs().to_array().map(short);
        widgets::tag(ui.painter(), at + vec2(16.0, -8.0), &format!("{x} × {z} m, {y} m high"));
        base.edit(scene, &view.building)
    }
}

/// Spaces the array so that its last copy is under the pointer.
fn space_array(cx: &mut Cx, screen: &Screen, at: Pos2, modifiers: Modifiers) {
    let (mut view, bounds) =
        (cx.editor.view().clone(), cx.editor.staging().bounds_under(cx.editor.selection()));
    let foot = bounds.centre().with_y(bounds.min.y);
    let Some(far) = screen.ray(at).meet_plane(foot, Vec3::Y) else { return };
    let step = (!modifiers.command && view.snap.target == SnapTarget::Grid).then_some(view.snap.metres);
    view.building.array = view.building.array.reaching(far - foot, step);
    if view != *cx.editor.view() {
        cx.send(Intent::SetView(view));
    }
}

fn paint_ruler(ui: &Ui, cx: &Cx, screen: &Screen, [from, to]: [Vec3; 2]) {
    let Some((a, b)) = screen.project(from).zip(screen.project(to)) else { return };
    ui.painter().line_segment([a, b], (2.0, cx.colours.selected));
    [a, b].into_iter().for_each(|end| _ = ui.painter().circle_filled(end, 3.5, cx.colours.selected));
    let span = crate::parts::rounded((to - from).abs(), 1e3);
    let [x, y, z] = span.to_array().map(short);
    let slope = span.y.atan2(span.x.hypot(span.z)).to_degrees();
    let text = format!("{} m · X {x}, Y {y}, Z {z} · {slope:.0}°", short(span.length()));
    widgets::tag(ui.painter(), a.lerp(b, 0.5) + vec2(8.0, -8.0), &text);
}
