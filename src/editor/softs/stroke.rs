//! One press of the pointer in stick-mesh mode. It works on a draft, and letting go makes one edit.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::sticks::{Seen, cut};
use super::{Mark, StickMesh, StickTool, changed};
use crate::editor::{Edit, Editor, Intent};
use crate::parts::Level;
use crate::physics::soft::{CookedMesh, SoftMarks, SoftShape, StickKind, ordered};

/// A click takes what is within this many points of the picture.
const PICK_RADIUS: f32 = 10.0;
/// A press that moves fewer points than this is a click.
const CLICK_SLOP: f32 = 4.0;

/// What the keys that were held make of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrokeMode {
    Plain,
    Add,
    Erase,
}

pub struct Stroke {
    tool: StickTool,
    mode: StrokeMode,
    /// As it was at the press, of the scene as it was then.
    shape: SoftShape,
    /// Where the pointer has been in the picture.
    pub(crate) path: Vec<Vec2>,
    is_drag: bool,
    pub(crate) marks: SoftMarks,
    pub(crate) selected: BTreeSet<u32>,
    /// The point of the shape that was under the press.
    pub(crate) taken: Option<u32>,
    /// The most that the brush has covered each point, so that going over it again adds nothing.
    covered: BTreeMap<u32, f32>,
}

fn distance_to(point: Vec2, [a, b]: [Vec2; 2]) -> f32 {
    point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-6)).clamp(0.0, 1.0)))
}

fn crosses([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    let parts = |[from, to]: [Vec2; 2], ends: [Vec2; 2]| {
        let [one, other] = ends.map(|end| (to - from).perp_dot(end - from) > 0.0);
        one != other
    };
    parts([a, b], [c, d]) && parts([c, d], [a, b])
}

impl StickMesh<'_> {
    /// The point of the shape that a click would take.
    pub(crate) fn point_at(seen: &[Option<Seen>], at: Vec2) -> Option<u32> {
        let near = seen.iter().zip(0..).filter_map(|(seen, point)| {
            Some((seen.filter(|it| it.in_reach)?.at.distance(at), point)).filter(|it| it.0 <= PICK_RADIUS)
        });
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    }
}

impl Stroke {
    pub fn begin(editor: &Editor, at: Vec2, mode: StrokeMode) -> Option<Self> {
        let mesh = editor.stick_mesh()?;
        let mut shape = mesh.shape.clone();
        // The run may still be of the scene before the last stroke, whose marks must not be lost.
        shape.soft_mesh = editor.scene().soft(shape.object)?.soft_mesh.clone();
        let cooked_mesh = shape.soft_mesh.cooked().ok()?;
        if shape.net.points.iter().any(|point| point.source as usize >= cooked_mesh.start.len()) {
            return None;
        }
        let taken = StickMesh::point_at(&mesh.seen(&editor.lens()), at);
        let mut selected = mesh.selected.clone();
        let tool = match (mesh.tool, taken.map(|point| shape.net.points[point as usize].source)) {
            (StickTool::Move, Some(point)) if mode == StrokeMode::Plain => {
                if !selected.contains(&point) {
                    selected = [point].into();
                }
                StickTool::Move
            }
            (StickTool::Move, _) => StickTool::Select,
            (tool, _) => tool,
        };
        let (marks, path, covered) = (cooked_mesh.marks.clone(), vec![at], BTreeMap::new());
        let mut stroke = Self { tool, mode, shape, path, is_drag: false, marks, selected, taken, covered };
        stroke.sweep(editor, [at, at]);
        Some(stroke)
    }

    pub(crate) fn tool(&self) -> StickTool {
        self.tool
    }

    /// Takes it on to a place in the picture. A move is shown as a gesture, so that the mesh follows.
    pub fn go(&mut self, editor: &Editor, to: Vec2) -> Option<Intent> {
        let last = self.path[self.path.len() - 1];
        if to == last || (!self.is_drag && !self.tool.is_brush() && to.distance(last) < CLICK_SLOP) {
            return None;
        }
        self.is_drag = true;
        self.path.push(to);
        self.sweep(editor, [last, to]);
        (self.tool == StickTool::Move).then(|| self.edit(editor).map(Intent::Preview)).flatten()
    }

    pub fn finish(mut self, editor: &Editor) -> Vec<Intent> {
        let (Some(mesh), soft_mesh) = (editor.stick_mesh(), self.shape.soft_mesh.clone()) else {
            return vec![Intent::Cancel];
        };
        let (seen, Ok(cooked_mesh)) = (mesh.seen(&editor.lens()), soft_mesh.cooked()) else {
            return Vec::new();
        };
        let (from, to) = (self.path[0], self.path[self.path.len() - 1]);
        let taken = self.taken.map(|point| self.shape.net.points[point as usize].source);
        match self.tool {
            StickTool::Select => {
                let boxed = |it: &&Seen| it.in_reach && it.at.clamp(from.min(to), from.max(to)) == it.at;
                let within = seen.iter().flatten().filter(boxed).map(|it| it.source);
                let points: Vec<_> =
                    if self.is_drag { within.collect() } else { taken.into_iter().collect() };
                if self.mode == StrokeMode::Plain {
                    self.selected.clear();
                }
                points.into_iter().for_each(|point| self.choose(point));
            }
            StickTool::Add => {
                let other =
                    StickMesh::point_at(&seen, to).and_then(|point| Some(seen[point as usize]?.source));
                Mark::Join.apply(&mut self.marks, cooked_mesh, &taken.into_iter().chain(other).collect());
            }
            StickTool::Cut if !self.is_drag => {
                let sticks = self.sticks_in_reach(cooked_mesh, &mesh, &seen, StickKind::Shear);
                let away = sticks.into_iter().map(|(ends, line)| (distance_to(to, line), ends));
                let nearest = away.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 <= PICK_RADIUS);
                nearest.into_iter().for_each(|(_, ends)| self.sever(cooked_mesh, ends));
            }
            _ => {}
        }
        let edit = match self.tool {
            StickTool::Move => Some(Intent::Commit),
            _ => self.edit(editor).filter(|_| self.marks != cooked_mesh.marks).map(Intent::Edit),
        };
        edit.into_iter().chain([Intent::SelectPoints(self.selected)]).collect()
    }

    fn edit(&self, editor: &Editor) -> Option<Edit> {
        let mark = match self.tool {
            StickTool::Select | StickTool::Brush => return None,
            StickTool::Pin if self.mode == StrokeMode::Erase => Mark::Unpin,
            StickTool::Cut if self.mode == StrokeMode::Erase => Mark::Join,
            StickTool::Pin => Mark::Pin(None),
            StickTool::Stiffness => Mark::Stiffness(1.0),
            StickTool::Mass => Mark::Mass(1.0),
            StickTool::Distance => Mark::Distance(1.0),
            StickTool::Move => Mark::Shift(Vec3::ZERO),
            StickTool::Add => Mark::Join,
            StickTool::Cut => Mark::Cut,
        };
        let edits = self.shape.soft_mesh.cooked().ok()?.edits_for(&self.marks);
        Some(changed(editor.scene(), self.shape.object, mark.label(), |settings| settings.edits = edits))
    }

    fn sweep(&mut self, editor: &Editor, way: [Vec2; 2]) -> Option<()> {
        let (mesh, soft_mesh, lens) = (editor.stick_mesh()?, self.shape.soft_mesh.clone(), editor.lens());
        let cooked_mesh = soft_mesh.cooked().ok()?;
        match self.tool {
            StickTool::Move => {
                let (held, forward) = (self.shape.point(self.taken?), lens.camera.forward());
                let [from, to] = [self.path[0], way[1]].map(|at| lens.ray(at).meet_plane(held, forward));
                let by = editor.scene().soft(self.shape.object)?.pose.rotation.inverse() * (to? - from?);
                self.marks = cooked_mesh.marks.clone();
                Mark::Shift(by).apply(&mut self.marks, cooked_mesh, &self.selected);
            }
            StickTool::Cut if self.is_drag => {
                // Those that are not drawn would hold the cut shut.
                let sticks = self.sticks_in_reach(cooked_mesh, &mesh, &mesh.seen(&lens), StickKind::Brace);
                let crossed = sticks.into_iter().filter(|&(_, line)| crosses(line, way));
                crossed.for_each(|(ends, _)| self.sever(cooked_mesh, ends));
            }
            tool if tool.is_brush() => {
                let radius = editor.view().brush.radius;
                for seen in mesh.seen(&lens).into_iter().flatten().filter(|it| it.in_reach) {
                    let out = distance_to(seen.at, way) / radius;
                    if out <= 1.0 && (seen.source as usize) < cooked_mesh.start.len() {
                        // Full in its inner half, and fading to its rim.
                        self.paint(editor, cooked_mesh, seen.source, (2.0 - 2.0 * out).min(1.0));
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    fn paint(&mut self, editor: &Editor, cooked_mesh: &CookedMesh, point: u32, weight: f32) {
        let (brush, erasing) = (editor.view().brush, self.mode == StrokeMode::Erase);
        let covered = self.covered.entry(point).or_default();
        *covered = covered.max(weight * brush.strength);
        let covered = *covered;
        let (before, now, factor) = match self.tool {
            StickTool::Stiffness => {
                (&cooked_mesh.marks.stiffness, &mut self.marks.stiffness, brush.stiffness)
            }
            StickTool::Mass => (&cooked_mesh.marks.mass, &mut self.marks.mass, brush.mass),
            StickTool::Distance => {
                let from = cooked_mesh.marks.distance.get(&point).copied().unwrap_or(0.0);
                let share = from + (if erasing { 0.0 } else { brush.distance } - from) * covered;
                return match share > 0.0 {
                    true => _ = self.marks.distance.insert(point, share),
                    false => _ = self.marks.distance.remove(&point),
                };
            }
            StickTool::Pin if erasing => {
                return Mark::Unpin.apply(&mut self.marks, cooked_mesh, &[point].into());
            }
            StickTool::Pin => return self.marks.pins.extend([(point, brush.holder)]),
            _ => return self.choose(point),
        };
        let from = before.get(&point).map_or(0, |level| level.0);
        let to = if erasing { 0 } else { Level::of(factor).0 };
        match from + ((to - from) as f32 * covered).round() as i32 {
            0 => now.remove(&point),
            level => now.insert(point, Level(level)),
        };
    }

    fn choose(&mut self, point: u32) {
        match self.mode {
            StrokeMode::Erase => self.selected.remove(&point),
            StrokeMode::Plain | StrokeMode::Add => self.selected.insert(point),
        };
    }

    fn sever(&mut self, cooked_mesh: &CookedMesh, ends: [u32; 2]) {
        match self.mode {
            StrokeMode::Erase => _ = self.marks.cut.remove(&ends),
            StrokeMode::Plain | StrokeMode::Add => cut(&mut self.marks, cooked_mesh, ends),
        }
    }

    /// The sticks of at least a kind, or when mending the cut ones, with their lines in the picture.
    fn sticks_in_reach(
        &self,
        cooked_mesh: &CookedMesh,
        mesh: &StickMesh,
        seen: &[Option<Seen>],
        least: StickKind,
    ) -> Vec<([u32; 2], [Vec2; 2])> {
        let in_picture = |ends: [u32; 2]| {
            let [a, b] = [(*seen.get(ends[0] as usize)?)?, (*seen.get(ends[1] as usize)?)?];
            (a.in_reach && b.in_reach).then(|| (ordered([a.source, b.source]), [a.at, b.at]))
        };
        let whole = mesh.shape.net.sticks.iter().filter(|stick| stick.kind >= least).map(|stick| stick.ends);
        match self.mode {
            StrokeMode::Erase => cooked_mesh.marks.cut.iter().copied().filter_map(in_picture).collect(),
            StrokeMode::Plain | StrokeMode::Add => whole.filter_map(in_picture).collect(),
        }
    }
}
