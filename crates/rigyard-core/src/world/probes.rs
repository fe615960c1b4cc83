//! Queries that are placed in the scene and asked every tick.

use parry3d::shape::SharedShape;

use crate::collision::{Placed, Trace};
use crate::parts::{DistanceProbe, Query};
use crate::{ColliderIndex, CollisionWorld, Filter, Hit, ProbeDef};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// What a ray, a sweep or a distance probe found.
    pub hit: Option<Hit>,
    /// Every collider that the probe found.
    pub found: Vec<ColliderIndex>,
}

pub(super) fn shape_of(probe: &ProbeDef) -> Option<SharedShape> {
    probe.query.shape()?.solid().shape()
}

pub(super) fn read(
    world: &CollisionWorld,
    probe: &ProbeDef,
    shape: Option<&SharedShape>,
    trace: Option<&Trace>,
    reading: &mut Reading,
) {
    let pose = world.cooked().pose(&probe.mount, world.bodies());
    let filter = Filter {
        layers: probe.layers,
        triggers: probe.triggers,
        except: probe.mount.body,
        trace,
        ..Filter::SOLID
    };
    let placed = shape.map_or(Placed::point(pose.translation), |shape| Placed::new(&**shape, pose));
    reading.found.clear();
    reading.hit = match &probe.query {
        Query::Overlap(_) => {
            world.overlap_into(&placed, &filter, &mut reading.found);
            None
        }
        Query::Distance(DistanceProbe { range, .. }) => world.closest(&placed, *range, &filter),
        Query::Ray(_) | Query::Sweep(_) => {
            let (direction, length) =
                (pose.rotation * probe.query.reach().unwrap_or_default()).normalize_and_length();
            world.cast(&placed, direction, length, &filter)
        }
    };
    reading.found.extend(reading.hit.map(|hit| hit.collider));
}

impl ProbeDef {
    /// The nodes of the hierarchy that the probe tests.
    pub fn trace(&self, world: &CollisionWorld) -> Trace {
        let trace = Trace::default();
        read(world, self, shape_of(self).as_ref(), Some(&trace), &mut Reading::default());
        trace
    }
}
