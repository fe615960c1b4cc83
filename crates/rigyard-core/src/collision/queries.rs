//! Rays, sweeps, overlaps and distances against the whole world.

use std::cell::RefCell;

use glam::Vec3;
use parry3d::partitioning::BvhNode;

use super::{CollisionWorld, Placed, Touch, Trace};
use crate::geometry::{Bounds, Pose};
use crate::{BodyIndex, ColliderIndex, LayerMask};

/// Which colliders a query sees.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    pub layers: LayerMask,
    pub triggers: bool,
    /// Leaves out this body, and the parts of its actor that it passes through: all of them, unless it is a
    /// dynamic body that hangs on a character.
    pub except: Option<BodyIndex>,
    /// For cloth or a spring on this body's actor: leaves out the character's shape, and keeps the bones.
    pub worn_by: Option<BodyIndex>,
    /// Collects the nodes that the query visits.
    pub trace: Option<&'a Trace>,
}

impl Filter<'_> {
    pub const SOLID: Self =
        Self { layers: LayerMask::ALL, triggers: false, except: None, worn_by: None, trace: None };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub collider: ColliderIndex,
    /// How far a cast went, or how wide a gap is. Never below zero.
    pub distance: f32,
    /// On the collider's surface, margin included.
    pub point: Vec3,
    /// Out of that surface.
    pub normal: Vec3,
}

impl CollisionWorld {
    /// Whether a filter lets a collider through.
    pub fn passes(&self, filter: &Filter, collider: ColliderIndex) -> bool {
        let world = &self.cooked().def;
        let def = &world.colliders[collider.0];
        (filter.triggers || !def.trigger)
            && filter.layers.has(self.layer(collider))
            && !filter.except.is_some_and(|body| world.passes_through_own(body, collider))
            && !filter.worn_by.is_some_and(|body| world.is_shape_of_actor(body, collider))
    }

    /// The first collider that a shape meets along a unit direction. A point makes it a ray.
    pub fn cast(&self, shape: &Placed, direction: Vec3, length: f32, filter: &Filter) -> Option<Hit> {
        let reach = |space: &Pose| {
            let (bounds, direction) = (shape.bounds_in(space), space.inverse_transform_vector(direction));
            move |node: Bounds| entry_distance(bounds, direction, node)
        };
        self.search(filter, length, reach, |_, piece, nearest| shape.cast(piece, direction, nearest))
    }

    /// The nearest collider to a shape, within `range`.
    pub fn closest(&self, shape: &Placed, range: f32, filter: &Filter) -> Option<Hit> {
        let gap = |_, piece: &Placed, nearest| shape.gap(piece, nearest).map(Touch::not_below_zero);
        self.search(filter, range, |space| distance_from(shape.bounds_in(space)), gap)
    }

    /// Every collider that a shape overlaps, in order.
    pub fn overlap(&self, shape: &Placed, filter: &Filter) -> Vec<ColliderIndex> {
        let mut found = Vec::new();
        self.overlap_into(shape, filter, &mut found);
        found
    }

    /// The same, into a list that is empty.
    pub(crate) fn overlap_into(&self, shape: &Placed, filter: &Filter, found: &mut Vec<ColliderIndex>) {
        let found = RefCell::new(found);
        self.search(
            filter,
            f32::EPSILON,
            |space| distance_from(shape.bounds_in(space)),
            |collider, piece, _| {
                let mut found = found.borrow_mut();
                if found.last() != Some(&collider) && shape.touches(piece) {
                    found.push(collider);
                }
                None
            },
        );
        found.into_inner().sort_unstable_by_key(|&collider| self.cooked().def.collider_rank(collider));
    }

    /// Finds the convex piece (a collider, or one triangle of a mesh) with the least distance by
    /// `measure`. For a given space, `reach` gives a lower bound on that distance within a box.
    fn search<R: Fn(Bounds) -> f32>(
        &self,
        filter: &Filter,
        limit: f32,
        reach: impl Fn(&Pose) -> R,
        measure: impl Fn(ColliderIndex, &Placed, f32) -> Option<Touch>,
    ) -> Option<Hit> {
        let cost = |reach: &R, mesh: Option<ColliderIndex>, margin: f32, node: &BvhNode, nearest: f32| {
            let distance = reach(Bounds::from(node.aabb()).grown(margin));
            if let Some(trace) = filter.trace.filter(|_| distance < nearest) {
                trace.visit(mesh, node.aabb().into());
            }
            distance
        };
        let leaf = |leaf: u32, nearest: f32| {
            let collider = ColliderIndex(leaf as usize);
            if !self.passes(filter, collider) {
                return None;
            }
            let placed = self.placed(collider);
            let measured = |piece: &Placed, nearest| {
                measure(collider, piece, nearest).map(|touch| (touch.distance, touch))
            };
            let Some(mesh) = placed.shape.as_trimesh() else { return measured(&placed, nearest) };
            let reach = reach(&placed.pose);
            let triangle =
                |index, nearest| measured(&Placed { shape: &mesh.triangle(index), ..placed }, nearest);
            let bound = |node: &BvhNode, nearest| cost(&reach, Some(collider), placed.margin, node, nearest);
            mesh.bvh().find_best(nearest, bound, triangle).map(|(_, found)| found)
        };
        let reach = reach(&Pose::IDENTITY);
        let mut best: Option<Hit> = None;
        for tree in self.trees(filter.layers) {
            let limit = best.map_or(limit, |hit| hit.distance);
            if let Some((leaf, (distance, touch))) =
                tree.find_best(limit, |node, nearest| cost(&reach, None, 0.0, node, nearest), leaf)
            {
                best = Some(Hit {
                    collider: ColliderIndex(leaf as usize),
                    distance,
                    point: touch.point,
                    normal: touch.normal,
                });
            }
        }
        best
    }
}

fn distance_from(bounds: Bounds) -> impl Fn(Bounds) -> f32 {
    move |node| bounds.distance(node)
}

/// How far a moving box goes before it meets another, or `f32::MAX` if it never does.
fn entry_distance(moving: Bounds, direction: Vec3, node: Bounds) -> f32 {
    let (low, high) = (node.min - moving.max, node.max - moving.min);
    let (mut enter, mut leave) = (0.0_f32, f32::MAX);
    for axis in 0..3 {
        if direction[axis] != 0.0 {
            let (a, b) = (low[axis] / direction[axis], high[axis] / direction[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return f32::MAX;
        }
    }
    // The slack keeps rounding from losing a box of no thickness, such as a floor's.
    if enter <= leave * (1.0 + 1e-5) { enter } else { f32::MAX }
}
