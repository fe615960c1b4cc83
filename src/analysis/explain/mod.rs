//! Why two objects do or do not collide.

mod explanation;
mod soft;

pub use explanation::Explanation;
pub(crate) use explanation::Requirement;

use super::copies::Copies;
use crate::geometry::Bounds;
use crate::parts::ObjectId;
use crate::physics::collision::{Placed, Touch};
use crate::physics::{BodyIndex, ColliderDef, ColliderIndex, CollisionWorld, Status};
use crate::sim::{Moment, Scene};

/// Colliders within this many metres are touching, as they are for events.
const TOUCHING: f32 = 0.001;
/// As far as a gap is looked for, in metres.
const ANY_DISTANCE: f32 = 1e12;

type ColliderPair = [ColliderIndex; 2];

/// What a pair of colliders must pass in order to collide.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    DifferentBodies,
    Enabled,
    Layers,
    OneIsDynamic,
    Solid,
    NotJoined,
}

const RULES: [Rule; 6] =
    [Rule::DifferentBodies, Rule::Enabled, Rule::Layers, Rule::OneIsDynamic, Rule::Solid, Rule::NotJoined];

/// As [`pair`], for objects that may be of a copy that is not spawned at that moment.
pub(crate) fn pair_at(scene: &Scene, moment: &Moment, a: ObjectId, b: ObjectId) -> Explanation {
    let Some(absent) = [a, b].into_iter().find(|&id| !moment.frame.has(id)) else {
        return pair(scene, &moment.world, a, b);
    };
    let ([first, second, name], copies) =
        ([a, b, absent].map(|id| scene.name(id)), Copies::of(&scene.project));
    let lifetime = |copy: &super::copies::SpawnedCopy| Requirement {
        passed: false,
        text: format!("{name:?} is spawned, and is in the world {}.", copy.lifetime()),
    };
    Explanation {
        verdict: format!(
            "{first:?} and {second:?} cannot collide: {name:?} is not in the world at this tick."
        ),
        checks: copies.get(absent).map(lifetime).into_iter().collect(),
        closest: None,
    }
}

/// Explains the colliders at or under `a` against those at or under `b`, at the world's tick. Where
/// there are several, it speaks of the nearest pair among those that pass the most checks.
pub fn pair(scene: &Scene, world: &CollisionWorld, a: ObjectId, b: ObjectId) -> Explanation {
    let soft = |soft, other| soft::pair(scene, world, soft, other);
    if let Some(explanation) = soft(a, b).or_else(|| soft(b, a)) {
        return explanation;
    }
    let case = Case { scene, world };
    let (first, second) = (scene.name(a), scene.name(b));
    let sides = [case.colliders(a, b), case.colliders(b, a)];
    let bare: Vec<_> = sides.iter().zip([first, second]).filter(|side| side.0.is_empty()).collect();
    if let Some((_, name)) = bare.first() {
        let check = |(_, name): &(_, &str)| Requirement {
            passed: false,
            text: format!("{name:?} has no collider. Add one, or fit one to its mesh."),
        };
        return Explanation {
            verdict: format!("{first:?} and {second:?} cannot collide: {name:?} has no collider."),
            checks: bare.iter().map(check).collect(),
            closest: None,
        };
    }

    let candidates = case.most_promising(&sides);
    let nearest = case.nearest(&candidates);
    let pair = nearest.map_or(candidates[0], |(pair, _)| pair);
    let mut checks = vec![Requirement { passed: true, text: "Both have colliders.".to_owned() }];
    checks.extend(RULES.map(|rule| case.check(rule, pair)));
    let distance = nearest.map(|(_, touch)| touch.distance);
    let touching = TOUCHING + case.skins(pair);
    checks.extend(
        distance
            .map(|distance| Requirement { passed: distance <= touching, text: spacing(distance, touching) }),
    );

    let verdict = match (RULES.into_iter().find(|&rule| !case.passes(rule, pair)), distance) {
        (Some(rule), _) => format!("{first:?} and {second:?} cannot collide: {}.", rule.failure()),
        (None, Some(distance)) if distance <= touching => format!("{first:?} and {second:?} are colliding."),
        (None, Some(distance)) => {
            format!("{first:?} and {second:?} can collide, but are {} apart.", length(distance))
        }
        (None, None) => format!("{first:?} and {second:?} can collide."),
    };
    let closest = nearest.map(|(_, touch)| [touch.point + touch.normal * touch.distance, touch.point]);
    Explanation { verdict, checks, closest }
}

impl Rule {
    fn failure(self) -> &'static str {
        match self {
            Self::DifferentBodies => "they are parts of one body",
            Self::Enabled => "one is out of the world",
            Self::Layers => "their layers ignore each other",
            Self::OneIsDynamic => "neither is dynamic",
            Self::Solid => "a trigger lets things through",
            Self::NotJoined => "a joint turns their collisions off",
        }
    }
}

fn length(metres: f32) -> String {
    match metres {
        ..0.01 => format!("{:.1} mm", metres * 1000.0),
        ..1.0 => format!("{:.1} cm", metres * 100.0),
        _ => format!("{metres:.2} m"),
    }
}

fn spacing(distance: f32, touching: f32) -> String {
    if distance > touching {
        format!("Their colliders are {} apart at this tick.", length(distance))
    } else if distance < -TOUCHING {
        format!("Their colliders overlap by {} at this tick.", length(-distance))
    } else {
        "Their colliders touch at this tick.".to_owned()
    }
}

struct Case<'a> {
    scene: &'a Scene,
    world: &'a CollisionWorld,
}

impl Case<'_> {
    fn def(&self, collider: ColliderIndex) -> &ColliderDef {
        &self.world.cooked().def.colliders[collider.0]
    }

    /// The colliders at or under `id`. Those under `other` are left to it, if it is under `id`.
    fn colliders(&self, id: ObjectId, other: ObjectId) -> Vec<ColliderIndex> {
        let under = |object, top| self.scene.lineage(object).any(|node| node.object.id == top);
        let holds_other = id != other && under(other, id);
        // By object, not by index: the world can be of the scene as it was an edit ago.
        let owned = |&collider: &ColliderIndex| {
            let object = self.def(collider).object;
            under(object, id) && !(holds_other && under(object, other))
        };
        self.world.cooked().colliders().filter(owned).collect()
    }

    /// The pairs that get farthest through the rules.
    fn most_promising(&self, [first, second]: &[Vec<ColliderIndex>; 2]) -> Vec<ColliderPair> {
        let (mut best, mut pairs) = (0, Vec::new());
        for pair in first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b])) {
            let passed = RULES.into_iter().take_while(|&rule| self.passes(rule, pair)).count();
            if passed > best {
                best = passed;
                pairs.clear();
            }
            if passed == best {
                pairs.push(pair);
            }
        }
        pairs
    }

    fn nearest(&self, pairs: &[ColliderPair]) -> Option<(ColliderPair, Touch)> {
        let bound = |pair: &ColliderPair| {
            let [a, b]: [Bounds; 2] = pair.map(|collider| self.world.bounds(collider));
            (a.distance(b), *pair)
        };
        let mut bounded: Vec<_> = pairs.iter().map(bound).collect();
        bounded.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest: Option<(ColliderPair, Touch)> = None;
        for (bound, pair) in bounded {
            let range = nearest.map_or(ANY_DISTANCE, |(_, touch)| touch.distance);
            if bound > range {
                break;
            }
            let [a, b]: [Placed; 2] = pair.map(|collider| self.world.placed(collider));
            nearest = a.nearest(&b, range).map(|touch| (pair, touch)).or(nearest);
        }
        nearest
    }

    fn is_character(&self, body: Option<BodyIndex>) -> bool {
        body.is_some_and(|body| self.world.cooked().def.character(body).is_some())
    }

    /// A character touches things with its skin, and keeps its shape that far from them.
    fn skins(&self, pair: ColliderPair) -> f32 {
        let def = &self.world.cooked().def;
        pair.iter()
            .filter_map(|&collider| Some(def.character(self.def(collider).mount.body?)?.settings.skin))
            .sum()
    }

    fn passes(&self, rule: Rule, pair: ColliderPair) -> bool {
        let def = &self.world.cooked().def;
        let [a, b] = pair.map(|collider| self.def(collider).mount.body);
        match rule {
            Rule::DifferentBodies => !def.actor_parts(pair),
            Rule::Enabled => pair.iter().all(|&collider| self.world.is_present(collider)),
            Rule::Layers => def.layers_meet(self.world.layer(pair[0]), self.world.layer(pair[1])),
            Rule::OneIsDynamic => {
                [a, b].into_iter().any(|body| def.is_dynamic(body) || self.is_character(body))
            }
            Rule::Solid => pair.iter().all(|&collider| !self.def(collider).trigger),
            Rule::NotJoined => def.joint_parting(pair).is_none(),
        }
    }

    fn check(&self, rule: Rule, pair: ColliderPair) -> Requirement {
        let passed = self.passes(rule, pair);
        let def = &self.world.cooked().def;
        let colliders = pair.map(|collider| self.def(collider));
        let [first, second] = colliders.map(|collider| self.scene.name(collider.object));
        let [a, b] = colliders.map(|collider| collider.mount.body);
        let [layer_a, layer_b] =
            pair.map(|collider| &*def.layers[usize::from(self.world.layer(collider))].0.0);
        let [kind_a, kind_b] = [a, b].map(|body| match body {
            None => "static",
            _ if def.is_dynamic(body) => "dynamic",
            _ if self.is_character(body) => "a character",
            _ => "kinematic",
        });
        let text = match (rule, passed) {
            (Rule::DifferentBodies, true) => "They are not parts of one body.".to_owned(),
            (Rule::DifferentBodies, false) if a != b && (self.is_character(a) || self.is_character(b)) => {
                "A character's shape never meets its own bones, or what hangs on it.".to_owned()
            }
            (Rule::DifferentBodies, false)
                if a != b && [a, b].iter().flatten().all(|it| def.bodies[it.0].ragdoll.is_some()) =>
            {
                "Their ragdoll has this pair switched off.".to_owned()
            }
            (Rule::DifferentBodies, false) if a != b => {
                "Bones never meet their own rig, or the body that carries it.".to_owned()
            }
            (Rule::DifferentBodies, false) => format!(
                "Both move with the body of {:?}. Give one a body of its own.",
                self.scene.name(def.owner(colliders[0]))
            ),
            (Rule::Enabled, true) => "Both are in the world.".to_owned(),
            (Rule::Enabled, false) => self.absence(colliders[usize::from(self.world.is_present(pair[0]))]),
            (Rule::Layers, true) => format!("The layer {layer_a:?} collides with {layer_b:?}."),
            (Rule::Layers, false) => format!(
                "{first:?} is on the layer {layer_a:?} and {second:?} on {layer_b:?}, which ignore each other. \
                 Tick that pair in the Layers panel, or move one to another layer."
            ),
            (Rule::OneIsDynamic, true) => format!("{first:?} is {kind_a} and {second:?} is {kind_b}."),
            (Rule::OneIsDynamic, false) => format!(
                "{first:?} is {kind_a} and {second:?} is {kind_b}, and only a dynamic body or a character \
                 is stopped by a contact. Make one of them dynamic."
            ),
            (Rule::Solid, true) => "Neither is a trigger.".to_owned(),
            (Rule::Solid, false) if colliders.iter().all(|collider| collider.trigger) => {
                "Both are triggers, which neither stop nor report each other. Switch Trigger off on both to \
                 make them collide."
                    .to_owned()
            }
            (Rule::Solid, false) => format!(
                "{:?} is a trigger, which reports what enters it and lets it through. Switch Trigger off to \
                 make it solid.",
                if colliders[0].trigger { first } else { second }
            ),
            (Rule::NotJoined, _) => def.joint_parting(pair).map_or_else(
                || "No joint turns their collisions off.".to_owned(),
                |joint| {
                    let owner = self.scene.name(joint.object);
                    format!(
                        "The joint of {owner:?} ties them together. Switch on its Collide to let them touch."
                    )
                },
            ),
        };
        Requirement { passed, text }
    }

    fn absence(&self, collider: &ColliderDef) -> String {
        let name = self.scene.name(self.world.cooked().def.owner(collider));
        match collider.mount.body.map(|body| self.world.bodies()[body.0].status) {
            Some(Status::Frozen) => {
                format!(
                    "{name:?} was frozen when its numbers stopped being finite. Look for an extreme size, mass or force."
                )
            }
            _ => format!(
                "{name:?} is disabled at this tick by a recorded input. Delete that input, or enable it again."
            ),
        }
    }
}
