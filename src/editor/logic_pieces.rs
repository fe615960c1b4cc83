//! Ready-made pieces of logic. Each is a few ordinary objects, with its origin on the floor.

use std::sync::Arc;

use glam::{Vec3, vec3};

use super::edit::free_name;
use crate::parts::*;
use crate::project::{Look, Object, Project};
use crate::sim::Scene;

const STEEL: u32 = 0x4b5563;
const AMBER: u32 = 0xe0a030;
const DOOR_SIZE: Vec3 = vec3(1.6, 2.4, 0.16);
const LIFT_TRAVEL: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicPiece {
    Plate,
    Switch,
    SlidingDoor,
    AutomaticDoor,
    CalledLift,
    KeyAndLock,
    KillVolume,
    Checkpoint,
    Goal,
}

impl LogicPiece {
    pub const ALL: [Self; 9] = [
        Self::Plate,
        Self::Switch,
        Self::SlidingDoor,
        Self::AutomaticDoor,
        Self::CalledLift,
        Self::KeyAndLock,
        Self::KillVolume,
        Self::Checkpoint,
        Self::Goal,
    ];

    /// The name of its first object, and a tooltip.
    pub(super) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Plate => ("Pressure plate", "Works what it is wired to for as long as something is on it"),
            Self::Switch => ("Switch", "Works what it is wired to one way, and the next time the other"),
            Self::SlidingDoor => ("Sliding door", "Opens when a wire tells it to"),
            Self::AutomaticDoor => ("Automatic door", "Opens while a character is near"),
            Self::CalledLift => {
                ("Lift with call buttons", "Comes when it is called, and goes when it is boarded")
            }
            Self::KeyAndLock => ("Key and lock", "A door that opens for a player who has picked up its key"),
            Self::KillVolume => ("Kill volume", "Sends what falls into it back to its last checkpoint"),
            Self::Checkpoint => ("Checkpoint", "A player who has passed it respawns there"),
            Self::Goal => ("Goal", "Finishes the level; the audit proves that it can be got to"),
        }
    }

    /// `scene` is where it will go, so that a key gets a flag of its own.
    pub fn fragment(self, scene: &Scene, at: Vec3) -> Project {
        let mut kit = Kit(vec![Object {
            transform: Transform::at(rounded(at, 1e3)),
            ..Object::new(Kit::ROOT, self.text().0)
        }]);
        let on_visitor = |by, effect| rule(by, vec![Wire::new(Recipient::Visitor, effect)]);
        match self {
            Self::Plate => {
                kit.add("Frame", Kit::ROOT, Vec3::Y * 0.01, slab(vec3(1.3, 0.02, 1.3), STEEL), []);
                let pad = kit.add(
                    "Pad",
                    Kit::ROOT,
                    Vec3::Y * 0.03,
                    slab(vec3(1.1, 0.06, 1.1), AMBER),
                    [slides(Vec3::NEG_Y * 0.035, 0.3)],
                );
                kit.sense(
                    Kit::ROOT,
                    vec3(1.1, 0.4, 1.1),
                    Rule { linger: 2.0, ..holding(Visitors::Movers, pad) },
                );
            }
            Self::Switch => {
                kit.add("Post", Kit::ROOT, Vec3::Y * 0.55, slab(vec3(0.24, 1.1, 0.24), STEEL), [solid()]);
                let turn = Some(Turn { axis: Vec3::X, speed: 280.0, swing: Some(70.0), once: true });
                let lever = kit.add(
                    "Lever",
                    Kit::ROOT,
                    Vec3::Y * 1.05,
                    None,
                    [Part::Body(Body::Kinematic(Kinematics { route: None, turn, parked: true }))],
                );
                let handle = kit.add("Handle", lever, vec3(0.0, 0.18, -0.125), rod(0.035, 0.44, AMBER), []);
                kit.object(handle).transform.rotation.x = -35.0;
                kit.sense(
                    Kit::ROOT,
                    vec3(0.7, 1.5, 0.7),
                    rule(Visitors::Players, vec![wire(lever, Effect::Reverse)]),
                );
            }
            Self::SlidingDoor => {
                let door = kit.door("", 0x6f8fb5);
                let Object { look, parts, transform, .. } = kit.0.remove(door.0 as usize - 1);
                let root = kit.object(Kit::ROOT);
                (root.look, root.parts, root.transform.position) =
                    (look, parts, root.transform.position + transform.position);
            }
            Self::AutomaticDoor => {
                let door = kit.door("Door", 0x6f8fb5);
                kit.sense(
                    Kit::ROOT,
                    vec3(2.0, 2.0, 3.0),
                    Rule { linger: 0.5, ..holding(Visitors::Characters, door) },
                );
            }
            Self::CalledLift => {
                let platform = kit.add(
                    "Platform",
                    Kit::ROOT,
                    Vec3::Y * 0.075,
                    slab(vec3(1.8, 0.15, 1.8), 0x6f8fb5),
                    [slides(Vec3::Y * LIFT_TRAVEL, 1.5), solid()],
                );
                let ride = rule(Visitors::Characters, vec![Wire::new(Recipient::Itself, Effect::Reverse)]);
                kit.sense(platform, vec3(0.4, 3.0, 0.4), Rule { each_visitor: false, ..ride });
                for (name, at, effect) in [
                    ("Call below", vec3(0.0, 0.0, 1.7), Effect::Return),
                    ("Call above", vec3(0.0, LIFT_TRAVEL + 0.15, -1.7), Effect::Start),
                ] {
                    let button = kit.add(name, Kit::ROOT, at, rod(0.3, 0.04, AMBER), []);
                    kit.sense(
                        button,
                        vec3(0.6, 0.4, 0.6),
                        rule(Visitors::Characters, vec![wire(platform, effect)]),
                    );
                }
            }
            Self::KeyAndLock => {
                let is_taken = |name: &str| {
                    scene.def.rules.iter().flat_map(|it| it.rule.flags()).any(|flag| &*flag.0 == name)
                };
                let name = FlagName::from(free_name("key", is_taken).as_str());
                let (door, key) = (kit.door("Locked door", 0xa9773f), kit.key(vec3(2.0, 0.0, 3.0)));
                let only_if = vec![Condition { object: ObjectId::NONE, when: Happening::Flag(name.clone()) }];
                kit.sense(
                    Kit::ROOT,
                    vec3(2.0, 2.0, 2.0),
                    Rule { only_if, once: true, ..rule(Visitors::Players, vec![wire(door, Effect::Start)]) },
                );
                let then = [Effect::SetFlag(SetFlag { name, to: FlagChange::On }), Effect::Disable]
                    .map(|it| Wire::new(Recipient::Itself, it));
                kit.sense(key, vec3(0.6, 1.4, 0.6), rule(Visitors::Players, then.into()));
            }
            Self::KillVolume => {
                kit.sense(Kit::ROOT, vec3(4.0, 1.0, 4.0), on_visitor(Visitors::Movers, Effect::Respawn))
            }
            Self::Checkpoint => {
                kit.add("Ring", Kit::ROOT, Vec3::Y * 0.01, rod(0.6, 0.02, 0x56b4e9), []);
                kit.sense(Kit::ROOT, vec3(1.6, 2.0, 1.6), on_visitor(Visitors::Players, Effect::Checkpoint));
            }
            Self::Goal => {
                kit.add("Ring", Kit::ROOT, Vec3::Y * 0.01, rod(0.7, 0.02, 0x2fc79b), []);
                kit.add("Pole", Kit::ROOT, Vec3::Y * 1.2, rod(0.03, 2.4, 0xd5d9e0), []);
                kit.add(
                    "Banner",
                    Kit::ROOT,
                    vec3(0.38, 2.15, 0.0),
                    slab(vec3(0.7, 0.45, 0.02), 0x2fc79b),
                    [],
                );
                kit.sense(Kit::ROOT, vec3(1.0, 2.0, 1.0), on_visitor(Visitors::Players, Effect::Finish));
            }
        }
        Project { objects: kit.0.into_iter().map(Arc::new).collect(), ..Project::default() }
    }
}

/// Objects whose ids count from 1.
struct Kit(Vec<Object>);

impl Kit {
    const ROOT: ObjectId = ObjectId(1);

    fn add(
        &mut self,
        name: &str,
        parent: ObjectId,
        at: Vec3,
        look: Option<Look>,
        parts: impl IntoIterator<Item = Part>,
    ) -> ObjectId {
        let id = ObjectId(self.0.len() as u64 + 1);
        self.0.push(Object {
            parent: Some(parent),
            transform: Transform::at(at),
            look,
            parts: parts.into_iter().collect(),
            ..Object::new(id, name)
        });
        id
    }

    fn object(&mut self, id: ObjectId) -> &mut Object {
        &mut self.0[id.0 as usize - 1]
    }

    /// Gives an object a trigger that stands on its origin, and a rule.
    fn sense(&mut self, id: ObjectId, size: Vec3, rule: Rule) {
        let trigger =
            Collider { trigger: true, offset: Vec3::Y * size.y * 0.5, ..Collider::of(Shape::cuboid(size)) };
        self.object(id).parts.extend([Part::Collider(trigger), Part::Rule(rule)]);
    }

    fn door(&mut self, name: &str, colour: u32) -> ObjectId {
        self.add(
            name,
            Self::ROOT,
            Vec3::Y * DOOR_SIZE.y * 0.5,
            slab(DOOR_SIZE, colour),
            [slides(Vec3::X * DOOR_SIZE.x, 2.5), solid()],
        )
    }

    fn key(&mut self, at: Vec3) -> ObjectId {
        const GOLD: u32 = 0xf2c14e;
        let key = self.add("Key", Self::ROOT, at, None, []);
        let bow = self.add("Bow", key, Vec3::Y * 1.25, rod(0.14, 0.05, GOLD), []);
        self.object(bow).transform.rotation.x = 90.0;
        self.add("Shaft", key, Vec3::Y * 0.93, rod(0.03, 0.44, GOLD), []);
        self.add("Bit", key, vec3(0.08, 0.79, 0.0), slab(vec3(0.14, 0.12, 0.04), GOLD), []);
        key
    }
}

fn slab(size: Vec3, rgb: u32) -> Option<Look> {
    Some(Look::Blockout(Blockout { piece: Piece::Box(Block { size }), colour: Colour::hex(rgb) }))
}

fn rod(radius: f32, height: f32, rgb: u32) -> Option<Look> {
    Some(Look::Blockout(Blockout {
        piece: Piece::Cylinder(Round { radius, height }),
        colour: Colour::hex(rgb),
    }))
}

fn solid() -> Part {
    Part::Collider(Collider::default())
}

fn slides(to: Vec3, speed: f32) -> Part {
    let route = Some(Route { waypoints: vec![to], speed, wait: 0.0, repeat: Repeat::Once, ease: true });
    Part::Body(Body::Kinematic(Kinematics { route, turn: None, parked: true }))
}

fn wire(to: ObjectId, does: Effect) -> Wire {
    Wire::new(Recipient::Object(to), does)
}

fn rule(by: Visitors, then: Vec<Wire>) -> Rule {
    Rule { by, then, ..Rule::default() }
}

/// Starts an object while anyone is inside, and returns it afterward.
fn holding(by: Visitors, object: ObjectId) -> Rule {
    Rule { afterward: vec![wire(object, Effect::Return)], ..rule(by, vec![wire(object, Effect::Start)]) }
}
