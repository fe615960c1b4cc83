//! Stick-mesh mode: the selected points of one soft body, and what can be done to them.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};

use super::changed;
use super::making::bone_above;
use crate::editor::{Edit, Editor, Lens, Overlay, Tool};
use crate::parts::{Level, ObjectId};
use crate::physics::soft::{CookedMesh, SoftMarks, SoftShape, StickKind, ordered, volume_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StickTool {
    Select,
    Brush,
    Pin,
    Distance,
    Stiffness,
    Mass,
    Move,
    Add,
    Cut,
}

impl StickTool {
    pub(crate) const ALL: [Self; 9] = [
        Self::Select,
        Self::Brush,
        Self::Pin,
        Self::Distance,
        Self::Stiffness,
        Self::Mass,
        Self::Move,
        Self::Add,
        Self::Cut,
    ];

    /// Its label, and what the pointer does.
    pub(crate) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Select => ("Select points", "Click a point or drag a box · Shift adds · Ctrl takes away"),
            Self::Brush => ("Brush-select points", "Brush over points to select them · Ctrl takes away"),
            Self::Pin => ("Paint pins", "Brush over points to pin them · Ctrl frees them"),
            Self::Distance => (
                "Paint distance",
                "Brush how far worn cloth may stray from its skin · Ctrl holds it on the skin",
            ),
            Self::Stiffness => ("Paint stiffness", "Brush to stiffen or slacken the sticks · Ctrl erases"),
            Self::Mass => ("Paint mass", "Brush to give points more or less of the mass · Ctrl erases"),
            Self::Move => (
                "Move points",
                "Drag a point, and the selected ones follow · Sticks rest at their new lengths",
            ),
            Self::Add => ("Add sticks", "Drag from one point to another"),
            Self::Cut => ("Cut sticks", "Click a stick, or drag across several · Ctrl mends them"),
        }
    }

    pub(crate) fn is_brush(self) -> bool {
        matches!(self, Self::Brush | Self::Pin | Self::Distance | Self::Stiffness | Self::Mass)
    }
}

/// The settings of the stick-mesh tools.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    /// In points of the picture.
    pub(crate) radius: f32,
    /// How much of the way to its factor one stroke goes.
    pub(crate) strength: f32,
    pub(crate) stiffness: f32,
    pub(crate) mass: f32,
    /// As a share of the cloth's greatest distance.
    pub(crate) distance: f32,
    /// What pins are fixed to. `None` stands for the world.
    pub holder: Option<ObjectId>,
    /// Whether the bend and bracing sticks are drawn.
    pub(crate) inner_sticks: bool,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            radius: 28.0,
            strength: 1.0,
            stiffness: 10.0,
            mass: 4.0,
            distance: 0.5,
            holder: None,
            inner_sticks: false,
        }
    }
}

/// Something done to some points, or to the sticks between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Pin(Option<ObjectId>),
    Unpin,
    Stiffness(f32),
    Mass(f32),
    /// A share of a worn cloth's greatest distance.
    Distance(f32),
    /// In the body's own axes.
    Shift(Vec3),
    /// A factor on rest lengths.
    Length(f32),
    Join,
    Cut,
    Watch,
    Restore,
}

impl Mark {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Pin(_) => "pin points",
            Self::Unpin => "free points",
            Self::Stiffness(_) => "paint stiffness",
            Self::Mass(_) => "paint mass",
            Self::Distance(_) => "paint distance",
            Self::Shift(_) => "move points",
            Self::Length(_) => "change rest lengths",
            Self::Join => "add stick",
            Self::Cut => "cut sticks",
            Self::Watch => "plot point",
            Self::Restore => "restore points",
        }
    }

    pub fn apply(self, marks: &mut SoftMarks, cooked_mesh: &CookedMesh, points: &BTreeSet<u32>) {
        let within = |ends: &[u32; 2]| ends.iter().all(|end| points.contains(end));
        let sticks = cooked_mesh.net.sticks.iter().map(|stick| stick.ends).filter(within);
        let each = points.iter().copied();
        match self {
            Self::Pin(to) => marks.pins.extend(each.map(|point| (point, to))),
            Self::Unpin => each.for_each(|point| _ = marks.pins.remove(&point)),
            Self::Stiffness(factor) => marks.stiffness.extend(each.map(|point| (point, Level::of(factor)))),
            Self::Mass(factor) => marks.mass.extend(each.map(|point| (point, Level::of(factor)))),
            Self::Distance(share) => marks.distance.extend(each.map(|point| (point, share))),
            Self::Shift(by) => each.for_each(|point| *marks.moved.entry(point).or_default() += by),
            Self::Length(factor) => marks.lengths.extend(sticks.map(|ends| (ends, factor))),
            Self::Join => {
                let ends = points.first().zip(points.last()).map(|(&a, &b)| ordered([a, b]));
                // Where one was cut, this mends it.
                marks.added.extend(ends.filter(|ends| ends[0] != ends[1] && !marks.cut.remove(ends)));
            }
            Self::Cut => sticks.for_each(|ends| cut(marks, cooked_mesh, ends)),
            Self::Watch => marks.watched = points.first().copied().filter(|&it| Some(it) != marks.watched),
            Self::Restore => {
                Self::Unpin.apply(marks, cooked_mesh, points);
                marks.stiffness.retain(|point, _| !points.contains(point));
                marks.mass.retain(|point, _| !points.contains(point));
                marks.moved.retain(|point, _| !points.contains(point));
                marks.added.retain(|ends| !within(ends));
                marks.cut.retain(|ends| !within(ends));
                marks.lengths.retain(|ends, _| !within(ends));
            }
        }
    }
}

/// A stick that was added by hand is forgotten. Any other is recorded as cut.
pub(super) fn cut(marks: &mut SoftMarks, cooked_mesh: &CookedMesh, ends: [u32; 2]) {
    marks.lengths.remove(&ends);
    match cooked_mesh.marks.added.contains(&ends) {
        true => marks.added.remove(&ends),
        false => marks.cut.insert(ends),
    };
}

#[derive(Default)]
pub(crate) struct PointSelection {
    /// The body, and how many points it has. Numbers mean other points once either changes.
    of: Option<(ObjectId, usize)>,
    points: BTreeSet<u32>,
}

/// The soft body that is being edited, as it is shown.
pub struct StickMesh<'a> {
    pub(crate) tool: StickTool,
    pub(crate) shape: SoftShape,
    /// By their numbers before any tear.
    pub selected: &'a BTreeSet<u32>,
    through: bool,
}

/// A point in the picture.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub at: Vec2,
    /// Its number before any tear.
    pub source: u32,
    /// False on the far side of a closed body, unless X-ray is on.
    pub in_reach: bool,
}

impl StickMesh<'_> {
    /// For each point of the shape that is in front of the camera.
    pub(crate) fn seen(&self, lens: &Lens) -> Vec<Option<Seen>> {
        let SoftShape { net, positions, soft_mesh, .. } = &self.shape;
        let mut normals = vec![Vec3::ZERO; positions.len()];
        if !self.through && soft_mesh.cooked().is_ok_and(|cooked_mesh| cooked_mesh.leak.is_none()) {
            let outward = volume_of(&net.triangles, |point| net.rest(point)).signum();
            for corners in &net.triangles {
                let [a, b, c] = corners.map(|corner| positions[corner as usize]);
                corners.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a) * outward);
            }
        }
        let seen = |((place, normal), point): ((Vec3, Vec3), &crate::physics::soft::Point)| {
            let at = lens.project(place)?;
            // With some slack, so that the points of its outline count.
            let in_reach = normal.normalize_or_zero().dot(lens.ray(at).direction) < 0.35;
            Some(Seen { at, source: point.source, in_reach })
        };
        self.shape.points().zip(normals).zip(&net.points).map(seen).collect()
    }

    /// The ends of the sticks that join two selected points, of those that are drawn.
    pub(crate) fn selected_sticks(&self) -> impl Iterator<Item = [u32; 2]> {
        let sticks = self.shape.soft_mesh.cooked().map_or(&[][..], |cooked_mesh| &cooked_mesh.net.sticks);
        let drawn = sticks.iter().filter(|stick| stick.kind >= StickKind::Shear).map(|stick| stick.ends);
        drawn.filter(|ends| ends.iter().all(|end| self.selected.contains(end)))
    }
}

impl Editor {
    /// The selected soft body, or the only one under a selected model.
    pub(crate) fn selected_soft(&self) -> Option<ObjectId> {
        let (scene, node) = (self.scene(), self.sole_selection()?);
        let mut soft = scene.subtree(node.object.id).iter().filter(|it| it.object.soft_body().is_some());
        let first = soft.next()?.object.id;
        (first == node.object.id || soft.next().is_none()).then_some(first)
    }

    /// While stick-mesh mode is on.
    pub fn stick_mesh(&self) -> Option<StickMesh<'_>> {
        let Tool::Sticks(tool) = self.view.tool else { return None };
        let shape = self.staging().soft(self.selected_soft()?)?;
        Some(StickMesh {
            tool,
            shape,
            selected: &self.open.points.points,
            through: self.view.shows(Overlay::XRay),
        })
    }

    /// The edit that does something to the selected points.
    pub(crate) fn marked(&self, mark: Mark) -> Option<Edit> {
        let def = self.scene().soft(self.selected_soft()?)?;
        let cooked_mesh = def.soft_mesh.cooked().ok()?;
        let mut marks = cooked_mesh.marks.clone();
        let points = self.open.points.points.range(..cooked_mesh.start.len() as u32).copied().collect();
        mark.apply(&mut marks, cooked_mesh, &points);
        Some(changed(self.scene(), def.object, mark.label(), |it| it.edits = cooked_mesh.edits_for(&marks)))
    }

    pub(in crate::editor) fn select_points(&mut self, mut points: BTreeSet<u32>) {
        points.split_off(&(self.open.points.of.map_or(0, |(_, count)| count) as u32));
        self.open.points.points = points;
    }

    /// Leaves the mode when its body is no longer selected, and drops what no longer exists.
    pub(in crate::editor) fn sync_stick_mode(&mut self) {
        let Tool::Sticks(_) = self.view.tool else { return };
        let scene = self.scene().clone();
        self.view.brush.holder = self.view.brush.holder.filter(|&holder| scene.node(holder).is_some());
        let def = self.selected_soft().and_then(|object| scene.soft(object));
        match def.map(|def| (def.object, def.soft_mesh.cooked_if_quick())) {
            None | Some((_, Some(Err(_)))) => self.view.tool = Tool::Move,
            Some((object, Some(Ok(cooked_mesh))))
                if self.open.points.of != Some((object, cooked_mesh.start.len())) =>
            {
                self.view.brush.holder =
                    scene.node(object).and_then(|it| bone_above(&scene, it)).or(self.view.brush.holder);
                self.open.points =
                    PointSelection { of: Some((object, cooked_mesh.start.len())), points: BTreeSet::new() };
            }
            Some(_) => {}
        }
    }
}
