//! Culls a draw list, and groups what is left into instanced draws. It needs no GPU.

use std::hash::Hash;
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};

use super::shadow::ShadowFrame;
use super::{DrawList, Finish, MeshItem, WireItem};
use crate::geometry::{Bounds, QuickMap};
use crate::model::Alpha;

pub struct Plan<'a> {
    pub casters: Groups<'a, MeshItem>,
    pub opaque: Groups<'a, MeshItem>,
    /// In the order of drawing.
    pub translucent: Groups<'a, MeshItem>,
    pub wires: Groups<'a, WireItem>,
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

impl MeshItem {
    pub(super) fn is_mirrored(&self) -> bool {
        self.world_from_mesh.matrix3.determinant() < 0.0
    }

    pub(super) fn is_blended(&self) -> bool {
        matches!(&self.finish, Finish::Surface(appearance) if appearance.alpha == Alpha::Blend)
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.mesh.bounds().transformed(&self.world_from_mesh)
    }

    pub(super) fn tint(&self) -> Vec4 {
        match &self.finish {
            Finish::Surface(appearance) => appearance.colour,
            Finish::Paint { colour, .. } | Finish::Glass(colour) => *colour,
            Finish::Vertices | Finish::Slope { .. } => Vec4::ONE,
        }
    }

    /// All about its shading but the tint.
    pub(super) fn look_key(&self) -> impl Hash + Eq + Copy + use<> {
        let variety = match &self.finish {
            // Each blockout piece has a plain appearance of its own.
            Finish::Surface(it)
                if it.texture.is_none() && it.glow == Vec3::ZERO && it.alpha == Alpha::Opaque =>
            {
                let flags = 1 + usize::from(it.unlit) + 2 * usize::from(it.double_sided);
                (flags, it.roughness.to_bits(), it.metallic.to_bits())
            }
            Finish::Surface(appearance) => (Arc::as_ptr(appearance) as usize, 0, 0),
            Finish::Paint { double_sided, .. } => (usize::from(*double_sided), 0, 0),
            Finish::Slope { least_y, .. } => (0, least_y.to_bits(), 0),
            Finish::Vertices | Finish::Glass(_) => (0, 0, 0),
        };
        (std::mem::discriminant(&self.finish), variety, self.outlined)
    }

    pub(super) fn batch_key(&self) -> impl Hash + Eq + Copy + use<> {
        (self.mesh.key(), self.look_key(), self.is_mirrored())
    }
}

impl WireItem {
    pub(super) fn bounds(&self) -> Bounds {
        self.wire.bounds.transformed(&self.world_from_wire)
    }

    pub(super) fn batch_key(&self) -> impl Hash + Eq + Copy + use<> {
        (self.wire.key(), self.width.to_bits(), self.hidden.to_bits())
    }
}

/// Groups in the order of their first members, so that the picture does not depend on a hash.
pub(super) fn grouped<'a, T, K: Hash + Eq + Copy>(
    items: impl Iterator<Item = &'a T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<&'a T>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), QuickMap::default());
    let mut last = None;
    for item in items {
        let key = key(item);
        let place = match last {
            Some((known, place)) if known == key => place,
            _ => *places.entry(key).or_insert(groups.len()),
        };
        last = Some((key, place));
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

/// The four sides of a view.
struct Frustum {
    planes: [Vec4; 4],
    eye: Vec3,
}

impl Frustum {
    /// The matrix takes positions relative to the eye.
    fn new(clip_from_world: Mat4, eye: Vec3) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        Self { planes: [w + x, w - x, w + y, w - y], eye }
    }

    fn shown<'a, T>(&self, items: &'a [(T, Bounds)]) -> impl Iterator<Item = &'a T> {
        items.iter().filter(|(_, bounds)| self.may_show(bounds)).map(|(item, _)| item)
    }

    fn may_show(&self, bounds: &Bounds) -> bool {
        let (centre, half) = (bounds.centre() - self.eye, bounds.size() * 0.5);
        self.planes
            .iter()
            .all(|plane| plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half) >= 0.0)
    }
}

impl<'a> Plan<'a> {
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
