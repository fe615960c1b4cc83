//! Culls a draw list, and groups what is left into instanced draws. It needs no GPU.

use glam::{Mat4, Vec3};

use super::items::grouped;
use super::shadow::ShadowFrame;
use super::{DrawList, Finish, MeshItem, WireItem};
use crate::geometry::Bounds;

pub struct DrawPlan<'a> {
    pub(crate) casters: Groups<'a, MeshItem>,
    pub opaque: Groups<'a, MeshItem>,
    /// In the order of drawing.
    pub translucent: Groups<'a, MeshItem>,
    pub(crate) wires: Groups<'a, WireItem>,
}

/// The members of each group differ only in place and colour.
pub struct Groups<'a, T> {
    items: Vec<&'a T>,
    /// Where each group ends.
    ends: Vec<usize>,
}

impl<'a, T> Groups<'a, T> {
    fn new() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }

    fn push(&mut self, group: impl Iterator<Item = &'a T>) {
        let start = self.items.len();
        self.items.extend(group);
        self.ends.extend((self.items.len() > start).then_some(self.items.len()));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[&'a T]> {
        let start = |group: usize| group.checked_sub(1).map_or(0, |before| self.ends[before]);
        (0..self.ends.len()).map(move |group| &self.items[start(group)..self.ends[group]])
    }
}

/// The four sides of a view.
struct Frustum {
    /// X, Y, Z and the offset, each for all four, so that they are tested at once.
    planes: [[f32; 4]; 4],
    eye: Vec3,
}

impl Frustum {
    /// The matrix takes positions relative to the eye.
    fn new(clip_from_world: Mat4, eye: Vec3) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        Self { planes: Mat4::from_cols(w + x, w - x, w + y, w - y).transpose().to_cols_array_2d(), eye }
    }

    fn shown<'a, T>(&self, items: &'a [(T, Bounds)]) -> impl Iterator<Item = &'a T> {
        items.iter().filter(|(_, bounds)| self.may_show(bounds)).map(|(item, _)| item)
    }

    fn may_show(&self, bounds: &Bounds) -> bool {
        let (min, max, [x, y, z, offset]) = (bounds.min - self.eye, bounds.max - self.eye, &self.planes);
        let farthest = |normal: f32, min: f32, max: f32| normal * if normal > 0.0 { max } else { min };
        let height = |at: usize| {
            farthest(x[at], min.x, max.x)
                + farthest(y[at], min.y, max.y)
                + farthest(z[at], min.z, max.z)
                + offset[at]
        };
        (0..4).fold(true, |all, at| all & (height(at) >= 0.0))
    }
}

impl<'a> DrawPlan<'a> {
    pub fn new(list: &'a DrawList) -> Self {
        let eye = list.sight.eye;
        let view = Frustum::new(list.sight.clip_from_world(), eye);
        let light = ShadowFrame::of(list).map(|frame| Frustum::new(frame.clip_from_world, eye));
        let (mut casters, mut opaque, mut blended, mut glass) =
            (Groups::new(), Groups::new(), Vec::new(), Groups::new());
        let mut add =
            |first: &MeshItem, within: &dyn Fn(&Frustum, &mut Groups<'a, MeshItem>)| match &first.finish {
                _ if first.mesh.triangles.is_empty() => {}
                _ if first.is_blended() => {
                    let mut seen = Groups::new();
                    within(&view, &mut seen);
                    blended.extend(seen.items);
                }
                Finish::Glass(_) => within(&view, &mut glass),
                finish => {
                    within(&view, &mut opaque);
                    // A surface with its light painted in has its own shadows painted in too.
                    let is_lit = !matches!(finish, Finish::Surface(it) if it.unlit);
                    light.iter().filter(|_| is_lit).for_each(|light| within(light, &mut casters));
                }
            };
        for group in &list.scenery.meshes {
            add(&group[0].0, &|frustum, into| into.push(frustum.shown(group)));
        }
        for group in grouped(list.meshes.iter(), MeshItem::batch_key) {
            add(group[0], &|frustum, into| {
                into.push(group.iter().copied().filter(|it| frustum.may_show(&it.bounds())))
            });
        }

        blended.sort_by_cached_key(|item| std::cmp::Reverse(item.bounds().centre().distance(eye).to_bits()));
        let mut translucent = Groups::new();
        let in_order = blended.chunk_by(|a, b| a.batch_key() == b.batch_key());
        in_order.chain(glass.iter()).for_each(|group| translucent.push(group.iter().copied()));

        let (mut wires, is_drawn) = (Groups::new(), |item: &WireItem| !item.wire.segments.is_empty());
        let still = list.scenery.wires.iter().filter(|group| is_drawn(&group[0].0));
        still.for_each(|group| wires.push(view.shown(group)));
        let live = list.wires.iter().filter(|item| is_drawn(item) && view.may_show(&item.bounds()));
        grouped(live, WireItem::batch_key).into_iter().for_each(|group| wires.push(group.into_iter()));
        Self { casters, opaque, translucent, wires }
    }

    /// How many draws it takes.
    pub fn draws(&self) -> usize {
        self.casters.ends.len() + self.opaque.ends.len() + self.translucent.ends.len() + self.wires.ends.len()
    }
}
