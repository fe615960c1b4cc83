//! The ground that a drop test throws a ragdoll at, and each throw as takes.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use crate::geometry::affine;
use crate::parts::*;
use crate::physics::{CookedDef, RagdollDef};
use crate::project::{Look, Object};
use crate::sim::Scene;

const FLOOR: &str = "Drop test floor";
const STAIRS: &str = "Drop test stairs";
/// Of the floor and of the stairs, in the ragdoll's own size. For a person the steps are 0.18 m by 0.28 m.
const FLOOR_SIZE: Vec3 = Vec3::new(16.0, 0.5, 16.0);
const STAIRS_SIZE: Vec3 = Vec3::new(3.0, 1.0, 1.56);
const STEPS: u32 = 10;
/// One throw in this many is down the stairs.
const STAIRS_EVERY: u32 = 3;
/// The greatest speed of a throw, as a share of that of a fall through its own size.
const SPEED: f32 = 0.5;
/// How much each body's velocity differs from the rest, as a share of that.
const FLAIL: f32 = 0.4;

/// A floor and stairs, beside the level.
pub(super) struct Ground {
    /// The middle of the floor's top.
    centre: Vec3,
    /// The longest side of the ragdoll, in metres.
    pub size: f32,
}

/// One throw. Its takes come after all those of the project.
#[derive(Clone, Debug, PartialEq)]
pub struct Throw {
    /// From 1.
    pub number: u32,
    pub is_down_stairs: bool,
    pub takes: Vec<Take>,
}

impl Throw {
    /// The floor and the stairs of a replay that is loaded.
    pub fn props_in(scene: &Scene) -> Vec<ObjectId> {
        let props = scene.project.objects.iter().filter(|it| [FLOOR, STAIRS].contains(&&*it.name));
        props.map(|it| it.id).collect()
    }

    /// The last run of takes that a throw could have made.
    pub fn takes_in(takes: &[Take]) -> &[Take] {
        let opens = |it: &[Take]| {
            matches!(
                [&it[0].input, &it[1].input, &it[2].input],
                [Input::Enable, Input::SetRagdoll(_), Input::Teleport(_)]
            )
        };
        let Some(first) = takes.windows(3).rposition(opens) else { return &[] };
        let is_push = |it: &&Take| matches!(it.input, Input::Push(_)) && it.start == takes[first].start + 1;
        &takes[first..first + 3 + takes[first + 3..].iter().take_while(is_push).count()]
    }
}

impl Ground {
    pub(super) fn beside(scene: &Scene, ragdoll: &RagdollDef) -> Self {
        let def = &scene.def;
        let is_own = |body| ragdoll.members.iter().any(|it| Some(it.body) == body);
        let own = def.colliders.iter().filter(|it| is_own(it.mount.body));
        let bounds: crate::geometry::Bounds =
            own.map(|it| it.solid.bounds().transformed(&affine(&it.mount.pose))).collect();
        let size = quantity::to_digits(bounds.non_empty().map_or(1.0, |it| it.size().max_element()), 2);
        let level =
            scene.bounds.non_empty().map_or(Vec3::ZERO, |it| Vec3::new(it.max.x, it.min.y, it.centre().z));
        Self { centre: rounded(level + Vec3::X * FLOOR_SIZE.x * size, 10.0), size }
    }

    /// They are on the first layer that the ragdoll meets.
    pub(super) fn objects(&self, scene: &Scene, ragdoll: &RagdollDef) -> Vec<Object> {
        let (def, root) = (&scene.def, Some(ragdoll.members[0].body));
        let own = def.colliders.iter().find(|it| it.mount.body == root).map_or(0, |it| it.layer);
        let met = (0..).zip(&def.layers).find(|&(layer, _)| def.layers_meet(own, layer));
        let layer = met.map_or_else(LayerName::default, |(_, (name, _))| name.clone());
        let [floor, stairs] = [FLOOR_SIZE, STAIRS_SIZE].map(|size| rounded(size * self.size, 1e3));
        let pieces = [
            (FLOOR, Piece::Box(Block { size: floor }), Vec3::Y * -0.5 * floor.y),
            (STAIRS, Piece::Stairs(Stairs { size: stairs, steps: STEPS }), Vec3::Y * 0.5 * stairs.y),
        ];
        let objects = (scene.project.next_id().0..).zip(pieces).map(|(id, (name, piece, offset))| Object {
            transform: Transform::at(self.centre + offset),
            look: Some(Look::Blockout(Blockout { piece, ..Blockout::default() })),
            parts: vec![Part::Collider(Collider { layer: layer.clone(), ..Collider::of(Shape::Mesh) })],
            ..Object::new(ObjectId(id), name)
        });
        objects.collect()
    }

    /// Makes it limp, puts it in the air at any angle, and in the next tick sends it off tumbling.
    pub(super) fn throw(&self, cooked: &CookedDef, ragdoll: &RagdollDef, number: u32, start: Tick) -> Throw {
        let def = &cooked.def;
        let mut rng =
            fastrand::Rng::with_seed(u64::from(ragdoll.settings.drop_test.seed) << 32 | u64::from(number));
        let mut within = || Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let (root, is_down_stairs) =
            (&def.bodies[ragdoll.members[0].body.0], number.is_multiple_of(STAIRS_EVERY));
        let turn = Quat::from_scaled_axis(within() * TAU * 0.5);
        let offset = |member: &crate::physics::RagdollMember| {
            turn * (def.bodies[member.body.0].pose * cooked.centre_of_mass(member.body)
                - root.pose.translation)
        };
        let speed = SPEED * (2.0 * def.settings.gravity.length() * self.size).sqrt();
        let clear = self.size * (0.9 + 0.3 * within().y);
        let (place, velocity) = match is_down_stairs {
            true => (
                Vec3::new(0.0, 0.8, -0.3) * STAIRS_SIZE * self.size,
                (within() * 0.15 + Vec3::Z * 0.3) * speed,
            ),
            false => (Vec3::Z * FLOOR_SIZE.z * 0.3 * self.size, within() * speed),
        };
        let (to, spin) =
            (rounded(self.centre + place + Vec3::Y * clear, 1e3), within() * speed / self.size * 2.0);
        let turned = Some(Turned { rotation: rounded(degrees_from_quat(turn * root.pose.rotation), 10.0) });
        let limp = SetRagdoll { fade: 0.0, ..SetRagdoll::to(RagdollMode::Limp) };
        let mut takes = vec![
            Take { object: root.object, start, input: Input::Enable },
            Take { object: ragdoll.object, start, input: Input::SetRagdoll(limp) },
            Take { object: root.object, start, input: Input::Teleport(Teleport { to, turned }) },
        ];
        takes.extend(ragdoll.members.iter().map(|member| {
            let velocity = velocity + spin.cross(offset(member)) + within() * speed * FLAIL;
            let impulse = (velocity * cooked.mass(member.body)).map(|it| quantity::to_digits(it, 3));
            let input = Input::Push(Push { impulse, off_centre: None });
            Take { object: def.bodies[member.body.0].object, start: start + 1, input }
        }));
        Throw { number, is_down_stairs, takes }
    }
}
