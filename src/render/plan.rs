//! Culls a draw list, and groups what is left into instanced draws. It needs no GPU.

use std::hash::Hash;
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};

use super::shadow::ShadowFrame;
use super::{DrawList, Finish, MeshItem, WireItem};
use crate::geometry::{Bounds, QuickMap};
use crate::model::Alpha;

/// The members of each group differ only in place and colour.
pub struct Plan<'a> {
    pub casters: Vec<Vec<&'a MeshItem>>,
    pub opaque: Vec<Vec<&'a MeshItem>>,
    /// In the order of drawing.
    pub translucent: Vec<Vec<&'a MeshItem>>,
    pub wires: Vec<Vec<&'a WireItem>>,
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
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let still = list.scenery.meshes.iter().map(|(item, bounds)| (item, *bounds));
        for (item, bounds) in still.chain(list.meshes.iter().map(|item| (item, item.bounds()))) {
            let (kind, casts) = match &item.finish {
                _ if item.mesh.triangles.is_empty() => continue,
                _ if item.is_blended() => (&mut blended, false),
                Finish::Glass(_) => (&mut glass, false),
                // A surface with its light painted in has its own shadows painted in too.
                finish => (&mut opaque, !matches!(finish, Finish::Surface(it) if it.unlit)),
            };
            kind.extend(view.may_show(&bounds).then_some(item));
            casters.extend((casts && light.as_ref().is_some_and(|it| it.may_show(&bounds))).then_some(item));
        }
        blended.sort_by_cached_key(|item| std::cmp::Reverse(item.bounds().centre().distance(eye).to_bits()));

        let merged = |items: Vec<&'a MeshItem>| grouped(items.into_iter(), MeshItem::batch_key);
        let in_order = blended.chunk_by(|a, b| a.batch_key() == b.batch_key()).map(<[_]>::to_vec);
        let still = list.scenery.wires.iter().map(|(item, bounds)| (item, *bounds));
        let wires = still.chain(list.wires.iter().map(|item| (item, item.bounds())));
        let wires = wires.filter(|(item, bounds)| !item.wire.segments.is_empty() && view.may_show(bounds));
        Self {
            casters: merged(casters),
            opaque: merged(opaque),
            translucent: in_order.chain(merged(glass)).collect(),
            wires: grouped(wires.map(|(item, _)| item), WireItem::batch_key),
        }
    }

    /// How many draws it takes.
    pub fn draws(&self) -> usize {
        self.casters.len() + self.opaque.len() + self.translucent.len() + self.wires.len()
    }
}
