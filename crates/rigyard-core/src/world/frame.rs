//! What one tick leaves behind.

use std::sync::Arc;

use glam::Affine3A;
use xxhash_rust::xxh3::Xxh3;

use super::{Event, Reading};
use crate::character::Crowd;
use crate::feet::FeetReport;
use crate::gait::WalkerReport;
use crate::ik::LimbReport;
use crate::look::LookAtReport;
use crate::navigation::WayReport;
use crate::parts::{FlagName, InstanceId, ObjectId, Tick};
use crate::rigid::Incident;
use crate::soft::SoftState;
use crate::springs::SpringReport;
use crate::{
    BodyIndex, BodyState, BoneRef, CharacterState, CollisionWorld, CookedDef, JointState, RagdollReport,
    RigPose, Rows, Slots,
};

/// The level, or a copy of a prefab, that is in the world.
#[derive(Clone)]
pub struct Instance {
    pub id: InstanceId,
    pub rows: Rows,
    /// What it is a copy of, if the world gave it its rows and so can give them to another.
    pub(super) prefab: Option<Arc<CookedDef>>,
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        (self.id, &self.rows) == (other.id, &other.rows)
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.id.fmt(f)
    }
}

/// Each table has the rows of the definition's table of the same name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub tick: Tick,
    /// In the order of their ids. Frames share it between spawns.
    pub instances: Arc<Vec<Instance>>,
    pub bodies: Vec<BodyState>,
    /// In the order of their bodies.
    pub characters: Vec<(BodyIndex, CharacterState)>,
    /// Only those that hold something.
    pub joints: Slots<JointState>,
    pub walkers: Slots<WalkerReport>,
    pub feet: Slots<FeetReport>,
    pub look_ats: Slots<LookAtReport>,
    pub ragdolls: Slots<RagdollReport>,
    pub probes: Slots<Reading>,
    pub events: Vec<Event>,
    /// The commands that rules sent in the step to this tick.
    pub firings: Vec<super::Firing>,
    /// Those that are set, in order.
    pub flags: Vec<FlagName>,
    /// Of the characters that find their way, in the order of their bodies.
    pub ways: Vec<(BodyIndex, WayReport)>,
    /// What went wrong in the solvers in this tick.
    pub incidents: Vec<Incident>,
    pub rigs: RigPose,
    /// At tick 0 they are still as the clips have them.
    pub limbs: Slots<LimbReport>,
    /// Their points are not kept.
    pub soft_bodies: Slots<SoftState>,
    pub springs: Slots<SpringReport>,
}

impl Frame {
    pub fn instance(&self, id: InstanceId) -> Option<&Instance> {
        self.instances.binary_search_by_key(&id, |it| it.id).ok().map(|at| &self.instances[at])
    }

    /// Whether an object's instance is in the world.
    pub fn has(&self, object: ObjectId) -> bool {
        self.instance(object.instance()).is_some()
    }

    /// A bone's world transform.
    ///
    /// # Panics
    /// If the bone is not of this frame's world. [`RigPose::find`] serves across an edit.
    pub fn bone(&self, bone: BoneRef) -> Affine3A {
        self.rigs.bones()[bone.0]
    }

    pub fn character(&self, body: BodyIndex) -> Option<&CharacterState> {
        let index = self.characters.binary_search_by_key(&body, |(body, _)| *body).ok()?;
        Some(&self.characters[index].1)
    }

    pub fn way(&self, body: BodyIndex) -> Option<&WayReport> {
        self.ways.binary_search_by_key(&body, |(body, _)| *body).ok().map(|at| &self.ways[at].1)
    }

    pub fn has_flag(&self, name: &FlagName) -> bool {
        self.flags.binary_search(name).is_ok()
    }

    /// Each character that stands on something, with the object of that floor's collider and the one that events name for it.
    pub fn floors<'a>(&'a self, def: &'a crate::WorldDef) -> impl Iterator<Item = (ObjectId, [ObjectId; 2])> {
        self.characters.iter().filter(|(body, _)| self.bodies[body.0].in_world()).filter_map(
            |(body, state)| {
                let floor = &def.colliders[state.ground()?.collider.0];
                Some((def.bodies[body.0].object, [floor.object, def.owner(floor)]))
            },
        )
    }

    pub(super) fn add(&mut self, instance: Instance, world: &CollisionWorld, crowd: &Crowd) {
        let bodies = instance.rows.bodies.clone();
        self.bodies.resize(world.bodies().len(), BodyState::ABSENT);
        self.bodies[bodies.clone()].copy_from_slice(&world.bodies()[bodies.clone()]);
        let at = self.characters.partition_point(|(body, _)| body.0 < bodies.start);
        self.characters
            .splice(at..at, instance.rows.bodies().filter_map(|body| Some((body, *crowd.state(body)?))));
        let at = self.instances.partition_point(|it| it.id < instance.id);
        Arc::make_mut(&mut self.instances).insert(at, instance);
    }

    pub(super) fn remove(&mut self, id: InstanceId) {
        let Ok(at) = self.instances.binary_search_by_key(&id, |it| it.id) else { return };
        let rows = Arc::make_mut(&mut self.instances).remove(at).rows;
        self.bodies[rows.bodies.clone()].fill(BodyState::ABSENT);
        self.characters.retain(|&(body, _)| !rows.has_body(body));
        self.joints.remove(&rows.joints);
        self.walkers.remove(&rows.walkers);
        self.feet.remove(&rows.feet);
        self.look_ats.remove(&rows.look_ats);
        self.ragdolls.remove(&rows.ragdolls);
        self.probes.remove(&rows.probes);
        self.limbs.remove(&rows.limbs);
        self.soft_bodies.remove(&rows.soft_bodies);
        self.springs.remove(&rows.springs);
    }

    pub(super) fn copy_states(&mut self, world: &CollisionWorld, crowd: &Crowd) {
        self.bodies.copy_from_slice(world.bodies());
        self.characters.clear();
        self.characters.extend(crowd.states());
    }

    /// Roughly what it takes, in bytes.
    pub fn footprint(&self) -> usize {
        let limb = |limb: &LimbReport| size_of_val(&*limb.links) + size_of_val(&*limb.path);
        let tables = self.walkers.footprint()
            + self.joints.footprint()
            + self.feet.footprint()
            + self.feet.values().map(FeetReport::footprint).sum::<usize>()
            + self.look_ats.footprint()
            + self.ragdolls.footprint()
            + self.probes.footprint()
            + self.limbs.footprint()
            + self.springs.footprint()
            + self.soft_bodies.footprint();
        let lists = self.limbs.values().map(limb).chain(self.walkers.values().map(WalkerReport::footprint));
        let instances = size_of_val(&**self.instances) / Arc::strong_count(&self.instances);
        let states = size_of_val(&*self.bodies)
            + size_of_val(&*self.characters)
            + size_of_val(&*self.ways)
            + size_of_val(&*self.flags)
            + self.rigs.footprint();
        size_of::<Self>() + states + tables + instances + lists.sum::<usize>()
    }

    /// A hash of the exact bits of all that moves, of its layers, and of what the probes and events say.
    pub fn state_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut words = |words: &[u32]| words.iter().for_each(|word| hash.update(&word.to_le_bytes()));
        words(&[self.tick]);
        for instance in self.instances.iter() {
            words(&[instance.id.0]);
            self.hash_rows(&instance.rows, &mut words);
        }
        words(&halves(self.rigs.solver_hash));
        for event in &self.events {
            words(&[event.kind as u32]);
            words([event.a.0, event.b.0].map(halves).as_flattened());
        }
        self.flags.iter().for_each(|flag| hash.update(flag.0.as_bytes()));
        hash.digest()
    }

    fn hash_rows(&self, rows: &Rows, words: &mut impl FnMut(&[u32])) {
        for body in &self.bodies[rows.bodies.clone()] {
            for vector in [body.pose.translation, body.velocity, body.spin] {
                words(&vector.to_array().map(f32::to_bits));
            }
            words(&body.pose.rotation.to_array().map(f32::to_bits));
            words(&[body.contacts, body.status as u32, body.layer.map_or(u32::MAX, u32::from)]);
        }
        let first = self.characters.partition_point(|(body, _)| body.0 < rows.bodies.start);
        for (_, character) in self.characters[first..].iter().take_while(|&&(body, _)| rows.has_body(body)) {
            character.hash_into(words);
        }
        for (nth, row) in rows.joints.clone().enumerate() {
            self.joints.get(row).filter(|it| it.is_broken).inspect(|_| words(&[nth as u32]));
        }
        rows.walkers.clone().for_each(|walker| words(&halves(self.walkers[walker].state_hash)));
        rows.feet.clone().for_each(|feet| words(&halves(self.feet[feet].state_hash)));
        rows.look_ats.clone().for_each(|look_at| words(&self.look_ats[look_at].state));
        rows.ragdolls.clone().for_each(|ragdoll| words(&[self.ragdolls[ragdoll].status as u32]));
        rows.springs.clone().for_each(|spring| words(&halves(self.springs[spring].state_hash)));
        self.rigs.hash_into(rows, words);
        for limb in rows.limbs.clone().map(|limb| &self.limbs[limb]) {
            words(&limb.target.to_array().map(f32::to_bits));
            words(&[limb.status as u32]);
        }
        for soft in rows.soft_bodies.clone().map(|soft| &self.soft_bodies[soft]) {
            words(&halves(soft.hash));
            words(&[soft.status as u32, soft.layer.into()]);
        }
        for probe in rows.probes.clone().map(|probe| &self.probes[probe]) {
            words(&[probe.hit.map_or(0, |hit| hit.distance.to_bits()), probe.found.len() as u32]);
        }
    }
}

fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}
