//! Queries that are placed in the scene and asked every tick.

use super::collision::{Placed, Trace};
use super::{ColliderIndex, CollisionWorld, Filter, Hit, ProbeDef};
use crate::parts::{DistanceProbe, Query};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// What a ray, a sweep or a distance probe found.
    pub hit: Option<Hit>,
    /// Every collider that the probe found.
    pub found: Vec<ColliderIndex>,
}

pub(super) fn read(world: &CollisionWorld, probe: &ProbeDef, trace: Option<&Trace>) -> Reading {
    let pose = world.cooked().pose(&probe.mount, world.bodies());
    let filter = Filter { layers: probe.layers, triggers: probe.triggers, except: probe.mount.body, trace };
    let shape = probe.query.shape().and_then(|shape| shape.solid().shape());
    let placed = shape.as_ref().map_or(Placed::point(pose.translation), |shape| Placed::new(&**shape, pose));
    let hit = match &probe.query {
        Query::Overlap(_) => return Reading { hit: None, found: world.overlap(&placed, &filter) },
        Query::Distance(DistanceProbe { range, .. }) => world.closest(&placed, *range, &filter),
        Query::Ray(_) | Query::Sweep(_) => {
            let (direction, length) =
                (pose.rotation * probe.query.reach().unwrap_or_default()).normalize_and_length();
            world.cast(&placed, direction, length, &filter)
        }
    };
    Reading { hit, found: hit.iter().map(|hit| hit.collider).collect() }
}

impl ProbeDef {
    /// The nodes of the hierarchy that the probe tests.
    pub fn trace(&self, world: &CollisionWorld) -> Trace {
        let trace = Trace::default();
        read(world, self, Some(&trace));
        trace
    }
}
