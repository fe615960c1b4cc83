//! The bodies that help their arms to reach. This stage comes just before the limbs.

use arrayvec::ArrayVec;
use glam::{Mat3, Vec3};
use parry3d::shape::Capsule;
use xxhash_rust::xxh3::Xxh3;

use super::limbs::Limbs;
use crate::collision::Placed;
use crate::geometry::{Bounds, Pose, affine, rigid_part};
use crate::ik::body::{ArmNeed, BodyState, Obstruction, Posture, Stance, StandingLeg};
use crate::skeleton::PoseBuffer;
use crate::{BodyReachDef, BoneRef, CollisionWorld, Filter, Leader, Rows, Slots, WorldDef};

/// Obstacles are seen this many arm lengths away. Too low and the body cannot slow down in time.
const SIGHT: f32 = 0.35;
/// A knee's radius, as a fraction of its leg's length.
const KNEE_RADIUS: f32 = 0.085;
/// A preview lets the body move for this many times its ease, in steps of a tenth of that.
const SETTLING_EASES: usize = 6;
const MAX_ARMS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct BodyReaches {
    states: Slots<BodyState>,
    /// In the order of spawning.
    order: Vec<usize>,
}

impl BodyReaches {
    pub(super) fn spawn(&mut self, rows: &Rows) {
        rows.body_reaches.clone().for_each(|index| self.states.insert(index, BodyState::default()));
        self.order.extend(rows.body_reaches.clone());
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.states.remove(&rows.body_reaches);
        self.order.retain(|index| !rows.body_reaches.contains(index));
    }

    fn moved<'a>(&'a self, def: &'a WorldDef) -> impl Iterator<Item = (&'a BodyReachDef, &'a BodyState)> {
        let all = self.order.iter().map(|&index| (&def.body_reaches[index], &self.states[index]));
        all.filter(|(_, state)| !state.is_at_rest())
    }

    /// Moves each body as it was last solved, so that what its bones carry meets the rigid bodies there.
    pub(super) fn hold(&self, def: &WorldDef, pose: &mut PoseBuffer) {
        self.moved(def).for_each(|(body, state)| show(def, body, state, &stance(def, body, pose), pose));
    }

    /// Undoes that, for the stages before this one.
    pub(super) fn let_go(&self, def: &WorldDef, pose: &mut PoseBuffer) {
        for (body, _) in self.moved(def) {
            pose.displace(&def.rigs, body.riders.iter().map(|rider| (rider.bone, None)));
        }
    }

    /// Returns whether it has moved any bone.
    pub(super) fn step(&mut self, world: &CollisionWorld, limbs: &mut Limbs, pose: &mut PoseBuffer) -> bool {
        let (def, mut has_moved) = (&world.cooked().def, false);
        for &index in &self.order {
            let (body, state) = (&def.body_reaches[index], &mut self.states[index]);
            let needs = needs(def, body, pose, |limb| limbs.reaching_for(def, limb, pose));
            if !(needs.is_empty() && state.is_at_rest()) {
                let stance = stance(def, body, pose);
                advance(world, limbs, body, state, (&stance, pose), &needs, def.settings.dt());
                show(def, body, state, &stance, pose);
            }
            body.arms.iter().for_each(|arm| limbs.await_body(arm.limb, state.is_on_its_way()));
            has_moved |= !state.is_at_rest();
        }
        has_moved
    }

    /// Poses the bodies of some limbs as they would come to rest with those limbs on other targets.
    pub(super) fn settle(
        &self,
        world: &CollisionWorld,
        limbs: &Limbs,
        targets: &[(usize, Vec3)],
        pose: &mut PoseBuffer,
    ) {
        let def = &world.cooked().def;
        let asked = |limb: usize| targets.iter().find(|it| it.0 == limb).map(|it| (it.1, limbs.weight(limb)));
        for &index in &self.order {
            let (body, mut state) = (&def.body_reaches[index], self.states[index].clone());
            if body.arms.iter().all(|arm| asked(arm.limb).is_none()) {
                continue;
            }
            pose.displace(&def.rigs, body.riders.iter().map(|rider| (rider.bone, None)));
            let needs =
                needs(def, body, pose, |limb| asked(limb).or_else(|| limbs.reaching_for(def, limb, pose)));
            let (stance, dt) = (stance(def, body, pose), body.settings.ease.max(def.settings.dt()) * 0.1);
            for _ in 0..SETTLING_EASES * 10 {
                advance(world, limbs, body, &mut state, (&stance, pose), &needs, dt);
            }
            show(def, body, &state, &stance, pose);
        }
    }

    pub(super) fn state_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut words = |words: &[u32]| words.iter().for_each(|word| hash.update(&word.to_le_bytes()));
        self.order.iter().for_each(|&index| self.states[index].hash_into(&mut words));
        hash.digest()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub(super) fn footprint(&self) -> usize {
        self.states.footprint()
    }
}

fn carrier(def: &WorldDef, body: &BodyReachDef, pose: &PoseBuffer) -> Pose {
    pose.carrier(def.rigs.bones[body.joints[0].bone.0].carrier)
}

fn stance(def: &WorldDef, body: &BodyReachDef, pose: &PoseBuffer) -> Stance {
    let at = |bone: BoneRef| Vec3::from(pose.in_carrier(bone).translation);
    let front = rigid_part(pose.in_carrier(body.joints[0].bone)).rotation * body.front;
    let front = front.with_y(0.0).normalize_or(Vec3::Z);
    let leg =
        |&[hip, knee, ankle]: &[BoneRef; 3]| StandingLeg { hip: at(hip), knee: at(knee), ankle: at(ankle) };
    Stance {
        joints: body.joints.iter().map(|joint| at(joint.bone)).collect(),
        legs: body.legs.iter().map(leg).collect(),
        axes: Mat3::from_cols(Vec3::Y.cross(front), Vec3::Y, front),
        scale: def.limbs[body.arms[0].limb].chain.reach(),
    }
}

/// `wanted` gives a limb's target in the world and its weight, if it is reaching.
fn needs(
    def: &WorldDef,
    body: &BodyReachDef,
    pose: &PoseBuffer,
    wanted: impl Fn(usize) -> Option<(Vec3, f32)>,
) -> ArrayVec<ArmNeed, MAX_ARMS> {
    let needs = body.arms.iter().filter_map(|arm| {
        let (limb, (target, weight)) = (&def.limbs[arm.limb], wanted(arm.limb)?);
        Some(ArmNeed {
            joint: arm.joint,
            root: pose.in_carrier(limb.root()).translation.into(),
            target: Some(carrier(def, body, pose).inverse_transform_point(target))
                .filter(|it| it.is_finite())?,
            length: limb.chain.reach(),
            weight,
        })
    });
    needs.take(MAX_ARMS).collect()
}

/// The body avoids what its first arm does.
fn advance(
    world: &CollisionWorld,
    limbs: &Limbs,
    body: &BodyReachDef,
    state: &mut BodyState,
    (stance, pose): (&Stance, &PoseBuffer),
    needs: &[ArmNeed],
    dt: f32,
) {
    let (def, first) = (&world.cooked().def, body.arms[0].limb);
    let filter = Filter { layers: world.meets(world.limb_layer(&def.limbs[first])), ..Filter::SOLID };
    let (carrier, sight) = (carrier(def, body, pose), stance.scale * SIGHT);
    let obstructions = |posture: &Posture, visit: &mut dyn FnMut(Obstruction)| {
        let skin = body.capsules.iter().map(|(it, joint)| {
            (
                Leader::Joint(*joint),
                it.ends.map(|end| pose.in_carrier(it.bone).transform_point3(end)),
                it.radius,
            )
        });
        let shoulders = body.arms.iter().map(|arm| {
            let limb = &def.limbs[arm.limb];
            (
                Leader::Joint(arm.joint),
                [pose.in_carrier(limb.root()).translation.into(); 2],
                limb.body.girths[0],
            )
        });
        let knees = stance.legs.iter().enumerate();
        let knees = knees.map(|(nth, leg)| (Leader::Thigh(nth), [leg.knee; 2], leg.length() * KNEE_RADIUS));
        for (part, ends, radius) in skin.chain(shoulders).chain(knees) {
            let ends = ends.map(|end| posture.of(part).transform_point(end));
            let shape = Capsule::new(ends[0], ends[1], radius);
            let around = Bounds::of(ends.map(|end| carrier.transform_point(end))).grown(radius + sight);
            let is_obstacle = |&it: &_| world.passes(&filter, it) && limbs.is_foreign(first, it);
            for collider in world.near(around).filter(is_obstacle) {
                if let Some(touch) = Placed::new(&shape, carrier).nearest(&world.placed(collider), sight) {
                    let point = carrier.inverse_transform_point(touch.point + touch.normal * touch.distance);
                    let normal = carrier.rotation.inverse() * touch.normal;
                    visit(Obstruction { part, point, normal, gap: touch.distance });
                }
            }
        }
    };
    let avoids = limbs.avoids(first);
    state.step(
        body,
        stance,
        needs,
        |posture, visit| {
            if avoids {
                obstructions(posture, visit)
            }
        },
        dt,
    );
}

fn show(def: &WorldDef, body: &BodyReachDef, state: &BodyState, stance: &Stance, pose: &mut PoseBuffer) {
    let Some(posture) = state.posture(body, stance) else { return };
    let motions = body.riders.iter().map(|rider| {
        (rider.bone, Some(affine(&(posture.of(rider.leader) * posture.of(rider.parents_leader).inverse()))))
    });
    pose.displace(&def.rigs, motions);
}
