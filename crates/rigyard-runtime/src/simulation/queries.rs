//! Rays, sweeps, overlaps and distances against the world as it is now.

use glam::{Quat, Vec3};
use parry3d::shape::SharedShape;
use rigyard_core::collision::Placed;
use rigyard_core::geometry::Pose;
use rigyard_core::parts::Shape;
use rigyard_core::{CollisionWorld, Filter, Hit, LayerMask};

use super::{Handle, Simulation};

/// What a query found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit<'a> {
    /// The name of the object that has the collider.
    pub object: &'a str,
    /// That object.
    pub handle: Handle,
    /// The body or character that the collider rides on, or else that object itself.
    pub body: Handle,
    /// How far the cast went, or how wide the gap is, in metres. Zero if they overlap at the start.
    pub distance: f32,
    /// The point on the collider's surface, margin included.
    pub point: [f32; 3],
    /// The unit normal out of that surface.
    pub normal: [f32; 3],
}

/// Which colliders a query sees. By default, the solid ones of every layer.
#[derive(Clone, Debug, Default)]
pub struct QueryFilter {
    ignored: Vec<String>,
    triggers: bool,
    except: Option<Handle>,
}

impl QueryFilter {
    /// Passes through the layer of this name.
    pub fn ignoring(mut self, layer: &str) -> Self {
        self.ignored.push(layer.to_owned());
        self
    }

    /// Passes through a body or a character, and the bones that ride on it.
    pub fn except(self, body: Handle) -> Self {
        Self { except: Some(body), ..self }
    }

    /// Finds triggers too.
    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }
}

/// A convex shape, placed in the world, to query with. One whose sizes or place are not finite, or
/// whose sizes are not above zero, finds nothing.
#[derive(Clone, Debug)]
pub struct QueryShape {
    shape: Option<SharedShape>,
    pose: Pose,
}

impl QueryShape {
    fn new(shape: Shape, sizes: &[f32]) -> Self {
        let sound = sizes.iter().all(|&size| size > 0.0 && size.is_finite());
        Self {
            shape: sound.then(|| shape.solids(glam::Mat3::IDENTITY)[0].shape()).flatten(),
            pose: Pose::IDENTITY,
        }
    }

    /// A sphere at the origin.
    pub fn sphere(radius: f32) -> Self {
        Self::new(Shape::sphere(radius), &[radius])
    }

    /// A box of this full size at the origin.
    pub fn cuboid(size: [f32; 3]) -> Self {
        Self::new(Shape::cuboid(size.into()), &size)
    }

    /// A capsule along Y at the origin. `height` includes the caps.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Shape::capsule(radius, height), &[radius, height])
    }

    /// A cylinder along Y at the origin.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::new(Shape::Cylinder(rigyard_core::parts::Round { radius, height }), &[radius, height])
    }

    /// A cone with its tip up, centred on the origin.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::new(Shape::Cone(rigyard_core::parts::Round { radius, height }), &[radius, height])
    }

    /// The same shape with its centre here.
    pub fn at(mut self, position: [f32; 3]) -> Self {
        self.pose.translation = position.into();
        self
    }

    /// The same shape turned by a quaternion, given as x, y, z, w.
    pub fn turned(mut self, rotation: [f32; 4]) -> Self {
        self.pose.rotation = Quat::from_array(rotation).normalize();
        self
    }

    fn placed(&self) -> Option<Placed<'_>> {
        Some(Placed::new(&**self.shape.as_ref()?, self.pose)).filter(|_| self.pose.is_finite())
    }
}

impl Simulation {
    /// The first surface on the line from `from` to `to`.
    pub fn cast_ray(&self, from: [f32; 3], to: [f32; 3], filter: &QueryFilter) -> Option<QueryHit<'_>> {
        self.cast(&Placed::point(from.into()), to, filter)
    }

    /// The first surface that `shape` meets as its centre moves to `to`.
    pub fn sweep(&self, shape: &QueryShape, to: [f32; 3], filter: &QueryFilter) -> Option<QueryHit<'_>> {
        self.cast(&shape.placed()?, to, filter)
    }

    /// The names of the objects with a collider that `shape` overlaps.
    pub fn overlap(&self, shape: &QueryShape, filter: &QueryFilter) -> Vec<&str> {
        self.overlap_handles(shape, filter).into_iter().map(|it| self.name_of(it.object)).collect()
    }

    /// The same objects, as handles.
    pub fn overlap_handles(&self, shape: &QueryShape, filter: &QueryFilter) -> Vec<Handle> {
        let found =
            shape.placed().map_or(Vec::new(), |shape| self.colliders().overlap(&shape, &self.filter(filter)));
        let mut objects: Vec<_> = found
            .into_iter()
            .map(|collider| self.colliders().cooked().def.colliders[collider.0].object)
            .collect();
        objects.dedup();
        objects.into_iter().map(|object| self.handle(object)).collect()
    }

    /// The nearest surface to `shape`, if there is one within `range` metres.
    pub fn closest(&self, shape: &QueryShape, range: f32, filter: &QueryFilter) -> Option<QueryHit<'_>> {
        self.colliders()
            .closest(&shape.placed()?, range.min(f32::MAX / 2.0), &self.filter(filter))
            .map(|hit| self.named(hit))
    }

    fn cast(&self, shape: &Placed, to: [f32; 3], filter: &QueryFilter) -> Option<QueryHit<'_>> {
        let (direction, length) = (Vec3::from(to) - shape.pose.translation).normalize_and_length();
        (length > 0.0)
            .then(|| self.colliders().cast(shape, direction, length, &self.filter(filter)))?
            .map(|hit| self.named(hit))
    }

    fn colliders(&self) -> &CollisionWorld {
        self.world().collision()
    }

    fn filter(&self, filter: &QueryFilter) -> Filter<'static> {
        let seen = self
            .colliders()
            .cooked()
            .def
            .layers
            .iter()
            .map(|(name, _)| !filter.ignored.iter().any(|ignored| **ignored == *name.0));
        let except = filter
            .except
            .filter(|it| it.simulation == self.tag)
            .and_then(|it| self.colliders().cooked().body_of(it.object));
        Filter { layers: LayerMask::of(seen), triggers: filter.triggers, except, ..Filter::SOLID }
    }

    fn named(&self, hit: Hit) -> QueryHit<'_> {
        let def = &self.colliders().cooked().def;
        let collider = &def.colliders[hit.collider.0];
        let (object, body) = (self.name_of(collider.object), self.handle(def.owner(collider)));
        let handle = self.handle(collider.object);
        QueryHit {
            object,
            handle,
            body,
            distance: hit.distance,
            point: hit.point.into(),
            normal: hit.normal.into(),
        }
    }
}
