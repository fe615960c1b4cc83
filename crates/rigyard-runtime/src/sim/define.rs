//! Turns a scene's parts into a world definition.

use super::instances::PlacedModels;
use super::precedent::Unmoved;
use super::{
    SceneNode, actors, body_reaches, limbs, ragdolls, rig_roles, rigs, rules, softs, springs, walkers,
};
use crate::project::{Look, Object, Project};
use rigyard_core::geometry::{
    Bounds, MAX_REACH, Pose, QuickMap, QuickSet, Solid, affine, rigid_part, split_affine,
};
use rigyard_core::parts::{
    Body, Character, Collider, Joint, JointKind, Kinematics, ObjectId, Part, Shape, quat_from_degrees,
};
use rigyard_core::{
    BodyDef, BodyIndex, CharacterDef, ColliderDef, ColliderIndex, JointDef, LayerMask, Motion, Mount,
    ProbeDef, WorldDef, ZoneDef,
};

/// Also fills in each node's `body`, `colliders` and `bone`.
pub(super) fn world(
    project: &Project,
    models: &PlacedModels,
    nodes: &mut [SceneNode],
    index: &QuickMap<ObjectId, usize>,
    unmoved: &[Option<Unmoved>],
) -> WorldDef {
    let layers = &project.layers;
    let mut def = WorldDef {
        settings: project.settings.clone(),
        materials: project.materials.clone(),
        layers: layers
            .iter()
            .map(|a| (a.name.clone(), LayerMask::of(layers.iter().map(|b| a.meets(b)))))
            .collect(),
        colliders: Vec::with_capacity(nodes.len()),
        ..WorldDef::default()
    };
    let limbs = limbs::find(nodes, index);
    let jointed = limbs.iter().flat_map(limbs::Found::driven).chain(walkers::carried(nodes));
    let reaches = body_reaches::find(nodes, index, |at| limbs.iter().any(|limb| limb.turns(at)));
    let jointed = jointed.chain(reaches.iter().flat_map(body_reaches::Found::driven));
    let ragdolls = ragdolls::find(nodes, index);
    let ragdoll_bodies: QuickSet<_> = ragdolls.iter().flat_map(ragdolls::Found::bodies).collect();
    let jointed = jointed.chain(ragdolls.iter().flat_map(ragdolls::Found::driven));
    let chains = springs::find(nodes, index);
    let jointed = jointed.chain(chains.iter().flat_map(|chain| &chain.links).map(|link| link.node));
    let plan =
        rigs::Plan::new(models, nodes, jointed.chain(rig_roles::driven(nodes, index)), &ragdoll_bodies);
    let displaced = rules::displaced(nodes, index);
    for at in 0..nodes.len() {
        let node = &nodes[at];
        let inherited = node.parent.and_then(|parent| nodes[parent].body);
        let first = def.colliders.len();
        let needs_body = plan.is_embodied(at) || (inherited.is_none() && displaced.contains(&at));
        if is_in_reach(node) && (unmoved[at].is_some() || needs_body || !node.gist.is_empty) {
            nodes[at].body = match node.active().and_then(Object::character) {
                Some(character) => Some(add_character(&mut def, project, node, character)),
                None if ragdoll_bodies.contains(&at) => {
                    add_body(&mut def, node, inherited, ragdolls::motion_of(node))
                }
                None => add_body(
                    &mut def,
                    node,
                    inherited,
                    needs_body.then(|| Motion::Kinematic(Kinematics::default())),
                ),
            };
            let body = nodes[at].body;
            let remounted =
                |it: &ColliderDef| ColliderDef { mount: Mount { body, ..it.mount }, ..it.clone() };
            match unmoved[at] {
                Some(was) => def.colliders.extend(was.colliders.iter().map(remounted)),
                None => add_parts(&mut def, project, &nodes[at]),
            }
        } else {
            nodes[at].body = inherited;
        }
        nodes[at].colliders = first..def.colliders.len();
    }
    plan.define(&mut def, nodes);
    def.rigs.take_out_root_motion();
    rig_roles::define(&mut def, nodes, index);
    let mut roots: Vec<_> = limbs.iter().filter_map(|limb| limb.planning_root(nodes)).collect();
    roots.sort_unstable();
    def.limbs =
        limbs.into_iter().map(|limb| limb.define(project, nodes, index, &def.colliders, &roots)).collect();
    def.body_reaches = reaches.into_iter().filter_map(|it| it.define(nodes, &def.limbs)).collect();
    def.walkers = walkers::define(&def, nodes, index);
    def.springs = springs::define(project, &def, nodes, index, &chains);
    def.soft_bodies = softs::define(project, &def, nodes, index);
    for node in nodes.iter().filter(|node| node.active().is_some()) {
        for (nth, joint) in node.object.parts.iter().filter_map(Part::joint).enumerate() {
            let other = joint.to.map(|id| index.get(&id).map(|&at| &nodes[at]));
            // A joint to a node that has gone from its file holds nothing.
            if !matches!(other, Some(None)) {
                let fixture =
                    [Some(node), other.flatten()].into_iter().flatten().find_map(|end| fixture(nodes, end));
                def.joints.push(JointDef {
                    fixture: fixture.unwrap_or_default(),
                    ..joint_def(node, other.flatten(), joint, nth)
                });
            }
        }
    }
    ragdolls.iter().for_each(|ragdoll| _ = ragdoll.define(&mut def, nodes));
    actors::hang_on_characters(&mut def, nodes);
    def.rules = rules::define(&def, nodes, index);
    def
}

/// Defines a node's body and colliders anew, in the places that they have. Its parts must all stand
/// alone. `None` if they no longer fit there.
pub(super) fn again(def: &mut WorldDef, project: &Project, node: &SceneNode) -> Option<()> {
    let mut own = WorldDef::default();
    match node.object.character() {
        Some(character) => _ = add_character(&mut own, project, node, character),
        None => _ = add_body(&mut own, node, None, None),
    }
    add_parts(&mut own, project, node);
    if own.colliders.len() != node.colliders.len() || !is_in_reach(node) {
        return None;
    }
    for (old, new) in def.colliders[node.colliders.clone()].iter_mut().zip(own.colliders) {
        *old = ColliderDef { mount: Mount { body: node.body, ..new.mount }, ..new };
    }
    if let Some(mut body) = own.bodies.pop() {
        if let Motion::Character(character) = &mut body.motion {
            character.collider = ColliderIndex(node.colliders.start);
        }
        def.bodies[node.body?.0] = body;
    }
    Some(())
}

pub(super) fn is_in_reach(node: &SceneNode) -> bool {
    node.world_from_object.to_cols_array().iter().all(|x| x.abs() < MAX_REACH)
}

fn mount_of(node: &SceneNode) -> Mount {
    Mount { body: node.body, pose: rigid_part(&node.world_from_object) }
}

/// `of_bone` is how a bone that has no body part moves, if it needs a body all the same.
fn add_body(
    def: &mut WorldDef,
    node: &SceneNode,
    inherited: Option<BodyIndex>,
    of_bone: Option<Motion>,
) -> Option<BodyIndex> {
    let motion = match node.active().and_then(Object::body) {
        None => match of_bone {
            Some(motion) => motion,
            None => return inherited,
        },
        Some(Body::Static) => return None,
        Some(Body::Dynamic(dynamics)) => Motion::Dynamic(*dynamics),
        Some(Body::Kinematic(kinematics)) => Motion::Kinematic(kinematics.clone()),
    };
    def.bodies.push(BodyDef {
        object: node.object.id,
        pose: mount_of(node).pose,
        motion,
        bone: None,
        wearer: None,
        ragdoll: None,
    });
    Some(BodyIndex(def.bodies.len() - 1))
}

/// A character stands upright and keeps its size, however its object is tilted or scaled.
fn add_character(
    def: &mut WorldDef,
    project: &Project,
    node: &SceneNode,
    character: &Character,
) -> BodyIndex {
    let pose = node.stance();
    let (body, collider) = (BodyIndex(def.bodies.len()), ColliderIndex(def.colliders.len()));
    let motion = Motion::Character(CharacterDef { settings: character.clone(), collider });
    def.bodies.push(BodyDef {
        object: node.object.id,
        pose,
        motion,
        bone: None,
        wearer: None,
        ragdoll: None,
    });
    def.colliders.push(ColliderDef {
        object: node.object.id,
        nth: node.object.colliders().count(),
        mount: Mount { body: Some(body), pose: pose.append_translation(character.centre()) },
        solid: character.shape.solid(),
        margin: 0.0,
        trigger: false,
        material: project.material_index(&character.material),
        layer: project.layer_index(&character.layer),
        zone: None,
    });
    body
}

fn add_parts(def: &mut WorldDef, project: &Project, node: &SceneNode) {
    let object = &node.object;
    let zone = object.parts.iter().find_map(Part::zone);
    let first = def.colliders.len();
    // A soft body collides by its points. Its colliders would stay behind, unseen.
    for (nth, collider) in object.colliders().enumerate().filter(|_| object.soft_body().is_none()) {
        let (pose, stretch) = split_affine(&(node.world_from_object * collider.object_from_shape()));
        def.colliders.extend(solids(node, collider, stretch).into_iter().map(|solid| ColliderDef {
            object: object.id,
            nth,
            mount: Mount { body: node.body, pose },
            solid,
            margin: collider.margin,
            trigger: collider.trigger,
            material: project.material_index(&collider.material),
            layer: project.layer_index(&collider.layer),
            zone: zone.map(|_| def.zones.len()),
        }));
    }
    if let Some(zone) = zone {
        let mount = mount_of(node);
        let local = |collider: &ColliderDef| {
            collider.solid.bounds().transformed(&affine(&mount.pose.inv_mul(&collider.mount.pose)))
        };
        let bounds: Bounds = def.colliders[first..].iter().map(local).collect();
        def.zones.push(ZoneDef {
            object: object.id,
            mount,
            zone: zone.clone(),
            extent: [bounds.min, bounds.max],
        });
    }
    if let Some(probe) = object.parts.iter().find_map(Part::probe) {
        def.probes.push(ProbeDef {
            object: object.id,
            mount: mount_of(node),
            query: probe.query.clone(),
            layers: LayerMask::of(project.layers.iter().map(|layer| !probe.ignores.contains(&layer.name))),
            triggers: probe.triggers,
        });
    }
}

fn solids(node: &SceneNode, collider: &Collider, stretch: glam::Mat3) -> Vec<Solid> {
    if collider.shape != Shape::Mesh {
        return collider.shape.solids(stretch);
    }
    let convex = match &node.object.look {
        Some(Look::Blockout(blockout)) => blockout.piece.convex(),
        _ => None,
    };
    // A cylinder that is squashed is no longer round, and only its triangles match the picture.
    let round = (stretch.x_axis.length() - stretch.z_axis.length()).abs() <= 1e-4 * stretch.x_axis.length();
    match convex.filter(|shape| round || !matches!(shape, Shape::Cylinder(_))) {
        Some(shape) => shape.solids(stretch),
        None => {
            let mesh =
                node.triangles.as_ref().or(node.render_mesh.as_ref().map(|render_mesh| &render_mesh.whole));
            mesh.map(|mesh| Solid::Triangles { mesh: mesh.clone(), stretch }).into_iter().collect()
        }
    }
}

/// The colliders at and under the static body that a node is part of.
fn fixture(nodes: &[SceneNode], node: &SceneNode) -> Option<std::ops::Range<usize>> {
    let mut lineage = std::iter::successors(Some(node), |node| node.parent.map(|parent| &nodes[parent]));
    let top = lineage.find(|it| it.object.body().is_some()).filter(|_| node.body.is_none())?;
    Some(top.colliders.start..nodes[top.end - 1].colliders.end)
}

fn joint_def(node: &SceneNode, other: Option<&SceneNode>, joint: &Joint, nth: usize) -> JointDef {
    let rotation = mount_of(node).pose.rotation * joint.kind.frame();
    let near = node.world_from_object.transform_point3(joint.anchor);
    let far = joint
        .kind
        .far_anchor()
        .map_or(near, |far| other.unwrap_or(node).world_from_object.transform_point3(far));
    let mut far = Pose::from_parts(far, rotation);
    if let JointKind::General(general) = &joint.kind {
        far *= Pose::from_parts(general.start_travel, quat_from_degrees(general.start_turn)).inverse();
    }
    JointDef {
        object: node.object.id,
        to: joint.to,
        nth,
        kind: joint.kind.clone(),
        near: Mount { body: node.body, pose: Pose::from_parts(near, rotation) },
        far: Mount { body: other.and_then(|other| other.body), pose: far },
        fixture: 0..0,
        collide: joint.collide,
        break_force: joint.break_force,
        break_torque: joint.break_torque,
    }
}
