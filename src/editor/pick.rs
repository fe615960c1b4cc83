//! What is under the pointer. It goes by what is drawn: a wall that is culled or cut away is not hit.

use glam::{Vec2, Vec3};
use parry3d::query::RayCast;

use super::part_rules::PartRules;
use super::{Editor, Lens, Overlay, Staging};
use crate::geometry::{Bounds, Ray, RayHit, Solid};
use crate::parts::ObjectId;
use crate::physics::ColliderDef;
use crate::project::Look;
use crate::sim::SceneNode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    pub object: ObjectId,
    pub point: Vec3,
    /// Faces the ray.
    pub(crate) normal: Vec3,
}

/// A place on a surface, or on the ground plane where there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    pub point: Vec3,
    pub normal: Vec3,
    pub on: Option<ObjectId>,
}

impl Editor {
    /// The nearest thing along a ray. Triggers are passed through: their markers select them.
    pub fn pick(&self, ray: Ray) -> Option<Picked> {
        self.pick_among(ray, |_| true)
    }

    pub(crate) fn pick_among(&self, ray: Ray, wanted: impl Fn(&SceneNode) -> bool) -> Option<Picked> {
        let staging = self.staging();
        let cut = self.view().section.map(|section| section.hidden_side(self.camera().forward()));
        let is_cut = |distance| cut.is_some_and(|(normal, offset)| ray.at(distance).dot(normal) > offset);
        let mut nearest: Option<(RayHit, &SceneNode)> = None;
        // In X-ray a body wins over the level in front of it.
        let rank = |hit: &RayHit, node: &SceneNode| {
            (
                self.view().shows(Overlay::XRay) && node.body.is_none() && node.render_mesh.is_some(),
                hit.distance,
            )
        };
        for node in staging.scene.nodes.iter().filter(|node| staging.shows(node) && wanted(node)) {
            let in_line = |bounds: Bounds| {
                parry3d::bounding_volume::Aabb::from(bounds.grown(1e-3))
                    .intersects_local_ray(&ray.into(), f32::MAX)
            };
            if !staging.bounds(node).non_empty().is_some_and(in_line) {
                continue;
            }
            let drawn =
                self.view().shows(Overlay::Colliders) || matches!(node.object.look, Some(Look::Painted(_)));
            let shapes = staging
                .colliders(node)
                .iter()
                .filter(|collider| drawn && node.render_mesh.is_none() && !collider.trigger);
            let shapes = shapes.filter_map(|collider| hit_collider(&staging, collider, ray));
            for hit in
                shapes.filter(|hit| !is_cut(hit.distance)).chain(hit_render_mesh(&staging, node, ray, is_cut))
            {
                if nearest.is_none_or(|(best, other)| rank(&hit, node) < rank(&best, other)) {
                    nearest = Some((hit, node));
                }
            }
        }
        nearest.map(|(hit, node)| Picked {
            object: node.object.id,
            point: ray.at(hit.distance),
            normal: hit.normal,
        })
    }

    /// The nearest corner of the face that was hit.
    pub fn vertex_near(&self, hit: &Picked) -> Option<Vec3> {
        let (staging, node) = (self.staging(), self.scene().node(hit.object)?);
        let world_from_object = staging.world_from_object(node);
        let corners: Vec<_> = match super::collision::triangle_at(node, &world_from_object, hit.point) {
            Some(face) => {
                node.art()?.corners(face as usize).map(|at| world_from_object.transform_point3(at)).into()
            }
            None => {
                let corners = |it: &ColliderDef| {
                    let pose = staging.pose(&it.mount);
                    it.solid.surface().positions.into_iter().map(move |at| pose * at)
                };
                staging.colliders(node).iter().flat_map(corners).collect()
            }
        };
        corners.into_iter().min_by(|a, b| a.distance(hit.point).total_cmp(&b.distance(hit.point)))
    }

    pub fn spot(&self, ray: Ray) -> SurfacePoint {
        self.spot_among(ray, |_| true)
    }

    /// The object whose route the tool draws: the selected one, or the nearest above it that can have one.
    pub(crate) fn routed(&self) -> Option<&SceneNode> {
        let mut lineage = self.scene().lineage(self.sole_selection()?.object.id);
        lineage.find(|node| super::poses::add_waypoint(node, Vec3::ZERO).is_some())
    }

    /// Where a route may lead: past characters, curtains, doors and all else that would be pushed aside.
    pub fn firm_spot(&self, ray: Ray) -> SurfacePoint {
        self.spot_among(ray, |node| {
            let def = &self.scene().def;
            let is_of_character = node.body.is_some_and(|body| def.character(def.actor(body)).is_some());
            node.object.soft_body().is_none()
                && !def.is_dynamic(node.body)
                && node.skin.is_empty()
                && !is_of_character
        })
    }

    fn spot_among(&self, ray: Ray, wanted: impl Fn(&SceneNode) -> bool) -> SurfacePoint {
        if let Some(Picked { object, point, normal }) = self.pick_among(ray, wanted) {
            return SurfacePoint { point, normal, on: Some(object) };
        }
        let camera = self.camera();
        let ground = ray
            .meet_plane(Vec3::ZERO, Vec3::Y)
            .filter(|at| at.distance(camera.pivot) < camera.distance * 4.0);
        let point = ground.or_else(|| ray.meet_plane(camera.pivot, camera.forward())).unwrap_or(camera.pivot);
        SurfacePoint { point, normal: Vec3::Y, on: None }
    }

    /// What a click on an object selects: its prefab's instance, its body or its skinned model, and on a second click the object.
    pub(crate) fn selected_by_click(&self, object: ObjectId) -> ObjectId {
        let scene = self.scene();
        let instance = super::level::prefabs::instance_over(scene, object).map(|found| found.instance.root);
        let is_entered = |root: &ObjectId| {
            self.selection().iter().any(|&id| scene.lineage(id).any(|it| it.object.id == *root))
        };
        if let Some(root) = instance.filter(|root| self.selection().len() != 1 || !is_entered(root)) {
            return root;
        }
        let node = scene.node(object).filter(|node| node.object.soft_body().is_none());
        let model =
            node.filter(|node| !node.skin.is_empty()).and_then(|node| Some(node.origin.as_ref()?.instance));
        let body = node.and_then(|node| node.body).map(|body| scene.def.bodies[body.0].object).or(model);
        body.filter(|body| self.selection() != [*body] && self.selection() != [object]).unwrap_or(object)
    }

    /// The objects that lie wholly within a rectangle of the picture.
    pub(crate) fn pick_within(&self, lens: &Lens, corners: [Vec2; 2]) -> Vec<ObjectId> {
        let staging = self.staging();
        let (min, max) = (corners[0].min(corners[1]), corners[0].max(corners[1]));
        let within = |point| lens.project(point).is_some_and(|at| at.cmpge(min).all() && at.cmple(max).all());
        let enclosed = |node: &&SceneNode| match staging.bounds(node).non_empty() {
            // Drawn in from its corners, as few things fill their box.
            Some(bounds) => bounds.corners().into_iter().all(|at| within(bounds.centre().lerp(at, 0.7))),
            None => needs_marker(&staging, node) && within(staging.origin(node)),
        };
        // An instance goes whole, as moving its objects would override them.
        let whole = |id| {
            super::level::prefabs::instance_over(staging.scene, id).map_or(id, |found| found.instance.root)
        };
        staging
            .scene
            .nodes
            .iter()
            .filter(|node| staging.shows(node))
            .filter(enclosed)
            .map(|node| whole(node.object.id))
            .collect()
    }
}

/// Whether an object has nothing that a ray could pick, and so gets an icon in the viewport.
pub(crate) fn needs_marker(staging: &Staging, node: &SceneNode) -> bool {
    let is_group = || node.origin.is_some() || staging.scene.subtree(node.object.id).len() > 1;
    node.render_mesh.is_none()
        && staging.colliders(node).iter().all(|collider| collider.trigger)
        && !super::limbs::is_bone(node)
        && !staging.scene.def.is_leg(node.object.id)
        && !(is_group() && node.object.parts.iter().all(|part| PartRules::of(part).acts_on_subtree))
}

fn hit_render_mesh(
    staging: &Staging,
    node: &SceneNode,
    ray: Ray,
    is_cut: impl Fn(f32) -> bool,
) -> Option<RayHit> {
    let render_mesh = node.render_mesh.as_ref()?;
    if let Some(surfaces) = staging.posed_surfaces(node) {
        let hits = surfaces.iter().flat_map(|surface| surface.mesh.all_hits(ray));
        return hits.filter(|hit| !is_cut(hit.distance)).min_by(|a, b| a.distance.total_cmp(&b.distance));
    }
    let object_from_world = staging.world_from_object(node).inverse();
    let two_sided = render_mesh.surfaces.iter().any(|surface| surface.appearance.double_sided);
    let local = Some(ray.transformed(&object_from_world)).filter(|ray| ray.direction.is_finite())?;
    let hit =
        render_mesh.whole.cast_ray(local, |distance, front| (front || two_sided) && !is_cut(distance))?;
    Some(RayHit { normal: (object_from_world.matrix3.transpose() * hit.normal).normalize_or(Vec3::Y), ..hit })
}

fn hit_collider(staging: &Staging, collider: &ColliderDef, ray: Ray) -> Option<RayHit> {
    let shape = Some(&collider.solid).filter(|solid| !matches!(solid, Solid::Triangles { .. }))?.shape()?;
    let hit = shape.cast_ray_and_get_normal(&staging.pose(&collider.mount), &ray.into(), f32::MAX, true)?;
    // From inside a shape, one looks past it.
    (hit.time_of_impact > 0.0).then_some(RayHit { distance: hit.time_of_impact, normal: hit.normal })
}
