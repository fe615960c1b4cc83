//! The character that explores, and the level frozen at tick 0.

use std::sync::Arc;

use glam::Vec3;
use xxhash_rust::xxh3::Xxh3;

use super::error::AuditError;
use super::props::{REPLAY_NAME, is_prop};
use crate::geometry::{Bounds, affine};
use crate::parts::{AuditSettings, Character, Facing, Kinematics};
use crate::physics::{BodyDef, ColliderDef, Motion, Mount, WorldDef, ZoneDef};
use crate::sim::{Scene, SceneNode};

/// A slower character, in m/s, would take too many ticks to cross a room.
const LEAST_SPEED: f32 = 0.1;

/// Everything that an audit's result depends on. A report is stale once its scene gives another subject.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditSubject {
    pub character: Character,
    /// `None` for the default character.
    pub(crate) name: Option<String>,
    pub(super) given_start: Option<Vec3>,
    pub(super) stands_at: Option<Vec3>,
    /// The colliders that stop the character, all made static where they start.
    pub(super) def: Arc<WorldDef>,
    /// The box that each collider of a lift, a door or a turntable travels through.
    pub(super) travels: Vec<Bounds>,
    pub(super) loose_bodies: usize,
    /// Whether takes spawn copies, none of which is there at tick 0.
    pub(super) has_spawns: bool,
    /// A hash of what is drawn, and where.
    looks: u64,
    /// The audit's settings, without the marks of "intended", which change no finding.
    search: AuditSettings,
}

impl AuditSubject {
    pub(crate) fn of(scene: &Scene, settings: &AuditSettings) -> Result<Self, AuditError> {
        let def = &scene.def;
        let mut characters = def.bodies.iter().filter_map(|body| match &body.motion {
            Motion::Character(character) => Some((body, &character.settings)),
            _ => None,
        });
        let chosen = match settings.character {
            None => characters.find(|(body, _)| scene.name(body.object) != REPLAY_NAME),
            Some(id) => Some(
                characters
                    .find(|(body, _)| body.object == id)
                    .ok_or_else(|| AuditError::NotACharacter(scene.name(id).to_owned()))?,
            ),
        };
        let name = chosen.map(|(body, _)| scene.name(body.object).to_owned());
        let mut character = chosen.map_or_else(Character::default, |(_, settings)| settings.clone());
        character.route = None;
        if character.facing == Facing::Steered {
            character.facing = Facing::Travel;
        }
        if character.speed < LEAST_SPEED {
            return Err(AuditError::TooSlow(name.unwrap_or_default()));
        }
        if def.settings.gravity.y >= 0.0 {
            return Err(AuditError::NoGravity);
        }

        let layer = scene.project.layer_index(&character.layer);
        let stops = |it: &&ColliderDef| !it.trigger && def.layers_meet(layer, it.layer);
        let body = |collider: &ColliderDef| collider.mount.body.map(|body| &def.bodies[body.0]);
        let level = def.level_rows();
        let solid = || {
            def.colliders[level.colliders.clone()]
                .iter()
                .filter(stops)
                .filter(|it| body(it).is_none_or(is_part_of_level))
        };
        let frozen = |mount: Mount| Mount { body: None, ..mount };
        let loose =
            def.bodies[level.bodies.clone()].iter().filter(|body| matches!(body.motion, Motion::Dynamic(_)));
        Ok(Self {
            character,
            name,
            given_start: settings.start.map(|start| start.at),
            stands_at: chosen.map(|(body, _)| body.pose.translation),
            def: Arc::new(WorldDef {
                settings: def.settings.clone(),
                materials: def.materials.clone(),
                layers: def.layers.clone(),
                colliders: solid().map(|it| ColliderDef { mount: frozen(it.mount), ..it.clone() }).collect(),
                zones: def.zones[level.zones.clone()]
                    .iter()
                    .map(|it| ZoneDef { mount: frozen(it.mount), ..it.clone() })
                    .collect(),
                ..WorldDef::default()
            }),
            travels: solid().filter_map(|collider| travel(collider, body(collider)?)).collect(),
            loose_bodies: loose.filter(|body| !is_prop(scene, body.object)).count(),
            has_spawns: !def.spawns.is_empty(),
            looks: looks(scene),
            search: AuditSettings { intended: Vec::new(), ..settings.clone() },
        })
    }
}

/// Whether a body counts as level: a lift or a door does, but no dynamic body, character or animated bone.
pub(super) fn is_part_of_level(body: &BodyDef) -> bool {
    matches!(body.motion, Motion::Kinematic(_)) && body.bone.is_none()
}

/// The objects that an audit sees.
pub(super) fn fixtures(scene: &Scene) -> impl Iterator<Item = &SceneNode> {
    let stays = |node: &&SceneNode| node.body.is_none_or(|body| is_part_of_level(&scene.def.bodies[body.0]));
    let is_rigid = |node: &&SceneNode| node.object.parts.iter().all(|part| part.soft_body().is_none());
    scene.nodes.iter().take_while(|node| !node.object.id.is_spawned()).filter(stays).filter(is_rigid)
}

fn looks(scene: &Scene) -> u64 {
    let mut hash = Xxh3::new();
    for node in fixtures(scene).filter(|node| node.object.look.is_some()) {
        hash.update(
            &node.render_mesh.as_ref().map_or(0, |render_mesh| render_mesh.whole.key()).to_le_bytes(),
        );
        hash.update(bytemuck::cast_slice(&node.world_from_object.to_cols_array()));
    }
    hash.digest()
}

fn travel(collider: &ColliderDef, body: &BodyDef) -> Option<Bounds> {
    let Motion::Kinematic(Kinematics { route, turn }) = &body.motion else { return None };
    let mut bounds = collider.solid.bounds().transformed(&affine(&collider.mount.pose));
    if turn.is_some() {
        let pivot = body.pose.translation;
        let radius = bounds.corners().iter().fold(0.0, |most, corner| corner.distance(pivot).max(most));
        bounds = Bounds::around(pivot, Vec3::splat(radius));
    }
    let stops = route.iter().flat_map(|route| &route.waypoints).map(|&stop| body.pose.rotation * stop);
    let moved = stops.map(|by| Bounds { min: bounds.min + by, max: bounds.max + by });
    (route.is_some() || turn.is_some()).then(|| moved.chain([bounds]).collect())
}
