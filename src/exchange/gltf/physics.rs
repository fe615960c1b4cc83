//! Bodies and colliders in the KHR or OMI extensions. Every shape is at unit scale, straight under
//! its body.

use std::collections::HashMap;

use glam::{Mat3, Vec3};
use serde_json::{Value, json};

use super::nodes::is_body;
use super::writer::is_same;
use super::{Exporter, combine, meshes};
use crate::geometry::{MeshData, Solid, affine, rigid_part, split_affine};
use crate::parts::{Dynamics, Kinematics, Material, ObjectId, Repeat, Route, Turn, WorldSettings};
use crate::physics::{BodyIndex, ColliderDef, ColliderIndex, CookedDef, Motion, ShapeCache};
use crate::sim::SceneNode;
use crate::sim::authored::Dialect;

pub(super) struct Physics<'e, 'a> {
    pub exporter: &'e mut Exporter<'a>,
    pub dialect: Dialect,
    pub cooked: CookedDef,
    /// The node of each body.
    pub bodies: Vec<usize>,
    /// For each object with static solid colliders, the node that a joint to them hangs from.
    pub fixtures: HashMap<ObjectId, usize>,
    /// For each material, with the combine modes that are written.
    materials: Vec<Material>,
    /// By [`Solid::key`].
    meshes: HashMap<u64, Option<usize>>,
}

/// Gives the nodes of the bodies, for the joints to hang from.
pub(super) fn write<'e, 'a>(exporter: &'e mut Exporter<'a>, dialect: Dialect) -> Physics<'e, 'a> {
    let scene = exporter.scene;
    let cooked = CookedDef::new(scene.def.clone(), &mut ShapeCache::default());
    // Even with nothing in it, it tells a reader that the meshes are not meant to collide.
    exporter.out.json["extensions"][dialect.bodies()] = json!({});
    let mut physics = Physics {
        exporter,
        dialect,
        cooked,
        bodies: Vec::new(),
        fixtures: HashMap::new(),
        materials: combine::spelt_out(&scene.def),
        meshes: HashMap::new(),
    };
    (0..scene.def.bodies.len()).for_each(|body| physics.body(BodyIndex(body)));
    for (at, node) in scene.nodes.iter().enumerate() {
        let shaped = node.colliders.clone().filter(|&index| physics.cooked.has_shape(ColliderIndex(index)));
        let (triggers, solids): (Vec<_>, Vec<_>) =
            shaped.map(|index| &scene.def.colliders[index]).partition(|it| it.trigger);
        physics.colliders(at, &solids);
        physics.colliders(at, &triggers);
    }
    physics
}

/// The velocity of a route that is one straight, steady run.
pub(super) fn steady_velocity(route: &Route) -> Option<Vec3> {
    let is_steady = route.repeat == Repeat::Once && !route.ease && route.wait == 0.0;
    if let ([to], true) = (&route.waypoints[..], is_steady) {
        Some(to.normalize_or_zero() * route.speed)
    } else {
        None
    }
}

/// What gravity factors are multiplied by, since the extensions have no gravity of their own.
pub(super) fn gravity_share(settings: &WorldSettings) -> f32 {
    settings.gravity.y / WorldSettings::default().gravity.y
}

impl Physics<'_, '_> {
    /// A node's entry in the extension of bodies.
    pub(crate) fn entry(&mut self, node: usize) -> &mut Value {
        &mut self.exporter.out.node(node)["extensions"][self.dialect.bodies()]
    }

    fn body(&mut self, index: BodyIndex) {
        let scene = self.exporter.scene;
        let def = &scene.def.bodies[index.0];
        let at = scene.index_of(def.object).expect("a body is of an object");
        let mut node = self.exporter.placed[at].node;
        if !is_body(scene, &scene.nodes[at]) {
            node = self.exporter.out.place(
                Some(node),
                &format!("{} body", scene.name(def.object)),
                affine(&def.pose),
            );
        }
        let is_dynamic =
            scene.def.is_dynamic(Some(index)) && !super::ragdolls::is_animated(&scene.def, index);
        let mut motion = match self.dialect {
            Dialect::Khr if is_dynamic => json!({}),
            Dialect::Khr => json!({"isKinematic": true}),
            Dialect::Omi => {
                json!({"type": if is_dynamic { "dynamic" } else { "kinematic" }})
            }
        };
        let velocities = match &def.motion {
            Motion::Dynamic(dynamics) => {
                self.weigh(index, node, dynamics, &mut motion);
                let free = |vector, locks: [bool; 3]| {
                    def.pose.rotation.inverse() * Vec3::select(locks.into(), Vec3::ZERO, vector)
                };
                [
                    free(dynamics.velocity, dynamics.lock_position),
                    free(dynamics.spin.map(f32::to_radians), dynamics.lock_rotation),
                ]
            }
            Motion::Kinematic(Kinematics { parked: true, .. }) => [Vec3::ZERO; 2],
            Motion::Kinematic(Kinematics { route, turn, .. }) => {
                let spin = |turn: &Turn| {
                    turn.swing.is_none().then(|| turn.axis.normalize_or(Vec3::Y) * turn.speed.to_radians())
                };
                [route.as_ref().and_then(steady_velocity), turn.as_ref().and_then(spin)]
                    .map(Option::unwrap_or_default)
            }
            Motion::Character(_) => [Vec3::ZERO; 2],
        };
        for (key, velocity) in ["linearVelocity", "angularVelocity"].into_iter().zip(velocities) {
            if velocity != Vec3::ZERO {
                motion[key] = json!(velocity);
            }
        }
        self.entry(node)["motion"] = motion;
        self.bodies.push(node);
    }

    fn weigh(&self, index: BodyIndex, node: usize, dynamics: &Dynamics, motion: &mut Value) {
        let (def, cooked) = (&self.cooked.def, &self.cooked);
        motion["mass"] = cooked.mass(index).into();
        let centre =
            split_affine(&self.exporter.out.world(Some(node))).1.inverse() * cooked.centre_of_mass(index);
        motion["centerOfMass"] = json!(if centre.is_finite() { centre } else { Vec3::ZERO });
        let factor = dynamics.gravity_factor * gravity_share(&def.settings);
        if factor != 1.0 {
            motion["gravityFactor"] = factor.into();
        }
        // Left to the engine wherever it would work out the same.
        let scene = self.exporter.scene;
        let under = scene
            .subtree(def.bodies[index.0].object)
            .iter()
            .flat_map(|it| &def.colliders[it.colliders.clone()]);
        let mut solids = under.filter(|it| it.mount.body == Some(index) && !it.trigger).peekable();
        let is_usual = def.bodies[index.0].ragdoll.is_none()
            && solids.peek().is_some()
            && solids.all(|it| it.margin == 0.0 && !matches!(it.solid, Solid::Triangles { .. }));
        let (moments, axes) = cooked.inertia(index);
        if (dynamics.inertia.is_some() || !is_usual) && moments.min_element() > 0.0 && moments.is_finite() {
            (motion["inertiaDiagonal"], motion["inertiaOrientation"]) = (json!(moments), json!(axes));
        }
    }

    /// An object's solid colliders, or its triggers.
    fn colliders(&mut self, at: usize, colliders: &[&ColliderDef]) {
        let Some(first) = colliders.first() else { return };
        let (scene, own) = (self.exporter.scene, self.exporter.placed[at].node);
        let node = &scene.nodes[at];
        let key = if first.trigger { "trigger" } else { "collider" };
        let name = format!("{} {key}", node.object.name);
        // What is static under something that moves must not be under it in the file.
        let is_carried = || scene.lineage(node.object.id).any(|it| it.body.is_some());
        let mut parent =
            first.mount.body.map(|body| self.bodies[body.0]).or_else(|| (!is_carried()).then_some(own));
        let is_grouped = match self.dialect {
            Dialect::Khr => first.trigger && colliders.len() > 1,
            Dialect::Omi => first.trigger || first.mount.body.is_none(),
        };
        if is_grouped {
            parent =
                Some(self.exporter.out.place(parent, &name, affine(&rigid_part(&node.world_from_object))));
        }
        // Babylon.js makes a static body of a node with a collider, and gives it the shapes of all the bodies below.
        let is_above_a_body =
            node.body.is_none() && scene.nodes[at..node.end].iter().any(|it| it.body.is_some());
        let mut members = Vec::new();
        for (number, collider) in (1..).zip(colliders) {
            let Some(described) = self.collider(node, collider) else { continue };
            let (out, pose) = (&mut self.exporter.out, affine(&collider.mount.pose));
            let fits = self.dialect == Dialect::Khr
                && number == 1
                && parent == Some(own)
                && !is_above_a_body
                && is_same(&out.world(parent), &pose);
            let name = if is_grouped || number > 1 {
                format!("{} shape {number}", node.object.name)
            } else {
                name.clone()
            };
            let holder = if fits { own } else { out.place(parent, &name, pose) };
            self.entry(holder)[key] = described;
            members.push(holder);
        }
        if let Some(&shape) = members.first().filter(|_| !first.trigger && first.mount.body.is_none()) {
            self.fixtures.insert(node.object.id, parent.filter(|_| is_grouped).unwrap_or(shape));
        }
        match parent.filter(|_| is_grouped && !members.is_empty()) {
            Some(group) if first.trigger => self.entry(group)["trigger"] = json!({"nodes": members}),
            Some(group) => self.entry(group)["motion"] = json!({"type": "static"}),
            None => {}
        }
    }

    fn collider(&mut self, node: &SceneNode, collider: &ColliderDef) -> Option<Value> {
        let (def, dialect) = (self.cooked.def.clone(), self.dialect);
        let shapes = ["extensions", dialect.shapes(), "shapes"];
        let listed = |kind: &str, fields: Value| json!({"type": kind, kind: fields});
        let is_hull = !matches!(collider.solid, Solid::Triangles { .. });
        let mut described = match (self.implicit(&collider.solid, collider.margin), self.dialect) {
            (Some((kind, fields)), Dialect::Khr) => {
                json!({"geometry": {"shape": self.exporter.out.share(&shapes, listed(kind, fields))}})
            }
            (Some((kind, fields)), Dialect::Omi) => {
                json!({"shape": self.exporter.out.share(&shapes, listed(kind, fields))})
            }
            (None, Dialect::Khr) => {
                json!({"geometry": {"mesh": self.mesh(node, &collider.solid)?, "convexHull": is_hull}})
            }
            (None, Dialect::Omi) => {
                let shape = listed(
                    if is_hull { "convex" } else { "trimesh" },
                    json!({"mesh": self.mesh(node, &collider.solid)?}),
                );
                json!({"shape": self.exporter.out.share(&shapes, shape)})
            }
        };
        let out = &mut self.exporter.out;
        let material = &self.materials[collider.material];
        let mut written = json!({
            "name": material.name,
            "staticFriction": material.static_friction,
            "dynamicFriction": material.dynamic_friction,
            "restitution": material.bounce,
        });
        for (key, mode) in
            [("frictionCombine", material.friction_combine), ("restitutionCombine", material.bounce_combine)]
        {
            written[key] = format!("{mode:?}").to_lowercase().into();
        }
        if !collider.trigger {
            described["physicsMaterial"] =
                out.share(&["extensions", dialect.bodies(), "physicsMaterials"], written).into();
        }
        let (name, meets) = &def.layers[usize::from(collider.layer)];
        let ignored: Vec<_> = (0..)
            .zip(&def.layers)
            .filter(|&(layer, _)| !meets.has(layer))
            .map(|(_, (name, _))| name)
            .collect();
        if collider.layer != 0 || !ignored.is_empty() {
            let mut filter = json!({"name": name, "collisionSystems": [name]});
            if !ignored.is_empty() {
                filter["notCollideWithSystems"] = json!(ignored);
            }
            described["collisionFilter"] =
                out.share(&["extensions", dialect.bodies(), "collisionFilters"], filter).into();
        }
        Some(described)
    }

    /// A shape's type and fields, grown by its margin. `None` if it takes a mesh.
    fn implicit(&self, solid: &Solid, margin: f32) -> Option<(&'static str, Value)> {
        let round = |top: f32, bottom: f32, height: f32| json!({"radiusTop": top, "radiusBottom": bottom, "height": height});
        // Godot reads the older form: one radius, and the whole height.
        let older = |radius: f32, height: f32| json!({"radius": radius, "height": height});
        Some(match (solid, self.dialect) {
            (Solid::Box { half }, _) => {
                ("box", json!({"size": ((*half + margin) * 2.0).max(Vec3::splat(1e-5))}))
            }
            (Solid::Capsule { radius, half_segment: 0.0 }, _) => {
                ("sphere", json!({"radius": radius + margin}))
            }
            (Solid::Capsule { radius, half_segment }, Dialect::Khr) => {
                ("capsule", round(radius + margin, radius + margin, half_segment * 2.0))
            }
            (Solid::Capsule { radius, half_segment }, Dialect::Omi) => {
                ("capsule", older(radius + margin, (half_segment + radius + margin) * 2.0))
            }
            (&Solid::Cylinder { radius, half_height } | &Solid::Cone { radius, half_height }, _)
                if radius.min(half_height) <= 0.0 =>
            {
                return None;
            }
            (Solid::Cylinder { radius, half_height }, Dialect::Khr) => {
                ("cylinder", round(radius + margin, radius + margin, (half_height + margin) * 2.0))
            }
            (Solid::Cylinder { radius, half_height }, Dialect::Omi) => {
                ("cylinder", older(radius + margin, (half_height + margin) * 2.0))
            }
            (Solid::Cone { radius, half_height }, Dialect::Khr) => {
                ("cylinder", round(0.0, radius + margin, (half_height + margin) * 2.0))
            }
            _ => return None,
        })
    }

    fn mesh(&mut self, node: &SceneNode, solid: &Solid) -> Option<usize> {
        // An unscaled level collides with the meshes that it is drawn with.
        if let (Solid::Triangles { mesh, stretch }, Some(render_mesh)) = (solid, &node.render_mesh)
            && *stretch == Mat3::IDENTITY
            && *mesh == render_mesh.whole
            && render_mesh.deformer.is_none()
            && render_mesh.loose_points.is_empty()
            && let Some(at) = self.exporter.scene.index_of(node.object.id)
            && let Some(&holder) = self.exporter.drawn.get(&at)
            && let Some(drawn) = crate::model::index_in(&self.exporter.out.node(holder)["mesh"])
            && let Some(primitives) = self.exporter.out.json["meshes"][drawn]["primitives"].as_array()
            && primitives.iter().all(|primitive| primitive.get("mode").is_none())
        {
            return Some(drawn);
        }
        *self.meshes.entry(solid.key()).or_insert_with(|| meshes::bare(self.exporter, &surface(solid)))
    }
}

/// A hull's corners keep their order, so that an import cuts its flat faces into the same triangles.
fn surface(solid: &Solid) -> MeshData {
    let surface = solid.surface().welded();
    let Solid::Hull { points, stretch } = solid else { return surface };
    let bits = |point: Vec3| (point + Vec3::ZERO).to_array().map(f32::to_bits);
    let given: HashMap<_, _> =
        points.iter().enumerate().rev().map(|(at, &point)| (bits(*stretch * point), at)).collect();
    let mut order: Vec<_> = (0..surface.positions.len()).collect();
    order.sort_by_key(|&corner| given.get(&bits(surface.positions[corner])));
    let mut places = vec![0; order.len()];
    (0..).zip(&order).for_each(|(place, &corner)| places[corner] = place);
    let triangles = surface.triangles.iter().map(|corners| corners.map(|corner| places[corner as usize]));
    MeshData::bare(order.iter().map(|&corner| surface.positions[corner]).collect(), triangles.collect())
}
