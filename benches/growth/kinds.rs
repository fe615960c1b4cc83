//! The things that are multiplied, each in a cell of its own on one floor.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec3};
use rigyard::editor::Template;
use rigyard::editor::softs::make_worn;
use rigyard::parts::field::{Section, Slot};
use rigyard::parts::*;
use rigyard::project::{Look, Project};
use rigyard::sim::{Models, Scene};
use rigyard::{Handle, Simulation, Steering};

use crate::game::add;

/// The side of a cell, in metres.
const CELL: f32 = 8.0;
const COLUMNS: usize = 45;

#[derive(Clone, Copy)]
pub enum Kind {
    Characters,
    /// Each has a turning platform under it, and a ball that rolls about on that.
    AmongBodies,
    /// Each reaches round a post.
    Limbs,
    Walkers,
    /// Each holds up a ball.
    WindZones,
    /// Each is a character in a skirt of eight tied chains, with a leg to keep out and the floor in reach.
    Springs,
    /// Each is a character in a worn cape of 98 points.
    Capes,
}

/// The name of the one object in a cell that the game commands.
pub fn actor_name(nth: usize) -> String {
    format!("Actor {nth}")
}

fn cell(nth: usize) -> Vec3 {
    (vec3((nth % COLUMNS) as f32, 0.0, (nth / COLUMNS) as f32) - vec3(22.0, 0.0, 22.0)) * CELL
}

fn solid(shape: Shape) -> Part {
    Part::Collider(Collider::of(shape))
}

fn restless(density: f32) -> Part {
    Part::Body(Body::Dynamic(Dynamics { density, can_sleep: false, ..Dynamics::default() }))
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Characters,
        Self::AmongBodies,
        Self::Limbs,
        Self::Walkers,
        Self::WindZones,
        Self::Springs,
        Self::Capes,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Characters => "characters",
            Self::AmongBodies => "characters among moving bodies",
            Self::Limbs => "limbs",
            Self::Walkers => "walkers",
            Self::WindZones => "wind zones",
            Self::Springs => "springs",
            Self::Capes => "capes",
        }
    }

    pub fn level(self, count: usize) -> Project {
        let (mut project, walker) = (Project::default(), Template::Quadruped.fragment(Vec3::ZERO));
        let caped = caped();
        add(&mut project, "Floor", Vec3::NEG_Y * 0.5, vec![solid(Shape::cuboid(vec3(400.0, 1.0, 400.0)))]);
        for nth in 0..count {
            let (at, name, project) = (cell(nth), &actor_name(nth), &mut project);
            let character = vec![Part::Character(Character::default())];
            match self {
                Self::Characters => _ = add(project, name, at, character),
                Self::AmongBodies => {
                    let turning = Body::Kinematic(Kinematics {
                        route: None,
                        turn: Some(Turn { speed: 10.0, ..Turn::default() }),
                        parked: false,
                    });
                    let slab = solid(Shape::cuboid(vec3(5.0, 0.2, 5.0)));
                    add(project, "Platform", at + Vec3::Y * 0.11, vec![Part::Body(turning), slab]);
                    add(
                        project,
                        "Ball",
                        at + vec3(0.0, 0.52, -1.0),
                        vec![restless(500.0), solid(Shape::sphere(0.3))],
                    );
                    add(project, name, at + Vec3::Y * 0.21, character);
                }
                Self::Limbs => add_arm(project, name, at),
                Self::Springs => add_skirted(project, name, at),
                Self::Capes => add_copy(project, &caped, name, at),
                Self::Walkers => add_copy(project, &walker, name, at),
                Self::WindZones => {
                    let air = Collider { trigger: true, ..Collider::of(Shape::cuboid(vec3(6.0, 12.0, 6.0))) };
                    let fan = Zone::Wind(Wind { reach: Some(10.0), ..Wind::default() });
                    add(project, "Fan", at + Vec3::Y * 6.0, vec![Part::Collider(air), Part::Zone(fan)]);
                    add(project, name, at + Vec3::Y * 3.0, vec![restless(10.0), solid(Shape::sphere(0.3))]);
                }
            }
        }
        project
    }

    /// The actors go round in small circles, out of step with each other.
    pub fn play_a_tick(self, game: &mut Simulation, actors: &[Handle]) {
        for (nth, &actor) in actors.iter().enumerate() {
            let way = Vec2::from_angle(game.tick() as f32 * 0.05 + (nth % 100) as f32);
            let outcome = match self {
                Self::Characters | Self::AmongBodies | Self::Springs | Self::Capes => {
                    game.drive(actor, Steering::toward((way * 0.4).into()))
                }
                Self::Walkers => game.drive(actor, Steering::toward(way.into())),
                Self::Limbs => {
                    game.aim(actor, (cell(nth) + vec3(0.9, 1.2 + 0.3 * way.y, 0.6 * way.x)).into())
                }
                Self::WindZones => Ok(()),
            };
            outcome.expect("the actor takes its input");
        }
        game.step();
    }
}

fn caped() -> Project {
    let mut project = Project::default();
    let wearer = add(&mut project, "Wearer", Vec3::ZERO, vec![Part::Character(Character::default())]);
    let cape = add(&mut project, "Cape", vec3(0.0, 1.0, -0.45), Vec::new());
    let piece = Piece::Sheet(SheetNet { width: 0.5, height: 1.0, columns: 7, rows: 14 });
    let object = Arc::make_mut(project.objects.last_mut().expect("it was added"));
    (object.parent, object.look) =
        (Some(wearer), Some(Look::Blockout(Blockout { piece, ..Blockout::default() })));
    let scene = Scene::new(Arc::new(project), Models::default());
    let edit = make_worn(&scene, &[cape]).expect("it hangs on a character");
    edit.apply(&scene).expect("it is valid").project
}

fn add_arm(project: &mut Project, name: &str, at: Vec3) {
    add(project, "Post", at + vec3(0.6, 0.4, 0.0), vec![solid(Shape::cuboid(vec3(0.1, 0.8, 0.1)))]);
    let mut bones = Vec::new();
    for offset in [at + Vec3::Y * 0.5, Vec3::Y * 0.6, vec3(0.4, 0.4, 0.0), Vec3::X * 0.5] {
        let bone = add(project, "Bone", offset, Vec::new());
        Arc::make_mut(project.objects.last_mut().expect("it was added")).parent = bones.last().copied();
        bones.push(bone);
    }
    let limb = Limb { root: bones.first().copied(), tip: bones.last().copied(), ..Limb::default() };
    add(project, name, at + vec3(0.9, 1.5, 0.0), vec![Part::Limb(limb)]);
}

fn add_skirted(project: &mut Project, name: &str, at: Vec3) {
    const CHAINS: u64 = 8;
    const JOINTS: u64 = 4;
    let leg = SpringShape::Capsule(SpringCapsule { radius: 0.12, tail: Vec3::Y * 0.5, inside: false });
    let leg = Part::SpringCollider(SpringCollider { shape: leg, ..SpringCollider::default() });
    let wearer = add(project, name, at, vec![Part::Character(Character::default()), leg]);
    for chain in 0..CHAINS {
        let out = glam::Quat::from_rotation_y(std::f32::consts::TAU * chain as f32 / CHAINS as f32) * Vec3::Z;
        let tie = Some(ObjectId(wearer.0 + 1 + (chain + 1) % CHAINS * JOINTS));
        let mut parts = vec![Part::SpringChain(SpringChain { tie, ..SpringChain::default() })];
        let (mut above, mut offset) = (wearer, out * 0.15 + Vec3::Y * 0.64);
        for _ in 0..JOINTS {
            let bone = add(project, "Bone", offset, std::mem::take(&mut parts));
            Arc::make_mut(project.objects.last_mut().expect("it was added")).parent = Some(above);
            (above, offset) = (bone, out * 0.02 - Vec3::Y * 0.2);
        }
    }
}

/// The fragment's first object is its root. Pasting it would build a scene for each copy.
fn add_copy(project: &mut Project, fragment: &Project, name: &str, at: Vec3) {
    let (last, first) = (project.objects.last().map_or(0, |it| it.id.0), project.objects.len());
    let shifted = |id: ObjectId| ObjectId(id.0 + last);
    for mut object in fragment.objects.iter().cloned() {
        let copy = Arc::make_mut(&mut object);
        (copy.id, copy.parent) = (shifted(copy.id), copy.parent.map(shifted));
        for part in &mut copy.parts {
            part.fields(&mut |_, slot| {
                if let Slot::Object(Some(id)) = slot {
                    *id = shifted(*id);
                }
            });
        }
        project.objects.push(object);
    }
    let root = Arc::make_mut(&mut project.objects[first]);
    (root.name, root.transform.position) = (name.to_owned(), at);
}
