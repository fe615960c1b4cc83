//! The character that explores, and the part of the world that it explores.

use std::sync::Arc;

use glam::Vec3;
use xxhash_rust::xxh3::Xxh3;

use super::error::AuditError;
use super::props::is_prop;
use crate::geometry::{QuickMap, QuickSet};
use crate::parts::{
    AuditSettings, Character, Effect, Facing, Happening, Input, ObjectId, Recipient, Rule, Take, Visitors,
    Wire,
};
use crate::physics::{BodyDef, BodyIndex, ColliderDef, JointDef, Motion, Mount, RuleDef, WorldDef, ZoneDef};
use crate::sim::{Scene, SceneNode};

/// A slower character, in m/s, would take too many ticks to cross a room.
const LEAST_SPEED: f32 = 0.1;
/// Any more lifts, doors and keys than this stand where they start.
pub(super) const MOST_MECHANISMS: usize = 64;

/// Everything that an audit's result depends on. A report is stale once its scene gives another subject.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditSubject {
    pub character: Character,
    /// `None` for the default character.
    pub(crate) name: Option<String>,
    /// The id that rules know the character by.
    pub(super) player: ObjectId,
    /// Whether a take can drive the character itself. If not, a stand-in plays.
    pub(super) is_drivable: bool,
    pub(super) given_start: Option<Vec3>,
    pub(super) stands_at: Option<Vec3>,
    /// The colliders that stop the character, the triggers that have rules, and those rules. Only mechanisms are bodies.
    pub(super) def: Arc<WorldDef>,
    /// The objects whose rules finish the level.
    pub goals: Vec<ObjectId>,
    /// The goal that the settings name, if it has no such rule of its own.
    pub(super) plain_goal: Option<ObjectId>,
    pub(super) frozen_mechanisms: usize,
    pub(super) loose_bodies: usize,
    /// Whether takes spawn copies, none of which is there at tick 0.
    pub(super) has_spawns: bool,
    /// What else the take that finishes the level depends on.
    company: Option<Company>,
    /// A hash of what is drawn, and where.
    looks: u64,
    /// The audit's settings, without the marks of "intended", which change no finding.
    search: AuditSettings,
}

#[derive(Clone, Debug, PartialEq)]
struct Company {
    bodies: Vec<BodyDef>,
    colliders: Vec<ColliderDef>,
    joints: Vec<JointDef>,
    takes: Vec<Take>,
}

impl AuditSubject {
    pub(crate) fn of(scene: &Scene, settings: &AuditSettings) -> Result<Self, AuditError> {
        let (def, level) = (&scene.def, scene.def.level_rows());
        let mut rules = def.rules[level.rules.clone()].to_vec();
        let plain_goal = choose_goal(scene, settings.goal, &mut rules)?;
        let mut goals: Vec<_> =
            rules.iter().filter(|it| it.rule.has(&Effect::Finish)).map(|it| it.object).collect();
        goals.dedup();

        let chosen = choose_character(scene, settings.character, !goals.is_empty())?;
        let name = chosen.map(|(body, _)| scene.name(body.object).to_owned());
        let mut character = chosen.map_or_else(Character::default, |(_, settings)| settings.clone());
        let is_drivable =
            character.route.take().is_none() && chosen.is_some_and(|(body, _)| !body.object.is_spawned());
        if character.facing == Facing::Steered {
            character.facing = Facing::Travel;
        }
        if character.speed < LEAST_SPEED {
            return Err(AuditError::TooSlow(name.unwrap_or_default()));
        }
        if def.settings.gravity.y >= 0.0 {
            return Err(AuditError::NoGravity);
        }
        let player =
            chosen.filter(|_| is_drivable).map_or(ObjectId(ObjectId::MAX_OWN), |(body, _)| body.object);
        let mechanisms: Vec<_> = level.bodies().filter(|&body| def.is_mechanism(body)).collect();
        let explored = mechanisms.len().min(MOST_MECHANISMS);
        let layer = scene.project.layer_index(&character.layer);
        let loose = def.bodies[level.bodies].iter().filter(|body| matches!(body.motion, Motion::Dynamic(_)));
        let mut explorable = narrowed(def, &mechanisms[..explored], rules, layer);
        if settings.one_sided {
            crate::analysis::flipped::make_holes(&mut explorable);
        }
        Ok(Self {
            character,
            name,
            player,
            is_drivable,
            given_start: settings.start.map(|start| start.at),
            stands_at: chosen.map(|(body, _)| body.pose.translation),
            def: Arc::new(explorable),
            company: (!goals.is_empty()).then(|| Company::of(scene, player)),
            goals,
            plain_goal,
            frozen_mechanisms: mechanisms.len() - explored,
            loose_bodies: loose.filter(|body| !is_prop(scene, body.object)).count(),
            has_spawns: !def.spawns.is_empty(),
            looks: looks(scene),
            search: AuditSettings { intended: Vec::new(), ..settings.clone() },
        })
    }
}

/// A level that can be finished is played by a character with no route, if there is one.
fn choose_character(
    scene: &Scene,
    wanted: Option<ObjectId>,
    has_goal: bool,
) -> Result<Option<(&BodyDef, &Character)>, AuditError> {
    let mut all = scene.def.bodies.iter().filter_map(|body| match &body.motion {
        Motion::Character(character) => Some((body, &character.settings)),
        _ => None,
    });
    match wanted {
        Some(id) => all
            .find(|(body, _)| body.object == id)
            .map(Some)
            .ok_or_else(|| AuditError::NotACharacter(scene.name(id).to_owned())),
        None => Ok(all
            .filter(|(body, _)| !is_prop(scene, body.object))
            .min_by_key(|(_, it)| has_goal && it.route.is_some())),
    }
}

/// Leaves `goal` as the only object that finishes the level. Gives it back if it had to be given a rule for that.
fn choose_goal(
    scene: &Scene,
    goal: Option<ObjectId>,
    rules: &mut Vec<RuleDef>,
) -> Result<Option<ObjectId>, AuditError> {
    let Some(object) = goal else { return Ok(None) };
    for RuleDef { rule, .. } in rules.iter_mut().filter(|it| it.object != object) {
        [&mut rule.then, &mut rule.afterward]
            .into_iter()
            .for_each(|wires| wires.retain(|wire| wire.does != Effect::Finish));
    }
    if rules.iter().any(|it| it.rule.has(&Effect::Finish)) {
        return Ok(None);
    }
    let is_fixture = |node: &&SceneNode| {
        node.body.is_none_or(|body| is_part_of_level(&scene.def.bodies[body.0])) && !object.is_spawned()
    };
    let own = scene
        .node(object)
        .filter(is_fixture)
        .map_or(&[][..], |node| &scene.def.colliders[node.colliders.clone()]);
    let when = match own {
        [] => return Err(AuditError::NotAGoal(scene.name(object).to_owned())),
        _ if own.iter().any(|collider| collider.trigger) => Happening::Enters(None),
        _ => Happening::Touches(None),
    };
    let then = vec![Wire::new(Recipient::Visitor, Effect::Finish)];
    let rule = Rule { when, by: Visitors::Players, then, ..Rule::default() };
    rules.push(RuleDef { object, nth: 0, rule, places: Vec::new(), stocks: Vec::new() });
    Ok(Some(object))
}

/// The objects that the conditions of some rules are about.
pub(super) fn watched_by(rules: &[RuleDef], is_wanted: impl Fn(&Happening) -> bool) -> QuickSet<ObjectId> {
    let conditions = rules.iter().flat_map(|it| {
        std::iter::once((it.object, &it.rule.when))
            .chain(it.rule.only_if.iter().map(|it| (it.object, &it.when)))
    });
    conditions
        .filter(|(_, when)| is_wanted(when))
        .flat_map(|(object, when)| [Some(object), when.other()])
        .flatten()
        .collect()
}

pub(super) fn is_about_triggers(when: &Happening) -> bool {
    matches!(when, Happening::Enters(_) | Happening::Exits(_))
}

fn narrowed(def: &WorldDef, mechanisms: &[BodyIndex], mut rules: Vec<RuleDef>, layer: u8) -> WorldDef {
    let level = def.level_rows();
    let renumbered: QuickMap<_, _> =
        mechanisms.iter().enumerate().map(|(new, &old)| (old, BodyIndex(new))).collect();
    let remount =
        |mount: Mount| Mount { body: mount.body.and_then(|body| renumbered.get(&body).copied()), ..mount };
    let wired = watched_by(&rules, is_about_triggers);
    let counts = |it: &&ColliderDef| {
        let is_fixture = it.mount.body.is_none_or(|body| is_part_of_level(&def.bodies[body.0]));
        is_fixture && def.layers_meet(layer, it.layer) && (!it.trigger || wired.contains(&it.object))
    };
    for rule in &mut rules {
        rule.places.iter_mut().for_each(|(_, mount)| *mount = remount(*mount));
        for (_, bodies) in &mut rule.stocks {
            *bodies = bodies.iter().filter_map(|body| renumbered.get(body).copied()).collect();
        }
    }
    let colliders = def.colliders[level.colliders].iter().filter(counts);
    WorldDef {
        settings: def.settings.clone(),
        materials: def.materials.clone(),
        layers: def.layers.clone(),
        bodies: mechanisms.iter().map(|body| def.bodies[body.0].clone()).collect(),
        colliders: colliders.map(|it| ColliderDef { mount: remount(it.mount), ..it.clone() }).collect(),
        zones: def.zones[level.zones]
            .iter()
            .map(|it| ZoneDef { mount: remount(it.mount), ..it.clone() })
            .collect(),
        rules,
        ..WorldDef::default()
    }
}

impl Company {
    /// Without what loading one of the audit's own takes adds.
    fn of(scene: &Scene, player: ObjectId) -> Self {
        let (def, is_real) = (&scene.def, |object| !is_prop(scene, object));
        let has_props = !def.bodies.iter().all(|body| is_real(body.object));
        let counts = |take: &&Take| {
            take.object != player
                && is_real(take.object)
                && !(has_props && matches!(take.input, Input::Disable | Input::Despawn))
        };
        Self {
            bodies: def.bodies.iter().filter(|it| is_real(it.object)).cloned().collect(),
            colliders: def
                .colliders
                .iter()
                .filter(|it| it.mount.body.is_some() && is_real(it.object))
                .cloned()
                .collect(),
            joints: def.joints.clone(),
            takes: scene.project.takes.iter().filter(counts).cloned().collect(),
        }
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
