//! What the reader of an export will ignore or change. Extras keep all of it for Rigyard.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use serde_json::Value;

use super::nodes::is_body;
use super::physics::{gravity_share, steady_velocity};
use super::{Profile, combine};
use crate::geometry::Solid;
use crate::model::Model;
use crate::parts::{
    Body, Dynamics, Hinge, Joint, JointKind, Kinematics, Part, RagdollMode, Slider, WorldSettings,
};
use crate::physics::WorldDef;
use crate::project::LevelSettings;
use crate::sim::{Notes, Scene, SceneNode};

pub(crate) fn list(
    scene: &Scene,
    LevelSettings { profile, collision_only }: LevelSettings,
    notes: &mut Notes,
) {
    let mut found = Notes::default();
    match profile {
        Profile::Khr | Profile::Godot => of_extensions(scene, profile == Profile::Godot, &mut found),
        Profile::Unreal => of_names(scene, &mut found),
    }
    for note in found.iter().filter(|note| !(collision_only && note.text.contains("in extras"))) {
        notes.say(note.text);
        note.names.iter().for_each(|name| notes.add(note.text, name));
    }
    notes.say(match collision_only {
        true => "the file has only what collides, and no extras, so it does not open as this project again",
        false => "to bring it back from Blender, tick Include > Custom Properties in Blender's export, or all its physics is lost",
    });
}

/// For a reader that takes collision from names.
fn of_names(scene: &Scene, notes: &mut Notes) {
    for node in &scene.nodes {
        for part in
            node.object.parts.iter().filter(|it| !matches!(it, Part::Collider(_) | Part::Body(Body::Static)))
        {
            let text = match part {
                Part::Body(Body::Dynamic(_)) => {
                    "a dynamic body arrives static; turn on Simulate Physics for it".to_owned()
                }
                _ => format!("the {} part is only in extras, which Unreal ignores", part.kind().noun()),
            };
            notes.add(text, &node.object.name);
        }
    }
    if scene.def.colliders.iter().any(|it| it.material != 0 || it.layer != 0) {
        notes.say(
            "names carry no materials or layers; set physical materials and collision presets in Unreal",
        );
    }
}

fn of_extensions(scene: &Scene, is_godot: bool, notes: &mut Notes) {
    let def = &scene.def;
    for node in &scene.nodes {
        let mut add = |text: &str| notes.add(text, &node.object.name);
        node.object.parts.iter().for_each(|part| of_part(scene, node, part, is_godot, &mut add));
        if node.object.hidden && node.origin.as_ref().is_none_or(|origin| !origin.base.hidden) {
            add("what is hidden is not drawn, and still collides");
        }
        for collider in &def.colliders[node.colliders.clone()] {
            match collider.solid {
                Solid::Capsule { .. } => {}
                Solid::Hull { .. } | Solid::Triangles { .. } if collider.margin > 0.0 => {
                    add("a hull or mesh loses its margin")
                }
                _ if collider.margin > 0.0 => add("a margin becomes a larger shape, with sharp edges"),
                _ => {}
            }
            match collider.solid {
                Solid::Cone { .. } if is_godot => add("Godot has no cone, so it becomes a hull"),
                Solid::Ellipsoid { .. } => add("an ellipsoid becomes a hull"),
                Solid::Triangles { .. } if def.is_dynamic(collider.mount.body) => {
                    add("few engines let a dynamic body collide by triangles; fit it with hulls");
                }
                _ => {}
            }
        }
    }
    let (settings, usual) = (&def.settings, WorldSettings::default());
    if settings.gravity.x != 0.0
        || settings.gravity.z != 0.0
        || (is_godot && settings.gravity != usual.gravity)
    {
        notes.say(format!("the extensions have no gravity; set {} m/s² in the engine", settings.gravity));
    } else if settings.gravity != usual.gravity {
        let share = gravity_share(settings);
        notes.say(format!("the extensions have no gravity, so each gravity factor is multiplied by {share:.3}; keep the engine's at 9.81"));
    }
    if (settings.tick_rate, settings.substeps) != (usual.tick_rate, usual.substeps) {
        notes.say(format!(
            "the extensions have no tick rate; set {} Hz and {} substeps in the engine",
            settings.tick_rate, settings.substeps
        ));
    }
    let mut named = BTreeSet::new();
    for take in scene.project.takes.iter().filter(|take| named.insert(take.object)) {
        notes.add(
            "recorded inputs are only in extras; bake the run to keep their motion",
            scene.name(take.object),
        );
    }
    materials(def, is_godot, notes);
    let layers: BTreeSet<_> = def.colliders.iter().map(|collider| collider.layer).collect();
    for &layer in layers.iter().filter(|&&a| is_godot && layers.iter().any(|&b| !def.layers_meet(a, b))) {
        notes.add(
            "Godot ignores collision filters, so these layers collide with everything",
            &def.layers[usize::from(layer)].0.0,
        );
    }
}

fn of_part(scene: &Scene, node: &SceneNode, part: &Part, is_godot: bool, add: &mut impl FnMut(&str)) {
    match part {
        Part::Collider(_) | Part::Body(Body::Static) => {}
        Part::Body(Body::Dynamic(dynamics)) => {
            let turn = node.body.map_or(Quat::IDENTITY, |body| scene.def.bodies[body.0].pose.rotation);
            of_dynamics(dynamics, turn, is_godot, add);
        }
        Part::Body(Body::Kinematic(Kinematics { route, turn, parked })) => {
            let is_steady = !parked
                && route.iter().all(|it| steady_velocity(it).is_some())
                && turn.iter().all(|it| it.swing.is_none());
            if !is_steady || (is_godot && (route.is_some() || turn.is_some())) {
                add(
                    "a kinematic body's route or turn is only in extras; move it by a script, or bake the run",
                );
            } else if route.is_some() {
                add("a straight route becomes a velocity, which does not stop at its end");
            }
        }
        Part::Joint(_) if is_godot => add("Godot ignores joints unless an add-on reads OMI_physics_joint"),
        Part::Joint(joint) => of_joint(joint).for_each(&mut *add),
        Part::Character(_) => {
            add("a character becomes a kinematic body of its shape, with its settings only in extras")
        }
        Part::Ragdoll(ragdoll) => {
            add(match ragdoll.mode {
                RagdollMode::Animated => {
                    "an animated ragdoll's bodies are kinematic; make them dynamic in the engine to let it fall"
                }
                RagdollMode::Powered(_) => {
                    "a powered ragdoll's drives pull toward the rest pose, not the clip, and nothing holds it up"
                }
                RagdollMode::Limp => "a limp ragdoll starts from the rest pose, not from its clip",
            });
            add(
                "a ragdoll's changes of mode, its blending and its joint damping are only in extras; its joint friction is a drive",
            );
        }
        Part::RagdollBody(body) if body.followers.is_empty() => {}
        Part::RagdollBody(_) => add("bones that follow a ragdoll's body, and are not under it, stay behind"),
        // Their writer lists what they lose.
        Part::SpringChain(_) | Part::SpringBone(_) | Part::SpringCollider(_) => {}
        Part::Rule(_) => {
            add("logic is only in extras, which engines ignore; run it with Rigyard's runtime, or script it")
        }
        Part::Animator(_) => add("a clip is there, but what plays it is only in extras"),
        Part::Zone(_)
        | Part::Probe(_)
        | Part::Walker(_)
        | Part::Leg(_)
        | Part::Feet(_)
        | Part::LookAt(_)
        | Part::Rig(_)
        | Part::SkinCapsule(_)
        | Part::BodyReach(_)
        | Part::Limb(_)
        | Part::Bone(_)
        | Part::SoftBody(_) => {
            add(&format!("the {} part is only in extras, which engines ignore", part.kind().noun()))
        }
    }
    if (part.body().is_some() || part.ragdoll_body().is_some())
        && is_body(scene, node)
        && node.is_joint
        && super::writer::stretch_of(&node.world_from_object).is_some()
    {
        add("a body that is a joint of a skin keeps its scale, which some engines drop");
    }
}

fn of_joint(joint: &Joint) -> impl Iterator<Item = &'static str> {
    let has_target = match &joint.kind {
        JointKind::Hinge(Hinge { motor: Some(motor), .. }) => motor.target.is_some(),
        JointKind::Slider(Slider { motor: Some(motor), .. }) => motor.target.is_some(),
        _ => false,
    };
    let ball = if let JointKind::Ball(ball) = &joint.kind { Some(ball) } else { None };
    let across = ball.and_then(|it| it.swing.zip(it.cone.as_ref()?.across));
    let has_motor = matches!(
        &joint.kind,
        JointKind::Hinge(Hinge { motor: Some(_), .. }) | JointKind::Slider(Slider { motor: Some(_), .. })
    );
    let losses = [
        (
            matches!(joint.kind, JointKind::Spring(_)),
            "Babylon.js makes a spring rigid, as its loader drops the stiffness",
        ),
        (
            has_motor && !has_target,
            "in Babylon.js a slow motor has been seen to slip under load; check it there",
        ),
        (has_target, "a motor with a target loses its top speed"),
        (joint.break_force.or(joint.break_torque).is_some(), "what breaks a joint is only in extras"),
        (
            across.is_some_and(|(a, b)| a != b),
            "an elliptical cone becomes a round one with two ranges, which lets its corners through",
        ),
        (
            ball.is_some_and(|it| it.drive.is_some()),
            "a ball joint's drive becomes one on each axis, each with the whole torque",
        ),
    ];
    losses.into_iter().filter_map(|(is_lost, text)| is_lost.then_some(text))
}

fn of_dynamics(dynamics: &Dynamics, turn: Quat, is_godot: bool, add: &mut impl FnMut(&str)) {
    let usual = Dynamics::default();
    if (dynamics.linear_damping, dynamics.angular_damping) != (usual.linear_damping, usual.angular_damping) {
        add("the extensions have no damping, so the engine's own applies");
    }
    if dynamics.continuous || !dynamics.can_sleep {
        add("the extensions cannot ask for continuous collision or forbid sleep");
    }
    if [dynamics.lock_position, dynamics.lock_rotation].as_flattened().contains(&true) {
        add(if is_godot {
            "Godot ignores axis locks, which are written as a joint"
        } else {
            "axis locks become a joint to the world"
        });
    }
    if is_godot && dynamics.gravity_factor != 1.0 {
        add("Godot ignores a body's gravity factor");
    }
    let is_turned = |vector: Vec3| (turn * vector).distance(vector) > 1e-3 * vector.length();
    if is_godot && (is_turned(dynamics.velocity) || is_turned(dynamics.spin)) {
        add("Godot takes a turned body's starting velocity in world axes, and the file has it in the body's");
    }
    if is_godot && dynamics.inertia.is_some_and(|inertia| inertia.rotation != Vec3::ZERO) {
        add("Godot ignores how the axes of an inertia are turned");
    }
}

fn materials(def: &WorldDef, is_godot: bool, notes: &mut Notes) {
    if !is_godot {
        return combine::changes(def).into_iter().for_each(|text| notes.say(text));
    }
    let used: BTreeSet<_> = def.colliders.iter().filter(|it| !it.trigger).map(|it| it.material).collect();
    for material in used.into_iter().map(|index| &def.materials[index]) {
        let text = "Godot ignores physics materials; give the bodies their friction and bounce there";
        notes.add(text, &material.name.0);
    }
}

/// The extensions of a source that an export neither has nor has put in another form.
pub(crate) fn extensions(model: &Model, written: &Value, notes: &mut Notes) {
    const CONVERTED: [&str; 8] = [
        "physics",
        "_shapes",
        "OMI_collider",
        "compression",
        "quantization",
        "instancing",
        "KHR_texture_",
        "EXT_texture_",
    ];
    let is_written = |name: &str| {
        written["extensionsUsed"].as_array().is_some_and(|used| used.iter().any(|it| it == name))
    };
    // Those of materials and lights are missing only if nothing that is drawn has them.
    let is_kept = |name: &str| {
        name == "KHR_lights_punctual" || (name.starts_with("KHR_materials_") && !name.ends_with("variants"))
    };
    for name in &model.file.root.extensions_used {
        if !is_written(name) && !is_kept(name) && !CONVERTED.iter().any(|part| name.contains(part)) {
            let text = match name.as_str() {
                "VRM" | "VRMC_vrm" => {
                    "the file is no VRM avatar: its licence, roles, expressions and gaze are left out"
                }
                _ => "an extension of a source is left out",
            };
            notes.add(text, name);
        }
    }
}
