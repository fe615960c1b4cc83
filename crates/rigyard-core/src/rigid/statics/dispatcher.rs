//! The query dispatcher that Rapier is given, and the static colliders that it knows of.

use std::sync::Arc;

use glam::Vec3;
use parry3d::query::details::NormalConstraints;
use parry3d::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeCastStatus,
    ShapeDistance, ShapeIntersection, TypedWorkspaceData, Unsupported, WorkspaceData,
};
use parry3d::shape::Shape;
use rapier3d::prelude::{ContactData, ContactManifold, ContactManifoldData, NarrowPhase};

use super::StaticCollider;
use super::convex::Convex;
use super::manifolds::{self, StaticSide};
use super::seams::{Neighbours, Surface};
use super::sweep::Path;
use crate::geometry::Pose;

/// Rapier ignores an impact at the very start of a step, so none comes before this share of it.
const SOONEST_IMPACT: f32 = 1e-6;

/// The static colliders that can cover a seam. Checkpoints share them.
#[derive(Clone, Default)]
pub(in crate::rigid) struct Statics {
    level: Arc<Neighbours>,
    spawned: Arc<Neighbours>,
}

impl Statics {
    pub(crate) fn set_level(&mut self, colliders: Vec<StaticCollider>, narrow_phase: &mut NarrowPhase) {
        self.level = Arc::new(Neighbours::new(colliders));
        narrow_phase.set_query_dispatcher(self.clone());
    }

    pub(crate) fn set_spawned(&mut self, colliders: Vec<StaticCollider>, narrow_phase: &mut NarrowPhase) {
        self.spawned = Arc::new(Neighbours::new(colliders));
        narrow_phase.set_query_dispatcher(self.clone());
    }

    fn surface<'a>(&'a self, shape: &'a dyn Shape) -> Option<Surface<'a>> {
        Some(Surface { collider: shape.as_shape()?, neighbours: [&self.level, &self.spawned] })
    }
}

/// Rapier takes any workspace to mean that a pair's manifolds come and go, and then lists them all anew.
struct SeveralManifolds;

impl WorkspaceData for SeveralManifolds {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
    }
}

/// A shape as parry knows it.
fn plain(shape: &dyn Shape) -> &dyn Shape {
    shape.as_shape::<StaticCollider>().map_or(shape, |collider| &*collider.shape)
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Statics {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        range: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let first = || Some((self.surface(a)?, Convex::new(b, *pose)?, StaticSide::First));
        let second = || Some((self.surface(b)?, Convex::new(a, pose.inverse())?, StaticSide::Second));
        let Some((surface, body, side)) = first().or_else(second) else {
            return DefaultQueryDispatcher.contact_manifolds(
                pose,
                plain(a),
                plain(b),
                range,
                manifolds,
                workspace,
            );
        };
        let had_several = manifolds.len() > 1;
        manifolds::update(surface, body, range, side, manifolds);
        if had_several || manifolds.len() > 1 {
            manifolds[0].data = ContactManifoldData::default();
            workspace.get_or_insert_with(|| ContactManifoldsWorkspace(Box::new(SeveralManifolds)));
        } else {
            *workspace = None;
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        normals_a: Option<&dyn NormalConstraints>,
        normals_b: Option<&dyn NormalConstraints>,
        range: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pose,
            plain(a),
            plain(b),
            normals_a,
            normals_b,
            range,
            manifold,
        )
    }
}

impl QueryDispatcher for Statics {
    /// Rapier's continuous collision detection asks this, with the moving body first, and reads only the time.
    fn cast_shapes_nonlinear(
        &self,
        motion_a: &NonlinearRigidMotion,
        a: &dyn Shape,
        motion_b: &NonlinearRigidMotion,
        b: &dyn Shape,
        start: f32,
        end: f32,
        stop_at_overlap: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let Some((surface, path)) =
            self.surface(b).and_then(|it| Some((it, Path::new(a, motion_a, end, &motion_b.start)?)))
        else {
            return DefaultQueryDispatcher.cast_shapes_nonlinear(
                motion_a,
                plain(a),
                motion_b,
                plain(b),
                start,
                end,
                stop_at_overlap,
            );
        };
        Ok(path.time_of_impact(surface).map(|share| ShapeCastHit {
            time_of_impact: share.max(SOONEST_IMPACT) * end,
            witness1: Vec3::ZERO,
            witness2: Vec3::ZERO,
            normal1: Vec3::ZERO,
            normal2: Vec3::ZERO,
            status: ShapeCastStatus::Converged,
            subshape1: Default::default(),
            subshape2: Default::default(),
        }))
    }

    fn intersection_test(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        DefaultQueryDispatcher.intersection_test(pose, plain(a), plain(b))
    }

    fn distance(&self, pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        DefaultQueryDispatcher.distance(pose, plain(a), plain(b))
    }

    fn contact(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        range: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        DefaultQueryDispatcher.contact(pose, plain(a), plain(b), range)
    }

    fn closest_points(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        range: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        DefaultQueryDispatcher.closest_points(pose, plain(a), plain(b), range)
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vec3,
        a: &dyn Shape,
        b: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        DefaultQueryDispatcher.cast_shapes(pose, velocity, plain(a), plain(b), options)
    }
}
